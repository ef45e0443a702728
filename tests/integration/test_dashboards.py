"""The dashboards and alert rules, and the docs' lists of metrics, events and rules."""

import functools
import http.client
import http.server
import itertools
import json
import math
import re
import socket
import threading
from pathlib import Path

import pytest
import roce
import switches
import yaml

from unifabric_lab import FatTree, InfiniBand
from unifabric_lab.firmware import Firmware
from unifabric_lab.gnmi_hardware import Module
from unifabric_lab.host import METRICS_PORT
from unifabric_lab.opensm import PERFMGR
from unifabric_lab.prometheus import Prometheus

TOP = Path(__file__).parents[2]
ALERTS = TOP / "conf/prometheus/alerts.yaml"
DASHBOARDS = {
    path.stem: json.loads(path.read_text())
    for path in sorted(TOP.glob("contrib/grafana/*.json"))
}
RULES = [
    rule
    for group in yaml.safe_load(ALERTS.read_text())["groups"]
    for rule in group["rules"]
]

# These take the mlx5 driver, or a real RDMA device.
UNFED = re.compile(
    r"unifabric_(nic_(transmit|receive)_|rdma_queue_pairs|rdma_latency_)"
)
# What the Prometheus Operator and the chart put on a target, beside job and instance.
TARGET_LABELS = ["namespace", "pod", "container", "service", "endpoint", "node"]
ODD_NAME = 'leaf "1" (a|b) \\'
SELECTOR = re.compile(r"unifabric_\w+(?:{[^}]*})?")


def read(path):
    return (TOP / path).read_text()


@functools.cache
def metrics_of_the_source():
    folders = "common", "k8s-sync", "lldpd-hook", "opensm-plugin", "contrib/cli"
    text = "".join(p.read_text() for f in folders for p in (TOP / f).rglob("*.c"))
    names = set(re.findall(r'{\s*"unifabric_(\w+)",', text))

    table = read("common/telemetry/families.c")
    names.update(re.findall(r'FAMILY\(\w+, \w+, "(\w+)",', table))
    names.update(f"port_{n}_total" for n in re.findall(r'TOTAL\(\w+, "(\w+)"', table))
    for prefix in re.findall(r'SUMS\(\w+, \w+, "(\w+)"', table):
        names.update(prefix + end for end in re.findall(r'prefix "(\w+)"', table))
    return names


def families(text):
    """Return the metrics that a text names, with a histogram's series as one."""
    names = re.findall(r"\bunifabric_(\w+)", text)
    return {re.sub(r"(?<=_seconds)_(bucket|sum|count)$", "", name) for name in names}


def listed(heading, pages="*"):
    """Return the names in the first column of the docs' tables with that heading."""
    text = "\n".join(path.read_text() for path in TOP.glob(f"docs/{pages}.md"))
    tables = re.findall(rf"^\| {heading} \|.*\n((?:\|.*\n)+)", text, re.M)
    cells = re.findall(r"^\|([^|]*)", "".join(tables), re.M)
    return set(re.findall(r"`(?:unifabric_)?(\w+)`", "".join(cells)))


def targets(dashboard):
    return [(p["title"], t) for p in dashboard["panels"] for t in p.get("targets", [])]


def interpolate(text, values):
    """Do as Grafana does with the format "regex". A list stands for All."""

    def value(match):
        chosen = values[match[1]]
        if isinstance(chosen, list):
            return f"({'|'.join(map(escape, chosen))})"
        return escape(chosen)

    def escape(name):
        return re.sub(r"[\\^$*+?.()|[\]{}/]", r"\\\g<0>", name)

    text = re.sub(r"\$__range|\$__rate_interval", "5m", text)
    return re.sub(r"\${(\w+):regex}", value, text)


@pytest.mark.once
def test_the_docs_list_every_metric_event_and_rule():
    assert listed("Metric") == metrics_of_the_source()
    kinds = re.findall(r'#define UF_EVENT_\w+ "(\w+)"', read("common/model/event.h"))
    assert listed("Kind", "events") == set(kinds)
    rules = set(re.findall(r'X\(UF_RULE_\w+, "(\w+)"', read("common/model/rules.h")))
    assert listed("Rule", "alarms") == rules
    schema = json.loads(read("contrib/chart/values.schema.json"))["properties"]
    assert set(schema["alarms"]["properties"]["rules"]["properties"]) == rules
    assert listed("Alert", "dashboards") == {rule["alert"] for rule in RULES}


@pytest.mark.once
def test_every_alert_fires_and_keeps_quiet(lab):
    path = ALERTS.with_name("alerts-test.yaml")
    lab.run(["promtool", "check", "rules", "--lint-fatal", ALERTS])
    lab.run(["promtool", "test", "rules", path], timeout=300)
    tested = {
        (check["alertname"], "exp_alerts" in check)
        for test in yaml.safe_load(path.read_text())["tests"]
        for check in test["alert_rule_test"]
    }
    assert tested == {(r["alert"], fires) for r in RULES for fires in (True, False)}


