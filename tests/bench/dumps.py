"""dump_table beside the stock Export job. Both scan the live table, and write to HDFS."""

import json
from functools import partial

from bench import measure
from bench.measure import hbsh, note, report, seconds
from harness.lab import SOURCE

TABLE = "dumped"
DIRECTORY = "/dumped"
REGIONS = 8
ROWS = 1_000_000
FAMILIES = ("a", "b", "c", "d")
VALUE_SIZE = 25
MAPPERS = (2, 8)
RUNS = 3
EXPORT_JOB = "org.apache.hadoop.hbase.mapreduce.Export"


def clear() -> None:
    SOURCE.judge("fs", "-rm", "-r", "-f", DIRECTORY)


def dump(form: str) -> None:
    result = measure.run(hbsh("--json", "dump_table", TABLE, "--to", f"{SOURCE.hdfs}{DIRECTORY}/rows.{form}"))
    if json.loads(result)["cells"] != ROWS * len(FAMILIES):
        raise RuntimeError(f"The dump lacks cells: {result}")


def export(mappers: int) -> None:
    """Hadoop's local runner takes one mapper at a time unless it is told otherwise."""
    parallel = f"-Dmapreduce.local.map.tasks.maximum={mappers}"
    measure.run(SOURCE.command("java", EXPORT_JOB, parallel, TABLE, SOURCE.hdfs + DIRECTORY))


def run() -> None:
    """The values are random bytes, which cost a dump the most: it writes more than half of them as escapes."""
    splits = ["--numregions", REGIONS, "--splitalgo", "HexStringSplit"]
    measure.run(hbsh("create", TABLE, *FAMILIES, *splits, "--durability", "SKIP_WAL"))
    SOURCE.judge("fill", TABLE, 0, ROWS, VALUE_SIZE)
    measure.run(hbsh("flush", TABLE))
    dump("csv")
    stock, mappers = min((seconds(partial(export, count), 1, clear), count) for count in MAPPERS)
    note("(Export's files)", f"{sum(SOURCE.files(DIRECTORY).values()) / 1e6:.0f} MB")
    for form in ("csv", "tsv", "jsonl"):
        ours = seconds(partial(dump, form), RUNS, clear)
        report(f"dump {ROWS:,} rows as {form}", ours, stock, 2, f"Export, {mappers} mappers")
    clear()
    SOURCE.judge("dropAll", TABLE)
