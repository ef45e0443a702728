"""The commands "gids" and "env". test_guest.py runs them on a real kernel."""

import csv
import shlex

import yaml

from unifabric_lab.ethernet import Ethernet
from unifabric_lab.sysfs import Sysfs


def test_a_real_gpu_host_has_eight_adapters_and_a_bond(lab, corpus):
    flags = "--config", lab.write_config({"sysfsRoot": corpus / "sysfs/h100-host"})
    adapters = [f"mlx5_{number}" for number in (0, 1, 4, 5, 6, 7, 8, 9)]

    listing = lab.cli("gids", *flags, "-o", "json")
    assert [(p["device"], p["linkLayer"]) for p in listing.json()["ports"]] == [
        *((name, "InfiniBand") for name in adapters),
        ("mlx5_bond_0", "Ethernet"),
    ]
    assert "cannot read the GID table of mlx5_0:1" in listing.stderr
    rows = lab.cli("gids", *flags).stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == [*adapters, "mlx5_bond_0"]

    ports = ",".join(f"{name}:1" for name in adapters)
    assert lab.cli("env", "nccl", *flags).stdout == f"export NCCL_IB_HCA='={ports}'\n"


def test_a_host_with_no_rdma_gets_no_settings(lab):
    config = lab.write_config({"sysfsRoot": Sysfs(lab.mkdir("sys")).root})
    assert lab.cli("gids", "--config", config, "-o", "json").json() == {"ports": []}
    refused = lab.cli("env", "ucx", "--config", config, status=1)
    assert not refused.stdout and "no RDMA device" in refused.stderr
    for words in [], ["mpi"], ["ucx", "nccl"], ["ucx", "-o", "csv"]:
        lab.cli("env", *words, "--config", config, status=2)


def test_odd_names_stay_text_in_every_format_and_in_a_shell(lab):
    device = "a'$(echo b)`echo c`;d"
    ethernet = Ethernet(lab)
    host = ethernet.host("gpu-1", lldpd=False)
    leaf = ethernet.switch("leaf-1", lldpd=False)
    host.roce("ens$1", leaf, address="10.1.0.5/24", device=device)
    config = lab.write_config({"sysfsRoot": host.sysfs.root})

    def run(*argv):
        return host.namespace.run(argv, product=True)

    def unifabric(*words):
        return run(lab.product.cli, *words, "--config", config)

    listing = unifabric("gids", "-o", "json").json()
    assert yaml.safe_load(unifabric("gids", "-o", "yaml").stdout) == listing
    (port,) = listing["ports"]
    rows = csv.DictReader(unifabric("gids", "-o", "csv").stdout.splitlines())
    assert [(row["DEVICE"], int(row["INDEX"]), row["GID"]) for row in rows] == [
        (device, gid["index"], gid["gid"]) for gid in port["gids"]
    ]

    (index,) = (
        gid["index"]
        for gid in port["gids"]
        if (gid["type"], gid["address"]) == ("RoCE v2", "10.1.0.5")
    )
    variables = {
        "NCCL_IB_HCA": f"={device}:1",
        "NCCL_IB_GID_INDEX": str(index),
        "NCCL_SOCKET_IFNAME": "=ens$1",
    }
    assert unifabric("env", "nccl", "-o", "json").json() == variables
    command = shlex.join([str(lab.product.cli), "env", "nccl", "--config", str(config)])
    shell = run("sh", "-ec", f'eval "$({command})"; printenv {" ".join(variables)}')
    assert shell.stdout.splitlines() == list(variables.values())
