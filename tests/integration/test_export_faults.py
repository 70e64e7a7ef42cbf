"""Exports that are killed, cut off, starved or damaged."""

import os
import re
import resource
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import clone_digest, hfiles, make_snapshot, outlast_cleaner, staged_bytes

from harness import lab
from harness.lab import SOURCE, TARGET, wait_until
from harness.relay import Relay

pytestmark = pytest.mark.slow

ONE_LARGE_FILE = {"rows": 3000, "size": 4000, "regions": 1}


@pytest.fixture
def large(direct, name):
    """The digest of a snapshot that has one file of 12 MB."""
    return make_snapshot(direct.source, name, **ONE_LARGE_FILE)


def local_staged(root):
    return [path for path in (root / ".hbsh/staging").rglob("*") if path.is_file()]


def start_slowly(hbsh, name, to, has_begun, bandwidth=2):
    process = hbsh.start("--json", "export_snapshot", name, "--to", to, "--bandwidth", bandwidth)
    wait_until(has_begun)
    assert process.poll() is None
    return process


def some_is_in(root):
    return lambda: sum(path.stat().st_size for path in local_staged(root)) > 3_000_000


def flip_byte(path, keep_time=False):
    before = path.stat()
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + (0 if keep_time else 5 * 10**9)))


def imported_digest(hbsh, name, url):
    hbsh("export_snapshot", name, "--from", url, "--to", "target")
    return clone_digest(TARGET, name)


@pytest.mark.parametrize("kind", ["hdfs", "sftp", "file"])
def test_after_a_kill_the_same_command_goes_on_from_mid_file(direct, name, large, kind, tmp_path):
    to = {"hdfs": "target", "sftp": lab.sftp_url(tmp_path), "file": f"file://{tmp_path}"}[kind]
    process = start_slowly(
        direct.source, name, to, some_is_in(tmp_path) if kind != "hdfs" else lambda: staged_bytes(TARGET, name)
    )
    process.end()
    assert direct.source.json("list_snapshots", name, "--at", to) == []
    result = direct.source.json("export_snapshot", name, "--to", to)
    assert 0 < result["bytes_sent"] < result["bytes"] - 3_000_000
    assert (clone_digest(TARGET, name) if kind == "hdfs" else imported_digest(direct.source, name, to)) == large
    assert [job["state"] for job in direct.source.json("jobs", "--at", to) if job["table"] == name] == [
        "superseded",
        "done",
    ]


@pytest.mark.parametrize("length", [3_000_001, None], ids=["unaligned", "damaged"])
def test_a_staged_part_is_checked_before_it_counts(direct, name, large, tmp_path, length):
    process = start_slowly(direct.source, name, f"file://{tmp_path}", some_is_in(tmp_path))
    process.end()
    (part,) = local_staged(tmp_path)
    os.truncate(part, length) if length else flip_byte(part)
    result = direct.source.json("export_snapshot", name, "--to", f"file://{tmp_path}")
    assert result["bytes_sent"] == result["bytes"] - length if length else result["bytes_sent"] > result["bytes"]
    assert imported_digest(direct.source, name, f"file://{tmp_path}") == large


def test_a_dropped_ssh_link_is_made_again(direct, name, large, tmp_path):
    relay = Relay(lab.FIRST_PORT + 222)
    known = (lab.DIRECTORY / "ssh/known_hosts").read_text()
    (tmp_path / "known").write_text(re.sub(r":\d+ ", f":{relay.port} ", known))
    hbsh = direct.source.configured(f"[ssh 127.0.0.1]\nknown_hosts = {tmp_path}/known")
    url = f"sftp://127.0.0.1:{relay.port}{tmp_path}/copy"
    process = start_slowly(hbsh, name, url, some_is_in(tmp_path / "copy"))
    relay.cut()
    process.finish()
    process = hbsh.start("export_snapshot", name, "--from", url, "--to", "target", "--bandwidth", 3)
    wait_until(lambda: staged_bytes(TARGET, name))
    relay.cut()
    process.finish()
    relay.close()
    assert clone_digest(TARGET, name) == large


def test_bandwidth_caps_all_workers_together_and_has_a_default_for_each_cluster(direct, name, tmp_path):
    make_snapshot(direct.source, name, rows=2000, size=4000)
    capped = direct.source.configured("[cluster source]\nbandwidth = 2")
    started = time.monotonic()
    result = capped.json("export_snapshot", name, "--to", f"file://{tmp_path}")
    assert result["bytes_sent"] / (time.monotonic() - started) < 2.2 * 2**20


