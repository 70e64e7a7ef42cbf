"""Everyday commands, through the stock shell and through hbsh."""

from differential import assert_same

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


def outcome_and_cleanup(hbsh):
    state = [SOURCE.judge(check, table) for table in ("same:t", "same:u", "same:all") for check in ("schema", "splits")]
    state.append(SOURCE.judge("cells", "same:u"))
    SOURCE.judge("dropAll", "same")
    hbsh("drop_namespace", "same")
    return state


def test_text_and_cluster_state_match_the_stock_shells(route):
    assert len(assert_same(route.source, SCRIPT, lambda: outcome_and_cleanup(route.source))) > 100
