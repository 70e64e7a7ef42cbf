"""Start, connect and list."""

import os
import pty
import subprocess
from contextlib import suppress
from functools import partial

from bench import measure
from bench.measure import hbsh, in_turns, report, seconds
from harness import lab


def at_the_prompt() -> None:
    ours, theirs = pty.openpty()
    os.write(ours, b"list\nexit\n")
    subprocess.run([lab.HBSH], stdin=theirs, stdout=theirs, stderr=theirs, check=True)
    os.close(theirs)
    shown = b""
    # A terminal gives its output in pieces, and then an error in place of an end.
    with suppress(OSError):
        while piece := os.read(ours, 1 << 16):
            shown += piece
    os.close(ours)
    if b"row(s)" not in shown:
        raise RuntimeError("the prompt did not list the tables")


def run() -> None:
    ways = {
        "argv": lambda: measure.run(hbsh("list")),
        "stdin": lambda: measure.run(hbsh("-n"), "list\n"),
        "prompt": at_the_prompt,
        "REST": lambda: measure.run(hbsh("-C", "source-rest", "list")),
    }
    stock_shell = partial(seconds, lambda: measure.run(lab.SOURCE.command("shell", "-n"), "list\n"), 1)
    stock, *ours = in_turns([stock_shell, *(partial(seconds, action, 21) for action in ways.values())], 5)
    for way, taken in zip(ways, ours, strict=True):
        report(f"start, connect and list: {way}", taken, stock, 300, "hbase shell")
