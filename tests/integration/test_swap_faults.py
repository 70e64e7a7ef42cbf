"""Swaps that are cut off or disturbed, and servers that crash during or after a restore."""

import os
import random
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import cells_but_writes, fault, kept_writes, lasting_digest, make_table, manages, traffic
from tripwire import Tripwire

from harness.lab import DIRECTORY, TARGET, wait_until

pytestmark = [pytest.mark.core, pytest.mark.slow]

SEED = int(os.environ.get("TORTURE_SEED", "1"))


class Swapper:
    """A table on the target, and two snapshots of it that take turns. Their values have 10 and 11 bytes."""

    def __init__(self, hbsh, name, wire):
        self.hbsh, self.name, self.wire, self.cells = hbsh, name, wire, {}
        make_table(hbsh, name, spec="'f', 'g', {COPROCESSOR => 'Faults'}", regions=2, rows=0, cluster=TARGET)
        for size in (10, 11):
            TARGET.judge("fill", name, 0, 40, size)
            hbsh("snapshot", name, f"{name}-{size}")
            self.cells[size] = TARGET.judge("cells", name)
            hbsh("alter", name, "--name", "g", "--blocksize", 1024 * size)
        self.size = 11
        self.start().finish()
        self.steps = list(wire.steps)
        self.settled()

    def start(self, *args, online=True):
        self.wire.steps.clear()
        self.process = self.hbsh.start(
            "restore_table", f"{self.name}-{21 - self.size}", "--yes", f"--online={online}", *args
        )
        return self.process

    def at(self, pattern, action, count=1):
        self.wire.arm(lambda steps: len([step for step in steps if re.search(pattern, step)]) == count, action)

    def guards(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                words = path.read_bytes().split(b"\0")
                if words[0] == b"hbsh-guard" and self.hbsh.env["HBSH_CONFIG"].encode() in words:
                    found.append(int(path.parent.name))
        return found

    def kill_both(self):
        """As when the host dies."""
        for guard in self.guards():
            os.kill(guard, signal.SIGKILL)
        self.process.kill()

    def settled(self):
        """Waits for the guard, and says which data the table wholly holds."""
        wait_until(lambda: not self.guards())
        cells, before = cells_but_writes(TARGET, self.name), self.size
        (self.size,) = [size for size in self.cells if self.cells[size] == cells]
        return "old" if self.size == before else "new"

    def kept(self):
        return [snapshot for snapshot in TARGET.snapshots(self.name) if re.match("hbsh-(failsafe|rejected)", snapshot)]

    def job(self):
        (job,) = self.hbsh.open_jobs(self.name)
        return job["id"]


HALFWAY = r"rename2 \.hbsh/restores/.*/new/"


@pytest.fixture
def swapper(direct, name):
    wire = Tripwire()
    yield Swapper(direct.target.configured(wire.settings, "wired"), name, wire)
    wire.close()


def check_traffic(swapper, seen):
    assert seen.failures == [] and all(len(sizes) == 1 for sizes in seen.sizes)
    assert seen.writes and seen.writes <= kept_writes(TARGET, swapper.name, swapper.kept())


def test_a_kill_at_any_step_leaves_the_whole_old_table_or_the_whole_new_one(swapper, name):
    """Each kind of step from the close onward is a point. Where a kind repeats, the seed picks among them."""
    chance, outcomes = random.Random(SEED), []
    kinds = [re.sub(r"[0-9a-f]{6,}|\d+|/[fg]/.*", "", step) for step in swapper.steps]
    close = kinds.index("regions/close")
    points = [chance.randrange(close) for _ in range(2)] + [close - 1]
    for kind in dict.fromkeys(kinds[close : kinds.index("regions/open") + 4]):
        places = [index for index in range(close, len(kinds)) if kinds[index] == kind]
        points += {places[0], chance.choice(places)}
    with traffic(TARGET, name, rows=40) as seen:
        for point in sorted(points):
            swapper.wire.arm(lambda steps, point=point: len(steps) == point + 1, lambda: swapper.process.kill())
            swapper.start().finish(None)
            outcomes.append(swapper.settled())
            if outcomes[-1] == "new":
                TARGET.judge("awaitRead", name)
            for job in swapper.hbsh.open_jobs(name):
                swapper.hbsh("cancel_job", job["id"])
    check_traffic(swapper, seen)
    assert len(seen.sizes) == outcomes.count("new") + 1, f"seed {SEED}"
    assert outcomes.count("old") >= 8 and outcomes.count("new") >= 8
    assert TARGET.snapshots(f"hbsh-plan-{name}") == {}
    for snapshot in TARGET.snapshots(name):
        swapper.hbsh("delete_snapshot", snapshot)
    lasting_digest(TARGET, name)
    assert swapper.settled() == "old"


def test_a_table_that_was_disabled_for_a_swap_comes_back_after_a_kill(swapper, name):
    for step, outcome in [("/lock", "old"), (HALFWAY, "new")]:
        swapper.at(step, lambda: swapper.process.kill())
        swapper.start(online=False).finish(-signal.SIGKILL)
        assert (swapper.settled(), TARGET.state(name)) == (outcome, "enabled")


def test_a_frozen_hbsh_is_killed_and_the_table_serves_again(swapper, name):
    with traffic(TARGET, name, rows=40) as seen:
        swapper.at(HALFWAY, lambda: swapper.process.send_signal(signal.SIGSTOP))
        swapper.start("--max-pause", 8).finish(-signal.SIGKILL)
        assert swapper.settled() == "new"
    check_traffic(swapper, seen)


def test_resume_job_finishes_a_swap_whose_host_died_and_does_not_repeat_it(swapper, name):
    with traffic(TARGET, name, rows=40) as seen:
        swapper.at(HALFWAY, swapper.kill_both, 2)
        swapper.start().finish(-signal.SIGKILL)
        swapper.hbsh("resume_job", swapper.job(), "--yes")
    assert swapper.settled() == "new" and len(swapper.kept()) == 2
    check_traffic(swapper, seen)


def test_a_hbsh_that_wakes_after_another_has_settled_its_swap_harms_nothing(swapper, name):
    def freeze():
        os.kill(*swapper.guards(), signal.SIGKILL)
        swapper.process.send_signal(signal.SIGSTOP)

    swapper.at("rename2 data/", freeze)
    process = swapper.start()
    wait_until(lambda: swapper.wire.trip is None)
    TARGET.judge("fs", "-rm", "/hbase/.hbsh/leases/*")
    swapper.hbsh("cancel_job", swapper.job())
    with traffic(TARGET, name, rows=40) as seen:
        process.send_signal(signal.SIGCONT)
        process.finish(3)
    lasting_digest(TARGET, name)
    assert swapper.settled() == "new"
    check_traffic(swapper, seen)


def test_someones_disable_and_enable_wait_for_the_swap(swapper, name):
    intruder = threading.Thread(target=lambda: TARGET.judge("reopen", name))

    def intrude():
        intruder.start()
        intruder.join(2)
        swapper.waited = intruder.is_alive()

    swapper.at(HALFWAY, intrude, 2)
    swapper.start().finish()
    intruder.join()
    assert (swapper.waited, swapper.settled()) == (True, "new")


def test_regions_that_were_opened_half_swapped_are_swapped_again(swapper, name):
    swapper.at(HALFWAY, swapper.kill_both, 2)
    swapper.start().finish(-signal.SIGKILL)
    assert TARGET.judge("breakLocks") != ["0"]
    TARGET.judge("reopen", name)
    with traffic(TARGET, name, rows=40) as seen:
        result = swapper.hbsh("cancel_job", swapper.job())
    assert "Someone opened" in result.err and swapper.settled() == "new"
    assert seen.writes <= kept_writes(TARGET, name, swapper.kept())


def test_a_swap_that_cannot_be_finished_says_so_and_does_not_block_the_next(swapper, name):
    swapper.at(HALFWAY, swapper.kill_both, 2)
    swapper.start().finish(-signal.SIGKILL)
    TARGET.judge("dropAll", f"hbsh-plan-{name}")
    assert "disable it, and restore it again" in swapper.hbsh.error("cancel_job", swapper.job())
    swapper.hbsh("disable", name)
    swapper.start(online=False).finish()
    assert swapper.settled() == "new"


def test_a_parent_in_the_middle_of_its_split_is_not_opened_with_the_rest(swapper, name):
    """The first region opens and begins to split, while the second is still opening."""

    def split_first():
        wait_until(lambda: "regions/open" in swapper.wire.steps)
        wait_until(lambda: manages(TARGET, "split", name, "40000000"))

    splitter = threading.Thread(target=split_first)
    with fault(name, "stall-split"):
        with fault(name, "stall-open-last"):
            process = swapper.start()
            splitter.start()
            wait_until(lambda: (DIRECTORY / "faults" / f"{name}.splitting").exists())
        time.sleep(2.5)
    process.finish()
    splitter.join()
    assert swapper.wire.steps.count("regions/open") == 1
    assert (TARGET.judge("splits", name), swapper.settled()) == (["40000000", "80000000"], "new")


def test_a_region_that_will_not_close_in_time_leaves_the_table_as_it_was(swapper, name):
    with traffic(TARGET, name, rows=40) as seen:
        with fault(name, "stall-close"):
            process = swapper.start("--max-pause", 2)
            wait_until(lambda: "regions/close" in swapper.wire.steps)
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
        assert "and not closed" in process.finish(75).err
    assert swapper.settled() == "old" and len(swapper.kept()) == 1
    check_traffic(swapper, seen)


def test_a_region_that_is_moving_is_closed_once_it_has_arrived(swapper, name):
    """The master refuses to close it, and says so only with an id of -1."""
    mover = threading.Thread(target=lambda: TARGET.judge("move", name, 0))

    stall = fault(name, "stall-open")

    def begin_move():
        stall.__enter__()
        mover.start()
        mover.join(1)
        threading.Timer(0.5, stall.__exit__, (None, None, None)).start()

    swapper.at("regions/close", begin_move)
    swapper.start().finish()
    mover.join()
    assert swapper.wire.steps.count("regions/close") > 1 and swapper.settled() == "new"


@pytest.mark.outage
@pytest.mark.parametrize(
    ("daemon", "step"), [("master", HALFWAY), ("regionserver2", "regions/close")], ids=["master", "server"]
)
def test_a_server_that_dies_during_a_swap_loses_nothing(swapper, name, daemon, step):
    with traffic(TARGET, name, rows=40) as seen:
        swapper.at(step, lambda: TARGET.stop(daemon))
        process = swapper.start()
        wait_until(lambda: swapper.wire.trip is None and not TARGET.runs(daemon))
        TARGET.start(daemon)
        status = process.finish(None).status
    assert (status, swapper.settled()) in [(0, "new"), (75, "old")]
    check_traffic(swapper, seen)


@pytest.mark.outage
def test_a_crash_brings_back_no_edit_from_before_a_restore(direct, name):
    """The snapshot's sequence ids are below those of the edits that follow it, which are still in the servers' logs."""
    ways = {
        "swap": "restore_table T",
        "online": "restore_table T, ONLINE => true",
        "stock": "disable T; restore_snapshot T; enable T",
        "dropped": "disable T; drop T; clone_snapshot T, T",
    }
    wanted = {}
    for way, script in ways.items():
        table = name + way
        make_table(direct.target, table, spec="'f', 'g'", regions=2, cluster=TARGET)
        direct.target("snapshot", table, table)
        wanted[table] = TARGET.digest(table)
        TARGET.judge("fill", table, 150, 100, 10)
        TARGET.judge("deleteRows", table, 0, 50)
        direct.target.ruby(f"T = '{table}'; {script}", "--yes")
    daemons = ("master", "regionserver1", "regionserver2")
    for daemon in daemons:
        TARGET.stop(daemon)
    TARGET.start(*daemons)
    assert {table: TARGET.digest(table) for table in wanted} == wanted
