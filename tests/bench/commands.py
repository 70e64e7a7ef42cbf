"""Every command group at the prompt, from argv and through REST, beside one warm session of the stock shell.

From argv, hbsh's time has its start in it, so there the stock shell's start is added to the stock command's time."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from bench import shells
from bench.measure import note, report
from bench.repertoire import INPUTS, Input, Round
from bench.shells import Call
from harness.lab import DIRECTORY, SOURCE

FIGURES = DIRECTORY / "log/commands.tsv"
STOCK = "stock"
MOST_TURNS = 40
LEAST_TURNS = 2
SECONDS_FOR_MORE_TURNS = 1.2

type Ways = dict[str, Callable[[Call], float]]


@dataclass(frozen=True)
class Timing:
    work: str
    best: dict[str, float]  # by way


def time_round(calls: Round, ways: Ways, size: str) -> list[Timing]:
    """The ways take turns, and each counts with its best time, which leaves out the JVMs' warming."""
    timings = [Timing(f"{call.name}, {size}", defaultdict(lambda: inf)) for call in calls]
    started = time.monotonic()
    for turn in range(MOST_TURNS):
        if turn >= LEAST_TURNS and time.monotonic() - started > SECONDS_FOR_MORE_TURNS:
            break
        for way, seconds in ways.items():
            for call, timing in zip(calls, timings, strict=True):
                timing.best[way] = min(timing.best[way], seconds(call))
    with FIGURES.open("a") as figures:
        for call, timing in zip(calls, timings, strict=True):
            print(
                size,
                call.ruby()[:80],
                *(f"{way} {taken:.5f}" for way, taken in timing.best.items()),
                sep="\t",
                file=figures,
            )
    return timings


def time_groups(
    rounds_of: Callable[[Input], dict[str, list[Round]]], ways: Ways, into: dict[str, list[Timing]], given: Input
) -> None:
    for group, rounds in rounds_of(given).items():
        for calls in rounds:
            into[group] += time_round(calls, ways, given.size)


def tolerant(stock: shells.Shell, failures: dict[str, str]) -> Callable[[Call], float]:
    """The stock shell is older than the servers, and cannot list a procedure of a kind that it does not know."""

    def seconds(call: Call) -> float:
        try:
            return stock.seconds(call)
        except shells.CommandError as error:
            if call.name != "list_procedures":
                raise
            failures[call.name] = str(error)
            return inf

    return seconds


def report_worst(group: str, way: str, timings: list[Timing], stock_start: float) -> None:
    added = stock_start if way == "argv" else 0
    worst = min(timings, key=lambda timing: (timing.best[STOCK] + added) / timing.best[way])
    report(f"{group}: {way}", worst.best[way], worst.best[STOCK] + added, 1, worst.work)


def note_slowest(group: str, way: str, timings: list[Timing]) -> None:
    slowest = max(timings, key=lambda timing: timing.best[way])
    note(f"{group}: {way}", f"{slowest.best[way]:9.4f} s, with no peer: {slowest.work}")


def compare() -> None:
    FIGURES.write_text("")
    paired: dict[str, list[Timing]] = defaultdict(list)
    unpaired: dict[str, list[Timing]] = defaultdict(list)
    failures: dict[str, str] = {}
    with (
        shells.prompt("source") as direct,
        shells.prompt("source-rest") as rest,
        shells.stock_shell() as (stock, stock_start),
    ):
        ours: Ways = {"prompt": direct.seconds, "argv": shells.from_argv, "REST": rest.seconds}
        both = {**ours, STOCK: tolerant(stock, failures)}
        procedures = time_round([Call("list_procedures")], both, "new cluster")
        for given in INPUTS:
            given.make()
            time_groups(Input.stock_rounds, both, paired, given)
            time_groups(Input.own_rounds, ours, unpaired, given)
            given.remove()
    paired["procedures"] += procedures
    for group, timings in paired.items():
        for way in ours:
            report_worst(group, way, timings, stock_start)
    for group, timings in unpaired.items():
        for way in ours:
            note_slowest(group, way, timings)
    for name, message in failures.items():
        print(f"  Where the stock shell's {name} failed, it is left out: {message}")
    print(f"  Each line has its group's worst command. All are in {FIGURES}.", flush=True)


def run() -> None:
    SOURCE.become("governed")
    compare()
    SOURCE.become("")
