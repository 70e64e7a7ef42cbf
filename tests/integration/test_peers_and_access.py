"""Peers, grants and quotas."""

import re

from differential import assert_same
from peer_support import key_of, peers_removed
from support import Hbsh, make_table

from harness.lab import SOURCE, TARGET, wait_until

SCRIPT = r"""
create_namespace 'kin'
create 'kin:t', 'f', 'g', 'extra', SPLITS => ['m']
create 'kin_u', 'f'

list_security_capabilities.sort
grant 'kin_ann', 'RW', 'kin:t'
grant 'kin_ann', 'A', 'kin:t'
grant 'kin_bob', 'XR', 'kin:t', 'f'
grant 'kin_bob', 'W', 'kin:t', 'g', 'total'
grant '@kin_team', 'RWXCA', '@kin'
grant 'kin_cat', 'R', 'kin_u'
grant 'kin_root', 'C'
grant 'kin_ann', 'R', 'kin:absent'
grant 'kin_ann', 'R', 'kin:t', 'absent'
grant 'kin_ann', 'R', '@kin_absent'
put 'kin_u', 'r', 'f:q', 'v'
grant 'kin_u', {'kin_dee' => 'RW'}, {COLUMNS => 'f'}
user_permission 'kin.*'
user_permission 'default:kin_u'
user_permission '@ki.'
user_permission
revoke 'kin_bob', 'kin:t', 'f'
revoke 'kin_bob', 'kin:t'
revoke 'kin_cat', 'kin_u'
revoke '@kin_team', '@kin'
revoke 'kin_root'
user_permission 'kin.*'
user_permission '@kin'
user_permission

set_quota TYPE => THROTTLE, USER => 'kin_ann', LIMIT => '10req/sec'
set_quota TYPE => THROTTLE, USER => 'kin_ann', THROTTLE_TYPE => WRITE, LIMIT => '1152k/min'
set_quota TYPE => THROTTLE, USER => 'kin_ann', TABLE => 'kin:t', THROTTLE_TYPE => READ, LIMIT => '7CU/hour'
set_quota TYPE => THROTTLE, USER => 'kin_ann', TABLE => 'kin:t', THROTTLE_TYPE => WRITE, LIMIT => '8cu/hour'
set_quota TYPE => THROTTLE, USER => 'kin_ann', NAMESPACE => 'kin', LIMIT => '900B/day', SCOPE => CLUSTER
set_quota TYPE => 'THROTTLE', TABLE => 'kin:t', THROTTLE_TYPE => 'READ', LIMIT => '5000req/sec'
set_quota TYPE => THROTTLE, NAMESPACE => 'kin', LIMIT => '3T/sec'
set_quota USER => 'kin_bob', GLOBAL_BYPASS => true
set_quota TYPE => SPACE, TABLE => 'kin:t', LIMIT => '2G', POLICY => NO_INSERTS
set_quota TYPE => SPACE, NAMESPACE => 'kin', LIMIT => 5_000_000_000, POLICY => NO_WRITES_COMPACTIONS
set_quota TYPE => SPACE, TABLE => 'kin:t', LIMIT => '2G'
set_quota TYPE => THROTTLE, LIMIT => '1req/sec'
set_quota USER => 'kin_bob'
list_quotas USER => 'kin_.*'
list_quotas USER => 'kin_ann', TABLE => 'kin:.'
list_quotas USER => 'kin_ann', NAMESPACE => 'kin'
list_quotas USER => 'kin_ann', LIMIT => 1
list_quotas TABLE => 'kin:t'
list_quotas NAMESPACE => 'kin'
set_quota TYPE => THROTTLE, USER => 'kin_ann', THROTTLE_TYPE => WRITE_SIZE, LIMIT => NONE
set_quota TYPE => THROTTLE, USER => 'kin_ann', TABLE => 'kin:t', LIMIT => NONE
set_quota TYPE => SPACE, NAMESPACE => 'kin', LIMIT => NONE
set_quota USER => 'kin_bob', GLOBAL_BYPASS => false
list_quotas USER => 'kin_.*'
list_quota_snapshots NAMESPACE => 'kin_absent'
disable_rpc_throttle
was = enable_rpc_throttle
puts "throttling was #{was}"
disable_exceed_throttle_quota

key = 'KEY'
add_peer 'kin1', CLUSTER_KEY => key, STATE => 'DISABLED', NAMESPACES => ['kin_b', 'kin_a'], \
  TABLE_CFS => {'kin_u' => [], 'kin:t' => ['g', 'f']}, CONFIG => {'zeta' => '1', 'alpha' => 'x y'}, DATA => {'d' => 'e'}
show_peer_tableCFs 'kin1'
append_peer_tableCFs 'kin1', {'kin:t' => ['extra'], 'kin_u' => ['f'], 'kin:v' => ['b', 'a']}
remove_peer_tableCFs 'kin1', {'kin:v' => ['a', 'b'], 'kin:t' => ['g']}
append_peer_namespaces 'kin1', ['kin_c']
remove_peer_namespaces 'kin1', ['kin_a', 'kin_never']
set_peer_bandwidth 'kin1', 2097152
update_peer_config 'kin1', CONFIG => {'zeta' => '2', 'mid' => '3'}, DATA => {'d2' => 'e2'}
list_peers
get_peer_config 'kin1'
enable_table_replication 'kin:t'
enable_table_replication 'kin:t'
enable_table_replication 'kin:absent'
list_replicated_tables 'in:'
enable_table_replication 'kin_u'
disable_table_replication 'kin_u'
add_peer 'kin2', CLUSTER_KEY => key, STATE => 'DISABLED', NAMESPACES => ['kin_a'], SERIAL => true, \
  ENDPOINT_CLASSNAME => 'org.apache.hadoop.hbase.replication.regionserver.HBaseInterClusterReplicationEndpoint'
set_peer_serial 'kin2', false
set_peer_namespaces 'kin2', []
set_peer_tableCFs 'kin2', {'kin_w' => ['f']}
enable_peer 'kin2'
disable_peer 'kin2'
set_peer_tableCFs 'kin2', {}
show_peer_tableCFs 'kin2'
set_peer_replicate_all 'kin2', true
set_peer_exclude_namespaces 'kin2', ['kin_z', 'kin_y']
append_peer_exclude_namespaces 'kin2', ['kin_x']
remove_peer_exclude_namespaces 'kin2', ['kin_y']
set_peer_exclude_tableCFs 'kin2', {'kin:t' => ['f']}
append_peer_exclude_tableCFs 'kin2', {'kin:t' => ['g'], 'kin_u' => []}
remove_peer_exclude_tableCFs 'kin2', {'kin:t' => ['f']}
list_peers
list_peer_configs; nil
remove_peer 'kin2'
add_peer 'kin3'
"""

