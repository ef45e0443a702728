"""What one hook makes of its host's interfaces and neighbours."""

import json
import signal

import pytest
from roce import Site, switch_frame

from unifabric_lab import Topology, group_name, guid_text, lldp_frame, read_pcap
from unifabric_lab.frames import BRIDGE, ROUTER, tlv


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


@pytest.fixture
def host(site):
    return site.node("gpu-01")


def cabled(host, name, *frames, **options):
    """Add a RoCE NIC that keeps hearing these frames."""
    nic = host.roce(name, **options)
    nic.plug()
    nic.announce(*frames)
    return nic


def roles(site, host):
    return list(site.nics(host)), list(site.nics(host, "storageNics"))


def test_filters(site, host):
    for number, name in enumerate(["ens1", "ens2", "ens3"], 1):
        cabled(host, name, switch_frame(number), address=f"172.{15 + number}.0.1/24")
    host.nic("eno1").plug()
    site.start()
    site.expect(lambda: roles(site, host), (["ens1", "ens2", "ens3"], []))

    for gpu, storage, expected in [
        ("", "cidr=172.18.0.0/16", (["ens1", "ens2"], ["ens3"])),
        ("interface=en*,!ens2", "", (["ens1", "ens3"], [])),
        ("interface=ens1,ens2", "device=mlx5_1", (["ens1"], ["ens2"])),
    ]:
        site.configure(host, gpuRdmaNicFilter=gpu, storageRdmaNicFilter=storage)
        host.hook.signal(signal.SIGHUP)
        site.expect(lambda: roles(site, host), expected)

    # With no signal, the change is found all the same.
    own = {"kubeconfig": site.cluster.identity("hook", host.name)}
    host.write_config(site.cluster, {"inStorageNode": True, "kubernetes": own})
    site.expect(lambda: roles(site, host)[0], [])


def test_bonds_vlans_and_virtual_functions(site, host):
    uplink = cabled(host, "ens1", switch_frame(1))
    host.vf("ens1v0", uplink, representor="ens1r0", address="10.9.0.1/24")
    lag = [cabled(host, f"ens{n}", switch_frame(n)) for n in (2, 3)]
    plain = [cabled(host, f"ens{n}", switch_frame(n)) for n in (4, 5)]
    bond = host.bond("bond0", lag)
    host.bond("bond1", plain, offload=False, address="10.1.0.1/24")
    site.start(storageRdmaNicFilter="cidr=172.16.0.0/16")
    site.expect(lambda: roles(site, host), ([f"ens{n}" for n in range(1, 6)], []))

    host.vlan("bond0.7", bond, address="172.16.0.1/24")
    site.expect(lambda: roles(site, host), (["ens1", "ens4", "ens5"], ["ens2", "ens3"]))

    def summary():
        nics = {**site.nics(host), **site.nics(host, "storageNics")}.values()
        return sorted(
            (n["lldpNeighbor"]["hostname"], n["rdmaDevice"], n.get("bond"), n["ipv4"])
            for n in nics
        )

    site.expect(
        summary,
        [
            ("leaf-1", "mlx5_0", None, ""),
            ("leaf-2", "mlx5_bond_0", "bond0", "172.16.0.1/24"),
            ("leaf-3", "mlx5_bond_0", "bond0", "172.16.0.1/24"),
            ("leaf-4", plain[0].device, "bond1", "10.1.0.1/24"),
            ("leaf-5", plain[1].device, "bond1", "10.1.0.1/24"),
        ],
    )
    lag[1].pull()
    site.expect(
        lambda: [nic["state"] for nic in site.status(host)["storageNics"]],
        ["up", "down"],
    )


def test_a_host_with_infiniband_alone_needs_no_lldpd(site, host):
    adapter = Topology().adapter("gpu-01 HCA-1")
    host.infiniband("mlx5_3", adapter, ipoib="ib0", address="10.2.0.1/16")
    site.start_hooks()

    expected = {
        "device": "mlx5_3",
        "port": 1,
        "linkLayer": "InfiniBand",
        "guid": guid_text(adapter.port_guid()),
        "nodeGUID": guid_text(adapter.guid),
        "interfaces": ["ib0"],
        "addresses": ["10.2.0.1/16"],
        "model": "MT4123",
        "firmware": "20.39.1002",
    }
    site.expect(lambda: site.status(host)["adapters"], [expected])
    assert roles(site, host) == ([], [])
    site.expect_reason(host, "Stale", "Current")


def test_carrier_without_a_neighbour_is_not_link_down(site, host):
    nic = host.roce("ens1")
    nic.plug()
    site.start()
    site.expect_reason(host, "Ready", "Discovering")

    site.configure(host, timeToWaitSyncLLDPToFabricNode="100ms")
    host.hook.signal(signal.SIGHUP)
    site.expect_reason(host, "Ready", "NoNeighbor")
    assert site.nics(host)["ens1"]["state"] == "up"

    nic.announce(switch_frame(1))
    site.expect_labels({"gpu-01": group_name(["leaf-1"])})
    nic.pull()
    site.expect_reason(host, "Ready", "LinkDown")


def test_a_dead_card_stays_down_until_it_is_forgotten(site, host):
    nics = [cabled(host, f"ens{n}", switch_frame(n)) for n in (1, 2)]
    site.start()
    site.expect_labels({"gpu-01": group_name(["leaf-1", "leaf-2"])})

    host.sysfs.remove_rdma(nics[1].device)
    host.namespace.ip("link delete dev ens2")
    site.expect(lambda: len(site.status(host)["adapters"]), 1)
    site.expect_labels({})
    assert site.nics(host)["ens2"]["state"] == "down"
    assert site.neighbor(nics[1])["hostname"] == "leaf-2"

    forget = {"request": "1", "devices": ["ens2"]}
    site.cluster.patch("fabricnodes", "gpu-01", {"spec": {"forget": forget}})
    site.expect(lambda: list(site.nics(host)), ["ens1"])
    site.expect_reason(host, "Ready", "Healthy")


