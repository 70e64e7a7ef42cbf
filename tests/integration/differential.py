"""Runs one script through the stock shell and through hbsh."""

import difflib
import json
import os
import re
import subprocess

from harness.lab import SOURCE

# Prompts and timings, blank lines and hints, Java objects, and the two lines that only one of the shells prints.
NOISE = re.compile(r"Took |For usage|$|=> \[?#<Java::|Can not find all details|The snapshot's kind")
ANSWER = re.compile(r"(?m)^(?:y|yes|n)\n")

stock_runs = {}


def comparable(text, masks):
    lines = [re.sub(r" \(stdin, line \d+\)$|\(\d{4}-.*\)$", "", line.rstrip()) for line in text.splitlines()]
    for mask in masks:
        lines = [re.sub(mask, "*", line) for line in lines]
    return [line for line in lines if not NOISE.match(line)]


def run_stock_shell(script):
    # Its line editor reads a piped script to the end, so the answers to its questions must come another way.
    if answers := "".join(ANSWER.findall(script)):
        script = f"$stdin = StringIO.new({json.dumps(answers)}); nil\n" + ANSWER.sub("", script)
    done = subprocess.run(
        SOURCE.command("shell"),
        input=script.replace("\\\n", ""),
        capture_output=True,
        text=True,
        check=True,
        env={**os.environ, "TZ": "UTC"},
    )
    # After a table object's command, it leaves the line of its timing open.
    text = re.sub(r"(Took [\d.]+ seconds)(?=\S)", r"\1\n", done.stdout[done.stdout.index("hbase:001:0>") :])
    return re.sub(r"(?m)^hbase:\d+:\d[>*].*\n?", "", text)


def assert_same(hbsh, script, outcome_and_cleanup=lambda: None, masks=()):
    """Compares the piped text, but for what the masks match, and the state that the function gives after each run.
    The stock shell runs a script once, however many routes ask. Gives the lines."""
    if script not in stock_runs:
        stock_runs[script] = comparable(run_stock_shell(script), masks), outcome_and_cleanup()
    ours = hbsh.start("--keep-going", stderr=subprocess.STDOUT).finish(None, script.encode()).out
    state = outcome_and_cleanup()
    stock_lines, stock_state = stock_runs[script]
    differences = list(difflib.unified_diff(stock_lines, comparable(ours, masks), "stock", "hbsh", lineterm=""))
    assert not differences, "\n".join(differences)
    assert state == stock_state, f"stock: {stock_state}\nhbsh: {state}"
    return stock_lines
