"""Host keys, user keys and the agent, at a gateway."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import os
import re
import subprocess

import pytest
from ssh_support import (
    LOGIN,
    SSH,
    agent,
    behind,
    dot_ssh,
    gateway,
    has_old_libssh2,
    key_of,
    libssh2,
    make_key,
    new_libssh2,
)
from terminal_support import Terminal

from harness import lab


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
    with agent(tmp_path / "agent", *keys):
        subprocess.run(["ssh-keygen", "-q", "-p", "-N", "a passphrase", "-f", keys[-1]], check=True)
        hbsh("list", "none")
    message = hbsh.error("list")
    assert "needs ssh-add" in message and "RSA" not in message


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
