"""The command path, the audit of OpenSM's tables, and what it says of itself."""

import base64
import csv
import io
import json
import re

import pytest
import yaml

from unifabric_lab import FatTree, InfiniBand
from unifabric_lab.opensm import PERFMGR
from unifabric_lab.pki import Authority
from unifabric_lab.topology import guid_text

ROUTE_CHECKS = {"unreachable", "routing-loop", "uneven-routes"}
WRITE_LFTS = {"log_flags": "0x43"}


def published(lab, cluster):
    return lab.wait_for(
        lambda: cluster.get("fabrics", "ib0")["status"]["endpoint"]
        and cluster.get("fabrics", "ib0")["status"]["manager"],
        "the fabric",
    )


def hops(path):
    return [(hop["from"], hop["to"]) for hop in path["hops"]]


def ibtracert(ib, source, lid):
    """Return each switch's GUID, with the port by which it is entered and left."""
    first, _ = ib.simulator.lids(ib.topology[source])
    text = ib.run(["ibtracert", first, lid]).stdout
    found = re.findall(r"^\[(\d+)\] -> (\w+) port \{(\w+)\}\[(\d+)\]", text, re.M)
    assert found[-1][1] == "ca"
    return [
        (guid_text(int(here[2], 16)), here[3], after[0])
        for here, after in zip(found, found[1:])
    ]


def switches(path):
    return [
        (here["to"]["id"], here["to"]["port"], after["from"]["port"])
        for here, after in zip(path["hops"], path["hops"][1:])
    ]


def route_findings(lab, *flags):
    findings = lab.cli("check", "-o", "json", *flags, status=None).json()["findings"]
    return [each for each in findings if each["check"] in ROUTE_CHECKS]


@pytest.mark.parametrize("engine, lmc", [("minhop", 1), ("ftree", 0)])
def test_a_path_agrees_with_ibtracert(lab, cluster, engine, lmc):
    ib = InfiniBand(lab, FatTree(hosts=4, rails=2, hosts_per_leaf=2, spines=2, pods=2))
    tables = lab.mkdir("tables")
    opensm = ib.opensm(
        cluster, routing_engine=engine, lmc=lmc, dump_files_dir=tables, **WRITE_LFTS
    )
    assert published(lab, cluster) == {
        "routingEngines": [engine],
        "routingEngine": engine,
    }
    live = ["--kubeconfig", cluster.operator]
    saved = ["--from", lab.write("scan", ib.run(["ibnetdiscover"]).stdout)]
    dump = lab.write("dump", ib.run(["dump_fts"]).stdout)
    bare = lab.write("bare", ib.run(["dump_fts", "-n"]).stdout)

    def paths(a, b, *flags):
        return lab.cli("path", a, b, "-o", "json", *flags).json()["items"]

    for a, b, n_pairs, length in [
        ("gpu-0001", "gpu-0004", 2, 6),
        ("gpu-0003/mlx5_1", "gpu-0004/mlx5_0", 1, 4),
        ("gpu-0002", "gpu-0001/mlx5_1", 1, 2),
    ]:
        found = paths(a, b, *live)
        assert len(found) == n_pairs << lmc
        for path in found:
            source = "{device} {port}".format(**path["from"])
            assert path["traced"] and len(path["hops"]) == length
            assert switches(path) == ibtracert(ib, source, path["lid"])
            assert (hops(path)[0][0], hops(path)[-1][1]) == (path["from"], path["to"])

    expected = paths("gpu-0004", "gpu-0001", *live)
    for flags in [
        [*saved, "--routes", dump],
        [*saved, "--routes", bare],
        [*saved, "--endpoint", opensm.url],
        [*live, "--routes", tables / "opensm-lfts.dump"],
    ]:
        assert paths("gpu-0004", "gpu-0001", *flags) == expected
    assert paths("leaf-001", "core-001", *live)[0]["outcome"] == "delivered"

    ways = paths("gpu-0004", "gpu-0001", *saved)[0]
    assert not ways["traced"] and ways["outcome"] == "possible"
    assert all(hop in hops(ways) for hop in hops(expected[0]))

    status, (audit,) = opensm.endpoint.ask("routes")
    assert (status, audit["pairs"], audit["longestPath"]) == (200, 56, 6)
    assert audit["faultCount"] == audit["untracedPairs"] == 0
    for flags in live, [*saved, "--routes", dump]:
        assert all(
            (each["check"], each["severity"]) == ("uneven-routes", "info")
            for each in route_findings(lab, *flags)
        )


