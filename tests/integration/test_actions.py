"""Renames and firmware, against stand-ins for switches and for mstflint."""

import re

import pytest
from subnets import Site

from unifabric_lab import FatTree
from unifabric_lab.api import ApiError, path_of
from unifabric_lab.flash import Flash

PSID, OLD, NEW = "MT_0000000063", "27.2010.1202", "27.2012.1010"
SM = "leaf-sm"


class Bench(Site):
    """Two leaves of two hosts under two spines, and a leaf for the manager."""

    def __init__(self, lab, cluster, **actions):
        tree = FatTree(hosts=4, rails=1, hosts_per_leaf=2, spines=2, radix=16)
        tree.switch(SM)
        for port, spine in enumerate(["spine-001", "spine-002"], 1):
            tree.cable((SM, port), spine)
        super().__init__(lab, cluster, tree, tree.hosts)
        cluster.grant(cluster.user("opensm")["as"], ["list"], ["pods"])
        self.flash = Flash(self.ib)
        actions["firmwareDir"] = self.flash.images
        self.manager = self.opensm({"infiniband": {"actions": actions}}, at=SM)
        self.expect(lambda: len(self.labels()), 4)
        for name in "spine-001", "spine-002", "leaf-001":
            self.flash.unmanage(name)
            self.flash.fit(name, OLD, PSID)
        self.flash.image("new.bin", NEW, PSID)

    def cli(self, *args, **options):
        return self.lab.cli(*args, "--kubeconfig", self.cluster.operator, **options)

    def start(self, *args):
        argv = [self.lab.product.cli, *args, "--kubeconfig", self.cluster.operator]
        return self.lab.spawn("unifabric", argv, product=True)

    def guid(self, name):
        return f"{self.ib.topology[name].guid:#018x}"

    def switch(self, name):
        return self.status("switchendpoints", f"ib-{self.guid(name)[2:]}")

    def reasons(self):
        actions = self.cluster.list("fabricactions")
        return [each.get("status", {}).get("reason") for each in actions]

    def events(self, kind):
        return [
            e["message"] for e in self.cluster.list("events") if e["reason"] == kind
        ]

    def steps(self, *args, status=0):
        result = self.cli("firmware", *args, "-o", "json", status=status)
        return [(each["device"], each["state"]) for each in result.json()["steps"]]


def add_roce_host(cluster, name):
    adapter = {"device": "mlx5_0", "port": 1, "linkLayer": "Ethernet"}
    status = {"adapters": [adapter], "sources": [{"name": "ethernet"}]}
    path = path_of("fabricnodes", f"{name}/status")
    cluster.create("fabricnodes", name, spec={})
    cluster.request("PATCH", path, {"status": status}, "application/merge-patch+json")


def edit_a_device_group(bench):
    cluster = bench.cluster

    def run(*args, **options):
        return bench.cli("device-group", *args, "-o", "json", **options)

    first = "set", "g", "--device=gpu-[0001-0002,0009]", "--selector=tier=2,rack=r7"
    foretold = run(*first, "--dry-run").json()
    assert foretold["added"] == foretold["devices"] == ["gpu-0001", "gpu-0002"]
    assert foretold["notFound"] == ["its selector", "gpu-0009"]
    assert not cluster.names("devicegroups")
    run(*first)
    assert cluster.get("devicegroups", "g")["spec"] == {
        "devices": ["gpu-[0001-0002,0009]"],
        "selector": {"tier": 2, "matchLabels": {"rack": "r7"}},
    }

    changed = run("set", "g", "--port=leaf-002:[1-2]", "--selector=tier=2").json()
    assert changed["removed"] == ["gpu-0001", "gpu-0002"]
    run("delete", "g", "--dry-run")
    listed = run("g").json()
    assert listed["items"][0]["spec"] == {
        "ports": ["leaf-002:[1-2]"],
        "selector": {"tier": 2},
    }
    assert listed["members"] == [
        {
            "name": "g",
            "devices": ["spine-001", "spine-002"],
            "ports": ["leaf-002:1", "leaf-002:2"],
            "notFound": [],
        }
    ]
    for args, words in (
        (["set", "g"], "name its members"),
        (["set", "G", "--device=a"], "lower-case"),
        (["set", "g", "--port=leaf-002"], "is not DEVICE:PORT"),
        (["set", "g", "--selector=kind=rack"], "kind is switch or host"),
        (["delete", "h"], "no DeviceGroup 'h'"),
    ):
        assert words in run(*args, status=2).stderr
    run("delete", "g")
    assert not cluster.names("devicegroups")


