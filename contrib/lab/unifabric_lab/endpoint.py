"""A daemon's HTTP endpoint, as a client on its own machine sees it."""

import http.client
import json
import re
from typing import Any

from .netns import Namespace
from .waiting import TIMEOUT

Labels = dict[str, str]


def series(page: str, name: str, /, **wanted: str) -> list[tuple[Labels, float]]:
    """Return the labels and value of each unifabric_NAME that has these labels."""
    found = []
    for text, value in re.findall(rf"^unifabric_{name}({{.*}})? (\S+)$", page, re.M):
        labels = dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', text))
        if wanted.items() <= labels.items():
            found.append((labels, float(value)))
    return found


class Endpoint:
    """A port of a loopback address, in this namespace or in 'namespace'.

    What needs an answer asserts that it got one, so wait_for() waits for it.
    """

    def __init__(
        self, port: int, namespace: Namespace | None = None, address: str = "127.0.0.1"
    ) -> None:
        self.port = port
        self.url = (
            f"http://[{address}]:{port}"
            if ":" in address
            else f"http://{address}:{port}"
        )
        self._address = address
        self._namespace = namespace

    def fetch(self, path: str) -> tuple[int | None, str]:
        """Return the status and the body, or None and "" if nobody answers."""

        def inside() -> tuple[int | None, str]:
            connection = http.client.HTTPConnection(self._address, self.port, TIMEOUT)
            try:
                connection.request("GET", path)
                reply = connection.getresponse()
                return reply.status, reply.read().decode()
            except (ConnectionError, http.client.IncompleteRead):
                return None, ""
            finally:
                connection.close()

        return self._namespace.call(inside) if self._namespace else inside()

    def ask(self, route: str) -> tuple[int, Any]:
        """Return the status of /api/v1/ROUTE, and its items or its error."""
        status, body = self.fetch(f"/api/v1/{route}")
        assert status, f"nobody answers at {self.url}"
        return status, json.loads(body)["items" if status == 200 else "error"]

    def api(self, route: str) -> Any:
        """Return the items of /api/v1/ROUTE."""
        status, items = self.ask(route)
        assert status == 200, (route, status, items)
        return items

    def events(self, kind: str) -> list[Any]:
        return [event for event in self.api("events") if event["kind"] == kind]

    def page(self) -> str:
        """Return /metrics."""
        status, body = self.fetch("/metrics")
        assert status == 200, (self.url, status)
        return body

    def values(self, name: str, /, **labels: str) -> list[float]:
        return [value for _, value in series(self.page(), name, **labels)]

    def value(self, name: str, /, **labels: str) -> float:
        """Return that of the only unifabric_NAME with these labels."""
        values = self.values(name, **labels)
        assert len(values) == 1, (name, labels, values)
        return values[0]
