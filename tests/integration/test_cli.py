"""The CLI with no cluster: its command line, its input and its formats."""

import csv
import io
import json
import os
import re
import subprocess

import pytest
import yaml

from unifabric_lab import FatTree, InfiniBand, Topology, format_scan, group_name
from unifabric_lab import guid_text

LISTINGS = ["nodes", "groups", "switches", "fabrics"]
COMMANDS = [
    *LISTINGS,
    "links",
    "tree",
    "place",
    "snapshot",
    "diff",
    "restore",
    "names",
    "export",
    "slurm-sync",
    "import",
    "accept",
    "doctor",
    "credentials",
    "forget",
]
TREE = FatTree(hosts=12, rails=2, hosts_per_leaf=6, uplinks=1)


@pytest.fixture
def scan(lab):
    return lab.write("scan.txt", format_scan(TREE))


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def scan_with_switches(lab, *descriptions):
    """Write a scan in which each of these switches has one host."""
    topology = Topology()
    topology.switch("spine")
    for index, _ in enumerate(descriptions):
        topology.switch(f"<{index}>")
        topology.cable("spine", f"<{index}>")
        topology.host(f"host-{index}", [f"<{index}>"])
    text = re.sub(r"<(\d+)>", lambda m: descriptions[int(m[1])], format_scan(topology))
    return lab.write("odd.txt", text)


def test_help_and_version(lab):
    overview = lab.cli("--help").stdout

    for command in COMMANDS:
        assert re.search(f"^  {command} ", overview, re.M)
        text = lab.cli(command, "--help").stdout
        assert f"unifabric {command}" in text.split("Examples:")[1]
        assert max(map(len, text.splitlines())) <= 80
    assert lab.cli("help", "forget").stdout == text
    assert lab.cli(status=2).stdout == overview
    assert re.fullmatch(r"unifabric \d+\.\d+\.\d+\n", lab.cli("--version").stdout)


def test_it_is_a_kubectl_plugin(lab, scan):
    env = {"PATH": f"{lab.product.cli.parent}:{os.environ['PATH']}"}

    def kubectl(*args):
        return lab.run(["kubectl", "unifabric", *args], env=env, product=True).stdout

    assert kubectl("groups", "--from", scan) == lab.cli("groups", "--from", scan).stdout
    assert "kubectl unifabric nodes" in kubectl("--help")


@pytest.mark.parametrize("library", ["libcurl.so.4", "libcrypto.so.3"])
def test_only_a_cluster_needs_its_libraries(lab, scan, library):
    """If --from fails, a function lacks its row in contrib/cli/libraries.c."""
    broken = lab.write(library, "")
    env = {"LD_LIBRARY_PATH": str(broken.parent)}

    assert "Healthy" in lab.cli("groups", "--from", scan, env=env).stdout
    for command in ["groups"], ["import", scan], ["import", "--scan", "--watch"]:
        error = lab.cli(*command, env=env, status=3).stderr
        assert f"are needed to reach a cluster: {broken}: " in error


def test_mistakes_are_explained(lab, scan):
    lab.write("bad.yaml", "health:\n  restoreDelai: 1s\n")
    lab.write("empty.txt", "")
    lab.write("ibstat.txt", "CA 'mlx5_0'\n")
    lab.write("cache", "\x2b\x83\0\0")
    lab.write("damaged.txt", scan.read_text().replace("[2]", "[2", 1))
    mistakes = {
        "node": "unknown command 'node'; did you mean 'nodes'?",
        "nodes --form x": "unknown flag --form; did you mean '--from'?",
        "nodes --from": "--from needs a value",
        "nodes --scan": "nodes does not take --scan",
        "nodes -o xml": "choose table, wide, json, yaml or csv",
        "nodes": "or read a saved scan with --from FILE",
        "nodes --kubeconfig absent": "absent",
        "nodes --config bad.yaml": "bad.yaml:2",
        "nodes --from absent.txt": "absent.txt: No such file",
        "nodes --from empty.txt": "empty.txt: the file holds no device",
        "nodes --from ibstat.txt": "ibstat.txt: this is the output of ibstat",
        "nodes --from cache": "ibnetdiscover --load-cache",
        "nodes --from damaged.txt": "damaged.txt:7: ",
        "nodes --from Ib_0=scan.txt": "Ib_0",
        "nodes --from scan.txt --node-name-map absent.map": "absent.map",
        "nodes --from scan.txt gpu-001": "no host 'gpu-001'; did you mean 'gpu-0001'?",
        "nodes --from a=scan.txt --from a=scan.txt": "would both be fabric a",
        "nodes --from a=scan.txt --from b=scan.txt": "scans of the same subnet",
        "import": "give one saved scan to import, or --scan",
        "import empty.txt": "the file holds no device",
        "import scan.txt --kubeconfig absent": "absent",
        "import scan.txt --watch": "need --scan",
        "import scan.txt --scan": "not both",
        "import a=scan.txt --fabric b": "named both a and b",
        "import --scan --watch --interval soon": "--interval: ",
        "import --scan --port 0": "--port: ",
        "accept": "name one fabric or host",
        "forget": "name a device, a --group or --hosts",
        "forget --hosts n[3-1]": "runs backwards",
    }
    for line, message in mistakes.items():
        result = lab.cli(*line.split(), status=2)
        assert message in result.stderr, line
        assert (result.stdout, result.stderr.count("\n")) == ("", 1), line


