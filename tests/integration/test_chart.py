"""The Helm chart, the kustomization and lldpd's entry point."""

import json
import re
import shutil
import tarfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from kubelet import ENTRY_POINT, Pod
from roce import Site

from unifabric_lab import GROUP_LABEL, Cluster, FatTree, Lab
from unifabric_lab.api import ApiError, Client, path_of
from unifabric_lab.netfile import format_scan
from unifabric_lab.netns import Namespace
from unifabric_lab.programs import find_program
from unifabric_lab.receivers import Syslog, Webhook

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("chart")]

TOP = Path(__file__).parents[2]
CHART = TOP / "contrib/chart"
CRDS = "customresourcedefinitions"
FABRIC_NODES = "fabricnodes.unifabric.io"
NEIGHBOR = "features.rdmaNeighbor"
NO_LEADER = "NO NODE MAY LEAD"
CAP_NET_ADMIN = 12


class Release:
    """The chart in a new namespace."""

    def __init__(self, lab, cluster):
        self.lab, self.cluster = lab, cluster
        self.namespace = cluster.lab.unique("fabric")

    def helm(self, command, *args, **options):
        target = [f"--kubeconfig={self.cluster.kubeconfig}", "-n", self.namespace]
        return self.lab.run(["helm", command, "uf", *args, *target], **options)

    def install(self, *values, chart=CHART, **options):
        flags = [f"--set={value}" for value in values]
        return self.helm("install", chart, "--create-namespace", *flags, **options)

    def upgrade(self, *values):
        flags = [f"--set={value}" for value in values]
        return self.helm("upgrade", CHART, "--reuse-values", *flags)

    def daemon_sets(self):
        path = f"/apis/apps/v1/namespaces/{self.namespace}/daemonsets"
        items = self.cluster.request("GET", path)["items"]
        return {item["metadata"]["name"]: item for item in items}

    def nodes_of(self, daemon_set):
        """Have the API server evaluate the pod's selector and affinity."""
        spec = daemon_set["spec"]["template"]["spec"]
        [required] = spec["affinity"]["nodeAffinity"].values()
        [term] = required["nodeSelectorTerms"]
        selector = [f"{key}={value}" for key, value in spec["nodeSelector"].items()]
        for each in term["matchExpressions"]:
            operator, values = each["operator"].lower(), ",".join(each["values"])
            selector.append(f"{each['key']} {operator} ({values})")
        return self.cluster.names("nodes", labelSelector=",".join(selector))

    def start_pod(self, host):
        [daemon_set] = [
            d for d in self.daemon_sets().values() if host.name in self.nodes_of(d)
        ]
        return Pod(self.cluster, host, daemon_set, host.address)

    def wait_until_ready(self, pods):
        for pod in pods:
            self.lab.expect(pod.probe, 200, "readiness")
            assert pod.probe("liveness") == 200

    def policy_refuses(self, node, key):
        """Whether the leader's policy forbids its account to set a label."""
        cluster = self.cluster
        path = f"/api/v1/namespaces/{self.namespace}/serviceaccounts/unifabric-leader"
        token = cluster.request("POST", f"{path}/token", {})["status"]["token"]
        leader = Client(cluster.port, cluster.ca.certificate, token)
        patch = {"metadata": {"labels": {key: "x"}}}
        path = path_of("nodes", node, dryRun="All")
        try:
            leader.request("PATCH", path, patch, "application/merge-patch+json")
        except ApiError as error:
            return "may not change the label" in str(error)
        return False


@pytest.fixture(scope="module")
def own_cluster():
    with Lab() as lab:
        yield Cluster(lab)


@pytest.fixture
def release(lab, own_cluster):
    release = Release(lab, own_cluster)
    yield release
    if release.daemon_sets():
        release.helm("uninstall")
    own_cluster.reset()


def add_node(cluster, name, deploy=None):
    marks = {"unifabric.io/deploy": deploy} if deploy else {}
    cluster.add_node(name, {"kubernetes.io/os": "linux", **marks})


def add_host(site, name, deploy=None):
    add_node(site.cluster, name, deploy)
    host = site.host(name, lldpd=False)
    host.address = f"192.0.2.{len(site.hosts)}"
    host["mgmt0"].add_address(f"{host.address}/24")
    return host


