"""A stand-in for the firmware that ibsim lacks. firmware.c says how it behaves."""

import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from .infiniband import InfiniBand

VENDOR_CLASS, PERFORMANCE_CLASS = 0x0A, 0x04
GET = 0x01


class Firmware:
    """Applies to the programs that start after it. Nodes must have LIDs to be set."""

    def __init__(self, ib: InfiniBand) -> None:
        self._ib = ib
        self._dir = ib.lab.mkdir("firmware")
        (self._dir / "log").touch()
        ib.simulator.variables["UNIFABRIC_FIRMWARE"] = str(self._dir)

    def fit_modules(self, name: str, celsius: int, microwatts: list[int]) -> None:
        """Give a node QSFP28 modules that receive so much on each of four lanes."""
        self._write("modules", name, _module(celsius, microwatts))

    def fit_cables(self, name: str, part: str, serial: str, meters: int) -> None:
        """Give a node active optical cables, numbered after 'serial'."""
        memory = bytearray(256)
        memory[0] = memory[128] = 0x11
        memory[130] = 0x23  # The fibre cannot be unplugged.
        memory[146] = meters
        _label(memory, part, serial)
        self._write("modules", name, memory)

    def fit_transceivers(self, name: str, serial: str, celsius: int) -> None:
        """Give a node optical modules that tell both what they are and how they do."""
        memory = _module(celsius, [820, 790, 850, 810])
        memory[50:58] = struct.pack(">4H", 10100, 9900, 10300, 10000)
        memory[130] = 0x0C  # An MPO connector.
        _label(memory, "MMA1T00-HS", serial)
        self._write("modules", name, memory)

    def set_flows(self, name: str, ports: Iterable[Sequence[float]]) -> None:
        """Have counters grow, with a struct flow for each port from 0."""
        self._write("flows", name, b"".join(struct.pack("11d", *p) for p in ports))

    def install(self, name: str, version: str, psid: str) -> None:
        """Have a node tell this firmware, as in 28.39.1002."""
        numbers = map(int, version.split("."))
        self._write(
            "info", name, struct.pack(">56x16s4x3I144x", psid.encode(), *numbers)
        )

    def silence(self, name: str) -> None:
        self._write("silent", name, b"")

    def narrow_counters(self, name: str) -> None:
        self._write("narrow", name, b"")

    def widen_counters(self, name: str, symbol_errors: int, waits: int) -> None:
        self._write("wide", name, struct.pack(">Q88xQ", symbol_errors, waits))

    def vendor_gets(self, name: str) -> int:
        return self._log()[self._lid(name), VENDOR_CLASS, GET]

    def sets(self) -> int:
        """Return how many MADs of both classes were no Gets."""
        return sum(n for (_, _, method), n in self._log().items() if method != GET)

    def _lid(self, name: str) -> int:
        return self._ib.simulator.lid(self._ib.topology[name])

    def _log(self) -> Counter[tuple[int, ...]]:
        lines = (self._dir / "log").read_text().splitlines()
        return Counter(tuple(map(int, line.split())) for line in lines)

    def _write(self, feature: str, name: str, contents: bytes | bytearray) -> None:
        draft = self._dir / f"{feature}.new"
        draft.write_bytes(contents)
        draft.rename(self._path(feature, name))

    def _path(self, feature: str, name: str) -> Path:
        return self._dir / f"{feature}-{self._lid(name)}"


def _module(celsius: int, microwatts: list[int]) -> bytearray:
    memory = bytearray(256)
    memory[0] = memory[128] = 0x11
    memory[22] = celsius % 256
    memory[34:42] = struct.pack(">4H", *(10 * each for each in microwatts))
    memory[220] = 0x3C  # It monitors all that it can.
    return memory


def _label(memory: bytearray, part: str, serial: str) -> None:
    memory[148:164] = b"Mellanox".ljust(16)
    memory[168:184] = part.encode().ljust(16)
    memory[196:212] = serial.encode().ljust(16, b"\0")
