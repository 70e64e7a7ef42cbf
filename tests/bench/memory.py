"""Peak memory, for an export of 100,000 files and for one of a single large file."""

import hashlib
import shutil
from pathlib import Path

from bench.measure import WORK, hbsh, note, usage_of


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number: int, value: bytes | int) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def write_snapshot(root: Path, regions: int, files: int, size: int) -> None:
    """Writes a manifest, and sparse files for it. An export does not look inside them."""
    table = field(1, b"default") + field(2, b"t")
    parts = [field(1, field(1, table) + field(3, field(1, b"f")))]
    edges = [b"", *(b"%08d" % number for number in range(1, regions)), b""]
    for start, end in zip(edges, edges[1:], strict=False):
        store = root / "archive/data/default/t" / hashlib.md5(b"t," + start + b",1").hexdigest() / "f"
        store.mkdir(parents=True)
        names = [hashlib.md5(start + b"%d" % number).hexdigest() for number in range(files)]
        for name in names:
            with (store / name).open("wb") as file:
                file.truncate(size)
        entries = b"".join(field(2, field(1, name.encode()) + field(3, size)) for name in names)
        region = field(1, 1) + field(2, table) + field(3, start) + field(4, end)
        parts.append(field(2, field(2, region) + field(3, field(1, b"f") + entries)))
    (root / ".hbase-snapshot/s").mkdir(parents=True)
    (root / ".hbase-snapshot/s/data.manifest").write_bytes(b"".join(parts))
    (root / ".hbase-snapshot/s/.snapshotinfo").write_bytes(field(1, b"s") + field(2, b"t") + field(5, 2))


def run() -> None:
    for work, shape in {"100,000 files": (2500, 40, 100), "one file of 5 GiB": (1, 1, 5 << 30)}.items():
        write_snapshot(WORK / "near", *shape)
        export = hbsh("export_snapshot", "s", "--from", f"file://{WORK}/near", "--to", f"file://{WORK}/far")
        for turn in ("", ", again"):
            usage = usage_of(export)
            note(
                f"peak memory, {work}{turn}",
                f"{usage.megabytes:.0f} MB in {usage.seconds:.2f} s (target: under 200 MB)",
            )
        for side in ("near", "far"):
            shutil.rmtree(WORK / side)
