"""A RoCE network of hosts and switches, each in a namespace with its own lldpd."""

import ipaddress

from .host import Host
from .lab import Lab
from .switch import Switch
from .wiring import Wiring

MANAGEMENT_NETWORK = ipaddress.IPv4Network("198.18.0.0/15")


class Ethernet:
    """Needs root. Pass lldpd=False for a device whose lldpd is not yet started."""

    def __init__(self, lab: Lab) -> None:
        self.hosts: list[Host] = []
        self.switches: list[Switch] = []
        self._wiring = Wiring(lab)

    def switch(
        self,
        name: str,
        *,
        chassis_id: str | None = None,
        management_ip: str | None = None,
        description: str = "Unifabric lab switch",
        lldpd: bool = True,
    ) -> Switch:
        """Add a switch. Its chassis ID is a MAC address, and its name may repeat."""
        switch = Switch(
            self._wiring,
            name,
            (chassis_id or self._wiring.next_mac()).lower(),
            management_ip or str(MANAGEMENT_NETWORK[len(self.switches) + 1]),
            description,
        )
        self.switches.append(switch)
        if lldpd:
            switch.lldpd.start()
        return switch

    def host(self, name: str, *, lldpd: bool = True) -> Host:
        """Add a host that has only an uncabled management port."""
        host = Host(self._wiring, name)
        self.hosts.append(host)
        if lldpd:
            host.lldpd.start()
        return host

    def wait_for_neighbors(self) -> None:
        """Wait until every host that runs lldpd has heard its switches."""
        for host in self.hosts:
            if host.lldpd.running:
                host.wait_for_neighbors()
