"""One OpenSM on a simulated subnet."""

import re
import signal
from collections.abc import Mapping
from pathlib import Path

from .ibsim import Simulator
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

# Not the machine's own, from /etc/opensm.
FILE_OPTIONS = ("partition_config_file", "qos_policy_file", "prefix_routes_file")


class OpenSM:
    """A subnet manager that can be stopped and started again.

    With 'config', the path of a unifabric.yaml, it loads the plugin.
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
        self.dir = lab.mkdir("opensm")
        self._lab = lab
        self._simulator = simulator

        settings: dict[str, object] = {name: self.dir / name for name in FILE_OPTIONS}
        if config:
            settings["event_plugin_name"] = "osmunifabric"
            settings["event_plugin_options"] = f"--unifabric-config={config}"
        self._conf = self.dir / "opensm.conf"
        self._conf.write_text(
            "".join(
                f"{key} {str(value).upper() if isinstance(value, bool) else value}\n"
                for key, value in {**OPTIONS, **settings, **options}.items()
            )
        )

    def start(self, wait: bool = True) -> None:
        """Start, and wait until the subnet is up or another manager has it."""
        plugin = self._lab.product.plugin if self.config else None
        env = self._simulator.client_environment(self.node, plugin)
        env["OSM_CACHE_DIR"] = env["OSM_TMP_DIR"] = str(self.dir)
        if plugin:
            env["LD_LIBRARY_PATH"] = str(plugin.parent)
        self.process = self._lab.spawn(
            "opensm",
            ["opensm", "--config", self._conf],
            env=env,
            cwd=self.dir,
            product=plugin is not None,
        )
        if wait:
            self._lab.wait_for(self._settled, "OpenSM's first sweep", SWEEP_TIMEOUT)

    def stop(self) -> int:
        return self.process.stop()

    def kill(self) -> int:
        return self.process.kill()

    def log(self) -> str:
        """Return the log of the latest run, which the plugin writes to as well."""
        return self.process.log()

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

    def _settled(self) -> bool:
        self.process.require_running()
        return self.sweeps > 0 or self.state == "STANDBY"
