"""The commands on tables, rows and regions, judged by the stock client."""

import random
import re

import pytest
from support import make_table

from harness.lab import SOURCE, wait_until

pytestmark = pytest.mark.core

RELEASES = {"": "2.6.4-hadoop3", "hbase2_5": "2.5.13-hadoop3", "hbase2_4": "2.4.17"}


def planned_splits(hbsh, *args):
    return hbsh.json("--dry-run", "create", "planned", "f", *args)["plan"][0]["input"]["splits"]


@pytest.mark.parametrize("algorithm", ["HexStringSplit", "DecimalStringSplit", "UniformSplit"])
def test_split_algorithms_give_the_stock_keys(route, name, algorithm):
    route.source("create", name, "f", "--numregions", 5, "--splitalgo", algorithm)
    assert SOURCE.judge("splits", name) == SOURCE.judge("splitsBy", algorithm, 5)
    for regions in (2, 3, 16, 255, 256, 2500):
        keys = planned_splits(route.source, "--numregions", regions, "--splitalgo", algorithm)
        assert keys == SOURCE.judge("splitsBy", algorithm, regions)


def test_split_keys_are_the_bytes_that_were_meant(route, name):
    route.source.ruby(rf"""create '{name}', NAME => 'f', SPLITS => ['\xea', "\x80", 'b\c', 'é', '\xFF\x00']""")
    assert SOURCE.judge("splits", name) == [r"b\x5Cc", r"\x80", r"\xC3\xA9", r"\xEA", r"\xFF\x00"]


@pytest.mark.parametrize("text", [b"b\na\n\\x80\n", b"\xef\xbb\xbfb\r\na \r\n\r\n\\x80", b"\n\nb\ra\r\\x80\r"])
def test_a_splits_file_works_as_people_save_it(direct, tmp_path, text):
    (tmp_path / "keys").write_bytes(text)
    assert planned_splits(direct.source, "--splits-file", tmp_path / "keys") == ["a", "b", r"\x80"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'a b', 'f'", "no table name"),
        ("'../x', 'f'", "no table name"),
        ("T, 'f:g'", "no column family name"),
        ("T, {MAX_FILESIZE => '1GB'}", "at least one column family"),
        ("T, NAME => 'f', COMPRESSION => 'GZIP'", "not one of NONE, GZ"),
        ("T, NAME => 'f', DATA_BLOCK_ENCODING => 'PREFIX_TREE'", "not one of"),
        ("T, NAME => 'f', VERSIONS => 0", "VERSIONS: 0 is less than 1"),
        ("T, NAME => 'f', TTL => 'soon'", "TTL: 'soon'"),
        ("T, NAME => 'f', 'VERSION' => 2", "Did you mean VERSIONS?"),
        ("T, NAME => 'f', ENCRYPTION => 'AES', ENCRYPTION_KEY => 'k'", "key store"),
        ("T, 'f', SPLITS => ['a', '']", "Split key 2"),
        ("T, 'f', SPLITS => ['a', 'b', '\\x61']", "given twice"),
        ("T, 'f', SPLITS => ['\\xZ1']", "two hex digits"),
        ("T, 'f', NUMREGIONS => 4", "Split algorithm must be specified"),
        ("T, 'f', NUMREGIONS => 4, SPLITALGO => 'HexSplit'", "SPLITALGO is"),
        ("T, 'f', SPLITS_FILE => '/nonexistent'", "No such file"),
    ],
)
def test_bad_input_is_refused_before_anything_changes(route, arguments, message):
    assert message in route.source.error("-e", f"T = 'refused'; create {arguments}", status=2)
    assert SOURCE.state("refused") == "absent"


def test_the_masters_refusals_come_without_a_java_stack(route, name):
    assert route.source.error("create", "absent:t", "f") == "Unknown namespace absent!"
    message = route.source.error("create", name, "f", "--coprocessor", "org.example.Absent")
    assert "org.example.Absent" in message and "\n" not in message


def test_argv_gives_attributes_to_each_family_and_names_may_be_unicode(route, name):
    table = f"{name}-ü.x"
    route.source("create", table, "f", '{"NAME": "g", "VERSIONS": 7}', "--versions", 3, "--configuration", "a=b=c")
    assert {"f:VERSIONS=3", "g:VERSIONS=7", "a=b=c"} <= set(SOURCE.judge("schema", table))
    assert route.source.json("list", f"{name}.*") == [table]
    route.source("put", table, "a&b/../?%00", "f:q", "--", "-$(x)\\x41")
    assert re.sub(r"\t\d+\t", " ", SOURCE.judge("cells", table)[0]) == "a&b/../?%00\tf:q -$(x)\\x5Cx41"


def test_scans_agree_with_the_stock_client_across_regions_and_pages(route, name):
    make_table(route.source, name, rows=1500, size=3000, regions=6)
    cells = [line.split("\t") for line in SOURCE.judge("cells", name)]
    whole = route.source.json("scan", name)
    assert [
        [r["row"], c["column"], str(c["timestamp"]), c["value"]] for r in whole["rows"] for c in r["cells"]
    ] == cells
    assert route.source.json("count", name) == whole["count"] == 1500

    keys, edges = [cell[0] for cell in cells], SOURCE.judge("splits", name)
    for edge in edges:
        route.source("put", name, edge, "f:v", "edge")
    keys = sorted(keys + edges)
    chance = random.Random(1)
    for _ in range(12):
        low, high = sorted(chance.sample(edges + chance.sample(keys, 3), 2))
        limit, backwards = chance.choice([1, 40, 5000]), chance.random() < 0.5
        wanted = [k for k in reversed(keys) if low < k <= high] if backwards else [k for k in keys if low <= k < high]
        ends = (
            ["--startrow", high, "--stoprow", low, "--reversed"]
            if backwards
            else ["--startrow", low, "--stoprow", high]
        )
        rows = route.source.json("scan", name, *ends, "--limit", limit)["rows"]
        assert [row["row"] for row in rows] == wanted[:limit]
    prefixed = route.source.json("scan", name, "--rowprefixfilter", "2a", "--reversed")["rows"]
    assert [row["row"] for row in prefixed] == [k for k in reversed(keys) if k.startswith("2a")]
    assert route.source.json("count", name, "--reversed") == len(keys)


