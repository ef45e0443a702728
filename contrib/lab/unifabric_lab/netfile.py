"""Topologies in the format that ibnetdiscover prints and ibsim loads."""

import re
from collections.abc import Iterator
from pathlib import Path

from .errors import LabError
from .topology import End, Kind, Node, Topology

VENDOR_ID = 0x2C9
ADAPTER_DEVICE_ID = 0x101B  # ConnectX-6
SWITCH_DEVICE_ID = 0xD2F0  # Quantum

_SYSTEM = re.compile(r"sysimgguid=0x(\w+)")
_NODE = re.compile(r'(Switch|Ca|Rt)\s+(\d+)\s+"(\w-(\w{16}))"\s*#\s*"(.*)"')
_PORT = re.compile(r'\[(\d+)\][^"]*"(\w-\w{16})"\[(\d+)\]')


def read_scan(path: Path) -> Topology:
    """Read plain, -g or ibdiagnet output. Nodes are named by ID, as "S-0002...".

    Node GUIDs, descriptions and cables are kept. Port GUIDs, LIDs and link speeds
    are not.
    """
    topology = Topology()
    node: Node | None = None
    system_guid = None
    for line in path.read_text(errors="replace").splitlines():
        if found := _SYSTEM.match(line):
            system_guid = int(found[1], 16)
        elif found := _NODE.match(line):
            kind, ports, name, guid, description = found.groups()
            node = Node(name, Kind(kind), int(guid, 16), description, int(ports))
            node.system_guid, system_guid = system_guid, None
            topology.add(node)
        elif node and (found := _PORT.match(line)):
            topology.peers[node.name, int(found[1])] = (found[2], int(found[3]))
    if not topology.nodes:
        raise LabError(f"{path}: found no node records")
    return topology


def format_scan(topology: Topology) -> str:
    """Return what ibnetdiscover would print before any LID is assigned."""
    nodes = topology.nodes.values()
    return "".join(f"{line}\n" for node in nodes for line in _record(topology, node))


def _record(topology: Topology, node: Node) -> Iterator[str]:
    if '"' in node.description or not node.description.isprintable():
        raise LabError(f"a file cannot hold {node.description!r}: use describe()")
    is_switch = node.kind is Kind.SWITCH
    word = node.kind.value
    yield f"vendid={VENDOR_ID:#x}"
    yield f"devid={SWITCH_DEVICE_ID if is_switch else ADAPTER_DEVICE_ID:#x}"
    yield f"sysimgguid={node.system_guid or node.guid:#x}"
    yield f"{word.lower()}guid={node.guid:#x}"
    management = " enhanced port 0 lid 0 lmc 0" if is_switch else ""
    yield f'{word}\t{node.ports} "{node.id}"\t\t# "{node.description}"{management}'
    for end in topology.cabled(node.name):
        far = topology.peers[end]
        peer = topology[far[0]]
        own_lid = "" if is_switch else "lid 0 lmc 0 "
        # ibsim takes an equals sign anywhere on a port's line for an option.
        comment = f'{own_lid}"{peer.description.replace("=", " ")}"'
        yield (
            f'{_port(node, end)}\t"{peer.id}"{_port(peer, far)}'
            f"\t\t# {comment} lid 0 4x{topology.speed}"
        )
    yield ""


def _port(node: Node, end: End) -> str:
    guid = "" if node.kind is Kind.SWITCH else f"({node.port_guid(end[1]):x}) "
    return f"[{end[1]}]{guid}"
