"""A virtual machine that runs Debian's kernel, for a real RDMA stack."""

import platform
import shlex
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from .cluster import SERVER_NAME, Cluster
from .errors import LabError, ProductFailure
from .kernel import Kernel
from .lab import Lab, Result
from .process import Argument, Environment

T = TypeVar("T")

# The processor is emulated, and may have to share a core with much else.
TIMEOUT = 300.0
API_ADDRESS = "10.0.2.100"
KILLED = 128  # A shell's status for a command that a signal ended is above this.

# QEMU's machine and processor, and the kernel's console.
# Without a source of randomness, TLS waits for the kernel to gather some.
MACHINES = {
    "x86_64": ("pc", "Nehalem,+rdrand", "ttyS0"),
    "aarch64": ("virt", "cortex-a57", "ttyAMA0"),
}


def _etc() -> dict[str, bytes]:
    """The guest has an /etc of its own, so that this machine's settings stay out."""
    drivers = Path("/etc/libibverbs.d/rxe.driver")
    return {
        "etc/passwd": b"root:x:0:0::/root:/bin/sh\n_lldpd:x:100:100::/:/bin/false\n",
        "etc/group": b"root:x:0:\n_lldpd:x:100:\n",
        "etc/hosts": b"127.0.0.1 localhost guest\n",
        "etc/ld.so.cache": Path("/etc/ld.so.cache").read_bytes(),
        str(drivers.relative_to("/")): drivers.read_bytes(),
    }


class Job:
    """A command in the guest. Guest.spawn() makes one."""

    def __init__(self, guest: "Guest", stem: Path, log: Path, product: bool) -> None:
        self.name = log.stem
        self.product = product
        self._guest = guest
        self._stem = stem
        self._log = log

    @property
    def status(self) -> int | None:
        """The exit status as a shell gives it, or None while it runs."""
        text = self._read(".status")
        return int(text) if text.endswith("\n") else None

    @property
    def pid(self) -> int:
        self._guest.wait_for(lambda: self._read(".pid").endswith("\n"), "a start")
        return int(self._read(".pid"))

    def output(self) -> str:
        return self._read(".out")

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def wait_for_log(self, text: str) -> None:
        def logged() -> bool:
            status, log = self.status, self.log()
            if status is not None and text not in log:
                raise LabError(f"{self.name} ended with {status}:\n{log}")
            return text in log

        self._guest.wait_for(logged, f"{self.name} to log {text!r}")

    def wait(self) -> Result:
        self._guest.wait_for(lambda: self.status is not None, f"{self.name} to end")
        self._guest.check()
        return Result(int(self._read(".status")), self.output(), self.log())

    def stop(self) -> Result:
        if self.status is None:
            self._guest.run(["/busybox", "kill", self.pid], status=None)
        return self.wait()

    def _read(self, suffix: str) -> str:
        path = self._stem.with_suffix(suffix)
        return path.read_text(errors="replace") if path.exists() else ""


