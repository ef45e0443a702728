"""The description of an InfiniBand subnet: its nodes and cables."""

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .errors import LabError

# A node's name, to leave the choice of port open, or its name and a port number.
Where = str | tuple[str, int]
End = tuple[str, int]

FACTORY_SWITCH = "Quantum Mellanox Technologies"
FACTORY_ADAPTER = "MT4123 ConnectX6   Mellanox Technologies"

# ibsim gives a port its node's GUID plus its number, so nodes are spaced apart.
GUID_STEP = 0x10
GUID_PREFIX = 0x0002C9 << 40


class Kind(enum.Enum):
    """The values are the words that ibnetdiscover prints."""

    ADAPTER = "Ca"
    SWITCH = "Switch"
    ROUTER = "Rt"


@dataclass
class Node:
    name: str  # the lab's handle; the fabric knows only the description
    kind: Kind
    guid: int
    description: str
    ports: int
    system_guid: int | None = None

    @property
    def id(self) -> str:
        """Its ID in ibnetdiscover's output and in ibsim."""
        letter = {Kind.ADAPTER: "H", Kind.SWITCH: "S", Kind.ROUTER: "R"}[self.kind]
        return f"{letter}-{self.guid:016x}"

    def port_guid(self, port: int = 1) -> int:
        return self.guid if self.kind is Kind.SWITCH else self.guid + port


def guid_text(guid: int) -> str:
    """Spell a GUID as Unifabric's resources do."""
    return f"0x{guid:016x}"


class Topology:
    """Nodes by name, and cables. A node with no cable is a spare.

    Topologies with different values of 'subnet' are given different GUIDs.
    """

    def __init__(self, subnet: int = 0, speed: str = "HDR") -> None:
        self.subnet = subnet
        self.speed = speed
        self.nodes: dict[str, Node] = {}
        self.peers: dict[End, End] = {}  # each cable, from both ends

    def __getitem__(self, name: str) -> Node:
        if name not in self.nodes:
            raise LabError(f"the subnet has no node named {name!r}")
        return self.nodes[name]

    def of_kind(self, kind: Kind) -> list[Node]:
        return [node for node in self.nodes.values() if node.kind is kind]

    def add(self, node: Node) -> Node:
        if self.nodes.setdefault(node.name, node) is not node:
            raise LabError(f"two nodes are named {node.name!r}")
        return node

    def make_guid(self, series: int, index: int) -> int:
        return GUID_PREFIX | series << 32 | self.subnet << 24 | index * GUID_STEP

    def switch(
        self,
        name: str,
        description: str | None = None,
        guid: int | None = None,
        ports: int = 36,
    ) -> Node:
        """Add a switch. Its description is its name, unless given."""
        guid = guid or self.make_guid(0x10, len(self.nodes) + 1)
        return self.add(Node(name, Kind.SWITCH, guid, description or name, ports))

    def adapter(
        self,
        name: str,
        description: str | None = None,
        guid: int | None = None,
        ports: int = 1,
    ) -> Node:
        """Add an adapter. Its description is its name, unless given."""
        guid = guid or self.make_guid(0x00, len(self.nodes) + 1)
        return self.add(Node(name, Kind.ADAPTER, guid, description or name, ports))

    def host(
        self, name: str, leaves: Sequence[Where], first_device: int = 0
    ) -> list[Node]:
        """Add adapters "NAME mlx5_0", "NAME mlx5_1"..., one cabled to each leaf."""
        adapters = []
        for device, leaf in enumerate(leaves, first_device):
            adapters.append(self.adapter(f"{name} mlx5_{device}"))
            self.cable(adapters[-1].name, leaf)
        return adapters

    def cable(self, a: Where, b: Where) -> tuple[End, End]:
        """Join two ports. A bare name means the node's first free port."""
        near = self._free_end(a)
        far = self._free_end(b, besides=near)
        self.peers[near], self.peers[far] = far, near
        return near, far

    def uncable(self, end: End) -> End:
        """Remove the cable at 'end', and return where it led."""
        far = self.peers.pop(end)
        del self.peers[far]
        return far

    def ends(self, name: str) -> Iterator[End]:
        """Yield the ports of a node."""
        return ((name, port) for port in range(1, self[name].ports + 1))

    def cabled(self, name: str) -> list[End]:
        return [end for end in self.ends(name) if end in self.peers]

    def _free_end(self, where: Where, besides: End | None = None) -> End:
        name, wanted = (where, None) if isinstance(where, str) else where
        for end in self.ends(name):
            if wanted in (None, end[1]) and end not in self.peers and end != besides:
                return end
        raise LabError(f"no free port at {where!r}")
