"""The web view of saved scans, and of what has no data, in Chromium."""

import pytest
from steps import find_row, pick

from unifabric_lab import FatTree, format_scan
from unifabric_lab.ui import Ui

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("web-saved")]

DRAWN = """
const chosen = [...document.querySelectorAll(".drawing [data-select]")];
return chosen.map((element) => element.dataset.select);
"""
OVERLAPS = """
const siblings = (parent) => [...parent.querySelectorAll(
  ":scope > :is(.domain, .band, .switch, .host) > rect:first-child")];
const crosses = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const parents = [...document.querySelectorAll(".drawing, .domain, .band > g")];
return parents.filter((parent) => {
  const boxes = siblings(parent).map((rect) => rect.getBoundingClientRect());
  return boxes.some((a, i) => boxes.slice(0, i).some((b) => crosses(a, b)));
}).length;
"""


def open_scans(browser, view, *scans):
    ui = Ui(browser.lab, *(f"--from={scan}" for scan in scans))
    browser.open(f"{ui.url}#/{view}")
    return ui


def test_every_device_of_each_real_scan_has_its_own_place(browser, corpus):
    scans = sorted(corpus.glob("ibnetdiscover*/*.txt"))
    assert len(scans) >= 12
    for scan in scans:
        ui = open_scans(browser, "map", scan)
        browser.find(".drawing, .empty strong")
        topology = ui.get("topology")
        keys = [switch["id"] for switch in topology["switches"]]
        keys += [host["name"] for host in topology["hosts"]]
        drawn = set(browser.script(DRAWN))
        assert {f"device:{key}" for key in keys} <= drawn, scan.name
        assert browser.script(OVERLAPS) == 0, scan.name
        ui.stop()


def test_a_large_fabric_is_bundled_by_pod_and_rail(browser, corpus):
    open_scans(browser, "", corpus / "ibnetdiscover/hdr-rail-compute.txt")
    browser.see("Cables 12,186 All up", ".tile")
    browser.see("Missing uplinks", '[aria-label="Needs attention"]')
    browser.press("Open the network map")
    browser.find(".legend")
    assert len(browser.all(".wire")) < 100
    assert browser.texts(".band .note").count("mlx5_9") == 4

    pick(browser, "Find on the map", "luna-0300")
    browser.see("luna-0300", ".panel h2")
    assert len(browser.all(".cell")) == 8 * len(browser.all(".host:has(text)"))
    assert browser.script(OVERLAPS) == 0
    browser.press("Path from here")
    pick(browser, "To host", "luna-0001")
    browser.see("possible shortest ways", ".panel")

    browser.go("ports?filter=luna-0300 mlx5_9&kind=adapter")
    find_row(browser, "ports", Device="luna-0300", Port="mlx5_9", Status="Up")


def test_a_view_with_no_data_says_what_to_turn_on(browser, lab):
    scan = lab.write("scan.txt", format_scan(FatTree(4, rails=2)))
    ui = Ui(lab, "--from", scan)
    remedies = {
        "": "--endpoint",
        "map?colour=load": "--endpoint",
        "charts": "--endpoint",
        "hosts/gpu-0001": "--endpoint",
        "logs": "--endpoint",
        "daemons": "--endpoint",
        "alarms": "without --from",
        "events": "without --from",
        "maintenance": "without --from",
        "device-groups": "without --from",
        "cables": "metrics.cableInterval",
        "pkeys": "OpenSM plugin",
        "vports": "OpenSM plugin",
        "plan": "--plan",
        "hosts/nobody": "No host has this name",
        "nowhere": "There is no such view",
    }
    for view, remedy in remedies.items():
        browser.open(f"{ui.url}#/{view}")
        browser.see(remedy)
        assert browser.all("main button", "Drain") == []


def test_a_bad_plan_is_refused_with_its_line_and_can_be_replaced(browser, lab):
    open_scans(browser, "plan", lab.write("scan.txt", format_scan(FatTree(4, rails=2))))
    plan = lab.write("cables.csv", "Switch;Port;Host;NIC\n;7;gpu-0001;mlx5_0\n")
    browser.find('input[type="file"]').send_keys(str(plan))
    browser.see("cables.csv:2")

    plan.write_text("Switch;Port;Host;NIC\nleaf-001;7;gpu-0001;mlx5_0\n")
    browser.find("tbody button", "Compare")
    browser.find('input[type="file"]').send_keys(str(plan))
    browser.driver.switch_to.alert.accept()
    find_row(browser, "differences", Check="plan-misplaced")


def test_a_cluster_with_nothing_in_it_says_what_to_start(browser, lab, cluster):
    browser.open(Ui(lab, cluster=cluster).url)
    browser.see("Load the plugin into OpenSM")
    browser.see("No leader is alive", ".notice")


def test_nothing_is_shown_without_the_token(browser, lab):
    ui = open_scans(
        browser, "", lab.write("scan.txt", format_scan(FatTree(4, rails=2)))
    )
    browser.see("Dashboard", "h1")
    loaded = browser.script("return performance.getEntriesByType('resource')")
    assert {entry["name"].split("/")[2] for entry in loaded} == {ui.base.split("/")[2]}

    browser.open(ui.base)
    browser.see("token", "body")
    assert browser.all("#app") == []
