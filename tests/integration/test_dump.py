"""dump_table and hive_ddl. Python's csv and json read the dumps, and the stock client says what the table holds."""

import csv
import gzip
import io
import json
import re
import signal

import pytest
from support import make_table

from harness import s3
from harness.lab import SOURCE, wait_until

FORMATS = ["csv", "tsv", "jsonl"]
AWKWARD = [
    *(
        b"",
        b" ",
        b"007",
        b"-5",
        b"C:\\temp",
        b"\\N",
        b"\\x41",
        b"\\",
        b'say "hi", twice',
        b"a\tb\r\nc\n",
        "é😀".encode(),
    ),
    *(b"=1+1", b"'=1+1", b"@x", b"|" * 40, b"-1-1", bytes(range(256))),
]


def unescape(text):
    return re.sub(rb"\\x([0-9A-F]{2})", lambda match: bytes.fromhex(match[1].decode()), text.encode())


def stock_cells(table):
    rows = [line.split("\t") for line in SOURCE.judge("cells", table)]
    return [(unescape(row), unescape(column), unescape(value)) for row, column, _, value in rows]


def read_cells(text, form):
    """The csv module cannot tell an empty cell from an absent one, so for CSV this gives neither."""
    if form == "jsonl":
        rows = [json.loads(line) for line in text.split("\n")[:-1]]
    elif form == "tsv":
        names, *lines = [line.split("\t") for line in text.split("\n")[:-1]]
        rows = [{name: field for name, field in zip(names, line, strict=True) if field != "\\N"} for line in lines]
    else:
        lines = csv.DictReader(io.StringIO(text, newline=""))
        formula = re.compile(r"\A'(?=[' ]*([=@\t\r\n]|[-+](?![\d.]+\Z)|\uff1d))")
        rows = [{name: formula.sub("", field) for name, field in line.items() if field} for line in lines]
    return [
        (unescape(row[":key"]), unescape(name), unescape(value))
        for row in rows
        for name, value in row.items()
        if name != ":key"
    ]


def literal(value):
    return '"' + "".join(f"\\x{byte:02X}" for byte in value) + '"'


def create(hbsh, table, cells):
    """A cell is a row, a column, a value and perhaps a timestamp."""
    puts = [", ".join([f"put '{table}'", *map(literal, cell[:3]), *map(str, cell[3:])]) for cell in cells]
    hbsh.ruby("\n".join([f"create '{table}', 'f', 'g', SPLITS => ['b', 'c']", *puts]), "-n")


def awkward_table(hbsh, table):
    cells = [(b"a%02d" % number, b"f:v", value) for number, value in enumerate(AWKWARD)]
    cells += [(value or b"z", b"g:" + value, b"x") for value in AWKWARD]
    create(hbsh, table, cells)
    return stock_cells(table)


def clones(hbsh, namespace):
    return [name for name in hbsh.json("list_namespace_tables", namespace) if name.startswith("hbsh-clone-")]


def test_any_bytes_are_dumped_exactly(route, name):
    expected = awkward_table(route.source, name)
    for form in FORMATS:
        cells = read_cells(route.source("dump_table", name, "--format", form).out, form)
        assert cells == [cell for cell in expected if cell[2] or form != "csv"]


def test_any_bytes_survive_a_pipe_from_a_dump_to_an_import(direct, name):
    expected = awkward_table(direct.source, name)
    for form in FORMATS:
        direct.source("create", name + form, "f", "g")
        direct.source("import_table", name + form, "-", stdin=direct.source("dump_table", name, "--format", form).out)
        assert stock_cells(name + form) == expected


def test_a_last_row_of_totals_is_mentioned(direct):
    result = direct.source("design_key", "-", "--key", "id", stdin="id,n\na,1\nb,2\nTotal,3\n,\n")
    assert "Line 4 of standard input looks like a row of totals" in result.err


def test_each_format_has_its_own_text(direct, name):
    values = {b"f:absent": None, b"f:empty": b"", b"f:formula": b"=A1", b"f:number": b"-5", b"f:path": b"C:\\temp\xff"}
    create(direct.source, name, [(b"a", b"f:absent", b"1\t2"), *((b"b", *cell) for cell in list(values.items())[1:])])
    header = ":key,f:absent,f:empty,f:formula,f:number,f:path\n"
    result = direct.source("dump_table", name)
    assert result.out == header + 'a,"1\t2",,,,\n' + 'b,,"",\'=A1,-5,C:\\temp\\xFF\n'
    assert f"Dumped 2 row(s) of table {name} to standard output" in result.err
    tsv = direct.source("dump_table", name, "--format", "tsv", "--header=false").out
    assert tsv == "a,1\\x092,\\N,\\N,\\N,\\N\nb,\\N,,=A1,-5,C:\\temp\\xFF\n".replace(",", "\t")
    assert direct.source("dump_table", name, "--format", "jsonl").out.splitlines() == [
        '{":key":"a","f:absent":"1\\t2"}',
        '{":key":"b","f:empty":"","f:formula":"=A1","f:number":"-5","f:path":"C:\\\\temp\\\\xFF"}',
    ]


