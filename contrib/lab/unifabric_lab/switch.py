"""An Ethernet switch, as far as LLDP shows it. It forwards nothing."""

import itertools

from .lldpd import Lldpd
from .netns import Namespace
from .wiring import Cable, Wiring

MANAGEMENT_PORT = "mgmt0"


class Switch:
    def __init__(
        self,
        wiring: Wiring,
        name: str,
        chassis_id: str,
        management_ip: str,
        description: str,
    ) -> None:
        self.name = name
        self.chassis_id = chassis_id
        self.management_ip = management_ip
        self.description = description
        self.namespace = Namespace(wiring.lab)
        self._wiring = wiring
        self._ports = itertools.count(0, 8)

        # lldpd takes the chassis ID from a port's address. It claims to be a
        # bridge if it finds one, and a router if the kernel forwards.
        Cable(wiring, self.namespace, MANAGEMENT_PORT, chassis_id)
        self.namespace.ip("link add name Bridge type bridge")
        self.namespace.sysctl("net.ipv4.ip_forward", 1)
        flags = ["-C", MANAGEMENT_PORT, "-m", management_ip, "-S", description]
        self.lldpd = Lldpd(wiring.lab, self.namespace, name, flags)

    def next_port(self) -> str:
        """Return Ethernet0, then Ethernet8 and so on."""
        return f"Ethernet{next(self._ports)}"

    def uplink(self, to: "Switch", port: str | None = None) -> Cable:
        """Cable a port of this switch to the next free one of another."""
        port = port or self.next_port()
        cable = Cable(self._wiring, self.namespace, port, self._wiring.next_mac())
        cable.plug(to)
        return cable
