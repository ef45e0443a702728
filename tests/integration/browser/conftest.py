"""A browser on "unifabric ui", and a lab that the tests of one module share."""

import pytest

from unifabric_lab import Lab, Showroom
from unifabric_lab.browser import Browser
from unifabric_lab.ui import Ui

# The browser logs each answer that is no success, and the page shows those itself.
SHOWN_BY_THE_PAGE = "Failed to load resource"


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def room(lab, control_plane):
    """Eight hosts in two groups, with four rails. A test leaves it as it was."""
    control_plane.reset()
    room = Showroom(lab, control_plane)
    room.wait_until_ready()
    return room


@pytest.fixture(scope="module")
def ui(lab, room):
    return Ui(lab, cluster=room.cluster)


@pytest.fixture(scope="module")
def window(lab):
    return Browser(lab)


@pytest.fixture
def browser(window):
    """An error of a script, or a breach of the security policy, fails the test."""
    yield window
    assert [line for line in window.complaints() if SHOWN_BY_THE_PAGE not in line] == []


@pytest.fixture
def page(browser, ui):
    """The live dashboard. The test fails if the page is ever loaded again."""
    browser.open(ui.url)
    browser.see("Dashboard", "h1")
    browser.script("window.isFirstLoad = true")
    yield browser
    assert browser.script("return window.isFirstLoad")
