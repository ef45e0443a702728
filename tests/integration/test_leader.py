"""What the leader does with what is published, whichever source published it."""

import pytest

from leading import QUICK, Site, without
from promises import TIER_LABELS
from unifabric_lab import GROUP_LABEL, HEALTHY_LABEL, Ethernet, FatTree, format_scan


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


def test_nodes_that_come_and_go(site, cluster):
    late, gone = site.hosts[0], site.hosts[2]
    cluster.create("leases", "unifabric-host-left", spec={"leaseDurationSeconds": 1})
    cluster.add_node("stranger", {GROUP_LABEL: "by-hand"})
    site.labels["stranger"] = "by-hand"
    site.start(nodes=site.hosts[1:])
    site.expect_labels(without(site.labels, late))
    site.expect(site.members, without(site.labels, "stranger"))
    assert "nodeName" not in cluster.get("fabricnodes", late)["status"]

    cluster.add_node(late, {"nvidia.com/gpu.clique": "rack-7.1"})
    site.expect_labels()
    site.expect(
        lambda: cluster.get("fabricnodes", late)["status"]["scaleUp"],
        {"scaleUpHealthy": True, "domain": "rack-7.1"},
    )

    site.expect(cluster.exists, False, "leases", "unifabric-host-left")

    # The host is still cabled, so it stays a member, as one of Slurm's would.
    audit = cluster.audit()
    cluster.delete("nodes", gone)
    site.ib.pull(f"{gone} mlx5_0")
    site.expect(
        lambda: cluster.get("fabricnodes", gone)["status"]["rdmaHealthy"], False
    )
    site.expect(lambda: "nodeName" in cluster.get("fabricnodes", gone)["status"], False)
    assert site.members() == without(site.labels, "stranger")
    assert not cluster.exists("nodes", gone)
    assert not [write for write in audit.writes() if write.resource == "nodes"]


def test_what_is_deleted_or_changed_comes_back(site, cluster):
    host = site.hosts[0]
    site.start()
    site.settle()

    tiers = cluster.get("fabricnodes", host)["status"]["tiers"]
    whole = {
        "kubernetes.io/hostname": host,
        "team": "vision",
        GROUP_LABEL: site.labels[host],
        HEALTHY_LABEL: "true",
        **dict(zip(TIER_LABELS, tiers)),
    }
    for labels in (
        {GROUP_LABEL: None},
        {GROUP_LABEL: "x", HEALTHY_LABEL: "false"},
        {TIER_LABELS[0]: None, TIER_LABELS[2]: "x"},
    ):
        cluster.patch("nodes", host, {"metadata": {"labels": labels}})
        site.expect(cluster.labels, whole, host)

    nodes = cluster.watch("nodes")
    switches = cluster.statuses("switchendpoints").keys()
    cluster.create("scaleoutleafgroups", "made-up")
    for resource in ("scaleoutleafgroups", "fabricnodes", "switchendpoints", "fabrics"):
        cluster.delete_all(resource)
    site.expect(site.members, site.labels)
    site.expect(
        lambda: {n: s["group"] for n, s in cluster.statuses("fabricnodes").items()},
        site.labels,
    )
    site.expect(lambda: cluster.statuses("switchendpoints").keys(), switches)
    site.expect(lambda: cluster.statuses("fabrics")["ib0"]["counts"]["adapters"], 8)

    cluster.create("scaleoutleafgroups", "made-up")
    site.expect(lambda: cluster.exists("scaleoutleafgroups", "made-up"), False)
    assert not nodes.events()


def test_kubectl_shows_the_state(site, cluster):
    site.start()
    site.settle()
    site.ib.pull(f"{site.hosts[0]} mlx5_1")
    group = site.labels[site.hosts[0]]

    def row(resource, name):
        heading, line = cluster.kubectl("get", resource, name).stdout.splitlines()
        return dict(zip(heading.split()[:-1], line.split()))

    site.expect(
        lambda: row("scaleoutleafgroups", group),
        {"NAME": group, "HEALTHYNODES": "1", "TOTALNODES": "2", "HEALTHY": "false"},
    )
    site.expect(lambda: row("fabricnodes", site.hosts[0])["REASON"], "LinkDown")
    assert row("fabrics", "ib0")["HELD"] == "False"
    names = cluster.kubectl("get", "unifabric", "-o", "name").stdout.split()
    assert {name.split(".")[0] for name in names} == {
        "fabric",
        "fabricnode",
        "scaleoutleafgroup",
        "switchendpoint",
    }


def test_the_scheduler_keeps_a_job_inside_one_group(site, cluster):
    site.start()
    site.settle()
    cluster.start_scheduler()
    term = {
        "labelSelector": {"matchLabels": {"job": "train"}},
        "topologyKey": GROUP_LABEL,
    }
    spec = {
        "nodeSelector": {HEALTHY_LABEL: "true"},
        "affinity": {
            "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
        },
        "containers": [
            {"name": "main", "image": "none", "resources": {"requests": {"cpu": "8"}}}
        ],
    }
    for number in range(3):
        cluster.create(
            "pods", f"train-{number}", metadata={"labels": {"job": "train"}}, spec=spec
        )

    def outcomes():
        return sorted(
            pod["spec"].get("nodeName") or pod["status"]["conditions"][0]["reason"]
            for pod in cluster.list("pods")
        )

    # The third pod waits, although the other group has two empty Nodes.
    site.expect(lambda: outcomes().count("Unschedulable"), 1)
    _, first, second = outcomes()
    assert first != second and site.labels[first] == site.labels[second]


