"""What the tests of replication peers share."""

from contextlib import contextmanager

from support import quorum_of

from harness.lab import SOURCE, TARGET


def key_of(cluster):
    return f"{quorum_of(cluster)}:/hbase"


@contextmanager
def peers_removed(text):
    """Afterwards removes the source's peers whose ids contain the text."""
    try:
        yield
    finally:
        SOURCE.judge("removePeers", text)


@contextmanager
def peer_of_target(table):
    """A disabled peer of that name, which would take the table to the source."""
    TARGET.judge("addPeer", table, key_of(SOURCE), table)
    try:
        yield
    finally:
        TARGET.judge("removePeer", table)
