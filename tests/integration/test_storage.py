"""Storage hosts, several clusters, and what is compared across Ceph's servers."""

import signal

import pytest
import yaml
from roce import LEADER, Site, switch_frame
from test_roce_hook import lldpd_settings

from unifabric_lab import Endpoint, Cluster, FatTree, InfiniBand, group_name
from unifabric_lab.lab import merged

STORAGE = {"inStorageNode": True}
FSID = "5c2f0e1a-7b1d-4c55-9a40-0d6e3f8b2a17"


class Storage(Site):
    def wired(self, name, leaf=1, **nic):
        """Return a host that is no Node, and whose NIC ens1 hears a leaf."""
        host = self.host(name, lldpd=False)
        host.roce("ens1", **nic).plug()
        host["ens1"].announce(switch_frame(leaf, name))
        host.lldpd.start()
        return host

    def kinds(self, host):
        return {each["type"] for each in self.status(host)["conditions"]}

    def expect_ordinary(self, host):
        self.expect(self.kinds, {"Ready", "Stale"}, host)
        self.expect_reason(host, "Ready", "Healthy")

    def reload(self, host, config):
        host.write_config(self.cluster, config)
        host.hook.signal(signal.SIGHUP)

    def cli(self, *arguments, **options):
        kubeconfig = self.cluster.operator
        return self.lab.cli(*arguments, "--kubeconfig", kubeconfig, **options)


@pytest.fixture
def site(lab, cluster):
    return Storage(lab, cluster)


def set_up_ceph(host, device, more=""):
    (host.root / "var/lib/ceph/osd/ceph-0").mkdir(parents=True, exist_ok=True)
    (host.root / "etc/ceph").mkdir(parents=True, exist_ok=True)
    (host.root / "etc/ceph/ceph.conf").write_text(
        f"[global]\nfsid = {FSID}\nms_type = async+ucx\n"
        f"ms_async_ucx_device = {device}:1\n{more}"
    )


def test_a_storage_host_from_set_up_to_retirement(site, lab, cluster):
    site.wired("admin").start_hook(cluster, LEADER)
    host = site.wired("store-1", 2, address="10.9.0.1/24")
    host.roce("ens2", address="10.8.0.1/24")
    untouched = lldpd_settings(host)
    section = {"rdmaNeighbor": {"storageRdmaNicFilter": "cidr=10.9.0.0/16"}}
    host.start_hook(cluster, {**STORAGE, "features": section})
    site.expect_ordinary(host)
    status = site.status(host)
    assert list(site.nics(host, "storageNics")) == ["ens1"] and status["rdmaHealthy"]
    assert not status["computeNics"]
    assert not {"group", "nodeName", "ceph"} & set(status)
    assert lldpd_settings(host) == untouched
    row = site.cli("nodes", "store-1").stdout.splitlines()[1]
    assert row.split() == ["store-1", "Healthy", "-", "0", "1", "0"]

    cluster.add_node("store-1.example")
    site.expect_reason(host, "NameClash", "NamedLikeNode")
    assert "findings on store-1" in site.cli("nodes").stderr
    assert "another nodeName" in site.cli("nodes", "-o", "wide").stdout
    assert not any("unifabric" in key for key in cluster.labels("store-1.example"))
    cluster.delete("nodes", "store-1.example")
    site.expect_ordinary(host)

    site.cli("forget", "store-1", status=1)
    lab.wait_for(lambda: cluster.get("leases", "unifabric-host-store-1"), "a heartbeat")
    host.hook.stop()
    brief = {"spec": {"leaseDurationSeconds": 1}}
    cluster.patch("leases", "unifabric-host-store-1", brief)
    site.expect_reason(host, "Stale", "SourceSilent")
    site.cli("forget", "store-1")
    site.expect(lambda: cluster.exists("fabricnodes", "store-1"), False)


def test_a_node_with_a_hook_keeps_its_name(site, cluster):
    site.wired("admin", 3).start_hook(cluster, LEADER)
    cluster.add_node("gpu-1")
    node, store = site.wired("gpu-1"), site.wired("store-1", 2)
    store.roce("ens2").plug()
    store["ens2"].announce(switch_frame(4))
    namesake = {**STORAGE, "nodeName": "gpu-1"}
    store.start_hook(cluster, namesake)
    site.expect_reason(node, "NameClash", "NamedLikeNode")
    node.start_hook(cluster)
    site.expect_reason(node, "NameClash", "StorageHostWaiting")
    site.expect_labels({"gpu-1": group_name(["leaf-1"])})
    site.expect_reason(node, "Ready", "Healthy")
    assert site.nics(node, "storageNics") == {}

    nodes = cluster.watch("nodes")
    store.hook.stop()
    site.expect_ordinary(node)
    store.start_hook(cluster, namesake)
    store.hook.wait_for_log("the FabricNode gpu-1 is another machine's")
    site.expect_reason(node, "NameClash", "StorageHostWaiting")
    site.reload(store, STORAGE)
    site.expect_ordinary(store)
    site.expect_ordinary(node)
    assert nodes.names() == set()


