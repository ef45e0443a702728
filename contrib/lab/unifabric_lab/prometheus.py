"""A Prometheus server on loopback."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .endpoint import Labels
from .errors import LabError
from .lab import Config, Lab
from .waiting import TIMEOUT

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def check_metrics(lab: Lab, text: str) -> None:
    """Fail if promtool has a complaint about this page."""
    lab.run(["promtool", "check", "metrics"], input=text)


class Prometheus:
    """Scrapes these ports of the loopback address, and applies these files of rules.

    It makes its first scrape after 5 s, so start it before the daemons. 'job'
    adds to the scrape config.
    """

    def __init__(
        self,
        lab: Lab,
        ports: Iterable[int],
        rules: Iterable[Path] = (),
        job: Config | None = None,
    ) -> None:
        self.lab = lab
        home = lab.mkdir("prometheus")
        address = f"127.0.0.1:{lab.free_port()}"
        self.url = f"http://{address}"
        targets = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(path) for path in rules],
            "scrape_configs": [
                {"job_name": "unifabric", "static_configs": targets, **(job or {})}
            ],
        }
        (home / "prometheus.yml").write_text(json.dumps(config))
        flags = [
            f"--config.file={home}/prometheus.yml",
            f"--storage.tsdb.path={home}/data",
            f"--web.listen-address={address}",
        ]
        self.process = lab.spawn("prometheus", ["prometheus", *flags])
        self.process.wait_for_log("Server is ready to receive web requests")

    def get(self, path: str, **arguments: str) -> Any:
        """Return the data of a page under /api/v1/."""
        url = f"{self.url}/api/v1/{path}?{urllib.parse.urlencode(arguments)}"
        try:
            with _direct.open(url, timeout=TIMEOUT) as reply:
                return json.load(reply)["data"]
        except urllib.error.HTTPError as error:
            raise LabError(f"{arguments}: {error.read().decode()}") from error

    def query(self, expression: str) -> list[tuple[Labels, float]]:
        """Return the labels and the present value of each series."""
        found = self.get("query", query=expression)["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]

    def value(self, expression: str) -> float:
        """Return the value of the only series. wait_for() waits until there is one."""
        found = self.query(expression)
        assert len(found) == 1, f"{expression} gives {found}"
        return found[0][1]
