"""From OpenSM on a simulated subnet to groups and labels."""

from subnets import Site
from unifabric_lab import (
    FACTORY_ADAPTER,
    HEALTHY_LABEL,
    FatTree,
    group_name,
    guid_text,
)


def small_tree():
    """gpu-0001 to 3 on leaf-001 and 2, and gpu-0004 on leaf-003 and 4."""
    return FatTree(hosts=4, rails=2, hosts_per_leaf=3, spines=1, radix=16)


def test_rails_give_groups_and_a_pulled_cable_costs_one_label(lab, cluster):
    tree = FatTree(hosts=64, rails=8)
    site = Site(lab, cluster, tree, tree.hosts)
    labels = tree.labels()
    group = labels["gpu-0005"]
    site.opensm()
    site.expect(site.labels, labels)
    site.expect(site.groups, {group_name(u.leaves): u.hosts for u in tree.units})
    counts = {
        "switches": len(tree.tiers),
        "adapters": 512,
        "routers": 0,
        "links": len(tree.peers) // 2,
        "hostAdapters": 512,
        "aggregationNodes": 0,
        "unresolvedAdapters": 0,
    }
    site.expect(site.counts, counts)
    leaf = f"ib-{tree['leaf-004'].guid:016x}"
    assert site.status("switchendpoints", leaf)["ports"]["details"][4] == {
        "name": "5",
        "status": "up",
        "width": "4x",
        "speed": "HDR",
        "neighbor": {
            "sysName": "gpu-0005",
            "portName": "mlx5_3",
            "portID": guid_text(tree["gpu-0005 mlx5_3"].port_guid()),
            "id": guid_text(tree["gpu-0005 mlx5_3"].guid),
            "kind": "host",
        },
    }

    nodes = cluster.watch("nodes")
    site.ib.pull("gpu-0005 mlx5_3")
    site.expect(site.labels, {h: g for h, g in labels.items() if h != "gpu-0005"})
    site.expect(site.ready, "LinkDown", "gpu-0005")
    site.expect(lambda: site.status("scaleoutleafgroups", group)["healthyNodes"], 31)
    assert cluster.labels("gpu-0005")[HEALTHY_LABEL] == "false"
    assert "ib0 mlx5_3 down leaf-004" in site.nics("gpu-0005")
    assert "gpu-0005" in site.groups()[group]

    site.ib.plug("gpu-0005 mlx5_3")
    site.expect(site.labels, labels)
    assert nodes.names() == {"gpu-0005"}


def test_switches_with_one_factory_description_stay_apart(lab, cluster):
    tree = FatTree(hosts=64, rails=8, factory_descriptions=True)
    site = Site(lab, cluster, tree, tree.hosts)
    site.opensm()
    site.expect(site.labels, tree.labels(lambda leaf: guid_text(tree[leaf].guid)))


def test_recabling_and_replacing(lab, cluster):
    tree = small_tree()
    card = tree.adapter("card", "gpu-0002 mlx5_1")
    tree.cable(tree.switch("leaf-new").name, "spine-001")
    site = Site(lab, cluster, tree, tree.hosts)
    group = tree.labels()["gpu-0001"]
    together = dict.fromkeys(tree.hosts, group)
    site.opensm()
    site.expect(site.labels, tree.labels())

    site.ib.move("gpu-0004 mlx5_0", "leaf-001")
    site.ib.move("gpu-0004 mlx5_1", "leaf-002")
    site.expect(site.labels, together)
    site.expect(site.groups, {group: tree.hosts})

    site.ib.pull("gpu-0002 mlx5_1")
    site.expect(site.ready, "LinkDown", "gpu-0002")
    site.ib.plug("card", tree.peers["gpu-0002 mlx5_1", 1])
    site.expect(site.labels, together)
    nics = site.status("fabricnodes", "gpu-0002")["computeNics"]
    assert [nic["guid"] for nic in nics][1:] == [guid_text(card.port_guid())]

    groups = cluster.watch("scaleoutleafgroups")
    site.ib.kill("leaf-002")
    site.expect(site.labels, {})
    for done, host in enumerate(tree.hosts, 1):
        site.ib.plug("card" if host == "gpu-0002" else f"{host} mlx5_1", "leaf-new")
        site.expect(site.labels, dict.fromkeys(tree.hosts[:done], group))
    site.expect(
        lambda: site.status("scaleoutleafgroups", group)["switches"],
        ["leaf-001", "leaf-new"],
    )
    assert groups.names() == {group}

    dead = f"ib-{tree['leaf-002'].guid:016x}"
    assert site.condition("switchendpoints", dead, "Connected")["status"] == "False"
    lab.cli("forget", "leaf-002", "--kubeconfig", cluster.operator)
    site.expect(cluster.exists, False, "switchendpoints", dead)


