"""Restores that keep the table enabled, with a stock client at work on it."""

import time
from functools import partial

import pytest
from support import (
    FILE_TRACKER,
    NO_COMPACTION,
    cells_but_writes,
    compactions_off,
    kept_writes,
    lasting_digest,
    make_snapshot,
    make_table,
    manages,
    store_files,
    traffic,
)

from harness.lab import SOURCE, TARGET, wait_until

pytestmark = pytest.mark.core


def refresh(route, name, old, new, *args):
    """Copies online, after the source's values have gone from one size to another. Checks all that a client meets."""
    with traffic(TARGET, name) as seen:
        result = route.source.json(*route.copy(name, "--yes", "--online", "--replace", *args))
    assert (seen.failures, seen.sizes) == ([], [[old], [new]])
    assert cells_but_writes(TARGET, name) == SOURCE.judge("cells", name)
    assert TARGET.judge("splits", name) == SOURCE.judge("splits", name)
    assert seen.writes and seen.writes <= kept_writes(TARGET, name, [result["failsafe"]])
    return result


@pytest.mark.slow
def test_night_after_night_as_both_sides_split_and_merge(route, name):
    make_table(route.source, name, spec="'f', 'g'", size=10)
    route.source(*route.copy(name))
    nights = [
        [],
        [(SOURCE, "split", "10000000"), (SOURCE, "split", "e0000000"), (TARGET, "split", "60000000")],
        [(SOURCE, "merge", 1), (TARGET, "merge", 2)],
    ]
    for size, changes in enumerate(nights, 11):
        SOURCE.judge("fill", name, 0, 200, size)
        route.source("flush", name)
        SOURCE.judge("compact", name)
        # So the snapshot holds references.
        with compactions_off(SOURCE):
            for cluster, verb, where in changes:
                wait_until(partial(manages, cluster, verb, name, where))
            refresh(route, name, size - 1, size)
    for snapshot in TARGET.snapshots(name):
        route.target("delete_snapshot", snapshot)
    lasting_digest(TARGET, name)
    assert cells_but_writes(TARGET, name) == SOURCE.judge("cells", name)


def test_a_table_takes_the_snapshots_boundaries_whatever_its_own(direct, name):
    make_table(direct.source, name, regions=5, size=11)
    make_table(direct.target, name, regions=3, size=10, cluster=TARGET)
    with compactions_off(TARGET):
        direct.target("flush", name)
        TARGET.judge("split", name, "20000000")
    refresh(direct, name, 10, 11)


def test_both_halves_of_a_file_survive_in_one_region_and_in_its_failsafe(direct, name):
    make_table(direct.source, name, spec=NO_COMPACTION, regions=1)
    direct.source(*direct.copy(name))
    SOURCE.judge("split", name, "80000000")
    assert "has fewer regions" in direct.source(*direct.copy(name, "--yes", "--online")).err
    failsafe = direct.source.json(*direct.copy(name, "--yes", "--online"))["failsafe"]
    direct.target("restore_table", failsafe, "--yes", "--online")
    assert lasting_digest(TARGET, name) == SOURCE.digest(name)


def test_the_schema_changes_with_the_data(route, name):
    make_table(route.source, name, spec="'f', 'g'", regions=2, size=11)
    time.sleep(3)
    make_table(route.target, name, spec="'f', {NAME => 'g', TTL => 2}, 'h'", regions=2, size=10, cluster=TARGET)
    only_h = TARGET.digest(name, "h")
    failsafe = refresh(route, name, 10, 11)["failsafe"]
    assert TARGET.judge("schema", name) == SOURCE.judge("schema", name)
    route.target("clone_snapshot", failsafe, name + "b")
    assert TARGET.digest(name + "b", "h") == only_h


def test_a_table_keeps_its_file_tracker(direct, name):
    make_table(direct.source, name, regions=4, size=11)
    make_table(direct.target, name, spec=f"'f', {{{FILE_TRACKER}}}", regions=2, size=10, cluster=TARGET)
    refresh(direct, name, 10, 11)
    assert "hbase.store.file-tracker.impl=FILE" in TARGET.judge("schema", name)


