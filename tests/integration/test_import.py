"""import_table, judged by the stock client and the stock HFile tool."""

import csv
import gzip
import json
import random
import re
import signal
import urllib.error
import urllib.request

import pytest
from serve_support import bearer
from support import fault, make_table, store_files

from harness.lab import SOURCE, wait_until

CODECS = ["NONE", "GZ", "SNAPPY", "LZ4", "ZSTD"]


def printed(data):
    """As the stock client prints bytes."""
    data = data.encode() if isinstance(data, str) else data
    return "".join(chr(byte) if 32 <= byte < 127 and byte != 92 else f"\\x{byte:02X}" for byte in data)


def table_cells(table):
    """Without their timestamps, so a second version shows as a second item."""
    return [
        (row, column, value) for row, column, _, value in (line.split("\t") for line in SOURCE.judge("cells", table))
    ]


def write_csv(path, header, rows):
    """Gives the cells that a table should then have. The first column is the key."""
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    cells = [(row[0].encode(), *cell) for row in rows for cell in zip(header[1:], row[1:], strict=True) if cell[1]]
    return [tuple(map(printed, cell)) for cell in sorted(cells)]


def numbered(path, count=300):
    return write_csv(path, ["id", "f:v"], [[f"{i * 7919 % count:04}", f"value {i}"] for i in range(count)])


def leftovers(table):
    notes = [path for path in SOURCE.files(f"/hbase/data/default/{table}") if ".hbsh" in path]
    return notes + list(SOURCE.files(f"/hbase/.hbsh/staging/default/{table}"))


def test_every_cell_reads_back_in_each_codec_before_and_after_a_compaction(direct, name, tmp_path):
    chance = random.Random(1)
    small = "BLOCKSIZE => 1024, CONFIGURATION => {'hfile.index.block.max.size' => 256}"
    families = ", ".join(f"{{NAME => '{codec}', COMPRESSION => '{codec}', {small}}}" for codec in CODECS)
    direct.source.ruby(f"create '{name}', {families}, SPLITS => ['0010']")
    words = ["007", "1e5", " padded ", 'say "hi"', "two\r\nlines", "a,b", "grüß", "\\x41", "=1+1", "x" * 900]
    keys = [f"{i:04}" + chance.choice(["", "é", "-€", "é" * 200]) for i in range(1000)]
    rows = [[key, *(chance.choice([*words, ""]) for _ in CODECS), *chance.choices(words, k=5)] for key in keys]
    rows[20][1:6] = [chance.randbytes(200_000).hex()] * 5
    chance.shuffle(rows)
    expected = write_csv(tmp_path / "in.csv", ["id", *(f"{c}:{q}" for q in "ba" for c in CODECS)], rows)

    result = direct.source.json("import_table", name, tmp_path / "in.csv", "--key", "id")
    assert (result["rows"], result["cells"], result["files"]) == (1000, len(expected), 10)
    assert table_cells(name) == expected
    assert SOURCE.judge("readsAgree", name) == ["true"]
    levels = set()
    for path in store_files_of(name):
        report = "\n".join(SOURCE.judge("hfileTool", path))
        assert f"compressionCodec={path.split('/')[-2]}" in report
        assert "BLOOM_FILTER_TYPE = ROW" in report and "Mid-key: Optional[" in report
        levels.add((path.split("/")[-2], int(re.search(r"numDataIndexLevels=(\d+)", report)[1])))
    assert levels == {(codec, depth) for codec in CODECS for depth in (1, 3)}
    SOURCE.judge("compact", name)
    assert table_cells(name) == expected
    assert leftovers(name) == []


def store_files_of(table):
    paths = SOURCE.files(f"/hbase/data/default/{table}")
    return [path for path in paths if "_SeqId_" in path]


def test_rows_that_outgrow_the_memory_are_merged_and_their_bloom_filter_is_sound(direct, name, tmp_path):
    direct.source("create", name, "f")
    count = 115_000
    with gzip.open(tmp_path / "in.tsv.gz", "wt", compresslevel=1) as file:
        file.writelines(f"{i * 7919 % count:06}\t{'x' * 200}\n" for i in range(count))
    options = ["--columns", "HBASE_ROW_KEY,f:v", "--memory", "64MB", "--temp-dir", tmp_path]
    assert direct.source.json("import_table", name, tmp_path / "in.tsv.gz", *options)["rows"] == count
    (path,) = store_files(SOURCE, name)
    report = "\n".join(SOURCE.judge("hfileTool", path))
    assert f"entryCount={count}" in report and "Number of chunks: 2" in report
    denied, passed = SOURCE.judge("bloomErrors", path)
    assert denied == "0" and 0.005 < float(passed) < 0.015
    assert list(tmp_path.glob("hbsh-*")) == []


