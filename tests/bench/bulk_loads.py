"""bulk_load beside the stock tool, on the HFiles that stock ImportTsv wrote for the table's regions."""

import json
from functools import partial

from bench import imports, measure
from bench.imports import DIRECTORY, TABLE
from bench.measure import WORK, hbsh, report, seconds
from harness.lab import SOURCE

KEPT = f"{SOURCE.hdfs}{DIRECTORY}/kept"
GIVEN = f"{SOURCE.hdfs}{DIRECTORY}/out"
INPUTS = [(20_000, "NONE"), (2_000_000, "NONE"), (2_000_000, "GZ")]
RUNS = 3


def write_files(rows: int, codec: str) -> None:
    path = WORK / "rows.tsv"
    imports.write_rows(path, rows)
    imports.start_afresh(codec)
    SOURCE.judge("fs", "-rm", "-r", "-f", KEPT)
    settings = [f"-Dimporttsv.columns={imports.LISTED}", f"-Dimporttsv.bulk.output={KEPT}"]
    tool = "org.apache.hadoop.hbase.mapreduce.ImportTsv"
    measure.run(SOURCE.command("java", tool, *settings, f"-Dhbase.fs.tmp.dir={DIRECTORY}/tmp", TABLE, f"file://{path}"))
    path.unlink()


def start_afresh(codec: str) -> None:
    imports.start_afresh(codec)
    SOURCE.judge("fs", "-cp", KEPT, GIVEN)


def time_load(command: measure.Words, rows: int, codec: str) -> float:
    taken = seconds(partial(measure.run, command), RUNS, partial(start_afresh, codec))
    if json.loads(measure.run(hbsh("--json", "count", TABLE))) != rows:
        raise RuntimeError(f"{command} did not load every row")
    return taken


def run() -> None:
    for rows, codec in INPUTS:
        write_files(rows, codec)
        for moves in (True, False):
            copies = f"-Dalways.copy.files={str(not moves).lower()}"
            stock = SOURCE.command("java", "org.apache.hadoop.hbase.tool.BulkLoadHFilesTool", copies, GIVEN, TABLE)
            ours = hbsh("bulk_load", GIVEN, TABLE, *["--move"] * moves)
            work = f"bulk_load {rows:,} rows, {codec}, {'moved' if moves else 'kept'}"
            peer = "BulkLoadHFilesTool" + ("" if moves else " with always.copy.files")
            report(work, time_load(ours, rows, codec), time_load(stock, rows, codec), 1, peer)
    SOURCE.judge("fs", "-rm", "-r", "-f", DIRECTORY)
    SOURCE.judge("dropAll", TABLE)
