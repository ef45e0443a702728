"""drain and undrain, and the leader's part. test_draining.py has OpenSM's."""

import re

import pytest

import roce
from test_alarms import Hall, alarms, configure, events, expect_alarms
from unifabric_lab import ApiError, FatTree, Slurm, format_scan

DRAINS = "fabricmaintenances"
PAST = "2001-01-01T00:00:00Z"
KINDS = [f"Maintenance{word}" for word in ("Begun", "Drained", "Refused", "Ended")]


def operate(lab, cluster, *args, admin=False, **options):
    kubeconfig = cluster.kubeconfig if admin else cluster.operator
    return lab.cli(*args, "--kubeconfig", kubeconfig, **options)


def standing(cluster, name):
    status = cluster.get(DRAINS, name).get("status", {})
    return status.get("phase"), status.get("reason")


def message(cluster, name):
    return cluster.get(DRAINS, name).get("status", {}).get("message")


def told(cluster):
    return [e["kind"].removeprefix("Maintenance") for e in events(cluster, *KINDS)]


def cordoned(cluster):
    nodes = cluster.list("nodes")
    return [n["metadata"]["name"] for n in nodes if n["spec"].get("unschedulable")]


def test_a_leaf_waits_for_its_pods_through_a_restart(lab, cluster):
    site = Hall(lab, cluster)
    site.start(switchDown={"window": "1s"}, linkDown={"window": "1s"})
    name, leaf = "switch-leaf-003", ("switch", "leaf-003")
    spec = {"nodeName": "gpu-0005", "containers": [{"name": "c", "image": "i"}]}
    cluster.create("pods", "train", spec=spec)
    cluster.patch("nodes", "gpu-0006", {"spec": {"unschedulable": True}})

    denied = operate(lab, cluster, "drain", *leaf, "--cordon", status=3)
    assert "cannot cordon Nodes" in denied.stderr and not cluster.names(DRAINS)
    flags = "--cordon", "--reason=fans", "--timeout=0"
    operate(lab, cluster, "drain", *leaf, *flags, admin=True)
    assert cordoned(cluster) == ["gpu-0004", "gpu-0005", "gpu-0006"]
    site.expect_unlabelled(4, 5, 6)
    site.expect(site.ready, "Maintenance", "gpu-0004")
    site.expect(standing, ("Waiting", "JobsUnknown"), cluster, name)
    assert "unifabric-maintenance" in message(cluster, name)
    cluster.let_leaders_see_pods()
    site.expect(message, "gpu-0005 has the pod unifabric/train", cluster, name)
    assert "exists already" in operate(lab, cluster, "drain", *leaf, "--dry-run").stdout
    listing = operate(lab, cluster, "drain").stdout
    assert re.search(rf"{name} +switch leaf-003 +Waiting +3 .* fans ", listing)

    site.sm.stop()
    audit = cluster.audit()
    site.sm.start()
    lab.wait_for(
        lambda: sum(each.resource == "pods" for each in audit.requests()) > 3,
        "the new leader to look at the pods twice",
    )
    assert {write.resource for write in audit.writes()} <= {"fabrics"}
    assert (
        "goes on"
        in operate(lab, cluster, "drain", *leaf, "--timeout=1ms", status=1).stderr
    )

    # The plugin's config does not let it move routes.
    cluster.patch("pods", "train/status", {"status": {"phase": "Succeeded"}})
    result = operate(lab, cluster, "drain", *leaf, status=1)
    assert "Drained: ib0: no traffic was moved" in result.stdout
    assert cluster.get(DRAINS, name)["spec"] == {"switch": "leaf-003", "reason": "fans"}

    site.ib.kill("leaf-003")
    site.ib.pull("gpu-0002 mlx5_1")
    pulled = "link-down-gpu-0002-mlx5-1"
    expect_alarms(site, pulled)
    foretold = operate(lab, cluster, "undrain", *leaf, "--dry-run", admin=True).stdout
    assert "3 hosts without the group label, since a link is still down" in foretold
    assert re.findall("node/(.*): would be uncordoned", foretold) == [
        "gpu-0004",
        "gpu-0005",
    ]
    assert cluster.names(DRAINS) == [name] and len(cordoned(cluster)) == 3
    operate(lab, cluster, "undrain", *leaf, admin=True)
    assert cordoned(cluster) == ["gpu-0006"]
    expect_alarms(site, pulled, "switch-down-leaf-003")
    site.ib.revive("leaf-003")
    site.expect_unlabelled(2)
    site.expect(told, ["Begun", "Drained", "Ended"], cluster)
    site.expect(
        lambda: [e["hosts"] for e in events(cluster, "HostUnhealthy")], [["gpu-0002"]]
    )


