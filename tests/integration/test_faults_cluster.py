"""Faults of the API server, of the leader and of the config."""

import contextlib
import os
import shutil
import time
from pathlib import Path

import pytest
import yaml

import roce
from leading import QUICK, Site, without
from promises import expect_outcome, outcome, steady
from relay import Relay
from unifabric_lab import GROUP_LABEL, NeedsRoot


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


def expect_log(site, text, count=1):
    site.lab.wait_for(lambda: site.sm.log().count(text) >= count, text, timeout=60)


@contextlib.contextmanager
def pulled(site, host):
    """Have a cable out during the block. Only after it must the label have gone."""
    site.ib.pull(f"{host} mlx5_0")
    yield
    site.expect_labels(without(site.labels, host))
    site.ib.plug(f"{host} mlx5_0")


def test_a_server_that_is_late_dies_and_comes_back_with_old_data(site, lab, cluster):
    for host in site.hosts:
        cluster.add_node(host)
    cluster.apiserver.kill()
    site.start(nodes=[])
    expect_log(site, "cannot reach")
    cluster.start_apiserver()
    site.settle()
    fresh = lab.wait_for(lambda: outcome(cluster), "the resources to agree")

    # The copy has the first host down, and the second goes down unheard.
    first, second = site.hosts[0], site.hosts[2]
    audit = cluster.audit()
    with pulled(site, first):
        site.expect_labels(without(site.labels, first))
        cluster.etcd.pause()
        shutil.copytree(cluster.dir / "etcd", lab.dir / "backup")
        cluster.etcd.resume()
    expect_outcome(cluster, fresh)
    cluster.apiserver.kill()
    cluster.etcd.kill()
    with pulled(site, second):
        shutil.rmtree(cluster.dir / "etcd")
        shutil.move(lab.dir / "backup", cluster.dir / "etcd")
        cluster.start_etcd()
        cluster.start_apiserver()
    expect_outcome(cluster, fresh)
    assert {w.name for w in audit.writes() if w.resource == "nodes"} == {first, second}


def test_a_server_whose_ca_and_tokens_are_rotated(site, lab, cluster):
    ca = lab.write("ca.crt", cluster.ca.certificate.read_text())
    token = lab.write("token", cluster.tokens["admin"])
    kubeconfig = cluster.write_kubeconfig(
        {**cluster.user("opensm"), "tokenFile": token}, {"certificate-authority": ca}
    )
    site.start({**QUICK, "kubernetes": {"kubeconfig": kubeconfig}})
    site.settle()
    fresh, audit = outcome(cluster), cluster.audit()

    # The plugin gets the new files one at a time, and only after it has failed.
    cluster.rotate_credentials()
    with pulled(site, site.hosts[0]):
        expect_log(site, "certificate")
        lab.write("ca.crt", cluster.ca.certificate.read_text())
        expect_log(site, "does not accept our credentials")
        lab.write("token", cluster.tokens["admin"])
    expect_outcome(cluster, fresh)
    assert {w.name for w in audit.writes() if w.resource == "nodes"} == {site.hosts[0]}


def test_a_server_that_hangs_holds_up_neither_sweeps_nor_a_stop(site, cluster):
    site.start()
    site.settle()
    with steady(cluster, site.hosts[:1]):
        cluster.apiserver.pause()
        with pulled(site, site.hosts[0]):
            site.sm.sweep()
            expect_log(site, "cannot reach")
            cluster.apiserver.resume()

    cluster.apiserver.pause()
    site.ib.pull(f"{site.hosts[0]} mlx5_0")
    site.sm.sweep()
    assert site.sm.stop() == 0


def test_a_server_that_answers_410_429_or_500(site, lab, cluster):
    relay = Relay(lab, cluster)
    site.start({**QUICK, "kubernetes": {"kubeconfig": relay.kubeconfig}})
    site.settle()
    with steady(cluster, site.hosts[:3]):
        for host, status in zip(site.hosts, (429, 500)):
            relay.refusal = status
            with pulled(site, host):
                expect_log(site, f"answered {status}")
                relay.refusal = None
            site.expect_labels()

        # What happens while it is not watching is found by listing again.
        relay.refusal = 410
        relay.expire_watches()
        cluster.patch(
            "nodes", site.hosts[2], {"metadata": {"labels": {GROUP_LABEL: None}}}
        )
        expect_log(site, "answered 410")
        relay.refusal = None


