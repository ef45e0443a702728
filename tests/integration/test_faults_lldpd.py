"""RoCE hosts whose lldpd, switch, hook or power goes away and comes back."""

import signal

from promises import steady
from roce import QUICK, Site, other_version

from unifabric_lab import group_name


class Fleet(Site):
    """Two racks, each with two hosts on two leaves. The first host of each may lead."""

    def __init__(self, lab, cluster):
        super().__init__(lab, cluster)
        labels = {}
        for rack in "ab":
            leaves = [self.leaf(f"leaf-{rack}{rail}") for rail in (1, 2)]
            for number in 1, 2:
                host = self.node(f"gpu-{rack}{number}")
                for rail, leaf in enumerate(leaves, 1):
                    host.roce(f"ens{rail}", leaf)
                labels[host.name] = group_name(leaf.name for leaf in leaves)
        self.racks = self.hosts[:2], self.hosts[2:]
        self.start_lldpd()
        for host in self.hosts:
            self.start_hook(host)
        self.expect_labels(labels)

    def start_hook(self, host):
        leader = {"eligible": host.name.endswith("1")}
        host.start_hook(self.cluster, {**QUICK, "leader": leader})

    def expect_current(self):
        for host in self.hosts:
            self.expect_reason(host, "Stale", "Current")


def check_lldpd_is_killed_and_absent_at_the_hooks_start(fleet, host):
    host.lldpd.kill()
    fleet.expect_reason(host, "Stale", "LldpdUnreadable")
    host.hook.stop()
    fleet.start_hook(host)
    host.hook.wait_for_log("lldpd is not running")
    host.lldpd.start()


def check_another_version_of_lldpd(fleet, host):
    socket = other_version(fleet.lab, host.lldpd)
    host.write_config(fleet.cluster, {"rdmaNeighbor": {"lldpd": {"socket": socket}}})
    host.hook.signal(signal.SIGHUP)
    fleet.expect_reason(host, "Stale", "LldpdUnreadable")
    assert "does not match" in fleet.condition(host, "Stale")["message"]
    host.write_config(fleet.cluster)
    host.hook.signal(signal.SIGHUP)


def check_every_switch_restarts_lldp(fleet, _):
    for switch in fleet.switches:
        switch.lldpd.stop()
    for host in fleet.hosts:
        fleet.expect_reason(host, "Stale", "NeighborSilent")
    fleet.start_lldpd()


def check_a_hook_dies(fleet, host):
    host.hook.kill()
    # Its heartbeat would take five minutes to lapse.
    lease = f"unifabric-host-{host.name}"
    fleet.cluster.patch("leases", lease, {"spec": {"leaseDurationSeconds": 1}})
    fleet.expect_reason(host, "Stale", "SourceSilent")
    fleet.start_hook(host)


def check_the_fleet_reboots_a_rack_at_a_time(fleet):
    """Each rack takes a leader with it, and comes up in the worst order."""
    for rack in fleet.racks:
        with steady(fleet.cluster, [host.name for host in rack]):
            for host in rack:
                host.hook.stop()
                host.lldpd.stop()
                for rail in "ens1", "ens2":
                    host[rail].pull()
            for host in rack:
                fleet.start_hook(host)
            for rail in "ens1", "ens2":
                for host in rack:
                    fleet.expect_reason(host, "Ready", "LinkDown")
                    host[rail].plug()
            fleet.start_lldpd()
            fleet.expect_current()
        for host in rack:
            assert fleet.status(host)["holdDown"]["flaps"] == 1


def test_one_fault_after_another(lab, cluster):
    fleet = Fleet(lab, cluster)
    for check in (
        check_lldpd_is_killed_and_absent_at_the_hooks_start,
        check_another_version_of_lldpd,
        check_every_switch_restarts_lldp,
        check_a_hook_dies,
    ):
        with steady(cluster):
            check(fleet, fleet.hosts[1])
            fleet.expect_current()
    check_the_fleet_reboots_a_rack_at_a_time(fleet)
