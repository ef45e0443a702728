"""The tour that contrib/quickstart gives, on the build under test."""

import json
import os
import re
import shlex
import signal
import sys
from pathlib import Path

import unifabric_lab
from unifabric_lab import GROUP_LABEL, Endpoint


def check_the_web_view(lab, command):
    """The printed command opens it, and each of its views has something to show."""
    process = lab.spawn("ui", shlex.split(command), product=True)
    process.wait_for_log("?token=")
    port, token = re.search(r":(\d+)/\?token=(\w+)", process.log()).groups()

    def get(route, query=""):
        status, body = Endpoint(int(port)).fetch(
            f"/api/v1/{route}?token={token}&{query}"
        )
        assert status == 200, body
        return json.loads(body)

    def listed(route, key):
        return [each.get(key) for each in get(route)[route]]

    def rows():
        (item,) = get("daemons/loads", "fabric=ib0")["items"]
        return [row for device in item["devices"] for row in device["ports"]]

    lab.wait_for(lambda: get("state")["ready"], "the web view's state")
    assert get("state")["source"] == "cluster" and get("state")["daemons"]
    assert ["gpu-0007"] in [each["status"]["hosts"] for each in get("alarms")["items"]]
    for column in 1, 2, 3:
        lab.wait_for(lambda: any(row[column] for row in rows()), "load and its kin")
    (traffic,) = get("daemons/traffic", "fabric=ib0")["items"]
    assert [tier["load"]["max"] > 0.1 for tier in traffic["tiers"]] == [True] * 4
    assert get("daemons/groups")["items"][0]["name"] == "training"
    assert get("daemons/log", "of=opensm")["items"][0]["lines"]
    assert len(listed("vports", "aliasGUID")) == 2
    assert "training" in listed("pkeys", "name")
    lab.wait_for(lambda: "20.38.1900" in listed("devices", "firmware"), "firmware")
    lab.wait_for(lambda: "MMA1T00-HS" in str(listed("ports", "module")), "modules")
    assert process.stop() == 0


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
        check_the_web_view(lab, re.search(r"^\S+ ui .*", shown, re.M)[0])
    finally:
        os.kill(int(re.search(r"kill (\d+)", shown)[1]), signal.SIGTERM)
    lab.wait_for(lambda: not kubeconfig.exists(), "the lab to clean up", timeout=60)
