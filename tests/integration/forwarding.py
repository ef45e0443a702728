"""Reads the simulated switches' own tables, and walks them along the lab's cables."""

import itertools
import re

from unifabric_lab.topology import Kind


def dump(ib, *flags):
    """Return the lines of each switch's table, by the switch's name."""
    names = {node.guid: node.name for node in ib.topology.of_kind(Kind.SWITCH)}
    text = ib.run(["dump_fts", *flags], at="sm-1 mlx5_0").stdout
    pieces = re.split(r"^\w+cast m?lids .* guid (0x\w+) .*$", text, flags=re.M)[1:]
    return {names[int(guid, 16)]: rest for guid, rest in zip(pieces[::2], pieces[1::2])}


class Forwarding:
    """Fails unless every adapter reaches every other."""

    def __init__(self, ib):
        self.topology = ib.topology
        self.tables, self.lids = {}, {}
        for switch, text in dump(ib).items():
            rows = re.findall(r"^(0x\w+) (\d+) : \(.*: '(.*)'\)", text, flags=re.M)
            self.tables[switch] = {name: int(port) for _, port, name in rows}
            self.lids.update({name: int(lid, 16) for lid, _, name in rows})
        hosts = [node.name for node in self.topology.of_kind(Kind.ADAPTER)]
        self.paths = {
            pair: self._walk(*pair) for pair in itertools.permutations(hosts, 2)
        }

    def _walk(self, source, target):
        ends = [(source, 1), self.topology.peers[source, 1]]
        while (at := ends[-1][0]) != target:
            end = at, self.tables.get(at, {}).get(target)
            assert end in self.topology.peers, f"{source} to {target} is lost at {at}"
            assert end not in ends, f"{source} to {target} loops at {at}"
            ends += [end, self.topology.peers[end]]
        return ends

    def across(self, part):
        """Return how many routes use a switch, by its name, or a (switch, port)."""
        return sum(
            any(part in (end, end[0]) for end in ends) for ends in self.paths.values()
        )


def multicast_ends(ib):
    """Return the ports of the one multicast group, which must span all adapters."""
    ends = set()
    for switch, text in dump(ib, "-M").items():
        for row in re.findall(r"^0xc\w{3}      (.*)", text, flags=re.M):
            ends |= {(switch, mark.start() // 2) for mark in re.finditer("x", row)}
    far = {ib.topology.peers[end] for end in ends}
    adapters = {(node.name, 1) for node in ib.topology.of_kind(Kind.ADAPTER)}
    assert far - ends == adapters
    assert len(far & ends) // 2 == len({switch for switch, _ in ends}) - 1, "a loop"
    return ends


def multicast_group(topology):
    """Return an sa_db_file in which all adapters have joined one group."""
    joined = "scope_state=0x21 proxy_join=0x0"
    lines = [
        "MC Group 0xc000 : mgid=0xff12401bffff0000:0x00000000ffffffff"
        " port_gid=0x0:0x0 qkey=0xb1b mlid=0xc000 mtu=0x84 tclass=0x0 pkey=0xffff"
        f" rate=0x83 pkt_life=0x92 sl_flow_hop=0x0 {joined}"
    ]
    for node in topology.of_kind(Kind.ADAPTER):
        gid = f"0xfe80000000000000:{node.port_guid():#x}"
        lines.append(f"mcm_port: port_gid={gid} {joined}")
    return "\n".join(lines) + "\n"
