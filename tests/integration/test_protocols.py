"""Our .proto files against the real ones."""

import subprocess

import pytest

from harness import lab


@pytest.mark.parametrize("path", sorted((lab.TOP / "storage-client").rglob("*.proto")), ids=lambda path: path.name)
def test_names_numbers_and_types_match_the_jars(path, tmp_path):
    subprocess.run(["protoc-c", f"-I{path.parent}", f"--descriptor_set_out={tmp_path}/set", path], check=True)
    lines = lab.SOURCE.judge("compareProtocol", tmp_path / "set")
    assert len(lines) > 150
    assert [line for line in lines if not line.startswith("same ")] == []
