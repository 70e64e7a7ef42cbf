"""Taking snapshots on a busy cluster. The source runs them as procedures, and the target as older servers do."""

import random
import signal

import pytest
from support import FAULTY, clone_digest, fault, in_background, make_table

from harness.lab import SOURCE, TARGET, wait_until

pytestmark = pytest.mark.core

ALL_ON = ["balancer=true split=true merge=true"]


@pytest.fixture(params=[SOURCE, TARGET], ids=["procedure", "zookeeper"])
def where(request, route):
    return request.param, getattr(route, request.param.name)


@pytest.mark.slow
def test_snapshots_succeed_while_regions_move_and_split(where, name):
    cluster, hbsh = where
    make_table(hbsh, name, rows=2000, cluster=cluster)
    wanted, chance = cluster.digest(name), random.Random(2)
    with (
        in_background(lambda: cluster.judge("move", name, chance.randrange(100))) as moves,
        in_background(lambda: cluster.judge("split", name, f"{chance.randrange(1 << 32):08x}")) as splits,
    ):
        taken = 0
        while taken < 3 or len(moves) < 3 or len(splits) < 2:
            taken += 1
            assert hbsh.json("snapshot", name, f"{name}-{taken}", "--retries", 30)["kind"] == "flush"
    for number in {1, taken}:
        assert clone_digest(cluster, f"{name}-{number}") == wanted


def test_the_result_says_which_kind_was_taken_and_what_it_lacks(route, name):
    make_table(route.source, name, rows=10)
    route.source("flush", name)
    flushed = SOURCE.digest(name)
    SOURCE.judge("fill", name, 10, 10, 10)
    out = route.source("snapshot", name, name, "--skip-flush", "--ttl", "1 day").out
    assert "kind is skip_flush: it may lack all writes that were still in memory" in out
    assert SOURCE.snapshots(name) == {name: [name, "SKIPFLUSH", "86400"]}
    assert clone_digest(SOURCE, name) == flushed
    assert "already stored" in route.source.error("snapshot", name, name)
    assert route.source.error("snapshot", "absent", "s") == "Unknown table absent!"


def test_fallback_skips_the_flush_only_after_it_times_out(where, name):
    cluster, hbsh = where
    make_table(hbsh, name, spec=FAULTY, regions=1, cluster=cluster)
    fallback = ["--fallback", "skip_flush", "--timeout", 3]
    assert hbsh.json("snapshot", name, name + "a", *fallback)["kind"] == "flush"
    cluster.judge("fill", name, 200, 10, 10)
    with fault(name, "stall-flush"):
        result = hbsh("snapshot", name, name + "b", *fallback)
    assert "did not end within 3 s. Falling back" in result.err and "kind is skip_flush" in result.out
    assert cluster.snapshots(name + "b")[name + "b"][1] == "SKIPFLUSH"


def test_a_timeout_is_an_unknown_outcome_and_the_same_snapshot_is_awaited(where, name):
    cluster, hbsh = where
    make_table(hbsh, name, spec=FAULTY, regions=1, cluster=cluster)
    with fault(name, "stall-flush"):
        assert "Look for" in hbsh.error("snapshot", name, name + "a", "--timeout", 1, "--retries", 0, status=3)
    wait_until(lambda: cluster.snapshots(name))
    cluster.judge("fill", name, 200, 10, 10)
    with fault(name, "stall-flush"):
        process = hbsh.start("snapshot", name, name + "b", "--timeout", 1, "--retries", 20)
        assert b"attempt 1 of 21" in process.stderr.readline()
    assert "kind is flush" in process.finish().out


def test_a_snapshot_waits_for_regions_in_transition(route, name):
    make_table(route.source, name, spec=FAULTY, regions=1)
    with in_background(lambda: SOURCE.judge("move", name, 0)), fault(name, "stall-close"):
        wait_until(lambda: route.source.json("status")["in_transition"])
        assert "is still CLOSING" in route.source.error(
            "snapshot", name, name, "--timeout", 1, "--retries", 0, status=75
        )
    assert SOURCE.snapshots(name) == {}


def test_quiesce_disable_takes_every_write_and_enables_again(route, name):
    make_table(route.source, name)
    result = route.source.json("snapshot", name, name, "--quiesce", "disable")
    assert (result["kind"], result["may_lack"], SOURCE.state(name)) == ("disabled", None, "enabled")
    assert clone_digest(SOURCE, name) == SOURCE.digest(name)
    route.source("disable", name)
    route.source("snapshot", name, name + "b", "--quiesce", "disable")
    assert SOURCE.state(name) == "disabled"


def test_quiesce_leaves_off_a_switch_that_was_off(route, name):
    make_table(route.source, name, regions=1)
    route.source("balance_switch", "false")
    route.source("snapshot", name, name, "--quiesce", "balancer")
    assert SOURCE.judge("switches") == ["balancer=false split=true merge=true"]
    route.source("balance_switch", "true")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, "resume_job", "cancel_job", "rerun"])
def test_quiesce_puts_the_switches_back_whatever_happens(route, name, ending):
    make_table(route.source, name, spec=FAULTY, regions=1)
    with fault(name, "stall-flush"):
        process = route.source.start("snapshot", name, name, "--quiesce", "balancer")
        wait_until(lambda: SOURCE.judge("switches") == ["balancer=false split=false merge=false"])
        process.send_signal(ending if isinstance(ending, int) else signal.SIGKILL)
        status = process.finish(None).status
    if isinstance(ending, int):
        assert status in (1, 3)
    else:
        (job,) = route.source.open_jobs(name)
        assert job["state"] == "died" and SOURCE.judge("switches") != ALL_ON
        route.source(
            *(["snapshot", name, name + "b", "--quiesce", "balancer"] if ending == "rerun" else [ending, job["id"]])
        )
    assert SOURCE.judge("switches") == ALL_ON
    assert route.source.open_jobs(name) == []


def test_a_read_only_table_is_not_waited_on_to_flush(direct, name):
    make_table(direct.source, name)
    direct.source.ruby(f"alter '{name}', READONLY => true", "-n")
    assert direct.source.json("snapshot", name, name)["kind"] == "skip_flush"
    assert clone_digest(SOURCE, name) == SOURCE.digest(name)
