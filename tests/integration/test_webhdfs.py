"""WebHDFS on a plain cluster, with a scripted NameNode in front of it for what a real one cannot be made to say."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import pytest
from support import closed_port, make_snapshot, webhdfs_port

from harness.lab import SOURCE, wait_until

WEB_PORT = webhdfs_port(SOURCE)
WEB = f"webhdfs://localhost:{WEB_PORT}"


class KeepRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def ask_namenode(method, path):
    try:
        reply = build_opener(ProxyHandler({}), KeepRedirects).open(
            Request(f"http://localhost:{WEB_PORT}{path}", method=method)
        )
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, reply.headers.get("Location"), reply.read()


@contextmanager
def namenode(answer):
    """Gives the address of a server whose status, location and body come from a function of the method and path."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := answer(self.command, self.path):
                status, location, body = reply
                self.send_response(status)
                if location:
                    self.send_header("Location", location)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_PUT = do_POST = do_DELETE = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def refusal(exception, message):
    return 403, None, json.dumps({"RemoteException": {"exception": exception, "message": message}}).encode()


STANDBY = refusal("StandbyException", "Operation category READ is not supported in state standby")
STARTING = refusal("RetriableException", "Namenode is in startup mode")


@pytest.fixture
def directory(name):
    yield f"/{name}"
    SOURCE.judge("fs", "-rm", "-r", "-f", f"/{name}")


def test_a_snapshot_goes_out_and_comes_back_through_webhdfs(direct, name, directory):
    """Each file has several blocks."""
    wanted = make_snapshot(direct.source, name, rows=2500, size=4000, regions=2)
    odd = f"{directory}/a b+c%41&d=e;f#g?é"
    export = ["export_snapshot", name, "--from", f"{WEB}/hbase", "--to", WEB + odd]
    assert direct.source.json(*export, "--chuser", "someone", "--chmod", "640")["files_sent"] == 2
    assert {tuple(line.split("\t")[2::2]) for line in SOURCE.judge("files", f"{odd}/archive")} == {
        ("someone", "640"),
        ("someone", "750"),
    }
    assert direct.source.json(*export)["files_sent"] == 0
    for at in (SOURCE.hdfs, WEB):
        assert direct.source.json("verify_snapshot", name, "--at", at + odd, "--deep")["files"] == 2
    direct.source("export_snapshot", name, "--from", WEB + odd, "--to", "source", "--target", f"{name}b")
    SOURCE.judge("cloneSnapshot", f"{name}b", f"{name}b")
    assert SOURCE.digest(f"{name}b") == wanted
    direct.source("delete_snapshot", name, "--at", WEB + odd, "--yes")
    assert SOURCE.files(f"{odd}/archive") == {}


def test_a_killed_export_goes_on_from_mid_file(direct, name, directory):
    make_snapshot(direct.source, name, rows=4000, size=4000, regions=1)
    export = ["export_snapshot", name, "--to", WEB + directory]
    process = direct.source.start(*export, "--bandwidth", 2)
    wait_until(lambda: process.poll() is not None or sum(SOURCE.files(f"{directory}/.hbsh/staging").values()))
    process.end()
    result = direct.source.json(*export)
    assert 0 < result["bytes_sent"] < result["bytes"]
    direct.source("verify_snapshot", name, "--at", SOURCE.hdfs + directory, "--deep")


def test_erasure_coded_files_take_webhdfs_by_themselves(direct, name, directory, tmp_path):
    make_snapshot(direct.source, name, rows=1000, size=4000, regions=1)
    SOURCE.judge("makeCoded", directory)
    coded = SOURCE.hdfs + directory
    direct.source("export_snapshot", name, "--to", coded)
    assert SOURCE.judge("fileKinds", f"{directory}/archive") == ["coded"]
    SOURCE.judge("fs", "-get", directory, tmp_path / "stock")
    direct.source("verify_snapshot", name, "--at", f"file://{tmp_path}/stock", "--deep")
    direct.source("export_snapshot", name, "--from", coded, "--to", f"file://{tmp_path}/own")
    direct.source("verify_snapshot", name, "--at", f"file://{tmp_path}/own", "--deep")

    # The site files know the NameNode only as localhost, and so not where this one serves WebHDFS.
    unknown = coded.replace("localhost", "127.0.0.1")
    message = direct.source.error("verify_snapshot", name, "--at", unknown)
    assert "is erasure-coded, so it must go through WebHDFS" in message and "as a webhdfs:// or" in message
    direct.source("export_snapshot", name, "--to", f"{unknown}/replicas")
    assert SOURCE.judge("fileKinds", f"{directory}/replicas/archive") == ["plain"]

    stranger = json.dumps({"FileStatus": {"type": "FILE", "length": 1, "modificationTime": 1}}).encode()
    with namenode(lambda *_: (200, None, stranger)) as address:
        misled = direct.source.configured(f"[cluster source]\nhosts = localhost:{WEB_PORT}={address}")
        assert "leads to another file system" in misled.error("verify_snapshot", name, "--at", coded)


