"""A production-like cluster: two NameNodes, two masters, three ZooKeepers, an encryption zone, TLS and HttpFS."""

import configparser
import signal
import time

import pytest
from support import FAULTY, Hbsh, closed_port, fault, make_snapshot, make_table

from harness.lab import CONFIG, SOURCE, TARGET, wait_until

pytestmark = pytest.mark.traits(target="secure ha encrypted httpfs")

NAMENODES = {"nn1": "namenode", "nn2": "namenode2"}
MASTERS = {TARGET.base_port + 20: "master", TARGET.base_port + 23: "master2"}
HTTPFS = f"webhdfs://localhost:{TARGET.base_port + 60}"


@pytest.fixture
def hbsh(direct):
    """On the target, so that a location may use its name service and its login."""
    return direct.target


def target_settings(but):
    config = configparser.ConfigParser(strict=False)
    config.read(CONFIG)
    return "".join(f"{key} = {value}\n" for key, value in config["cluster target"].items() if key != but)


def start_export(hbsh, name, url, path):
    """Returns once a block has been stored."""
    process = hbsh.start("export_snapshot", name, "--from", "source", "--to", url + path, "--bandwidth", 3)
    wait_until(lambda: process.poll() is not None or sum(TARGET.files(f"{path}/.hbsh/staging").values()))
    assert process.poll() is None, process.finish().out
    return process


def test_exports_go_on_when_the_active_namenode_dies(direct, hbsh, name):
    wanted = make_snapshot(direct.source, name, rows=4000, size=4000, regions=1)
    places = {f"/{name}a": "hdfs://lab", f"/{name}b": "swebhdfs://lab"}
    (active,), (standby,) = (TARGET.judge("namenodesIn", state) for state in ("active", "standby"))
    exports = []
    for path, url in places.items():
        exports.append(start_export(hbsh, name, url, path))
        exports[-1].send_signal(signal.SIGSTOP)
    with TARGET.without(NAMENODES[active]):
        for export in exports:
            export.send_signal(signal.SIGCONT)
        TARGET.judge("haadmin", "-transitionToActive", "--forceactive", standby)
        for url in places.values():
            hbsh("list_snapshots", "--at", f"{url}/hbase")
    for export in exports:
        export.finish()
    for path, url in places.items():
        hbsh("verify_snapshot", name, "--at", url + path, "--deep")
    hbsh("export_snapshot", name, "--from", f"swebhdfs://lab/{name}a", "--to", "target")
    TARGET.judge("cloneSnapshot", name, name)
    assert TARGET.digest(name) == wanted


def test_webhdfs_does_without_a_dead_datanode(direct, hbsh, name):
    """The NameNode goes on naming it for reads and writes."""
    make_snapshot(direct.source, name, regions=8)
    hbsh("export_snapshot", name, "--from", "source", "--to", f"hdfs://lab/{name}/a")
    with TARGET.without("datanode3"):
        hbsh("export_snapshot", name, "--from", f"webhdfs://lab/{name}/a", "--to", f"webhdfs://lab/{name}/b")
    hbsh("verify_snapshot", name, "--at", f"hdfs://lab/{name}/b", "--deep")


def test_a_table_is_copied_into_an_encryption_zone_and_out_again(direct, name):
    make_table(direct.source, name, rows=1000, size=4000, regions=2)
    direct.source(*direct.copy(name, "--yes"))
    assert TARGET.digest(name) == SOURCE.digest(name)
    assert set(TARGET.judge("fileKinds", f"/hbase/archive/data/default/{name}")) == {"encrypted"}
    direct.target("copy_table", name, "--to", "source", "--as", f"{name}b", "--yes")
    assert SOURCE.digest(f"{name}b") == SOURCE.digest(name)


def test_hbsh_serve_tells_of_the_name_service_and_its_webhdfs(direct, name):
    wanted = make_snapshot(direct.source, name, regions=1)
    source = direct.source.configured(f"[cluster target-rest]\n{target_settings(but='conf')}")
    source("export_snapshot", name, "--to", "target-rest")
    TARGET.judge("cloneSnapshot", name, name)
    assert TARGET.digest(name) == wanted


