"""copy_table between the two clusters, and the jobs that it leaves when it is cut off."""

import re
import signal

import pytest
from support import FAULTY, compactions_off, fault, hfiles, lasting_digest, make_table, staged_bytes

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

pytestmark = pytest.mark.core


def is_tidy(route, name):
    own = [TARGET.files(f"/hbase/.hbsh/{kind}/default/{name}") for kind in ("staging", "restores")]
    leftovers = own[0] | own[1] | TARGET.snapshots(f"hbsh-plan-{name}"), TARGET.files("/snapshot-work")
    return (SOURCE.snapshots(name), route.source.open_jobs(name), route.target.open_jobs(name), leftovers) == (
        {},
        [],
        [],
        ({}, {}),
    )


def test_a_copy_has_identical_cells_new_and_over_an_existing_table(route, name):
    table = f"{name}:orders"
    route.source("create_namespace", name)
    make_table(route.source, table, rows=1500, size=3000, spec="{NAME => 'f', VERSIONS => 3, COMPRESSION => 'GZ'}, 'g'")
    route.source("flush", table)
    SOURCE.judge("deleteRows", table, 100, 50)
    SOURCE.judge("fill", table, 1400, 200, 20)
    assert "has no namespace" in route.source.error(*route.copy(table))
    route.target("create_namespace", name)
    first = route.source.json(*route.copy(table))
    assert TARGET.digest(table) == SOURCE.digest(table)
    assert (first["files_sent"], first["failsafe"], first["regions"]) == (first["files"], None, 4)
    assert [TARGET.judge(c, table) for c in ("schema", "splits")] == [
        SOURCE.judge(c, table) for c in ("schema", "splits")
    ]

    TARGET.judge("fill", table, 5000, 10, 10)
    on_target = TARGET.digest(table)
    SOURCE.judge("deleteRows", table, 1450, 100)
    SOURCE.judge("fill", table, 0, 10, 30)
    assert "pass --yes" in route.source.error(*route.copy(table), status=2)
    second = route.source.json(*route.copy(table, "--yes"))
    assert second["files_sent"] < second["files"]
    assert sorted(TARGET.snapshots(name)) == [second["snapshot"], second["failsafe"]]
    assert SOURCE.snapshots(name) == {}
    assert lasting_digest(TARGET, table) == SOURCE.digest(table)
    TARGET.judge("cloneSnapshot", second["failsafe"], name + "f")
    assert TARGET.digest(name + "f") == on_target
    assert [job["state"] for job in route.target.json("jobs") if job.get("table") == table] == ["done", "done"]


def test_copies_follow_splits_and_merges_and_leave_no_references(route, name):
    make_table(route.source, name, rows=1000)
    route.source(*route.copy(name))
    route.source("alter", name, "--compaction-enabled=false")
    SOURCE.judge("split", name, "10000000")
    SOURCE.judge("merge", name, 3)
    route.source(*route.copy(name, "--yes"))
    assert lasting_digest(TARGET, name) == SOURCE.digest(name)

    # The snapshot has references, and a schema that lets the target compact them away.
    with compactions_off(SOURCE):
        route.source("alter", name, "--compaction-enabled")
        route.source(*route.copy(name, "--yes"))
    wait_until(
        lambda: not [path for path in TARGET.files(f"/hbase/data/default/{name}") if re.search(r"=.*\.\w{32}$", path)]
    )
    for snapshot in TARGET.snapshots(name):
        route.target("delete_snapshot", snapshot)
    assert lasting_digest(TARGET, name) == SOURCE.digest(name)


def test_as_and_families_leave_the_targets_own_table_alone(route, name):
    make_table(route.source, name, spec="'f', 'g'")
    make_table(route.target, name, rows=7, cluster=TARGET)
    own = TARGET.digest(name)
    route.target("disable", name)
    for _ in range(2):
        SOURCE.judge("fill", name, 100, 200, 50)
        route.source(
            *route.copy(name, "--as", name + "b", "--families", "g", "--keep", 2, "--yes", "--quiesce", "balancer")
        )
    route.target("enable", name)
    assert (lasting_digest(TARGET, name + "b"), TARGET.digest(name)) == (SOURCE.digest(name, "g"), own)
    assert len(TARGET.snapshots(f"hbsh-copy-{name}")) == 2
    assert "no column family 'x'" in route.source.error(*route.copy(name, "--families", "x"), status=2)


def test_a_copy_within_a_cluster_needs_a_new_name_and_moves_no_bytes(route, name):
    make_table(route.source, name)
    for itself in ("source", "source-rest", SOURCE.conf):
        assert "onto itself" in route.source.error("copy_table", name, "--to", itself, "--yes", "--replace", status=2)
    assert route.source.json("copy_table", name, "--to", "source", "--as", name + "b")["files_sent"] == 0
    assert lasting_digest(SOURCE, name + "b") == SOURCE.digest(name)


def test_a_table_from_elsewhere_or_one_that_would_shrink_needs_replace(route, name):
    make_table(route.source, name, rows=1000, size=500)
    make_table(route.target, name, rows=7, cluster=TARGET)
    assert "is not a copy of" in route.source.error(*route.copy(name, "--yes"))
    route.source(*route.copy(name, "--yes", "--replace"))
    full = TARGET.digest(name)
    assert "is not a copy of" in route.target.error("copy_table", name, "--to", route.source.cluster, "--yes")
    SOURCE.judge("deleteRows", name, 0, 700)
    route.source("flush", name)
    SOURCE.judge("compact", name)
    assert "shrink by more than half" in route.source.error(*route.copy(name, "--yes"))
    assert TARGET.digest(name) == full and is_tidy(route, name)
    route.target.ruby(f"disable '{name}'; drop '{name}'; create '{name}', 'f'")
    assert "is not a copy of" in route.source.error(*route.copy(name, "--yes"))


