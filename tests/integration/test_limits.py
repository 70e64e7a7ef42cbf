"""Tries each limit of docs/formats.md, with the number that the page gives. The trials are in limits/."""

import re

import pytest
from limits import files, replies, requests, typed  # noqa: F401 (each adds its trials)
from limits.trial import ELSEWHERE, TRIALS, Bench

from harness import lab

UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
PAGE = (lab.TOP / "docs/formats.md").read_text().partition("\n## Limits\n")[2]
ROWS = [row for row in re.findall(r"(?m)^\| (.+?) \| (.+?) \|", PAGE) if row[0] != "Input"]


def test_each_limit_is_stated_once_and_is_tried():
    assert sorted(label for label, _ in ROWS) == sorted([*TRIALS, *ELSEWHERE])
    for path, test in ELSEWHERE.values():
        assert test in (lab.TOP / "tests" / path).read_text()


@pytest.mark.parametrize(
    "trial",
    [
        pytest.param(trial, id=trial.attempt.__name__, marks=[pytest.mark.spare, pytest.mark.slow] * trial.is_heavy)
        for trial in TRIALS.values()
    ],
)
def test_input_is_taken_up_to_its_limit_and_no_further(direct, name, trial):
    digits, unit = re.match(r"([\d,]*\d) ?(\w*)", dict(ROWS)[trial.label]).groups()
    limit = int(digits.replace(",", "")) * UNITS.get(unit, 1)
    bench = Bench(direct.source, name, trial.megabytes)
    within = trial.attempt(bench, limit - trial.margin)
    assert re.search(trial.taken, within) and not re.search(trial.refused, within), within[:1000]
    beyond = trial.attempt(bench, limit + max(trial.margin, 1))
    assert re.search(trial.refused, beyond), beyond[:1000]