def test_crds_that_are_outdated_or_missing(site, lab, cluster):
    crd = yaml.safe_load((lab.product.crds / "fabricnodes.yaml").read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    del schema["properties"]["status"]["properties"]["sources"]
    cluster.install_crds(lab.write("old.yaml", yaml.safe_dump(crd)))
    site.start()
    expect_log(
        site, "the FabricNode CRD is older than this program: run 'kubectl apply -f "
    )
    cluster.install_crds()
    site.settle()

    with steady(cluster):
        cluster.delete("customresourcedefinitions", "fabricnodes.unifabric.io")
        expect_log(site, "has no FabricNode CRD: run 'kubectl apply -f ")
        cluster.install_crds()


def test_a_new_leader_keeps_a_group_whose_hosts_are_being_restored(site, lab, cluster):
    site.start()
    site.settle()
    with steady(cluster):
        # A name that a fresh start would not choose.
        site.sm.stop()
        cluster.delete_all("fabricnodes")
        for unit in site.tree.units:
            site.ib.describe(unit.leaves[0], f"renamed-{unit.leaves[0]}", trap=False)
        site.sm.start()


def test_a_new_label_key_in_the_file_replaces_the_old(site, lab, cluster):
    cluster.rules.allow_label("example.com/leaf")
    config = {**QUICK, "kubernetes": {"kubeconfig": cluster.identity("opensm")}}
    site.start(lab.write_config(config, "site.yaml"))
    site.settle()
    config["rdmaNeighbor"] = {"nodeTopoZoneLabelKey": "example.com/leaf"}
    lab.write_config(config, "site.yaml")
    site.expect_labels(key="example.com/leaf")
    assert cluster.label_values() == {}


def tmpfs(lab, options):
    """Return a path to a tmpfs that is mounted in a namespace of its own."""
    if os.geteuid():
        raise NeedsRoot("only root can make mount namespaces")
    point = lab.mkdir("tmpfs")
    script = 'mount -t tmpfs -o "$1" tmpfs "$2" && echo mounted && exec sleep infinity'
    holder = lab.spawn(
        "tmpfs", ["unshare", "--mount", "sh", "-c", script, "sh", options, point]
    )
    holder.wait_for_log("mounted\n")
    return Path(f"/proc/{holder.pid}/root{point}")


@pytest.mark.parametrize(
    "options, error", [("size=4k", "No space left"), ("ro", "Read-only file system")]
)
def test_a_state_directory_that_takes_no_write(site, lab, cluster, options, error):
    state = tmpfs(lab, options)
    with pytest.raises(OSError, match=error):
        (state / "ballast").write_bytes(bytes(1 << 20))
    site.start({**QUICK, "stateDir": state})
    site.settle()
    with steady(cluster, site.hosts[:1]), pulled(site, site.hosts[0]):
        pass
    assert site.sm.stop() == 0
    assert {file.name for file in state.iterdir()} <= {"ballast"}


@pytest.fixture
def rack(lab, cluster):
    """Three RoCE hosts on one leaf. The first leads, and the second may."""
    rack = roce.Site(lab, cluster)
    leaf = rack.leaf("leaf")
    rack.cables = [rack.node(f"gpu-{n}").roce("ens1", leaf) for n in range(3)]
    rack.start_lldpd()
    for host, config in zip(rack.hosts, (roce.LEADER, roce.LEADER, roce.QUICK)):
        host.start_hook(cluster, config)
        rack.hosts[0].hook.wait_for_log("leading, with")
    rack.expect(lambda: len(cluster.label_values()), 3)
    return rack


def test_a_leader_that_is_paused_past_its_lease_or_killed(rack, lab, cluster):
    first, second = (host.hook for host in rack.hosts[:2])
    with steady(cluster, ["gpu-2"]) as nodes:
        # It wakes with news of a cable out, which by then is in again.
        first.pause()
        rack.cables[2].pull()
        second.wait_for_log("leading, with")
        rack.expect(lambda: "gpu-2" in cluster.label_values(), False)
        rack.cables[2].plug()
        rack.expect(lambda: "gpu-2" in cluster.label_values(), True)
        written = len(nodes.events())
        first.resume()
        first.wait_for_log("the leader is unifabric-lldpd-hook@gpu-1")
        assert len(nodes.events()) == written

        second.kill()
        rack.cables[2].pull()
        rack.expect(lambda: "gpu-2" in cluster.label_values(), False)
        rack.cables[2].plug()


def test_a_link_that_flaps_costs_a_bounded_number_of_writes(rack, cluster):
    cable, audit = rack.cables[2], cluster.audit()
    with steady(cluster, ["gpu-2"]):
        began = time.monotonic()
        for _ in range(100):
            cable.pull()
            cable.plug()
        cable.pull()
        rack.expect_reason(cable.host, "Ready", "LinkDown")
        seconds = time.monotonic() - began

        # The hook may write 8 times at once, and then a link up and down every 3 s.
        applies = [w for w in audit.writes() if "fieldManager=unifabric-hook" in w.uri]
        assert len(applies) <= 8 + 2 * (seconds // 3 + 1)
        assert len(audit.writes()) <= 6 * len(applies)

        cable.plug()


def test_an_infiniband_link_that_flaps_ends_as_it_was_left(site, cluster):
    site.start({"health": {"restoreDelay": "0s"}})
    site.settle()
    host, audit = site.hosts[0], cluster.audit()
    with steady(cluster, [host]):
        began = time.monotonic()
        for _ in range(100):
            site.ib.pull(f"{host} mlx5_0")
            site.ib.plug(f"{host} mlx5_0")
        with pulled(site, host):
            site.sm.sweep()
        seconds = time.monotonic() - began

        applies = [
            w
            for w in audit.writes()
            if w.name == host and "fieldManager=unifabric-fabric" in w.uri
        ]
        assert 1 <= len(applies) <= 8 + 2 * (seconds // 3 + 1)


def test_a_process_that_cannot_read_one_kind_gives_up_its_leases(site, cluster):
    site.start()
    site.settle()

    def holders():
        return sum("holderIdentity" in each["spec"] for each in cluster.list("leases"))

    with steady(cluster):
        cluster.delete("customresourcedefinitions", "switchendpoints.unifabric.io")
        site.expect(holders, 0)
        cluster.install_crds()
        site.expect(holders, 2)
