"""Snapshots at s3a:// locations, on a real server, with ExportSnapshot and hadoop-aws as the judge of the layout."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import json

import pytest
from s3_support import MIB, between, hbsh, local_snapshot, place, stored
from support import contents, hfiles, make_snapshot, make_table

from harness import s3
from harness.lab import SOURCE

pytestmark = pytest.mark.matrix


def names(hbsh, place):
    listing = hbsh("--json", "list_snapshots", "--at", place.url)
    assert not listing.err
    return [snapshot["name"] for snapshot in json.loads(listing.out)]


def clone_digest(snapshot):
    SOURCE.judge("cloneSnapshot", snapshot, f"{snapshot}_clone")
    return SOURCE.digest(f"{snapshot}_clone")


def test_each_tool_reads_what_the_other_wrote(hbsh, place, name, home):
    digest = make_snapshot(hbsh, name, rows=3000, size=4000, regions=1)
    assert hbsh.json("export_snapshot", name, "--to", f"{place.url}/ours")["bytes_sent"] > 8 * MIB
    places = ("-copy-from", f"{place.url}/ours", "-copy-to", f"{place.url}/theirs")
    s3.stock_export(home, "-snapshot", name, *places, "-no-checksum-verify")
    assert hbsh.json("verify_snapshot", name, "--at", f"{place.url}/theirs")["files_checked_by_size_only"] == 0

    SOURCE.judge("dropAll", name)
    SOURCE.judge("fs", "-rm", "-r", "-f", f"/hbase/archive/data/default/{name}")
    assert hbsh.json("export_snapshot", name, "--from", f"{place.url}/theirs")["bytes_sent"] > 8 * MIB
    assert clone_digest(name) == digest
    hbsh("--yes", "delete_snapshot", name, "--at", f"{place.url}/theirs")
    assert not place.objects("theirs/archive/") and not place.objects("theirs/.hbase-snapshot/")


def test_copies_are_incremental_and_are_kept_pruned_and_deleted(route, place, name):
    hbsh = route.source
    hbsh.env |= s3.VARIABLES
    at = ("--at", place.url)
    make_table(hbsh, name, regions=2, spec="{NAME => 'f'}, {COMPACTION_ENABLED => false}")
    copies = []
    for step in range(3):
        SOURCE.judge("fill", name, 1000 * step, 50, 100)
        copies.append(hbsh.json("copy_table", name, "--to", place.url, "--keep", 2))
    assert [(copy["files"], copy["files_sent"]) for copy in copies] == [(2, 2), (4, 2), (6, 2)]
    _, older, newest = (copy["snapshot"] for copy in copies)
    assert names(hbsh, place) == [older, newest]
    assert hbsh.json("snapshot_info", newest, *at)["exclusive_bytes"] == copies[2]["bytes_sent"]
    assert [job["state"] for job in hbsh.json("jobs", *at)] == ["done"] * 3

    prune = ("--yes", "prune_snapshots", ".*", "--keep", 1, *at)
    hbsh("hold_snapshot", older, "--for", "1h", *at)
    assert hbsh.json(*prune)["deleted"] == []
    hbsh("hold_snapshot", older, "--for", 0, *at)
    assert hbsh.json(*prune)["deleted"] == [older]
    assert hbsh.json("verify_snapshot", newest, "--deep", *at)["files"] == 6
    assert hbsh.json("--yes", "delete_snapshot", newest, *at)["files_freed"] == 6
    assert [key for key in place.objects() if not key.startswith(".hbsh/history/")] == [".hbsh/root"]


@pytest.mark.parametrize("size", [0, 8 * MIB, 8 * MIB + 1, 16 * MIB])
def test_files_at_the_edges_of_a_part_go_there_and_back(hbsh, place, tmp_path, size):
    odd = s3.Place(f"{place.prefix}a b+c=d&é%41?#")
    hbsh(*local_snapshot(tmp_path / "near", size=size), "--to", odd.url)
    hbsh("export_snapshot", "s", "--from", odd.url, "--to", f"file://{tmp_path}/back")
    assert contents(tmp_path / "near") == stored(odd) == contents(tmp_path / "back")


def test_a_listing_of_more_than_one_page_is_read_to_its_end(hbsh, between, place, tmp_path):
    export = (*local_snapshot(tmp_path), "--to", place.url)
    hbsh(*export)
    (region,) = {key.split("/")[4] for key in place.objects("archive/")}
    s3.curl("PUT", f"/{s3.BUCKET}/{place.prefix}archive/data/default/t/{region[:-1]}-[0001-1000]", b"")
    assert hbsh.json(*export)["files_sent"] == 0
    assert between.matching("continuation-token")


def test_damage_is_found_and_mended(hbsh, place, tmp_path):
    export = (*local_snapshot(tmp_path, files=3), "--to", place.url)
    verify = ("verify_snapshot", "s", "--at", place.url)
    hbsh(*export)
    gone, short, flipped = place.objects("archive/")
    place.call("DELETE", gone)
    place.call("PUT", short, b"x")
    place.call("PUT", flipped, bytes(100))
    message = hbsh.error(*verify, "--deep")
    assert all(fault in message for fault in ("is missing", "has the wrong size", "has the wrong contents"))
    back = ("export_snapshot", "s", "--from", place.url, "--to", f"file://{tmp_path}/back")
    assert hbsh.json(*back, status=1)["error"]["kind"] == "corrupt"
    assert hbsh.json(*export, "--deep")["files_sent"] == 3
    hbsh(*verify, "--deep")
    assert stored(place) == contents(tmp_path)


def test_a_source_that_has_rotted_puts_no_object_in_place(hbsh, place, tmp_path):
    hbsh(*local_snapshot(tmp_path / "first"), "--to", f"file://{tmp_path}/listed")
    hfiles(tmp_path / "listed")[0].write_bytes(bytes(100))
    message = hbsh.error("export_snapshot", "s", "--from", f"file://{tmp_path}/listed", "--to", place.url)
    assert "does not match its checksum" in message and not place.objects("archive/")


def test_a_dry_run_writes_nothing_and_what_cannot_be_done_is_refused(hbsh, place, tmp_path):
    export = (*local_snapshot(tmp_path), "--to", place.url)
    assert "Send 1 of 1 files" in hbsh("--dry-run", *export).out
    assert "no owners" in hbsh.error(*export, "--chuser", "hbase", status=2)
    assert "There is nothing at" in hbsh.error("list_snapshots", "--at", place.url)
    assert "NoSuchBucket" in hbsh.error(*export[:-1], "s3a://absent/x", status=2)
    assert not place.objects()
    place.call("PUT", "hbase.id", b"x")
    assert "only to plain locations" in hbsh.error(*export, status=2)


def test_keys_come_from_a_profile_and_a_wrong_one_is_named_but_not_shown(hbsh, place, home):
    (home / ".aws").mkdir()
    (home / ".aws/credentials").write_text(
        f"\ufeff[good]\r\naws_access_key_id = {s3.KEY}\r\naws_secret_access_key = {s3.SECRET}\r\n"
        f"[default]\r\naws_access_key_id = {s3.KEY}\r\naws_secret_access_key = mistaken\r\n"
    )
    del hbsh.env["AWS_ACCESS_KEY_ID"], hbsh.env["AWS_SECRET_ACCESS_KEY"]
    listing = ("list_snapshots", "--at", f"s3a://{s3.BUCKET}")
    message = hbsh.error(*listing)
    assert "SignatureDoesNotMatch" in message and "profile default" in message and "mistaken" not in message
    hbsh.env["AWS_PROFILE"] = "good"
    assert hbsh.json(*listing) == []


def test_a_dump_of_several_parts_is_the_same_as_a_local_one(hbsh, place, name, tmp_path):
    make_table(hbsh, name, rows=1500, size=4000, regions=1)
    for directory in (place.url, tmp_path):
        hbsh("dump_table", name, "--to", f"{directory}/rows.jsonl")
    dumped = place.call("GET", "rows.jsonl")
    assert len(dumped) > 8 * MIB and dumped == (tmp_path / "rows.jsonl").read_bytes() and not place.uploads()
