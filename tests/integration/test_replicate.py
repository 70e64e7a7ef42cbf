"""replicate_table and replication_lag."""

import itertools
import signal

import pytest
from peer_support import key_of, peers_removed
from support import in_background, make_table, traffic

from harness.lab import SOURCE, TARGET, wait_until

KEEPS_DELETES = "hbase.hstore.time.to.purge.deletes=2592000001"


@pytest.fixture
def table(name):
    with peers_removed(name):
        yield name


def replicate(table, *args, to="target"):
    return ("replicate_table", table, "--to", to, *args)


def peer_states(table):
    return [line.split("\t")[1] for line in SOURCE.judge("peers", table)]


def scopes(cluster, table):
    return {line[-1] for line in cluster.judge("schema", table) if "REPLICATION_SCOPE" in line}


def start_slow_copy(hbsh, table, *args):
    """Returns when the snapshot has been taken, and so while its files are on their way."""
    process = hbsh.start(*replicate(table, "--bandwidth", 1, *args))
    wait_until(lambda: SOURCE.snapshots(table) or process.poll() is not None)
    return process


def test_every_cell_arrives_while_clients_put_and_delete(direct, table):
    # The edits of an earlier table of this name are still in the servers' WALs.
    make_table(direct.source, table, rows=0, regions=1, spec="{NAME => 'f', REPLICATION_SCOPE => 1}")
    SOURCE.judge("fill", table, 50000, 20, 10)
    SOURCE.judge("dropAll", table)
    make_table(direct.source, table, rows=3000, size=10, regions=2, spec="{NAME => 'f', VERSIONS => 3}, 'g'")
    rows = itertools.count(1)

    def churn():
        row = next(rows)
        SOURCE.judge("fill", table, row, 3, 20)
        SOURCE.judge("deleteRows", table, row, 1 + row % 2)

    with traffic(SOURCE, table, rows=1) as seen, in_background(churn):
        result = direct.source.json(*replicate(table))
    assert result["caught_up"] and seen.writes and not seen.failures
    assert (scopes(SOURCE, table), scopes(TARGET, table), peer_states(table)) == ({"1"}, {"0"}, ["enabled"])
    assert KEEPS_DELETES not in TARGET.judge("schema", table)
    assert direct.source.json(*replicate(table))["copy"] is None
    assert "would lose the edits" in direct.source.error(*direct.copy(table, "--yes"))
    assert TARGET.judge("cells", table) == SOURCE.judge("cells", table)

    direct.target("disable", table)
    SOURCE.judge("fill", table, 60000, 10, 10)
    assert "still has older edits" in direct.source.error(*replicate(table, "--wait", 1), status=75)
    wait_until(lambda: direct.source.json("replication_lag", result["peer"])[0]["age_ms"] > 0)
    direct.target("enable", table)


@pytest.mark.slow
def test_a_killed_run_is_finished_by_the_next(direct, table):
    make_table(direct.source, table, rows=200, size=100_000, regions=2)
    process = start_slow_copy(direct.source, table)
    assert "Another replicate_table" in direct.source.error(*replicate(table), status=75)
    process.end()
    (lag,) = [peer for peer in direct.source.json("replication_lag") if table in peer["id"]]
    assert (lag["enabled"], lag["age_ms"]) == (False, None) and lag["wals"] >= len(lag["queues"]) == 2
    assert "unknown" in direct.source("replication_lag", lag["id"]).out
    SOURCE.judge("deleteRows", table, 0, 190)

    remote = direct.source.configured("", "source-rest")
    assert "may still be catching up" in remote(*replicate(table, "--wait", 0, to="target-rest")).out
    assert KEEPS_DELETES in TARGET.judge("schema", table)
    SOURCE.judge("fill", table, 500, 20, 10)
    assert "has caught up" in remote(*replicate(table, to="target-rest")).out
    assert TARGET.digest(table) == SOURCE.digest(table)
    assert KEEPS_DELETES not in TARGET.judge("schema", table)
    assert SOURCE.snapshots(table) == {} and peer_states(table) == ["enabled"]
    direct.target("truncate", table)
    assert "is not a copy" in remote.error(*replicate(table, to="target-rest"))


@pytest.mark.slow
def test_an_interrupted_run_puts_back_the_peer_and_the_scope(direct, table):
    make_table(direct.source, table, rows=200, size=100_000, regions=1)

    def interrupt(*args):
        process = start_slow_copy(direct.source, table, *args)
        process.send_signal(signal.SIGINT)
        assert "Replication is not set up" in process.finish(None).err
        for job in direct.target.open_jobs(table):
            direct.target("cancel_job", job["id"])
        return peer_states(table), scopes(SOURCE, table), TARGET.state(table)

    assert interrupt() == ([], {"0"}, "absent")
    direct.source("add_peer", table, "--cluster-key", key_of(TARGET), "--table-cfs", table)
    assert f"add PEER => '{table}'" in direct.source.error(*replicate(table))
    assert interrupt("--peer", table) == (["enabled"], {"0"}, "enabled")

    SOURCE.judge("deleteRows", table, 0, 190)
    direct.source(*replicate(table, "--peer", table, "--replace", "--yes"))
    assert TARGET.digest(table) == SOURCE.digest(table) and peer_states(table) == ["enabled"]


def test_refusals_and_dry_runs_change_nothing(route, table):
    hbsh, command = route.source, replicate(table, to=route.target.cluster)
    make_table(hbsh, table, rows=1, regions=1)
    assert "where it is new" in hbsh("--dry-run", *command).out
    guarded = hbsh.configured(f"[cluster {route.target.cluster}]\nprotected = true")
    assert "is protected" in guarded.error(*command, "--yes", status=2)
    assert "to itself" in hbsh.error(*replicate(table, to="source"), status=2)
    assert "needs a cluster" in hbsh.error(*replicate(table, to=f"file://{hbsh.home}"), status=2)
    make_table(route.target, table, rows=1, regions=1, cluster=TARGET)
    assert "add REPLACE" in hbsh.error(*command)
    assert "pass --yes" in hbsh.error(*command, "--replace", status=2)
    assert peer_states(table) == []

    endpoint = "org.apache.hadoop.hbase.replication.VerifyWALEntriesReplicationEndpoint"
    hbsh("add_peer", table, "--endpoint-classname", endpoint, "--table-cfs", table, "--state", "DISABLED")
    assert "would start to get the edits" in hbsh.error(*command, "--replace", "--yes")
    assert scopes(SOURCE, table) == {"0"}
