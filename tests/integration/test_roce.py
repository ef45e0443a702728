"""From cables to groups and labels, through lldpd and the hook."""

import pytest
from roce import Site, switch_frame

from unifabric_lab import HEALTHY_LABEL, group_name, lldp_frame

GROUP = "409bf491f7136a8a"
LEAVES = ["LEAF01", "LEAF02", "LEAF03", "LEAF04"]
NAMES = ["gpu-01", "gpu-02", "gpu-03", "gpu-04"]
ALL_LABELLED = dict.fromkeys(NAMES, GROUP)
STORAGE = {"storageRdmaNicFilter": "interface=stor*"}


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


@pytest.fixture
def rack(site):
    """Four hosts with a rail to each of four leaves, and one to a storage switch."""
    *leaves, storage = (site.leaf(name) for name in [*LEAVES, "STORAGE"])
    for number, name in enumerate(NAMES, 1):
        host = site.node(name)
        for rail, leaf in enumerate(leaves, 1):
            host.roce(f"ens{rail}", leaf, address=f"172.17.{rail}.{number}/24")
        host.roce("stor0", storage, address=f"172.16.0.{number}/24")
        host["ens1"].add_address(f"fd00:1::{number}/64")
    site.start(**STORAGE)
    site.expect_labels(ALL_LABELLED)
    for host in site.hosts:
        site.expect(lambda: site.status(host)["rdmaHealthy"], True)
    site.expect(lambda: group_status(site)["healthyNodes"], 4)
    return site


def group_status(site):
    return site.cluster.get("scaleoutleafgroups", GROUP)["status"]


def without(name):
    return {other: GROUP for other in NAMES if other != name}


def check_published(rack):
    host, leaves = rack.hosts[2], rack.switches[:4]
    status = rack.status(host)
    assert status["nodeName"] == "gpu-03"
    assert status["group"] == GROUP
    assert status["totalNics"] == 5
    assert status["scaleUp"] == {"scaleUpHealthy": False}
    assert list(rack.nics(host)) == ["ens1", "ens2", "ens3", "ens4"]
    assert rack.nics(host)["ens1"] == {
        "name": "ens1",
        "fabric": "ethernet",
        "rdma": True,
        "state": "up",
        "ipv4": "172.17.1.3/24",
        "ipv6": "fd00:1::3/64",
        "rdmaDevice": "mlx5_0",
        "guid": status["adapters"][0]["nodeGUID"],
        "lldpNeighbor": {
            "hostname": "LEAF01",
            "mac": leaves[0].chassis_id,
            "mgmtIP": leaves[0].management_ip,
            "port": "Ethernet16",
            "description": leaves[0].description,
            "switchID": leaves[0].chassis_id,
        },
    }
    (storage,) = status["storageNics"]
    assert (storage["ipv4"], storage["ipv6"]) == ("172.16.0.3/24", "")
    assert storage["lldpNeighbor"]["hostname"] == "STORAGE"
    assert rack.condition(host, "Ready")["reason"] == "Healthy"
    assert rack.condition(host, "Stale")["status"] == "False"

    assert rack.groups() == {GROUP: NAMES}
    expected = {
        "healthy": True,
        "healthyNodes": 4,
        "totalNodes": 4,
        "nodes": [{"name": name, "healthy": True} for name in NAMES],
        "switches": LEAVES,
        "switchIDs": [leaf.chassis_id for leaf in leaves],
    }
    assert {key: group_status(rack)[key] for key in expected} == expected


def check_pulled_cable(rack):
    host = rack.hosts[1]
    with rack.cluster.watch("nodes") as nodes:
        host["ens3"].pull()
        rack.expect_labels(without("gpu-02"))
        assert rack.cluster.labels("gpu-02")[HEALTHY_LABEL] == "false"
        rack.expect_reason(host, "Ready", "LinkDown")
        assert "LEAF03 port Ethernet8" in rack.condition(host, "Ready")["message"]
        rack.expect(lambda: group_status(rack)["healthyNodes"], 3)
        assert rack.groups() == {GROUP: NAMES}

        host["ens3"].plug()
        rack.expect_labels(ALL_LABELLED)
        assert nodes.names() == {"gpu-02"}


def check_storage_down(rack):
    host = rack.hosts[3]
    with rack.cluster.watch("nodes") as nodes:
        host["stor0"].pull()
        rack.expect(lambda: rack.status(host)["rdmaHealthy"], False)
        assert rack.condition(host, "Ready")["status"] == "True"
        host["stor0"].plug()
        rack.expect(lambda: rack.status(host)["rdmaHealthy"], True)
        assert nodes.names() == set()


