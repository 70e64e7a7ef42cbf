"""The tools and configuration groups. The effects are tested through `hbsh serve`, which runs the same handlers."""

import re
import struct
from contextlib import contextmanager
from pathlib import Path

import pytest
from differential import assert_same
from support import Hbsh, closed_port, fault, make_table, scripted_peer, store_files

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until

FAULTY = "'f', 'g', {COPROCESSOR => 'Faults'}"
SWITCHES = {
    "balancer_enabled": "balance_switch",
    "normalizer_enabled": "normalizer_switch",
    "catalogjanitor_enabled": "catalogjanitor_switch",
    "cleaner_chore_enabled": "cleaner_chore_switch",
    "snapshot_cleanup_enabled": "snapshot_cleanup_switch",
    "splitormerge_enabled('SPLIT')": "splitormerge_switch 'SPLIT',",
    "splitormerge_enabled('MERGE')": "splitormerge_switch 'MERGE',",
}

# Python fills in the names in angle brackets.
SCRIPT = r"""
rit
was_on = balance_switch false
balancer_enabled
puts 'not now' unless balancer
balancer 'force'
balance_switch was_on
was_on = normalizer_switch 'false'
normalizer_enabled
normalize
normalize TABLE_NAMES => ['<table>']
normalizer_switch was_on
catalogjanitor_switch catalogjanitor_enabled
cleaner_chore_switch cleaner_chore_enabled
snapshot_cleanup_switch snapshot_cleanup_enabled
%w[SPLIT MERGE].each { |kind| splitormerge_switch kind, splitormerge_enabled(kind) }
is_in_maintenance_mode
catalogjanitor_run.is_a?(Integer)
[cleaner_chore_run, hbck_chore_run].all? { |ran| [true, false].include?(ran) }
list_liveservers
clear_deadservers
list_deadservers
clear_deadservers 'gone.example,16020,1798761600000'
regioninfo '<encoded>'
regioninfo 'hbase:meta,,1'
regioninfo '1588230740'
unassign '<encoded>', true
assign '<whole>'
move '<encoded>', '<server>'
merge_region ['<encoded>']
close_region '<encoded>'
trace 'status'
flush '<whole>', 'f'
compact '<table>'
compact '<encoded>', 'g'
compact_rs '<server>'
compaction_switch true
compaction_switch 'true', '<server>'
clear_compaction_queues '<server>', ['long']
clear_block_cache '<table>'
clear_block_cache 'absent'
decommission_regionservers ['<host>'], false
list_decommissioned_regionservers
recommission_regionserver '<server>', ['<encoded>']
list_decommissioned_regionservers
wal_roll '<server>'
hlog_roll '<server>'
update_config '<server>'
update_all_config
get_slowlog_responses '*', {'CLIENT_IP' => '<client>', 'LIMIT' => 5}
get_slowlog_responses ['<server>'], {'CLIENT_IP' => '<client>', 'USER' => 'nobody', 'FILTER_BY_OP' => 'AND'}
get_largelog_responses '*', {'CLIENT_IP' => '<client>'}
get_balancer_decisions LIMIT => 1
get_balancer_rejections LIMIT => 1
zk_dump
create '<table>b', 'f'
compaction_state '<table>b'
compaction_state 'absent'
split '<table>b', "m\x00"
"""
# The stock shell lists servers in the order of a hash table.
MASKS = [r"(?<=^ )127\.0\.0\.1\d,\d+,\d+(?= true)", r"^127\.0\.0\.1\d,\d+,\d+$"]


@pytest.fixture
def hbsh(direct):
    other = Hbsh("target-rest", direct.target.home)
    other.started = direct.target.started
    return other


def regions_of(hbsh, table):
    return hbsh.json("list_regions", table)


def hosts_of(table):
    return [line.split("\t")[1] for line in TARGET.judge("placement", table)]


def count_in_log(cluster, daemon, text):
    return (lab.DIRECTORY / f"log/{cluster.name}-{daemon}.log").read_text(errors="replace").count(text)


def is_settled(hbsh, name):
    return not any(name in region["table"] for region in hbsh.json("rit"))


def gather(hbsh, table, server):
    hbsh.ruby(f"list_regions('{table}').each {{ |region| move region['encoded'], '{server}' }}")


@contextmanager
def undone_by(hbsh, code):
    try:
        yield
    finally:
        hbsh.ruby(code)


