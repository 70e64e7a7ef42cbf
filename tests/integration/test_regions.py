"""The tools that place, split, merge and compact regions."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import re

from support import fault, make_table, store_files
from tools_support import TWO_FAULTY, count_in_log, hbsh, hosts_of, is_settled, regions_of, undone_by

from harness import lab
from harness.lab import TARGET, wait_until


def test_regions_are_closed_opened_and_moved(hbsh, name):
    make_table(hbsh, name, spec=TWO_FAULTY, regions=1, cluster=TARGET)
    (region,) = regions_of(hbsh, name)
    with fault(name, "stall-close"):
        closing = hbsh.start("unassign", region["name"])
        line = rf"(?m)^{region['name']} state=CLOSING, ts=\w+ \w+ \d\d [\d:]+ UTC \d+ \(\d+s ago\), server=null$"
        wait_until(lambda: re.search(line, hbsh("rit").out))
    closing.finish()
    assert regions_of(hbsh, name)[0]["state"] == "CLOSED"
    assert hbsh.json("compaction_state", name) == "NONE"
    assert "state=CLOSED" in hbsh.error("move", region["encoded"])
    hbsh("assign", region["encoded"])
    (first,) = hosts_of(name)
    hbsh("move", region["encoded"])
    assert hosts_of(name) != [first]
    hbsh("move", region["name"], first)
    assert hosts_of(name) == [first]
    assert "No live server matches" in hbsh.error("move", region["encoded"], region["server"] + "0")
    assert hbsh.error("assign", "0" * 32) == f"Unknown region {'0' * 32}!"
    assert "not the name of a region" in hbsh.error("assign", name, status=2)


def test_regions_are_merged_truncated_and_split(hbsh, name):
    make_table(hbsh, name, rows=900, size=2000, regions=6, cluster=TARGET)
    regions = regions_of(hbsh, name)
    names = [region["encoded"] for region in regions]
    assert "at least 2" in hbsh.error("merge_region", names[0], "true", status=2)
    assert "non-adjacent" in hbsh.error("merge_region", names[0], names[2])
    assert hbsh.json("--dry-run", "merge_region", names[0], names[2], "true")["plan"][0]["input"]["force"]
    hbsh.ruby(f"merge_region ['{regions[0]['name']}', '{names[1]}', '{names[2]}'], false")
    assert TARGET.judge("splits", name) == [region["start"] for region in regions[3:]]

    cells = TARGET.judge("cells", name)
    guarded = hbsh.configured("[cluster target-rest]\nprotected = true")
    assert "pass --yes" in guarded.error("truncate_region", names[5], status=2)
    guarded("--yes", "truncate_region", names[5])
    assert TARGET.judge("cells", name) == [cell for cell in cells if cell < regions[5]["start"]] != cells

    assert "not UTF-8" in hbsh.ruby(f'split "{name}\\0"', status=2).err
    assert "equal to startkey" in hbsh.error("split", name, regions[3]["start"])
    assert "not inside region" in hbsh.error("split", names[3], "0")
    assert "Nothing was split" in hbsh.error("split", names[5])
    result = hbsh.json("split", name)
    assert result["split"] in (2, 3) and result["split"] + result["refused"] == 4
    assert len(TARGET.judge("splits", name)) == 3 + result["split"]
    hbsh("split", names[5], "f")
    assert TARGET.judge("splits", name)[-1] == "f"


def test_a_replica_is_found_but_neither_split_nor_truncated(hbsh, name):
    hbsh.ruby(f"create '{name}', 'f', REGION_REPLICATION => 2")
    replica = regions_of(hbsh, name)[0]["replicas"][0]["encoded"]
    assert "ENDKEY => '', REPLICA_ID => 1}" in hbsh("regioninfo", replica).out
    for command in ("split", "truncate_region"):
        assert "its primary" in hbsh.error(command, replica, status=2)


def test_compactions_are_asked_for_watched_and_switched(hbsh, name):
    make_table(hbsh, name, spec=TWO_FAULTY + ", 'h'", regions=1, cluster=TARGET)
    server = regions_of(hbsh, name)[0]["server"]

    def stores():
        return "".join(sorted(path.split("/")[-2] for path in store_files(TARGET, name)))

    hbsh("flush", name, "f", "h")
    assert stores() == "fh"
    with undone_by(hbsh, "compaction_switch true"):
        assert hbsh.json("compaction_switch", "false", server) == [{"name": server, "prev_state": True}]
        hbsh.ruby(f"3.times {{ |i| put '{name}', i, 'f:q', i; flush '{name}', 'f' }}")
        assert stores() == "ffffh"
        assert sorted(entry["prev_state"] for entry in hbsh.json("compaction_switch", "true")) == [False, True]
    with fault(name, "stall-compaction"):
        hbsh("compact", name, "f")
        wait_until(lambda: hbsh.json("compaction_state", name) != "NONE")
    wait_until(lambda: stores() == "fh" and hbsh.json("compaction_state", name) == "NONE")
    before = store_files(TARGET, name)
    assert hbsh.json("compact_rs", server.rsplit(",", 1)[0], "true")["regions"] >= 1
    wait_until(lambda: not set(before) & set(store_files(TARGET, name)))

    daemon = f"regionserver{server.split(',')[0][-1]}"
    rolls = count_in_log(TARGET, daemon, "Rolled WAL")
    hbsh("wal_roll", server)
    wait_until(lambda: count_in_log(TARGET, daemon, "Rolled WAL") > rolls)
    hbsh("scan", name)
    assert hbsh.json("clear_block_cache", name)["evicted_blocks"] > 0
    assert hbsh.json("clear_block_cache", name)["evicted_blocks"] == 0


def test_compactions_that_wait_are_dropped(hbsh, name):
    """The lab's servers run five at once, at most."""
    make_table(hbsh, name, rows=5, spec=TWO_FAULTY + ", *%w[h i j k l m]", regions=1, cluster=TARGET)
    hbsh("flush", name)
    before = set(store_files(TARGET, name))
    begun = lab.DIRECTORY / f"faults/{name}.compactions"
    with fault(name, "stall-compaction"):
        hbsh("major_compact", name)
        wait_until(begun.exists)
        assert hbsh.json("compaction_state", name) == "MAJOR"
        hbsh("clear_compaction_queues", hosts_of(name)[0])
    wait_until(lambda: len(before - set(store_files(TARGET, name))) == len(begun.read_text().splitlines()))
    assert len(before & set(store_files(TARGET, name))) >= 3


def test_the_normalizer_works_on_the_tables_that_it_is_given(hbsh, name):
    settings = "CONFIGURATION => {'hbase.normalizer.merge.min_region_age.days' => 0, "
    settings += "'hbase.normalizer.merge.min_region_size.mb' => 0}, NORMALIZATION_ENABLED => true"
    hbsh.ruby(f"create '{name}', 'f', {{SPLITS => %w[a b c], {settings}, NORMALIZER_TARGET_REGION_SIZE => 100}}")
    wait_until(lambda: "Unknown namespace" in hbsh("normalize", "--namespace", name, status=None).err)
    # It passes over a region whose size has yet to be reported.
    wait_until(lambda: hbsh.json("normalize", "--regex", name) and len(TARGET.judge("splits", name)) < 3)
    wait_until(lambda: is_settled(hbsh, name))
