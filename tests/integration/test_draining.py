"""Drains inside OpenSM, judged by the tables that ibsim's switches really have."""

import json
import re
from pathlib import Path

import pytest
from forwarding import Forwarding, multicast_ends, multicast_group
from subnets import Site

from unifabric_lab import FatTree
from unifabric_lab.opensm import NO_POLLING

FIRST, SECOND = "sm-1 mlx5_0", "sm-2 mlx5_0"
DRAINS = {"infiniband": {"hosts": "gpu-*", "actions": {"drain": True}}}
ENGINES = "minhop", "updn", "ftree"
LINEAR_FORWARDING_TABLE = 0x19


class Subnet(Site):
    """Four leaves, each with one cable to each of three spines."""

    def __init__(self, lab, cluster, **shape):
        shape = {"spines": 3, "uplinks": 3, **shape}
        tree = FatTree(hosts=12, rails=1, hosts_per_leaf=3, radix=8, **shape)
        tree.host("sm-1", ["leaf-001"])
        tree.host("sm-2", ["leaf-002"])
        super().__init__(lab, cluster, tree)
        top = max(tree.tiers.values())
        self.roots = [name for name, tier in tree.tiers.items() if tier == top]

    def start(self, engine, at=FIRST, **options):
        topology = self.ib.topology
        if engine == "updn":
            guids = "".join(f"{topology[name].guid:#x}\n" for name in self.roots)
            options["root_guid_file"] = self.lab.write("roots", guids)
        members = self.lab.write("members", multicast_group(topology))
        opensm = self.opensm(
            DRAINS, at=at, routing_engine=engine, sa_db_file=members, **options
        )
        self.expect(self.held, None)
        self.lab.wait_for(self.groups, "the leader")
        return opensm

    def end(self, near, far):
        topology = self.ib.topology
        return next(e for e in topology.cabled(near) if topology.peers[e][0] == far)

    def order(self, name, part):
        spec = {"switch": part}
        if isinstance(part, tuple):
            spec = {"link": {"device": part[0], "port": str(part[1])}}
        spec.update(reason="repair", force=True)
        self.cluster.create("fabricmaintenances", name, spec=spec)

    def drain(self, name, part):
        self.order(name, part)
        self.expect(self.outcome, "Drained Isolated", name)

    def undrain(self, name):
        self.cluster.delete("fabricmaintenances", name)

    def outcome(self, name):
        return "{phase} {reason}".format(**self.status("fabricmaintenances", name))

    def refusal(self, name, part):
        self.order(name, part)
        self.expect(lambda: self.outcome(name).split()[0], "Refused")
        return self.status("fabricmaintenances", name)["message"]

    def across(self, *parts):
        forwarding = Forwarding(self.ib)
        return [forwarding.across(part) for part in parts]

    def expect_in_use(self, *parts):
        self.lab.wait_for(lambda: all(self.across(*parts)), f"routes over {parts}")

    def expect_event(self, kind):
        self.lab.wait_for(
            lambda: kind in [each["reason"] for each in self.cluster.list("events")],
            f"the Event {kind}",
        )

    def forecast(self, opensm, switch):
        return opensm.endpoint.api(f"drain?parts={self.ib.topology[switch].guid:#x}")[0]


def engines_used(opensm):
    return set(re.findall(r"(\w+) tables configured on all", opensm.log()))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_spine_and_an_only_link_carry_nothing_and_no_pair_is_lost(
    lab, cluster, engine
):
    site = Subnet(lab, cluster)
    opensm = site.start(engine)
    (spine,) = {name for name, _ in multicast_ends(site.ib) if name in site.roots}
    second, third = (name for name in site.roots if name != spine)
    link = site.end("leaf-003", second)
    before = Forwarding(site.ib)
    assert before.across(link)
    forecast = site.forecast(opensm, spine)
    assert forecast["pairs"] == len(before.paths) == 14 * 13
    assert forecast["movedPairs"] == before.across(spine) > 0

    site.drain("spine", spine)
    after = Forwarding(site.ib)
    assert after.across(spine) == 0
    moved = [pair for pair, path in after.paths.items() if path != before.paths[pair]]
    assert len(moved) == forecast["movedPairs"]

    site.drain("link", link)
    assert site.across(spine, link) == [0, 0]
    assert {name for name, _ in multicast_ends(site.ib)} & {*site.roots} == {third}
    assert "leaf-003" in site.forecast(opensm, third)["refusal"]
    assert engines_used(opensm) == {engine}

    # The repair: the spine is switched off and on, and can be managed by its LID.
    site.ib.kill(spine)
    opensm.sweep()
    site.ib.revive(spine)
    opensm.sweep()
    lid = str(after.lids[spine])
    site.ib.run(["smpquery", "nodeinfo", lid], at=FIRST)
    lab.wait_for(lambda: site.across(spine, link) == [0, 0], "the spine to stay empty")

    site.undrain("spine")
    site.undrain("link")
    site.expect_in_use(spine, link)
    site.expect_event("RoutesMoved")
    site.expect_event("RoutesRestored")


