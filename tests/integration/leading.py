"""What the tests of the leader and of the cluster's faults share."""

from promises import outcome
from subnets import QUICK
from unifabric_lab import GROUP_LABEL, FatTree, InfiniBand


class Site:
    """Two groups of two hosts on InfiniBand, whose subnet manager may lead."""

    def __init__(self, lab, cluster):
        self.lab = lab
        self.expect = lab.expect
        self.cluster = cluster
        self.tree = FatTree(hosts=4, rails=2, hosts_per_leaf=2)
        self.ib = InfiniBand(lab, self.tree)
        self.hosts = self.tree.hosts
        self.labels = self.tree.labels()

    def start(self, config=QUICK, nodes=None):
        for host in self.hosts if nodes is None else nodes:
            self.cluster.add_node(host, {"team": "vision"})
        self.sm = self.ib.opensm(self.cluster, config)

    def expect_labels(self, labels=None, key=GROUP_LABEL):
        labels = self.labels if labels is None else labels
        self.expect(lambda: self.cluster.label_values(key), labels)

    def members(self):
        """Return the group of each host, as the groups have it."""
        groups = self.cluster.groups()
        return {host: group for group in groups for host in groups[group]}

    def settle(self):
        self.expect_labels()
        self.expect(self.members, self.labels)
        self.lab.wait_for(self._is_all_written, "the Fabric and every verdict")

    def _is_all_written(self):
        fabric = self.cluster.statuses("fabrics")["ib0"]
        return len(fabric["conditions"]) == 2 and outcome(self.cluster)

    def set_settings(self, text):
        if not self.cluster.exists("configmaps", "unifabric-leader"):
            self.cluster.create(
                "configmaps", "unifabric-leader", data={"unifabric.yaml": text}
            )
        self.cluster.patch(
            "configmaps", "unifabric-leader", {"data": {"unifabric.yaml": text}}
        )


def without(labels, *hosts):
    return {host: group for host, group in labels.items() if host not in hosts}
