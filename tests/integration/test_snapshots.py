"""snapshot, diff, restore and check --plan."""

import collections
import csv
import io
import json
import re
from pathlib import Path

import pytest

from unifabric_lab import FatTree, InfiniBand, format_scan, guid_text

# Written by the first release that took snapshots. Never change it.
VERSION_1 = Path(__file__).parents[1] / "fuzz/seeds/snapshot/version-1"


def changes(result):
    keys = ("kind", "type", "subject", "before", "after")
    return [tuple(map(change.get, keys)) for change in result.json()["changes"]]


def plan_findings(lab, *args, **options):
    result = lab.cli(
        "check", *args, "-o", "json", "--only", "plan-*", status=None, **options
    )
    return [(f["check"], f["subject"]) for f in result.json()["findings"]]


@pytest.fixture
def tree():
    return FatTree(hosts=4, rails=2, hosts_per_leaf=2, uplinks=1)


def save(lab, name, tree):
    return lab.write(name, format_scan(tree))


def test_a_snapshot_shows_what_its_scan_showed(lab, tree):
    scan, path = save(lab, "scan.txt", tree), lab.dir / "snapshot.json"
    lab.cli("snapshot", "--from", scan, "-f", path)
    text = path.read_text()

    assert json.loads(text)["formatVersion"] == 1
    assert lab.cli("snapshot", "--from", "-", input=text).stdout == text
    for command in (
        "nodes -o wide",
        "groups",
        "switches",
        "links -o csv",
        "tree",
        "place 2",
        "devices",
        "ports",
        "names generate",
        "export slurm-tree",
        "export volcano",
    ):
        saved, scanned = (lab.cli(*command.split(), "--from", f) for f in (path, scan))
        assert saved.stdout == scanned.stdout
    assert lab.cli("diff", path, scan).stderr == "Nothing changed.\n"

    other = save(lab, "other.txt", FatTree(hosts=4, rails=1, subnet=1))
    clash = lab.cli("nodes", "--from", path, "--from", other, status=2)
    assert "both be fabric ib0" in clash.stderr
    merged, scanned = (
        lab.cli("nodes", "-o", "wide", "--from", f"a={f}", "--from", other)
        for f in (path, scan)
    )
    assert merged.stdout == scanned.stdout


def test_version_1_stays_readable_and_a_newer_one_is_refused(lab):
    old = json.loads(VERSION_1.read_text())
    new = lab.cli("snapshot", "--from", VERSION_1).json()

    def assert_kept(old, new):
        if isinstance(old, dict):
            for key in old:
                assert_kept(old[key], new[key])
        elif isinstance(old, list):
            assert len(old) == len(new)
            for pair in zip(old, new):
                assert_kept(*pair)
        else:
            assert old == new

    assert_kept({**old, "formatVersion": new["formatVersion"]}, new)
    assert "gpu-0002" in lab.cli("links", "--from", VERSION_1).stdout
    assert plan_findings(lab, "--from", VERSION_1, "--plan", VERSION_1) == []

    newer = lab.write("newer.json", json.dumps({**old, "formatVersion": 99}))
    for args in ("nodes", "--from"), ("restore",), ("diff", VERSION_1):
        assert "formatVersion 99" in lab.cli(*args, newer, status=2).stderr


def test_links_is_a_plan_that_runs_no_formula(lab, tree):
    for leaf, name in enumerate(["=1+1", "@SUM(A1);-2", "+a,b", "'=c"], 1):
        tree[f"leaf-{leaf:03}"].description = name
    tree.cable(tree.adapter("-cmd|' /C calc'!A0").name, "leaf-001")
    scan = save(lab, "scan.txt", tree)
    text = lab.cli("links", "--from", scan, "-o", "csv").stdout

    assert "'=1+1" in text
    for separator in ",;":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not any(re.match(r'[ "]*[-=+@]', cell) for cell in row)
    for form in text, text.replace("'=1", "=1"), "\ufeff" + text.replace("\n", "\r\n"):
        assert plan_findings(lab, "--from", scan, "--plan", "-", input=form) == []

    edited = lab.write("plan.csv", text.replace("gpu-0001,mlx5_0", "gpu-0009,mlx5_0"))
    result = lab.cli("check", "--from", scan, "--plan", edited, status=1)
    assert "gpu-0009/mlx5_0" in result.stdout