def test_a_name_is_written_again_after_a_reboot_and_holds_if_refused(lab, cluster):
    bench = Bench(lab, cluster, rename=True)
    bench.flash.accept_descriptions("spine-001")
    nodes, groups = cluster.watch("nodes"), bench.groups()

    foretold = bench.cli("rename", "spine-001", "top-a", "--dry-run").stdout
    assert "would be named top-a in place of spine-001" in foretold
    assert "would get that as its description" in foretold and not bench.reasons()
    assert "on the switch too" in bench.cli("rename", "spine-001", "top-a").stdout
    bench.expect(lambda: bench.switch("spine-001")["description"], "top-a")
    bench.ib.kill("spine-001")
    bench.expect(bench.reasons, ["Unreachable"])
    bench.ib.describe("spine-001", "Quantum Mellanox Technologies", trap=False)
    bench.ib.revive("spine-001")
    bench.expect(lambda: len(bench.events("SwitchRenamed")), 2)
    assert '"top-a"' in bench.ib.run(["ibnetdiscover"], at=SM).stdout

    assert "refuses" in bench.cli("rename", "leaf-001", "rack-1").stdout
    assert "managed" in bench.cli("rename", bench.guid("leaf-002"), "rack-2").stdout
    bench.expect(bench.nics, ["ib0 mlx5_0 up rack-1"], "gpu-0001")
    assert bench.switch("leaf-001")["description"] == "leaf-001"
    assert "is taken" in bench.cli("rename", "rack-2", "RACK-1", status=2).stderr
    assert "cannot name" in bench.cli("rename", "rack-2", "a b", status=2).stderr

    foretold = bench.cli("rename", "rack-2", "--clear", "--dry-run").stdout
    assert "would lose the name rack-2" in foretold and "by leaf-002" in foretold
    assert len(bench.reasons()) == 3

    switches = cluster.watch("switchendpoints")
    assert bench.manager.stop() == 0
    bench.manager.start()
    assert "goes by leaf-002" in bench.cli("rename", "rack-2", "--clear").stdout
    assert bench.switch("leaf-001")["name"] == "rack-1"
    assert f"ib-{bench.guid('leaf-001')[2:]}" not in switches.names()
    assert bench.groups() == groups and not nodes.names()


def test_nothing_is_changed_by_default(lab, cluster):
    bench = Bench(lab, cluster)
    bench.flash.accept_descriptions("leaf-001")
    assert "actions.rename is off" in bench.cli("rename", "leaf-001", "rack-1").stdout
    assert bench.switch("leaf-001")["name"] == "rack-1"
    result = bench.cli("firmware", "reset", "spine-001", "--yes", status=1)
    assert "actions.firmware is off" in result.stderr
    assert not bench.flash.commands() and not bench.flash.sets()

    edit_a_device_group(bench)

    add_roce_host(cluster, "roce-1")
    upgrade = "upgrade", "roce-1", "spine-001", "--image", "new.bin"
    plan = bench.cli("firmware", *upgrade, status=1).stdout
    assert re.search("roce-1 mlx5_0 .* Skipped +no plugin reaches a RoCE NIC", plan)
    assert re.search("spine-001 .* Planned", plan)

    spec = {"type": "firmwareUpgrade", "fabric": "ib0", "device": bench.guid(SM)}
    for more in {}, {"image": "../a.bin"}, {"image": "a.bin", "fabric": "ethernet"}:
        with pytest.raises(ApiError, match="is invalid"):
            cluster.create("fabricactions", "bad", spec=spec | more)
    cluster.create("fabricactions", "good", spec=spec | {"image": "a.bin"})
    with pytest.raises(ApiError, match="only the name"):
        cluster.patch("fabricactions", "good", {"spec": {"image": "b.bin"}})


