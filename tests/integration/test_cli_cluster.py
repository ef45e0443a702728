"""The CLI against a real API server: listing, import, accept and forget."""

import contextlib
import copy
import csv
import io
import os
import pty
import re
import signal
import subprocess

import pytest

from promises import wait_for_statuses
from unifabric_lab import Ethernet, FatTree, InfiniBand, format_scan
from unifabric_lab import guid_text, lldp_frame

KINDS = {
    "nodes": "fabricnodes",
    "groups": "scaleoutleafgroups",
    "switches": "switchendpoints",
    "fabrics": "fabrics",
}
TIMEOUT_MESSAGE = (
    "src/query_smp.c:195; umad (DR path slid 0; dlid 0; 0,1,2 Attr 0x11:0)"
    " bad status 110; Connection timed out\n"
)


class Site:
    """Six hosts on two rails, in two groups, and a CLI that knows the cluster."""

    def __init__(self, lab, cluster):
        self.lab, self.cluster = lab, cluster
        self.tree = FatTree(hosts=6, rails=2, hosts_per_leaf=3, uplinks=1)
        self.labels, self.holder = self.tree.labels(), cluster.holder
        for host in self.labels:
            cluster.add_node(host)
        self.config = lab.write_config(
            {
                "kubernetes": {"kubeconfig": cluster.identity("opensm")},
                "health": {"restoreDelay": "100ms"},
            }
        )

    def cli(self, *args, **options):
        return self.lab.cli(*self.flags(args[0]), *args, **options)

    def flags(self, command):
        """An import is the config's user, and everything else an operator."""
        user = () if command == "import" else ("--kubeconfig", self.cluster.operator)
        return "--config", self.config, *user

    def rows(self, *args):
        table = csv.DictReader(io.StringIO(self.cli(*args, "-o", "csv").stdout))
        return {row["NAME"]: row for row in table}

    def column(self, command, title="STATUS"):
        return {name: row[title] for name, row in self.rows(command).items()}

    def publish(self, *without, before="", **options):
        """Import the tree, less these nodes."""
        tree = copy.deepcopy(self.tree)
        for name in without:
            for end in tree.cabled(name):
                tree.uncable(end)
            del tree.nodes[name]
        return self.cli("import", "-", input=before + format_scan(tree), **options)

    def watch(self):
        """Start the subnet, an OpenSM without the plugin, and the service."""
        self.ib = InfiniBand(self.lab, self.tree)
        self.ib.opensm()
        self.service = self.ib.spawn_cli(
            "import", "--scan", "--watch", "--interval=200ms", "--config", self.config
        )
        # The Fabric is written after the switches.
        self.lab.wait_for(
            lambda: self.cluster.statuses("fabrics")["ib0"]["counts"], "the Fabric"
        )
        self.expect_labels()

    def expect_labels(self, *without):
        wanted = {k: v for k, v in self.labels.items() if k not in without}
        self.lab.wait_for(lambda: self.cluster.label_values() == wanted, repr(wanted))
        wait_for_statuses(self.cluster)

    def on_terminal(self, *args):
        """Return the lines of progress that a command showed, and what it left."""
        ours, theirs = pty.openpty()
        argv = self.lab.product.cli, *args, *self.flags(args[0])
        shown = b""

        with subprocess.Popen(argv, stdout=theirs, stderr=theirs, env={}) as process:
            os.close(theirs)
            with open(ours, "rb", 0) as terminal, contextlib.suppress(OSError):
                while part := terminal.read(4096):
                    shown += part

        assert process.returncode == 0, shown
        *progress, last = shown.decode().split("\r\x1b[K")
        return progress, last


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