def test_real_scans(lab, corpus):
    before, after = (
        corpus / f"ibnetdiscover/ndr-ibdiagnet-{name}.txt"
        for name in ("before", "after")
    )
    found = changes(lab.cli("diff", before, after, "-o", "json", status=1))
    assert collections.Counter(change[:2] for change in found) == {
        ("renamed", "host"): 32,
        ("renamed", "adapter"): 256,
    }
    snapshot = lab.cli("snapshot", "--from", before).stdout
    assert plan_findings(lab, "--from", after, "--plan", "-", input=snapshot) == []

    for name in "edr-loops-and-stderr", "ndr-rail-bringup", "sdr-grouping":
        scan = corpus / f"ibnetdiscover/{name}.txt"
        plan = lab.cli("links", "--from", scan, "-o", "csv").stdout
        assert plan_findings(lab, "--from", scan, "--plan", "-", input=plan) == []


def test_a_cluster_is_saved_compared_and_restored(lab, cluster, tree):
    ib = InfiniBand(lab, tree)
    secret = "0x00000000005ec4e7"
    ib.opensm(cluster, sm_key=secret)
    lab.wait_for(lambda: len(cluster.names("scaleoutleafgroups")) == 2, "groups")
    config = lab.write_config({"outputs": {"snmp": {"community": "5ec4e7"}}})
    path = lab.dir / "snapshot.json"

    def cli(*args, **options):
        user = "--config", config, "--kubeconfig", cluster.operator
        return lab.cli(*user, *args, **options)

    leaf = guid_text(tree["leaf-001"].guid)
    wishes = {
        ("switchendpoints", "roce-1"): {"connection": {"host": "127.0.0.1"}},
        ("devicegroups", "row-1"): {"selector": {"matchLabels": {"row": "1"}}},
        ("fabricmaintenances", "fans"): {"host": "gpu-0004", "reason": "fans"},
    }
    for wish, spec in wishes.items():
        cluster.create(*wish, spec=spec)
    cluster.patch(
        "fabricnodes",
        "gpu-0001",
        {
            "metadata": {"labels": {"row": "1"}, "annotations": {"other": "5ec4e7"}},
            "spec": {"acceptedLeaves": [leaf]},
        },
    )
    lab.wait_for(lambda: cluster.get("fabrics", "ib0")["status"]["endpoint"], "a URL")

    cli("snapshot", "-f", path)
    snapshot = json.loads(path.read_text())
    assert "missing" not in snapshot and "5ec4e7" not in path.read_text()
    assert snapshot["settings"]["outputs.snmp.community"] == "(removed)"
    assert "sm_priority" in snapshot["managers"][0]["options"]
    assert snapshot["managers"][0]["partitions"][0]["pkey"] == "0x7fff"
    cli("diff", path)

    cluster.delete("switchendpoints", "roce-1")
    cluster.delete("fabricmaintenances", "fans")
    selector = {"matchLabels": {"rack": "2"}}
    cluster.patch("devicegroups", "row-1", {"spec": {"selector": selector}})
    cluster.patch(
        "fabricnodes", "gpu-0001", {"metadata": {"labels": None}, "spec": None}
    )
    ib.pull("gpu-0002 mlx5_1")
    wanted = {
        ("removed", "switchendpoint", "roce-1"),
        ("removed", "fabricmaintenance", "fans"),
        ("degraded", "cable", "leaf-002/2 to gpu-0002/mlx5_1"),
        ("changed", "devicegroup", "row-1 selector.matchLabels.rack"),
        ("changed", "fabricnode", "gpu-0001 acceptedLeaves"),
        ("changed", "fabricnode", "gpu-0001 labels.row"),
    }

    def differences():
        return {c[:3] for c in changes(cli("diff", path, "-o", "json", status=1))}

    lab.expect(differences, wanted)
    assert cli("restore", path, "--dry-run").stdout.count("would be") == 4
    assert differences() == wanted

    assert cli("restore", path).stdout == (
        "switchendpoint/roce-1: created: connection.host=127.0.0.1\n"
        f"fabricnode/gpu-0001: set back: acceptedLeaves={leaf} labels.row=1\n"
        "devicegroup/row-1: set back: selector.matchLabels.rack=none (was 2)\n"
        "fabricmaintenance/fans: created: host=gpu-0004 reason=fans\n"
    )
    assert {wish: cluster.get(*wish)["spec"] for wish in wishes} == wishes
    assert {kind for kind, _, _ in differences()} == {"degraded"}
    assert "in place already" in cli("restore", path).stderr