def make_slow_call(hbsh, table, region):
    """Holds a flush for longer than the 2 s after which the lab's servers log a call, and gives the log's entry."""
    hbsh("clear_slowlog_responses")
    with fault(table, "stall-flush"):
        impatient = hbsh.configured("[cluster source]\nprocedure_timeout = 3")
        assert "did not end" in impatient.error("flush", region, status=3)

    def entries():
        return [entry for entry in hbsh.json("get_slowlog_responses", "*") if entry["method_name"] == "FlushRegion"]

    wait_until(entries)
    return entries()[0]


def test_text_and_cluster_state_match_the_stock_shells(direct, name):
    """One setting serves both routes, as the script names its regions and its logs' entries."""
    ours = direct.source
    make_table(ours, name, spec=FAULTY, regions=12)
    region = regions_of(ours, name)[1]
    slow = make_slow_call(ours, name, region["encoded"])
    assert slow["server"] == region["server"]
    server = region["server"]
    words = {"table": name, "encoded": region["encoded"], "whole": region["name"], "server": server}
    words |= {"host": server.split(",")[0], "client": slow["client_address"]}
    script = re.sub(r"<(\w+)>", lambda match: words[match[1]], SCRIPT)

    def outcome_and_cleanup():
        wait_until(lambda: SOURCE.judge("splits", name + "b") and is_settled(ours, name))
        state = SOURCE.judge("splits", name + "b"), SOURCE.judge("switches"), SOURCE.digest(name)
        SOURCE.judge("dropAll", name + "b")
        return state, SOURCE.judge("placement", name)[1].split("\t")[:2]

    with undone_by(ours, f"balance_switch true; normalizer_switch true; recommission_regionserver '{server}'"):
        ours("balance_switch", "false")
        ours("balancer", "dry_run", "ignore_rit")
        gather(ours, name, server)
        assert re.match(
            r"Balancer ran\nMoves calculated: [1-9]\d*, moves executed: 0\n",
            ours("balancer", "dry_run", "ignore_rit").out,
        )
        wait_until(lambda: ours.json("get_balancer_decisions"))
        for route in (ours, Hbsh("source-rest", ours.home)):
            lines = assert_same(route, script, outcome_and_cleanup, [*MASKS, r"evictedBlocks=\d+"])
    assert lines.count('  "methodName": "FlushRegion",') == 1 and '  "regionPlans": [' in lines

    assert ours("clear_slowlog_responses").out.startswith("Cleared Slowlog responses from 2/2 RegionServers\n")
    assert ours.json("get_slowlog_responses", server, "--client-ip", slow["client_address"]) == []


def test_each_switch_turns_only_itself(hbsh):
    states = f"[{', '.join(SWITCHES)}].map {{ |on| on ? 1 : 0 }}.join"
    script = "\n".join(f"{switch} false; STDERR.puts {states}; {switch} true" for switch in SWITCHES.values())
    with undone_by(hbsh, "\n".join(f"{switch} true" for switch in SWITCHES.values())):
        assert hbsh.ruby(script).err.split() == ["1" * i + "0" + "1" * (6 - i) for i in range(7)]
        assert hbsh.json("splitormerge_switch", "merge", "false") is True
        assert TARGET.judge("switches") == ["balancer=true split=true merge=false"]
        assert "was false" in hbsh.ruby("puts \"was #{splitormerge_switch 'MERGE', true}\"", "--dry-run").out


def test_regions_are_closed_opened_and_moved(hbsh, name):
    make_table(hbsh, name, spec=FAULTY, regions=1, cluster=TARGET)
    (region,) = regions_of(hbsh, name)
    with fault(name, "stall-close"):
        closing = hbsh.start("unassign", region["name"])
        line = rf"(?m)^{region['name']} state=CLOSING, ts=\w+ \w+ \d\d [\d:]+ UTC \d+ \(\d+s ago\), server=null$"
        wait_until(lambda: re.search(line, hbsh("rit").out))
    closing.finish()
    assert regions_of(hbsh, name)[0]["state"] == "CLOSED"
    assert hbsh.json("compaction_state", name) == "NONE"
    assert "state=CLOSED" in hbsh.error("move", region["encoded"])
    hbsh("assign", region["encoded"])
    (first,) = hosts_of(name)
    hbsh("move", region["encoded"])
    assert hosts_of(name) != [first]
    hbsh("move", region["name"], first)
    assert hosts_of(name) == [first]
    assert "No live server matches" in hbsh.error("move", region["encoded"], region["server"] + "0")
    assert hbsh.error("assign", "0" * 32) == f"Unknown region {'0' * 32}!"
    assert "not the name of a region" in hbsh.error("assign", name, status=2)