# minhop shares updn's code for tables, and here gives hosts the same choice of paths.
@pytest.mark.parametrize("engine", ["updn", "ftree"])
def test_three_tiers(lab, cluster, engine):
    site = Subnet(lab, cluster, pods=2, spines=2, uplinks=2, cores=4)
    opensm = site.start(engine)
    spine = "spine-003"
    forwarding = Forwarding(site.ib)
    plane = {site.ib.topology.peers[end][0] for end in site.ib.topology.cabled(spine)}
    parts = spine, max(sorted({*site.roots} - plane), key=forwarding.across)
    assert all(map(forwarding.across, parts))
    for part in parts:
        site.order(part, part)
    for part in parts:
        site.expect(site.outcome, "Drained Isolated", part)
    assert site.across(*parts) == [0, 0]
    assert not {name for name, _ in multicast_ends(site.ib)} & {*parts}
    assert engines_used(opensm) == {engine}


def test_a_fault_lifts_the_drain_until_it_is_repaired(lab, cluster):
    site = Subnet(lab, cluster, spines=2, uplinks=2)
    site.start("updn", use_ucast_cache=True)
    site.drain("spine", "spine-001")
    site.drain("leaf", "leaf-004")
    assert site.across("spine-001") == [0]

    last = site.end("leaf-003", "spine-002")
    site.ib.pull(last)
    site.expect(site.outcome, "Isolating Lifted", "spine")
    assert "leaf-003" in site.status("fabricmaintenances", "spine")["message"]
    assert site.outcome("leaf") == "Drained Isolated"
    site.expect_in_use("spine-001")
    site.expect_event("DrainLifted")

    site.ib.plug(last)
    site.expect(site.outcome, "Drained Isolated", "spine")
    assert site.across("spine-001") == [0]


def test_a_drain_is_rolled_back_when_a_switch_does_not_take_its_table(lab, cluster):
    site = Subnet(lab, cluster)
    site.start("ftree")
    before = Forwarding(site.ib).paths
    site.ib.drop_mads("leaf-004", attribute=LINEAR_FORWARDING_TABLE)
    assert "did not arrive" in site.refusal("spine", "spine-001")
    site.ib.drop_mads("leaf-004", 0)
    assert Forwarding(site.ib).paths == before
    site.expect_event("DrainRolledBack")


@pytest.mark.parametrize(
    "engine, at, reason",
    [
        ("ftree", "spine-001", "own path: ftree has no other route between top,"),
        ("dfsssp", FIRST, "cannot be moved under the engine dfsssp"),
    ],
)
def test_what_cannot_be_shown_safe_is_refused(lab, cluster, engine, at, reason):
    site = Subnet(lab, cluster)
    guid = site.ib.topology["spine-001"].guid
    site.start(engine, at, node_name_map_name=lab.write("map", f'{guid:#x} "top"\n'))
    before = Forwarding(site.ib).paths
    assert reason in site.refusal("link", site.end("leaf-003", "spine-001"))
    assert Forwarding(site.ib).paths == before


def test_no_route_returns_at_a_handover_or_a_restart_without_the_cluster(lab, cluster):
    site = Subnet(lab, cluster)
    first = site.start("ftree", priority=9)
    second = site.start("ftree", SECOND, priority=8, **NO_POLLING)
    site.drain("spine", "spine-001")
    config = json.loads(second.config.read_text())
    record = Path(config["stateDir"], "opensm", "drains-ib0.json")
    lab.wait_for(record.exists, "the standby to note the drain")

    def check_first_routing():
        assert "drains changed" in second.log().partition("tables configured")[0]
        assert site.across("spine-001") == [0]

    changes = cluster.watch("fabricmaintenances")
    first.hand_over(second)
    check_first_routing()
    assert first.stop() == 0

    second.kill()
    config["kubernetes"]["kubeconfig"] = str(lab.dir / "absent")
    lab.write_config(config, second.config.name)
    second.start()
    check_first_routing()
    assert not changes.events()
