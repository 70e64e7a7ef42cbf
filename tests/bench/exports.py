"""Exports to and from HDFS, beside ExportSnapshot."""

import json
import shutil
import statistics
from collections.abc import Callable
from functools import partial

from bench.measure import WORK, hbsh, in_turns, note, report, run, seconds, seconds_of_others
from harness.lab import DIRECTORY, SOURCE, TARGET, wait_until

# With small files, the stock tool mostly sleeps while the NameNode closes each one, so more mappers serve it better.
# With 64, its job fails in the lab.
MAPPERS = {"large": (2, 4, 8), "small": (32,)}
RUNS = 3
SNAPSHOT_TOOL = "org.apache.hadoop.hbase.snapshot.ExportSnapshot"


def make_snapshot(table: str, regions: int, flushes: int, rows: int) -> str:
    """Makes a table of random values with a file for each flush of each region, and a snapshot of the same name."""
    if not SOURCE.snapshots(table):
        splits = ["--numregions", regions, "--splitalgo", "HexStringSplit"]
        settings = ["--configuration", "hbase.hstore.blockingStoreFiles=1000", "--durability", "SKIP_WAL"]
        run(hbsh("create", table, "f", *splits, *settings, "--compaction-enabled=false", "--split-enabled=false"))
        for step in range(flushes):
            SOURCE.judge("fill", table, step * rows, rows, 4000)
            run(hbsh("flush", table))
        run(hbsh("snapshot", table, table))
        info = json.loads(run(hbsh("--json", "snapshot_info", table)))
        note(f"({table}: {info['files']} files)", f"{info['bytes'] / 1e9:.2f} GB")
    return table


def two_gigabytes() -> str:
    return make_snapshot("large", regions=32, flushes=2, rows=247_000)


def empty_target() -> None:
    """Waits for the DataNodes to delete the blocks, so that the next run does not pay for it."""
    TARGET.judge("fs", "-rm", "-r", "-f", "/hbase/archive/data", "/hbase/.hbase-snapshot/[^.]*")

    def blocks_left() -> int:
        return sum(1 for _ in (DIRECTORY / "target/data").glob("blocks?/current/*/current/finalized/*/*/*.meta"))

    wait_until(lambda: blocks_left() < 150 and disk_use() < 200 << 20)


def disk_use() -> int:
    return int(run(["sh", "-c", 'du -sb "$1" 2>/dev/null || true', "-", DIRECTORY / "target/data"]).split()[0])


def stock_export(snapshot: str, mappers: int, *flags: str) -> None:
    """Hadoop's local runner takes one mapper at a time unless it is told otherwise."""
    parallel = f"-Dmapreduce.local.map.tasks.maximum={mappers}"
    run(SOURCE.command("java", SNAPSHOT_TOOL, parallel, "-snapshot", snapshot, "-mappers", mappers, *flags))


def try_mappers(snapshot: str, flags: list[str], before: Callable[[], object]) -> tuple[float, int]:
    """The best time, and how many mappers gave it."""
    return min((seconds(partial(stock_export, snapshot, n, *flags), 1, before), n) for n in MAPPERS[snapshot])


def best_stock(snapshot: str, flags: list[str], before: Callable[[], object]) -> tuple[float, str]:
    best, mappers = try_mappers(snapshot, flags, before)
    return best, f"ExportSnapshot, {mappers} mappers"


def compare(
    work: str, target: float, snapshot: str, ours: list[str], theirs: list[str], before: Callable[[], object]
) -> None:
    export = partial(run, hbsh("export_snapshot", snapshot, *ours))
    # The first run only warms the servers' compilers, for both tools alike.
    seconds(export, 1, before)
    stock, peer = best_stock(snapshot, theirs, before)
    report(work, seconds(export, RUNS, before), stock, target, peer)


def large() -> None:
    snapshot, to_target = two_gigabytes(), ["-copy-to", TARGET.root]
    # The machine's speed drifts by more than this target's margin, so here the two take turns.
    _, mappers = try_mappers(snapshot, to_target, empty_target)
    rivals = (
        partial(run, hbsh("export_snapshot", snapshot, "--to", "target")),
        partial(stock_export, snapshot, mappers, *to_target),
    )
    ours, theirs = in_turns([partial(seconds, each, 1, empty_target) for each in rivals], 5)
    report("2 GB, HDFS to HDFS", ours, theirs, 4, f"ExportSnapshot, {mappers} mappers")
    servers = statistics.median(seconds_of_others(rivals[0], empty_target) for _ in range(RUNS))
    note("  the servers' processor time alone, per core", f"{servers:.4f} s")
    through_rest = partial(run, hbsh("-C", "source-rest", "export_snapshot", snapshot, "--to", "target-rest"))
    note("  the same through hbsh serve", f"{seconds(through_rest, RUNS, empty_target):.4f} s")
    note(
        "  reading it from HDFS alone",
        f"{seconds(partial(run, hbsh('verify_snapshot', snapshot, '--deep')), RUNS):.4f} s",
    )
    disk = ["dd", "if=/dev/zero", f"of={WORK}/zeros", "bs=1M", "count=1908", "conv=fsync"]
    note("  writing 2 GB to the disk alone, synced", f"{seconds(partial(run, disk), 1):.4f} s")
    (WORK / "zeros").unlink()
    compare(
        "the same again, with nothing new", 20, snapshot, ["--to", "target"], [*to_target, "-overwrite"], lambda: None
    )


def small() -> None:
    snapshot = make_snapshot("small", regions=50, flushes=50, rows=500)
    compare("2,500 small files", 4, snapshot, ["--to", "target"], ["-copy-to", TARGET.root], empty_target)


def local() -> None:
    snapshot, url = two_gigabytes(), f"file://{WORK}/local"
    # ExportSnapshot cannot compare checksums between two kinds of file system.
    unchecked = "-no-checksum-verify"
    clear = partial(shutil.rmtree, WORK / "local", ignore_errors=True)
    compare("2 GB, HDFS to a local directory", 2, snapshot, ["--to", url], ["-copy-to", url, unchecked], clear)
    back = ["-copy-from", url, "-copy-to", TARGET.root, unchecked]
    compare("2 GB, a local directory to HDFS", 2, snapshot, ["--from", url, "--to", "target"], back, empty_target)
    clear()
