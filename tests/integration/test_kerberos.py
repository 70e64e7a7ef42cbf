"""Kerberos, against a real KDC. The servers' own logs say who logged in, and with what protection."""

import re
import signal
import subprocess
from contextlib import contextmanager

import pytest
from kerberos_support import PLAIN, SECURE, with_kdcs
from support import closed_port, fault, make_snapshot, make_table, scripted_peer

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

pytestmark = pytest.mark.matrix
secure = pytest.mark.traits(target="secure")
LEVELS = {"authentication": "auth", "integrity": "auth-int", "privacy": "auth-conf"}
OFFER = "privacy,integrity,authentication"


def changed_site(cluster, directory, old, new):
    directory.mkdir()
    for path in cluster.conf.glob("*-site.xml"):
        (directory / path.name).write_text(path.read_text().replace(old, new))
    return directory


@contextmanager
def watching(cluster, pattern):
    """Gives a function for what those daemons have logged since."""
    sizes = {path: path.stat().st_size for path in (lab.DIRECTORY / "log").glob(f"{cluster.name}-{pattern}.log")}
    yield lambda: "".join(path.read_bytes()[size:].decode(errors="replace") for path, size in sizes.items())


def has_ticket(hbsh):
    return subprocess.run(["klist", "-s"], env=hbsh.env).returncode == 0


def test_a_cluster_without_kerberos_is_never_taken_for_one_with_it(direct, name):
    hbsh = PLAIN.user(direct.source, PLAIN.login("alice"))
    assert "does not fall back to simple authentication" in hbsh.error("create", name, "f")
    assert direct.source.json("exists", name) is False


@pytest.mark.parametrize(
    ("settings", "status", "words"),
    [
        ("principal = alice", 1, "has none for alice@SOURCE.TEST. Run kinit"),
        ("keytab = {keytab}", 2, "needs principal too"),
        ("principal = alice\nkeytab = {keytab}.gone", 2, "Cannot read the keytab"),
        ("principal = alice\nkeytab = {conf}", 2, "Is that file a keytab?"),
        ("principal = nobody\nkeytab = {keytab}", 2, "klist -k lists the principals"),
        ("principal = a@b@c\nkeytab = {keytab}", 2, "NAME@REALM"),
        ("principal = alice\nkrb5_conf = {keytab}.gone", 2, "Cannot read"),
        ("principal = brief\nkeytab = {stale}", 1, "The keytab is out of date"),
    ],
)
def test_a_failed_login_says_what_to_do(direct, tmp_path, settings, status, words):
    stale = tmp_path / "stale"
    script = f"addent -password -p brief@SOURCE.TEST -k 2 -e aes256-cts\nan old one\nwkt {stale}\n"
    hbsh = PLAIN.user(direct.source, settings.format(keytab=PLAIN.keytab, conf=PLAIN.conf, stale=stale))
    subprocess.run(["ktutil"], input=script.encode(), env=hbsh.env, capture_output=True, check=True)
    assert words in hbsh.error("list", status=status)


def test_an_expired_ticket_says_so(direct):
    hbsh = PLAIN.kinit(PLAIN.user(direct.source, "principal = alice"), "alice", "-l", "2s")
    wait_until(lambda: not has_ticket(hbsh))
    assert re.search("ticket of alice@SOURCE.TEST expired on .*Run kinit", hbsh.error("list"))


def test_a_kdc_that_is_away_is_passed_over_or_named(direct, tmp_path):
    with closed_port() as closed, scripted_peer(b"") as silent:
        hbsh = with_kdcs(direct.source, tmp_path, [closed, SOURCE.base_port + 88], 20)
        assert "no Kerberos on the master" in hbsh.error("list")
        hbsh = with_kdcs(direct.source, tmp_path, [silent], 1)
        assert f"No answer from the KDC at 127.0.0.1:{silent}" in hbsh.error("create", "t", "f", status=75)


