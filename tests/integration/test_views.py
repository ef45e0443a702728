"""links, tree and place, and the tiers that the CLI shows."""

import csv
import io
import json
import re

import pytest
import roce
import yaml

from subnets import Site
from unifabric_lab import FatTree, Kind, Slurm, format_scan, guid_text

TREE = FatTree(10, rails=2, hosts_per_leaf=3, pods=2, spines=2, cores=2, uplinks=2)


@pytest.fixture
def scan(lab):
    return "--from", lab.write("scan.txt", format_scan(TREE))


def rows(lab, *args, **options):
    text = lab.cli(*args, "-o", "csv", **options).stdout
    return list(csv.DictReader(io.StringIO(text)))


def tiers(lab, path, key="NAME"):
    return {row[key]: int(row["TIER"]) for row in rows(lab, "switches", "--from", path)}


def count_domains(hosts):
    return [len({row[key] for row in hosts}) for key in ("GROUP", "TIER-2", "TIER-3")]


def ends(row):
    return tuple(row[key] for key in ("DEVICE-A", "PORT-A", "DEVICE-B", "PORT-B"))


def branches(branch):
    yield branch
    for child in branch["children"]:
        yield from branches(child)


def test_three_tiers_of_a_rail_optimised_fabric(lab, corpus):
    path = corpus / "ibnetdiscover/hdr-rail-compute.txt"
    hosts = [row for row in rows(lab, "nodes", "--from", path) if row["COMPUTE"] == "8"]
    found = {(re.match(r"\D+", name)[0], n) for name, n in tiers(lab, path).items()}
    lines = lab.cli("tree", "--from", path).stdout.splitlines()

    assert (len(hosts), count_domains(hosts)) == (458, [25, 4, 1])
    assert found == {("LG", 1), ("CSPINE", 2), ("CCORE", 3), ("MLG", 1), ("MSPINE", 2)}
    assert len(lines) < 120 and max(map(len, lines)) <= 100
    assert all(map(str.isascii, lines))
    for count, tier in (20, 1), (21, 2), (200, 3):
        placed = lab.cli("place", str(count), "--from", path, "-o", "json").json()
        assert (len(set(placed["nodes"])), placed["tier"]) == (count, tier)


def test_hosts_on_a_spine(lab, corpus):
    path = corpus / "ibnetdiscover/qdr-hosts-on-spine.txt"

    assert tiers(lab, path) == {f"ib{n}": 1 if n < 7 else 2 for n in range(1, 9)}
    placed = lab.cli("place", "144", "--from", path, "-o", "json").json()
    assert (len(set(placed["nodes"])), placed["tier"]) == (144, 2)


def test_the_chips_of_a_director(lab, corpus):
    found = tiers(lab, corpus / "ibnetdiscover-ports/qdr-director.txt")

    boards = sorted((name.split()[-1][0], tier) for name, tier in found.items())
    assert boards == [("L", 1)] * 16 + [("S", 2)] * 9


@pytest.mark.parametrize(
    "shape",
    [
        {"hosts": 8},
        {"hosts": 13, "storage": 3},
        {"hosts": 16, "pods": 4},
        {"hosts": 14, "pods": 2, "rails": 1, "spines": 4, "cores": 8, "storage": 1},
        {"hosts": 8, "spines": 2, "cores": 1},
    ],
)
def test_tiers_come_from_cables_alone(lab, shape):
    tree = FatTree(**{"rails": 4, **shape}, hosts_per_leaf=4, factory_descriptions=True)
    pods = shape.get("pods", 1)
    # The core of a single pod looks like an empty leaf.
    wanted = {
        guid_text(tree[name].guid): 1 if (tier, pods) == (3, 1) else tier
        for name, tier in tree.tiers.items()
    }

    for _ in "as built", "with aggregation nodes and loop-back cables":
        path = lab.write("scan.txt", format_scan(tree))
        assert tiers(lab, path, "ID") == wanted
        hosts = rows(lab, "nodes", "--from", path)
        assert count_domains(hosts) == [len(tree.units), pods, 1]
        for switch in tree.of_kind(Kind.SWITCH):
            switch.ports += 3
            name = f"sharp-{len(tree.nodes)}"
            tree.adapter(name, "Mellanox Technologies Aggregation Node")
            tree.cable(switch.name, name)
            tree.cable(switch.name, switch.name)


def test_newer_columns_of_a_csv_come_last(lab, scan):
    titles = {
        "nodes": "NAME,STATUS,GROUP,COMPUTE,STORAGE,DOWN,NODE,FABRICS,DETAIL,"
        "TIER-2,TIER-3",
        "switches": "NAME,STATUS,FABRIC,ID,TO-HOSTS,TO-SWITCHES,DOWN,RESOURCE,"
        "DESCRIPTION,DETAIL,TIER",
    }
    for command, line in titles.items():
        assert lab.cli(command, *scan, "-o", "csv").stdout.startswith(f"{line}\n")


