"""top, in batch mode and on a terminal."""

import re
import signal
import termios

import pytest
from support import in_background, make_table
from terminal_support import Terminal

from harness import lab
from harness.lab import SOURCE

WHOLE_SCREEN, OLD_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


def test_top_prints_rates_in_batch_mode(route, name):
    make_table(route.source, name, rows=20, regions=2)
    route.source("flush", name)
    with in_background(lambda: SOURCE.judge("fill", name, 0, 20, 10)):
        args = ("top", "regions", "--tables", name, "--delay", 1, "--sort", "name", "--reverse")
        frames = []
        lab.wait_until(lambda: frames.extend(route.source.json(*args)["frames"]) or frames[-1]["total"]["writes"] > 0)
    frame = frames[-1]
    assert [row["name"].split(",")[:2] for row in frame["rows"]] == [[name, "80000000"], [name, ""]]
    assert frame["total"]["regions"] == 2 and frame["total"]["files"] >= 2 and frame["total"]["reads"] == 0
    text = route.source("top", "tables", "--tables", name, "--delay", 1, "--iterations", 2).out
    assert len(re.findall(rf"NAME +REQ/S .* REGIONS\n{name} +0 +0 +0 .* 2\n", text)) == 2
    assert "no column 'server'" in route.source.error("top", "--sort", "server", status=2)


def test_top_obeys_keys_and_resizing(route, name):
    make_table(route.source, name, rows=1, regions=4)
    terminal = Terminal(route.source)
    terminal.run("")
    terminal.send(f"top TABLES => '{name}', DELAY => 3600\r")
    terminal.expect_exact(WHOLE_SCREEN)
    terminal.expect_exact("servers by REQ/S, 1 to")
    for keys, title in [
        ("t", "tables by REQ/S, 1 to 1 of 1"),
        ("r\x1b[C", "regions by READ/S"),
        ("<<i", "NAME, inverted"),
    ]:
        terminal.send(keys)
        terminal.expect_exact(title)
    terminal.expect_exact(f"{name},c0000000,")
    terminal.setwinsize(6, 60)
    terminal.expect_exact("1 to 2 of 4")
    terminal.send("\x1b[6~")
    terminal.expect_exact("3 to 4 of 4")
    terminal.run("q", OLD_SCREEN)
    terminal.send("top; puts 6 * 7\r")
    terminal.expect_exact("servers by")
    terminal.run("\x03", "42")
    terminal.leave()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_top_puts_the_terminal_back_at_a_signal(direct, number):
    session = Terminal(direct.source, "top")
    session.expect_exact("servers by")
    assert not termios.tcgetattr(session.child_fd)[3] & termios.ICANON
    session.kill(number)
    session.expect_exact(OLD_SCREEN)
    assert termios.tcgetattr(session.child_fd)[3] & termios.ICANON and session.getecho()
    session.output()
    assert session.exitstatus == (0 if number == signal.SIGINT else 1)
