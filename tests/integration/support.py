"""Runs hbsh as a user would, and sets up the tables that many tests need."""

import json
import os
import re
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness import lab
from harness.lab import SOURCE, wait_until

SANITIZER_STATUS = 99
TOKEN = lab.DIRECTORY / "token"
# Arguments of create. Faults.java is the coprocessor that `fault` needs.
FAULTY = "'f', {COPROCESSOR => 'Faults'}"
NO_COMPACTION = "'f', {COMPACTION_ENABLED => false}"
FILE_TRACKER = "CONFIGURATION => {'hbase.store.file-tracker.impl' => 'FILE'}"


@dataclass
class Result:
    status: int
    out: str
    err: str


class Process(subprocess.Popen):
    def finish(self, status=0, stdin=None):
        out, err = self.communicate(stdin, timeout=240)
        result = Result(self.returncode, out.decode(errors="replace"), (err or b"").decode(errors="replace"))
        assert "CRITICAL" not in result.err and result.status != SANITIZER_STATUS, result.err
        assert status is None or result.status == status, result.err
        return result

    def end(self):
        self.kill()
        self.wait()


class Hbsh:
    """hbsh on one cluster, with a home directory of its own and no terminal."""

    def __init__(self, cluster, home, config=lab.CONFIG):
        self.cluster, self.home, self.started = cluster, home, []
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "TZ": "UTC",
            "LANG": "C.UTF-8",
            "HBSH_CONFIG": str(config),
            "HBSH_CLUSTER": cluster,
            "G_SLICE": "always-malloc",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }

    def configured(self, text, cluster=None):
        """The same, with more lines at the end of hbsh.conf. A section that is repeated is added to."""
        path = self.home / f"hbsh-{len(list(self.home.iterdir()))}.conf"
        path.write_text(lab.CONFIG.read_text() + text + "\n")
        other = Hbsh(cluster or self.cluster, self.home, path)
        other.started = self.started
        return other

    def through(self, url, *lines):
        """The same, on a cluster that is reached through this URL with the lab's token."""
        return self.configured(
            "\n".join(["[cluster other]", f"rest = {url}", f"token_file = {TOKEN}", *lines]), "other"
        )

    def with_site(self, settings, *lines):
        """The same, on a cluster whose hbase-site.xml has just these settings."""
        site = self.home / f"site-{len(list(self.home.iterdir()))}"
        site.mkdir()
        pairs = [f"<property><name>{name}</name><value>{value}</value></property>" for name, value in settings.items()]
        (site / "hbase-site.xml").write_text(f"<configuration>{''.join(pairs)}</configuration>")
        return self.configured("\n".join(["[cluster other]", f"conf = {site}", *lines]), "other")

    def with_quorum(self, quorum, *lines):
        return self.with_site({"hbase.zookeeper.quorum": quorum}, *lines)

    def start(self, *args, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.started.append(Process([lab.HBSH, *map(str, args)], env=self.env, **{**pipes, **options}))
        return self.started[-1]

    def __call__(self, *args, status=0, stdin=None):
        return self.start(*args).finish(status, stdin.encode() if isinstance(stdin, str) else stdin)

    def ruby(self, code, *args, status=0):
        return self(*args, "-e", code, status=status)

    def json(self, *args, status=0):
        (line,) = self("--json", *args, status=status).out.splitlines()
        return json.loads(line)

    def error(self, *args, status=1):
        return self.json(*args, status=status)["error"]["message"]

    def open_jobs(self, table, *args):
        return [job for job in self.json("jobs", *args) if job.get("table") == table and not job["ended"]]


@dataclass
class Route:
    source: Hbsh
    target: Hbsh

    def copy(self, table, *args):
        return ("copy_table", table, "--to", self.target.cluster, *args)

    def end_processes(self):
        for process in self.source.started + self.target.started:
            process.kill()
            process.wait()


def quorum_of(cluster):
    return f"localhost:{cluster.base_port + 1}"


def webhdfs_port(cluster):
    return cluster.base_port + 11


def make_table(hbsh, table, rows=200, size=100, regions=4, spec="'f'", cluster=SOURCE):
    splits = f", {{NUMREGIONS => {regions}, SPLITALGO => 'HexStringSplit'}}" if regions > 1 else ""
    hbsh.ruby(f"create '{table}', {spec}{splits}", "-n")
    cluster.judge("fill", table, 0, rows, size)


def filled_keys(rows):
    """Those that make_table writes, in the order in which it does."""
    return [f"{row * 2654435761 % 2**32:08x}-{row}" for row in range(rows)]


def make_snapshot(hbsh, table, **options):
    """Makes a table and a snapshot of the same name, and gives the digest of its cells."""
    make_table(hbsh, table, **options)
    hbsh("snapshot", table, table)
    return SOURCE.digest(table)


def outlast_cleaner(cluster):
    """Returns once the cleaner has taken an unwanted file that is newer than everything else in the archive."""
    path = f"/hbase/archive/data/default/bait/{'0' * 32}/f/{time.monotonic_ns():x}"
    cluster.judge("touch", path)
    wait_until(lambda: cluster.judge("exists", path) == ["false"])


def lasting_digest(cluster, table):
    """Open regions go on reading deleted files, so this lets the cleaner run and reopens the table first."""
    outlast_cleaner(cluster)
    cluster.judge("reopen", table)
    return cluster.digest(table)


def clone_digest(cluster, snapshot):
    clone = f"{snapshot}_clone{time.monotonic_ns() % 10000}"
    outlast_cleaner(cluster)
    cluster.judge("cloneSnapshot", snapshot, clone)
    return cluster.digest(clone)


@contextmanager
def fault(table, kind):
    """See Faults.java. The table needs that coprocessor."""
    path = lab.DIRECTORY / "faults" / f"{table}.{kind}"
    path.touch()
    try:
        yield
    finally:
        path.unlink()


@contextmanager
def in_background(action):
    """Repeats an action on the stock client, which may fail, and gives a list that grows with each success."""
    stop, successes = threading.Event(), []

    def repeat():
        while not stop.wait(0.05):
            with suppress(lab.JudgeError):
                successes.append(action())

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield successes
    finally:
        stop.set()
        thread.join()


@contextmanager
def scripted_peer(reply):
    """Gives the port of a server that sends the reply to whoever connects, and then nothing."""
    connections = []

    def drain(connection):
        with suppress(OSError):
            while connection.recv(1 << 16):
                pass

    def serve():
        with suppress(OSError):
            while True:
                connections.append(listener.accept()[0])
                threading.Thread(target=drain, args=connections[-1:], daemon=True).start()
                connections[-1].sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)
    for connection in connections:
        connection.close()