def test_regions_are_merged_truncated_and_split(hbsh, name):
    make_table(hbsh, name, rows=900, size=2000, regions=6, cluster=TARGET)
    regions = regions_of(hbsh, name)
    names = [region["encoded"] for region in regions]
    assert "at least 2" in hbsh.error("merge_region", names[0], "true", status=2)
    assert "non-adjacent" in hbsh.error("merge_region", names[0], names[2])
    assert hbsh.json("--dry-run", "merge_region", names[0], names[2], "true")["plan"][0]["input"]["force"]
    hbsh.ruby(f"merge_region ['{regions[0]['name']}', '{names[1]}', '{names[2]}'], false")
    assert TARGET.judge("splits", name) == [region["start"] for region in regions[3:]]

    cells = TARGET.judge("cells", name)
    guarded = hbsh.configured("[cluster target-rest]\nprotected = true")
    assert "pass --yes" in guarded.error("truncate_region", names[5], status=2)
    guarded("--yes", "truncate_region", names[5])
    assert TARGET.judge("cells", name) == [cell for cell in cells if cell < regions[5]["start"]] != cells

    assert "not UTF-8" in hbsh.ruby(f'split "{name}\\0"', status=2).err
    assert "equal to startkey" in hbsh.error("split", name, regions[3]["start"])
    assert "not inside region" in hbsh.error("split", names[3], "0")
    assert "Nothing was split" in hbsh.error("split", names[5])
    result = hbsh.json("split", name)
    assert result["split"] in (2, 3) and result["split"] + result["refused"] == 4
    assert len(TARGET.judge("splits", name)) == 3 + result["split"]
    hbsh("split", names[5], "f")
    assert TARGET.judge("splits", name)[-1] == "f"


def test_a_replica_is_found_but_neither_split_nor_truncated(hbsh, name):
    hbsh.ruby(f"create '{name}', 'f', REGION_REPLICATION => 2")
    replica = regions_of(hbsh, name)[0]["replicas"][0]["encoded"]
    assert "ENDKEY => '', REPLICA_ID => 1}" in hbsh("regioninfo", replica).out
    for command in ("split", "truncate_region"):
        assert "its primary" in hbsh.error(command, replica, status=2)


def test_compactions_are_asked_for_watched_and_switched(hbsh, name):
    make_table(hbsh, name, spec=FAULTY + ", 'h'", regions=1, cluster=TARGET)
    server = regions_of(hbsh, name)[0]["server"]

    def stores():
        return "".join(sorted(path.split("/")[-2] for path in store_files(TARGET, name)))

    hbsh("flush", name, "f", "h")
    assert stores() == "fh"
    with undone_by(hbsh, "compaction_switch true"):
        assert hbsh.json("compaction_switch", "false", server) == [{"name": server, "prev_state": True}]
        hbsh.ruby(f"3.times {{ |i| put '{name}', i, 'f:q', i; flush '{name}', 'f' }}")
        assert stores() == "ffffh"
        assert sorted(entry["prev_state"] for entry in hbsh.json("compaction_switch", "true")) == [False, True]
    with fault(name, "stall-compaction"):
        hbsh("compact", name, "f")
        wait_until(lambda: hbsh.json("compaction_state", name) != "NONE")
    wait_until(lambda: stores() == "fh" and hbsh.json("compaction_state", name) == "NONE")
    before = store_files(TARGET, name)
    assert hbsh.json("compact_rs", server.rsplit(",", 1)[0], "true")["regions"] >= 1
    wait_until(lambda: not set(before) & set(store_files(TARGET, name)))

    daemon = f"regionserver{server.split(',')[0][-1]}"
    rolls = count_in_log(TARGET, daemon, "Rolled WAL")
    hbsh("wal_roll", server)
    wait_until(lambda: count_in_log(TARGET, daemon, "Rolled WAL") > rolls)
    hbsh("scan", name)
    assert hbsh.json("clear_block_cache", name)["evicted_blocks"] > 0
    assert hbsh.json("clear_block_cache", name)["evicted_blocks"] == 0


