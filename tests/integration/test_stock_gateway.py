"""HBase's own REST gateway as a cluster, beside direct access."""

import json
import subprocess
import urllib.request

import pytest
from support import Hbsh, fault, make_table, scripted_peer

from harness.lab import SOURCE, TARGET, wait_until

pytestmark = pytest.mark.matrix

NEEDS = "needs hbsh serve or direct access"


def through(number, home):
    SOURCE.ensure(f"gateway{number}")
    return Hbsh(f"http://127.0.0.1:{SOURCE.base_port + 80 + number}", home)


@pytest.fixture
def gateway(home):
    return through(1, home)


@pytest.fixture
def read_only(home):
    return through(2, home)


def results(hbsh, commands):
    """One document for each command, which may be its error."""
    lines = hbsh("--json", "--keep-going", stdin="\n".join(commands), status=None).out.splitlines()
    return dict(zip(commands, map(json.loads, lines), strict=True))


def assert_alike(hbsh, direct, commands):
    ours, theirs = results(hbsh, commands), results(direct.source, commands)
    for command in commands:
        assert ours[command] == theirs[command], command
    return theirs


def assert_refused(hbsh, commands):
    for command, result in results(hbsh, commands).items():
        assert isinstance(result, dict) and NEEDS in result.get("error", {}).get("message", ""), (command, result)


def fill(hbsh, direct, name, key):
    """The keys are made in Ruby, from i."""
    direct.source.ruby(f"create '{name}', {{NAME => 'f', VERSIONS => 3}}, 'g', {{SPLITS => ['r1', '\\x90']}}")
    hbsh.ruby(f"""150.times do |i|
          put '{name}', {key}, 'f:a', "v#{{i % 7}}", 100
          put '{name}', {key}, 'f:a', "w#{{i % 5}}", 200 if i % 4 == 0
          put '{name}', {key}, ['f:b', 'g:', "g:\\xFF x"][i % 3], "\\x00\\xFE#{{i}}", 300 if i % 2 == 0
        end""")


TEXT_FILTERS = [
    "ValueFilter(=, 'binary:v3')",
    "ValueFilter(=, 'substring:W') OR QualifierFilter(>, 'binaryprefix:a')",
    "SKIP ValueFilter(!=, 'regexstringnocase:^W1')",
    "SingleColumnValueFilter('f', 'a', >=, 'binary:v5', true, false) AND FamilyFilter(=, 'binary:f')",
    "SingleColumnValueExcludeFilter('f', 'b', !=, 'binary:', false, true)",
    "DependentColumnFilter('f', 'a', true, =, 'regexstring:.')",
    "ColumnRangeFilter('a', false, 'c', true) OR MultipleColumnPrefixFilter('x', 'y')",
    "ColumnPaginationFilter(1, 1) AND KeyOnlyFilter()",
    "TimestampsFilter(200, 300) AND ColumnPrefixFilter('a')",
    "RowFilter(<, 'binary:r05') AND FirstKeyOnlyFilter()",
]
CELLS = [
    "VERSIONS => 3",
    "COLUMNS => ['f:b', 'g:']",
    "COLUMNS => ['f:b', 'f']",
    "TIMERANGE => [150, 250]",
    "LIMIT => 120",
]


def test_tables_schemas_and_regions_are_as_with_direct_access(direct, gateway, name):
    spec = "{NAME => 'f', VERSIONS => 2, TTL => 99999, METADATA => {'é' => 'ü'}}, 'g', {MAX_FILESIZE => '1GB'}"
    gateway.ruby(f"create '{name}a', {spec}")
    direct.source.ruby(f"""create '{name}b', {spec}; disable '{name}b'
        create '{name}c', 'f', SPLITS => ['a,b', '\\x80\\x00'], REGION_REPLICATION => 2""")
    assert SOURCE.judge("schema", f"{name}a") == SOURCE.judge("schema", f"{name}b")
    on_each = ["exists", "is_enabled", "is_disabled", "get_splits"]
    commands = [f"{command} '{name}{table}'" for command in on_each for table in "abcz"]
    commands += [f"list '{name}.*'", f"list 'default:{name}[ab]'", f"create '{name}a', 'h'", "version"]
    assert_alike(gateway, direct, [*commands, f"drop '{name}z'", f"describe '{name}z'", "exists 'hbase:meta'"])
    assert f"{name}b" in gateway.json("list_disabled_tables")

    ours, theirs = (hbsh.json("describe", f"{name}a") for hbsh in (gateway, direct.source))
    assert ours["families"] == theirs["families"] and ours["state"] == "ENABLED"
    assert ours["attributes"].items() >= theirs["attributes"].items()

    def regions(hbsh):
        listed = hbsh.json("list_regions", f"{name}c")
        keys = ["name", "encoded", "server", "start", "end"]
        return [([region[key] for key in keys], region["replicas"][0]["name"]) for region in listed]

    assert regions(gateway) == regions(direct.source)
    located = [hbsh("locate_region", f"{name}c", "b").out.splitlines()[:2] for hbsh in (gateway, direct.source)]
    assert located[0] == located[1]

    assert NEEDS in gateway.error("drop", f"{name}a") and SOURCE.state(f"{name}a") == "enabled"
    gateway("drop", f"{name}b")
    assert not direct.source.json("exists", f"{name}b")


