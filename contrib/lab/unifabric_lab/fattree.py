"""Rail-optimised fat trees, whose groups and tiers are known by construction."""

import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .errors import LabError
from .topology import FACTORY_SWITCH, Node, Topology

MAX_UNICAST_LID = 0xBFFF
GUID_SERIES = {"gpu": 0x01, "storage": 0x02, "leaf": 0x11, "spine": 0x12, "core": 0x13}
TIERS = {"leaf": 1, "spine": 2, "core": 3}


def group_name(switch_names: Iterable[str]) -> str:
    """Return the name that Unifabric gives a new group of these switches."""
    return hashlib.sha256(",".join(sorted(switch_names)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Unit:
    """Hosts that were cabled to the same leaves."""

    role: str  # gpu or storage
    pod: int
    hosts: list[str]
    leaves: list[str]  # in rail order


class FatTree(Topology):
    """Units of 'hosts_per_leaf' hosts, each with one leaf for every rail.

    Adapter r of a host is cabled to leaf r of its unit. Units are dealt out to
    pods in order, and each leaf is cabled to every spine of its pod, with
    'uplinks' cables in all. Two or more pods, or 'cores', add a third tier.
    Storage hosts have one adapter, on leaves of their own in the last pod.
    'spines' (of one pod) and 'cores' default to the fewest that fit.

    Nodes are named "gpu-0001 mlx5_0", "storage-0001 mlx5_0", "leaf-001",
    "spine-001" and "core-001". The answers are in 'units' and 'tiers'.

        FatTree(hosts=32)              256 adapters, two tiers
        FatTree(hosts=256, pods=2)     2,048 adapters, three tiers
        FatTree(hosts=1024, pods=8)    8,192 adapters, three tiers
    """

    def __init__(
        self,
        hosts: int = 32,
        *,
        rails: int = 8,
        hosts_per_leaf: int = 32,
        uplinks: int | None = None,
        spines: int | None = None,
        pods: int = 1,
        cores: int | None = None,
        storage: int = 0,
        radix: int = 64,
        factory_descriptions: bool = False,
        subnet: int = 0,
        speed: str = "HDR",
    ) -> None:
        super().__init__(subnet, speed)
        self.units: list[Unit] = []
        self.tiers: dict[str, int] = {}  # by switch name
        self._radix = radix
        self._switch_description = FACTORY_SWITCH if factory_descriptions else None
        self._counts: Counter[str] = Counter()

        if hosts * rails + storage > MAX_UNICAST_LID:
            raise LabError("more adapters than unicast LIDs")
        batches = _batches(hosts, hosts_per_leaf)
        if pods > len(batches):
            raise LabError(f"{pods} pods, but only {len(batches)} units of hosts")
        for index, numbers in enumerate(batches):
            self._add_unit("gpu", numbers, rails, index * pods // len(batches))
        for numbers in _batches(storage, hosts_per_leaf):
            self._add_unit("storage", numbers, 1, pods - 1)

        has_cores = pods > 1 or cores is not None
        leaves = [
            [leaf for unit in self.units if unit.pod == pod for leaf in unit.leaves]
            for pod in range(pods)
        ]
        uplinks = uplinks or hosts_per_leaf
        spines = spines or _fewest(
            max(map(len, leaves)), uplinks, radix // 2 if has_cores else radix
        )
        if not spines:
            raise LabError("the leaves do not fit in a pod: raise 'pods' or 'radix'")
        spines_by_pod = [self._add_spines(pod, spines, uplinks) for pod in leaves]
        if has_cores:
            self._add_cores(spines_by_pod, cores)

    @property
    def hosts(self) -> list[str]:
        return [host for unit in self.units for host in unit.hosts]

    def labels(self, switch_name: Callable[[str], str] = str) -> dict[str, str]:
        """Return each host's group, if the leaves go by these names."""
        return {
            host: group_name(map(switch_name, unit.leaves))
            for unit in self.units
            for host in unit.hosts
        }

    def _next_guid(self, role: str) -> int:
        self._counts[role] += 1
        return self.make_guid(GUID_SERIES[role], self._counts[role])

    def _add_switch(self, role: str) -> Node:
        guid = self._next_guid(role)
        name = f"{role}-{self._counts[role]:03}"
        self.tiers[name] = TIERS[role]
        return self.switch(name, self._switch_description, guid, self._radix)

    def _add_unit(self, role: str, numbers: range, rails: int, pod: int) -> None:
        leaves = [self._add_switch("leaf").name for _ in range(rails)]
        hosts = [f"{role}-{number:04}" for number in numbers]
        for host, (rail, leaf) in itertools.product(hosts, enumerate(leaves)):
            adapter = self.adapter(f"{host} mlx5_{rail}", guid=self._next_guid(role))
            self.cable(adapter.name, leaf)
        self.units.append(Unit(role, pod, hosts, leaves))

    def _add_spines(self, leaves: list[str], count: int, uplinks: int) -> list[str]:
        spines = [self._add_switch("spine").name for _ in range(count)]
        for leaf in leaves:
            self._fan_out(leaf, spines, uplinks)
        return spines

    def _add_cores(self, pods: list[list[str]], count: int | None) -> None:
        """Cable spine s of every pod to the cores of plane s, modulo the planes."""
        spines = len(pods[0])
        down = max(len(self.cabled(spine)) for pod in pods for spine in pod)
        uplinks = max(1, min(down, self._radix - down))
        if count is None:
            count = spines * (_fewest(len(pods), uplinks, self._radix) or uplinks)
        cores = [self._add_switch("core").name for _ in range(count)]
        planes = math.gcd(spines, count)
        for pod in pods:
            for index, spine in enumerate(pod):
                self._fan_out(spine, cores[index % planes :: planes], uplinks)

    def _fan_out(self, lower: str, uppers: Sequence[str], uplinks: int) -> None:
        for upper in uppers:
            for _ in range(max(1, uplinks // len(uppers))):
                self.cable(lower, upper)


def _batches(count: int, size: int) -> list[range]:
    """Split 1..count into ranges of at most 'size'."""
    return [range(n, min(n + size, count + 1)) for n in range(1, count + 1, size)]


def _fewest(lowers: int, uplinks: int, ports: int) -> int | None:
    """Return how few switches of 'ports' ports can share all uplinks evenly."""
    for count in range(1, uplinks + 1):
        if uplinks % count == 0 and lowers * (uplinks // count) <= ports:
            return count
    return None
