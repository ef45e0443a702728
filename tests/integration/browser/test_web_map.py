"""The network map, in Chromium on a live subnet."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from steps import id_of, pick, wait_until_healthy

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("web-map")]

SECOND_GROUP = "gpu-0005 to 0008, 4 hosts, 4 switches"


@pytest.fixture
def map(page):
    page.press("Network map", "nav")
    page.find(".cell")
    return page


def device(key):
    return f'[data-select="device:{key}"]'


def cable(room, switch, port):
    return f'[data-select^="link:{id_of(room, switch)}/{port}/"]'


def centre(page, selector):
    box = page.script(
        "return arguments[0].getBoundingClientRect()", page.find(selector)
    )
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def expect_count(page, selector, count):
    page.lab.expect(lambda: len(page.all(selector)), count)


def test_it_is_laid_out_by_tier_domain_and_rail(map, room):
    leaves = [leaf for unit in room.tree.units for leaf in unit.leaves]
    places = [centre(map, device(id_of(room, leaf))) for leaf in leaves]
    _, spines = centre(map, device(id_of(room, "spine-001")))
    _, host = centre(map, device("gpu-0006"))
    assert places == sorted(places) and len({y for _, y in places}) == 1
    assert spines < places[0][1] < host
    assert map.texts(".switch .note") == [f"mlx5_{rail}" for rail in range(4)] * 2

    assert len(map.all('[data-select^="link:"]')) == 64
    crossing = centre(map, cable(room, "leaf-007", 2))
    assert crossing == pytest.approx((places[6][0], host), abs=1)


def test_domains_open_and_close_and_search_opens_one(map):
    map.click(".toggle", SECOND_GROUP)
    expect_count(map, ".cell", 16)
    map.press("Close all")
    expect_count(map, ".cell", 0)
    pick(map, "Find on the map", "gpu-0002")
    map.see("gpu-0002", ".panel h2")
    assert map.texts(".host text") == [f"gpu-000{number}" for number in range(1, 5)]
    map.press("Open all")
    expect_count(map, ".cell", 32)


def test_it_zooms_and_pans_by_mouse_and_keyboard(map):
    def span():
        return centre(map, device("gpu-0005"))[0] - centre(map, device("gpu-0001"))[0]

    start, whole = centre(map, device("gpu-0001")), span()
    map.press("Zoom in")
    assert span() == pytest.approx(1.4 * whole)
    map.press("Show all")
    canvas = map.find(".viewport svg")
    ActionChains(map.driver).drag_and_drop_by_offset(canvas, 50, 30).perform()
    moved = centre(map, device("gpu-0001"))
    assert moved == pytest.approx((start[0] + 50, start[1] + 30), abs=1)
    assert map.all(".panel") == []

    canvas.send_keys("0", Keys.ARROW_DOWN)
    assert centre(map, device("gpu-0001"))[1] < start[1]
    map.keys("-")
    assert span() == pytest.approx(whole / 1.4)
    map.keys("0", Keys.TAB, Keys.TAB, Keys.SPACE)
    expect_count(map, ".cell", 16)
    map.keys(Keys.ENTER)
    map.see("gpu-0004", '.panel [aria-label="Hosts"]')
    map.keys(Keys.ESCAPE)
    expect_count(map, ".panel", 0)


def test_a_click_shows_a_device_and_then_its_cable(map, room):
    map.click(device(id_of(room, "leaf-002")))
    map.see("Rail mlx5_1", ".panel .facts")
    assert len(map.all('.panel [aria-label="Cables"] li')) == 8
    map.click(".panel .name", "3 → gpu-0003 / mlx5_1")
    map.see("Sent by gpu-0003", ".panel")
    map.press("gpu-0003", ".panel")
    map.see("gpu-0003", "h1")


def test_links_are_graded_by_load_congestion_and_errors(map, room):
    map.press("Load")
    map.find(f"{cable(room, 'leaf-001', 1)}:is(.level-2, .level-3)")
    map.find(".cell:is(.level-0, .level-1)")
    map.press("Congestion")
    map.see("25% or more", ".legend")
    map.find(".mark.cell:is(.level-1, .level-2)")

    map.press("Errors")
    map.see("None in an hour", ".legend")
    map.find(f"{cable(room, 'leaf-001', 8)} .wire.level-2")
    expect_count(map, ".wire:not(.level-0)", 1)
    shapes = [sign.get_attribute("d") for sign in map.all(".legend path")]
    assert len(set(shapes)) == len(shapes) == 6


def test_a_path_follows_the_forwarding_tables(map, ui):
    map.press("Path")
    map.click(device("gpu-0001"))
    pick(map, "To host", "gpu-0006")
    map.choose("Rail", "2")
    map.see("gpu-0001 mlx5_2 to gpu-0006 mlx5_2", ".panel h3")

    path = ui.get("path", **{"from": "gpu-0001", "to": "gpu-0006"})["items"][2]
    assert path["traced"]
    hops = [text.split()[0] for text in map.texts(".hops li")]
    assert hops == [hop["from"]["device"] for hop in path["hops"]]
    assert map.find(".wire.route").get_attribute("d").count("M") == 4
    assert len(map.all(".ring")) == 5


def test_a_pulled_cable_is_marked_and_so_is_the_change(map, room, ui):
    snapshot = ui.post("snapshots", {})["name"]
    room.ib.pull("gpu-0007 mlx5_2", ("leaf-001", 5))
    map.find(f"{cable(room, 'leaf-007', 3)}.down")
    map.find(f"{cable(room, 'leaf-001', 5)} .wire.down")
    map.find(f"{device('gpu-0007')}.troubled")
    assert len(map.all(".drawing .down")) == 2

    map.press("Changes")
    map.choose("Snapshot", snapshot)
    map.see("leaf-007/3 to gpu-0007/mlx5_2 cable degraded", ".panel li")
    expect_count(map, ".ring.change", 4)

    room.ib.plug("gpu-0007 mlx5_2")
    room.ib.plug(("leaf-001", 5))
    expect_count(map, ".drawing .down", 0)
    map.see("Nothing has changed", ".panel")
    wait_until_healthy(room)