def test_descriptions_and_maps(lab, cluster):
    tree = small_tree()
    for adapter in "gpu-0003 mlx5_0", "gpu-0003 mlx5_1", "gpu-0004 mlx5_0":
        tree[adapter].description = FACTORY_ADAPTER
    site = Site(lab, cluster, tree)
    names = lab.write("names.map", f'{tree["leaf-001"].guid:#x} "row 1"\n')
    hosts = lab.write("hosts.map", "")
    opensm = site.opensm({"infiniband": {"hostMap": hosts}}, node_name_map_name=names)
    site.expect(site.unresolved, 3)
    listed = site.status("fabrics", "ib0")["unresolved"]
    assert ("row 1", "3") in [(each["switch"], each["port"]) for each in listed]
    sweeps = opensm.sweeps

    for rail in 0, 1:
        site.ib.describe(f"gpu-0003 mlx5_{rail}", f"gpu-0003 HCA-{rail}", trap=False)
        site.ib.describe(f"gpu-0001 mlx5_{rail}", f"Renamed mlx5_{rail}")
    site.expect(site.hosts, ["gpu-0002", "gpu-0003", "gpu-0004", "renamed"])
    site.expect(site.nics, ["ib0 HCA-0 up row 1", "ib0 HCA-1 up leaf-002"], "gpu-0003")
    assert opensm.sweeps == sweeps

    lab.write("hosts.map", f"{tree['gpu-0004 mlx5_0'].guid:#x} gpu-0004 mlx5_0\n")
    site.expect(site.unresolved, 0)

    # A host that reboots comes back with the text of its firmware, and then
    # sets its own.
    site.ib.pull("gpu-0002 mlx5_0")
    site.expect(site.ready, "LinkDown", "gpu-0002")
    site.ib.describe("gpu-0002 mlx5_0", FACTORY_ADAPTER, trap=False)
    site.ib.plug("gpu-0002 mlx5_0")
    site.expect(lambda: site.nics("gpu-0002")[0], "ib0 mlx5_0 up row 1")
    site.ib.describe("gpu-0002 mlx5_0", "gpu-0002 ibp1s0", trap=False)
    site.expect(lambda: site.nics("gpu-0002")[0], "ib0 ibp1s0 up row 1")


def test_hostile_descriptions_block_nothing(lab, cluster):
    hostile = b'"},\\/\x1b[2J\x7f\xff\xc2\x85\xc2\x9f\xef\xbf\xbe\xed\xa0\x80'
    clean = '"},\\/ [2J ?  ????'
    site = Site(lab, cluster, small_tree(), nodes=["gpu-0001"])
    site.ib.describe("leaf-001", b"MF0;\n" + hostile + b" :MQM9700/U1", trap=False)
    site.ib.describe("gpu-0001 mlx5_1", b"gpu-0001 " + hostile, trap=False)
    site.ib.describe("gpu-0004 mlx5_0", hostile, trap=False)
    opensm = site.opensm()

    site.expect(lambda: list(site.labels()), ["gpu-0001"])
    site.expect(site.unresolved, 1)
    assert f"ib0 mlx5_0 up {clean}" in site.nics("gpu-0001")
    assert site.status("fabrics", "ib0")["unresolved"][0]["description"] == clean
    for command in "nodes", "groups", "switches", "fabrics":
        shown = lab.cli(command, "-o", "wide", "--kubeconfig", cluster.operator)
        assert (shown.stdout + shown.stderr).replace("\n", "").isprintable()
    assert "does not show it" not in opensm.log()


