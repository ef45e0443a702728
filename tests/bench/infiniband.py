"""The plugin: one simulated subnet of each size serves all its rows in turn."""

import contextlib
import functools
import math
import re
import time
from datetime import datetime

import meters
from plan import RAILS, ROWS
from rest import add_count, count_restart_writes, measure_idle
from stage import CONFIG, PATIENCE, QUIET, new_stage
from table import Samples, figure, milliseconds
from unifabric_lab import FatTree, InfiniBand, LabError
from writes import Bare, by_object

HOSTS_PER_POD = 128
# OpenSM ignores a switch after ten traps, until it has sent none for so long.
TRAP_MEMORY = 5.0
# With no light sweeps, every MAD of an idle subnet is ours.
OPENSM = {"sweep_interval": 0}

SWEEP = re.compile(r"sweep took ([\d.]+) ms, of which ([\d.]+) ms in this plugin")
SUBNET_UP = re.compile(r"^(\w+ +\d+ [\d:]+ \d+) .*-> SUBNET UP", re.MULTILINE)

# Targets that hold at one size, by its ports.
TIMES_SOONER = {2048: 10, 8192: 50}
MOST_SWEEP_MS = {8192: 25}
MOST_ADDED_MB = {8192: 48}
MOST_SYNC_RATIO = {8192: 1.5}


def fat_tree(ports):
    hosts = ports // RAILS
    return FatTree(hosts, rails=RAILS, pods=math.ceil(hosts / HOSTS_PER_POD))