def test_a_full_disk_is_a_clear_error_and_loses_nothing(direct, name, large, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))

    result = direct.source.start(
        "export_snapshot", name, "--to", f"file://{tmp_path}", preexec_fn=limit_file_size
    ).finish(1)
    assert "File too large. Go on with resume_job" in result.err
    (job,) = direct.source.open_jobs(name)
    resumed = direct.source.json("resume_job", job["id"])
    assert resumed["bytes_sent"] == resumed["bytes"] - 5_000_000

    url = f"{TARGET.hdfs}/{name}"
    TARGET.judge("fs", "-mkdir", f"/{name}")
    TARGET.judge("dfsadmin", "-setSpaceQuota", "16m", f"/{name}")
    assert "quota" in direct.source.error("export_snapshot", name, "--from", f"file://{tmp_path}", "--to", url)
    assert direct.source.json("list_snapshots", "--at", url) == []
    TARGET.judge("dfsadmin", "-clrSpaceQuota", f"/{name}")
    direct.source("export_snapshot", name, "--from", f"file://{tmp_path}", "--to", url)
    assert imported_digest(direct.source, name, url) == large


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 32 MB in a namespace of its own, which this user's other processes reach through /proc."""
    script = 'mount -t tmpfs -o size=32m small "$0" && echo mounted && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path], **pipes) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


def test_a_disk_that_fills_behind_sftp_is_named_and_the_export_goes_on(direct, name, large, small_disk):
    url = lab.sftp_url(small_disk / "copy")
    process = start_slowly(direct.source, name, url, some_is_in(small_disk / "copy"), bandwidth=1)
    with suppress(OSError):
        (small_disk / "other").write_bytes(bytes(32 << 20))
    assert "no space left" in process.finish(1).out
    (small_disk / "other").unlink()
    result = direct.source.json("export_snapshot", name, "--to", url)
    assert result["bytes_sent"] < result["bytes"] - 3_000_000
    assert imported_digest(direct.source, name, url) == large


def test_a_target_without_room_is_refused_before_anything_is_sent(direct, name, tmp_path):
    """The manifest's size for the file is renamed to an unknown field, and the file is made huge and sparse."""
    make_snapshot(direct.source, name, rows=10, regions=1)
    near = tmp_path / "near"
    direct.source("export_snapshot", name, "--to", f"file://{near}")
    (hfile,), manifest = hfiles(near), near / ".hbase-snapshot" / name / "data.manifest"
    manifest.with_name(".hbsh-checksums").unlink()
    manifest.write_bytes(manifest.read_bytes().replace(hfile.name.encode() + b"\x18", hfile.name.encode() + b"\x20"))
    os.truncate(hfile, 15 << 40)
    for to in ("target", f"file://{tmp_path}/local", lab.sftp_url(tmp_path / "far")):
        message = direct.source.error("export_snapshot", name, "--from", f"file://{near}", "--to", to)
        assert "has room for" in message and "needs 15.0 TiB" in message
    hfile.unlink()


def test_damage_at_a_location_is_found_without_the_source_and_mended(direct, name, tmp_path):
    wanted = make_snapshot(direct.source, name)
    url = lab.sftp_url(tmp_path)
    export, verify = ["export_snapshot", name, "--to", url], ["verify_snapshot", name, "--at", url]
    direct.source(*export)
    offline = direct.source.configured(f"[cluster none]\nconf = {tmp_path}/no-cluster", "none")
    assert offline.json(*verify, "--deep")["files"] == 4
    first, second, third, fourth = hfiles(tmp_path)
    flip_byte(first)
    second.unlink()
    os.truncate(third, 100)
    assert re.search("3 of 4 files.* is missing", offline.error(*verify))
    assert direct.source.json(*export)["files_sent"] == 3

    flip_byte(fourth, keep_time=True)
    assert "has the wrong contents" in offline.error(*verify, "--deep")
    assert "does not match its checksum" in direct.source.error(
        "export_snapshot", name, "--from", url, "--to", "target"
    )
    assert TARGET.snapshots(name) == {}
    assert direct.source.json(*export, "--overwrite", "--deep")["files_sent"] == 1

    for part in (".hbsh-checksums", "data.manifest"):
        flip_byte(tmp_path / ".hbase-snapshot" / name / part)
        assert offline.json(*verify, status=1)["error"]["kind"] == "corrupt"
        assert direct.source.json(*export, "--overwrite", "--yes")["files_sent"] == 0
    assert imported_digest(direct.source, name, url) == wanted


