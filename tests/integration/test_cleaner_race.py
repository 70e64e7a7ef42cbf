"""The moment at which an export could slip between the cleaner's two readings of the snapshots."""

import time
from contextlib import ExitStack, contextmanager

import pytest
from support import clone_digest, make_snapshot

from harness import lab
from harness.lab import TARGET, wait_until


@contextmanager
def stalled(call, pattern):
    """See Stalls.java. Gives a function that waits until such a call is being held."""
    fault = lab.DIRECTORY / "faults" / f"{call}.stall"
    fault.with_suffix(".stalled").unlink(missing_ok=True)
    fault.write_text(pattern)
    try:
        yield lambda: wait_until(fault.with_suffix(".stalled").exists, 30)
    finally:
        fault.unlink()


@pytest.mark.spare
@pytest.mark.traits(target="stalling")
def test_a_slow_commit_keeps_its_working_copy_for_a_cleaner_that_missed_the_published_one(direct, name):
    wanted = make_snapshot(direct.source, name, regions=1)
    TARGET.judge("fs", "-mkdir", "-p", "/hbase/.hbase-snapshot")
    with ExitStack() as cleaner:
        with stalled("create", ".*/draft/.*") as await_commit:
            process = direct.source.start("export_snapshot", name, "--to", "target")
            await_commit()
            # The file in the archive outlasts the cleaner's grace.
            time.sleep(12)
            await_cleaner = cleaner.enter_context(stalled("listStatus", r"/hbase/\.hbase-snapshot"))
            await_cleaner()
        wait_until(lambda: TARGET.judge("exists", f"/hbase/.hbase-snapshot/{name}") == ["true"])
        time.sleep(2)
    process.finish()
    assert clone_digest(TARGET, name) == wanted
