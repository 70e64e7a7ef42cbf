"""Key descriptions, design_key, suggest_splits, hotspots and advise."""

import bisect
import json
import random
from collections import Counter

import pytest
from support import filled_keys, in_background, make_table

from harness.lab import SOURCE, wait_until

NEWEST_FIRST = {"FIELDS": ["user", {"NAME": "time", "REVERSE_TIME": True}], "SALT_BUCKETS": 4, "HASH_FIELDS": "user"}


def write_orders(path, rows=2000):
    """Ids and times rise, and users do not."""
    chance = random.Random(8)
    lines = [f"{row},u{chance.randrange(500):03},{1_800_000_000_000 + row},no-{row}" for row in range(1, rows + 1)]
    path.write_text("\n".join(["id,user,time,code", *lines]) + "\n")
    return path


def shares(splits, keys):
    """The part of the keys that each region gets, where 1 is an even share."""
    counts = Counter(bisect.bisect_right(splits, key) for key in keys)
    return [counts[region] * (len(splits) + 1) / len(keys) for region in range(len(splits) + 1)]


def kinds(result):
    return [finding["kind"] for finding in result["findings"]]


def test_java_computes_the_same_keys(direct):
    chance = random.Random(1)
    # The hashCode of the first is Integer.MIN_VALUE.
    texts = ["polygenelubricants", "007", "naïve", "顧客-42", "a😀b"]
    texts += ["".join(chance.choices("abcXYZ0189 é€𝄞", k=chance.randint(1, 70))) for _ in range(100)]
    script = """
        buckets = ARGV.shift
        ARGV.each do |text|
          prefixes = %w[md5 java java_abs].map { |hash| {SALT_BUCKETS => buckets, HASH => hash} } << {HASH_PREFIX => 6}
          keys = prefixes.map { |prefix| row_key(text, KEY => prefix.merge(FIELDS => 'a')).split('#').first }
          puts (keys << row_key(text, KEY => {NAME => 'a', REVERSE => true})).join("\\t")
        end"""
    for buckets in (10, 997):
        assert direct.source("-e", script, buckets, *texts).out.splitlines() == SOURCE.judge("hashes", buckets, *texts)

    time = {"NAME": "t", "REVERSE_TIME": True}
    keys = [
        direct.source("row_key", "2027-01-02 17:52:01.123+01", "--key", json.dumps(field)).out.strip()
        for field in (time, time | {"TYPE": "long"})
    ]
    assert keys == SOURCE.judge("reversedTime", "2027-01-02T16:52:01.123Z")
    assert "wider than its PAD" in direct.source.error("row_key", 1234, "--key", '{"NAME": "id", "PAD": 3}')


def test_ruby_puts_and_scans_by_a_key(direct, name):
    out = direct.source.ruby(f"""
        key = {{FIELDS => ['user', {{NAME => 'time', REVERSE_TIME => true, TYPE => 'long'}}],
               SALT_BUCKETS => 12, HASH_FIELDS => 'user'}}
        create '{name}', 'f', KEY => key
        [['ann', 1], ['anna', 2], ['ann', 3]].each do |user, time|
          put '{name}', row_key(ROW => {{'time' => time, 'user' => user}}, KEY => key), 'f:v', time
        end
        scan '{name}', ROWPREFIXFILTER => row_key('ann', KEY => key, PARTIAL => true)""").out
    assert [line[-1] for line in out.splitlines() if "value=" in line] == ["3", "1"]
    assert SOURCE.judge("splits", name) == [f"{bucket:02}" for bucket in range(1, 12)]


def test_design_key_finds_what_is_wrong_with_a_key(direct, tmp_path):
    path = write_orders(tmp_path / "orders.csv")

    def design(key, *args):
        return direct.source.json("design_key", path, "--key", key if isinstance(key, str) else json.dumps(key), *args)

    sequential = design({"NAME": "id", "PAD": 6})
    assert kinds(sequential) == ["hot_spot"] and [region["rows"] for region in sequential["regions"]] == [125] * 16
    assert "1000 comes before 9" in design("id")["findings"][-1]["message"]
    assert "no-1000 comes before no-9" in str(design("code"))
    assert kinds(design({"NAME": "id", "PAD": 6, "REVERSE": True})) == []
    assert kinds(design("user,time", "--numregions", 8, "--splitalgo", "HexStringSplit")) == ["skew"]
    assert design("user")["duplicates"] == 2000 - len({line.split(",")[1] for line in path.read_text().split()[1:]})
    assert "1001 row(s) give no key. The first is on line 1001" in str(design({"NAME": "id", "PAD": 3}))
    assert not design("id", "--limit", 1999)["whole_file"]

    salted = design(NEWEST_FIRST)
    assert kinds(salted) == [] and [region["start"] for region in salted["regions"]] == ["", "1", "2", "3"]
    assert [query["text"] for query in salted["queries"]] == [
        "By user and time: one get.",
        "By user and a range of time, newest first: one scan.",
        "By user: one scan.",
        "By a range of user: 4 scans, one for each prefix.",
        "By time: only by reading the whole table.",
    ]
    drawing = direct.source("design_key", path, "--key", "time", "--numregions", 2).out
    assert f"|{'#' * 16:32}|" in drawing and f"|{'#' * 16:>32}|" in drawing
    assert "no column 'usr'" in direct.source.error("design_key", path, "--key", "usr", status=2)
    path.write_text('id\n7\n"3,311"\n')
    assert kinds(design({"NAME": "id", "PAD": 6})) == ["punctuated"]


