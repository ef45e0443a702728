"""One lldpd in a namespace."""

import shutil
import socket
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab, Result
from .netns import Namespace
from .process import Process
from .waiting import wait_for

# A frame every second, and a neighbour that lasts for ten.
SETTINGS = ["lldp tx-interval 1", "lldp tx-hold 10", "lldp portidsubtype ifname"]


@dataclass(frozen=True)
class Neighbor:
    interface: str
    chassis_id: str
    name: str | None
    port: str


class Lldpd:
    """An lldpd that can be stopped and started again on the same socket."""

    process: Process

    def __init__(
        self, lab: Lab, namespace: Namespace, name: str, flags: Sequence[str]
    ) -> None:
        self._lab = lab
        self._namespace = namespace
        self._name = name
        self._flags = flags
        self._started = False
        self.settings = [f'system hostname "{name}"', *SETTINGS]

        # lldpcli is setuid to lldpd's user, who cannot enter the lab's directory.
        self._dir = Path(tempfile.mkdtemp(prefix=f"{lab.dir}-lldpd-"))
        lab.defer(lambda: shutil.rmtree(self._dir))
        self._dir.chmod(0o755)
        self.socket = self._dir / "socket"

    @property
    def running(self) -> bool:
        return self._started and self.process.running

    def start(self) -> None:
        """Start with 'settings', and wait until they are in force."""
        config = self._dir / "lldpd.conf"
        config.write_text("".join(f"configure {line}\n" for line in self.settings))
        config.chmod(0o644)
        self.process = self._namespace.spawn(
            f"lldpd-{self._name}",
            ["lldpd", "-d", "-u", self.socket, "-O", config, *self._flags],
        )
        self._started = True
        self.process.wait_for_log("lldpd should resume operations")

    def stop(self) -> None:
        """Stop in good order, which tells the neighbours to forget this system."""
        self.process.stop()

    def kill(self) -> None:
        """Fall silent, which leaves the neighbours to time this system out."""
        self.process.kill()
        # Its worker, which holds the socket, takes a moment longer to die.
        wait_for(lambda: not self._listening(), "lldpd's socket to close")

    def restart(self) -> None:
        self.stop()
        self.start()

    def cli(self, *words: str) -> Result:
        """Run lldpcli, with JSON output in which every value is an array."""
        return self._lab.run(["lldpcli", "-u", self.socket, "-f", "json0", *words])

    def neighbors(self) -> list[Neighbor]:
        listing = self.cli("show", "neighbors").json()["lldp"][0]
        return [
            Neighbor(
                interface=entry["name"],
                chassis_id=entry["chassis"][0]["id"][0]["value"],
                name=entry["chassis"][0].get("name", [{}])[0].get("value"),
                port=entry["port"][0]["id"][0]["value"],
            )
            for entry in listing.get("interface", [])
        ]

    def _listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self.socket)) == 0
