"""`hbsh serve` and its client: tokens, the audit, TLS, limits, bad requests and the stop."""

import http.client
import json
import re
import shlex
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from serve_support import READ_TOKEN, Server, answer, ask, bearer, make_certificate
from support import TOKEN, fault, make_table

from harness import lab
from harness.lab import SOURCE, wait_until


def request(*words, **options):
    return ask(http.client.HTTPConnection("127.0.0.1", SOURCE.base_port + 80, timeout=30), *words, **options)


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
        ("PATCH", "/v1/tables", None, 405),
        ("GET", "/v1/snapshots/..%2F..%2Fetc/dependents", None, 404),
        ("GET", "/v1/snapshots/../dependents", None, 400),
        ("GET", "/v1/tables/hbase:meta%00x/state", None, 400),
        ("GET", "/v1/tables/%FF/state", None, 400),
        ("GET", "/v1/tables?colour=red", None, 400),
        ("GET", "/v1/tables?%FF=1", None, 400),
        ("GET", "/v1/tables/a/state?table=b", None, 400),
        ("GET", "/v1/procedures/-1", None, 400),
        ("GET", "/v1/tables/absent/schema", None, 404),
        ("POST", "/v1/tables/t/scan", "{", 400),
        ("POST", "/v1/tables/t/scan", "[" * 100000, 400),
        ("POST", "/v1/tables/t/scan", '{"table": "other"}', 400),
        ("POST", "/v1/tables/t/scan", '{"start": "\\\\xZ"}', 400),
        ("POST", "/v1/tables/hbase:meta/scan", json.dumps({"replica": 1, "cursor": {"replica": 2**63 - 1}}), 404),
        ("POST", "/v1/flushes", "{}", 400),
        ("PUT", "/v1/tables/t", '{"schema": {"families": [7]}}', 400),
        ("PUT", "/v1/tables/t", '{"schema": {"families": [{"name": "f"}]}, "splits": [""]}', 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_clear_refusal(method, path, body, status):
    answer = request(method, path, body)
    assert answer[0] == status and answer[1]["error"]["message"]


def test_a_body_is_limited_in_size_depth_and_values():
    assert request("POST", "/v1/flushes", headers={"Content-Length": str(1 << 40)})[0] == 413
    assert request("POST", "/v1/flushes", (b" " * (1 << 20) for _ in range(65)))[0] == 413
    assert "at most 16 deep" in str(request("POST", "/v1/flushes", '{"a":' * 17 + "0" + "}" * 17))
    assert "at most 1048576 values" in str(request("POST", "/v1/flushes", '{"a":[' + "{}," * (1 << 20) + "0]}"))


def test_the_read_only_token_reads_and_changes_nothing(direct, name):
    make_table(direct.source, name, rows=5, regions=1)
    server = Server(direct.source)
    reader = server.client(server.read_token_file)
    assert reader.json("scan", name) == direct.source.json("scan", name)
    assert "This token is read-only" in reader.error("disable", name)
    connection = server.connect()
    document = ask(connection, "GET", "/v1/openapi.json", token=READ_TOKEN)[1]
    guarded = {
        operation["operationId"]: (method.upper(), re.sub(r"{\w+}", "7", path))
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if "admin token" in operation["description"]
    }
    assert {"put", "drop_table", "stop_master", "check_schema"} < set(guarded) and "scan" not in guarded
    assert ask(connection, *guarded["check_schema"], token=READ_TOKEN)[0] == 403
    assert ask(connection, "DELETE", f"/v1/tables/{name}", token=READ_TOKEN)[0] == 403
    assert {(line["token"], line["outcome"]) for line in server.audit()} == {("read-only", "denied")}
    assert SOURCE.state(name) == "enabled"
    server.stop()
    twice = ["--token-file", TOKEN, "--read-token-file", TOKEN]
    assert "must differ" in direct.source.error("serve", "--listen", "127.0.0.1:0", *twice, status=2)


def test_each_change_has_an_audit_line_without_its_data(direct, name):
    server = Server(direct.source)
    admin = server.client()
    admin.ruby(f"""create '{name}', {{NAME => 'f', METADATA => {{'key' => 'secret'}}}}
        put '{name}', "r\\n", 'f:q', 'secret'; scan '{name}'""")
    admin("drop", name, status=1)
    lines = server.audit()
    assert [(line["operation"], line["outcome"], line["input"]) for line in lines] == [
        ("create_table", "started", {"table": name, "schema": ["f"], "splits": "(not shown)"}),
        ("put", "done", {"table": name, "row": "r\\x0A", "column": "f:q", "value": "(not shown)"}),
        ("drop_table", "failed", {"table": name}),
    ]
    assert {(line["audit"], line["client"], line["token"]) for line in lines} == {(1, "127.0.0.1", "admin")}
    assert lines[0]["procedure"] > 0 and "Disable it first" in lines[2]["message"]
    assert server.audit_file.stat().st_mode & 0o077 == 0

    shutil.rmtree(server.audit_file.parent)
    assert "no change that it cannot record" in admin.error("disable", name, status=75)
    assert SOURCE.state(name) == "enabled"
    server.audit_file.parent.mkdir()
    admin("disable", name)
    assert [line["operation"] for line in server.audit()] == ["disable_table"]
    assert json.loads(server.stop().err)["outcome"] == "busy"


def test_200_clients_are_served_at_once_over_tls_and_the_next_is_told_to_wait(direct, tmp_path, name):
    make_table(direct.source, name, rows=0, regions=1)
    server = Server(direct.source, *make_certificate(tmp_path), "--max-connections", 200)
    connections = [server.connect() for _ in range(200)]

    def write_and_read(number):
        connection, row = connections[number], {"row": f"r{number}"}
        cell = {**row, "column": "f:q", "value": str(number)}
        assert ask(connection, "POST", f"/v1/tables/{name}/put", json.dumps(cell))[0] == 200
        return ask(connection, "POST", f"/v1/tables/{name}/get", json.dumps(row))[1]["cells"][0]["value"]

    with ThreadPoolExecutor(200) as pool:
        assert list(pool.map(write_and_read, range(200))) == [str(number) for number in range(200)]
    assert len(SOURCE.judge("cells", name)) == len({line["input"]["row"] for line in server.audit()}) == 200
    status, refusal = ask(server.connect(), "GET", "/v1/namespaces")
    assert status == 503 and "--max-connections" in refusal["error"]["message"]
    connections.pop().close()
    wait_until(lambda: ask(server.connect(), "GET", "/v1/namespaces")[0] == 200)
    server.stop()


@pytest.mark.matrix
def test_a_connection_that_shows_no_token_is_dropped_however_it_trickles(direct):
    server = Server(direct.source)
    guest = server.connect()
    assert ask(guest, "GET", "/v1/namespaces")[0] == 200

    def is_dropped():
        with suppress(OSError):
            stranger.sendall(b"x")
            return False
        return True

    with socket.create_connection(("127.0.0.1", server.port)) as stranger:
        wait_until(is_dropped, 60)
    assert ask(guest, "GET", "/v1/namespaces")[0] == 200
    server.stop()


@pytest.mark.parametrize("signals", [1, 2])
def test_a_stop_lets_requests_finish_and_a_second_signal_interrupts_them(direct, name, signals):
    direct.source.ruby(f"create '{name}', 'f', COPROCESSOR => 'Faults'; put '{name}', 'r', 'f:q', 'v'")
    server = Server(direct.source)
    slow, idle = server.connect(), server.connect()
    assert ask(idle, "GET", "/v1/namespaces")[0] == 200
    with fault(name, "stall-flush"):
        body = json.dumps({"table": name, "timeout": 120})
        slow.request("POST", "/v1/flushes", body, bearer())
        descriptors = Path(f"/proc/{server.process.pid}/fd")
        wait_until(lambda: any(path.resolve() == server.audit_file for path in descriptors.iterdir()))
        server.process.send_signal(signal.SIGTERM)
        assert "Stopping" in server.next_notice()
        assert "is stopping" in str(ask(idle, "GET", "/v1/namespaces"))
        with pytest.raises(ConnectionRefusedError):
            server.connect().connect()
        if signals == 2:
            server.process.send_signal(signal.SIGINT)
            assert answer(slow)[1]["error"]["kind"] in ("interrupted", "unknown_outcome")
    if signals == 1:
        assert answer(slow)[0] == 200
    server.process.finish()
    assert [line["operation"] for line in server.audit()] == ["flush"]


def test_the_command_in_the_systemd_unit_serves(direct, tmp_path):
    unit = (lab.TOP / "shell/systemd/hbsh-serve@.service.in").read_text().replace("\\\n", "")
    command = re.search(r"(?m)^ExecStart=@PREFIX@/bin/hbsh (.*)", unit)[1]
    places = {"/etc/hbsh.conf": lab.CONFIG, "/etc/hbsh/%i.token": TOKEN, "/var/log/hbsh": tmp_path, "%i": "source"}
    for theirs, ours in {**places, "$OPTIONS": "--listen 127.0.0.1:0"}.items():
        command = command.replace(theirs, str(ours))
    server = direct.source.start(*shlex.split(command))
    assert b"Serving cluster source" in server.stderr.readline()
    server.terminate()
    server.finish()


def test_plain_http_listens_on_loopback_only(direct):
    # No interface has this address, which is set aside for documentation.
    assert "needs --tls-cert" in direct.source.error(
        "serve", "--listen", "192.0.2.1:0", "--token-file", TOKEN, status=2
    )


def test_the_client_checks_the_certificate_and_its_name(direct, tmp_path):
    server = Server(direct.source, *make_certificate(tmp_path))

    def client(host, *lines):
        return direct.source.through(f"https://{host}:{server.port}", *lines)

    assert "Cannot trust" in client("127.0.0.1").error("list")
    assert "Cannot trust" in client("localhost", f"ca_file = {tmp_path}/cert").error("list")
    assert client("127.0.0.1", f"ca_file = {tmp_path}/cert").json("list_namespace", "hbase") == ["hbase"]
    server.stop()


def test_the_lab_listens_on_loopback_only():
    ours = {f"pid={path.read_text().strip()}," for path in (lab.DIRECTORY / "pid").iterdir()}
    sockets = subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines()
    addresses = [line.split()[3] for line in sockets if any(pid in line for pid in ours)]
    assert len(addresses) > 20
    assert [a for a in addresses if not re.match(r"127\.|\[::1\]|\[::ffff:127\.", a)] == []
