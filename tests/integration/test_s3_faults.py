"""Exports to and from S3 that are killed, stopped, refused or damaged on the way."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import shutil
import signal
import ssl
import subprocess
import threading
from dataclasses import replace

import pytest
from s3_support import (
    MIB,
    GoBetween,
    Message,
    between,
    forward,
    hbsh,
    kill_at,
    local_snapshot,
    place,
    refusal,
    stored,
)
from serve_support import make_certificate
from support import closed_port, contents

from harness import s3
from harness.lab import wait_until

pytestmark = pytest.mark.matrix

SECOND_PART = r"PUT .*partNumber=2&"


def listed(hbsh, place):
    return hbsh.json("list_snapshots", "--at", place.url)


def test_a_killed_export_goes_on_from_mid_file_and_publishes_last(hbsh, between, place, tmp_path):
    export = (*local_snapshot(tmp_path, size=17 * MIB), "--to", place.url)
    kill_at(hbsh, between, SECOND_PART, *export)
    assert listed(hbsh, place) == [] and len(place.uploads()) == 1
    (job,) = hbsh.open_jobs("t", "--at", place.url)
    assert job["state"] == "died"
    assert hbsh.json("resume_job", job["id"], "--at", place.url)["bytes_sent"] == 9 * MIB
    assert stored(place) == contents(tmp_path) and not place.uploads() and not place.objects(".hbsh/staging/")
    assert between.matching(r"(PUT|POST) .*/(archive|\.hbase-snapshot)/")[-1].line.endswith("/s/.snapshotinfo")


@pytest.mark.parametrize("mishap", ["the upload is dropped", "the source is mended", "the note is damaged"])
def test_parts_that_cannot_be_used_are_sent_again(hbsh, between, place, tmp_path, mishap):
    export = (*local_snapshot(tmp_path / "near", size=9 * MIB), "--to", place.url)
    kill_at(hbsh, between, SECOND_PART, *export)
    if mishap == "the upload is dropped":
        s3.curl("DELETE", between.matching(SECOND_PART)[0].line.split()[1].replace("partNumber=2&", ""))
    elif mishap == "the source is mended":
        shutil.rmtree(tmp_path / "near")
        local_snapshot(tmp_path / "near", size=9 * MIB)
    else:
        place.call("PUT", next(key for key in place.objects(".hbsh/staging/") if "claim" not in key), b"{")
    hbsh(*export)
    assert stored(place) == contents(tmp_path / "near")


@pytest.mark.spare
@pytest.mark.parametrize(("excess", "sent"), [(0, MIB), (1, 9 * MIB)])
def test_an_upload_note_has_4_mib(hbsh, between, place, tmp_path, excess, sent):
    export = (*local_snapshot(tmp_path, size=9 * MIB), "--to", place.url)
    kill_at(hbsh, between, SECOND_PART, *export)
    note = next(key for key in place.objects(".hbsh/staging/") if "claim" not in key)
    place.call("PUT", note, place.call("GET", note).ljust(4 * MIB + excess))
    assert hbsh.json(*export)["bytes_sent"] == sent and stored(place) == contents(tmp_path)


def test_whole_files_of_a_killed_export_are_neither_sent_nor_read_again(hbsh, between, place, tmp_path):
    export = (*local_snapshot(tmp_path, files=3), "--to", place.url)
    kill_at(hbsh, between, r"PUT .*/s/\.snapshotinfo", *export)
    assert listed(hbsh, place) == []
    assert hbsh.json(*export)["files_sent"] == 0 and not between.matching("GET .*/archive/")
    hbsh("verify_snapshot", "s", "--at", place.url, "--deep")


def test_a_cancelled_export_leaves_only_what_a_snapshot_needs(hbsh, between, place, tmp_path):
    hbsh(*local_snapshot(tmp_path / "one", size=9 * MIB), "--to", place.url, "--target", "kept")
    export = (*local_snapshot(tmp_path / "three", files=3, size=9 * MIB), "--to", place.url, "--workers", 1)
    shutil.copytree(tmp_path / "one/archive", tmp_path / "three/archive", dirs_exist_ok=True)
    between.once(SECOND_PART, forward)
    kill_at(hbsh, between, SECOND_PART, *export)
    assert len(place.objects("archive/")) == 2 and len(place.uploads()) == 1
    (job,) = hbsh.open_jobs("t", "--at", place.url)
    hbsh("--yes", "cancel_job", job["id"], "--at", place.url)
    assert stored(place) == contents(tmp_path / "one") and not place.uploads()
    assert not place.objects(".hbsh/staging/") and not place.objects(".hbsh/trash/")


@pytest.mark.parametrize(
    ("step", "files"),
    [
        (r"DELETE .*snapshot/s/\.snapshotinfo", 1),
        (r"DELETE .*snapshot/s/data\.manifest", 1),
        (r"PUT .*snapshot/s/\.snapshotinfo", 1),
        (r"DELETE .*draft/\.snapshotinfo", 2),
    ],
)
def test_a_killed_overwrite_ends_in_the_old_snapshot_or_the_new(hbsh, between, place, tmp_path, step, files):
    hbsh(*local_snapshot(tmp_path / "old"), "--to", place.url)
    export = (*local_snapshot(tmp_path / "new", regions=2), "--to", place.url)
    shutil.copytree(tmp_path / "old/archive", tmp_path / "new/archive", dirs_exist_ok=True)
    assert "has another snapshot" in hbsh.error(*export)
    kill_at(hbsh, between, step, "--yes", *export, "--overwrite")
    (job,) = hbsh.open_jobs("t", "--at", place.url)
    hbsh("--yes", "cancel_job", job["id"], "--at", place.url)
    assert hbsh.json("verify_snapshot", "s", "--at", place.url, "--deep")["files"] == files
    assert stored(place) == contents(tmp_path / ("old" if files == 1 else "new"))


@pytest.mark.parametrize("stop", ["cancel_job", "signal", "lost lease"])
def test_a_running_export_holds_its_lease_until_it_is_stopped(hbsh, between, place, tmp_path, stop):
    export = (*local_snapshot(tmp_path), "--to", place.url)
    stuck, released = threading.Event(), threading.Event()
    between.once("PUT .*/archive/", lambda _: (stuck.set(), released.wait(120), None)[-1])
    process = hbsh.start(*export)
    wait_until(stuck.is_set)
    if stop == "cancel_job":
        assert "is working on this" in hbsh.error(*export, status=75)
        (job,) = hbsh.open_jobs("t", "--at", place.url)
        assert hbsh.json("--yes", "cancel_job", job["id"], "--at", place.url)["state"] == "cancelled"
    elif stop == "signal":
        process.send_signal(signal.SIGINT)
    else:
        (lease,) = place.objects(".hbsh/leases/")
        between.once("PUT .*/leases/", lambda beat: (place.call("DELETE", lease), forward(beat))[-1])
    assert ("took over" if stop == "lost lease" else "Interrupted") in process.finish(None).err
    released.set()
    assert not place.objects(".hbsh/leases/") and listed(hbsh, place) == []


def flipped(message):
    return replace(message, body=bytes([message.body[0] ^ 1]) + message.body[1:])


def test_passing_faults_are_outlasted_in_both_directions(hbsh, between, place, tmp_path):
    between.once("GET .*list-type", lambda _: refusal(503, "SlowDown"))
    between.once("PUT .*/jobs/", lambda _: Message("502", {}, b"<html>Bad gateway"))
    between.once("PUT .*partNumber=1", lambda request: forward(flipped(request)))
    between.once(SECOND_PART, lambda request: forward(request) and None)
    between.once("POST .*uploadId", lambda _: refusal(200, "InternalError"))
    between.once("POST .*uploadId", lambda request: forward(request) and None)
    between.once(r"PUT .*/data\.manifest", lambda request: forward(flipped(request)))
    hbsh(*local_snapshot(tmp_path / "near", size=9 * MIB), "--to", place.url)
    assert stored(place) == contents(tmp_path / "near")

    between.once("GET .*/archive/", lambda request: replace(reply := forward(request), body=reply.body[: 3 * MIB + 7]))
    hbsh("export_snapshot", "s", "--from", place.url, "--to", f"file://{tmp_path}/back")
    assert contents(tmp_path / "back") == contents(tmp_path / "near") and not between.rules
    assert between.matching("GET .*/archive/")[-1].headers["range"] == f"bytes={3 * MIB}-"


def test_a_byte_that_changes_on_its_way_back_is_noticed(hbsh, between, place, tmp_path):
    hbsh(*local_snapshot(tmp_path), "--to", place.url)
    between.once(r"GET .*/\.snapshotinfo", lambda request: flipped(forward(request)))
    assert "does not match its checksum" in hbsh.error("snapshot_info", "s", "--at", place.url)


def test_another_region_and_renewed_keys_are_taken_up(hbsh, between, home):
    def expire(_):
        (home / "keys").write_text(f"[default]\naws_access_key_id={s3.KEY}\naws_secret_access_key={s3.SECRET}\n")
        return refusal(400, "ExpiredToken")

    (home / "keys").write_text("[default]\naws_access_key_id=old\naws_secret_access_key=old\naws_session_token=a/b=\n")
    del hbsh.env["AWS_ACCESS_KEY_ID"], hbsh.env["AWS_SECRET_ACCESS_KEY"]
    hbsh.env["AWS_SHARED_CREDENTIALS_FILE"] = str(home / "keys")
    between.once("", lambda _: Message("301", {"x-amz-bucket-region": "eu-west-2"}))
    between.once("", expire)
    assert hbsh.json("list_snapshots", "--at", f"s3a://{s3.BUCKET}") == []
    first, *_, last = (request.headers for request in between.seen)
    assert first["x-amz-security-token"] == "a/b=" and "x-amz-security-token" in first["authorization"]
    assert "/eu-west-2/" in last["authorization"] and "x-amz-security-token" not in last


def test_a_server_that_is_away_or_is_no_s3_gives_a_clear_error(hbsh, between, place):
    listing = ("list_snapshots", "--at", place.url)
    between.once("GET", lambda _: Message("200", {}, b"<html>Welcome</html>"))
    assert "does not answer as S3 does" in hbsh.error(*listing)
    with closed_port() as port:
        hbsh.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{port}"
        assert f"Cannot connect to http://127.0.0.1:{port}" in hbsh.error(*listing, status=75)


def test_an_https_endpoint_must_be_vouched_for(hbsh, place, tmp_path):
    make_certificate(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    export = (*local_snapshot(tmp_path / "near", size=MIB), "--to", place.url)
    with GoBetween(context) as server:
        hbsh.env["AWS_ENDPOINT_URL"] = f"https://127.0.0.1:{server.server_port}"
        assert "Set AWS_CA_BUNDLE" in hbsh.error(*export) and not server.seen
        hbsh.env["AWS_CA_BUNDLE"] = str(tmp_path / "cert")
        hbsh(*export, "--deep")
    assert stored(place) == contents(tmp_path / "near")
