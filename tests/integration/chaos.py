"""A site with both kinds of fabric, and the faults that can befall it at random."""

import contextlib
import functools
import os
import shlex
import signal
from pathlib import Path

from promises import TIER_LABELS
from unifabric_lab import (
    GROUP_LABEL,
    HEALTHY_LABEL,
    Ethernet,
    FatTree,
    InfiniBand,
    NotFound,
    group_name,
)
from unifabric_lab.opensm import NO_POLLING

# Any other delay would double with each fault, up to five minutes.
CONFIG = {"health": {"restoreDelay": "0s"}}
KINDS = "fabricnodes", "scaleoutleafgroups", "switchendpoints", "fabrics"
MOST_AT_ONCE = 6


class Site:
    """Three groups on InfiniBand, a storage subnet, and three groups on RoCE.

    The compute subnet's OpenSM and the first two hooks are only ever paused, so that a
    leak has time to show. Both OpenSMs, the first hook and the last may lead.
    """

    def __init__(self, lab, cluster):
        self.lab, self.cluster = lab, cluster
        self.tree = FatTree(hosts=9, rails=2, hosts_per_leaf=3, spines=2, radix=16)
        self.ib = InfiniBand(lab, self.tree)
        self.groups = {group_name(unit.leaves): unit.hosts for unit in self.tree.units}

        storage = FatTree(hosts=9, rails=1, spines=1, subnet=1)
        for host in storage.hosts:
            storage[f"{host} mlx5_0"].description = f"{host} mlx5_9"
        self.storage = InfiniBand(lab, storage)

        self.ethernet = Ethernet(lab)
        for rack in "abc":
            self._add_rack(rack)
        for hosts in self.groups.values():
            for host in hosts:
                cluster.add_node(host)

        self.storage_sm = self.start_storage_sm()
        self.compute_sm = self._start_opensm(self.ib, "ib0")
        for device in [*self.ethernet.hosts, *self.ethernet.switches]:
            device.lldpd.start()
        for host in self.ethernet.hosts:
            self.start_hook(host)

    def start_hook(self, host):
        eligible = host in (self.ethernet.hosts[0], self.ethernet.hosts[-1])
        host.start_hook(self.cluster, {**CONFIG, "leader": {"eligible": eligible}})

    def start_storage_sm(self, priority=9, at="leaf-001", **options):
        options.update(priority=priority, at=at)
        return self._start_opensm(self.storage, "storage", **options)

    def survivors(self):
        first, second, *_ = self.ethernet.hosts
        return {
            "OpenSM": self.compute_sm.process,
            "eligible hook": first.hook,
            "plain hook": second.hook,
        }

    def _add_rack(self, rack):
        leaves = [self.ethernet.switch(f"{rack}{n}", lldpd=False) for n in (1, 2)]
        names = [f"roce-{rack}{n}" for n in (1, 2)]
        for name in names:
            host = self.ethernet.host(name, lldpd=False)
            for rail, leaf in enumerate(leaves, 1):
                host.roce(f"ens{rail}", leaf)
        self.groups[group_name(leaf.name for leaf in leaves)] = names

    def _start_opensm(self, ib, fabric, **options):
        config = {
            **CONFIG,
            "infiniband": {"fabric": fabric},
            "rdmaNeighbor": {"storageRdmaNicFilter": "fabric=storage"},
        }
        return ib.opensm(self.cluster, config, **options)


