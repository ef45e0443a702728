"""A cluster to measure on, and the ways of waiting that all rows share."""

import contextlib
import functools
import sys
import time

from meters import cpu_seconds
from table import milliseconds
from unifabric_lab import GROUP_LABEL, Cluster, Lab, Timeout
from unifabric_lab.api import path_of
from writes import AUDIT_RULES, Bare, Record, Write, latest, withdrawal

# The delay doubles with each flap, and a host may flap in every trial.
CONFIG = {"health": {"restoreDelay": "0s"}}

PATIENCE = 600.0
# The leader regroups once changes have paused for 0.5 s.
QUIET = 0.7
BUSY_SHARE = 0.02
# No trial begins while the server is still at work on the last.
PAUSE = 0.2
# The API server holds each create for 2 s while its CRD is younger than this.
CRD_YOUTH = 5.0


@contextlib.contextmanager
def new_stage():
    with Lab() as lab:
        try:
            yield Stage(lab)
        except Exception:
            for name, tail in lab.logs(5).items():
                if name not in ("etcd", "kube-apiserver"):
                    print(f"--- {name}\n{tail}", file=sys.stderr)
            raise


class Stage:
    def __init__(self, lab):
        self.lab = lab
        self.cluster = Cluster(lab, AUDIT_RULES, to_measure=True)
        self.cluster.install_crds()
        self.cluster.rules.install()
        self._installed = time.monotonic()
        self.record = Record(self.cluster)
        self.loader = Bare(self.cluster, "lab")

    @functools.cached_property
    def nodes(self):
        """A watch on Nodes. It costs CPU, so it starts with its first use."""
        return self.cluster.watch("nodes")

    def let_crds_age(self):
        time.sleep(max(0, self._installed + CRD_YOUTH - time.monotonic()))

    def close_watch(self):
        if watch := vars(self).pop("nodes", None):
            watch.close()

    def add_nodes(self, names):
        def node(name):
            metadata = {"name": name, "labels": {"kubernetes.io/hostname": name}}
            return Write("POST", path_of("nodes"), {"metadata": metadata})

        self.loader.send([node(name)] for name in names)

    def settle(self, process, seconds=QUIET):
        """Wait until nothing was written and 'process' has rested for 'seconds'."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            process.require_running()
            mark, cpu = self.record.mark(), cpu_seconds(process.pid)
            time.sleep(seconds)
            busy = cpu_seconds(process.pid) - cpu > BUSY_SHARE * seconds
            if not busy and self.record.mark() == mark:
                return
        raise Timeout(f"{process.name} did not come to rest")

    def settle_with_labels(self, process, count):
        """Wait until 'count' Nodes have a group. Asking sooner would slow it down."""

        def labelled():
            self.settle(process)
            found = len(self.cluster.label_values())
            assert found == count, found
            return True

        self.lab.wait_for(labelled, f"{count} labels", PATIENCE)

    @contextlib.contextmanager
    def labels_change(self, hosts, present=False):
        """Wait, after the block, until the watch has seen each label go or return.

        The list that this yields then holds the times at which it did.
        """
        seen, times = len(self.nodes.received()), []
        yield times
        changed = {}

        def all_changed():
            for event in self.nodes.received()[seen:]:
                if (GROUP_LABEL in event.labels) == present:
                    changed.setdefault(event.name, event.time)
            return changed.keys() >= set(hosts)

        self.lab.wait_for(all_changed, f"the label of {hosts[0]} to change", 120)
        times += [changed[host] for host in hosts]

    def time_fault(self, hosts, fault):
        """Return the seconds from calling 'fault' until the last label has gone."""
        with self.labels_change(hosts) as times:
            began = time.monotonic()
            fault()
        return max(times) - began

    def time_bare(self, hosts, mark, trials, namespace=None):
        """Time the writes since 'mark' that these labels needed, from a bare client.

        The product must have stopped. Its earlier writes undo each trial.
        """
        before, since = latest(self.record.between(0, mark)), self.record.between(mark)
        chains = [withdrawal(since, host) for host in hosts]
        undo = [[before[write.target] for write in chain] for chain in chains]
        bare = Bare(self.cluster, namespace=namespace)
        seconds = []
        for _ in range(trials):
            bare.send(undo)
            time.sleep(PAUSE)
            with self.labels_change(hosts) as times:
                began, _ = bare.send(chains)
            seconds.append(max(times) - began)
        return milliseconds(seconds), sum(map(len, chains))
