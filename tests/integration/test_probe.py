"""From a trap to a label, through the probe and without OpenSM's sweep."""

import contextlib
import os
import re
import shutil
import signal
from pathlib import Path

from subnets import Site
from unifabric_lab import FatTree

NO_SWEEPS = {"sweep_interval": 0, "sweep_on_trap": False}
LOG_ROUTING = "0x43"
FORWARDING_TABLE = 0x19
FAILED = "unifabric: warning: the probe failed"


def start(lab, cluster, **options):
    """gpu-0001 to 3 are on leaf-001 and 2, and gpu-0004 to 6 on leaf-003 and 4."""
    tree = FatTree(hosts=6, rails=2, hosts_per_leaf=3, uplinks=2, spines=2, radix=16)
    site = Site(lab, cluster, tree, tree.hosts)
    opensm = site.opensm(at="gpu-0001 mlx5_0", **options)
    expect_unlabelled(site)
    site.expect(lambda: site.counts()["adapters"], 12)
    return site, opensm


def expect_unlabelled(site, *numbers):
    hosts = {f"gpu-{n:04}" for n in range(1, 7) if n not in numbers}
    site.expect(lambda: set(site.labels()), hosts)


def switch_object(site, name):
    return f"ib-{site.ib.topology[name].guid:016x}"


def ports_down(site, name):
    ports = site.status("switchendpoints", switch_object(site, name))["ports"]
    return [int(port["name"]) for port in ports["details"] if port["status"] == "down"]


def uplinks(site, leaf):
    topology = site.ib.topology
    return [
        e for e in topology.cabled(leaf) if topology.peers[e][0].startswith("spine")
    ]


def probe_of(site, opensm, other_than=None):
    """Wait for a probe that has opened its port, and return its process ID."""

    def find():
        tasks = Path(f"/proc/{opensm.process.pid}/task").glob("*/children")
        pids = [int(pid) for task in tasks for pid in task.read_text().split()]
        attached = site.ib.simulator.console("Attached")
        return [p for p in pids if p != other_than and f"pid {p} " in attached]

    return site.lab.wait_for(find, "the probe")[0]


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def descriptors(pid):
    return {os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()}


def packets_sent(site, node):
    """The query stays on the node, so it adds nothing to the count."""
    output = site.ib.run(["perfquery"], at=node).stdout
    return int(re.search(r"PortXmitPkts:\.*(\d+)", output)[1])


def test_labels_go_without_a_sweep(lab, cluster):
    site, opensm = start(lab, cluster, **NO_SWEEPS)
    idle = packets_sent(site, "gpu-0001 mlx5_0")
    nodes = cluster.watch("nodes")
    lab.wait_for(cluster.watch("leases").received, "a Lease to be renewed")
    assert packets_sent(site, "gpu-0001 mlx5_0") == idle

    site.ib.pull("gpu-0002 mlx5_1")
    expect_unlabelled(site, 2)
    site.expect(ports_down, [2], site, "leaf-002")
    assert packets_sent(site, "gpu-0001 mlx5_0") > idle

    site.ib.kill("leaf-004")
    expect_unlabelled(site, 2, 4, 5, 6)
    site.expect(ports_down, [1, 2, 3, 4, 5], site, "leaf-004")
    site.expect(ports_down, [4], site, "spine-001")
    site.expect(ports_down, [4], site, "spine-002")
    leaf = switch_object(site, "leaf-004")
    assert site.condition("switchendpoints", leaf, "Connected")["status"] == "False"
    assert opensm.sweeps == 1

    # The sweep agrees with all that.
    switches = cluster.watch("switchendpoints")
    nics = {
        host: site.status("fabricnodes", host)["computeNics"] for host in site.hosts()
    }
    opensm.sweep()
    site.expect(lambda: site.counts()["adapters"], 8)
    assert not switches.events()
    assert nics == {h: site.status("fabricnodes", h)["computeNics"] for h in nics}

    # Only a sweep brings a link back.
    site.ib.plug("gpu-0002 mlx5_1")
    site.ib.pull("gpu-0003 mlx5_1")
    expect_unlabelled(site, 2, 3, 4, 5, 6)
    site.ib.plug("gpu-0003 mlx5_1")
    site.ib.revive("leaf-004")
    opensm.sweep()
    expect_unlabelled(site)
    assert "gpu-0001" not in nodes.names()
    assert FAILED not in opensm.log()
    took = r"unifabric: sweep took \d+\.\d+ ms, of which \d+\.\d+ ms in this plugin"
    assert len(re.findall(took, opensm.log())) == 3


@contextlib.contextmanager
def fifo(lab, path):
    """During the block, whoever writes this file waits until it is read."""
    path.unlink()
    os.mkfifo(path)
    try:
        yield
    finally:
        reader = os.open(path, os.O_RDWR)
        lab.defer(lambda: os.close(reader))
        path.unlink()


