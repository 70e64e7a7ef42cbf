"""What scripted servers send."""

import struct
from contextlib import contextmanager

from support import scripted_peer

from bench.memory import field, varint

ZOOKEEPER_SESSION = struct.pack(">I", 36) + bytes(36)


def frame(body):
    return struct.pack(">I", len(body)) + body


def delimited(message):
    return varint(len(message)) + message


def padding(size):
    """The start of a field that no message knows, which zeros then fill up to this size."""
    return varint(1000 << 3 | 2) + bytes((size - 7) >> shift & 0x7F | 0x80 * (shift < 28) for shift in range(0, 35, 7))


def padded(message, size):
    return (message + padding(size - len(message))).ljust(size, b"\0")


def hbase_reply(call, message=b"", size=0):
    return frame((delimited(field(1, call)) + delimited(message)).ljust(size, b"\0"))


def namenode_reply(call, message, size=0):
    return frame((delimited(field(1, call) + field(2, 0)) + delimited(message)).ljust(size, b"\0"))


def zookeeper_reply(call, body, size=0):
    return frame((struct.pack(">iqi", call, 0, 0) + body).ljust(size, b"\0"))


def zookeeper_naming_master(port, size=0):
    znode = b"PBUF" + field(1, field(1, b"127.0.0.1") + field(2, port))
    return ZOOKEEPER_SESSION + zookeeper_reply(1, frame(znode), size)


def cluster_at(hbsh, zookeeper, timeout=60, masters=""):
    settings = {"hbase.zookeeper.quorum": f"127.0.0.1:{zookeeper}", "hbase.masters": masters}
    return hbsh.with_site(settings, f"timeout = {timeout}")


@contextmanager
def scripted_master(hbsh, replies, zookeeper_size=0):
    """Gives hbsh on a cluster whose master sends these."""
    with scripted_peer(replies) as master, scripted_peer(zookeeper_naming_master(master, zookeeper_size)) as zookeeper:
        yield cluster_at(hbsh, zookeeper)
