"""compact_tables beside one request for everything, and beside the stock MajorCompactor."""

import subprocess
from collections.abc import Callable
from functools import partial
from statistics import median

from bench.measure import hbsh, in_turns, note, report, run, seconds
from harness.lab import SOURCE

TABLE = "compacted"
REGIONS = 16
ROWS = 64_000
RUNS = 7
STOCK_LIMIT = 20


def write_again() -> None:
    SOURCE.judge("fill", TABLE, 0, ROWS // 8, 4000)
    run(hbsh("flush", TABLE))


def major_compactor() -> float | None:
    """By default it sleeps two minutes after each region, which is turned off here. It hangs when one server runs out
    of regions well before the other, and such a run does not count."""
    tool = ["org.apache.hadoop.hbase.util.compaction.MajorCompactor", "-Dhbase.hfile.compaction.discharger.interval=0"]
    command = SOURCE.command("java", *tool, "-table", TABLE, "-servers", 2, "-sleep", 10)
    try:
        taken = seconds(partial(subprocess.run, command, capture_output=True, timeout=STOCK_LIMIT), 1, write_again)
    except subprocess.TimeoutExpired:
        return None
    if "Compact region" in run(hbsh("--dry-run", "compact_tables", TABLE)):
        raise RuntimeError("MajorCompactor left regions uncompacted")
    return taken


def run_all() -> None:
    """A stock server runs two at a time, as its thread for long compactions takes short ones when idle. MajorCompactor
    can only run one on each."""
    splits = ["--numregions", REGIONS, "--splitalgo", "HexStringSplit"]
    run(hbsh("create", TABLE, "f", *splits, "--durability", "SKIP_WAL"))
    SOURCE.judge("fill", TABLE, 0, ROWS, 4000)
    run(hbsh("flush", TABLE))
    ways: list[Callable[[], object]] = [
        partial(run, hbsh("compact_tables", TABLE, "--per-server", 2)),
        partial(SOURCE.judge, "compactNow", TABLE),
        partial(run, hbsh("compact_tables", TABLE)),
    ]
    by_twos, at_once, by_ones = in_turns([partial(seconds, way, 1, write_again) for way in ways], RUNS)
    report("compact 256 MB in 16 regions, 2 per server", by_twos, at_once, round(1 / 1.15, 2), "one major_compact")
    if finished := list(filter(None, (major_compactor() for _ in range(3)))):
        report("  the same, 1 per server", by_ones, median(finished), 1, f"MajorCompactor, {len(finished)} of 3 runs")
    else:
        note("  MajorCompactor", "hung in every run")
    SOURCE.judge("dropAll", TABLE)