def test_waiting_for_the_kdc_can_be_interrupted(direct, tmp_path):
    with scripted_peer(b"") as silent:
        process = with_kdcs(direct.source, tmp_path, [silent], 1000).start("list")
        query = ["ss", "-Htn", "state", "established", "dport", silent]
        wait_until(lambda: subprocess.check_output(list(map(str, query))))
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.finish(None).err


@secure
@pytest.mark.parametrize("level", LEVELS)
def test_a_table_travels_at_each_level_of_protection(direct, tmp_path, name, level):
    digest = make_snapshot(direct.source, name, rows=100, size=40_000, regions=1)
    site = changed_site(TARGET, tmp_path / "site", OFFER, level)
    copier = SECURE.user(direct.source, SECURE.login("hbase"), conf=site)
    with watching(TARGET, "*node*") as log:
        copier("export_snapshot", name, "--from", "source", "--to", copier.cluster)
        copier("verify_snapshot", name, "--deep")
        assert f"Negotiated QoP is {LEVELS[level]}.\n" in log()
        assert f"negotiated QOP = {LEVELS[level]}\n" in log()
        assert level != "privacy" or "Server using cipher suite AES" in log()
    TARGET.judge("cloneSnapshot", name, name)
    assert TARGET.digest(name) == digest

    # A row that takes many tokens.
    direct.target("grant", "bob", "RW", name)
    bob = SECURE.user(direct.source, SECURE.login("bob"), conf=site)
    with watching(TARGET, "regionserver?") as log:
        assert "ab" * 300_000 in bob.ruby(f"put '{name}', 'r', 'f:q', 'ab' * 300_000; get '{name}', 'r'", "-n").out
        assert set(re.findall(r"client: bob@.* Negotiated QoP is (\S+)", log())) == {LEVELS[level]}


@secure
def test_the_ticket_cache_says_who_the_user_is(direct, name):
    make_table(direct.target, name, rows=3, regions=1, cluster=TARGET)
    direct.target("snapshot", name, name)
    alice = SECURE.user(direct.target, "user = hbase")
    assert "needs a Kerberos ticket" in alice.error("list")
    assert SECURE.kinit(alice, "alice")("whoami").out.startswith("alice@TARGET.TEST (auth:KERBEROS)\n")
    assert re.search("Insufficient permissions.*alice.*Ask an administrator", alice.error("scan", name))
    denial = alice.error("export_snapshot", name, "--from", TARGET.root, "--to", f"{TARGET.hdfs}/{name}")
    assert re.search("Permission denied: user=alice.*principal", denial)
    direct.target("grant", "alice", "R", name)
    assert alice.json("count", name) == 3


@secure
def test_servers_that_demand_kerberos_get_it_without_site_files(direct, tmp_path, name):
    make_table(direct.target, name, rows=3, regions=1, cluster=TARGET)
    direct.target("snapshot", name, name)
    rest = [f"rest = {TARGET.rest}", f"token_file = {lab.DIRECTORY}/token"]
    SECURE.user(direct.target, *rest, SECURE.login("hbase"), conf=False)("verify_snapshot", name, "--deep")

    site = changed_site(TARGET, tmp_path / "site", "kerberos", "simple")
    hbsh = SECURE.user(direct.target, conf=site)
    assert "needs a Kerberos ticket" in hbsh.error("drop", name)
    assert SECURE.kinit(hbsh, "hbase").json("whoami")["authentication"] == "KERBEROS"
    hbsh("verify_snapshot", name, "--deep")


@secure
def test_simple_authentication_at_a_location_must_be_asked_for(direct, name):
    make_snapshot(direct.source, name, rows=3, regions=1)
    assert "hdfs://USER@HOST" in direct.target.error("verify_snapshot", name, "--at", SOURCE.root)
    user = direct.source.json("whoami")["user"]
    direct.target("verify_snapshot", name, "--deep", "--at", SOURCE.root.replace("//", f"//{user}@"))
    named = TARGET.root.replace("//", "//hbase@")
    assert "Leave the user out" in direct.target.error("verify_snapshot", name, "--at", named)


