"""Servers that die in the middle of an export."""

import pytest
from support import clone_digest, make_snapshot, staged_bytes

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

pytestmark = pytest.mark.outage


@pytest.fixture
def wanted(direct, name):
    return make_snapshot(direct.source, name, rows=6000, size=4000, regions=2)


def start_export(hbsh, name, bandwidth=3):
    process = hbsh.start("export_snapshot", name, "--to", "target", "--bandwidth", bandwidth)
    wait_until(lambda: staged_bytes(TARGET, name))
    assert process.poll() is None
    return process


@pytest.mark.spare
def test_a_write_that_outlasts_an_hdfs_lease_keeps_it(direct, name):
    """The lab's target takes a file from a writer that has been silent for 40 s."""
    wanted = make_snapshot(direct.source, name, rows=12500, size=4000, regions=1)
    log = lab.DIRECTORY / "log/target-namenode.log"
    start = len(log.read_text())
    result = direct.source.json("export_snapshot", name, "--to", "target", "--bandwidth", 1)
    assert result["bytes_sent"] == result["bytes"] > 45 * 2**20
    assert [line for line in log.read_text()[start:].splitlines() if "Recovering" in line and name in line] == []
    assert clone_digest(TARGET, name) == wanted


def test_an_export_survives_a_master_restart(direct, name, wanted):
    process = start_export(direct.source, name, bandwidth=1)
    with TARGET.without("master"):
        pass
    process.finish()
    assert clone_digest(TARGET, name) == wanted


@pytest.mark.parametrize("cluster", [SOURCE, TARGET], ids=["source", "target"])
def test_an_export_survives_a_lost_datanode(direct, name, wanted, cluster):
    """Only one dies in each cluster: HBase's open logs go on with the replica that is left, and need it."""
    process = start_export(direct.source, name)
    with cluster.without("datanode2"):
        process.finish()
    assert clone_digest(TARGET, name) == wanted


@pytest.mark.parametrize("cluster", [SOURCE, TARGET], ids=["source", "target"])
def test_an_export_survives_a_namenode_restart(direct, name, wanted, cluster):
    process = start_export(direct.source, name, bandwidth=6)
    with cluster.without("namenode"):
        pass
    process.finish()
    assert clone_digest(TARGET, name) == wanted
