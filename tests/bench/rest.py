"""What a daemon does when nothing changes, and when it restarts."""

import time

from table import Samples, figure

# Leases are renewed in every other one, which is why the mean is judged too.
WINDOW = 2.0
MOST_CPU_PERCENT = 0.1


def add_count(table, row, measure, size, counts, baseline=""):
    """Add a count whose target is none, in every trial."""
    samples = Samples("", counts)
    table.add(row, measure, size, samples, baseline, "none", samples.worst == 0)


def measure_idle(plan, table, stage, size, daemons, mads=None):
    """'daemons' gives, by name, a function that returns the CPU time so far."""
    writes, sent, cpu = [], [], {name: [] for name in daemons}
    for _ in range(plan.count("idle")):
        mark, mads_before = stage.record.mark(), mads and mads()
        before = {name: read() for name, read in daemons.items()}
        time.sleep(WINDOW)
        for name, read in daemons.items():
            cpu[name].append(100 * (read() - before[name]) / WINDOW)
        writes.append(len(stage.record.between(mark)))
        if mads:
            sent.append(mads() - mads_before)

    add_count(table, "idle", f"Idle: writes in {WINDOW:g} s", size, writes)
    if mads:
        control = f"{mads():,} counted since the start"
        add_count(table, "idle", f"Idle: MADs in {WINDOW:g} s", size, sent, control)
    for name, shares in cpu.items():
        samples, mean = Samples("%", shares), sum(shares) / len(shares)
        table.add(
            "idle",
            f"Idle: CPU of {name}",
            size,
            samples,
            f"mean {figure(mean)} %",
            f"under {MOST_CPU_PERCENT} % of a core",
            max(samples.median, mean) < MOST_CPU_PERCENT,
        )


def _without_publisher(write):
    return {**write.body.get("status", {}), "publisher": None}


def count_restart_writes(stage, restart):
    """Count the writes that 'restart' causes, but for the record of who publishes."""
    mark = stage.record.mark()
    restart()
    writes = stage.record.between(mark)
    if any(write.resource == "fabrics" for write in writes):
        earlier = (w for w in stage.record.between(0, mark) if w.resource == "fabrics")
        known = {write.target: _without_publisher(write) for write in earlier}
        writes = [w for w in writes if known.get(w.target) != _without_publisher(w)]
    return len(writes)
