"""ENGINE => 'yarn', on a real YARN with two NodeManagers."""

import json
import os
import re
import signal
import subprocess

import pytest
from support import Hbsh, clone_digest, lasting_digest, make_snapshot, make_table, staged_bytes

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

YARN = lab.DIRECTORY / "source/yarn"
DAEMONS = ("resourcemanager", "nodemanager1", "nodemanager2")
FOUR_LARGE_FILES = {"rows": 6000, "size": 4000, "regions": 4}


@pytest.fixture
def hbsh(direct, traits, tmp_path):
    """On the source, with its Hadoop's commands in PATH."""
    if missing := [daemon for daemon in DAEMONS if not SOURCE.runs(daemon)]:
        SOURCE.start(*missing)
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    direct.source.env |= {"PATH": f"{YARN}/bin:{os.environ['PATH']}", "TMPDIR": str(temporary)}
    yield direct.source
    assert list(temporary.iterdir()) == []
    assert not re.search("Sanitizer|runtime error|CRITICAL", task_logs())


def task_logs():
    return "".join(path.read_text() for path in YARN.glob("log/*/*/stderr"))


def outcome(application):
    """As the ResourceManager logs it once the application is over."""
    log, pattern = lab.DIRECTORY / "log/source-resourcemanager.log", rf"appId={application},.*finalStatus=(\w+)"
    wait_until(lambda: re.search(pattern, log.read_text()))
    return re.search(pattern, log.read_text())[1]


def start_copying(hbsh, table, *args):
    """Returns once a first block has arrived."""
    process = hbsh.start("--json", *args, "--to", "target", "--engine", "yarn")
    notice = process.stderr.readline().decode()
    assert notice.startswith("YARN runs"), notice
    wait_until(lambda: process.poll() is not None or staged_bytes(TARGET, table) > 3_000_000)
    assert process.poll() is None, process.finish(None).err
    return process, re.search(r"application_\w+", notice)[0]


def copy_while_a_node_dies(hbsh, table):
    make_table(hbsh, table, **FOUR_LARGE_FILES)
    process, application = start_copying(hbsh, table, "copy_table", table, "--shards", 4, "--bandwidth", 1)
    staging = f"/hbase/.hbsh/staging/default/{table}"
    wait_until(lambda: sum(bool(re.search(r"/\w{40}$", path)) for path in TARGET.files(staging)) == 4)
    # The application master's node is spared, since losing it has a test of its own.
    (node,) = [n for n in "12" if not list(YARN.glob(f"node{n}/nmPrivate/{application}/*_000001"))]
    SOURCE.stop(f"nodemanager{node}")
    finished = process.finish()
    result = json.loads(finished.out)
    assert (result["application"], result["shards"], result["files_sent"]) == (application, 4, 4)
    assert re.search(r"Copying on YARN: .*\d", finished.err)
    assert outcome(application) == "SUCCEEDED"
    assert len(list(YARN.glob(f"log/{application}/*"))) > 5
    assert lasting_digest(TARGET, table) == SOURCE.digest(table)
    assert staged_bytes(TARGET, table) == 0
    return application


def test_a_table_is_copied_though_a_node_dies(hbsh, name):
    copy_while_a_node_dies(hbsh, name)


@pytest.mark.spare
def test_a_lost_application_master_is_replaced(hbsh, name):
    wanted = make_snapshot(hbsh, name, **FOUR_LARGE_FILES)
    process, application = start_copying(hbsh, name, "export_snapshot", name, "--shards", 2, "--bandwidth", 1)
    (node,) = [n for n in "12" if list(YARN.glob(f"node{n}/nmPrivate/{application}/*_000001"))]
    SOURCE.stop(f"nodemanager{node}")
    process.finish()
    assert list(YARN.glob(f"log/{application}/*_02_000001"))
    assert clone_digest(TARGET, name) == wanted


@pytest.mark.spare
def test_an_interrupt_and_a_resume_kill_the_application_and_keep_its_bytes(hbsh, name):
    wanted = make_snapshot(hbsh, name, rows=9000, size=4000, regions=1)
    process, first = start_copying(hbsh, name, "export_snapshot", name, "--bandwidth", 1)
    process.send_signal(signal.SIGINT)
    assert "resume_job" in process.finish(None).out
    assert outcome(first) == "KILLED"

    (job,) = hbsh.open_jobs(name)
    process = hbsh.start("resume_job", job["id"])
    second = re.search(r"application_\w+", process.stderr.readline().decode())[0]
    process.kill()
    process.wait()
    result = hbsh.json("resume_job", job["id"])
    assert 0 < result["bytes_sent"] < result["bytes"] - 3_000_000
    assert (outcome(second), outcome(result["application"])) == ("KILLED", "SUCCEEDED")
    assert clone_digest(TARGET, name) == wanted


