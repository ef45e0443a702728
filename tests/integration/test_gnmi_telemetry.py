"""Counters, modules and sensors of gNMI switches, as metrics and symptoms.

One hook follows a leaf of each dialect, with a host on it, and the spine above them.
"""

import subprocess
from pathlib import Path

import pytest
from switches import Site, server

from unifabric_lab import Endpoint, Lab
from unifabric_lab.endpoint import series
from unifabric_lab.gnmi_hardware import Module, Part
from unifabric_lab.gnmi_vendors import VENDORS, Refusal
from unifabric_lab.receivers import Snmptrapd
from unifabric_lab.ui import Ui

LARGE = 2**63 + 1  # No double holds it.
LINE_RATE = 400e9 / 8
WINDOW = {"window": "2s"}
# "sonic" alone is a factory name.
LEAVES = {f"{vendor}-1": vendor for vendor in VENDORS}
FANS = {"sonic-1": "fan2", "cloudnix-1": "fan2", "srlinux-1": "fan-tray 2"}


class Fabric(Site):
    def api(self, path):
        return self.endpoint.api(f"{path}source=switches")

    def series(self, name, by, **wanted):
        """Map the label 'by' to the value, for each series with the labels 'wanted'."""
        found = series(self.endpoint.page(), name, **wanted)
        return {labels[by]: value for labels, value in found}

    def symptoms(self, name):
        return self.status(name).get("symptoms", [])

    def add_host(self, name, leaf, port):
        """The NIC's name is not the one that the switch hears."""
        neighbor = {
            "switchID": leaf.state.chassis_id,
            "port": leaf.seen_at(port).port_id,
        }
        nic = {"name": "rail0", "fabric": "ethernet", "rdma": True, "state": "up"}
        self.cluster.create("fabricnodes", name)
        status = {"computeNics": [{**nic, "lldpNeighbor": neighbor}]}
        self.cluster.patch("fabricnodes", f"{name}/status", {"status": status})

    def add_leaf(self, name, vendor):
        leaf = self.switch(name, vendor)
        leaf.down = leaf.add_port(server(f"gpu-{name}.example.org"))
        leaf.up, leaf.far = leaf.add_port(), self.spine.add_port()
        if vendor == "sonic":
            leaf.state.ports[leaf.down].alias = leaf.up
            leaf.state.ports[leaf.up].alias = "etp2"
        self.spine.state.ports[leaf.far].alias = f"to-{name}"
        leaf.state.ports[leaf.up].neighbors = [self.spine.seen_at(leaf.far)]
        self.spine.state.ports[leaf.far].neighbors = [leaf.seen_at(leaf.up)]
        self.add_host(f"gpu-{name}", leaf, leaf.down)
        return leaf


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def site(lab, control_plane):
    control_plane.reset()
    site = Fabric(lab, control_plane)
    site.spine = site.switch("spine")
    site.leaves = {name: site.add_leaf(name, kind) for name, kind in LEAVES.items()}
    for leaf in site.leaves.values():
        port = leaf.state.ports[leaf.down]
        port.counters.set(
            rx_bytes=LARGE, tx_bytes=5000, rx_unicasts=70, rx_multicasts=7
        )
        port.counters.set(rx_errors=3, tx_discards=4, downs=2, paused_us_3=1500)
        port.counters.set(rx_pfc_3=30, rx_pfc_4=40, tx_pfc_3=9)
        port.module = Module(41.5, [0.0, -10.0], [3.0, -30.0])
        leaf.state.chassis.supplies.append(Part(present=False))
    site.mute = site.add_leaf("mute", "openconfig")
    site.mute.has_telemetry = False
    site.partial = site.add_leaf("partial", "srlinux")
    site.partial.refuses["transceiver"] = Refusal("PERMISSION_DENIED", "not for you")
    site.follow(site.spine.start(), "rack-9")
    for switch in site.mute, site.partial, *site.leaves.values():
        site.follow(switch.start())
    site.endpoint = Endpoint(lab.free_port())
    metrics = {"port": site.endpoint.port, "interval": "1s", "cableInterval": "2s"}
    rules = {"fanFault": WINDOW, "pauseStorm": WINDOW}
    site.trapd = Snmptrapd(lab)
    site.hook = site.start_hook(
        {
            "metrics": {**metrics, "detail": "full"},
            "alarms": {"rules": rules},
            "outputs": {"snmp": {"target": site.trapd.target}},
        }
    )
    site.hook.wait_for_log("following switches over gNMI")

    def ready():
        read = site.series("port_receive_bytes_total", "device", tier="leaf_to_spine")
        assert read.keys() == {*LEAVES, "partial"}
        return True

    lab.wait_for(ready, "the leaves to be read and to have their tier", 120)
    return site


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_dialect_gives_its_values_in_the_same_units(site, vendor):
    device = f"{vendor}-1"
    leaf, expect = site.leaves[device], site.lab.expect
    at = {"device": device, "port": leaf.down}
    counters = {
        "receive_bytes": LARGE,
        "transmit_bytes": 5000,
        "receive_packets": 77,
        "transmit_packets": 0,
        "receive_errors": 3,
        "transmit_errors": 0,
        "receive_discards": 0,
        "transmit_discards": 4,
        "link_downs": 2,
        "receive_pauses": 70,
        "transmit_pauses": 9,
    }
    if vendor not in ("openconfig", "srlinux"):
        counters["paused_microseconds"] = 1500

    def port():
        (item,) = site.api(f"ports?device={device}&port={leaf.down}&")
        return {name: int(value) for name, value in item["counters"].items()}

    def series(name, by, **labels):
        return lambda: site.series(name, by, **{**at, **labels})

    expect(port, counters)
    host = {"peer_device": f"gpu-{device}", "tier": "leaf_to_server"}
    expect(series("port_transmit_bytes_total", "peer_port", **host), {"rail0": 5000})
    expect(series("port_speed_bytes_per_second", "fabric"), {"ethernet": LINE_RATE})
    if vendor != "openconfig":
        frames = series("port_receive_pfc_frames_total", "priority")
        expect(lambda: {p: n for p, n in frames().items() if n}, {"3": 30, "4": 40})
    expect(series("port_module_temperature_celsius", "port"), {leaf.down: 41.5})
    received = pytest.approx({"1": 1e-3, "2": 1e-4}, rel=0.01)
    expect(series("port_module_receive_power_watts", "lane"), received)
    sent = pytest.approx({"1": 2e-3, "2": 1e-6}, rel=0.01)
    expect(series("port_module_transmit_power_watts", "lane"), sent)

    def sensors(name, kind):
        return list(site.series(name, "sensor", device=device, type=kind).values())

    expect(sensors, [0, 0], "device_sensor_faulty", "power")
    expect(sensors, [0, 0], "device_sensor_faulty", "fan")
    expect(sensors, [35], "device_sensor_temperature_celsius", "temperature")
    assert site.series("port_up", "port", device=device) == {leaf.down: 1, leaf.up: 1}


