"""The Debian packages and the units, in a fresh root that systemd has booted."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from nspawn import SLOW, Machine, download, start_debootstrap
from unifabric_lab import Ethernet, FatTree, InfiniBand, Lab, group_name

pytestmark = [pytest.mark.once, pytest.mark.xdist_group("packages")]

SOURCE = Path(__file__).parents[2]
PACKAGES = ["unifabric", "unifabric-lldpd-hook", "unifabric-opensm-plugin"]
HOOK = "unifabric-lldpd-hook.service"
IMPORT = "unifabric-import.service"
REPORT = "unifabric-report.service"
OPENSM = "simulated-opensm.service"
WITNESS = "gpu-0002 mlx5_1"
WITH_PLUGIN = "event_plugin_name osmunifabric\n"
FSID = "5c2f0e1a-0000-4000-8000-000000000001"
RACK = "/var/lib/unifabric/ceph/rack.json"

CONFIG = """\
nodeName: roce-1
sysfsRoot: /srv/sys
kubernetes: {kubeconfig: hook.kubeconfig}
infiniband: {kubeconfig: opensm.kubeconfig}
health: {restoreDelay: 100ms}
metrics: {address: 127.0.0.1}
rdmaNeighbor: {storageRdmaNicFilter: interface=ens2}
"""

# A system call that a unit refuses would pass unseen. With this, it kills.
STRICT = "[Service]\nSystemCallErrorNumber=\nRestart=no\n"


@pytest.fixture(scope="module")
def built():
    """What "make deb" builds, and a root that has never seen Unifabric."""
    with Lab() as lab:
        root, build = lab.dir / "root", lab.mkdir("build")
        debootstrap = start_debootstrap(lab, root)
        lab.run([SOURCE / "configure"], cwd=build, timeout=SLOW)
        # The plain build tests optimized code. This takes a third of the time.
        env = {"DEB_BUILD_OPTIONS": "noautodbgsym noopt", "DEB_CFLAGS_APPEND": "-g0"}
        lab.run(["make", "deb"], cwd=build, env=env, timeout=SLOW)
        assert debootstrap.wait(SLOW) == 0, debootstrap.tail()
        debs = {path.name.split("_")[0]: path for path in build.glob("deb/*.deb")}
        yield SimpleNamespace(root=root, debs=debs)


@pytest.mark.parametrize("unit", [HOOK, IMPORT, REPORT])
def test_a_unit_is_sandboxed(lab, unit):
    path = lab.product.prefix / "lib/systemd/system" / unit
    report = lab.run(["systemd-analyze", "security", "--offline=true", path]).stdout
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", report)[1]) <= 3


def test_the_rpm_follows_the_version_of_a_vendors_opensm(lab):
    version = "5.17.0.MLNX20231105.d437ae0a"
    text = f'#define OSM_VERSION "OpenSM {version}"\n'
    headers = lab.write("vendor/opensm/osm_version.h", text).parents[1]
    query = ["rpmspec", "--query", SOURCE / "contrib/rpm/unifabric.spec"]
    query += ["--define", f"opensm_headers {headers}"]

    ours = lab.cli("--version").stdout.split()[-1]
    found = lab.run([*query, "--queryformat", r"%{name} %{version}\n"]).stdout
    assert sorted(found.splitlines()) == [f"{name} {ours}" for name in PACKAGES]
    assert f"opensm = {version}\n" in lab.run([*query, "--requires"]).stdout


def test_lintian_finds_no_error(lab, built):
    assert sorted(built.debs) == PACKAGES
    lab.run(["lintian", "--fail-on=error", *built.debs.values()], timeout=SLOW)


@pytest.mark.parametrize(
    "package, daemon",
    [("unifabric-opensm-plugin", "opensm"), ("unifabric-lldpd-hook", "lldpd")],
)
def test_a_package_takes_only_its_daemons_version(lab, built, package, daemon):
    depends = lab.run(["dpkg-deb", "--field", built.debs[package], "Depends"]).stdout
    bounds = re.findall(rf"\b{daemon} \((\S+) (\S+)\)", depends)

    def takes(version):
        compare = ["dpkg", "--compare-versions", version]
        return all(not lab.run([*compare, *b], status=None).returncode for b in bounds)

    installed = lab.run(["dpkg-query", "-Wf", "${Version}", daemon]).stdout
    series, _, last = installed.split("-")[0].rpartition(".")
    assert takes(installed) and takes(f"{series}.{last}-99")
    assert not takes(f"{series}.{int(last) - 1}-99")
    assert not takes(f"{series}.{int(last) + 1}-1")
    assert not takes(f"{series}.{last}.1-1")


class Site:
    """One machine that manages a subnet of two hosts, and is a RoCE host itself."""

    def __init__(self, lab, cluster, built):
        self.lab, self.cluster = lab, cluster
        self.tree = FatTree(hosts=2, rails=2)
        ethernet = Ethernet(lab)
        self.host = ethernet.host("roce-1", lldpd=False)
        self.nic = self.host.roce("ens1", ethernet.switch("leaf-a"))
        self.storage_nic = self.host.roce("ens2", ethernet.switch("leaf-b"))
        self.host.reach(cluster.port)
        self.host.sysfs.root.chmod(0o755)

        self.labels = dict.fromkeys(
            self.tree.hosts, group_name(self.tree.units[0].leaves)
        )
        self.labels["roce-1"] = group_name(["leaf-a"])
        cluster.rules.install()
        for node in self.labels:
            cluster.add_node(node)

        # ibsim's sockets belong to a network namespace.
        inside = dict(dir=lab.dir, mkdir=lab.mkdir, spawn=self.host.namespace.spawn)
        self.ib = InfiniBand(SimpleNamespace(**inside), self.tree)
        env = self.ib.simulator.client_environment(self.tree["spine-001"], None)
        variables = " ".join(f"{key}={value}" for key, value in env.items())
        self.on_ibsim = f"[Service]\nEnvironment={variables}\nWorkingDirectory=/tmp\n"

        for deb in built.debs.values():
            shutil.copy(deb, built.root / "root")
        self.debs = [f"/root/{deb.name}" for deb in built.debs.values()]
        download(lab, built.root, *self.debs, "libumad2sim0")
        binds = {"/srv/sys": self.host.sysfs.root}
        self.machine = Machine(lab, built.root, self.host.namespace, binds)

    def restart_opensm(self, conf):
        self.machine.write("/etc/opensm/opensm.conf", conf)
        self.machine.run("systemctl", "restart", OPENSM)
        log = ["journalctl", f"_PID={self.machine.show(OPENSM, 'MainPID')}"]
        self.lab.wait_for(lambda: "SUBNET UP" in self.machine.run(*log), "a sweep")

    def status(self):
        return self.cluster.statuses("fabricnodes")["roce-1"]

    def add_to_unit(self, name, text):
        self.machine.write(f"/run/systemd/system/{name}", text)
        self.machine.run("systemctl", "daemon-reload")

    def add_identity(self, role, name, path, owner):
        """Make a kubeconfig and install it, as docs/install.md says."""
        self.lab.cli(
            *("credentials", "--role", role, "--name", name),
            *("--kubeconfig", self.cluster.kubeconfig),
        )
        text = (self.lab.dir / f"{role}-{name}.kubeconfig").read_text()
        self.machine.write(path, text, owner=owner, mode="600")


def install(site):
    machine = site.machine
    machine.apt("install", *site.debs, "libumad2sim0")
    assert machine.show("lldpd") == "active"
    for unit, enabled in [(HOOK, "enabled"), (IMPORT, "disabled")]:
        assert machine.show(unit, "UnitFileState") == enabled
        assert machine.show(unit, "ExecMainPID") == "0"
    for kind in ("crds/fabricnodes", "rbac", "policies"):
        packaged = machine.run("cat", f"/usr/share/unifabric/{kind}.yaml")
        assert packaged == (SOURCE / f"conf/{kind}.yaml").read_text()
    for name in "grafana/fabric.json", "prometheus/alerts.yaml":
        machine.run("test", "-s", f"/usr/share/unifabric/{name}")
    for name in "latency", "trap-sender":
        assert "not found" not in machine.run("ldd", f"/usr/libexec/unifabric/{name}")


def refuse_a_bad_config(site):
    machine = site.machine
    machine.write("/etc/unifabric/unifabric.yaml", "nodName: roce-1\n")
    machine.run("systemctl", "start", HOOK, status=1)
    machine.run("systemctl", "start", IMPORT, status=None)
    for unit in (HOOK, IMPORT):
        site.lab.expect(machine.show, "failed", unit)
        assert machine.show(unit, "NRestarts") == "0"
    machine.run("systemctl", "reset-failed")


def label_nodes(site):
    machine = site.machine
    for unit in (HOOK, IMPORT):
        site.add_to_unit(f"{unit}.d/strict.conf", STRICT)
    machine.write("/etc/unifabric/unifabric.yaml", CONFIG)
    site.add_identity("hook", "roce-1", "/etc/unifabric/hook.kubeconfig", "unifabric")
    site.add_identity("opensm", "ib0", "/etc/unifabric/opensm.kubeconfig", "root")
    start = "ExecStart=/usr/sbin/opensm --log_file stdout -d2 --sweep 2\n"
    site.add_to_unit(OPENSM, site.on_ibsim + start)
    site.restart_opensm(WITH_PLUGIN)
    machine.run("systemctl", "start", HOOK)
    site.lab.expect(site.cluster.label_values, site.labels)

    status = machine.run("cat", f"/proc/{machine.show(HOOK, 'MainPID')}/status")
    uid = machine.run("id", "-u", "unifabric").strip()
    assert f"Uid:\t{uid}\t" in status and "CapBnd:\t0000000000000000" in status
    assert "Seccomp:\t2" in status
    curl = ["curl", "--fail", "--silent", "http://127.0.0.1:5025/metrics"]
    site.lab.wait_for(
        lambda: "ens1" in site.host.namespace.run(curl, status=None).stdout, "metrics"
    )
    programs = "readlink /proc/[0-9]*/exe || true"
    site.lab.wait_for(
        lambda: "/usr/libexec/unifabric/probe" in machine.run("sh", "-c", programs),
        "the plugin to start its probe",
    )


def pull_a_cable(site):
    site.nic.pull()
    site.lab.expect(lambda: set(site.cluster.label_values()), set(site.tree.hosts))
    site.nic.plug()
    site.lab.expect(site.cluster.label_values, site.labels)


def keep_the_rack(site):
    """Root writes the file, the hook replaces it on a reload, and anyone reads it."""
    machine = site.machine
    location = machine.run("unifabric", "ceph", "crush-location")
    assert "rack=leaf-b-" in location
    machine.write(RACK, machine.run("sed", "s/leaf-b/leaf-old/", RACK))
    machine.run("systemctl", "reload", HOOK)
    nobody = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
    site.lab.expect(machine.run, location, *nobody, "unifabric-crush-location")


def read_cephs_private_files(site):
    """With the lines that docs/install.md gives for that."""
    conf = "[global]\nms_type = async+rdma\nms_async_rdma_device_name = mlx5_1\n"
    site.machine.write(f"/var/lib/ceph/{FSID}/osd.0/config", conf, "nobody", "600")
    manual = (SOURCE / "docs/install.md").read_text()
    lines = re.search(r"\[Service\]\nCapabilityBoundingSet[^`]*", manual)[0]
    site.add_to_unit(f"{HOOK}.d/ceph.conf", lines)
    site.machine.run("systemctl", "restart", HOOK)
    site.lab.expect(lambda: site.status()["ceph"]["devices"], ["mlx5_1"])


def follow_lldpd(site):
    machine = site.machine
    machine.run("systemctl", "stop", "lldpd")
    site.lab.expect(machine.show, "inactive", HOOK)
    machine.run("systemctl", "start", HOOK)  # As on a host with InfiniBand alone
    assert (machine.show(HOOK), machine.show("lldpd")) == ("active", "inactive")
    machine.run("systemctl", "stop", HOOK)
    machine.run("systemctl", "start", "lldpd")
    site.lab.expect(machine.show, "active", HOOK)


def upgrade(site):
    machine = site.machine
    nodes = site.cluster.watch("nodes")
    before = {unit: machine.show(unit, "MainPID") for unit in (HOOK, OPENSM)}
    machine.apt("install", "--reinstall", *site.debs)
    assert machine.show(HOOK, "MainPID") not in ("0", before[HOOK])
    assert machine.show(OPENSM, "MainPID") == before[OPENSM]
    assert machine.show(IMPORT) == "inactive"
    site.restart_opensm(WITH_PLUGIN)

    # These faults show that the new hook, plugin and leader have done their work.
    site.storage_nic.pull()
    site.ib.pull(WITNESS)
    site.lab.expect(lambda: set(site.cluster.label_values()), {"gpu-0001", "roce-1"})
    site.lab.expect(lambda: site.status()["rdmaHealthy"], False)
    assert nodes.names() == {"gpu-0002"}
    assert machine.run("cat", "/etc/unifabric/unifabric.yaml") == CONFIG


def scan(site):
    """Without the plugin, the other unit publishes the subnet."""
    machine = site.machine
    machine.run("systemctl", "stop", OPENSM)
    site.ib.plug(WITNESS)
    site.restart_opensm("")
    # ibsim is reached by Unix sockets.
    sockets = "RestrictAddressFamilies=AF_UNIX\n"
    site.add_to_unit(f"{IMPORT}.d/ibsim.conf", site.on_ibsim + sockets)
    machine.run("systemctl", "enable", "--now", IMPORT)
    site.lab.expect(site.cluster.label_values, site.labels)

    before = machine.show(IMPORT, "MainPID")
    machine.apt("install", "--reinstall", *(d for d in site.debs if "/unifabric_" in d))
    assert machine.show(IMPORT, "MainPID") not in ("0", before)


def write_a_report(site):
    machine, user = site.machine, "unifabric-report"
    assert machine.show(f"{user}.timer", "UnitFileState") == "disabled"
    site.add_identity("report", "daily", "/etc/unifabric/report.kubeconfig", user)
    for _ in range(2):
        machine.run("systemctl", "start", REPORT)
    page = machine.run("cat", f"/var/lib/{user}/latest.html")
    assert "roce-1" in page and "Since the last report" in page
    machine.run("rm", "/etc/unifabric/report.kubeconfig")


def purge(site):
    machine = site.machine
    for unit in (HOOK, IMPORT):
        assert (machine.show(unit), machine.show(unit, "Result")) == (
            "active",
            "success",
        )
    machine.apt("purge", *PACKAGES)
    assert machine.show(HOOK) == machine.show(IMPORT) == "inactive"
    assert machine.show("lldpd") == "active"
    left = machine.run("find", "/etc", "/usr", "/var", "-path", "*unifabric*")
    files = ["", "/hook.kubeconfig", "/opensm.kubeconfig", "/unifabric.yaml"]
    assert sorted(left.split()) == [f"/etc/unifabric{name}" for name in files]


def test_install_upgrade_and_purge(lab, cluster, built):
    site = Site(lab, cluster, built)
    install(site)
    refuse_a_bad_config(site)
    label_nodes(site)
    pull_a_cable(site)
    keep_the_rack(site)
    follow_lldpd(site)
    upgrade(site)
    scan(site)
    read_cephs_private_files(site)
    write_a_report(site)
    purge(site)
