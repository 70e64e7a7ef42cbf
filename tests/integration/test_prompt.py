"""The prompt, on a real pseudo-terminal."""

import re

import pexpect
import pytest
from support import make_snapshot, make_table
from terminal_support import Terminal

from harness import lab
from harness.lab import SOURCE, TARGET

UP = "\x1b[A"
COLOUR = re.compile(r"\x1b\[\d+m")


@pytest.fixture
def terminal(route):
    session = Terminal(route.source)
    session.run("")
    yield session
    session.close(force=True)


def test_tab_completes_commands_options_and_live_names(route, terminal, name):
    make_snapshot(route.source, name, spec="'family'", regions=1)
    start = name[:-1]
    for keys, line in [
        ("list_proc\t", "list_procedures "),
        ("show_peer_t\t", "show_peer_tableCFs "),
        (f"describe '{start}\t", f"describe '{name}'"),
        (f"x = get '{name}', 'r', 'fa\t", "'r', 'family:"),
        (f"alter '{name}', NAME => 'f\t", "NAME => 'family'"),
        (f"restore_table '{start}\t", f"restore_table '{name}'"),
        (f"snapshot '{name}', 's', QUI\t'b\t", "QUIESCE => 'balancer'"),
        (f"copy_table '{name}', TO => 'target-\t", "TO => 'target-rest'"),
    ]:
        terminal.send(keys)
        terminal.expect_exact(line)
        terminal.run("\x03", "^C")
    terminal.send("is_\t\t")
    terminal.expect("is_disabled +is_enabled")
    terminal.run(f"e\t'{start}\t\r", "=> true")
    terminal.leave()


def test_history_keeps_whole_statements_across_sessions_but_no_secrets(route, terminal, home):
    terminal.send("[20,\r")
    terminal.expect_exact(f"hbsh:{route.source.cluster}* ")
    terminal.run("22].inject(:+)\r", "=> 42")
    terminal.run("x = 'sftp://me:hunter2@127.0.0.1/'; {'ENCRYPTION_KEY' => 'hunter2'}.size\r", "=> 1")
    terminal.run(UP + "\r", "=> 42")
    terminal.leave("\x04")
    path = home / ".local/state/hbsh/history"
    assert "hunter2" not in path.read_text() and path.stat().st_mode & 0o777 == 0o600
    again = Terminal(route.source)
    again.run("")
    again.run(UP + "\r", "=> 42")
    again.leave()


def test_ctrl_c_drops_the_line_or_the_command_and_not_the_session(route, terminal, name):
    make_snapshot(route.source, name, rows=2000, size=4000)
    terminal.run("kept = 'still here'\r")
    terminal.send(f"drop '{name}', [\rhalf")
    terminal.expect_exact("half")
    terminal.run("\x03", "^C")
    terminal.send("puts 6 * 7; sleep 100\r")
    terminal.expect_exact("42")
    terminal.run("\x03", "ERROR: Interrupted.")
    terminal.send(f"export_snapshot '{name}', TO => '{route.target.cluster}', BANDWIDTH => 1\r")
    terminal.expect(r"Copying \[#+ +\] .* of 7\.\d MiB, 0/4 files, .*/s, 0:00:\d\d left")
    terminal.run("\x03", "ERROR: Interrupted. Go on with resume_job")
    terminal.run("nonsense\r", "ERROR: Unknown command")
    terminal.run("kept\r", '=> "still here"')
    assert TARGET.snapshots(name) == {}
    (job,) = route.source.open_jobs(name)
    terminal.run(f"cancel_job '{job['id']}'\r", "is cancelled")
    terminal.leave()


def test_replacing_a_table_asks_and_a_protected_cluster_wants_its_name(route, name):
    make_snapshot(route.source, name)
    make_table(route.source, name + "b", rows=5)
    for hbsh, question, answer, rows in [
        (route.source, "[y/N]", "", 5),
        (route.source.configured(f"[cluster {route.source.cluster}]\nprotected = yes"), "Type its name", "y", 5),
        (route.source, "[y/N]", "y", 200),
    ]:
        session = Terminal(hbsh, "restore_table", name, "--as", name + "b")
        session.expect_exact(f"will replace the contents of table {name}b")
        session.expect_exact(question)
        session.sendline(answer)
        session.expect(pexpect.EOF)
        assert session.wait() == (0 if rows == 200 else 1), session.before
        assert SOURCE.digest(name + "b").startswith(f"{rows} cells")


