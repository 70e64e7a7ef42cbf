"""plan_export, export_shard and commit_export, with the tests as the scheduler."""

import json
import signal
import time

import pytest
from support import Hbsh, clone_digest, make_snapshot, outlast_cleaner, staged_bytes

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

ONE_LARGE_FILE = {"rows": 3000, "size": 4000, "regions": 1}


@pytest.fixture
def node(direct, tmp_path):
    """hbsh on a machine that knows nothing of the clusters."""
    hbsh = Hbsh("localhost", tmp_path, "/dev/null")
    hbsh.started = direct.source.started
    return hbsh


@pytest.fixture
def plan(tmp_path):
    return tmp_path / "plan.json"


def staging(table):
    return TARGET.judge("exists", f"/hbase/.hbsh/staging/default/{table}") == ["true"]


def start_and_await_a_block(node, plan, table):
    process = node.start("--json", "export_shard", plan, 0)
    wait_until(lambda: staged_bytes(TARGET, table) > 3_000_000)
    return process


def test_shards_may_run_in_any_order_again_and_twice_at_once(direct, node, name, plan):
    wanted = make_snapshot(direct.source, name, rows=2000, size=1000, regions=8)
    planned = direct.source.json("plan_export", name, plan, "--to", "target", "--shards", 4, "--chuser", "alice")
    assert (planned["shards"], planned["files_sent"]) == (4, 8)
    assert [job["state"] for job in direct.target.open_jobs(name)] == ["waiting"]

    twins = [node.start("--json", "export_shard", plan, 3) for _ in range(2)]
    results = sorted((json.loads(twin.finish().out) for twin in twins), key=lambda result: result["files_sent"])
    assert [result["files_sent"] for result in results] == [0, 2]
    assert "3 of 4 shards are not done: 0, 1, 2." in direct.source.error("commit_export", plan, status=75)
    assert TARGET.snapshots(name) == {}

    results.append(node.json("export_shard", plan, 1))
    for variable, shard in (("SLURM_ARRAY_TASK_ID", "0"), ("JOB_COMPLETION_INDEX", "2")):
        node.env[variable] = shard
        results.append(node.json("export_shard", plan))
    sizes = [result["bytes_sent"] for result in results[1:]]
    assert sum(sizes) == planned["bytes"] and max(sizes) < 1.1 * min(sizes)
    assert node.json("export_shard", plan, 1)["files_sent"] == 0

    outlast_cleaner(TARGET)
    assert direct.target.json("commit_export", plan)["bytes_sent"] == planned["bytes"]
    assert direct.target.json("verify_snapshot", name, "--deep")["files_checked_by_size_only"] == 0
    listing = TARGET.judge("files", f"/hbase/archive/data/default/{name}")
    assert all("\talice" in line for line in listing if "\tdir" not in line)
    assert clone_digest(TARGET, name) == wanted
    assert "no longer wanted" in node.error("export_shard", plan, 0)
    assert not staging(name)


@pytest.mark.slow
def test_a_frozen_attempt_is_replaced_from_mid_file_and_does_no_harm_after_the_commit(direct, node, name, plan):
    wanted = make_snapshot(direct.source, name, **ONE_LARGE_FILE)
    planned = direct.source.json("plan_export", name, plan, "--to", "target", "--bandwidth", 3)
    frozen = start_and_await_a_block(node, plan, name)
    frozen.send_signal(signal.SIGSTOP)
    assert 0 < node.json("export_shard", plan, 0)["bytes_sent"] < planned["bytes"] - 3_000_000
    direct.source("commit_export", plan)
    frozen.send_signal(signal.SIGCONT)
    assert "was taken from this attempt" in frozen.finish(75).out
    assert not staging(name)
    direct.target("verify_snapshot", name, "--deep")
    assert clone_digest(TARGET, name) == wanted


@pytest.mark.slow
def test_a_running_shard_is_shut_out_by_a_cancel_and_by_a_new_export_that_keeps_its_bytes(direct, node, name, plan):
    wanted = make_snapshot(direct.source, name, **ONE_LARGE_FILE)
    planning = ("plan_export", name, plan, "--to", "target", "--bandwidth", 2)
    job = direct.source.json(*planning)["job"]
    running = start_and_await_a_block(node, plan, name)
    direct.source("cancel_job", job)
    assert "was taken from this attempt" in running.finish(75).out
    assert not staging(name)

    direct.source(*planning)
    running = start_and_await_a_block(node, plan, name)
    result = direct.source.json("export_snapshot", name, "--to", "target")
    assert result["bytes_sent"] < result["bytes"] - 3_000_000
    running.finish(75)
    assert "has already ended: superseded" in direct.source.error("commit_export", plan)
    assert not staging(name) and clone_digest(TARGET, name) == wanted


@pytest.mark.slow
def test_bandwidth_caps_all_shards_together(direct, node, name, plan):
    make_snapshot(direct.source, name, rows=2000, size=4000)
    planned = direct.source.json("plan_export", name, plan, "--to", "target", "--shards", 4, "--bandwidth", 2)
    started = time.monotonic()
    for process in [node.start("export_shard", plan, shard) for shard in range(4)]:
        process.finish()
    assert planned["bytes"] / (time.monotonic() - started) < 2.2 * 2**20
    direct.source("commit_export", plan)


def test_what_workers_could_not_do_is_refused_before_anything_changes(direct, node, name, plan, tmp_path):
    make_snapshot(direct.source, name, regions=1)
    gated = direct.source.configured("[cluster target]\nhosts = a.example=127.0.0.1")
    for hbsh, to, reason in (
        (direct.source, f"file://{tmp_path}/copy", "a directory of this machine"),
        (direct.source, lab.sftp_url(tmp_path), "no SSH keys"),
        (direct.source, f"webhdfs://localhost:{TARGET.base_port + 11}/{name}", "only hdfs://"),
        (gated, "target", "hosts setting"),
    ):
        assert reason in hbsh.error("plan_export", name, plan, "--to", to, status=2)
        assert reason in hbsh.error("copy_table", name, "--to", to, "--engine", "yarn", status=2)
    copy = ("copy_table", name, "--to", "target")
    assert "need ENGINE" in direct.source.error(*copy, "--shards", 2, status=2)
    without = direct.source.configured(f"[cluster source]\nstreaming = {tmp_path}/hadoop jar streaming.jar")
    assert "There is no program" in without.error(*copy, "--engine", "yarn", status=2)
    assert list(SOURCE.snapshots(name)) == [name] and direct.target.open_jobs(name) == [] and not plan.exists()

    plan.write_text("notes")
    assert "is not a plan" in direct.source.error("plan_export", name, plan, "--to", "target", status=2)
    assert "is not a plan" in node.error("export_shard", plan, 0, status=2)
    assert plan.read_text() == "notes"
    plan.unlink()
    job = direct.source.json("plan_export", name, plan, "--to", "target", "--shards", 3)["job"]
    assert "shards 0 to 2" in node.error("export_shard", plan, 3, status=2)
    assert "number is missing" in node.error("export_shard", plan, status=2)
    assert node.json("export_shard", plan, 2)["files_sent"] == 0
    direct.source("cancel_job", job)
