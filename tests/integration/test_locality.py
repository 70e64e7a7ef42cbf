"""Regions and their blocks. The lab's target has three DataNodes, two replicas and two region servers."""

import pytest
from support import make_table, store_files

from harness.lab import SOURCE, TARGET, wait_until

UNCOMPACTED = "{NAME => 'f', CONFIGURATION => {'hbase.hstore.compaction.min' => '9'}}"


def grow(name, first):
    SOURCE.judge("fill", name, first, 2000, 4000)


def is_local_and_even(table):
    locality, counts = TARGET.placement(table)
    return locality >= 0.99 and max(counts) - min(counts) <= 1


def written_there(table):
    """The sizes of the table's own files, as against links."""
    sizes = TARGET.files(f"/hbase/data/default/{table}")
    return [sizes[path] for path in store_files(TARGET, table) if "=" not in path]


@pytest.mark.slow
def test_every_kind_of_copy_is_local_with_no_compaction(route, name):
    make_table(route.source, name, spec=UNCOMPACTED, rows=2000, size=4000, regions=8)
    for night, (split, online) in enumerate([(None, False), (None, False), ("10000000", False), ("30000000", True)]):
        if split:
            SOURCE.judge("split", name, split)
            SOURCE.judge("reopen", name)
            SOURCE.judge("compact", name)
        grow(name, 2000 * (night + 1))
        result = route.source.json(*route.copy(name, "--yes", f"--online={online}"))
        assert is_local_and_even(name), (night, TARGET.placement(name))
        assert result["locality"] == pytest.approx(TARGET.placement(name)[0])
        assert max(written_there(name), default=0) < 5000


@pytest.mark.slow
def test_fix_moves_regions_and_compacts_only_what_moving_cannot_mend(route, name):
    make_table(route.source, name, rows=2000, size=4000, regions=8)
    route.source(*route.copy(name))
    for region in range(8):
        TARGET.judge("move", name, region)
    shown = route.target.json("locality", name)
    assert shown["locality"] == pytest.approx(TARGET.placement(name)[0])
    assert [server["regions"] for server in shown["servers"]] == TARGET.placement(name)[1]
    assert route.target.json("locality", name, "--fix")["compacted"] == 0
    assert is_local_and_even(name) and written_there(name) == []

    # One region's file is put back with a single replica, on the host that has no region server.
    archived = TARGET.files(f"/hbase/archive/data/default/{name}")
    TARGET.judge("rewriteOn", max(archived, key=archived.get), "127.0.0.13")
    TARGET.judge("reopen", name)
    assert "Compact 1 regions" in route.target("locality", name, "--fix", "--dry-run").out
    assert not is_local_and_even(name)
    assert "and compacted 1." in route.target("locality", name, "--fix").out
    wait_until(lambda: len(store_files(TARGET, name)) == 8)
    assert is_local_and_even(name) and len(written_there(name)) == 1
    assert TARGET.digest(name) == SOURCE.digest(name)
    assert "Unknown table" in route.target.error("locality", name + "x")