def test_bad_links_are_drained_up_to_the_limit_and_the_last_never(lab, cluster):
    site = Hall(lab, cluster)
    config = {"infiniband": {"actions": {"drain": True}}}
    site.sm = site.opensm(config, at="gpu-0001 mlx5_0")
    site.expect_unlabelled()
    site.expect(lambda: site.counts()["adapters"], 12)
    cluster.let_leaders_see_pods()
    links = operate(lab, cluster, "links", "-o", "json").json()["links"]
    uplinks = {
        (link["a"]["device"], link["b"]["device"]): link["a"]["port"] for link in links
    }

    def set_errors(leaf, *spines):
        ports = [uplinks[leaf, spine] for spine in spines]
        symptoms = [{"rule": "linkErrors", "at": {"port": port}} for port in ports]
        status = f"ib-{site.guid(leaf)}/status"
        cluster.patch("switchendpoints", status, {"status": {"symptoms": symptoms}})

    def drained():
        return [
            (each["phase"], each["scope"]["links"][0]["at"]["device"])
            for each in cluster.statuses(DRAINS).values()
        ]

    lab.wait_for(lambda: site.status("fabrics", "ib0").get("endpoint"), "its endpoint")
    refusal = operate(lab, cluster, "drain", "switch", "leaf-001", status=1)
    assert "the subnet manager's own path" in refusal.stderr
    forecast = operate(lab, cluster, "drain", "switch", "spine-001", "--dry-run").stdout
    assert re.search(r"fabric/ib0: would move the routes of [1-9]", forecast)
    configure(cluster, "", "maintenance: {automatic: {limit: 2, after: 0}}")
    set_errors("leaf-002", "spine-001")
    site.expect(drained, [("Drained", "leaf-002")])
    set_errors("leaf-002", "spine-001", "spine-002")
    set_errors("leaf-003", "spine-001")
    site.expect(drained, [("Drained", "leaf-002"), ("Drained", "leaf-003")])
    set_errors("leaf-004", "spine-001")
    site.expect(
        lambda: sorted(a["at"]["device"] for a in alarms(cluster).values()),
        ["leaf-002", "leaf-004"],
    )

    refusal = operate(lab, cluster, "drain", "switch", "spine-002", "--force", status=1)
    assert "it would cut gpu-" in refusal.stderr
    cluster.create(DRAINS, "by-hand", spec={"switch": "spine-002"})
    site.expect(standing, ("Refused", "WouldCut"), cluster, "by-hand")
    assert len(cluster.names(DRAINS)) == 3


def test_the_server_guards_the_spec(cluster):
    leader = cluster.client("leader")
    cluster.let_leaders_see_pods()
    link = {"device": "leaf", "port": "1"}
    for spec in {}, {"host": "a", "switch": "b"}, {"link": {"device": "a"}}:
        with pytest.raises(ApiError, match="exactly one|Required"):
            cluster.create(DRAINS, "m", spec=spec)
    cluster.create(DRAINS, "m", spec={"link": link})
    cluster.patch(DRAINS, "m", {"spec": {"force": True}})
    for spec in {"link": {"port": "2"}}, {"link": None, "host": "a"}:
        with pytest.raises(ApiError, match="cannot be changed"):
            cluster.patch(DRAINS, "m", {"spec": spec})
    for spec in {"switch": "a"}, {"link": link, "force": True}:
        with pytest.raises(ApiError, match="only a link, and never by force"):
            leader.create(DRAINS, "n", spec=spec)


def test_a_dry_run_needs_no_cluster(lab):
    tree = FatTree(hosts=4, rails=2, hosts_per_leaf=2, uplinks=1, spines=1)
    scan = lab.write("scan.txt", format_scan(tree))

    def drain(*args, **options):
        return lab.cli("drain", *args, "--from", scan, "--dry-run", **options)

    assert (
        "from 2 hosts, and wait for jobs there: gpu-0001, gpu-0002"
        in drain("switch", "leaf-001").stdout
    )
    assert (
        "would be refused: it would cut"
        in drain("switch", "spine-001", status=1).stdout
    )
    foretold = drain("link", "gpu-0003", "mlx5_1", "-o", "json").json()
    assert [item["status"]["hosts"] for item in foretold["items"]] == [["gpu-0003"]]
    assert foretold["results"][0]["message"].startswith("would take out 1 link")
    upgrade = "firmware", "upgrade", "leaf-001", "--from", scan
    assert "drain 2 hosts, burn, reset" in lab.cli(*upgrade, "--dry-run").stdout
    lab.cli(*upgrade, "--image=new.bin", "--yes", status=2)
    for args, words in (
        (["switch", "spine-01"], "did you mean 'spine-001'?"),
        (["link", "leaf-001", "63"], "no cable is known at leaf-001 port 63"),
        (["leaf-001"], "say what 'leaf-001' is"),
        (["link", "leaf-001"], "drain link DEVICE PORT"),
        (["host", "gpu-0001", "--until", PAST], "before it began"),
        (["host", "gpu-0001", "--for", "soon"], "--for"),
    ):
        assert words in drain(*args, status=2).stderr


