"""Reads and writes of rows, where the stock shell is no judge: at scale, while regions change, and where it errs."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from support import fault, filled_keys, make_table, manages

from harness.lab import SOURCE, wait_until

pytestmark = pytest.mark.core


def keys_of(table):
    return [line.split("\t")[0] for line in SOURCE.judge("cells", table)]


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def start_measured(hbsh, *args):
    """The sanitizer would otherwise keep what is freed."""
    hbsh.env["ASAN_OPTIONS"] += ":quarantine_size_mb=1:malloc_context_size=0"
    return hbsh.start(*args)


@pytest.mark.slow
def test_a_row_of_a_million_columns_streams_in_constant_memory(direct, name):
    direct.source("create", name, "f", "--memstore-flushsize", 16 << 20, "--durability", "SKIP_WAL")
    SOURCE.judge("putWide", name, "wide", 1_000_000, 1)
    wanted = sorted(b"f:q%d" % number for number in range(1_000_000))
    readers = [start_measured(direct.source, "get", name, "wide"), start_measured(direct.source, "scan", name)]
    peaks = []
    for process in readers:
        process.stdout.readline()
    for number, column in enumerate(wanted):
        assert readers[0].stdout.readline().startswith(b" %s " % column)
        assert readers[1].stdout.readline().startswith(b" wide column=%s," % column)
        if number in (200_000, 990_000):
            peaks.append([peak_megabytes(process) for process in readers])
    for process, early, late in zip(readers, *peaks, strict=True):
        assert process.stdout.readline() == b"1 row(s)\n" and process.wait() == 0
        assert late - early < 15
    assert direct.source.json("count", name, "--filter", "ColumnPrefixFilter('q1')") == 1


def test_a_scan_follows_regions_that_move_split_and_merge(route, name):
    """Full pipes hold one scan within the first region and one within the last, a page or two of 250 rows ahead."""
    make_table(route.source, name, rows=3000, size=4000, regions=3)
    options = ["--maxlength", 2000, "--max-result-size", 100_000, "--metrics", "RPC_RETRIES"]
    scans = [route.source.start("scan", name, *options, *more) for more in ([], ["--reversed"])]
    seen = [[], []]
    for count, changes in [(2, [("move", 0), ("move", 2)]), (300, [("split", "c"), ("merge", 0)])]:
        for process, lines in zip(scans, seen, strict=True):
            lines += [process.stdout.readline() for _ in range(count)]
        for change, where in changes:
            wait_until(partial(manages, SOURCE, change, name, where))
    keys = sorted(filled_keys(3000))
    for process, lines, wanted in zip(scans, seen, (keys, keys[::-1]), strict=True):
        lines += process.stdout.readlines()
        assert process.wait() == 0
        assert [line.split()[0].decode() for line in lines if b" column=" in line] == wanted
        assert int(lines[-2].removeprefix(b" RPC_RETRIES")) > 0


def test_a_wide_row_loses_and_repeats_no_cell_when_its_region_moves(route, name):
    route.source("create", name, "f")
    for row, columns in {"a": 1, "b": 8000, "c": 1}.items():
        SOURCE.judge("putWide", name, row, columns, 2000)
    wanted = sorted(f"f:q{number}" for number in range(8000))
    get = route.source.start("get", name, "b", "--maxlength", 9)
    scan = route.source.start("--json", "scan", name, "--limit", 2)
    lines, text = [get.stdout.readline() for _ in range(2)], scan.stdout.read(5000)
    SOURCE.judge("move", name, 0)
    assert [line.split()[0].decode() for line in (lines + get.stdout.readlines())[1:-2]] == wanted
    document = json.loads(text + scan.stdout.read())
    first, *pieces = document["rows"]
    assert (first["row"], document["count"]) == ("a", 2)
    assert [piece.get("continued", False) for piece in pieces] == [False, True, True]
    assert [cell["column"] for piece in pieces for cell in piece["cells"]] == wanted

    for command in (["get", name, "b"], ["scan", name]):
        process = route.source.start(*command)
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


def test_count_names_the_same_rows_as_one_long_scan_would(route, name):
    make_table(route.source, name, rows=3000, size=1, regions=5)
    keys = keys_of(name)
    for options, wanted in [
        ([], keys),
        (["--workers", 1], keys),
        (["--startrow", "33333333", "--stoprow", "c"], [key for key in keys if "33333333" <= key < "c"]),
        (["--filter", "InclusiveStopFilter('7')"], [key for key in keys if key < "7"]),
        (["--rowprefixfilter", "6", "--startrow", "64"], [key for key in keys if "64" <= key < "7"]),
    ]:
        lines = route.source("count", name, "--interval", 7, *options).out.splitlines()
        assert lines[:-2] == [f"Current count: {n}, row: {wanted[n - 1]}" for n in range(7, len(wanted) + 1, 7)]
        assert lines[-2] == f"{len(wanted)} row(s)"
    reader, writer = os.pipe()
    os.close(reader)
    assert route.source.start("count", name, 1, stdout=writer).communicate() == (None, b"")
    os.close(writer)


def test_count_reads_later_regions_while_the_first_waits(direct, name, tmp_path):
    """Long keys fill the pipe, and send those of the second region to a file."""
    keys = [f"{letter * 30_000}{number:03}" for letter in "az" for number in range(110)]
    direct.source.ruby(
        f"""t = create '{name}', 'f', SPLITS => ['m']
            %w[a z].each {{ |letter| 110.times {{ |i| t.put letter * 30_000 + '%03d' % i, 'f:q', 1 }} }}""",
        "-n",
    )
    direct.source.env["TMPDIR"] = str(tmp_path)
    process = direct.source.start("count", name, 1)
    files = Path(f"/proc/{process.pid}/fd")

    def is_spool(fd):
        with suppress(FileNotFoundError):
            return os.readlink(fd).startswith(f"{tmp_path}/hbsh-")

    wait_until(lambda: any(is_spool(fd) for fd in files.iterdir()))
    lines = process.finish().out.splitlines()
    assert lines[:-2] == [f"Current count: {number}, row: {key}" for number, key in enumerate(keys, 1)]
    assert not list(tmp_path.glob("hbsh-*"))


def test_count_fails_if_a_region_does(direct, name):
    direct.source.ruby(f"create '{name}', 'f', SPLITS => ['m']; alter '{name}', 'coprocessor' => '|Faults|7|'", "-n")
    with fault(name, "refuse-reads"):
        assert "reads are refused" in direct.source.error("count", name)
    assert direct.source.error("count", name + "x") == f"Unknown table {name}x!"


def test_where_the_stock_shell_errs_hbsh_does_as_it_was_asked(route, name):
    script = rf"""
        t = create '{name}', 'f', SPLITS => ["p\x80"]
        %w[a b c].each {{ |column| t.put 'r', "f:#{{column}}", column, 1 }}
        t.put 's', 'f:x:y', "\e[2J caf\xC3\xA9\n", 1, DURABILITY => 'SKIP_WAL'
        ["p\x00", "p\x80", "p\xFF\\"].each {{ |row| t.put row, 'f:a', 1 }}
    """
    route.source.ruby(script, "-n")
    plan = route.source("--dry-run", "deleteall", name, "--rowprefixfilter", "p").out
    assert "from the 3 row(s)" in plan and len(keys_of(name)) == 7
    assert route.source.json("deleteall", name, "--rowprefixfilter", "p") == {"rows": 3}
    assert keys_of(name) == ["r", "r", "r", "s"]

    for chosen in (
        "SingleColumnValueFilter('f', 'c', =, 'binary:c', true, true)",
        "(PrefixFilter('x') OR\n ValueFilter(=, 'regexstringnocase:^B') AND KeyOnlyFilter())",
    ):
        assert route.source.json("count", name, "--filter", chosen) == 1
    (cell,) = route.source.json("get", name, "s", "f:x:y:toString")["cells"]
    assert cell == {"column": "f:x:y", "timestamp": 1, "value": "\\x1B[2J café\\x0A"}

    assert route.source.json("incr", name, "r", "f:n", -5) == {"value": -5}
    assert route.source.json("get_counter", name, "r", "f:none") == {"value": None}
    assert route.source.json("append", name, "r", "f:a", "z") == {"value": "az"}
    for words, status, message in [
        (["get_counter", name, "r", "f:a"], 1, "The cell is no counter"),
        (["incr", name, "r", "f:a"], 1, "not a long"),
        (["get", name, "r", "f:b:toLong"], 1, "Row r, column f:b: toLong cannot read a value of 1 byte(s)."),
        (["get", name, "r", "f:b:c(my.Own).toInt"], 2, "runs no Java"),
        (["get", name, ""], 2, "The row key is empty."),
        (["deleteall", name, "r", "x"], 1, "Unknown column family!"),
        (["deleteall", name], 2, "either a row or ROWPREFIXFILTER"),
        (["scan", name, "--filter", "RowFilter(=, 'regexstring:(')"], 2, "regular expression"),
        (["count", name, "--filter", "KeyOnlyFilter() and X()"], 2, "at character 17 (and X()): expected AND or OR"),
    ]:
        assert message in route.source.error(*words, status=status)


def test_a_secondary_replica_answers_when_asked_or_needed(route, name):
    route.source("create", name, "f", "--region-replication", 2)
    route.source("put", name, "r", "f:q", "v")
    route.source("flush", name)
    route.source.ruby(f"disable '{name}'; alter '{name}', 'coprocessor' => '|Faults|7|'; enable '{name}'", "-n")
    timeline = ["--consistency", "TIMELINE", "--region-replica-id"]
    wait_until(lambda: "value=v" in route.source("get", name, "r", *timeline, 1, status=None).out)
    assert "1 row(s)\n (possible stale results) \n" in route.source("scan", name, *timeline, 1).out
    assert "stale" not in route.source.json("scan", name, *timeline, 0)
    assert "has no replica 2" in route.source.error("get", name, "r", *timeline, 2)
    with ThreadPoolExecutor() as pool, fault(name, "stall-open"):
        pool.submit(SOURCE.judge, "move", name, 0)
        wait_until(lambda: route.source.json("get", name, "r", "--consistency", "TIMELINE").get("stale"))
