"""An InfiniBand subnet with something to see in every view."""

from typing import Any

from .api import Object
from .cluster import Cluster
from .fattree import FatTree
from .flash import Flash
from .infiniband import InfiniBand
from .lab import Config, Lab, merged
from .opensm import PERFMGR
from .topology import Kind
from .traffic import Traffic

# The PSID, the version that is installed, and that of the image.
FIRMWARE = {
    Kind.ADAPTER: ("MT_0000000223", "20.39.1002", "20.43.1014"),
    Kind.SWITCH: ("MT_0000000063", "27.2010.6102", "27.2012.1010"),
}
# What the adapters of the last host have instead.
OLDER_FIRMWARE = "20.38.1900"
IMAGES = {Kind.ADAPTER: "fw-connectx6.bin", Kind.SWITCH: "fw-quantum.bin"}
# firmware.c adds a module's number, and a switch's first ports have the last modules.
CELSIUS = {Kind.ADAPTER: 44, Kind.SWITCH: -12}
ALIAS_GUIDS = (0x0014050000000A01, 0x0014050000000A02)

CONFIG = {
    "health": {"restoreDelay": "1s"},
    "infiniband": {"actions": {"drain": True, "rename": True, "firmware": True}},
    "alarms": {"rules": {"linkDown": {"window": "1s"}, "switchDown": {"window": "1s"}}},
}
SETTLE_TIMEOUT = 120.0


class Showroom:
    """OpenSM with the plugin and PerfMgr, on a tree whose hosts are Nodes.

    Every device has firmware and modules, leaves can be renamed, and all actions
    are allowed. The first unit's hosts are in a partition and a DeviceGroup, both
    named "training". The first adapter has two virtual ports, the last host older
    firmware, and the first leaf's last cable makes errors.
    'config' adds to CONFIG, and 'options' to opensm.conf.
    """

    def __init__(
        self,
        lab: Lab,
        cluster: Cluster,
        tree: FatTree | None = None,
        config: Config | None = None,
        **options: Any,
    ) -> None:
        self.lab, self.cluster = lab, cluster
        self.tree = tree or FatTree(8, rails=4, hosts_per_leaf=4, spines=2)
        self.ib = InfiniBand(lab, self.tree)
        self.ib.simulator.assign_lids(self.ib.topology.nodes.values())
        self.flash = Flash(self.ib)
        self._fit()

        images = {"infiniband": {"actions": {"firmwareDir": self.flash.images}}}
        config = merged(merged(CONFIG, images), config or {})
        self.config = self.ib.write_config(cluster, config)
        options = {
            **PERFMGR,
            "perfmgr_sweep_time_s": 2,
            "log_file": lab.add_log("opensm-file"),
            "partition_config_file": lab.write("partitions.conf", self._partitions()),
            "sa_db_file": lab.write("sa.dump", self._virtual_ports()),
            **options,
        }
        self.opensm = self.ib.opensm(cluster, self.config, **options)
        worn = self.tree.cabled(self.tree.units[0].leaves[0])[-1]
        self.traffic = Traffic(self.ib, self.flash, self.opensm, worn)

        cluster.let_leaders_see_pods()
        for host in self.tree.hosts:
            cluster.add_node(host)
        spec = {"devices": self.tree.units[0].hosts}
        cluster.create("devicegroups", "training", spec=spec)

    def wait_until_ready(self) -> None:
        """Wait until the hosts have labels, and the CLI can find the plugin."""
        self.lab.wait_for(
            lambda: self.cluster.label_values().keys() >= set(self.tree.hosts)
            and self.cluster.statuses("fabrics")["ib0"]["endpoint"],
            "labels and the plugin's endpoint",
            SETTLE_TIMEOUT,
        )

    def break_cable(self, adapter: str = "gpu-0007 mlx5_2") -> Object:
        """Pull a host's cable, and return its FabricAlarm once that is raised."""
        host = adapter.split()[0]
        self.ib.pull(adapter)

        def raised() -> Object | None:
            alarms = self.cluster.list("fabricalarms")
            prefix = f"link-down-{host}"
            ours = (a for a in alarms if a["metadata"]["name"].startswith(prefix))
            return next((alarm for alarm in ours if "status" in alarm), None)

        return self.lab.wait_for(raised, f"an alarm for {adapter}", SETTLE_TIMEOUT)

    def _fit(self) -> None:
        for kind, (psid, installed, newer) in FIRMWARE.items():
            self.flash.image(IMAGES[kind], newer, psid)
            for node in self.ib.topology.of_kind(kind):
                serial = f"MT2243FT{self.ib.simulator.lid(node):03}"
                is_behind = node.name.split()[0] == self.tree.hosts[-1]
                version = OLDER_FIRMWARE if is_behind else installed
                self.flash.fit(node.name, version, psid)
                self.flash.fit_transceivers(node.name, serial, CELSIUS[kind])
        for leaf in (leaf for unit in self.tree.units for leaf in unit.leaves):
            self.flash.unmanage(leaf)
            self.flash.accept_descriptions(leaf)

    def _virtual_ports(self) -> str:
        """Return what OpenSM would have saved of a port with two alias GUIDs."""
        node = self.tree.of_kind(Kind.ADAPTER)[0]
        guids = [node.port_guid(), *ALIAS_GUIDS, *[0] * 5]
        block = " ".join(f"guid{i}={guid:#x}" for i, guid in enumerate(guids))
        port = f"base_guid={guids[0]:#x} lid={self.ib.simulator.lid(node):#x}"
        return f"GUIDInfo Record: {port} block_num=0x0 {block}\n"

    def _partitions(self) -> str:
        members = ",\n".join(
            f"{node.port_guid():#x}=full"
            for node in self.tree.of_kind(Kind.ADAPTER)
            if node.name.split()[0] in self.tree.units[0].hosts
        )
        return f"Default=0x7fff: ALL=full;\ntraining=0x12: {members};\n"
