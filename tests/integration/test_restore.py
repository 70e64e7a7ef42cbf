"""Restoring on one cluster."""

import pytest
from support import fault, lasting_digest, make_snapshot, make_table

from harness.lab import SOURCE

NO_COMPACTION = "'f', {COMPACTION_ENABLED => false}"


def test_restore_table_keeps_the_last_writes_in_its_failsafe(route, name):
    wanted = make_snapshot(route.source, name)
    SOURCE.judge("fill", name, 200, 50, 10)
    later = SOURCE.digest(name)
    assert "pass --yes" in route.source.error("restore_table", name, status=2)
    result = route.source.json("restore_table", name, "--yes")
    assert (SOURCE.state(name), SOURCE.digest(name), result["regions"]) == ("enabled", wanted, 4)
    assert SOURCE.snapshots(result["failsafe"]) == {result["failsafe"]: [name, "DISABLED", "86400"]}
    route.source("restore_table", result["failsafe"], "--yes")
    assert SOURCE.digest(name) == later


def test_restore_snapshot_leaves_the_table_disabled_and_recreates_a_dropped_one(route, name):
    wanted = make_snapshot(route.source, name)
    SOURCE.judge("deleteRows", name, 0, 50)
    route.source.ruby(f"disable '{name}'; restore_snapshot '{name}'")
    assert SOURCE.state(name) == "disabled"
    route.source("enable", name)
    assert SOURCE.digest(name) == wanted
    route.source.ruby(f"disable '{name}'; drop '{name}'; restore_snapshot '{name}'")
    assert SOURCE.digest(name) == wanted


def test_restoring_as_another_table_never_touches_the_snapshots_own(route, name):
    wanted = make_snapshot(route.source, name)
    SOURCE.judge("fill", name, 200, 50, 10)
    own = SOURCE.digest(name)
    make_table(route.source, name + "b", rows=5, regions=2)
    route.source("disable", name)
    assert "already exists" in route.source.error("clone_snapshot", name, name + "b")
    route.source("restore_table", name, "--as", name + "b", "--yes")
    route.source.ruby(f"enable '{name}'; delete_snapshot '{name}'")
    SOURCE.judge("compact", name)
    assert (lasting_digest(SOURCE, name + "b"), SOURCE.digest(name)) == (wanted, own)
    assert SOURCE.snapshots(f"hbsh-as-{name}") == {}


def test_a_restore_that_the_master_refuses_is_rolled_back(route, name):
    make_snapshot(route.source, name)
    SOURCE.judge("fill", name, 200, 50, 10)
    SOURCE.judge("compact", name)
    before = SOURCE.digest(name)
    SOURCE.judge("fs", "-rm", next(iter(SOURCE.files(f"/hbase/archive/data/default/{name}"))))
    assert "Can't find hfile" in route.source.error("restore_table", name, "--yes")
    assert (SOURCE.state(name), SOURCE.digest(name)) == ("enabled", before)
    assert route.source.open_jobs(name) == []


def test_a_restore_that_serves_no_reads_is_rolled_back(route, name):
    make_snapshot(route.source, name, spec="'f', {COPROCESSOR => 'Faults'}")
    route.source("alter", name, "--method", "table_att_unset", "--name", "coprocessor$1")
    SOURCE.judge("fill", name, 200, 50, 10)
    before = SOURCE.digest(name)
    with fault(name, "refuse-reads"), fault(name + "b", "refuse-reads"):
        result = route.source("restore_table", name, "--yes", status=1)
        assert "serves no read: reads are refused" in result.err and "is rolled back" in result.err
        assert (SOURCE.state(name), SOURCE.digest(name)) == ("enabled", before)
        route.source("restore_table", name, "--as", name + "b", status=1)
        assert SOURCE.state(name + "b") == "absent"
    assert len(SOURCE.snapshots(f"hbsh-rejected-{name}")) == 1


@pytest.mark.parametrize("change", [("split", "20000000"), ("merge", 1)], ids=["split", "merge"])
def test_a_snapshot_is_not_deleted_while_a_clone_needs_its_references(route, name, change):
    make_table(route.source, name, spec=NO_COMPACTION)
    route.source("flush", name)
    SOURCE.judge(change[0], name, change[1])
    wanted, clone = SOURCE.digest(name), name + "c"
    route.source.ruby(
        f"snapshot '{name}', '{name}'; clone_snapshot '{name}', '{clone}'; disable '{name}'; drop '{name}'"
    )
    assert f"Table {clone} would lose data" in route.source.error("delete_snapshot", name)
    assert lasting_digest(SOURCE, clone) == wanted
    route.source("alter", clone, "--compaction-enabled")
    SOURCE.judge("compact", clone)
    route.source("delete_snapshot", name)
    assert lasting_digest(SOURCE, clone) == wanted


def test_references_outlast_a_snapshot_that_expires(direct, name):
    make_table(direct.source, name, spec=NO_COMPACTION)
    direct.source("flush", name)
    SOURCE.judge("merge", name, 0)
    wanted = SOURCE.digest(name)
    direct.source.ruby(f"snapshot '{name}', '{name}', TTL => 600; disable '{name}'; drop '{name}'")
    assert "keeps the files" in direct.source("restore_table", name).err
    direct.source("delete_snapshot", name)
    (keeper,) = SOURCE.snapshots(name)
    assert "would lose data" in direct.source.error("delete_snapshot", keeper)
    direct.target.ruby(f"create '{name}', 'f'; snapshot '{name}', '{keeper}'")
    assert "would lose data" in direct.target.error("export_snapshot", keeper, "--to", "source", "--overwrite", "--yes")
    assert lasting_digest(SOURCE, name) == wanted


TRACKER = "CONFIGURATION => {'hbase.store.file-tracker.impl' => 'FILE'}"


@pytest.mark.parametrize(
    "spec", [f"'f', 'g', {{{TRACKER}}}", f"{{NAME => 'f', {TRACKER}}}, 'g'"], ids=["table", "family"]
)
def test_a_table_with_the_file_tracker_is_restored_and_rolled_back(route, name, spec):
    wanted = make_snapshot(route.source, name, spec=spec + ", {COPROCESSOR => 'Faults'}", regions=2)
    SOURCE.judge("fill", name, 200, 50, 10)
    route.source("flush", name)
    SOURCE.judge("compact", name)
    later = SOURCE.digest(name)
    with fault(name, "refuse-reads"):
        assert "is rolled back" in route.source("restore_table", name, "--yes", status=1).err
    assert SOURCE.digest(name) == later
    route.source.ruby(f"disable '{name}'; restore_snapshot '{name}'; enable '{name}'")
    assert SOURCE.digest(name) == wanted
