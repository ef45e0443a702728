"""status.endpoint and status.symptoms, the leader's metrics, and an upgrade."""

import json

import yaml

from unifabric_lab import ApiError, FatTree, InfiniBand, format_scan
from unifabric_lab.prometheus import check_metrics

NEW_KINDS = ("fabricalarms", "devicegroups")


def sample(sm, name, **labels):
    return sm.endpoint.value(name, cluster_name="default", **labels)


def install_what_came_before(lab, cluster):
    """Take from the CRDs and the roles all that only telemetry and alarms need."""
    crd = yaml.safe_load((lab.product.crds / "fabrics.yaml").read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    for field in "endpoint", "symptoms":
        del schema["properties"]["status"]["properties"][field]
    cluster.install_crds(lab.write("old.yaml", yaml.safe_dump(crd)))
    cluster.delete("customresourcedefinitions", "devicegroups.unifabric.io")
    cluster.rules.install()
    for role in "unifabric-publisher", "unifabric-leader":
        rules = cluster.get("clusterroles", role)["rules"]
        for rule in rules:
            rule["resources"] = [r for r in rule["resources"] if r != "fabricalarms"]
        cluster.patch("clusterroles", role, {"rules": rules})
    client = cluster.client("opensm")
    for kind in NEW_KINDS:
        lab.wait_for(lambda: is_refused(client, kind), f"{kind} to be refused")


def is_refused(client, kind):
    try:
        client.list(kind)
    except ApiError:
        return True
    return False


def test_the_plugin_through_an_upgrade_and_a_restart(lab, cluster):
    def expect(value, name, **labels):
        lab.expect(lambda: sample(sm, name, **labels), value)

    def status():
        return cluster.get("fabrics", "ib0")["status"]

    install_what_came_before(lab, cluster)
    tree = FatTree(hosts=3, rails=1)
    for host in tree.hosts:
        cluster.add_node(host)
    ib = InfiniBand(lab, tree)
    sm = ib.opensm(cluster)

    # Labels, leadership and readiness do without.
    complaints = (
        "the Fabric CRD is older than this program: run 'kubectl apply -f ",
        "has no DeviceGroup CRD: run 'kubectl apply -f ",
        "reading fabricalarms: ",
    )
    lab.wait_for(lambda: all(each in sm.log() for each in complaints), "complaints")
    lab.expect(lambda: len(cluster.label_values()), 3)
    (group,) = set(cluster.label_values().values())
    lab.expect(sm.endpoint.fetch, (200, "cluster default: published\n"), "/readyz")
    ib.pull("gpu-0002 mlx5_0")
    lab.expect(lambda: len(cluster.label_values()), 2)
    expect(1, "cluster_label_delay_seconds_count", change="withdrawal")
    expect(1, "hosts", health="unhealthy")
    expect(0, "host_healthy", host="gpu-0002", group=group, reason="LinkDown")
    expect(2, "leaf_group_healthy_hosts", group=group)
    for name in "cluster_leading", "cluster_publishing", "cluster_has_leader":
        expect(1, name)
    expect(1, "fabric_has_publisher", fabric="ib0")
    assert sample(sm, "cluster_label_delay_seconds_sum", change="withdrawal") > 0
    assert [sm.log().count(each) for each in complaints] == [1, 1, 1]

    # The running plugin takes up what is applied.
    cluster.install_crds()
    rbac = lab.product.crds.parent / "rbac.yaml"
    cluster.kubectl("apply", "--server-side", "--force-conflicts", "-f", rbac)
    cluster.create("devicegroups", "odd", spec={"devices": ["gpu-0001", "gpu-0003"]})
    lab.wait_for(lambda: status()["endpoint"] == sm.url, "the endpoint", 90)
    lab.wait_for(
        lambda: sm.endpoint.api("groups?group=odd")[0]["devices"] == 2, "the group", 60
    )
    lab.wait_for(
        lambda: sample(sm, "alarms", severity="critical", state="open") == 0,
        "alarms to be counted",
        60,
    )
    check_metrics(lab, sm.endpoint.page())
    (leaf,) = tree.units[0].leaves
    (port,) = sm.endpoint.api(f"ports?device={leaf}&port=1")

    # With no PerfMgr, nothing ever shows that a stored symptom has ended.
    sm.stop()
    symptoms = [
        {
            "rule": "linkErrors",
            "at": {key: port[key] for key in ("device", "id", "port")},
            "peer": {"device": port["peerDevice"], "port": port["peerPort"]},
            "message": "from before",
            "since": "2020-01-01T00:00:00Z",
        }
    ]
    cluster.patch("fabrics", "ib0/status", {"status": {"symptoms": symptoms}})
    audit = cluster.audit()
    sm.start()
    expect(1, "alarms_by_rule", rule="linkErrors")
    cluster.create("devicegroups", "marker", spec={"devices": [leaf]})
    lab.wait_for(
        lambda: sm.endpoint.api("groups?group=marker")[0]["alarms"],
        "the alarm to count",
    )
    assert status()["symptoms"] == symptoms
    assert "does not show it" not in sm.log()
    assert not [write for write in audit.writes() if "telemetry" in write.uri]

    # A single import can neither serve at that endpoint nor see those symptoms end.
    sm.stop()
    ours = {
        "apiVersion": "unifabric.io/v1beta1",
        "kind": "Fabric",
        "metadata": {"name": "ib0"},
        "status": {"endpoint": sm.url, "symptoms": [symptoms[0] | {"message": "ours"}]},
    }
    flags = "--server-side", "--force-conflicts", "--field-manager=unifabric-telemetry"
    cluster.kubectl(
        "apply", *flags, "--subresource=status", "-f-", input=json.dumps(ours)
    )
    identity = cluster.identity("opensm")
    lab.cli("import", "-", "--kubeconfig", identity, input=format_scan(tree))
    assert not {"endpoint", "symptoms"} & set(status())
