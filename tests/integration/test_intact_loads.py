"""bulk_load of files that fit a region, which are copied or moved as they are."""

import json

import pytest
from serve_support import Server, ask
from support import fault, store_files

from harness.lab import SOURCE, wait_until

# The lab's row keys are hashes, and that of this row sorts after those of rows 0 to 99.
LAST_ROW, LAST_KEY = 144, f"{144 * 2654435761 % 2**32:08x}"
MOVE = "--move"


@pytest.fixture
def given(name):
    yield f"/tmp/{name}"
    SOURCE.judge("fs", "-rm", "-r", "-f", f"/tmp/{name}")


def write(path, first, count, codec="NONE", extras="plain"):
    SOURCE.judge("writeHFile", path, first, count, codec, "FAST_DIFF", extras)


def create(hbsh, table, *more):
    parts = ", ".join([f"'{table}'", "{NAME => 'f', VERSIONS => 9, COMPRESSION => 'SNAPPY'}", *more])
    hbsh.ruby(f"create {parts}, COMPACTION_ENABLED => false, SPLITS => ['{LAST_KEY}']")


def loaded_sizes(table):
    sizes = SOURCE.files(f"/hbase/data/default/{table}")
    return [sizes[path] for path in store_files(SOURCE, table)]


@pytest.mark.parametrize("moves", [False, True], ids=["copied", "moved"])
def test_a_file_that_suits_its_region_arrives_as_it_is(direct, name, given, moves):
    create(direct.source, name)
    write(f"{given}/f/fits", 0, 50)
    write(f"{given}/f/fits é%20", 50, 40, "GZ")
    write(f"{given}/f/spans", 140, 10)
    write(f"{given}/f/flushed", 90, 5, extras="tags")
    write(f"{given}/f/foreign", 95, 5, "LZ4")
    before = SOURCE.files(given)
    cells = SOURCE.judge("hfileCells", *before)

    result = direct.source.json("bulk_load", SOURCE.hdfs + given, name, *[MOVE] * moves)
    assert (result["files"], result["cells"]) == (6, len(cells))
    assert SOURCE.judge("hfileCells", *store_files(SOURCE, name)) == cells
    assert SOURCE.judge("readsAgree", name) == ["true"]
    intact = {path for path, size in before.items() if size in loaded_sizes(name)}
    assert intact == {path for path in before if "/fits" in path}
    assert set(SOURCE.files(given)) == set(before) - (intact if moves else set())


def test_a_damaged_index_is_mended_and_damaged_cells_are_refused(direct, name, tmp_path):
    create(direct.source, name)
    path = tmp_path / "out/f/0"
    write(f"file://{path}", 0, 100)
    cells, sound = SOURCE.judge("hfileCells", f"file://{path}"), path.read_bytes()

    def damage(at):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])

    damage(sound.rindex(b"DATABLKE") + 50)
    assert "f/0 is damaged" in direct.source.error("bulk_load", tmp_path / "out", name)
    damage(sound.index(b"IDXROOT2") + 40)
    direct.source("bulk_load", tmp_path / "out", name)
    assert SOURCE.judge("hfileCells", *store_files(SOURCE, name)) == cells


def test_a_move_that_fails_or_is_refused_leaves_every_file(direct, name, given, tmp_path):
    hbsh = direct.source
    create(hbsh, name)
    write(f"{given}/f/0", 0, 50)
    SOURCE.judge("touch", f"{given}/f/1")
    before = SOURCE.files(given)
    assert "f/1 does not end as an HFile does" in hbsh.error("bulk_load", SOURCE.hdfs + given, name, MOVE)
    assert SOURCE.files(given) == before and store_files(SOURCE, name) == []

    write(f"file://{tmp_path}/out/f/0", 0, 5)
    assert f"own file system, {SOURCE.hdfs}/." in hbsh.error("bulk_load", tmp_path / "out", name, MOVE, status=2)
    hbsh("bulk_load", tmp_path / "out", name)
    (stored,) = store_files(SOURCE, name)
    region = SOURCE.hdfs + stored.rsplit("/", 2)[0]
    assert "nothing from the cluster's root" in hbsh.error("bulk_load", region, name, MOVE, status=2)


@pytest.mark.spare
def test_a_file_to_be_moved_is_cut_if_its_region_splits_meanwhile(direct, name, given):
    create(direct.source, name, "{COPROCESSOR => 'Faults'}")
    write(f"{given}/f/0", 0, 100)
    write(f"{given}/f/1", LAST_ROW, 1)
    cells = SOURCE.judge("hfileCells", *SOURCE.files(given))
    with fault(name, "stall-flush"):
        process = direct.source.start("bulk_load", SOURCE.hdfs + given, name, MOVE, "--workers", 1)
        wait_until(lambda: process.poll() is not None or SOURCE.judge("regionsWrittenTo", name) != ["0"])
        SOURCE.judge("split", name, "8")
    assert "cut again" in process.finish().err
    assert SOURCE.judge("hfileCells", *store_files(SOURCE, name)) == cells


def test_the_api_moves_files_only_from_a_noted_directory(direct, name, given):
    server = Server(direct.source)
    for file, words in [("f/0", "No running load"), ("../0", "has only"), ("f/\\x2E\\x2E", "has only")]:
        body = json.dumps({"row": "a", "files": {file: "f"}})
        status, reply = ask(server.connect(), "POST", f"/v1/tables/{name}/bulk-load", body)
        assert status == 400 and words in reply["error"]["message"]
    create(direct.source, name)
    write(f"{given}/f/0", 0, 50)
    assert server.client().json("bulk_load", SOURCE.hdfs + given, name, MOVE)["files"] == 1
    assert SOURCE.files(given) == {} and len(store_files(SOURCE, name)) == 1
    server.stop()
