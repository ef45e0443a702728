"""Who follows the switches, with which rights, and the tree that comes of it."""

import pytest
import roce
from switches import LINUX, SPINE_PEER, Site

from unifabric_lab import FatTree, InfiniBand, Kind
from unifabric_lab.gnmi_vendors import Neighbor

LEASE = "unifabric-switches"
TIERS = [f"unifabric.io/tier-{tier}" for tier in (1, 2, 3)]


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


def listing(site):
    result = site.lab.cli("switches", "--kubeconfig", site.cluster.operator)
    return [row.split()[1] for row in result.stdout.splitlines()[1:]], result.stderr


def test_a_new_holder_carries_on_and_writes_nothing(site, lab, cluster):
    hook = site.start_hook()
    hook.wait_for_log("leading")
    assert cluster.names("leases") == ["unifabric-leader"]
    assert not cluster.names("fabricnodes")
    hook.stop()

    twins = [site.leaf("twin"), site.leaf("twin", "arista")]
    for name, twin in zip("ab", twins):
        site.follow(twin, name)
    site.follow(site.switch("closed"))
    states, warnings = listing(site)
    assert set(states) == {"Unknown,Stale"} and "leader.eligible" in warnings

    hook = site.start_hook()
    site.expect_reason("closed", "Refused")
    for name, twin in zip("ab", twins):
        lab.expect(lambda: site.status(name)["name"], f"twin-{twin.state.chassis_id}")
        twin.set_link(twin.first, False)
        site.expect_state(name, twin.first, "down")
    assert listing(site)[0] == ["Refused", "Connected", "Connected"]

    successor = site.start_hook({"rdmaNeighbor": {"enabled": True}})
    successor.wait_for_log("the switches are followed by")
    audit = cluster.audit()
    hook.stop()
    for line in "a: subscribed", "b: subscribed", "closed: Refused":
        successor.wait_for_log(line)
    twins[0].set_link(twins[0].first, True)
    site.expect_state("a", twins[0].first, "up")
    assert [w.name for w in audit.writes() if w.resource == "switchendpoints"] == ["a"]
    assert site.neighbor("b", twins[1].first) == SPINE_PEER

    successor.stop()
    assert listing(site)[0] == ["Refused,Stale", "Stale", "Stale"]

    site.start_hook({"health": {"forgetAfter": "300ms"}})
    lab.expect(site.neighbor, None, "b", twins[1].first)
    cluster.delete_all("switchendpoints")
    lab.expect(lambda: cluster.get("leases", LEASE)["spec"].get("holderIdentity"), None)


def test_secrets_need_a_role_that_nothing_else_needs(site, lab, cluster):
    cluster.rules.install()
    subjects = [{"kind": "ServiceAccount", "name": "hook", "namespace": "unifabric"}]

    def bind(kind, role):
        reference = {"kind": kind, "name": f"unifabric-{role}"}
        resource = f"{kind.lower()}bindings"
        cluster.create(resource, role, roleRef=reference, subjects=subjects)

    for role in "hook", "leader":
        bind("ClusterRole", role)
        bind("Role", role)
    token = cluster.service_account_token("hook")
    kubeconfig = cluster.write_kubeconfig({"token": token})
    site.write_secret("login", {"username": "admin", "password": "secret"})
    site.follow(site.leaf("open"))
    locked = site.leaf("locked", login=("admin", "secret"))
    site.follow(locked, secretName="login", tls="none")
    hook = site.start_hook({"kubernetes": {"kubeconfig": kubeconfig}})
    hook.wait_for_log("leading")
    site.expect_reason("open")
    site.expect_reason("locked", "SecretUnreadable", "unifabric-switches")

    rules = cluster.get("roles", LEASE)["rules"]
    cluster.patch("roles", LEASE, {"rules": [{**rules[0], "resourceNames": ["login"]}]})
    bind("Role", "switches")
    site.expect_reason("locked")


