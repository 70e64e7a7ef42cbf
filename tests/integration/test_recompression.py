"""compact_tables after a family's codec or block encoding has changed."""

from support import make_table

from harness.lab import SOURCE


def compacted(hbsh, table, *options):
    return hbsh.json("compact_tables", table, *options)["compacted"]


def test_a_lone_file_is_rewritten_once_for_each_change_of_codec_or_encoding(route, name):
    hbsh = route.source
    make_table(hbsh, name, spec="'f', 'g'", regions=2)
    hbsh("flush", name)
    wanted = SOURCE.digest(name)
    assert (compacted(hbsh, name), compacted(hbsh, name)) == (2, 0)
    # A major compaction heeds the last of these over the first.
    for change in ("COMPRESSION => 'GZ'", "DATA_BLOCK_ENCODING => 'FAST_DIFF'", "COMPRESSION_COMPACT => 'NONE'"):
        hbsh.ruby(f"alter '{name}', NAME => 'g', {change}", "-n")
        assert compacted(hbsh, name, "--family", "f") == 0
        assert (compacted(hbsh, name), compacted(hbsh, name)) == (2, 0), change
    assert SOURCE.digest(name) == wanted
