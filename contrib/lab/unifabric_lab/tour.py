"""What contrib/quickstart shows: two small fabrics, and a cable pulled on each."""

import shlex
import time
from collections.abc import Callable

from .cluster import GROUP_LABEL, HEALTHY_LABEL, Cluster
from .errors import NeedsRoot
from .ethernet import Ethernet
from .host import Host
from .lab import Lab, Result
from .showroom import SETTLE_TIMEOUT, Showroom

CONFIG = {
    "rdmaNeighbor": {"storageRdmaNicFilter": "interface=storage*"},
    "health": {"restoreDelay": "1s"},
}
LABELS = ("get", "nodes", "-L", f"{GROUP_LABEL},{HEALTHY_LABEL}")


def say(text: str) -> None:
    print(f"\n==> {text}", flush=True)


class Tour:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        say("Starting etcd and kube-apiserver")
        self.cluster = Cluster(lab)
        self.cluster.install_crds()

        say("Starting OpenSM with the plugin: 8 InfiniBand hosts on 4 rails")
        self.showroom = Showroom(lab, self.cluster, config=CONFIG)

        say("Starting lldpd with the hook: 4 RoCE hosts on 4 rails, and storage")
        try:
            self.roce_hosts = self._start_roce()
        except NeedsRoot as error:
            print(f"Left out: {error}.")
            self.roce_hosts = []

        for host in self.roce_hosts:
            self.cluster.add_node(host.name)
        self.nodes = self.cluster.names("nodes")

    def run(self) -> None:
        self._wait_for_labels()
        say("Nodes behind the same leaves carry the same label")
        self._kubectl("get", "fabricnodes,scaleoutleafgroups")
        self._kubectl(*LABELS)

        adapter = "gpu-0002 mlx5_1"
        self._outage(
            adapter,
            lambda: self.showroom.ib.pull(adapter),
            lambda: self.showroom.ib.plug(adapter),
        )
        if self.roce_hosts:
            nic = self.roce_hosts[2].nics[1]
            self._outage(f"{nic.host.name} {nic.name}", nic.pull, nic.plug)

    def leave_a_fault(self) -> None:
        adapter = "gpu-0007 mlx5_2"
        say(f"Leaving one fault to look at: the cable of {adapter} is pulled")
        self.showroom.break_cable(adapter)
        self._unifabric("alarms")

    def _start_roce(self) -> list[Host]:
        ethernet = Ethernet(self.lab)
        leaves = [ethernet.switch(f"LEAF{number:02}") for number in range(1, 5)]
        storage = ethernet.switch("STORAGE01")
        for number in range(1, 5):
            host = ethernet.host(f"roce-{number:02}")
            for rail, leaf in enumerate(leaves, 1):
                host.roce(f"ens{rail}np0", leaf, address=f"172.17.{rail}.{number}/24")
            host.roce("storage0", storage, address=f"172.16.0.{number}/24")
            host.start_hook(self.cluster, CONFIG)
        return ethernet.hosts

    def _outage(
        self, port: str, pull: Callable[[], None], plug: Callable[[], None]
    ) -> None:
        node = port.split()[0]
        say(f"Pulling the cable of {port}")
        start = time.monotonic()
        pull()
        self._wait_for_labels(but=node)
        print(f"{node} lost its label within {time.monotonic() - start:.2f} s.")
        self._kubectl(*LABELS)
        self._unifabric("nodes", "-o", "wide")

        say("Plugging it back")
        plug()
        self._wait_for_labels()
        print(f"{node} is labelled {self.cluster.labels(node)[GROUP_LABEL]} again.")

    def _wait_for_labels(self, but: str | None = None) -> None:
        expected = set(self.nodes) - {but}
        self.lab.wait_for(
            lambda: self.cluster.label_values().keys() == expected,
            f"group labels on {', '.join(sorted(expected))} alone",
            SETTLE_TIMEOUT,
        )

    def _kubectl(self, *args: str) -> None:
        _show(["kubectl", *args], self.cluster.kubectl(*args))

    def _unifabric(self, *args: str) -> None:
        env = {"KUBECONFIG": str(self.cluster.operator)}
        _show(["unifabric", *args], self.lab.cli(*args, env=env, status=None))


def _show(argv: list[str], result: Result) -> None:
    print(f"\n$ {shlex.join(argv)}\n{result.stderr}{result.stdout}", end="", flush=True)
