"""The lab script's clusters, as objects."""

import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
SCRIPT = TOP / "tests/lab/lab"
HBSH = Path(os.environ.get("HBSH", TOP / "build/hbsh")).resolve()
# Each of pytest's workers has a lab of its own.
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
DIRECTORY = Path(f"{os.environ.get('LAB_DIR', TOP / 'build/lab')}{WORKER or ''}").resolve()
FIRST_PORT = int(os.environ.get("LAB_PORT", "25000")) + 300 * WORKER
os.environ |= {"LAB_DIR": str(DIRECTORY), "LAB_PORT": str(FIRST_PORT)}
CONFIG = DIRECTORY / "hbsh.conf"


class JudgeError(Exception):
    """The stock client failed."""


def is_running(pid: int) -> bool:
    """One that has ended, but that nobody has waited for, has no arguments."""
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


class Cluster:
    def __init__(self, name: str, base_port: int) -> None:
        self.name = name
        self.base_port = base_port
        self.conf = DIRECTORY / name / "conf"
        self.hdfs = f"hdfs://localhost:{base_port + 10}"
        self.root = f"{self.hdfs}/hbase"
        self.rest = f"http://127.0.0.1:{base_port + 80}"

    def judge(self, *words: object) -> list[str]:
        """Calls a method of the stock client's checks, and gives the lines of its result."""
        token = (DIRECTORY / "token").read_text().strip()
        with socket.create_connection(("127.0.0.1", self.base_port + 90), timeout=900) as connection:
            connection.sendall(("\t".join([token, *map(str, words)]) + "\n").encode())
            verdict, *lines = connection.makefile(encoding="utf-8").read().splitlines()
        if verdict != "ok":
            raise JudgeError("\n".join(lines[:8]))
        return lines

    def digest(self, table: str, *families: str) -> str:
        return self.judge("digest", table, *families)[0]

    def state(self, table: str) -> str:
        return self.judge("state", table)[0]

    def snapshots(self, containing: str) -> dict[str, list[str]]:
        """Maps each name to the snapshot's table, type and TTL."""
        rows = [line.split("\t") for line in self.judge("snapshots")]
        return {name: rest for name, *rest in rows if containing in name}

    def files(self, directory: str) -> dict[str, int]:
        """Maps the path of each file below the directory to its size."""
        rows = [line.split("\t") for line in self.judge("files", directory)]
        return {path: int(size) for path, size, *_ in rows if size != "dir"}

    def placement(self, table: str) -> tuple[float, list[int]]:
        """The table's locality, and how many regions each of the two hosts has."""
        rows = [line.split("\t") for line in self.judge("placement", table)]
        counts = [sum(host == f"127.0.0.1{number}" for _, host, *_ in rows) for number in (1, 2)]
        return sum(int(row[3]) for row in rows) / sum(int(row[2]) for row in rows), counts

    def command(self, verb: str, *args: object) -> list[str]:
        return [str(SCRIPT), verb, self.name, *map(str, args)]

    def stop(self, daemon: str) -> None:
        subprocess.run(self.command("stop", daemon), check=True)

    def start(self, *daemons: str) -> None:
        subprocess.run(self.command("start", *daemons), check=True)

    def runs(self, daemon: str) -> bool:
        return (DIRECTORY / "pid" / f"{self.name}-{daemon}").exists()

    def ensure(self, daemon: str) -> None:
        if not self.runs(daemon):
            self.start(daemon)

    def traits(self) -> str:
        path = DIRECTORY / self.name / "traits"
        return path.read_text().strip() if path.exists() else ""

    def become(self, traits: str) -> None:
        """Starts afresh, unless it has just these traits already."""
        if traits != self.traits():
            subprocess.run(self.command("rebuild", *traits.split()), check=True)

    def revive(self) -> list[str]:
        """Starts the daemons that have died, and gives what each last logged as an error."""
        reports, dead = [], []
        for path in (DIRECTORY / "pid").glob(f"{self.name}-*"):
            if not is_running(int(path.read_text())):
                log = (DIRECTORY / "log" / f"{path.name}.log").read_text(errors="replace")
                errors = re.findall(r"(?m)^.* (?:ERROR|FATAL) .*(?:\n[^\d\n].*){0,8}", log)
                causes = [text for text in errors if "ABORTING" in text][:1] or errors[-2:]
                reports.append("\n".join([f"{path.name} died.", *causes, log[-500:]]))
                dead.append(path.name.removeprefix(f"{self.name}-"))
        if dead:
            self.start(*dead)
        return reports

    @contextmanager
    def without(self, daemon: str) -> Iterator[None]:
        self.stop(daemon)
        try:
            yield
        finally:
            self.start(daemon)


SOURCE = Cluster("source", FIRST_PORT)
TARGET = Cluster("target", FIRST_PORT + 100)


def sftp_url(path: Path) -> str:
    return (DIRECTORY / "ssh/url").read_text().strip() + str(path)


@contextmanager
def running(profile: str) -> Iterator[None]:
    """Starts the lab and stops it afterwards. With LAB_REUSE set, uses one that is up already."""
    if os.environ.get("LAB_REUSE"):
        yield
        return
    try:
        subprocess.run([SCRIPT, "up", HBSH], check=True, env={**os.environ, "LAB_PROFILE": profile})
        yield
    finally:
        subprocess.run([SCRIPT, "down"], check=True)


def wait_until(condition: Callable[[], object], seconds: float = 180) -> None:
    """The default allows for a master whose cleaner rests for a minute after a failed snapshot."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {seconds} s")
        time.sleep(0.05)