def test_an_imported_file_labels_nodes_and_is_listed_as_kubectl_does(site, cluster):
    for command in KINDS:
        empty = site.cli(command)
        assert not empty.stdout and re.search(r"^No \w+\. \w", empty.stderr, re.M)
    assert site.cli("nodes", "-o", "json").json() == {"items": []}

    result = site.publish()

    assert result.stdout == "fabric/ib0: imported 6 hosts, 5 switches and 16 links\n"
    assert result.stderr == ""
    assert cluster.label_values() == site.labels
    assert not site.holder("unifabric-leader")
    assert not site.holder("unifabric-fabric-ib0")
    for command, resource in KINDS.items():
        wanted = cluster.kubectl("get", resource, "-o", "json").json()["items"]
        listed = site.cli(command, "-o", "json")
        assert listed.json()["items"] == wanted
        assert "no leader is alive" in listed.stderr
        assert set(site.column(command).values()) == {"Stale"}

    audit = cluster.audit()
    site.publish()
    assert {request.resource for request in audit.writes()} <= {"fabrics"}


def test_a_short_name_finds_its_node_unless_two_fit(site, cluster):
    for name in "gpu-0001", "gpu-0002":
        cluster.delete("nodes", name)
        cluster.add_node(f"{name}.east.example")
    cluster.add_node("gpu-0002.west.example")

    site.publish()

    (found,) = site.rows("nodes", "GPU-0001").values()
    (torn,) = site.rows("nodes", "gpu-0002").values()
    assert (found["NODE"], torn["NODE"]) == ("gpu-0001.east.example", "")
    assert "gpu-0002.east.example and gpu-0002.west.example" in torn["DETAIL"]
    assert [n for n in cluster.label_values() if "." in n] == [found["NODE"]]


def test_doubtful_scans_remove_nothing_until_they_are_accepted(site, cluster):
    site.publish()
    watches = [cluster.watch(resource) for resource in ("nodes", "switchendpoints")]
    others = [name for name in site.tree.nodes if name != "gpu-0001 mlx5_0"]
    stranger = format_scan(FatTree(hosts=1, rails=1, subnet=1))

    refused = site.cli("import", "-", input=stranger, status=1)
    lone = site.publish(*others, status=1)
    partial = site.publish("gpu-0002 mlx5_1", before=TIMEOUT_MESSAGE, status=1)

    assert "infiniband.fabric" in refused.stderr
    assert "No link is in sight" in lone.stderr
    assert "unifabric accept ib0" in partial.stderr
    assert not any(watch.events() for watch in watches)
    assert site.column("fabrics") == {"ib0": "Held"}
    assert "fabric ib0 is held" in site.cli("nodes").stderr

    assert "The request is stored" in site.cli("accept", "ib0", status=3).stderr
    site.publish("gpu-0002 mlx5_1", before=TIMEOUT_MESSAGE)
    site.expect_labels("gpu-0002")
    assert site.column("nodes")["gpu-0002"] == "LinkDown,Stale"


def test_new_descriptions_on_the_same_cables_are_a_rename(site, cluster, corpus):
    def publish(when):
        site.cli("import", f"ndr={corpus}/ibnetdiscover/ndr-ibdiagnet-{when}.txt")
        ((name, group),) = cluster.statuses("scaleoutleafgroups").items()
        hosts = [node["name"] for node in group["nodes"] if node["healthy"]]
        assert sorted(hosts) == cluster.names("fabricnodes") and len(hosts) == 32
        return name, hosts

    before, after = publish("before"), publish("after")

    assert before[0] == after[0] and before[1] != after[1]


def test_the_service_follows_a_cable_and_stops_cleanly(site, cluster):
    site.watch()
    assert site.cli("nodes").stderr == ""
    assert set(site.column("nodes").values()) == {"Healthy"}
    assert site.column("fabrics") == {"ib0": "Current"}
    assert "nothing was held" in site.cli("accept", "ib0").stdout

    site.ib.pull("gpu-0002 mlx5_1")
    site.expect_labels("gpu-0002")
    host = site.rows("nodes", "gpu-0002")["gpu-0002"]
    assert (host["STATUS"], host["DOWN"]) == ("LinkDown", "1")
    assert "mlx5_1 is down: check leaf-002 port 2" in host["DETAIL"]
    assert site.column("groups", "UNHEALTHY")[site.labels["gpu-0002"]] == "gpu-0002"
    assert "port 2 to gpu-0002" in site.column("switches", "DETAIL")["leaf-002"]
    site.ib.plug("gpu-0002 mlx5_1")
    site.expect_labels()

    nodes = cluster.watch("nodes")
    site.ib.drop_mads("leaf-003")
    site.lab.wait_for(lambda: site.column("fabrics") == {"ib0": "Held"}, "a hold")
    assert set(site.column("groups").values()) == {"Stale"}
    assert not nodes.events()
    assert "fabric/ib0: accepted" in site.cli("accept", "ib0").stdout
    site.expect_labels("gpu-0004", "gpu-0005", "gpu-0006")

    assert site.service.stop() == 0
    assert not site.holder("unifabric-leader")
    assert not site.holder("unifabric-fabric-ib0")


