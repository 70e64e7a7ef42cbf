"""Fixtures for the tests on S3, and a go-between for the faults that a real server cannot be made to show."""

import http.client
import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import hfiles

from bench.memory import write_snapshot
from harness import s3

MIB = 1 << 20


@pytest.fixture
def place():
    s3.start()
    return s3.Place(os.urandom(6).hex())


@pytest.fixture
def hbsh(direct, place):
    direct.source.env |= s3.VARIABLES
    return direct.source


def local_snapshot(root, regions=1, files=1, size=100):
    """Writes the snapshot s with random bytes in its files, and gives the arguments that export it."""
    write_snapshot(root, regions, files, size)
    for path in hfiles(root):
        path.write_bytes(os.urandom(size))
    return ("export_snapshot", "s", "--from", f"file://{root}")


def stored(place):
    return {key: place.call("GET", key) for key in place.objects("archive/")}


@dataclass
class Message:
    line: str  # a request's method and path, or a reply's status
    headers: dict
    body: bytes = b""


def refusal(status, code, **headers):
    return Message(str(status), headers, f"<Error><Code>{code}</Code><Message>No</Message></Error>".encode())


def forward(request):
    connection = http.client.HTTPConnection("127.0.0.1", s3.PORT, timeout=120)
    connection.request(*request.line.split(), request.body, request.headers)
    with connection.getresponse() as reply:
        headers = {name.lower(): value for name, value in reply.getheaders() if name.lower() != "transfer-encoding"}
        message = Message(str(reply.status), headers, reply.read())
    connection.close()
    return message


class GoBetween(ThreadingHTTPServer):
    """Passes requests to the lab's server, and keeps them in `seen`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self):
            self.close_connection = True
            size = int(self.headers.get("content-length", 0))
            request = Message(f"{self.command} {self.path}", dict(self.headers), self.rfile.read(size))
            if len(request.body) == size and (reply := self.server.answer(request)):
                self.send_response_only(int(reply.line))
                for name, value in {"content-length": len(reply.body), **reply.headers, "connection": "close"}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

        def handle(self):
            with suppress(OSError):
                super().handle()

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def __init__(self, tls=None):
        self.request_queue_size = 128
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.seen, self.rules, self.lock = [], [], threading.Lock()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def once(self, pattern, action):
        """The action answers the next request that matches. If it gives nothing, the connection is dropped."""
        self.rules.append((pattern, action))

    def answer(self, request):
        with self.lock:
            self.seen.append(request)
            rule = next((rule for rule in self.rules if re.search(rule[0], request.line)), None)
            if rule:
                self.rules.remove(rule)
        return (rule[1] if rule else forward)(request)

    def matching(self, pattern):
        return [request for request in self.seen if re.search(pattern, request.line)]


@pytest.fixture
def between(hbsh):
    with GoBetween() as server:
        hbsh.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{server.server_port}"
        yield server


def kill_at(hbsh, between, pattern, *args):
    """Kills hbsh as it sends a request that matches, which the server never gets."""
    between.once(pattern, lambda _: hbsh.started[-1].kill())
    hbsh(*args, status=-9)
