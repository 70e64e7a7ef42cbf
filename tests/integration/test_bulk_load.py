"""bulk_load, with HFiles that HBase's own writer made."""

from support import store_files

from harness.lab import SOURCE

KINDS = [
    ("NONE", "NONE", "tags"),
    ("GZ", "PREFIX", "tags"),
    ("SNAPPY", "DIFF", "tags"),
    ("LZ4", "FAST_DIFF", "tags"),
    ("ZSTD", "ROW_INDEX_V1", "tags"),
    ("NONE", "FAST_DIFF", "plain"),
]


def create(hbsh, table, *others):
    family = "{NAME => 'f', VERSIONS => 9, COMPRESSION => 'SNAPPY'}"
    hbsh.ruby(f"create '{table}', {', '.join([family, *others])}, COMPACTION_ENABLED => false, SPLITS => ['8']")


def test_files_in_any_codec_and_encoding_are_cut_at_the_regions_and_lose_nothing(direct, name):
    directory = f"{SOURCE.hdfs}/tmp/{name}"
    given = [f"{directory}/f/{number}" for number in range(len(KINDS))]
    for number, kind in enumerate(KINDS):
        SOURCE.judge("writeHFile", given[number], number * 1000, 400, *kind)
    SOURCE.judge("touch", f"{directory}/_SUCCESS")
    for table in (name, f"{name}_stock"):
        create(direct.source, table)

    result = direct.source.json("bulk_load", directory, name)
    cells = SOURCE.judge("hfileCells", *given)
    assert (result["files_read"], result["files"], result["cells"]) == (6, 12, len(cells))
    assert SOURCE.judge("hfileCells", *store_files(SOURCE, name)) == cells
    SOURCE.judge("stockBulkLoad", directory, f"{name}_stock")
    assert SOURCE.digest(name) == SOURCE.digest(f"{name}_stock")
    assert SOURCE.judge("readsAgree", name) == ["true"]
    SOURCE.judge("fs", "-rm", "-r", directory)


def test_nothing_is_loaded_unless_every_file_is_sound(route, name, tmp_path):
    hbsh, directory = route.source, tmp_path / "out"
    create(hbsh, name, "'g'")
    assert "give its whole URL" in hbsh.error("bulk_load", directory, name)
    for number in (0, 1):
        SOURCE.judge("writeHFile", f"file://{directory}/f/{number}", number * 100, 100, "NONE", "NONE", "plain")
    assert "a directory for each family" in hbsh.error("bulk_load", directory / "f", name, status=2)
    sound = (directory / "f/1").read_bytes()
    for path, contents, message in [
        ("f/2", sound[:99] + bytes([sound[99] ^ 1]) + sound[100:], "f/2 is damaged"),
        ("f/2", sound[:-100], "f/2 does not end as an HFile does"),
        ("g/2", sound, "another family"),
    ]:
        (directory / path).parent.mkdir(exist_ok=True)
        (directory / path).write_bytes(contents)
        assert message in hbsh.error("bulk_load", directory, name)
        (directory / path).unlink()
    assert "from 2 files" in hbsh("--dry-run", "bulk_load", directory, name).out
    assert store_files(SOURCE, name) == []

    assert "Loaded 2 file(s)" in hbsh("bulk_load", directory, name).out
    assert len(store_files(SOURCE, name)) == 4 and (directory / "f/1").read_bytes() == sound
