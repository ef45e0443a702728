"""The CLI on saved scans."""

import os
import subprocess
import time
from pathlib import Path

from infiniband import fat_tree
from meters import megabytes
from plan import RAILS, ROWS
from table import Samples, milliseconds
from unifabric_lab import Lab, format_scan

REAL_SCAN = "hdr-rail-compute.txt"
# Growth counts as linear while a node costs at most so much more in the larger scan.
MOST_GROWTH = 1.5
COMMANDS = {"cli": "groups", "check": "check"}
HAS_FINDINGS = 1


def _run(plan, lab, scan, row="cli"):
    """Return the time and the peak memory of a row's command, in a warm cache."""
    argv = [lab.product.cli, COMMANDS[row], "--from", scan]
    options = {"env": {"HOME": lab.dir}, "capture_output": True}
    seconds, peaks = [], []
    for _ in range(plan.count(row)):
        # A child of ours would inherit our own peak, so time(1) stands between.
        report = subprocess.run(["/usr/bin/time", "-f", "%M", *argv], **options)
        if (row, report.returncode) != ("check", HAS_FINDINGS):
            report.check_returncode()
        peaks.append(megabytes(int(report.stderr.split()[-1])))
        began = time.monotonic()
        subprocess.run(argv, **options)
        seconds.append(time.monotonic() - began)
    return milliseconds(seconds), Samples("MB", peaks)


def _run_generated(plan, lab, ports):
    tree = fat_tree(ports)
    return len(tree.nodes), _run(plan, lab, lab.write("scan.txt", format_scan(tree)))


def _measure_real(plan, table, lab, one_host):
    size = f"`{REAL_SCAN}`"
    if corpus := os.environ.get("UNIFABRIC_CORPUS"):
        ours, _ = _run(plan, lab, Path(corpus, "ibnetdiscover", REAL_SCAN))
        baseline = f"a scan of one host {one_host}"
        table.add("cli", ROWS["cli"], size, ours, baseline, "20 ms", ours.median <= 20)
    else:
        table.leave_out("cli", ROWS["cli"], size, "left out: UNIFABRIC_CORPUS is unset")


def _measure_growth(plan, table, lab, floors):
    """Compare the two largest scans, less what a run costs whatever its input."""
    measures = ROWS["cli"], "`unifabric groups --from`, peak memory"
    sizes = sorted({*plan.sizes, plan.scan_ports})
    previous = {}
    for ports in sizes:
        nodes, results = _run_generated(plan, lab, ports)
        for measure, ours, floor in zip(measures, results, floors):
            cost = (ours.median - floor.median) / nodes
            fewer, less, verdict = *previous.get(measure, (0, 0)), ()
            if ports == sizes[-1] and less > 0:
                baseline = (
                    f"beyond one host's {floor.spell(floor.median)}, a node costs "
                    f"{cost / less:.2f}× what it does at {fewer:,}"
                )
                target = f"linear: {MOST_GROWTH}×"
                verdict = baseline, target, cost / less <= MOST_GROWTH
            table.add("cli", measure, f"{nodes:,} nodes", ours, *verdict)
            previous[measure] = nodes, cost


def _measure_check(plan, table, lab):
    size, row = f"`{REAL_SCAN}`, 5,007 nodes", ("check", ROWS["check"])
    if corpus := os.environ.get("UNIFABRIC_CORPUS"):
        scan = Path(corpus, "ibnetdiscover", REAL_SCAN)
        (ours, _), (groups, _) = _run(plan, lab, scan, "check"), _run(plan, lab, scan)
        table.add(*row, size, ours, f"`groups` {groups}", "100 ms", ours.median <= 100)
    else:
        table.leave_out(*row, size, "left out: UNIFABRIC_CORPUS is unset")
    for ports in sorted({max(plan.sizes), plan.scan_ports}):
        tree = fat_tree(ports)
        ours, _ = _run(plan, lab, lab.write("scan.txt", format_scan(tree)), "check")
        table.add(*row, f"{len(tree.nodes):,} nodes", ours)


def measure(plan, table):
    if plan.wanted("check"):
        with table.attempt(["check"], "saved scans"), Lab() as lab:
            _measure_check(plan, table, lab)
    if plan.wanted("cli"):
        with table.attempt(["cli"], "generated scans"), Lab() as lab:
            _, floors = _run_generated(plan, lab, RAILS)
            with table.attempt(["cli"], f"`{REAL_SCAN}`"):
                _measure_real(plan, table, lab, floors[0])
            _measure_growth(plan, table, lab, floors)
