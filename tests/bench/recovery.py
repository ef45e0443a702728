"""How soon a leader is replaced, and how soon OpenSM stops in an outage."""

import time

from stage import CONFIG, new_stage
from table import Samples
from unifabric_lab import GROUP_LABEL, Ethernet, FatTree, InfiniBand

CANDIDATE = {**CONFIG, "leader": {"eligible": True}}
BYSTANDER = {**CONFIG, "leader": {"eligible": False}}


def add(table, measure, seconds, most):
    samples = Samples("s", seconds)
    table.add("recovery", measure, "", samples, "", f"{most} s", samples.worst <= most)


def time_takeover(stage, leader, successor, node, end):
    """End the leader's hook, and start it again once its successor is at work."""
    stage.settle(successor.hook)
    with stage.labels_change([node], present=True) as times:
        began = time.monotonic()
        end(leader.hook)
        stage.cluster.patch(
            "nodes", node, {"metadata": {"labels": {GROUP_LABEL: None}}}
        )
    leader.start_hook(stage.cluster, CANDIDATE).wait_for_log("the leader is")
    return times[0] - began


def time_stop(stage, ib, opensm, cable):
    stage.cluster.apiserver.pause()
    ib.pull(cable)
    opensm.sweep()
    began = time.monotonic()
    opensm.stop()
    seconds = time.monotonic() - began
    stage.cluster.apiserver.resume()
    ib.plug(cable)
    opensm.start()
    stage.settle(opensm.process)
    return seconds


def measure(plan, table):
    if not plan.wanted("recovery"):
        return
    with table.attempt(["recovery"], ""), new_stage() as stage:
        tree, ethernet = FatTree(hosts=4, rails=2), Ethernet(stage.lab)
        hosts = [ethernet.host(name, lldpd=False) for name in ("first", "second")]
        stage.add_nodes(tree.hosts)
        ib = InfiniBand(stage.lab, tree)
        opensm = ib.opensm(stage.cluster, BYSTANDER)
        hosts[0].start_hook(stage.cluster, CANDIDATE).wait_for_log("leading")
        hosts[1].start_hook(stage.cluster, CANDIDATE).wait_for_log("the leader is")
        stage.settle_with_labels(hosts[0].hook, len(tree.hosts))

        for how, end, trials, most in (
            ("stops", lambda hook: hook.stop(), plan.count("recovery"), 2),
            ("is killed", lambda hook: hook.kill(), plan.count("recovery"), 20),
        ):
            seconds = []
            for _ in range(trials):
                seconds.append(time_takeover(stage, *hosts, tree.hosts[0], end))
                hosts.reverse()
            add(table, f"The leader {how}, until its successor works", seconds, most)

        cable = f"{tree.hosts[1]} mlx5_0"
        trials = range(plan.count("recovery"))
        seconds = [time_stop(stage, ib, opensm, cable) for _ in trials]
        add(table, "OpenSM stops while the API server hangs", seconds, 2)
