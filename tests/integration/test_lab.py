"""The lab itself, without the product: other tests are only as good as it is."""

import csv
import hashlib
import http.server
import json
import os
import re
import shutil
import signal
import sys
import threading
from pathlib import Path

import pytest

import unifabric_lab
from unifabric_lab import (
    ApiError,
    Ethernet,
    FatTree,
    InfiniBand,
    Kind,
    Lab,
    LabError,
    ProductFailure,
    Timeout,
    Topology,
    group_name,
    lldp_frame,
    read_pcap,
    read_scan,
    wait_for,
)
from unifabric_lab.opensm import NO_POLLING

# Processes

WHOLE_LAB = """
import os, signal
from unifabric_lab import *

with Lab() as lab:
    opensm = InfiniBand(lab, FatTree(2, rails=1)).opensm()
    if os.geteuid() == 0:
        ethernet = Ethernet(lab)
        ethernet.host("gpu-01").roce("ens1", ethernet.switch("LEAF01"))
    print(lab.dir, *(process.pid for process in lab.processes), "ready", flush=True)
    try:
        signal.pause()
    finally:
        lab.defer(lambda: print("cleaning up", flush=True))
        lab.defer(lambda: signal.raise_signal(signal.SIGINT))
"""


def sessions():
    """Return the session ID of every live process."""
    found = set()
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, session = stat.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if state != "Z":
            found.add(int(session))
    return found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_lab_leaves_nothing_behind(lab, number):
    env = {"PYTHONPATH": str(Path(unifabric_lab.__file__).parents[1])}
    child = lab.spawn("child", [sys.executable, "-B", "-c", WHOLE_LAB], env=env)
    child.wait_for_log("ready\n")
    directory, *pids, _ = child.log().split()
    leaders = set(map(int, pids))
    assert len(leaders) >= 2 and leaders <= sessions()

    child.signal(number)
    child.wait(timeout=10)  # OpenSM would take longer if ibsim went first.

    assert "cleaning up" in child.log(), "a second Ctrl-C cut the clean-up short"
    assert not list(Path("/tmp").glob(f"{Path(directory).name}*"))
    wait_for(lambda: leaders.isdisjoint(sessions()), "every process to be gone")


@pytest.mark.parametrize(
    "script, complaint",
    [
        ("kill -SEGV $$", "crashed with status -11"),
        ("echo 'a.c:1:2: runtime error: shift' >&2", "runtime error: shift"),
        ("echo '==1==ERROR: LeakSanitizer: x' >logs/sanitizer.1", "LeakSanitizer"),
    ],
)
def test_a_fault_of_the_product_fails_the_lab(script, complaint):
    with pytest.raises(ProductFailure, match=complaint), Lab() as lab:
        lab.spawn("daemon", ["sh", "-c", script], product=True).wait()


def test_a_product_that_ignores_sigterm_fails_the_lab():
    script = "trap '' TERM; echo deaf; exec sleep 60"
    with pytest.raises(ProductFailure, match="did not stop"), Lab() as lab:
        daemon = lab.spawn("daemon", ["sh", "-c", script], product=True)
        daemon.wait_for_log("deaf")
        daemon.stop(timeout=0.1)


def test_a_product_that_the_test_kills_has_not_crashed(lab):
    daemon = lab.spawn("daemon", ["sleep", "60"], product=True)
    assert daemon.kill() == -signal.SIGKILL
    lab.check()


def test_a_timeout_says_what_was_seen_last():
    with pytest.raises(Timeout, match="for a status; last saw KeyError: 'status'"):
        wait_for(lambda: {}["status"], "a status", timeout=0.01)


def test_commands_get_input_and_none_of_the_users_environment(lab, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "/a/real/cluster")
    result = lab.run(["sh", "-c", "cat; echo $KUBECONFIG$HOME >&2"], input="text")
    assert (result.stdout, result.stderr) == ("text", f"{lab.dir}\n")
    with pytest.raises(LabError, match="exited with 1, not 0"):
        lab.run(["false"])


# Kubernetes


def curl(runner, cluster, method, path, agent="unifabric/test"):
    token = cluster.tokens["admin"]
    argv = ["curl", "--fail", "--cacert", cluster.ca.certificate, "-X", method]
    argv += ["-A", agent, "-H", f"Authorization: Bearer {token}", cluster.url + path]
    return runner.run(argv).json()


