"""HBase 1.2, judged by its own client. It is the lab's target here, and copies go from it to the source."""

import subprocess

import pytest
from peer_support import key_of
from support import lasting_digest

from harness.lab import SOURCE, TARGET

pytestmark = pytest.mark.traits(target="hbase1_2")


def old_client(*requests):
    command = TARGET.command("client", "OldClient", *requests)
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def scanned(hbsh, table, *options):
    rows = hbsh.json("scan", table, "--versions", 3, *options)["rows"]
    return [f"{row['row']} {c['column']} {c['timestamp']} {c['value']}" for row in rows for c in row["cells"]]


def test_tables_rows_snapshots_and_compactions(route, name):
    hbsh = route.target
    hbsh.ruby(
        f"""create_namespace 'n{name}'
        t = 'n{name}:t'
        create t, {{NAME => 'f', VERSIONS => 3}}, SPLITS => ['b', 'd']
        %w[a b b1 c d e].each {{ |row| put t, row, 'f:q', row * 2, 5 }}
        alter t, 'g', {{NAME => 'f', COMPRESSION => 'GZ'}}
        put t, 'c', 'g:q', 'later', 6
        snapshot t, '{name}'
        deleteall t, 'a'
        clone_snapshot '{name}', '{name}'
        disable t
        restore_snapshot '{name}'
        enable t
        deleteall '{name}', 'e'
        flush '{name}'
        major_compact t
        create '{name}_gone', 'f'
        truncate '{name}_gone'
        disable '{name}_gone'
        drop '{name}_gone'""",
        "-n",
    )
    table = f"n{name}:t"
    cells = [f"{row} f:q 5 {row * 2}" for row in ("a", "b", "b1", "c", "d", "e")]
    cells.insert(4, "c g:q 6 later")
    gone, described, *read = old_client(f"describe {name}_gone", f"describe {table}", f"cells {table}", f"cells {name}")
    assert (gone, read) == ("absent", cells + cells[:-1])
    assert described.startswith("true 3 ") and "COMPRESSION => 'GZ'" in described and "NAME => 'g'" in described
    assert scanned(hbsh, table) == cells
    assert "value=later" in hbsh("get", table, "c").out
    assert [line.split()[0] for line in scanned(hbsh, table, "--reversed")] == ["e", "d", "c", "c", "b1", "b", "a"]
    assert scanned(hbsh, table, "--reversed", "--rowprefixfilter", "b") == [cells[2], cells[1]]
    assert "6 row(s)" in hbsh("count", table).out
    assert hbsh.json("compact_tables", name)["compacted"] >= 1
    assert [hbsh.json(command, table) for command in ("exists", "is_enabled", "is_disabled")] == [True, True, False]
    assert "2 servers" in hbsh("status").out and hbsh.json("version")["hbase"] == "1.2.6"
    assert all(region["server"] for region in hbsh.json("list_regions", table))

    hbsh("put", name, "z", "f:q", "v")
    hbsh("restore_table", name, "--as", name, "--yes")
    assert scanned(hbsh, name) == cells
    assert name in hbsh("list_snapshots").out


def test_what_the_server_lacks_names_a_release(route, name):
    hbsh = route.target
    hbsh.ruby(f"create '{name}', 'f'; snapshot '{name}', '{name}'", "-n")
    for release, *command in [
        ("2.3", "snapshot", name, f"{name}_brief", "--ttl", 60),
        ("1.3", "splitormerge_enabled", "SPLIT"),
        ("2.0", "list_locks"),
        ("2.0", "add_peer", "p", "--cluster-key", "127.0.0.1:1:/hbase"),
        ("2.4", "normalize", "--namespace", "default"),
        ("2.4", "restore_table", name, "--online", "--yes"),
    ]:
        assert f"needs HBase {release} or later" in hbsh.error(*command)


def test_a_table_leaves_prefix_tree_behind_and_copies_to_the_current_release(direct, name):
    old, copy = direct.target, ("copy_table", name, "--to", "source", "--yes")
    cells = old_client(f"make {name} PREFIX_TREE", f"cells {name}")
    assert len(cells) == 2000
    assert "cannot read the PREFIX_TREE encoding" in old.error(*copy)
    assert "PREFIX_TREE" in old.error("compact_tables", name)
    old.ruby(f"alter '{name}', NAME => 'f', DATA_BLOCK_ENCODING => 'NONE'", "-n")
    assert "cannot read the PREFIX_TREE encoding" in old.error(*copy)
    assert not [path for path in SOURCE.files("/hbase") if f"/{name}/" in path and "/f/" in path]

    assert old.json("rebuild_table", name, "--data-block-encoding", "FAST_DIFF", "--yes")["rows"] == 1000
    old(*copy)
    described, *read = old_client(f"describe {name}", f"cells {name}")
    assert read == cells and "FAST_DIFF" in described and "READONLY" not in described
    assert scanned(direct.source, name) == cells
    digest = SOURCE.digest(name)
    SOURCE.judge("compact", name)
    assert lasting_digest(SOURCE, name) == digest


def test_a_copy_sees_the_peers_in_zookeeper(direct, name):
    direct.target.ruby(f"create '{name}', NAME => 'f', REPLICATION_SCOPE => 1", "-n")
    old_client(f"replicate {name} {name} {key_of(SOURCE)}")
    assert f"Peer {name} replicates {name}" in direct.target.error("copy_table", name, "--to", "source", "--yes")
