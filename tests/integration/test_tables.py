"""The commands on whole tables and namespaces, where the stock shell's 2.4 release cannot be the judge."""

import re

from peer_support import peer_of_target
from support import FAULTY, NO_COMPACTION, fault, make_snapshot, make_table

from harness.lab import SOURCE, wait_until

TRACKER = "hbase.store.file-tracker.impl"

RICH = r"""
{NAME => 'é', TTL => 90061, BLOCKSIZE => '8KB', KEEP_DELETED_CELLS => true, CACHE_DATA_ON_WRITE => true,
 METADATA => {'note' => "caf\xC3\xA9 a\\b"}, CONFIGURATION => {'hbase.hstore.blockingStoreFiles' => 30}},
{NAME => 'g', VERSIONS => 3, COMPRESSION => 'GZ', IS_MOB => true, MOB_THRESHOLD => 2048},
{MAX_FILESIZE => '3GB', DURABILITY => 'ASYNC_WAL', SPLIT_ENABLED => false, METADATA => {'mark' => "\x00"},
 'coprocessor' => 'org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint', 'coprocessor2' => '|Faults|7|a=1'}
""".strip()


def pasted(description):
    return ", ".join(re.findall(r"(?m)\{(?:TABLE_ATTRIBUTES|NAME) => .*$", description))


def test_what_describe_prints_makes_the_same_table(direct, name):
    hbsh = direct.source
    hbsh.ruby(f"create '{name}', {RICH}; alter '{name}', METHOD => 'table_att_unset', NAME => 'coprocessor$1'")
    wanted, text = SOURCE.judge("schema", name), pasted(hbsh("describe", name).out)
    assert "coprocessor$2 => '|Faults|7|a=1'" in text and "TTL => '90061 SECONDS (1 DAY 1 HOUR" in text
    hbsh.ruby(f"create '{name}b', {text}; create '{name}c', 'g'; alter '{name}c', {text}; alter '{name}', {text}")
    assert [SOURCE.judge("schema", name + suffix) for suffix in ("", "b", "c")] == [wanted] * 3


def test_what_other_releases_describe_is_taken_too(direct):
    old = "{NAME => 'f', ENCODE_ON_DISK => 'true', TTL => '2147483647', BLOCKSIZE => '65536 B (64KB)'}"
    (step,) = direct.source.json("--dry-run", "-e", f"create 'planned', {old}")["plan"]
    attributes = step["input"]["schema"]["families"][0]["attributes"]
    assert attributes == {"VERSIONS": "1", "TTL": "2147483647", "BLOCKSIZE": "65536"}


def test_alter_removes_a_coprocessor_and_can_leave_regions_open(route, name):
    hbsh = route.source
    hbsh("create", name, "f")
    openings = SOURCE.judge("openings", name)
    assert "keeps the old schema" in hbsh("alter", name, "--max-filesize", "2GB", "--reopen-regions", "false").out
    assert "MAX_FILESIZE=2147483648" in SOURCE.judge("schema", name) and SOURCE.judge("openings", name) == openings
    hbsh("alter", name, "--coprocessor", "Faults")
    removal = ["alter", name, "--method", "table_remove_coprocessor", "--classname", "Faults"]
    hbsh(*removal)
    assert "coprocessor" not in str(SOURCE.judge("schema", name))
    assert "no coprocessor Faults" in hbsh.error(*removal)


def test_trackers_change_and_the_rows_stay(route, name):
    def trackers(table):
        return {
            line.replace(TRACKER, "").replace("conf:", "") for line in SOURCE.judge("schema", table) if TRACKER in line
        }

    hbsh = route.source
    wanted = make_snapshot(hbsh, name, spec="'f', 'g'", regions=1)
    assert "DEFAULT, FILE or" in hbsh.error("change_sft", name, "f", status=2)
    hbsh("change_sft", name, "g", "FILE")
    assert trackers(name) == {"=DEFAULT", "g:=FILE"}
    hbsh("clone_snapshot", name, name + "c", "--clone-sft", "FILE")
    assert trackers(name + "c") == {"=FILE"} and SOURCE.digest(name + "c") == wanted
    assert hbsh.json("--yes", "change_sft_all", name + ".?", "FILE")["done"] == [name, name + "c"]
    hbsh.ruby(f"snapshot '{name}', '{name}f'; clone_snapshot '{name}f', '{name}d', CLONE_SFT => 'DEFAULT'")
    assert trackers(name + "d") == {"=DEFAULT"} and SOURCE.digest(name + "d") == wanted
    assert trackers(name) == {"=FILE", "g:=FILE"} and SOURCE.digest(name) == wanted


