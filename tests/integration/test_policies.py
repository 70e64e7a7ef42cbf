"""run_policies, as cron runs it: with a bare environment and no terminal."""

import json
import signal
import subprocess
import time

import pytest
from support import FAULTY, Hbsh, fault, make_table, staged_bytes, window_from_now

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until


class Host(Hbsh):
    """A machine of its own, with a copy of the file. Its clusters have no `state`, so they keep that in their roots."""

    def __init__(self, home, policies):
        home.mkdir()
        super().__init__("source", home, home / "hbsh.conf")
        self.env["PATH"] = "/usr/bin:/bin"
        del self.env["LANG"], self.env["TZ"]
        self.write(policies)

    def write(self, policies):
        clusters = [line for line in lab.CONFIG.read_text().splitlines() if not line.startswith("state")]
        (self.home / "hbsh.conf").write_text("\n".join([*clusters, policies]))

    def cron(self, *args):
        return self.start(*args, "run_policies", stdin=subprocess.DEVNULL, cwd="/", start_new_session=True)

    def tick(self):
        result = self.cron().finish()
        assert (result.out, result.err) == ("", "")

    def states(self):
        return {(row["policy"], row["table"]): row["state"] for row in self.json("policies")}


@pytest.fixture
def host(tmp_path):
    hosts = []

    def make(policies):
        hosts.append(Host(tmp_path / f"host{len(hosts)}", policies))
        return hosts[-1]

    yield make
    for process in [*each.started for each in hosts]:
        process.end()
    SOURCE.judge("fs", "-rm", "-r", "-f", "/hbase/.hbsh/policies")


def policy(title, action, tables, **keys):
    lines = [
        f"[policy {title}]",
        f"action = {action}",
        f"tables = {tables}",
        *(f"{key} = {value}" for key, value in keys.items()),
    ]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("cluster", ["source", "source-rest"])
def test_snapshots_are_taken_when_due_exported_once_and_then_pruned(direct, host, name, tmp_path, cluster):
    make_table(direct.source, name, regions=1)
    at, results = f"file://{tmp_path}/backup", tmp_path / "results of hooks"
    take = policy(
        "take", "snapshot", name, cluster=cluster, every=1, keep=1, on_success=f"sh -c 'cat >>\"$0\"' '{results}'"
    )
    send = {"cluster": cluster, "snapshots": "take-.*", "to": at}
    cron = host(take + policy("send", "export_snapshot", name, window=window_from_now(600, 900), **send))
    for _ in range(2):
        cron.tick()
        time.sleep(1)
    taken = [json.loads(line) for line in results.read_text().splitlines()]
    assert sorted(SOURCE.snapshots(name)) == [each["result"]["name"] for each in taken] and len(taken) == 2
    assert cron.states() == {("take", name): "done", ("send", name): "never run"}

    cron.write(take + policy("send", "export_snapshot", name, every=1, **send))
    for _ in range(2):
        cron.tick()
        time.sleep(1)
    assert (len(SOURCE.snapshots(name)), len(cron.json("list_snapshots", "--at", at))) == (1, 4)
    cron.write(policy("thin", "prune_snapshots", name, snapshots="take-.*", at=at, keep=2))
    assert "Run policy thin" in cron("run_policies", "--dry-run").out
    cron.tick()
    assert len(cron.json("list_snapshots", "--at", at)) == 2
    assert cron.json("run_policies") == []
    assert cron.json("policies")[0]["next"] > time.time() * 1000


def test_two_hosts_do_each_thing_once_and_a_long_job_starves_no_other(direct, host, name):
    make_table(direct.source, name + "a", rows=2000, size=4000, regions=1)
    make_table(direct.source, name + "b", regions=1)
    slow = policy("slow", "copy_table", name + "a", to="target", bandwidth=1)
    text = slow + policy("next", "copy_table", name + "b", to="target") + policy("take", "snapshot", name + ".")
    first, second = host(text), host(text)
    racers = [first.cron(), second.cron(), first.cron()]
    wait_until(lambda: second.states()["next", name + "b"] == "done")
    assert second.states()["slow", name + "a"] == "running"
    assert [(result.out, result.err) for result in (racer.finish() for racer in racers)] == [("", "")] * 3
    assert len(SOURCE.snapshots(f"take-{name}")) == len(TARGET.snapshots(name)) == 2
    assert TARGET.digest(name + "a") == SOURCE.digest(name + "a")