@pytest.mark.spare
@pytest.mark.parametrize("is_dead", [False, True], ids=["running", "dead"])
def test_cancel_job_kills_the_application(hbsh, name, is_dead):
    make_table(hbsh, name, rows=9000, size=4000, regions=1)
    process, application = start_copying(hbsh, name, "copy_table", name, "--bandwidth", 1)
    if is_dead:
        process.kill()
    (job,) = hbsh.open_jobs(name)
    assert hbsh.json("cancel_job", job["id"])["state"] == "cancelled"
    assert outcome(application) == "KILLED"
    assert staged_bytes(TARGET, name) == 0 and SOURCE.snapshots(name) == {} and TARGET.snapshots(name) == {}


@pytest.mark.spare
def test_a_failure_on_yarn_is_explained(hbsh, name):
    make_snapshot(hbsh, name, regions=1)
    backup = f"{SOURCE.hdfs}/{name}"
    hbsh("export_snapshot", name, "--to", backup)
    export = ("export_snapshot", name, "--from", backup, "--to", "target", "--engine", "yarn")
    assert "unknown queue: nightly" in hbsh.error(*export, "--queue", "nightly")
    SOURCE.judge("fs", "-rm", "-r", f"/{name}/archive")
    assert re.search("ended as FAILED.* Shard 0 failed. .* no longer has the file", hbsh.error(*export))
    hbsh("cancel_job", hbsh.open_jobs(name)[0]["id"])


@pytest.mark.spare
def test_a_policy_copies_on_yarn(hbsh, name):
    make_table(hbsh, name)
    policy = hbsh.configured(
        f"[cluster source]\nstreaming = {YARN}/bin/mapred streaming -Dmapreduce.job.priority=LOW\n"
        f"yarn = {YARN}/bin/yarn\n[policy {name}]\ncluster = source\naction = copy_table\ntables = {name}\n"
        "every = 1d\nto = target\nengine = yarn\nshards = 2"
    )
    earlier = set(YARN.glob("log/*"))
    policy("run_policies")
    (logs,) = set(YARN.glob("log/*")) - earlier
    assert outcome(logs.name) == "SUCCEEDED" and len(list(logs.iterdir())) == 3
    assert lasting_digest(TARGET, name) == SOURCE.digest(name)


def namenode_log(cluster):
    return (lab.DIRECTORY / f"log/{cluster.name}-namenode.log").read_text(errors="replace")


SECURE = pytest.mark.traits(source="secure", target="secure ha")


@SECURE
@pytest.mark.spare
def test_between_two_realms_workers_have_only_tokens_which_end_with_the_job(hbsh, name):
    copy_while_a_node_dies(hbsh, name)
    for cluster in (SOURCE, TARGET):
        log = namenode_log(cluster)
        assert f"hbase@{cluster.name.upper()}.TEST (auth:TOKEN)" in log
        for event in ("renewal", "cancellation requested"):
            assert re.search(f"Token {event} for identifier.*renewer=hbase,", log)
    shipped = list(YARN.glob("node?/usercache/*/filecache/*/plan.json"))
    assert shipped and not any("keytab" in path.read_text() for path in shipped)


@SECURE
@pytest.mark.spare
def test_a_shard_takes_tokens_that_hadoop_fetched(direct, name, tmp_path):
    wanted = make_snapshot(direct.source, name)
    plan, tokens = tmp_path / "plan.json", tmp_path / "tokens"
    direct.source("plan_export", name, plan, "--to", "target", "--shards", 2)
    node = Hbsh("localhost", tmp_path, "/dev/null")
    node.env["KRB5CCNAME"] = f"FILE:{tmp_path}/none"
    assert "needs a Kerberos ticket" in node.error("export_shard", plan, 0)

    def dtutil(cluster, *args):
        subprocess.run(cluster.command("java", "org.apache.hadoop.security.token.DtUtilShell", *args), check=True)

    node.env["HADOOP_TOKEN_FILE_LOCATION"] = str(tokens)
    dtutil(SOURCE, "get", SOURCE.hdfs, "-renewer", "hbase", tokens)
    dtutil(TARGET, "get", "hdfs://lab", "-renewer", "hbase", "-format", "java", tokens)
    node("export_shard", plan, 0)
    dtutil(SOURCE, "append", "-format", "protobuf", tokens, tokens)
    node("export_shard", plan, 1)
    tokens.write_bytes(tokens.read_bytes().replace(b"hbase@TARGET", b"alice@TARGET"))
    assert "refuses the delegation token" in node.error("export_shard", plan, 1)
    direct.source("commit_export", plan)
    assert clone_digest(TARGET, name) == wanted
