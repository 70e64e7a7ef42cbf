"""Exports to and from the lab's S3 server, beside ExportSnapshot with hadoop-aws."""

import os
import shutil
from collections.abc import Callable
from functools import partial

from bench import measure
from bench.exports import MAPPERS, RUNS, two_gigabytes
from bench.measure import WORK, hbsh, note, report, seconds
from bench.memory import write_snapshot
from harness import s3
from harness.lab import SOURCE

URL = s3.Place("bench").url
# What the stock tool does best with: no rename of the manifest, and parts in memory rather than on disk.
TUNING = ["-Dsnapshot.export.skip.tmp=true", "-Dfs.s3a.fast.upload.buffer=bytebuffer"]


def remove_server() -> None:
    """It gives back the space of deleted objects only much later."""
    if SOURCE.runs("s3"):
        SOURCE.stop("s3")
    shutil.rmtree(s3.DATA, ignore_errors=True)


def empty_bucket() -> None:
    remove_server()
    s3.start()


def compare(work: str, snapshot: str, origin: str, to: str, before: Callable[[], object]) -> None:
    def stock(mappers: int) -> None:
        parallel = f"-Dmapreduce.local.map.tasks.maximum={mappers}"
        places = ["-copy-from", origin, "-copy-to", to, "-no-checksum-verify"]
        s3.stock_export(WORK, parallel, *TUNING, "-snapshot", snapshot, "-mappers", mappers, *places)

    best, mappers = min((seconds(partial(stock, n), 1, before), n) for n in MAPPERS["large"])
    ours = partial(measure.run, hbsh("export_snapshot", snapshot, "--from", origin, "--to", to))
    report(work, seconds(ours, RUNS, before), best, 1, f"ExportSnapshot, {mappers} mappers")


def peak_memory(work: str, files: int, size: int) -> None:
    empty_bucket()
    write_snapshot(WORK / "near", 1, files, size)
    export = hbsh("export_snapshot", "s", "--from", f"file://{WORK}/near", "--to", URL, "--workers", 64)
    measure.run(["time", "-f", "%M", "-o", WORK / "usage", *export])
    note(f"peak memory, {work}", f"{int((WORK / 'usage').read_text()) * 1024 / 1e6:.0f} MB (target: under 200 MB)")
    shutil.rmtree(WORK / "near")


def run() -> None:
    snapshot = two_gigabytes()
    no_files = {"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ |= s3.VARIABLES | no_files
    clear = partial(shutil.rmtree, WORK / "far", ignore_errors=True)
    compare("2 GB, HDFS to S3", snapshot, SOURCE.root, URL, empty_bucket)
    compare("2 GB, S3 to a local directory", snapshot, URL, f"file://{WORK}/far", clear)
    clear()
    peak_memory("one file of 5 GiB to S3", 1, 5 << 30)
    peak_memory("64 workers to S3", 128, 20 << 20)
    remove_server()
