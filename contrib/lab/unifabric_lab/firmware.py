"""A stand-in for the firmware that ibsim lacks. firmware.c says how it behaves."""

import struct
from collections import Counter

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
        memory = bytearray(256)
        memory[0] = memory[128] = 0x11
        memory[22] = celsius
        memory[34:42] = struct.pack(">4H", *(10 * each for each in microwatts))
        memory[220] = 0x3C  # It monitors all that it can.
        self._write("modules", name, memory)

    def fit_cables(self, name: str, part: str, serial: str, meters: int) -> None:
        """Give a node active optical cables, numbered after 'serial'."""
        memory = bytearray(256)
        memory[0] = memory[128] = 0x11
        memory[130] = 0x23  # The fibre cannot be unplugged.
        memory[146] = meters
        memory[148:164] = b"Mellanox".ljust(16)
        memory[168:184] = part.encode().ljust(16)
        memory[196:212] = serial.encode().ljust(16, b"\0")
        self._write("modules", name, memory)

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
        return self._ib.simulator.lids(self._ib.topology[name])[0]

    def _log(self) -> Counter[tuple[int, ...]]:
        lines = (self._dir / "log").read_text().splitlines()
        return Counter(tuple(map(int, line.split())) for line in lines)

    def _write(self, feature: str, name: str, contents: bytes | bytearray) -> None:
        (self._dir / "new").write_bytes(contents)
        (self._dir / "new").rename(self._dir / f"{feature}-{self._lid(name)}")