def lldpd_of(pod, *words):
    """Ask a pod's lldpd, with a copy of lldpcli that is not setuid."""
    lldpcli = shutil.copy(find_program("lldpcli"), pod.lab.dir)
    Path(lldpcli).chmod(0o755)
    socket = pod.folder("lldpd") / "lldpd.socket"
    output = pod.lab.run([lldpcli, "-u", socket, "-f", "keyvalue", *words]).stdout
    return dict(line.split("=", 1) for line in output.splitlines() if "=" in line)


def interfaces_of(pod):
    return lldpd_of(pod, "show", "configuration")["configuration.config.iface-pattern"]


def older_chart(lab):
    """Return a copy of the chart that has another FabricNode CRD."""
    chart = shutil.copytree(CHART, lab.dir / "older")
    crd = chart / "files/crds/fabricnodes.yaml"
    crd.write_text(crd.read_text().replace("[unifabric]", "[unifabric, older]"))
    return chart


def categories(cluster):
    return cluster.get(CRDS, FABRIC_NODES)["spec"]["names"]["categories"]


def render(lab, *args, **options):
    argv = ["helm", "template", "unifabric", CHART, "-n", "unifabric", *args]
    return lab.run([*argv, "--kube-version=1.30.0"], **options)


def objects(text):
    documents = filter(None, yaml.load_all(text, yaml.CSafeLoader))
    return {(each["kind"], each["metadata"]["name"]): each for each in documents}


def test_install_upgrade_and_uninstall(lab, release):
    cluster, key = release.cluster, "example.com/leaf"
    site = Site(lab, cluster)
    leaf, storage = site.leaf("leaf-1"), site.leaf("storage-1")
    hosts = [add_host(site, "gpu-1", "true"), add_host(site, "gpu-2")]
    for host in hosts:
        host.roce("ens1", leaf)
        host.roce("ens2f0np0", storage)
        host.nic("eno1", storage)
    for switch in site.switches:
        switch.lldpd.start()
    add_node(cluster, "excluded", "false")
    add_node(cluster, "misspelt", "yes")

    notes = release.install(
        f"{NEIGHBOR}.nodeTopoZoneLabelKey={key}",
        f"{NEIGHBOR}.gpuRdmaNicFilter=interface=ens1",
        f"{NEIGHBOR}.lldpd.txInterval=1",
        "health.restoreDelay=100ms",
        chart=older_chart(lab),
    ).stdout
    assert "may lead: gpu-1." in notes and NO_LEADER not in notes
    assert {name: release.nodes_of(d) for name, d in release.daemon_sets().items()} == {
        "unifabric-hook": ["gpu-2", "misspelt"],
        "unifabric-leader": ["gpu-1"],
    }

    pods = [release.start_pod(host) for host in hosts]
    ports = [pod.spec["containers"][0]["ports"][0]["containerPort"] for pod in pods]
    assert ports == [5026, 5025]
    release.wait_until_ready(pods)
    lab.expect(lambda: set(cluster.label_values(key)), {"gpu-1", "gpu-2"})
    settings = lldpd_of(pods[1], "show", "configuration")
    assert settings["configuration.config.tx-delay"] == "1"
    assert interfaces_of(pods[1]) == "ens1,ens2f0np0"
    chassis = lldpd_of(pods[1], "show", "chassis")
    assert chassis["local-chassis.chassis.mgmt-ip"] == hosts[1].address
    lab.expect(release.policy_refuses, True, "gpu-2", "example.com/other")

    assert categories(cluster) == ["unifabric", "older"]
    labels = {host.name: cluster.labels(host.name) for host in hosts}
    nodes = cluster.watch("nodes")
    before = release.daemon_sets()
    release.upgrade(f"{NEIGHBOR}.storageRdmaNicFilter=interface=ens2f0*")
    assert categories(cluster) == ["unifabric"]
    for name, daemon_set in release.daemon_sets().items():
        assert daemon_set["spec"]["template"] != before[name]["spec"]["template"]
    for index, host in enumerate(hosts):
        # lldpd ends with 1 if SIGCHLD comes just after it has reaped its worker.
        statuses = pods[index].stop()
        assert statuses["hook"] == 0 and statuses["lldpd"] in (0, 1)
        pods[index] = release.start_pod(host)
    release.wait_until_ready(pods)
    for host in hosts:
        lab.expect(lambda: list(site.nics(host, "storageNics")), ["ens2f0np0"])
        lab.expect(lambda: site.status(host)["totalNics"], 2)
        lab.expect(lambda: site.status(host)["rdmaHealthy"], True)
    assert not nodes.names()
    assert {host.name: cluster.labels(host.name) for host in hosts} == labels

    # The leader follows its ConfigMap, and may still remove the former key.
    release.upgrade(f"{NEIGHBOR}.nodeTopoZoneLabelKey={GROUP_LABEL}")
    lab.expect(lambda: set(cluster.label_values()), {"gpu-1", "gpu-2"})
    lab.expect(cluster.label_values, {}, key)

    for pod in pods:
        pod.stop()
    release.helm("uninstall")
    assert not release.daemon_sets()
    assert not cluster.names("clusterroles", labelSelector="unifabric.io/component")
    assert "deletionTimestamp" not in cluster.get(CRDS, FABRIC_NODES)["metadata"]
    assert cluster.names("fabricnodes") == ["gpu-1", "gpu-2"]


