"""compact_tables, compactions and balance_table. The lab's servers can run four compactions at once."""

import signal
import time
from collections import Counter

import pytest
from support import FAULTY, NO_COMPACTION, compactions_off, fault, make_table, store_files, window_from_now

from harness.lab import DIRECTORY, SOURCE, wait_until

pytestmark = pytest.mark.core

SPEC = "'f', 'g', {COPROCESSOR => 'Faults'}"


def make_needy(hbsh, table, regions=6, spec=SPEC):
    """Two files in each store."""
    make_table(hbsh, table, spec=spec, regions=regions)
    hbsh("flush", table)
    SOURCE.judge("deleteRows", table, 0, 100)
    hbsh("flush", table)


def begun(table):
    """The host, region and family of each compaction that a server has begun, in order."""
    path = DIRECTORY / "faults" / f"{table}.compactions"
    return [tuple(line.split("\t")) for line in path.read_text().splitlines()] if path.exists() else []


def regions_by_host(table):
    return sorted(Counter(host for host, _ in {line[:2] for line in begun(table)}).values())


def regions_of(table):
    return [line.split("\t")[0] for line in SOURCE.judge("placement", table)]


def is_compacted(table):
    stores = Counter(path.rsplit("/", 1)[0] for path in store_files(SOURCE, table))
    return set(stores.values()) == {1}


@pytest.mark.parametrize("cap", [1, 2])
def test_all_servers_work_at_once_and_none_beyond_its_cap(route, name, cap):
    make_needy(route.source, name)
    wanted = SOURCE.digest(name)
    with fault(name, "stall-compaction"):
        process = route.source.start("--json", "compact_tables", name, "--per-server", cap)
        wait_until(lambda: regions_by_host(name) == [cap, cap])
        time.sleep(0.5)
        assert regions_by_host(name) == [cap, cap]
        shown = route.source.json("compactions")
        assert (shown["run"]["state"], shown["run"]["left"]) == ("running", 6)
        assert [(each["kind"], each["table"]) for each in shown["regions"]] == [("major", name)] * 2 * cap
        assert "Another compact_tables" in route.source.error("compact_tables", name, status=75)
    assert '"compacted":6' in process.finish().out
    wait_until(lambda: is_compacted(name))
    assert (SOURCE.digest(name), len(begun(name))) == (wanted, 12)
    assert route.source.json("compact_tables", name) == {"tables": 1, "compacted": 0, "skipped": 6}


def test_a_run_stops_at_its_windows_end_and_the_next_goes_on(direct, name):
    make_needy(direct.source, name)
    assert "outside the window" in direct.source.error(
        "compact_tables", name, "--window", window_from_now(60, 120), status=75
    )
    with fault(name, "stall-compaction"):
        process = direct.source.start("compact_tables", name, "--window", window_from_now(-60, 3))
        time.sleep(3.5)
    result = process.finish(75)
    assert "Compacted 2 regions, and left 4" in result.err and "HBase also compacts" in result.err
    assert direct.source.json("compact_tables", name) == {"tables": 1, "compacted": 4, "skipped": 2}
    assert len(begun(name)) == len(set(begun(name))) == 12


def test_after_a_kill_the_next_run_counts_what_is_still_running(direct, name):
    make_needy(direct.source, name)
    with fault(name, "stall-compaction"):
        process = direct.source.start("compact_tables", name)
        wait_until(lambda: regions_by_host(name) == [1, 1])
        process.kill()
        process.finish(-signal.SIGKILL)
        assert direct.source.json("compactions")["run"]["state"] == "died"
        process = direct.source.start("compact_tables", name)
        time.sleep(1)
        assert regions_by_host(name) == [1, 1]
    assert "Compacted 6 regions" in process.finish().out
    assert len(begun(name)) == 12


def test_a_switch_that_is_off_is_a_named_failure_that_holds_up_no_other_table(route, name):
    make_needy(route.source, name + "a", regions=1, spec=NO_COMPACTION)
    make_needy(route.source, name + "b", regions=2)
    with compactions_off(SOURCE):
        message = route.source.error("compact_tables", name + "b")
        assert "Compacted 0 regions, with 2 failures" in message and "Is compaction_switch off" in message
    message = route.source.error("compact_tables", name + ".")
    assert "Compacted 2 regions, with 1 failures" in message and f"compactions of {name}a are off" in message
    assert "No enabled table matches" in route.source.error("compact_tables", name)


