"""A storage host on a real kernel: Soft-RoCE on a bond and a VLAN, and two leaves."""

import contextlib
import ipaddress
import re
import shlex

import pytest
from roce import LEADER

from unifabric_lab import Ethernet, Lab
from unifabric_lab.endpoint import series
from unifabric_lab.guest import Guest
from unifabric_lab.prometheus import check_metrics

# All in one of xdist's workers, so that the guest boots once.
pytestmark = pytest.mark.xdist_group("guest")

DEVICE = "mlx5_bond_0"
ADDRESS = "10.7.0.5"
POD = "1f0e4c1a-77b2-4c0e-9d55-0123456789ab"
# Each member's leaf, with its chassis ID.
LEAVES = {
    "ens1f0": ("leaf-a", "02:11:00:00:00:0a"),
    "ens1f1": ("leaf-b", "02:11:00:00:00:0b"),
}
# Neighbours outlast any pause of the emulator.
LLDPD = ["lldp tx-interval 3", "lldp tx-hold 100", "lldp portidsubtype ifname"]


class Storage(Guest):
    def __init__(self, lab, cluster):
        super().__init__(lab, cluster)
        self.cluster = cluster
        self._make_links()
        lldpds = [self._start_lldpd("store-1", [], ["-I", "ens*"])] + [
            self._start_lldpd(leaf, ["ip", "netns", "exec", leaf], [])
            for leaf, _ in LEAVES.values()
        ]
        self.config = lab.write_config(
            {
                "nodeName": "store-1",
                "inStorageNode": True,
                "metrics": {"port": 5025, "interval": "2s"},
                "stateDir": "/run/unifabric",
                "kubernetes": {"kubeconfig": self.kubeconfig("storage", "store-1")},
                "rdmaNeighbor": {
                    "storageRdmaNicFilter": "cidr=10.7.0.0/16",
                    "lldpd": {"socket": "/run/store-1.socket"},
                },
            }
        )
        for lldpd in lldpds:
            lldpd.wait_for_log("lldpd should resume operations")
        self.spawn("hook", [lab.product.hook, "--config", self.config], product=True)

    def _make_links(self):
        commands = ["link add bond0 type bond mode active-backup miimon 100"]
        for member, (leaf, mac) in LEAVES.items():
            commands += [
                f"netns add {leaf}",
                f"link add {member} type veth"
                f" peer name Ethernet8 address {mac} netns {leaf}",
                f"link set {member} master bond0",
            ]
        self.ip(
            *commands,
            "link set bond0 up",
            "link add link bond0 name bond0.7 up type vlan id 7",
        )
        for member in LEAVES:
            self.set_cable(member, "up")
        self.sh(
            f"""echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
            rdma link add {DEVICE} type rxe netdev bond0
            ip address add {ADDRESS}/24 dev bond0.7"""
        )

    def _start_lldpd(self, name, prefix, flags):
        lines = [f"configure {line}" for line in [f"system hostname {name}", *LLDPD]]
        argv = [*prefix, "lldpd", "-d", "-u", f"/run/{name}.socket", *flags]
        config = self.lab.write(f"{name}.conf", "\n".join(lines) + "\n")
        return self.spawn(f"lldpd-{name}", [*argv, "-O", config])

    def set_cable(self, member, state):
        self.run(["ip", "-n", LEAVES[member][0], "link", "set", "Ethernet8", state])

    def unifabric(self, *args, **options):
        return self.cli(*args, "--config", self.config, **options)

    def nics(self):
        status = self.cluster.get("fabricnodes", "store-1")["status"]
        return {nic["name"]: nic for nic in status["storageNics"]}

    def expect_members(self, down=None):
        """Wait until the FabricNode has each member's state, and its leaf."""

        def members():
            return {
                name: (nic["state"], *map(nic["lldpNeighbor"].get, ["hostname", "mac"]))
                for name, nic in self.nics().items()
            }

        states = {name: "down" if name == down else "up" for name in LEAVES}
        self.expect(members, {name: (states[name], *LEAVES[name]) for name in LEAVES})

    @contextlib.contextmanager
    def pulled(self, member):
        self.set_cable(member, "down")
        try:
            self.expect_members(down=member)
            yield
        finally:
            self.set_cable(member, "up")

    def verbs_gids(self):
        """Return the address in each slot that is in use, by ibv_devinfo."""
        text = self.run(["ibv_devinfo", "-v", "-d", DEVICE]).stdout
        gids = re.findall(r"GID\[ *(\d+)\]:\s+(\S+), RoCE v2", text)
        addresses = {int(index): ipaddress.IPv6Address(gid) for index, gid in gids}
        return {index: str(ip.ipv4_mapped or ip) for index, ip in addresses.items()}

    @contextlib.contextmanager
    def hole_in_gids(self):
        """Yield the table, with another network's address and a hole before ours."""

        def change(verb, address, interface):
            self.ip(f"address {verb} {address}/24 dev {interface}")
            self.expect(lambda: address in self.verbs_gids().values(), verb == "add")

        change("delete", ADDRESS, "bond0.7")
        change("add", "10.1.0.5", "bond0")
        change("add", "10.2.0.5", "bond0")
        change("add", ADDRESS, "bond0.7")
        change("delete", "10.2.0.5", "bond0")
        try:
            yield self.verbs_gids()
        finally:
            change("delete", "10.1.0.5", "bond0")

    def ucx(self, settings, **options):
        """Send a few messages by RDMA alone, after the shell commands 'settings'."""
        # UCX's check of a datagram's GID drops all that Soft-RoCE receives.
        perftest = (
            "UCX_TLS=rc_verbs,ud_verbs UCX_UD_VERBS_ETH_DGID_CHECK=n"
            " ucx_perftest -l -t tag_lat -n 3 -w 1"
        )
        return self.sh(f"{settings}\n{perftest}", **options).stdout

    def metrics(self, port=5025):
        return self.run(["curl", "-fsS", f"http://127.0.0.1:{port}/metrics"]).stdout

    def metrics_as_in_a_pod(self):
        """Scrape a second hook, with its own PID namespace and no CAP_NET_ADMIN."""
        config = {
            "nodeName": "store-1",
            "metrics": {"port": 5035},
            "stateDir": "/run/pod",
            "kubernetes": {"kubeconfig": "/run/none"},
            "rdmaNeighbor": {"lldpd": {"socket": "/run/store-1.socket"}},
        }
        hook = [self.lab.product.hook, "--config", self.lab.write_config(config)]
        script = f"""{shlex.join(map(str, hook))} &
            until curl -fs http://127.0.0.1:5035/metrics >/run/page &&
                grep -q queue_pairs /run/page; do kill -0 $!; sleep 0.5; done
            cat /run/page; kill $!; wait $!"""
        confined = "unshare --pid --fork --mount-proc setpriv --bounding-set=-net_admin"
        return self.run([*confined.split(), "sh", "-ec", script], product=True).stdout

    def start_prober(self, name, number):
        """Start a hook that has only the NIC 'name', and the probe on."""
        config = {
            "nodeName": name,
            "metrics": {"port": 5100 + number, "interval": "0"},
            "latencyProbe": {"enabled": True, "port": 5026 + number, "interval": "2s"},
            "stateDir": f"/run/{name}",
            "kubernetes": {"kubeconfig": self.kubeconfig("hook", name)},
            "rdmaNeighbor": {
                "gpuRdmaNicFilter": f"interface={name}",
                "lldpd": {"socket": "/run/store-1.socket"},
            },
        }
        argv = [self.lab.product.hook, "--config", self.lab.write_config(config)]
        return self.spawn(name, argv, product=True)

    @contextlib.contextmanager
    def two_probers(self):
        """Yield the hooks of 'left' and 'right', at the two ends of a cable."""
        self.sh(
            """ip link add left up type veth peer name right
            ip link set right up
            ip address add 10.9.0.1/24 dev left
            ip address add 10.9.0.2/24 dev right
            rdma link add rxe_left type rxe netdev left
            rdma link add rxe_right type rxe netdev right"""
        )
        hooks = self.start_prober("left", 1), self.start_prober("right", 2)
        leader = Ethernet(self.lab).host("leader", lldpd=False)
        leader.start_hook(self.cluster, LEADER)
        try:
            yield hooks
        finally:
            for hook in *hooks, leader.hook:
                hook.stop()
            self.ip("link delete left")

    def packets_received(self):
        counter = f"/sys/class/infiniband/{DEVICE}/ports/1/hw_counters/rcvd_pkts"
        return int(self.run(["cat", counter]).stdout)