def test_the_hosts_lldpd_and_crds_that_kubectl_applied(lab, release):
    cluster = release.cluster
    cluster.kubectl("apply", "-f", TOP / "conf/crds")
    site = Site(lab, cluster)
    host = add_host(site, "gpu-1")
    nic = host.roce("ens1", site.leaf("leaf-1"))
    site.start_lldpd()
    loaded = lab.run(["ldd", lab.product.hook]).stdout
    library = shutil.copy(re.search(r"=> (\S*liblldpctl\S*)", loaded)[1], lab.dir)

    notes = release.install(
        "hostLldpd.enabled=true",
        f"hostLldpd.groups={{{host.lldpd.socket.stat().st_gid}}}",
        f"hostLldpd.library={library}",
        f"{NEIGHBOR}.lldpd.socket={host.lldpd.socket}",
    ).stdout
    assert NO_LEADER in notes
    pod = release.start_pod(host)
    assert list(pod.processes) == ["hook"]
    lab.expect(lambda: site.neighbor(nic)["hostname"], "leaf-1")
    maps = Path(f"/proc/{pod.processes['hook'].pid}/maps").read_text()
    assert set(re.findall(r"/\w+/lib\S*/liblldpctl", maps)) == {"/host/lib/liblldpctl"}

    assert "labels" not in cluster.get(CRDS, FABRIC_NODES)["metadata"]
    for command in re.findall(r"kubectl (\w+ --overwrite .*)", notes):
        cluster.kubectl(*command.split())
    assert "--overwrite" not in release.upgrade().stdout
    annotations = cluster.get(CRDS, FABRIC_NODES)["metadata"]["annotations"]
    assert annotations["helm.sh/resource-policy"] == "keep"


def test_outputs_the_api_and_the_rights_that_are_asked_for(lab, release):
    cluster, token = release.cluster, "not-for-a-config-map"
    site = Site(lab, cluster)
    host = add_host(site, "gpu-1", "true")
    nic = host.roce("ens1", site.leaf("leaf-1"))
    site.switches[0].lldpd.start()
    webhook, syslog = Webhook(lab), Syslog(lab)
    host.reach(urlsplit(webhook.url).port)
    release.install(
        f"outputs.webhook.url={webhook.url}",
        "outputs.webhook.tokenSecret.name=noc,outputs.webhook.tokenSecret.key=bearer",
        f"outputs.syslog.severity=info,outputs.syslog.socket={syslog.path}",
        "alarms.rules.hostDown.window=1s,alarms.rules.hostDown.severity=critical",
        "metrics.secretName=api,metrics.modules=true,metrics.queuePairOwners=true",
        "latencyProbe.enabled=true,latencyProbe.deviceResource=rdma/shared",
        "dashboards.enabled=true",
    )
    base = f"/api/v1/namespaces/{release.namespace}"
    secret = {"metadata": {"name": "noc"}, "stringData": {"bearer": token}}
    cluster.request("POST", f"{base}/secrets", secret)
    assert token not in json.dumps(cluster.request("GET", f"{base}/configmaps"))

    rbac = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{release.namespace}"
    binding = cluster.request("GET", f"{rbac}/rolebindings/unifabric-leader-endpoint")
    role = cluster.request("GET", f"{rbac}/roles/{binding['roleRef']['name']}")
    assert [each["name"] for each in binding["subjects"]] == ["unifabric-leader"]
    assert [rule["resourceNames"] for rule in role["rules"]] == [["api"]]

    daemon_sets = release.daemon_sets()
    volumes = {}
    for name, daemon_set in daemon_sets.items():
        spec = daemon_set["spec"]["template"]["spec"]
        volumes[name] = {volume["name"]: volume for volume in spec["volumes"]}
        limits = spec["containers"][0]["resources"]["limits"]
        assert spec["hostPID"] and limits.keys() == {"memory", "rdma/shared"}
    leader = volumes["unifabric-leader"]
    assert leader.keys() - volumes["unifabric-hook"].keys() == {"outputs", "syslog"}

    leader["pod-names"]["hostPath"]["path"] = str(lab.mkdir("containers"))
    pod = Pod(cluster, host, daemon_sets["unifabric-leader"], host.address)
    lab.expect(lambda: set(cluster.label_values()), {"gpu-1"})
    status = Path(f"/proc/{pod.processes['hook'].pid}/status").read_text()
    assert f"CapEff:\t{1 << CAP_NET_ADMIN:016x}" in status

    nic.pull()

    def alarms():
        return [(e["rule"], e["severity"]) for e in webhook.events() if "rule" in e]

    lab.expect(alarms, [("hostDown", "critical")])
    assert webhook.posts[0].headers["Authorization"] == f"Bearer {token}"
    lab.wait_for(
        lambda: any("AlarmRaised" in each for each in syslog.lines()), "syslog"
    )