@pytest.mark.once
@pytest.mark.parametrize("name", DASHBOARDS)
def test_a_dashboard_is_sound(lab, name):
    dashboard = DASHBOARDS[name]
    installed = lab.product.crds.with_name("grafana") / f"{name}.json"
    assert json.loads(installed.read_text()) == dashboard
    assert dashboard["uid"] == f"unifabric-{name}"
    panels, (source, *variables) = dashboard["panels"], dashboard["templating"]["list"]
    assert len({panel["id"] for panel in panels}) == len(panels)
    cells = [
        (at["x"] + x, at["y"] + y)
        for at in (panel["gridPos"] for panel in panels)
        for x, y in itertools.product(range(at["w"]), range(at["h"]))
    ]
    assert len(set(cells)) == len(cells) and max(cells)[0] < 24

    assert source["type"] == "datasource"
    for each in variables + [panel for panel in panels if panel["type"] != "row"]:
        assert each["datasource"]["uid"] == "${%s}" % source["name"]

    # Only a backquote ends a raw string, and no variable offers a name that has one.
    assert all(variable["regex"] == "/^[^`]*$/" for variable in variables)
    names = "|".join(variable["name"] for variable in variables)
    safe = rf"=~`\${{({names}):regex}}`|\[\$__(range|rate_interval)\]"
    queries = [target["expr"] for _, target in targets(dashboard)]
    for query in queries + [variable["query"] for variable in variables]:
        assert "$" not in re.sub(safe, "", query), query
        assert families(query) <= metrics_of_the_source(), query

    for page, arguments in re.findall(r'"/d/([^?]*)\?([^"]*)', json.dumps(dashboard)):
        known = DASHBOARDS[page.removeprefix("unifabric-")]["templating"]["list"]
        for key, value in re.findall(r"var-(\w+)=([^&]*)", arguments):
            assert key in [variable["name"] for variable in known]
            assert value.endswith(":percentencode}")


def expose(lab, host):
    """Return a port of the lab's loopback address that has a host's metrics."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            client = http.client.HTTPConnection("127.0.0.1")
            with host.namespace.socket(socket.AF_INET, socket.SOCK_STREAM) as sock:
                if sock.connect_ex(("127.0.0.1", METRICS_PORT)):
                    return
                client.sock = sock
                client.request("GET", "/metrics")
                page = client.getresponse().read()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_):
            pass

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    lab.defer(server.server_close)
    lab.defer(server.shutdown)
    return server.server_port


class Site:
    """A subnet, a gNMI switch, a RoCE host and a storage host, all of them scraped."""

    def __init__(self, lab, cluster):
        self.lab, self.cluster = lab, cluster
        self.ethernet = roce.Site(lab, cluster)
        client = self.ethernet.node("roce-1")
        server = self.ethernet.host("store-1", lldpd=False)
        self.ports = {"plugin": lab.free_port(), "leader": lab.free_port()}
        relabel = [{"target_label": each, "replacement": "x"} for each in TARGET_LABELS]
        self.prometheus = Prometheus(
            lab,
            [*self.ports.values(), expose(lab, client), expose(lab, server)],
            [lab.product.crds.with_name("prometheus") / ALERTS.name],
            {"relabel_configs": relabel},
        )
        cluster.create("devicegroups", "leaves", spec={"devices": ["leaf*"]})
        self.start_subnet()
        self.start_switch()
        client.vf("ens1v0", client.roce("ens1"))
        client.roce("ens2")
        server.roce("ens2")
        self.start_host(client, {})
        self.start_host(server, {"inStorageNode": True})
        self.counts = itertools.count(1)

    def start_subnet(self):
        tree = FatTree(hosts=3, rails=2)
        for name in tree.hosts:
            self.cluster.add_node(name)
        self.ib = InfiniBand(self.lab, tree)
        config = {
            "leader": {"eligible": False},
            "metrics": {"cableInterval": "0s"},
            "infiniband": {"metrics": {"port": self.ports["plugin"]}},
        }
        self.ib.describe("leaf-001", ODD_NAME, trap=False)
        self.ib.describe("gpu-0002 mlx5_1", "store-1 mlx5_9", trap=False)
        firmware = Firmware(self.ib)
        path = self.ib.write_config(self.cluster, config)
        self.ib.opensm(self.cluster, path, **PERFMGR)

        # A node that had no modules when it was first asked is left alone for a day.
        firmware.fit_modules("gpu-0001 mlx5_0", 40, [900, 1000, 0, 0])
        config = {**json.loads(path.read_text()), "metrics": {"cableInterval": "2s"}}
        self.lab.write_config(config, path.name)

    def start_switch(self):
        rack = switches.Site(self.lab, self.cluster)
        leaf = rack.switch("tor-1")
        port = leaf.state.ports[leaf.add_port(switches.server("store-1"))]
        port.counters.set(rx_errors=3)
        port.counters.flow(tx_bytes=10**9, rx_pfc_3=10, tx_pfc_3=10, paused_us_3=1000)
        port.module = Module(41.5, [0.0], [3.0])
        rack.follow(leaf.start())
        self.leader = rack.start_hook(
            {
                "metrics": {"port": self.ports["leader"], "interval": "1s"},
                "alarms": {"rules": {"linkDown": {"window": "1s"}}},
            }
        )

    def start_host(self, host, config):
        for nic in filter(lambda nic: nic.device, host.nics):
            if not nic.plugged:
                nic.plug()
            statistics = host.sysfs.net(nic.name) / "statistics"
            host.sysfs.write(statistics, {"tx_bytes": 7, "rx_bytes": 7, "rx_errors": 1})
            traffic = {"port_xmit_data": 1, "port_rcv_data": 1}
            host.sysfs.set_counters(nic.device, traffic)
            events = {"np_cnp_sent": 5, "out_of_sequence": 1}
            host.sysfs.set_counters(nic.device, events, "hw_counters")
        host.lldpd.start()
        neighbor = {"storageRdmaNicFilter": "interface=ens2"}
        quick = {"metrics": {"interval": "1s"}, "rdmaNeighbor": neighbor}
        host.start_hook(self.cluster, {**config, **quick})

    def stir(self):
        """Keep counters rising, since only a change between two scrapes shows."""
        count = next(self.counts)
        for end in ("leaf-001", 1), "gpu-0001 mlx5_0", "gpu-0002 mlx5_1":
            self.ib.set_counters(end, PortRcvErrors=count, PortXmitWait=count * 10**6)
        self.ib.set_counters(("leaf-001", 2), LinkDownedCounter=count % 100)

    def choose(self, dashboard, choices):
        """Run the variables' queries. Those not in 'choices' are at All."""
        values = {}
        for variable in dashboard["templating"]["list"][1:]:
            name, query = variable["name"], interpolate(variable["query"], values)
            match, label = re.fullmatch(r"label_values\((.*), (\w+)\)", query).groups()
            offered = self.prometheus.get(f"label/{label}/values", **{"match[]": match})
            assert variable.get("includeAll") or name in choices
            assert offered or variable.get("hide"), query
            assert name not in choices or choices[name] in offered, offered
            values[name] = choices.get(name, offered)
        return values

    def has_data(self, target, values):
        found = self.prometheus.query(interpolate(target["expr"], values))
        shown = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
        # A virtual function has a pod only while one holds queue pairs on it.
        return any(
            math.isfinite(value) and shown - {"pod_name"} <= labels.keys()
            for labels, value in found
        )

    def alerts(self):
        found = self.prometheus.get("alerts")["alerts"]
        return {alert["labels"]["alertname"] for alert in found}


