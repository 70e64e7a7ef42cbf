"""The commands on rows and the filter language, through the stock shell and through hbsh."""

import struct

from differential import assert_same

from harness.lab import SOURCE

FILTERS = [
    "KeyOnlyFilter()",
    "KeyOnlyFilter(TRUE) AND FirstKeyOnlyFilter ()",
    "PrefixFilter('b')",
    "PrefixFilter('it''s')",
    r"PrefixFilter('\xFF')",
    "ColumnPrefixFilter('na')",
    "MultipleColumnPrefixFilter('ci', 'ag')",
    "ColumnCountGetFilter(2)",
    "PageFilter(1)",
    "ColumnPaginationFilter(1, 1)",
    "InclusiveStopFilter('bob')",
    "TimestampsFilter(1000, 3000)",
    "RowFilter(<=, 'binary:bea')",
    "RowFilter(=, 'regexstring:^[a-c].[ab]$')",
    "FamilyFilter(>, 'binary:f')",
    "QualifierFilter(!=, 'binaryprefix:c')",
    "ValueFilter(=, 'substring:OS')",
    "ValueFilter(>=,'binary:P') AND ValueFilter(<,'binary:Z')",
    "ColumnRangeFilter('age', false, 'name', true)",
    "ColumnRangeFilter('', true, 'city', false)",
    "ColumnRangeFilter('city', true, '', false)",
    "SingleColumnValueFilter('f', 'city', =, 'binary:Oslo')",
    "SingleColumnValueFilter('f', 'city', =, 'binary:Oslo', true, false)",
    "SingleColumnValueExcludeFilter('f', 'city', !=, 'binary:Oslo', true, true)",
    "ColumnValueFilter('f', 'age', >, 'binary:30')",
    "DependentColumnFilter('f', 'city')",
    "DependentColumnFilter('f', 'city', true)",
    "DependentColumnFilter('f', 'city', false, =, 'binary:Oslo')",
    "PrefixFilter('a') OR PrefixFilter('b') AND ColumnPrefixFilter('age')",
    "(PrefixFilter('a') OR PrefixFilter('b')) AND ColumnPrefixFilter('age')",
    "SKIP ValueFilter(!=, 'binary:Oslo') AND ColumnPrefixFilter('')",
    "WHILE (RowFilter(!=, 'binary:bea'))",
    "((PrefixFilter ('c'))AND(KeyOnlyFilter ( ))",
]

