"""Node name maps: generated, read by OpenSM and its tools, and edited."""

import csv
import io
import re

from subnets import Site
from unifabric_lab import FatTree, InfiniBand, format_scan, guid_text

ODD_MAP = (
    "\ufeffGUID,Name\r\n"
    "# Row 7, café\r\n"
    '{leaf}   "row-7 top"  # by the door\r\n'
    "\r\n"
    '0xdead "leaf-p1-g01-r2"\r\n'
    '0xbeef "CORE-001"\r\n'
    '0x12g4 "a typing error"\r\n'
    "{host};'gpu-0001 HCA-9';rack 4\r\n"
    "{spine} # to be named\r\n"
    f"# {'é' * 200} end\r\n"
    f'0xfeed "{"n" * 300}"\r\n'
)


def fabric(hosts=8, pods=2, **options):
    options = {"rails": 2, "spines": 2, "cores": 2, **options}
    return FatTree(
        hosts, pods=pods, hosts_per_leaf=2, factory_descriptions=True, **options
    )


def odd_map(lab, tree):
    text = ODD_MAP.format(
        leaf=hex(tree["leaf-001"].guid),
        host=f"{tree['gpu-0001 mlx5_0'].guid:016X}",
        spine=guid_text(tree["spine-001"].guid),
    )
    return lab.write("names.map", text)


def generate(lab, tree, *flags, **options):
    scan = format_scan(tree)
    return lab.cli("names", "generate", "--from=-", *flags, input=scan, **options)


def names(lab, tree, *flags):
    """Return the name that each switch has in the map, by the lab's name for it."""
    listed = generate(lab, tree, "-o", "json", *flags).json()["names"]
    by_guid = {each["guid"]: each["name"] for each in listed}
    assert len({name.lower() for name in by_guid.values()}) == len(listed)
    return {name: by_guid.get(guid_text(tree[name].guid)) for name in tree.tiers}


def test_names_tell_tier_pod_group_and_rail(lab):
    tree = fabric(storage=2)
    # The first host has its two cables the wrong way round.
    ends = [tree.uncable((f"gpu-0001 mlx5_{rail}", 1)) for rail in (0, 1)]
    tree.cable("gpu-0001 mlx5_0", ends[1])
    tree.cable("gpu-0001 mlx5_1", ends[0])
    tree.host("gpu-0009", ["leaf-001", "leaf-002"])

    assert list(names(lab, tree).values()) == [
        *(f"leaf-p{p}-g0{g}-r{r}" for p in (1, 2) for g in (1, 2) for r in (1, 2)),
        "leaf-p2-g03-r1",
        *(f"spine-p{p}-0{n}" for p in (1, 2) for n in (1, 2)),
        *("core-001", "core-002"),
    ]
    text = generate(lab, tree).stdout
    table = csv.DictReader(io.StringIO(generate(lab, tree, "-o", "csv").stdout))
    assert re.findall(r'^(\S+) "(.*)"$', text, re.M) == [
        (row["GUID"], row["NAME"]) for row in table
    ]
    tree.nodes = dict(reversed(tree.nodes.items()))
    assert generate(lab, tree).stdout == text


def test_a_storage_fabric_has_pods_and_no_rails(lab):
    config = lab.write_config({"rdmaNeighbor": {"storageRdmaNicFilter": "fabric=ib0"}})

    assert list(names(lab, fabric(rails=1), "--config", config).values())[:6] == [
        *("leaf-p1-01", "leaf-p1-02", "leaf-p2-01", "leaf-p2-02"),
        *("spine-p1-01", "spine-p1-02"),
    ]


def test_a_switch_with_a_name_of_its_own_is_left_alone(lab):
    tree = fabric()
    tree["leaf-001"].description = "MF0;spine-p1-01:MQM9700/U1"
    tree["leaf-002"].description = "MF0;switch-0a1b2c:MQM9700/U1"
    tree["leaf-003"].description = tree["leaf-004"].description = "twin"

    found = names(lab, tree)

    assert [name for name in found if not found[name]] == ["leaf-001"]
    assert "spine-p1-01" not in found.values()


def test_names_stay_and_carry_on_as_the_fabric_grows(lab):
    path = lab.dir / "names.map"
    first, grown = fabric(rails=3), fabric(12, pods=3, rails=3)
    # A leaf is missing at first. Later another is replaced, and the new pod's hosts
    # sort before the old ones.
    for end in first.cabled("leaf-005"):
        far = first.uncable(end)
        if far[0].startswith("gpu"):
            del first.nodes[far[0]]
    del first.nodes["leaf-005"], first.tiers["leaf-005"]
    grown["leaf-001"].guid += 1
    for name, node in grown.nodes.items():
        if name[:8] >= "gpu-0009" and name.startswith("gpu"):
            node.description = f"a{name}"

    before = names(lab, first, "-f", path, "--node-name-map", path)
    text = path.read_text()
    after = names(lab, grown, "-f", path)

    assert path.read_text().startswith(text)
    assert after.pop("leaf-001") == before.pop("leaf-001") + "-2"
    assert before.items() < after.items()
    assert [after[f"leaf-00{n}"] for n in (4, 5, 6)] == [
        f"leaf-p1-g02-r{rail}" for rail in (1, 2, 3)
    ]
    assert (after["leaf-013"], after["spine-006"]) == ("leaf-p3-g01-r1", "spine-p3-02")
    inode = path.stat().st_ino
    assert generate(lab, grown, "-f", path).stdout == ""
    assert path.stat().st_ino == inode