def test_a_file_of_the_right_length_on_hdfs_is_not_taken_on_trust(direct, name, tmp_path):
    wanted = make_snapshot(direct.source, name, regions=1)
    direct.source("export_snapshot", name, "--to", "target")
    (path,) = TARGET.files(f"/hbase/archive/data/default/{name}")
    TARGET.judge("fs", "-get", path, tmp_path / "file")
    (tmp_path / ".file.crc").unlink(missing_ok=True)
    flip_byte(tmp_path / "file")
    TARGET.judge("fs", "-put", "-f", "-d", tmp_path / "file", path)
    assert "has the wrong contents" in direct.target.error("verify_snapshot", name)
    assert direct.source.json("export_snapshot", name, "--to", "target")["files_sent"] == 1
    assert clone_digest(TARGET, name) == wanted


def test_a_damaged_replica_is_passed_over_and_never_copied(direct, name, tmp_path):
    wanted = make_snapshot(direct.source, name, rows=777, regions=1)
    (size,) = [size for path, size in SOURCE.files(f"/hbase/data/default/{name}").items() if "/f/" in path]
    blocks = [
        path for path in (lab.DIRECTORY / "source/data").rglob("finalized/**/blk_*[0-9]") if path.stat().st_size == size
    ]
    assert len(blocks) == 2
    for block in blocks:
        flip_byte(block)
    assert "is damaged" in direct.source.error("export_snapshot", name, "--to", "target")
    for step, block in enumerate(blocks):
        flip_byte(block)
        direct.source("export_snapshot", name, "--to", f"file://{tmp_path}/{step}")
        flip_byte(block)
    for block in blocks:
        flip_byte(block)
    assert hfiles(tmp_path / "0")[0].read_bytes() == hfiles(tmp_path / "1")[0].read_bytes()
    assert imported_digest(direct.source, name, f"file://{tmp_path}/0") == wanted


def test_commits_lose_nothing_to_an_eager_cleaner(direct, name):
    """Each round reuses files that only the snapshot before it keeps, and that one goes as the export starts."""
    wanted = make_snapshot(direct.source, name, rows=2000, regions=16)
    direct.source("export_snapshot", name, "--to", "target", "--target", f"{name}-0")
    for step in range(1, 9):
        time.sleep(step * 0.27)
        process = direct.source.start("export_snapshot", name, "--to", "target", "--target", f"{name}-{step}")
        direct.target("delete_snapshot", f"{name}-{step - 1}")
        process.finish()
        direct.target("verify_snapshot", f"{name}-{step}")
    outlast_cleaner(TARGET)
    assert clone_digest(TARGET, f"{name}-8") == wanted


def test_a_held_file_that_the_cleaner_takes_meanwhile_is_sent_again(direct, name):
    make_snapshot(direct.source, name, regions=1)
    direct.source("export_snapshot", name, "--to", "target")
    SOURCE.judge("fill", name, 200, 2000, 4000)
    direct.source("snapshot", name, name + "b")
    staging = f"/hbase/.hbsh/staging/default/{name}"
    process = start_slowly(direct.source, name + "b", "target", lambda: TARGET.files(staging), bandwidth=1)
    process.send_signal(signal.SIGSTOP)
    direct.target("delete_snapshot", name)
    # The cleaner reads the snapshots again only when it meets a file that it does not know.
    outlast_cleaner(TARGET)
    wait_until(lambda: not TARGET.files(f"/hbase/archive/data/default/{name}"))
    process.send_signal(signal.SIGCONT)
    assert '"files_sent":2' in process.finish().out
    assert clone_digest(TARGET, name + "b") == SOURCE.digest(name)


def test_deleting_at_a_location_frees_only_its_own_files_and_waits_for_exports(direct, name, tmp_path):
    url = lab.sftp_url(tmp_path)
    make_snapshot(direct.source, name, regions=1)
    SOURCE.judge("fill", name, 200, 2500, 4000)
    direct.source("snapshot", name, name + "b")
    direct.source("export_snapshot", name, "--to", url)
    process = start_slowly(direct.source, name + "b", url, some_is_in(tmp_path))
    assert "is working" in direct.source.error("delete_snapshot", name, "--at", url, status=75)
    process.finish()

    small, big = sorted(path.stat().st_size for path in hfiles(tmp_path))
    info = direct.source.json("snapshot_info", name + "b", "--at", url)
    assert (info["files"], info["bytes"], info["exclusive_bytes"], info["kind"]) == (2, small + big, big, "flush")
    assert direct.source.json("snapshot_info", name + "b")["exclusive_bytes"] == 0
    SOURCE.judge("compact", name)
    assert direct.source.json("snapshot_info", name + "b")["exclusive_bytes"] == big

    assert direct.source.json("delete_snapshot", name + "b", "--at", url) == {"files_freed": 1, "bytes_freed": big}
    direct.source("verify_snapshot", name, "--at", url, "--deep")
    direct.source("delete_snapshot", name, "--at", url)
    assert list((tmp_path / "archive/data").iterdir()) == []
