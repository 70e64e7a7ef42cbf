"""Refreshing a table that a stock client is reading, beside the stock shell's three commands."""

import json
import statistics
from collections.abc import Callable

from bench.measure import hbsh, note, report, run
from harness.lab import SOURCE, TARGET

RUNS = 3
ROWS_PER_REGION = 150


class Refresh:
    """A table on the source and its copy on the target. Each run has a snapshot whose files are all new."""

    def __init__(self, regions: int) -> None:
        self.table, self.rows, self.night = f"refresh{regions}", regions * ROWS_PER_REGION, 0
        splits = ["--numregions", regions, "--splitalgo", "HexStringSplit"]
        run(hbsh("create", self.table, "f", *splits, "--durability", "SKIP_WAL"))
        self.snapshot = self.export()
        run(hbsh("-C", "target", "restore_table", self.snapshot))
        note(f"{regions} regions: locality of a first copy", f"{TARGET.placement(self.table)[0]:.3f}")

    def export(self) -> str:
        self.night += 1
        snapshot = f"{self.table}-{self.night}"
        SOURCE.judge("fill", self.table, 0, self.rows, 4000 + self.night)
        run(hbsh("flush", self.table))
        if self.night > 1:
            SOURCE.judge("compactNow", self.table)
        run(hbsh("snapshot", self.table, snapshot))
        run(hbsh("export_snapshot", snapshot, "--to", "target"))
        return snapshot

    def measure(self, restore: Callable[[str], object]) -> tuple[float, str]:
        """Gives the median of the longest pauses, and a line about the failed reads and the locality."""
        pauses, failures, localities = [], [], []
        for _ in range(RUNS):
            snapshot = self.export()
            TARGET.judge("startTraffic", self.table, self.rows, False)
            restore(snapshot)
            localities.append(TARGET.placement(self.table)[0])
            events = [line.split("\t") for line in TARGET.judge("stopTraffic", self.table)]
            pauses += [float(text) for kind, text in events if kind == "pause"]
            failures.append(sum(kind == "failed" for kind, _ in events))
        return statistics.median(pauses), f"failed reads {failures}, locality {min(localities):.3f}"

    def by_stock_shell(self, snapshot: str) -> None:
        script = f"disable '{self.table}'\nrestore_snapshot '{snapshot}'\nenable '{self.table}'\n"
        run(TARGET.command("shell", "-n"), script)

    def by_hbsh(self, snapshot: str, *flags: str) -> None:
        result = json.loads(run(hbsh("-C", "target", "--json", "--yes", "restore_table", snapshot, *flags)))
        self.closed.append(result["pause_ms"] / 1000)

    def compare(self) -> None:
        ours = {}
        for name, flags in (("restore_table", []), ("ONLINE", ["--online"])):
            self.closed: list[float] = []
            ours[name] = *self.measure(lambda snapshot: self.by_hbsh(snapshot, *flags)), statistics.median(self.closed)  # noqa: B023
        stock, facts = self.measure(self.by_stock_shell)
        print(f"  stock shell: {facts}", flush=True)
        for (name, (pause, facts, closed)), target in zip(ours.items(), (1.5, 3), strict=True):
            report(f"  longest pause, {name}", pause, stock, target, "the stock shell")
            print(f"    {facts}, closed for {closed:.2f} s", flush=True)
        for cluster in (SOURCE, TARGET):
            cluster.judge("dropAll", self.table)


def run_all() -> None:
    for regions in (32, 320):
        Refresh(regions).compare()
