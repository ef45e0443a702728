"""The plugin with PerfMgr on, on the largest subnet."""

import contextlib
import functools
import json
import sys
import time
import urllib.request
from pathlib import Path

import clients
import meters
from infiniband import OPENSM, Subnet
from plan import RAILS, ROWS
from stage import CONFIG, PATIENCE, new_stage
from table import Samples, figure, milliseconds
from unifabric_lab.opensm import PERFMGR

DETAILS = "summary", "devices", "full", "ports"  # The default comes last.
# ibsim has no modules, and a pass over them would pass for a scrape's MADs.
SETTINGS = {**CONFIG, "metrics": {"cableInterval": "0s"}}
MOST_SCRAPE_MS = {8192: 250}
MOST_ADDED_MB = {8192: 64}


class Telemetry(Subnet):
    def __init__(self, plan, table, stage, ports):
        super().__init__(plan, table, stage, ports)
        self.interval = max(4, min(30, ports // 256))
        self.options = {**OPENSM, **PERFMGR, "perfmgr_sweep_time_s": self.interval}
        self.lull_ends = 0

    # Running it

    def wait_for_pass(self):
        """Return when PerfMgr's next pass is over."""
        mads = self.ib.simulator.mads

        def is_quiet():
            before = mads()
            time.sleep(0.3)
            return mads() == before

        self.stage.lab.wait_for(is_quiet, "a lull", PATIENCE)
        before = mads()
        self.stage.lab.wait_for(lambda: mads() > before, "a pass", PATIENCE)
        self.lull_ends = time.monotonic() + self.interval / 2
        self.stage.lab.wait_for(is_quiet, "the pass to end", PATIENCE)

    def wait_for_lull(self):
        if time.monotonic() > self.lull_ends:
            self.wait_for_pass()

    def resident_mb(self, sm):
        pid = sm.process.pid
        return sum(map(meters.resident_mb, [pid, *meters.children(pid)]))

    def measure_baselines(self):
        """What the plugin adds with PerfMgr off is the row 'memory'."""
        self.table.progress(f"{self.size}: OpenSM without the plugin or PerfMgr")
        self.baselines = []
        for cluster, options in (
            (None, OPENSM),
            (None, self.options),
            (self.stage.cluster, OPENSM),
        ):
            sm = self.ib.opensm(cluster, cluster and SETTINGS, **options)
            if cluster:
                self.stage.settle_with_labels(sm.process, len(self.tree.hosts))
            sm.sweep()
            for _ in range(3 if options is self.options else 0):
                self.wait_for_pass()
            self.stage.settle(sm.process)
            self.baselines.append(self.resident_mb(sm))
            sm.stop()

    def start(self):
        self.stage.add_nodes(self.tree.hosts)
        if self.plan.wanted("counters"):
            self.measure_baselines()
        self.table.progress(f"{self.size}: first sweep, sync and passes")
        self.sm = self.ib.opensm(self.stage.cluster, SETTINGS, **self.options)
        self.stage.settle_with_labels(self.sm.process, len(self.tree.hosts))
        self.sm.sweep()
        for _ in range(3):
            self.wait_for_pass()

    def time_scrape(self):
        """Return the seconds, the MADs and the series of one."""
        self.wait_for_lull()
        mads, began = self.ib.simulator.mads(), time.monotonic()
        with urllib.request.urlopen(f"{self.sm.url}/metrics", timeout=60) as answer:
            parts = list(iter(functools.partial(answer.read, 1 << 20), b""))
        seconds, mads = time.monotonic() - began, self.ib.simulator.mads() - mads
        page = b"".join(parts)
        series = page.count(b"\nunifabric_")
        return seconds, mads, f"{series:,} series, {figure(len(page) / 1e6)} MB"

    def time_scrapes(self, row):
        trials = [self.time_scrape() for _ in range(self.plan.count(row))]
        seconds, mads, sizes = zip(*trials)
        return milliseconds(seconds), max(mads), sizes[-1]

    @contextlib.contextmanager
    def crowd(self):
        port = self.sm.url.rpartition(":")[2]
        argv = [sys.executable, "-I", Path(clients.__file__), port]
        process = self.stage.lab.spawn("clients", argv)
        process.wait_for_log("crowding")
        time.sleep(0.5)
        self.wait_for_lull()
        try:
            yield
        finally:
            process.stop()

    @contextlib.contextmanager
    def calm(self):
        self.wait_for_lull()
        yield

    # The rows, in the order in which they run

    def scrape(self):
        ours, mads, size = self.time_scrapes("scrape")
        self.wait_for_pass()
        before, began = self.ib.simulator.mads(), time.monotonic()
        self.ib.run(["ibqueryerrors", "--counters"], status=None, timeout=PATIENCE)
        theirs = milliseconds([time.monotonic() - began])
        theirs_mads = self.ib.simulator.mads() - before
        most = MOST_SCRAPE_MS.get(self.ports)
        self.table.add(
            "scrape",
            f"{ROWS['scrape']}: {size}, {mads} MADs",
            self.size,
            ours,
            f"`ibqueryerrors` {theirs}, {theirs_mads:,} MADs",
            f"{most} ms, and no MAD" if most else "no MAD",
            not mads and (not most or ours.median <= most),
        )

    def counters(self):
        plain, perfmgr, plugin = self.baselines
        added = []
        for _ in range(self.plan.count("counters")):
            self.time_scrape()
            added.append(self.resident_mb(self.sm) - perfmgr - (plugin - plain))
        added, most = Samples("MB", added), MOST_ADDED_MB.get(self.ports)
        self.table.add(
            "counters",
            ROWS["counters"],
            self.size,
            added,
            f"OpenSM with PerfMgr {figure(perfmgr)} MB, "
            f"and the plugin without it {figure(plugin - plain)} MB",
            f"{most} MB" if most else "",
            most and added.median <= most,
        )

    def detail(self):
        settings = json.loads(self.sm.config.read_text())
        for detail in DETAILS:
            reloads = self.sm.log().count("was read again")
            settings["metrics"]["detail"] = detail
            self.stage.lab.write_config(settings, self.sm.config.name)
            self.stage.lab.wait_for(
                lambda n=reloads: self.sm.log().count("was read again") > n, "a reload"
            )
            self.stage.settle(self.sm.process)
            ours, _, size = self.time_scrapes("detail")
            measure = f"A scrape with `metrics.detail: {detail}`: {size}"
            self.table.add("detail", measure, self.size, ours)

    def scraped(self):
        self.table.progress(f"{self.size}: pulling cables")
        seconds = {self.calm: [], self.crowd: []}
        for trial in range(2 * self.plan.count("scraped")):
            host = self.tree.hosts[trial % len(self.tree.hosts)]
            end = f"{host} mlx5_{trial % RAILS}"
            pull = functools.partial(self.ib.pull, end)
            plug = functools.partial(self.ib.plug, end)
            during = self.crowd if trial % 2 else self.calm
            self.lull_ends = 0
            seconds[during].append(self.time_fault([host], pull, plug, during))
        ours = milliseconds(seconds[self.crowd])
        self.table.add(
            "scraped",
            ROWS["scraped"],
            self.size,
            ours,
            f"with no client {milliseconds(seconds[self.calm])}",
            "100 ms",
            ours.median <= 100,
        )


def measure(plan, table):
    rows, ports = plan.wanted("scrape", "counters", "detail", "scraped"), max(
        plan.sizes
    )
    if not rows:
        return
    with table.attempt(rows, f"{ports:,} ports"), new_stage() as stage:
        subnet = Telemetry(plan, table, stage, ports)
        subnet.start()
        for row in rows:
            with table.attempt([row], subnet.size):
                getattr(subnet, row)()
