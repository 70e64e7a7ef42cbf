"""count and scan beside the stock shell's, each by the time that it reports, which leaves the shell's start out."""

import re
import statistics
import subprocess

from bench.measure import WORK, hbsh, report, run
from harness.lab import SOURCE

TABLE = "read"
REGIONS = 8
ROWS = 500_000
SCANNED_ROWS = 100_000
RUNS = 3

WORKS = {
    f"count {ROWS:,} rows": (f"count '{TABLE}'", ROWS, 5),
    f"scan {SCANNED_ROWS:,} rows": (f"scan '{TABLE}', LIMIT => {SCANNED_ROWS}", SCANNED_ROWS, 10),
}


def times_taken(shell: list[object]) -> list[float]:
    """The median for each work, after a first run that warms the JVMs. The text goes to a file."""
    script = "".join(f"{command}\n" * (1 + RUNS) for command, _, _ in WORKS.values())
    with (WORK / "reads.txt").open("w+") as out:
        subprocess.run(list(map(str, shell)), input=script, stdout=out, text=True, check=True)
        out.seek(0)
        found = re.findall(r"^(\d+) row\(s\)\nTook ([\d.]+) seconds", out.read(), re.MULTILINE)
    (WORK / "reads.txt").unlink()
    if [int(rows) for rows, _ in found] != [rows for _, rows, _ in WORKS.values() for _ in range(1 + RUNS)]:
        raise RuntimeError(f"{shell} did not read every row: {found}")
    seconds = [float(taken) for _, taken in found]
    return [statistics.median(seconds[first + 1 : first + 1 + RUNS]) for first in range(0, len(seconds), 1 + RUNS)]


def run_all() -> None:
    splits = ["--numregions", REGIONS, "--splitalgo", "HexStringSplit"]
    run(hbsh("create", TABLE, "f", *splits, "--durability", "SKIP_WAL"))
    SOURCE.judge("fill", TABLE, 0, ROWS, 50)
    run(hbsh("flush", TABLE))
    stock = times_taken([*SOURCE.command("shell", "-n")])
    for way, cluster in {"direct": "source", "REST": "source-rest"}.items():
        ours = times_taken(hbsh("-C", cluster, "-n"))
        for (work, (_, _, target)), mine, theirs in zip(WORKS.items(), ours, stock, strict=True):
            report(f"{work}: {way}", mine, theirs, target, "hbase shell")
    SOURCE.judge("dropAll", TABLE)
