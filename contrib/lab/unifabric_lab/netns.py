"""Network namespaces that have no name, and so cannot outlive the lab."""

import ctypes
import os
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from .errors import NeedsRoot
from .lab import Lab, Result
from .process import Argument, Process

T = TypeVar("T")

CLONE_NEWNET = 0x40000000

_libc = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _in_new_thread(action: Callable[[], T]) -> T:
    """A namespace belongs to a thread, so the caller's stays as it is."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(action).result()


def _create() -> int:
    _checked(_libc.unshare(CLONE_NEWNET))
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


class Namespace:
    """Held open by a descriptor. Its interfaces vanish with it."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        try:
            self._fd = _in_new_thread(_create)
        except PermissionError as error:
            raise NeedsRoot("only root can make network namespaces") from error
        lab.defer(lambda: os.close(self._fd))
        self.path = Path(f"/proc/{os.getpid()}/fd/{self._fd}")

    def call(self, action: Callable[[], T]) -> T:
        """Call a function inside."""

        def inside() -> T:
            _checked(_libc.setns(self._fd, CLONE_NEWNET))
            return action()

        return _in_new_thread(inside)

    def socket(self, family: int, kind: int) -> socket.socket:
        return self.call(lambda: socket.socket(family, kind))

    def sysctl(self, name: str, value: int) -> None:
        self.call(lambda: Path("/proc/sys", *name.split(".")).write_text(str(value)))

    def run(self, argv: Sequence[Argument], **options: Any) -> Result:
        """Run a command inside, with the options of Lab.run()."""
        return self._lab.run(["nsenter", f"--net={self.path}", *argv], **options)

    def spawn(self, name: str, argv: Sequence[Argument], **options: Any) -> Process:
        """Start a process inside, with the options of Lab.spawn()."""
        argv = ["nsenter", f"--net={self.path}", *argv]
        return self._lab.spawn(name, argv, **options)

    def ip(self, *commands: str) -> None:
        """Run commands of ip(8), such as "link set dev eth0 up"."""
        self.run(["ip", "-batch", "-"], input="\n".join(commands) + "\n")