def test_the_label_returns_after_the_delay_even_under_a_new_leader(site, cluster):
    host = site.hosts[0]
    site.start({"health": {"restoreDelay": "1h"}})
    site.settle()
    site.ib.pull(f"{host} mlx5_0")
    site.expect_labels(without(site.labels, host))
    site.ib.plug(f"{host} mlx5_0")

    def hold_down():
        return cluster.get("fabricnodes", host)["status"]["holdDown"]

    until = site.lab.wait_for(lambda: hold_down()["until"], "the host to be well")
    site.sm.stop()
    site.sm.start()
    site.ib.pull(f"{site.hosts[2]} mlx5_0")
    site.expect_labels(without(site.labels, host, site.hosts[2]))
    assert hold_down()["until"] == until
    assert cluster.labels(host)[HEALTHY_LABEL] == "false"

    site.set_settings("health: {restoreDelay: 100ms}")
    site.expect_labels(without(site.labels, site.hosts[2]))


def test_the_config_map_overrides_each_file(site, cluster):
    site.set_settings("leader: {dryRun: true}")
    site.start()
    site.expect(site.members, site.labels)
    host = site.hosts[0]
    label = f"{GROUP_LABEL}={site.labels[host]}"
    hint = f"dry run: kubectl label --overwrite node {host} {label}"
    site.lab.wait_for(lambda: hint in site.sm.log(), "the dry run's log")
    assert cluster.label_values() == {}

    site.set_settings("")
    site.expect_labels()

    cluster.rules.allow_label("example.com/leaf")
    site.set_settings("rdmaNeighbor: {nodeTopoZoneLabelKey: example.com/leaf}")
    site.expect_labels(key="example.com/leaf")
    assert cluster.label_values() == {}

    site.set_settings("rdmaNeighbour: {}")
    complaint = "ConfigMap unifabric-leader:1: "
    site.lab.wait_for(lambda: complaint in site.sm.log(), "a complaint")
    cluster.patch("nodes", host, {"metadata": {"labels": {"example.com/leaf": None}}})
    site.expect_labels(key="example.com/leaf")

    site.set_settings("rdmaNeighbor: {enableScaleOutLeafGroup: false}")
    site.expect(site.members, {})
    site.expect(lambda: set(cluster.labels(host)), {"kubernetes.io/hostname", "team"})


def test_a_candidate_takes_over_and_writes_nothing(site, lab, cluster):
    site.start()
    site.settle()
    ethernet = Ethernet(lab)
    spare = ethernet.host("spare", lldpd=False)
    spare.start_hook(cluster, {"leader": {"eligible": True}})
    spare.hook.wait_for_log("the leader's settings differ from ours")
    site.expect(lambda: cluster.get("fabricnodes", "spare")["status"]["totalNics"], 0)

    audit = cluster.audit()
    site.sm.stop()
    site.expect(
        lambda: site.cluster.holder("unifabric-leader").split("@")[0],
        "unifabric-lldpd-hook",
    )

    # Once it has mended this, it has been through everything.
    cluster.patch("nodes", site.hosts[0], {"metadata": {"labels": {GROUP_LABEL: None}}})
    site.expect_labels()
    assert [(w.resource, w.name) for w in audit.writes()] == [("nodes", site.hosts[0])]


def test_the_shipped_roles_are_enough_and_a_denial_is_explained(site, lab, cluster):
    cluster.rules.install()

    def identity(name):
        token = cluster.service_account_token(name)
        return {"kubeconfig": str(cluster.write_kubeconfig({"token": token}))}

    def bind(name, role):
        subjects = [{"kind": "ServiceAccount", "name": name, "namespace": "unifabric"}]
        for kind in ("ClusterRole", "Role"):
            cluster.create(
                f"{kind.lower()}bindings",
                f"{name}-{role}",
                roleRef={"kind": kind, "name": f"unifabric-{role}"},
                subjects=subjects,
            )

    bind("sm", "publisher")
    site.start({**QUICK, "kubernetes": identity("sm")})
    lab.wait_for(lambda: "rbac.yaml" in site.sm.log(), "the denial to be logged")
    bind("sm", "leader")
    site.settle()

    bind("hook", "hook")
    audit = cluster.audit()
    host = Ethernet(lab).host("plain", lldpd=False)
    host.start_hook(cluster, {})
    lab.wait_for(
        lambda: cluster.get("fabricnodes", "plain")["status"]["conditions"], "a verdict"
    )
    assert cluster.exists("leases", "unifabric-host-plain")
    reads = [
        r
        for r in audit.requests()
        if "hook" in r.user_agent and r.verb in ("list", "watch")
    ]
    assert {(read.resource, read.name) for read in reads} == {("fabricnodes", "plain")}


def test_long_lists_are_paged(lab, cluster):
    tree = FatTree(hosts=120, rails=1)
    scan = lab.write("scan.txt", format_scan(tree))
    lab.cli("import", scan, "--kubeconfig", cluster.identity("opensm"))
    assert len(cluster.names("fabricnodes")) == 120

    audit = cluster.audit()
    lab.cli("import", scan, "--kubeconfig", cluster.identity("opensm"))
    pages = [
        r for r in audit.requests() if (r.verb, r.resource) == ("list", "fabricnodes")
    ]
    assert ["continue=" in page.uri for page in pages] == [False, True]
    assert [write.resource for write in audit.writes()] == ["fabrics"]


def test_a_subnet_cannot_be_published_under_a_second_name(lab, cluster):
    scan = lab.write("scan.txt", format_scan(FatTree(hosts=2, rails=1)))
    flags = ("--kubeconfig", cluster.identity("opensm"))
    lab.cli("import", f"first={scan}", *flags)
    refused = lab.cli("import", f"second={scan}", *flags, status=1)
    assert "stored as the fabric first" in refused.stderr
    assert cluster.names("fabrics") == ["first"]
