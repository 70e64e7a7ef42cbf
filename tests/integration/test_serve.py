"""`hbsh serve` and its client: tokens, TLS and bad requests."""

import http.client
import json
import re
import signal
import subprocess

import pytest

from harness import lab
from harness.lab import SOURCE, wait_until

TOKEN = lab.DIRECTORY / "token"


def request(method, path, body=None, token=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", SOURCE.base_port + 80, timeout=30)
    bearer = {"Authorization": f"Bearer {token or TOKEN.read_text().strip()}"}
    connection.request(method, path, body, bearer if headers is None else {**bearer, **headers})
    response = connection.getresponse()
    return response.status, json.load(response)


def test_every_request_needs_the_token(direct, tmp_path):
    assert request("GET", "/v1/tables", headers={"Authorization": ""})[0] == 401
    assert request("GET", "/nothing", token=TOKEN.read_text().strip()[:-1])[0] == 401
    (tmp_path / "wrong").write_text("w" * 32)
    wrong = direct.source.configured(f"[cluster source-rest]\ntoken_file = {tmp_path}/wrong", "source-rest")
    assert "refused the token" in wrong.error("list")
    assert "--token-file" in direct.source.error("serve", "--listen", "127.0.0.1:0", status=2)
    (tmp_path / "short").write_text("abc\n")
    assert "at least 16" in direct.source.error(
        "serve", "--listen", "127.0.0.1:0", "--token-file", tmp_path / "short", status=2
    )


def test_a_long_operation_gives_an_id_and_a_nonce_makes_a_repeat_harmless(name):
    body = json.dumps({"schema": {"families": [{"name": "f"}]}, "splits": ["m"], "nonce": hash(name) % 10**9 + 1})
    status, started = request("PUT", f"/v1/tables/{name}", body)
    assert status == 202
    wait_until(lambda: request("GET", f"/v1/procedures/{started['procedure']}") == (200, {"done": True}))
    assert request("PUT", f"/v1/tables/{name}", body) == (202, started)
    assert SOURCE.judge("splits", name) == ["m"]
    assert request("GET", "/v1/procedures/999999999")[1]["error"]["kind"] == "unknown_outcome"


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/v2/tables", None, 404),
        ("PATCH", "/v1/tables", None, 404),
        ("GET", "/v1/snapshots/..%2F..%2Fetc/dependents", None, 404),
        ("GET", "/v1/snapshots/../dependents", None, 400),
        ("GET", "/v1/tables/hbase:meta%00x/state", None, 400),
        ("GET", "/v1/tables/%FF/state", None, 400),
        ("GET", "/v1/tables?colour=red", None, 400),
        ("GET", "/v1/tables?%FF=1", None, 400),
        ("GET", "/v1/procedures/-1", None, 400),
        ("GET", "/v1/tables/absent/schema", None, 404),
        ("POST", "/v1/tables/t/scan", "{", 400),
        ("POST", "/v1/tables/t/scan", "[" * 100000, 400),
        ("POST", "/v1/tables/t/scan", '{"table": "other"}', 400),
        ("POST", "/v1/tables/t/scan", '{"start": "\\\\xZ"}', 400),
        ("POST", "/v1/flushes", "{}", 400),
        ("PUT", "/v1/tables/t", '{"schema": {"families": [7]}}', 400),
        ("PUT", "/v1/tables/t", '{"schema": {"families": [{"name": "f"}]}, "splits": [""]}', 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_clear_refusal(method, path, body, status):
    answer = request(method, path, body)
    assert answer[0] == status and answer[1]["error"]["message"]


def test_an_oversized_body_is_refused_unread():
    assert request("POST", "/v1/flushes", headers={"Content-Length": str(1 << 40)})[0] == 413


def test_plain_http_listens_on_loopback_only(direct):
    # No interface has this address, which is set aside for documentation.
    assert "needs --tls-cert" in direct.source.error(
        "serve", "--listen", "192.0.2.1:0", "--token-file", TOKEN, status=2
    )


def test_the_client_checks_the_certificate_and_its_name(direct, tmp_path):
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
    certificate = "-x509 -subj /CN=lab -days 2 -addext subjectAltName=IP:127.0.0.1 -out cert"
    subprocess.run(f"openssl req {key} {certificate}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ["--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key"]
    server = direct.source.start("serve", "--listen", "127.0.0.1:0", "--token-file", TOKEN, *tls)
    port = re.search(r"https://127.0.0.1:(\d+)", server.stderr.readline().decode())[1]

    def client(host, more=""):
        return direct.source.configured(
            f"[cluster tls]\nrest = https://{host}:{port}\ntoken_file = {TOKEN}\n{more}", "tls"
        )

    assert "Cannot trust" in client("127.0.0.1").error("list")
    assert "Cannot trust" in client("localhost", f"ca_file = {tmp_path}/cert").error("list")
    assert client("127.0.0.1", f"ca_file = {tmp_path}/cert").json("list_namespace", "hbase") == ["hbase"]
    server.send_signal(signal.SIGTERM)
    server.finish()


def test_the_lab_listens_on_loopback_only():
    ours = {f"pid={path.read_text().strip()}," for path in (lab.DIRECTORY / "pid").iterdir()}
    sockets = subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines()
    addresses = [line.split()[3] for line in sockets if any(pid in line for pid in ours)]
    assert len(addresses) > 20
    assert [a for a in addresses if not re.match(r"127\.|\[::1\]|\[::ffff:127\.", a)] == []
