"""The hook's /healthz, /readyz and /metrics."""

import signal
import socket

import pytest
from roce import LEADER, Site, switch_frame

from unifabric_lab import Endpoint
from unifabric_lab.host import METRICS_PORT
from unifabric_lab.lab import merged

NO_ANSWER = None, ""


def get(host, path, address="127.0.0.1", port=METRICS_PORT):
    """Return the status and the body."""
    return Endpoint(port, host.namespace, address).fetch(path)


def sample(host, series):
    lines = get(host, "/metrics")[1].splitlines()
    samples = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return int(samples[f"unifabric_{series}"])


@pytest.fixture
def host(lab, cluster):
    host = Site(lab, cluster).node("gpu-1")
    host.roce("ens1", address="10.9.0.1/24").plug()
    host.lldpd.start()
    return host


def test_it_tells_of_nics_lldpd_and_each_cluster(lab, cluster, host):
    # Nothing listens on this port in the host's namespace.
    dead = cluster.write_kubeconfig(cluster={"server": "https://127.0.0.1:1"})
    clusters = [
        {"name": "east", "kubeconfig": cluster.identity("leader", host.name)},
        {"name": "west", "kubeconfig": dead},
    ]
    config = {
        "kubernetes": None,
        "clusters": clusters,
        "rdmaNeighbor": {"storageRdmaNicFilter": "cidr=10.9.0.0/16"},
    }
    host.start_hook(cluster, merged(LEADER, config))
    host["ens1"].announce(switch_frame(1, name='leaf "1" \\'))
    nic = (
        'nic_up{nic="ens1",rdma_device="mlx5_0",role="storage",'
        r'switch="leaf \"1\" \\",switch_port="Ethernet0"}'
    )
    east, west = '{cluster_name="east"}', '{cluster_name="west"}'
    for series, value in {
        nic: 1,
        "lldpd_readable": 1,
        f"cluster_ready{east}": 1,
        f"cluster_reachable{east}": 1,
        f"cluster_reachable{west}": 0,
        f"cluster_leading{east}": 1,
        f"cluster_leading{west}": 0,
        f"cluster_pending_writes{east}": 0,
    }.items():
        lab.expect(sample, value, host, series)
    for series in f"cluster_writes_total{east}", f"cluster_request_errors_total{west}":
        lab.wait_for(lambda: sample(host, series), f"{series} to count")
    lab.wait_for(lambda: "127.0.0.1" in get(host, "/readyz")[1], "the cause")
    status, lines = get(host, "/readyz")
    assert status == 200 and lines.startswith("cluster east: published\ncluster west: ")
    assert cluster.get("fabricnodes", host.name)["status"]["storageNics"]
    (log,) = host.endpoint.api("log?level=warning&text=127.0.0.1:1")
    assert log["daemon"] == "unifabric-lldpd-hook on gpu-1"
    assert log["lines"][0]["text"] in host.hook.log()
    assert host.endpoint.api("log?of=opensm") == []

    host["ens1"].pull()
    lab.expect(sample, 0, host, nic)
    host.lldpd.kill()
    lab.expect(sample, 0, host, "lldpd_readable")

    host.write_config(cluster, {**config, "clusters": clusters[1:]})
    host.hook.signal(signal.SIGHUP)
    lab.wait_for(lambda: get(host, "/readyz")[1].startswith("cluster west"), "a reload")
    assert get(host, "/readyz")[0] == 503
    assert get(host, "/healthz") == (200, "ok\n")


def test_it_waits_for_its_port_and_follows_the_config(lab, cluster, host):
    def reload(**config):
        host.write_config(cluster, config)
        host.hook.signal(signal.SIGHUP)

    published = 200, "cluster default: published\n"
    taken = f"cannot serve HTTP on port {METRICS_PORT} of every address: Address"
    with host.namespace.call(lambda: socket.create_server(("127.0.0.1", METRICS_PORT))):
        host.start_hook(cluster, {"metrics": {"address": ""}})
        host.hook.wait_for_log(taken)
        lab.wait_for(lambda: cluster.get("fabricnodes", host.name)["status"], "NICs")
    lab.expect(get, published, host, "/readyz")
    assert get(host, "/readyz", "::1") == published
    assert host.hook.log().count(taken) == 1

    reload(metrics={"port": 5030, "address": "::1"}, rdmaNeighbor={"enabled": False})
    idle = 200, "nothing to publish: rdmaNeighbor.enabled is false\n"
    lab.expect(get, idle, host, "/readyz", "::1", 5030)
    assert get(host, "/readyz", port=5030) == get(host, "/readyz") == NO_ANSWER

    reload(metrics={"port": 0})
    lab.expect(get, NO_ANSWER, host, "/readyz", "::1", 5030)
