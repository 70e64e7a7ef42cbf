"""The check command. Its findings about policies and compactions are tested with those."""

import re
import signal
import threading

import pytest
from peer_support import peer_of_target
from support import FAULTY, closed_port, fault, make_snapshot, make_table

from harness.lab import SOURCE, TARGET, wait_until

# Other tests leave dead jobs behind.
QUIET = ("--skip", "jobs")


def findings(hbsh, check, *args):
    return [each for each in hbsh.json("check", *args, status=None)["findings"] if each["check"] == check]


def test_the_exit_status_follows_the_worst_finding(route, name):
    make_table(route.source, name, regions=2)
    check = ("check", "--tables", name, *QUIET)
    assert route.source(*check).out == f"OK: 0 finding(s) on {route.source.cluster}\n"
    route.source("balance_switch", "false")
    try:
        assert (
            "warning: The balancer is off.\n    To mend it: balance_switch true" in route.source(*check, status=1).out
        )
        metrics = route.source(*check, "--prometheus", "--max-age", "1d", status=2).out
    finally:
        route.source("balance_switch", "true")
    assert f'hbsh_finding{{cluster="{route.source.cluster}",check="snapshots",subject="{name}"}} 2\n' in metrics
    assert all(re.fullmatch(r'# .*|\w+\{(\w+="[^"]*",?)+\} [012]', line) for line in metrics.splitlines())
    route.source("snapshot", name, name)
    route.source(*check, "--max-age", "1d")


def test_closed_regions_and_a_long_transition_are_critical_and_the_mend_works(route, name):
    make_table(route.source, name, spec=FAULTY, regions=2)
    check = ("--tables", name, "--max-transition", 1, *QUIET)
    closer = threading.Thread(target=SOURCE.judge, args=("unassign", name, 0))
    with fault(name, "stall-close"):
        closer.start()
        wait_until(lambda: findings(route.source, "transitions", *check))
        assert findings(route.source, "regions", *check) == []
    closer.join()
    (finding,) = route.source.json("check", *check, status=2)["findings"]
    assert "1 of its regions are closed" in finding["message"]
    route.source.ruby(finding["mend"].split("otherwise ")[1])
    route.source("check", *check)


def test_a_dead_job_is_found_and_is_critical_if_it_left_something_off(direct, name):
    make_snapshot(direct.source, name, spec=FAULTY, regions=1)
    SOURCE.judge("fill", name, 0, 10, 10)
    with fault(name, "stall-flush"):
        process = direct.source.start("snapshot", name, name + "b", "--quiesce", "balancer")
        wait_until(lambda: "merge=false" in SOURCE.judge("switches")[0])
        process.kill()
        process.finish(-signal.SIGKILL)
    (finding,) = [each for each in findings(direct.source, "jobs") if name in each["message"]]
    direct.source("resume_job", finding["subject"])
    assert finding["severity"] == "critical" and finding["mend"].startswith(f"resume_job '{finding['subject']}'")
    assert [each for each in findings(direct.source, "jobs") if name in each["message"]] == []


def test_low_locality_is_found_and_the_mend_works(direct, name):
    make_table(direct.target, name, rows=1000, size=4000, regions=1, cluster=TARGET)
    direct.target("flush", name)
    files = TARGET.files(f"/hbase/data/default/{name}")
    TARGET.judge("rewriteOn", max(files, key=files.get), "127.0.0.13")
    TARGET.judge("reopen", name)
    wait_until(lambda: findings(direct.target, "locality", "--tables", name))
    direct.target.ruby(findings(direct.target, "locality", "--tables", name)[0]["mend"])
    wait_until(lambda: not findings(direct.target, "locality", "--tables", name))


def test_a_peer_that_is_disabled_or_behind_is_found(direct, name):
    with peer_of_target(name):
        (disabled,) = findings(direct.target, "replication")
        assert "is disabled" in disabled["message"]
        direct.target.ruby(disabled["mend"])
        wait_until(
            lambda: [each["subject"] for each in findings(direct.target, "replication", "--max-lag", 0)] == [name]
        )
        assert findings(direct.target, "replication", "--max-lag", "1h") == []


def test_a_cluster_that_does_not_answer_is_critical(direct):
    with closed_port() as port:
        away = direct.source.through(f"http://127.0.0.1:{port}")
        assert away("check", status=2).out.startswith("CRITICAL: 1 finding(s)")


@pytest.mark.outage
def test_a_dead_server_is_found_until_it_is_back(direct):
    with SOURCE.without("regionserver2"):
        SOURCE.judge("expire", "127.0.0.12")
        wait_until(lambda: findings(direct.source, "servers"))
    wait_until(lambda: not findings(direct.source, "servers"))
