"""Servers that are unreachable, silent, half started or talking nonsense."""

import struct

import pytest
from support import closed_port, quorum_of, scripted_peer

from harness.lab import SOURCE, TARGET

HASTE = ("timeout = 1", "[ssh 127.0.0.1]", "timeout = 1")


def frame(body):
    return struct.pack(">I", len(body)) + body


def field(number, data):
    return bytes([number << 3 | 2, len(data)]) + data


def zookeeper_naming_master(port):
    """The replies of a ZooKeeper whose master znode points at this port."""
    varint = bytes([port & 0x7F | 0x80, port >> 7 & 0x7F | 0x80, port >> 14])
    znode = b"PBUF" + field(1, field(1, b"127.0.0.1") + b"\x10" + varint)
    return frame(bytes(36)) + frame(struct.pack(">iqi", 1, 0, 0) + frame(znode))


@pytest.mark.parametrize("kind", ["zookeeper", "hdfs", "sftp", "rest"])
@pytest.mark.parametrize(
    ("reply", "statuses"),
    [(None, {75}), (b"", {75}), (b"\xff" * 64 + b"\r\n", {1, 75}), (frame(b"\xff" * 40) * 2, {1, 75})],
    ids=["closed", "silent", "huge", "garbled"],
)
def test_each_kind_of_peer_gives_a_clear_error(direct, kind, reply, statuses):
    with closed_port() if reply is None else scripted_peer(reply) as port:
        hbsh = direct.source.with_quorum(f"127.0.0.1:{port}", *HASTE)
        if kind == "rest":
            hbsh = direct.source.through(f"http://127.0.0.1:{port}", *HASTE)
        at = ["--at", f"{kind}://127.0.0.1:{port}/x"] if kind in ("hdfs", "sftp") else []
        result = hbsh("list_snapshots", *at, status=None)
    assert result.status in statuses and f"127.0.0.1:{port}" in result.err and result.err.count("\n") == 1


def test_a_zookeeper_with_no_master_says_what_to_check(direct):
    settings = {"hbase.zookeeper.quorum": quorum_of(SOURCE), "zookeeper.znode.parent": "/other"}
    hbsh = direct.source.with_site(settings, *HASTE)
    assert "has no /other/master. Is HBase running" in hbsh.error("list", status=75)


def test_a_master_that_never_finishes_starting_is_given_up_on(direct):
    exception = field(1, b"org.apache.hadoop.hbase.PleaseHoldException") + field(2, b"Master is initializing\n\tat x")
    headers = [bytes([8, call]) + field(2, exception) for call in range(100)]
    holds = b"".join(frame(bytes([len(header)]) + header) for header in headers)
    with scripted_peer(holds) as master, scripted_peer(zookeeper_naming_master(master)) as port:
        hbsh = direct.source.with_quorum(f"127.0.0.1:{port}", *HASTE)
        assert hbsh.error("list", status=75) == "The master is not ready: Master is initializing"


def test_a_change_that_gets_no_answer_has_an_unknown_outcome(direct):
    with scripted_peer(b"") as master, scripted_peer(zookeeper_naming_master(master)) as port:
        hbsh = direct.source.with_quorum(f"127.0.0.1:{port}", *HASTE)
        assert "No answer from the master" in hbsh.error("list", status=75)
        assert "may or may not have been made" in hbsh.error("create", "t", "f", status=3)


def test_a_masters_reply_is_bounded(direct):
    with scripted_peer(b"\x7f\xff\xff\xff") as master, scripted_peer(zookeeper_naming_master(master)) as port:
        hbsh = direct.source.with_quorum(f"127.0.0.1:{port}", *HASTE)
        assert "above the limit" in hbsh.error("list")


def test_a_root_that_is_not_one_is_refused(direct):
    wrong_root = direct.source.configured(f"[cluster target]\nroot = {TARGET.hdfs}/elsewhere")
    assert "has no hbase.id" in wrong_root.error("snapshot_info", "s", "--at", "target", status=2)


def test_bootstrap_servers_stand_in_for_zookeeper(direct):
    with closed_port() as port:
        servers = f"127.0.0.1:{port},127.0.0.11:{SOURCE.base_port + 21}"
        settings = {"hbase.zookeeper.quorum": f"127.0.0.1:{port}", "hbase.client.bootstrap.servers": servers}
        hbsh = direct.source.with_site(settings, *HASTE)
        assert hbsh.json("exists", "hbase:acl") and "hbase:acl" in hbsh("scan", "hbase:meta").out