def test_bad_tables_are_found_and_hops_have_figures(lab, cluster):
    ib = InfiniBand(lab, FatTree(hosts=2, rails=2, uplinks=1))
    tables = lab.mkdir("tables") / "opensm-lfts.dump"
    ib.opensm(dump_files_dir=tables.parent, **WRITE_LFTS).stop()

    # The spine sends one port's packets back to the wrong leaf.
    before, spine = tables.read_text().split("('spine-001'):\n")
    spine = re.sub(r" 002( # .*'gpu-0001 mlx5_1')", r" 001\1", spine, count=1)
    lfts = lab.write("lfts", f"{before}('spine-001'):\n{spine}")
    ib.opensm(cluster, routing_engine="file", lfts_file=lfts, **PERFMGR)
    published(lab, cluster)
    live = ["--kubeconfig", cluster.operator]

    (finding,) = route_findings(lab, *live)
    assert (finding["check"], finding["severity"]) == ("routing-loop", "critical")
    assert "2 pairs" in finding["message"] and "gpu-0001 mlx5_1" in finding["message"]
    looping = lab.cli("path", "gpu-0002/mlx5_0", "gpu-0001/mlx5_1", *live, status=1)
    assert "spine-001 port 1 sends packets round in a loop." in looping.stdout

    def rows():
        out = lab.cli("path", "gpu-0001/mlx5_0", "gpu-0002/mlx5_1", "-o", "csv", *live)
        return list(csv.DictReader(io.StringIO(out.stdout)))

    lab.wait_for(lambda: all(row["LOAD"] for row in rows()), "each hop's load")
    ib.set_counters(("spine-001", 1), SymbolErrorCounter=7)
    ib.set_counters("gpu-0002 mlx5_1", PortRcvErrors=2)
    lab.expect(lambda: [row["ERRORS"] for row in rows()], ["0", "7", "0", "2"])


def test_opensm_tells_of_itself_but_not_its_keys(lab, cluster):
    ib = InfiniBand(lab, FatTree(hosts=2, rails=1))
    member = guid_text(ib.topology["gpu-0002 mlx5_0"].port_guid())
    partitions = lab.write(
        "partitions", f"Default=0x7fff: ALL=full;\nblue=0x12: {member}=full;\n"
    )
    keys = {"sm_key": "0x5ec2e7", "sa_key": "0x5ec2e8", "cc_key": "0x5ec2e9"}
    master = ib.opensm(
        cluster,
        priority=5,
        routing_engine="ftree,minhop",
        partition_config_file=partitions,
        **keys,
    )
    # One leaf is no fat tree.
    manager = {"routingEngines": ["ftree", "minhop"], "routingEngine": "minhop"}
    assert published(lab, cluster) == manager

    status, (report,) = master.endpoint.ask("manager")
    assert (status, report["fabric"], report["status"]) == (200, "ib0", manager)
    assert report["options"]["sm_priority"] == "5"
    assert not re.search('5ec2e|_key"|unifabric-config', json.dumps(report))
    assert report["partitions"] == [
        {"name": "blue", "pkey": "0x0012", "full": [member]},
        {"name": "Default", "pkey": "0x7fff", "full": ["ALL"]},
    ]
    assert master.endpoint.ask("manager?fabric=other") == (200, [])
    assert (
        master.endpoint.ask(f"path?from=1&to={member}")[1][0]["outcome"] == "delivered"
    )
    for query, status, words in [
        ("", 400, "from: expected"),
        ("from=1&to=%22", 400, "to: '\"' is neither"),
        ("from=1,2&to=1", 400, "as many"),
        ("from=1&to=0x99", 404, "GUID 0x99"),
    ]:
        refusal = master.endpoint.ask(f"path?{query}")
        assert refusal[0] == status and words in refusal[1]

    standby = ib.opensm(cluster, at="gpu-0001 mlx5_0", **keys)
    master.sweep()
    lab.expect(lambda: published(lab, cluster), {**manager, "standbys": 1})
    lab.wait_for(lambda: "serving HTTP" in standby.log(), "the standby's endpoint")
    assert standby.endpoint.ask("routes") == (503, "this OpenSM is not master")