def test_alter_changes_families_and_refuses_where_it_would_lose_a_setting(direct, gateway, name):
    hidden = "{NAME => 'f', CONFIGURATION => {'hbase.hstore.blockingStoreFiles' => '99'}}"
    direct.source.ruby(f"create '{name}a', 'f'; create '{name}b', 'f'; create '{name}c', {hidden}")
    change = "{NAME => 'f', VERSIONS => 5}, {NAME => 'g', COMPRESSION => 'GZ'}"
    gateway.ruby(f"alter '{name}a', {change}; alter '{name}c', 'g'")
    direct.source.ruby(f"alter '{name}b', {change}")
    assert SOURCE.judge("schema", f"{name}a") == SOURCE.judge("schema", f"{name}b")
    before = direct.source.json("describe", f"{name}c")
    assert [family["configuration"] != {} for family in before["families"]] == [True, False]
    changes = ["NAME => 'f', VERSIONS => 2", "MAX_FILESIZE => '1GB'", "NAME => 'g', METHOD => 'delete'"]
    changes += ["NAME => 'h', CONFIGURATION => {'a' => 'b'}", "{NAME => 'h'}, {REOPEN_REGIONS => false}"]
    assert_refused(gateway, [f"alter '{name}c', {change}" for change in changes])
    assert_refused(gateway, [f"clone_table_schema '{name}c', '{name}d'", f"create '{name}d', {hidden}"])
    assert direct.source.json("describe", f"{name}c") == before


def test_namespaces_and_status(direct, gateway, name):
    gateway.ruby(f"""create_namespace '{name}', {{'a' => 'é', 'b' => '2'}}; create '{name}:t', 'f'
        alter_namespace '{name}', {{METHOD => 'unset', NAME => 'b'}}, {{METHOD => 'set', 'c' => '3'}}""")
    for hbsh in (gateway, direct.source):
        assert hbsh.json("describe_namespace", name)["properties"] == {"a": "\\xC3\\xA9", "c": "3"}
    absent = [f"{command} '{name}z'" for command in ("describe_namespace", "list_namespace_tables", "drop_namespace")]
    commands = [f"list_namespace '{name}|hbase'", f"list_namespace_tables '{name}'"]
    assert_alike(gateway, direct, [*absent, *commands, f"drop_namespace '{name}'"])
    assert gateway.json("create_namespace", name, status=1)["error"]["kind"] == "exists"
    direct.source("disable", f"{name}:t")
    gateway.ruby(f"drop '{name}:t'; drop_namespace '{name}'")
    assert direct.source.json("list_namespace", name) == []

    ours, theirs = (hbsh.json("status") for hbsh in (gateway, direct.source))
    assert [server["name"] for server in ours["servers"]] == [server["name"] for server in theirs["servers"]]
    assert ours["version"] == theirs["version"] and ours["dead_servers"] == theirs["dead_servers"]
    assert gateway("status").out.startswith("2 servers, ")
    text = gateway("status", "detailed").out
    assert '"hbase:meta,,1"' in text and "numberOfStores=" in text
    assert not [word for word in ("master", "Transition", "Locality", "requestsPerSecond") if word in text]


