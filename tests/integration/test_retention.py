"""prune_snapshots and hold_snapshot."""

import os
import time

import pytest
from support import NO_COMPACTION, hfiles, lasting_digest, make_table

from harness.lab import SOURCE, TARGET, sftp_url


def take(hbsh, table, *numbers):
    hbsh.ruby("; ".join(f"snapshot '{table}', '{table}-{number}'" for number in numbers))


def reasons(result):
    return {each["name"].rsplit("-", 1)[1]: each["kept"] for each in result["kept"]}


def test_pruning_keeps_each_tables_newest_and_touches_only_its_pattern(route, name):
    for table in (name + "a", name + "b"):
        make_table(route.source, table, regions=1)
    take(route.source, name + "a", 1, 2, 3, 4, "other")
    take(route.source, name + "b", 5)
    failsafe = route.source.json("restore_table", f"{name}b-5", "--yes")["failsafe"]
    before = set(SOURCE.snapshots(name))
    prune = ("prune_snapshots", rf".*{name}.*[-.]\d+")
    assert "Say what to keep" in route.source.error(*prune, "--yes", status=2)
    assert "pass --yes" in route.source.error(*prune, "--keep", 1, status=2)
    assert "MAX_DELETE is 2" in route.source.error(*prune, "--keep", 1, "--yes", "--max-delete", 2)
    assert route.source(*prune, "--keep", 1, "--dry-run").out.count("Delete snapshot") == 3
    assert set(SOURCE.snapshots(name)) == before

    route.source("hold_snapshot", f"{name}a-1", "--for", "12h")
    longest = route.source.json("hold_snapshot", f"{name}a-1", "--for", "1s")["until"]
    route.source("hold_snapshot", f"{name}a-2", "--for", "1h")
    route.source("hold_snapshot", f"{name}a-2", "--for", 0)
    result = route.source.json(*prune, "--keep-daily", 1, "--time-zone", zone_where_it_is_noon(), "--yes")
    assert reasons(result) == {"1": "held", "4": "daily", "5": "daily"} and longest > (time.time() + 40000) * 1000
    assert set(SOURCE.snapshots(name)) == {f"{name}a-1", f"{name}a-4", f"{name}a-other", f"{name}b-5", failsafe}
    SOURCE.judge("cloneSnapshot", f"{name}a-1", name + "c")
    assert SOURCE.digest(name + "c") == SOURCE.digest(name + "a")


def zone_where_it_is_noon():
    return f"{12 - time.gmtime().tm_hour:+03}:00"


@pytest.mark.parametrize("kind", ["file", "sftp"])
def test_the_newest_good_one_stays_when_newer_ones_are_damaged(direct, name, tmp_path, kind):
    make_table(direct.source, name, regions=1)
    at, known = f"file://{tmp_path}" if kind == "file" else sftp_url(tmp_path), set()
    for number in (1, 2, 3):
        SOURCE.judge("fill", name, 0, 200, number)
        direct.source("flush", name)
        direct.source("compact_tables", name)
        take(direct.source, name, number)
        known |= set(hfiles(tmp_path))
        direct.source("export_snapshot", f"{name}-{number}", "--to", at)
    (newest,) = set(hfiles(tmp_path)) - known
    newest.write_bytes(b"x" * newest.stat().st_size)
    os.utime(newest, (time.time() + 2,) * 2)
    result = direct.source.json("prune_snapshots", ".*", "--at", at, "--keep", 1, "--yes")
    assert (reasons(result), result["deleted"]) == ({"3": "recent", "2": "newest good"}, [f"{name}-1"])
    assert len(hfiles(tmp_path)) == 2
    direct.source("verify_snapshot", f"{name}-2", "--at", at, "--deep")


def test_one_of_the_snapshots_that_a_clone_needs_stays(direct, name):
    make_table(direct.source, name, spec=NO_COMPACTION, regions=2)
    direct.source("flush", name)
    SOURCE.judge("merge", name, 0)
    wanted = SOURCE.digest(name)
    take(direct.source, name, 1, 2)
    SOURCE.judge("cloneSnapshot", f"{name}-1", name + "c")
    direct.source.ruby(f"disable '{name}'; drop '{name}'; create '{name}', 'f'")
    take(direct.source, name, 3)
    result = direct.source.json("prune_snapshots", f"{name}-.", "--keep", 1, "--yes")
    assert reasons(result) == {"3": "recent", "2": "a table needs it"}
    assert lasting_digest(SOURCE, name + "c") == wanted


def test_a_copy_leaves_an_older_one_that_is_held(direct, name):
    make_table(direct.source, name, regions=1)
    first = direct.source.json(*direct.copy(name))["snapshot"]
    direct.source("hold_snapshot", first, "--for", "1h", "--at", "target")
    direct.source(*direct.copy(name, "--yes"))
    assert first in TARGET.snapshots(name)
    direct.source("snapshot", name, name, "--ttl", 600)
    assert "expires before then" in direct.source.error("hold_snapshot", name, "--for", "1h")
