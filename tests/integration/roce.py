"""What the RoCE tests share."""

import socket
import socketserver
import struct
import threading

from unifabric_lab import HEALTHY_LABEL, Ethernet, lldp_frame
from unifabric_lab.lab import merged

QUICK = {"health": {"restoreDelay": "100ms"}}
LEADER = merged(QUICK, {"leader": {"eligible": True}})


def switch_frame(number, port="Ethernet0", **options):
    """Return a frame from the switch leaf-NUMBER."""
    options.setdefault("name", f"leaf-{number}")
    return lldp_frame(f"02:11:00:00:00:{number:02x}", port, **options)


class OtherVersion(socketserver.StreamRequestHandler):
    """Relays to lldpd, but cuts a port short, as if its struct were smaller."""

    header = struct.Struct("IN")

    def read(self, stream):
        kind, size = self.header.unpack(stream.read(self.header.size))
        return kind, stream.read(size)

    def handle(self):
        with socket.socket(socket.AF_UNIX) as lldpd:
            lldpd.connect(self.server.lldpd)
            replies = lldpd.makefile("rb")
            while self.rfile.peek(1):
                kind, body = self.read(self.rfile)
                lldpd.sendall(self.header.pack(kind, len(body)) + body)
                kind, reply = self.read(replies)
                if b"ens1" in body:
                    reply = reply[:100]
                self.wfile.write(self.header.pack(kind, len(reply)) + reply)


def other_version(lab, lldpd):
    """Return the socket of what looks like another version of 'lldpd'."""
    path = str(lab.dir / "other-version")
    server = socketserver.ThreadingUnixStreamServer(path, OtherVersion)
    server.lldpd, server.daemon_threads = str(lldpd.socket), True
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    lab.defer(server.server_close)
    lab.defer(server.shutdown)
    return path


class Site(Ethernet):
    """Hosts that are Nodes, and what the cluster says of them."""

    def __init__(self, lab, cluster):
        super().__init__(lab)
        self.lab = lab
        self.expect = lab.expect
        self.cluster = cluster
        self.groups = cluster.groups

    def node(self, name):
        self.cluster.add_node(name)
        return self.host(name, lldpd=False)

    def leaf(self, name):
        return self.switch(name, lldpd=False)

    def start_lldpd(self):
        """Best done after cabling: lldpd takes a second to see a new interface."""
        for device in [*self.hosts, *self.switches]:
            if not device.lldpd.running:
                device.lldpd.start()

    def start_hooks(self, **settings):
        """Start every hook, with keys of rdmaNeighbor. The first host's leads."""
        for host in self.hosts:
            host.start_hook(self.cluster, self._config(host, settings))

    def start(self, **settings):
        self.start_lldpd()
        self.start_hooks(**settings)

    def configure(self, host, **settings):
        host.write_config(self.cluster, self._config(host, settings))

    def status(self, host):
        return self.cluster.status("fabricnodes", host.name)

    def nics(self, host, role="computeNics"):
        return {nic["name"]: nic for nic in self.status(host).get(role, [])}

    def neighbor(self, nic):
        return self.nics(nic.host)[nic.name].get("lldpNeighbor", {})

    def findings(self, host):
        findings = self.status(host).get("findings", [])
        return {(finding["check"], finding["subject"]) for finding in findings}

    def condition(self, host, kind):
        return self.cluster.condition("fabricnodes", host.name, kind)

    def expect_reason(self, host, kind, reason):
        self.expect(lambda: self.condition(host, kind)["reason"], reason)

    def expect_labels(self, groups):
        """Wait until just these Nodes have these group labels, and are healthy."""
        self.expect(self.cluster.label_values, groups)
        health = self.cluster.label_values(HEALTHY_LABEL)
        assert {name for name in health if health[name] == "true"} == set(groups)

    def _config(self, host, settings):
        base = LEADER if host is self.hosts[0] else QUICK
        return merged(base, {"rdmaNeighbor": settings})
