"""Steers tests/unit/client/caller, a Kubernetes client that lives as long as a test."""

import json
import os
import subprocess
from collections import defaultdict

from unifabric_lab import NeedsRoot

WHO_AM_I = "/apis/authentication.k8s.io/v1/selfsubjectreviews"


class Caller:
    """'wrapper' is a command that runs the program, such as unshare."""

    def __init__(self, lab, build, kubeconfig=None, env=None, wrapper=()):
        self._lab = lab
        self._sent = 0
        self._events = defaultdict(list)
        self._replies = {}
        self._unread = b""
        output = lab.dir / lab.unique("answers")
        argv = [*wrapper, build / "tests/unit/client/caller"]
        with output.open("wb") as stdout:
            self.process = lab.spawn(
                "caller",
                argv + ([kubeconfig] if kubeconfig else []),
                env=env,
                product=True,
                stdin=subprocess.PIPE,
                stdout=stdout,
            )
        self._output = output.open("rb")
        lab.defer(self._output.close)
        lab.defer(self.close)

    def send(self, path, method="GET", body=None, **options):
        """Start a call and return its number. caller.c lists the options."""
        self._sent += 1
        order = {"id": self._sent, "method": method, "path": path, **options}
        if body is not None:
            order["body"] = json.dumps(body)
        self.process.stdin.write(json.dumps(order).encode() + b"\n")
        self.process.stdin.flush()
        return self._sent

    def reply(self, call):
        def answer():
            self._read()
            return self._replies[call]

        return self._lab.wait_for(answer, f"the reply to call {call}")

    def events(self, call, at_least=0):
        def enough():
            self._read()
            return len(self._events[call]) >= at_least

        self._lab.wait_for(enough, f"{at_least} events")
        return self._events[call]

    def call(self, *args, **options):
        return self.reply(self.send(*args, **options))

    def who(self):
        """Return who the server takes us for, or else the problem."""
        reply = self.call(WHO_AM_I, "POST", {})
        return reply["problem"] or reply["json"]["status"]["userInfo"]["username"]

    def close(self):
        if not self.process.stdin.closed:
            self.process.stdin.close()
            assert self.process.wait() == 0, self.process.tail()

    def _read(self):
        self.process.require_running()
        *lines, self._unread = (self._unread + self._output.read()).split(b"\n")
        for answer in map(json.loads, lines):
            if "event" in answer:
                self._events[answer["id"]].append(answer["event"])
            else:
                self._replies[answer["id"]] = answer


def in_private_mounts(script, *flags):
    """Return a wrapper that first runs 'script' where its mounts affect nobody else."""
    if os.geteuid() != 0:
        raise NeedsRoot("only root can make mount namespaces")
    return ["unshare", "--mount", *flags, "sh", "-ec", f'{script}; exec "$@"', "sh"]
