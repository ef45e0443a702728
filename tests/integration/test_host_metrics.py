"""A hook's own counters, from sysfs and the kernel to its metrics and symptoms."""

import itertools
import os
import signal

from roce import Site, switch_frame

from unifabric_lab import FatTree, InfiniBand
from unifabric_lab.prometheus import check_metrics

QUICK = {"metrics": {"interval": "1s"}}


def values(host, name, labels=None):
    return host.endpoint.values(name, **(labels or {}))


def symptoms(cluster, host):
    status = cluster.get("fabricnodes", host.name)["status"]
    return {(each["rule"], each["at"]["port"]) for each in status.get("symptoms", [])}


def test_counters_become_metrics_and_symptoms(lab, cluster):
    tree = FatTree(hosts=2, rails=1)
    host = Site(lab, cluster).node("gpu-0001")
    host.infiniband("mlx5_0", tree["gpu-0001 mlx5_0"])
    nic = host.roce("ens1")
    nic.plug()
    host.vf("ens1v0", nic)
    statistics = host.sysfs.net("ens1") / "statistics"
    host.sysfs.write(statistics, {"tx_bytes": 7, "rx_errors": 0})
    for words, device in enumerate(["mlx5_0", "mlx5_1", "mlx5_2"], 1000):
        host.sysfs.set_counters(device, {"port_xmit_data": words, "symbol_error": 0})
    host.sysfs.set_counters("mlx5_1", {"np_cnp_sent": 5}, "hw_counters")
    host.lldpd.start()
    host.start_hook(cluster, QUICK)
    nic.announce(switch_frame(1))
    InfiniBand(lab, tree).opensm(cluster)

    roce = {"nic": "ens1", "role": "compute", "switch": "leaf-1"}
    wire = {"device": host.name, "port": "ens1", "peer_device": "leaf-1"}
    for name, labels, value in [
        ("rdma_transmit_bytes_total", {"nic": "mlx5_0"}, 4000),
        ("rdma_transmit_bytes_total", roce, 4004),
        ("rdma_driver_events_total", {**roce, "counter": "np_cnp_sent"}, 5),
        ("vf_transmit_bytes_total", {**roce, "vf": "mlx5_2"}, 4008),
        ("port_transmit_bytes_total", wire, 4011),
        ("port_speed_bytes_per_second", wire, 25e9),
    ]:
        lab.expect(values, [value], host, name, labels)
    # The plugin exports the InfiniBand port under that name, and knows its switch.
    lab.expect(values, [4011], host, "port_transmit_bytes_total")

    def infiniband_leaf():
        nics = cluster.get("fabricnodes", host.name)["status"]["computeNics"]
        leaf = {each["name"]: each for each in nics}["mlx5_0"]["lldpNeighbor"]
        return {"switch": leaf["hostname"], "switch_port": leaf["port"]}

    leaf = lab.wait_for(infiniband_leaf, "the InfiniBand switch")
    host.hook.signal(signal.SIGHUP)  # Or it looks again within 20 s.
    lab.expect(values, [4000], host, "rdma_transmit_bytes_total", leaf)
    check_metrics(lab, host.endpoint.page())

    # Errors in the readings just after a link came up do not count, so they go on.
    errors = itertools.count(0, 50)

    def symptoms_of_errors():
        count = next(errors)
        host.sysfs.write(statistics, {"rx_errors": count})
        host.sysfs.set_counters("mlx5_0", {"symbol_error": count})
        return symptoms(cluster, host)

    lab.expect(symptoms_of_errors, {("linkErrors", "ens1"), ("linkErrors", "mlx5_0")})

    # The kernel counts the flaps that the hook never sees.
    host.hook.pause()
    for _ in range(3):
        nic.pull()
        nic.plug()
    host.hook.resume()
    lab.wait_for(lambda: ("linkFlaps", "ens1") in symptoms(cluster, host), "flaps")

    host.write_config(cluster, {"metrics": {"interval": "0s"}})
    host.hook.signal(signal.SIGHUP)
    lab.wait_for(lambda: "unifabric_rdma_" not in host.endpoint.page(), "none")


def test_a_counter_that_hangs_delays_neither_a_link_nor_a_scrape(lab, cluster):
    site = Site(lab, cluster)
    host = site.node("gpu-1")
    nic = host.roce("ens1")
    nic.plug()
    host.sysfs.set_counters("mlx5_0", {"symbol_error": 0})
    counter = host.sysfs.rdma("mlx5_0") / "ports/1/counters/port_xmit_data"
    os.mkfifo(counter)
    host.lldpd.start()
    host.start_hook(cluster, QUICK)

    def open_once_read():
        try:
            return open(os.open(counter, os.O_WRONLY | os.O_NONBLOCK), "w")
        except OSError:
            return None

    with lab.wait_for(open_once_read, "the hook to read the counter"):
        host.sysfs.set_counters("mlx5_0", {"port_xmit_data": 10})
        lab.expect(values, [1], host, "nic_up")
        nic.pull()
        lab.expect(lambda: site.status(host)["computeNics"][0]["state"], "down")
        lab.expect(values, [0], host, "nic_up")
        assert not values(host, "nic_sample_timestamp_seconds")
    lab.expect(values, [40], host, "rdma_transmit_bytes_total")


def test_the_tree_of_a_real_host(lab, cluster, corpus):
    host = Site(lab, cluster).node("gpu-1")
    host.start_hook(cluster, {"sysfsRoot": corpus / "sysfs/h100-host"})
    lab.expect(lambda: len(values(host, "rdma_receive_bytes_total")), 9)
    check_metrics(lab, host.endpoint.page())


def test_missing_rights_to_modules_are_told_once(lab, cluster):
    host = Site(lab, cluster).node("gpu-1")
    host.roce("ens1").plug()
    config = host.write_config(
        cluster, {"metrics": {"interval": "1s", "cableInterval": "1s"}}
    )
    argv = [
        "setpriv",
        "--bounding-set=-net_admin",
        lab.product.hook,
        "--config",
        config,
    ]
    hook = host.namespace.spawn("hook", argv, product=True)
    hook.wait_for_log("CAP_NET_ADMIN")
    times = set()

    def samples():
        times.update(values(host, "nic_sample_timestamp_seconds"))
        return len(times)

    lab.wait_for(lambda: samples() >= 3, "two more samples")
    assert hook.log().count("CAP_NET_ADMIN") == 1
