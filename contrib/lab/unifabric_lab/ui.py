"""The server of the web view."""

import http.client
import json as jsonlib
import re
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .cluster import Cluster
from .errors import LabError
from .lab import Lab
from .process import Argument, Environment
from .waiting import TIMEOUT

FIRST_LINE = re.compile(r"^((http://[^/]+)/\?token=(\w+))\n", re.MULTILINE)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return jsonlib.loads(self.body)


class Ui:
    """Runs "unifabric ui ARGS", as an operator of 'cluster' if one is given.

    'url' opens the page, and 'base' is the same with no path or token. The shelf
    of snapshots and plans is a new folder, 'shelf', unless ARGS has --dir.
    """

    def __init__(
        self,
        lab: Lab,
        *args: Argument,
        cluster: Cluster | None = None,
        env: Environment | None = None,
    ) -> None:
        self.lab = lab
        state = lab.mkdir("ui-state")
        self.shelf = state / "unifabric" / "files"
        access = ["--kubeconfig", str(cluster.operator)] if cluster else []
        self.process = lab.spawn(
            "ui",
            [lab.product.cli, "ui", *access, *args],
            env={"XDG_STATE_HOME": str(state), **(env or {})},
            product=True,
        )
        self.process.wait_for_log("Ctrl-C stops it")
        self.url, self.base, self.token = FIRST_LINE.findall(self.process.log())[0]

    def connect(self) -> http.client.HTTPConnection:
        host = urllib.parse.urlsplit(self.base).netloc
        return http.client.HTTPConnection(host, timeout=2 * TIMEOUT)

    def request(
        self,
        method: str,
        route: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        """Return any answer. 'route' follows /api/v1/, unless it starts with "/".

        'headers' take the place of the one that bears the token.
        """
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"}
        path = route if route.startswith("/") else f"/api/v1/{route}"
        connection = self.connect()
        try:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            return Answer(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def get(self, route: str, **arguments: object) -> Any:
        """Return the JSON of an answer, which must have status 200."""
        if arguments:
            route += "?" + urllib.parse.urlencode(arguments, doseq=True)
        return self._json("GET", route, None)

    def post(self, route: str, json: object) -> Any:
        """The same for a POST."""
        return self._json("POST", route, jsonlib.dumps(json).encode())

    def wait_until_ready(self) -> None:
        """Wait until the fabric has been read."""
        self.lab.wait_for(lambda: bool(self.get("state")["ready"]), "the fabric")

    def stop(self) -> int:
        return self.process.stop()

    def _json(self, method: str, route: str, body: bytes | None) -> Any:
        answer = self.request(method, route, body)
        if answer.status != 200:
            raise LabError(f"{method} {route}: {answer.status} {answer.body!r}")
        return answer.json()
