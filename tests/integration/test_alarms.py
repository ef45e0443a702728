"""From faults to FabricAlarms and events, and from alarms to labels."""

import json
from datetime import datetime, timedelta, timezone

import roce
from subnets import Site
from unifabric_lab import FatTree

MAINTENANCE = "unifabric.io/maintenance"


def alarms(cluster):
    """Return the statuses of the active ones, by their names less the digits."""
    statuses = cluster.statuses("fabricalarms").items()
    return {n[:-9]: s for n, s in statuses if s["state"] == "Active"}


def expect_alarms(site, *names):
    site.expect(lambda: sorted(alarms(site.cluster)), sorted(names))


def name_of(cluster, start):
    (name,) = (n for n in cluster.names("fabricalarms") if n.startswith(start))
    return name


def events(cluster, *kinds):
    found = [
        json.loads(each["metadata"]["annotations"]["unifabric.io/event"])
        for each in cluster.list("events", labelSelector="unifabric.io/event")
    ]
    found.sort(key=lambda event: event["time"])
    return [event for event in found if event["kind"] in kinds]


def told(cluster):
    found = events(cluster, "AlarmRaised", "AlarmCleared")
    return [(event["kind"], event["alarm"][:-9]) for event in found]


def configure(cluster, rules, more=""):
    data = {"unifabric.yaml": f"alarms: {{rules: {{{rules}}}}}\n{more}"}
    if cluster.exists("configmaps", "unifabric-leader"):
        cluster.patch("configmaps", "unifabric-leader", {"data": data})
    else:
        cluster.create("configmaps", "unifabric-leader", data=data)


def settings(cluster):
    lease = cluster.get("leases", "unifabric-leader")
    return lease["metadata"]["annotations"]["unifabric.io/settings"]


class Hall(Site):
    """gpu-0001 to 3 are on leaf-001 and 2, and gpu-0004 to 6 on leaf-003 and 4."""

    def __init__(self, lab, cluster):
        tree = FatTree(hosts=6, rails=2, hosts_per_leaf=3, uplinks=2, spines=2)
        super().__init__(lab, cluster, tree, tree.hosts)

    def start(self, **rules):
        self.sm = self.opensm({"alarms": {"rules": rules}}, at="gpu-0001 mlx5_0")
        self.expect_unlabelled()
        self.expect(lambda: self.counts()["adapters"], 12)

    def expect_unlabelled(self, *numbers):
        hosts = {f"gpu-{n:04}" for n in range(1, 7) if n not in numbers}
        self.expect(lambda: set(self.labels()), hosts)

    def guid(self, name):
        return f"{self.ib.topology[name].guid:016x}"

    def maintain(self, resource, name, reason):
        patch = {"metadata": {"annotations": {MAINTENANCE: reason}}}
        self.cluster.patch(resource, name, patch)

    def silence(self, name, seconds):
        until = datetime.now(timezone.utc) + timedelta(seconds=seconds)
        spec = {"silencedUntil": until.strftime("%Y-%m-%dT%H:%M:%SZ")}
        self.cluster.patch("fabricalarms", name, {"spec": spec})


def test_a_dead_leaf_is_one_alarm_through_a_restart_and_a_silence(lab, cluster):
    site = Hall(lab, cluster)
    site.start(switchDown={"window": "1s"})
    dead, hosts = "switch-down-leaf-003", ["gpu-0004", "gpu-0005", "gpu-0006"]
    raised, cleared = ("AlarmRaised", dead), ("AlarmCleared", dead)

    site.ib.kill("leaf-003")
    expect_alarms(site, dead)
    site.expect(told, [raised], cluster)
    assert alarms(cluster)[dead]["hosts"] == hosts
    assert alarms(cluster)[dead]["at"]["id"] == "0x" + site.guid("leaf-003")
    site.expect(lambda: [e["hosts"] for e in events(cluster, "SwitchDown")], [hosts])

    name = name_of(cluster, dead)
    cluster.delete("fabricalarms", name)
    expect_alarms(site, dead)
    cluster.patch("fabricalarms", name, {"spec": {"acknowledged": True}})

    site.sm.stop()
    # The leaf's links would now be raised before one that is pulled later.
    configure(cluster, "linkDown: {window: 1s}")
    audit = cluster.audit()
    site.sm.start()
    site.ib.pull("gpu-0002 mlx5_1")
    pulled = "link-down-gpu-0002-mlx5-1"
    expect_alarms(site, dead, pulled)
    site.expect(told, [raised, ("AlarmRaised", pulled)], cluster)
    writes = audit.writes(ignore=())
    assert {w.name[:-9] for w in writes if w.resource == "fabricalarms"} <= {pulled, ""}
    assert cluster.get("fabricalarms", name)["spec"] == {"acknowledged": True}

    site.silence(name, 3600)
    site.maintain("switchendpoints", "ib-" + site.guid("leaf-003"), "a new fan")
    expect_alarms(site, pulled)
    site.maintain("switchendpoints", "ib-" + site.guid("leaf-003"), None)
    expect_alarms(site, dead, pulled)
    site.ib.plug("gpu-0002 mlx5_1")
    site.expect(lambda: told(cluster)[2:], [("AlarmCleared", pulled)])
    configure(cluster, "linkDown: {window: 1h}")
    lab.wait_for(lambda: ",3600000ms" in settings(cluster), "the new settings")
    site.ib.revive("leaf-003")
    site.expect(lambda: cluster.statuses("fabricalarms")[name]["state"], "Cleared")
    site.silence(name, 2)
    site.expect(lambda: told(cluster)[3:], [cleared])
    site.expect(cluster.names, [], "fabricalarms")


