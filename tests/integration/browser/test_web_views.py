"""The web view's dashboard, tables, charts and health, in Chromium on a live subnet."""

import csv
import json
import re

import pytest
from selenium.webdriver.common.keys import Keys
from steps import HOSTILE, expect_column, find_row, id_of, pick, wait_until_healthy

from unifabric_lab import Prometheus
from unifabric_lab.ui import Ui

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("web-views")]

HOSTS = [f"gpu-{number:04}" for number in range(1, 9)]
BANDWIDTH = r"[\d.]+ [GT]b/s"


@pytest.fixture(scope="module", autouse=True)
def prometheus(lab, room):
    """It starts with the lab, so that it has a history by the last test."""
    return Prometheus(lab, [room.opensm.endpoint.port])


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def see_pattern(page, pattern, selector):
    def seen():
        texts = page.texts(selector)
        assert any(re.search(pattern, text) for text in texts), texts
        return True

    page.wait_for(seen, f"{pattern} in {selector}")


def test_the_dashboard_sums_up_and_leads_to_details(page):
    page.see("Hosts 8 All healthy", ".tile")
    page.see("Cables 64 All up", ".tile")
    see_pattern(page, f"^Server → leaf 32 {BANDWIDTH}", ".tiers tr")
    cells = page.texts(".tiers tbody tr:first-child td")
    least, average, most = (int(cell.strip("<%")) for cell in cells[4:7])
    assert least < average < most

    assert page.texts(".top-list h2") == [
        "Servers by bandwidth",
        "Switches by bandwidth",
        "Servers by congestion",
        "Switches by congestion",
        "Switches by alarms",
    ]
    page.see("spine-00", '[aria-label="Switches by bandwidth"] li')
    page.see("gpu-0001", '[aria-label="Servers by congestion"] li')
    page.click('[aria-label="Servers by bandwidth"] li:first-child a', "gpu-0001")
    page.see("gpu-0001", "h1")

    page.driver.back()
    page.click('[aria-label="Inventory"] a[href*="20.38.1900"]')
    expect_column(page, "devices", "Device", ["gpu-0008"] * 4)


def test_a_pulled_cable_shows_everywhere_with_no_reload(page, room):
    room.break_cable("gpu-0007 mlx5_2")
    page.see("Cables 64 1 down", ".tile")
    page.see("leaf-007 1", '[aria-label="Switches by alarms"]')
    page.see("gpu-0007 mlx5_2 to leaf-007", '[aria-label="Recent events"]')
    page.click('[aria-label="Needs attention"] a[href^="#/alarms?"]')
    find_row(page, "alarms", Severity="warning", Where="gpu-0007 / mlx5_2")
    page.go("alarms?severity=critical")
    page.see("No alarms pass the filters")

    page.go("events")
    page.choose("Kind", "HostUnhealthy")
    expect_column(page, "events", "Where", ["gpu-0007"])
    page.press("gpu-0007", "tbody")
    page.see("mlx5_2 is down: check leaf-007 port 3", ".notice")
    find_row(page, "alarms", Where="gpu-0007 / mlx5_2")
    expect_column(page, "ports", "Status", ["Up", "Up", "Down", "Up"])

    room.ib.plug("gpu-0007 mlx5_2")
    expect_column(page, "ports", "Status", ["Up"] * 4)
    find_row(page, "events", Kind="LinkUp")
    page.go("alarms")
    page.see("No alarms")
    wait_until_healthy(room)


def test_tables_sort_filter_and_export_and_their_url_tells_how(page, browser, ui):
    page.press("Hosts", "nav")
    expect_column(page, "hosts", "Host", HOSTS)
    page.press("Host", "thead")
    expect_column(page, "hosts", "Host", HOSTS[::-1])
    page.choose("Group", page.column("hosts", "Group")[0])
    expect_column(page, "hosts", "Host", HOSTS[:3:-1])
    page.press("CSV")
    assert [row["Host"] for row in rows_of(page.download("hosts.csv"))] == HOSTS[:3:-1]
    page.type('[aria-label="Filter hosts"]', "HEALTHY 0006")
    expect_column(page, "hosts", "Host", ["gpu-0006"])

    url = page.driver.current_url
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window()
    browser.open(url)
    expect_column(browser, "hosts", "Host", ["gpu-0006"])
    page.driver.close()
    page.driver.switch_to.window(first)

    page.go("ports")
    page.press("Next page")
    page.see("51 to 100 of 128")
    page.press("CSV")
    assert len(rows_of(page.download("ports.csv"))) == 128


