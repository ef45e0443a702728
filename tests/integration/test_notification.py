"""From a counter in ibsim, through PerfMgr and the leader, to the receivers."""

import time

from unifabric_lab import FatTree, InfiniBand
from unifabric_lab.opensm import PERFMGR
from unifabric_lab.receivers import Snmptrapd, Webhook

KEY = "unifabric.io/event"


def test_an_error_burst_raises_one_alarm_that_all_hear_of(lab, cluster):
    tree = FatTree(hosts=3, rails=1)
    for host in tree.hosts:
        cluster.add_node(host)
    webhook, trapd = Webhook(lab), Snmptrapd(lab)
    config = {
        "alarms": {"rules": {"linkErrors": {"count": 50, "window": "6s"}}},
        "outputs": {
            "webhook": {"url": webhook.url},
            "snmp": {"target": trapd.target},
            "syslog": {"severity": "info", "socket": lab.dir / "dead"},
        },
    }
    ib = InfiniBand(lab, tree)
    opensm = ib.opensm(cluster, config, **PERFMGR)
    lab.wait_for(lambda: len(cluster.label_values()) == 3, "the labels")

    api = opensm.endpoint.api

    def counter(name):
        ports = {item["device"]: item for item in api("ports?tier=server_to_leaf")}
        return int(ports["gpu-0001"]["counters"][name])

    # Errors of a link that has only just come up do not count.
    readings = set()

    def settled():
        readings.add(counter("transmit_packets"))
        return len(readings) >= 3

    lab.wait_for(settled, "three readings")
    ib.set_counters("gpu-0001 mlx5_0", SymbolErrorCounter=49)
    lab.expect(counter, 49, "symbol_errors")

    # The burst goes on until it is heard of, however slow the machine is.
    sick = tree.peers["gpu-0002 mlx5_0", 1]
    start = time.monotonic()

    def heard():
        errors = 100 * (1 + int(time.monotonic() - start))
        ib.set_counters(sick, SymbolErrorCounter=errors)
        return webhook.events() and trapd.traps() and cluster.list("fabricalarms")

    (alarm,) = lab.wait_for(heard, "the alarm", timeout=60)
    name, status = alarm["metadata"]["name"], alarm["status"]
    assert status["rule"] == "linkErrors"
    assert (status["at"]["device"], status["at"]["port"]) == (sick[0], str(sick[1]))
    assert status["peer"] == {"device": "gpu-0002", "port": "mlx5_0"}
    assert sick[0] in status["message"] and "gpu-0002" in status["message"]

    both = [("AlarmRaised", name), ("AlarmCleared", name)]
    lab.expect(lambda: [(e["kind"], e["alarm"]) for e in webhook.events()], both)
    lab.expect(lambda: [(t["Kind"], t["Alarm"]) for t in trapd.traps()], both)
    lab.expect(cluster.list, [], "fabricalarms")
    raised, trap = webhook.events()[0], trapd.traps()[0]
    assert (raised["at"], raised["peer"]) == (status["at"], status["peer"])
    assert (trap["Id"], trap["Type"]) == (raised["id"], "unifabricAlarmRaised")
    assert (trap["Device"], trap["Port"]) == (sick[0], str(sick[1]))
    assert (trap["PeerDevice"], trap["PeerPort"]) == ("gpu-0002", "mlx5_0")

    def stored():
        items = cluster.list("events", labelSelector=KEY)
        return [(item["reason"], item["involvedObject"]["name"]) for item in items]

    lab.expect(lambda: [event for event in stored() if event[1] == name], both)
    assert [(e["kind"], e["alarm"]) for e in api("events") if "alarm" in e] == both
    assert len(cluster.label_values()) == 3

    ib.pull("gpu-0003 mlx5_0")
    lab.expect(lambda: [t["Device"] for t in trapd.traps()[2:3]], ["gpu-0003"])
    assert trapd.traps()[2]["Type"] == "unifabricEvent"
    lab.wait_for(lambda: ("HostUnhealthy", "gpu-0003") in stored(), "its Event")

    opensm.process.wait_for_log("outputs.syslog: cannot connect")
    assert opensm.stop() == 0
    assert opensm.log().count("outputs.syslog: cannot connect") == 1
