"""Who is told to probe whom. The probes themselves run in test_guest.py."""

import resource

import pytest
import yaml
from roce import LEADER, Site, switch_frame

from unifabric_lab.endpoint import series

from unifabric_lab import ApiError

ON = {"latencyProbe": {"enabled": True}}
NOT_RUNNING = "the latency probe is not running"


def test_the_leader_names_peers_while_the_probe_is_on(lab, cluster):
    crd = yaml.safe_load((lab.product.crds / "fabricnodes.yaml").read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    for field in "latencyProbe", "latencyPeers":
        del schema["properties"]["status"]["properties"][field]
    cluster.install_crds(lab.write("old.yaml", yaml.safe_dump(crd)))

    site = Site(lab, cluster)
    a, b, c = hosts = [site.node(name) for name in "abc"]
    for number, host in enumerate(hosts, 1):
        host.roce("ens1", address=f"10.9.0.{number}/24").plug()
    site.start()
    for host, leaf in zip(hosts, [1, 1, 2], strict=True):
        host["ens1"].announce(switch_frame(leaf, f"Ethernet-{host.name}"))
    lab.expect(lambda: sorted(site.groups().values()), [["a", "b"], ["c"]])
    assert "latency" not in a.endpoint.page()

    def peers():
        return {
            host.name: {
                (each["name"], each["address"], each.get("sameGroup", False))
                for each in site.status(host).get("latencyPeers", [])
            }
            for host in hosts
        }

    # So that the probe cannot run even on a machine that has RDMA.
    for host in hosts:
        resource.prlimit(host.hook.pid, resource.RLIMIT_MEMLOCK, (0, 0))
        host.write_config(cluster, ON | LEADER if host is a else ON)

    # The old CRD refuses the field, and labels go on.
    c.hook.wait_for_log("latencyProbe")
    c["ens1"].pull()
    lab.expect(lambda: set(cluster.label_values()), {"a", "b"})
    cluster.install_crds()

    to_c = ("c", "10.9.0.3", False)
    lab.expect(
        peers,
        {
            "a": {("b", "10.9.0.2", True), to_c},
            "b": {("a", "10.9.0.1", True), to_c},
            "c": {("a", "10.9.0.1", False), ("b", "10.9.0.2", False)},
        },
    )
    with pytest.raises(ApiError, match=r"403 .*the leader's fields"):
        patch = {"status": {"latencyPeers": None}}
        cluster.client("hook", "b").patch("fabricnodes", "b/status", patch)

    def exported():
        found = series(b.endpoint.page(), "rdma_latency_seconds_count")
        return {labels["peer"]: labels["peer_group"] for labels, _ in found}

    lab.expect(exported, {"a": "same", "c": "other"})
    b.hook.wait_for_log(NOT_RUNNING)
    lab.expect(lambda: series(b.endpoint.page(), "rdma_latency_probe_up"), [({}, 0)])
    assert b.hook.log().count(NOT_RUNNING) == 1

    c.write_config(cluster)
    lab.expect(exported, {"a": "same"})
    lab.expect(lambda: [key for key in site.status(c) if "latency" in key], [])
