"""Switches that answer gNMI, on Google's gRPC server. They need python3-grpcio."""

import asyncio
import base64
import contextlib
import copy
import itertools
import threading
import time
from collections.abc import AsyncIterator, Coroutine, Iterator
from pathlib import Path as File
from typing import Any, TypeVar

import grpc

from .api import Object
from .cluster import Cluster
from .gnmi_schema import ALL, ON_CHANGE, SAMPLE, STREAM, decode, encode
from .gnmi_telemetry import TELEMETRY
from .gnmi_vendors import (
    VENDORS,
    Leaves,
    Message,
    Neighbor,
    Path,
    Port,
    Refusal,
    State,
    covers,
)
from .lab import Config, Lab, merged
from .pki import Authority, KeyPair
from .process import Argument, Process
from .sysfs import Sysfs

T = TypeVar("T")


def _wanted(path: Any) -> Path:
    return tuple(
        (elem.name, elem.key[0].key, elem.key[0].value) if elem.key else (elem.name,)
        for elem in path.elem
    )


def _select(leaves: Leaves, wanted: list[Path]) -> Leaves:
    return {
        path: value
        for path, value in leaves.items()
        if any(covers(each, path) for each in wanted if each[0][0] == path[0][0])
    }


def _is_telemetry(wanted: list[Path]) -> bool:
    return not any("lldp" in step[0].lower() for path in wanted for step in path)


