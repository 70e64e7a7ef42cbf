"""Tables that are READONLY, or that a job makes so for a while."""

import json

import pytest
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


@pytest.mark.spare
def test_a_rebuild_and_its_failsafe_keep_a_readonly_that_was_spelt_out(direct, name):
    make_table(direct.source, name, regions=1, spec="'f', {READONLY => false}")
    schema = SOURCE.judge("schema", name)
    assert any("READONLY" in line for line in schema)
    direct.source("rebuild_table", name, "--data-block-encoding", "diff", "--yes")
    assert set(schema) - set(SOURCE.judge("schema", name)) <= {line for line in schema if "ENCODING" in line}
    direct.source("rollback_table", name, "--yes")
    assert SOURCE.judge("schema", name) == schema
