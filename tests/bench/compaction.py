"""compact_tables beside one request for everything, and beside the stock MajorCompactor."""

from functools import partial

from bench.measure import hbsh, note, report, run, seconds
from harness.lab import SOURCE

TABLE = "compacted"
REGIONS = 16
ROWS = 64_000
RUNS = 3
STOCK_LIMIT = 120


def write_again() -> None:
    SOURCE.judge("fill", TABLE, 0, ROWS // 8, 4000)
    run(hbsh("flush", TABLE))


def run_all() -> None:
    """A stock server runs one such compaction at a time, so PER_SERVER is 1 and MajorCompactor gets both servers."""
    splits = ["--numregions", REGIONS, "--splitalgo", "HexStringSplit"]
    run(hbsh("create", TABLE, "f", *splits, "--durability", "SKIP_WAL"))
    SOURCE.judge("fill", TABLE, 0, ROWS, 4000)
    run(hbsh("flush", TABLE))
    at_once = partial(SOURCE.judge, "compactNow", TABLE)
    seconds(at_once, 1, write_again)
    stock = ["org.apache.hadoop.hbase.util.compaction.MajorCompactor", "-table", TABLE, "-servers", 2, "-sleep", 100]
    theirs = seconds(at_once, RUNS, write_again)
    ours = seconds(partial(run, hbsh("compact_tables", TABLE)), RUNS, write_again)
    report("compact 256 MB in 16 regions", ours, theirs, round(1 / 1.15, 2), "one major_compact")
    limited = ["sh", "-c", f'timeout {STOCK_LIMIT} "$@" || test $? = 124', "-", *SOURCE.command("java", *stock)]
    taken = seconds(partial(run, limited), 1, write_again)
    if taken < STOCK_LIMIT:
        report("  the same", ours, taken, 1, "MajorCompactor")
    else:
        note("  MajorCompactor", f"did not finish in {STOCK_LIMIT} s")
    SOURCE.judge("dropAll", TABLE)
