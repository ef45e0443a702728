"""Ethernet cables, played by veth pairs."""

import contextlib
import itertools
import socket
import threading
from collections.abc import Callable
from typing import Protocol

from .errors import LabError
from .lab import Lab
from .netns import Namespace

BEACON_INTERVAL = 0.25


class Ports(Protocol):
    """Something that a cable can be plugged into."""

    namespace: Namespace

    def next_port(self) -> str:
        """Return the name of a port that has never been used."""


class Wiring:
    """Hands out what must be unique, and keeps the ends that are plugged nowhere."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.floor = Namespace(lab)
        self._numbers = itertools.count(1000)

    def next_index(self) -> int:
        """Return an interface index.

        The kernel holds back a carrier change for up to a second if both ends of
        a veth pair have the same index, as they often do in separate namespaces.
        """
        return next(self._numbers)

    def next_mac(self) -> str:
        return "02:00:" + next(self._numbers).to_bytes(4, "big").hex(":")


class Cable:
    """An interface, and the far end of its cable.

    'on_link' is told of a change before the kernel is, so that whoever wakes on
    the kernel's event finds sysfs up to date.
    """

    def __init__(
        self,
        wiring: Wiring,
        namespace: Namespace,
        name: str,
        mac: str,
        on_link: Callable[[bool], None] = lambda up: None,
    ) -> None:
        self.peer: Ports | None = None
        self.plugged = False
        self._lab = wiring.lab
        self._on_link = on_link
        self._far_namespace = wiring.floor
        index = wiring.next_index()
        self.port = f"loose{index}"
        namespace.ip(
            f"link add name {name} index {wiring.next_index()} address {mac} type veth"
            f" peer name {self.port} index {index} address {wiring.next_mac()}"
            f" netns {wiring.floor.path}",
            f"link set dev {name} up",
        )

    def pull(self) -> None:
        """Take the carrier away."""
        self.plugged = False
        self._on_link(False)
        self._far_namespace.ip(f"link set dev {self.port} down")

    def plug(self, peer: Ports | None = None, port: str | None = None) -> None:
        """Plug into a port of 'peer', or back where the cable was pulled from."""
        if peer:
            if self.plugged:
                self.pull()
            port = port or peer.next_port()
            self._far_namespace.ip(
                f"link set dev {self.port} netns {peer.namespace.path} name {port}"
            )
            self.peer, self._far_namespace, self.port = peer, peer.namespace, port
        self.plugged = True
        self._on_link(True)
        self._far_namespace.ip(f"link set dev {self.port} up")

    def send(self, *frames: bytes) -> None:
        """Send frames once, from the far end."""
        if not self.plugged:
            raise LabError("the cable is not plugged in")
        with self._far_namespace.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
            for frame in frames:
                raw.sendto(frame, (self.port, 0))

    def announce(self, *frames: bytes) -> Callable[[], None]:
        """Keep sending frames, as a neighbour does. Return a function that stops."""
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(BEACON_INTERVAL):
                with contextlib.suppress(OSError, LabError):  # while it is pulled
                    self.send(*frames)

        def stop() -> None:
            stopped.set()
            thread.join()

        self.send(*frames)
        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        self._lab.defer(stop)
        return stop