def test_a_watch_spans_a_restart_of_the_api_server(cluster):
    cluster.add_node("old")
    watch = cluster.watch("nodes")
    cluster.add_node("new", {"rack": "1"})
    assert watch.names() == {"new"}
    cluster.stop_apiserver()
    cluster.start_apiserver()
    cluster.delete("nodes", "old")

    seen = [(event.type, event.name) for event in watch.events()]
    assert seen == [("ADDED", "new"), ("DELETED", "old")]
    assert cluster.label_values("rack") == {"new": "1"}


def test_the_audit_lists_only_the_products_requests(lab, cluster):
    cluster.add_node("a")
    cluster.add_node("b")
    audit = cluster.audit()
    curl(lab, cluster, "GET", "/api/v1/nodes/a")
    curl(lab, cluster, "DELETE", "/api/v1/nodes/a")
    curl(lab, cluster, "DELETE", "/api/v1/nodes/b", agent="curl")

    assert [request.verb for request in audit.requests()] == ["get", "delete"]
    assert [(r.resource, r.name) for r in audit.writes()] == [("nodes", "a")]


def test_other_users_can_do_what_they_are_granted(lab, cluster):
    pair = cluster.ca.client("carrier")
    users = {
        "carrier": {"client-certificate": pair.certificate, "client-key": pair.key},
        "guest": {"token": cluster.tokens["guest"]},
        "system:serviceaccount:unifabric:hook": {
            "token": cluster.service_account_token("hook")
        },
    }
    for name, credentials in users.items():
        kubeconfig = cluster.write_kubeconfig(credentials)
        argv = ["kubectl", "--kubeconfig", kubeconfig, "get", "--raw", "/api/v1/nodes"]
        assert f'"{name}" cannot list' in lab.run(argv, status=1).stderr
        cluster.grant(name, ["list"], ["nodes"])
        assert lab.run(argv).json()["kind"] == "NodeList"


def test_the_scheduler_binds_pods_and_reset_removes_all(cluster):
    crds = cluster.names("customresourcedefinitions")
    cluster.add_node("a")
    cluster.create("leases", "lease")
    cluster.create("roles", "role")
    cluster.create("pods", "pod", spec={"containers": [{"name": "c", "image": "i"}]})
    for crd in crds[:1]:
        cluster.delete("customresourcedefinitions", crd)
    cluster.start_scheduler()
    bound = wait_for(lambda: cluster.get("pods", "pod")["spec"]["nodeName"], "a Node")
    assert bound == "a"

    cluster.reset()

    for resource in "nodes", "pods", "leases":
        assert cluster.list(resource) == []
    assert "role" not in cluster.names("roles")
    assert cluster.names("customresourcedefinitions") == crds
    with pytest.raises(ApiError, match="404"):
        cluster.labels("a")


# InfiniBand


def scan(ib):
    """Return the subnet as ibnetdiscover sees it."""
    return read_scan(ib.lab.write("scan.txt", ib.run(["ibnetdiscover"]).stdout))


def cables(topology):
    def port(end):
        node = topology[end[0]]
        return node.guid, node.description, end[1]

    return {(port(near), port(far)) for near, far in topology.peers.items()}


def known_to_opensm(ib, name):
    """Return the description that the subnet manager holds for a node."""
    lid, _ = ib.simulator.lids(ib.topology[name])
    record = ib.run(["saquery", "NodeRecord", lid]).stdout
    return re.findall(r"NodeDescription\.+(.*)", record)[0]


@pytest.fixture
def two_leaves():
    topology = Topology()
    for name in "spine", "leaf-1", "leaf-2", "spare":
        topology.switch(name)
    topology.cable("leaf-1", "spine")
    topology.cable("leaf-2", "spine")
    topology.host("gpu-1", ["leaf-1", "leaf-2"])
    topology.host("gpu-2", ["leaf-1", "leaf-2"])
    topology.adapter("new card", "gpu-2 mlx5_1", guid=0xABC0)
    return topology


