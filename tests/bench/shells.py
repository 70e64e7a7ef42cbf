"""The ways to give a command: typed into a shell that stays open, or as the arguments of a new hbsh."""

import os
import pty
import re
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bench.measure import Words, hbsh, run
from harness.lab import SOURCE

LONGEST_END = 80

type Value = str | int | bool | list[str]


class CommandError(Exception):
    """A shell printed an error, and went on."""


class Call:
    def __init__(self, name: str, *args: Value, **options: Value) -> None:
        self.name, self.args, self.options = name, args, options

    def ruby(self) -> str:
        def spell(value: Value) -> str:
            return str(value).lower() if isinstance(value, bool) else repr(value)

        pairs = [f"{key} => {spell(value)}" for key, value in self.options.items()]
        return f"{self.name} {', '.join([*map(spell, self.args), *pairs])}".strip()

    def argv(self) -> list[str]:
        def spell(value: Value) -> str:
            return ",".join(value) if isinstance(value, list) else str(value)

        flags = [f"--{key.lower().replace('_', '-')}={spell(value)}" for key, value in self.options.items()]
        return [self.name, *map(spell, self.args), *flags]


class Shell:
    """Times each command from the sending of its line to the end of its output, which goes to a terminal."""

    def __init__(self, keyboard: int, screen: int, end: bytes) -> None:
        self.keyboard, self.screen, self.end = keyboard, screen, re.compile(end)

    def read_to(self, end: re.Pattern[bytes]) -> None:
        shown, searched = bytearray(), 0
        while not end.search(shown, searched):
            searched = max(len(shown) - LONGEST_END, 0)
            try:
                shown += os.read(self.screen, 1 << 16)
            except OSError as error:
                raise RuntimeError(f"The shell ended: {shown[-2000:].decode()}") from error
        if b"ERROR: " in shown:
            raise CommandError(shown[shown.index(b"ERROR: ") :].decode().splitlines()[0])

    def seconds(self, call: Call) -> float:
        """Neither shell then prints the command's value."""
        line = f"{call.ruby()}; nil\n".encode()
        started = time.perf_counter()
        os.write(self.keyboard, line)
        self.read_to(self.end)
        return time.perf_counter() - started


@contextmanager
def opened(command: Words, end: bytes, piped: bool) -> Iterator[Shell]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (50, 200))
    stdin = subprocess.PIPE if piped else theirs
    with subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            yield Shell(process.stdin.fileno() if process.stdin else ours, ours, end)
        finally:
            process.kill()
            os.close(ours)


@contextmanager
def prompt(cluster: str) -> Iterator[Shell]:
    command = ["env", "NO_COLOR=1", "TERM=xterm", *hbsh("-C", cluster, "--yes")]
    with opened(command, rb"hbsh:\S+> \Z", piped=False) as shell:
        shell.read_to(shell.end)
        yield shell


@contextmanager
def stock_shell() -> Iterator[tuple[Shell, float]]:
    """Also gives how long it took to start. It reads a pipe, and so is spared the editing of lines. With no -n, it
    outlives an error."""
    started = time.perf_counter()
    with opened(SOURCE.command("shell"), rb"Took [\d.]+ seconds", piped=True) as shell:
        # Its banner ends as a command's output does, and it echoes the lines that it reads.
        os.write(shell.keyboard, b"puts 'ready'.upcase\n")
        shell.read_to(re.compile(b"READY"))
        yield shell, time.perf_counter() - started


def from_argv(call: Call) -> float:
    started = time.perf_counter()
    run(hbsh("--yes", *call.argv()))
    return time.perf_counter() - started
