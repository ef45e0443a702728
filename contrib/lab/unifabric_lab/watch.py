"""Recording what happens to a resource."""

import contextlib
import http.client
import json
import socket
import threading
import time
from dataclasses import dataclass

from .api import Client, Object, path_of
from .errors import LabError
from .waiting import wait_for


@dataclass(frozen=True)
class Event:
    type: str  # ADDED, MODIFIED or DELETED
    name: str
    object: Object
    time: float  # of arrival, by time.monotonic()

    @property
    def labels(self) -> dict[str, str]:
        return dict(self.object["metadata"].get("labels", {}))


class Watch:
    """Records every change from now on, across restarts of the API server."""

    def __init__(self, client: Client, resource: str) -> None:
        self._client = client
        self._resource = resource
        listing = client.request("GET", path_of(resource))
        self._version: str = listing["metadata"]["resourceVersion"]
        self._present = {item["metadata"]["name"] for item in listing["items"]}
        self._events: list[Event] = []
        self._closed = threading.Event()
        self._socket: socket.socket | None = None
        self._thread = threading.Thread(target=self._record, daemon=True)
        self._thread.start()

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def events(self) -> list[Event]:
        """Return the events so far, once they account for what the server holds."""
        if not self._closed.is_set():
            self._catch_up()
        return self.received()

    def received(self) -> list[Event]:
        """Return the events that have arrived, without asking the server."""
        return list(self._events)

    def names(self) -> set[str]:
        """Return the names of the objects that were written."""
        return {event.name for event in self.events()}

    def close(self) -> None:
        """Stop recording. What was recorded can still be read."""
        with contextlib.suppress(OSError, LabError):
            self.events()
        self._closed.set()
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()

    def _catch_up(self) -> None:
        listed = [item["metadata"] for item in self._client.list(self._resource)]
        newest = max((int(item["resourceVersion"]) for item in listed), default=0)
        gone = self._present - {item["name"] for item in listed}

        def caught_up() -> bool:
            deleted = {e.name for e in self.received() if e.type == "DELETED"}
            return int(self._version) >= newest and gone <= deleted

        wait_for(caught_up, f"the watch on {self._resource} to catch up")

    def _record(self) -> None:
        while True:
            with contextlib.suppress(
                OSError, ValueError, http.client.HTTPException, LabError
            ):
                self._stream()
            if self._closed.wait(0.1):
                return

    def _stream(self) -> None:
        path = path_of(self._resource, watch="true", resourceVersion=self._version)
        with contextlib.closing(self._client.send("GET", path)) as connection:
            self._socket = connection.sock
            connection.sock.settimeout(None)
            if self._closed.is_set():
                return
            reply = connection.getresponse()
            if reply.status == http.HTTPStatus.OK:
                for line in reply:
                    self._add(json.loads(line))

    def _bridge(self) -> None:
        """A server that has restarted knows no history, so record the net change."""
        listing = self._client.request("GET", path_of(self._resource))
        listed = {item["metadata"]["name"]: item for item in listing["items"]}
        since = int(self._version)
        for name in self._present - listed.keys():
            metadata = {"name": name, "resourceVersion": self._version}
            self._add({"type": "DELETED", "object": {"metadata": metadata}})
        for name, item in listed.items():
            if int(item["metadata"]["resourceVersion"]) > since:
                kind = "MODIFIED" if name in self._present else "ADDED"
                self._add({"type": kind, "object": item})
        self._version = listing["metadata"]["resourceVersion"]

    def _add(self, message: Object) -> None:
        kind, item = message["type"], message["object"]
        if kind == "ERROR":
            if item["code"] == http.HTTPStatus.GONE:
                self._bridge()
            return
        name = item["metadata"]["name"]
        self._events.append(Event(kind, name, item, time.monotonic()))
        if kind == "DELETED":
            self._present.discard(name)
        else:
            self._present.add(name)
        self._version = item["metadata"]["resourceVersion"]