@pytest.mark.parametrize(
    "hosts, pods, switches, links",
    [(32, 1, 12, 512), (256, 2, 160, 6144), (1024, 8, 640, 24576)],
)
def test_fat_trees_have_their_known_sizes(hosts, pods, switches, links):
    tree = FatTree(hosts, pods=pods)
    assert (len(tree.tiers), len(tree.peers) // 2) == (switches, links)
    assert len(tree.hosts) == hosts and len(tree.units) == hosts // 32
    for unit in tree.units:
        for host in unit.hosts:
            leaves = [tree.peers[f"{host} mlx5_{rail}", 1][0] for rail in range(8)]
            assert leaves == unit.leaves


def test_group_names_follow_the_documented_example():
    assert group_name(f"LEAF0{n}" for n in (4, 2, 3, 1)) == "409bf491f7136a8a"


def test_subnets_run_side_by_side(lab):
    trees = [FatTree(4, rails=2), FatTree(2, rails=1, storage=1, subnet=1)]
    subnets = [InfiniBand(lab, tree) for tree in trees]
    assert [ib.opensm().state for ib in subnets] == ["MASTER", "MASTER"]
    assert [cables(scan(ib)) for ib in subnets] == [cables(tree) for tree in trees]
    assert not scan(subnets[0]).nodes.keys() & scan(subnets[1]).nodes.keys()


def test_recabling_reaches_the_simulator_and_opensm(lab, two_leaves):
    ib = InfiniBand(lab, two_leaves)
    opensm = ib.opensm()
    steps = [
        (lambda: ib.pull("gpu-1 mlx5_0"), 5),
        (lambda: ib.plug("gpu-1 mlx5_0"), 6),
        (lambda: ib.kill("leaf-2"), 3),
        (lambda: ib.revive("leaf-2"), 6),
        (lambda: ib.plug("spare", "spine"), 7),
        (lambda: ib.move("gpu-1 mlx5_1", "spare"), 7),
        (lambda: ib.pull("gpu-2 mlx5_1"), 6),
        (lambda: ib.plug("new card", ("leaf-2", 3)), 7),
    ]
    for step, links in steps:
        sweeps = opensm.sweeps
        step()
        lab.wait_for(lambda: opensm.sweeps > sweeps, "a sweep")
        seen = cables(scan(ib))
        assert seen == cables(ib.topology) and len(seen) == 2 * links
    assert set(re.findall(r"4x(\w+)", ib.run(["ibnetdiscover"]).stdout)) == {"HDR"}


def test_a_node_can_ignore_mads(lab, two_leaves):
    ib = InfiniBand(lab, two_leaves)
    ib.drop_mads("leaf-2")
    assert two_leaves["leaf-2"].id not in scan(ib).nodes
    ib.drop_mads("leaf-2", percent=0)
    assert two_leaves["leaf-2"].id in scan(ib).nodes


@pytest.mark.parametrize("name", ["gpu-1 mlx5_0", "leaf-1"])
def test_opensm_learns_a_description_only_by_trap(lab, two_leaves, name):
    ib = InfiniBand(lab, two_leaves)
    opensm = ib.opensm()

    ib.describe(name, "quiet", trap=False)
    opensm.sweep()
    assert scan(ib)[two_leaves[name].id].description == "quiet"
    assert known_to_opensm(ib, name) == name

    ib.describe(name, "loud")
    lab.wait_for(lambda: known_to_opensm(ib, name) == "loud", "the new description")


def test_a_standby_takes_over_from_a_killed_master(lab, two_leaves):
    ib = InfiniBand(lab, two_leaves)
    master = ib.opensm(at="gpu-1 mlx5_0", priority=10)
    standby = ib.opensm(at="gpu-2 mlx5_0", priority=5)
    assert (master.state, standby.state) == ("MASTER", "STANDBY")
    assert "SMINFO_MASTER" in ib.run(["sminfo"]).stdout
    master.kill()
    lab.wait_for(lambda: standby.sweeps, "the standby to take over")

    third = ib.opensm(at="gpu-1 mlx5_0", priority=3, **NO_POLLING)
    assert (standby.state, third.state) == ("MASTER", "STANDBY")
    standby.hand_over(third)
    assert (standby.state, third.state) == ("STANDBY", "MASTER")


def test_a_sweep_outlasts_a_manager_that_does_not_answer(lab, two_leaves):
    ib = InfiniBand(lab, two_leaves)
    master = ib.opensm(at="gpu-1 mlx5_0", priority=10)
    ib.opensm(at="gpu-2 mlx5_0", priority=5).process.pause()
    master.sweep()
    master.process.wait_for_log("(IB_TIMEOUT): SubnGet(SMInfo)")


def test_real_scans_are_read_whole(corpus):
    with (corpus / "ibnetdiscover/counts.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        topology = read_scan(corpus / "ibnetdiscover" / row["file"])
        assert len(topology.of_kind(Kind.SWITCH)) == int(row["switches"])
        assert len(topology.of_kind(Kind.ADAPTER)) == int(row["cas"])
        assert len(topology.peers) == 2 * int(row["links"])


@pytest.mark.parametrize("name", ["ndr-rail-bringup.txt", "ndr-ibdiagnet-after.txt"])
def test_a_real_scan_survives_the_simulator(lab, corpus, name):
    path = corpus / "ibnetdiscover" / name
    ib = InfiniBand(lab, path)
    assert ib.opensm().state == "MASTER"
    assert cables(scan(ib)) == cables(read_scan(path))


# Ethernet


def heard(host):
    return {(n.interface, n.name, n.port) for n in host.lldpd.neighbors()}


def carrier(host, name):
    link = host.namespace.run(["ip", "-json", "link", "show", "dev", name]).json()[0]
    return "LOWER_UP" in link["flags"]


def test_a_host_hears_all_that_a_switch_was_given(lab):
    ethernet = Ethernet(lab)
    leaf = ethernet.switch(
        "LEAF03",
        chassis_id="70:06:92:6e:32:1c",
        management_ip="192.0.2.3",
        description="SONiC 4",
    )
    host = ethernet.host("gpu-01")
    host.roce("ens1", leaf, "Ethernet208")
    ethernet.wait_for_neighbors()

    listing = host.lldpd.cli("show", "neighbors", "details").json()
    chassis = listing["lldp"][0]["interface"][0]["chassis"][0]
    assert chassis["id"] == [{"type": "mac", "value": "70:06:92:6e:32:1c"}]
    assert chassis["mgmt-ip"] == [{"value": "192.0.2.3"}]
    assert chassis["descr"] == [{"value": "SONiC 4"}]
    enabled = {each["type"] for each in chassis["capability"] if each["enabled"]}
    assert enabled == {"Bridge", "Router"}
    assert heard(host) == {("ens1", "LEAF03", "Ethernet208")}


def test_cables_are_pulled_plugged_and_moved(lab):
    ethernet = Ethernet(lab)
    a, b = ethernet.switch("A"), ethernet.switch("B")
    a.uplink(b, "up0")
    host = ethernet.host("gpu-01")
    nic = host.roce("ens1", a)
    state = host.sysfs.root / "class/infiniband/mlx5_0/ports/1/state"

    nic.pull()
    assert (carrier(host, "ens1"), state.read_text()) == (False, "1: DOWN\n")
    nic.plug()
    assert (carrier(host, "ens1"), state.read_text()) == (True, "4: ACTIVE\n")
    host.wait_for_neighbors()
    nic.plug(b)
    lab.wait_for(lambda: ("ens1", "B", "Ethernet8") in heard(host), "switch B")
    lab.wait_for(lambda: heard(a) == {("up0", "B", "Ethernet0")}, "the uplink alone")


def test_lldpd_restarts_on_either_side(lab):
    ethernet = Ethernet(lab)
    leaf, host = ethernet.switch("A"), ethernet.host("gpu-01")
    host.roce("ens1", leaf)
    host.wait_for_neighbors()

    leaf.lldpd.stop()
    lab.wait_for(lambda: not heard(host), "the switch to take its leave")
    assert carrier(host, "ens1")
    leaf.lldpd.start()
    host.lldpd.kill()
    host.lldpd.start()
    host.wait_for_neighbors()
    assert heard(host) == {("ens1", "A", "Ethernet0")}


def test_frames_stand_in_for_any_neighbor(lab, corpus):
    ethernet = Ethernet(lab)
    host = ethernet.host("gpu-01")
    nic = host.roce("ens1", ethernet.switch("mute", lldpd=False))
    nic.announce(
        lldp_frame("aa:bb:cc:00:00:01", "Ethernet1/1", name='a"b', management_ip="::2"),
        *read_pcap(corpus / "lldp-pcap/connectx-firmware.pcap"),
    )
    lab.wait_for(lambda: len(heard(host)) == 2, "both neighbours")
    assert {name for _, name, _ in heard(host)} == {'a"b', None}


def test_stacked_interfaces_look_as_the_kernel_shows_them(lab):
    ethernet = Ethernet(lab)
    leaf, host = ethernet.switch("A"), ethernet.host("gpu-01")
    members = [host.roce("ens1", leaf), host.roce("ens2", leaf)]
    bond = host.bond("bond0", members)
    host.vlan("bond0.7", bond, address="192.0.2.7/24").add_address("fd00::7/64")
    host.vf("ens3v0", host.roce("ens3", device="mlx5_7"), representor="rep0")
    host.infiniband("mlx5_9", Topology().adapter("hca", guid=0xA0), ipoib="ib0")
    net, rdma = host.sysfs.root / "class/net", host.sysfs.root / "class/infiniband"

    assert set(os.listdir(rdma)) == {"mlx5_bond_0", "mlx5_7", "mlx5_0", "mlx5_9"}
    assert os.listdir(rdma / "mlx5_bond_0/device/net") == ["ens1"]
    assert (net / "ens2/master/bonding/slaves").read_text() == "ens1 ens2\n"
    assert (net / "bond0.7/lower_bond0/lower_ens2").samefile(net / "ens2")
    assert (net / "ens3v0/device/physfn").samefile(rdma / "mlx5_7/device")
    assert (net / "rep0/phys_port_name").read_text() == "pf0vf0\n"
    assert (rdma / "mlx5_9/ports/1/gids/0").read_text() == (
        "fe80:0000:0000:0000:0000:0000:0000:00a1\n"
    )
    assert carrier(host, "ib0")
    addresses = host.namespace.run(["ip", "-brief", "address", "show", "bond0.7"])
    assert {"192.0.2.7/24", "fd00::7/64"} <= set(addresses.stdout.split())

    host.wait_for_neighbors()
    lab.wait_for(lambda: ("ens3v0", "gpu-01", "rep0") in heard(host), "its own echo")
    members[0].pull()
    assert (rdma / "mlx5_bond_0/ports/1/state").read_text() == "4: ACTIVE\n"
    members[1].pull()
    lab.wait_for(lambda: not carrier(host, "bond0.7"), "the VLAN to lose carrier")


def test_a_host_reaches_the_cluster_and_reads_its_config(lab, cluster):
    host = Ethernet(lab).host("gpu-01", lldpd=False)
    cluster.add_node("gpu-01")
    host.reach(cluster.port)
    node = curl(host.namespace, cluster, "GET", "/api/v1/nodes/gpu-01")
    assert node["metadata"]["name"] == "gpu-01"

    path = host.write_config(cluster, {"rdmaNeighbor": {"lldpd": {"txInterval": 5}}})
    lldpd = json.loads(path.read_text())["rdmaNeighbor"]["lldpd"]
    assert lldpd == {"socket": str(host.lldpd.socket), "txInterval": 5}


# contrib/install-deps

INSTALL_DEPS = Path(__file__).parents[2] / "contrib/install-deps"
KUBERNETES = ["kube-apiserver", "kube-scheduler", "kubectl"]


class Release(http.server.BaseHTTPRequestHandler):
    """Serves programs that hold their own URL path, and their checksums."""

    def do_GET(self):
        body = self.path.removesuffix(".sha256").encode()
        if self.path.endswith(".sha256"):
            body = hashlib.sha256(body).hexdigest().encode()
        elif self.path.startswith("/damaged/"):
            body = body[:-1]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def install_deps(lab):
    """Runs the script with a PATH that has no conda, no Kubernetes and no apt."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Release)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    lab.defer(server.server_close)
    lab.defer(server.shutdown)

    path = lab.mkdir("bin")
    tools = "cat chmod curl dirname mkdir mv nproc rm sha256sum uname"
    for name in f"{tools} etcd ibsim ibsim-run ip openssl python3 setpriv".split():
        (path / name).symlink_to(shutil.which(name))

    def run(job, release="intact", status=0):
        url = f"http://127.0.0.1:{server.server_port}/{release}"
        env = {"PATH": str(path), "UNIFABRIC_KUBERNETES_URL": url}
        return lab.run([INSTALL_DEPS, job], env=env, status=status)

    return run


def test_kubernetes_is_downloaded_once_and_only_intact(lab, install_deps):
    programs = lab.dir / ".cache/unifabric/kubernetes/bin"
    refused = install_deps("lab", "damaged", status=1)
    assert "does not match its checksum" in refused.stderr
    assert os.listdir(programs) == []

    install_deps("lab")
    for name in KUBERNETES:
        assert (programs / name).read_text().endswith(f"/{name}")
        assert os.access(programs / name, os.X_OK)
    assert install_deps("lab", "damaged").stdout == ""


def test_missing_packages_are_named_where_there_is_no_apt(install_deps):
    complaint = install_deps("build", status=1).stderr
    assert "the program make (in Debian, make)" in complaint
    assert "the library libcjson (in Debian, libcjson-dev)" in complaint