def test_options_choose_the_cells(direct, name, tmp_path):
    cells = [(b"a", b"f:a", b"1", 1000), (b"a", b"f:ab", b"2", 2000), (b"a", b"f:ac", b"3", 3000)]
    cells += [(b"b", b"f:it's", b"4", 1000), (b"b", b"g:a", b"5", 2000), (b"c\xff", b"g:z", b"6", 86_400_000)]
    create(direct.source, name, cells)

    def dump(*options):
        return direct.source("dump_table", name, *options).out.split()

    assert dump("--columns", "g:z,f:none,f:a") == [":key,g:z,f:none,f:a", "a,,,1", "c\\xFF,6,,"]
    assert dump("--columns", "f:ac,g") == [":key,f:ac,g:a,g:z", "a,3,,", "b,,5,", "c\\xFF,,,6"]
    assert dump("--column-prefix", "a,ab,it'") == [":key,f:a,f:ab,f:ac,f:it's,g:a", "a,1,2,3,,", "b,,,,4,5"]
    assert dump("--column-prefix", "g:a,f:ab") == [":key,f:ab,g:a", "a,2,", "b,,5"]
    assert dump("--since", 2000, "--until", 3000) == [":key,f:ab,g:a", "a,2,", "b,,5"]
    assert dump("--since", "1970-01-02") == [":key,g:z", "c\\xFF,6"]
    assert dump("--since", "1 DAY") == [":key"]
    assert dump("--startrow", "b", "--limit", 1) == [":key,f:it's,g:a", "b,4,5"]
    (tmp_path / "keys").write_bytes(b"\xef\xbb\xbfa\r\n\r\nc\\xFF\r\nnone")
    assert dump("--exclude", tmp_path / "keys") == [":key,f:it's,g:a", "b,4,5"]

    first = direct.source.json("dump_table", name, "--to", tmp_path)
    assert (first["to"], first["rows"], first["cells"]) == (str(tmp_path / f"{name}.csv"), 3, 6)
    direct.source("put", name, "d", "f:new", "7")
    assert dump("--since", first["next_since"]) == [":key,f:new", "d,7"]

    for options, message in [
        (["--columns", "h"], "Unknown column family h! The table has: f, g."),
        (["--since", "yesterday"], "SINCE: 'yesterday' is not a timestamp"),
        (["--exclude", tmp_path / "none"], "No such file"),
        (["--json"], "Name a file with TO"),
    ]:
        result = direct.source("dump_table", name, *options, status=None)
        assert result.status and message in result.err and ":key" not in result.out


def test_regions_and_wide_rows_come_whole_and_in_order(direct, name, tmp_path):
    make_table(direct.source, name, rows=2000, size=8)
    for row in ("1", "9"):
        SOURCE.judge("putWide", name, row, 50, 100_000)
    expected = stock_cells(name)
    direct.source("dump_table", name, "--to", tmp_path / "out.tsv.gz", "--workers", 3)
    assert read_cells(gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode(), "tsv") == expected

    patient, hasty = (
        direct.source.start("dump_table", name, "--format", "jsonl", "--workers", 1, bufsize=0) for _ in "12"
    )
    first = patient.stdout.readline().decode()
    SOURCE.judge("move", name, 0)
    assert read_cells(first + patient.finish().out, "jsonl") == expected
    hasty.stdout.close()
    assert hasty.wait() == 0


def test_a_file_is_replaced_only_by_a_whole_dump(direct, name, tmp_path):
    make_table(direct.source, name, regions=1)
    directory = tmp_path / "out"
    directory.mkdir()
    path = directory / "dump.jsonl"
    path.write_text("old")
    path.chmod(0o640)
    (tmp_path / "link").symlink_to(path)
    assert "Write table" in direct.source("--dry-run", "dump_table", name, "--to", path).out
    direct.source("disable", name)
    assert "disabled" in direct.source.error("dump_table", name, "--to", path)
    assert list(directory.iterdir()) == [path] and path.read_text() == "old"
    direct.source("enable", name)
    direct.source("dump_table", name, "--to", tmp_path / "link", "--format", "jsonl")
    assert read_cells(path.read_text(), "jsonl") == stock_cells(name)
    assert list(directory.iterdir()) == [path] and path.stat().st_mode & 0o777 == 0o640

    for _ in range(2):
        result = direct.source.json("dump_table", name, "--to", f"{SOURCE.hdfs}/{name}/", "--format", "jsonl")
    assert SOURCE.files(f"/{name}") == {f"/{name}/{name}.jsonl": path.stat().st_size}
    SOURCE.judge("fs", "-get", result["to"], tmp_path / "fetched")
    assert (tmp_path / "fetched").read_bytes() == path.read_bytes()
    assert f"LOCATION '{SOURCE.hdfs}/{name}';" in direct.source("hive_ddl", "--dump", result["to"]).out
    SOURCE.judge("fs", "-rm", "-r", f"/{name}")