def test_a_bad_row_stops_the_import_unless_it_can_be_rejected(route, name, tmp_path):
    hbsh, source, rejects = route.source, tmp_path / "in.csv", tmp_path / "bad.csv"
    hbsh("create", name, "f")
    source.write_bytes(b'id,note\r\n1,"two\nlines"\r\n2,b,extra\r\n,no key\r\n1234,wide\r\n3,c\r\n3,c\r\n1,again\r\n4,')
    code = f"import_table '{name}', '{source}', KEY => {{NAME => 'id', PAD => 3}}"
    assert f"Line 4 of {source}: It has 3 fields" in hbsh.ruby(code, status=1).err
    assert "is being imported" in hbsh.ruby(f"{code}, REJECTS => '{source}'", status=2).err
    assert "Load 3 rows" in hbsh.ruby(f"{code}, REJECTS => '{rejects}'", "--dry-run").out
    assert table_cells(name) == [] and not rejects.exists()

    done = hbsh.ruby(f"{code}, REJECTS => '{rejects}'")
    assert "4 row(s) were rejected" in done.out and re.findall(r"Line (\d+) of", done.err) == ["4", "5", "6", "9"]
    assert rejects.read_bytes() == b"id,note\r\n2,b,extra\r\n,no key\r\n1234,wide\r\n1,again\r\n"
    assert table_cells(name) == [("001", "f:note", "two\\x0Alines"), ("003", "f:note", "c"), ("004", "f:note", "")]
    assert leftovers(name) == [] and hbsh.open_jobs(name) == []


def test_options_choose_the_columns_and_among_rows_with_one_key(direct, name):
    hbsh = direct.source
    hbsh.ruby(f"create '{name}', 'f', 'g'")
    twice = "id,a,f:b\nK,1,\nK,,2\n"
    cases = [
        (twice, "KEY => 'id', FAMILY => 'g', DUPLICATES => 'first'", ["g:a=1"]),
        (twice, "KEY => 'id', FAMILY => 'g', DUPLICATES => 'last'", ["f:b=2"]),
        (
            "id;a;b;f:c\nK;1;2;3\n",
            "KEY => 'id', COLUMNS => {'a' => 'g:\\xFF', 'id' => 'f:id'}",
            ["f:c=3", "f:id=K", "g:\\xFF=1"],
        ),
        ("id,a,b\nK,1,2\n", "KEY => 'id', COLUMNS => ['id', nil, 'g:b']", ["g:b=2"]),
        ("id,f:a,f:b,f:c\nK,1,2,3\n", "KEY => 'id', COLUMNS => ['f:c', 'f:a']", ["f:a=1", "f:c=3"]),
        ("K,1,2\n", "KEY => 'id', COLUMNS => 'id,g:a,f:b', HEADER => false", ["f:b=2", "g:a=1"]),
        ('{"id": "K", "g:z": "1", "f:a": ""}\n', "KEY => 'id'", ["f:a=", "g:z=1"]),
        (":key,f:a\nK,\\xFF\n", "TIMESTAMP => 5", ["f:a=\\xFF"]),
    ]
    for number, (text, options, _) in enumerate(cases):
        hbsh("-e", f"import_table '{name}', '-', {options}", stdin=text.replace("K", f"K{number}"))
    expected = [f"K{i} {cell.replace('=K', f'=K{i}')}" for i, (*_, cells) in enumerate(cases) for cell in cells]
    assert [f"{row} {column}={value}" for row, column, value in table_cells(name)] == expected
    assert SOURCE.judge("cells", name)[-1].split("\t")[2] == "5"

    for text, options, status, message in [
        (twice, "KEY => 'id', FAMILY => 'g'", 1, "Line 3 of standard input: Line 2 has the same key, 'K'"),
        (twice, "KEY => 'id'", 2, "Choose one with FAMILY"),
        (twice, "FAMILY => 'f'", 2, "as in KEY => 'id'"),
        ("id,h:a\nK,1\n", "KEY => 'id'", 2, "no column family 'h', but only f, g"),
        ("id,a,f:a\nK,1,2\n", "KEY => 'id', FAMILY => 'f'", 2, "Another column goes to f:a"),
        ("K,1\n", "KEY => 'id', COLUMNS => 'id,f:a'", 2, "may be a header or a row"),
        ("id,a\nK,1\n", "COLUMNS => 'HBASE_ROW_KEY,f:a'", 2, "may be a header or a row"),
        ("K,1,2\n", "COLUMNS => 'HBASE_ROW_KEY,f:a'", 2, "lists 2 columns, but standard input has 3"),
        (f"id,f:a\nK,{'x' * (3 << 20)}\n", "KEY => 'id', MEMORY => '64MB'", 1, "larger than 2 MiB"),
    ]:
        assert message in hbsh("-e", f"import_table '{name}', '-', {options}", stdin=text, status=status).err
    assert len(table_cells(name)) == len(expected)


