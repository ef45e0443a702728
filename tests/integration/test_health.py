"""What `unifabric check` finds in real scans, in spoilt fat trees, and on a cluster."""

import csv
import itertools
import random
import re
from collections import Counter

import pytest
from switches import Site, server

from unifabric_lab import FatTree, InfiniBand, Topology, format_scan
from unifabric_lab.opensm import PERFMGR

GOOD = {"hosts": 16, "rails": 4, "hosts_per_leaf": 4, "spines": 2, "pods": 2}


def check(lab, *args):
    result = lab.cli("check", "-o", "json", *args, status=None)
    findings = result.json()["findings"]
    assert "error:" not in result.stderr
    assert result.returncode == any(f["severity"] != "info" for f in findings)
    return findings


def faults(findings):
    return [f for f in findings if f["severity"] != "info"]


def subjects(findings, name):
    return [f["subject"] for f in findings if f["check"] == name and not f["unknown"]]


def only(findings, name):
    (finding,) = (f for f in findings if f["check"] == name and not f["unknown"])
    return finding


@pytest.fixture
def real(lab, corpus):
    return lambda name: check(lab, "--from", next(corpus.glob(f"ibnet*/{name}.txt")))


@pytest.fixture
def saved(lab):
    def save(scan):
        text = format_scan(scan) if isinstance(scan, Topology) else scan
        return "--from", lab.write("scan.txt", text)

    return save


def swap(tree, a, b):
    """Pull the cables out of two ports, and put each into the other."""
    far_a, far_b = tree.uncable(a), tree.uncable(b)
    tree.cable(a, far_b)
    tree.cable(b, far_a)


def test_real_scans(real):
    (slow,) = faults(real("qdr-director"))
    assert slow["check"] == "slow-link" and re.search("4x DDR.*4x QDR", slow["message"])

    found = faults(real("hdr-rail-compute"))
    assert {f["check"] for f in found} == {"missing-uplink"}
    leaves = [f for f in found if "leaves" in f["title"]]
    assert len({f["at"]["device"] for f in leaves}) == len(leaves) == 13
    assert all("19 uplinks, and its peers 20" in f["message"] for f in leaves)
    assert all(f["at"]["port"] for f in found)

    found = real("edr-loops-and-stderr")
    ports = [subject.split("/")[1] for subject in subjects(found, "loopback-cable")]
    assert ports == ["1", "19", "29"]
    assert subjects(found, "slow-link") == ["switch-de779e/8"]

    found = real("ndr-rail-bringup")
    assert re.match("The 10 hosts .* HCA-5", only(found, "missing-rail")["message"])
    assert len(subjects(found, "unnamed-adapter")) == 74
    assert subjects(found, "crossed-rail") == [f"B09-P1-IBLEAF-0{n}-08/1" for n in "34"]

    assert len(subjects(real("qdr-hosts-on-spine"), "host-on-spine")) == 3
    assert only(real("ndr-lone-adapter"), "incomplete")["severity"] == "warning"


def test_other_cards_and_other_numbering_are_no_fault(real):
    assert not faults(real("ndr-ibdiagnet-before"))
    checks = {f["check"] for f in faults(real("hdr-storage"))}
    assert checks == {"missing-uplink", "unnamed-adapter"}


def test_a_large_report_fits_two_screens(lab, corpus):
    scan = corpus / "ibnetdiscover/hdr-rail-compute.txt"
    lines = lab.cli("check", "--from", scan, status=1).stdout.splitlines()
    assert len(lines) <= 48
    assert "warning: Missing uplinks of leaves (13) [missing-uplink]" in lines


@pytest.mark.once
def test_a_sound_fabric_has_no_fault(lab, saved):
    shapes = [
        GOOD,
        {"hosts": 1},
        {"hosts": 33, "rails": 2, "storage": 5},
        {"hosts": 70, "rails": 1, "uplinks": 4},
        {"hosts": 8, "rails": 2, "hosts_per_leaf": 4, "cores": 2},
        {"hosts": 8, "rails": 2, "hosts_per_leaf": 4, "spines": 2, "cores": 3},
        {"hosts": 21, "rails": 4, "hosts_per_leaf": 4, "pods": 3, "storage": 6},
        {"hosts": 40, "rails": 3, "hosts_per_leaf": 8, "pods": 2, "spines": 3},
    ]
    for shape in shapes:
        assert not faults(check(lab, *saved(FatTree(**shape)))), shape


