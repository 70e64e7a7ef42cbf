"""Timing, and the lines of the report."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import lab

WORK = lab.DIRECTORY / "backup"

Words = Sequence[object]


def hbsh(*args: object) -> list[object]:
    return [lab.HBSH, *args]


def run(command: Words, stdin: str = "") -> str:
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
    return done.stdout


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of_others(action: Callable[[], object], before: Callable[[], object]) -> float:
    """How long all cores would need for just what other processes do while the action's programs run."""

    def spent() -> float:
        user, nice, system, _, _, interrupts, soft_interrupts = map(int, Path("/proc/stat").read_text().split()[1:8])
        busy = (user + nice + system + interrupts + soft_interrupts) / os.sysconf("SC_CLK_TCK")
        return busy - processor_seconds_of_children()

    before()
    os.sync()
    started = spent()
    action()
    return (spent() - started) / (os.cpu_count() or 1)


def usage_of(command: Words) -> Usage:
    """The peak memory comes from GNU time, since that of a child of this process would count Python's too."""
    started, spent = time.perf_counter(), processor_seconds_of_children()
    output = run(["time", "-f", "%M", "-o", WORK / "usage", *command])
    elapsed, spent = time.perf_counter() - started, processor_seconds_of_children() - spent
    return Usage(elapsed, spent, int((WORK / "usage").read_text()) * 1024 / 1e6, output)


def seconds(action: Callable[[], object], runs: int, before: Callable[[], object] = lambda: None) -> float:
    """The median of several runs. Each starts with no writes of the one before still on their way to disk."""
    times = []
    for _ in range(runs):
        before()
        os.sync()
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def in_turns(actions: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The median of each action's figures. They take turns, so that a drift in the machine's speed falls on all alike.
    A first round warms the servers."""
    figures = [[action() for action in actions] for _ in range(1 + rounds)]
    return [statistics.median(column) for column in zip(*figures[1:], strict=True)]


def report(work: str, ours: float, theirs: float, target: float, peer: str) -> None:
    ratio = theirs / ours
    verdict = "" if ratio >= target else "  MISSED"
    print(f"{work:44}{ours:9.4f} s{theirs:9.3f} s{ratio:7.2f}x{target:7g}x  {peer}{verdict}", flush=True)


def note(work: str, figure: str) -> None:
    print(f"{work:44}{figure:>11}", flush=True)
