"""The tree export and slurm-sync, against a real slurmctld."""

import random
import re
import shlex

from promises import wait_for_statuses
from test_export import MANUAL, export, fields
from unifabric_lab import HEALTHY_LABEL, FatTree, InfiniBand, Slurm, Topology


def test_slurm_reads_host_lists_as_they_were_meant(lab):
    choose = random.Random(1)
    names = {
        f"{choose.choice(['n', 'r1n', 'r01-'])}"
        f"{choose.choice([1, 8, 9, 10, 11, 99, 100]):0{choose.randint(1, 3)}}"
        f"{choose.choice(['', '', '', '-ib'])}"
        for _ in range(200)
    }
    tree = Topology()
    tree.switch("leaf", ports=200)
    for name in names:
        tree.host(name, ["leaf"])
    [leaf] = fields(export(lab, tree, "slurm-tree").stdout)
    assert sorted(Slurm(lab, ["n1"]).expand(leaf["Nodes"])) == sorted(names)


def test_slurm_follows_the_fabric(lab, cluster):
    tree = FatTree(hosts=8, rails=2, hosts_per_leaf=2, pods=2)
    for host in tree.hosts:
        cluster.add_node(host)
    ib = InfiniBand(lab, tree)
    opensm = ib.opensm(cluster, {"health": {"restoreDelay": "100ms"}})
    known = tree.hosts[:-1]
    slurm = Slurm(lab, [*known, "cpu1"])

    def cli(*args, **options):
        return lab.cli(
            *args, "--kubeconfig", cluster.operator, env=slurm.env, **options
        )

    def sync(*args, **options):
        results = cli("slurm-sync", "-o", "json", *args, **options).json()["results"]
        return {each["subject"]: each["message"].split(":")[0] for each in results}

    def expect_unhealthy(*hosts):
        wanted = {host: str(host not in hosts).lower() for host in tree.hosts}
        lab.expect(cluster.label_values, wanted, HEALTHY_LABEL)
        wait_for_statuses(cluster)

    def write_tree():
        hosts = "gpu-[0001-0007],cpu1"
        return cli("export", "slurm-tree", "--hosts", hosts, "-f", slurm.topology)

    expect_unhealthy()
    lab.expect(
        lambda: len(set(cluster.label_values("unifabric.io/tier-3").values())), 1
    )
    lab.expect(
        lambda: len(set(cluster.label_values("unifabric.io/tier-2").values())), 2
    )
    write_tree()
    slurm.start()

    # Slurm's switches are the Nodes' domains.
    domains = {}
    for host in known:
        for tier in 1, 2, 3:
            name = cluster.labels(host)[f"unifabric.io/tier-{tier}"]
            domains.setdefault((name, tier - 1), []).append(host)
    assert domains == {
        (name, int(switch["Level"])): slurm.expand(switch["Nodes"])
        for name, switch in slurm.switches().items()
    }
    assert "Invalid hostnames" not in slurm.controller.log()

    job = shlex.split(re.search(r"^sbatch .*", MANUAL.read_text(), re.M)[0])
    plan = slurm.run(job[0], "--test-only", "--exclude=gpu-0001,cpu1", *job[1:]).stderr
    hosts = slurm.expand(re.search(r"on nodes (\S+)", plan)[1])
    assert hosts in [unit.hosts for unit in tree.units]

    # One host is an administrator's, and Slurm does not know the last.
    assert sync() == {}
    slurm.run("scontrol", "update", "NodeName=gpu-0003", "State=DRAIN", "Reason=fans")
    pulled = [f"gpu-000{n} mlx5_1" for n in (2, 3, 5, 8)]
    ib.pull(*pulled)
    expect_unhealthy("gpu-0002", "gpu-0003", "gpu-0005", "gpu-0008")
    assert not write_tree().stdout

    assert sync("--dry-run", "--hosts=gpu-[0001-0004]") == {
        "host/gpu-0002": "would be drained",
        "host/gpu-0003": "left alone",
    }
    assert sync("--max-drained=25%", status=1) == {
        "host/gpu-0002": "held back by the brake",
        "host/gpu-0003": "left alone",
        "host/gpu-0005": "held back by the brake",
    }
    assert slurm.drained() == {"gpu-0003": "fans"}

    argv = lab.product.cli, "slurm-sync", "--watch", "--kubeconfig", cluster.operator
    service = lab.spawn("slurm-sync", argv, env=slurm.env, product=True)
    lab.expect(lambda: sorted(slurm.drained()), ["gpu-0002", "gpu-0003", "gpu-0005"])
    assert slurm.drained()["gpu-0002"] == (
        "unifabric: LinkDown: mlx5_1 is down: check leaf-002 port 2"
    )

    slurm.run("scontrol", "update", "NodeName=gpu-0005", "Reason=mine now")
    for end in pulled:
        ib.plug(end)
    expect_unhealthy()
    theirs = {"gpu-0003": "fans", "gpu-0005": "mine now"}
    lab.expect(slurm.drained, theirs)
    ib.pull("gpu-0007 mlx5_0")
    lab.expect(lambda: set(slurm.drained()), {"gpu-0007", *theirs})
    assert service.stop() == 0

    # With no leader, neither a fault nor its absence is believed.
    opensm.stop()
    slurm.run("scontrol", "update", "NodeName=gpu-0007", "State=RESUME")
    lab.wait_for(
        lambda: "no leader is alive" in cli("export", "slurm-tree").stderr, "no leader"
    )
    slurm.run(
        "scontrol", "update", "NodeName=gpu-0001", "State=DRAIN", "Reason=unifabric: x"
    )
    assert sync(status=1) == {
        "host/gpu-0001": "left alone",
        "host/gpu-0007": "left alone",
    }
    assert set(slurm.drained()) == {"gpu-0001", *theirs}
