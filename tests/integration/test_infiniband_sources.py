"""The plugin beside other sources: a second subnet, a hook, and the CLI."""

from subnets import QUICK, Site
from unifabric_lab import FACTORY_ADAPTER, Ethernet, Topology, group_name

HOST = "gpu-01.example.com"


def test_three_sources_share_one_fabric_node(lab, cluster):
    ethernet = Ethernet(lab)
    compute, second = Topology(), Topology(subnet=1)
    compute.cable(compute.switch("leaf-a").name, compute.switch("leaf-b").name)
    adapters = compute.host("gpu-01", ["leaf-a", "leaf-b"])
    adapters[1].description = FACTORY_ADAPTER
    second.host("gpu-01", [second.switch("store-1").name], first_device=4)
    host = ethernet.host(HOST)
    roce = host.roce("ens9", ethernet.switch("STORE-2"), device="mlx5_9")
    host.infiniband("mlx5_0", adapters[0], ipoib="ibs0", address="10.7.0.1/16")
    host.infiniband("mlx5_1", adapters[1], ipoib="ibs1")
    host["ibs1"].set_up(False)

    filters = {"rdmaNeighbor": {"storageRdmaNicFilter": "interface=ens*;fabric=ib1"}}
    site, storage = Site(lab, cluster, compute), Site(lab, cluster, second)
    site.opensm(filters)
    storage.opensm({**filters, "infiniband": {"fabric": "ib1"}})
    site.expect(site.nics, ["ib0 mlx5_0 up leaf-a"], "gpu-01")
    site.expect(site.nics, ["ib1 mlx5_4 up store-1"], "gpu-01", "storageNics")
    site.expect(site.unresolved, 1)

    # The hook's FabricNode takes over, and its claim names the second adapter.
    cluster.add_node(HOST)
    host.start_hook(cluster, {**QUICK, **filters})
    rails = ["ib0 mlx5_0 up leaf-a", "ib0 mlx5_1 up leaf-b"]
    stores = ["ethernet ens9 up STORE-2", "ib1 mlx5_4 up store-1"]
    site.expect(site.nics, rails, HOST)
    site.expect(site.nics, stores, HOST, "storageNics")
    site.expect(site.hosts, [HOST])
    site.expect(site.unresolved, 0)

    # Its group may have been founded on one leaf, and then keeps that name.
    def leaves():
        return site.status("scaleoutleafgroups", site.labels()[HOST])["switches"]

    site.expect(leaves, ["leaf-a", "leaf-b"])

    def rdma_healthy():
        return site.status("fabricnodes", HOST)["rdmaHealthy"]

    site.expect(rdma_healthy, True)
    nics = site.status("fabricnodes", HOST)["computeNics"]
    assert {nic["name"]: nic["ipv4"] for nic in nics}["mlx5_0"] == "10.7.0.1/16"

    nodes = cluster.watch("nodes")
    roce.pull()
    storage.ib.describe("store-1", "store-one")
    stores = ["ethernet ens9 down STORE-2", "ib1 mlx5_4 up store-one"]
    site.expect(site.nics, stores, HOST, "storageNics")
    site.expect(rdma_healthy, False)
    assert site.nics(HOST) == rails
    assert not nodes.events()


def test_a_second_subnet_needs_its_own_name(lab, cluster):
    sites = []
    for number in 0, 1:
        topology = Topology(subnet=number)
        topology.host(f"gpu-{number}", [topology.switch("leaf").name])
        sites.append(Site(lab, cluster, topology))
    first = sites[0].opensm()
    sites[0].expect(sites[0].held, None)
    first.stop()

    sites[1].opensm().process.wait_for_log("infiniband.fabric")
    assert sites[1].hosts() == ["gpu-0"]
    assert sites[0].nics("gpu-0") == ["ib0 mlx5_0 up leaf"]


def test_a_real_fabric_gives_the_same_groups_every_way(lab, cluster, corpus):
    scan = corpus / "ibnetdiscover" / "ndr-rail-bringup.txt"
    items = lab.cli("groups", "--from", scan, "-o", "json").json()["items"]
    groups = {
        item["metadata"]["name"]: [node["name"] for node in item["status"]["nodes"]]
        for item in items
    }
    assert len(groups) == 8

    site = Site(lab, cluster, scan)
    opensm = site.opensm()
    site.expect(site.groups, groups)
    site.expect(site.unresolved, 74)
    counts = site.counts()
    opensm.stop()

    cluster.reset()
    site.ib.cli("import", "--scan", "--config", site.ib.write_config(cluster))
    assert site.groups() == groups
    assert site.counts() == counts


def test_an_ipoib_interface_that_loses_its_address_takes_no_label(lab, cluster):
    topology = Topology()
    (adapter,) = topology.host("gpu-01", [topology.switch("leaf").name])
    host = Ethernet(lab).host("gpu-01", lldpd=False)
    host.infiniband("mlx5_0", adapter, ipoib="ibs0", address="10.7.0.1/16")
    site = Site(lab, cluster, topology, ["gpu-01"])
    opensm = site.opensm({"rdmaNeighbor": {"gpuRdmaNicFilter": "cidr=10.7.0.0/16"}})
    host.start_hook(cluster, {})
    site.expect(site.labels, {"gpu-01": group_name(["leaf"])})

    nodes = cluster.watch("nodes")
    host["ibs0"].remove_address("10.7.0.1/16")
    site.expect(
        lambda: "addresses" in site.status("fabricnodes", "gpu-01")["adapters"][0],
        False,
    )
    site.ib.describe("leaf", "renamed")
    opensm.sweep()
    site.expect(site.nics, ["ib0 mlx5_0 up renamed"], "gpu-01")
    assert not nodes.events()


def test_an_adapter_that_does_not_answer_holds_back_no_other_host(lab, cluster):
    topology, port_info = Topology(), 0x15
    leaf, hosts = topology.switch("leaf").name, ["gpu-1", "gpu-2", "gpu-3"]
    for host in hosts:
        topology.host(host, [leaf])
    site = Site(lab, cluster, topology, hosts)
    opensm = site.opensm()
    site.expect(lambda: sorted(site.labels()), hosts)

    site.ib.drop_mads("gpu-1 mlx5_0", attribute=port_info)
    opensm.sweep()
    site.ib.pull("gpu-3 mlx5_0")
    site.expect(
        lambda: site.status("fabrics", "ib0")["findings"][0]["check"], "mute-adapter"
    )
    site.expect(lambda: sorted(site.labels()), hosts[:2])
    site.expect(site.held, None)