class Round:
    """Faults that overlap, and leave the cables and Nodes of two groups alone.

    A fault is a method that picks its victim with _claim(), and returns the repair.
    The choices depend on the seed alone, never on what the cluster holds just then.
    """

    def __init__(self, site, random):
        self.site, self.cluster, self.random = site, site.cluster, random
        self.history = []
        self._open = []  # (victims, repair)
        self._claimed = []

        units = random.sample(site.tree.units, 2)
        self.ib_leaves = [leaf for unit in units for leaf in unit.leaves]
        self.adapters = [
            f"{host} mlx5_{rail}" for u in units for host in u.hosts for rail in (0, 1)
        ]
        racks = random.sample("abc", 2)
        hosts = [host for host in site.ethernet.hosts if host.name[-2] in racks]
        self.nics = [host[name] for host in hosts for name in ("ens1", "ens2")]
        self.leaves = [leaf for leaf in site.ethernet.switches if leaf.name[0] in racks]
        self.exposed = [name for unit in units for name in unit.hosts]
        self.exposed += [host.name for host in hosts]

    def strike(self, wish=None):
        """Cause one fault, and perhaps repair some earlier ones."""
        while len(self._open) > self.random.randrange(MOST_AT_ONCE):
            self._repair(self.random.randrange(len(self._open)))
        while True:
            (fault,) = (
                [wish] if wish else self.random.choices(list(FAULTS), FAULTS.values())
            )
            self._claimed, wish = [], None
            with contextlib.suppress(Taken):
                repair = fault(self)
                break
        self.history.append(f"{fault.__name__} {' '.join(self._claimed)}")
        if repair:
            self._open.append((self._claimed, repair))

    def repair_all(self):
        while self._open:
            self._repair(-1)

    def _repair(self, index):
        victims, repair = self._open.pop(index)
        self.history.append(f"repair {' '.join(victims)}")
        repair()

    def _claim(self, *names):
        if any(name in victims for victims, _ in self._open for name in names):
            raise Taken
        self._claimed += names

    def _pick(self, choices, name=str):
        victim = self.random.choice(choices)
        self._claim(name(victim))
        return victim

    # InfiniBand

    def _adapter(self):
        adapter = self._pick(self.adapters)
        return adapter, self.site.tree.peers[adapter, 1]

    def pull_ib_cable(self):
        adapter, _ = self._adapter()
        self.site.ib.pull(adapter)
        return functools.partial(self.site.ib.plug, adapter)

    def move_ib_cable(self):
        adapter, home = self._adapter()
        leaf = self.random.choice(self.ib_leaves)
        port = self._pick(range(12, 17), lambda number: f"{leaf}:{number}")
        self.site.ib.move(adapter, (leaf, port))
        return functools.partial(self.site.ib.move, adapter, home)

    def kill_ib_leaf(self):
        leaf = self._pick(self.ib_leaves)
        far_ends = [self.site.tree.peers[end][0] for end in self.site.tree.cabled(leaf)]
        self._claim(*(name for name in far_ends if name in self.adapters))
        self._claim(*(f"{leaf}:{number}" for number in range(12, 17)))
        self.site.ib.kill(leaf)
        return functools.partial(self.site.ib.revive, leaf)

    def kill_ib_spine(self):
        spines = "spine-001", "spine-002"
        spine = self._pick([s for s in spines if s != self.site.ib.default_node])
        self.site.ib.kill(spine)
        return functools.partial(self.site.ib.revive, spine)

    def pull_storage_cable(self):
        host = self._pick(self.site.tree.hosts, "{}:storage".format)
        self.site.storage.pull(f"{host} mlx5_0")
        return functools.partial(self.site.storage.plug, f"{host} mlx5_0")

    # Ethernet

    def _nic(self):
        return self._pick(self.nics, nic_name)

    def pull_roce_cable(self):
        nic = self._nic()
        nic.pull()
        return nic.plug

    def move_roce_cable(self):
        nic = self._nic()
        leaf = self.random.choice(self.leaves)
        home = nic.peer, nic.port
        nic.plug(leaf)

        def repair():
            nic.plug(*home)
            # lldpd keeps a dead socket for a veth that left its namespace only briefly.
            if nic.peer.lldpd.running:
                nic.peer.lldpd.restart()

        return repair

    def kill_roce_leaf(self):
        leaf = self._pick(self.leaves, lambda leaf: leaf.name)
        nics = [nic for nic in self.nics if nic.peer is leaf]
        self._claim(*map(nic_name, nics))
        leaf.lldpd.kill()
        for nic in nics:
            nic.pull()

        def repair():
            for nic in nics:
                nic.plug()
            leaf.lldpd.start()

        return repair

    # Daemons

    def _end(self, daemon):
        self.random.choice([daemon.stop, daemon.stop, daemon.kill])()

    def end_lldpd(self):
        devices = [*self.site.ethernet.hosts, *self.site.ethernet.switches]
        lldpd = self._pick(devices, lambda device: device.name).lldpd
        self._end(lldpd)
        return lldpd.start

    def end_hook(self):
        host = self._pick(self.site.ethernet.hosts[2:], hook_name)
        self._end(host.hook)
        return functools.partial(self.site.start_hook, host)

    def pause_hook(self):
        hook = self._pick(self.site.ethernet.hosts, hook_name).hook
        hook.pause()
        return hook.resume

    def end_opensm(self):
        self._claim("opensm")
        self._end(self.site.storage_sm)
        return self.site.storage_sm.start

    def hand_over(self):
        """A master becomes a standby, and a standby master."""
        self._claim("opensm")
        site, old = self.site, self.site.storage_sm
        new = site.start_storage_sm(8, at="spine-001", **NO_POLLING)
        old.hand_over(new)

        def repair():
            old.stop()
            new.stop()
            site.storage_sm = site.start_storage_sm()

        return repair

    def end_probe(self):
        """One that hangs is left for the plugin to find."""
        number = self.random.choice([signal.SIGKILL, signal.SIGSTOP])
        for pid in children(self.site.compute_sm.process):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def change_config(self):
        """Each of the long-lived processes ends its threads and starts new ones."""
        self.site.compute_sm.config.touch()
        for host in self.site.ethernet.hosts[:2]:
            Path(shlex.split(host.hook.command)[-1]).touch()

    def pause_opensm(self):
        """ibsim waits for a client with ten packets unread, so no cable may move."""
        process = self.site.compute_sm.process
        process.pause()
        try:
            self.remove_label()
        finally:
            process.resume()

    # Kubernetes

    def restart_apiserver(self):
        self._claim("apiserver")
        self.cluster.apiserver.kill()
        return self.cluster.start_apiserver

    def pause_apiserver(self):
        self._claim("apiserver")
        self.cluster.apiserver.pause()
        return self.cluster.apiserver.resume

    def delete_object(self):
        self._claim("apiserver")
        kind, choice = self.random.choice([*KINDS, "leases"]), self.random.random()
        # A hook does not watch its heartbeat, and would take two minutes to miss it.
        if names := [n for n in self.cluster.names(kind) if "unifabric-host" not in n]:
            name = names[int(choice * len(names))]
            self._claimed.append(f"{kind}/{name}")
            with contextlib.suppress(NotFound):
                self.cluster.delete(kind, name)

    def remove_label(self):
        self._claim("apiserver")
        labels = {self.random.choice([GROUP_LABEL, HEALTHY_LABEL, *TIER_LABELS]): None}
        node = self._pick(self.exposed, "node/{}".format)
        self.cluster.patch("nodes", node, {"metadata": {"labels": labels}})


class Taken(Exception):
    """The victim already has a fault."""


def children(process):
    pids = []
    for task in Path(f"/proc/{process.pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            pids += map(int, (task / "children").read_text().split())
    return pids


def nic_name(nic):
    return f"{nic.host.name}:{nic.name}"


def hook_name(host):
    return f"{host.name}:hook"


# How often each happens, in a hundred.
FAULTS = {
    Round.pull_ib_cable: 13,
    Round.move_ib_cable: 8,
    Round.kill_ib_leaf: 5,
    Round.kill_ib_spine: 3,
    Round.pull_storage_cable: 5,
    Round.pull_roce_cable: 12,
    Round.move_roce_cable: 6,
    Round.kill_roce_leaf: 3,
    Round.end_lldpd: 6,
    Round.end_hook: 6,
    Round.pause_hook: 4,
    Round.end_opensm: 3,
    Round.hand_over: 1,
    Round.end_probe: 2,
    Round.change_config: 2,
    Round.pause_opensm: 2,
    Round.restart_apiserver: 1,
    Round.pause_apiserver: 2,
    Round.delete_object: 10,
    Round.remove_label: 6,
}

# These start and end threads and children, so even the shortest run begins with them.
OPENING = Round.hand_over, Round.end_probe, Round.change_config
