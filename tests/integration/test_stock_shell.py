"""Everyday commands, through the stock shell and through hbsh."""

import re

from differential import assert_same, run_stock_shell

from harness.lab import SOURCE

SCRIPT = r"""
create_namespace 'same', {'a' => 'b'}
list_namespace 'sa.*'
create 'same:t', {NAME => 'f', VERSIONS => 3, TTL => '99999999'}, 'g', SPLITS => ['r2', '\x80\x00']
create 'same:t', 'f'
list 'same:.*'
exists 'same:t'
exists 'same:absent'
describe 'same:t'
describe 'same:absent'
get_splits 'same:t'
put 'same:t', 'r1', 'g:a', 'old', 1000
put 'same:t', 'r1', 'g', 42, 60000
put 'same:t', 'r2', 'g:b', "\x01 caf\xC3\xA9 \\", 1700000000123
put 'same:t', "\xFF\x00", 'g:c', '', 1700000001000
put 'same:t', 'r3', 'f:v', 'one', 4000000000001
put 'same:t', 'r3', 'f:v', 'two', 4000000000002
put 'same:absent', 'r', 'f:v', 'x'
get 'same:t', 'r1'
get 'same:t', 'r1', 'g:a', 'f'
get 'same:t', 'r3', {COLUMN => 'f:v', VERSIONS => 2}
get 'same:t', 'r3', {COLUMN => 'f', TIMESTAMP => 4000000000001}
get 'same:t', 'nothing'
scan 'same:t'
scan 'same:t', {COLUMNS => ['g:a', 'f'], VERSIONS => 3}
scan 'same:t', STARTROW => 'r2', STOPROW => 'r3'
scan 'same:t', ROWPREFIXFILTER => 'r', LIMIT => 2, MAXLENGTH => 30
scan 'same:t', REVERSED => true, TIMERANGE => [1000, 1700000001000]
count 'same:t', INTERVAL => 2
count 'same:t', 3
flush 'same:t'
major_compact 'same:t', 'g'
list_regions 'same:t', {}, ['start_key', 'END_KEY']
alter 'same:t', {NAME => 'f', TTL => 3661, IN_MEMORY => 'true'}, 'h', {MAX_FILESIZE => '4000000000'}
alter 'same:t', NAME => 'h', METHOD => 'delete'
describe 'same:t'
is_enabled 'same:t'
drop 'same:t'
snapshot 'same:t', 'same-s'
list_snapshots 'same-.*'
clone_snapshot 'same-s', 'same:t'
clone_snapshot 'same-s', 'same:u'
get 'same:u', 'r2'
restore_snapshot 'same-s'
delete_snapshot 'same-s'
delete_snapshot 'same-s'
disable 'same:t'
disable 'same:t'
is_disabled 'same:t'
enable 'same:t'
disable 'same:absent'
drop_namespace 'absent'
balance_switch false
balance_switch 'true'
create 'same:all', {NAME => 'f', BLOCKCACHE => false, BLOCKSIZE => '8192', BLOOMFILTER => 'rowcol', \
  CACHE_BLOOMS_ON_WRITE => true, CACHE_DATA_ON_WRITE => true, CACHE_INDEX_ON_WRITE => 'true', COMPRESS_TAGS => false, \
  COMPRESSION => 'gz', COMPRESSION_COMPACT => 'GZ', DATA_BLOCK_ENCODING => 'FAST_DIFF', DFS_REPLICATION => 1, \
  EVICT_BLOCKS_ON_CLOSE => true, IN_MEMORY => true, IN_MEMORY_COMPACTION => 'BASIC', IS_MOB => true, \
  KEEP_DELETED_CELLS => true, MIN_VERSIONS => 1, MOB_COMPACT_PARTITION_POLICY => 'weekly', MOB_THRESHOLD => 2048, \
  NEW_VERSION_BEHAVIOR => true, PREFETCH_BLOCKS_ON_OPEN => true, REPLICATION_SCOPE => 1, STORAGE_POLICY => 'hot', \
  TTL => '2 DAYS 3 HOURS', VERSIONS => 2, METADATA => {'m' => 1}, CONFIGURATION => {'c' => 'd'}}, \
  {COMPACTION_ENABLED => false, DURABILITY => 'ASYNC_WAL', MAX_FILESIZE => 3000000000, \
  MEMSTORE_FLUSHSIZE => '9000000', \
  MERGE_ENABLED => false, NORMALIZATION_ENABLED => true, NORMALIZER_TARGET_REGION_COUNT => 7, OWNER => 'me', \
  PRIORITY => 5, READONLY => true, REGION_MEMSTORE_REPLICATION => false, REGION_REPLICATION => 2, \
  FLUSH_POLICY => 'org.apache.hadoop.hbase.regionserver.FlushAllStoresPolicy', SPLIT_ENABLED => false, \
  SPLIT_POLICY => 'org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy', METADATA => {'k' => 'v'}, \
  CONFIGURATION => {'hbase.hstore.blockingStoreFiles' => 30}}
alter 'same:all', 'coprocessor' => '|Faults|7|a=1'
alter 'same:all', METHOD => 'table_att_unset', NAME => 'PRIORITY'
describe 'same:all'
"""

