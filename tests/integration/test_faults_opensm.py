"""Subnet managers that stop, die, change places, or lose sight of their subnet."""

import re

import pytest
from promises import steady
from subnets import Site

from unifabric_lab import FatTree, Topology
from unifabric_lab.opensm import NO_POLLING, NO_SWEEPING

FIRST, SECOND = "sm-1 mlx5_0", "sm-2 mlx5_0"
GPU_HOSTS = {"infiniband": {"hosts": "gpu-*"}}


class Subnet(Site):
    """Two groups of two hosts, and two management hosts on leaves of their own."""

    def __init__(self, lab, cluster):
        tree = FatTree(hosts=4, rails=2, hosts_per_leaf=2, spines=1, radix=16)
        for name in "sm-1", "sm-2":
            tree.cable((tree.switch(f"leaf-{name}").name, 1), "spine-001")
            tree.host(name, [f"leaf-{name}"])
        super().__init__(lab, cluster, tree, tree.hosts)

    def start(self, at, **options):
        opensm = self.opensm(GPU_HOSTS, at=at, **options)
        self.expect(lambda: len(self.labels()), 4)
        self.expect(self.held, None)
        return opensm

    def start_standby(self, master, **options):
        standby = self.start(SECOND, priority=8, **options)
        master.sweep()  # So that the two know of each other.
        return standby

    def expect_publisher(self, opensm):
        """Wait until 'opensm' publishes, and has followed a cable of gpu-0004."""
        self.expect(self.publisher_pid, opensm.process.pid)
        self.expect(self.held, None)
        self.ib.pull("gpu-0004 mlx5_0")
        self.expect(self.ready, "LinkDown", "gpu-0004")
        self.expect(lambda: len(self.labels()), 3)
        self.ib.plug("gpu-0004 mlx5_0")
        self.expect(lambda: len(self.labels()), 4)

    def publisher_pid(self):
        return int(re.search(r"/(\d+)-", self.status("fabrics", "ib0")["publisher"])[1])

    def shown(self):
        """Return every word in the STATUS columns of the CLI's tables."""
        words = set()
        for command in "nodes", "groups", "switches", "fabrics":
            table = self.lab.cli(command, "--kubeconfig", self.cluster.operator)
            words |= {row.split()[1] for row in table.stdout.splitlines()[1:]}
        return words


@pytest.fixture
def site(lab, cluster):
    return Subnet(lab, cluster)


def test_opensm_restarts_cleanly_and_after_being_killed(site, cluster):
    opensm = site.start(FIRST)
    with steady(cluster, ["gpu-0004"]):
        assert opensm.stop() == 0
        opensm.start()
        site.expect_publisher(opensm)

        # The cable goes while nobody is looking.
        opensm.kill()
        site.ib.pull("gpu-0004 mlx5_1")
        opensm.start()
        site.expect(site.ready, "LinkDown", "gpu-0004")
        assert "ib0 mlx5_1 down leaf-004" in site.nics("gpu-0004")
        site.ib.plug("gpu-0004 mlx5_1")


def test_a_master_hands_over_and_the_next_one_stops(site, cluster):
    first = site.start(FIRST, priority=9, polling_retry_number=1)
    with steady(cluster, ["gpu-0004"]):
        second = site.start_standby(first, **NO_POLLING)
        first.hand_over(second)
        site.expect_publisher(second)

        assert second.stop() == 0
        site.lab.wait_for(lambda: first.state == "MASTER", "the standby to take over")
        site.expect_publisher(first)


def test_a_master_loses_its_link_and_returns_as_standby(site, cluster):
    first = site.start(FIRST, priority=9)
    with steady(cluster, ["gpu-0004"]):
        second = site.start_standby(first, polling_retry_number=1)
        site.ib.pull(FIRST)
        first.process.wait_for_log("fabric ib0 is held")
        site.expect_publisher(second)

        first.rank_below(second)
        first.process.wait_for_log("sm_priority = 7")
        site.ib.plug(FIRST)
        first.process.wait_for_log("OpenSM is not master")
        site.expect_publisher(second)


def test_a_master_on_an_island_does_not_shut_out_the_next(site, cluster):
    island = site.start(FIRST, priority=9, **NO_SWEEPING)
    with steady(cluster, ["gpu-0004"]):
        second = site.start_standby(island, polling_retry_number=1)
        site.ib.pull("leaf-sm-1")
        island.sweep()
        island.process.wait_for_log("fabric ib0 is held")
        site.expect_publisher(second)
        assert (island.state, second.state) == ("MASTER", "MASTER")

        site.ib.plug("leaf-sm-1")
        site.expect(site.publisher_pid, island.process.pid)
        site.expect(site.held, None)
        assert second.state == "STANDBY"


def test_a_second_subnet_under_the_same_name_displaces_nothing(site, lab, cluster):
    topology = Topology(subnet=1)
    topology.host("gpu-0001", [topology.switch("leaf-001").name])
    opensm = site.start(FIRST)
    with steady(cluster, ["gpu-0004"]):
        stranger = Site(lab, cluster, topology).opensm()
        stranger.process.wait_for_log("infiniband.fabric")

        # Not even while the Lease is free.
        opensm.stop()
        opensm.start()
        site.expect_publisher(opensm)
        assert site.nics("gpu-0001") == [
            "ib0 mlx5_0 up leaf-001",
            "ib0 mlx5_1 up leaf-002",
        ]
        assert "publishing" not in stranger.log()


def test_a_plugin_that_no_longer_loads_shows_as_stale(site, lab, cluster):
    opensm = site.start(FIRST)
    current = {"Healthy", "Connected", "Current"}
    site.expect(site.shown, current)

    # OpenSM refuses a plugin that was built for any other version.
    outdated = lab.mkdir("lib") / opensm.plugin.name
    outdated.write_bytes(re.sub(rb"OpenSM \d", b"OpenSM 0", opensm.plugin.read_bytes()))
    with steady(cluster):
        opensm.stop()
        opensm.plugin = outdated
        opensm.start()
        assert "OpenSM version mismatch" in opensm.log()
        assert site.shown() == {"Stale"}

        opensm.stop()
        opensm.plugin = lab.product.plugin
        opensm.start()
        site.expect(site.shown, current)