def test_the_web_view_finds_each_cables_figures_by_the_names_of_its_ends(lab, site):
    ui = Ui(lab, cluster=site.cluster)
    ui.wait_until_ready()
    leaves = LEAVES.keys() - {"sonic-1"}  # Its aliases are made to mislead.

    def matched():
        read = {
            (source["fabric"], device["device"], port[0])
            for source in ui.get("daemons/loads")["items"]
            for device in source["devices"]
            for port in device["ports"]
        }
        links = ui.get("topology")["links"]
        ends = {
            (link["fabric"], link[end]["device"], link[end]["port"])
            for link in links
            for end in "ab"
            if link["a"]["device"] in leaves
        }
        assert len(ends) == 4 * len(leaves) and ends <= read, (ends, ends - read)
        return True

    lab.wait_for(matched, "a figure for each end")
    ui.stop()


def test_the_page_is_clean_and_both_ends_name_the_same_cable(site):
    check = ["promtool", "check", "metrics"]
    subprocess.run(check, input=site.endpoint.page(), text=True, check=True)
    for name, leaf in site.leaves.items():
        up = {"device": name, "port": leaf.up, "peer_device": "spine"}
        down = {"device": "spine", "port": leaf.far, "peer_device": name}
        site.lab.expect(
            lambda: site.series("port_up", "peer_port", **up), {leaf.far: 1}
        )
        site.lab.expect(
            lambda: site.series("port_up", "peer_port", **down), {leaf.up: 1}
        )