def test_bulk_commands_change_nothing_without_a_yes_and_go_on_after_a_refusal(route, name):
    hbsh, pattern, tables = route.source, name + ".", [name + "a", name + "b"]
    hbsh.ruby(f"{tables}.each {{ |table| create table, 'f' }}; disable '{tables[1]}'")
    assert "pass --yes" in hbsh.error("drop_all", pattern, status=2)
    assert "neither y nor n" in hbsh(stdin=f"drop_all '{pattern}'\nexists 'yours'\n", status=2).err
    assert [step["operation"] for step in hbsh.json("--dry-run", "drop_all", pattern)["plan"]] == ["drop_table"] * 2
    assert len(hbsh.json("--dry-run", "truncate", tables[0])["plan"]) == 2
    listed = [[t for t in hbsh.json(f"list_{state}_tables") if name in t] for state in ("enabled", "disabled")]
    assert listed == [tables[:1], tables[1:]]

    result = hbsh("drop_all", pattern, stdin="y\n", status=1)
    assert "1 tables successfully dropped" in result.out and "Disable it first" in result.err
    assert f"1 tables not dropped due to an exception: {tables[0]}" in result.err
    assert [SOURCE.state(table) for table in tables] == ["enabled", "absent"]


def test_bulk_deletes_keep_the_last_snapshot_that_a_clone_needs(direct, name):
    hbsh = direct.source
    make_table(hbsh, name, spec=NO_COMPACTION, regions=2)
    hbsh("flush", name)
    SOURCE.judge("merge", name, 0)
    hbsh.ruby(f"T = '{name}'; snapshot T, T + 'a'; snapshot T, T + 'b'; clone_snapshot T + 'a', T + 'c'")
    for command in ("delete_all_snapshot", "delete_table_snapshots"):
        assert "would lose data" in hbsh("--yes", command, name + ".?", status=1).err
        assert list(SOURCE.snapshots(name)) == [name + "b"]
    hbsh("--yes", "delete_all_snapshot", name + ".", "--force")
    assert SOURCE.snapshots(name) == {}


def test_a_namespace_is_altered_from_argv(route, name):
    hbsh = route.source
    hbsh("create_namespace", name, "a=1", "b=2")
    try:
        hbsh("alter_namespace", name, "c=x=y", "--method", "unset", "--name", "a")
        assert hbsh.json("describe_namespace", name)["properties"] == {"b": "2", "c": "x=y"}
        assert "needs METHOD" in hbsh.error("alter_namespace", name, '{"b": 3}', status=2)
    finally:
        hbsh("drop_namespace", name)
    assert hbsh.error("list_namespace_tables", name) == f"Unknown namespace {name}!"


def test_a_stalled_alter_shows_in_procedures_locks_and_its_status(route, name):
    hbsh = route.source
    hbsh("create", name, "f", "--coprocessor", "Faults")
    region = hbsh.json("locate_region", name, "r")
    with fault(name, "stall-close"):
        alter = hbsh.start("alter_async", name, "g")
        wait_until(lambda: hbsh.json("locate_region", name, "r")["state"] == "CLOSING")
        assert re.search(
            r'(?m)^ \d+ \S+\.ModifyTableProcedure WAITING .* \[\{"state"=>\[1, .*"qualifier"=>"',
            hbsh("list_procedures").out,
        )
        locks = hbsh("list_locks").out
        assert f"TABLE({name})\nLock type: " in locks
        assert f'REGION({region["encoded"]})\nLock type: EXCLUSIVE, procedure: {{"className"=>' in locks
        status = hbsh.start("alter_status", name, bufsize=0)
        assert status.stdout.readline() == b"0/1 regions updated.\n"
    assert "1/1 regions updated.\nDone.\n" in status.finish().out
    alter.finish()
    assert "g:VERSIONS=1" in SOURCE.judge("schema", name)


def test_a_stalled_flush_shows_among_its_servers_tasks(route, name):
    hbsh = route.source
    make_table(hbsh, name, rows=1, regions=1, spec=FAULTY)
    region = hbsh.json("locate_region", name, "r")
    server, task = region["server"].rpartition(",")[0], f"Flushing {region['name']}"
    with fault(name, "stall-flush"):
        flush = hbsh.start("flush", name)
        wait_until(lambda: re.search(rf"(?m)^ {{8}}{task}: status=.*, state=RUNNING", hbsh("status", "tasks").out), 30)
        assert f"| RUNNING  | {task[:29]}... |" in hbsh("processlist", server).out
        handlers = hbsh("processlist", "handler").out
        assert "| RpcServer." in handlers and "Flushing" not in handlers
    flush.finish()
    assert "nor a live region server" in hbsh.error("processlist", "rpc", "127.0.0.1")


def test_replication_status_shows_each_queue_and_the_sinks(route, name):
    hbsh = route.target
    hbsh("create", name, "f")
    with peer_of_target(name):
        queue = rf" PeerID={name}\n {{9}}Normal Queue: {name}\n {{11}}No Ops shipped .*, Replication Lag=\d+"
        wait_until(lambda: re.search(queue, hbsh("status", "replication").out))
        assert "SINK" not in hbsh("status", "replication", "source").out
        sinks = hbsh("status", "replication", "SINK").out
        assert sinks.count("      SINK: TimeStampStarted=") == 2 and "SOURCE" not in sinks


def test_table_help_shows_a_table_object(direct):
    assert "t = get_table 'orders'" in direct.source("table_help").out