def test_a_schema_that_the_target_cannot_open_is_refused_first(route, name):
    make_table(route.source, name, spec="'f', {COPROCESSOR => 'OnlyOnSource'}")
    message = route.source.error(*route.copy(name))
    assert "cannot open the schema" in message and "OnlyOnSource" in message
    assert TARGET.snapshots(name) == {} and is_tidy(route, name)


def test_a_plain_location_keeps_as_many_backups_as_asked(direct, name, tmp_path):
    make_table(direct.source, name)
    backup = lab.sftp_url(tmp_path / "backup")
    for keep in ([], [], ["--keep", 2], ["--keep", 1]):
        SOURCE.judge("fill", name, 0, 200, 100)
        direct.source("flush", name)
        SOURCE.judge("compact", name)
        result = direct.source.json("copy_table", name, "--to", backup, *keep)
        kept = direct.source.json("list_snapshots", "--at", backup)
        assert len(hfiles(tmp_path / "backup")) == 4 * len(kept) and kept[-1]["name"] == result["snapshot"]
    assert len(kept) == 1 and SOURCE.snapshots(name) == {}


@pytest.fixture
def refresh(route, name):
    """A table that was copied once and has grown since. Gives the digest of the target's."""
    make_table(route.source, name, spec=FAULTY, regions=2)
    route.source(*route.copy(name))
    SOURCE.judge("fill", name, 200, 3000, 4000)
    return TARGET.digest(name)


@pytest.mark.parametrize(
    ("ending", "way"),
    [
        (signal.SIGINT, "swap"),
        (signal.SIGTERM, "master"),
        ("resume_job", "swap"),
        ("cancel_job", "master"),
        ("rerun", "swap"),
    ],
)
def test_a_copy_cut_off_with_the_table_disabled_is_put_right(route, name, refresh, ending, way):
    if way == "master":
        SOURCE.judge("split", name, "40000000")
    with fault(name, "stall-close"):
        process = route.source.start(*route.copy(name, "--yes"))
        wait_until(lambda: TARGET.state(name) == "changing")
        process.send_signal(ending if isinstance(ending, int) else signal.SIGKILL)
    process.finish(1 if isinstance(ending, int) else -signal.SIGKILL)
    if ending != "rerun":
        # After a kill, that is the guard's work.
        wait_until(lambda: route.source.open_jobs(name)[0]["state"] != "running" and TARGET.state(name) == "enabled")
        assert TARGET.digest(name) == refresh
    (job,) = route.source.open_jobs(name)
    if isinstance(ending, int):
        assert job["state"] == "interrupted"
        ending = "cancel_job"

    # The operator on call works from the target's side.
    if ending == "rerun":
        route.source(*route.copy(name, "--yes"))
    else:
        result = route.target.json(ending, job["id"], "--yes")
        assert result["job"] == job["id"] and result.get("files_sent", 0) == 0
    assert TARGET.state(name) == "enabled" and is_tidy(route, name)
    assert TARGET.digest(name) == (refresh if ending == "cancel_job" else SOURCE.digest(name))


def test_a_copy_that_serves_no_reads_is_rolled_back(route, name):
    make_table(route.source, name)
    route.source(*route.copy(name))
    before = TARGET.digest(name)
    route.source("alter", name, "--coprocessor", "Faults")
    SOURCE.judge("fill", name, 200, 100, 100)
    with fault(name, "refuse-reads"):
        assert "serves no read" in route.source.error(*route.copy(name, "--yes"))
        assert (TARGET.state(name), TARGET.digest(name)) == ("enabled", before)
    route.source("resume_job", route.source.open_jobs(name)[0]["id"], "--yes")
    assert TARGET.digest(name) == SOURCE.digest(name) and is_tidy(route, name)


def test_one_job_holds_a_table_and_cancel_job_stops_it(route, name, refresh):
    process = route.source.start(*route.copy(name, "--yes", "--bandwidth", 1, "--workers", 1))
    wait_until(lambda: staged_bytes(TARGET, name))
    (job,) = route.target.open_jobs(name)
    assert (job["state"], job["step"], job["pid"]) == ("running", "copy", process.pid)
    for rival in (route.copy(name, "--yes"), ("resume_job", job["id"], "--yes")):
        assert f"Job {job['id']} is working" in route.source.error(*rival, status=75)
    assert route.target.json("cancel_job", job["id"])["state"] == "cancelled"
    process.finish(1)
    assert TARGET.digest(name) == refresh and is_tidy(route, name)
    assert "already ended: cancelled" in route.target.error("resume_job", job["id"])
    assert "not the id of a job" in route.target.error("cancel_job", "../x", status=2)


def test_a_copy_follows_changes_of_families_and_replicas(direct, name):
    make_table(direct.source, name, spec="'f', 'g', {REGION_REPLICATION => 2}", regions=2)
    direct.source(*direct.copy(name))
    direct.source.ruby(f"alter '{name}', 'h', {{'delete' => 'g'}}")
    SOURCE.judge("fill", name, 100, 300, 100)
    direct.source(*direct.copy(name, "--yes"))
    assert (TARGET.digest(name), TARGET.judge("schema", name)) == (SOURCE.digest(name), SOURCE.judge("schema", name))
