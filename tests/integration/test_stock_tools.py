"""The tools and configuration groups, through the stock shell and through hbsh."""

import re

from differential import assert_same
from support import Hbsh, fault, make_table
from tools_support import TWO_FAULTY, is_settled, regions_of, undone_by

from harness.lab import SOURCE, wait_until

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


def gather(hbsh, table, server):
    hbsh.ruby(f"list_regions('{table}').each {{ |region| move region['encoded'], '{server}' }}")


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
    make_table(ours, name, spec=TWO_FAULTY, regions=12)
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
