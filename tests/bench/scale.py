"""How time and memory grow when the regions of a table, or the files of a manifest, become ten times as many."""

import json
import shutil
import subprocess

from bench import measure
from bench.measure import WORK, Usage, hbsh, note, usage_of
from bench.memory import write_snapshot
from harness.lab import SOURCE, TARGET

REGIONS = 2500
FILES = 100_000
FILES_PER_REGION = 40
ROWS_PER_REGION = 8
GROWTH = 10
NOISE = 1.2
LONGEST_PAUSE = 120


def expect(usage: Usage, text: str, times: int = 1) -> Usage:
    if usage.output.count(text) != times:
        raise RuntimeError(f"{text!r} is not there {times} times: {usage.output[-500:]}")
    return usage


def make_table(table: str, regions: int) -> None:
    """Each memstore would take a chunk of 2 MB at its first write, and so many would not fit in the lab's heaps."""
    settings = ["--durability", "SKIP_WAL", "--configuration", "hbase.hregion.memstore.mslab.enabled=false"]
    measure.run(hbsh("create", table, "f", "--numregions", regions, "--splitalgo", "HexStringSplit", *settings))
    SOURCE.judge("fill", table, 0, regions * ROWS_PER_REGION, 100)
    measure.run(hbsh("flush", table))


def time_regions(regions: int) -> dict[str, Usage]:
    table = f"wide{regions}"
    make_table(table, regions)
    quick: dict[str, tuple[list[object], str, int]] = {
        "list_regions": (["list_regions", table], f" {table},", regions),
        "completion": (["--complete", f"hbsh major_compact {table} "], "f\n", 1),
        "top, with its delay of 1 s": (["top", "regions", "--delay", 1], f"\n{table},", regions),
        "compact_tables --dry-run": (["--dry-run", "compact_tables", table], "Compact region", regions),
    }
    usages = {
        work: min(expect(usage_of(hbsh(*words)), text, times) for _ in range(3))
        for work, (words, text, times) in quick.items()
    }
    copy = usages["copy_table"] = usage_of(hbsh("--json", "copy_table", table, "--to", "target"))
    online = [json.loads(copy.output)["snapshot"], "--online", "--max-pause", LONGEST_PAUSE]
    restore = usages["online restore"] = usage_of(hbsh("-C", "target", "--json", "--yes", "restore_table", *online))
    note(f"{regions:,} regions: pause of the online restore", f"{json.loads(restore.output)['pause_ms'] / 1000:9.2f} s")
    if SOURCE.digest(table) != TARGET.digest(table):
        raise RuntimeError(f"The copy of {table} differs.")
    return usages


def time_files(files: int) -> dict[str, Usage]:
    near, far = WORK / "near", WORK / "far"
    plan = hbsh("--dry-run", "export_snapshot", "s", "--from", f"file://{near}", "--to", f"file://{far}")
    write_snapshot(near, files // FILES_PER_REGION, FILES_PER_REGION, 100)
    first = min(expect(usage_of(plan), f"Send {files} of {files} files") for _ in range(3))
    write_snapshot(far, files // FILES_PER_REGION, FILES_PER_REGION, 100)
    again = expect(usage_of(plan), f"Send 0 of {files} files")
    for side in (near, far):
        shutil.rmtree(side)
    return {"plan an export": first, "plan it against a full target": again}


def show_growth(unit: str, count: int, small: dict[str, Usage], large: dict[str, Usage]) -> None:
    """The cost of one more leaves out what is paid once."""
    added = count - count // GROWTH
    print(f"{f'{count // GROWTH:,} and {count:,} {unit}s':32}{'small':>9}{'large':>9}{'growth':>8}  one {unit} more")
    for work, usage in large.items():
        for name, before, after, each in (
            (f"{work}, s", small[work].seconds, usage.seconds, "ms"),
            ("  hbsh's processor time, s", small[work].processor_seconds, usage.processor_seconds, "ms"),
            ("  peak memory, MB", small[work].megabytes, usage.megabytes, "kB"),
        ):
            verdict = "" if after <= before * GROWTH * NOISE else "  MISSED"
            cost = (after - before) * 1000 / added
            print(f"{name:32}{before:9.3f}{after:9.3f}{after / before:7.1f}x{cost:10.4f} {each}{verdict}", flush=True)


def run() -> None:
    show_growth("file", FILES, time_files(FILES // GROWTH), time_files(FILES))
    show_growth("region", REGIONS, time_regions(REGIONS // GROWTH), time_regions(REGIONS))
    # That is quicker than dropping so many regions.
    for cluster in (SOURCE, TARGET):
        subprocess.run(cluster.command("rebuild"), check=True)
