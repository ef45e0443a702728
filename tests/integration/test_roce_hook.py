"""The hook as a daemon: its command line, its restarts, and its hold on lldpd."""

import os
import re
import signal

import pytest
from roce import Site, other_version, switch_frame

from unifabric_lab import group_name

LABELLED = {"gpu-01": group_name(["leaf-1"])}
SETTINGS = {"txInterval": 7, "managementIPPattern": "10.*", "interfaces": "!a*, !b*"}


@pytest.fixture
def site(lab, cluster):
    return Site(lab, cluster)


@pytest.fixture
def host(site):
    host = site.node("gpu-01")
    nic = host.roce("ens1", address="10.0.0.1/24")
    nic.plug()
    nic.announce(switch_frame(1))
    return host


def lldpd_settings(host):
    config = host.lldpd.cli("show", "configuration").json()["configuration"][0]
    keys = "tx-delay", "mgmt-pattern", "iface-pattern"
    return [config["config"][0][key][0]["value"] for key in keys]


def test_command_line(lab):
    def hook(*arguments, status):
        return lab.run([lab.product.hook, *arguments], product=True, status=status)

    assert "--kubeconfig FILE" in hook("--help", status=0).stdout
    assert hook("--version", status=0).stdout.startswith("unifabric-lldpd-hook ")
    assert "--help" in hook("--no-such-flag", status=2).stderr
    assert "'stray'" in hook("stray", status=2).stderr
    assert "absent.yaml" in hook("--config", lab.dir / "absent.yaml", status=2).stderr
    bad = lab.write("bad.yaml", "nodeName: a\nnodeNmae: b\n")
    assert "bad.yaml:2" in hook("-config", bad, status=2).stderr


def test_settings_reach_lldpd_only_when_set(site, host):
    site.start_lldpd()
    untouched = lldpd_settings(host)
    site.start_hooks()
    site.expect_labels(LABELLED)
    assert lldpd_settings(host) == untouched

    site.configure(host, lldpd=SETTINGS)
    host.hook.signal(signal.SIGHUP)
    site.expect(lambda: lldpd_settings(host), ["7", "10.*", "*,!a*,!b*"])
    host.lldpd.restart()
    site.expect(lambda: lldpd_settings(host), ["7", "10.*", "*,!a*,!b*"])
    site.expect(lambda: len(host.lldpd.neighbors()), 1)

    assert host.hook.stop() == 0
    site.start(lldpd=SETTINGS)
    host.hook.wait_for_log("ens1 hears leaf-1")
    assert "changing lldpd" not in host.hook.log()


def test_a_restart_writes_nothing_but_leases(site, host):
    """One NIC is well, one hears nothing, and one is down and remembers."""
    host.roce("ens2").plug()
    pulled = host.roce("ens3")
    pulled.plug()
    pulled.announce(switch_frame(3))
    site.start(timeToWaitSyncLLDPToFabricNode="100ms")
    site.expect(lambda: site.neighbor(pulled)["hostname"], "leaf-3")
    site.expect(lambda: site.neighbor(host["ens1"])["hostname"], "leaf-1")
    pulled.pull()
    site.expect_reason(host, "Ready", "LinkDown")
    site.expect_reason(host, "Stale", "Current")
    site.expect(site.groups, {group_name(["leaf-1", "leaf-3"]): ["gpu-01"]})
    host.hook.signal(signal.SIGINT)
    assert host.hook.wait() == 0

    # Two deliberate changes show when the new leader and the new publisher have run.
    audit = site.cluster.audit()
    site.cluster.patch(
        "nodes", "gpu-01", {"metadata": {"labels": {"unifabric.io/healthy": None}}}
    )
    site.start()
    host.hook.wait_for_log("ens3 is down")
    site.expect(lambda: site.cluster.labels("gpu-01")["unifabric.io/healthy"], "false")
    host["ens2"].add_address("10.0.2.1/24")
    site.expect(lambda: site.nics(host)["ens2"]["ipv4"], "10.0.2.1/24")
    assert [each.resource for each in audit.writes()] == ["nodes", "fabricnodes"]


def test_lldpd_that_is_absent_or_hangs(site, host):
    site.start_hooks()
    site.expect_reason(host, "Stale", "LldpdUnreadable")
    assert "lldpd is not running" in site.condition(host, "Stale")["message"]
    host.lldpd.start()
    site.expect_labels(LABELLED)

    os.killpg(host.lldpd.process.pid, signal.SIGSTOP)
    try:
        host.hook.signal(signal.SIGHUP)
        host["ens1"].pull()
        site.expect_labels({})
        site.expect_reason(host, "Stale", "LldpdUnreadable")
        message = site.condition(host, "Stale")["message"]
        version = site.lab.run(["lldpd", "-v"]).stdout.strip()
        assert "does not answer" in message
        assert f"lldpd's version is {version}," in message
    finally:
        os.killpg(host.lldpd.process.pid, signal.SIGCONT)
    site.expect_reason(host, "Stale", "Current")


def test_a_mismatched_library_is_reported_and_changes_nothing(site, host):
    path = other_version(site.lab, host.lldpd)
    site.start_lldpd()
    untouched = lldpd_settings(host)
    site.start_hooks(lldpd={"socket": path, **SETTINGS})

    site.expect_reason(host, "Stale", "LldpdUnreadable")
    message = site.condition(host, "Stale")["message"]
    version = site.lab.run(["pkg-config", "--modversion", "lldpctl"]).stdout.strip()
    assert "liblldpctl does not match" in message
    assert 'version is unknown (run "lldpd -v")' in message  # The relay is no lldpd.
    assert re.search(
        rf"liblldpctl {version} and has loaded /\S+/liblldpctl.so", message
    )
    assert host.hook.log().count("liblldpctl does not match") == 1
    assert lldpd_settings(host) == untouched


def test_sysfs_that_cannot_be_read_removes_nothing(site, host):
    site.start()
    site.expect_labels(LABELLED)
    classes, away = host.sysfs.root / "class", host.sysfs.root / "away"

    nodes = site.cluster.watch("nodes")
    classes.rename(away)
    host.hook.signal(signal.SIGHUP)
    host.hook.wait_for_log("cannot read this host's NICs")
    host.hook.stop()
    site.start()
    host.hook.wait_for_log("cannot read this host's NICs")
    away.rename(classes)
    host["ens1"].add_address("fd00::1/64")
    site.expect(lambda: site.nics(host)["ens1"]["ipv6"], "fd00::1/64")
    assert nodes.names() == set()


def test_a_cable_pulled_while_events_overflow_is_noticed(site, host):
    site.start()
    site.expect_labels(LABELLED)
    host.namespace.ip("link add name pod0 type veth peer name pod1")
    # Without sysfs, no periodic reading can make up for the lost event.
    (host.sysfs.root / "class").rename(host.sysfs.root / "away")

    host.hook.pause()
    host.namespace.ip(*(f"link set dev pod0 mtu {mtu}" for mtu in range(1300, 2300)))
    host["ens1"].set_up(False)
    host.hook.resume()
    site.expect_labels({})
