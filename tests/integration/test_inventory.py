"""devices, ports, cables, pkeys and vports."""

import csv

import yaml
from roce import Site, switch_frame
from unifabric_lab import FatTree, InfiniBand, guid_text
from unifabric_lab.firmware import Firmware
from unifabric_lab.opensm import endpoint_of

LEAF, NIC, MUTE = "leaf-001", "gpu-0001 mlx5_0", "gpu-0002 mlx5_0"
ALIAS = 0x0014050000000A01


def reader(lab, *flags):
    def rows(columns, *args):
        table = lab.cli(*args, *flags, "-o", "csv").stdout.splitlines()
        names = columns.split()
        return [" ".join(row[name] for name in names) for row in csv.DictReader(table)]

    return rows


def fitted_subnet(lab):
    """An earlier OpenSM gives the nodes the LIDs that the stand-in goes by."""
    ib = InfiniBand(lab, FatTree(hosts=4, rails=1, hosts_per_leaf=2))
    firmware = Firmware(ib)
    opensm = ib.opensm()
    firmware.install(NIC, "20.39.1002", "MT_0000000223")
    firmware.fit_cables(NIC, "MFS1S00-H010V", "HOST", meters=10)
    firmware.install("leaf-002", "27.2010.0118", "MT_0000000063")
    firmware.silence(MUTE)
    return ib, firmware, opensm


def expect_firmware(lab, rows):
    lab.expect(
        lambda: rows(
            "DEVICE FIRMWARE PSID UNREAD", "devices", "leaf-002", "gpu-000[1-3]"
        ),
        [
            "leaf-002 27.2010.0118 MT_0000000063 ",
            "gpu-0001 20.39.1002 MT_0000000223 ",
            "gpu-0002 unknown unknown silent",
            "gpu-0003 unknown unknown unsupported",
        ],
    )
    assert rows("DEVICE-B TYPE LENGTH SERIAL", "cables", "gpu-0001,gpu-0002") == [
        "gpu-0001 active-optical 10m HOST00",
        "gpu-0002 unknown unknown unknown",
    ]


def test_the_plugin_reads_when_asked_and_knows_partitions(lab, cluster):
    ib, firmware, first = fitted_subnet(lab)
    first.stop()
    one, two = (ib.topology[name].port_guid() for name in (NIC, MUTE))
    partitions = lab.write(
        "partitions.conf",
        f"Default=0x7fff: ALL, SELF=full;\nblue=0x12: {one:#x}=full, {two:#x};\n",
    )
    lid = ib.simulator.lids(ib.topology[NIC])[0]
    guids = " ".join(f"guid{i}={g:#x}" for i, g in enumerate([one, ALIAS, *[0] * 6]))
    aliases = lab.write(
        "sa.dump",
        f"GUIDInfo Record: base_guid={one:#x} lid={lid:#x} block_num=0x0 {guids}\n",
    )
    opensm = ib.opensm(cluster, partition_config_file=partitions, sa_db_file=aliases)
    lab.wait_for(lambda: cluster.statuses("fabrics")["ib0"]["endpoint"], "an endpoint")
    lab.wait_for(lambda: len(cluster.names("scaleoutleafgroups")) == 2, "groups")
    assert firmware.vendor_gets(NIC) == 0
    flags = "--kubeconfig", cluster.operator
    rows = reader(lab, *flags)

    expect_firmware(lab, rows)
    assert firmware.sets() == 0
    assert rows("PKEY NAME FULL LIMITED HOSTS", "pkeys") == [
        "0x0012 blue 1 1 gpu-[0001-0002]",
        "0x7fff Default 0 4 gpu-[0001-0004]",
    ]
    members = "pkeys", "--members", "--where", "name=blue"
    assert rows("DEVICE MEMBERSHIP", *members) == ["gpu-0001 full", "gpu-0002 limited"]
    assert rows("DEVICE PORT ALIAS-GUID GUID", "vports", hex(ALIAS)) == [
        f"gpu-0001 mlx5_0 {guid_text(ALIAS)} {guid_text(one)}"
    ]
    [port] = lab.cli("ports", "--where", f"lid={lid}", "-o", "json", *flags).json()[
        "ports"
    ]
    assert (port["device"], port["peer"]["device"]) == ("gpu-0001", LEAF)
    assert port["module"]["lengthCentimeters"] == 1000

    status, error = opensm.endpoint.ask("inventory?after=x")
    assert status == 400 and "GUID" in error

    # A snapshot holds it all.
    saved = lab.write("snapshot.json", lab.cli("snapshot", *flags).stdout)
    opensm.kill()
    expect_firmware(lab, reader(lab, "--from", saved))
    assert reader(lab, "--from", saved)("DEVICE", "vports") == ["gpu-0001"]

    result = lab.cli("devices", "gpu-0001", "-o", "json", *flags)
    assert result.json()["devices"][0]["firmware"] == "unknown"
    assert "of fabric ib0 are not known" in result.stderr
    lab.cli("pkeys", *flags, status=3)


