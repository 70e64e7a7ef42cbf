"""A scan through HBase's own REST gateway, beside one plain GET of the same rows from it, and with direct access."""

import urllib.request
from functools import partial

from bench import measure
from bench.measure import hbsh, in_turns, note, report, seconds
from harness.lab import SOURCE

TABLE = "gateway"
ROWS = 100_000
RUNS = 3
URL = f"http://127.0.0.1:{SOURCE.base_port + 81}"


def scan(cluster: str) -> None:
    if f"\n{ROWS} row(s)" not in measure.run(hbsh("-C", cluster, "scan", TABLE)):
        raise RuntimeError(f"The scan through {cluster} lacks rows.")


def get() -> None:
    with urllib.request.urlopen(
        urllib.request.Request(f"{URL}/{TABLE}/*", None, {"Accept": "application/json"})
    ) as reply:
        if reply.read().count(b'"key"') != ROWS:
            raise RuntimeError("The gateway's listing lacks rows.")


def run() -> None:
    measure.run(hbsh("create", TABLE, "f", "--numregions", 8, "--splitalgo", "HexStringSplit"))
    SOURCE.judge("fill", TABLE, 0, ROWS, 50)
    measure.run(hbsh("flush", TABLE))
    SOURCE.ensure("gateway1")
    ways = [partial(scan, URL), partial(get), partial(scan, "source")]
    ours, plain, direct = in_turns([partial(seconds, way, 1) for way in ways], RUNS)
    report(f"scan {ROWS:,} rows: stock gateway", ours, plain, 1, "one GET from the gateway")
    note("  the same scan with direct access", f"{direct:.4f} s")
    SOURCE.stop("gateway1")
    SOURCE.judge("dropAll", TABLE)