def test_rows_of_any_bytes_are_written_and_read_as_with_direct_access(direct, gateway, name):
    fill(gateway, direct, name, r"""(['r%03d' % i, "\xA0/#{i}*", "r1\x00,\xFF#{i}"][i % 3])""")
    fill(direct.source, direct, f"{name}d", r"""(['r%03d' % i, "\xA0/#{i}*", "r1\x00,\xFF#{i}"][i % 3])""")
    assert SOURCE.judge("cells", name) == SOURCE.judge("cells", f"{name}d")
    options = [*CELLS, *(f'FILTER => "{text}"' for text in TEXT_FILTERS)]
    for text in ("SKIP ValueFilter(!=, 'binary:w1')", "SingleColumnValueFilter('f', 'a', =, 'binary:v5', true, true)"):
        options += [f'FILTER => "{text}", STOPROW => "{stop}"' for stop in ("\\xA0/5", "\\xFF")]
    # HBase refuses this filter in a reversed scan.
    options += ["""FILTER => "SingleColumnValueFilter('f', 'b', !=, 'binary:', true, true)" """]
    options += ['ROWPREFIXFILTER => "\\xA0/1"', 'STARTROW => "r1\\x00,\\xFF2", STOPROW => "\\xA0/4"']
    options += ["""FILTER => "ValueFilter(=, 'binaryprefix:\\x00\\xFE1')" """, 'STARTROW => "z", STOPROW => "a"']
    commands = [f"{command} '{name}', {option}" for option in options for command in ("scan", "count")]
    commands += [f"get '{name}', {row}" for row in ("'r000'", '"\\xA0/4*", VERSIONS => 2', '"\\xA1"', "'r', 'f'")]
    commands += [f"get_counter '{name}', {cell}" for cell in ("'r000', 'f:a'", "'r', 'f:a'")]
    commands += [f"scan 'hbase:meta', STARTROW => '{name},,', STOPROW => '{name} ,,', COLUMN => 'info:regioninfo'"]
    answers = assert_alike(gateway, direct, commands)
    assert answers[f"count '{name}', VERSIONS => 3"] == 150 and answers[commands[-1]]["count"] == 3
    dumps = [hbsh("dump_table", name, "--to", "-").out for hbsh in (gateway, direct.source)]
    assert dumps[0] == dumps[1]
    gateway("compare_tables", name, "--with", "source", "--as", f"{name}d")
    assert_refused(gateway, [f"scan '{name}', REVERSED => true, STARTROW => \"\\xA0/4\""])
    assert_refused(gateway, [f"scan '{name}', {each}" for each in ('COLUMN => "g:\\xFF"', "AUTHORIZATIONS => ['a']")])


def test_keys_of_text_are_read_in_reverse_and_through_a_read_only_gateway(direct, gateway, read_only, name):
    fill(direct.source, direct, name, "'r%03d é&+' % i")
    options = [*CELLS, *(f'FILTER => "{text}"' for text in TEXT_FILTERS), "ROWPREFIXFILTER => 'r01'"]
    options += ["STARTROW => 'r010 é&+', STOPROW => 'r140 é&+'", "STARTROW => 'r140 é&+', STOPROW => 'r010 é&+'"]
    options += [
        """FILTER => "ColumnValueFilter('f', 'a', !=, 'binary:v1') OR PrefixFilter('x')" """,
        "FILTER => 'KeyOnlyFilter(true)'",
    ]
    commands = [f"scan '{name}', {option}, REVERSED => {way}" for option in options for way in ("true", "false")]
    for hbsh in (gateway, read_only):
        assert_alike(hbsh, direct, [*commands, f"count '{name}'", f"get '{name}', 'r004 é&+'"])
    assert "read-only" in read_only.error("put", name, "r", "f:a", "v")
    assert_refused(read_only, [f"get '{name}', \"\\xFF\""])


def test_a_scan_that_the_gateway_cuts_short_fails(direct, gateway, name):
    """The gateway ends both kinds of scan as if all were well when a region server refuses a row as too large."""
    direct.source.ruby(f"""create '{name}', 'f', SPLITS => ['x'], CONFIGURATION => {{'hbase.table.max.rowsize' => 3000}}
        130.times {{ |i| put '{name}', 'r%03d' % i, 'f:q', 'v' * 500 }}
        3.times {{ |i| put '{name}', 'x', "f:#{{i}}", 'v' * 2000 }}; put '{name}', 'z', 'f:q', 'v'""")
    with urllib.request.urlopen(
        urllib.request.Request(f"{gateway.cluster}/{name}/*", None, {"Accept": "application/json"})
    ) as reply:
        assert len(json.load(reply)["Row"]) <= 130
    options = [f'STARTROW => "{start}"' for start in ("r", "r060", "r100\\xFF")]
    options += ['STOPROW => "y\\xFF"', """STARTROW => "r\\xFF", FILTER => "ValueFilter(!=, 'binary:\\xFF')" """]
    options += ['REVERSED => true, STOPROW => "a\\xFF"', 'STARTROW => "w\\xFF", STOPROW => "x\\xFF"']
    for command, result in results(gateway, [f"scan '{name}', {option}" for option in options]).items():
        assert "Its log" in str(result.get("error")), command