# After a method of a table object, the stock shell leaves its "Took" line for a puts to end.
SCRIPT = r"""
t = create 'rows_same', {NAME => 'f', VERSIONS => 3}, 'g', SPLITS => ['bob', 'd']
people = [['ann', 31, 'Oslo'], ['bea', 28, 'Paris'], ['bob', 45, 'Oslo'], ['cob', 19, 'Rome']]
people.each { |n, age, city| put 'rows_same', n, 'f:age', age, 1000; put 'rows_same', n, 'f:city', city, 2000 }.size
people.each { |n, age, city| put 'rows_same', n, 'f:name', n.upcase, 2000 }.size
put 'rows_same', 'bob', 'f:city', 'Turin', 3000
put 'rows_same', "it's", 'g:note', "caf\xC3\xA9", 3000, {ATTRIBUTES => {'who' => 'me'}}
put 'rows_same', "\xFF\x01", 'g', 'last', 3000
puts show_filters.size
FILTERS
get 'rows_same', 'bob', FILTER => "ValueFilter(=, 'binary:Oslo')"
get 'rows_same', 'bob', {COLUMN => 'f:city', VERSIONS => 3, TIMERANGE => [0, 2500]}
get 'rows_same', 'bob', ['f:age', 'f:name']
get 'rows_same', 'bob', {COLUMN => 'f:age', CONSISTENCY => 'TIMELINE', AUTHORIZATIONS => ['any']}
scan 'rows_same', REVERSED => true, STARTROW => 'cob', FILTER => "PrefixFilter('b')", COLUMNS => 'f:age'
scan 'rows_same', STARTKEY => 'b', ENDKEY => 'c', BATCH => 2, CACHE => 1, READ_TYPE => 'PREAD'
scan 'rows_same', LIMIT => 3, MAX_RESULT_SIZE => 1, ISOLATION_LEVEL => 'READ_UNCOMMITTED', CACHE_BLOCKS => false
scan 'rows_same', FILTER => "RowFilter(=, 'binary:bea')", METRICS => ['ROWS_FILTERED', 'REGIONS_SCANNED']
scan 'rows_same', ROWPREFIXFILTER => 'nobody', ALL_METRICS => true
count 'rows_same', INTERVAL => 2, CACHE => 1000, CACHE_BLOCKS => 'true'
count 'rows_same', INTERVAL => 1, STARTROW => 'b', STOPROW => 'it', COLUMNS => 'f'
count 'rows_same', INTERVAL => 1, FILTER => "PrefixFilter('b')"
count 'rows_same', INTERVAL => 1, REVERSED => true, LIMIT => 3

put 'rows_same', 'n', 'g:int', "\xFF\xFF\xFF\xFE\x01", 1
put 'rows_same', 'n', 'g:long', "\x00\x00\x01\x00\x00\x00\x00\x02", 1
put 'rows_same', 'n', 'g:short', "\x80\x00", 1
put 'rows_same', 'n', 'g:flag', "\xFF", 1
put 'rows_same', 'n', 'g:float', "\x3F\x8C\xCC\xCD", 1
put 'rows_same', 'n', 'g:money', "\x00\x00\x00\x02\xCF\xC7", 1
get 'rows_same', 'n', 'g:int:toInt', 'g:short:toShort', 'g:flag:toBoolean', 'g:float:toFloat', 'g:money:toBigDecimal'
scan 'rows_same', COLUMNS => ['g:long:c(org.apache.hadoop.hbase.util.Bytes).toLong', 'g:int:toHex', 'g:short']
REALS
scan 'rows_same', COLUMNS => 'g:real:toDouble'
get 'rows_same', 'ann', FORMATTER => 'toHex'
scan 'rows_same', STOPROW => 'b', FORMATTER => 'toString', FORMATTER_CLASS => 'org.apache.hadoop.hbase.util.Bytes'

get_counter 'rows_same', 'ann', 'g:hits'
incr 'rows_same', 'ann', 'g:hits'
incr 'rows_same', 'ann', 'g:hits', 41
t.incr 'ann', 'g:hits', -50, {TTL => 86400000}; puts
incr 'rows_same', 'ann', 'g:hits', {ATTRIBUTES => {'a' => 'b'}}
t.get_counter 'ann', 'g:hits'; puts
append 'rows_same', 'ann', 'g:log', 'a'
t.append 'ann', 'g:log', "b\x00", ATTRIBUTES => {'a' => 'b'}; puts

delete 'rows_same', 'bob', 'f:city'
delete 'rows_same', 'bob', 'f:age', 999
t.delete 'bob', 'f', 2000; puts
deleteall 'rows_same', 'ann', 'f:age'
deleteall 'rows_same', 'ann', 'f', 1500
deleteall 'rows_same', 'bea', '', 1500
t.deleteall 'cob'; puts
deleteall 'rows_same', {ROWPREFIXFILTER => 'x', CACHE => 3}
deleteall 'rows_same', {ROWPREFIXFILTER => 'b'}, 'f:name', 2500
deleteall 'hbase:meta', {ROWPREFIXFILTER => 'rows_same_absent'}
scan 'rows_same', RAW => true, VERSIONS => 10, STOPROW => 'd'
puts "\nThere are #{t.count}."
"""
SCRIPT = SCRIPT.replace("FILTERS", "\n".join(f"scan 'rows_same', FILTER => \"{text}\"" for text in FILTERS))
SCRIPT = SCRIPT.replace(
    "REALS",
    "\n".join(
        f"put 'rows_same', 'x{i}', 'g:real', ['{struct.pack('>d', x).hex()}'].pack('H*'), 1"
        for i, x in enumerate([0.0, -1.5, 100.0, 1e-4, 1e-5, 123456789.125, 1e15, 2.5e300])
    ),
)

MASKS = [
    r"timestamp=20[^,]+",
    r"^ (BYTES_IN\w+|MILLIS_BETWEEN_NEXTS|\w*RPC_CALLS) \d+",
]


def outcome_and_cleanup():
    cells = [line.split("\t") for line in SOURCE.judge("cells", "rows_same")]
    SOURCE.judge("dropAll", "rows_same")
    return [(row, column, min(int(timestamp), 10**12), value) for row, column, timestamp, value in cells]


def test_text_and_cells_match_the_stock_shells(route):
    try:
        assert len(assert_same(route.source, SCRIPT, outcome_and_cleanup, MASKS)) > 300
    finally:
        SOURCE.judge("dropAll", "rows_same")