@pytest.fixture(scope="module")
def lab():
    """One for all the tests, each of which leaves the guest as it found it."""
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def booted(lab, control_plane):
    control_plane.reset()
    return Storage(lab, control_plane)


@pytest.fixture
def guest(booted):
    booted.expect_members()
    return booted


def test_the_hook_reports_both_members_and_their_switches(guest):
    def settings():
        keys = "rdmaDevice", "bond", "ipv4"
        return [
            (*map(nic.get, keys), nic["lldpNeighbor"]["port"])
            for nic in guest.nics().values()
        ]

    guest.expect(settings, [(DEVICE, "bond0", f"{ADDRESS}/24", "Ethernet8")] * 2)
    assert not guest.cluster.statuses("fabricnodes")["store-1"].get("computeNics")


def test_a_member_that_is_down_keeps_its_switch(guest):
    def states():
        return dict(re.findall(r'_nic_up{.*switch="([^"]*)".*} (\d)', guest.metrics()))

    with guest.pulled("ens1f0"):
        guest.expect(states, {"leaf-a": "0", "leaf-b": "1"})
    guest.expect(states, {"leaf-a": "1", "leaf-b": "1"})


def test_the_crush_location_holds_while_a_member_is_down(guest):
    def locate():
        return guest.unifabric("ceph", "crush-location", status=None)

    # lldpd may not yet have heard a leaf again that an earlier test cut off.
    location = guest.wait_for(lambda: locate().stdout, "the whole rack")
    assert re.fullmatch(r"root=default rack=leaf-a_leaf-b-\w{8} host=guest\n", location)
    with guest.pulled("ens1f0"):
        held = locate()
    assert (held.returncode, held.stdout) == (0, location)
    assert "keeping the rack" in held.stderr


