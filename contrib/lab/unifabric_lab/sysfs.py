"""A sysfs tree with the RDMA hardware that the machine lacks."""

import ipaddress
import itertools
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

ARPHRD_ETHER = 1
ARPHRD_INFINIBAND = 32
LINK_LOCAL = 0xFE80 << 112
IPV4_MAPPED = 0xFFFF << 32
NVIDIA = 0x10DE
NETWORK_CLASS, GPU_CLASS = 0x020000, 0x030200


def _groups(value: int, bits: int) -> str:
    """Spell a GUID or GID as the kernel does."""
    return value.to_bytes(bits // 8, "big").hex(":", 2)


def _gid(address: str) -> int:
    ip = ipaddress.ip_interface(address).ip
    return int(ip) | (IPV4_MAPPED if ip.version == 4 else 0)


def eui64(mac: str) -> int:
    """Return the GUID that a RoCE adapter derives from its MAC address."""
    octets = bytes.fromhex(mac.replace(":", ""))
    return int.from_bytes(octets[:3] + b"\xff\xfe" + octets[3:], "big") ^ 2 << 56


class Sysfs:
    """Laid out as by the kernel: objects in devices/, and links to them in class/."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._buses = 0
        for name in "class/net", "class/infiniband":
            (root / name).mkdir(parents=True)

    def net(self, name: str) -> Path:
        return (self.root / "class/net" / name).resolve()

    def rdma(self, name: str) -> Path:
        return (self.root / "class/infiniband" / name).resolve()

    def write(self, directory: Path, attributes: Mapping[str, object]) -> None:
        """Set attributes, so that no reader sees one half written."""
        draft = self.root / ".draft"
        for name, value in attributes.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(f"{value}\n")
            draft.replace(directory / name)

    def link(self, path: Path, target: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(os.path.relpath(target, path.parent))

    def add_pci_function(
        self, vendor: int = 0x15B3, kind: int = NETWORK_CLASS, cpu: int = 0
    ) -> Path:
        self._buses += 1
        root = self.root / f"devices/pci0000:{cpu * 0x80:02x}"
        pci = root / f"0000:{self._buses:02x}:00.0"
        attributes = {
            "vendor": f"{vendor:#06x}",
            "class": f"{kind:#08x}",
            "numa_node": cpu,
        }
        self.write(pci, attributes)
        self.link(self.root / "bus/pci/devices" / pci.name, pci)
        return pci

    def add_gpu(self, cpu: int = 0) -> Path:
        return self.add_pci_function(NVIDIA, GPU_CLASS, cpu)

    def add_virtual_function(self, physical: Path) -> tuple[Path, int]:
        """Return a new VF of a PCI function, and its number."""
        number = len(list(physical.glob("virtfn*")))
        pci = self.add_pci_function()
        self.link(pci / "physfn", physical)
        self.link(physical / f"virtfn{number}", pci)
        self.write(physical, {"sriov_numvfs": number + 1})
        return pci, number

    def add_net(
        self, name: str, address: str, pci: Path | None, kind: int = ARPHRD_ETHER
    ) -> Path:
        """Add an interface. One with no PCI function is virtual."""
        net = (pci or self.root / "devices/virtual") / "net" / name
        self.write(net, {"address": address, "type": kind, "dev_port": 0})
        if pci:
            self.link(net / "device", pci)
        self.link(self.root / "class/net" / name, net)
        return net

    def stack(self, upper: str, lower: str) -> None:
        self.link(self.net(upper) / f"lower_{lower}", self.net(lower))
        self.link(self.net(lower) / f"upper_{upper}", self.net(upper))

    def add_bond(self, name: str, address: str, members: Sequence[str]) -> None:
        bond = self.add_net(name, address, None)
        self.write(
            bond,
            {
                "uevent": f"DEVTYPE=bond\nINTERFACE={name}",
                "bonding/mode": "802.3ad 4",
                "bonding/slaves": " ".join(members),
            },
        )
        for member in members:
            net = self.net(member)
            own = (net / "address").read_text().strip()
            self.write(net, {"address": address, "bonding_slave/perm_hwaddr": own})
            self.link(net / "master", bond)
            self.stack(name, member)

    def add_vlan(self, name: str, address: str, parent: str) -> None:
        vlan = self.add_net(name, address, None)
        self.write(vlan, {"uevent": f"DEVTYPE=vlan\nINTERFACE={name}"})
        self.stack(name, parent)

    def add_roce(self, name: str, pci: Path, mac: str, netdev: str) -> None:
        """Add a RoCE device whose first GID belongs to the interface 'netdev'."""
        port = self._add_rdma(name, pci, eui64(mac), eui64(mac), "Ethernet")
        self.write(port, {"gid_attrs/ndevs/0": netdev, "gid_attrs/types/0": "RoCE v2"})

    def add_gid(self, device: str, address: str, netdev: str) -> None:
        """Give an address the first free slots, for RoCE v1 and v2, as mlx5 does."""
        port = self.rdma(device) / "ports/1"
        for kind in "IB/RoCE v1", "RoCE v2":
            gids = self._gids(device)
            slot = next(n for n in itertools.count() if not gids.get(n))
            self.write(
                port,
                {
                    f"gid_attrs/ndevs/{slot}": netdev,
                    f"gid_attrs/types/{slot}": kind,
                    f"gids/{slot}": _groups(_gid(address), 128),
                },
            )

    def remove_gid(self, device: str, address: str) -> None:
        for slot, gid in self._gids(device).items():
            if gid == _gid(address):
                unused = {f"ports/1/gids/{slot}": _groups(0, 128)}
                self.write(self.rdma(device), unused)

    def _gids(self, device: str) -> dict[int, int]:
        return {
            int(slot.name): int(slot.read_text().replace(":", ""), 16)
            for slot in self.rdma(device).glob("ports/1/gids/*")
        }

    def add_infiniband(
        self, name: str, guid: int, port_guid: int, ipoib: str | None
    ) -> None:
        pci = self.add_pci_function()
        self._add_rdma(name, pci, guid, port_guid, "InfiniBand")
        self.set_port_state(name, True)
        if ipoib:
            gid = ipaddress.IPv6Address(LINK_LOCAL | port_guid).packed
            self.add_net(ipoib, (bytes(4) + gid).hex(":"), pci, ARPHRD_INFINIBAND)

    def remove_rdma(self, name: str) -> None:
        device = self.rdma(name)
        (self.root / "class/infiniband" / name).unlink()
        shutil.rmtree(device.parent)

    def set_counters(
        self, device: str, values: Mapping[str, object], folder: str = "counters"
    ) -> None:
        """Set files of an RDMA port's counters, or of its hw_counters."""
        self.write(self.rdma(device) / "ports/1" / folder, values)

    def set_port_state(self, name: str, up: bool) -> None:
        state, physical = (
            ("4: ACTIVE", "5: LinkUp") if up else ("1: DOWN", "3: Disabled")
        )
        self.write(
            self.rdma(name) / "ports/1", {"state": state, "phys_state": physical}
        )

    def _add_rdma(
        self, name: str, pci: Path, guid: int, port_guid: int, link_layer: str
    ) -> Path:
        device = pci / "infiniband" / name
        self.write(
            device,
            {
                "node_type": "1: CA",
                "node_guid": _groups(guid, 64),
                "sys_image_guid": _groups(guid, 64),
                "hca_type": "MT4123",
                "fw_ver": "20.39.1002",
                "ports/1/link_layer": link_layer,
                "ports/1/rate": "200 Gb/sec (4X HDR)",
                "ports/1/state": "1: DOWN",
                "ports/1/phys_state": "3: Disabled",
                "ports/1/gids/0": _groups(LINK_LOCAL | port_guid, 128),
            },
        )
        self.link(device / "device", pci)
        self.link(self.root / "class/infiniband" / name, device)
        return device / "ports/1"
