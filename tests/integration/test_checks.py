"""The checks of NICs, from a switch's frame to the doctor and the FabricNode."""

import re
import signal
import struct

import pytest
from roce import Site, switch_frame

from unifabric_lab import read_pcap
from unifabric_lab.frames import tlv

CONNECTX_5 = "0x1017"
PFC_TLV = bytes.fromhex("fe060080c20b")


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


def frame_size(size):
    return tlv(127, bytes.fromhex("00120f04") + struct.pack(">H", size))


def bonded(site, *frames):
    """Return a host with jumbo frames, whose bond's members hear these.

    With it comes a function that stops the first frame.
    """
    host = site.host("store-1", lldpd=False)
    members = [host.roce(f"ens{n}") for n in (1, 2)]
    for nic in members:
        nic.plug()
    stops = [nic.announce(frame) for nic, frame in zip(members, frames)]
    host.bond("bond0", members, address="10.9.0.1/24")
    names = "ens1", "ens2", "bond0"
    host.namespace.ip(*(f"link set dev {name} mtu 9000" for name in names))
    host.lldpd.start()
    site.expect(lambda: len(host.lldpd.neighbors()), 2)
    return host, stops[0]


def doctor(host, cluster, status):
    config = host.write_config(cluster, {"kubernetes": None})
    argv = host.lab.product.cli, "doctor", "--config", config, "-o", "json"
    result = host.namespace.run(argv, product=True, status=status)
    return {(f["check"], f["subject"]): f for f in result.json()["findings"]}


def test_the_doctor_reads_what_a_switch_announces(site, cluster, corpus):
    captured = read_pcap(corpus / "lldp-pcap/dcb-pfc.pcap")[0]
    dcbx = re.search(PFC_TLV + b"..", captured, re.DOTALL)[0]
    host, _ = bonded(
        site,
        switch_frame(1, description="Arista Networks EOS", extra=[frame_size(1522)]),
        switch_frame(2, extra=[frame_size(9216), dcbx]),
    )
    host.sysfs.add_gpu()
    host.sysfs.write(host["ens1"].pci, {"device": CONNECTX_5})
    found = doctor(host, cluster, status=1)

    assert [key for key in found if found[key]["severity"] != "info"] == [
        ("mtu", "ens1")
    ]
    assert "ip link set dev bond0 mtu 1500" in found["mtu", "ens1"]["remedy"]
    pfc = found["pfc", "ens1, ens2"]
    assert pfc["unknown"]
    assert "ens2: the switch's PFC priorities are 2 4 5" in pfc["evidence"]
    assert "(PHB)" in found["gpu-distance", "mlx5_bond_0:1"]["message"]
    answer = found["adaptive-routing", "ens1"]["message"]
    assert "not supported: the ConnectX-5" in answer and "Arista" in answer


def test_a_finding_is_published_until_it_is_seen_to_be_mended(site, cluster):
    host, unplug = bonded(
        site,
        switch_frame(1, "Ethernet0", extra=[frame_size(1522)]),
        switch_frame(1, "Ethernet4", extra=[frame_size(9216)]),
    )
    host.start_hook(cluster, {"inStorageNode": True})
    faults = {("mtu", "ens1"), ("bond-switch", "bond0")}
    site.expect(site.findings, faults, host)

    # The third finding shows that the checks have run without lldpd.
    host.lldpd.stop()
    host.sysfs.remove_gid("mlx5_bond_0", "10.9.0.1")
    host.hook.signal(signal.SIGHUP)
    site.expect(site.findings, {*faults, ("roce-gid", "bond0")}, host)

    host.sysfs.add_gid("mlx5_bond_0", "10.9.0.1", "bond0")
    unplug()
    host["ens1"].announce(switch_frame(2, extra=[frame_size(9216)]))
    host.lldpd.start()
    site.expect(site.findings, set(), host)