def test_storage_hosts_on_infiniband(site, lab, cluster):
    """One was first to have a Node's name, and the other is a host of the subnet."""
    tree = FatTree(hosts=2, rails=1)
    adapter = tree.host("store-1", [tree.units[0].leaves[0]])[0]
    store = site.host("store-1", lldpd=False)
    store.infiniband("mlx5_0", adapter)
    name = tree.hosts[0]
    namesake = site.wired(name)
    cluster.add_node(name)
    for host in store, namesake:
        host.start_hook(cluster, STORAGE)
        lab.wait_for(lambda: site.status(host)["sources"], "its FabricNode")

    InfiniBand(lab, tree).opensm(cluster)
    site.expect_labels({name: group_name(tree.units[0].leaves)})
    site.expect_reason(namesake, "NameClash", "StorageHostWaiting")
    site.expect(lambda: site.status(namesake)["sources"], [{"name": "ib0"}])
    site.expect_ordinary(store)
    assert list(site.nics(store, "storageNics")) == ["mlx5_0"]
    assert "group" not in site.status(store)

    nodes = cluster.watch("nodes")
    namesake.hook.stop()
    site.expect_ordinary(namesake)
    namesake.start_hook(cluster, STORAGE)
    site.expect_reason(namesake, "NameClash", "StorageHostWaiting")
    assert nodes.names() == set()


def test_ceph_servers_whose_devices_differ(site, lab, cluster):
    crd = yaml.safe_load((lab.product.crds / "fabricnodes.yaml").read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    del schema["properties"]["status"]["properties"]["ceph"]
    cluster.install_crds(lab.write("old.yaml", yaml.safe_dump(crd)))
    good, odd = site.wired("ceph-1"), site.wired("ceph-2", device="rocep1s0")
    set_up_ceph(good, "mlx5_0")
    set_up_ceph(odd, "mlx5_0", "ms-type = async+ucx\n")
    odd.start_hook(cluster, STORAGE)
    odd.hook.wait_for_log("CRD is older than this program: run 'kubectl apply -f ")
    cluster.install_crds()
    good.start_hook(cluster, merged(STORAGE, LEADER))

    site.expect_reason(odd, "CephDevicesDiffer", "NamesDiffer")
    summary = {"fsid": FSID, "devices": ["mlx5_0"], "messenger": "async+ucx"}
    assert site.status(odd)["ceph"] == summary
    assert ("ceph-config", "ms-type") in site.findings(odd)
    wide = site.cli("nodes", "ceph-2", "-o", "wide").stdout
    assert "'rdma dev set rocep1s0 name mlx5_0'" in wide and "ms-type" in wide
    site.expect_reason(odd, "Ready", "Healthy")
    site.expect_ordinary(good)

    # The new leader shows that it has run by judging a pulled cable.
    hosts = cluster.watch("fabricnodes")
    for host, config in (odd, STORAGE), (good, merged(STORAGE, LEADER)):
        host.hook.stop()
        host.start_hook(cluster, config)
        host.hook.wait_for_log("ens1 hears")
    good["ens1"].pull()
    site.expect_reason(good, "Ready", "LinkDown")
    site.expect(hosts.names, {"ceph-1"})

    odd.sysfs.remove_rdma("rocep1s0")
    odd.sysfs.add_roce("mlx5_0", odd["ens1"].pci, odd["ens1"].mac, "ens1")
    set_up_ceph(odd, "mlx5_0")
    odd.hook.signal(signal.SIGHUP)
    site.expect_ordinary(odd)
    site.expect(lambda: ("ceph-config", "ms-type") in site.findings(odd), False)


def test_two_clusters_and_two_hooks(site, lab, cluster):
    west = Cluster(lab)
    west.install_crds()
    host = site.wired("store-1")
    host.reach(west.port)
    clusters = [
        {"name": "west", "kubeconfig": west.identity("storage", host.name)},
        {"name": "east", "kubeconfig": cluster.identity("storage", host.name)},
    ]
    config = {**STORAGE, "kubernetes": None, "clusters": clusters}

    def expect(state, *where, name="store-1"):
        for each in where:
            lab.expect(
                lambda: each.statuses("fabricnodes")[name]["storageNics"][0]["state"],
                state,
            )

    # It starts while one refuses.
    west.apiserver.kill()
    host.start_hook(cluster, config)
    expect("up", cluster)
    west.start_apiserver()
    expect("up", west)

    west.apiserver.pause()
    try:
        host["ens1"].pull()
        expect("down", cluster)
    finally:
        west.apiserver.resume()
    expect("down", west)

    other = {**STORAGE, "nodeName": "second", "metrics": {"port": 5030}}
    path = lab.write_config(merged(host.base_config(west, other), other))
    host.namespace.spawn("second", [lab.product.hook, "--config", path], product=True)
    expect("down", west, name="second")
    host["ens1"].plug()
    expect("up", west, name="second")
    expect("up", west, cluster)
    both = "cluster west: published\ncluster east: published\n"
    lab.expect(host.endpoint.fetch, (200, both), "/readyz")
    lab.expect(lambda: Endpoint(5030, host.namespace).fetch("/readyz")[0], 200)

    # It stops while one hangs, and says goodbye to the other.
    west.apiserver.pause()
    assert host.hook.stop() == 0
    lab.wait_for(
        lambda: "holderIdentity"
        not in cluster.get("leases", "unifabric-host-store-1")["spec"],
        "its heartbeat to be given up",
    )
    west.apiserver.kill()
