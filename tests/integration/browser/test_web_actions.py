"""The web view's actions, in Chromium on a live subnet."""

import shlex

import pytest
from selenium.webdriver.common.keys import Keys
from steps import expect_column, find_row, id_of, wait_until_healthy

from unifabric_lab.ui import Ui

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("web-actions")]

EFFECT = 'dialog .effect[aria-busy="false"]'
ACTIONS = "Drain", "Rename", "Plan firmware", "Edit", "Delete", "Take a snapshot"


def fill(page, **fields):
    for name, text in fields.items():
        page.type(f'dialog [name="{name}"]', text)


def carry_out(page, verb):
    page.press(verb, "dialog")
    page.find("dialog .notice.tone-good")
    page.press("Close", "dialog")
    page.wait_for(lambda: not page.all("dialog"), "the dialog to close")


def test_a_drain_shows_its_effect_first_and_is_undone(page, room):
    page.go(f"switches/{id_of(room, 'leaf-003')}")
    page.press("Drain")
    fill(page, reason="new fans")
    page.see("new fans", f"{EFFECT} pre")
    page.see("would take the group label from 4 hosts", EFFECT)
    page.see("would move the routes of 0 of", EFFECT)
    assert room.cluster.list("fabricmaintenances") == []
    carry_out(page, "Drain")

    page.find("main button", "Undrain")
    page.go("map")
    page.find(f'[data-select="device:{id_of(room, "leaf-003")}"].drained')
    page.go("maintenance")
    find_row(page, "maintenances", Phase="Drained", Reason="new fans", Hosts="4")
    assert "gpu-0001" not in room.cluster.label_values()

    page.press("Undrain")
    page.see("would give the group label back to 4 hosts", EFFECT)
    assert len(room.cluster.list("fabricmaintenances")) == 1
    carry_out(page, "Undrain")
    page.see("Nothing is in maintenance")
    wait_until_healthy(room)


def test_a_drain_that_would_be_refused_cannot_be_asked_for(page, room):
    page.go(f"switches/{id_of(room, room.ib.default_node)}")
    page.press("Drain")
    page.see("it would cut the subnet manager's own path", EFFECT)
    assert not page.find("dialog button", "Drain").is_enabled()
    page.find('dialog [name="reason"]').send_keys(Keys.ENTER, Keys.ESCAPE)

    page.go("hosts/gpu-0001/mlx5_0")
    page.press("Drain")
    page.see("gpu-0001 mlx5_0", EFFECT)
    fill(page, **{"for": "soon"})
    page.see("soon", f"{EFFECT} .notice.tone-critical")
    assert not page.find("dialog button", "Drain").is_enabled()
    assert room.cluster.list("fabricmaintenances") == []


def test_a_switch_is_renamed(page, room):
    page.go(f"switches/{id_of(room, 'leaf-008')}")
    page.press("Rename")
    fill(page, name="leaf-001")
    page.find(f"{EFFECT} .notice.tone-critical")
    fill(page, name="rack-8")
    page.see("would be named rack-8", EFFECT)
    assert room.cluster.list("fabricactions") == []
    carry_out(page, "Rename")
    page.see("rack-8", "h1")

    page.press("Rename")
    page.click('dialog [name="reset"]')
    carry_out(page, "Rename")
    assert room.cluster.list("fabricactions") == []


def test_an_alarm_is_acknowledged_and_silenced(page, room):
    name = room.break_cable()["metadata"]["name"]

    def spec():
        return room.cluster.get("fabricalarms", name).get("spec", {})

    page.go("alarms")
    page.press("Acknowledge")
    fill(page, comment="--cable ordered")
    page.see("cable ordered", EFFECT)
    assert not spec()
    carry_out(page, "Acknowledge")
    assert spec() == {"acknowledged": True, "comment": "--cable ordered"}
    assert "cable ordered" in find_row(page, "alarms", State="Acknowledged")["Message"]

    for verb, state in ("Silence", "Silenced"), ("Unsilence", "Acknowledged"):
        page.press(verb)
        carry_out(page, verb)
        find_row(page, "alarms", State=state)
    room.ib.plug("gpu-0007 mlx5_2")
    wait_until_healthy(room)


def test_a_device_group_is_made_edited_and_deleted(page, room):
    page.go("device-groups")
    page.press("New device group")
    fill(page, name="rack-7", devices="gpu-[0005-0006] nfs-*")
    page.see("would be created, with 2 devices", EFFECT)
    page.see("nothing matches nfs-*", EFFECT)
    carry_out(page, "Save")
    page.press("rack-7")
    expect_column(page, "hosts", "Host", ["gpu-0005", "gpu-0006"])

    page.press("Edit")
    fill(page, devices="gpu-0005", selector="kind=switch,tier=2")
    page.see("would gain spine-001", EFFECT)
    page.see("would lose gpu-0006", EFFECT)
    carry_out(page, "Save")
    expect_column(page, "switches", "Switch", ["spine-001", "spine-002"])
    spec = {"devices": ["gpu-0005"], "selector": {"kind": "switch", "tier": 2}}
    assert room.cluster.get("devicegroups", "rack-7")["spec"] == spec

    labels = {"selector": {"kind": None, "tier": None, "matchLabels": {"tier": "2"}}}
    room.cluster.patch("devicegroups", "rack-7", {"spec": labels})
    page.see("label:tier=2", ".facts")
    page.press("Edit")
    page.see("would be left as it is", EFFECT)
    page.press("Cancel")

    page.press("Delete")
    carry_out(page, "Delete")
    page.see("No device group has this name")


def test_a_firmware_change_is_planned_and_its_command_works(page, room, lab):
    page.go("hosts/gpu-0008")
    page.see("20.38.1900", ".facts")
    page.press("Plan firmware")
    fill(page, image="fw-connectx6.bin")
    page.see("fw-connectx6.bin", f"{EFFECT} pre")
    expect_column(page, "Steps", "State", ["Planned"] * 4)
    assert page.texts("dialog button") == ["Close"]
    assert room.cluster.list("fabricactions") == []

    _, *words = shlex.split(page.texts("dialog pre")[0])
    steps = lab.cli("-o", "json", *words).json()["steps"]
    assert [step["state"] for step in steps] == ["Done"] * 4
    wait_until_healthy(room)


def test_read_only_hides_them_all(browser, lab, room, ui):
    views = {
        f"switches/{id_of(room, 'leaf-001')}": ".neighbours",
        "device-groups/training": '[data-table="hosts"]',
        "snapshots": ".empty strong",
    }

    def offered(url):
        found = set()
        for view, last_part in views.items():
            browser.open(f"{url}#/{view}")
            browser.find(last_part)
            found |= set(browser.texts("main button"))
        return found & set(ACTIONS)

    assert offered(ui.url) == set(ACTIONS)
    assert offered(Ui(lab, "--read-only", cluster=room.cluster).url) == set()
    browser.see("Read-only", ".origin")
