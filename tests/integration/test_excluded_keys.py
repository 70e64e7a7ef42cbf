"""dump_table's EXCLUDE file, as people type it."""


def test_a_blank_beside_a_key_is_refused_unless_it_is_spelt_out(direct, name, tmp_path):
    hbsh, keys = direct.source, tmp_path / "keys"
    hbsh.ruby(f"create '{name}', 'f'; ['a', 'a '].each {{ |row| put '{name}', row, 'f:q', 'v' }}")
    for text in ("b\na \n", "b\n\ta\n"):
        keys.write_text(text)
        assert f"Line 2 of {keys}: The key begins or ends" in hbsh("dump_table", name, "--exclude", keys, status=2).err
    keys.write_text("a\\x20\n")
    assert hbsh("dump_table", name, "--exclude", keys).out == ":key,f:q\na,v\n"