THROTTLES = ["--user kin_ann", "--user kin_ann --namespace kin", "--user kin_ann --table kin:t", "--namespace kin"]


def without_times(cells, text):
    return [re.sub(r"\t\d+\t", "\t", line) for line in cells if text in line and "\tu:" not in line]


def outcome_and_cleanup(route):
    try:
        return [
            SOURCE.judge("peers", "kin"),
            *(without_times(SOURCE.judge("cells", table), "kin") for table in ("hbase:quota", "hbase:acl")),
            *(
                c.judge(check, t)
                for c in (SOURCE, TARGET)
                for check in ("schema", "splits")
                for t in ("kin:t", "kin_u")
            ),
        ]
    finally:
        SOURCE.judge("removePeers", "kin")
        for owner in THROTTLES:
            route.source("set_quota", "--type", "THROTTLE", "--limit", "NONE", *owner.split())
        # The master leaves this row empty, and the stock client's listing would stop there.
        route.source("deleteall", "hbase:quota", "u.kin_bob")
        for cluster in (SOURCE, TARGET):
            cluster.judge("dropAll", "kin:")
            cluster.judge("dropAll", "kin_u")
        route.source("drop_namespace", "kin")


def test_text_and_cluster_state_match_the_stock_shells(route):
    route.target("create_namespace", "kin")
    try:
        lines = assert_same(
            route.source, SCRIPT.replace("'KEY'", repr(key_of(TARGET))), lambda: outcome_and_cleanup(route)
        )
    finally:
        route.target("drop_namespace", "kin")
    assert len(lines) > 100


def test_space_quotas_show_use_and_violation(direct, name):
    hbsh = direct.source.configured("", "source-rest")
    make_table(hbsh, name, rows=50, size=1000, regions=1)
    hbsh("snapshot", name, name)
    hbsh("set_quota", "--type", "space", "--table", name, "--limit", "10K", "--policy", "no_inserts")
    server = hbsh.json("list_regions", name)[0]["server"]

    def usage(*args):
        return [row for row in hbsh.json("list_quota_snapshots", "--table", name, *args) if row["in_violation"]]

    wait_until(lambda: usage("--regionserver", server) and usage())
    (row,) = usage()
    assert (row["limit"], row["policy"]) == (10240, "NO_INSERTS") and row["usage"] > 50000
    assert f" {name} {row['usage']} 10240 true NO_INSERTS\n" in hbsh("list_quota_snapshots").out
    assert f" {name} {row['usage']}\n" in hbsh("list_quota_table_sizes").out
    wait_until(lambda: f" {name} 0\n" in hbsh("list_snapshot_sizes").out)
    assert "NO_INSERTS" in hbsh.error("put", name, "r", "f:q", "v")


