"""Devices that can be renamed, burned and reset, by mstflint.py and firmware.c."""

import json
import os
import shlex
import socketserver
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from .firmware import Firmware
from .ibsim import DESCRIPTION_SIZE
from .infiniband import InfiniBand


class Flash(Firmware):
    """Applies to the programs that start after it. Nodes must have LIDs to be set.

    'images' is the folder for infiniband.actions.firmwareDir.
    """

    def __init__(self, ib: InfiniBand) -> None:
        super().__init__(ib)
        self.images = ib.lab.mkdir("images")
        self._names: dict[int, str] = {}
        (self._dir / "commands").touch()
        script = Path(__file__).with_name("mstflint.py")
        program = ib.lab.mkdir("bin") / "mstflint"
        command = shlex.join([sys.executable, "-IS", str(script)])
        program.write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {command} "$@"\n')
        program.chmod(0o755)
        ib.simulator.variables["PATH"] = f"{program.parent}:{os.environ['PATH']}"

    def unmanage(self, name: str) -> None:
        """The lab's switches are otherwise managed ones."""
        self._write("unmanaged", name, b"")

    def accept_descriptions(self, name: str) -> None:
        """Have a Set change the description in ibsim. A switch otherwise refuses it."""
        simulator, node = self._ib.simulator, self._ib.topology[name]

        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                simulator.set_description(node, self.rfile.read(DESCRIPTION_SIZE))

        server = socketserver.UnixStreamServer(str(self._path("set", name)), Handler)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self._ib.lab.defer(server.server_close)
        self._ib.lab.defer(server.shutdown)

    def image(self, file: str, version: str, psid: str) -> None:
        (self.images / file).write_text(_firmware(version, psid))

    def fit(self, name: str, version: str, psid: str) -> None:
        """Give a device this firmware, in flash and running."""
        self._names[self._lid(name)] = name
        self.install(name, version, psid)
        self._write("flash", name, _firmware(version, psid).encode())

    def versions(self, name: str) -> tuple[str, str]:
        """Return the one in flash, and the one that runs."""
        firmware = json.loads(self._path("flash", name).read_text())
        return firmware["stored"], firmware["running"]

    def hold_burns(self, name: str) -> None:
        self._write("hold", name, b"")

    def release_burns(self, name: str) -> None:
        self._path("hold", name).unlink()

    def fail_burns(self, name: str) -> None:
        self._write("broken", name, b"")

    def commands(self) -> list[str]:
        """Return "burn NAME", "swreset NAME" or "interrupted NAME" for each so far."""
        lines = (self._dir / "commands").read_text().splitlines()
        return [
            f"{verb} {self._names[int(lid)]}" for verb, lid in map(str.split, lines)
        ]

    def reboot(self, name: str, missed: Callable[[], object]) -> None:
        """Wait for a swreset. Then the switch is dead until 'missed' is true."""
        lab = self._ib.lab
        reset, flash = self._path("reset", name), self._path("flash", name)
        lab.wait_for(reset.exists, f"a reset of {name}")
        reset.unlink()
        self._ib.kill(name)
        lab.wait_for(missed, f"{name} to be missed")
        firmware = json.loads(flash.read_text())
        flash.write_text(_firmware(firmware["stored"], firmware["psid"]))
        self._ib.revive(name)


def _firmware(version: str, psid: str) -> str:
    return json.dumps({"stored": version, "running": version, "psid": psid})