def test_forget_drops_only_what_is_down_and_accept_makes_the_rest_healthy(site):
    site.watch()
    ib, cluster = site.ib, site.cluster
    ib.pull("gpu-0001 mlx5_1")
    site.expect_labels("gpu-0001")

    for device in "gpu-0001", "gpu-0001/mlx5_0", "leaf-001":
        assert "is up" in site.cli("forget", device, status=1).stderr
    assert "did you mean" in site.cli("forget", "leaf-01", status=2).stderr
    assert "it has mlx5_0, mlx5_1" in site.cli("forget", "gpu-0001/x", status=2).stderr
    unknown = site.cli("forget", "--hosts", "gpu-[0006-0007]", status=2)
    assert "no host gpu-0007" in unknown.stderr
    assert not cluster.get("fabrics", "ib0").get("spec")

    guid = guid_text(site.tree["gpu-0001 mlx5_1"].port_guid())
    assert site.cli("forget", guid).stdout == "fabric/ib0: forgot gpu-0001/mlx5_1\n"
    site.lab.wait_for(
        lambda: site.column("nodes")["gpu-0001"] == "MissingRail", "a missing rail"
    )
    (result,) = site.cli("accept", "GPU-0001", "-o", "json").json()["results"]
    assert result["subject"] == "host/gpu-0001"
    site.expect_labels()

    ib.pull("gpu-0002 mlx5_0", "gpu-0002 mlx5_1")
    ib.kill("leaf-003")
    ib.kill("leaf-004")
    gone = ["gpu-0002", "gpu-0004", "gpu-0005", "gpu-0006"]
    site.lab.wait_for(
        lambda: [n for n, d in site.column("nodes", "DOWN").items() if d == "2"]
        == gone,
        "four dead hosts",
    )
    some = site.cli("forget", "--hosts", "gpu-[0002-0003]", status=1)
    assert "forgot gpu-0002" in some.stdout and "gpu-0003 (on mlx5_0)" in some.stderr
    site.cli("forget", "--group", site.labels["gpu-0004"])

    def left():
        return [list(site.rows(command)) for command in ("nodes", "switches")]

    wanted = [["gpu-0001", "gpu-0003"], ["leaf-001", "leaf-002", "spine-001"]]
    site.lab.wait_for(lambda: left() == wanted, "the rest to go")


def test_requests_wait_for_the_next_publisher(site, cluster):
    dead = ["gpu-0001 mlx5_1", "gpu-0002 mlx5_0", "gpu-0002 mlx5_1"]
    site.publish()
    site.publish(*dead)
    earlier = {"request": "earlier", "hosts": ["gpu-0002"]}
    cluster.patch("fabrics", "ib0", {"spec": {"forget": earlier}})

    result = site.cli("forget", "gpu-0001/mlx5_1", status=3)

    assert "no publisher of fabric ib0 answered" in result.stderr
    site.publish(*dead)
    nics = site.column("nodes", "COMPUTE")
    assert nics["gpu-0001"] == "1" and "gpu-0002" not in nics

    cluster.create("fabricnodes", "ib0")
    nic = {"name": "mlx5_0", "fabric": "absent", "state": "down"}
    cluster.patch("fabricnodes", "ib0/status", {"status": {"computeNics": [nic]}})
    assert "no Fabric 'absent'" in site.cli("forget", "ib0/mlx5_0", status=1).stderr
    assert "fabric/ib0 or host/ib0" in site.cli("accept", "ib0", status=2).stderr
    assert "no cabling" in site.cli("accept", "host/ib0", status=1).stderr


