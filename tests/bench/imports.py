"""import_table beside stock ImportTsv and its bulk load, and then at ten times the input."""

import json
import math
import random
from functools import partial
from pathlib import Path

from bench import measure
from bench.measure import WORK, hbsh, note, report, seconds
from harness.lab import SOURCE

TABLE = "imported"
DIRECTORY = "/imported"
REGIONS = 8
ROWS = 2_000_000
COLUMNS = ("f:customer", "f:day", "f:total", "f:note")
LISTED = ",".join(["HBASE_ROW_KEY", *COLUMNS])
MEMORY_CAP = 512e6
TASKS = 2
RUNS = 3


def write_rows(path: Path, rows: int) -> None:
    """About 130 bytes each, with keys in no order."""
    chance = random.Random(1)
    words = [chance.randbytes(chance.randint(2, 5)).hex() for _ in range(5000)]
    notes = [" ".join(chance.choices(words, k=10)) for _ in range(100_003)]
    with path.open("w") as file:
        for row in range(rows):
            spread = row * 2654435761 % 2**32
            day = f"2027-{row % 12 + 1:02}-{row % 28 + 1:02}"
            file.write(
                f"{spread:08x}-{row}\t{spread % 999983}\t{day}\t{spread % 99991 / 100}\t{notes[row % 100_003]}\n"
            )


def start_afresh(codec: str) -> None:
    SOURCE.judge("dropAll", TABLE)
    SOURCE.judge("fs", "-rm", "-r", "-f", f"{DIRECTORY}/out")
    splits = f"{{NUMREGIONS => {REGIONS}, SPLITALGO => 'HexStringSplit'}}"
    measure.run(hbsh("-e", f"create '{TABLE}', {{NAME => 'f', COMPRESSION => '{codec}'}}, {splits}"))


def import_rows(source: object, rows: int) -> None:
    command = hbsh("--json", "import_table", TABLE, source, "--columns", LISTED, "--temp-dir", WORK)
    result = measure.run(["time", "-f", "%M", "-o", WORK / "usage", *command])
    if json.loads(result)["cells"] != rows * len(COLUMNS):
        raise RuntimeError(f"The import lacks cells: {result}")


def import_by_stock(source: str) -> None:
    """Hadoop's local runner takes one task at a time unless it is told otherwise."""
    out = f"{SOURCE.hdfs}{DIRECTORY}/out"
    settings = [f"-Dmapreduce.local.{kind}.tasks.maximum={TASKS}" for kind in ("map", "reduce")]
    settings += [
        f"-Dimporttsv.columns={LISTED}",
        f"-Dimporttsv.bulk.output={out}",
        f"-Dhbase.fs.tmp.dir={DIRECTORY}/tmp",
    ]
    measure.run(SOURCE.command("java", "org.apache.hadoop.hbase.mapreduce.ImportTsv", *settings, TABLE, source))
    measure.run(SOURCE.command("java", "org.apache.hadoop.hbase.tool.BulkLoadHFilesTool", out, TABLE))


def compare(path: Path) -> None:
    """Both read the same file in HDFS."""
    source = f"{SOURCE.hdfs}{DIRECTORY}/rows.tsv"
    SOURCE.judge("fs", "-mkdir", "-p", DIRECTORY)
    SOURCE.judge("fs", "-put", "-f", f"file://{path}", source)
    for codec in ("NONE", "GZ"):
        stock = seconds(partial(import_by_stock, source), 1, partial(start_afresh, codec))
        if json.loads(measure.run(hbsh("--json", "count", TABLE))) != ROWS:
            raise RuntimeError("ImportTsv did not load every row")
        ours = seconds(partial(import_rows, source, ROWS), RUNS, partial(start_afresh, codec))
        report(f"import {ROWS:,} rows, {codec}", ours, stock, 4, "ImportTsv and its bulk load")
    SOURCE.judge("fs", "-rm", "-r", "-f", DIRECTORY)


def scale(path: Path) -> None:
    small = seconds(partial(import_rows, path, ROWS), RUNS, partial(start_afresh, "SNAPPY"))
    write_rows(path, 10 * ROWS)
    large = seconds(partial(import_rows, path, 10 * ROWS), 1, partial(start_afresh, "SNAPPY"))
    allowed = 10 * math.log(10 * ROWS) / math.log(ROWS)
    peak = int((WORK / "usage").read_text()) * 1024
    work = f"import {10 * ROWS:,} rows"
    verdict = "" if large / small <= allowed else "  MISSED"
    note(f"{work}: time", f"{large:.1f} s, {large / small:.1f} times a tenth's (n log n: {allowed:.1f}){verdict}")
    verdict = "" if peak < MEMORY_CAP else "  MISSED"
    note(f"{work}: peak memory", f"{peak / 1e6:.0f} MB (target: under {MEMORY_CAP / 1e6:.0f} MB){verdict}")


def run() -> None:
    path = WORK / "rows.tsv"
    write_rows(path, ROWS)
    compare(path)
    scale(path)
    path.unlink()
    SOURCE.judge("dropAll", TABLE)
