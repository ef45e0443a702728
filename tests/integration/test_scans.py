"""What the CLI makes of scans saved on real fabrics, with no cluster."""

import csv
import re
from collections import Counter

import pytest

SCANS = [
    "ibnetdiscover/edr-loops-and-stderr.txt",
    "ibnetdiscover/hdr-rail-compute.txt",
    "ibnetdiscover/hdr-storage.txt",
    "ibnetdiscover/mixed-lab.txt",
    "ibnetdiscover/ndr-ibdiagnet-after.txt",
    "ibnetdiscover/ndr-ibdiagnet-before.txt",
    "ibnetdiscover/ndr-lone-adapter.txt",
    "ibnetdiscover/ndr-rail-bringup.txt",
    "ibnetdiscover/qdr-hosts-on-spine.txt",
    "ibnetdiscover/sdr-grouping.txt",
    "ibnetdiscover-ports/qdr-director.txt",
    "ibnetdiscover-ports/qdr-unnamed.txt",
]


@pytest.fixture
def scan(corpus):
    return lambda name: corpus / "ibnetdiscover" / f"{name}.txt"


@pytest.fixture
def statuses(lab):
    def read(command, path, *args):
        items = lab.cli(command, "-o", "json", "--from", path, *args).json()["items"]
        return {item["metadata"]["name"]: item["status"] for item in items}

    return read


def members(groups):
    return {name: [n["name"] for n in group["nodes"]] for name, group in groups.items()}


def reason(host):
    return next(c["reason"] for c in host["conditions"] if c["type"] == "Ready")


def without_adapter(text, description):
    """Return a scan as it would be if that adapter had no cable."""
    records = text.split("\n\n")
    kept = [r for r in records if not re.search(f'^Ca.*"{description}"', r, re.M)]
    assert len(kept) == len(records) - 1
    return re.sub(f'.*"{description}" lid.*\n?', "", "\n\n".join(kept) + "\n")


@pytest.mark.parametrize("name", SCANS)
def test_every_device_and_link_is_counted(corpus, statuses, name):
    path = corpus / name
    with (path.parent / "counts.tsv").open() as table:
        rows = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
    wanted = [int(rows[path.name][k]) for k in ("switches", "cas", "routers", "links")]

    counts = statuses("fabrics", path)["ib0"]["counts"]

    assert [counts[k] for k in ("switches", "adapters", "routers", "links")] == wanted
    kinds = ("hostAdapters", "aggregationNodes", "unresolvedAdapters")
    assert sum(counts[kind] for kind in kinds) == counts["adapters"]


def test_no_scan_of_the_corpus_is_left_out(corpus):
    found = corpus.glob("ibnetdiscover*/*.txt")
    assert {str(path.relative_to(corpus)) for path in found} == set(SCANS)


def test_rail_hosts_group_by_their_set_of_leaves(scan, statuses):
    groups = statuses("groups", scan("hdr-rail-compute")).values()

    assert len(groups) == 28
    assert sum(group["totalNodes"] for group in groups) == 469
    rails = [group for group in groups if len(group["switchIDs"]) == 8]
    assert len(rails) == 25
    assert sum(group["healthyNodes"] for group in rails) == 458


def test_a_lost_rail_makes_one_host_unhealthy_and_no_new_group(lab, scan, statuses):
    whole = scan("hdr-rail-compute")
    cut = lab.write("cut.txt", without_adapter(whole.read_text(), "luna-0195 mlx5_0"))

    before, after = statuses("groups", whole), statuses("groups", cut)

    assert members(after) == members(before)
    nodes = [node for group in after.values() for node in group["nodes"]]
    assert [node["name"] for node in nodes if not node["healthy"]] == ["luna-0195"]
    row = lab.cli("nodes", "luna-0195", "-o", "wide", "--from", cut).stdout
    assert re.search("MissingRail .* no cable to LG12-01$", row)


def test_aggregation_nodes_are_no_hosts_and_make_no_leaves(scan, statuses):
    path = scan("hdr-rail-compute")
    counts = statuses("fabrics", path)["ib0"]["counts"]
    leaves = {s for g in statuses("groups", path).values() for s in g["switches"]}

    assert (counts["aggregationNodes"], counts["unresolvedAdapters"]) == (666, 0)
    assert len(leaves) == 203