def test_an_earlier_sweep_does_not_bring_a_cut_link_back(lab, cluster):
    site, opensm = start(lab, cluster, sweep_interval=0, log_flags=LOG_ROUTING)
    site.ib.pull("gpu-0005 mlx5_0")
    site.expect(lambda: site.counts()["adapters"], 11)
    opensm.sweep()

    # A sweep writes these two files, in this order, just before it tells the plugin.
    first = opensm.dir / "opensm-lid-matrix.dump"
    last = opensm.dir / "opensm-subnet.lst"
    with fifo(lab, first), fifo(lab, last):
        site.ib.plug("gpu-0005 mlx5_0")
        lab.run(["cat", first])
        site.ib.pull("gpu-0002 mlx5_1")
        expect_unlabelled(site, 2, 5)
        hosts, nodes = cluster.watch("fabricnodes"), cluster.watch("nodes")

        # That sweep has seen both cables in. The next stops at the first file.
        lab.run(["cat", last])
        expect_unlabelled(site, 2)
        assert site.ready("gpu-0002") == "LinkDown"

    opensm.sweep()
    for event in hosts.events():
        states = {nic["state"] for nic in event.object["status"]["computeNics"]}
        assert event.name != "gpu-0002" or "down" in states
    assert nodes.names() == {"gpu-0005"}


def test_what_is_not_seen_down_keeps_its_label(lab, cluster):
    site, opensm = start(lab, cluster, **NO_SWEEPS)
    nodes = cluster.watch("nodes")

    # A leaf that has lost one uplink and does not answer. The probe takes traps in
    # turn, so the last cable shows that it has been through the others.
    site.ib.drop_mads("leaf-004")
    site.ib.pull(uplinks(site, "leaf-004")[0])
    site.ib.pull("gpu-0003 mlx5_0")
    expect_unlabelled(site, 3)
    site.expect(ports_down, [4], site, "leaf-004")

    # OpenSM's own leaf is cut off. The probe reads its five ports before the sweep.
    sent = packets_sent(site, "gpu-0001 mlx5_0")
    site.ib.pull(*uplinks(site, "leaf-001"), "gpu-0002 mlx5_0")
    lab.wait_for(lambda: packets_sent(site, "gpu-0001 mlx5_0") > sent + 5, "the probe")
    opensm.sweep()
    site.expect(site.held, "SwitchesVanished")
    assert nodes.names() == {"gpu-0003"}


def test_a_pulled_cable_is_published_while_sweeps_have_errors(lab, cluster):
    site, opensm = start(lab, cluster, **NO_SWEEPS)
    site.ib.drop_mads("leaf-004", 100, FORWARDING_TABLE)
    site.ib.drop_mads("gpu-0003 mlx5_0")
    opensm.process.signal(signal.SIGHUP)
    site.expect(site.held, "PartialScan")
    site.ib.pull("gpu-0002 mlx5_1")
    expect_unlabelled(site, 2)
    assert site.held() == "PartialScan"


def test_a_master_that_lost_its_lease_to_another_sweeps_first(lab, cluster):
    site, _ = start(lab, cluster, **NO_SWEEPS)
    site.ib.drop_mads("gpu-0002 mlx5_1")  # Only a sweep can show this.
    rival = {"spec": {"holderIdentity": None, "leaseTransitions": 7}}
    cluster.patch("leases", "unifabric-fabric-ib0", rival)
    expect_unlabelled(site, 2)


def test_a_probe_that_dies_or_hangs_is_replaced(lab, cluster):
    site, opensm = start(lab, cluster, **NO_SWEEPS)
    first = probe_of(site, opensm)
    shared = descriptors(first) & descriptors(opensm.process.pid)
    assert shared == {os.readlink(f"/proc/{first}/fd/{fd}") for fd in (1, 2)}
    assert all(name.startswith("pipe:") for name in shared)

    os.kill(first, signal.SIGKILL)
    second = probe_of(site, opensm, other_than=first)
    site.ib.pull("gpu-0002 mlx5_1")
    expect_unlabelled(site, 2)

    os.kill(second, signal.SIGSTOP)
    site.ib.pull("gpu-0004 mlx5_0")
    expect_unlabelled(site, 2, 4)
    assert has_ended(second)
    assert re.findall(FAILED + ": (.*?);", opensm.log()) == [
        "was ended by signal 9",
        "no answer in 3 s",
    ]
    assert opensm.log().count("the probe works again") == 2
    assert opensm.sweeps == 1

    # Even one that hangs ends with OpenSM, however that ends.
    for end in opensm.stop, opensm.kill:
        probe = probe_of(site, opensm)
        os.kill(probe, signal.SIGSTOP)
        end()
        lab.wait_for(lambda: has_ended(probe), "the probe to end")
        assert not opensm.process.hung
        opensm.start()


def test_without_the_probe_the_sweep_does_it(lab, cluster):
    site, opensm = start(lab, cluster)
    opensm.stop()
    prefix = lab.mkdir("moved")
    (prefix / "lib").mkdir()
    opensm.plugin = Path(shutil.copy(lab.product.plugin, prefix / "lib"))
    opensm.start()
    opensm.process.wait_for_log(FAILED)

    site.ib.pull("gpu-0002 mlx5_1")
    expect_unlabelled(site, 2)
    assert opensm.log().count(FAILED) == 1
    assert "libexec/unifabric/probe: No such file" in opensm.log()

    shutil.copytree(lab.product.prefix / "libexec", prefix / "libexec")
    assert Path(f"/proc/{probe_of(site, opensm)}/exe").resolve().is_relative_to(prefix)