def test_a_read_or_a_write_that_fails_says_why(direct, gateway, name):
    direct.source.ruby(f"create '{name}', 'f', COPROCESSOR => 'Faults'; create '{name}off', 'f'; disable '{name}off'")
    reads = ["scan '{}', COLUMN => 'x'", "get '{}', \"\\xFF\", 'x'", "count '{}', COLUMN => 'x'"]
    commands = [read.format(name + suffix) for read in reads for suffix in ("", "off", "absent")]
    commands += [
        f"put '{name}', 'r', 'x:q', 'v'",
        f"put '{name}absent', 'r', 'f:q', 'v'",
        f"put '{name}', '', 'f:q', 'v'",
    ]
    assert all("error" in answer for answer in assert_alike(gateway, direct, commands).values())
    with fault(name, "refuse-reads"):
        gateway.ruby(f"get '{name}', \"\\xFF\"", status=1)


def test_all_else_says_what_it_needs_and_changes_nothing(direct, gateway, name, tmp_path):
    make_table(direct.source, name, rows=10, regions=1)
    wait_until(lambda: "load" in gateway.json("list_regions", name)[0])
    assert gateway("list_regions", name, "--columns", "LOCALITY").out.splitlines()[2].strip() == "|"
    digest = SOURCE.digest(name)
    on_table = ["disable", "truncate", "flush", "major_compact", "split", "compact_tables", "locality"]
    commands = [f"{command} '{name}'" for command in on_table] + ["list_snapshots", "whoami", "status 'replication'"]
    commands += [f"snapshot '{name}', '{name}'", f"copy_table '{name}', TO => 'source', AS => '{name}x'"]
    commands += [f"{command} '{name}', 'r', 'f:q'" for command in ("delete", "deleteall", "incr")]
    commands += [f"create '{name}x', 'f', SPLITS => ['m']", f"list_regions '{name}', LOCALITY_THRESHOLD => 0.5"]
    writes = ["TTL => 0", "DURABILITY => 'SKIP_WAL'", "VISIBILITY => 'a'", "ATTRIBUTES => {'a' => 'b'}"]
    commands += [f"put '{name}', 'r', 'f:q', 'v', {option}" for option in writes]
    reads = ["RAW => true", "CONSISTENCY => 'TIMELINE'", "ALL_METRICS => true", "READ_TYPE => 'STREAM'"]
    reads += ["ISOLATION_LEVEL => 'READ_UNCOMMITTED'", "MAX_RESULT_SIZE => 9", "FILTER => 'PageFilter(2)'"]
    assert_refused(gateway, commands + [f"scan '{name}', {option}" for option in reads])
    assert NEEDS in gateway.error("--dry-run", "disable", name)
    assert gateway.json("--dry-run", "put", name, "r", "f:q", "v")["plan"][0]["operation"] == "put"
    assert SOURCE.digest(name) == digest and direct.source.json("list", f"{name}.*") == [name]


def test_the_token_goes_only_to_hbsh_serve(direct, gateway, tmp_path):
    listen, onward = "TCP-LISTEN:0,bind=127.0.0.1,fork", f"TCP:127.0.0.1:{SOURCE.base_port + 81}"
    words = ["socat", "-d", "-d", "-r", tmp_path / "sent", listen, onward]
    direct.source.started.append(tap := subprocess.Popen(words, stderr=subprocess.PIPE, text=True))
    port = next(line for line in tap.stderr if "listening on" in line).rpartition(":")[2].strip()
    tapped = direct.source.through(f"http://127.0.0.1:{port}")
    assert tapped.json("list_namespace", "hbase") == ["hbase"]
    sent = (tmp_path / "sent").read_text()
    assert "GET /namespaces" in sent and "Authorization" not in sent
    with scripted_peer(b"HTTP/1.1 401 No\r\nWWW-Authenticate: Bearer\r\nContent-Length: 0\r\n\r\n") as port:
        other = direct.source.through(f"http://127.0.0.1:{port}")
        assert "neither as hbsh serve nor" in other.error("list")


@pytest.mark.traits(target="secure")
def test_a_secured_gateway_gets_a_kerberos_ticket(direct, name, tmp_path):
    TARGET.ensure("gateway1")
    rest = f"rest = http://localhost:{TARGET.base_port + 81}\nkrb5_conf = {TARGET.conf.parent}/krb/krb5.conf"
    login = f"principal = hbase@TARGET.TEST\nkeytab = {TARGET.conf.parent}/krb/keytab"
    gateway = direct.target.configured(f"[cluster secured]\n{rest}\n{login}", "secured")
    gateway.ruby(f"create '{name}', 'f'; put '{name}', \"\\xFF\", 'f:q', 'v'")
    assert gateway.json("scan", name) == direct.target.json("scan", name) and TARGET.judge("cells", name)
    stranger = direct.target.configured(f"[cluster stranger]\n{rest}", "stranger")
    stranger.env["KRB5CCNAME"] = f"FILE:{tmp_path}/none"
    assert "kinit" in stranger("list", status=None).err
