"""Exports, from scans and from a real API server. test_slurm.py has Slurm's side."""

import re
import signal
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from promises import wait_for_statuses
from unifabric_lab import HEALTHY_LABEL, FatTree, InfiniBand, Topology, format_scan

MANUAL = Path(__file__).parents[2] / "docs" / "schedulers.md"


def export(lab, tree, *args, **options):
    return lab.cli("export", *args, "--from=-", input=format_scan(tree), **options)


def fields(text):
    """Return the lines of a topology.conf, each as a mapping."""
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    return [dict(word.split("=") for word in line.split()) for line in lines]


def members(text):
    """Return the tier and the members' names of each HyperNode."""
    return {
        each["metadata"]["name"]: (
            each["spec"]["tier"],
            [m["selector"]["exactMatch"]["name"] for m in each["spec"]["members"]],
        )
        for each in yaml.safe_load_all(text)
    }


def drawn(lab, text):
    """Return the lines of text of each box and each cable, as Graphviz drew them."""
    result = lab.run(["dot", "-Tsvg"], input=text)
    assert not result.stderr
    found = {"node": [], "edge": []}
    for group in ElementTree.fromstring(result.stdout).iterfind(".//{*}g"):
        if group.get("class") in found:
            lines = [line.text for line in group.iterfind("{*}text")]
            found[group.get("class")].append(lines)
    return found["node"], found["edge"]


def pods():
    return FatTree(hosts=8, rails=2, hosts_per_leaf=2, pods=2)


def test_slurms_formats_say_the_same(lab):
    tree = fields(export(lab, pods(), "slurm-tree").stdout)
    *blocks, sizes = fields(export(lab, pods(), "slurm-block").stdout)
    as_yaml = yaml.safe_load(export(lab, pods(), "slurm-yaml").stdout)

    assert [block["Nodes"] for block in blocks] == [
        f"gpu-[{n:04}-{n + 1:04}]" for n in (1, 3, 5, 7)
    ]
    assert sizes == {"BlockSizes": "2,4"}
    assert as_yaml == export(lab, pods(), "slurm-yaml", "-o", "json").json()
    assert [next(iter(each)) for each in as_yaml] == ["topology", "topology"]
    assert [list(each.values()) for each in as_yaml[0]["tree"]["switches"]] == [
        list(each.values()) for each in tree
    ]
    assert as_yaml[1]["block"] == {
        "block_sizes": [2, 4],
        "blocks": [{"block": b["BlockName"], "nodes": b["Nodes"]} for b in blocks],
    }


def test_hosts_limit_an_export_and_spell_its_names(lab):
    result = export(lab, pods(), "slurm-tree", "--hosts=GPU_000[1-2].lab,cpu[1-9]")
    assert fields(result.stdout)[0]["Nodes"] == "GPU_0001.lab,GPU_0002.lab"
    assert "gpu-" not in result.stdout
    assert "9 unknown names, left out: cpu[1-9]" in result.stderr


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("", 2, "give one format: slurm-tree, "),
        ("slurm-tre", 2, "did you mean 'slurm-tree'"),
        ("slurm-tree -o json", 2, "cannot be written as json"),
        ("slurm-tree --hosts gpu-001", 2, "no known host: gpu-001; did you mean"),
        ("slurm-tree --hosts gpu[1-", 2, "--hosts: a bracket has no partner"),
        ("slurm-tree --watch -f x", 2, "--watch follows a cluster"),
        ("slurm-tree --exec true", 2, "--exec needs -f"),
        ("slurm-tree --blocks nvlink", 2, "has no blocks"),
        ("slurm-tree -f nowhere/x", 3, "cannot write nowhere/x: No such file"),
        ("slurm-tree -f logs", 3, "not a regular file"),
        ("slurm-tree -f x --exec false", 3, "--exec: exited with status 1"),
        ("slurm-block --block-sizes 2,6", 2, "6 is not 2, 4, 8 or so on times"),
        ("slurm-block --block-sizes 3", 1, "has only 2: gpu-[0001-0002]"),
        ("kueue --hosts gpu-0001", 2, "takes no --hosts"),
    ],
)
def test_mistakes_are_explained(lab, arguments, status, message):
    assert message in export(lab, pods(), *arguments.split(), status=status).stderr