def test_gids_agrees_with_verbs_and_ucx_opens_what_env_prints(guest):
    env = [guest.lab.product.cli, "env", "ucx", "--config", guest.config]
    settings = f'eval "$({shlex.join(map(str, env))})"'

    with guest.hole_in_gids() as gids:
        (port,) = guest.unifabric("gids", "-o", "json").json()["ports"]
        assert (port["device"], port["port"]) == (DEVICE, 1)
        assert {gid["index"]: gid["address"] for gid in port["gids"]} == gids
        assert {gid["type"] for gid in port["gids"]} == {"RoCE v2"}
        (ours,) = (gid for gid in port["gids"] if gid["address"] == ADDRESS)
        assert ours["interface"] == "bond0.7"
        hole = min(set(range(ours["index"])) - set(gids))

        before = guest.packets_received()
        shown = f"{settings}; printenv UCX_NET_DEVICES UCX_IB_GID_INDEX"
        output = guest.ucx(shown, product=True)
        assert output.split()[:2] == [f"{DEVICE}:1", str(ours["index"])]
        assert "Final:" in output
        guest.wait_for(lambda: guest.packets_received() > before, "RDMA packets")
        wrong = f"export UCX_NET_DEVICES={DEVICE}:1 UCX_IB_GID_INDEX={hole}"
        assert "is not available" in guest.ucx(wrong, status=255)


def test_a_pod_is_named_while_it_holds_a_queue_pair(guest):
    def holders(page):
        keys = "holder", "command", "pod_uid", "pod_namespace", "pod_name"
        found = series(page, "rdma_queue_pairs", rdma_device=DEVICE)
        return {tuple(map(labels.get, keys)): value for labels, value in found}

    def counted():
        name = "rdma_driver_events_total"
        ((labels, value),) = series(guest.metrics(), name, counter="rcvd_pkts")
        assert (labels["switch"], labels["role"]) == ("leaf-a,leaf-b", "storage")
        return value

    (gid,) = (index for index, ip in guest.verbs_gids().items() if ip == ADDRESS)
    pingpong = f"ibv_rc_pingpong -d {DEVICE} -g {gid} -s 64 -n 5 -e"
    cgroup = f"/run/cgroup/kubepods.slice/kubepods-pod{POD.replace('-', '_')}.slice"
    server = guest.spawn(
        "server",
        [
            "sh",
            "-ec",
            f"""mkdir -p /run/cgroup /var/log/containers
            ln -s /var/log/pods/ml_train-0_{POD}/main/0.log /var/log/containers/main.log
            mount -t cgroup2 none /run/cgroup
            mkdir -p {cgroup}
            echo $$ >{cgroup}/cgroup.procs
            exec {pingpong}""",
        ],
    )
    kernel = {("kernel", "ib_core", None, None, None): 1}
    pod = {("process", "ibv_rc_pingpong", POD, "ml", "train-0"): 1}
    guest.expect(lambda: holders(guest.metrics()), kernel | pod)
    check_metrics(guest.lab, guest.metrics())
    hidden = {("hidden", None, None, None, None): 1}
    assert holders(guest.metrics_as_in_a_pod()) == kernel | hidden

    before = guest.packets_received()
    guest.wait_for(lambda: ":18515" in guest.run(["ss", "-ltn"]).stdout, "the server")
    guest.sh(f"{pingpong} 127.0.0.1")
    server.wait()
    guest.expect(lambda: holders(guest.metrics()), kernel)
    guest.wait_for(
        lambda: counted() == guest.packets_received() >= before + 10, "packets"
    )


