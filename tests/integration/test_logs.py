"""/api/v1/log of the plugin: its own lines, and OpenSM's file."""

import json
import os
import time
from datetime import datetime

from unifabric_lab import FatTree, InfiniBand

KEY = "5ec2e75ec2e7"


def test_both_logs_are_served_with_no_secret(lab):
    ib = InfiniBand(lab, FatTree(hosts=2, rails=1))
    ib.simulator.variables["TZ"] = "EET-2"
    path = lab.add_log("opensm-file")
    config = {
        "kubernetes": {"kubeconfig": lab.dir / "missing"},
        "infiniband": {"metrics": {"port": lab.free_port()}},
    }
    began = time.time() - 1
    opensm = ib.opensm(config=config, log_file=path, sm_key=f"0x{KEY}")

    def log(of, query=""):
        (item,) = opensm.endpoint.api(f"log?of={of}&{query}")
        assert (item["of"], item["fabric"]) == (of, "ib0")
        assert item["daemon"].startswith("unifabric-opensm-plugin on ")
        return item

    def texts(query):
        return [line["text"] for line in log("opensm", query)["lines"]]

    def append(text):
        with path.open("a") as file:
            file.write(text)

    # The plugin's lines are in both, at one time and level.
    for text, level in ("is+loaded", "info"), ("missing", "error"):
        own = lab.wait_for(lambda: log("unifabric", f"text={text}")["lines"], text)[0]
        theirs = log("opensm", f"text={text}")["lines"][0]
        assert theirs["text"].endswith(own["text"])
        for line in own, theirs:
            at = datetime.strptime(line["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
            assert began < at.timestamp() < time.time() and line["level"] == level
    assert texts("text=subnet+up") == ["SUBNET UP"]
    assert not texts("text=subnet+up&level=warning")
    assert opensm.endpoint.api("log?of=opensm&fabric=other") == []

    stamp = "Jan 01 00:00:00 000000 [0001] 0x01 ->"
    append(f"{stamp} odd: SM Key <0x{KEY}>\n{stamp} odd: M_Key 0x77, \x1b<b>\n")
    assert texts("text=odd:") == [
        "odd: SM Key <(removed)>",
        "odd: M_Key (removed),  <b>",
    ]
    assert not texts(f"text={KEY[:6]}")
    assert KEY not in json.dumps(log("opensm", "limit=1000"))

    # Only the end of a large file is read.
    os.truncate(path, 1 << 21)
    append("".join(f"{stamp} line {number}.\n" for number in range(2000)))
    assert texts("text=line+&limit=2") == ["line 1998.", "line 1999."]
    assert not texts("text=subnet+up")

    moved = path.rename(lab.dir / "rotated")
    assert "No such file" in log("opensm")["problem"]
    os.mkfifo(path)
    assert "set log_file" in log("opensm")["problem"]
    moved.replace(path)
