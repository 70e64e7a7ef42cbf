"""A `hbsh serve` of a test's own, and requests to one."""

import http.client
import json
import re
import signal
import ssl
import subprocess

from support import TOKEN

READ_TOKEN = "r" * 32


def bearer(token=None):
    return {"Authorization": f"Bearer {token or TOKEN.read_text().strip()}"}


def ask(connection, method, path, body=None, token=None, headers=None):
    connection.request(method, path, body, {**bearer(token), **(headers or {})})
    return answer(connection)


def answer(connection):
    response = connection.getresponse()
    return response.status, json.load(response)


def make_certificate(directory):
    """Gives serve's options. The certificate, in the file `cert`, names 127.0.0.1."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
    certificate = "-x509 -subj /CN=lab -days 2 -addext subjectAltName=IP:127.0.0.1 -out cert"
    subprocess.run(f"openssl req {key} {certificate}".split(), cwd=directory, check=True, capture_output=True)
    return ["--tls-cert", directory / "cert", "--tls-key", directory / "key"]


class Server:
    """It has both tokens, and an audit file."""

    def __init__(self, hbsh, *options):
        self.hbsh, self.audit_file, self.read_token_file = hbsh, hbsh.home / "log/audit", hbsh.home / "read-token"
        self.audit_file.parent.mkdir()
        self.read_token_file.write_text(READ_TOKEN + "\r\n")
        files = ["--token-file", TOKEN, "--read-token-file", self.read_token_file, "--audit-file", self.audit_file]
        self.process = hbsh.start("serve", "--listen", "127.0.0.1:0", *files, *options)
        self.url, port = re.search(r"(https?://127.0.0.1:(\d+))", self.next_notice()).groups()
        self.port = int(port)
        self.tls = ssl.create_default_context(cafile=options[1]) if "--tls-cert" in options else None

    def next_notice(self):
        return self.process.stderr.readline().decode()

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def client(self, token_file=TOKEN):
        return self.hbsh.configured(f"[cluster own]\nrest = {self.url}\ntoken_file = {token_file}", "own")

    def audit(self):
        return [json.loads(line) for line in self.audit_file.read_text().splitlines()]

    def stop(self):
        """This is also where a sanitizer's report would show."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.finish()
