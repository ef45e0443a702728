"""The tour that contrib/quickstart gives, on the build under test."""

import os
import re
import signal
import sys
from pathlib import Path

import unifabric_lab
from unifabric_lab import GROUP_LABEL


def test_the_tour_shows_labels_go_and_can_be_kept(lab):
    env = {
        "PYTHONPATH": str(Path(unifabric_lab.__file__).parent.parent),
        "UNIFABRIC_PREFIX": os.environ["UNIFABRIC_PREFIX"],
    }
    argv = [sys.executable, "-m", "unifabric_lab.quickstart", "--keep"]
    shown = lab.run(argv, env=env, timeout=240).stdout
    kubeconfig = Path(re.search(r"export KUBECONFIG=(\S+)", shown)[1])
    try:
        assert "gpu-0002 lost its label" in shown
        assert "The link from gpu-0007 mlx5_2 to leaf-007 port 3 is down" in shown
        argv = [
            "kubectl",
            "--kubeconfig",
            kubeconfig,
            "get",
            "nodes",
            "-l",
            GROUP_LABEL,
        ]
        assert "gpu-0002" in lab.run(argv).stdout
    finally:
        os.kill(int(re.search(r"kill (\d+)", shown)[1]), signal.SIGTERM)
    lab.wait_for(lambda: not kubeconfig.exists(), "the lab to clean up", timeout=60)