def test_a_row_larger_than_a_reply_comes_whole(route, name):
    route.source("create", name, "f")
    for row in "abc":
        SOURCE.judge("putWide", name, row, 500, 10000)
    rows = route.source.json("scan", name)["rows"]
    assert [(row["row"], len(row["cells"])) for row in rows] == [("a", 500), ("b", 500), ("c", 500)]
    assert [len(row["cells"]) for row in route.source.json("scan", name, "--limit", 1)["rows"]] == [500]


def test_flush_and_major_compact_take_a_table_a_region_or_a_server(route, name):
    make_table(route.source, name, spec="'f', 'g'")
    regions = route.source.json("list_regions", name)

    def stores():
        paths = SOURCE.files(f"/hbase/data/default/{name}")
        return sorted(tuple(path.split("/")[-3:-1]) for path in paths if re.search(r"/[0-9a-f]{32}/[fg]/", path))

    route.source("flush", regions[0]["name"], "g")
    route.source("flush", regions[1]["encoded"])
    assert stores() == sorted(
        [(regions[0]["encoded"], "g"), (regions[1]["encoded"], "f"), (regions[1]["encoded"], "g")]
    )
    route.source("flush", regions[2]["server"])
    assert (regions[2]["encoded"], "f") in stores()
    route.source("flush", name)
    SOURCE.judge("fill", name, 200, 100, 10)
    route.source("flush", name)
    assert len(stores()) == 16
    assert route.source.json("major_compact", name) == {"regions": 4}
    wait_until(lambda: len(stores()) == 8)
    assert "no column family 'x'" in route.source.error("flush", name, "x")
    assert route.source.error("put", name, "r", "x:y", "v") == "Unknown column family! Valid column names: f:*, g:*"


def test_status_and_version_describe_the_cluster(route):
    assert re.match(
        r"1 active master, 0 backup masters, 2 servers, \d dead, \d+\.\d{4} average", route.source("status").out
    )
    assert "2 live servers\n    127.0.0.11:" in route.source("status", "simple").out
    assert '        "hbase:meta,,1"\n            numberOfStores=3,' in route.source("status", "detailed").out
    for words, stores in ((["status"], None), (["status", "simple"], 3)):
        regions = [region for server in route.source.json(*words)["servers"] for region in server["regions"]]
        assert [region.get("stores") for region in regions if region["name"] == "hbase:meta,,1"] == [stores]
    assert route.source.json("version")["hbase"] == RELEASES[SOURCE.traits()]


def test_a_dry_run_changes_nothing(route, name):
    make_table(route.source, name)
    route.source("snapshot", name, name)
    before = SOURCE.digest(name), SOURCE.judge("schema", name), SOURCE.judge("switches")
    script = f"""put T, 'r', 'f:q', 1; alter T, 'g'; balance_switch false; snapshot T, T + 'b'; restore_table T
                 clone_snapshot T, T + 'c'; delete_snapshot T; disable T; drop T; create T + 'd', 'f'
                 export_snapshot T, TO => '{route.target.cluster}'; copy_table T, TO => '{route.target.cluster}'"""
    result = route.source.ruby(f"T = '{name}'; {script}", "--dry-run")
    assert result.out.count("Dry run. This would:") == 12 and "Send 4 of 4 files" in result.out
    assert (SOURCE.digest(name), SOURCE.judge("schema", name), SOURCE.judge("switches")) == before
    assert route.source.json("list", f"{name}.*") == [name] == list(SOURCE.snapshots(name))
    assert route.target.json("list_snapshots", f".*{name}.*") == route.target.json("list", f"{name}.*") == []


def test_a_protected_cluster_asks_before_it_destroys_and_takes_no_copy(route, name):
    make_table(route.source, name, spec="'f', 'g'")
    route.source("snapshot", name, name)
    guarded = route.source.configured(f"[cluster {route.source.cluster}]\nprotected = true\nroot = {SOURCE.root}")
    guarded("disable", name)
    for command in (
        ["drop", name],
        ["delete_snapshot", name],
        ["restore_snapshot", name],
        ["alter", name, "--delete", "g"],
    ):
        assert "pass --yes" in guarded.error(*command, status=2)
    both = f"alter '{name}', 'h', {{'delete' => 'f'}}, {{'delete' => 'g'}}"
    assert "with their data: f, g." in guarded.error("-e", both, status=2)
    for target in (route.source.cluster, SOURCE.root):
        assert "is protected" in guarded.error("--yes", "copy_table", name, "--to", target, "--as", "x", status=2)
    assert "is protected" in guarded.error("delete_snapshot", name, "--at", SOURCE.root, status=2)
    guarded("--yes", "drop", name)
    assert SOURCE.state(name) == "absent"