def test_flags_may_stand_anywhere(lab, scan):
    wanted = lab.cli("nodes", "gpu-0002", "--from", scan, "-o", "csv").stdout

    assert lab.cli("-ocsv", f"--from={scan}", "nodes", "GPU-0002").stdout == wanted
    piped = lab.cli("nodes", "-o=csv", "--from=-", "gpu-0002", input=scan.read_text())
    assert piped.stdout == wanted
    assert len(wanted.splitlines()) == 2


@pytest.mark.parametrize("command", LISTINGS)
def test_every_format_tells_the_same(lab, scan, command):
    def run(form):
        result = lab.cli(command, "--from", scan, "-o", form)
        assert result.stderr == ""
        return result

    def timeless(text):
        return re.sub(r"\d{4}-[\d-]+T[\d:]+Z", "", text)

    items = json.loads(timeless(run("json").stdout))["items"]
    records = rows(run("csv"))

    assert yaml.safe_load(timeless(run("yaml").stdout))["items"] == items
    assert {item["apiVersion"] for item in items} == {"unifabric.io/v1beta1"}
    assert sorted(row.get("RESOURCE", row["NAME"]) for row in records) == [
        item["metadata"]["name"] for item in items
    ]
    for form in "table", "wide":
        titles, *lines = (line.split() for line in run(form).stdout.splitlines())
        assert lines == [[row[title] or "-" for title in titles] for row in records]
    assert sorted(titles) == sorted(records[0])


def test_groups_and_switches_are_those_of_the_cabling(lab, scan):
    groups = rows(lab.cli("groups", "--from", scan, "-o", "csv"))
    guid = guid_text(TREE["leaf-002"].guid)
    leaves = rows(lab.cli("switches", "LEAF-002", guid, "--from", scan, "-o", "csv"))

    assert [(row["NAME"], row["MEMBERS"].split(",")) for row in groups] == [
        (group_name(unit.leaves), unit.hosts) for unit in TREE.units
    ]
    assert {(row["ID"], row["TO-HOSTS"], row["TO-SWITCHES"]) for row in leaves} == {
        (guid, "6", "1")
    }


def test_a_stray_cable_merges_no_groups_and_its_port_is_named(lab):
    tree = FatTree(hosts=12, rails=3, hosts_per_leaf=6, uplinks=1)
    tree.uncable(("gpu-0001 mlx5_1", 1))
    tree.cable("gpu-0001 mlx5_1", ("leaf-005", 30))
    path = lab.write("stray.txt", format_scan(tree))

    hosts = rows(lab.cli("nodes", "--from", path, "-o", "csv"))

    assert [row["GROUP"] for row in hosts] == [
        group_name(unit.leaves) for unit in tree.units for _ in unit.hosts
    ]
    assert [row["STATUS"] for row in hosts] == ["Miscabled", *["Healthy"] * 11]
    assert "mlx5_1 is on leaf-005 port 30" in hosts[0]["DETAIL"]


def test_a_shared_storage_switch_shapes_no_group(lab):
    topology = Topology()
    topology.switch("storage")
    for leaf in "a", "b":
        topology.switch(leaf)
        topology.cable(leaf, "storage")
        for number in range(3):
            topology.host(f"{leaf}{number}", [leaf, "storage"])
    path = lab.write("storage.txt", format_scan(topology))
    settings = {"rdmaNeighbor": {"storageRdmaNicFilter": "device=mlx5_1"}}
    args = "--from", path, "-o", "csv", "--config", lab.write_config(settings)

    groups = {row["SWITCHES"]: row["MEMBERS"] for row in rows(lab.cli("groups", *args))}

    assert groups == {"a": "a0,a1,a2", "b": "b0,b1,b2"}
    assert {row["STORAGE"] for row in rows(lab.cli("nodes", *args))} == {"1"}