def test_an_alarm_takes_labels_but_never_most(lab, cluster):
    site = Hall(lab, cluster)
    site.start()
    assert settings(cluster).endswith(" dryRun=false")
    configure(cluster, "linkErrors: {unhealthy: true}")

    def set_errors(leaf, *ports):
        """The plugin would put the Fabric's symptoms right, but not a switch's."""
        symptoms = [{"rule": "linkErrors", "at": {"port": str(p)}} for p in ports]
        status = f"ib-{site.guid(leaf)}/status"
        cluster.patch("switchendpoints", status, {"status": {"symptoms": symptoms}})

    cable = "link-errors-gpu-0002-mlx5-1"
    set_errors("leaf-002", 2)
    expect_alarms(site, cable)
    site.expect_unlabelled(2)
    site.expect(site.ready, "Alarm", "gpu-0002")
    assert alarms(cluster)[cable]["countedBy"] == ["leaf-002"]

    # New settings begin a new term, which must not give the label back meanwhile.
    with cluster.watch("nodes") as nodes:
        configure(cluster, "linkErrors: {unhealthy: true, severity: critical}")
        site.expect(lambda: alarms(cluster)[cable]["severity"], "critical")
        assert not nodes.names()

    set_errors("leaf-002", 1, 2, 3)
    set_errors("leaf-004", 1)
    site.expect(lambda: [a.get("braked") for a in alarms(cluster).values()], [True] * 4)
    site.expect_unlabelled()
    set_errors("leaf-004")
    site.expect_unlabelled(1, 2, 3)
    site.maintain("fabricnodes", "gpu-0003", "a new cable")
    site.expect_unlabelled(1, 2)
    set_errors("leaf-002")
    site.expect_unlabelled()
    site.expect(cluster.names, [], "fabricalarms")

    configure(cluster, "linkErrors: {unhealthy: true}", "leader: {dryRun: true}")
    lab.wait_for(lambda: "dryRun=true" in settings(cluster), "the dry run")
    audit = cluster.audit()
    set_errors("leaf-002", 2)
    site.sm.process.wait_for_log("dry run: kubectl label --overwrite node gpu-0002 ")
    expect_alarms(site, cable)
    site.expect(lambda: told(cluster)[-1], ("AlarmRaised", cable))
    assert not [write for write in audit.writes() if write.resource == "nodes"]


def test_hooks_alone_tell_of_a_dead_leaf(lab, cluster):
    """The leaf that dies sends a chassis ID for each port."""
    site = roce.Site(lab, cluster)
    leaf = site.leaf("LEAF01")
    for number in 1, 2:
        host = site.node(f"gpu-0{number}")
        host.roce("ens1", leaf)
        host.roce("ens2").plug()
        frame = roce.switch_frame(number, name="LEAF02", management_ip="192.0.2.2")
        host["ens2"].announce(frame)
    configure(cluster, "switchDown: {window: 1s}, linkDown: {window: 1s}")
    site.start()
    site.expect(lambda: len(cluster.label_values()), 2)

    site.hosts[0]["ens2"].pull()
    expect_alarms(site, "link-down-gpu-01-ens2")
    site.expect(lambda: len(events(cluster, "LinkDown")), 1)
    site.hosts[1]["ens2"].pull()
    expect_alarms(site, "switch-down-leaf02")
    assert alarms(cluster)["switch-down-leaf02"]["hosts"] == ["gpu-01", "gpu-02"]
    for host in site.hosts:
        host["ens2"].plug()
    expect_alarms(site)
