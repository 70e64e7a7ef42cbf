"""What a restore refuses, asks about, keeps and carries."""

import re

import pytest
from peer_support import peer_of_target
from support import hfiles, make_snapshot, make_table, store_files

from harness.lab import SOURCE, TARGET


@pytest.mark.parametrize("damage", ["missing", "cut short", "no HFile"])
def test_a_snapshot_with_a_damaged_file_is_refused_before_anything_closes(route, name, damage, tmp_path):
    make_snapshot(route.source, name, regions=1)
    SOURCE.judge("fill", name, 200, 50, 10)
    route.source("flush", name)
    SOURCE.judge("compact", name)
    before = SOURCE.digest(name), SOURCE.judge("openings", name)
    archived = SOURCE.files(f"/hbase/archive/data/default/{name}")
    path = max(archived, key=archived.get)
    SOURCE.judge("fs", "-get", path, tmp_path / "good")
    SOURCE.judge("fs", "-rm", path)
    if damage != "missing":
        good = (tmp_path / "good").read_bytes()
        (tmp_path / "bad").write_bytes(good[1000:] if damage == "cut short" else good[::-1])
        SOURCE.judge("fs", "-put", tmp_path / "bad", path)
    message = route.source.error("restore_table", name, "--yes")
    assert "cannot be restored" in message and path.rsplit("/", 1)[1] in message
    assert (SOURCE.digest(name), SOURCE.judge("openings", name)) == before
    assert route.source.open_jobs(name) == []


def test_a_table_with_a_lost_file_can_still_be_restored(direct, name):
    wanted = make_snapshot(direct.source, name, regions=1)
    (first,) = store_files(SOURCE, name)
    SOURCE.judge("fill", name, 200, 50, 10)
    direct.source("flush", name)
    (second,) = set(store_files(SOURCE, name)) - {first}
    SOURCE.judge("fs", "-truncate", "-w", 100, second)
    direct.source("restore_table", name, "--yes")
    assert SOURCE.digest(name) == wanted


def edit_export(hbsh, name, directory, path, old, new):
    """Takes the snapshot to the target by way of a directory, in which one file is changed."""
    hbsh("export_snapshot", name, "--to", f"file://{directory}")
    (directory / ".hbase-snapshot" / name / ".hbsh-checksums").unlink()
    file = path(directory)
    assert old in file.read_bytes() and len(old) == len(new)
    # The block of an HFile's own facts is marked as having no checksum.
    file.write_bytes(re.sub(rb"(?s)(FILEINF2.{16}).", b"\\1\0", file.read_bytes().replace(old, new)))
    hbsh("export_snapshot", name, "--from", f"file://{directory}", "--to", TARGET.root)


@pytest.mark.parametrize("where", ["schema", "file"])
def test_prefix_tree_is_refused(direct, name, tmp_path, where):
    """HBase 2 cannot write it, so a setting and a file's entry are renamed to look like it."""
    if where == "schema":
        make_snapshot(direct.source, name, spec="{NAME => 'f', METADATA => {'DATA_BLOCK_ENCODINX' => 'PREFIX_TREE'}}")
        change = lambda root: root / ".hbase-snapshot" / name / "data.manifest", b"ENCODINX", b"ENCODING"  # noqa: E731
    else:
        make_snapshot(direct.source, name, spec="{NAME => 'f', DATA_BLOCK_ENCODING => 'ROW_INDEX_V1'}", regions=1)
        entry = b"\n\x13DATA_BLOCK_ENCODING\x12"
        change = lambda root: hfiles(root)[0], entry + b"\x0cROW_INDEX_V1", entry + b"\x8b\x00PREFIX_TREE"  # noqa: E731
    edit_export(direct.source, name, tmp_path / "export", *change)
    if where == "schema":
        export = ("export_snapshot", name, "--from", f"file://{tmp_path}/export", "--to", "target")
        assert "cannot read the PREFIX_TREE encoding" in direct.source.error(*export)
    assert "cannot read the PREFIX_TREE encoding" in direct.target.error("restore_table", name)
    assert TARGET.state(name) == "absent"


def test_a_file_in_a_codec_that_the_cluster_lacks_is_refused(direct, name, tmp_path):
    make_snapshot(direct.source, name, regions=1)
    none, lzo = b"KVComparator\x60\x02", b"KVComparator\x60\x00"
    edit_export(direct.source, name, tmp_path / "export", lambda root: hfiles(root)[0], none, lzo)
    assert "lzo" in direct.target.error("restore_table", name).lower()
    assert TARGET.state(name) == "absent"