IN_BULK = r"""
whoami
create_namespace 'many', {'owner' => 'ops'}, {'tier' => 2}
alter_namespace 'many', {METHOD => 'set', 'hbase.namespace.quota.maxtables' => 9, 'tier' => 'gold'}
alter_namespace 'many', {METHOD => 'unset', NAME => 'owner'}
set_quota TYPE => THROTTLE, NAMESPACE => 'many', LIMIT => '9000req/sec'
describe_namespace 'many'
describe_namespace 'absent'
alter_namespace 'absent', {METHOD => 'set', 'a' => 'b'}
create 'many:a', {NAME => 'f', VERSIONS => 2}, SPLITS => ['m', '\xC0']
clone_table_schema 'many:a', 'many:b'
clone_table_schema 'many:a', 'many:c', false
clone_table_schema 'many:a', 'many:c'
clone_table_schema 'many:absent', 'many:d'
list_namespace_tables 'many'
t = get_table 'many:b'
t.put 'r', 'f:q', 'v', 1000
set_quota TYPE => THROTTLE, THROTTLE_TYPE => WRITE, TABLE => 'many:b', LIMIT => '90M/sec'
desc 'many:b'
locate_region 'many:a', 'm'
locate_region 'many:a', '\xC1'
locate_region 'many:absent', 'm'
alter_async 'many:b', NAME => 'f', TTL => 'FOREVER', VERSIONS => 4
alter_status 'many:b'
alter_status 'many:absent'
alter 'many:c', CONFIGURATION => {'hbase.hstore.blockingStoreFiles' => 30, 'k' => 'v'}
alter 'many:c', METHOD => 'table_conf_unset', NAME => ['k']
alter 'many:c', METHOD => 'table_conf_unset', NAME => 'k'
snapshot 'many:a', 'many-a1'
snapshot 'many:b', 'many-b1'
snapshot 'many:b', 'many-b2'
list_table_snapshots 'many:b'
list_table_snapshots 'many:.*', '.*1'
delete_table_snapshots 'many:c'
delete_table_snapshots 'many:b', '.*2'
y
delete_all_snapshot 'many-.*'
n
delete_all_snapshot 'many-.*'
y
delete_all_snapshot 'many-.*'
truncate 'many:a'
truncate 'many:absent'
disable_all 'many:[bc]'
y
alter 'many:c', 'g'
truncate_preserve 'many:b'
enable_all 'many:c'
yes
disable_all 'many:z.*'
disable 'many:c'
drop_all 'many:c'
y
"""

# A region's id, and so its encoded name, and the server that it lands on.
PLACES = [r"\d{13}\.[0-9a-f]{32}|[0-9a-f]{32}", r"127\.0\.0\.1\d:\d+"]


def outcome(hbsh):
    tables = ["same:t", "same:u", "same:all", "many:a", "many:b"]
    state = [SOURCE.judge(check, table) for table in tables for check in ("schema", "splits", "state")]
    state += [SOURCE.judge("cells", table) for table in ("same:u", "many:b")]
    return [*state, SOURCE.state("many:c"), SOURCE.snapshots("many-"), hbsh.json("describe_namespace", "many")]


def clean_up(hbsh):
    for namespace in ("same", "many"):
        SOURCE.judge("dropAll", f"{namespace}:")
        SOURCE.judge("dropAll", f"{namespace}-")
        hbsh("drop_namespace", namespace, status=None)


def test_text_and_cluster_state_match_the_stock_shells(route):
    def outcome_and_cleanup():
        state = outcome(route.source)
        clean_up(route.source)
        return state

    try:
        assert len(assert_same(route.source, SCRIPT + IN_BULK, outcome_and_cleanup, PLACES)) > 200
    finally:
        clean_up(route.source)


def test_hbsh_knows_each_command_and_alias_of_the_stock_shell(direct):
    text = run_stock_shell("::Shell.commands.each_key { |name| puts 'command ' + name }; nil\n")
    names = re.findall(r"(?m)^command (\w+)", text)
    assert len(names) == 170
    direct.source.ruby("; ".join(f"help '{name}'" for name in names), "-n")
