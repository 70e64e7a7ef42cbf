"""Tables that are READONLY, or that a job makes so for a while."""

import json

from serve_support import Server, ask
from support import clone_digest, make_table

from harness.lab import SOURCE, wait_until


def test_a_bare_request_for_a_flush_snapshot_ends(direct, name):
    make_table(direct.source, name, regions=1)
    direct.source.ruby(f"alter '{name}', READONLY => true")
    connection = Server(direct.source).connect()
    status, _ = ask(connection, "PUT", f"/v1/snapshots/{name}", json.dumps({"table": name, "kind": "flush"}))
    assert status in (200, 202)
    wait_until(lambda: SOURCE.snapshots(name), 30)
    assert clone_digest(SOURCE, name) == SOURCE.digest(name)