def test_forget_reaches_a_hook_or_clears_up_after_it(site, lab, cluster):
    ethernet = Ethernet(lab)
    host = ethernet.host("gpu-0001")
    nics = [host.roce("ens1"), host.roce("ens2")]
    for index, nic in enumerate(nics):
        nic.plug()
        nic.announce(lldp_frame(f"02:11:00:00:00:0{index}", "swp1", name=f"l{index}"))
    hook = host.start_hook(cluster, {"leader": {"eligible": True}})
    lab.wait_for(lambda: "gpu-0001" in cluster.label_values(), "a label")
    nics[1].pull()
    lab.wait_for(lambda: not cluster.label_values(), "the label to go")

    assert "is up" in site.cli("forget", "gpu-0001", status=1).stderr
    site.cli("forget", f"gpu-0001/{nics[1].name}")
    assert site.column("nodes", "DOWN") == {"gpu-0001": "0"}

    hook.stop()
    past = {"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}}
    cluster.patch("leases", "unifabric-host-gpu-0001", past)
    assert "its hook is gone" in site.cli("forget", "gpu-0001").stdout
    site.publish("gpu-0001 mlx5_0", "gpu-0001 mlx5_1")
    assert "gpu-0001" not in cluster.names("fabricnodes")
    assert not any("unifabric" in key for key in cluster.labels("gpu-0001"))


def test_a_forgotten_fabric_can_be_imported_under_another_name(site, lab, cluster):
    scan = lab.write("scan.txt", format_scan(site.tree))
    other = lab.write("other.txt", format_scan(FatTree(hosts=1, rails=1, subnet=1)))
    site.cli("import", f"other={other}")
    switches = cluster.names("switchendpoints")
    site.cli("import", scan)

    def forget(*args, **options):
        return site.cli("forget", *args, **options)

    def nics():
        return {
            (host, nic["fabric"])
            for host, status in cluster.statuses("fabricnodes").items()
            for nic in status.get("computeNics", [])
        }

    def renew(year):
        time = f"{year}-01-01T00:00:00.000000Z"
        spec = {"holderIdentity": "sm-1", "leaseDurationSeconds": 15, "renewTime": time}
        cluster.patch("leases", "unifabric-fabric-ib0", {"spec": spec})

    assert "forget fabric/ib0" in site.cli("import", f"new={scan}", status=1).stderr
    renew(2200)
    audit = cluster.audit()
    assert "being published by sm-1" in forget("fabric/ib0", status=1).stderr
    assert "did you mean 'ib0'" in forget("fabric/ib1", status=2).stderr
    assert "say fabric/ib0" in forget("ib0", status=2).stderr
    assert "nothing else" in forget("fabric/ib0", "gpu-0001", status=2).stderr
    for name in "", "ethernet", "../nodes":
        forget(f"fabric/{name}", status=2)
    assert not audit.writes()
    renew(2020)

    user = "system:serviceaccount:unifabric:halfway"
    token = cluster.service_account_token("halfway")
    cluster.grant(user, ["list", "patch"], ["*"])
    halfway = "--kubeconfig", cluster.write_kubeconfig({"token": token})
    stopped = site.cli("forget", "fabric/ib0", *halfway, status=3)
    assert "run this again" in stopped.stderr and "forbidden" in stopped.stderr
    assert nics() == {("gpu-0001", "other")}
    assert cluster.names("fabrics") == ["ib0", "other"]

    progress, last = site.on_terminal("forget", "fabric/IB0")
    assert "Forgetting fabric ib0: 5 of 6 objects" in progress
    assert last.endswith("forgot it, with 5 switches and its NICs on 0 hosts\r\n")
    assert cluster.names("switchendpoints") == switches
    assert cluster.names("fabrics") == ["other"]

    cluster.delete("fabrics", "other")
    result = forget("fabric/other")
    assert "its NICs on 1 host" in result.stdout and "no leader" in result.stderr
    assert not nics() and not cluster.names("switchendpoints")

    site.cli("import", f"new={scan}")
    assert nics() == {(host, "new") for host in site.labels}
    assert len(cluster.label_values()) == 6
    assert set(site.column("nodes", "FABRICS").values()) == {"new"}


def test_a_lapsed_lease_shows_as_stale_and_an_unreadable_one_stops_nothing(site):
    cluster = site.cluster
    site.publish()

    def renew(lease, year):
        time = f"{year}-01-01T00:00:00.000000Z"
        spec = {"holderIdentity": "x", "leaseDurationSeconds": 15, "renewTime": time}
        cluster.patch("leases", lease, {"spec": spec})

    renew("unifabric-leader", 2020)
    assert "no leader is alive" in site.cli("groups").stderr
    renew("unifabric-leader", 2200)
    renew("unifabric-fabric-ib0", 2020)
    assert re.fullmatch("warning: fabric ib0 is stale.*\n", site.cli("nodes").stderr)
    for command in KINDS:
        assert set(site.column(command).values()) == {"Stale"}

    token = cluster.service_account_token("reader")
    cluster.grant("system:serviceaccount:unifabric:reader", ["list"], ["fabricnodes"])
    reader = "--kubeconfig", cluster.write_kubeconfig({"token": token})
    result = site.cli("nodes", *reader)
    assert len(result.stdout.splitlines()) == 7
    assert "cannot tell whether this is current" in result.stderr
    assert "forbidden" in site.cli("groups", *reader, status=3).stderr


def test_an_import_waits_for_the_lease_and_can_be_interrupted(site, lab, cluster):
    spec = {"holderIdentity": "another", "leaseDurationSeconds": 600}
    cluster.create("leases", "unifabric-fabric-ib0", spec=spec)
    scan = lab.write("scan.txt", format_scan(site.tree))
    argv = lab.product.cli, "import", scan, "--config", site.config

    process = lab.spawn("import", argv, product=True)
    lab.wait_for(lambda: site.holder("unifabric-leader"), "it to lead")
    process.signal(signal.SIGINT)

    assert process.wait() == -signal.SIGINT
    assert not site.holder("unifabric-leader")
    assert site.holder("unifabric-fabric-ib0") == "another"
    assert not cluster.names("fabricnodes")


def test_what_cannot_be_reached_gives_status_3(site, lab, cluster):
    closed = {"server": f"https://127.0.0.1:{lab.free_port()}"}
    nowhere = "--kubeconfig", cluster.write_kubeconfig(cluster=closed)
    scan = lab.write("scan.txt", format_scan(site.tree))
    ib = InfiniBand(lab, site.tree)
    args = "import", "--scan", "--config", site.config

    for command in ["nodes"], ["accept", "ib0"], ["import", scan]:
        result = site.cli(*command, *nowhere, status=3)
        assert result.stderr.count("cannot reach https://127.0.0.1") == 1
    assert "InfiniBand port" in ib.cli(*args, "--ca", "mlx5_99", status=3).stderr

    service = ib.spawn_cli(*args, "--ca", "mlx5_99", "--watch", "--interval", "100ms")
    service.wait_for_log("not publishing fabric ib0 until a scan works")
    service.signal(signal.SIGINT)
    assert service.wait() == 0
    assert not cluster.names("fabrics")

    assert "imported 6 hosts" in ib.cli(*args).stdout


def test_progress_shows_on_a_terminal_and_is_wiped(site, lab):
    scan = lab.write("scan.txt", format_scan(site.tree))

    progress, last = site.on_terminal("import", scan)

    assert any(line.startswith("Publishing ib0") for line in progress)
    assert last == "fabric/ib0: imported 6 hosts, 5 switches and 16 links\r\n"


def test_who_may_not_read_the_plugins_kubeconfig_gets_their_own(lab, cluster):
    lab.write(".kube/config", cluster.operator.read_text())
    plugins = lab.write("plugin.kubeconfig", "for root alone")
    plugins.chmod(0)
    config = lab.write_config({"infiniband": {"kubeconfig": plugins}})
    # Without these, root too is refused a file by its mode.
    plain = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    command = [lab.product.cli, "nodes", "-o", "json", "--config", config]
    result = lab.run(plain * (os.geteuid() == 0) + command, product=True)
    assert result.json()["items"] == []
