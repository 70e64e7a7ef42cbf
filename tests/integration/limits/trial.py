"""A trial gives hbsh input of some size, under a cap on memory and time, and returns what came of it."""

import resource
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CPU_SECONDS = 60
SUCCESS = r"\Astatus 0"


@dataclass
class Trial:
    attempt: Callable
    label: str  # the first cell of its row in the manual
    refused: str  # a pattern for the outcome past the limit
    taken: str = SUCCESS
    megabytes: int = 150
    margin: int = 0  # how far from the limit both attempts stay, where it cannot be hit exactly
    is_heavy: bool = False


TRIALS = {}
HBASE_UNITS = "unit/hbase/test_limits.c"
ELSEWHERE = {
    "A store's list of files": (HBASE_UNITS, "a_list_of_files_has_16_mib"),
    "A reference file": (HBASE_UNITS, "a_reference_has_1_mib"),
    "An HFile's data block": (HBASE_UNITS, "a_data_block_has_256_mib"),
    "An HFile's index or info block": (HBASE_UNITS, "an_index_block_has_16_mib"),
    "Memory for a decoded protobuf message": (HBASE_UNITS, "a_message_has_an_allowance_of_memory"),
    "Depth of a directory that is removed": (HBASE_UNITS, "a_tree_is_removed_to_64_levels"),
    "The note on an upload to S3": ("integration/test_s3_faults.py", "an_upload_note_has_4_mib"),
    "Connections that have shown a token": ("integration/test_serve.py", "and_the_next_is_told_to_wait"),
}


def trial(label, refused, **details):
    def add(attempt):
        TRIALS[label] = Trial(attempt, label, refused, **details)

    return add


class Bench:
    def __init__(self, hbsh, name, megabytes):
        self.hbsh, self.name, self.megabytes, self.has_table = hbsh, name, megabytes, False

    def capped(self, hbsh):
        """AddressSanitizer needs terabytes of addresses, so it must enforce the cap itself."""
        caps = f":quarantine_size_mb=1:hard_rss_limit_mb={self.megabytes}:max_allocation_size_mb={self.megabytes}"
        hbsh.env["ASAN_OPTIONS"] += caps
        return hbsh

    def run(self, *args, hbsh=None, stdin=None):
        process = self.capped(hbsh or self.hbsh).start(*args)
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        result = process.finish(None, stdin)
        assert result.status >= 0 and "AddressSanitizer" not in result.err, result.err
        return f"status {result.status}\n{result.err[:2000]}\n{result.out[:2000]}"

    def ruby(self, code):
        return self.run("-n", "-e", code)

    def directory(self):
        return Path(tempfile.mkdtemp(dir=self.hbsh.home))

    def file(self, start, size=0, filler=b" ", name="file"):
        path = self.directory() / name
        path.write_bytes(start.ljust(size, filler))
        return path

    def table(self):
        if not self.has_table:
            self.hbsh("create", self.name, "f")
        self.has_table = True
        return self.name
