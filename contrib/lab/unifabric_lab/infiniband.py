"""A simulated InfiniBand subnet, and what an operator can do to it."""

import copy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .cluster import Cluster
from .errors import LabError
from .ibsim import Simulator
from .lab import Config, Lab, Result, merged
from .netfile import read_scan
from .opensm import OpenSM
from .process import Argument, Process
from .topology import End, Kind, Node, Topology, Where

NODE_TYPES = {Kind.ADAPTER: 1, Kind.SWITCH: 2, Kind.ROUTER: 3}

# These are in both attributes. PortCounters has only 32 bits of them.
DATA_COUNTERS = ("PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts")


class InfiniBand:
    """ibsim, loaded with a Topology or with the file of a saved scan.

    'topology' is a copy that follows the recabling. Programs attach to the node
    named by 'at', or else to 'default_node': the switch with the most cables to
    other switches, so that no fault of a host or a leaf cuts them off.
    """

    def __init__(self, lab: Lab, source: Topology | Path) -> None:
        self.lab = lab
        self.topology = (
            read_scan(source) if isinstance(source, Path) else copy.deepcopy(source)
        )
        self.simulator = Simulator(lab, self.topology)
        self.default_node = max(reversed(self.topology.nodes), key=self._centrality)
        self._pulled: dict[End, End] = {}
        self._killed: dict[str, list[End]] = {}

    # Programs

    def write_config(self, cluster: Cluster, config: Config | None = None) -> Path:
        """Write a unifabric.yaml for the plugin or for "unifabric import"."""
        base = {
            "kubernetes": {"kubeconfig": cluster.identity("opensm")},
            "infiniband": {"metrics": {"port": self.lab.free_port()}},
        }
        return self.lab.write_config(merged(base, config or {}))

    def opensm(
        self,
        cluster: Cluster | None = None,
        config: Config | Path | None = None,
        *,
        at: str | None = None,
        priority: int = 0,
        wait: bool = True,
        **options: object,
    ) -> OpenSM:
        """Start OpenSM, with further 'options' for its opensm.conf.

        It loads the plugin if given a cluster, with settings to add in 'config',
        or if 'config' is a file.
        """
        if cluster and not isinstance(config, Path):
            config = self.write_config(cluster, config)
        if config is not None and not isinstance(config, Path):
            config = self.lab.write_config(config)
        options = {"sm_priority": priority, **options}
        opensm = OpenSM(self.lab, self.simulator, self._node(at), config, options)
        opensm.start(wait)
        return opensm

    def run(
        self, argv: Sequence[Argument], *, at: str | None = None, **options: Any
    ) -> Result:
        """Run a program such as ibnetdiscover, with the options of Lab.run()."""
        env = self.simulator.client_environment(self._node(at), None)
        return self.lab.run(argv, env={**env, **options.pop("env", {})}, **options)

    def cli(self, *args: Argument, at: str | None = None, **options: Any) -> Result:
        """Run "unifabric ARGS" on the subnet, with the options of Lab.run()."""
        env = self.simulator.client_environment(self._node(at), self.lab.product.cli)
        return self.lab.cli(*args, env={**env, **options.pop("env", {})}, **options)

    def spawn_cli(self, *args: Argument, at: str | None = None) -> Process:
        """Start "unifabric ARGS" on the subnet, and leave it running."""
        cli = self.lab.product.cli
        env = self.simulator.client_environment(self._node(at), cli)
        return self.lab.spawn("unifabric", [cli, *args], env=env, product=True)

    # Cables. A bare name stands for port 1, or as 'to' for a port that is free.

    def pull(self, *ends: Where) -> None:
        """Pull these cables, all at once."""
        self._apply([self._unlink(_end(end)) for end in ends])

    def plug(self, end: Where, to: Where | None = None) -> None:
        """Plug a port into 'to', or back where it was pulled from."""
        self._apply([self._link(_end(end), to)])

    def move(self, end: Where, to: Where) -> None:
        """Take a cable's far end to another port, too fast for a sweep to see."""
        self._apply([self._unlink(_end(end)), self._link(_end(end), to)])

    def kill(self, name: str) -> None:
        """Cut a node's power: all its links drop at once."""
        # Uplinks go first, or a dying leaf would report each of its hosts.
        ends = sorted(self.topology.cabled(name), key=self._is_trunk, reverse=True)
        self._killed[name] = ends
        self._apply([self._unlink(end) for end in ends if end in self.topology.peers])

    def revive(self, name: str) -> None:
        """Undo kill(), but for the cables that have since gone elsewhere."""
        commands = []
        for end in reversed(self._killed.pop(name)):
            far = self._pulled.get(end)
            if far and far[0] in self._killed:
                self._killed[far[0]].append(far)
            elif far:
                commands.append(self._link(end, far))
        self._apply(commands)

    # Nodes

    def drop_mads(self, name: str, percent: int = 100, attribute: int = 0) -> None:
        """Make a node ignore a share of all MADs, or of those for one attribute."""
        self._apply([f'Error "{self.topology[name].id}" {percent} {attribute}'])

    def describe(self, name: str, description: str | bytes, trap: bool = True) -> None:
        """Change a node's description, and announce it with trap 144 or not."""
        node = self.topology[name]
        raw = description.encode() if isinstance(description, str) else description
        self.simulator.set_description(node, raw)
        node.description = raw.decode(errors="replace")
        if trap:
            self._send_trap(name)

    def report_bad_pkey(self, name: str, source: str) -> None:
        """Make a node send trap 257, about a packet from 'source'."""
        self._send_trap(name, self.simulator.lids(self.topology[source])[0])

    # Counters, by their names in the specification: SymbolErrorCounter,
    # LinkDownedCounter, PortRcvErrors, PortXmitDiscards, PortXmitWait, PortXmitData...

    def set_counters(self, end: Where, **values: int) -> None:
        """Set a port's counters, all at once.

        Data counters count words of 4 bytes, and MADs move them a little too.
        """
        commands = []
        for name, value in values.items():
            prefix = f"PerformanceSet {self._address(_end(end))} PortCounters"
            if name in DATA_COUNTERS:
                commands.append(f"{prefix}Extended.{name}={value}")
            commands.append(f"{prefix}.{name}={min(value, 0xFFFFFFFF)}")
        self._apply(commands)

    def _send_trap(self, name: str, *more: int) -> None:
        node = self.topology[name]
        sender = Path(__file__).with_name("trap.py")
        args = (*self.simulator.lids(node), NODE_TYPES[node.kind], *more)
        self.run([sys.executable, "-I", sender, *args], at=name)

    def _node(self, name: str | None) -> Node:
        return self.topology[name or self.default_node]

    def _is_trunk(self, end: End) -> bool:
        names = end[0], self.topology.peers[end][0]
        return all(self.topology[name].kind is Kind.SWITCH for name in names)

    def _centrality(self, name: str) -> tuple[bool, bool, int]:
        ends = self.topology.cabled(name)
        is_switch = self.topology[name].kind is Kind.SWITCH
        return bool(ends), is_switch, sum(map(self._is_trunk, ends))

    def _unlink(self, end: End) -> str:
        if end not in self.topology.peers:
            raise LabError(f"{end!r} has no cable")
        far = self.topology.uncable(end)
        self._pulled[end], self._pulled[far] = far, end
        return f"Unlink {self._address(end)}"

    def _link(self, end: End, to: Where | None) -> str:
        if to is None and end not in self._pulled:
            raise LabError(f"no cable was pulled from {end!r}")
        ends = self.topology.cable(end, self._unclaimed(to or self._pulled[end]))
        for each in ends:
            if far := self._pulled.pop(each, None):
                del self._pulled[far]
        return f"Link {self._address(ends[0])} {self._address(ends[1])}"

    def _unclaimed(self, where: Where) -> Where:
        """Prefer a port that no pulled cable may want to return to."""
        if isinstance(where, str):
            for end in self.topology.ends(where):
                if end not in self.topology.peers and end not in self._pulled:
                    return end
        return where

    def _address(self, end: End) -> str:
        return f'"{self.topology[end[0]].id}"[{end[1]}]'

    def _apply(self, commands: Sequence[str]) -> None:
        for line in self.simulator.console(*commands).splitlines():
            if line.startswith("# "):
                raise LabError(f"ibsim: {line[2:]}")


def _end(where: Where) -> End:
    return (where, 1) if isinstance(where, str) else where