def test_a_grant_on_cells_opens_those_alone_and_keeps_them_as_they_were(route, name):
    make_table(
        route.source,
        name,
        rows=20,
        size=10,
        regions=2,
        spec="'f', 'g', {CONFIGURATION => {'hbase.security.access.early_out' => false}}",
    )
    before = SOURCE.judge("cells", name)
    done = route.source.ruby(f"grant '{name}', {{'guest' => 'R'}}, {{COLUMNS => 'g', STOPROW => '8'}}")
    wanted = [line.split("\t")[0] for line in before if "\tg:" in line and line < "8"]
    assert f"{len(wanted)} row(s)" in done.out and SOURCE.judge("cells", name) == before
    guest = route.source.configured("[cluster source]\nuser = guest", "source")
    seen = [(row["row"], cell["column"]) for row in guest.json("scan", name)["rows"] for cell in row["cells"]]
    assert seen == [(row, "g:v") for row in wanted]


def test_switches_give_their_earlier_state(route):
    hbsh = route.source
    ample = {"READ": "1000000000req/sec", "WRITE": "1000000000req/sec"}
    throttle = ("set_quota", "--type", "THROTTLE", "--regionserver", "all")
    try:
        for kind, limit in ample.items():
            hbsh(*throttle, "--throttle-type", kind, "--limit", limit)
        assert " REGIONSERVER => all TYPE => THROTTLE, THROTTLE_TYPE => READ_NUMBER" in hbsh("list_quotas").out
        assert hbsh.json("enable_exceed_throttle_quota") is False
        assert hbsh.json("disable_exceed_throttle_quota") is True
        assert hbsh.json("rpc_throttle_enabled") is True
        assert hbsh("peer_modification_switch", "false", "true").out.startswith("Previous peer modification state : t")
        assert hbsh.json("peer_modification_enabled") is False
        assert "modification disabled" in hbsh.error("add_peer", "never", "--cluster-key", key_of(TARGET))
    finally:
        hbsh("peer_modification_switch", "true")
        hbsh("disable_exceed_throttle_quota")
        hbsh(*throttle, "--limit", "NONE")
    assert hbsh.json("peer_modification_enabled") is True


def test_a_peer_that_is_not_in_the_configuration_is_reached_by_its_key(direct, name, tmp_path):
    make_table(direct.source, name, rows=1, regions=3)
    make_table(direct.source, name + "b", rows=1, regions=1)
    make_table(direct.target, name + "b", rows=1, regions=1, spec="'g'", cluster=TARGET)
    (tmp_path / "empty.conf").touch()
    alone = Hbsh(str(SOURCE.conf), direct.source.home, tmp_path / "empty.conf")
    with peers_removed(name):
        alone("add_peer", name, "--cluster-key", key_of(TARGET), "--state", "disabled", "--table-cfs", name)
        alone("append_peer_tableCFs", name, f'{{"{name}b": ["f"]}}')
        assert "create_table" in alone("--dry-run", "enable_table_replication", name).out
        assert TARGET.state(name) == "absent"
        alone("enable_table_replication", name)
        assert TARGET.judge("splits", name) == SOURCE.judge("splits", name)
        assert "schema is not the same" in alone.error("enable_table_replication", name + "b")
        assert [table["name"] for table in alone.json("list_replicated_tables", name)] == [name]

        again = alone.ruby(f"disable_peer '{name}'; remove_peer 'absent'; puts 'went on'")
        assert "already been disabled" in again.err and "Unknown peer absent!" in again.err and "went on" in again.out
        assert "Name those that are to go" in alone.error("remove_peer_tableCFs", name, name + "b")


def test_what_cannot_be_done_says_why(direct):
    hbsh = direct.source
    throttle = ("set_quota", "--type", "THROTTLE", "--user", "nobody", "--limit", "1req/sec")
    assert "Quota Support disabled" in direct.target.error(*throttle)
    assert "Quota Support disabled" in direct.target.error("list_quotas")
    assert "letters RWXCA" in hbsh.error("grant", "nobody", "rw", status=2)
    assert "letters, digits" in hbsh.error("add_peer", "a-b", "--cluster-key", key_of(TARGET), status=2)
    assert "would damage" in hbsh.error("grant", "t", '{"u": "R"}', '{"FILTER": "KeyOnlyFilter()"}', status=2)
    assert "does not have set_auths yet" in hbsh.ruby("set_auths 'u', ['secret']", status=1).err
    assert "Use the stock shell" in hbsh.ruby("alter_rsgroup_config 'g', {METHOD => 'set'}", status=1).err