def test_create_takes_suggested_splits(direct, name, tmp_path):
    path = write_orders(tmp_path / "orders.csv")
    direct.source.ruby(f"create '{name}', 'f', SPLITS => suggest_splits('{path}', KEY => 'id', NUMREGIONS => 8)")
    assert shares(SOURCE.judge("splits", name), [str(row) for row in range(1, 2001)]) == [1] * 8
    assert kinds(direct.source.json("design_key", path, "--key", "user,id", "--table", name))[0] == "skew"

    odd = tmp_path / "odd.tsv"
    odd.write_bytes(b"k\tv\n!\t1\n\\x41\t1\na\t1\na z\t1\n\xc3\xa9\t1\n")
    suggested = direct.source("suggest_splits", odd, "--key", "k")
    assert "only 5 region(s)" in suggested.err
    (tmp_path / "splits").write_text(suggested.out)
    direct.source("create", f"{name}_odd", "f", "--splits-file", tmp_path / "splits")
    assert SOURCE.judge("splits", f"{name}_odd") == ["\\x5C", "a", "a ", "\\xC3"]

    direct.source("create", f"{name}_salted", "f", "--salt-buckets", 100, "--numregions", 4)
    assert SOURCE.judge("splits", f"{name}_salted") == ["25", "50", "75"]
    assert direct.source.json("suggest_splits", "--salt-buckets", 3) == ["1", "2"]


@pytest.mark.parametrize("route", ["direct"], indirect=True)
def test_splits_come_from_a_tables_keys_or_from_its_indexes(route, name):
    """One family's index has three levels, and the other's one. The clone has only links, and then references."""
    deep = "CONFIGURATION => {'hfile.index.block.max.size' => '512'}, BLOCKSIZE => 1024, COMPRESSION => 'GZ'"
    spec = f"{{NAME => 'f', {deep}}}, {{NAME => 'g', BLOCKSIZE => 4096}}, {{COMPACTION_ENABLED => false}}"
    make_table(route.source, name, rows=6000, regions=1, spec=spec)
    keys = filled_keys(6000)
    assert shares(route.source.json("suggest_splits", name, "--numregions", 5), keys) == [1] * 5
    assert "no files" in route.source.error("suggest_splits", name, "--method", "index")

    route.source.ruby(f"snapshot '{name}', '{name}'; clone_snapshot '{name}', '{name}_clone'")
    SOURCE.judge("split", f"{name}_clone", "2")
    for table, regions in ((name, 2), (name, 20), (f"{name}_clone", 6)):
        splits = route.source.json("suggest_splits", table, "--method", "index", "--numregions", regions)
        assert len(splits) == regions - 1 and all(0.85 < share < 1.15 for share in shares(splits, keys))


@pytest.mark.parametrize("route", ["rest"], indirect=True)
def test_hotspots_names_regions_to_split_and_to_merge(route, name):
    route.source.ruby(f"create '{name}', 'f', SPLITS => ['g', 'r', 's', 't']")
    SOURCE.judge("putWide", name, "h", 100, 100_000)
    with in_background(lambda: SOURCE.judge("fill", name, 0, 50, 10)) as writes:
        wait_until(lambda: writes)
        results = []

        def sees_writes():
            results.append(route.source.json("hotspots", name, "--delay", 1, "--min-rate", 1))
            return results[-1]["regions"][0]["writes"] > 1

        wait_until(sees_writes)
    regions, advice = [region["encoded"] for region in results[-1]["regions"]], results[-1]["advice"]
    assert [(item["action"], item["regions"]) for item in advice] == [
        ("split", regions[:1]),
        ("split", regions[1:2]),
        ("merge", regions[2:]),
    ]
    route.source.ruby(advice[2]["command"])
    assert SOURCE.judge("splits", name) == ["g", "r"]
    assert f"9.0 MiB {'#' * 16}" in route.source("hotspots", name, "--delay", 1).out


@pytest.mark.parametrize("route", ["rest"], indirect=True)
def test_the_commands_that_advise_prints_clear_its_findings(route, name):
    hbsh = route.source.configured(
        f"[policy tidy]\naction = compact_tables\ncluster = {route.source.cluster}\ntables = {name}"
    )
    hbsh.ruby(f"""
        create '{name}', 'f', {{NAME => "it's", CONFIGURATION => {{'hbase.hregion.majorcompaction' => '1000000000'}}}},
               {{DURABILITY => 'SKIP_WAL'}}
        create '{name}_cold', {{NAME => 'f', COMPRESSION => 'GZ'}}, SPLITS => ['m']
        put '{name}_cold', 'old', 'f:v', 'x', 1000
        create '{name}_wide', 'f', 'g', 'h', 'i', {{COMPRESSION => 'GZ', SPLITS => ['m']}}""")
    SOURCE.judge("fill", name, 0, 2000, 100)
    SOURCE.judge("putWide", f"{name}_wide", "wide", 120, 100_000)

    result = hbsh.json("advise", "--tables", f"{name}.*")
    assert [(finding["table"].removeprefix(name), finding["kind"]) for finding in result["findings"]] == [
        ("", "one_region"),
        ("", "no_compression"),
        ("", "no_compression"),
        ("", "skipped_wal"),
        ("", "timed_compactions"),
        ("_cold", "cold_family"),
        ("_wide", "skewed_regions"),
        ("_wide", "many_families"),
        ("_wide", "large_row"),
    ]
    commands = [finding["command"] for finding in result["findings"]]
    hbsh.ruby("\n".join([*reversed(commands[:6]), commands[-1]]), "-n")
    assert kinds(hbsh.json("advise", "--tables", f"{name}(_cold)?")) == []
    hbsh("disable", f"{name}_wide")
    assert kinds(hbsh.json("advise", f"{name}_wide")) == ["many_families"]