def test_every_query_finds_data_in_prometheus(lab, cluster):
    site = Site(lab, cluster)
    prometheus = site.prometheus
    lab.wait_for(lambda: "gpu-0003" in cluster.label_values(), "a label to withdraw")
    withdrawals = 'unifabric_cluster_label_delay_seconds_count{change="withdrawal"}'
    leading = f"{withdrawals} and on (instance) unifabric_cluster_leading == 1"
    lab.wait_for(lambda: prometheus.query(leading), "a scrape of the leader")
    site.ib.pull("gpu-0003 mlx5_0")

    views = [
        ("fabric", {}),
        ("switch", {"fabric": "ib0", "switch": ODD_NAME}),
        ("switch", {"fabric": "ethernet", "switch": "tor-1"}),
        ("host", {"host": "gpu-0001"}),
        ("host", {"host": "roce-1"}),
        ("storage", {}),
    ]
    empty = {
        (name, title, target["refId"]): target
        for name, dashboard in DASHBOARDS.items()
        for title, target in targets(dashboard)
    }

    def fed():
        site.stir()
        for name, choices in views:
            values = site.choose(DASHBOARDS[name], choices)
            for key, target in list(empty.items()):
                if key[0] == name and site.has_data(target, values):
                    del empty[key]
        left = [key for key, each in empty.items() if not UNFED.search(each["expr"])]
        assert not left, left
        return True

    lab.wait_for(fed, "every query to find data", 90)
    odd = interpolate("unifabric_port_up{device=~`${s:regex}`}", {"s": ODD_NAME})
    assert {labels["device"] for labels, _ in prometheus.query(odd)} == {ODD_NAME}

    scraped = " ".join(prometheus.get("label/__name__/values"))
    assert families(scraped) <= metrics_of_the_source()
    assert not [name for name in prometheus.get("labels") if "exported_" in name]

    # The rules' own tests make up their series, so these show that such series exist.
    for selector in {s for rule in RULES for s in SELECTOR.findall(rule["expr"])}:
        lab.wait_for(lambda: prometheus.query(selector), selector)
    nobody = {"UnifabricNoLeader", "UnifabricNoPublisher"}
    lab.expect(
        lambda: site.alerts() & {"UnifabricAlarms", *nobody}, {"UnifabricAlarms"}
    )
    site.leader.stop()
    lab.expect(lambda: site.alerts() & nobody, nobody)
    groups = prometheus.get("rules")["groups"]
    assert {rule["health"] for group in groups for rule in group["rules"]} == {"ok"}