@contextmanager
def closed_port():
    """Gives a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@dataclass
class Seen:
    """What a stock client met. `sizes` has an item for each change in the sizes of the values that it read."""

    failures: list
    sizes: list
    writes: set


@contextmanager
def traffic(cluster, table, rows=200, writes=True):
    """Keeps a stock client with default settings at work. What it gives is filled in at the end."""
    seen = Seen([], [], set())
    cluster.judge("startTraffic", table, rows, writes)
    try:
        yield seen
    finally:
        events = [line.split("\t") for line in cluster.judge("stopTraffic", table)]
    seen.failures += [text for kind, text in events if kind == "failed"]
    seen.sizes += [json.loads(text) for kind, text in events if kind == "saw"]
    seen.writes |= {text for kind, text in events if kind == "wrote"}


@contextmanager
def compactions_off(cluster):
    cluster.judge("compactionSwitch", "false")
    try:
        yield
    finally:
        cluster.judge("compactionSwitch", "true")


def window_from_now(start, end):
    """Takes seconds, which may be negative."""
    return "-".join(time.strftime("%H:%M:%S", time.gmtime(time.time() + offset)) for offset in (start, end)) + " UTC"


def manages(cluster, *words):
    """Whether the stock client could do it. HBase refuses a split or a merge at many moments."""
    try:
        return cluster.judge(*words) == []
    except lab.JudgeError:
        return False


def cells_but_writes(cluster, table):
    return [line for line in cluster.judge("cells", table) if "\tf:w\t" not in line]


def kept_writes(cluster, table, snapshots):
    """Those of `traffic` that are in the table or in one of the snapshots."""
    kept = {*cluster.judge("writesInSnapshot", snapshot) for snapshot in snapshots}
    return kept.union(cluster.judge("writesIn", table))


def hfiles(root: Path):
    return sorted(path for path in (root / "archive").rglob("*") if path.is_file() and not path.name.startswith("."))


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in hfiles(root)}


def store_files(cluster, table):
    """The paths of the files, links and references in a table's stores."""
    return [
        path for path in cluster.files(f"/hbase/data/default/{table}") if re.search(r"/\w{32}/\w/[^./][^/]*$", path)
    ]


def staged_bytes(cluster, table):
    """HDFS counts only a file's finished blocks."""
    return sum(cluster.files(f"/hbase/.hbsh/staging/default/{table}").values())