class Vandal:
    """Spoils a fat tree. Each way returns a check, and the ports it must name."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        pods, spines = self.random.choice([(1, 2), (1, 4), (2, 2), (2, 4)])
        self.tree = FatTree(
            hosts=8 * pods,
            rails=self.random.choice([3, 4, 8]),
            hosts_per_leaf=4,
            uplinks=self.random.choice([4, 8]),
            spines=spines,
            pods=pods,
            radix=254,
        )

    def tier(self, end):
        return self.tree.tiers.get(end[0], 0)

    def port(self, near, far, where=lambda end: True):
        """Choose a port of a switch of tier 'near' that leads to tier 'far'."""
        peers = self.tree.peers
        ends = [e for e in peers if (self.tier(e), self.tier(peers[e])) == (near, far)]
        return self.random.choice([end for end in ends if where(end)])

    def host(self, end):
        return self.tree.peers[end][0].split()[0]

    def cross_rails(self):
        a = self.port(1, 0)
        b = self.port(1, 0, lambda e: e != a and self.host(e) == self.host(a))
        swap(self.tree, a, b)
        return "crossed-rail", a, b

    def cross_hosts(self):
        a = self.port(1, 0)
        b = self.port(1, 0, lambda e: e[0] != a[0] and self.host(e) != self.host(a))
        swap(self.tree, a, b)
        return "crossed-rail", a, b

    def move_nic(self):
        a = self.port(1, 0)
        leaf, _ = self.port(1, 0, lambda e: e[0] != a[0])
        return "crossed-rail", self.tree.cable(leaf, self.tree.uncable(a))[0]

    def pull_nic(self):
        a = self.port(1, 0)
        del self.tree.nodes[self.tree.uncable(a)[0]]
        return "missing-nic", a

    def put_nic_on_spine(self):
        nic = self.tree.uncable(self.port(1, 0))
        return "host-on-spine", self.tree.cable(self.port(2, 1)[0], nic)[0]

    def pull_uplink(self):
        a = self.port(1, 2)
        self.tree.uncable(a)
        return "missing-uplink", a

    def cross_uplinks(self):
        peers = self.tree.peers
        a = self.port(2, 1)
        b = self.port(2, 1, lambda e: e[0] != a[0] and peers[e][0] != peers[a][0])
        swap(self.tree, a, b)
        return "crossed-uplink", a, b

    def move_uplink(self):
        a = self.port(2, 1)
        spine, _ = self.port(2, 1, lambda e: e[0] != a[0])
        return "crossed-uplink", self.tree.cable(spine, self.tree.uncable(a))[0]

    def join_leaves(self):
        a = self.port(1, 2)
        self.tree.uncable(a)
        leaf, _ = self.port(1, 2, lambda e: e[0] != a[0])
        return "stray-cable", *self.tree.cable(a, leaf)

    def loop_back(self):
        a = self.port(1, 2)
        self.tree.uncable(a)
        return "loopback-cable", *self.tree.cable(a, a[0])

    WAYS = (
        *(cross_rails, cross_hosts, move_nic, pull_nic, put_nic_on_spine),
        *(pull_uplink, cross_uplinks, move_uplink, join_leaves, loop_back),
    )


def ends(finding):
    sides = (finding.get(side, {}) for side in ("at", "peer"))
    return {(s["device"], int(s["port"])) for s in sides if s.get("port", "").isdigit()}


@pytest.mark.once
@pytest.mark.parametrize("way", Vandal.WAYS, ids=lambda way: way.__name__)
def test_each_miscabling_is_found_at_its_port(lab, saved, way):
    for seed in range(10):
        vandal = Vandal(f"{way.__name__} {seed}")
        name, *ports = way(vandal)
        found = faults(check(lab, *saved(vandal.tree)))
        named = [f for f in found if f["check"] == name]
        assert set(ports) <= set().union(*map(ends, named)), (seed, found)
        assert all(ends(finding) & set(ports) for finding in found), (seed, found)
        if name.startswith("crossed") and len(ports) == 2:
            (remedy,) = {finding["remedy"] for finding in found}
            assert remedy.startswith("Swap the cables in ")
            assert all(re.search(rf"{s}/{p}\b", remedy) for s, p in ports)


def test_cables_in_the_wrong_port_of_the_right_switch_are_infos(lab, saved):
    tree = FatTree(**GOOD)
    swap(tree, ("leaf-001", 1), ("leaf-001", 2))
    swap(tree, ("leaf-002", 5), ("leaf-002", 8))
    found = check(lab, *saved(tree))
    assert not faults(found)
    assert subjects(found, "host-port-order") == ["leaf-001/1", "leaf-001/2"]
    remedy = only(found, "uplink-port-order")["remedy"]
    assert remedy == "Swap the cables in leaf-002/5 and leaf-002/8."


def test_both_of_two_leaves_that_disagree_are_named(lab, saved):
    tree = FatTree(hosts=8, rails=2, hosts_per_leaf=4, spines=4, pods=2)
    swap(tree, ("spine-001", 2), ("spine-005", 2))
    found = subjects(check(lab, *saved(tree)), "uneven-uplinks")
    assert found == [f"leaf-00{n}/5" for n in "1234"]


def test_leaves_under_no_one_root_are_named(lab, saved):
    tree = FatTree(hosts=3, rails=1, hosts_per_leaf=1, uplinks=2, spines=2)
    tree.uncable(("leaf-001", 2))
    tree.uncable(("leaf-002", 3))
    advice = only(check(lab, *saved(tree)), "routing-engine")["message"]
    assert "leaf-001 and leaf-002 are under no one root" in advice


def test_a_port_report_may_repeat_a_guid_but_not_a_line(lab, saved):
    def cable(port, guid):
        switch, adapter = f"SW 1 {port} 0xaa", f"CA {port + 1} 1 {guid}"
        return (
            f"{switch} 4x HDR - {adapter} ( 'leaf' - 'gpu-{port} mlx5_0' )\n"
            f"{adapter} 4x HDR - {switch} ( 'gpu-{port} mlx5_0' - 'leaf' )\n"
        )

    found = check(lab, *saved(cable(1, "0xb1") + cable(2, "0xb1") + cable(3, "0xc1")))
    assert [f["subject"] for f in faults(found)] == ["leaf/1", "leaf/2"]
    assert "0x00000000000000b1" in found[0]["message"]
    twice = saved(cable(1, "0xb1") * 2)
    assert "listed again" in lab.cli("check", *twice, status=2).stderr


def with_rate(text, description, rate):
    """Change the rate of the links of the nodes so described, at both ends."""
    records = [
        record.replace("4xHDR", rate)
        if re.search(rf'^\w+\t.*# "{description}"', record, re.M)
        else re.sub(rf'("{description}" lid 0 )4xHDR', rf"\g<1>{rate}", record)
        for record in text.split("\n\n")
    ]
    return "\n\n".join(records)


def test_links_are_compared_on_their_switch_and_on_their_host(lab, saved):
    text = format_scan(FatTree(**GOOD))
    text = with_rate(text, "gpu-0001 mlx5_0", "1xHDR")
    text = with_rate(text, "gpu-000[567] mlx5_1", "4xEDR")  # Most of that leaf.
    text = with_rate(text, r"gpu-0016 mlx5_\d", "4xEDR")  # An older host.
    found = check(lab, *saved(text))
    assert [(f["check"], f["subject"]) for f in faults(found)] == [
        *(("slow-link", f"leaf-006/{port}") for port in "123"),
        ("narrow-link", "leaf-001/1"),
    ]
    assert len(subjects(found, "slow-link")) == 3 + 4


def test_duplicates(lab, saved):
    tree = FatTree(**GOOD)
    tree["gpu-0002 mlx5_0"].guid = tree["gpu-0001 mlx5_0"].guid
    tree["gpu-0006 mlx5_1"].description = "gpu-0005 mlx5_1"
    tree["spine-002"].description = "spine-001"
    lids = r'(# "(?:core-001|leaf-009)" enhanced port 0 lid) 0'
    scan = saved(re.sub(lids, r"\1 77", format_scan(tree)))

    found = check(lab, *scan, "--only", "duplicate-*")
    assert subjects(found, "duplicate-guid") == ["leaf-001/1", "leaf-001/2"]
    assert subjects(found, "duplicate-lid") == ["core-001/0", "leaf-009/0"]
    names = [s.split("-0x")[0] for s in subjects(found, "duplicate-name")]
    assert names == ["leaf-006/1", "leaf-006/2", "spine-001", "spine-001"]
    assert "is also that of the device" in lab.cli("links", *scan, status=2).stderr


def test_checks_are_picked_and_silenced(lab, saved):
    tree = FatTree(**GOOD)
    tree.uncable(("leaf-001", 5))
    tree.uncable(("leaf-002", 8))
    tree.cable("leaf-003", "leaf-003")
    scan = saved(tree)

    def left(*flags):
        return [f["subject"] for f in faults(check(lab, *scan, *flags))]

    assert left() == ["leaf-001/5", "leaf-002/8", "leaf-003/9"]
    assert left("--only", "loopback-cable") == ["leaf-003/9"]
    assert left("--skip", "loop*,missing-uplink:LEAF-001/5") == ["leaf-002/8"]
    assert left("--device", "spine-001") == ["leaf-001/5"]
    assert left("--severity", "minor") == []
    for flags in ("--only", "routing-loop"), ("--device", "spine-001"):
        assert "ib0 cannot be followed" in str(check(lab, *scan, *flags))
    skip = ["missing-uplink", "*:leaf-003"]
    config = "--config", lab.write_config({"check": {"skip": skip}})
    assert left(*config) == []
    assert len(left(*config, "--only", "missing-uplink")) == 2

    for flag, value, message in (
        ("--skip", "slow-links", "did you mean 'slow-link'?"),
        ("--only", "slow-link:", "names no place"),
        ("--device", "leaf-1", "there is no device"),
        ("--fabric", "ib7", "there is no fabric"),
    ):
        assert message in lab.cli("check", *scan, flag, value, status=2).stderr

    rows = lab.cli("check", *scan, "-o", "csv", status=1).stdout.splitlines()
    counts = Counter(row["CHECK"] for row in csv.DictReader(rows))
    assert counts == Counter(f["check"] for f in check(lab, *scan))


def test_opensm_takes_the_advice_and_a_fallback_is_told(lab, cluster, saved):
    tree = FatTree(hosts=4, rails=2, hosts_per_leaf=2, uplinks=4, spines=2)
    advice = only(check(lab, *saved(tree)), "routing-engine")
    assert "ftree" in advice["title"] and "depth 2" in advice["message"]
    roots = lab.cli("check", "--root-guids", *saved(tree)).stdout
    spines = [f"{tree[f'spine-00{n}'].guid:#018x}" for n in "12"]
    assert roots.split() == advice["rootGUIDs"] == spines

    ib = InfiniBand(lab, tree)
    options = {"routing_engine": "ftree", "root_guid_file": lab.write("roots", roots)}
    ib.opensm(cluster, **options, **PERFMGR)

    def found():
        return check(lab, "--kubeconfig", cluster.operator, "--skip", "*routes")

    lab.wait_for(lambda: "OpenSM uses ftree" in str(found()), "ftree")
    assert not faults(found()) and subjects(found(), "no-standby") == ["ib0"]

    errors = itertools.count(1)

    def counted():
        ib.set_counters(("leaf-002", 1), PortRcvErrors=min(next(errors), 40))
        return subjects(found(), "link-errors") == ["leaf-002/1"]

    lab.wait_for(counted, "errors that raise no alarm")
    ib.pull(("leaf-001", 3))
    ib.move("gpu-0004 mlx5_1", ("spine-002", 40))
    wanted = {
        ("link-down", "leaf-001/3"),
        ("host-on-spine", "spine-002/40"),
        ("routing-fallback", "ib0"),
    }
    lab.expect(lambda: {(f["check"], f["subject"]) for f in faults(found())}, wanted)
    assert "updn" in only(found(), "routing-engine")["title"]


def test_ethernet_switches_are_checked_like_any_other(lab, cluster):
    site = Site(lab, cluster)
    spines = [site.switch(f"spine-{n}", "arista") for n in "12"]
    leaves = [site.switch(f"leaf-{n}", "arista") for n in "123"]
    ports = {}
    for rail, leaf in enumerate(leaves, 1):
        for number in range(1, 5):
            nic = f"ens{4 - rail if number == 2 else rail}"
            port = leaf.add_port(server(f"gpu-{number}", number, nic))
            ports[rail, number] = f"leaf-{rail}/{port}"
        slow = port
        uplinks = [leaf.uplink(spine) for spine in spines]
    leaves[-1].state.ports[slow].gigabits = 100
    for switch, port in zip((leaves[-1], spines[-1]), uplinks[-1]):
        del switch.state.ports[port]
    for switch in *spines, *leaves:
        site.follow(switch.start())
    for number in range(1, 5):
        cluster.add_node(f"gpu-{number}")
    site.start_hook()

    def found():
        findings = check(lab, "--kubeconfig", cluster.operator)
        return [(f["check"], f["subject"]) for f in faults(findings)]

    wanted = [
        ("crossed-rail", ports[1, 2]),
        ("crossed-rail", ports[3, 2]),
        ("slow-link", ports[3, 4]),
        ("missing-uplink", f"leaf-3/{uplinks[-1][0]}"),
    ]
    lab.expect(found, wanted)