def test_a_switch_without_telemetry_says_so_once_and_gives_its_links(site):
    mute, partial = site.mute, site.partial
    lacks = (
        "switch mute: tells nothing of these in the dialect openconfig: port counters,"
    )
    site.hook.wait_for_log(lacks)
    site.hook.wait_for_log(
        "switch partial: tells nothing of these in the dialect srlinux: modules"
    )
    asked, rounds = len(mute.samples), len(partial.samples)
    mute.set_link(mute.up, False)
    site.expect_state("mute", mute.up, "down")
    site.lab.expect(
        lambda: site.series("port_up", "port", device="mute"),
        {mute.down: 1, mute.up: 0},
    )
    site.lab.wait_for(lambda: len(partial.samples) > rounds + 1, "more rounds")
    assert len(mute.samples) == asked
    assert len(mute.calls) == len(partial.calls) == 1
    assert site.hook.log().count("switch mute: tells nothing") == 1
    assert not site.series("port_receive_bytes_total", "port", device="mute")

    def involved():
        events = site.cluster.list("events", labelSelector="unifabric.io/event")
        return {(e["reason"], e["involvedObject"]["name"]) for e in events}

    # The spine's SwitchEndpoint is not named as the spine is.
    site.lab.wait_for(lambda: ("LinkDown", "rack-9") in involved(), "the link's Event")


def test_a_hot_spot_leads_its_tier_and_a_cleared_counter_counts_on(site):
    def busiest():
        (item,) = site.api("traffic?")
        return {
            tier["tier"]: tier["busiest"]
            for tier in item["tiers"]
            if tier.get("load", {}).get("max", 0) > 0.3
        }

    arista, sonic = site.leaves["arista-1"], site.leaves["sonic-1"]
    arista.state.ports[arista.up].counters.flow(tx_bytes=0.8 * LINE_RATE)
    sonic.state.ports[sonic.down].counters.flow(rx_bytes=0.8 * LINE_RATE)
    hot = {
        "leaf_to_spine": {"device": "arista-1", "port": arista.up},
        "server_to_leaf": {"device": "gpu-sonic-1", "port": "rail0"},
    }
    site.lab.expect(busiest, hot)

    audit = site.cluster.audit()
    for leaf in site.leaves.values():
        leaf.state.ports[leaf.down].counters.set(tx_bytes=200)
    total = "port_transmit_bytes_total"
    site.lab.expect(
        lambda: site.series(total, "device", tier="leaf_to_server"),
        {"partial": 0, **dict.fromkeys(LEAVES, 5200)},
    )
    assert not [write for name in LEAVES for write in site.writes(audit, name)]


def test_a_failed_fan_and_a_pause_storm_are_symptoms_while_they_last(site):
    def found(name):
        return {
            each["rule"]: (each["at"], each.get("peer")) for each in site.symptoms(name)
        }

    for leaf in site.leaves.values():
        leaf.state.chassis.fans[1].faulty = True
        leaf.state.ports[leaf.down].counters.flow(rx_pfc_3=100_000)
    for name, leaf in site.leaves.items():
        switch = {"device": name, "id": leaf.state.chassis_id}
        host = {"device": f"gpu-{name}", "port": "rail0"}
        symptoms = {
            "fanFault": ({**switch, "port": FANS.get(name, "Fan2")}, None),
            "pauseStorm": ({**switch, "port": leaf.down}, host),
        }
        site.lab.expect(found, symptoms, name)

    def trapped():
        return {t["Device"] for t in site.trapd.traps() if t.get("Rule") == "fanFault"}

    site.lab.expect(trapped, set(LEAVES))

    for leaf in site.leaves.values():
        leaf.state.chassis.fans[1].faulty = False
        leaf.state.ports[leaf.down].counters.flow(rx_pfc_3=0)
    for name in site.leaves:
        site.lab.expect(found, {}, name)


def test_a_reload_keeps_what_was_counted(site):
    leaf = site.leaves["sonic-1"]
    counters = leaf.state.ports[leaf.up].counters

    def sent():
        return site.series("port_transmit_bytes_total", "device", port=leaf.up)[
            "sonic-1"
        ]

    # After a clearing, only the hook knows the total.
    for value, total in (900, 900), (50, 950):
        counters.set(tx_bytes=value)
        site.lab.expect(sent, total)
    calls = len(leaf.calls)
    config = Path(f"/proc/{site.hook.pid}/cmdline").read_text().split("\0")[-2]
    with open(config, "a") as file:
        file.write("# Nothing new.\n")
    site.lab.wait_for(lambda: len(leaf.calls) > calls, "a new subscription", 60)
    counters.set(tx_bytes=60)
    site.lab.expect(sent, 960)