class GnmiSwitch:
    """Change 'state' inside "with switch.change():". These inject faults:

    refuses   maps "Subscribe", "Get", "ON_CHANGE" or a leaf's name to a Refusal
    silent    makes it say nothing, on new calls and on open ones
    garbage   is sent in place of any reply

    With has_telemetry false, it refuses counters, modules and sensors.
    """

    def __init__(self, rack: "GnmiRack", vendor: str, state: State) -> None:
        self.manufacturer = vendor
        self.vendor = VENDORS[vendor]
        self.state = state
        self.port = rack.lab.free_port()
        self.tls: KeyPair | None = None
        self.client_ca: Authority | None = None
        self.login: tuple[str, str] | None = None
        self.refuses: dict[str, Refusal] = {}
        self.silent = False
        self.garbage: bytes | None = None
        self.has_telemetry = True
        self.calls: list[dict[str, str]] = []  # the metadata of each for the links
        self.samples: list[dict[str, str]] = []  # and of each for telemetry
        self._rack = rack
        self._streams: list[asyncio.Queue[Leaves]] = []
        self._leaves: Leaves = {}
        self._server: Any = None
        self._numbers = itertools.count()

    @property
    def subscribers(self) -> int:
        return len(self._streams)

    def add_port(self, *neighbors: Neighbor, **fields: Any) -> str:
        name = self.vendor.port_name(next(self._numbers))
        self.state.ports[name] = Port(neighbors=list(neighbors), **fields)
        return name

    def seen_at(self, port: str) -> Neighbor:
        """Return what the other end of a cable in 'port' hears."""
        port_id = self.state.ports[port].alias or port
        name, description = self.state.name, self.vendor.description
        return Neighbor(self.state.chassis_id, name, port_id, "", description)

    def uplink(self, to: "GnmiSwitch") -> tuple[str, str]:
        """Cable a new port to a new one of 'to', and return their names."""
        near, far = self.add_port(), to.add_port()
        self.state.ports[near].neighbors = [to.seen_at(far)]
        to.state.ports[far].neighbors = [self.seen_at(near)]
        return near, far

    @contextlib.contextmanager
    def change(self) -> Iterator[State]:
        yield self.state
        self._rack.run(self._tell(self.vendor.leaves(self.state)))

    def set_link(self, port: str, up: bool) -> None:
        """A port that goes down loses its LLDP entries, and does not regain them."""
        with self.change() as state:
            state.ports[port].up = up
            state.ports[port].neighbors = state.ports[port].neighbors if up else []

    def spec(self, **gnmi: object) -> Object:
        return {
            "connection": {"host": "127.0.0.1", "gnmi": {"port": self.port, **gnmi}},
            "group": "gpu",
            "manufacturer": self.manufacturer,
        }

    def start(self) -> "GnmiSwitch":
        self._leaves = self.vendor.leaves(self.state)
        self._rack.run(self._serve())
        return self

    def stop(self) -> None:
        if self._server:
            self._rack.run(self._server.stop(None))
        self._server = None

    async def _serve(self) -> None:
        methods = {
            "Get": grpc.unary_unary_rpc_method_handler(self._get),
            "Subscribe": grpc.stream_stream_rpc_method_handler(self._subscribe),
        }
        self._server = server = grpc.aio.server(
            handlers=[grpc.method_handlers_generic_handler("gnmi.gNMI", methods)],
            options=[("grpc.so_reuseport", 0)],
        )
        address = f"127.0.0.1:{self.port}"
        if self.tls:
            pair = self.tls.key.read_bytes(), self.tls.certificate.read_bytes()
            ca = self.client_ca.certificate.read_bytes() if self.client_ca else None
            credentials = grpc.ssl_server_credentials([pair], ca, ca is not None)
            server.add_secure_port(address, credentials)
        else:
            server.add_insecure_port(address)
        await server.start()

    async def _tell(self, leaves: Leaves) -> None:
        self._leaves = leaves
        for stream in self._streams:
            stream.put_nowait(leaves)

    async def _admit(
        self, context: Any, request: Any, wanted: list[Path], uses: list[str]
    ) -> list[Message] | None:
        """Return the sample, if that is what is wanted."""
        metadata = dict(context.invocation_metadata())
        (self.samples if _is_telemetry(wanted) else self.calls).append(metadata)
        await self._keep_silence()
        try:
            login = metadata.get("username"), metadata.get("password")
            if self.login and login != self.login:
                raise Refusal("UNAUTHENTICATED", f"no such login: {login}")
            for use in [*uses, *(path[-1][0] for path in wanted)]:
                if use in self.refuses:
                    raise copy.copy(self.refuses[use])
            if "Get" in uses and (request.type != ALL or not self.vendor.has_get):
                raise Refusal("UNIMPLEMENTED", "this Get is not implemented")
            if "Subscribe" in uses and request.mode != STREAM:
                raise Refusal("INVALID_ARGUMENT", "the request has ended")
            if _is_telemetry(wanted) and not self.has_telemetry:
                raise Refusal("NOT_FOUND", "there is no such path")
            if _is_telemetry(wanted):
                return TELEMETRY[self.manufacturer].answer(request, wanted, self.state)
            self.vendor.check(request, wanted, self._leaves)
        except Refusal as refusal:
            await context.abort(grpc.StatusCode[refusal.args[0]], refusal.args[1])
        return None

    async def _keep_silence(self) -> None:
        while self.silent:
            await asyncio.sleep(0.05)

    async def _get(self, data: bytes, context: Any) -> bytes:
        request = decode("GetRequest", data)
        wanted = [_wanted(path) for path in request.path]
        news = await self._admit(context, request, wanted, ["Get"])
        if news is None:
            news = list(self.vendor.notifications(_select(self._leaves, wanted), {}))
        return self.garbage or encode("GetResponse", notification=news)

    async def _subscribe(self, _: object, context: Any) -> AsyncIterator[bytes]:
        request = decode("SubscribeRequest", await context.read()).subscribe
        wanted = [_wanted(each.path) for each in request.subscription]
        modes = [each.mode for each in request.subscription]
        uses = ["Subscribe", "ON_CHANGE"] if ON_CHANGE in modes else ["Subscribe"]
        sample = await self._admit(context, request, wanted, uses)
        if sample is not None:
            for news in sample:
                yield self.garbage or encode("SubscribeResponse", update=news)
            yield encode("SubscribeResponse", sync_response=True)
            await asyncio.Event().wait()
        stream: asyncio.Queue[Leaves] = asyncio.Queue()
        self._streams.append(stream)
        try:
            async for message in self._stream(request, stream):
                await self._keep_silence()
                yield self.garbage or message
        finally:
            self._streams.remove(stream)

    async def _stream(
        self, request: Any, stream: asyncio.Queue[Leaves]
    ) -> AsyncIterator[bytes]:
        def tell(new: Leaves, old: Leaves) -> Iterator[bytes]:
            for news in self.vendor.notifications(new, old):
                update = {"timestamp": time.time_ns(), **news}
                yield encode("SubscribeResponse", update=update)

        every = request.subscription
        watched = [_wanted(each.path) for each in every if each.mode != SAMPLE]
        sampled = [_wanted(each.path) for each in every if each.mode == SAMPLE]
        interval = max(each.sample_interval for each in every) / 1e9 or 3600
        known = _select(self._leaves, watched)
        sample = _select(self._leaves, sampled)
        for message in tell(known | sample, {}):
            yield message
        yield encode("SubscribeResponse", sync_response=True)
        due = time.monotonic() + interval
        while True:
            try:
                leaves = await asyncio.wait_for(stream.get(), due - time.monotonic())
                old, known = known, _select(leaves, watched)
                sample = _select(leaves, sampled)
                messages = tell(known, old)
            except asyncio.TimeoutError:
                due = time.monotonic() + interval
                messages = tell(sample, {})
            for message in messages:
                yield message


