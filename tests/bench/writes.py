"""Recording the product's writes, and sending them again from the bare client."""

import copy
import json
import os
import subprocess
import urllib.parse
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from unifabric_lab import LabError
from unifabric_lab.audit import WRITES

# One entry for a write, with its body. The bare client pays for it as the product does.
AUDIT_RULES = [
    {"level": "None", "users": ["lab", "system:apiserver"]},
    {"level": "None", "resources": [{"group": "coordination.k8s.io"}]},
    {"level": "Request", "verbs": sorted(WRITES), "omitStages": ["RequestReceived"]},
]

METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}
WHO_AM_I = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


@dataclass(frozen=True)
class Write:
    method: str
    path: str
    body: dict
    resource: str = ""
    name: str = ""
    succeeded: bool = True
    ended: float = 0  # by time.time()

    @classmethod
    def from_entry(cls, entry):
        return cls(
            METHODS[entry["verb"]],
            entry["requestURI"],
            entry.get("requestObject", {}),
            entry["objectRef"]["resource"],
            entry["objectRef"].get("name", ""),
            entry["responseStatus"]["code"] < 300,
            datetime.strptime(
                entry["stageTimestamp"], "%Y-%m-%dT%H:%M:%S.%f%z"
            ).timestamp(),
        )

    @property
    def is_apply(self):
        return "force" in urllib.parse.parse_qs(self.path.partition("?")[2])

    @property
    def target(self):
        """A write supersedes an earlier one that has the same target."""
        return self.method, self.path, self.name

    def request(self):
        """Return it for the bare client, less the version that it was planned from."""
        body = copy.copy(self.body)
        body["metadata"] = dict(body.get("metadata", {}))
        body["metadata"].pop("resourceVersion", None)
        patch = "apply-patch+yaml" if self.is_apply else "merge-patch+json"
        kind = patch if self.method == "PATCH" else "json"
        accept = METADATA if self.resource == "nodes" else "application/json"
        return {
            "method": self.method,
            "path": self.path,
            "headers": [f"Content-Type: application/{kind}", f"Accept: {accept}"],
            "body": json.dumps(body, separators=(",", ":")),
        }


class Record:
    """Every write of Unifabric's programs but those to Leases, from the audit log.

    A mark is a place in it. Taking one is cheap, so it can be done while timing.
    """

    def __init__(self, cluster):
        self._path = cluster.dir / "audit.log"

    def mark(self):
        return self._path.stat().st_size

    def between(self, start=0, end=None):
        with self._path.open("rb") as log:
            log.seek(start)
            lines = log.read((self.mark() if end is None else end) - start)
        return [
            Write.from_entry(json.loads(line))
            for line in lines.split(b"\n")[:-1]
            if b'"userAgent":"unifabric' in line and line.startswith(b'{"kind"')
        ]


def latest(writes):
    """Return the last successful write to each target."""
    return {write.target: write for write in writes if write.succeeded}


def by_object(writes):
    """Return chains that leave the same objects, with no retry or passing state."""
    chains = {}
    for write in latest(writes).values():
        chains.setdefault((write.resource, write.name), []).append(write)
    return [
        sorted(chain, key=lambda write: write.method != "POST")
        for chain in chains.values()
    ]


def withdrawal(writes, host):
    """Return the chain that a host's label needed: its NICs, and then its Node."""
    chain = []
    for write in writes:
        if write.name == host and write.succeeded:
            if write.resource == "nodes":
                return [*chain, write]
            if write.is_apply and not chain:
                chain.append(write)
    raise LabError(f"the audit log has no write to the Node {host}")


class Bare:
    """The bare client. What it sends as the user "lab" is not audited."""

    def __init__(self, cluster, user="admin", namespace=None):
        program = Path(os.environ["UNIFABRIC_BUILD"], "tests/bench/bare")
        argv = [program, cluster.url, cluster.ca.certificate, cluster.tokens[user]]
        reader, writer = os.pipe()
        self._answers = open(reader)
        cluster.lab.defer(self._answers.close)
        with open(writer, "wb") as output:
            self._process = (namespace or cluster.lab).spawn(
                "bare", argv, stdin=subprocess.PIPE, stdout=output
            )
        # As the product's is, its connection is open before anything is timed.
        self.send([[Write("POST", WHO_AM_I, {})]])

    def send(self, chains):
        """Return when the first request left and the last reply came, as monotonic."""
        batch = [[write.request() for write in chain] for chain in chains]
        self._process.stdin.write(json.dumps(batch).encode() + b"\n")
        self._process.stdin.flush()
        answer = self._answers.readline()
        if not answer:
            raise LabError(self._process.tail())
        return tuple(map(float, answer.split()))
