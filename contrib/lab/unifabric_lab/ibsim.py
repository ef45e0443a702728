"""One ibsim process: its console, its clients, and its node descriptions."""

import functools
import itertools
import re
import struct
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from .errors import LabError
from .lab import Lab
from .netfile import format_scan
from .product import sanitizer_runtime
from .topology import Kind, Node, Topology
from .waiting import TIMEOUT, wait_for

LOAD_TIMEOUT = 300.0
DESCRIPTION_SIZE = 64

# What LinkSpeedExtEnabled is on ports that have no cable yet.
EXTENDED_SPEEDS = {"FDR": 1, "EDR": 3, "HDR": 7}

# The part of ibsim's struct Node that runs from its GUID to its description:
# nodeguid, portsbase, nodeid, nodeinfo.
NODE_RECORD = struct.Struct("=Qi65s64s")
NODE_ID_OFFSET = struct.calcsize("=Qi")

HOP = re.compile(r'-> "([^"]+)"\[(\d+)\]')


@functools.cache
def _umad2sim() -> Path:
    for pattern in ("lib*/umad2sim", "lib/*/umad2sim", "local/lib*/umad2sim"):
        for path in Path("/usr").glob(f"{pattern}/libumad2sim.so"):
            return path
    raise LabError("cannot find libumad2sim.so: run contrib/install-deps")


@functools.cache
def compile_preload(name: str) -> bytes:
    """Return the library that a C file of this package makes."""
    source = Path(__file__).with_name(name)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "preload.so")
        options = ["-D_GNU_SOURCE", "-O2", "-shared", "-fPIC", "-libumad"]
        subprocess.run(["cc", "-o", str(library), str(source), *options], check=True)
        return library.read_bytes()