def test_a_coprocessor_that_the_cluster_lacks_is_refused_before_anything_closes(route, name):
    make_snapshot(route.source, name, spec="'f', {COPROCESSOR => 'OnlyOnSource'}", regions=1)
    route.source("export_snapshot", name, "--to", "target")
    make_table(route.target, name, regions=1, cluster=TARGET)
    before = TARGET.judge("openings", name)
    assert "OnlyOnSource" in route.target.error("restore_table", name, "--yes")
    assert TARGET.judge("openings", name) == before
    route.target("restore_table", name, "--yes", "--keep-schema")
    assert TARGET.digest(name) == SOURCE.digest(name)


@pytest.mark.parametrize("regions", [2, 3], ids=["swap", "master"])
def test_keep_schema_keeps_tuning_but_hides_no_row(direct, name, regions):
    make_table(direct.source, name, spec="{NAME => 'f', VERSIONS => 2}, 'g'", regions=2)
    SOURCE.judge("fill", name, 0, 200, 10)
    tuned = "{NAME => 'f', BLOCKSIZE => 8192, IN_MEMORY => true, TTL => 1}, 'h', {DURABILITY => 'ASYNC_WAL'}"
    make_table(direct.target, name, spec=tuned, regions=regions, cluster=TARGET)
    direct.source(*direct.copy(name, "--yes", "--replace", "--keep-schema"))
    assert TARGET.digest(name) == SOURCE.digest(name)
    schema = TARGET.judge("schema", name)
    assert {"f:BLOCKSIZE=8192", "f:IN_MEMORY=true", "DURABILITY=ASYNC_WAL", "f:VERSIONS=2"} <= set(schema)
    assert [line for line in schema if line.startswith("h:")] == []


def test_regions_that_would_split_at_once_need_max_filesize(direct, name):
    make_table(direct.source, name, rows=3000, size=4000, regions=2)
    make_table(direct.target, name, spec="'f', {MAX_FILESIZE => '2MB'}", regions=2, cluster=TARGET)
    copy = direct.copy(name, "--yes", "--replace", "--keep-schema")
    assert "would split again and again" in direct.source.error(*copy)
    assert TARGET.snapshots(name) == {}
    direct.source(*copy, "--max-filesize", "1GB")
    assert f"MAX_FILESIZE={2**30}" in TARGET.judge("schema", name)


def test_a_table_that_peers_replicate_needs_consent(route, name):
    make_table(route.source, name, spec="{NAME => 'f', REPLICATION_SCOPE => 1}", regions=1)
    with peer_of_target(name):
        route.source(*route.copy(name, "--as", name + "b"))
        assert f"Replication to {name} covers" in route.source.error(*route.copy(name), status=2)
        assert f"Replication to {name} covers" in route.source(*route.copy(name, "--yes")).err


def test_grants_are_carried_when_asked(route, name):
    make_table(route.source, name, spec="'f', 'g'", regions=1)
    SOURCE.judge("grant", name, "reader", "")
    SOURCE.judge("grant", name, "@analysts", "g")
    assert "lacks 2 of its snapshot's grants" in route.source(*route.copy(name)).err
    assert len(TARGET.judge("grants", name)) == 1
    route.source(*route.copy(name, "--yes", "--online", "--restore-acl"))
    assert TARGET.judge("grants", name) == SOURCE.judge("grants", name)


def test_stock_commands_make_do_without_the_files(direct, name):
    wanted = make_snapshot(direct.source, name, regions=1)
    SOURCE.judge("deleteRows", name, 0, 50)
    blind = direct.source.configured("[cluster source-rest]\nroot = file:///nowhere", "source-rest")
    assert "not the root" in blind.error("restore_table", name, "--yes", status=2)
    script = f"disable '{name}'; restore_snapshot '{name}'; enable '{name}'; clone_snapshot '{name}', '{name}b'"
    assert "to the master alone" in blind.ruby(script).err
    assert SOURCE.digest(name) == SOURCE.digest(name + "b") == wanted


def test_restore_options_are_refused_for_a_plain_location(direct, name, tmp_path):
    make_table(direct.source, name, regions=1)
    message = direct.source.error("copy_table", name, "--to", f"file://{tmp_path}/x", "--online", status=2)
    assert "ONLINE needs a cluster" in message
