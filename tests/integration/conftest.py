"""Fixtures that give each test a lab. See docs/lab.md."""

import os
from pathlib import Path

import pytest

from unifabric_lab import Cluster, Lab, NeedsRoot


def pytest_addoption(parser):
    parser.addoption("--soak-faults", type=int, default=40, help="how many to cause")
    parser.addoption("--soak-seed", type=int, default=1, help="chooses which")


@pytest.fixture
def lab():
    """An empty lab. The test fails if the product crashes in it."""
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="session")
def control_plane():
    """The one cluster of this pytest process. Tests use 'cluster'."""
    with Lab() as lab:
        cluster = Cluster(lab)
        if os.environ.get("UNIFABRIC_PREFIX"):
            cluster.install_crds()
        yield cluster


@pytest.fixture
def cluster(control_plane):
    """A cluster that holds the product's CRDs and nothing else."""
    control_plane.reset()
    return control_plane


def directory_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    path = Path(os.environ[variable]).absolute()
    assert path.is_dir(), f"{variable}: {path} is not a directory"
    return path


@pytest.fixture(scope="session")
def corpus():
    """The directory of files from real fabrics."""
    return directory_from("UNIFABRIC_CORPUS")


@pytest.fixture(scope="session")
def build():
    """The build directory, for programs that are not installed."""
    return directory_from("UNIFABRIC_BUILD")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Skip what needs root without it, and show the logs of a failed test."""
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(NeedsRoot):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], str(call.excinfo.value))
    elif report.failed and call.when != "teardown" and "lab" in item.funcargs:
        for name, tail in item.funcargs["lab"].logs().items():
            report.sections.append((f"end of the log of {name}", tail))