class Guest:
    """Boots at once, and needs no root.

    It sees this machine's /usr and the product, read-only, and the lab's directory,
    all at their own paths. Its only way out leads to the API server of 'cluster',
    for which kubeconfig() gives credentials.
    """

    def __init__(self, lab: Lab, cluster: Cluster | None = None) -> None:
        self.lab = lab
        self._dir = lab.mkdir("guest")
        self._jobs: list[Job] = []
        self._shares = [Path("/usr"), lab.product.prefix, lab.dir]
        self._network = "user,id=out,restrict=on,ipv6=off"
        if cluster:
            self._connect(cluster)
        argv = self._qemu_arguments()
        self.qemu = lab.spawn("guest", argv, stdin=subprocess.PIPE)
        self.qemu.wait_for_log("the guest is ready", timeout=TIMEOUT)
        lab.defer(self._stop_product)

    def spawn(
        self,
        name: str,
        argv: Sequence[Argument],
        *,
        env: Environment | None = None,
        product: bool = False,
    ) -> Job:
        """Start a command as root. With 'product', check() watches over it."""
        env = {**(self.lab.sanitizers if product else {}), **(env or {})}
        stem = self._dir / str(len(self._jobs))
        log = self.lab.add_log(f"guest-{name}")
        lines = [
            f"echo $$ >{stem}.pid",
            *(f"export {key}={shlex.quote(value)}" for key, value in env.items()),
            # busybox's shell would prefer its own ip, and the like, to those on PATH.
            f"exec /usr/bin/env {shlex.join(map(str, argv))} >{stem}.out 2>{log}",
        ]
        stem.with_suffix(".sh").write_text("\n".join(lines) + "\n")
        assert self.qemu.stdin
        self.qemu.stdin.write(f"{stem.name}\n".encode())
        self.qemu.stdin.flush()
        self._jobs.append(Job(self, stem, log, product))
        return self._jobs[-1]

    def run(
        self, argv: Sequence[Argument], *, status: int | None = 0, **options: Any
    ) -> Result:
        """Run a command to its end. It must exit with 'status', unless that is None."""
        result = self.spawn(Path(str(argv[0])).name, argv, **options).wait()
        if status is not None and result.returncode != status:
            raise LabError(
                f"{shlex.join(map(str, argv))}\nexited in the guest with "
                f"{result.returncode}, not {status}:\n{result.stderr}{result.stdout}"
            )
        return result

    def sh(self, script: str, **options: Any) -> Result:
        """Run a shell script, which ends at its first failure."""
        return self.run(["sh", "-ec", script], **options)

    def ip(self, *commands: str) -> None:
        """Run commands of ip(8), such as "link set dev eth0 up"."""
        batch = self.lab.write(self.lab.unique("batch"), "\n".join(commands) + "\n")
        self.run(["ip", "-batch", batch])

    def cli(self, *args: Argument, **options: Any) -> Result:
        """Run "unifabric ARGS", with the options of run()."""
        return self.run([self.lab.product.cli, *args], product=True, **options)

    def wait_for(self, condition: Callable[[], T | None], what: str) -> T:
        """Like Lab.wait_for(), with the patience that an emulator needs."""

        def unless_crashed() -> T | None:
            self.qemu.require_running()
            self._check_crashes()
            return condition()

        return self.lab.wait_for(unless_crashed, what, TIMEOUT)

    def expect(self, read: Callable[[], T], expected: T) -> None:
        """Wait until read() returns 'expected'."""

        def reached() -> bool:
            found = read()
            assert found == expected, found
            return True

        self.wait_for(reached, repr(expected))

    def check(self) -> None:
        """Raise ProductFailure if the product has misbehaved so far."""
        self.lab.check()
        self._check_crashes()

    def _check_crashes(self) -> None:
        for job in self._jobs:
            if job.product and (job.status or 0) > KILLED:
                raise ProductFailure(
                    f"{job.name} ended with {job.status}:\n{job.log()}"
                )

    def _stop_product(self) -> None:
        """Leaks are reported only at an orderly end."""
        for job in list(self._jobs):
            if job.product and job.status is None and self.qemu.running:
                job.stop()

    def kubeconfig(self, role: str, name: str) -> Path:
        """Like Cluster.identity(), but for use in the guest."""
        url = f"https://{API_ADDRESS}:{self._cluster.port}"
        server = {"server": url, "tls-server-name": SERVER_NAME}
        return self._cluster.write_kubeconfig(self._cluster.user(role, name), server)

    def _connect(self, cluster: Cluster) -> None:
        self._cluster = cluster
        # A command, since QEMU would make only one connection by itself.
        relay = f"busybox nc 127.0.0.1 {cluster.port}"
        self._network += f",guestfwd=tcp:{API_ADDRESS}:{cluster.port}-cmd:{relay}"
        if cluster.lab is not self.lab:
            self._shares.append(cluster.lab.dir)

    def _qemu_arguments(self) -> list[Argument]:
        architecture = platform.machine()
        if architecture not in MACHINES:
            raise LabError(f"the lab has no virtual machine for {architecture}")
        machine, cpu, console = MACHINES[architecture]
        kernel = Kernel()
        argv: list[Argument] = [f"qemu-system-{architecture}"]
        mounts = ""
        for number, path in enumerate(self._shares):
            tag = f"share{number}"
            share = (
                f"local,path={path},mount_tag={tag},security_model=none,multidevs=remap"
            )
            fixed = path != self.lab.dir
            argv += ["-virtfs", share + (",readonly=on" if fixed else "")]
            mounts += f"{tag} {path} {'ro,cache=loose' if fixed else 'rw'}\n"
        initramfs = kernel.initramfs(self.lab, {**_etc(), "shares": mounts.encode()})
        options = {
            "machine": machine,
            "accel": "tcg",
            "cpu": cpu,
            "m": 1024,
            "display": "none",
            "serial": "stdio",
            "netdev": self._network,
            "device": "virtio-net-pci,netdev=out,romfile=",
            "kernel": kernel.image,
            "initrd": initramfs,
            # The timer check fails, and panics, if QEMU is kept from running meanwhile.
            "append": f"console={console} quiet panic=-1 no_timer_check "
            f"mitigations=off cryptomgr.notests hostname=guest jobs={self._dir}",
        }
        for name, value in options.items():
            argv += [f"-{name}", str(value)]
        return [*argv, "-nodefaults", "-no-reboot"]
