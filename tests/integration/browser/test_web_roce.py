"""The web view of a RoCE rack, with real lldpd, in Chromium."""

import pytest
from roce import Site
from steps import HOSTILE, expect_column, find_row

from unifabric_lab.ui import Ui

pytestmark = pytest.mark.once


def test_a_rack_shows_with_its_rails_storage_and_faults(browser, lab, cluster):
    site = Site(lab, cluster)
    leaves = [site.leaf(name) for name in ("leaf-1", HOSTILE, "nas")]
    for name in "gpu-01", "gpu-02":
        host = site.node(name)
        for number, leaf in enumerate(leaves, 1):
            host.roce(f"ens{number}", leaf)
    site.start(storageRdmaNicFilter="interface=ens3")

    browser.open(f"{Ui(lab, cluster=cluster).url}#/map")
    browser.see("gpu-01 to 02", ".group > .toggle")
    browser.see("nas", ".leaf > .toggle")
    lab.expect(lambda: len(browser.all(".cell.up")), 6)
    assert browser.texts(".group .switch .note") == ["ens1", "ens2"]

    host["ens2"].pull()
    browser.click(".cell.down")
    browser.see(HOSTILE, ".panel h2")
    browser.press(HOSTILE, ".panel")
    browser.see(HOSTILE, "h1")
    expect_column(browser, "ports", "Status", ["Up", "Down"])
    assert browser.all("main img") == browser.all("main button", "Rename") == []

    browser.go("hosts")
    assert find_row(browser, "hosts", Status="LinkDown")["Storage NICs"] == "1"
    browser.go("")
    browser.see("gNMI", '[aria-label="Traffic by tier"]')