def test_adapters_without_a_name_are_listed_and_can_be_named(lab, scan, statuses):
    path = scan("ndr-rail-bringup")
    unresolved = statuses("fabrics", path)["ib0"]["unresolved"]

    assert len(unresolved) == 74
    assert len(statuses("groups", path)) == 8
    assert not {"localhost", "ubuntu"} & set(statuses("nodes", path))
    table = lab.cli("fabrics", "-o", "wide", "--from", path).stdout
    for adapter in unresolved:
        assert re.search("{guid} +{switch} +{port} ".format(**adapter), table)

    hosts = lab.write("hosts", f"{unresolved[0]['guid']} found mlx5_0\n")
    config = "--config", lab.write_config({"infiniband": {"hostMap": hosts}})
    assert len(statuses("fabrics", path, *config)["ib0"]["unresolved"]) == 73
    assert statuses("nodes", path, "found", *config)["found"]["totalNics"] == 1


def test_a_host_on_half_of_the_leaves_splits_no_group(scan, statuses):
    hosts = statuses("nodes", scan("ndr-rail-bringup"))
    (odd,) = (host for host in hosts.values() if reason(host) != "Healthy")

    assert (reason(odd), odd["totalNics"]) == ("MissingRail", 2)
    peers = [host for host in hosts.values() if host["group"] == odd["group"]]
    assert Counter(host["totalNics"] for host in peers) == {4: len(peers) - 1, 2: 1}


def test_the_order_of_records_makes_no_difference(lab, scan, statuses):
    path = scan("ndr-rail-bringup")
    header, *records = path.read_text().strip().split("\n\n")
    backwards = lab.write("backwards.txt", "\n\n".join([header, *reversed(records)]))

    assert statuses("groups", backwards) == statuses("groups", path)


def test_switches_with_one_description_stay_apart(scan, statuses):
    (group,) = statuses("groups", scan("ndr-ibdiagnet-after")).values()

    assert len(set(group["switches"])) == len(set(group["switchIDs"])) == 8
    assert group["healthyNodes"] == 32


def test_cards_with_their_own_system_guid_make_one_host(scan, statuses):
    hosts = statuses("nodes", scan("ndr-ibdiagnet-after"))

    assert Counter(host["totalNics"] for host in hosts.values()) == {8: 32}


def test_renamed_hosts_keep_their_leaves(scan, statuses):
    before = statuses("groups", scan("ndr-ibdiagnet-before"))
    after = statuses("groups", scan("ndr-ibdiagnet-after"))

    assert before.keys() == after.keys()
    assert members(before) != members(after)


def test_a_storage_subnet_adds_nics_and_shapes_no_group(lab, scan, statuses):
    compute, storage = scan("hdr-rail-compute"), scan("hdr-storage")
    config = lab.write_config({"rdmaNeighbor": {"storageRdmaNicFilter": "fabric=st"}})
    more = "--from", f"st={storage}", "--config", config

    host = statuses("nodes", compute, "luna-0001", *more)["luna-0001"]

    assert [nic["fabric"] for nic in host["computeNics"]] == ["ib0"] * 8
    assert [(nic["fabric"], nic["name"]) for nic in host["storageNics"]] == [
        ("st", "mlx5_4"),
        ("st", "mlx5_10"),
    ]
    assert statuses("groups", compute, *more) == statuses("groups", compute)


def test_a_scan_with_timeouts_is_read_and_called_partial(lab, scan):
    result = lab.cli("fabrics", "-o", "wide", "--from", scan("edr-loops-and-stderr"))

    assert "the scan is partial" in result.stderr
    assert result.stdout.count("loopback-cable") == 3


@pytest.mark.parametrize("command", ["nodes", "groups", "switches", "fabrics"])
def test_a_scan_that_saw_nothing_is_no_empty_fabric(lab, scan, command):
    result = lab.cli(command, "--from", scan("ndr-lone-adapter"))

    assert "the scan saw no link" in result.stderr
    assert ("Held" in result.stdout) if command == "fabrics" else not result.stdout


@pytest.mark.parametrize(
    "name", ["ibnetdiscover/hdr-storage.txt", "ibnetdiscover-ports/qdr-director.txt"]
)
def test_a_truncated_scan_is_refused(lab, corpus, name):
    lines = (corpus / name).read_text().splitlines(keepends=True)

    result = lab.cli("groups", "--from", "-", input="".join(lines[:-20]), status=2)

    assert re.match(r"error: standard input:\d+: .*cut short", result.stderr)
    assert not result.stdout
