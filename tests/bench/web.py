"""The web view in Chromium: on a real scan, and on a live subnet."""

import os
import time
from pathlib import Path

from infiniband import fat_tree
from plan import ROWS
from stage import CONFIG, new_stage
from table import Samples
from unifabric_lab import InfiniBand, Lab
from unifabric_lab.browser import Browser
from unifabric_lab.ui import Ui

REAL_SCAN = "hdr-rail-compute.txt"
SIZE = f"`{REAL_SCAN}`, 12,852 links"
WINDOW = 1920, 1080
REST = 0.5

# The second frame begins only once the first, which has the change, has been painted.
WATCH = """
window.shown = (selector, count) => new Promise((resolve) => {
  const look = () => {
    if (document.querySelectorAll(selector).length < count) return;
    changes.disconnect();
    const end = () => resolve(performance.now());
    requestAnimationFrame(() => requestAnimationFrame(end));
  };
  const changes = new MutationObserver(look);
  changes.observe(document, {subtree: true, childList: true, attributes: true});
  look();
});
"""
TIME_CLICK = """
const clicked = new Promise((resolve) =>
  addEventListener("click", (event) => resolve(event.timeStamp), true));
window.result = Promise.all([clicked, shown(...arguments)]).then(([a, b]) => b - a);
"""
TIME_CHANGE = """
window.result = shown(...arguments).then((time) => performance.timeOrigin + time);
"""

# The view, what is clicked, and what shows that it was answered.
CLICKS = {
    "a switch": ("map", ".domain .domain .switch", ".panel li"),
    "a group, to open it": ("map", ".group > .toggle", ".cell"),
    "a switch, with all groups open": ("map?all=open", ".group .switch", ".panel li"),
}


def _open_browser(lab, script=""):
    browser = Browser(lab, *WINDOW)
    browser.run_in_every_page(WATCH + script)
    return browser


def _measure_draw(plan, table, lab, scan):
    browser = _open_browser(lab, 'window.result = shown(".drawing .switch", 666);')
    starts, draws = [], []
    for _ in range(plan.count("draw")):
        began = time.monotonic()
        ui = Ui(lab, "--from", scan)
        starts.append(1000 * (time.monotonic() - began))
        browser.open(f"{ui.url}#/map")
        draws.append(browser.script("return result"))
        ui.stop()
    ours, baseline = Samples("ms", draws), f"`ui` starts in {Samples('ms', starts)}"
    table.add("draw", ROWS["draw"], SIZE, ours, baseline, "2 s", ours.median <= 2000)


def _measure_clicks(plan, table, lab, scan):
    browser, ui = _open_browser(lab), Ui(lab, "--from", scan)
    for what, (view, target, answer) in CLICKS.items():
        times = []
        for trial in range(plan.count("click")):
            browser.open(f"{ui.url}#/{view}")
            browser.find(target)
            targets = browser.all(target)
            time.sleep(REST)
            browser.script(TIME_CLICK, answer, 1)
            targets[trial % len(targets)].click()
            times.append(browser.script("return result"))
        ours, measure = Samples("ms", times), f"{ROWS['click']}: {what}"
        table.add("click", measure, SIZE, ours, "", "100 ms", ours.median <= 100)


def _measure_shown(plan, table, stage, ports):
    tree = fat_tree(ports)
    ib = InfiniBand(stage.lab, tree)
    stage.add_nodes(tree.hosts)
    opensm = ib.opensm(stage.cluster, CONFIG, sweep_interval=0)
    stage.settle_with_labels(opensm.process, len(tree.hosts))
    browser = _open_browser(stage.lab)
    browser.open(f"{Ui(stage.lab, cluster=stage.cluster).url}#/map")
    browser.find(".drawing")

    times = []
    for trial in range(plan.count("shown")):
        adapter = f"{tree.hosts[trial % len(tree.hosts)]} mlx5_0"
        browser.script(TIME_CHANGE, ".host.troubled", 1)
        began = time.time()
        ib.pull(adapter)
        times.append(browser.script("return result") - 1000 * began)
        ib.plug(adapter)
        opensm.sweep()

        browser.wait_for(lambda: not browser.all(".drawing .troubled"), "the repair")
        stage.settle(opensm.process)
    ours, size = Samples("ms", times), f"{ports:,} ports"
    table.add("shown", ROWS["shown"], size, ours, "", "1 s", ours.median <= 1000)


def measure(plan, table):
    corpus = os.environ.get("UNIFABRIC_CORPUS")
    for row in plan.wanted("draw", "click"):
        if not corpus:
            table.leave_out(row, ROWS[row], SIZE, "left out: UNIFABRIC_CORPUS is unset")
            continue
        with table.attempt([row], SIZE), Lab() as lab:
            step = _measure_draw if row == "draw" else _measure_clicks
            step(plan, table, lab, Path(corpus, "ibnetdiscover", REAL_SCAN))
    for ports in plan.sizes if plan.wanted("shown") else []:
        with table.attempt(["shown"], f"{ports:,} ports"), new_stage() as stage:
            _measure_shown(plan, table, stage, ports)
