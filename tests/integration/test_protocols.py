"""Our .proto files against the real ones."""

import subprocess

import pytest

from harness import lab


@pytest.mark.parametrize("folder", ["hbase", "files/hdfs"])
def test_names_numbers_and_types_match_the_jars(folder, tmp_path):
    top = lab.TOP / "storage-client"
    paths = (top / folder).glob("*.proto")
    subprocess.run(["protoc-c", f"-I{top}", f"--descriptor_set_out={tmp_path}/set", *paths], check=True)
    lines = lab.SOURCE.judge("compareProtocol", tmp_path / "set")
    assert len(lines) > 150
    assert [line for line in lines if not line.startswith("same ")] == []
