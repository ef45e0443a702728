"""A hook that leads thousands of hosts, which are copies of one real hook's writes."""

import copy
import dataclasses
from datetime import datetime, timezone

import meters
from plan import RAILS, ROWS
from rest import add_count, count_restart_writes
from roce import Rack
from stage import PAUSE, QUIET, new_stage
from table import Samples, milliseconds
from unifabric_lab.api import path_of
from writes import Write, latest, withdrawal

HOSTS_PER_LEAF = 32
# So that nothing has to renew the heartbeats.
LEASE_SECONDS = 86400
MOST_MB = {5000: 96}


def name_of(number):
    return f"gpu-{number:04}"


def _neighbor(leaf, port):
    mac = "02:11:" + leaf.to_bytes(4, "big").hex(":")
    return {
        "hostname": f"leaf-{leaf:04}",
        "mac": mac,
        "switchID": mac,
        "mgmtIP": f"198.19.{leaf // 256}.{leaf % 256}",
        "port": f"Ethernet{8 * port}",
    }


def _heartbeat(name):
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    spec = {
        "holderIdentity": f"unifabric-lldpd-hook@{name}",
        "leaseDurationSeconds": LEASE_SECONDS,
        "renewTime": now,
    }
    body = {"metadata": {"name": f"unifabric-host-{name}"}, "spec": spec}
    return Write("POST", path_of("leases"), body)


class Fleet:
    def __init__(self, plan, table, stage):
        self.plan, self.table, self.stage = plan, table, stage
        self.rack = Rack(plan, table, stage)
        self.hosts = 0
        self.smallest = {}

        model, nic = self.rack.host.name, self.rack.nics[0]
        writes = latest(stage.record.between()).values()
        own = [w for w in writes if (w.resource, w.name) == ("fabricnodes", model)]
        self.create = next(write for write in own if write.method == "POST")
        self.up = next(write for write in own if write.is_apply)
        mark = stage.record.mark()
        self.rack.time_pull(nic)
        self.down = withdrawal(stage.record.between(mark), model)[0]
        self.rack.plug(nic)

    @property
    def hook(self):
        return self.rack.leader.hook

    def copy_of(self, write, number, moved=False):
        """Return a write of the real hook as host 'number' would send it."""
        name, body = name_of(number), copy.deepcopy(write.body)
        body["metadata"]["name"] = name
        unit, port = divmod(number, HOSTS_PER_LEAF)
        for rail, nic in enumerate(body.get("status", {}).get("computeNics", [])):
            nic["lldpNeighbor"].update(_neighbor(unit * RAILS + rail, port))
            if moved and rail == 0:
                spare = HOSTS_PER_LEAF + port
                nic["lldpNeighbor"].update(_neighbor((unit + 1) * RAILS, spare))
        path = write.path.replace(f"/{write.name}/", f"/{name}/")
        return dataclasses.replace(write, path=path, name=name, body=body)

    def grow(self, hosts):
        """Add hosts while no leader runs. The next one judges and labels them."""
        self.table.progress(f"{hosts:,} hosts: loading")
        self.stage.close_watch()
        self.hook.stop()
        # Two hosts are real.
        new = range(self.hosts, hosts - 2)
        self.stage.add_nodes(map(name_of, new))
        self.stage.loader.send(
            [
                _heartbeat(name_of(number)),
                self.copy_of(self.create, number),
                self.copy_of(self.up, number),
            ]
            for number in new
        )
        self.table.progress(f"{hosts:,} hosts: labelling")
        self.rack.start_leader()
        self.stage.settle_with_labels(self.hook, hosts)
        self.hosts, self.size = hosts - 2, f"{hosts:,} hosts"

    def cpu_for(self, write, present):
        """Return the leader's CPU time from a write until it is at rest again."""
        with self.stage.labels_change([write.name], present):
            before = meters.cpu_seconds(self.hook.pid)
            self.stage.loader.send([[write]])
        self.stage.settle(self.hook, PAUSE / 2)
        return meters.cpu_seconds(self.hook.pid) - before

    def change(self):
        costs = {"a link goes down": [], "a link returns": [], "a cable is moved": []}
        down, up, moved = costs.values()
        for trial in range(self.plan.count("change")):
            number = trial % self.hosts
            well = self.copy_of(self.up, number)
            down.append(self.cpu_for(self.copy_of(self.down, number), False))
            up.append(self.cpu_for(well, True))
            moved.append(self.cpu_for(self.copy_of(self.up, number, True), False))
            self.cpu_for(well, True)

        for what, seconds in costs.items():
            ours, verdict = milliseconds(seconds), ()
            size, first = self.smallest.setdefault(what, (self.size, ours))
            if first is not ours:
                ratio = ours.median / first.median
                verdict = f"{size} {first}: {ratio:.2f}×", "2×", ratio <= 2
            measure = f"{ROWS['change']}: {what}"
            self.table.add("change", measure, self.size, ours, *verdict)

    def restart(self):
        """Each term gives a peak, and the first is the one that labelled the hosts."""

        def restart():
            self.hook.stop()
            self.rack.start_leader()
            self.stage.settle(self.hook, 2 * QUIET)

        rows = self.plan.wanted("memory", "restart")
        peaks, counts = [], []
        for _ in range(max(map(self.plan.count, rows))):
            peaks.append(meters.peak_mb(self.hook.pid))
            counts.append(count_restart_writes(self.stage, restart))
        if "restart" in rows:
            measure = "Writes after the leader restarts"
            add_count(self.table, "restart", measure, self.size, counts)
        if "memory" in rows:
            peaks, most = Samples("MB", peaks), MOST_MB.get(self.hosts + 2)
            verdict = ("", f"{most} MB", peaks.worst <= most) if most else ()
            measure = f"Peak memory of the leader, with {RAILS} NICs a host"
            self.table.add("memory", measure, self.size, peaks, *verdict)


def measure(plan, table):
    if rows := plan.wanted("change", "memory", "restart"):
        with table.attempt(rows, "the leader"), new_stage() as stage:
            fleet = Fleet(plan, table, stage)
            for hosts in sorted(plan.hosts):
                fleet.grow(hosts)
                if plan.wanted("change"):
                    with table.attempt(["change"], fleet.size):
                        fleet.change()
            if rows := plan.wanted("memory", "restart"):
                with table.attempt(rows, fleet.size):
                    fleet.restart()