class Subnet:
    def __init__(self, plan, table, stage, ports):
        self.plan, self.table, self.stage, self.ports = plan, table, stage, ports
        self.size = f"{ports:,} ports"
        self.tree = fat_tree(ports)
        self.ib = InfiniBand(stage.lab, self.tree)
        self.repairs = []
        self.hurt = set()

    # Running it

    def run_without_plugin(self):
        """Take the baselines that need the subnet whole."""
        if self.plan.wanted("memory"):
            self.table.progress(f"{self.size}: OpenSM without the plugin")
            plain = self.ib.opensm(**OPENSM)
            plain.sweep()
            self.plain_mb = meters.resident_mb(plain.process.pid)
            plain.stop()
        if self.plan.wanted("cable"):
            self.table.progress(f"{self.size}: ibnetdiscover")
            scans = [self.time_scan() for _ in range(self.plan.count("cable"))]
            self.scans = milliseconds(scans)

    def time_scan(self):
        """The output is last written as it ends, which is more exact than polling."""
        path = self.stage.lab.dir / "scan.txt"
        node = self.ib.topology[self.ib.default_node]
        env = self.ib.simulator.client_environment(node, None)
        with path.open("wb") as output:
            argv = ["ibnetdiscover"]
            process = self.stage.lab.spawn(argv[0], argv, env=env, stdout=output)
        began = time.time()
        if process.wait(PATIENCE) != 0:
            raise LabError(f"ibnetdiscover failed: {process.tail()}")
        return path.stat().st_mtime - began

    def start(self):
        self.table.progress(f"{self.size}: first sweep and first sync")
        self.stage.add_nodes(self.tree.hosts)
        if self.plan.wanted("sync"):
            self.stage.let_crds_age()
        self.sm = self.ib.opensm(self.stage.cluster, CONFIG, **OPENSM)
        self.stage.settle_with_labels(self.sm.process, len(self.tree.hosts))

    def time_fault(self, hosts, fault, repair, during=contextlib.nullcontext):
        """Time one fault, and wait out the sweep that it causes."""
        if not self.hurt.isdisjoint(hosts):
            self.repair()
        self.hurt.update(hosts)
        self.repairs.append(repair)
        self.fault_mark, sweeps = self.stage.record.mark(), self.sm.sweeps
        with during():
            seconds = self.stage.time_fault(hosts, fault)
        self.stage.lab.wait_for(lambda: self.sm.sweeps > sweeps, "a sweep", PATIENCE)
        self.stage.settle(self.sm.process)
        return seconds

    def repair(self):
        """Only a small subnet runs out of healthy hosts."""
        while self.repairs:
            self.repairs.pop()()
        self.hurt.clear()
        heard_again = time.monotonic() + TRAP_MEMORY + 0.2
        self.sm.sweep()
        self.stage.settle_with_labels(self.sm.process, len(self.tree.hosts))
        time.sleep(max(0, heard_again - time.monotonic()))

    @functools.cached_property
    def pulls(self):
        """For each pulled cable: seconds, its sweep's log, and resident memory."""
        self.table.progress(f"{self.size}: pulling cables")
        rows = self.plan.wanted("cable", "sweep", "memory")
        trials = []
        for trial in range(max(map(self.plan.count, rows))):
            host = self.tree.hosts[trial % len(self.tree.hosts)]
            end = f"{host} mlx5_{trial % RAILS}"
            pull = functools.partial(self.ib.pull, end)
            plug = functools.partial(self.ib.plug, end)
            logged = len(self.sm.log())
            seconds = self.time_fault([host], pull, plug)
            pids = [self.sm.process.pid, *meters.children(self.sm.process.pid)]
            resident = sum(map(meters.resident_mb, pids))
            trials.append((seconds, self.sm.log()[logged:], resident))
        return trials

    def first_sync(self):
        """Return the seconds and writes of the product, and of the bare client."""
        stamp = f"{datetime.now().year} {SUBNET_UP.search(self.sm.log())[1]}"
        began = datetime.strptime(stamp, "%Y %b %d %H:%M:%S %f").timestamp()
        writes = self.stage.record.between()
        chains = by_object(writes)
        with new_stage() as empty:
            empty.add_nodes(self.tree.hosts)
            empty.let_crds_age()
            bare_began, bare_ended = Bare(empty.cluster).send(chains)
        ours = max(write.ended for write in writes) - began
        return ours, len(writes), bare_ended - bare_began, sum(map(len, chains))

    # The rows, in the order in which they run

    def sync(self):
        trials = [self.first_sync()]
        for _ in range(self.plan.count("sync") - 1):
            with new_stage() as stage:
                other = Subnet(self.plan, self.table, stage, self.ports)
                other.start()
                trials.append(other.first_sync())
        ours, sent, bare, needed = zip(*trials)
        ours, bare = Samples("s", ours), Samples("s", bare)
        ratio, most = ours.median / bare.median, MOST_SYNC_RATIO.get(self.ports)
        self.table.add(
            "sync",
            ROWS["sync"],
            f"{len(self.tree.hosts):,} hosts",
            ours,
            f"{max(needed):,} bare writes {bare}: {ratio:.2f}×, "
            f"with {max(sent):,} of ours",
            f"{most}×" if most else "",
            most and ratio <= most,
        )

    def idle(self):
        pid, mads = self.sm.process.pid, self.ib.simulator.mads

        def cpu():
            probes = sum(map(meters.cpu_seconds, meters.children(pid)))
            return meters.cpu_seconds(pid, "unifabric") + probes

        daemons = {"the plugin, leading": cpu}
        measure_idle(self.plan, self.table, self.stage, self.size, daemons, mads)

    def cable(self):
        ours = milliseconds(seconds for seconds, _, _ in self.pulls)
        sooner, least = self.scans.median / ours.median, TIMES_SOONER.get(self.ports)
        self.table.add(
            "cable",
            ROWS["cable"],
            self.size,
            ours,
            f"`ibnetdiscover` {self.scans}: {figure(sooner)}× sooner",
            f"100 ms, and {least}× sooner" if least else "100 ms",
            ours.median <= 100 and sooner >= (least or 0),
        )

    def sweep(self):
        found = [SWEEP.findall(log) for _, log, _ in self.pulls]
        if not all(found):
            raise LabError("the plugin did not log the time of a sweep")
        whole = Samples("ms", [float(each[-1][0]) for each in found])
        ours = Samples("ms", [float(each[-1][1]) for each in found])
        share, most = 100 * ours.median / whole.median, MOST_SWEEP_MS.get(self.ports)
        self.table.add(
            "sweep",
            ROWS["sweep"],
            self.size,
            ours,
            f"the sweep {whole}: {figure(share)} %",
            f"1 %, and {most} ms" if most else "1 %",
            share <= 1 and ours.median <= (most or math.inf),
        )

    def memory(self):
        added = Samples("MB", [mb - self.plain_mb for _, _, mb in self.pulls])
        most = MOST_ADDED_MB.get(self.ports)
        self.table.add(
            "memory",
            "Memory that the plugin and its probe add",
            self.size,
            added,
            f"OpenSM alone {figure(self.plain_mb)} MB",
            f"{most} MB" if most else "",
            most and added.median <= most,
        )

    def restart(self):
        def restart():
            self.sm.stop()
            self.sm.start()
            self.sm.process.wait_for_log("leading", timeout=PATIENCE)
            self.sm.process.wait_for_log(": publishing", timeout=PATIENCE)
            self.stage.settle(self.sm.process, 2 * QUIET)

        trials = self.plan.count("restart")
        counts = [count_restart_writes(self.stage, restart) for _ in range(trials)]
        add_count(
            self.table, "restart", "Writes after OpenSM restarts", self.size, counts
        )

    def leaf(self):
        """This stops OpenSM, for the sake of the bare client."""
        self.table.progress(f"{self.size}: killing leaves")
        trials, seconds = self.plan.count("leaf"), []
        for trial in range(trials):
            unit = self.tree.units[-1 - trial % len(self.tree.units)]
            leaf = unit.leaves[trial % RAILS]
            kill = functools.partial(self.ib.kill, leaf)
            revive = functools.partial(self.ib.revive, leaf)
            seconds.append(self.time_fault(unit.hosts, kill, revive))
        self.sm.stop()
        ours = milliseconds(seconds)
        bare, needed = self.stage.time_bare(unit.hosts, self.fault_mark, trials)
        ratio = ours.median / bare.median
        self.table.add(
            "leaf",
            f"A leaf with {len(unit.hosts)} hosts dies, until the last label goes",
            self.size,
            ours,
            f"{needed} bare writes {bare}: {ratio:.2f}×",
            "2×",
            ratio <= 2,
        )


def measure(plan, table):
    for ports in plan.sizes:
        rows = plan.wanted("sync") if ports == max(plan.sizes) else []
        rows += plan.wanted("idle", "cable", "sweep", "memory", "restart", "leaf")
        if not rows:
            continue
        with table.attempt(rows, f"{ports:,} ports"), new_stage() as stage:
            subnet = Subnet(plan, table, stage, ports)
            subnet.run_without_plugin()
            subnet.start()
            for row in rows:
                with table.attempt([row], subnet.size):
                    getattr(subnet, row)()