@pytest.mark.parametrize("kind", ["makeZone", "makeCoded"])
def test_a_killed_export_of_encrypted_or_coded_files_is_finished(direct, hbsh, name, tmp_path, kind):
    make_snapshot(direct.source, name, rows=4000, size=4000, regions=1)
    TARGET.judge(kind, f"/{name}")
    process = start_export(hbsh, name, "hdfs://lab", f"/{name}")
    process.end()
    result = hbsh.json("export_snapshot", name, "--from", "source", "--to", f"hdfs://lab/{name}")
    assert kind == "makeCoded" or result["bytes_sent"] < result["bytes"]
    TARGET.judge("fs", "-get", f"/{name}", tmp_path / "stock")
    hbsh("verify_snapshot", name, "--at", f"file://{tmp_path}/stock", "--deep")


def test_an_encryption_zone_is_refused_without_webhdfs(direct, hbsh, name):
    make_snapshot(direct.source, name, regions=1)
    TARGET.judge("makeZone", f"/{name}")
    with closed_port() as dead:
        hosts = ",".join(f"localhost:{TARGET.base_port + port}=127.0.0.1:{dead}" for port in (15, 16))
        cut_off = hbsh.configured(f"[cluster target]\nhosts = {hosts}")
        message = cut_off.error("export_snapshot", name, "--from", "source", "--to", f"hdfs://lab/{name}", status=75)
    assert "is in an encryption zone, so it must go through WebHDFS" in message
    assert TARGET.files(f"/{name}") == {}


def test_a_web_server_that_asks_for_kerberos_gets_it_without_site_files(hbsh):
    cache = {"KRB5_CONFIG": f"{TARGET.conf}/../krb/krb5.conf", "KRB5CCNAME": f"FILE:{TARGET.conf}/../krb/tickets"}
    bare = Hbsh("source", hbsh.home)
    bare.env |= cache
    bare("list_snapshots", "--at", f"{HTTPFS}/hbase")
    assert "Leave the user out" in bare.error("list_snapshots", "--at", HTTPFS.replace("//", "//hbase@") + "/hbase")


def test_a_certificate_must_be_trusted(hbsh):
    doubting = hbsh.configured(f"[cluster doubting]\n{target_settings(but='ca_file')}", "doubting")
    assert "Set ca_file" in doubting.error("list_snapshots", "--at", "swebhdfs://lab/hbase")


def test_a_cluster_whose_files_are_reached_only_through_httpfs(direct, name):
    make_table(direct.source, name, rows=1000, size=4000, regions=2)
    source = direct.source.configured(f"[cluster target]\nroot = {HTTPFS}/hbase")
    for extra in ([], ["--online"]):
        SOURCE.judge("fill", name, 1000 + len(extra), 1, 100)
        source("copy_table", name, "--to", "target", "--yes", *extra)
        assert TARGET.digest(name) == SOURCE.digest(name)
    (copy,) = TARGET.snapshots(f"hbsh-copy-{name}")
    assert source.json("verify_snapshot", copy, "--at", "target", "--deep")["files_checked_by_size_only"] == 0


def test_commands_go_on_when_a_backup_master_takes_over(hbsh, name):
    """The first ZooKeeper is down too. One command waits for a procedure, and one outlasts its own timeout."""
    active = MASTERS[int(hbsh.json("status")["master"].split(",")[1])]
    make_table(hbsh, name, regions=2, spec=FAULTY, cluster=TARGET)
    with TARGET.without("member1"):
        with fault(name, "stall-close"):
            disabling = hbsh.start("disable", name)
            wait_until(lambda: hbsh.json("is_enabled", name) is False)
            TARGET.stop(active)
            listing = hbsh.configured("[cluster target]\ntimeout = 2").start("list", name)
            time.sleep(4)
            TARGET.judge("forgetMaster")
        try:
            disabling.finish()
            assert name in listing.finish().out
        finally:
            TARGET.start(active)
    assert TARGET.state(name) == "disabled"