def test_scans_without_names_are_named_after_their_files(lab, scan):
    other = lab.write("Second_Plane.txt", format_scan(FatTree(2, rails=1, subnet=1)))

    result = lab.cli("nodes", "gpu-0001", "--from", scan, "--from", other, "-o", "csv")

    assert [(row["FABRICS"], row["COMPUTE"]) for row in rows(result)] == [
        ("scan,second-plane", "3")
    ]
    assert "The fabrics are scan, second-plane" in result.stderr


def test_the_flag_wins_over_the_node_name_map_of_the_config(lab, scan):
    guid = guid_text(TREE["leaf-001"].guid)
    first, second = (lab.write(name, f'{guid} "{name}"\n') for name in ("one", "two"))
    config = lab.write_config({"infiniband": {"nodeNameMap": first}})
    args = "switches", guid, "-o", "csv", "--from", scan, "--config", config

    assert rows(lab.cli(*args))[0]["NAME"] == "one"
    assert rows(lab.cli(*args, "--node-name-map", second))[0]["NAME"] == "two"


def test_tables_align_by_width_and_hold_no_controls(lab):
    path = scan_with_switches(lab, "交换机", "cafe\u0301", "a\x1b[2J\x9b\u202eb")

    lines = lab.cli("switches", "--from", path).stdout.splitlines()

    assert all(line.isprintable() for line in lines)
    plain = [line.replace("交换机", "123456").replace("\u0301", "") for line in lines]
    assert {line.index("Connected") for line in plain[1:]} == {plain[0].index("STATUS")}


def test_no_cell_of_a_csv_is_a_formula(lab):
    path = scan_with_switches(lab, "=1+1", "+x", "-x", "@x", 'a,"b"', "a; =2")

    found = rows(lab.cli("switches", "--from", path, "-o", "csv"))

    assert {row["DESCRIPTION"] for row in found} == {
        *("'=1+1", "'+x", "'-x", "'@x", 'a,"b"', "a; '=2", "spine")
    }


def test_strings_stay_strings(lab):
    texts = ["1e3", "0x1f", "No", "null", "~", "12:30:45", "a: b #c", "*a", "😀", "é\\"]
    path = scan_with_switches(lab, *texts)

    for form, load in ("yaml", yaml.safe_load), ("json", json.loads):
        items = load(lab.cli("switches", "--from", path, "-o", form).stdout)["items"]
        assert {item["status"]["description"] for item in items} == {*texts, "spine"}


def test_a_full_disk_is_noticed_and_a_closed_pipe_is_not(lab, scan):
    def run(form, output):
        argv = lab.product.cli, "nodes", "--from", scan, "-o", form
        return subprocess.run(argv, stdout=output, stderr=subprocess.PIPE, text=True)

    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as closed:
        for form in "table", "json", "yaml":
            failed, cut = run(form, full), run(form, closed)
            assert failed.returncode == 3 and "No space left" in failed.stderr
            assert (cut.returncode, cut.stderr) == (0, "")


def test_every_form_that_ibnetdiscover_prints_gives_the_same_hosts(lab):
    tree = FatTree(hosts=4, rails=2, hosts_per_leaf=2, uplinks=1)
    tree["leaf-001"].system_guid = tree["leaf-002"].system_guid = 0xABC
    tree.adapter("dual mlx4_0", ports=2)
    tree.cable("dual mlx4_0", "leaf-001")
    tree.cable("dual mlx4_0", "leaf-002")
    ib = InfiniBand(lab, tree)

    def cabling(*flags):
        text = ib.run(["ibnetdiscover", *flags]).stdout
        assert ("Chassis 1" in text) == ("-g" in flags)
        result = lab.cli("nodes", "--from", "-", "-o", "json", input=text)
        return [item["status"]["computeNics"] for item in result.json()["items"]]

    plain = cabling()
    assert [nic["name"] for nic in plain[0]] == ["mlx4_0", "mlx4_0:2"]
    for flags in ["-g"], ["-p"], ["-f", "-m"], ["-s", "-p"]:
        assert cabling(*flags) == plain
    for argv in ["ibnetdiscover", "-l"], ["iblinkinfo"]:
        result = lab.cli("nodes", "--from", "-", input=ib.run(argv).stdout, status=2)
        assert " ".join(argv) in result.stderr
