"""The requests of Unifabric's programs, read from the API server's audit log."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from .api import Object

# Renewals go on all the time, and events and alarms follow a change by seconds.
BACKGROUND = ("leases", "events", "fabricalarms")
WRITES = {"create", "update", "patch", "delete", "deletecollection"}

# The lab's own client and the control plane would only bury the rest.
POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "rules": [
        {"level": "None", "users": ["lab", "system:apiserver"]},
        {"level": "Metadata"},
    ],
}


@dataclass(frozen=True)
class Request:
    verb: str
    resource: str
    subresource: str
    name: str
    uri: str
    user: str
    user_agent: str
    code: int | None  # None until it is answered

    @classmethod
    def from_entry(cls, entry: Object) -> "Request":
        target = entry.get("objectRef", {})
        return cls(
            verb=entry["verb"],
            resource=target.get("resource", ""),
            subresource=target.get("subresource", ""),
            name=target.get("name", ""),
            uri=entry["requestURI"],
            user=entry.get("impersonatedUser", entry["user"]).get("username", ""),
            user_agent=entry.get("userAgent", ""),
            code=entry.get("responseStatus", {}).get("code"),
        )


class Audit:
    """Sees the requests that arrive after it is made.

    The server logs a request before serving it, so one whose effect is visible
    is always listed.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = path.stat().st_size
        self._requests: dict[str, Request] = {}

    def requests(self) -> list[Request]:
        """Return those whose User-Agent starts with "unifabric", oldest first."""
        with self._path.open("rb") as log:
            log.seek(self._offset)
            for line in log:
                if not line.endswith(b"\n"):
                    break
                self._offset += len(line)
                if line.startswith(b'{"kind":"Event"'):
                    self._add(json.loads(line))
        return list(self._requests.values())

    def writes(self, ignore: Collection[str] = BACKGROUND) -> list[Request]:
        """Return the attempts to write, except to the resources in 'ignore'."""
        return [
            request
            for request in self.requests()
            if request.verb in WRITES and request.resource not in ignore
        ]

    def _add(self, entry: Object) -> None:
        is_new = entry["stage"] == "RequestReceived"
        is_ours = entry.get("userAgent", "").startswith("unifabric")
        if is_ours and (is_new or entry["auditID"] in self._requests):
            self._requests[entry["auditID"]] = Request.from_entry(entry)