class Simulator:
    def __init__(self, lab: Lab, topology: Topology) -> None:
        self.dir = lab.mkdir("ibsim")
        self._socket_name = f"{lab.dir.name}-{self.dir.name}"
        self._marks = itertools.count()
        self._console_lock = threading.Lock()
        self._assigned: dict[str, int] = {}
        self.variables: dict[str, str] = {}  # For its clients.
        self._firmware = self.dir / "firmware.so"
        self._firmware.write_bytes(compile_preload("firmware.c"))

        net = self.dir / "fabric.net"
        extended = EXTENDED_SPEEDS.get(topology.speed, 0)
        net.write_text(f"speed=7\nextspeed={extended}\n\n{format_scan(topology)}")
        nodes = topology.nodes.values()
        self.process = lab.spawn(
            "ibsim",
            [
                *("ibsim", "--start", "--Nodes", len(nodes)),
                *("--Switches", len(topology.of_kind(Kind.SWITCH)) + 1),
                *("--Ports", sum(node.ports + 1 for node in nodes)),
                net,
            ],
            env={"IBSIM_SOCKNAME": self._socket_name},
            stdin=subprocess.PIPE,
        )
        self.console(timeout=LOAD_TIMEOUT)

    def console(self, *commands: str, timeout: float = TIMEOUT) -> str:
        """Run commands, with no MAD served in between, and return their output."""
        with self._console_lock:
            return self._converse(commands, timeout)

    def _converse(self, commands: Sequence[str], timeout: float) -> str:
        script = self.dir / "commands"
        script.write_text("".join(f"{command}\n" for command in commands))
        # The console echoes a comment, which shows that it has come that far.
        mark = f"#done {next(self._marks)}."
        with self.process.log_path.open(errors="replace") as log:
            log.seek(0, 2)
            self.process.require_running()
            assert self.process.stdin
            self.process.stdin.write(f"!{script}\n{mark}\n".encode())
            self.process.stdin.flush()
            output = ""

            def echoed() -> bool:
                nonlocal output
                self.process.require_running()
                output += log.read()
                return mark in output

            wait_for(echoed, "ibsim's console", timeout)
        return output.partition(mark)[0].replace("sim> ", "")

    def client_environment(self, node: Node, binary: Path | None) -> dict[str, str]:
        """Return variables that attach a program to 'node'.

        If 'binary' is built with a sanitizer, its runtime is loaded first.
        """
        self._drop_dead_clients()
        runtime = sanitizer_runtime(binary) if binary else None
        libraries = [runtime, str(_umad2sim()), str(self._firmware) if binary else None]
        return {
            **self.variables,
            "IBSIM_SOCKNAME": self._socket_name,
            "SIM_HOST": node.id,
            "LD_PRELOAD": ":".join(filter(None, libraries)),
        }

    def mads(self) -> int:
        """Count its read() calls: one for each MAD, and none else while it is idle."""
        counts = Path(f"/proc/{self.process.pid}/io").read_text()
        return int(counts.partition("syscr:")[2].split()[0])

    def assign_lids(self, nodes: Iterable[Node]) -> None:
        """Give LIDs before any manager has started. OpenSM keeps them."""
        commands = []
        for lid, node in enumerate(nodes, 1):
            self._assigned[node.id] = lid
            port = 0 if node.kind is Kind.SWITCH else 1
            commands.append(f'Baselid "{node.id}"[{port}] {lid}')
        self.console(*commands)

    def lid(self, node: Node) -> int:
        return self._assigned.get(node.id) or self.lids(node)[0]

    def routes(self, pairs: Sequence[tuple[Node, Node]]) -> list[list[tuple[str, int]]]:
        """Follow the forwarding tables between the nodes of each pair.

        A route is the ID and port by which it enters each node, or empty if lost.
        """
        commands = (f"Route {self.lid(a)} {self.lid(b)}\n#next" for a, b in pairs)
        return [
            [(node, int(port)) for node, port in HOP.findall(text)]
            if "To node" in text
            else []
            for text in self.console(*commands).split("#next")[: len(pairs)]
        ]

    def lids(self, node: Node) -> tuple[int, int]:
        """Return the LID of a node's first port, and the LID of its manager."""
        dump = self.console(f'Dump "{node.id}"')
        found = re.search(r"lid (\d+) lmc \d+ smlid (\d+)", dump)
        if not found or found[2] == "0":
            raise LabError(f"no subnet manager has configured {node.name}")
        return int(found[1]), int(found[2])

    def set_description(self, node: Node, description: bytes) -> None:
        """Overwrite a description in the simulator's memory.

        ibsim has no command for this, and refuses a Set of NodeDescription.
        """
        if len(description) > DESCRIPTION_SIZE:
            raise LabError(f"a description holds at most {DESCRIPTION_SIZE} bytes")
        with open(f"/proc/{self.process.pid}/mem", "r+b", buffering=0) as memory:
            memory.seek(self._find_record(memory, node) + NODE_RECORD.size)
            memory.write(description.ljust(DESCRIPTION_SIZE, b"\0"))

    def _find_record(self, memory: BinaryIO, node: Node) -> int:
        guid = struct.pack("=Q", node.guid)
        node_id = re.compile(node.id.encode() + b"\0")
        for start, end in self._heap():
            memory.seek(start)
            data = memory.read(end - start)
            for found in node_id.finditer(data, NODE_ID_OFFSET):
                if data.startswith(guid, found.start() - NODE_ID_OFFSET):
                    return start + found.start() - NODE_ID_OFFSET
        raise LabError(f"this ibsim does not lay out {node.name} as 0.10 does")

    def _heap(self) -> Iterator[tuple[int, int]]:
        for line in Path(f"/proc/{self.process.pid}/maps").read_text().splitlines():
            span, mode, _, _, _, *name = line.split()
            if mode == "rw-p" and name in ([], ["[heap]"]):
                start, end = span.split("-")
                yield int(start, 16), int(end, 16)

    def _drop_dead_clients(self) -> None:
        """Free the slots of killed clients: there are only ten."""
        clients = re.findall(r"Client (\d+): pid (\d+)", self.console("Attached"))
        dead = [slot for slot, pid in clients if not Path("/proc", pid).exists()]
        if dead:
            self.console(*(f"X {slot}" for slot in dead))