def test_a_run_that_is_killed_is_reported_and_the_next_finishes_its_work(direct, host, name):
    make_table(direct.source, name, rows=2000, size=4000, regions=1)
    cron = host(policy("nightly", "copy_table", name, to="target", bandwidth=2))
    process = cron.cron()
    wait_until(lambda: staged_bytes(TARGET, name))
    process.kill()
    process.finish(-signal.SIGKILL)
    assert cron.states() == {("nightly", name): "died"}
    assert f"Policy nightly, for {name}, has never succeeded" in cron("check", status=None).out
    cron.write(policy("nightly", "copy_table", name, to="target"))
    cron.tick()
    assert (TARGET.digest(name), SOURCE.snapshots(name)) == (SOURCE.digest(name), {})
    assert name not in cron("check", "--skip", "locality", status=None).out


def test_a_copy_moves_its_bytes_in_one_window_and_restores_in_another(direct, host, name):
    make_table(direct.source, name, regions=1)
    wanted = SOURCE.digest(name)
    cron = host(policy("two", "copy_table", name, to="target", restore_window=window_from_now(600, 900)))
    cron.tick()
    assert (cron.states(), TARGET.state(name), len(TARGET.snapshots(name))) == ({("two", name): "waiting"}, "absent", 1)
    assert cron.json("run_policies") == []
    SOURCE.judge("fill", name, 200, 10, 10)
    windows = {"window": window_from_now(-900, -600), "restore_window": window_from_now(-60, 600)}
    cron.write(policy("two", "copy_table", name, to="target", **windows))
    cron.tick()
    assert (cron.states(), TARGET.digest(name), SOURCE.snapshots(name)) == ({("two", name): "done"}, wanted, {})


def test_one_tables_failure_is_told_and_stops_no_other(direct, host, name, tmp_path):
    make_table(direct.source, name + "a", spec="'f', {COPROCESSOR => 'OnlyOnSource'}", regions=1)
    make_table(direct.source, name + "b", regions=1)
    hooks = {"on_failure": f"sh -c 'cat >>{tmp_path}/failures'", "on_success": "false", "max_age": "1s"}
    cron = host(policy("copy", "copy_table", name + ".", to="target", **hooks) + policy("typo", "balance_table", name))
    result = cron.cron().finish(1)
    assert result.out == "" and TARGET.digest(name + "b") == SOURCE.digest(name + "b")
    assert f"policy copy, table {name}a: The cluster cannot open" in result.err
    assert "on_success hook failed" in result.err and f"No table matches '{name}'" in result.err
    # The first retry is at once, and the second is not.
    cron.cron().finish(1)
    cron.tick()
    failures = [json.loads(line) for line in (tmp_path / "failures").read_text().splitlines()]
    assert [(each["table"], each["state"]) for each in failures] == [(name + "a", "failed")] * 2
    time.sleep(2)
    assert f"critical: Policy copy, for {name}a, is overdue" in cron("check", status=2).out


def test_the_switch_stops_every_host_and_a_compaction_that_is_running(direct, host, name):
    make_table(direct.source, name, spec=FAULTY, regions=4)
    direct.source("flush", name)
    text = policy("compact", "compact_tables", name, every="weekly")
    first, second = host(text), host(text)
    with fault(name, "stall-compaction"):
        process = first.cron()
        wait_until(lambda: len(second.json("compactions")["regions"]) == 2)
        second("pause_policies")
        time.sleep(2.5)
    assert process.finish().err == "" and first.states() == {("compact", "*"): "waiting"}
    assert first.json("run_policies") == [] and "paused" in first("policies").out
    assert "To mend it: resume_policies" in first("check", status=None).out
    # The two that are done are written to again, and still count as done in this round.
    SOURCE.judge("fill", name, 0, 200, 10)
    direct.source("flush", name)
    second("resume_policies")
    (outcome,) = first.json("run_policies")
    assert outcome["result"] == {"tables": 1, "compacted": 2, "skipped": 2}


@pytest.mark.parametrize(
    ("lines", "key", "cause"),
    [
        ("action = snapshots", "action", "Did you mean snapshot"),
        ("tables = (", "tables", "regular expression"),
        ("every = often", "every", "not daily, weekly"),
        ("window = 1-5", "window", "not a window"),
        ("time_zone = Europe/Berlinn", "time_zone", "not a time zone"),
        ("weekdays = mon-fry", "weekdays", "not a weekday"),
        ("cluster = sorce", "cluster", "Unknown cluster"),
        ("keep_dialy = 3", "keep_dialy", "Did you mean keep_daily"),
        ("retries = many", "retries", "not a whole number"),
        ("on_failure = 'a b", "on_failure", "quot"),
        ("action = copy_table", "to", "is missing"),
        ("action = prune_snapshots\nsnapshots = x", "keep", "is missing"),
    ],
)
def test_a_mistake_is_named_by_section_and_key_before_anything_runs(tmp_path, lines, key, cause):
    cron = Host(tmp_path / "host", policy("good", "snapshot", ".*") + policy("bad", "snapshot", "t") + lines)
    result = cron.cron().finish(2)
    assert f"[policy bad] {key}: " in result.err and cause in result.err and "policy good" not in result.err
