"""One OpenSM on a simulated subnet."""

import json
import re
import signal
from collections.abc import Mapping
from pathlib import Path

from .endpoint import Endpoint
from .ibsim import Simulator, compile_preload
from .lab import Lab
from .process import Process
from .topology import Node

SWEEP_TIMEOUT = 120.0

OPTIONS = {
    "log_file": "stdout",
    "force_log_flush": True,
    # A switch that sends more than ten traps is ignored for a while. Frequent
    # light sweeps pick up what it had to say.
    "sweep_interval": 2,
    # A standby takes over after 3 s, not 40.
    "sminfo_polling_timeout": 1000,
    "polling_retry_number": 3,
    # The default of 500 deadlocks umad2sim.
    "perfmgr_max_outstanding_queries": 8,
}

# A manager that polls a master of lower priority sends it trap 144. ibsim drops the
# answer, and that manager's next sweep waits for it until it times out. One that is
# to outrank a master had therefore better not look before the master does.
NO_POLLING = {"sminfo_polling_timeout": 3_600_000}
NO_SWEEPING = {"sweep_interval": 0, "sweep_on_trap": False}

# A pass every second. A port's first reading, in the second pass, is only a baseline.
PERFMGR = {"perfmgr": True, "perfmgr_sweep_time_s": 1, "perfmgr_log_errors": False}

# Not the machine's own, from /etc/opensm.
FILE_OPTIONS = ("partition_config_file", "qos_policy_file", "prefix_routes_file")


def endpoint_of(config: Path) -> Endpoint:
    """Return where the plugin, or an import that watches, serves with this config."""
    return Endpoint(json.loads(config.read_text())["infiniband"]["metrics"]["port"])


class OpenSM:
    """A subnet manager that can be stopped and started again.

    With 'config', the path of a unifabric.yaml, it loads the file 'plugin'.
    """

    process: Process

    def __init__(
        self,
        lab: Lab,
        simulator: Simulator,
        node: Node,
        config: Path | None,
        options: Mapping[str, object],
    ) -> None:
        self.node = node
        self.config = config
        self.plugin = lab.product.plugin if config else None
        self.dir = lab.mkdir("opensm")
        self._lab = lab
        self._simulator = simulator

        settings: dict[str, object] = {name: self.dir / name for name in FILE_OPTIONS}
        if config:
            settings["event_plugin_name"] = "osmunifabric"
            settings["event_plugin_options"] = f"--unifabric-config={config}"
        self._conf = self.dir / "opensm.conf"
        self._options = {**OPTIONS, **settings, **options}
        self._write_conf()
        self._timeouts = self.dir / "timeouts.so"
        self._timeouts.write_bytes(compile_preload("timeouts.c"))

    def start(self, wait: bool = True) -> None:
        """Start, and wait until the subnet is up or another manager has it."""
        env = self._simulator.client_environment(self.node, self.plugin)
        env["LD_PRELOAD"] += f":{self._timeouts}"
        env["OSM_CACHE_DIR"] = env["OSM_TMP_DIR"] = str(self.dir)
        if self.plugin:
            env["LD_LIBRARY_PATH"] = str(self.plugin.parent)
        self.process = self._lab.spawn(
            "opensm",
            ["opensm", "--config", self._conf],
            env=env,
            cwd=self.dir,
            product=self.plugin is not None,
        )
        if wait:
            self._lab.wait_for(self._settled, "OpenSM's first sweep", SWEEP_TIMEOUT)

    def stop(self) -> int:
        return self.process.stop()

    def kill(self) -> int:
        return self.process.kill()

    def log(self) -> str:
        """Return the log of the latest run, which the plugin writes to as well."""
        return self.log_path.read_text(errors="replace")

    @property
    def log_path(self) -> Path:
        """Its standard output, unless it was given a Path as log_file."""
        path = self._options["log_file"]
        return path if isinstance(path, Path) else self.process.log_path

    @property
    def endpoint(self) -> Endpoint:
        """Where the plugin serves, if InfiniBand.write_config() chose."""
        assert self.config
        return endpoint_of(self.config)

    @property
    def url(self) -> str:
        return self.endpoint.url

    @property
    def state(self) -> str:
        """DISCOVERING, STANDBY or MASTER."""
        states: list[str] = re.findall(r"Entering (\w+) state", self.log())
        return states[-1] if states else "DISCOVERING"

    @property
    def sweeps(self) -> int:
        """How many heavy sweeps have brought the subnet up."""
        return self.log().count("-> SUBNET UP")

    def sweep(self) -> None:
        """Ask for a heavy sweep, and wait until one has ended."""
        before = self.sweeps
        self.process.signal(signal.SIGHUP)
        self._lab.wait_for(lambda: self.sweeps > before, "a sweep", SWEEP_TIMEOUT)

    def rank_below(self, other: "OpenSM") -> None:
        """Take a priority just below that of 'other', and begin a heavy sweep."""
        self._options["sm_priority"] = int(str(other._options["sm_priority"])) - 1
        self._write_conf()
        self.process.signal(signal.SIGHUP)

    def hand_over(self, standby: "OpenSM") -> None:
        """Yield to a standby that has NO_POLLING, and wait until it has swept."""
        self.sweep()  # Outlasts the one poll that even such a standby begins with.
        before = standby.sweeps
        self.rank_below(standby)
        self._lab.wait_for(
            lambda: standby.sweeps > before and self.state == "STANDBY", "the handover"
        )

    def _write_conf(self) -> None:
        lines = (
            f"{key} {str(value).upper() if isinstance(value, bool) else value}\n"
            for key, value in self._options.items()
        )
        self._lab.write(str(self._conf), "".join(lines))

    def _settled(self) -> bool:
        self.process.require_running()
        return self.sweeps > 0 or self.state == "STANDBY"
