"""Restoring on one cluster."""

import pytest
from support import (
    FAULTY,
    FILE_TRACKER,
    NO_COMPACTION,
    clone_digest,
    fault,
    lasting_digest,
    make_snapshot,
    make_table,
    store_files,
    traffic,
)

from harness.lab import SOURCE, wait_until

pytestmark = pytest.mark.core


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
    assert SOURCE.snapshots(f"hbsh-plan-{name}") == {}


def change_boundaries(name, way):
    """A table with the snapshot's boundaries is swapped, and any other is left to the master."""
    if way == "master":
        SOURCE.judge("split", name, "10000000")


@pytest.mark.parametrize("way", ["swap", "master", "online"])
def test_a_restore_that_serves_no_reads_is_rolled_back(route, name, way):
    make_snapshot(route.source, name, spec="'f', 'g', {COPROCESSOR => 'Faults'}", regions=2)
    route.source.ruby(
        f"alter '{name}', 'h', {{'delete' => 'g'}}, {{METHOD => 'table_att_unset', NAME => 'coprocessor$1'}}"
    )
    change_boundaries(name, way)
    SOURCE.judge("fill", name, 200, 50, 10)
    before = SOURCE.digest(name), SOURCE.judge("schema", name)
    with fault(name, "refuse-reads"):
        result = route.source("restore_table", name, "--yes", f"--online={way == 'online'}", status=1)
    assert "serves no read: reads are refused" in result.err and "is rolled back" in result.err
    assert (SOURCE.state(name), SOURCE.digest(name), SOURCE.judge("schema", name)) == ("enabled", *before)
    assert [snapshot.split("-")[1] for snapshot in SOURCE.snapshots(f"-{name}")] == ["failsafe", "rejected"]
    assert route.source.open_jobs(name) == []


def test_a_new_table_that_serves_no_reads_is_dropped(route, name):
    make_snapshot(route.source, name, spec=FAULTY, regions=1)
    with fault(name + "b", "refuse-reads"):
        assert "serves no read" in route.source.error("restore_table", name, "--as", name + "b")
    assert SOURCE.state(name + "b") == "absent"


def test_rollback_table_returns_to_the_failsafe_however_often_it_is_run(route, name):
    make_snapshot(route.source, name, regions=2)
    assert "has no failsafe" in route.source.error("rollback_table", name, "--yes")
    SOURCE.judge("fill", name, 0, 250, 10)
    before = SOURCE.digest(name)
    route.source("restore_table", name, "--yes")
    SOURCE.judge("fill", name, 500, 10, 10)
    after = SOURCE.digest(name)
    assert "pass --yes" in route.source.error("rollback_table", name, status=2)
    with traffic(SOURCE, name, writes=False) as seen:
        rejected = route.source.json("rollback_table", name, "--online", "--yes")["failsafe"]
    assert (seen.failures, seen.sizes) == ([], [[100], [10]])
    route.source("rollback_table", name, "--yes")
    assert (SOURCE.digest(name), clone_digest(SOURCE, rejected)) == (before, after)


@pytest.mark.parametrize(("codec", "way"), [("NONE", "swap"), ("GZ", "master"), ("SNAPPY", "online"), ("LZ4", "stock")])
def test_a_compacted_file_that_a_scanner_kept_brings_back_no_deleted_row(direct, name, codec, way):
    family = f"{{NAME => 'f', COMPRESSION => '{codec}'}}"
    make_snapshot(direct.source, name, spec=family, regions=1)
    if way == "master":
        direct.source.ruby(f"disable '{name}'; drop '{name}'; create '{name}', {family}, SPLITS => ['z']")
        SOURCE.judge("fill", name, 0, 200, 100)
        direct.source("flush", name)
    SOURCE.judge("deleteRows", name, 0, 1)
    direct.source("flush", name)
    # The scanner holds the file of puts, and not the one that deletes the first row.
    SOURCE.judge("beginScan", name, "8")
    puts_and_deletes = store_files(SOURCE, name)
    direct.source("major_compact", name)
    wait_until(lambda: len(store_files(SOURCE, name)) == 2 and store_files(SOURCE, name) != puts_and_deletes)
    wanted = SOURCE.digest(name)
    if way == "stock":
        direct.source.ruby(f"disable '{name}'; snapshot '{name}', '{name}-off'; clone_snapshot '{name}-off', '{name}b'")
        assert SOURCE.digest(name + "b") == wanted != clone_digest(SOURCE, f"{name}-off")
    result = direct.source.json("restore_table", name, "--yes", f"--online={way == 'online'}")
    assert clone_digest(SOURCE, result["failsafe"]) == wanted
    SOURCE.judge("endScan", name)