def test_replicas_get_the_new_data_and_follow_the_schema(direct, name):
    make_table(direct.source, name, spec="'f', {REGION_REPLICATION => 2}", regions=2, size=11)
    make_table(direct.target, name, regions=2, size=10, cluster=TARGET)
    for size, replicas in [(11, 2), (12, 2), (13, 1)]:
        direct.source("alter", name, "--region-replication", replicas)
        SOURCE.judge("fill", name, 0, 200, size)
        refresh(direct, name, size - 1, size)
        if replicas > 1:
            assert TARGET.judge("sizesAtReplica", name, 200) == [f"{{{size}=200}}"]


def test_a_scan_that_is_open_across_the_restore_misses_no_row(direct, name):
    """The source's sequence ids are far above the target's, and the first scan is older than any raising of those."""
    make_table(direct.target, name, rows=600, regions=1, cluster=TARGET)
    direct.target("flush", name)
    make_snapshot(direct.source, name, regions=1)
    direct.source("restore_table", name, "--yes")
    for size in (11, 12):
        SOURCE.judge("fill", name, 0, 600, size)
        TARGET.judge("beginScan", name, "")
        process = direct.source.start(*direct.copy(name, "--yes", "--online", "--replace"))
        rows = 1
        if size == 12:
            process.finish()
        while more := int(TARGET.judge("continueScan", name, 5)[0]):
            rows += more
            time.sleep(0.05 if process.poll() is None else 0)
        TARGET.judge("endScan", name)
        assert rows == 600
        assert size == 12 or "Waiting for the scans" in process.finish().err
        assert TARGET.digest(name) == SOURCE.digest(name)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("{NAME => 'f', IS_MOB => true}", "'f'", "MOB family"),
        ("'f'", "'f', {MERGE_ENABLED => false, SPLITS => ['5']}", "MERGE_ENABLED off"),
        ("'f'", "'f', {MAX_FILESIZE => '2MB', SPLIT_ENABLED => false, SPLITS => ['4', '8', 'c']}", "too unlike"),
        ("'f'", "'f', {NUMREGIONS => 40, SPLITALGO => 'HexStringSplit'}", "MAX_PAUSE is 2 s"),
        ("'f'", "'f'", "not enabled"),
    ],
    ids=["mob", "no-merges", "oversized", "long-pause", "disabled"],
)
def test_what_cannot_be_done_safely_is_refused_with_nothing_changed(direct, name, source, target, reason):
    regions = 40 if "PAUSE" in reason else 1
    make_snapshot(direct.source, name, spec=source, regions=regions, rows=200)
    direct.source("export_snapshot", name, "--to", "target")
    make_table(
        direct.target, name, spec=target, regions=1, rows=3000, size=4000 if "unlike" in reason else 1, cluster=TARGET
    )
    direct.target("disable" if reason == "not enabled" else "flush", name)
    before = TARGET.judge("openings", name), TARGET.state(name)
    message = direct.target.error("restore_table", name, "--yes", "--online", "--max-pause", 2, "--keep-schema")
    assert "cannot be restored ONLINE, and is unchanged" in message and reason in message
    assert (TARGET.judge("openings", name), TARGET.state(name)) == before
    assert list(TARGET.snapshots(name)) == [name]


def test_a_dry_run_estimates_the_pause(route, name):
    make_snapshot(route.source, name)
    before = SOURCE.judge("openings", name)
    assert f"Close the regions of {name} for about" in route.source("restore_table", name, "--online", "--dry-run").out
    assert SOURCE.judge("openings", name) == before


def test_the_fence_passes_the_stock_hfile_tool(direct, name):
    make_snapshot(direct.source, name, regions=1)
    direct.source("restore_table", name, "--yes")
    (fence,) = [path for path in store_files(SOURCE, name) if "=" not in path]
    assert SOURCE.judge("checkHFile", fence) == []
    assert "starts guard_job by itself" in direct.source.error("guard_job", "1", 1, status=2)