def test_each_table_has_the_subnet(page, room):
    page.go("switches")
    find_row(page, "switches", Switch="spine-001", Tier="Spine", Links="16")
    page.go("ports?sort=-errors&filter=leaf-001")
    page.wait_for(lambda: page.column("ports", "Port")[0] == "8", "the worn port")
    page.go("cables?filter=gpu-0002 mlx5_1")
    cable = find_row(page, "cables", Vendor="Mellanox", Rate="4x HDR")
    assert cable["One end"] == "leaf-002 / 2"
    assert cable["Serial number"].startswith("MT2243FT")
    page.go("vports")
    expect_column(page, "virtual ports", "Device", ["gpu-0001"] * 2)

    page.go("pkeys")
    assert find_row(page, "partitions", Name="training")["Full members"] == "16"
    page.press("0x0012")
    page.see("16 of 48", '[data-table="members"]')

    page.go("groups")
    group = find_row(page, "groups", Hosts="gpu-0005 and 3 more")["Group"]
    assert group == room.cluster.label_values()["gpu-0005"]
    page.press(group)
    expect_column(page, "hosts", "Host", HOSTS[4:])
    expect_column(page, "switches", "Switch", room.tree.units[1].leaves)


def test_a_switch_has_ports_neighbours_and_charts(page, room):
    page.go(f"switches/{id_of(room, 'leaf-001')}")
    page.see("Firmware 27.2010.6102", ".facts")
    assert find_row(page, "ports", Port="2")["Leads to"] == "gpu-0002 / mlx5_0"
    page.see("spine-002 spine, 2 cables", ".neighbours li")
    see_pattern(page, rf"Transmit{BANDWIDTH}Receive{BANDWIDTH}", ".plot")

    page.press("8", "tbody")
    page.see("Port 8", "h1")
    see_pattern(page, r"Symbol errors 1\d", '[aria-label="Counters"]')
    page.click('[aria-label="Counters"] a[href*="symbol_errors"]')
    page.see("Symbol errors of leaf-001 8", "h2")
    page.find(".plot canvas")
    page.press("CSV")
    rates = [row["Per second"] for row in rows_of(page.download("symbol_errors.csv"))]
    assert sum(float(rate or 0) for rate in rates) > 0


def test_any_counter_of_a_device_group_is_charted(page):
    page.go("charts")
    pick(page, "Device or device group", "training")
    page.choose("Counter", "load")
    page.see("Load of training", "h2")
    see_pattern(page, r"Average\d+%Worst port\d+%", ".plot")
    assert "--prometheus" in page.find("button", "6 h").get_attribute("title")

    page.go("device-groups")
    page.press("training")
    expect_column(page, "hosts", "Host", HOSTS[:4])
    see_pattern(page, rf"Transmit{BANDWIDTH}", ".plot")


def test_health_has_our_state_and_both_logs(page):
    page.go("daemons")
    find_row(page, "fabrics", Fabric="ib0", Status="Current")
    find_row(page, "daemons", Status="Answers")
    find_row(page, "leases", Lease="unifabric-leader", Status="Held")
    find_row(page, "counters", Source="ib0 (subnet)", Status="Current")
    page.type('[aria-label="Filter options"]', "perfmgr_sweep_time_s")
    expect_column(page, "options", "Value", ["2"])

    page.go("logs")
    page.see("ib0", '[data-table="lines"]')
    assert "SUBNET UP" not in page.column("lines", "Line")
    page.press("OpenSM")
    page.type('[aria-label="Search the log"]', "subnet up")
    page.wait_for(lambda: set(page.column("lines", "Line")) == {"SUBNET UP"}, "those")
    page.choose("Level", "error")
    page.see("None passes the filters")

    page.go("checks?check=mixed-firmware&severity=warning")
    expect_column(page, "findings", "Where", [f"gpu-0008/mlx5_{n}" for n in range(4)])