@pytest.mark.parametrize("way", ["swap", "master"])
def test_deleting_the_snapshot_afterwards_loses_nothing(direct, name, way):
    wanted = make_snapshot(direct.source, name, spec="'f', 'g'", regions=2)
    direct.source("clone_snapshot", name, name + "b")
    change_boundaries(name, way)
    SOURCE.judge("fill", name, 100, 200, 10)
    direct.source("restore_table", name, "--yes")
    for snapshot in SOURCE.snapshots(name):
        direct.source("delete_snapshot", snapshot)
    assert SOURCE.digest(name + "b") == wanted
    direct.source.ruby(f"disable '{name}b'; drop '{name}b'")
    assert lasting_digest(SOURCE, name) == wanted


def test_a_fresh_split_is_restored_over_its_parent_and_outlives_its_table(direct, name):
    make_snapshot(direct.source, name, spec=NO_COMPACTION, regions=1)
    SOURCE.judge("split", name, "80000000")
    wanted = SOURCE.digest(name)
    direct.source.ruby(f"snapshot '{name}', '{name}-split'; clone_snapshot '{name}', '{name}b'")
    for snapshot, splits in [(name, []), (f"{name}-split", ["80000000"])]:
        direct.source("restore_table", snapshot, "--yes")
        SOURCE.judge("runJanitor")
        assert (SOURCE.judge("splits", name), lasting_digest(SOURCE, name)) == (splits, wanted)
    direct.source.ruby(f"disable '{name}'; drop '{name}'")
    for snapshot in SOURCE.snapshots(name):
        direct.source("delete_snapshot", snapshot)
    assert lasting_digest(SOURCE, name + "b") == wanted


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


def test_a_drop_names_the_clones_of_a_table_that_just_split_and_they_keep_their_rows(route, name):
    wanted, clone = make_snapshot(route.source, name, spec=NO_COMPACTION), name + "c"
    route.source.ruby(f"T = '{name}'; clone_snapshot T, T + 'c'; clone_snapshot T, T + 'gone'; delete_snapshot T")
    SOURCE.judge("split", name, "10000000")
    route.source.ruby(f"T = '{name}'; disable T + 'gone'; drop T + 'gone'; disable T")
    plan = route.source("--dry-run", "drop", name).out
    assert f"table {clone} links to" in plan and plan.count("links to") == 1
    route.source("drop", name)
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


@pytest.mark.parametrize(
    "spec", [f"'f', 'g', {{{FILE_TRACKER}}}", f"{{NAME => 'f', {FILE_TRACKER}}}, 'g'"], ids=["table", "family"]
)
def test_a_table_with_the_file_tracker_is_restored_and_rolled_back(direct, name, spec):
    wanted = make_snapshot(direct.source, name, spec=spec, regions=2)
    SOURCE.judge("deleteRows", name, 0, 50)
    direct.source("flush", name)
    first, *_ = [path for path in store_files(SOURCE, name) if "/f/" in path]
    SOURCE.judge("fs", "-cp", first, "/stray")
    SOURCE.judge("compact", name)
    # A file that is in the directory and not in the list is no part of the store.
    SOURCE.judge("fs", "-mv", "/stray", first.rsplit("/", 1)[0] + "/" + "a" * 32)
    later = SOURCE.digest(name)
    failsafe = direct.source.json("restore_table", name, "--yes", "--online")["failsafe"]
    assert SOURCE.digest(name) == wanted
    assert direct.source.json("snapshot_info", failsafe)["files"] == 4
    direct.source.ruby(f"disable '{name}'; restore_snapshot '{failsafe}'; enable '{name}'")
    assert SOURCE.digest(name) == later
