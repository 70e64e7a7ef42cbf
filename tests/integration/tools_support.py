"""What the tests of the tools and configuration groups share."""

from contextlib import contextmanager

import pytest

from harness import lab
from harness.lab import TARGET

TWO_FAULTY = "'f', 'g', {COPROCESSOR => 'Faults'}"


@pytest.fixture
def hbsh(direct):
    """Through `hbsh serve`, which runs the same handlers as direct access does."""
    return direct.target.configured("", "target-rest")


def regions_of(hbsh, table):
    return hbsh.json("list_regions", table)


def hosts_of(table):
    return [line.split("\t")[1] for line in TARGET.judge("placement", table)]


def count_in_log(cluster, daemon, text):
    return (lab.DIRECTORY / f"log/{cluster.name}-{daemon}.log").read_text(errors="replace").count(text)


def is_settled(hbsh, name):
    return not any(name in region["table"] for region in hbsh.json("rit"))


@contextmanager
def undone_by(hbsh, code):
    try:
        yield
    finally:
        hbsh.ruby(code)