def test_a_plan_a_snapshot_and_the_report_show_a_moved_cable(page, room, lab):
    page.go("plan")
    page.see("No plan yet")
    page.press("Today's cabling as a plan")
    plan = lab.write("our plan.csv", page.download("plan-*.csv").read_text())
    page.find('input[type="file"]').send_keys(str(plan))
    page.see("It is cabled as planned")

    page.go("snapshots")
    page.press("Take a snapshot")
    page.press("Compare", "tbody")
    page.see("Nothing has changed")
    page.press("Download", "tbody")
    snapshot = page.download("snapshot-*.json")
    assert len(json.loads(snapshot.read_text())["fabricNodes"]) == 8

    room.ib.move("gpu-0003 mlx5_1", ("leaf-002", 30))
    moved = find_row(page, "changes", Change="moved", Subject="gpu-0003/mlx5_1")
    assert (moved["Before"], moved["After"]) == ("leaf-002/3", "leaf-002/30")
    page.go("plan")
    find_row(page, "differences", Check="plan-misplaced")

    page.go("report")
    page.choose("Changes since", snapshot.name)
    page.driver.switch_to.frame(page.find(f'iframe[src*="{snapshot.name}"]'))
    page.see("leaf-002/30", "body")
    page.driver.switch_to.default_content()
    room.ib.move("gpu-0003 mlx5_1", ("leaf-002", 3))

    page.go("snapshots")
    page.press("Delete", "tbody")
    page.driver.switch_to.alert.accept()
    page.see("No snapshots yet")
    wait_until_healthy(room)


def test_a_hostile_name_stays_text(page, room):
    switch = id_of(room, "leaf-005")
    room.ib.describe("leaf-005", HOSTILE)
    room.break_cable("gpu-0005 mlx5_0")
    views = {
        "": ".top-list",
        "switches": "tbody",
        f"switches/{switch}": "h1",
        "hosts/gpu-0005": ".neighbours",
        "cables?filter=img": "tbody",
        "alarms": "tbody",
        "events": "tbody",
        "checks": "tbody",
        "logs?of=opensm&text=onerror": "tbody",
        f"map?select=device:{switch}": ".panel h2",
    }
    for view, selector in views.items():
        page.go(view)
        page.see(HOSTILE, selector)
        assert page.all("main img") == []
    page.press("Drain")
    page.see(HOSTILE, "dialog li")
    page.press("Cancel")
    pick(page, "Search", HOSTILE)
    page.press("Any counter")
    page.see(f"of {HOSTILE}", "h2")
    page.find(".plot canvas")

    room.ib.describe("leaf-005", "=1+1")
    page.go("switches?filter=1%2B1")
    find_row(page, "switches", Switch="=1+1")
    page.press("CSV")
    assert [row["Switch"] for row in rows_of(page.download("switches.csv"))] == [
        "'=1+1"
    ]
    room.ib.describe("leaf-005", "leaf-005")
    room.ib.plug("gpu-0005 mlx5_0")
    wait_until_healthy(room)


def test_the_keyboard_does_for_a_mouse_and_the_theme_is_kept(page):
    page.keys("/", "gpu-000", Keys.DOWN, Keys.ENTER)
    page.see("gpu-0002", "h1")
    page.keys(Keys.TAB, Keys.ENTER)
    expect_column(page, "hosts", "Host", HOSTS)

    background = "return getComputedStyle(document.body).backgroundColor"
    light = page.script(background)
    page.press("Use the dark theme")
    assert page.script(background) != light
    assert page.script("return localStorage.theme") == "dark"
    page.press("Use the light theme")
    assert page.script(background) == light


def test_longer_charts_come_from_prometheus(browser, lab, room, prometheus):
    ui = Ui(lab, "--prometheus", prometheus.url, cluster=room.cluster)
    browser.open(f"{ui.url}#/charts?device=leaf-001&port=1")
    browser.press("6 h")
    browser.wait_for(lambda: "range=21600" in browser.view, "the range in the URL")
    browser.go("charts?device=leaf-001&port=1&range=3601")
    see_pattern(browser, rf"Transmit{BANDWIDTH}", ".plot")

    prometheus.process.stop()
    browser.press("24 h")
    browser.see("Prometheus", ".empty")

    ui.stop()
    browser.see("no longer kept current", ".notice")
    browser.go("hosts")
    expect_column(browser, "hosts", "Host", HOSTS)