def test_the_doctor_finds_real_faults_and_no_others(guest):
    def examine(*flags):
        report = guest.unifabric("doctor", *flags, "-o", "json", status=None).json()
        known = (each for each in report["findings"] if not each.get("unknown"))
        return {(each["check"], each["subject"]): each for each in known}

    # As above, lldpd may have yet to hear a leaf again.
    guest.expect(examine, {})

    # Ceph's default is the first slot, which has the link-local address.
    conf = guest.lab.write(
        "ceph.conf",
        f"[global]\nms_type = async+rdma\nms_async_rdma_device_name = {DEVICE}\n"
        "ms_async_rdma_gid_idx = 0\npublic_network = 10.7.0.0/24\n",
    )
    (ours,) = (index for index, ip in guest.verbs_gids().items() if ip == ADDRESS)
    gid = "ceph-gid", "ms_async_rdma_gid_idx"

    def both_faults():
        found = examine("--ceph-conf", conf)
        assert set(found) == {("link", "ens1f0"), gid}
        return found

    # An emulator that pauses makes lldpd or the cluster seem to be away.
    with guest.pulled("ens1f0"):
        found = guest.wait_for(both_faults, "both faults")
    assert found[gid]["remedy"].endswith(f"ms_async_rdma_gid_idx = {ours}")


def test_hooks_time_each_other_and_count_dead_peers(guest):
    def count(number, name, **labels):
        found = series(guest.metrics(5100 + number), f"rdma_latency_{name}", **labels)
        return sum(value for _, value in found)

    def wait_for_more(number, name, than=0, **labels):
        what = f"{name} of {labels}"
        return guest.wait_for(lambda: count(number, name, **labels) > than, what)

    # Nothing has this host's address.
    door = {"address": "10.9.0.9/24", "device": "rxe0", "fabric": "ethernet"}
    status = {
        "sources": [{"name": "ethernet"}],
        "latencyProbe": {"port": 5027, "addresses": [door]},
    }
    guest.cluster.create("fabricnodes", "dead", spec={})
    guest.cluster.patch("fabricnodes", "dead/status", {"status": status})

    with guest.two_probers() as (left, right):
        for hook in left, right:
            hook.wait_for_log("the latency probe answers")
        wait_for_more(1, "seconds_sum", peer="right", rdma_device="rxe_left")
        wait_for_more(2, "seconds_sum", peer="left", rdma_device="rxe_right")
        wait_for_more(1, "failures_total", peer="dead", cause="resolve")
        assert count(1, "seconds_count", peer="dead") == 0
        check_metrics(guest.lab, guest.metrics(5101))

        def stranger():
            rping = "rping -c -C 1 -I 10.9.0.2 -a 10.9.0.1 -p 5027"
            return guest.sh(rping, status=None).stderr

        guest.wait_for(lambda: "REJECTED" in stranger(), "a refusal")
        assert "latency" not in guest.run(["rdma", "resource", "show", "mr"]).stdout

        # A child that dies is replaced.
        guest.sh(f"kill $(cat /proc/{left.pid}/task/{left.pid}/children)")
        left.wait_for_log("the latency probe is not running")
        timed = count(1, "seconds_count", peer="right")
        wait_for_more(1, "seconds_count", than=timed, peer="right")

        refused = count(1, "failures_total", peer="right", cause="refused")
        right.stop()
        wait_for_more(1, "failures_total", than=refused, peer="right", cause="refused")

        child = guest.lab.product.prefix / "libexec/unifabric/latency"
        confined = "prlimit --memlock=65536 setpriv --bounding-set=-ipc_lock".split()
        said = guest.run([*confined, child, "1", "5030"], status=1, product=True).stderr
        assert "locked memory is limited to 64 KiB" in said
