"""What the tests of the OpenSM plugin share."""

from unifabric_lab import InfiniBand

QUICK = {"health": {"restoreDelay": "100ms"}}


class Site:
    """A subnet, and a cluster whose objects the plugin is to keep."""

    def __init__(self, lab, cluster, topology, nodes=()):
        self.lab = lab
        self.expect = lab.expect
        self.cluster = cluster
        self.status, self.condition = cluster.status, cluster.condition
        self.labels, self.groups = cluster.label_values, cluster.groups
        self.ib = InfiniBand(lab, topology)
        for node in nodes:
            cluster.add_node(node)

    def opensm(self, config=None, **options):
        return self.ib.opensm(self.cluster, {**QUICK, **(config or {})}, **options)

    def hosts(self):
        return self.cluster.names("fabricnodes")

    def nics(self, host, role="computeNics"):
        """Return each NIC as "FABRIC NAME STATE SWITCH"."""
        return sorted(
            "{fabric} {name} {state} {lldpNeighbor[hostname]}".format(**nic)
            for nic in self.status("fabricnodes", host)[role]
        )

    def ready(self, host):
        return self.condition("fabricnodes", host, "Ready")["reason"]

    def held(self):
        """Return the reason, or None."""
        condition = self.condition("fabrics", "ib0", "Held")
        return condition["reason"] if condition["status"] == "True" else None

    def counts(self):
        """The Fabric is written last, so these also show that all else is."""
        return self.status("fabrics", "ib0")["counts"]

    def unresolved(self):
        return self.counts()["unresolvedAdapters"]