@secure
def test_servers_must_be_who_the_site_files_say(direct, tmp_path):
    def user(name, old, new):
        site = changed_site(TARGET, tmp_path / name, old, new)
        return SECURE.user(direct.target, SECURE.login("hbase"), conf=site)

    assert "Check the principals" in user("unknown", "hbase/_HOST", "other/_HOST").error("list")
    assert "was refused by the master" in user("wrong", "hbase/_HOST", "hdfs/_HOST").error("list")
    look = ("snapshot_info", "none", "--at", TARGET.root)
    assert "says that it is hdfs/localhost, not nn/localhost" in user("nn", "hdfs/_HOST", "nn/_HOST").error(*look)
    pattern = "principal.pattern</name><value>hdfs/*"
    assert "none" in user("pattern", "principal</name><value>hdfs/_HOST", pattern).error(*look)
    assert "not authentication, integrity or privacy" in user("typo", OFFER, "private").error("list", status=2)


@secure
def test_kerberos_passes_through_a_gateway(direct, name):
    make_table(direct.target, name, rows=3, regions=1, cluster=TARGET)
    gateway = lab.sftp_url("").removeprefix("sftp://")
    hbsh = SECURE.user(direct.target, SECURE.login("hbase"), f"ssh = {gateway}")
    assert "is whole" in hbsh.ruby(f"snapshot '{name}', '{name}'; verify_snapshot '{name}', DEEP => true", "-n").out


@secure
def test_a_long_script_outlives_its_tickets(direct, name):
    make_table(direct.target, name, rows=3, regions=1, cluster=TARGET)
    direct.target("grant", "brief", "RWXCA")
    direct.target("snapshot", name, name)
    # Nothing needs a ticket during the sleep. After it come new connections, to a region server and to HDFS.
    script = ("-n", "-e", f"whoami; sleep 9; count '{name}'; verify_snapshot '{name}', DEEP => true")
    renewable = SECURE.kinit(SECURE.user(direct.target), "hbase", "-l", "8s", "-r", "1h").start(*script)
    final = SECURE.kinit(SECURE.user(direct.target), "hbase", "-l", "8s").start(*script)
    keytab = SECURE.user(direct.target, SECURE.login("brief")).start(*script)
    assert "3 row(s)" in renewable.finish().out
    assert "3 row(s)" in keytab.finish().out
    assert re.search("ticket of hbase@TARGET.TEST expired on .*Run kinit", final.finish(1).err)


@secure
def test_a_slow_read_outlives_its_block_tokens(direct, tmp_path, name):
    make_table(direct.target, name, rows=60, size=80_000, regions=1, cluster=TARGET)
    direct.target("snapshot", name, name)

    def count_requests_for_tokens(directory, *options):
        with watching(TARGET, "namenode") as log:
            direct.target("export_snapshot", name, "--to", f"file://{tmp_path}/{directory}", *options)
            return len(re.findall(rf"ugi=hbase@.*cmd=open\tsrc=\S*/{name}/\w+/f/", log()))

    usual = count_requests_for_tokens("quick")
    with fault("tokens", "brief"):
        assert count_requests_for_tokens("slow", "--bandwidth", 1) > usual
    direct.target("verify_snapshot", name, "--at", f"file://{tmp_path}/slow", "--deep")


@pytest.mark.traits(source="secure keyed", target="secure")
@pytest.mark.spare
def test_one_copy_spans_two_realms(direct, name):
    make_table(direct.source, name, rows=100, size=40_000, regions=2)
    digest = SOURCE.digest(name)
    assert direct.source.json("whoami")["user"] == "hbase@SOURCE.TEST"
    assert direct.target.json("whoami")["user"] == "hbase@TARGET.TEST"
    with watching(SOURCE, "datanode?") as log:
        direct.source(*direct.copy(name, "--yes"))
        assert "doing encrypted handshake" in log()
    assert TARGET.digest(name) == digest
    direct.target("copy_table", name, "--to", "source", "--as", f"{name}_back", "--yes")
    assert SOURCE.digest(f"{name}_back") == digest
