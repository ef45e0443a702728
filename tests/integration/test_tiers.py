"""The leader's tiers and tier labels, from OpenSM on a simulated subnet."""

from promises import outcome
from subnets import Site
from unifabric_lab import HEALTHY_LABEL, FatTree

TIER_LABELS = [f"unifabric.io/tier-{tier}" for tier in (1, 2, 3)]


def two_pods(**options):
    return FatTree(8, rails=2, hosts_per_leaf=2, pods=2, spines=2, cores=2, **options)


def tiers_of_switches(cluster):
    statuses = cluster.statuses("switchendpoints").values()
    return {status["name"]: status.get("tier") for status in statuses}


def tier_labels(cluster):
    return {
        node["metadata"]["name"]: [labels[key] for key in TIER_LABELS]
        for node in cluster.list("nodes")
        if TIER_LABELS[0] in (labels := node["metadata"].get("labels", {}))
    }


def start(lab, cluster, tree, config=None):
    site = Site(lab, cluster, tree, tree.hosts)
    opensm = site.opensm(config)
    site.expect(tiers_of_switches, tree.tiers, cluster)
    lab.wait_for(lambda: outcome(cluster), "every verdict")
    return site, opensm


def test_labels_are_a_tree_that_outlasts_faults(lab, cluster):
    tree = two_pods()
    first_labels = cluster.watch("nodes")
    site, opensm = start(lab, cluster, tree)
    labels = tier_labels(cluster)

    domains = [{path[tier] for path in labels.values()} for tier in range(3)]
    assert list(map(len, domains)) == [4, 2, 1]
    assert len(set.union(*domains)) == 7
    assert len({(u.pod, labels[h][1]) for u in tree.units for h in u.hosts}) == 2
    for host, status in cluster.statuses("fabricnodes").items():
        assert status["tiers"] == labels[host]
        assert status["group"] == labels[host][0]

    def last_state(name):
        statuses = cluster.statuses("switchendpoints").values()
        status = next(each for each in statuses if each["name"] == name)
        return status["ports"]["details"][-1]["status"]

    site.ib.pull(tree.cabled("leaf-001")[-1])
    site.expect(last_state, "down", "leaf-001")
    site.ib.kill("spine-003")
    site.expect(last_state, "down", "spine-003")
    site.ib.pull("gpu-0008 mlx5_1")
    site.expect(lambda: cluster.labels("gpu-0008")[HEALTHY_LABEL], "false")
    assert tiers_of_switches(cluster) == tree.tiers

    cluster.delete_all("switchendpoints")
    site.expect(tiers_of_switches, tree.tiers, cluster)

    # From the first write on, no Node has had other tier labels or only some of them.
    for event in first_labels.events():
        found = [event.labels.get(key) for key in TIER_LABELS]
        assert found == labels[event.name] or HEALTHY_LABEL not in event.labels


def test_what_an_earlier_version_stored_gets_its_tiers(lab, cluster):
    tree = two_pods()
    site, opensm = start(lab, cluster, tree)
    before = outcome(cluster)
    opensm.stop()
    for host in tree.hosts:
        cluster.patch(
            "nodes", host, {"metadata": {"labels": dict.fromkeys(TIER_LABELS)}}
        )
        cluster.patch("fabricnodes", f"{host}/status", {"status": {"tiers": None}})
    for name in cluster.names("switchendpoints"):
        cluster.patch("switchendpoints", f"{name}/status", {"status": {"tier": None}})

    opensm.start()
    site.expect(tiers_of_switches, tree.tiers, cluster)
    site.expect(outcome, before, cluster)


def test_a_storage_fabric_gets_tiers_and_no_labels(lab, cluster):
    config = {"rdmaNeighbor": {"storageRdmaNicFilter": "fabric=ib0"}}
    start(lab, cluster, two_pods(), config)
    assert not tier_labels(cluster) and not cluster.label_values(HEALTHY_LABEL)
    assert not any("tiers" in each for each in cluster.statuses("fabricnodes").values())