def test_a_path_comes_over_tls(lab, cluster):
    name, authority = "unifabric-endpoint", Authority(lab)
    pair = authority.server("DNS:daemon")
    token = lab.write("token", "t" * 32)
    files = {"tls.crt": pair.certificate, "tls.key": pair.key, "token": token}
    data = {key: base64.b64encode(files[key].read_bytes()).decode() for key in files}
    cluster.create("secrets", name, data=data)
    config = {
        "kubernetes": {"kubeconfig": cluster.kubeconfig},
        "infiniband": {"metrics": {"secretName": name}},
    }
    opensm = InfiniBand(lab, FatTree(hosts=2, rails=1)).opensm(cluster, config)
    published(lab, cluster)
    opensm.process.wait_for_log("serving TLS")
    flags = ["--endpoint", opensm.url.replace("http", "https"), "--token-file", token]
    flags += ["--ca-file", authority.certificate, "--server-name", "daemon"]
    flags += ["--kubeconfig", cluster.operator, "-o", "json"]
    (path,) = lab.cli("path", "gpu-0001", "gpu-0002", *flags).json()["items"]
    assert path["outcome"] == "delivered"


def test_an_older_crd_costs_only_the_manager(lab, cluster):
    crd = yaml.safe_load((lab.product.crds / "fabrics.yaml").read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    del schema["properties"]["status"]["properties"]["manager"]
    cluster.install_crds(lab.write("older.json", json.dumps(crd)))

    def status():
        return cluster.get("fabrics", "ib0")["status"]

    opensm = InfiniBand(lab, FatTree(hosts=2, rails=1)).opensm(cluster)
    lab.expect(lambda: status()["counts"]["adapters"], 2)
    assert "CRD is older" in opensm.log()
    cluster.install_crds()
    lab.wait_for(lambda: opensm.sweep() or status()["manager"], "a sweep to bring it")


def test_ethernet_has_possible_ways(lab, cluster):
    def store(resource, name, /, **status):
        cluster.create(resource, name)
        patch = json.dumps({"status": status})
        flags = ["--subresource=status", "--type=merge", "-p", patch]
        cluster.kubectl("patch", resource, name, *flags)

    def path(*args, **options):
        return lab.cli("path", *args, "--kubeconfig", cluster.operator, **options)

    for host, leaf in {"a": "leaf1", "b": "leaf1", "c": "leaf2"}.items():
        neighbor = {"hostname": leaf, "switchID": leaf, "port": f"to-{host}"}
        nic = {"name": "eth0", "fabric": "ethernet", "state": "up", "rdma": True}
        store("fabricnodes", host, computeNics=[{**nic, "lldpNeighbor": neighbor}])

    assert "the only shortest way" in path("a", "b").stdout
    assert "no SwitchEndpoint follows leaf1" in path("a", "c", status=1).stdout
    assert "has no NIC 'eth9', but eth0" in path("a/eth9", "c", status=2).stderr
    assert "did you mean 'leaf2'" in path("a", "leaf22", status=2).stderr

    for spine in "spine1", "spine2", "spine3":
        details = [
            {
                "name": f"to-{leaf}",
                "status": "up",
                "neighbor": {"id": leaf, "kind": "switch", "portID": f"to-{spine}"},
            }
            for leaf in ("leaf1", "leaf2")
        ]
        status = {"name": spine, "switchID": spine, "fabric": "ethernet"}
        store("switchendpoints", spine, ports={"details": details}, **status)
    table = path("a", "c").stdout
    assert "Not traced: these are the 3 possible shortest ways." in table
    assert re.search(r"^2 +leaf1 +3 ports +3 switches +3 ports", table, re.M)
    assert path("a", "c", "-o", "wide").stdout.count("to-spine") == 6