def test_lost_sight_is_held_until_it_is_accepted(lab, cluster):
    tree = small_tree()
    site = Site(lab, cluster, tree, tree.hosts)
    labels = tree.labels()
    site.opensm(at="gpu-0001 mlx5_0")
    site.expect(site.labels, labels)
    site.expect(site.held, None)
    nodes = cluster.watch("nodes")

    site.ib.pull("gpu-0001 mlx5_0")
    site.expect(site.held, "NoLinks")
    site.ib.plug("gpu-0001 mlx5_0")
    site.expect(site.held, None)

    cabled = tree.cabled("leaf-001")
    site.ib.pull(*(end for end in cabled if tree.peers[end][0] == "spine-001"))
    site.expect(site.held, "SwitchesVanished")
    assert site.nics("gpu-0004") == ["ib0 mlx5_0 up leaf-003", "ib0 mlx5_1 up leaf-004"]
    assert not nodes.events()

    lab.cli("accept", "ib0", "--kubeconfig", cluster.operator)
    site.expect(site.held, None)
    site.expect(site.labels, {})


def test_only_the_master_publishes(lab, cluster):
    tree = small_tree()
    site = Site(lab, cluster, tree, tree.hosts)
    master = site.ib.opensm(at="gpu-0001 mlx5_0", priority=5)
    audit = cluster.audit()
    standby = site.opensm(at="gpu-0002 mlx5_0", priority=1, polling_retry_number=1)
    assert standby.state == "STANDBY"
    lab.wait_for(lambda: cluster.exists("leases", "unifabric-leader"), "a leader")
    assert cluster.names("leases") == ["unifabric-leader"]
    assert not audit.writes()

    master.stop()
    site.expect(site.labels, tree.labels())
    assert standby.state == "MASTER"


def test_a_restart_and_a_sweep_write_nothing(lab, cluster):
    tree = small_tree()
    site = Site(lab, cluster, tree, tree.hosts)
    opensm = site.opensm()
    site.expect(site.labels, tree.labels())
    site.ib.pull("gpu-0002 mlx5_1")
    group = tree.labels()["gpu-0002"]
    site.expect(lambda: site.status("scaleoutleafgroups", group)["healthyNodes"], 2)
    site.expect(site.ready, "LinkDown", "gpu-0002")
    site.expect(lambda: site.counts()["adapters"], 7)
    site.expect(lambda: site.condition("fabrics", "ib0", "Stale")["status"], "False")
    site.expect(lambda: site.status("fabrics", "ib0")["endpoint"], opensm.url)
    fabric = site.status("fabrics", "ib0")

    assert opensm.stop() == 0
    audit = cluster.audit()
    opensm.start()
    opensm.sweep()

    # What these two set off comes after all that the restart did.
    cluster.delete("scaleoutleafgroups", tree.labels()["gpu-0004"])
    cluster.delete("switchendpoints", f"ib-{tree['spine-001'].guid:016x}")
    site.expect(lambda: len(site.groups()), 2)
    site.expect(lambda: len(cluster.statuses("switchendpoints")), 5)
    assert {write.name for write in audit.writes()} <= {
        "ib0",
        tree.labels()["gpu-0004"],
        f"ib-{tree['spine-001'].guid:016x}",
    }
    after = site.status("fabrics", "ib0")
    assert after == {**fabric, "publisher": after["publisher"]}


def test_a_bad_config_leaves_opensm_running(lab, cluster):
    tree = small_tree()
    site = Site(lab, cluster, tree, tree.hosts)
    good = site.ib.write_config(cluster).read_text()
    config = lab.write("site.yaml", "infiniband:\n  fabrik: ib0\n")
    opensm = site.ib.opensm(config=config)
    opensm.process.wait_for_log(f"{config}:2:")
    opensm.sweep()
    assert site.hosts() == []

    lab.write("site.yaml", good)
    site.expect(site.labels, tree.labels())
    lab.write("site.yaml", "\n\nhealth: {forgetAfter: soon}\n")
    opensm.process.wait_for_log(f"{config}:3:")
    site.ib.pull("gpu-0004 mlx5_0")
    site.expect(site.ready, "LinkDown", "gpu-0004")
    assert opensm.log().count(f"{config}:2:") == 1
    assert opensm.stop() == 0


def test_the_plugin_exports_one_symbol(lab):
    symbols = lab.run(["nm", "--dynamic", "--defined-only", lab.product.plugin])
    assert symbols.stdout.split()[2::3] == ["osm_event_plugin"]
