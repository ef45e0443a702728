"""How each vendor lays out a switch's state, and what it refuses.

This follows their sources and manuals. None of it was recorded from a real switch.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .gnmi_hardware import Chassis, Counters, Module
from .gnmi_schema import JSON_IETF, TARGET_DEFINED

# A step is a name, or a list's name with its key's name and value.
Step = tuple[str, ...]
Path = tuple[Step, ...]
Leaves = dict[Path, Any]
Message = dict[str, Any]


@dataclass(frozen=True)
class Neighbor:
    chassis_id: str
    name: str = ""
    port_id: str = ""
    port_description: str = ""
    description: str = ""


@dataclass
class Port:
    up: bool = True
    gigabits: int = 400
    alias: str = ""
    neighbors: list[Neighbor] = field(default_factory=list)
    counters: Counters = field(default_factory=Counters)
    module: Module | None = None


@dataclass
class State:
    name: str
    chassis_id: str
    ports: dict[str, Port] = field(default_factory=dict)
    age: int = 0  # of every LLDP entry
    chassis: Chassis = field(default_factory=Chassis)


class Refusal(Exception):
    """Its arguments are the name of a gRPC status, and a message."""


def steps(text: str) -> Path:
    return tuple((name,) for name in text.split("/"))


def covers(wanted: Path, path: Path) -> bool:
    return len(wanted) <= len(path) and all(
        a in (b, b[:1], (*b[:2], "*")) for a, b in zip(wanted, path)
    )


def _is_mac(text: str) -> bool:
    return len(text) == 17 and text.count(":") == 5


def _ietf(value: object) -> Message:
    return {"json_ietf_val": json.dumps(value).encode()}


class OpenConfig:
    """Sends JSON trees from the root, with lists as arrays."""

    description = "Some network operating system"
    management = ["Management0"]
    logical = ["Loopback0", "PortChannel1", "Ethernet0.100"]
    modules = {"lldp": "openconfig-lldp", "interfaces": "openconfig-interfaces"}
    has_get = True

    def port_name(self, number: int) -> str:
        return f"Ethernet{number}"

    def spell_mac(self, mac: str) -> str:
        return mac.upper().replace(":", "-")

    def check(self, request: Any, wanted: list[Path], leaves: Leaves) -> None:
        """Raise a Refusal of a GetRequest or a SubscriptionList."""
        if request.encoding != JSON_IETF:
            raise Refusal("UNIMPLEMENTED", "unsupported encoding")
        example = State("a", "b", {"c": Port(neighbors=[Neighbor(*"defgh")])})
        for path in wanted:
            if not any(covers(path, known) for known in self.leaves(example)):
                raise Refusal("INVALID_ARGUMENT", f"unknown path {path[0][0]}")

    def leaves(self, state: State) -> Leaves:
        leaves = self._system(steps("lldp/state"), state)
        for name, port in state.ports.items():
            entry: Step = ("interface", "name", name)
            top: Path = (("interfaces",), entry)
            leaves[top + steps("state/oper-status")] = "UP" if port.up else "DOWN"
            speed = f"SPEED_{port.gigabits}GB" if port.up else "SPEED_UNKNOWN"
            leaves[
                top + steps("ethernet/state/port-speed")
            ] = f"openconfig-if-ethernet:{speed}"
            for far in port.neighbors:
                key: Step = ("neighbor", "id", far.chassis_id)
                at: Path = (("lldp",), *top, ("neighbors",), key, ("state",))
                leaves |= self._neighbor(at, far, state)
        return leaves

    def notifications(self, new: Leaves, old: Leaves) -> Iterator[Message]:
        """Tell a client that knows 'old' of 'new'."""
        gone = {self._entry_of(path) for path in old.keys() - new.keys()}
        if gone:
            yield {"delete": [self._path(path) for path in gone]}
        changed = {
            path: value
            for path, value in new.items()
            if old.get(path) != value or self._entry_of(path) in gone
        }
        if changed:
            yield from self._updates(changed)

    def _updates(self, leaves: Leaves) -> Iterator[Message]:
        root: Message = {}
        for path, value in leaves.items():
            node = root
            for step in path[:-1]:
                name = self._qualified(step[0]) if node is root else step[0]
                if len(step) == 1:
                    node = node.setdefault(name, {})
                    continue
                entries = node.setdefault(name, [])
                key = int(step[2]) if step[1] == "index" else step[2]
                if not any(entry[step[1]] == key for entry in entries):
                    entries.append({step[1]: key})
                node = next(entry for entry in entries if entry[step[1]] == key)
            node[path[-1][0]] = value
        yield {"update": [{"path": {}, "val": _ietf(root)}]}

    def _id(self, text: str) -> str:
        return self.spell_mac(text) if _is_mac(text) else text

    def _system(self, at: Path, state: State) -> Leaves:
        values = {
            "chassis-id": self._id(state.chassis_id),
            "system-name": state.name,
            "system-description": self.description,
        }
        return {at + steps(name): value for name, value in values.items() if value}

    def _neighbor(self, at: Path, far: Neighbor, state: State) -> Leaves:
        values = {
            "chassis-id": self._id(far.chassis_id),
            "system-name": far.name,
            "system-description": far.description,
            "port-id": self._id(far.port_id),
            "port-description": far.port_description,
            "age": str(state.age),
        }
        return {at + steps(name): value for name, value in values.items() if value}

    def _entry_of(self, path: Path) -> Path:
        """Return the innermost entry of a list that holds a leaf."""
        keyed = [i for i, step in enumerate(path) if len(step) == 3]
        return path[: keyed[-1] + 1] if keyed else path

    def _qualified(self, name: str) -> str:
        return f"{self.modules[name]}:{name}" if name in self.modules else name

    def _path(self, path: Path) -> Message:
        return {"elem": [self._element(step) for step in path]}

    def _element(self, step: Step) -> Message:
        keys = [{"key": step[1], "value": step[2]}] if len(step) == 3 else []
        return {"name": step[0], "key": keys}


class Arista(OpenConfig):
    """Sends typed leaves under a prefix, and takes any path."""

    description = "Arista Networks EOS version 4.32.1F running on an Arista DCS-7060X6"
    management = ["Management1"]
    logical = ["Loopback0", "Port-Channel10", "Vxlan1"]

    def port_name(self, number: int) -> str:
        return f"Ethernet{number + 1}/1"

    def spell_mac(self, mac: str) -> str:
        return bytes.fromhex(mac.replace(":", "")).hex(".", 2)

    def check(self, request: Any, wanted: list[Path], leaves: Leaves) -> None:
        pass

    def _updates(self, leaves: Leaves) -> Iterator[Message]:
        for path, value in leaves.items():
            update = {"path": self._path(path[-1:]), "val": self._typed(value)}
            yield {"prefix": self._path(path[:-1]), "update": [update]}

    def _typed(self, value: Any) -> Message:
        if isinstance(value, float):
            return self._measure(value)
        kinds = {str: "string_val", int: "uint_val", bool: "bool_val"}
        return {kinds[type(value)]: value}

    def _measure(self, value: float) -> Message:
        return {"decimal_val": {"digits": round(100 * value), "precision": 2}}


class Cumulus(Arista):
    description = "Cumulus Linux version 5.15.0 running on Nvidia SN5600"
    management = ["eth0"]
    logical = ["lo", "br_default", "uplinks"]
    has_get = False

    def port_name(self, number: int) -> str:
        return f"swp{number + 1}"

    def spell_mac(self, mac: str) -> str:
        return mac

    def check(self, request: Any, wanted: list[Path], leaves: Leaves) -> None:
        OpenConfig.check(self, request, wanted, leaves)

    def _measure(self, value: float) -> Message:
        return {"double_val": value}


class SrLinux(OpenConfig):
    """Sends each leaf in its parent's object, with modules in the path."""

    description = "SRLinux-v24.10.1-492-gf8858c5836 7220 IXR-H4"
    management = ["mgmt0"]
    logical = ["system0", "lag1", "irb0"]
    modules = {
        "system": "srl_nokia-system",
        "lldp": "srl_nokia-lldp",
        "interface": "srl_nokia-interfaces",
    }

    def port_name(self, number: int) -> str:
        return f"ethernet-1/{number + 1}"

    def spell_mac(self, mac: str) -> str:
        return mac.upper()

    def leaves(self, state: State) -> Leaves:
        leaves = self._system(steps("system/lldp"), state)
        for name, port in state.ports.items():
            top: Path = (("interface", "name", name),)
            leaves[top + steps("oper-state")] = "up" if port.up else "down"
            leaves[top + steps("ethernet/port-speed")] = f"{port.gigabits}G"
            for far in port.neighbors:
                key: Step = ("neighbor", "id", far.chassis_id.upper())
                leaves |= self._neighbor((*steps("system/lldp"), *top, key), far, state)
        return leaves

    def _updates(self, leaves: Leaves) -> Iterator[Message]:
        yield {
            "update": [
                {"path": self._path(path[:-1]), "val": _ietf({path[-1][0]: value})}
                for path, value in leaves.items()
            ]
        }

    def _element(self, step: Step) -> Message:
        return {**super()._element(step), "name": self._qualified(step[0])}


