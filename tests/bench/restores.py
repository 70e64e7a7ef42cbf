"""Refreshing a table that a stock client is reading, beside the stock shell's three commands."""

import itertools
import statistics
from collections.abc import Callable
from functools import partial

from bench.measure import hbsh, note, report, run
from harness.lab import SOURCE, TARGET

RUNS = 3
WARMING_RUNS = 2
ROWS_PER_REGION = 150


class Refresh:
    """A table on the target, and two snapshots with no file in common that take turns."""

    def __init__(self, regions: int) -> None:
        self.table, self.rows = f"refresh{regions}", regions * ROWS_PER_REGION
        splits = ["--numregions", regions, "--splitalgo", "HexStringSplit"]
        run(hbsh("create", self.table, "f", *splits, "--durability", "SKIP_WAL"))
        first = self.export(1)
        run(hbsh("-C", "target", "restore_table", first))
        note(f"{regions} regions: locality of a first copy", f"{self.locality():.3f}")
        self.snapshots = itertools.cycle([self.export(2), first])
        SOURCE.judge("dropAll", self.table)

    def export(self, night: int) -> str:
        snapshot = f"{self.table}-{night}"
        SOURCE.judge("fill", self.table, 0, self.rows, 4000 + night)
        run(hbsh("flush", self.table))
        if night > 1:
            SOURCE.judge("compactNow", self.table)
        run(hbsh("snapshot", self.table, snapshot))
        run(hbsh("export_snapshot", snapshot, "--to", "target"))
        return snapshot

    def locality(self) -> float:
        return TARGET.placement(self.table)[0]

    def measure(self, restore: Callable[[str], object]) -> tuple[float, str]:
        """Gives the median of the longest pauses, and a line about the failed reads and the locality."""
        pauses, failures, localities = [], [], []
        for _ in range(RUNS):
            TARGET.judge("startTraffic", self.table, self.rows, False)
            restore(next(self.snapshots))
            events = [line.split("\t") for line in TARGET.judge("stopTraffic", self.table)]
            pauses += [float(text) for kind, text in events if kind == "pause"]
            failures.append(sum(kind == "failed" for kind, _ in events))
            localities.append(round(self.locality(), 3))
        rounded = [round(pause, 1) for pause in pauses]
        return statistics.median(pauses), f"pauses {rounded}, failed reads {failures}, locality {localities}"

    def by_stock_shell(self, snapshot: str) -> None:
        script = f"disable '{self.table}'\nrestore_snapshot '{snapshot}'\nenable '{self.table}'\n"
        run(TARGET.command("shell", "-n"), script)

    def by_hbsh(self, online: bool, snapshot: str) -> None:
        run(hbsh("-C", "target", "--yes", "restore_table", snapshot, f"--online={online}"))

    def compare(self) -> None:
        """The stock shell goes last, since it scatters the regions, and so it meets the warmest servers."""
        for _ in range(WARMING_RUNS):
            self.by_hbsh(False, next(self.snapshots))
        ours = [self.measure(partial(self.by_hbsh, online)) for online in (False, True)]
        stock, stock_facts = self.measure(self.by_stock_shell)
        for name, (pause, facts), target in zip(("restore_table", "ONLINE"), ours, (1.5, 3), strict=True):
            report(f"  longest pause, {name}", pause, stock, target, "the stock shell")
            print(f"    {facts}", flush=True)
        print(f"  stock shell: {stock_facts}", flush=True)
        TARGET.judge("dropAll", self.table)


def run_all() -> None:
    for regions in (32, 320):
        Refresh(regions).compare()
