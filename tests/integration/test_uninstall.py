"""Leaving a cluster, and keeping out of one that the Go Unifabric has."""

import pytest
import yaml
from leading import QUICK, Site
from roce import LEADER

from unifabric_lab import GROUP_LABEL, Cluster, Ethernet, Lab, format_scan
from unifabric_lab.lab import merged

ZONE = "example.com/zone"
KINDS = "clusterroles,clusterrolebindings,roles,rolebindings,secrets,leases,crds"
KINDS += ",serviceaccounts,configmaps,validatingadmissionpolicies,namespaces"
KINDS += ",validatingadmissionpolicybindings"

# These remove what a shared cluster has to keep.
pytestmark = pytest.mark.xdist_group("uninstall")


@pytest.fixture(scope="module")
def own_cluster():
    with Lab() as lab:
        yield Cluster(lab)


@pytest.fixture
def cluster(own_cluster):
    own_cluster.reset()
    return own_cluster


def everything(cluster):
    listed = cluster.kubectl("get", KINDS, "-n", "unifabric", "-o", "name")
    return set(listed.stdout.split())


def labels(node, **others):
    return {"kubernetes.io/hostname": node, **others}


def uninstall(lab, cluster, *flags, **options):
    return lab.cli("uninstall", *flags, "--kubeconfig", cluster.kubeconfig, **options)


def wait_until_nothing_leads(lab, cluster):
    """A daemon that is slow to stop leaves its Lease to lapse."""
    lab.wait_for(
        lambda: "first stop" not in uninstall(lab, cluster).stderr, "no leader"
    )


def test_what_is_ours_goes_and_nothing_else(lab, cluster):
    cluster.create("leases", "unifabric-controller")
    cluster.create("secrets", "switch-password")
    cluster.create("clusterroles", "unifabric-dashboard")
    cluster.install_crds()
    cluster.rules.allow_label(ZONE)
    site = Site(lab, cluster)
    site.start(merged(QUICK, {"rdmaNeighbor": {"nodeTopoZoneLabelKey": ZONE}}))
    site.expect_labels(key=ZONE)
    site.expect(site.members, site.labels)
    theirs = {"unifabric.io/deploy": "true", GROUP_LABEL: "not-ours"}
    cluster.patch("nodes", "gpu-0001", {"metadata": {"labels": theirs}})
    cluster.add_node("login", {ZONE: "a"})

    about = {"kind": "Secret", "name": "switch-password", "namespace": "unifabric"}
    for name in "mine", "theirs":
        cluster.create("events", name, involvedObject=about)
    mark = {"metadata": {"labels": {"unifabric.io/event": "info"}}}
    cluster.patch("events", "mine", mark)
    machine = "--role", "storage", "--name", "store-1", "-f", lab.dir / "store-1"
    lab.cli("credentials", *machine, "--kubeconfig", cluster.kubeconfig)

    assert "first stop" in uninstall(lab, cluster, "--yes", status=1).stderr
    site.sm.stop()
    wait_until_nothing_leads(lab, cluster)
    refusal = lab.cli("uninstall", "--kubeconfig", cluster.operator, status=3).stderr
    assert "an administrator's kubeconfig" in refusal
    before = everything(cluster)
    listed = uninstall(lab, cluster, "-o", "json").json()["results"]
    assert everything(cluster) == before
    assert cluster.label_values(ZONE) == {**site.labels, "login": "a"}
    assert {
        "subject": "customresourcedefinition/fabricnodes.unifabric.io",
        "message": "would remove it, with its 4 objects",
    } in listed

    removed = uninstall(lab, cluster, "--yes", "-o", "json").json()["results"]
    assert [each["subject"] for each in removed] == [each["subject"] for each in listed]
    assert cluster.labels("gpu-0001") == labels("gpu-0001", team="vision", **theirs)
    assert cluster.labels("gpu-0002") == labels("gpu-0002", team="vision")
    assert cluster.labels("login") == labels("login", **{ZONE: "a"})
    left = {
        "namespace/unifabric",
        "lease.coordination.k8s.io/unifabric-controller",
        "clusterrole.rbac.authorization.k8s.io/unifabric-dashboard",
    }
    lab.expect(lambda: {n for n in everything(cluster) if "unifabric" in n}, left)
    assert cluster.exists("secrets", "switch-password")
    assert list(cluster.names("events")) == ["theirs"]
    assert uninstall(lab, cluster, "--yes", "-o", "json").json() == {"results": []}


def test_the_go_unifabrics_objects_are_left_alone(lab, cluster):
    cluster.install_crds()
    crd = yaml.safe_load((lab.product.crds / "fabricnodes.yaml").read_text())
    crd["spec"]["names"]["categories"] = ["fabricnode"]
    cluster.install_crds(lab.write("theirs.yaml", yaml.safe_dump(crd)))
    theirs = cluster.create("fabricnodes", "gpu-0001")
    site = Site(lab, cluster)
    scan = lab.write("scan.txt", format_scan(site.tree))
    refusal = "is another product's"
    flags = "--kubeconfig", cluster.kubeconfig
    lab.wait_for(
        lambda: refusal in lab.cli("nodes", *flags, status=None).stderr, "a refusal"
    )
    assert refusal in lab.cli("import", scan, *flags, status=3).stderr

    site.start()
    host = Ethernet(lab).host("gpu-0001")
    host.roce("ens1")
    for process in site.sm.process, host.start_hook(cluster, LEADER):
        process.wait_for_log(refusal)
        process.stop()
    wait_until_nothing_leads(lab, cluster)
    uninstall(lab, cluster, "--yes")
    assert cluster.list("fabricnodes") == [theirs]
    assert cluster.label_values() == {}
