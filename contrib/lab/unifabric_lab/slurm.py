"""Slurm's controller, with a munged of its own and no slurmd."""

import os
import re
import secrets
from collections.abc import Iterable
from typing import Any

from .errors import NeedsRoot
from .lab import Lab, Result
from .process import Argument


class Slurm:
    """A slurmctld that knows 'nodes', and reads the tree in the file 'topology'.

    Write that file before start(). Programs find the controller through 'env'.
    """

    def __init__(self, lab: Lab, nodes: Iterable[str]) -> None:
        if os.geteuid() != 0:
            raise NeedsRoot("only root can give slurmctld a host name of its own")
        self.lab = lab
        self.dir = lab.mkdir("slurm")
        self.topology = self.dir / "topology.conf"
        self.env = {"SLURM_CONF": str(self.dir / "slurm.conf")}
        settings = {
            "ClusterName": "lab",
            "SlurmctldHost": "localhost(127.0.0.1)",
            "SlurmctldPort": lab.free_port(),
            "SlurmdPort": lab.free_port(),
            "CommunicationParameters": "NoCtldInAddrAny",
            "AuthInfo": f"socket={self.dir}/munge.socket",
            "StateSaveLocation": self.dir,
            "SlurmctldPidFile": self.dir / "slurmctld.pid",
            "SlurmdTimeout": 0,
            "MessageTimeout": 5,
            "MailProg": "/bin/true",
            "TopologyPlugin": "topology/tree",
        }
        lines = [f"{key}={value}" for key, value in settings.items()]
        lines += [f"NodeName={node} NodeAddr=127.0.0.1 State=IDLE" for node in nodes]
        lines += ["PartitionName=all Nodes=ALL Default=YES"]
        (self.dir / "slurm.conf").write_text("\n".join(lines) + "\n")

    def start(self) -> None:
        key = self.dir / "munge.key"
        key.touch(0o600)
        key.write_bytes(secrets.token_bytes(32))
        files = [f"--{n}-file={self.dir}/munge.{n}" for n in ("key", "pid", "seed")]
        socket = self.dir / "munge.socket"
        # It wants a socket that every user can reach, and a lab is private.
        self.lab.spawn("munged", ["munged", "-F", "-f", f"--socket={socket}", *files])
        self.lab.wait_for(socket.exists, "munged to listen")

        # It listens on every address, or on that of the host's name.
        script = "echo localhost > /proc/sys/kernel/hostname && exec slurmctld -D"
        self.controller = self.lab.spawn(
            "slurmctld", ["unshare", "--uts", "sh", "-c", script], env=self.env
        )
        self.controller.wait_for_log("Running as primary controller")
        self.lab.wait_for(
            lambda: self.run("scontrol", "ping", status=None).returncode == 0,
            "slurmctld to answer",
        )

    def run(self, *argv: Argument, **options: Any) -> Result:
        """Run one of Slurm's commands, with the options of Lab.run()."""
        return self.lab.run(argv, env=self.env, **options)

    def expand(self, hosts: str) -> list[str]:
        return self.run("scontrol", "show", "hostnames", hosts).stdout.split()

    def switches(self) -> dict[str, dict[str, str]]:
        """Return the fields that "scontrol show topology" gives each switch."""
        lines = self.run("scontrol", "show", "topology").stdout.splitlines()
        rows = (dict(re.findall(r"(\w+)=(\S+)", line)) for line in lines)
        return {row["SwitchName"]: row for row in rows}

    def drained(self) -> dict[str, str]:
        """Return the reason of each node that is drained."""
        text = self.run("sinfo", "-h", "-N", "-t", "drain", "-o", "%N %E").stdout
        return dict(line.split(" ", 1) for line in text.splitlines())