def test_two_maps_are_merged_and_nothing_is_lost(lab):
    tree = fabric()
    target = lab.write("target.map", '# Mine\n0x1 "a"\n0x2 "b"\n')
    other = lab.write(
        "other.map", '# Theirs\n0x01 "a" # same\n0x2 "B2"\n0x3 c\nx\n0x3,d'
    )
    flags = "-f", target, "--config"
    flags += (lab.write_config({"infiniband": {"nodeNameMap": other}}),)

    warnings = generate(lab, tree, *flags).stderr
    text = target.read_text()

    assert "other.map:3: " in warnings and warnings.count("other.map:5: ") == 1
    assert text.startswith(
        '# Mine\n0x1 "a"\n0x2 "b"\n\n'
        '# Theirs\n# same\n# Also: 0x2 "B2"\n0x3 c\n# Bad line: x\n'
        '0x0000000000000003 "d"\n'
    )
    generate(lab, tree, *flags)
    assert target.read_text() == text


def test_a_file_that_is_no_map_is_not_replaced(lab):
    tree = fabric()
    for text in format_scan(tree), "some: yaml\n":
        path = lab.write("precious", text)
        assert "precious:" in generate(lab, tree, "-f", path, status=2).stderr
        assert path.read_text() == text
    assert "absent" in generate(lab, tree, "-f", "absent/map", status=3).stderr


def test_opensm_and_ibnetdiscover_take_the_map(lab):
    tree = fabric()
    path = odd_map(lab, tree)
    ib = InfiniBand(lab, tree)
    discover = ["ibnetdiscover", "--node-name-map", path]
    assert "failed to parse" in ib.run(discover).stderr

    assert "names.map:7: expected a GUID" in generate(lab, tree, "-f", path).stderr

    text = path.read_text()
    assert "# Row 7, café\n" in text and '"row-7 top"  # by the door\n\n' in text
    for part in "GUID,Name", "a typing error", "rack 4", "to be named", " end":
        assert re.search(f"^#.*{part}", text, re.M)
    assert text.count("é") == 201
    found = names(lab, tree, "-f", path)
    assert path.read_text() == text
    assert (found["leaf-001"], found["core-001"]) == ("row-7 top", "core-002")

    scan = ib.run(discover)
    opensm = ib.opensm(node_name_map_name=path, log_flags="0x43")
    dump = opensm.dir / "opensm-subnet.lst"
    assert "WARNING" not in scan.stderr + opensm.log()
    for name in *found.values(), "gpu-0001 HCA-9":
        assert f'"{name}"' in scan.stdout
        lab.wait_for(lambda: f"{{{name}}}" in dump.read_text(), f"{name} in the dump")


def test_the_plugin_follows_the_map_and_no_label_changes(lab, cluster):
    tree = fabric()
    path = lab.write("names.map", f'0xg "x"\n{tree["leaf-001"].guid:#x} "door"\n')
    site = Site(lab, cluster, tree, tree.hosts)
    opensm = site.opensm(node_name_map_name=path)
    flags = "names", "generate", "--kubeconfig", cluster.operator

    def published(key):
        statuses = cluster.statuses("switchendpoints")
        return {n: statuses[f"ib-{tree[n].guid:016x}"][key] for n in tree.tiers}

    site.expect(published, tree.tiers, "tier")
    site.expect(lambda: len(site.labels()), len(tree.hosts))
    assert "names.map:1: expected a GUID" in opensm.log()
    assert ' "door"\n' in lab.cli(*flags).stdout  # Though it was not given the map.
    groups, nodes = site.groups(), cluster.watch("nodes")

    wanted = names(lab, tree, "--node-name-map", path)
    lab.cli(*flags, "-f", path)
    site.expect(published, wanted, "name")

    lines = path.read_text().replace('"door"', '"window"').splitlines(True)
    path.write_text("".join([*lines[:2], "0x 5\n", *lines[2:]]))
    site.expect(published, {**wanted, "leaf-001": "window"}, "name")
    site.expect(lambda: site.nics("gpu-0001")[0], "ib0 mlx5_0 up window")
    assert "names.map:3: expected a GUID" in opensm.log()
    assert (site.groups(), nodes.names()) == (groups, set())


def test_import_and_the_listings_skip_a_bad_line(lab, cluster):
    tree = fabric()
    scan = lab.write("scan.txt", format_scan(tree))
    flags = (
        "--node-name-map",
        odd_map(lab, tree),
        "--kubeconfig",
        cluster.identity("opensm"),
    )

    for command in ["import", scan], ["switches", "row-7 top", "--from", scan]:
        assert lab.cli(*command, *flags).stderr.count("names.map:7: expected") == 1
    assert "row-7 top" in lab.cli("switches", *flags).stdout