def test_hostile_text_stays_text(site, host):
    name = b'"},\n- \x1b[2J\xff\xe2\x80\xae$(id)/../' + b"x" * 400
    nic = cabled(host, "ens1", switch_frame(1, "a\r\nb", name=name, description=name))
    # Chassis components, for which liblldpctl has no string, that differ after a NUL.
    header, port, ttl = switch_frame(1)[:14], tlv(2, b"\x05swp1"), tlv(3, b"\0\x78")
    for number in 2, 3:
        chassis = tlv(1, bytes([1, 0xFF, 0, number]))
        frame = header + chassis + port + ttl + tlv(5, b"odd") + tlv(0, b"")
        cabled(host, f"ens{number}", frame)
    site.start()

    site.expect(lambda: list(site.cluster.label_values()), ["gpu-01"])
    clean = ('"}, -  [2J??$(id)/../' + "x" * 400)[:255]
    assert site.neighbor(nic)["hostname"] == clean
    assert site.neighbor(nic)["description"] == clean
    assert site.neighbor(host["ens2"])["switchID"] == "ff0002"
    assert site.neighbor(host["ens3"])["switchID"] == "ff0003"
    assert "\x1b" not in host.hook.log()


def one(value):
    return value[0] if isinstance(value, list) else value


def entries_of(path):
    """Yield the chassis and port of each neighbour in the output of lldpcli."""
    interfaces = one(json.loads(path.read_text())["lldp"])["interface"]
    for entry in interfaces if isinstance(interfaces, list) else [interfaces]:
        if "chassis" in entry:  # json0
            chassis, port = one(entry["chassis"]), one(entry["port"])
            fields = ["name", "descr", "mgmt-ip"]
            chassis = {**chassis, **{key: one(chassis[key])["value"] for key in fields}}
        else:
            (details,) = entry.values()
            chassis, port = details["chassis"], details["port"]
            if "id" not in chassis:
                ((name, chassis),) = chassis.items()
                chassis = {**chassis, "name": name}
        yield chassis, port


def frame_of(chassis, port, chassis_id=None):
    bits = {"Bridge": BRIDGE, "Router": ROUTER}
    enabled = [each["type"] for each in chassis["capability"] if each["enabled"]]
    return lldp_frame(
        chassis_id or one(chassis["id"])["value"],
        one(port["id"])["value"],
        name=chassis.get("name"),
        description=chassis["descr"],
        port_description=port.get("descr"),
        management_ip=one(chassis.get("mgmt-ip")),
        capabilities=sum(bits.get(kind, 0) for kind in enabled),
    )


def test_real_switches_among_other_neighbours_in_either_order(site, host, corpus):
    def entries(name):
        return list(entries_of(corpus / "lldp-json" / name))

    (firmware, *_) = read_pcap(corpus / "lldp-pcap/connectx-firmware.pcap")
    spectrum = entries("spectrum-x-host.json")
    itself = frame_of(*spectrum[-1], chassis_id=host.chassis_id)
    catalysts = read_pcap(corpus / "lldp-pcap/cisco-lldp-and-cdp.pcap")[:2]
    switches = [
        (frame_of(*spectrum[1]), "swp5s4"),
        (frame_of(*entries("sonic-one-interface.json")[0]), "ge-0/0/15.0"),
        (frame_of(*entries("sonic-two-interfaces.json")[1]), "Ethernet26"),
        (frame_of(*entries("cumulus-json0.json")[0]), "Ethernet5"),
        (catalysts[1], "Fa0/13"),
    ]
    expected = {}
    for number, (frame, port) in enumerate(switches):
        expected[cabled(host, f"first{number}", frame, firmware, itself)] = port
        expected[cabled(host, f"last{number}", itself, firmware, frame)] = port
    rivals = cabled(host, "rivals", *catalysts)
    cabled(host, "agents", read_pcap(corpus / "lldp-pcap/dcb-pfc.pcap")[0], itself)
    site.start_lldpd()
    site.expect(lambda: len(host.lldpd.neighbors()), 3 * len(expected) + 2 + 2)
    site.start_hooks()

    site.expect(lambda: {nic: site.neighbor(nic)["port"] for nic in expected}, expected)
    site.expect(
        lambda: site.findings(host),
        {("several-switches", "rivals"), ("nameless-neighbor", "agents")},
    )
    assert site.neighbor(rivals)["hostname"].endswith(".cisco.com")
    assert "switchID" not in site.neighbor(host["agents"])


def test_firmware_does_not_displace_a_silent_switch(site, host):
    nic = cabled(host, "ens1", lldp_frame("02:33:00:00:00:01", "p0", capabilities=None))
    stop = nic.announce(switch_frame(1))
    site.start()
    site.expect_labels({"gpu-01": group_name(["leaf-1"])})

    stop()
    nic.send(switch_frame(1, ttl=0))
    site.expect_reason(host, "Stale", "NeighborSilent")
    assert site.findings(host) == {("nameless-neighbor", "ens1")}
    assert site.neighbor(nic)["hostname"] == "leaf-1"
    assert site.cluster.label_values() == {"gpu-01": group_name(["leaf-1"])}