def shape(cluster):
    """Return the hosts of each domain at each tier, and the switches' tiers."""
    partitions = []
    for key in TIERS:
        domains = {}
        for host, domain in sorted(cluster.label_values(key).items()):
            domains.setdefault(domain, []).append(host)
        partitions.append(sorted(domains.values()))
    statuses = cluster.statuses("switchendpoints").values()
    return partitions, {status["name"]: status.get("tier") for status in statuses}


def cable_like(site, ethernet, tree):
    """Return switches and hosts with the cables of an InfiniBand topology."""
    vendors = {1: "sonic", 2: "arista", 3: "srlinux"}
    speakers = {name: ethernet.leaf(name) for name, n in tree.tiers.items() if n == 1}
    switches = {
        name: site.switch(name, vendors[tier], speakers[name].chassis_id)
        if tier == 1
        else site.switch(name, vendors[tier])
        for name, tier in tree.tiers.items()
    }
    hosts = {name: ethernet.node(name) for name in tree.hosts}
    for (near, _), (far, _) in tree.peers.items():
        if tree[near].kind is Kind.ADAPTER:
            host = hosts[near.split()[0]]
            name, alias = f"ens{near[-1]}", f"etp{tree.hosts.index(host.name)}"
            nic = host.roce(name, speakers[far], alias)
            # Only the host's own report tells the switch who this is.
            heard = Neighbor(host.chassis_id, "localhost", nic.mac, name, LINUX)
            switches[far].add_port(heard, alias=alias)
        elif tree[far].kind is Kind.SWITCH and near < far:
            switches[near].uplink(switches[far])
    return switches


def test_roce_and_infiniband_give_the_same_tree(site, lab, cluster):
    tree = FatTree(hosts=8, rails=1, hosts_per_leaf=2, spines=2, pods=2, cores=2)
    hosts = tree.hosts
    pods = [hosts[:4], hosts[4:]]
    expected = [[unit.hosts for unit in tree.units], pods, [hosts]], tree.tiers
    ethernet = roce.Site(lab, cluster)
    switches = cable_like(site, ethernet, tree)
    ethernet.start_lldpd()

    opensm = InfiniBand(lab, tree).opensm(cluster, roce.QUICK)
    lab.expect(shape, expected, cluster)
    opensm.stop()
    for resource in "fabrics", "switchendpoints", "fabricnodes", "scaleoutleafgroups":
        cluster.delete_all(resource)
    cluster.delete_all("nodes")
    for host in hosts:
        cluster.add_node(host)

    # The leaves alone tell of the spines, and so of the pods.
    ethernet.start_hooks()
    for switch in switches.values():
        ethernet.hosts[0].reach(switch.port)
    leaves = {name: 1 for name, tier in tree.tiers.items() if tier == 1}
    for name in leaves:
        site.follow(switches[name].start())
    lab.expect(shape, ([expected[0][0], pods, pods], leaves), cluster)

    def kinds():
        ports = site.ports("leaf-001").values()
        return sorted(port["neighbor"]["kind"] for port in ports)

    lab.expect(kinds, ["host", "host", "switch", "switch"])
    for name in switches.keys() - leaves.keys():
        site.follow(switches[name].start())
    lab.expect(shape, expected, cluster)

    def cut(switch, far):
        for name, port in switch.state.ports.items():
            if any(each.name == far for each in port.neighbors):
                switch.set_link(name, False)
                site.expect_state(switch.state.name, name, "down")

    nodes = cluster.watch("nodes")
    cut(switches["leaf-003"], "spine-003")
    cut(switches["spine-003"], "leaf-003")
    switches.pop("spine-001").stop()
    for switch in switches.values():
        cut(switch, "spine-001")
    lab.expect(lambda: site.condition("spine-001", "Stale")["status"], "True")

    # A tier for a new switch shows that the leader has derived the tree again.
    late = site.switch("spine-005")
    with switches["leaf-004"].change():
        switches["leaf-004"].uplink(late)
    ethernet.hosts[0].reach(late.port)
    site.follow(late.start())
    lab.expect(shape, (expected[0], {**tree.tiers, "spine-005": 2}), cluster)
    assert not nodes.names()