def test_compactions_that_wait_are_dropped(hbsh, name):
    """The lab's servers run five at once, at most."""
    make_table(hbsh, name, rows=5, spec=FAULTY + ", *%w[h i j k l m]", regions=1, cluster=TARGET)
    hbsh("flush", name)
    before = set(store_files(TARGET, name))
    begun = lab.DIRECTORY / f"faults/{name}.compactions"
    with fault(name, "stall-compaction"):
        hbsh("major_compact", name)
        wait_until(begun.exists)
        assert hbsh.json("compaction_state", name) == "MAJOR"
        hbsh("clear_compaction_queues", hosts_of(name)[0])
    wait_until(lambda: len(before - set(store_files(TARGET, name))) == len(begun.read_text().splitlines()))
    assert len(before & set(store_files(TARGET, name))) >= 3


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


def test_the_normalizer_works_on_the_tables_that_it_is_given(hbsh, name):
    settings = "CONFIGURATION => {'hbase.normalizer.merge.min_region_age.days' => 0, "
    settings += "'hbase.normalizer.merge.min_region_size.mb' => 0}, NORMALIZATION_ENABLED => true"
    hbsh.ruby(f"create '{name}', 'f', {{SPLITS => %w[a b c], {settings}, NORMALIZER_TARGET_REGION_SIZE => 100}}")
    wait_until(lambda: "Unknown namespace" in hbsh("normalize", "--namespace", name, status=None).err)
    # It passes over a region whose size has yet to be reported.
    wait_until(lambda: hbsh.json("normalize", "--regex", name) and len(TARGET.judge("splits", name)) < 3)
    wait_until(lambda: is_settled(hbsh, name))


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


def quorum_of(cluster):
    return "localhost:" + re.findall(r"clientPort=(\d+)", (cluster.conf / "zoo.cfg").read_text())[0]


def with_quorum(direct, directory, quorum):
    setting = f"<property><name>hbase.zookeeper.quorum</name><value>{quorum}</value></property>"
    (directory / "hbase-site.xml").write_text(f"<configuration>{setting}</configuration>")
    return direct.target.configured(f"[cluster other]\nconf = {directory}", "other")


def test_zk_dump_shows_peers_and_a_member_that_is_down(direct, name, tmp_path):
    key = f"{quorum_of(SOURCE)}:/hbase"
    TARGET.judge("addPeer", name, key, name)
    try:
        with closed_port() as port:
            text = with_quorum(direct, tmp_path, f"127.0.0.1:{port},{quorum_of(TARGET)}")("zk_dump").out
    finally:
        TARGET.judge("removePeer", name)
    peer = f"/hbase/replication/peers/{name}"
    assert f"{peer}: {key}\n{peer}/peer-state: DISABLED\n" in text
    assert f"Quorum Server Statistics:\n 127.0.0.1:{port}\n  ERROR: " in text


def test_zk_dump_refuses_a_list_that_is_cut_short(direct, tmp_path):
    replies = struct.pack(">I36x", 36) + struct.pack(">IiqiI", 20, 1, 0, 0, 2**31)
    with scripted_peer(replies) as port:
        assert f"127.0.0.1:{port}" in with_quorum(direct, tmp_path, f"127.0.0.1:{port}").error("zk_dump")


def test_a_protected_cluster_asks_before_it_stops_a_server(direct, tmp_path):
    with closed_port() as port:
        settings = f"rest = http://127.0.0.1:{port}\ntoken_file = {lab.DIRECTORY}/token\nprotected = true"
        guarded = direct.target.configured(f"[cluster guarded]\n{settings}", "guarded")
        for command in (["stop_master"], ["stop_regionserver", "rs7.example:16020"]):
            assert "pass --yes" in guarded.error(*command, status=2)
            served = direct.target.configured("[cluster target-rest]\nprotected = true", "target-rest")
            assert len(served.json("--dry-run", *command)["plan"]) == 1


@contextmanager
def ending(daemon):
    """Waits for one of the target's daemons to exit by itself, and starts it again whatever happens."""
    arguments = Path("/proc", (lab.DIRECTORY / f"pid/target-{daemon}").read_text().strip(), "cmdline")

    def has_ended():
        try:
            return str(lab.DIRECTORY).encode() not in arguments.read_bytes()
        except OSError:
            return True

    try:
        yield lambda: wait_until(has_ended)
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