def test_the_cron_job_writes_a_report(lab, release):
    cluster, namespace = release.cluster, release.namespace
    release.install("report.enabled=true", "report.skip={no-standby}")

    def get(kind):
        found = cluster.kubectl(
            "get", kind, "unifabric-report", "-n", namespace, "-ojson"
        )
        return json.loads(found.stdout)

    pod = get("cronjob")["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert get("pvc")["spec"]["resources"] == {"requests": {"storage": "1Gi"}}
    account = f"namespaces/{namespace}/serviceaccounts/{pod['serviceAccountName']}"
    token = cluster.request("POST", f"/api/v1/{account}/token", {})["status"]["token"]
    kubeconfig = yaml.safe_load(cluster.kubeconfig.read_text())
    kubeconfig["users"][0]["user"] = {"token": token}
    lab.write("unifabric.yaml", get("configmap")["data"]["unifabric.yaml"])
    command = " ".join(pod["containers"][0]["command"][1:])
    command = command.replace("=/etc/unifabric/", "=").replace("=/", "=").split()

    env = {"KUBECONFIG": str(lab.write("kubeconfig", json.dumps(kubeconfig)))}
    lab.wait_for(lambda: not lab.cli(*command, env=env, status=None).returncode, "it")
    snapshot = json.loads((lab.dir / "reports/latest.snapshot.json").read_text())
    assert not snapshot.get("missing")
    assert "Nothing is published" in (lab.dir / "reports/latest.html").read_text()


def test_the_go_unifabrics_crd_is_refused(release):
    cluster = release.cluster
    version = {"name": "v1beta1", "served": True, "storage": True}
    spec = {
        "group": "unifabric.io",
        "scope": "Cluster",
        "names": {"kind": "FabricNode", "plural": "fabricnodes"},
        "versions": [{**version, "schema": {"openAPIV3Schema": {"type": "object"}}}],
    }
    cluster.create(CRDS, FABRIC_NODES, spec=spec)
    assert "has the Go Unifabric's CRD" in release.install(status=1).stderr
    assert cluster.names(CRDS) == [FABRIC_NODES]
    assert cluster.get(CRDS, FABRIC_NODES)["metadata"]["generation"] == 1
    assert not cluster.exists("namespaces", release.namespace)


def test_the_kustomization_is_the_chart(lab, release):
    folder = TOP / "contrib/kustomize"
    plain = objects(release.cluster.kubectl("kustomize", folder).stdout)
    chart = objects(render(lab).stdout)
    del plain["Namespace", "unifabric"]
    for (kind, _), each in chart.items():
        if kind == "CustomResourceDefinition":
            del each["metadata"]["annotations"]
    assert plain == chart, 'run "make kustomize"'

    applied = release.cluster.kubectl("apply", "-k", folder, "-o", "name").stdout
    assert len(applied.split()) == len(chart) + 1
    release.cluster.kubectl(
        "delete",
        "validatingadmissionpolicies,validatingadmissionpolicybindings",
        "--all",
        "--wait=false",
    )


def test_make_chart_gives_a_repository(lab, build):
    lab.run(["make", "-C", build, "chart"])
    index = yaml.safe_load((build / "charts/index.yaml").read_text())
    [entry] = index["entries"]["unifabric"]
    version = lab.run([lab.product.hook, "--version"]).stdout.split()[-1]
    assert entry["version"] == entry["appVersion"] == version
    for recipe in (TOP / "contrib/container").glob("*.yaml"):
        assert f"localhost/unifabric:{version}" in recipe.read_text()
    with tarfile.open(build / "charts" / entry["urls"][0]) as package:
        packed = package.extractfile("unifabric/files/crds/fabrics.yaml").read()
    assert packed == (TOP / "conf/crds/fabrics.yaml").read_bytes()


def test_the_service_monitor_finds_both_kinds_of_hook(lab):
    chart = objects(render(lab, "--set=serviceMonitor.enabled=true").stdout)
    service = chart["Service", "unifabric-metrics"]
    monitor = chart["ServiceMonitor", "unifabric"]["spec"]
    [port] = service["spec"]["ports"]
    assert monitor["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert monitor["endpoints"][0]["port"] == port["name"]
    for name in "unifabric-hook", "unifabric-leader":
        pod = chart["DaemonSet", name]["spec"]["template"]
        assert service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
        assert pod["spec"]["containers"][0]["ports"][0]["name"] == port["targetPort"]


def test_the_dashboards_and_rules_are_those_that_are_tested(lab):
    flags = [
        "--set=dashboards.enabled=true,dashboards.namespace=grafana",
        "--set=prometheusRule.enabled=true,prometheusRule.disabled={UnifabricAlarms}",
    ]
    chart = objects(render(lab, *flags).stdout)
    for name in "fabric", "host", "storage", "switch":
        found = chart["ConfigMap", f"unifabric-dashboard-{name}"]
        text = (TOP / f"contrib/grafana/{name}.json").read_text()
        assert found["data"] == {f"unifabric-{name}.json": text}
        assert found["metadata"]["namespace"] == "grafana"
        assert found["metadata"]["labels"]["grafana_dashboard"] == "1"

    rules = yaml.safe_load((TOP / "conf/prometheus/alerts.yaml").read_text())
    for group in rules["groups"]:
        group["rules"] = [r for r in group["rules"] if r["alert"] != "UnifabricAlarms"]
    assert chart["PrometheusRule", "unifabric"]["spec"] == rules
    misspelt = "--set=prometheusRule.enabled=true,prometheusRule.disabled={Alarms}"
    assert "no alert is named Alarms" in render(lab, misspelt, status=1).stderr


@pytest.mark.parametrize(
    "value",
    [
        f"{NEIGHBOR}.storageRdmaNicFiltr=interface=ens1",
        f"{NEIGHBOR}.storageRdmaNicFilter=ens2f0*",
        f"{NEIGHBOR}.storageRdmaNicFilter=cidr=172.17.0.0/33",
        f"{NEIGHBOR}.gpuRdmaNicFilter=interface=ens[01-16]",
        f"{NEIGHBOR}.timeToWaitSyncLLDPToFabricNode=60",
        f"{NEIGHBOR}.nodeTopoZoneLabelKey=unifabric.io/deploy",
        f"{NEIGHBOR}.lldpd.txInterval=3601",
        f"{NEIGHBOR}.lldpd.socket=/run/lldpd.socket",
        "health.forgetAfter=7d",
        "hostLldpd.enabled=true",
        "latencyProbe.enabled=true",
        "metrics.interval=500ms",
        "alarms.rules.linkError=1",
        "alarms.rules.linkErrors.window=61m",
        "outputs.snmp.community=secret",
        "outputs.webhook.url=https://user:secret@localhost/",
        "outputs.webhook.url=https://localhost/?token=secret",
    ],
)
def test_a_bad_value_is_refused_by_name(lab, value):
    key = value.split("=")[0]
    needs = {"hostLldpd.enabled": "groups", "latencyProbe.enabled": "deviceResource"}
    name = needs.get(key, key.split(".")[-1])
    assert name in render(lab, f"--set={value}", status=1).stderr


def test_what_the_schema_admits_the_product_reads(lab):
    neighbor = {
        "timeToWaitSyncLLDPToFabricNode": "1m30.5s",
        "gpuRdmaNicFilter": "interface=ens[1-8]*, !ens2; device=mlx5_4:1",
        "storageRdmaNicFilter": "cidr=172.17.0.0/16,!172.17.0.1,fd00::/8;fabric=ib1",
        "lldpd": {"txInterval": 3600, "managementIPPattern": "10.*,!*:*"},
    }
    rule = {"severity": False, "count": 10**9, "window": "59m59s", "unhealthy": True}
    secret = {"name": "noc", "key": "snmp.conf"}
    given = {
        "features": {"rdmaNeighbor": neighbor},
        "metrics": {"detail": "full", "interval": 0, "cableInterval": "1h30m"},
        "alarms": {"limit": 10000, "rules": {"pauseStorm": rule}},
        "outputs": {
            "file": {"path": "/dev/stdout"},
            "webhook": {"url": "https://[::1]:8443/a", "caSecret": secret},
            "snmp": {"target": "udp6:[::1]:162", "configSecret": secret},
        },
    }
    values = lab.write("values", json.dumps(given))
    chart = objects(render(lab, "-f", values, "--set=health.restoreDelay=0").stdout)
    text = chart["ConfigMap", "unifabric-leader"]["data"]["unifabric.yaml"]
    scan = lab.write("scan", format_scan(FatTree(hosts=2, rails=1)))
    assert yaml.safe_load(text)["rdmaNeighbor"]["lldpd"]["txInterval"] == 3600
    lab.cli("switches", "--config", lab.write("config", text), "--from", scan)

    plain = chart["ConfigMap", "unifabric-hook"]["data"]["unifabric.yaml"]
    assert yaml.safe_load(plain)["alarms"] == given["alarms"]
    lab.cli("switches", "--config", lab.write("config", plain), "--from", scan)


def test_lldpd_follows_the_rdma_nics(lab, release):
    cluster = release.cluster
    host = add_host(Site(lab, cluster), "gpu-1")
    daemon_set = objects(render(lab).stdout)["DaemonSet", "unifabric-hook"]
    spec = daemon_set["spec"]["template"]["spec"]
    del spec["containers"][0], spec["volumes"][:2], spec["serviceAccountName"]
    pod = Pod(cluster, host, daemon_set, "2001:db8::1")
    pod.processes["lldpd"].wait_for_log("lldpd should resume operations")
    assert interfaces_of(pod) == "!*"

    host.vlan("bond0.7", host.bond("bond0", [host.roce("ens1"), host.roce("ens2")]))
    host.vf("ens3v0", host.roce("ens3"), representor="ens3r0")
    host.nic("eno1")
    lab.expect(interfaces_of, "ens1,ens2,ens3", pod)

    pod.stop()
    given = {"name": "LLDPD_INTERFACE_PATTERN", "value": "!ens1, !ens2"}
    spec["containers"][0]["env"].append(given)
    pod = Pod(cluster, host, daemon_set, host.address)
    pod.processes["lldpd"].wait_for_log("lldpd should resume operations")
    assert interfaces_of(pod) == "*,!ens1,!ens2"


@pytest.mark.parametrize(
    "name, value",
    [
        ("NODE_IPADDRESS", "192.0.2.1/24"),
        ("NODE_IPADDRESS", "192.0.2.256"),
        ("NODE_IPADDRESS", "2001::db8::1"),
        ("LLDPD_TX_INTERVAL", "0"),
        ("LLDPD_TX_INTERVAL", "3601"),
        ("LLDPD_TX_INTERVAL", "30\nconfigure"),
        ("LLDPD_INTERFACE_PATTERN", "ens1 ens2"),
        ("LLDPD_INTERFACE_PATTERN", "interface=ens*"),
    ],
)
def test_the_entry_point_refuses_a_bad_value(lab, name, value):
    # Should it not refuse, its lldpd has a network and a /run of its own.
    apart = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs run /run && exec "$0"']
    result = Namespace(lab).run([*apart, ENTRY_POINT], env={name: value}, status=2)
    assert f"{name} is " in result.stderr