def check_lldp_restarts(rack):
    host, leaf = rack.hosts[1], rack.switches[0]
    rack.wait_for_neighbors()
    with rack.cluster.watch("nodes") as nodes:
        leaf.lldpd.stop()
        for each in rack.hosts:
            rack.expect_reason(each, "Stale", "NeighborSilent")
        assert rack.neighbor(host["ens1"])["hostname"] == "LEAF01"
        leaf.lldpd.start()

        host.lldpd.stop()
        rack.expect_reason(host, "Stale", "LldpdUnreadable")
        assert rack.condition(host, "Ready")["status"] == "True"
        host.lldpd.start()
        for each in rack.hosts:
            rack.expect_reason(each, "Stale", "Current")
        assert nodes.names() == set()


def check_dead_leaf_is_replaced(rack):
    groups = rack.cluster.watch("scaleoutleafgroups")
    new = rack.switch("LEAF05")
    for host in rack.hosts:
        host["ens4"].pull()
    rack.expect_labels({})
    for done, host in enumerate(rack.hosts, 1):
        host["ens4"].plug(new)
        rack.expect(lambda: rack.neighbor(host["ens4"])["hostname"], "LEAF05")
        rack.expect_labels(dict.fromkeys(NAMES[:done], GROUP))
    assert group_status(rack)["switches"] == [*LEAVES[:3], "LEAF05"]
    assert groups.names() == {GROUP}


def test_one_rack(rack):
    check_published(rack)
    check_pulled_cable(rack)
    check_storage_down(rack)
    check_lldp_restarts(rack)
    check_dead_leaf_is_replaced(rack)


def test_replacing_a_leaf_that_still_works_keeps_the_name(site):
    old, new, other = (site.leaf(name) for name in ["old", "new", "other"])
    for name in NAMES[:3]:
        host = site.node(name)
        host.roce("ens1", other)
        host.roce("ens2", old)
    site.start()
    labels = dict.fromkeys(NAMES[:3], group_name(["old", "other"]))
    site.expect_labels(labels)

    for host in site.hosts:
        host["ens2"].plug(new)
        site.expect(lambda: site.neighbor(host["ens2"])["hostname"], "new")
    site.expect_labels(labels)
    site.expect(site.groups, {labels["gpu-01"]: NAMES[:3]})


def test_moving_every_cable_moves_the_host(site):
    a, b, c, d = (site.leaf(name) for name in "abcd")
    for name, leaves in ("gpu-01", (a, b)), ("gpu-02", (c, d)):
        host = site.node(name)
        for rail, leaf in enumerate(leaves, 1):
            host.roce(f"ens{rail}", leaf)
    site.start()
    site.expect_labels({"gpu-01": group_name("ab"), "gpu-02": group_name("cd")})

    nodes = site.cluster.watch("nodes")
    for nic in host["ens1"], host["ens2"]:
        nic.pull()
    host["ens1"].plug(a)
    host["ens2"].plug(b)
    site.expect_labels(dict.fromkeys(NAMES[:2], group_name("ab")))
    site.expect(site.groups, {group_name("ab"): NAMES[:2]})
    assert nodes.names() == {"gpu-02"}


def test_switches_are_told_apart_by_chassis_id(site):
    """Two switches called sonic are two, and one with an ID for each port is one."""
    for number, name in enumerate(NAMES, 1):
        nic = site.node(name).roce("ens1")
        nic.plug()
        if number <= 2:
            frame = switch_frame(number, name="sonic", management_ip="240.127.1.1")
        else:
            port, chassis = f"Ethernet1/{number}", f"02:22:00:00:00:{number:02x}"
            frame = lldp_frame(chassis, port, name="nexus", management_ip="192.0.2.1")
        nic.announce(frame)
    site.start()

    site.expect(
        lambda: sorted(site.groups().values()), [["gpu-01"], ["gpu-02"], NAMES[2:]]
    )
    site.expect_labels(
        {host: group for group, hosts in site.groups().items() for host in hosts}
    )
    assert site.cluster.label_values()["gpu-03"] == group_name(["nexus"])


def test_a_deleted_node_takes_its_data_along_and_brings_it_back(site):
    cluster, leaf = site.cluster, site.leaf("leaf")
    for name in NAMES[:2]:
        site.node(name).roce("ens1", leaf)
    site.start()
    group = group_name(["leaf"])
    site.expect_labels(dict.fromkeys(NAMES[:2], group))

    nodes, audit = cluster.watch("nodes"), cluster.audit()
    cluster.delete("nodes", "gpu-02")
    site.expect(site.groups, {group: ["gpu-01"]})
    site.expect(lambda: published_nics(cluster, "gpu-02"), [])
    assert [event.type for event in nodes.events()] == ["DELETED"]
    assert not [each for each in audit.writes() if each.resource == "nodes"]

    cluster.add_node("gpu-02")
    site.expect_labels(dict.fromkeys(NAMES[:2], group))
    assert site.neighbor(site.hosts[1]["ens1"])["hostname"] == "leaf"


def published_nics(cluster, name):
    return cluster.statuses("fabricnodes").get(name, {}).get("computeNics", [])
