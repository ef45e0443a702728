"""The program behind contrib/quickstart: runs the tour, and keeps it on request."""

import argparse
import contextlib
import os
import shlex
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from . import signals
from .errors import LabError
from .lab import Lab
from .programs import find_program
from .tour import Tour, say

INTERRUPTED = 128 + signal.SIGINT


def fork_worker() -> Callable[[], None]:
    """Go on in a child, while the parent waits for it and passes Ctrl-C on.

    Returns a function with which the child lets the parent exit without it. The
    fork comes first because the lab's processes die with the one that made them.
    """
    from_child, to_parent = os.pipe()
    child = os.fork()
    if child:
        os.close(to_parent)
        for number in signals.ENDING:
            signal.signal(number, lambda *_: os.kill(child, signal.SIGTERM))
        detached = os.read(from_child, 1)
        sys.exit(0 if detached else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os.setsid()

    def detach() -> None:
        sys.stdout.flush()
        with open(os.devnull, "r+b") as nowhere:
            for descriptor in range(3):
                os.dup2(nowhere.fileno(), descriptor)
        os.write(to_parent, b".")

    return detach


def hand_over(tour: Tour) -> None:
    """Give the user, who may have come through sudo, a way into the cluster."""
    lab, cluster = tour.lab, tour.cluster
    user = int(os.environ.get("SUDO_UID", os.getuid()))
    ca = cluster.ca.certificate
    for path in cluster.kubeconfig, cluster.operator, ca, ca.parent, lab.dir:
        os.chown(path, user, -1)
    programs = [lab.product.cli.parent, Path(find_program("kubectl")).parent]
    sudo = "" if user == os.getuid() else "sudo "
    say("The lab is still running")
    print(f"export KUBECONFIG={cluster.kubeconfig}")
    print(f"export PATH={shlex.quote(os.pathsep.join(map(str, programs)))}:$PATH")
    print("\nTo see it in a browser, open the URL that this prints:")
    print(shlex.join([str(lab.product.cli), "ui", f"--kubeconfig={cluster.operator}"]))
    print(f"\nIts logs are in {lab.dir}/logs. To stop it: {sudo}kill {os.getpid()}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="contrib/quickstart")
    parser.add_argument("--keep", action="store_true", help="leave the lab running")
    detach = fork_worker() if parser.parse_args().keep else None
    try:
        with Lab() as lab:
            try:
                tour = Tour(lab)
                tour.run()
                if detach:
                    tour.leave_a_fault()
            except LabError:
                for name, tail in lab.logs(lines=10).items():
                    print(f"--- {name}\n{tail}", file=sys.stderr)
                raise
            if detach:
                hand_over(tour)
                detach()
                with contextlib.suppress(KeyboardInterrupt):
                    signal.pause()
            say("Stopping the lab. With --keep it stays up.")
    except LabError as error:
        print(f"quickstart: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


if __name__ == "__main__":
    sys.exit(main())
