"""What the gNMI tests share."""

from unifabric_lab.gnmi import GnmiRack
from unifabric_lab.gnmi_vendors import Neighbor

LINUX = "Ubuntu 22.04.4 LTS Linux 5.15.0-105-generic #115-Ubuntu SMP x86_64"
SPINE = Neighbor("02:cc:00:00:00:01", "SPINE01", "Ethernet0", "", "SONiC Software")
SPINE_PEER = {
    "id": SPINE.chassis_id,
    "sysName": "SPINE01",
    "portID": "Ethernet0",
    "portName": "Ethernet0",
    "kind": "switch",
}


def server(name, number=1, nic="ens1"):
    """Return a host as lldpd announces it by default."""
    mac = f"02:dd:00:00:{number:02x}"
    return Neighbor(f"{mac}:00", name, f"{mac}:{nic[-1]:0>2}", nic, LINUX)


class Site(GnmiRack):
    """Switches, and what the cluster says of them."""

    def leaf(self, name, vendor="sonic", **attributes):
        """Return a running switch whose 'first' port leads to a spine."""
        switch = self.switch(name, vendor)
        switch.first = switch.add_port(SPINE)
        vars(switch).update(attributes)
        return switch.start()

    def add(self, name, spec):
        self.cluster.create("switchendpoints", name, spec=spec)

    def follow(self, switch, name=None, **gnmi):
        self.add(name or switch.state.name, switch.spec(**gnmi))
        return switch

    def edit(self, name, spec):
        self.cluster.patch("switchendpoints", name, {"spec": spec})

    def status(self, name):
        return self.cluster.status("switchendpoints", name)

    def condition(self, name, kind="Connected"):
        return self.cluster.condition("switchendpoints", name, kind)

    def ports(self, name):
        return {port["name"]: port for port in self.status(name)["ports"]["details"]}

    def neighbor(self, name, port):
        return self.ports(name)[port].get("neighbor")

    def expect_reason(self, name, reason="Connected", says=""):
        def reached():
            found = self.condition(name)
            assert (found["reason"], says in found["message"]) == (reason, True), found
            assert found["status"] == str(reason == "Connected")
            return True

        self.lab.wait_for(reached, f"{name} to be {reason}", 60)

    def expect_state(self, name, port, state):
        self.lab.expect(lambda: self.ports(name)[port]["status"], state)

    def writes(self, audit, name):
        return [w for w in audit.writes() if w.name == name and w.code != 409]
