"""Exports of every kind of snapshot, between every kind of place, judged by the stock tools."""

import itertools
import time

import pytest
from support import (
    FILE_TRACKER,
    clone_digest,
    hfiles,
    lasting_digest,
    make_snapshot,
    make_table,
    outlast_cleaner,
    staged_bytes,
)

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until


def test_stock_export_snapshot_and_hbsh_import_each_others_exports(route, name, tmp_path):
    wanted = make_snapshot(route.source, name, rows=1500, size=4000, regions=2)
    route.source("export_snapshot", name, "--to", lab.sftp_url(tmp_path / "ours"))
    TARGET.judge(
        "exportSnapshot",
        "-snapshot",
        name,
        "-copy-from",
        f"file://{tmp_path}/ours",
        "-copy-to",
        TARGET.root,
        "-no-checksum-verify",
    )
    assert clone_digest(TARGET, name) == wanted
    assert route.target.json("verify_snapshot", name)["files_checked_by_size_only"] == 0

    # Other files, so that the target holds none of them.
    SOURCE.judge("compact", name)
    route.source("snapshot", name, name + "b")
    SOURCE.judge(
        "exportSnapshot", "-snapshot", name + "b", "-copy-to", f"file://{tmp_path}/stock", "-no-checksum-verify"
    )
    assert (
        route.target.json("export_snapshot", name + "b", "--from", lab.sftp_url(tmp_path / "stock"))["files_sent"] == 2
    )
    assert clone_digest(TARGET, name + "b") == wanted
    assert "checked by size only" in route.source("verify_snapshot", name + "b", "--at", f"file://{tmp_path}/stock").out


def test_files_move_between_hdfs_sftp_and_local_in_every_pairing(direct, name, tmp_path):
    wanted = make_snapshot(direct.source, name, rows=1500, size=4000, regions=2)
    urls = {
        "hdfs": lambda step: f"{TARGET.hdfs}/{name}/{step}",
        "sftp": lambda step: lab.sftp_url(tmp_path / f"{step} 100% '$(x)"),
        "file": lambda step: f"file://{tmp_path}/{step} #?",
    }
    chain = ["hdfs", "hdfs", "sftp", "sftp", "file", "file", "hdfs", "file", "sftp", "hdfs"]
    assert len(set(itertools.pairwise(chain))) == 9
    previous = "source"
    for step, kind in enumerate([*chain, None]):
        place = urls[kind](step) if kind else "target"
        result = direct.source.json("export_snapshot", name, "--from", previous, "--to", place)
        assert result["bytes_sent"] == result["bytes"] > 6_000_000
        previous = place
    assert clone_digest(TARGET, name) == wanted


def test_an_export_succeeds_while_the_source_compacts_its_files_away(route, name):
    wanted = make_snapshot(route.source, name, rows=4000, size=4000)
    before = SOURCE.files(f"/hbase/data/default/{name}")
    process = route.source.start(
        "export_snapshot", name, "--to", route.target.cluster, "--workers", 1, "--bandwidth", 2
    )
    wait_until(lambda: TARGET.files(f"/hbase/.hbsh/staging/default/{name}"))
    SOURCE.judge("compact", name)
    assert process.poll() is None and TARGET.snapshots(name) == {}
    assert not [path for path in SOURCE.files(f"/hbase/data/default/{name}") if "/f/" in path and path in before]
    assert "Copying: " in process.finish().err
    assert clone_digest(TARGET, name) == wanted


def no_compaction(spec="'f'", more=""):
    return f"{spec}, {{COMPACTION_ENABLED => false{more}}}"


def split(hbsh, table):
    SOURCE.judge("split", table, "20000000")


def merge(hbsh, table):
    SOURCE.judge("merge", table, 1)


def clone(hbsh, table):
    hbsh.ruby(
        f"snapshot '{table}', 'x{table}'; disable '{table}'; clone_snapshot 'x{table}', 'o{table}'; drop '{table}'"
    )
    hbsh.ruby(f"snapshot 'o{table}', 'y{table}'; clone_snapshot 'y{table}', '{table}'")


def clone_then_split(hbsh, table):
    clone(hbsh, table)
    split(hbsh, table)


