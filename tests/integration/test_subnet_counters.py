"""A subnet's counters, modules and events, from the plugin and from an import."""

import itertools
import json
import re
import socket

import pytest
from unifabric_lab import FACTORY_ADAPTER, FatTree, InfiniBand, guid_text
from unifabric_lab.firmware import Firmware
from unifabric_lab.opensm import NO_POLLING, PERFMGR, endpoint_of
from unifabric_lab.prometheus import Prometheus, check_metrics
from unifabric_lab.ui import Ui

# Only the cluster knows that the host has this name.
HOST, NIC = "gpu-0001.example.com", "gpu-0001 mlx5_0"
LEAF, UPLINK = "leaf-001", 3
FULL = 2**32 - 1
RATE_SECONDS = 240
ETHERNET_COUNTERS = "transmit_pauses", "receive_pauses", "paused_microseconds"


def small_tree():
    return FatTree(hosts=4, rails=1, hosts_per_leaf=2)


def edit(lab, config, **metrics):
    settings = json.loads(config.read_text())
    settings["metrics"].update(metrics)
    lab.write_config(settings, config.name)


def watch(ib, config):
    return ib.spawn_cli("import", "--scan", "--watch", "--config", config)


def check_long_charts(lab, cluster, prometheus, endpoint):
    """Prometheus's last step holds all that the daemon has counted so far."""
    ui = Ui(lab, "--prometheus", prometheus.url, cluster=cluster)

    def last(counter, of="values", **choice):
        (item,) = ui.get("history", counter=counter, range=7200, **choice)["items"]
        assert (item["fabric"], item["stepSeconds"], item[of][0]) == ("ib0", 60, None)
        return item[of][-1]

    def expect(gain, counter, **choice):
        # It extrapolates by about a scrape at each end.
        wanted = pytest.approx(gain / RATE_SECONDS, rel=0.3)
        lab.expect(lambda: last(counter, **choice), wanted)

    ports = {port["port"]: port for port in endpoint.api(f"ports?device={LEAF}")}
    worn, busy = {"device": LEAF, "port": 1}, {"device": LEAF, "port": UPLINK}
    sent = int(ports[str(UPLINK)]["counters"]["transmit_bytes"])
    errors = sum(port["errorsLastHour"] for port in ports.values())
    waited = endpoint.value("port_transmit_wait_seconds_total", device=LEAF, port="4")
    expect(sent, "transmit_bytes", **busy)
    expect(sent / ports[str(UPLINK)]["speedBytesPerSecond"], "load", **busy)
    expect(waited, "congestion", device=LEAF, port=4)
    expect(int(ports["1"]["counters"]["symbol_errors"]), "symbol_errors", **worn)
    expect(0, "vl15_drops", **worn)
    for choice in {"device": LEAF}, {"group": "first-leaf"}:
        expect(sent, "transmit_bytes", **choice)
        expect(errors, "errors", **choice)
        expect(1, "link_downs", **choice)
        assert 0 < last("load", **choice) < last("load", "max", **choice) < 1
    expect(sum(port["errorsLastHour"] for port in endpoint.api("ports")), "errors")
    assert last("load", "max") == pytest.approx(last("load", **busy), rel=0.3)

    # It takes the query of every counter, and a name changes none of them.
    for counter in *ports["1"]["counters"], *ETHERNET_COUNTERS, "load", "congestion":
        odd = {"device": 'x"} or up{a="\\', "port": "\n)"}
        answer = ui.get("history", counter=counter, range=7200, **odd)
        assert not answer["items"] and "it must scrape" in answer["problems"][0]


