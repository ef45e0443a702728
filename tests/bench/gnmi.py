"""One hook, which also leads, and many SONiC switches over TLS."""

import time
from collections import Counter

import meters
from stage import PATIENCE, new_stage
from table import Samples, milliseconds
from unifabric_lab import Authority
from unifabric_lab.gnmi import GnmiRack
from unifabric_lab.gnmi_vendors import Neighbor

SWITCHES, PORTS = 256, 64
SIZE = f"{SWITCHES} switches of {PORTS} ports"
LINUX = "Ubuntu 22.04.4 LTS Linux 5.15.0-105-generic #115-Ubuntu SMP x86_64"
IDLE_SECONDS = 5
LINKS_ONLY = {"metrics": {"interval": "0s", "cableInterval": "0s"}}
INTERVAL, ROUNDS = 30, 2


def cable(rack):
    """Return leaves with hosts on half their ports, then half as many spines."""
    switches = [rack.switch(f"switch-{number:03}") for number in range(SWITCHES)]
    leaves, spines = switches[: 2 * SWITCHES // 3], switches[2 * SWITCHES // 3 :]
    for number, leaf in enumerate(leaves):
        for port in range(PORTS // 2):
            mac = f"02:dd:00:{number:02x}:{port:02x}"
            name = f"gpu-{number:03}-{port:02}"
            leaf.add_port(Neighbor(f"{mac}:00", name, f"{mac}:01", "ens1", LINUX))
            leaf.uplink(spines[(number * PORTS // 2 + port) % len(spines)])
    for spine in spines:
        while len(spine.state.ports) < PORTS + len(spine.vendor.management):
            spine.add_port(up=False)
    return switches


class Room:
    def __init__(self, stage):
        self.stage = stage
        self.rack = GnmiRack(stage.lab, stage.cluster)
        self.switches = cable(self.rack)
        ca = Authority(stage.lab)
        pair = ca.server("IP:127.0.0.1")
        login = {"username": "admin", "password": "secret"}
        self.rack.write_secret("switches", {"ca.crt": ca.certificate, **login})
        stage.let_crds_age()
        for switch in self.switches:
            switch.tls, switch.login = pair, tuple(login.values())
            spec = switch.start().spec(secretName="switches")
            stage.cluster.create("switchendpoints", switch.state.name, spec=spec)

    def count_ports(self):
        statuses = self.stage.cluster.statuses("switchendpoints").values()
        return Counter(len(status["ports"]["details"]) for status in statuses)

    def start_hook(self, config):
        hook = self.rack.start_hook(config)
        hook.wait_for_log(": subscribed", SWITCHES, PATIENCE)
        self.stage.settle(hook)
        self.stage.lab.expect(self.count_ports, {PORTS: SWITCHES})
        return hook

    def time_change(self, watch, switch):
        """The time includes the lab's own work to find what the switch must send."""
        seen, began = len(watch.received()), time.monotonic()
        switch.set_link("Ethernet0", not switch.state.ports["Ethernet0"].up)
        state = "up" if switch.state.ports["Ethernet0"].up else "down"

        def arrival():
            for event in watch.received()[seen:]:
                port = event.object["status"]["ports"]["details"][0]
                if (event.name, port["status"]) == (switch.state.name, state):
                    return event.time

        return self.stage.lab.wait_for(arrival, "the port to change") - began

    def cost_of_counters(self):
        """Return the peak memory and the share of a core, over a few rounds."""
        hook = self.rack.start_hook({"metrics": {"interval": f"{INTERVAL}s"}})
        hook.wait_for_log(": subscribed", SWITCHES, PATIENCE)
        time.sleep(INTERVAL)
        before = meters.cpu_seconds(hook.pid)
        time.sleep(ROUNDS * INTERVAL)
        share = (meters.cpu_seconds(hook.pid) - before) / (ROUNDS * INTERVAL)
        return meters.peak_mb(hook.pid), share


def measure(plan, table):
    if not plan.wanted("gnmi"):
        return
    table.progress(SIZE)
    with table.attempt(["gnmi"], SIZE), new_stage() as stage:
        room, seconds, peaks = Room(stage), [], []
        watch = None
        for trial in range(plan.count("gnmi")):
            hook = room.start_hook(LINKS_ONLY)
            watch = watch or stage.cluster.watch("switchendpoints")
            seconds.append(room.time_change(watch, room.switches[trial % SWITCHES]))
            if trial == 0:
                before = meters.cpu_seconds(hook.pid)
                time.sleep(IDLE_SECONDS)
                idle = (meters.cpu_seconds(hook.pid) - before) / IDLE_SECONDS
            peaks.append(meters.peak_mb(hook.pid))
            hook.stop()

        delay, peak = milliseconds(seconds), Samples("MB", peaks)
        for row in (
            ("A switch's port changes, until its SwitchEndpoint does", delay, 200),
            ("Peak memory of a hook that follows switches", peak, 64),
        ):
            measure, samples, most = row
            met = (samples.median if samples is delay else samples.worst) <= most
            table.add("gnmi", measure, SIZE, samples, "", samples.spell(most), met)
        measure = "Idle: CPU of a hook that follows switches"
        table.add("gnmi", measure, SIZE, Samples("%", [100 * idle]))

        peak, share = room.cost_of_counters()
        measure = "of a hook that also reads their counters"
        table.add("gnmi", f"Peak memory {measure}", SIZE, Samples("MB", [peak]))
        table.add("gnmi", f"CPU {measure}", SIZE, Samples("%", [100 * share]))
