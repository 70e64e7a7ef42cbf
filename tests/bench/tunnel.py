"""Exports through an SSH gateway. Hadoop cannot read a block through `ssh -D`, so the peer is what operators do:
ExportSnapshot on the gateway, and rsync between there and here."""

import shutil
from collections.abc import Callable
from functools import partial

from bench import measure
from bench.exports import RUNS, best_stock, empty_target, two_gigabytes
from bench.measure import WORK, note, report, seconds
from bench.sftp import hbsh_with, rsync
from harness import lab
from harness.lab import SOURCE, TARGET


def compare(work: str, snapshot: str, source: str, target: str, clear: Callable[[], object], carrying: float) -> None:
    hbsh = hbsh_with(f"[cluster source]\nssh = 127.0.0.1:{lab.FIRST_PORT + 222}")
    export = partial(measure.run, [*hbsh, "export_snapshot", snapshot, "--from", source, "--to", target])
    seconds(export, 1, clear)
    stock, peer = best_stock(snapshot, ["-copy-from", source, "-copy-to", target, "-no-checksum-verify"], clear)
    report(work, seconds(export, RUNS, clear), stock + carrying, 1, f"{peer}, and rsync")


def run() -> None:
    snapshot, near = two_gigabytes(), f"file://{WORK}/near"
    clear_near, clear_far = (partial(shutil.rmtree, WORK / name, ignore_errors=True) for name in ("near", "far"))
    measure.run(measure.hbsh("export_snapshot", snapshot, "--to", near))
    carrying = seconds(partial(measure.run, rsync(lab.FIRST_PORT + 222)), RUNS, clear_far)
    clear_far()
    compare("2 GB through a gateway, from HDFS", snapshot, SOURCE.root, near, clear_near, carrying)
    compare("2 GB through a gateway, to HDFS", snapshot, near, TARGET.root, empty_target, carrying)
    note("  rsync's part of each", f"{carrying:.4f} s")
    clear_near()
