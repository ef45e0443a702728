"""The hook: two hosts with eight NICs each, of which the first leads."""

import fcntl
import functools
import socket
import struct

import meters
from plan import RAILS, ROWS
from rest import add_count, count_restart_writes, measure_idle
from stage import CONFIG, PAUSE, QUIET, new_stage
from table import Samples, milliseconds
from unifabric_lab import Ethernet

SIZE = f"{RAILS} NICs"
LEADER = {**CONFIG, "leader": {"eligible": True}}

SIOCSIFFLAGS = 0x8914
IFREQ = struct.Struct("16sH22x")


class Rack:
    def __init__(self, plan, table, stage):
        self.plan, self.table, self.stage = plan, table, stage
        ethernet = Ethernet(stage.lab)
        leaves = [ethernet.switch(f"leaf-{n}", lldpd=False) for n in range(RAILS)]
        self.leader = ethernet.host("leader", lldpd=False)
        self.host = ethernet.host("plain", lldpd=False)
        self.nics = []
        for rail, leaf in enumerate(leaves):
            self.leader.roce(f"ens{rail}", leaf, address=f"172.17.{rail}.1/24")
            nic = self.host.roce(f"ens{rail}", leaf, address=f"172.17.{rail}.2/24")
            self.nics.append(nic)
        for device in [*ethernet.hosts, *leaves]:
            device.lldpd.start()
        ethernet.wait_for_neighbors()
        stage.add_nodes(host.name for host in ethernet.hosts)
        self.start_leader()
        self.host.start_hook(stage.cluster, CONFIG)
        stage.settle_with_labels(self.leader.hook, 2)

    def start_leader(self):
        hook = self.leader.start_hook(self.stage.cluster, LEADER)
        hook.wait_for_log("leading", timeout=120)

    def time_pull(self, nic):
        """Nic.pull() starts ip(8), which takes as long as what is to be timed."""
        self.host.sysfs.set_port_state(nic.device, False)
        with nic.peer.namespace.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
            down = IFREQ.pack(nic.port.encode(), 0)
            pull = functools.partial(fcntl.ioctl, control, SIOCSIFFLAGS, down)
            seconds = self.stage.time_fault([self.host.name], pull)
        self.stage.settle(self.leader.hook, PAUSE)
        return seconds

    def plug(self, nic):
        with self.stage.labels_change([self.host.name], present=True):
            nic.plug()
        self.host.wait_for_neighbors()
        self.stage.settle(self.leader.hook)

    @functools.cached_property
    def restarts(self):
        """For each restart of both hooks: the writes, and the plain one's peak."""

        def restart():
            self.host.hook.stop()
            self.leader.hook.stop()
            self.start_leader()
            self.host.start_hook(self.stage.cluster, CONFIG)
            self.stage.settle(self.host.hook, 2 * QUIET)

        trials = []
        for _ in range(
            max(map(self.plan.count, self.plan.wanted("restart", "memory")))
        ):
            peak = meters.peak_mb(self.host.hook.pid)
            trials.append((count_restart_writes(self.stage, restart), peak))
        return trials

    # The rows, in the order in which they run

    def idle(self):
        daemons = {
            name: functools.partial(meters.cpu_seconds, host.hook.pid)
            for name, host in (
                ("a plain hook", self.host),
                ("a hook, leading", self.leader),
            )
        }
        measure_idle(self.plan, self.table, self.stage, SIZE, daemons)

    def restart(self):
        counts = [count for count, _ in self.restarts]
        measure = "Writes after a plain and a leading hook restart"
        add_count(self.table, "restart", measure, SIZE, counts)

    def memory(self):
        peaks = Samples("MB", [peak for _, peak in self.restarts])
        measure = "Peak memory of a plain hook"
        self.table.add("memory", measure, SIZE, peaks, "", "16 MB", peaks.median <= 16)

    def carrier(self):
        """This stops the hooks, for the sake of the bare client."""
        trials, seconds = self.plan.count("carrier"), []
        for trial in range(trials):
            if trial:
                self.plug(self.nics[(trial - 1) % RAILS])
            mark = self.stage.record.mark()
            seconds.append(self.time_pull(self.nics[trial % RAILS]))
        self.leader.hook.stop()
        self.host.hook.stop()
        ours = milliseconds(seconds)
        bare, needed = self.stage.time_bare(
            [self.host.name], mark, trials, self.host.namespace
        )
        ratio = ours.median / bare.median
        self.table.add(
            "carrier",
            ROWS["carrier"],
            SIZE,
            ours,
            f"{needed} bare writes {bare}: {ratio:.2f}×",
            "100 ms, and 2×",
            ours.median <= 100 and ratio <= 2,
        )


def measure(plan, table):
    if rows := plan.wanted("idle", "restart", "memory", "carrier"):
        table.progress("RoCE hosts")
        with table.attempt(rows, SIZE), new_stage() as stage:
            rack = Rack(plan, table, stage)
            for row in rows:
                with table.attempt([row], SIZE):
                    getattr(rack, row)()
