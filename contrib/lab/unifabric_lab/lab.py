"""The lab: a directory, the processes that run in it, and their clean-up."""

import contextlib
import functools
import json
import random
import shutil
import socket
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

from . import signals
from .errors import LabError, ProductFailure
from .process import Argument, Environment, Process
from .product import SANITIZER_REPORT, Product, sanitizer_environment
from .waiting import TIMEOUT, wait_for

T = TypeVar("T")
Config = Mapping[str, Any]

# Below the ephemeral range, so that no client takes a server's port while the
# server is being restarted.
PORTS = range(20000, 32000)


@dataclass(frozen=True)
class Result:
    """What a command left behind."""

    returncode: int
    stdout: str
    stderr: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def merged(base: Config, overrides: Config) -> dict[str, Any]:
    """Lay 'overrides' over 'base', mapping by mapping."""
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            value = merged(result[key], value)
        result[key] = value
    return result


class Lab:
    """Owns everything that is started, and ends it in the reverse order.

    Leaving the "with" block raises ProductFailure if one of Unifabric's
    programs crashed, ignored SIGTERM or tripped a sanitizer.
    """

    def __init__(self, product: Product | None = None) -> None:
        self.processes: list[Process] = []
        self._product = product
        self._watched: list[Process] = []
        self._other_logs: list[Path] = []
        self._names: Counter[str] = Counter()
        self._ports: set[int] = set()
        self._frame = contextlib.ExitStack()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Lab":
        self._frame.enter_context(signals.interruptible())
        # Not under $TMPDIR: the path of a Unix socket holds 107 bytes at most.
        self.dir = Path(tempfile.mkdtemp(prefix="uf-", dir="/tmp"))
        self._frame.callback(shutil.rmtree, self.dir)
        self._logs = self.dir / "logs"
        self._logs.mkdir()
        self.sanitizers = sanitizer_environment(self._logs)
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with signals.uninterrupted():
            try:
                self._cleanup.close()
                if error_type is None:
                    self.check()
            finally:
                self._frame.close()

    @functools.cached_property
    def product(self) -> Product:
        return self._product or Product.from_environment()

    def defer(self, action: Callable[[], object]) -> None:
        """Call 'action' at the end, before what was started or deferred so far."""
        self._cleanup.callback(action)

    def unique(self, name: str) -> str:
        """Return 'name' the first time, then name-2, name-3 and so on."""
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name}-{self._names[name]}"

    def mkdir(self, name: str) -> Path:
        """Make a new directory, named after 'name'."""
        return Path(tempfile.mkdtemp(prefix=f"{name}.", dir=self.dir))

    def write(self, name: str, text: str) -> Path:
        """Create or atomically replace a file, relative to the lab's directory."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.new")
        draft.write_text(text)
        return draft.replace(path)

    def write_config(self, config: Config, name: str | None = None) -> Path:
        """Write a unifabric.yaml. Pass the name of an earlier one to replace it.

        A hook serves HTTP only if it is given a port, and then on loopback.
        """
        name = name or f"{self.unique('unifabric')}.yaml"
        base = {
            "stateDir": str(self.dir / f"{name}.state"),
            "metrics": {"port": 0, "address": "127.0.0.1"},
        }
        config = merged(base, config)
        text = json.dumps(config, indent=2, ensure_ascii=False, default=str)
        return self.write(name, text + "\n")

    def add_log(self, name: str) -> Path:
        """Make a log for what is not the lab's child. check() and logs() read it."""
        self._other_logs.append(self._logs / f"{self.unique(name)}.log")
        self._other_logs[-1].touch()
        return self._other_logs[-1]

    def free_port(self) -> int:
        """Return a TCP port of the loopback address that nobody uses."""
        for port in random.SystemRandom().sample(PORTS, 100):
            with socket.socket() as probe, contextlib.suppress(OSError):
                probe.bind(("127.0.0.1", port))
                if port not in self._ports:
                    self._ports.add(port)
                    return port
        raise LabError("found no free port")

    def spawn(
        self,
        name: str,
        argv: Sequence[Argument],
        *,
        env: Environment | None = None,
        cwd: Path | None = None,
        product: bool = False,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
        stdout: IO[bytes] | None = None,
    ) -> Process:
        """Start a process. With 'product', check() watches over it.

        It inherits no variable but PATH, and its home is the lab's directory,
        so it cannot find the user's own cluster or proxy.
        """
        env = {
            "HOME": str(self.dir),
            **(self.sanitizers if product else {}),
            **(env or {}),
        }
        log = self._logs / f"{self.unique(name)}.log"
        with signals.uninterrupted():
            process = Process(
                argv, log, cwd=cwd or self.dir, env=env, stdin=stdin, stdout=stdout
            )
            self.defer(process.stop)
        self.processes.append(process)
        if product:
            self._watched.append(process)
        return process

    def run(
        self,
        argv: Sequence[Argument],
        *,
        env: Environment | None = None,
        cwd: Path | None = None,
        product: bool = False,
        input: str | bytes = b"",
        status: int | None = 0,
        timeout: float = 2 * TIMEOUT,
    ) -> Result:
        """Run a command to its end. It must exit with 'status', unless that is None."""
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
            stdin.write(input.encode() if isinstance(input, str) else input)
            stdin.seek(0)
            process = self.spawn(
                Path(str(argv[0])).name,
                argv,
                env=env,
                cwd=cwd,
                product=product,
                stdin=stdin,
                stdout=stdout,
            )
            returncode = process.wait(timeout)
            stdout.seek(0)
            output = stdout.read().decode(errors="replace")
        result = Result(returncode, output, process.log())
        if product:
            self.check()
        elif returncode == 0:
            self.processes.remove(process)
        if status is not None and returncode != status:
            raise LabError(
                f"{process.command}\nexited with {returncode}, not {status}:\n"
                f"{result.stderr}{result.stdout[-2000:]}"
            )
        return result

    def cli(self, *args: Argument, **options: Any) -> Result:
        """Run "unifabric ARGS", with the options of run()."""
        return self.run([self.product.cli, *args], product=True, **options)

    def wait_for(
        self, condition: Callable[[], T | None], what: str, timeout: float = TIMEOUT
    ) -> T:
        """Like waiting.wait_for(), but give up as soon as the product crashes."""

        def unless_crashed() -> T | None:
            if any(process.crashed for process in self._watched):
                self.check()
            return condition()

        return wait_for(unless_crashed, what, timeout)

    def expect(self, read: Callable[..., T], expected: T, *args: object) -> None:
        """Wait until read(*args) returns 'expected'."""

        def reached() -> bool:
            found = read(*args)
            assert found == expected, found
            return True

        self.wait_for(reached, repr(expected))

    def check(self) -> None:
        """Raise ProductFailure if the product has misbehaved so far."""
        faults = []
        for process in self._watched:
            if process.crashed:
                faults.append(f"{process.name} crashed with status {process.status}")
                faults.append(process.tail())
            if process.hung:
                faults.append(f"{process.name} did not stop on SIGTERM")
        logs = [process.log_path for process in self._watched]
        for path in [*logs, *self._other_logs, *self._logs.glob("sanitizer.*")]:
            text = path.read_text(errors="replace")
            if report := SANITIZER_REPORT.search(text):
                start = text.rfind("\n", 0, report.start()) + 1
                faults.append(f"{path.name}: {text[start:start + 8000]}")
        if faults:
            raise ProductFailure("\n".join(faults))

    def logs(self, lines: int = 40) -> dict[str, str]:
        """Return the end of each process's log, by name."""
        tails = {process.name: process.tail(lines) for process in self.processes}
        for path in self._other_logs:
            text = path.read_text(errors="replace")
            tails[path.stem] = "\n".join(text.splitlines()[-lines:])
        return {name: tail for name, tail in tails.items() if tail}
