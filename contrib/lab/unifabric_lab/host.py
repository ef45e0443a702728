"""A host: its interfaces, its sysfs, its lldpd and its hook."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from .cluster import Cluster
from .endpoint import Endpoint
from .errors import LabError
from .identities import role_of_hook
from .lab import Config, merged
from .lldpd import Lldpd
from .netns import Namespace
from .process import Process
from .relay import Relay
from .switch import Switch
from .sysfs import Sysfs
from .topology import Node
from .wiring import Cable, Wiring

MANAGEMENT_PORT = "mgmt0"
METRICS_PORT = 5025
INTEL = 0x8086


class Interface:
    def __init__(
        self, host: "Host", name: str, mac: str, lower: Sequence["Interface"] = ()
    ) -> None:
        self.host = host
        self.name = name
        self.mac = mac
        self.lower = lower

    @property
    def devices(self) -> set[str]:
        """The RoCE devices that have a GID for each of its addresses."""
        return {device for each in self.lower for device in each.devices}

    def add_address(self, address: str) -> None:
        """Add an IPv4 or IPv6 address, with its prefix length."""
        for device in self.devices:
            self.host.sysfs.add_gid(device, address, self.name)
        at_once = " nodad" if ":" in address else ""
        self.host.namespace.ip(f"address add {address} dev {self.name}{at_once}")

    def remove_address(self, address: str) -> None:
        self.host.namespace.ip(f"address delete {address} dev {self.name}")
        for device in self.devices:
            self.host.sysfs.remove_gid(device, address)

    def set_up(self, up: bool) -> None:
        """Change the administrative state."""
        self.host.namespace.ip(f"link set dev {self.name} {'up' if up else 'down'}")


class Nic(Interface, Cable):
    """An interface on a PCI function, with a cable of its own."""

    def __init__(
        self, host: "Host", name: str, mac: str, pci: Path, device: str | None
    ) -> None:
        self.pci = pci
        self.device = device
        Interface.__init__(self, host, name, mac)
        Cable.__init__(self, host.wiring, host.namespace, name, mac, self._follow)

    @property
    def devices(self) -> set[str]:
        return {self.device} if self.device else set()

    def _follow(self, up: bool) -> None:
        if self.device:
            sharing = [nic for nic in self.host.nics if nic.device == self.device]
            up = up or any(nic.plugged for nic in sharing)
            self.host.sysfs.set_port_state(self.device, up)


class Host:
    """Interfaces are real, and what only hardware has is in 'sysfs'.

    A bond is played by a bridge and a VLAN by a macvlan, since not every kernel
    has the real ones. Both pass carrier upwards, and sysfs calls them what they
    stand for. host["ens1"] is an interface.
    """

    hook: Process

    def __init__(self, wiring: Wiring, name: str) -> None:
        self.name = name
        self.wiring = wiring
        self.lab = wiring.lab
        self.namespace = Namespace(self.lab)
        self.endpoint = Endpoint(METRICS_PORT, self.namespace)
        self.sysfs = Sysfs(self.lab.mkdir("sys"))
        self.root = self.lab.mkdir("root")  # Where its hook looks for Ceph
        self.interfaces: dict[str, Interface] = {}
        self._relayed: set[int] = set()

        self.namespace.sysctl("net.ipv4.ip_forward", 0)
        self.namespace.ip("link set dev lo up")
        self.chassis_id = self.nic(MANAGEMENT_PORT).mac
        self.lldpd = Lldpd(self.lab, self.namespace, name, ["-C", MANAGEMENT_PORT])

    def __getitem__(self, name: str) -> Interface:
        if name not in self.interfaces:
            raise LabError(f"{self.name} has no interface {name}")
        return self.interfaces[name]

    @property
    def nics(self) -> list[Nic]:
        return [each for each in self.interfaces.values() if isinstance(each, Nic)]

    # Hardware

    def roce(
        self,
        name: str,
        switch: Switch | None = None,
        port: str | None = None,
        *,
        address: str | None = None,
        device: str | None = None,
    ) -> Nic:
        """Add a RoCE NIC, cabled to 'switch' if one is given."""
        pci = self.sysfs.add_pci_function()
        nic = self._add_nic(name, pci, device or self._free_device("mlx5_"), address)
        if switch:
            nic.plug(switch, port)
        return nic

    def nic(
        self,
        name: str,
        switch: Switch | None = None,
        port: str | None = None,
        *,
        address: str | None = None,
    ) -> Nic:
        """Add a NIC that has no RDMA."""
        nic = self._add_nic(name, self.sysfs.add_pci_function(INTEL), None, address)
        if switch:
            nic.plug(switch, port)
        return nic

    def vf(
        self,
        name: str,
        physical: Nic,
        *,
        address: str | None = None,
        representor: str | None = None,
    ) -> Nic:
        """Add a virtual function, which has an RDMA device of its own.

        With 'representor' the NIC is in switchdev mode, and the host hears its
        own LLDP frames across the pair.
        """
        pci, number = self.sysfs.add_virtual_function(physical.pci)
        nic = self._add_nic(name, pci, self._free_device("mlx5_"), address)
        if representor:
            net = self.sysfs.add_net(representor, self.wiring.next_mac(), physical.pci)
            self.sysfs.write(net, {"phys_port_name": f"pf0vf{number}"})
            self.sysfs.write(self.sysfs.net(physical.name), {"phys_port_name": "p0"})
        nic.plug(self if representor else None, representor)
        return nic

    def bond(
        self,
        name: str,
        members: Sequence[Nic],
        *,
        address: str | None = None,
        offload: bool = True,
    ) -> Interface:
        """Bond NICs. With 'offload' one mlx5_bond_N replaces their RDMA devices."""
        first = members[0]
        self.sysfs.add_bond(name, first.mac, [nic.name for nic in members])
        if offload and first.device:
            device = self._free_device("mlx5_bond_")
            for nic in members:
                if nic.device:
                    self.sysfs.remove_rdma(nic.device)
                nic.device = device
            self.sysfs.add_roce(device, first.pci, first.mac, name)
            self.sysfs.set_port_state(device, any(nic.plugged for nic in members))
        self.namespace.ip(
            f"link add name {name} address {first.mac} up type bridge",
            *(f"link set dev {nic.name} master {name}" for nic in members),
        )
        return self._register(Interface(self, name, first.mac, members), address)

    def vlan(
        self, name: str, parent: Interface, *, address: str | None = None
    ) -> Interface:
        self.sysfs.add_vlan(name, parent.mac, parent.name)
        self.namespace.ip(f"link add link {parent.name} name {name} up type macvlan")
        return self._register(Interface(self, name, parent.mac, [parent]), address)

    def infiniband(
        self,
        device: str,
        adapter: Node,
        *,
        ipoib: str | None = None,
        address: str | None = None,
    ) -> None:
        """Make an adapter of a Topology this host's, with an IPoIB interface or not."""
        self.sysfs.add_infiniband(device, adapter.guid, adapter.port_guid(), ipoib)
        if ipoib:
            mac = self.wiring.next_mac()
            Cable(self.wiring, self.namespace, ipoib, mac).plug()
            self._register(Interface(self, ipoib, mac), address)

    def next_port(self) -> str:
        return _first_free("eth", lambda name: self.sysfs.net(name).exists())

    # Programs

    def wait_for_neighbors(self) -> None:
        """Wait until lldpd has heard every switch that is cabled and speaks."""
        expected = {
            (nic.name, nic.peer.chassis_id, nic.port)
            for nic in self.nics
            if nic.plugged and isinstance(nic.peer, Switch) and nic.peer.lldpd.running
        }

        def heard() -> bool:
            neighbors = self.lldpd.neighbors()
            return expected <= {(n.interface, n.chassis_id, n.port) for n in neighbors}

        self.lab.wait_for(heard, f"{self.name} to hear its switches")

    def reach(self, port: int) -> None:
        """Let the host connect to a port of the lab's loopback address."""
        if port not in self._relayed:
            self._relayed.add(port)
            self.lab.defer(Relay(self.namespace, port).close)

    def base_config(self, cluster: Cluster, config: Config | None = None) -> Config:
        """Return what the hook needs beside 'config', which decides its identity."""
        config = config or {}
        name = config.get("nodeName") or self.name
        return {
            "nodeName": self.name,
            "sysfsRoot": self.sysfs.root,
            "ceph": {"hostRoot": self.root},
            "kubernetes": {"kubeconfig": cluster.identity(role_of_hook(config), name)},
            "metrics": {"port": METRICS_PORT},
            "rdmaNeighbor": {"lldpd": {"socket": self.lldpd.socket}},
        }

    def write_config(self, cluster: Cluster, config: Config | None = None) -> Path:
        """Write or replace this host's unifabric.yaml."""
        base = self.base_config(cluster, config)
        name = f"{self.name}{self.sysfs.root.suffix}.yaml"
        return self.lab.write_config(merged(base, config or {}), name)

    def start_hook(self, cluster: Cluster, config: Config | None = None) -> Process:
        """Start the hook, with settings to add in 'config'. It becomes 'hook'."""
        self.reach(cluster.port)
        path = self.write_config(cluster, config)
        self.hook = self.namespace.spawn(
            f"hook-{self.name}", [self.lab.product.hook, "--config", path], product=True
        )
        return self.hook

    def _free_device(self, prefix: str) -> str:
        return _first_free(prefix, lambda name: self.sysfs.rdma(name).exists())

    def _add_nic(
        self, name: str, pci: Path, device: str | None, address: str | None
    ) -> Nic:
        mac = self.wiring.next_mac()
        self.sysfs.write(self.sysfs.add_net(name, mac, pci), {"speed": 200_000})
        if device:
            self.sysfs.add_roce(device, pci, mac, name)
        nic = Nic(self, name, mac, pci, device)
        self._register(nic, address)
        return nic

    def _register(self, interface: Interface, address: str | None) -> Interface:
        self.interfaces[interface.name] = interface
        if address:
            interface.add_address(address)
        return interface


def _first_free(prefix: str, taken: Callable[[str], bool]) -> str:
    names = (f"{prefix}{number}" for number in itertools.count())
    return next(itertools.filterfalse(taken, names))
