"""One child process and its log."""

import contextlib
import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from .errors import LabError
from .programs import find_program, search_path
from .waiting import TIMEOUT, wait_for

Argument = str | int | os.PathLike[str]
Environment = Mapping[str, str]

STOP_TIMEOUT = 15.0


class Process:
    """A child that leads a process group of its own.

    Ctrl-C therefore reaches the lab alone, which stops its children in order.
    The kernel kills the child when the thread that started it ends, so little
    is left even of a lab that was killed outright.
    """

    def __init__(
        self,
        argv: Sequence[Argument],
        log_path: Path,
        *,
        cwd: Path,
        env: Environment,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
        stdout: IO[bytes] | None = None,
    ) -> None:
        self.name = log_path.stem
        self.log_path = log_path
        self.hung = False
        self._signals_sent: set[int] = set()

        # env(1) sets the variables last, which keeps LD_PRELOAD out of setpriv.
        command = [f"{key}={value}" for key, value in env.items()]
        command += [find_program(str(argv[0])), *map(str, argv[1:])]
        self.command = shlex.join(command)
        with log_path.open("ab") as log:
            self._child = subprocess.Popen(
                [find_program("setpriv"), "--pdeathsig=KILL", "env", *command],
                cwd=cwd,
                env={"PATH": search_path(), "LC_ALL": "C.UTF-8"},
                stdin=stdin,
                stdout=stdout or log,
                stderr=log,
                start_new_session=True,
            )
        self.pid = self._child.pid
        self.stdin = self._child.stdin

    @property
    def status(self) -> int | None:
        """The exit status, minus the signal that ended it, or None while it runs."""
        if self._child.returncode is not None:
            return self._child.returncode
        # Left unreaped, the child keeps its ID from being reused until stop().
        end = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if end is None:
            return None
        return end.si_status if end.si_code == os.CLD_EXITED else -end.si_status

    @property
    def running(self) -> bool:
        return self.status is None

    @property
    def crashed(self) -> bool:
        """Whether it died of a signal that the lab did not send."""
        status = self.status
        return status is not None and status < 0 and -status not in self._signals_sent

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def tail(self, lines: int = 40) -> str:
        return "\n".join(self.log().splitlines()[-lines:])

    def require_running(self) -> None:
        if not self.running:
            raise LabError(f"{self.name} ended with {self.status}:\n{self.tail()}")

    def wait_for_log(self, text: str, count: int = 1, timeout: float = TIMEOUT) -> None:
        """Wait until 'text' has been logged 'count' times in all."""

        def logged() -> bool:
            running = self.running
            found = self.log().count(text) >= count
            if not found and not running:
                self.require_running()
            return found

        wait_for(logged, f"{self.name} to log {text!r}", timeout)

    def wait(self, timeout: float = TIMEOUT) -> int:
        """Wait for the process to end by itself, and return its status."""
        wait_for(lambda: not self.running, f"{self.name} to end", timeout)
        return self._reap()

    def signal(self, number: int) -> None:
        if self.running:
            self._signals_sent.add(number)
            os.kill(self.pid, number)

    def pause(self) -> None:
        self.signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.signal(signal.SIGCONT)

    def stop(self, timeout: float = STOP_TIMEOUT) -> int:
        """Send SIGTERM and return the status. One that stays is 'hung', and killed."""
        # In the other order, SIGCONT may undo the stop that LeakSanitizer waits for.
        self.resume()
        self.signal(signal.SIGTERM)
        try:
            return self.wait(timeout)
        except LabError:
            self.hung = True
            return self.kill()

    def kill(self) -> int:
        """End the process and its children without warning."""
        if self.running:
            self._signals_sent.add(signal.SIGKILL)
        return self._reap()

    def _reap(self) -> int:
        if self._child.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        if self.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.stdin.close()
        return self._child.wait()