class Sonic(OpenConfig):
    """Sends Redis tables as JSON, and a single field as a string."""

    description = "SONiC Software Version: SONiC.202405\r\nHwSku: Lab-64x400G"
    management = ["eth0"]
    logical = []

    def port_name(self, number: int) -> str:
        return f"Ethernet{8 * number}"

    def check(self, request: Any, wanted: list[Path], leaves: Leaves) -> None:
        if request.prefix.target != "APPL_DB":
            raise Refusal("UNIMPLEMENTED", "Empty target data not supported")
        if any(len(step) > 1 for path in wanted for step in path):
            raise Refusal("NOT_FOUND", "a database path has no keys")
        for each in getattr(request, "subscription", []):
            if each.mode == TARGET_DEFINED:
                raise Refusal("INVALID_ARGUMENT", "unsupported subscription mode")
            if 0 < each.sample_interval < 10**9:
                raise Refusal("INVALID_ARGUMENT", "invalid interval")
        for path in wanted:
            if hasattr(request, "type") and len(path) > 1 and path not in leaves:
                raise Refusal("NOT_FOUND", "No valid entry found on APPL_DB")
            if path == steps("LLDP_LOC_CHASSIS"):  # The real one finds no keys in it.
                raise Refusal("NOT_FOUND", "the table has no keys")

    def leaves(self, state: State) -> Leaves:
        rows: dict[Path, dict[str, str]] = {
            steps("LLDP_LOC_CHASSIS"): {
                "lldp_loc_chassis_id": state.chassis_id,
                "lldp_loc_sys_name": state.name,
                "lldp_loc_sys_desc": self.description,
            },
            steps("PORT_TABLE/PortInitDone"): {"lanes": "0"},
        }
        for name, port in state.ports.items():
            if name not in self.management:
                rows[("PORT_TABLE",), (name,)] = {
                    "admin_status": "up",
                    "oper_status": "up" if port.up else "down",
                    "speed": str(1000 * port.gigabits),
                    "alias": port.alias or name,
                }
            for far in port.neighbors[-1:]:
                rows[("LLDP_ENTRY_TABLE",), (name,)] = {
                    "lldp_rem_chassis_id": far.chassis_id,
                    "lldp_rem_port_id": far.port_id,
                    "lldp_rem_port_desc": far.port_description,
                    "lldp_rem_sys_name": far.name,
                    "lldp_rem_sys_desc": far.description,
                    "lldp_rem_sys_cap_enabled": "28 00",
                    "lldp_rem_time_mark": str(state.age),
                }
        return {
            (*row, (name,)): value
            for row, fields in rows.items()
            for name, value in fields.items()
        }

    def notifications(self, new: Leaves, old: Leaves) -> Iterator[Message]:
        """An LLDP entry that changes is deleted, and written field by field."""
        for path, value in new.items():
            if len(path) == 2 and old.get(path) != value:
                yield self._notification(path, {"string_val": value})
        for table in "PORT_TABLE", "LLDP_ENTRY_TABLE":
            rows, before = self._rows(new, table), self._rows(old, table)
            values = [rows] if rows and not before else []
            for key in rows.keys() | before.keys() if before else ():
                fields = list(rows.get(key, {}).items())
                if rows.get(key) != before.get(key):
                    first = len(fields) if table == "PORT_TABLE" else 0
                    counts = range(first, len(fields) + 1)
                    values += [{key: dict(fields[:count])} for count in counts]
            for each in values:
                yield self._notification(steps(table), _ietf(each))

    def _rows(self, leaves: Leaves, table: str) -> dict[str, dict[str, str]]:
        rows: dict[str, dict[str, str]] = {}
        for path, value in leaves.items():
            if path[0][0] == table:
                rows.setdefault(path[1][0], {})[path[2][0]] = value
        return rows

    def _notification(self, path: Path, value: Message) -> Message:
        update = {"path": self._path(path), "val": value}
        return {"prefix": {"target": "APPL_DB"}, "update": [update]}


VENDORS = {
    "sonic": Sonic(),
    "cloudnix": Sonic(),
    "openconfig": OpenConfig(),
    "arista": Arista(),
    "cumulus": Cumulus(),
    "srlinux": SrLinux(),
}