def test_a_file_is_replaced_only_when_it_changes(lab):
    real, link, runs = lab.dir / "real", lab.dir / "link", lab.dir / "runs"
    link.symlink_to("real")
    flags = "slurm-tree", "-f", link, "--exec", "echo >> runs"

    export(lab, pods(), *flags)
    assert real.read_text() == export(lab, pods(), "slurm-tree").stdout
    real.chmod(0o640)
    first = real.stat().st_ino
    assert not export(lab, pods(), *flags).stdout
    assert (real.stat().st_ino, runs.read_text()) == (first, "\n")

    with real.open() as reader:
        export(lab, FatTree(hosts=2), *flags)
        assert "gpu-[0007-0008]" in reader.read()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert runs.read_text() == "\n\n"

    no_hosts, before = Topology(), real.read_text()
    no_hosts.cable(no_hosts.switch("a").name, no_hosts.switch("b").name)
    assert "no hosts" in export(lab, no_hosts, *flags, status=1).stderr
    assert real.read_text() == before
    assert not list(lab.dir.glob(".unifabric-*"))


def test_a_crowded_tier_is_drawn_by_domain(lab):
    tree = FatTree(hosts=10, rails=8, hosts_per_leaf=2, uplinks=1)

    def titles(*flags):
        boxes, _ = drawn(lab, export(lab, tree, "dot", *flags).stdout)
        return Counter(box[0] for box in boxes)

    assert titles()["8 switches"] == titles()["2 hosts"] == 5
    assert set(titles("-o", "wide")) >= {*tree.hosts, *tree.tiers}
    assert set(titles("--hosts=gpu-0003")) & {*tree.hosts, *tree.tiers} == {
        "gpu-0003",
        "spine-001",
        *tree.units[1].leaves,
    }


def test_hostile_names_are_drawn_as_text(lab):
    names = ['a"]; n0 -- n1; \\', "\\N \\G &lt; <b>{x|y}", "-> // /* #"]
    tree = Topology()
    for number, name in enumerate(names):
        tree.switch(f"s{number}", description=name.replace('"', "QUOTE"))
        tree.host(f"h{number}", [f"s{number}"])
    scan = format_scan(tree).replace("QUOTE", '"')
    boxes, cables = drawn(lab, lab.cli("export", "dot", "--from=-", input=scan).stdout)
    assert all([name] in boxes for name in names), boxes
    assert len(cables) == len(names)


@pytest.mark.parametrize(
    "name, chosen, hosts, tiers, cables",
    [
        ("hdr-rail-compute.txt", r"\w+-\d{4}", 458, [25, 4, 1], 100),
        ("qdr-hosts-on-spine.txt", r".*", 144, [7, 1], 20),
    ],
)
def test_real_fabrics(lab, corpus, name, chosen, hosts, tiers, cables):
    source = "--from", corpus / "ibnetdiscover" / name
    listed = lab.cli("nodes", *source, "-o", "csv").stdout.splitlines()[1:]
    names = [row.split(",")[0] for row in listed]
    names = [name for name in names if re.fullmatch(chosen, name)]
    flags = *source, "--hosts", ",".join(names)
    assert len(names) == hosts

    hypernodes = members(lab.cli("export", "volcano", *flags).stdout)
    counts = Counter(tier for tier, _ in hypernodes.values())
    assert counts == dict(enumerate(tiers, 1))
    children = [child for _, some in hypernodes.values() for child in some]
    assert sorted(children) == sorted([*names, *list(hypernodes)[:-1]])

    switches = fields(lab.cli("export", "slurm-tree", *flags).stdout)
    assert [f"unifabric-{row['SwitchName']}" for row in switches] == list(hypernodes)
    *blocks, _ = fields(lab.cli("export", "slurm-block", *flags).stdout)
    assert [b["Nodes"] for b in blocks] == [
        s["Nodes"] for s in switches if "Nodes" in s
    ]

    boxes, lines = drawn(lab, lab.cli("export", "dot", *source).stdout)
    assert len(boxes) < 100 and len(lines) < cables
    counted = (re.fullmatch(r"(\d+) hosts", box[0]) for box in boxes)
    assert sum(int(match[1]) for match in counted if match) == len(listed)


