"""Imports, dumps and restores beyond a plain cluster of the current release."""

from support import make_table

from harness.lab import SOURCE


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