def test_namenodes_that_stand_by_or_start_are_passed_over_and_waited_for(direct):
    answers = iter([STARTING] * 5)
    with (
        closed_port() as dead,
        namenode(lambda *_: STANDBY) as standby,
        namenode(lambda *request: next(answers, None) or ask_namenode(*request)) as starting,
    ):
        direct.source("list_snapshots", "--at", f"webhdfs://127.0.0.1:{dead},{standby},{starting}/hbase")
        hasty = direct.source.configured("[cluster source]\ntimeout = 1")
        message = hasty.error("list_snapshots", "--at", f"webhdfs://127.0.0.1:{dead},{standby}/hbase", status=75)
    assert f"127.0.0.1:{dead}" in message and f"{standby}: The NameNode is not the active one" in message


def test_a_datanode_with_an_internal_address_is_found_before_the_copy_and_can_be_mapped(direct, name, directory):
    make_snapshot(direct.source, name, regions=1)
    datanodes = set()

    def hide_datanodes(*request):
        status, location, body = ask_namenode(*request)
        if location:
            datanodes.add(node := location.split("/")[2])
            location = location.replace(node, f"127.0.0.1:{dead}") + "&secret=1"
        return status, location, body

    with closed_port() as dead, namenode(hide_datanodes) as address:
        export = ["export_snapshot", name, "--to", f"webhdfs://{address}{directory}"]
        message = direct.source.error(*export, status=75)
        assert "-probe-" in message and f"127.0.0.1:{dead}" in message and "set hosts" in message
        assert "secret" not in message
        direct.source.configured(f"[cluster source]\nhosts = 127.0.0.1:{dead} = {datanodes.pop()}")(*export)
    direct.source("verify_snapshot", name, "--at", SOURCE.hdfs + directory, "--deep")


def test_lost_replies_to_renames_and_a_file_damaged_on_its_way_do_no_harm(direct, name, directory):
    make_snapshot(direct.source, name, regions=1)
    renames, checks = set(), []

    def misbehave(method, path):
        if "op=GETFILECHECKSUM" in path and "/staging/" in path and not checks:
            checks.append(path)
            wrong = {"algorithm": "MD5-of-0MD5-of-512CRC32C", "bytes": "0" * 56}
            return 200, None, json.dumps({"FileChecksum": wrong}).encode()
        reply = ask_namenode(method, path)
        if "op=RENAME" in path and reply[0] == 200 and path not in renames:
            return renames.add(path)
        return reply

    with namenode(misbehave) as address:
        direct.source("export_snapshot", name, "--to", f"webhdfs://{address}{directory}")
    assert checks and len(renames) > 2
    direct.source("verify_snapshot", name, "--at", SOURCE.hdfs + directory, "--deep")


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((404, None, b"<html>Not here</html>"), "status 404, and not as WebHDFS does"),
        ((200, None, b"<html>Welcome</html>"), "does not answer as WebHDFS does"),
        ((200, None, b'{"FileStatus": {"length": -1}}'), "is not as WebHDFS has it"),
    ],
)
def test_another_kind_of_web_server_is_not_taken_for_an_empty_directory(direct, reply, words):
    with namenode(lambda *_: reply) as address:
        assert words in direct.source.error("list_snapshots", "--at", f"webhdfs://{address}/x")


def test_refusals_give_their_cause(direct, name, directory):
    make_snapshot(direct.source, name, rows=2500, size=4000, regions=1)
    SOURCE.judge("fs", "-mkdir", directory)
    stranger = WEB.replace("//", "//stranger@")
    assert "Permission denied: user=stranger" in direct.source.error(
        "export_snapshot", name, "--to", stranger + directory
    )
    SOURCE.judge("dfsadmin", "-setSpaceQuota", "9m", directory)
    assert "DiskSpace quota" in direct.source.error("export_snapshot", name, "--to", WEB + directory)
    protected = direct.source.configured("[cluster source]\nprotected = true")
    assert "is protected" in protected.error(
        "export_snapshot", name, "--to", f"{WEB}/hbase", "--target", f"{name}b", status=2
    )