def test_real_fabrics_have_each_cable_once(lab, corpus):
    tables = list(corpus.glob("ibnetdiscover*/counts.tsv"))
    assert tables
    for table in tables:
        for counts in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            found = rows(lab, "links", "--from", table.parent / counts["file"])
            ports = {
                (row[f"ID-{end}"], row[f"PORT-{end}"]) for row in found for end in "AB"
            }
            assert len(found) == len(ports) / 2 == int(counts["links"]), counts["file"]
            assert all(
                all(ends(row)) and row["WIDTH"] and row["SPEED"] for row in found
            )


def test_links_are_the_cabling(lab):
    tree = FatTree(2, rails=1, uplinks=2)
    tree.cable(("spine-001", 9), ("spine-001", 7))
    odd = guid_text(tree.adapter("odd", "=cmd() x y").guid)
    tree.cable("odd", ("leaf-001", 10))
    scan = "--from", lab.write("scan.txt", format_scan(tree))

    found = rows(lab, "links", *scan)
    document = lab.cli("links", *scan, "-o", "json").json()

    assert list(map(ends, found)) == [
        ("leaf-001", "1", "gpu-0001", "mlx5_0"),
        ("leaf-001", "2", "gpu-0002", "mlx5_0"),
        ("leaf-001", "3", "spine-001", "1"),
        ("leaf-001", "4", "spine-001", "2"),
        ("leaf-001", "10", odd, "1"),
        ("spine-001", "7", "spine-001", "9"),
    ]
    assert found[4]["DESCRIPTION-B"] == "'=cmd() x y"
    assert yaml.safe_load(lab.cli("links", *scan, "-o", "yaml").stdout) == document
    leaf, adapter = (guid_text(tree[n].guid) for n in ("leaf-001", "gpu-0001 mlx5_0"))
    assert document["links"][0] == {
        "fabric": "ib0",
        "a": {"device": "leaf-001", "port": "1", "id": leaf, "kind": "switch"},
        "b": {"device": "gpu-0001", "port": "mlx5_0", "id": adapter, "kind": "host"},
        **{"state": "up", "width": "4x", "speed": "HDR", "stale": False},
    }
    assert rows(lab, "links", odd[5:].upper(), "GPU-0002", *scan) == found[1::3]
    assert rows(lab, "links", "spine-001", "leaf-001", *scan) == found
    assert "mean 'gpu-0001'" in lab.cli("links", "gpu-001", *scan, status=2).stderr


def test_place(lab, scan):
    def place(*args):
        return lab.cli("place", *args, *scan).stdout

    # The groups have 3 and 3 hosts in one pod, and 3 and 1 in the other.
    assert place("1") == "gpu-0010\n"
    assert place("4").split() == TREE.hosts[6:]
    assert json.loads(place("5", "-ojson"))["tier"] == 2
    assert yaml.safe_load(place("10", "-oyaml")) == {"nodes": TREE.hosts, "tier": 3}
    assert count_domains(
        [{"GROUP": row["TIER-1"], **row} for row in rows(lab, "place", "7", *scan)]
    ) == [3, 2, 1]

    idle = "--hosts", "gpu-[0001-0005],login", "--hosts", "GPU-0001"
    result = lab.cli("place", "2", *idle, *scan)
    assert result.stdout.split() == TREE.hosts[3:5] and "login" in result.stderr
    assert place("1", "--hosts", "GPU-0002") == "GPU-0002\n"
    result = lab.cli("place", "6", *idle, *scan, status=1)
    assert result.stdout == "" and "fabric ib0, has 5" in result.stderr
    for count in [], ["0"], ["-1"], ["2x"], ["1.5"], [""], ["9" * 30], ["1", "2"]:
        assert lab.cli("place", *count, *scan, status=2).stdout == ""


def test_srun_takes_what_place_prints(lab, scan):
    slurm = Slurm(lab, TREE.hosts)
    slurm.topology.write_text(lab.cli("export", "slurm-tree", *scan).stdout)
    slurm.start()
    idle = slurm.run("sinfo", "-h", "-t", "idle", "-o", "%N").stdout.strip()

    hosts = lab.cli("place", "4", "--hosts", idle, *scan).stdout.strip()

    result = slurm.run("srun", "--test-only", "-w", hosts, "true")
    assert "on nodes gpu-[0007-0010] " in result.stderr


def test_two_fabrics_and_a_storage_fabric(lab, scan):
    other = FatTree(2, rails=1, uplinks=1, subnet=1)
    for node in other.of_kind(Kind.ADAPTER):
        node.description = node.description.replace("gpu", "cpu")
    args = "--from", f"ib1={lab.write('other.txt', format_scan(other))}", *scan
    config = lab.write_config({"rdmaNeighbor": {"storageRdmaNicFilter": "fabric=ib1"}})

    assert "ib0, has 10" in lab.cli("place", "11", *args, status=1).stderr
    assert lab.cli("tree", "IB1", *args, "--config", config).stdout == (
        "fabric ib1: 2/2 healthy, 3 links\n"
        "| 1 switch of tier 1: leaf-001\n"
        "| 1 switch of tier 2: spine-001\n"
        "`-- storage: 2/2 healthy\n"
        "      hosts: cpu-[0001-0002]\n"
    )
    assert "mean 'ib0'" in lab.cli("tree", "ib00", *args, status=2).stderr


