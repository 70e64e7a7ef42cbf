"""Clusters behind SSH gateways, against real sshds."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import getpass
import re
import signal
import socket
import subprocess

import pytest
from serve_support import Server, make_certificate
from ssh_support import LOGIN, behind, dot_ssh, gateway, libssh2, make_key
from support import TOKEN, closed_port, contents, make_snapshot, make_table, webhdfs_port
from terminal_support import Terminal

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until


@pytest.fixture
def port():
    with closed_port() as number:
        yield number


def sockets_of(process):
    """The state and the far end of each of its TCP sockets."""
    lines = subprocess.run(["ss", "-tanpH"], capture_output=True, text=True, check=True).stdout.splitlines()
    return {(line.split()[0], line.split()[4]) for line in lines if f"pid={process.pid}," in line}


def test_commands_and_files_share_one_login_and_no_other_socket(route, gateway, name, port, tmp_path):
    make_snapshot(route.source, name)
    server = gateway()
    hbsh = behind(route.source, server.address)
    hbsh.env |= {"TMPDIR": str(tmp_path / "t"), "http_proxy": f"http://127.0.0.1:{port}"}
    (tmp_path / "t").mkdir()
    terminal = Terminal(hbsh)
    terminal.run("")
    terminal.run(f"scan '{name}', LIMIT => 3\r", "3 row(s)")
    assert server.count(LOGIN) == 1
    terminal.run(f"verify_snapshot('{name}', DEEP => true)['files']\r", "=> 4")
    assert sockets_of(terminal) == {("ESTAB", server.address)}
    assert list((tmp_path / "t").iterdir()) == []
    terminal.leave()


def test_bytes_pass_both_ways_through_new_keys_and_a_lost_gateway(direct, libssh2, gateway, name, tmp_path):
    make_snapshot(direct.source, name, rows=2000, size=4000)
    direct.source("export_snapshot", name, "--to", f"file://{tmp_path}/direct")
    server = gateway("RekeyLimit 1M")
    hbsh, far = behind(direct.source, server.address), f"{SOURCE.hdfs}/{name}"
    # libssh2 1.10 loses a copy of the host key with each change of keys.
    (tmp_path / "leaks").write_text("leak:libssh2.so\n")
    hbsh.env["LSAN_OPTIONS"] = f"suppressions={tmp_path}/leaks"
    process = hbsh.start("export_snapshot", name, "--to", far, "--bandwidth", 4)
    wait_until(lambda: server.count("SSH2_MSG_NEWKEYS received") > 3)
    server.signal()
    process.finish()
    hbsh("export_snapshot", name, "--from", far, "--to", f"sftp://{server.address}{tmp_path}/back")
    SOURCE.judge("fs", "-rm", "-r", f"/{name}")
    assert contents(tmp_path / "back") == contents(tmp_path / "direct")


@pytest.mark.matrix
def test_an_idle_login_is_kept_alive_and_a_silent_one_is_replaced(direct, gateway):
    server = gateway("ClientAliveInterval 1", "ClientAliveCountMax 10")
    terminal = Terminal(behind(direct.source, server.address, "[ssh 127.0.0.1]", "timeout = 4"))
    terminal.run("")
    terminal.run("list 'none'\r", "0 row(s)")
    wait_until(lambda: server.count("ctype keepalive"))
    assert server.count(LOGIN) == 1
    server.signal(signal.SIGSTOP)
    wait_until(server.is_deserted)
    terminal.run("list 'none'\r", "0 row(s)")
    assert server.count(LOGIN) == 2
    terminal.leave()


def test_the_ssh_configuration_gives_the_host_user_port_key_and_jumps(direct, libssh2, gateway, dot_ssh, tmp_path):
    make_key(dot_ssh / "key of inner")
    outer, middle, inner = gateway(), gateway(), gateway(f'AuthorizedKeysFile "{dot_ssh}/key of inner.pub"')
    (dot_ssh / "config").write_text(f"""
        Host inner
            Port {inner.port}
            IdentityFile "~/.ssh/key of %n"
            ProxyJump outer,{middle.address}
        Host outer
            Port {outer.port}
        Host stranger
            Port {outer.port}
            User nobody-here
        Host *
            HostName 127.0.0.1
    """)
    assert "0 row(s)" in behind(direct.source, "inner")("list", "none").out
    assert outer.count(f"port {middle.port}") and middle.count(f"port {inner.port}")
    assert [each.count(LOGIN) for each in (outer, middle, inner)] == [1, 1, 1]
    plain = behind(direct.source, None)
    assert "0 row(s)" in plain("list_snapshots", "--at", f"sftp://inner{tmp_path}").out
    assert middle.count(LOGIN) == 2
    assert "lets nobody-here log in" in behind(direct.source, "stranger").error("list")
    behind(direct.source, f"{getpass.getuser()}@stranger")("list", "none")


def test_only_a_cluster_s_own_sftp_root_is_behind_its_gateway(direct, gateway, tmp_path):
    server, far = gateway(), gateway()
    look = ("list_snapshots", "--at", f"sftp://{far.address}{tmp_path}")
    behind(direct.source, server.address)(*look)
    assert server.count(LOGIN) == 0
    behind(direct.source, server.address, f"root = sftp://{far.address}/hbase")(*look)
    assert server.count(LOGIN) == 1


@pytest.mark.parametrize(
    ("route_text", "config", "message"),
    [
        ("-oProxyCommand=x", "", "is no SSH host"),
        ("a$(id)@127.0.0.1", "", "is no SSH host"),
        ("me:hunter2@127.0.0.1", "", "takes no password"),
        ("a", "Nonsense yes", "Bad configuration option"),
        ("a", "ProxyCommand false", "has a ProxyCommand"),
        ("a", "Host a\nProxyJump b\nHost b\nProxyJump a", "back to itself"),
    ],
)
def test_a_route_that_cannot_be_followed_is_bad_usage(direct, dot_ssh, port, route_text, config, message):
    (dot_ssh / "config").write_text(f"HostName 127.0.0.1\nPort {port}\n{config}\n")
    text = behind(direct.source, route_text).error("list", status=2)
    assert message in text and "hunter2" not in text


def test_errors_tell_the_gateway_from_what_is_behind_it(route, gateway, port):
    message = behind(route.source, f"127.0.0.1:{port}").error("list", status=75)
    assert f"Cannot connect to the SSH gateway at 127.0.0.1:{port}" in message
    hbsh = behind(route.source, gateway().address, "timeout = 1")
    message = hbsh.error("list_snapshots", "--at", f"hdfs://127.0.0.1:{port}/x", status=75)
    assert re.search(f"NameNode at 127.0.0.1:{port} through .*: nothing listens there", message)
    assert "AllowTcpForwarding" in behind(route.source, gateway("AllowTcpForwarding no").address).error("list")


def test_a_server_that_never_answers_holds_up_no_other(direct, gateway):
    server = gateway()
    terminal = Terminal(behind(direct.source, server.address))
    terminal.run("")
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full, socket.create_connection(full.getsockname()):
        port = full.getsockname()[1]
        terminal.send(f"list_snapshots AT => 'hdfs://127.0.0.1:{port}/x'\r")
        wait_until(lambda: server.count(f"port {port}"))
        terminal.run("\x03", "Interrupted")
        terminal.run("list 'none'\r", "0 row(s)")
        assert server.count(LOGIN) == 2
        terminal.leave()


@pytest.mark.matrix
def test_a_gateway_that_takes_one_login_carries_all_the_workers(direct, gateway, name, tmp_path):
    make_snapshot(direct.source, name, rows=400, size=4000, regions=16)
    server = gateway()
    terminal = Terminal(behind(direct.source, server.address))
    terminal.run("")
    terminal.run("list 'none'\r", "0 row(s)")
    server.config.write_text("PubkeyAuthentication no\n" + server.config.read_text())
    terminal.run(f"export_snapshot('{name}', TO => 'file://{tmp_path}/to', BANDWIDTH => 2)['files_sent']\r", "=> 16")
    assert server.count(LOGIN) == 1
    terminal.leave()


def test_https_and_webhdfs_pass_through(direct, gateway, name, tmp_path):
    make_snapshot(direct.source, name, rows=600, size=4000, regions=2)
    server, serve = gateway(), Server(direct.source, *make_certificate(tmp_path))
    settings = (f"rest = https://127.0.0.1:{serve.port}", f"token_file = {TOKEN}", f"ca_file = {tmp_path}/cert")
    hbsh = behind(direct.source, server.address, *settings)
    assert hbsh.json("list", name) == [name] and server.count(f"port {serve.port}")
    web = f"webhdfs://localhost:{webhdfs_port(SOURCE)}/{name}"
    hbsh("export_snapshot", name, "--to", web)
    assert hbsh.json("verify_snapshot", name, "--at", web, "--deep")["files"] == 2
    SOURCE.judge("fs", "-rm", "-r", f"/{name}")
    assert server.count(f"port {webhdfs_port(SOURCE)}") and server.count(f"port {webhdfs_port(SOURCE) + 29}")
    serve.stop()


@pytest.mark.traits(target="gated")
@pytest.mark.parametrize("cluster", ["target-ssh", "target-ssh-rest"])
@pytest.mark.spare
def test_a_cluster_that_only_the_gateway_reaches_takes_a_copy_and_gives_it_back(direct, name, cluster):
    for offset in (1, 10, 20, 80):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", TARGET.base_port + offset))
    settings = f"[ssh 127.0.0.1]\nknown_hosts = {lab.DIRECTORY}/target/known_hosts"
    near, far = direct.source.configured(settings), direct.source.configured(settings, cluster)
    make_table(near, name, rows=2000, size=4000)
    near("copy_table", name, "--to", cluster, "--yes")
    assert TARGET.digest(name) == SOURCE.digest(name)
    far("put", name, "row", "f:q", "value")
    assert far.json("count", name) == 2001
    far("snapshot", name, name)
    far("export_snapshot", name, "--to", "source")
    SOURCE.judge("cloneSnapshot", name, f"{name}_back")
    assert SOURCE.digest(f"{name}_back") == TARGET.digest(name)
