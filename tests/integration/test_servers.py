"""The tools for the master's switches, for servers and for ZooKeeper."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import struct
from contextlib import contextmanager

import pytest
from peer_support import key_of, peer_of_target
from support import closed_port, make_table, quorum_of, scripted_peer
from tools_support import count_in_log, hbsh, hosts_of, regions_of, undone_by

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

SWITCHES = {
    "balancer_enabled": "balance_switch",
    "normalizer_enabled": "normalizer_switch",
    "catalogjanitor_enabled": "catalogjanitor_switch",
    "cleaner_chore_enabled": "cleaner_chore_switch",
    "snapshot_cleanup_enabled": "snapshot_cleanup_switch",
    "splitormerge_enabled('SPLIT')": "splitormerge_switch 'SPLIT',",
    "splitormerge_enabled('MERGE')": "splitormerge_switch 'MERGE',",
}


def test_each_switch_turns_only_itself(hbsh):
    states = f"[{', '.join(SWITCHES)}].map {{ |on| on ? 1 : 0 }}.join"
    script = "\n".join(f"{switch} false; STDERR.puts {states}; {switch} true" for switch in SWITCHES.values())
    with undone_by(hbsh, "\n".join(f"{switch} true" for switch in SWITCHES.values())):
        assert hbsh.ruby(script).err.split() == ["1" * i + "0" + "1" * (6 - i) for i in range(7)]
        assert hbsh.json("splitormerge_switch", "merge", "false") is True
        assert TARGET.judge("switches") == ["balancer=true split=true merge=false"]
        assert "was false" in hbsh.ruby("puts \"was #{splitormerge_switch 'MERGE', true}\"", "--dry-run").out


def test_a_server_is_drained_and_the_balancer_fills_it_again(hbsh, name):
    make_table(hbsh, name, regions=12, cluster=TARGET)
    first = regions_of(hbsh, name)[0]["encoded"]
    wait_until(lambda: hbsh.json("rit") == [])
    with undone_by(hbsh, "recommission_regionserver '127.0.0.12'"):
        hbsh("decommission_regionservers", "127.0.0.12", "true")
        assert hbsh.json("list_decommissioned_regionservers") == hbsh.json("list_liveservers")[1:]
        wait_until(lambda: hbsh.json("rit") == [] and set(hosts_of(name)) == {"127.0.0.11"})
        hbsh("recommission_regionserver", "127.0.0.12", first)
    wait_until(lambda: hosts_of(name)[0] == "127.0.0.12")
    assert hbsh.json("list_decommissioned_regionservers") == []
    wait_until(lambda: hbsh.json("balancer")["balancer_ran"] and hosts_of(name).count("127.0.0.12") > 1)
    assert "Name the servers" in hbsh.error("decommission_regionservers", "*", status=2)


def test_a_server_that_only_meta_names_is_unknown(hbsh, name):
    hbsh("create", name, "f")
    (region,) = regions_of(hbsh, name)
    assert hbsh.json("list_unknownservers") == []
    hbsh.ruby(f"put 'hbase:meta', '{region['name']}', 'info:serverstartcode', \"\\0\" * 7 + \"\\1\"")
    assert hbsh("list_unknownservers").out.startswith(f"SERVERNAME\n{region['server'].rsplit(',', 1)[0]},1\n1 row(s)\n")


def test_servers_reload_their_settings_and_the_master_flushes_its_store(hbsh):
    def reloads():
        daemons = ("master", "regionserver1", "regionserver2")
        return [count_in_log(TARGET, daemon, "Reloading the configuration") for daemon in daemons]

    before = reloads()
    hbsh("update_config", "localhost")
    hbsh("update_all_config")
    assert [now - then for now, then in zip(reloads(), before, strict=True)] == [2, 1, 1]
    before = set(TARGET.files("/hbase/MasterData/data"))
    hbsh("flush_master_store")
    wait_until(lambda: set(TARGET.files("/hbase/MasterData/data")) - before)
    assert "cannot trace" in hbsh.error("trace", "start", status=2)


def test_zk_dump_shows_peers_and_a_member_that_is_down(direct, name):
    with peer_of_target(name), closed_port() as port:
        text = direct.target.with_quorum(f"127.0.0.1:{port},{quorum_of(TARGET)}")("zk_dump").out
    peer = f"/hbase/replication/peers/{name}"
    assert f"{peer}: {key_of(SOURCE)}\n{peer}/peer-state: DISABLED\n" in text
    assert f"Quorum Server Statistics:\n 127.0.0.1:{port}\n  ERROR: " in text


def test_zk_dump_refuses_a_list_that_is_cut_short(direct):
    replies = struct.pack(">I36x", 36) + struct.pack(">IiqiI", 20, 1, 0, 0, 2**31)
    with scripted_peer(replies) as port:
        assert f"127.0.0.1:{port}" in direct.target.with_quorum(f"127.0.0.1:{port}").error("zk_dump")


def test_a_protected_cluster_asks_before_it_stops_a_server(direct):
    with closed_port() as port:
        guarded = direct.target.through(f"http://127.0.0.1:{port}", "protected = true")
        for command in (["stop_master"], ["stop_regionserver", "rs7.example:16020"]):
            assert "pass --yes" in guarded.error(*command, status=2)
            served = direct.target.configured("[cluster target-rest]\nprotected = true", "target-rest")
            assert len(served.json("--dry-run", *command)["plan"]) == 1


@contextmanager
def ending(daemon):
    """Waits for one of the target's daemons to exit by itself, and starts it again whatever happens."""
    pid = int((lab.DIRECTORY / f"pid/target-{daemon}").read_text())
    try:
        yield lambda: wait_until(lambda: not lab.is_running(pid))
    finally:
        TARGET.stop(daemon)
        TARGET.start(daemon)


@pytest.mark.outage
def test_servers_stop_when_told_to(direct, name):
    hbsh = direct.target
    make_table(hbsh, name, cluster=TARGET)
    cells = TARGET.digest(name)
    kept, stopped = hbsh.json("list_liveservers")
    with ending("regionserver2") as await_end:
        hbsh("stop_regionserver", ":".join(stopped.split(",")[:2]))
        await_end()
        wait_until(lambda: stopped in hbsh.json("list_deadservers"))
        assert hbsh.json("list_liveservers") == [kept]
        # The master refuses until it has reopened the server's regions.
        wait_until(lambda: hbsh.json("clear_deadservers", stopped) == [])
        assert stopped not in hbsh.json("list_deadservers")
    wait_until(lambda: len(hbsh.json("list_liveservers")) == 2 and hbsh.json("rit") == [])

    with ending("master") as await_end:
        # The master may hang up before it has answered.
        assert hbsh("stop_master", status=None).status in (0, 3)
        await_end()
        assert "Active master address: \n null\n" in hbsh("zk_dump").out
    wait_until(lambda: len(hbsh.json("list_liveservers")) == 2)
    assert TARGET.digest(name) == cells
