"""rebuild_table on the current release. test_hbase1.py has it rid a table of PREFIX_TREE."""

import signal

from support import lasting_digest, make_table, store_files

from harness.lab import SOURCE, wait_until

REBUILD = ("--data-block-encoding", "fast_diff", "--yes")


def encodings(table):
    return sorted(
        line for line in SOURCE.judge("schema", table) if "DATA_BLOCK_ENCODING" in line and "NONE" not in line
    )


def test_the_chosen_family_is_rewritten_and_nothing_else_changes(route, name):
    hbsh = route.source
    make_table(hbsh, name, spec="{NAME => 'f', VERSIONS => 3}, 'g', {COMPACTION_ENABLED => false}")
    SOURCE.judge("fill", name, 100, 200, 50)
    cells, schema = SOURCE.judge("cells", name), set(SOURCE.judge("schema", name))
    assert "--yes" in hbsh.error("rebuild_table", name, *REBUILD[:2], status=2)
    assert "no column family 'h'" in hbsh.error("rebuild_table", name, "--families", "h", *REBUILD, status=2)
    result = hbsh.json("rebuild_table", name, "--families", "f", *REBUILD)
    assert (result["rows"], SOURCE.judge("cells", name)) == (300, cells)
    (added,) = set(SOURCE.judge("schema", name)) - schema
    assert "FAST_DIFF" in added and [added] == encodings(name)
    assert list(SOURCE.snapshots(name)) == [result["failsafe"]]
    (path, *_) = [path for path in store_files(SOURCE, name) if "/f/" in path]
    assert "/hbsh-clone-" in path and "hbsh-clone-" not in hbsh("list").out
    hbsh("put", name, "later", "f:q", "v")
    digest = SOURCE.digest(name)
    assert lasting_digest(SOURCE, name) == digest
    hbsh("rollback_table", name, "--yes")
    assert (SOURCE.judge("cells", name), set(SOURCE.judge("schema", name))) == (cells, schema)


def test_a_killed_rebuild_leaves_the_rows_and_is_put_right(direct, name):
    hbsh = direct.source
    make_table(hbsh, name, regions=8)
    digest, schema = SOURCE.digest(name), SOURCE.judge("schema", name)
    process = hbsh.start("rebuild_table", name, *REBUILD)
    wait_until(lambda: any(job["step"] in ("clone", "compact") for job in hbsh.open_jobs(name)))
    process.send_signal(signal.SIGKILL)
    process.finish(-signal.SIGKILL)
    assert "read only" in hbsh.error("put", name, "refused", "f:q", "v")
    (job,) = hbsh.open_jobs(name)
    hbsh("cancel_job", job["id"], "--yes")
    assert (SOURCE.digest(name), SOURCE.judge("schema", name), SOURCE.snapshots(name)) == (digest, schema, {})
    assert "hbsh-clone-" not in hbsh("list").out
