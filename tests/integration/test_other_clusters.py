"""Imports, dumps and restores beyond a plain cluster of the current release."""

import pytest
from support import make_snapshot, make_table

from harness.lab import SOURCE, TARGET


def test_a_dump_goes_to_webhdfs_and_replaces_the_last(direct, name, tmp_path):
    hbsh = direct.source
    make_table(hbsh, name, rows=100, size=1000, regions=1)
    url = f"webhdfs://localhost:{SOURCE.base_port + 11}/tmp/{name}/rows.tsv"
    hbsh("dump_table", name, "--to", url, "--limit", 1)
    hbsh("dump_table", name, "--to", url)
    SOURCE.judge("fs", "-get", f"/tmp/{name}/rows.tsv", f"file://{tmp_path}/rows.tsv")
    assert (tmp_path / "rows.tsv").read_bytes().decode() == hbsh("dump_table", name, "--format", "tsv").out
    assert list(SOURCE.files(f"/tmp/{name}")) == [f"/tmp/{name}/rows.tsv"]
    SOURCE.judge("fs", "-rm", "-r", f"/tmp/{name}")


@pytest.mark.spare
@pytest.mark.traits(target="secure")
def test_rows_are_imported_and_files_moved_under_kerberos(direct, name, tmp_path):
    hbsh = direct.target
    hbsh.ruby(f"create '{name}', 'f', SPLITS => ['b']; create '{name}_2', 'f'")
    (tmp_path / "in.csv").write_text("id,v\nb,2\na,1\n")
    hbsh("import_table", name, tmp_path / "in.csv", "--key", "id", "--timestamp", 5)
    assert TARGET.judge("cells", name) == ["a\tf:v\t5\t1", "b\tf:v\t5\t2"]
    TARGET.judge("writeHFile", f"/tmp/{name}/f/0", 0, 100, "NONE", "NONE", "plain")
    assert hbsh.json("bulk_load", f"{TARGET.hdfs}/tmp/{name}", f"{name}_2", "--move")["files"] == 1
    assert TARGET.judge("readsAgree", f"{name}_2") == ["true"] and len(TARGET.judge("cells", f"{name}_2")) > 100
    assert TARGET.files(f"/tmp/{name}") == {}


@pytest.mark.spare
@pytest.mark.traits(target="hbase2_4")
def test_a_store_file_tracker_is_refused_before_hbase_2_5(direct, name):
    tracker = "{CONFIGURATION => {'hbase.store.file-tracker.impl' => 'FILE'}}"
    make_snapshot(direct.source, name, regions=1, spec=f"'f', {tracker}")
    assert "needs HBase 2.5 or later" in direct.source.error(*direct.copy(name, "--yes"))
    assert TARGET.state(name) == "absent"


@pytest.mark.spare
@pytest.mark.traits(target="hbase1_2")
def test_hbase_1_tells_its_live_servers_and_one_table_s_loads(direct, name):
    hbsh = direct.target
    hbsh.ruby(f"create '{name}', 'f', SPLITS => ['b']; put '{name}', 'a', 'f:q', 'v'; flush '{name}'")
    live = [server["name"] for server in hbsh.json("status")["servers"]]
    assert len(live) == 2 and hbsh.json("list_liveservers") == live
    hbsh("wal_roll", live[0])
    assert hbsh.json("compact_tables", name)["compacted"] == 1