class GnmiRack:
    """Switches on loopback, all served by one thread, and hooks to follow them."""

    def __init__(self, lab: Lab, cluster: Cluster) -> None:
        self.lab = lab
        self.cluster = cluster
        self._loop = asyncio.new_event_loop()
        self._numbers = itertools.count(1)
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        lab.defer(thread.join)
        lab.defer(lambda: self._loop.call_soon_threadsafe(self._loop.stop))

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def switch(
        self, name: str, vendor: str = "sonic", chassis_id: str | None = None
    ) -> GnmiSwitch:
        """Add a switch that has no ports for the fabric yet, and is to be started."""
        mac = "02:5a:" + next(self._numbers).to_bytes(4, "big").hex(":")
        switch = GnmiSwitch(self, vendor, State(name, chassis_id or mac))
        other = Neighbor("02:00:00:00:0b:0b", "oob", "Ethernet1", "", "SONiC")
        for port in switch.vendor.management:
            switch.state.ports[port] = Port(gigabits=1, neighbors=[other])
        for port in switch.vendor.logical:
            switch.state.ports[port] = Port()
        self.lab.defer(switch.stop)
        return switch

    def write_secret(self, name: str, values: dict[str, str | File]) -> None:
        """Create the Secret, or change these keys in it."""
        data = {
            key: base64.b64encode(
                value.read_bytes() if isinstance(value, File) else value.encode()
            ).decode()
            for key, value in values.items()
        }
        if self.cluster.exists("secrets", name):
            self.cluster.patch("secrets", name, {"data": data})
        else:
            self.cluster.create("secrets", name, data=data)

    def start_hook(self, config: Config | None = None, **options: Any) -> Process:
        """Start a hook that may lead, on a host with no NICs and no lldpd."""
        base = {
            "nodeName": self.lab.unique("follower"),
            "sysfsRoot": Sysfs(self.lab.mkdir("sys")).root,
            "kubernetes": {"kubeconfig": self.cluster.identity("leader")},
            "leader": {"eligible": True},
            "rdmaNeighbor": {
                "enabled": False,
                "lldpd": {"socket": self.lab.dir / "no-lldpd"},
            },
        }
        path = self.lab.write_config(merged(base, config or {}))
        argv: list[Argument] = [self.lab.product.hook, "--config", path]
        return self.lab.spawn("hook", argv, product=True, **options)