def test_a_group_is_upgraded_in_turn_up_to_the_first_failure(lab, cluster):
    bench = Bench(lab, cluster, drain=True, firmware=True)
    flash = bench.flash
    bench.cli("device-group", "set", "spines", "--device", "spine-*")
    upgrade = "upgrade", "--group", "spines", "--image", "new.bin"

    audit = cluster.audit()
    assert bench.steps(*upgrade) == [("spine-001", "Planned"), ("spine-002", "Planned")]
    assert bench.steps(*upgrade[:3], "--dry-run") == bench.steps(*upgrade)
    bench.cli("firmware", *upgrade, "--dry-run", "--yes", status=2)
    bench.cli("firmware", *upgrade[:3], "--yes", status=2)
    flash.fit("spine-002", OLD, "MT_0000000721")
    assert bench.steps(*upgrade, "--yes", status=1)[1] == ("spine-002", "Failed")
    assert "fabricmaintenances" not in {each.resource for each in audit.writes()}
    assert not flash.commands()

    flash.fit("spine-002", OLD, PSID)
    flash.fail_burns("spine-002")
    run = bench.start("firmware", *upgrade, "spine-001", "--yes")
    flash.reboot("spine-001", lambda: "Rebooting" in bench.reasons())
    assert run.wait() == 1
    assert "Rejected authentication" in run.log()
    assert flash.commands() == ["burn spine-001", "swreset spine-001", "burn spine-002"]
    assert flash.versions("spine-001") == (NEW, NEW)
    assert cluster.names("fabricmaintenances") == ["switch-spine-002"]
    assert bench.reasons() == ["ToolFailed"]
    for kind in "FirmwareBurned", "SwitchReset", "ActionFailed":
        bench.expect(lambda: len(bench.events(kind)), 1)

    flash.fit("spine-002", NEW, PSID)
    assert bench.steps(*upgrade, "--yes") == [
        ("spine-002", "Done"),
        ("spine-001", "Done"),
    ]
    assert not cluster.names("fabricmaintenances")


def test_a_busy_host_is_refused_and_a_restart_burns_nothing_twice(lab, cluster):
    bench = Bench(lab, cluster, firmware=True)
    flash, adapter = bench.flash, "gpu-0001 mlx5_0"
    upgrade = "firmware", "upgrade", "gpu-0001", "--image", "new.bin", "--yes"
    flash.fit(adapter, OLD, PSID)
    assert bench.steps("reset", "gpu-0001:mlx5_0", status=1) == [
        ("gpu-0001", "Skipped")
    ]

    (flash.images / "out.bin").symlink_to(bench.lab.product.cli)
    stray = bench.cli(*upgrade[:4], "out.bin", "--yes", status=1)
    assert "leads out of its folder" in stray.stderr

    job = {"nodeName": "gpu-0001", "containers": [{"name": "c", "image": "i"}]}
    cluster.create("pods", "job", spec=job)
    assert "is busy" in bench.cli(*upgrade, status=1).stderr
    assert not flash.commands() and not cluster.names("fabricmaintenances")
    cluster.delete("pods", "job")

    flash.hold_burns(adapter)
    run = bench.start(*upgrade)
    bench.expect(flash.commands, [f"burn {adapter}"])
    assert bench.manager.stop() == 0
    bench.expect(flash.commands, [f"burn {adapter}", f"interrupted {adapter}"])
    bench.manager.start()
    assert run.wait() == 1
    assert bench.reasons() == ["Interrupted"] and flash.versions(adapter) == (OLD, OLD)

    run = bench.start(*upgrade)
    bench.expect(lambda: len(flash.commands()), 3)
    flash.image("new.bin", "1.2.3", "MT_0000000721")
    cluster.patch("fabricmaintenances", "host-gpu-0001", {"spec": {"reason": "mine"}})
    flash.release_burns(adapter)
    assert run.wait() == 0 and "next reboot" in run.log()
    assert flash.versions(adapter) == (NEW, OLD)
    assert cluster.names("fabricmaintenances") == ["host-gpu-0001"]
    cluster.delete("fabricmaintenances", "host-gpu-0001")
    bench.expect(lambda: len(bench.labels()), 4)
