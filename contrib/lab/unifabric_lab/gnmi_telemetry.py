"""Where each vendor has a switch's counters, modules and sensors.

This follows their sources and models. None of it was recorded from a real switch.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from .gnmi_hardware import Part
from .gnmi_vendors import (
    VENDORS,
    Leaves,
    Message,
    OpenConfig,
    Path,
    Port,
    Refusal,
    State,
    covers,
)

PRIORITIES = range(8)
WAYS = {"rx": "in", "tx": "out"}

# A path as text, with a list's entry as list[key=value], and the values under it.
Rows = Iterator[tuple[str, dict[str, Any]]]


def _parse(text: str) -> Path:
    found = re.findall(r"([^/\[]+)(?:\[([^=]+)=([^\]]*)\])?", text)
    return tuple(step if step[1] else step[:1] for step in found)


def _transitions(port: Port) -> int:
    return 2 * port.counters.read()["downs"] + port.up


def _parts(state: State) -> Iterator[tuple[str, int, Part]]:
    for kind, parts in vars(state.chassis).items():
        for number, part in enumerate(parts, 1):
            yield kind, number, part


class Telemetry:
    """OpenConfig's own models."""

    roots = ["interfaces", "components"]
    names = {"supplies": "PowerSupply", "fans": "Fan", "thermometers": "TempSensor"}
    types = {"supplies": "POWER_SUPPLY", "fans": "FAN", "thermometers": "SENSOR"}

    def __init__(self, vendor: OpenConfig) -> None:
        self.vendor = vendor

    def answer(self, request: Any, wanted: list[Path], state: State) -> list[Message]:
        """Return the notifications of one sample, or raise a Refusal."""
        for path in wanted:
            if path[0][0] not in self.roots:
                raise Refusal("INVALID_ARGUMENT", f"unknown path {path[0][0]}")
        leaves: Leaves = {}
        for text, values in self.rows(state):
            at = _parse(text)
            for name, value in values.items():
                path = at + _parse(name)
                if any(covers(each, path) for each in wanted):
                    leaves[path] = self.spell(value)
        return list(self.vendor.notifications(leaves, {}))

    def spell(self, value: Any) -> Any:
        """Counters stay bare numbers, which RFC 7951 forbids and some do."""
        return value

    def rows(self, state: State) -> Rows:
        for number, (name, port) in enumerate(state.ports.items()):
            yield from self._port(name, port)
            yield from self._pauses(name, port.counters.read())
            if port.module:
                yield from self._module(name, f"Xcvr{number}", port)
        for kind, number, part in _parts(state):
            values = self._type(self.types[kind]) | {"empty": not part.present}
            if kind == "thermometers":
                values["temperature/instant"] = part.celsius
                values["temperature/alarm-status"] = part.faulty
            else:
                status = "DISABLED" if part.faulty or not part.present else "ACTIVE"
                values["oper-status"] = f"openconfig-platform-types:{status}"
            yield f"components/component[name={self.names[kind]}{number}]/state", values

    def _type(self, name: str) -> dict[str, Any]:
        return {"type": f"openconfig-platform-types:{name}"}

    def _port(self, name: str, port: Port) -> Rows:
        count = port.counters.read()
        at = f"interfaces/interface[name={name}]/state/counters"
        yield at, {"carrier-transitions": _transitions(port)}
        for ours, way in WAYS.items():
            yield at, {
                f"{way}-octets": count[f"{ours}_bytes"],
                f"{way}-unicast-pkts": count[f"{ours}_unicasts"],
                f"{way}-multicast-pkts": count[f"{ours}_multicasts"],
                f"{way}-broadcast-pkts": 0,
                f"{way}-errors": count[f"{ours}_errors"],
                f"{way}-discards": count[f"{ours}_discards"],
            }

    def _pauses(self, name: str, count: dict[str, int]) -> Rows:
        yield f"interfaces/interface[name={name}]/ethernet/state/counters", {
            f"{way}-mac-pause-frames": sum(count[f"{ours}_pfc_{p}"] for p in PRIORITIES)
            for ours, way in WAYS.items()
        }

    def _module(self, name: str, part: str, port: Port) -> Rows:
        yield f"interfaces/interface[name={name}]/state", {"transceiver": part}
        yield from self._optics(part, port, 0)

    def _optics(self, part: str, port: Port, first: int) -> Rows:
        assert port.module
        at = f"components/component[name={part}]"
        celsius = {"temperature/instant": port.module.celsius}
        yield f"{at}/state", self._type("TRANSCEIVER") | celsius
        lanes = zip(port.module.rx_dbm, port.module.tx_dbm)
        for lane, (rx, tx) in enumerate(lanes, first):
            yield f"{at}/transceiver/physical-channels/channel[index={lane}]/state", {
                "input-power/instant": rx,
                "output-power/instant": tx,
            }


