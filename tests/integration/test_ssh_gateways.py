"""Clusters behind SSH gateways, against real sshds."""

import getpass
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from serve_support import TOKEN, Server, make_certificate
from ssh_support import SSH, Gateway, behind, contents, key_of, make_key, new_libssh2
from support import closed_port, make_snapshot, make_table
from test_prompt import Terminal
from test_webhdfs import WEB, WEB_PORT

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

LOGIN = "Accepted publickey"


@pytest.fixture
def dot_ssh(home):
    """It has the lab's key, and trusts the lab's host key on any port."""
    path = home / ".ssh"
    path.mkdir()
    shutil.copy(SSH / "user", path / "id_ed25519")
    (path / "known_hosts").write_text(f"[127.0.0.1]:* {key_of('host')}\n")
    return path


@pytest.fixture
def gateway(tmp_path, dot_ssh):
    started = []

    def start(*settings, **options):
        started.append(Gateway(tmp_path, *settings, **options))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture(params=["system", pytest.param("1.11", marks=pytest.mark.matrix)])
def libssh2(request, direct):
    if request.param != "system":
        direct.source.env["LD_LIBRARY_PATH"] = str(new_libssh2() / "lib")
        assert not has_old_libssh2(direct.source)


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
    hbsh("export_snapshot", name, "--to", f"{WEB}/{name}")
    assert hbsh.json("verify_snapshot", name, "--at", f"{WEB}/{name}", "--deep")["files"] == 2
    SOURCE.judge("fs", "-rm", "-r", f"/{name}")
    assert server.count(f"port {WEB_PORT}") and server.count(f"port {WEB_PORT + 29}")
    serve.stop()


@pytest.mark.parametrize("hashed", ["no", "yes"])
def test_an_unknown_host_key_is_asked_about_at_a_terminal_only(direct, gateway, dot_ssh, hashed):
    server, known = gateway(), dot_ssh / "known_hosts"
    hbsh = behind(direct.source, server.address)
    known.write_text("# no end of line")
    (dot_ssh / "config").write_text(f"HashKnownHosts {hashed}\n")
    fingerprint = subprocess.getoutput(f"ssh-keygen -l -f {SSH}/host.pub").split()[1]
    assert f"{fingerprint}, is not in {known}" in hbsh("--yes", "list", stdin="yes\n", status=1).err

    for answer, outcome in (("no", "is not in"), ("yes", "0 row(s)")):
        assert server.count(LOGIN) == 0
        terminal = Terminal(hbsh, "list", "none")
        terminal.expect_exact(fingerprint)
        terminal.sendline(answer)
        assert outcome in terminal.output()
    assert key_of("host") in subprocess.getoutput(f"ssh-keygen -F '{server.name}' -f {known}")
    assert (server.name in known.read_text()) == (hashed == "no")
    hbsh("list", "none")


def test_a_changed_host_key_is_refused_even_at_a_terminal(direct, gateway, dot_ssh):
    (dot_ssh / "config").write_text("StrictHostKeyChecking no\n")
    server = gateway(host_keys=[SSH / "host_ecdsa"])
    assert "differs from the one in" in Terminal(behind(direct.source, server.address), "list").output()
    assert server.count("userauth-request") == 0


def test_the_named_key_is_found_in_a_full_agent(direct, libssh2, gateway, dot_ssh, tmp_path):
    keys = [make_key(tmp_path / f"key{number}") for number in range(4)]
    hbsh = behind(direct.source, gateway(f"AuthorizedKeysFile {keys[-1]}.pub", "MaxAuthTries 2").address)
    (dot_ssh / "config").write_text(f"IdentityAgent {tmp_path}/agent\nIdentityFile {keys[-1]}\n")
    with subprocess.Popen(["ssh-agent", "-D", "-a", tmp_path / "agent"], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_until((tmp_path / "agent").exists)
            subprocess.run(["ssh-add", "-q", *keys], env=hbsh.env | {"SSH_AUTH_SOCK": f"{tmp_path}/agent"}, check=True)
            subprocess.run(["ssh-keygen", "-q", "-p", "-N", "a passphrase", "-f", keys[-1]], check=True)
            hbsh("list", "none")
        finally:
            agent.terminate()
    message = hbsh.error("list")
    assert "needs ssh-add" in message and "RSA" not in message


def has_old_libssh2(hbsh):
    libraries = subprocess.run(["ldd", lab.HBSH], env=hbsh.env, capture_output=True, text=True, check=True).stdout
    return b"libssh2_1.10" in Path(re.search(r"libssh2.so.1 => (\S+)", libraries)[1]).read_bytes()


def test_rsa_works_or_its_limit_is_explained(direct, libssh2, gateway, dot_ssh):
    rsa = make_key(dot_ssh / "id_rsa", "rsa")
    servers = {
        "use an ed25519 key": gateway(f"AuthorizedKeysFile {rsa}.pub"),
        "give the host an ed25519 key": gateway(host_keys=[rsa]),
        "add the host's ed25519 key": gateway(host_keys=[rsa, SSH / "host"]),
    }
    trusted = zip(servers.values(), ("host", rsa, rsa), strict=True)
    (dot_ssh / "known_hosts").write_text("".join(f"{server.name} {key_of(key)}\n" for server, key in trusted))
    for way_out, server in servers.items():
        hbsh = behind(direct.source, server.address)
        if has_old_libssh2(hbsh):
            assert re.search(f"knows RSA only with SHA-1.*{way_out}", hbsh.error("list"))
        else:
            hbsh("list", "none")


@pytest.mark.matrix
def test_what_uses_libssh2_builds_with_release_1_11(tmp_path):
    sources = [*lab.TOP.glob("storage-client/net/*.c"), *lab.TOP.glob("storage-client/files/sftp/*.c")]
    users = [path for path in sources if re.search("libssh2_", path.read_text())]
    objects = [tmp_path / "obj" / path.relative_to(lab.TOP).with_suffix(".o") for path in users]
    flags = [f"BUILD={tmp_path}", "CFLAGS=-Werror", f"CPPFLAGS=-isystem {new_libssh2()}/include"]
    subprocess.run(["make", "-s", "-C", lab.TOP, *flags, *objects], env={"PATH": os.environ["PATH"]}, check=True)
    assert f"{new_libssh2()}/include/libssh2.h" in objects[0].with_suffix(".d").read_text()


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
