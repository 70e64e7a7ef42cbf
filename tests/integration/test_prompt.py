"""The prompt, on a real pseudo-terminal."""

import pexpect
import pytest
from support import make_snapshot, make_table

from harness import lab
from harness.lab import SOURCE, TARGET

UP, CLEAR = "\x1b[A", "\x15"


class Terminal(pexpect.spawn):
    def __init__(self, hbsh, *args):
        env = {**hbsh.env, "TERM": "xterm", "INPUTRC": "/dev/null"}
        super().__init__(str(lab.HBSH), list(args), env=env, encoding="utf-8", timeout=60, dimensions=(40, 200))
        self.prompt = f"hbsh:{hbsh.cluster}> "
        self.delaybeforesend = None

    def run(self, keys, expected=None):
        self.send(keys)
        if expected:
            self.expect_exact(expected)
        self.expect_exact(self.prompt)

    def leave(self, keys="exit\r"):
        self.send(keys)
        self.expect(pexpect.EOF)
        assert self.wait() == 0, self.before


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
        ("list_sn\t", "list_snapshots "),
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