def test_the_prompt_and_completion_follow_use(route, terminal, name):
    make_table(route.target, name, rows=1, regions=1, cluster=TARGET)
    terminal.prompt = f"hbsh:{route.target.cluster}> "
    terminal.run(f"use '{route.target.cluster}'\r")
    terminal.run(f"exists '{name[:-1]}\t\r", "=> true")
    terminal.send(f"disable_all '{name}'\r")
    terminal.expect_exact("(y/n)?")
    terminal.run("y\r", "1 tables successfully disabled")
    terminal.leave()


def test_a_terminal_gets_columns_and_colour_unless_it_declines(direct, name):
    direct.source.ruby(f"t = create '{name}', 'f'; t.put 'a b', 'f:q', 1, 7; t.put 'a b', 'f:longer', 2, 7")
    script = f"get '{name}', 'a b'; scan '{name}'; nil.x"
    coloured = Terminal(direct.source, "-e", script).output()
    assert "\x1b[1mCOLUMN\x1b[0m" in coloured and "\x1b[31mERROR: " in coloured
    lines = COLOUR.sub("", coloured).splitlines()
    stamp = "timestamp=1970-01-01T00:00:00.007"
    assert lines[0].index("CELL") == lines[1].index(stamp) == lines[2].index(stamp)
    assert lines[5].index("COLUMN+CELL") == lines[6].index("column=f:longer") > len(" a b ")
    for variables in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        plain = Terminal(direct.source, "-e", script, **variables).output()
        assert "\x1b" not in plain and plain.splitlines()[:3] == lines[:3]
    assert f"COLUMN  CELL\n f:longer {stamp}" in direct.source.ruby(script, status=1).out


def test_control_bytes_never_reach_a_terminal(direct, name):
    script = f"""evil = "\\e]0;x\\a\\u009b\\u202e\\xff"
        create '{name}', {{NAME => 'f', METADATA => {{'k' => evil}}}}
        put '{name}', evil, 'f:' + evil, evil
        scan '{name}'; describe '{name}'; puts evil; warn evil; STDOUT << evil; print 'é'
        raise evil"""
    shown = Terminal(direct.source, "-e", script, NO_COLOR="1").output()
    assert shown.replace("\n", "").isprintable() and "é" in shown
    assert shown.count(r"\x1B]0;x\x07\xC2\x9B\xE2\x80\xAE\xFF") >= 7
    assert direct.source.ruby('print "\\e[1m"').out == "\x1b[1m"


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc", "source {scripts}/hbsh.bash"),
        ("zsh -f", "cp {scripts}/hbsh.zsh ~/_hbsh; fpath=(~ $fpath); autoload compinit; compinit -u -D"),
    ],
)
def test_bash_and_zsh_complete_command_lines(direct, home, name, shell, setup):
    direct.target.ruby(f"create '{name}', 'family'")
    (home / "nightly.rb").touch()
    # Completion runs the real program, and Enter shows the words that it has made.
    (home / "hbsh").write_text(f'#!/bin/sh\n[ "$1" = --complete ] && exec {lab.HBSH} "$@"\necho "got <$*>"\n')
    (home / "hbsh").chmod(0o755)
    session = Terminal(direct.source, *shell.split()[1:], program=shell.split()[0], PATH=f"{home}:/usr/bin:/bin")
    session.sendline("cd; " + setup.format(scripts=lab.TOP / "shell/completion") + "; echo ready$((6 * 7))")
    session.expect_exact("ready42")
    for keys, words in [
        ("--dry\tcopy_t\tt --onl\t--to=target-\t", "--dry-run copy_table t --online --to=target-rest"),
        (f"-C target get {name[:-1]}\tr fa\tq", f"-C target get {name} r family:q"),
        ("help show_peer_t\t", "help show_peer_tableCFs"),
        ("describe hbase:me\t", "describe hbase:me"),
        ("top reg\t--sort loc\t", "top regions --sort locality"),
        ("shell nigh\t", "shell nightly.rb"),
    ]:
        session.sendline("hbsh " + keys)
        session.expect(r"got <(.*)>")
        assert session.match[1] == words
    session.leave()
