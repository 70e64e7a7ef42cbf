"""Schemathesis sends `hbsh serve` what its OpenAPI document allows and forbids, and checks the replies against it.

FUZZ_SEED varies the requests, and FUZZ_EXAMPLES how many each operation gets."""

import os
import subprocess

import pytest
from serve_support import READ_TOKEN, Server, ask, bearer
from support import closed_port, make_table

from harness import lab

pytestmark = pytest.mark.matrix

CHECKS = "status_code_conformance,content_type_conformance,response_schema_conformance,negative_data_rejection"


def fuzz(server, *options, token=None, table=None, mode="positive"):
    home = server.hbsh.home
    (home / "openapi.json").write_text(server.hbsh("serve", "--openapi").out)
    (home / "schemathesis.toml").write_text(f'[parameters]\n"path.table" = "{table}"\n' if table else "")
    words = [lab.TOP / "build/venv/bin/schemathesis", "run", "openapi.json", "--url", server.url, "--checks", CHECKS]
    words += ["--header", "Authorization: " + bearer(token)["Authorization"], "--phases", "fuzzing", "--mode", mode]
    words += ["--seed", os.environ.get("FUZZ_SEED", "1"), "--max-examples", os.environ.get("FUZZ_EXAMPLES", "8")]
    words += ["--request-timeout", "120", "--max-redirects", "0", "--suppress-health-check", "all", *options]
    done = subprocess.run(words, cwd=home, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert server.process.poll() is None, server.process.finish().err
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
    print(done.stdout[-600:])


def without(*operations):
    return "--exclude-operation-id-regex", f"^({'|'.join(operations)})$"


def test_no_request_crashes_a_server_whose_cluster_is_away(direct):
    with closed_port() as port:
        server = Server(direct.source.with_quorum(f"127.0.0.1:{port}"))
        fuzz(server, mode="all")
        assert len({line["operation"] for line in server.audit()}) > 50
        server.stop()


def test_no_read_of_a_real_table_crashes_it(direct, name):
    make_table(direct.source, name, rows=20)
    digest = lab.SOURCE.digest(name)
    server = Server(direct.source.configured("[cluster source]\ntimeout = 2"))
    fuzz(server, "--include-operation-id-regex", "^(scan|get|store_files|list_regions)$", token=READ_TOKEN, table=name)
    assert lab.SOURCE.digest(name) == digest
    server.stop()


@pytest.mark.traits(target="spoilt")
@pytest.mark.spare
def test_no_change_of_a_real_cluster_crashes_it(direct):
    """No other test has this trait, so the cluster is made anew afterwards."""
    make_table(direct.target, "victim", rows=20, cluster=lab.TARGET)
    server = Server(direct.target.configured("[cluster target]\ntimeout = 2"))
    # The first three would end the run early. With the last, HBase would dial whatever host a request made up.
    unsafe = ["stop_master", "stop_server", "decommission", "add_peer"]
    on_whole_table = [f"{verb}_table" for verb in ("create", "disable", "drop", "lock", "modify", "truncate")]
    fuzz(server, "--include-path-regex", "{table}", *without(*unsafe, *on_whole_table), table="victim")
    fuzz(server, *without(*unsafe))
    assert ask(server.connect(), "GET", "/v1/openapi.json")[0] == 200
    server.stop()
