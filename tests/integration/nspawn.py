"""A fresh root of this machine's distribution, booted with its own systemd."""

import contextlib
import os
import platform
import signal
from pathlib import Path

from unifabric_lab import LabError, NeedsRoot

SLOW = 1200.0  # For downloads and builds
# Unlike the product, apt may need the machine's proxy.
PROXY = {key: os.environ[key] for key in ("http_proxy",) if key in os.environ}
APT_ENV = {"DEBIAN_FRONTEND": "noninteractive", **PROXY}
APT = [
    "apt-get",
    "-qq",
    "--no-install-recommends",
    "-oDpkg::Options::=--force-unsafe-io",
]


def start_debootstrap(lab, root):
    """Start to fill 'root' from the mirror that this machine's apt uses."""
    if os.geteuid() != 0:
        raise NeedsRoot("only root can run debootstrap")
    system = platform.freedesktop_os_release()
    release, origin = system["VERSION_CODENAME"], system["ID"].capitalize()
    query = ["apt-get", "indextargets", "--format=$(REPO_URI)"]
    mirrors = lab.run([*query, f"Origin: {origin}", f"Release: {release}"]).stdout
    if not mirrors:
        raise LabError(f"apt knows no mirror of {origin} {release}: run apt-get update")
    # In namespaces of its own, it can leave no mount or process behind.
    argv = ["unshare", "--mount", "--pid", "--kill-child", "eatmydata", "debootstrap"]
    argv += ["--variant=minbase", "--include=systemd,systemd-sysv"]
    if origin == "Ubuntu":
        argv.append("--components=main,universe")
    argv += [release, root, mirrors.split()[0]]
    return lab.spawn("debootstrap", argv, env=PROXY)


def download(lab, root, *packages):
    """Fetch what these need, since the booted machine has no way out."""
    argv = ["chroot", root, *APT, "--download-only", "install", *packages]
    lab.run(argv, env=APT_ENV, timeout=SLOW)


def new_cgroups(lab):
    """Make a group below ours in each hierarchy that systemd keeps its units in."""
    top = Path("/sys/fs/cgroup")
    mounts = {"": top / "unified", "name=systemd": top / "systemd"}
    if (top / "cgroup.controllers").exists():
        mounts = {"": top}
    groups = []
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, ours = line.split(":", 2)
        if controllers in mounts and mounts[controllers].is_dir():
            groups.append(mounts[controllers] / ours.lstrip("/") / lab.dir.name)
            groups[-1].mkdir()
            lab.defer(lambda group=groups[-1]: remove_cgroup(lab, group))
    return groups


def remove_cgroup(lab, group):
    def removed():
        for folder, _, _ in os.walk(group, topdown=False):
            with contextlib.suppress(OSError):  # A process is still ending.
                os.rmdir(folder)
        return not group.exists()

    lab.wait_for(removed, f"{group} to be empty")


class Machine:
    """Has the network of 'namespace', and of our files only those in 'binds'."""

    def __init__(self, lab, root, namespace, binds):
        self.lab = lab
        enter = "".join(
            f"echo $$ >{each}/cgroup.procs && " for each in new_cgroups(lab)
        )
        name = f"uf-{lab.dir.name.encode().hex()}"  # It must be fit for a host.
        nspawn = namespace.spawn(
            "systemd-nspawn",
            [
                *("sh", "-c", enter + 'exec "$@"', "sh", "systemd-nspawn"),
                *("--boot", f"--directory={root}", f"--machine={name}"),
                *("--register=no", "--keep-unit", "--link-journal=no"),
                *("--console=pipe", "--suppress-sync=yes"),
                *(f"--bind-ro={ours}:{its}" for its, ours in binds.items()),
            ],
        )

        def find_systemd():
            nspawn.require_running()
            task = Path(f"/proc/{nspawn.pid}/task/{nspawn.pid}")
            for child in (task / "children").read_text().split():
                if Path(f"/proc/{child}/root/run/systemd/private").exists():
                    return int(child)

        self.pid = lab.wait_for(find_systemd, "systemd to start", SLOW)
        systemd = os.pidfd_open(self.pid)
        lab.defer(lambda: os.close(systemd))
        lab.defer(lambda: signal.pidfd_send_signal(systemd, signal.SIGKILL))
        self._enter = ["nsenter", f"--target={self.pid}", "--all", "--root", "--wd"]
        self.run("systemctl", "start", "multi-user.target")
        lab.spawn("journal", [*self._enter, "journalctl", "--follow"])

    def run(self, *argv, **options):
        """Run a command as root, and return its output."""
        return self.lab.run([*self._enter, *argv], **options).stdout

    def apt(self, *args):
        self.run(*APT, *args, env=APT_ENV, timeout=SLOW)

    def write(self, path, text, owner="root", mode="644"):
        self.run(
            "install", "-D", "-o", owner, "-m", mode, "/dev/stdin", path, input=text
        )

    def show(self, unit, key="ActiveState"):
        return self.run("systemctl", "show", "--value", "-p", key, unit).strip()