def test_binary_values_survive_a_dump_and_an_import(direct, name, tmp_path):
    hbsh = direct.source
    make_table(hbsh, name, rows=100, size=30, regions=1, spec="'f', 'g'")
    hbsh.ruby(
        f"put '{name}', \"\\xFF\\t\", \"f:\\x00,\", ''; put '{name}', '=1', 'g:', '=A1'; create '{name}_2', 'f', 'g'"
    )
    expected = table_cells(name)
    for time, file in enumerate(["d.csv", "d.tsv.gz", "d.jsonl"]):
        hbsh("dump_table", name, "--to", tmp_path / file)
        result = hbsh.json("import_table", f"{name}_2", tmp_path / file, "--timestamp", time)
        assert result["cells"] == len(expected) and table_cells(f"{name}_2") == expected


def start_stalled(hbsh, table, path):
    """Gives an import that has offered its files to one region, and waits for that."""
    process = hbsh.start("--json", "import_table", table, path, "--key", "id", "--workers", 1)
    wait_until(lambda: process.poll() is not None or SOURCE.judge("regionsWrittenTo", table) != ["0"])
    return process


def test_a_region_that_splits_meanwhile_gets_its_file_cut_again(direct, name, tmp_path):
    direct.source.ruby(f"create '{name}', 'f', {{COPROCESSOR => 'Faults'}}, SPLITS => ['0200']")
    expected = numbered(tmp_path / "in.csv")
    with fault(name, "stall-flush"):
        process = start_stalled(direct.source, name, tmp_path / "in.csv")
        SOURCE.judge("split", name, "0100")
    done = process.finish()
    assert json.loads(done.out)["files"] == 3 and "cut again" in done.err
    assert table_cells(name) == expected


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_running_again_after_a_kill_gives_the_same_table(direct, name, tmp_path, how):
    hbsh = direct.source
    hbsh.ruby(f"create '{name}', {{NAME => 'f', VERSIONS => 5}}, {{COPROCESSOR => 'Faults'}}, SPLITS => ['0200']")
    expected = numbered(tmp_path / "in.csv")
    with fault(name, "stall-flush"):
        process = start_stalled(hbsh, name, tmp_path / "in.csv")
        process.send_signal(how)
        done = process.finish(status=None)
    if how == signal.SIGKILL:
        wait_until(lambda: table_cells(name) == expected[200:])
    else:
        assert done.status == 3 and "The same command again completes the table" in done.out
    assert "was cut off" in hbsh("import_table", name, tmp_path / "in.csv", "--key", "id").err
    assert table_cells(name) == expected
    assert leftovers(name) == [] and hbsh.open_jobs(name) == []


def test_encoded_mob_and_tracked_families_take_the_files(direct, name, tmp_path):
    families = (
        "{NAME => 'e', DATA_BLOCK_ENCODING => 'FAST_DIFF', BLOOMFILTER => 'ROWCOL'}, "
        "{NAME => 'm', IS_MOB => true, MOB_THRESHOLD => 4, BLOOMFILTER => 'NONE'}"
    )
    direct.source.ruby(f"create '{name}', {families}, CONFIGURATION => {{'hbase.store.file-tracker.impl' => 'FILE'}}")
    rows = [[f"{i:03}", "short", "a long value"] for i in range(50)]
    expected = write_csv(tmp_path / "in.csv", ["id", "e:a", "m:a"], rows)
    direct.source("import_table", name, tmp_path / "in.csv", "--key", "id")
    SOURCE.judge("reopen", name)
    assert table_cells(name) == expected and SOURCE.judge("readsAgree", name) == ["true"]
    SOURCE.judge("compact", name)
    assert table_cells(name) == expected

    direct.source("disable", name)
    assert "is disabled" in direct.source.error("import_table", name, tmp_path / "in.csv", "--key", "id")
    assert "does not exist" in direct.source.error("import_table", f"{name}x", tmp_path / "in.csv", "--key", "id")


@pytest.mark.parametrize("file", ["../../../../data/x", "/etc/x", "hdfs://localhost/x"])
def test_the_api_loads_only_staged_files(file):
    body = json.dumps({"row": "a", "files": {file: "f"}}).encode()
    headers = {**bearer(), "Content-Type": "application/json"}
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(urllib.request.Request(f"{SOURCE.rest}/v1/tables/t/bulk-load", body, headers))
    assert refusal.value.code == 400 and b"A staged file's name" in refusal.value.read()