class Arista(Telemetry):
    def _pauses(self, name: str, count: dict[str, int]) -> Rows:
        at = f"interfaces/interface[name={name}]/ethernet/pfc/priorities"
        for p in PRIORITIES:
            yield f"{at}/priority[index={p}]/state", {
                "in-frames": count[f"rx_pfc_{p}"],
                "out-frames": count[f"tx_pfc_{p}"],
                "pfc-on-total-rx-time": 1000 * count[f"paused_us_{p}"],
            }


class Cumulus(Telemetry):
    """Tells neither a part's type nor a port's module."""

    roots = [*Telemetry.roots, "qos"]
    names = {"supplies": "PSU", "fans": "Fan", "thermometers": "Temp"}

    def _type(self, name: str) -> dict[str, Any]:
        return {}

    def _pauses(self, name: str, count: dict[str, int]) -> Rows:
        at = f"qos/interfaces/interface[interface-id={name}]"
        for p in PRIORITIES:
            yield f"{at}/switch-priority[priority={p}]/state", {
                "counters/in-pause-pkts": count[f"rx_pfc_{p}"],
                "counters/out-pause-pkts": count[f"tx_pfc_{p}"],
                "in-pause-duration": count[f"paused_us_{p}"],
            }

    def _module(self, name: str, part: str, port: Port) -> Rows:
        return self._optics(name.replace("swp", "transceiver"), port, 1)


class SrLinux(Telemetry):
    roots = ["interface", "qos", "platform"]

    def spell(self, value: Any) -> Any:
        return value if isinstance(value, bool) else str(value)

    def rows(self, state: State) -> Rows:
        for name, port in state.ports.items():
            yield from self._port(name, port)
            yield from self._pauses(name, port.counters.read())
            yield from self._module(name, "", port)
        for kind, number, part in _parts(state):
            if kind == "thermometers":
                at = f"platform/control[slot={chr(64 + number)}]/temperature"
                yield at, {"instant": part.celsius, "alarm-status": part.faulty}
                continue
            status = "empty" if not part.present else "failed" if part.faulty else "up"
            label = "fan-tray" if kind == "fans" else "power-supply"
            yield f"platform/{label}[id={number}]", {"oper-state": status}

    def _port(self, name: str, port: Port) -> Rows:
        count, at = port.counters.read(), f"interface[name={name}]/statistics"
        yield at, {"carrier-transitions": _transitions(port)}
        for ours, way in WAYS.items():
            packets = count[f"{ours}_unicasts"] + count[f"{ours}_multicasts"]
            yield at, {
                f"{way}-octets": count[f"{ours}_bytes"],
                f"{way}-packets": packets,
                f"{way}-unicast-packets": count[f"{ours}_unicasts"],
                f"{way}-error-packets": count[f"{ours}_errors"],
                f"{way}-discarded-packets": count[f"{ours}_discards"],
            }

    def _pauses(self, name: str, count: dict[str, int]) -> Rows:
        at = f"qos/interfaces/interface[interface-id={name}]/pfc/statistics"
        for p in PRIORITIES:
            yield f"{at}/pfc-priority[index={p}]", {
                "pfc-pause-frames-received": count[f"rx_pfc_{p}"],
                "pfc-pause-frames-generated": count[f"tx_pfc_{p}"],
            }

    def _module(self, name: str, part: str, port: Port) -> Rows:
        if not port.module:
            return
        at = f"interface[name={name}]/transceiver"
        yield at, {"temperature/latest-value": port.module.celsius}
        for lane, (rx, tx) in enumerate(zip(port.module.rx_dbm, port.module.tx_dbm), 1):
            yield f"{at}/channel[index={lane}]", {
                "input-power/latest-value": rx,
                "output-power/latest-value": tx,
            }


