"""Host keys and user keys, against a real sshd."""

import shutil
import subprocess
from contextlib import closing

import pytest
from ssh_support import SSH, Gateway, agent, key_of
from support import contents, make_snapshot

from harness import lab


def listing(hbsh, tmp_path, status=0):
    return hbsh("list_snapshots", "--at", lab.sftp_url(tmp_path), status=status)


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [
        (["{host} {ecdsa}"], None),
        (["# note", "", "@cert-authority * {user}", "other sk-new AAAA", "other,{host}\t{ed25519} comment\r"], None),
        (["{host} {user}"], "differs from the one in"),
        (["127.0.0.1 {ed25519}"], "is not in"),
        ([], "is not in"),
        (["{host} {ed25519}", "@revoked * {ed25519}"], "is revoked"),
    ],
)
def test_only_a_known_host_key_is_accepted(direct, tmp_path, lines, refusal):
    host = (SSH / "known_hosts").read_text().split()[0]
    keys = {"host": host, "ed25519": key_of("host"), "ecdsa": key_of("host_ecdsa"), "user": key_of("user")}
    (tmp_path / "known").write_text("\n".join(lines).format(**keys) + "\n")
    hbsh = direct.source.configured(f"[ssh 127.0.0.1]\nknown_hosts = {tmp_path}/known")
    result = listing(hbsh, tmp_path, 1 if refusal else 0)
    assert refusal in result.err if refusal else "0 row(s)" in result.out


def test_the_defaults_are_the_agent_and_the_files_in_dot_ssh(direct, home, tmp_path):
    (home / ".ssh").mkdir()
    shutil.copy(SSH / "known_hosts", home / ".ssh")
    subprocess.run(["ssh-keygen", "-q", "-H", "-f", home / ".ssh/known_hosts"], check=True, capture_output=True)
    (home / "plain.conf").write_text(f"[cluster source]\nconf = {lab.SOURCE.conf}\n")
    hbsh = direct.source
    hbsh.env |= {"HBSH_CONFIG": str(home / "plain.conf"), "SSH_AUTH_SOCK": str(tmp_path / "agent")}
    assert "No key in the agent or ~/.ssh" in listing(hbsh, tmp_path, 1).err

    with agent(tmp_path / "agent", SSH / "user"):
        assert "0 row(s)" in listing(hbsh, tmp_path).out
    shutil.copy(SSH / "user", home / ".ssh/id_ed25519")
    assert "0 row(s)" in listing(hbsh, tmp_path).out


def test_a_server_that_states_no_limits_gets_the_same_files(direct, name, home, tmp_path):
    make_snapshot(direct.source, name, rows=300, size=4000, regions=2)
    direct.source("export_snapshot", name, "--to", f"file://{tmp_path}/near")
    server = Gateway(tmp_path, "ForceCommand internal-sftp -P limits -u 077")
    (home / "known").write_text(f"{server.name} {key_of('host')}\n")
    with closing(server):
        hbsh = direct.source.configured(f"[ssh 127.0.0.1]\nknown_hosts = {home}/known")
        hbsh("export_snapshot", name, "--to", f"sftp://{server.address}{tmp_path}/far")
    assert contents(tmp_path / "far") == contents(tmp_path / "near")


def test_a_dump_whose_last_rename_is_refused_keeps_both_files(direct, name, home, tmp_path):
    direct.source("create", name, "f")
    direct.source("put", name, "row", "f:q", "new")
    (tmp_path / "rows.csv").write_text("old")
    with closing(Gateway(tmp_path, "ForceCommand internal-sftp -P rename,posix-rename")) as server:
        (home / "known").write_text(f"{server.name} {key_of('host')}\n")
        hbsh = direct.source.configured(f"[ssh 127.0.0.1]\nknown_hosts = {home}/known")
        message = hbsh.error("dump_table", name, "--to", f"sftp://{server.address}{tmp_path}/rows.csv")
    (whole,) = tmp_path.glob(".hbsh-dump-*")
    assert str(whole) in message and whole.read_text().splitlines()[1] == "row,new"
    assert (tmp_path / "rows.csv").read_text() == "old"