def test_restore_leaves_out_what_would_do_harm(lab, cluster):
    def drain(name, labels=None, **spec):
        return {
            "metadata": {"name": name, "labels": labels},
            "spec": {"host": "a", **spec},
        }

    snapshot = {
        **json.loads(VERSION_1.read_text()),
        "fabricMaintenances": [
            drain("automatic", {"unifabric.io/automatic": "true"}),
            drain("ended", until="2020-01-01T00:00:00Z"),
            drain("extended", until="2090-01-01T00:00:00Z"),
            drain("forced", force=True),
        ],
    }
    extended = {"host": "a", "until": "2091-01-01T00:00:00Z"}
    cluster.create("fabricmaintenances", "extended", spec=extended)

    def switch(host):
        return {"connection": {"host": host, "gnmi": {"secretName": "login"}}}

    cluster.create("switchendpoints", "moved", spec=switch("127.0.0.2"))
    snapshot["switchEndpoints"].append(
        {"metadata": {"name": "moved"}, "spec": switch("127.0.0.3")}
    )
    snapshot["renames"][0]["spec"]["type"] = "firmwareReset"
    path = lab.write("snapshot.json", json.dumps(snapshot))
    restore = "restore", path, "--kubeconfig", cluster.operator
    assert (
        "switchendpoint/moved: would be set back, to log in to 127.0.0.3 with the"
        " Secret login: connection.host=127.0.0.3 (was 127.0.0.2)\n"
    ) in lab.cli(*restore, "--dry-run", status=1).stdout
    result = lab.cli(*restore, status=1)

    assert "fabricnode/gpu-0001: not restored: run this again" in result.stdout
    assert "fabricmaintenance/forced: created, without force" in result.stdout
    assert "fabricmaintenance/extended: left as it is" in result.stdout
    specs = [m["spec"] for m in cluster.list("fabricmaintenances")]
    assert specs == [extended, {"host": "a"}]
    assert "switchendpoint/moved: not restored" in result.stdout
    assert not cluster.list("fabricactions")
    assert cluster.list("devicegroups")


def test_a_change_says_where_it_is(lab):
    tree = FatTree(2, rails=1, uplinks=1)
    old = lab.write("old.txt", format_scan(tree))
    tree.uncable(("gpu-0001 mlx5_0", 1))
    tree.cable(("gpu-0001 mlx5_0", 1), ("leaf-001", 30))
    tree["gpu-0002 mlx5_0"].description = "gpu-0002 mlx5_7"
    new = lab.write("new.txt", format_scan(tree))
    moved, renamed = lab.cli("diff", old, new, "-o", "json", status=1).json()["changes"]

    leaf = {"device": "leaf-001", "id": guid_text(tree["leaf-001"].guid)}
    assert (moved["at"]["device"], moved["at"]["port"]) == ("gpu-0001", "mlx5_0")
    assert moved["peer"] == {**leaf, "port": "30"}
    assert moved["formerPeer"] == {**leaf, "port": "1"}
    assert renamed["at"]["port"] == "mlx5_7" and "peer" not in renamed