MOB = "{NAME => 'f', IS_MOB => true, MOB_THRESHOLD => 10}"
KINDS = {
    "split": (no_compaction(), split),
    "merge": (no_compaction(), merge),
    "links": (no_compaction(), clone),
    "references-to-links": (no_compaction(), clone_then_split),
    "file-tracker": (no_compaction(more=f", {FILE_TRACKER}"), split),
    "replicas": (no_compaction(more=", REGION_REPLICATION => 2"), None),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_snapshot_arrives_whole_under_its_own_name_or_another(direct, name, kind, tmp_path):
    spec, change = KINDS[kind]
    make_table(direct.source, name, spec=spec)
    direct.source("flush", name)
    if change:
        change(direct.source, name)
    SOURCE.judge("fill", name, 190, 20, 50)
    wanted = SOURCE.digest(name)
    direct.source("snapshot", name, name)

    renamed = direct.source.json("export_snapshot", name, "--to", "target", "--as", name + "b", "--target", name + "as")
    assert TARGET.snapshots(name)[name + "as"][0] == name + "b"
    outlast_cleaner(TARGET)
    direct.target("restore_table", name + "as")
    assert TARGET.digest(name + "b") == wanted

    own = direct.source.json("export_snapshot", name, "--to", f"file://{tmp_path}/copy")
    assert own["files"] == renamed["files_sent"] == len(hfiles(tmp_path / "copy"))
    assert direct.target.json("export_snapshot", name, "--from", f"file://{tmp_path}/copy")["files_sent"] == 0
    assert clone_digest(TARGET, name) == wanted


@pytest.mark.parametrize("tracker", ["", f", {FILE_TRACKER}"], ids=["default", "file-tracker"])
def test_mob_values_arrive_night_after_night(direct, name, tracker):
    make_table(direct.source, name, spec=no_compaction(MOB, tracker))
    for night in range(2):
        SOURCE.judge("fill", name, 150 * night, 100, 60)
        direct.source("copy_table", name, "--to", "target", "--yes")
    for snapshot in TARGET.snapshots(name):
        direct.target("delete_snapshot", snapshot)
    assert lasting_digest(TARGET, name) == SOURCE.digest(name)


def test_links_to_mob_files_are_refused_and_not_retried(direct, name):
    make_snapshot(direct.source, name, spec=MOB)
    assert "links to MOB files" in direct.source.error("export_snapshot", name, "--to", "target", "--as", name + "b")
    direct.source("export_snapshot", name, "--to", "target")
    assert clone_digest(TARGET, name) == SOURCE.digest(name)
    direct.target("clone_snapshot", name, name + "c")
    error = direct.target("snapshot", name + "c", name + "c", status=1).err
    assert "Can't find hfile" in error and "attempt" not in error


def test_an_empty_table_and_chosen_families(direct, name):
    direct.source.ruby(f"create '{name}', 'f', 'g', 'h'; snapshot '{name}', '{name}'")
    assert direct.source.json("export_snapshot", name, "--to", "target")["files"] == 0
    assert clone_digest(TARGET, name).startswith("0 cells")
    SOURCE.judge("fill", name, 0, 100, 100)
    direct.source("snapshot", name, name + "b")
    assert direct.source.json("export_snapshot", name + "b", "--to", "target", "--families", "f,h")["files"] == 2
    assert clone_digest(TARGET, name + "b") == SOURCE.digest(name, "f", "h")


def test_files_in_the_targets_live_table_are_not_sent(direct, name):
    make_snapshot(direct.source, name)
    direct.source("copy_table", name, "--to", "target")
    TARGET.judge("fill", name, 200, 100, 100)
    direct.target("snapshot", name, name + "b")
    back = direct.target.json("export_snapshot", name + "b", "--to", "source")
    assert (back["files"], back["files_sent"]) == (8, 4)
    assert clone_digest(SOURCE, name + "b") == TARGET.digest(name)


def test_a_source_with_another_checksum_type_and_block_size(direct, name, tmp_path):
    wanted = make_snapshot(direct.source, name, rows=1000, size=4000, regions=1)
    direct.source("export_snapshot", name, "--to", f"file://{tmp_path}/copy")
    odd = [
        "-Ddfs.checksum.type=CRC32",
        "-Ddfs.bytes-per-checksum=1000",
        "-Ddfs.blocksize=1100000",
        "-Ddfs.replication=1",
    ]
    SOURCE.judge("fs", "-Dfs.hdfs.impl.disable.cache=true", *odd, "-put", tmp_path / "copy", f"/{name}")
    direct.source("verify_snapshot", name, "--at", f"{SOURCE.hdfs}/{name}")
    direct.source("export_snapshot", name, "--from", f"{SOURCE.hdfs}/{name}", "--to", "target")
    assert clone_digest(TARGET, name) == wanted


def test_overwrite_replaces_a_snapshot_only_once_the_new_one_is_whole(direct, name):
    old = make_snapshot(direct.source, name)
    direct.source("export_snapshot", name, "--to", "target")
    outlast_cleaner(TARGET)
    SOURCE.judge("fill", name, 0, 3000, 4000)
    direct.source.ruby(f"delete_snapshot '{name}'; snapshot '{name}', '{name}'")
    assert "OVERWRITE it" in direct.source.error("export_snapshot", name, "--to", "target")
    overwrite = ["export_snapshot", name, "--to", "target", "--overwrite"]
    assert "pass --yes" in direct.source.error(*overwrite, status=2)
    process = direct.source.start(*overwrite, "--yes", "--bandwidth", 1, "--workers", 1)
    wait_until(lambda: staged_bytes(TARGET, name))
    process.end()
    assert clone_digest(TARGET, name) == old
    direct.source(*overwrite, "--yes")
    assert clone_digest(TARGET, name) == SOURCE.digest(name)


def test_a_ttl_travels_unless_it_is_set_anew(direct, name):
    make_table(direct.source, name, regions=1)
    direct.source.ruby(f"snapshot '{name}', '{name}', TTL => 3600; snapshot '{name}', '{name}b', TTL => 1")
    assert "The copy expires at 2" in direct.source("export_snapshot", name, "--to", "target").out
    assert TARGET.snapshots(name)[name][2] == "3600"
    time.sleep(1.1)
    assert "has expired" in direct.source.error("export_snapshot", name + "b", "--to", "target")
    assert "expires" not in direct.source.json("export_snapshot", name + "b", "--to", "target", "--ttl", 0)
    assert clone_digest(TARGET, name + "b") == SOURCE.digest(name)


def test_files_get_the_owner_and_mode_of_the_targets_root(direct, name):
    make_snapshot(direct.source, name)
    for place, flags, wanted in [
        ("a", [], {("750", "hbase", "hadoop"), ("640", "hbase", "hadoop")}),
        ("b", ["-chuser", "me", "-chgroup", "us", "-chmod", "700"], {("700", "me", "us"), ("600", "me", "us")}),
    ]:
        root = f"/{name}/{place}"
        for step in (["-mkdir", "-p"], ["-chown", "hbase:hadoop"], ["-chmod", "750"]):
            TARGET.judge("fs", *step, root)
        direct.source(
            "export_snapshot", "-snapshot", name, "-copy-to", TARGET.hdfs + root, "-mappers", 200, "-overwrite", *flags
        )
        rows = [line.split("\t") for line in TARGET.judge("files", root)]
        assert {(mode, owner, group) for _, _, owner, group, mode in rows} == wanted
    stranger = direct.source.configured("[cluster target]\nuser = stranger")
    assert "Permission denied: user=stranger" in stranger.error("export_snapshot", name, "--to", "target")
    assert TARGET.snapshots(name) == {}


def test_an_export_onto_itself_or_of_nothing_is_refused(direct, name, tmp_path):
    make_snapshot(direct.source, name, regions=1)
    assert "onto itself" in direct.source.error("export_snapshot", name, "--to", SOURCE.root, status=2)
    assert "Unknown snapshot absent!" in direct.source.error("export_snapshot", "absent", "--to", "target")
    assert f"write file://{tmp_path}" in direct.source.error("export_snapshot", name, "--to", tmp_path, status=2)
