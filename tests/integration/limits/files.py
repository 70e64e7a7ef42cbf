"""Limits on text files, and on what lies under a root."""

import json
import re

from wire_support import padding

from bench.memory import write_snapshot
from harness.lab import TARGET
from limits.trial import trial

TOO_LARGE = "larger than the limit"


@trial("A row of text", "over the limit", megabytes=500, is_heavy=True)
def text_row(bench, size):
    return bench.run("design_key", bench.file(b"id,a\n1,", len(b"id,a\n") + size, b"x"), "--key", "id")


def wide_file(bench, first, count):
    header = ",".join([first, *(f"f:{number}" for number in range(count - 1))])
    return bench.file(f"{header}\n{'1,' * (count - 1)}1\n".encode(), name="wide.csv")


@trial("Columns of a text file", "more fields than the limit", megabytes=600, is_heavy=True)
def text_columns(bench, count):
    return bench.run("design_key", wide_file(bench, "id", count), "--key", "id")


def try_import(bench, path):
    return bench.run("--dry-run", "import_table", bench.table(), path, "--key", "id")


@trial("An imported row's key and cells", "of MEMORY", margin=64, megabytes=512, is_heavy=True)
def imported_row(bench, size):
    half = b"x" * (size // 2)
    return try_import(bench, bench.file(b"id,a,b\n1," + half + b"," + half))


@trial("An imported qualifier", "longer than the limit", megabytes=512)
def qualifier(bench, size):
    return try_import(bench, bench.file(b"id," + b"q" * size + b"\n1,2\n"))


@trial("Columns of a CSV or TSV dump", r"more than \d+ columns", megabytes=512, is_heavy=True)
def dump_columns(bench, count):
    bench.hbsh("import_table", bench.table(), wide_file(bench, "id", count + 1), "--key", "id")
    return bench.run("dump_table", bench.table(), "--to", bench.directory() / "dump.csv")


@trial("An `EXCLUDE` file", TOO_LARGE, megabytes=512, is_heavy=True)
def excluded_keys(bench, size):
    path = bench.file(b"".join(b"%029999d\n" % number for number in range(size // 30000)), size, b"k")
    return bench.run("dump_table", bench.table(), "--exclude", path, "--to", bench.directory() / "dump.csv")


def verify_grown(bench, part, size):
    """The zeros are a hole in the file."""
    root = bench.directory()
    write_snapshot(root, 1, 1, 1)
    with (root / ".hbase-snapshot/s" / part).open("ab") as file:
        file.write(padding(size - file.tell()))
        file.truncate(size)
    return bench.run("verify_snapshot", "s", "--at", f"file://{root}")


@trial("A snapshot's description", TOO_LARGE)
def description(bench, size):
    return verify_grown(bench, ".snapshotinfo", size)


@trial("A snapshot's manifest", TOO_LARGE, megabytes=1400, is_heavy=True)
def manifest(bench, size):
    return verify_grown(bench, "data.manifest", size)


@trial("A checksum list", TOO_LARGE, taken="list is damaged", megabytes=1900, is_heavy=True)
def checksum_list(bench, size):
    return verify_grown(bench, ".hbsh-checksums", size)


@trial("A job's or policy's record", "damaged", taken="copy_table")
def job_record(bench, size):
    job = "20260102-030405-006abcd"
    record = {"format": 1, "id": job, "command": "copy_table", "table": "t", "undo": [], "leftovers": []}
    root = bench.directory()
    (root / ".hbsh/jobs").mkdir(parents=True)
    (root / f".hbsh/jobs/{job}.json").write_text(json.dumps(record).ljust(size))
    return bench.run("jobs", "--at", f"file://{root}")


def plan_export(bench, *options):
    snapshot = f"{bench.name}-{bench.directory().name}"
    bench.hbsh("put", bench.table(), snapshot, "f:q", "v")
    bench.hbsh("snapshot", bench.table(), snapshot)
    plan = bench.directory() / "plan.json"
    return plan, bench.run("plan_export", snapshot, plan, "--to", "target", *options)


@trial("`SHARDS`", "status 2", is_heavy=True)
def shards(bench, count):
    return plan_export(bench, "--shards", count)[1]


@trial("An export's plan", TOO_LARGE, is_heavy=True)
def plan_file(bench, size):
    plan, _ = plan_export(bench)
    return bench.run("export_shard", bench.file(plan.read_bytes(), size), 0)


@trial("A shard's list of files", TOO_LARGE, megabytes=750, is_heavy=True)
def shard_list(bench, size):
    plan, _ = plan_export(bench)
    listing = TARGET.judge("files", f"/hbase/.hbsh/staging/default/{bench.name}")
    (path,) = re.findall(rf"\S*{json.loads(plan.read_text())['run']}/0/list.json", "\n".join(listing))
    TARGET.judge("fs", "-put", "-f", bench.file(b'{"format": 1, "files": []}', size), path)
    return bench.run("export_shard", plan, 0)