def test_a_region_past_its_deadline_is_named_and_the_rest_go_on(direct, name):
    make_needy(direct.source, name)
    stuck = regions_of(name)[0]
    with fault(name, f"stall-compaction-{stuck}"):
        message = direct.source.error("compact_tables", name, "--deadline", 3)
        assert "Compacted 5 regions" in message and f"{stuck}: it is still compacting" in message
        assert [(each["region"], each["state"]) for each in direct.source.json("compactions")["regions"]] == [
            (stuck, "stuck")
        ]
        assert f"region {stuck} of {name} is past its deadline" in direct.source("check", status=None).out


def test_a_server_with_a_long_queue_is_left_alone_until_it_clears(direct, name):
    make_needy(direct.source, name, regions=2)
    make_needy(direct.source, name + "x", regions=2, spec=FAULTY)
    with fault(name + "x", "stall-compaction"):
        SOURCE.judge("fill", name + "x", 0, 200, 100)
        direct.source("flush", name + "x")
        wait_until(lambda: regions_by_host(name + "x") == [1, 1])
        process = direct.source.start("compact_tables", name, "--max-queue", 1, "--per-server", 2)
        time.sleep(1)
        assert begun(name) == []
    assert "Compacted 2 regions" in process.finish().out


def test_regions_that_move_or_split_are_followed(direct, name):
    make_needy(direct.source, name)
    regions = regions_of(name)
    with fault(name, "stall-compaction"):
        process = direct.source.start("compact_tables", name)
        wait_until(lambda: regions_by_host(name) == [1, 1])
        waiting = [index for index, region in enumerate(regions) if region not in {line[1] for line in begun(name)}]
        SOURCE.judge("move", name, waiting[0])
        SOURCE.judge("split", name, f"{int((waiting[1] + 0.5) * 2**32 / 6):08x}")
    process.finish()
    assert direct.source.json("compact_tables", name) == {"tables": 1, "compacted": 0, "skipped": 7}
    assert set(regions_of(name)) <= {line[1] for line in begun(name)}


def test_regions_are_chosen_by_need_and_taken_oldest_first(direct, name):
    make_needy(direct.source, name, regions=4)
    assert direct.source.json("compact_tables", name, "--min-files", 3)["skipped"] == 4
    assert direct.source.json("compact_tables", name, "--max-locality", 0.5)["skipped"] == 4
    assert direct.source("compact_tables", name, "--dry-run").out.count("Compact region") == 4
    assert "4 regions of" in direct.source("check", "--tables", name, "--compaction-age", "1d", status=None).out
    assert direct.source.json("compact_tables", name, "--family", "g")["compacted"] == 4
    assert {family for *_, family in begun(name)} == {"g"}
    order = regions_of(name)[::-1]
    for region in order:
        direct.source("major_compact", region)
        wait_until(lambda: direct.source.json("compactions")["regions"] == [])
    SOURCE.judge("fill", name, 0, 200, 10)
    direct.source("flush", name)
    assert direct.source.json("compact_tables", name, "--min-age", "1h")["skipped"] == 4
    plan = direct.source.json("compact_tables", name, "--dry-run")["plan"]
    assert [step["step"].split()[2] for step in plan[:4]] == order


def test_balance_table_makes_the_fewest_moves(route, name):
    make_table(route.source, name, regions=6)
    route.source("flush", name)
    for index, line in enumerate(SOURCE.judge("placement", name)):
        if "127.0.0.12" in line:
            SOURCE.judge("move", name, index)
    assert SOURCE.placement(name)[1] == [6, 0]
    assert "Move 3 regions" in route.source("balance_table", name, "--dry-run").out
    assert [route.source.json("balance_table", name)["moved"] for _ in range(2)] == [3, 0]
    assert SOURCE.placement(name) == (1, [3, 3])