def test_kubernetes_gets_what_its_nodes_have(lab, cluster):
    tree = FatTree(hosts=6, rails=2, hosts_per_leaf=3, uplinks=1)
    nodes = [f"{host}.lab" for host in tree.hosts[:5]]
    for node, clique in zip(nodes, ["x.1", "x.1", "x.2", "x.2", None]):
        cluster.add_node(node, {"nvidia.com/gpu.clique": clique} if clique else {})
    cluster.start_scheduler()
    ib = InfiniBand(lab, tree)
    ib.opensm(cluster)

    def run(*args):
        return lab.cli("export", *args, "--kubeconfig", cluster.operator)

    def healthy():
        return Counter(cluster.label_values(HEALTHY_LABEL).values())

    lab.expect(healthy, {"true": 5})
    lab.expect(lambda: len(cluster.statuses("switchendpoints")), len(tree.tiers))
    ib.pull("gpu-0004 mlx5_1")
    lab.expect(healthy, {"true": 4, "false": 1})
    wait_for_statuses(cluster)

    topology, flavor = yaml.safe_load_all(run("kueue").stdout)
    assert run("kueue", "-o", "json").json()["items"] == [topology, flavor]
    assert yaml.safe_load(run("kai").stdout)["spec"] == topology["spec"]
    assert flavor["spec"] == {
        "nodeLabels": {HEALTHY_LABEL: "true"},
        "topologyName": topology["metadata"]["name"],
    }
    levels = [level["nodeLabel"] for level in topology["spec"]["levels"]]
    assert levels[-1] == "kubernetes.io/hostname"
    assert all(set(levels) <= set(cluster.labels(node)) for node in nodes)

    volcano = run("volcano")
    groups = [some for tier, some in members(volcano.stdout).values() if tier == 1]
    assert groups == [nodes[:3], nodes[3:]]
    assert "Nodes, and left out: gpu-0006" in volcano.stderr

    assert fields(run("slurm-block", "--blocks=nvlink").stdout)[:3] == [
        {"BlockName": "nvlink-x.1", "Nodes": "gpu-[0001-0002]"},
        {"BlockName": "nvlink-x.2", "Nodes": "gpu-[0003-0004]"},
        {
            "BlockName": cluster.labels(nodes[4])["unifabric.io/tier-1"],
            "Nodes": "gpu-[0005-0006]",
        },
    ]

    boxes, cables = drawn(lab, run("dot").stdout)
    assert [box[-1] for box in boxes if box[0] == nodes[3]] == ["LinkDown"]
    assert ["1 down", "leaf-004 port 1"] in cables

    # The manual's last job, whose pods no controller makes here.
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.S)
    assert all(f'{HEALTHY_LABEL}: "true"' in example for example in examples)
    template = yaml.safe_load(examples[-1])["spec"]["template"]
    pinned = {**template["spec"], "nodeName": nodes[0]}
    cluster.create("pods", "a", metadata=template["metadata"], spec=pinned)
    for pod in "b", "c", "d":
        cluster.create("pods", pod, **template)

    def outcome(pod):
        [condition] = pod["status"].get("conditions") or [{}]
        return pod["spec"].get("nodeName") or condition["reason"]

    # The other group has a healthy Node that is free.
    lab.expect(
        lambda: sorted(map(outcome, cluster.list("pods"))),
        ["Unschedulable", *nodes[:3]],
    )


def test_a_watch_outlasts_what_goes_wrong(lab, cluster):
    def publish(hosts):
        scan = format_scan(FatTree(hosts=hosts, rails=1, uplinks=1))
        lab.cli("import", "-", "--kubeconfig", cluster.identity("opensm"), input=scan)

    def nodes_in(name):
        path = lab.dir / name
        return path.exists() and fields(path.read_text())[0]["Nodes"]

    lab.write("topology.conf", "Nodes=old")
    flags = "export", "slurm-tree", "-f", "topology.conf", "--kubeconfig"
    command = "test -e allowed && cp topology.conf loaded"
    argv = lab.product.cli, *flags, cluster.operator, "--watch", "--exec", command
    watch = lab.spawn("export", argv, product=True)
    watch.wait_for_log("there are no hosts to export")
    assert nodes_in("topology.conf") == "old"

    publish(2)
    watch.wait_for_log("--exec: exited with status 1")
    lab.write("allowed", "")
    lab.expect(nodes_in, "gpu-[0001-0002]", "loaded")
    watch.wait_for_log("no leader is alive")

    cluster.apiserver.kill()
    watch.wait_for_log("reading fabricnodes: ")
    lab.cli(*flags, cluster.operator, status=3)
    assert nodes_in("topology.conf") == "gpu-[0001-0002]"
    cluster.start_apiserver()
    cluster.delete("fabricnodes", "gpu-0001")
    watch.wait_for_log("until the FabricNode gpu-0001 is back")
    assert nodes_in("topology.conf") == "gpu-[0001-0002]"
    publish(3)
    lab.expect(nodes_in, "gpu-[0001-0003]", "loaded")

    watch.signal(signal.SIGINT)
    assert watch.wait() == 0
