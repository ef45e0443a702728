"""Made-up traffic between a subnet's adapters, along its real routes."""

import contextlib
import math
import random
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from .firmware import Firmware
from .infiniband import InfiniBand
from .opensm import OpenSM
from .topology import End, Kind, Node

TICK_SECONDS = 2.0
BYTES_PER_SECOND = 25e9  # HDR, 4x
WORD_BYTES, PACKET_BYTES, WAIT_TICK_BYTES = 4, 3500, 8
FULL_LOAD, CONGESTED_LOAD = 0.97, 0.72
# Below the congestion rule, and too little to fill PortXmitWait between two passes.
MOST_CONGESTION = 0.14

# Hosts take these in turn: the share of its rate that each NIC would like to send.
APPETITES = (0.85, 0.3, 0.5, 0.12, 0.65, 0.04, 0.4, 0.22)

# A worn cable makes these errors at once, and then one a minute: too few for an alarm.
FIRST_ERRORS, SECONDS_PER_ERROR = 12, 60

Counts = tuple[float, ...]
IDLE: Counts = (0.0,) * 5


@dataclass
class Stream:
    source: Node
    sink: Node
    appetite: float
    phase: float
    route: tuple[End, ...] = ()  # The ports that send it.

    def demand(self, now: float) -> float:
        slow = math.sin(now / 170 + self.phase)
        quick = math.sin(now / 23 + 3 * self.phase)
        return self.appetite * (1 + 0.3 * slow + 0.1 * quick)


class Traffic:
    """Keeps the counters of an HDR subnet moving until the lab ends.

    The thread only changes rates: firmware.c works a counter out when it is read.
    Streams are traced again whenever OpenSM has logged something, so they leave
    what is pulled or drained. The port 'worn' counts symbol errors.
    """

    def __init__(
        self, ib: InfiniBand, firmware: Firmware, opensm: OpenSM, worn: End
    ) -> None:
        self._ib, self._firmware, self._opensm = ib, firmware, opensm
        self._streams = _streams(ib.topology.of_kind(Kind.ADAPTER))
        self._cables = dict(ib.topology.peers)
        self._worn = worn
        self._worn_since: float | None = None
        self._log_size = -1
        self._began = self._since = time.monotonic()
        self._totals: dict[End, Counts] = {}
        self._rates: dict[End, Counts] = {}
        self._stopping = threading.Event()
        self._tick()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        ib.lab.defer(self.stop)

    def stop(self) -> None:
        """Bring the counters to a stand."""
        self._stopping.set()
        self._thread.join()
        self._set_rates({})

    def _run(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            self._tick()
            self._wear()

    def _wear(self) -> None:
        """Begin once the port has been read, since a first reading is no news."""
        name, port = self._worn
        now = time.monotonic()
        if self._worn_since is None:
            route = f"ports?device={self._ib.topology[name].guid:#018x}&port={port}"
            with contextlib.suppress(AssertionError, LookupError, OSError):
                if "symbol_errors" in self._opensm.endpoint.api(route)[0]["counters"]:
                    self._worn_since = now
        if self._worn_since is not None:
            errors = FIRST_ERRORS + int((now - self._worn_since) / SECONDS_PER_ERROR)
            self._ib.set_counters(self._worn, SymbolErrorCounter=errors)

    def _tick(self) -> None:
        size = self._opensm.log_path.stat().st_size
        if size != self._log_size:
            self._log_size = size
            self._trace()
        self._set_rates(self._share(time.monotonic() - self._began))

    def _trace(self) -> None:
        self._cables = dict(self._ib.topology.peers)
        names = {node.id: name for name, node in self._ib.topology.nodes.items()}
        pairs = [(stream.source, stream.sink) for stream in self._streams]
        for stream, hops in zip(self._streams, self._ib.simulator.routes(pairs)):
            ends = [(names[node], port) for node, port in hops]
            is_whole = all(end in self._cables for end in ends)
            stream.route = tuple(self._cables[end] for end in ends) if is_whole else ()

    def _share(self, now: float) -> dict[End, Counts]:
        """Slow each stream down to what its busiest port can take."""
        offered: dict[End, float] = defaultdict(float)
        sent: dict[End, float] = defaultdict(float)
        for stream in self._streams:
            for end in stream.route:
                offered[end] += stream.demand(now)
        for stream in self._streams:
            worst = max([FULL_LOAD, *(offered[end] for end in stream.route)])
            for end in stream.route:
                sent[end] += stream.demand(now) * FULL_LOAD / worst
        return {
            end: _rates(sent[end], sent[far], offered[end])
            for end, far in self._cables.items()
        }

    def _set_rates(self, rates: dict[End, Counts]) -> None:
        now = time.monotonic()
        for end, old in self._rates.items():
            totals = zip(self._totals.get(end, IDLE), old)
            self._totals[end] = tuple(n + r * (now - self._since) for n, r in totals)
        self._rates, self._since = rates, now
        for name, node in self._ib.topology.nodes.items():
            ends = ((name, port) for port in range(node.ports + 1))
            flows = (
                (now, *self._totals.get(end, IDLE), *rates.get(end, IDLE))
                for end in ends
            )
            self._firmware.set_flows(name, flows)


def _streams(adapters: list[Node]) -> list[Stream]:
    """Each adapter sends to about three others, and hears from as many."""
    chance = random.Random(1)
    hosts = list(dict.fromkeys(node.name.split()[0] for node in adapters))
    streams = []
    for share in 0.6, 0.25, 0.15:
        for source, sink in zip(adapters, chance.sample(adapters, len(adapters))):
            index = hosts.index(source.name.split()[0])
            appetite = share * APPETITES[index % len(APPETITES)]
            if sink is not source:
                streams.append(Stream(source, sink, appetite, 2.4 * index))
    return streams


def _rates(sent: float, received: float, offered: float) -> Counts:
    """Turn shares of a link's rate into the rates of a struct flow."""
    waiting = min(max(offered - CONGESTED_LOAD, 0) / 2, MOST_CONGESTION)
    shares = (
        sent / WORD_BYTES,
        received / WORD_BYTES,
        sent / PACKET_BYTES,
        received / PACKET_BYTES,
        waiting / WAIT_TICK_BYTES,
    )
    return tuple(share * BYTES_PER_SECOND for share in shares)
