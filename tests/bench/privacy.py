"""Exports with Kerberos and wire privacy, beside ExportSnapshot. They go from one directory of a secure cluster to
another, so that both halves of the way are encrypted."""

from functools import partial

from bench import measure
from bench.exports import MAPPERS, RUNS, SNAPSHOT_TOOL, make_snapshot, two_gigabytes
from bench.measure import hbsh, report, seconds
from harness.lab import DIRECTORY, TARGET, wait_until

COPY = f"{TARGET.hdfs}/copy"


def count_blocks() -> int:
    return sum(1 for _ in (DIRECTORY / "target/data").glob("blocks?/current/*/current/finalized/*/*/*.meta"))


def compare(work: str, traits: str, snapshot: str) -> None:
    TARGET.become(traits)
    measure.run(hbsh("export_snapshot", snapshot, "--to", "target"))
    blocks = count_blocks()

    def clear() -> None:
        TARGET.judge("fs", "-rm", "-r", "-f", COPY)
        # The master's own files come and go meanwhile.
        wait_until(lambda: count_blocks() < blocks + 5)

    def stock(mappers: int) -> None:
        parallel = f"-Dmapreduce.local.map.tasks.maximum={mappers}"
        flags = ["-snapshot", snapshot, "-mappers", mappers, "-copy-to", COPY]
        measure.run(TARGET.command("java", SNAPSHOT_TOOL, parallel, *flags))

    export = partial(measure.run, hbsh("-C", "target", "export_snapshot", snapshot, "--to", COPY))
    seconds(export, 1, clear)
    best, mappers = min((seconds(partial(stock, n), 1, clear), n) for n in MAPPERS["large"])
    report(work, seconds(export, RUNS, clear), best, 2, f"ExportSnapshot, {mappers} mappers")


def run() -> None:
    compare("2 GB with privacy, by AES", "secure", two_gigabytes())
    # Left to itself, the stock client takes 3DES, with which 2 GB would take many minutes.
    compare("250 MB with privacy, without AES", "secure keyed", make_snapshot("medium", 8, 1, 62_000))
    TARGET.become("")