def test_an_import_follows_firmware_and_cables(lab, cluster):
    ib, firmware, _ = fitted_subnet(lab)
    config = ib.write_config(cluster, {"metrics": {"cableInterval": "1s"}})
    firmware.fit_cables("leaf-002", "MMA1T00-HS", "LEAF", meters=3)
    ib.spawn_cli("import", "--scan", "--watch", "--config", config)
    scan = lab.write("scan.txt", ib.run(["ibnetdiscover"]).stdout)
    flags = "--from", scan, "--endpoint", endpoint_of(config).url
    rows = reader(lab, *flags)

    expect_firmware(lab, rows)
    assert rows("SERIAL", "cables", "gpu-0003") == ["LEAF63"]
    firmware.install(NIC, "20.40.1000", "MT_0000000223")
    firmware.fit_cables("leaf-002", "MMA1T00-HS", "NEW", meters=3)
    lab.expect(
        lambda: rows("DEVICE FIRMWARE", "devices", "--where", "firmware!=unknown"),
        ["leaf-002 27.2010.0118", "gpu-0001 20.40.1000"],
    )
    lab.expect(lambda: rows("SERIAL", "cables", "gpu-0003"), ["NEW63"])
    assert "only the OpenSM plugin" in lab.cli("pkeys", *flags).stderr


def test_a_hook_reports_firmware_once_the_crd_has_room(lab, cluster):
    crd = yaml.safe_load((lab.product.crds / "fabricnodes.yaml").read_text())
    status = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"][
        "status"
    ]
    for field in "model", "firmware", "psid", "modules":
        del status["properties"]["adapters"]["items"]["properties"][field]
    cluster.install_crds(lab.write("old.yaml", yaml.safe_dump(crd)))

    site = Site(lab, cluster)
    host = site.node("a")
    host.roce("ens1").plug()
    host.sysfs.write(host.sysfs.rdma("mlx5_0"), {"board_id": "MT_0000000359"})
    site.start()
    host["ens1"].announce(switch_frame(1))
    lab.expect(lambda: set(cluster.label_values()), {"a"})
    host.hook.wait_for_log("CRD is older")
    rows = reader(lab, "--kubeconfig", cluster.operator)
    assert rows("DEVICE FIRMWARE", "devices") == ["leaf-1 unknown", "a unknown"]

    cluster.install_crds()
    host.hook.stop()
    site.start_hooks()
    lab.expect(
        lambda: rows("FABRIC ADAPTER MODEL FIRMWARE PSID", "devices", "a"),
        ["ethernet mlx5_0 ConnectX-6 20.39.1002 MT_0000000359"],
    )
    assert rows("DEVICE PORT PEER", "ports") == ["leaf-1 Ethernet0 a", "a ens1 leaf-1"]


def test_real_scans(lab, corpus):
    scan = corpus / "ibnetdiscover/ndr-rail-bringup.txt"
    rows = reader(lab, "--from", scan)
    [fabric] = lab.cli("fabrics", "--from", scan, "-o", "json").json()["items"]
    counts = fabric["status"]["counts"]
    assert len(rows("ID", "devices")) == counts["switches"] + counts["adapters"]
    assert set(rows("MODEL FIRMWARE", "devices", "--where", "kind=switch")) == {
        "Quantum-2 unknown"
    }
    assert len(rows("FABRIC", "cables")) == counts["links"]
    lids = rows("LID", "ports")
    assert len(lids) == 2 * counts["links"] and all(lids)

    ddr = reader(lab, "--from", corpus / "ibnetdiscover-ports/qdr-director.txt")
    assert ddr("SPEED", "ports", "--where", "speed!=QDR") == ["DDR", "DDR"]

    for words, message in [
        (["nobody"], "there is no device 'nobody'"),
        (["gpu[1-"], "gpu[1-"),
        (["--fabric", "ib9"], "choose ib0, ethernet"),
        (["--where", "colour=red"], "there is no column 'colour'"),
    ]:
        assert message in lab.cli("devices", "--from", scan, *words, status=2).stderr