@pytest.mark.parametrize("source", ["plugin", "import"])
def test_counters_and_modules_reach_prometheus(lab, cluster, source):
    ib = InfiniBand(lab, small_tree())
    firmware = Firmware(ib)
    metrics = {"interval": "1s", "cableInterval": "0s"}
    config = ib.write_config(cluster, {"metrics": metrics})
    endpoint = endpoint_of(config)
    prometheus = Prometheus(lab, [endpoint.port])
    cluster.add_node(HOST)
    cluster.create("devicegroups", "first-leaf", spec={"devices": [LEAF]})
    ib.set_counters(NIC, PortXmitData=2**40, PortRcvErrors=500)
    if source == "plugin":
        ib.opensm(cluster, config, **PERFMGR)
    else:
        ib.opensm()
        watch(ib, config)

    host, leaf = {"device": HOST, "port": "mlx5_0"}, {"device": LEAF, "port": "1"}

    def expect(value, name, **labels):
        lab.expect(lambda: endpoint.value(name, **labels), value)

    def errors(counter, value, end):
        expect(value, "port_errors_by_kind_total", counter=counter, **end)

    # What a port had counted before we came is no news.
    errors("receive_errors", 500, host)
    expect(0, "port_errors_total", **leaf)
    expect(0, "device_errors_total", device=HOST)
    if source == "plugin":
        lab.expect(prometheus.value, 16, "count(unifabric_port_errors_total)")
        lab.expect(prometheus.value, 0, "unifabric_device_group_errors_total")

    # Errors belong to the end that counts them, and a flap shows between two readings.
    ib.set_counters((LEAF, 1), SymbolErrorCounter=9, PortRcvErrors=5)
    ib.set_counters((LEAF, 2), LinkDownedCounter=1)
    expect(14, "port_errors_total", **leaf)
    expect(500, "port_errors_total", **host)
    expect(1, "port_link_downs_total", device=LEAF, port="2")

    # Someone clears one counter, and it counts on. The other does not count twice.
    ib.set_counters((LEAF, 1), SymbolErrorCounter=2)
    errors("symbol_errors", 11, leaf)
    errors("receive_errors", 5, leaf)

    # PerfMgr clears a counter that is nearly full, so these keep setting it.
    def saturated():
        ib.set_counters((LEAF, 4), PortXmitWait=FULL)
        labels = {"device": LEAF, "port": "4", "counter": "transmit_wait_ticks"}
        return endpoint.value("port_saturated", **labels)

    words = itertools.count(10**8, 10**8)

    def hot_spot():
        ib.set_counters((LEAF, UPLINK), PortXmitData=next(words))
        [traffic] = endpoint.api("traffic")
        tier = max(traffic["tiers"], key=lambda each: each["bytesPerSecond"])
        assert tier["bytesPerSecond"] > 10**6
        top = traffic["switches"]["bandwidth"][0]["device"]
        return tier["tier"], tier["busiest"], top

    lab.expect(saturated, 1)
    spot = {"device": LEAF, "port": str(UPLINK)}
    lab.expect(hot_spot, ("leaf_to_spine", spot, LEAF))

    if source == "plugin":
        # After PerfMgr's own clear, a higher count is all new.
        far = {"device": "leaf-002", "port": "1"}
        ib.set_counters(("leaf-002", 1), SymbolErrorCounter=50000)
        errors("symbol_errors", 50000, far)
        lid = ib.simulator.lids(ib.topology["leaf-002"])[0]
        lab.wait_for(
            lambda: re.search(
                r"SymbolErrorCounter:\.+0$", ib.run(["perfquery", lid, 1]).stdout, re.M
            ),
            "PerfMgr's clear",
        )
        ib.set_counters(("leaf-002", 1), SymbolErrorCounter=50001)
        errors("symbol_errors", 100001, far)
        assert firmware.sets() > 0
    else:
        firmware.widen_counters("gpu-0002 mlx5_0", symbol_errors=2**33, waits=2**34)
        errors("symbol_errors", 2**33, {"device": "gpu-0002"})
        firmware.narrow_counters("gpu-0003 mlx5_0")
        ib.set_counters("gpu-0003 mlx5_0", PortXmitData=2**36)
        full = {"device": "gpu-0003", "counter": "transmit_bytes"}
        expect(1, "port_saturated", **full)

        # A dead switch holds up no other.
        ib.drop_mads("leaf-002", attribute=0x12)
        ib.set_counters((LEAF, 1), PortRcvErrors=6)
        errors("receive_errors", 6, leaf)
        lab.wait_for(
            lambda: endpoint.value("poll_silent_nodes", reads="counters"), "it"
        )
        assert firmware.sets() == 0

    firmware.fit_modules(LEAF, celsius=0, microwatts=[100, 200, 300, 400])
    firmware.fit_modules(NIC, celsius=35, microwatts=[500] * 4)
    edit(lab, config, cableInterval="1s")
    expect(63, "port_module_temperature_celsius", **leaf)
    expect(35, "port_module_temperature_celsius", **host)
    passes = endpoint.value("poll_passes_total", reads="modules")
    lab.wait_for(
        lambda: endpoint.value("poll_passes_total", reads="modules") > max(passes, 1),
        "a second pass",
    )
    assert firmware.vendor_gets("gpu-0002 mlx5_0") == 1
    assert firmware.vendor_gets(ib.default_node) == 0  # OpenSM runs there.

    def scraped(name, selector):
        return prometheus.value(f"unifabric_port_{name}{{{selector}}}")

    cable = (
        f'fabric="ib0",device="{HOST}",port="mlx5_0",'
        f'peer_device="{LEAF}",peer_port="1",tier="server_to_leaf"'
    )
    # MADs add a little.
    lab.expect(
        scraped, pytest.approx(2**42, abs=10**6), "transmit_bytes_total", cable
    )
    lab.expect(scraped, 25e9, "speed_bytes_per_second", cable)
    lab.expect(scraped, 4, "lanes", cable)
    lane = f'device="{LEAF}",port="1",lane="3"'
    lab.expect(scraped, pytest.approx(300e-6), "module_receive_power_watts", lane)
    check_metrics(lab, endpoint.page())
    if source == "plugin":
        check_long_charts(lab, cluster, prometheus, endpoint)