def test_a_host_waits_for_its_slurm_job(lab, cluster):
    site = Hall(lab, cluster)
    site.start()
    cluster.let_leaders_see_pods()
    slurm = Slurm(lab, ["gpu-0004", "gpu-0005"])
    slurm.topology.write_text("SwitchName=all Nodes=gpu-[0004-0005]\n")
    slurm.start()
    slurm.run("salloc", "--no-shell", "--nodelist=gpu-0005")
    name = "host-gpu-0005"

    def sync():
        operate(lab, cluster, "slurm-sync", env=slurm.env)

    sync()
    operate(lab, cluster, "drain", "host", "gpu-0005", "--timeout=0")
    site.expect(standing, ("Waiting", "JobsUnknown"), cluster, name)
    site.expect(site.ready, "Maintenance", "gpu-0005")
    sync()
    assert slurm.drained() == {
        "gpu-0005": f"unifabric: Maintenance: drained for {name}"
    }
    site.expect(message, "gpu-0005 has a Slurm job", cluster, name)
    slurm.run("scontrol", "suspend", "1")
    sync()
    site.expect(message, "gpu-0005 has a suspended Slurm job", cluster, name)

    argv = lab.product.cli, "slurm-sync", "--watch", "--kubeconfig", cluster.operator
    service = lab.spawn("slurm-sync", argv, env=slurm.env, product=True)
    # With no slurmd, a job ends only with its node.
    slurm.run(
        "scontrol", "update", "NodeName=gpu-0005", "State=DOWN", "Reason=unifabric: x"
    )
    site.expect(standing, ("Drained", "HostsIdle"), cluster, name)
    operate(lab, cluster, "undrain", name)
    site.expect(slurm.drained, {})
    assert service.stop() == 0


def test_on_ethernet_it_moves_nothing_and_ends_by_itself(lab, cluster):
    site = roce.Site(lab, cluster)
    for number in 1, 2:
        site.node(f"gpu-0{number}").roce("ens1").plug()
    for number, host in enumerate(site.hosts, 1):
        host["ens1"].announce(roce.switch_frame(number, name="LEAF01"))
    site.start()
    site.expect(lambda: len(cluster.label_values()), 2)

    # The leaf sends a chassis ID for each port, and nobody may list pods.
    result = operate(lab, cluster, "drain", "switch", "leaf01", "--force", "--for=1h")
    assert "Drained: on Ethernet a drain moves no traffic" in result.stdout
    site.expect(cluster.label_values, {})
    assert cluster.get(DRAINS, "switch-leaf01")["spec"]["until"]
    cluster.patch(DRAINS, "switch-leaf01", {"spec": {"until": PAST}})
    site.expect(standing, ("Ended", "Expired"), cluster, "switch-leaf01")
    site.expect(lambda: len(cluster.label_values()), 2)
    site.expect(told, ["Begun", "Drained", "Ended"], cluster)
    assert "not in force" in operate(lab, cluster, "undrain", "switch-leaf01").stdout
    operate(lab, cluster, "undrain", "switch-leaf01", status=2)


def test_shared_cordons_and_then_a_missing_crd(lab, cluster):
    site = Hall(lab, cluster)
    site.start()

    def drain(*args, **options):
        operate(lab, cluster, "drain", *args, "--force", admin=True, **options)

    drain("host", "gpu-0004", "--cordon")
    # With actions.drain off, force does not make a switch safe to pull.
    drain("switch", "leaf-003", "--cordon", "--name=fans", status=1)
    drain("host", "gpu-0001", "--cordon", "--name=fans", status=2)
    assert cordoned(cluster) == ["gpu-0004", "gpu-0005", "gpu-0006"]
    cluster.patch(DRAINS, "fans", {"spec": {"until": PAST}})
    site.expect(standing, ("Ended", "Expired"), cluster, "fans")
    drain("switch", "leaf-003", "--name=fans", "--timeout=0")
    operate(lab, cluster, "undrain", "fans", admin=True)
    assert cordoned(cluster) == ["gpu-0004"]
    operate(lab, cluster, "undrain", "host", "gpu-0004", admin=True)
    assert not cordoned(cluster)

    drain("host", "gpu-0004")
    site.expect_unlabelled(4)
    site.sm.stop()
    cluster.delete("customresourcedefinitions", f"{DRAINS}.unifabric.io")
    site.sm.start()
    site.ib.pull("gpu-0002 mlx5_1")
    lab.wait_for(lambda: "gpu-0002" not in site.labels(), "a withdrawal")
    site.expect_unlabelled(2)
    failure = operate(lab, cluster, "drain", "host", "gpu-0004", status=3)
    assert "has no FabricMaintenance CRD" in failure.stderr
