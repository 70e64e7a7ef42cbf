"""compare_tables, between clusters and within one."""

import json


def verdicts(document):
    return [(row["row"], row["verdict"]) for row in document["rows"]]


def test_the_rows_that_differ_are_named_in_order(route, name):
    """The tables are split in other places, and a wide row lies on several pages."""
    puts = f"""(0..299).each {{ |i| put '{name}', '%03d' % i, 'f:q', i, 1000 }}
               (1..5).each {{ |i| put '{name}', 'wide', "g:#{{i}}", 'x' * 900_000, 1000 }}"""
    route.source.ruby(f"create '{name}', 'f', 'g', SPLITS => ['100', '200']; {puts}", "-n")
    route.target.ruby(f"create '{name}', 'f', 'g', SPLITS => ['150']; {puts}", "-n")
    compare = ("compare_tables", name, "--with", route.target.cluster, "--settle", 0)
    assert route.source.json(*compare) == {"rows": [], "matching": 301, "caught_up": 0}

    route.target.ruby(
        rf"""T = '{name}'; deleteall T, '000'; put T, '100', 'f:q', 'other', 1000; put T, '199', 'f:q', 199, 2000
             put T, 'wide', 'g:4', 'x', 1000; put T, "\xFF", 'g:q', 1, 4000000000000; sleep 0.01""",
        "-n",
    )
    document = route.source.json(*compare, status=1)
    changed = [("100", "different"), ("199", "different"), ("wide", "different")]
    assert verdicts(document) == [("000", "missing"), *changed, ("\\xFF", "extra")]
    assert document["error"]["message"] == "5 row(s) differ, and 297 match."
    narrowed = route.source(*compare, "--families", "f", "--startrow", "001", "--timerange", "0,1001", status=1)
    assert narrowed.out.startswith(" 100 has different cells\n")
    assert "wide" not in narrowed.out and " 000" not in narrowed.out
    assert "stopped at its LIMIT" in route.source.error(*compare, "--limit", 2)
    assert "98 row(s) match" in route.source(*compare, "--startrow", "101", "--stoprow", "199").out

    assert "with itself" in route.source.error("compare_tables", name, status=2)
    assert "Unknown table absent!" in route.source.error("compare_tables", name, "--as", "absent")


def test_rows_that_change_during_the_run_are_not_called_different(direct, name):
    """The first of these rows fill the pipe, and hold the comparison until the others have been changed."""
    other = name + "b"
    for table in (name, other):
        direct.source("create", table, "f", "--splits", "b")
    direct.source.ruby(
        f"""(1..100).each {{ |i| put '{name}', 'a' * 30_000 + i.to_s, 'f:q', 1, 1 }}
            %w[azure deleted stays].each {{ |row| put '{name}', row, 'f:q', 1, 1 }}
            put '{other}', 'deleted', 'f:q', 1, 1""",
        "-n",
    )
    process = direct.source.start("--json", "compare_tables", name, "--as", other, "--settle", 0, "--workers", 1)
    text = process.stdout.read(100)
    direct.source.ruby(
        f"deleteall '{name}', 'deleted'; put '{other}', 'azure', 'f:q', 1, 1; put '{name}', 'new', 'f:q', 1", "-n"
    )
    document = json.loads(text + process.stdout.read())
    assert process.wait() == 1
    assert verdicts(document)[100:] == [("deleted", "changing"), ("new", "changing"), ("stays", "missing")]
    assert document["error"]["message"].startswith("101 row(s) differ, and 1 match. 2 changed during the comparison")