def test_with_no_cluster_and_no_perfmgr_the_layout_follows_the_subnet(lab):
    tree = small_tree()
    tree["gpu-0004 mlx5_0"].description = FACTORY_ADAPTER
    ib = InfiniBand(lab, tree)
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        config = lab.write_config(
            {
                "kubernetes": {"kubeconfig": lab.dir / "missing"},
                "infiniband": {"metrics": {"port": squatter.getsockname()[1]}},
            }
        )
        opensm = ib.opensm(config=config, sweep_interval=0)
        opensm.process.wait_for_log("Address already in use")
        opensm.process.wait_for_log("set 'perfmgr TRUE'")
        opensm.sweep()
    endpoint = endpoint_of(config)

    def up(**labels):
        return lambda: endpoint.value("port_up", **labels)

    lab.expect(up(device=guid_text(tree["gpu-0004 mlx5_0"].guid), port="1"), 1)
    lab.expect(up(device="spine-001", port="1", tier="spine_to_leaf"), 1)
    assert "perfmgr TRUE" in endpoint.api("traffic")[0]["problem"]
    assert endpoint.value("perfmgr_enabled") == 0
    assert endpoint.value("telemetry_problem") == 1
    assert endpoint.value("sm_state", state="master") == 1
    ours = endpoint.value("sm_sweep_plugin_seconds_total")
    assert 0 < ours < endpoint.value("sm_sweep_seconds_total")

    ib.pull(NIC)
    ib.describe(LEAF, "renamed")
    lab.expect(up(device="renamed", peer_device="gpu-0001", peer_port="mlx5_0"), 0)
    lab.wait_for(lambda: endpoint.value("sm_traps_total", trap="128"), "the trap")

    for _ in range(3):
        ib.report_bad_pkey("gpu-0002 mlx5_0", "gpu-0003 mlx5_0")
    lab.expect(lambda: endpoint.value("sm_traps_total", trap="257"), 3)
    [changed, bad] = endpoint.events("Trap")
    assert changed["message"].startswith("Trap 144: ")
    assert bad["message"] == (
        "Trap 257: gpu-0002 port mlx5_0 reports a packet with a bad P_Key "
        "from gpu-0003 port mlx5_0."
    )
    assert not endpoint.events("SubnetManagerChanged")

    # The plugin asks again for descriptions now and then, but not at every scrape.
    def scrapes_send_nothing():
        before = ib.simulator.mads()
        check_metrics(lab, endpoint.page())
        assert endpoint.api("ports") and endpoint.api("traffic")
        return ib.simulator.mads() == before

    lab.wait_for(scrapes_send_nothing, "scrapes with no MAD")


def test_only_the_master_or_the_publisher_has_ports(lab, cluster):
    ib = InfiniBand(lab, small_tree())
    first = ib.opensm(cluster, priority=9, **PERFMGR)
    second = ib.opensm(cluster, at=NIC, priority=5, **PERFMGR, **NO_POLLING)
    one, two = first.endpoint, second.endpoint
    first.process.wait_for_log(": publishing")
    config = ib.write_config(cluster, {"metrics": {"interval": "1s"}})
    importer, third = watch(ib, config), endpoint_of(config)
    importer.wait_for_log("to let go")

    def read(endpoint):
        return len(endpoint.values("port_transmit_bytes_total"))

    lab.expect(read, 16, one)
    lab.expect(lambda: two.value("sm_state", state="standby"), 1)
    passes = one.value("perfmgr_passes_total")
    lab.wait_for(lambda: one.value("perfmgr_passes_total") > passes + 1, "passes")
    assert not two.values("port_up") and not third.values("port_up")
    assert two.value("perfmgr_passes_total") == 0
    assert third.value("poll_passes_total", reads="counters") == 0
    assert importer.stop() == 0

    first.hand_over(second)
    lab.expect(read, 16, two)
    lab.expect(one.values, [], "port_up")
    for endpoint, words in (one, "is no longer master"), (two, "has taken over"):
        [event] = lab.wait_for(
            lambda e=endpoint: e.events("SubnetManagerChanged"), "it"
        )
        assert words in event["message"]
