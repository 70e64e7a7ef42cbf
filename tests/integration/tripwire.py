"""Stands between hbsh and the target's servers, and acts just as a chosen request passes."""

import re
import socket
import threading
from contextlib import suppress

from harness import lab
from harness.lab import TARGET

CHANGES = re.compile(rb"(?:POST|PUT) /v1/(\S+)|\n.(rename2|create|delete)\x12.org\.apache.*?/hbase/([!-~]*)", re.DOTALL)


class Tripwire:
    """`steps` lists the requests that change something. `settings` is for hbsh.conf, and names the cluster "wired"."""

    def __init__(self):
        self.steps, self.trip, self.lock = [], None, threading.Lock()
        self.listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
        for listener, offset in zip(self.listeners, (80, 10), strict=True):
            threading.Thread(target=self.accept, args=(listener, TARGET.base_port + offset), daemon=True).start()
        rest, namenode = (listener.getsockname()[1] for listener in self.listeners)
        self.settings = (
            f"[cluster wired]\nrest = http://127.0.0.1:{rest}\ntoken_file = {lab.DIRECTORY}/token\n"
            f"root = hdfs://127.0.0.1:{namenode}/hbase\n"
        )

    def arm(self, matches, action):
        """Once `matches(steps)`, runs the action. All requests are held up meanwhile, that one included."""
        self.steps, self.trip = [], (matches, action)

    def close(self):
        for listener in self.listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()

    def accept(self, listener, port):
        with suppress(OSError):
            while True:
                client = listener.accept()[0]
                threading.Thread(target=self.connect, args=(client, port), daemon=True).start()

    def connect(self, client, port):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.pump, args=(server, client, lambda data: None), daemon=True).start()
            self.pump(client, server, self.watch)

    @staticmethod
    def pump(source, sink, watch):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                watch(data)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def watch(self, data):
        with self.lock:
            if found := CHANGES.search(data):
                self.steps.append(b" ".join(filter(None, found.groups())).decode())
                if self.trip and self.trip[0](self.steps):
                    action, self.trip = self.trip[1], None
                    action()