class Sonic(Telemetry):
    """Each table is in one database, and comes as one value."""

    def answer(self, request: Any, wanted: list[Path], state: State) -> list[Message]:
        target, news = request.prefix.target, []
        for path in wanted:
            names = [step[0] for step in path]
            rows = self._table(target, "/".join(names), state)
            table = {key: {k: str(v) for k, v in row.items()} for key, row in rows}
            update = {
                "path": {"elem": [{"name": name} for name in names]},
                "val": {"json_ietf_val": json.dumps(table).encode()},
            }
            news.append({"prefix": {"target": target}, "update": [update]})
        return news

    def _table(self, target: str, table: str, state: State) -> Rows:
        ports = {
            k: v for k, v in state.ports.items() if k not in self.vendor.management
        }
        if (target, table) == ("APPL_DB", "PORT_TABLE"):
            for name, port in ports.items():
                flaps = _transitions(port)
                yield name, {"alias": port.alias or name, "flap_count": flaps}
        elif (target, table) == ("COUNTERS_DB", "COUNTERS/Ethernet*"):
            for name, port in ports.items():
                yield port.alias or name, self._counters(port.counters.read())
        elif target != "STATE_DB":
            raise Refusal("NOT_FOUND", f"no {table} in {target}")
        elif table == "TRANSCEIVER_DOM_SENSOR":
            yield from ((name, self._dom(port)) for name, port in ports.items())
        else:
            yield from self._sensors(table, state)

    def _counters(self, count: dict[str, int]) -> dict[str, Any]:
        row = {}
        for ours, way in ("rx", "IN"), ("tx", "OUT"):
            row[f"IF_{way}_OCTETS"] = count[f"{ours}_bytes"]
            row[f"IF_{way}_UCAST_PKTS"] = count[f"{ours}_unicasts"]
            row[f"IF_{way}_NON_UCAST_PKTS"] = count[f"{ours}_multicasts"]
            row[f"IF_{way}_MULTICAST_PKTS"] = count[f"{ours}_multicasts"]
            row[f"IF_{way}_ERRORS"] = count[f"{ours}_errors"]
            row[f"IF_{way}_DISCARDS"] = count[f"{ours}_discards"]
            for p in PRIORITIES:
                row[f"PFC_{p}_{ours.upper()}_PKTS"] = count[f"{ours}_pfc_{p}"]
                row[f"PFC_{p}_RX_PAUSE_DURATION_US"] = count[f"paused_us_{p}"]
        return {f"SAI_PORT_STAT_{name}": value for name, value in row.items()}

    def _dom(self, port: Port) -> dict[str, Any]:
        module = port.module
        row: dict[str, Any] = {"temperature": module.celsius if module else "N/A"}
        for way in WAYS:
            levels = getattr(module, f"{way}_dbm", [])
            for lane in range(8):
                level = levels[lane] if lane < len(levels) else "N/A"
                row[f"{way}{lane + 1}power"] = level
        return row

    def _sensors(self, table: str, state: State) -> Rows:
        for kind, number, part in _parts(state):
            works = part.present and not part.faulty
            if (kind, table) == ("supplies", "PSU_INFO"):
                row = {"presence": part.present, "status": works}
                yield f"PSU {number}", {k: str(v).lower() for k, v in row.items()}
            elif (kind, table) == ("fans", "FAN_INFO"):
                yield f"fan{number}", {"presence": part.present, "status": works}
            elif (kind, table) == ("thermometers", "TEMPERATURE_INFO"):
                heat = {"temperature": part.celsius, "warning_status": part.faulty}
                yield f"Ambient {number}", heat


TELEMETRY = {
    name: kind(VENDORS[name])
    for name, kind in {
        "sonic": Sonic,
        "cloudnix": Sonic,
        "openconfig": Telemetry,
        "arista": Arista,
        "cumulus": Cumulus,
        "srlinux": SrLinux,
    }.items()
}