@pytest.fixture
def snapshot(direct, name):
    """Of a table in a namespace of its own, where the clones are too. Its dump is more than a pipe holds."""
    direct.source("create_namespace", name)
    make_table(direct.source, f"{name}:t", regions=1, size=2000)
    direct.source("snapshot", f"{name}:t", name)
    yield name
    direct.end_processes()
    SOURCE.judge("dropAll", name)
    direct.source("drop_namespace", name)


def test_a_snapshot_is_read_through_a_clone_that_goes(direct, snapshot):
    expected = stock_cells(f"{snapshot}:t")
    SOURCE.judge("deleteRows", f"{snapshot}:t", 0, 100)
    result = direct.source("dump_table", snapshot, "--format", "tsv")
    assert read_cells(result.out, "tsv") == expected and f"of snapshot {snapshot}" in result.err
    assert not clones(direct.source, snapshot)
    assert "is of table" in direct.source.error("dump_table", "other", "--snapshot", snapshot, status=2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_clone_goes_when_the_dump_is_stopped(direct, snapshot, number):
    process = direct.source.start("dump_table", "--snapshot", snapshot, "--format", "jsonl")
    process.stdout.readline()
    (clone,) = clones(direct.source, snapshot)
    process.send_signal(number)
    assert process.finish(None).status != 0
    if number == signal.SIGKILL:
        wait_until(lambda: not clones(direct.source, snapshot))
        (job,) = direct.source.open_jobs(f"{snapshot}:{clone}")
        direct.source("cancel_job", job["id"])
    assert not clones(direct.source, snapshot) and not direct.source.open_jobs(f"{snapshot}:{clone}")


def test_without_a_guard_the_next_dump_drops_the_clone(direct, snapshot, tmp_path):
    hbsh = direct.source.configured(f"[cluster source]\nroot = file://{tmp_path}/none\nstate = {tmp_path}/state")
    process = hbsh.start("dump_table", snapshot, "--format", "jsonl")
    process.stdout.readline()
    process.end()
    assert clones(hbsh, snapshot)
    assert hbsh.json("dump_table", snapshot, "--to", tmp_path)["rows"] == 200
    assert not clones(hbsh, snapshot)


def test_hive_ddl_describes_a_table_and_a_dump(direct, name, tmp_path):
    create(direct.source, name, [(b"a", b"f:Note", b"1"), (b"a", b"f:note", b"2"), (b"b", b"g:it's;", b"3")])
    assert direct.source("hive_ddl", name, "--columns", "f:note,g", "--as", "sales.orders").out == (
        "CREATE EXTERNAL TABLE `sales`.`orders` (\n  `key` STRING,\n  `f_note` STRING,\n  `g` MAP<STRING, STRING>\n)\n"
        "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'\n"
        "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:note,g:')\n"
        f"TBLPROPERTIES ('hbase.table.name' = '{name}');\n"
    )
    assert "':key,f:,g:'" in direct.source.json("hive_ddl", name)["ddl"]
    assert "Hive cannot map 'f:a#b'" in direct.source.error("hive_ddl", name, "--columns", "f:a#b", status=2)
    for form, part in {"csv": "OpenCSVSerde", "tsv": "TERMINATED BY '\\t'", "jsonl": "'g:it\\047s\\073'"}.items():
        direct.source("dump_table", name, "--to", tmp_path / f"orders.{form}")
        ddl = direct.source("hive_ddl", "--dump", tmp_path / f"orders.{form}").out
        assert re.findall(r"\n  `(\w+)`", ddl) == ["key", "f_note", "f_note_3", "g_it_s_"]
        assert part in ddl and f"LOCATION 'file://{tmp_path}'" in ddl


@pytest.mark.matrix
def test_a_dump_goes_to_s3_and_comes_back(direct, name):
    s3.start()
    hbsh, place = direct.source, s3.Place(name)
    hbsh.env |= s3.VARIABLES
    make_table(hbsh, name, regions=1)
    url = hbsh.json("dump_table", name, "--to", f"{place.url}/out/", "--format", "tsv")["to"]
    hbsh("disable", name)
    assert "disabled" in hbsh.error("dump_table", name, "--to", url)
    assert list(place.objects()) == [f"out/{name}.tsv"]
    hbsh("enable", name)
    hbsh("dump_table", name, "--to", url)
    hbsh("create", f"{name}_copy", "f")
    hbsh("import_table", f"{name}_copy", url)
    assert stock_cells(f"{name}_copy") == stock_cells(name)
