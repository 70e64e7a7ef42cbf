"""Fixtures. A test that takes `route` runs twice: in process, and through `hbsh serve`."""

import itertools
import os

import pytest
from support import Hbsh, Route

from harness import lab

# It needs a network of its own, and so runs only when it is named, as by make test-yarn.
collect_ignore = ["test_yarn.py"]

numbers = itertools.count(1)


@pytest.fixture(scope="session", autouse=True)
def clusters():
    with lab.running("test"):
        yield
        for log in (lab.DIRECTORY / "log").glob("*-serve.log"):
            assert "Sanitizer" not in log.read_text() and "runtime error" not in log.read_text()


def wanted_traits(item):
    marker = item.get_closest_marker("traits")
    return marker.kwargs if marker else {}


def running_clusters():
    return [cluster for cluster in (lab.SOURCE, lab.TARGET) if cluster.runs("master")]


@pytest.fixture(autouse=True)
def traits(request, clusters):
    """Gives each cluster the traits that the test is marked with, and no others."""
    for cluster in running_clusters():
        cluster.become(wanted_traits(request.node).get(cluster.name, os.environ.get("LAB_TRAITS", "")))


@pytest.fixture(autouse=True)
def servers_survive(traits):
    """A server that dies fails the test in which it did, and no later one."""
    yield
    reports = lab.SOURCE.revive() + lab.TARGET.revive()
    assert not reports, "\n".join(reports)


@pytest.fixture
def home(tmp_path):
    path = tmp_path / "home"
    path.mkdir()
    return path


@pytest.fixture
def direct(home):
    both = Route(Hbsh("source", home), Hbsh("target", home))
    yield both
    both.end_processes()


@pytest.fixture(params=["direct", pytest.param("rest", marks=pytest.mark.rest)])
def route(request, home):
    suffix = "-rest" if request.param == "rest" else ""
    both = Route(Hbsh("source" + suffix, home), Hbsh("target" + suffix, home))
    yield both
    both.end_processes()


@pytest.fixture
def name():
    """A new name. The tables and snapshots whose names contain it are dropped afterwards."""
    text = f"t{os.getpid() % 1000}x{next(numbers):03}"
    yield text
    for fault in (lab.DIRECTORY / "faults").glob(f"*{text}*"):
        fault.unlink()
    for cluster in running_clusters():
        if cluster.runs("judge"):
            cluster.judge("dropAll", text)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests of the same traits run together. Outages go last, since they leave the clusters slow for a while."""
    for item in items:
        if wanted_traits(item):
            item.add_marker("matrix")
            item.add_marker(pytest.mark.xdist_group("+".join(wanted_traits(item).values())))
        if item.get_closest_marker("outage"):
            item.add_marker("slow")
    items.sort(key=lambda item: (sorted(wanted_traits(item).items()), item.get_closest_marker("outage") is not None))
