"""What the tests of replication peers share."""

import re
from contextlib import contextmanager

from harness.lab import SOURCE


def key_of(cluster):
    port = re.search(r"clientPort</name><value>(\d+)", (cluster.conf / "hbase-site.xml").read_text())[1]
    return f"localhost:{port}:/hbase"


@contextmanager
def peers_removed(text):
    """Afterwards removes the source's peers whose ids contain the text."""
    try:
        yield
    finally:
        SOURCE.judge("removePeers", text)