def test_every_format_has_the_same_tree(lab, scan):
    document = lab.cli("tree", *scan, "-o", "json").json()
    found = list(branches(*document["fabrics"]))

    assert yaml.safe_load(lab.cli("tree", *scan, "-o", "yaml").stdout) == document
    assert {s["name"]: b["tier"] for b in found for s in b["switches"]} == TREE.tiers
    assert [
        (row["NAME"], int(row["TOTAL"]), row["MEMBERS"])
        for row in rows(lab, "tree", *scan)
    ] == [
        (b["name"], b["totalNodes"], ",".join(n["name"] for n in b["nodes"]))
        for b in found
    ]
    assert [b["totalNodes"] for b in found] == [10, 10, 6, 3, 3, 4, 3, 1]


def test_faults_and_stale_data_in_a_cluster(lab, cluster):
    site = Site(lab, cluster, TREE)
    opensm = site.opensm()
    access = "--kubeconfig", cluster.operator

    def tree():
        return re.sub(r" [0-9a-f]{16}:", ":", lab.cli("tree", *access).stdout)

    def states():
        return {ends(row): row["STATE"] for row in rows(lab, "links", *access)}

    lab.wait_for(lambda: "tier 3 domain: 10/10" in tree(), "the whole tree")
    site.ib.pull("gpu-0008 mlx5_1")
    site.ib.kill("core-001")
    wanted = (
        "fabric ib0: 9/10 healthy, 52 links (9 down)\n"
        "`-- tier 3 domain: 9/10 healthy\n"
        "    | 2 switches: core-[001-002]\n"
        "    | ! switch core-001 Unreachable\n"
    )
    lab.expect(lambda: tree()[: len(wanted)], wanted)

    assert tree().endswith(
        "    `-- tier 2 domain: 3/4 healthy\n"
        "        | 2 switches: spine-[003-004]\n"
        "        |-- group: 2/3 healthy\n"
        "        |     2 switches: leaf-[005-006]\n"
        "        |     hosts: gpu-[0007-0009]\n"
        "        |     ! gpu-0008 LinkDown: mlx5_1 is down: check leaf-006 port 2\n"
        "        `-- group: 1/1 healthy\n"
        "              2 switches: leaf-[007-008]\n"
        "              hosts: gpu-0010\n"
    )
    assert len(states()) == len(TREE.peers) / 2
    assert states()["leaf-006", "2", "gpu-0008", "mlx5_1"] == "Down"
    placed = lab.cli("place", "2", *access)
    assert (placed.stdout, placed.stderr) == ("gpu-0007 gpu-0009\n", "")

    opensm.stop()
    assert set(states().values()) == {"Stale", "Down,Stale"}
    assert tree().count("healthy (stale)") == 8
    for command in ["links"], ["tree"], ["place", "1"], ["names", "generate"]:
        assert "fabric ib0 is stale" in lab.cli(*command, *access).stderr


def test_roce_from_hosts_and_from_a_switch(lab, cluster):
    site = roce.Site(lab, cluster)
    for number in 1, 2:
        nic = site.node(f"gpu-{number}").roce("ens1")
        nic.plug()
        nic.announce(roce.switch_frame(number, "Ethernet8"))
    site.start()
    site.expect(lambda: len(cluster.label_values()), 2)
    access = "--kubeconfig", cluster.operator

    def links():
        return [(*ends(row), row["SPEED"]) for row in rows(lab, "links", *access)]

    def port(name, peer, kind):
        neighbor = {"id": f"id-{peer}", "sysName": peer, "portName": "p1", "kind": kind}
        return {"name": name, "status": "up", "speed": "400G", "neighbor": neighbor}

    assert links() == [(f"leaf-{n}", "Ethernet8", f"gpu-{n}", "ens1", "") for n in "12"]
    placed = lab.cli("place", "2", *access, "-o", "json").json()
    assert placed == {"nodes": ["gpu-1", "gpu-2"], "tier": 2}

    ports = [port("Ethernet8", "gpu-1", "host"), port("Ethernet16", "spine", "switch")]
    status = {"name": "leaf-1", "switchID": "02:11:00:00:00:01", "fabric": "ethernet"}
    cluster.create("switchendpoints", "leaf-1")
    patch = {"status": {**status, "ports": {"details": ports}}}
    cluster.patch("switchendpoints", "leaf-1/status", patch)

    assert links() == [
        ("leaf-1", "Ethernet8", "gpu-1", "ens1", "400G"),
        ("leaf-1", "Ethernet16", "spine", "p1", "400G"),
        ("leaf-2", "Ethernet8", "gpu-2", "ens1", ""),
    ]
    for line in "switch: leaf-1", "switch: leaf-2", "switch: spine", "hosts: gpu-2":
        lab.wait_for(lambda: line in lab.cli("tree", *access).stdout, line)
