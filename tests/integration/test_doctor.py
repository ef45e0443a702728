"""unifabric doctor: the host, and its way to the cluster. Unit tests have the rest."""

import csv
import datetime
import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from roce import other_version
from unifabric_lab import Ethernet, FatTree, InfiniBand
from unifabric_lab.lab import merged
from unifabric_lab.netns import Namespace
from unifabric_lab.pki import Authority
from unifabric_lab.sysfs import Sysfs

STORAGE = {"inStorageNode": True}
POWERLESS = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


class Doctor:
    """Runs it on a host that has neither RDMA devices nor Ceph, unless told so."""

    def __init__(self, lab):
        self.lab = lab
        self.cli = lab.product.cli
        self.sysfs = Sysfs(lab.mkdir("sys"))
        self.base = {"sysfsRoot": self.sysfs.root, "ceph": {"hostRoot": lab.mkdir("r")}}

    def configure(self, *parts):
        config = self.base
        for part in parts:
            config = merged(config, part)
        self.config = self.lab.write_config(config, "doctor.yaml")
        return self

    def run(self, *flags, through=(), runner=None, **options):
        argv = [*through, self.cli, "doctor", "--config", self.config]
        run = (runner or self.lab).run
        return run([*argv, *flags], product=True, status=None, **options)

    def verdicts(self, prefix, *flags, **options):
        """Return the verdict of each check of that prefix that has one."""
        result = self.run("-o", "json", *flags, **options)
        self.findings = result.json()["findings"]
        assert result.returncode == any(f["severity"] != "info" for f in self.findings)
        return {
            f["check"]: "unknown" if f["unknown"] else f["severity"]
            for f in self.findings
            if f["check"].startswith(prefix)
        }

    def __getitem__(self, check):
        (found,) = [f for f in self.findings if f["check"] == check]
        return found


@pytest.fixture
def doctor(lab):
    return Doctor(lab).configure()


def using(kubeconfig):
    return {"kubernetes": {"kubeconfig": kubeconfig}}


def as_guest(cluster):
    return cluster.write_kubeconfig({"token": cluster.tokens["guest"]})


# The host


def test_a_bare_host_gets_one_unknown_in_every_format(doctor):
    assert doctor.verdicts("") == {"cluster-credentials": "unknown"}
    assert yaml.safe_load(doctor.run("-o", "yaml").stdout)["findings"][0]["unknown"]
    (row,) = csv.DictReader(doctor.run("-o", "csv").stdout.splitlines())
    assert row["SEVERITY"] == "unknown"
    assert doctor.run("-o", "wide").stdout.splitlines()[1].split()[1] == "unknown"

    lines = doctor.run().stdout.splitlines()
    assert lines[0].startswith("unknown: cluster: This host has no kubeconfig")
    assert lines[-3:-1] == ["0 to mend, 1 unknown.", "Checked: the config."]
    for part in "NICs", "lldpd", "Ceph", "OpenSM", "cluster":
        assert lines[-1].startswith("Not checked: ") and f"{part} (" in lines[-1]


def test_a_broken_config_is_a_finding(doctor):
    doctor.config.write_text("metrics: [\n")
    assert doctor.verdicts("config") == {"config": "critical"}
    assert str(doctor.config) in doctor["config"]["evidence"]


def test_the_other_checks_run_without_sysfs(lab, doctor):
    lab.write("host/etc/ceph/ceph.conf", "[global]\nms_type = async+posix\n")
    doctor.configure(
        {"sysfsRoot": lab.dir / "nowhere", "ceph": {"hostRoot": lab.dir / "host"}},
        {"rdmaNeighbor": {"enabled": False}},
    )
    verdicts = doctor.verdicts("")
    assert verdicts["sysfs"] == "critical" and verdicts["config-idle"] == "info"
    assert "nowhere" in doctor["sysfs"]["evidence"]
    text = doctor.run().stdout
    assert "unknown: monitors: " in text and "Checked: the config, Ceph.\n" in text


def test_lldpd_and_the_nics_of_a_roce_host(lab, doctor):
    ethernet = Ethernet(lab)
    host = ethernet.host("gpu-1", lldpd=False)
    host.roce("ens1", ethernet.switch("leaf-1", lldpd=False), address="10.1.0.5/24")
    host.roce("ens2")

    def verdicts(prefix, socket=host.lldpd.socket, storage="interface=ens2", **options):
        settings = {"lldpd": {"socket": socket}, "storageRdmaNicFilter": storage}
        doctor.configure({"sysfsRoot": host.sysfs.root, "rdmaNeighbor": settings})
        return doctor.verdicts(prefix, runner=host.namespace, **options)

    assert verdicts(("lldpd", "config")) == {"lldpd-socket": "critical"}
    assert "not running" in doctor["lldpd-socket"]["message"]
    assert "ens2" in doctor["link"]["subject"]

    host.lldpd.start()
    lab.expect(
        lambda: verdicts(("lldpd", "config"), storage="cidr=10.9.0.0/16"),
        {"config-filter": "warning"},
    )
    assert verdicts("lldpd", through=POWERLESS) == {"lldpd-socket": "critical"}
    assert "closed to this user" in doctor["lldpd-socket"]["message"]
    relay = other_version(lab, host.lldpd)
    lab.expect(verdicts, {"lldpd-version": "critical"}, "lldpd", relay)


# The cluster


def certificate_user(lab, first_day, last_day):
    """Return a user whose certificate is valid between those days from today."""
    pair = Authority(lab).client("dated")
    folder = pair.key.parent
    (folder / "index").touch()
    (folder / "serial").write_text("01\n")
    (folder / "ca.conf").write_text(
        "[ca]\ndatabase=index\nserial=serial\nnew_certs_dir=.\npolicy=any\n"
        "[any]\nCN=optional\n"
    )
    now = datetime.datetime.now(datetime.timezone.utc)
    start, end = (
        f"{now + datetime.timedelta(day):%y%m%d%H%M%SZ}"
        for day in (first_day, last_day)
    )
    script = (
        "openssl req -new -config /dev/null -subj /CN=dated -key tls.key -out csr\n"
        "openssl ca -batch -notext -config ca.conf -name ca -md sha256 -cert tls.crt "
        f"-keyfile tls.key -in csr -startdate {start} -enddate {end} -out dated"
    )
    lab.run(["sh", "-ec", script], cwd=folder)
    return {"client-certificate": folder / "dated", "client-key": pair.key}


def test_each_cluster_is_judged_by_its_own_credentials(lab, cluster, doctor):
    write = cluster.write_kubeconfig
    admin = cluster.ca.client("someone", ["system:masters"])
    nowhere = {"server": f"https://127.0.0.1:{lab.free_port()}"}
    helper = {"apiVersion": "client.authentication.k8s.io/v1", "command": "false"}
    down = "cluster-connection", "critical", "cannot be reached"
    refused = "cluster-credentials", "critical", "does not accept"
    unusable = "cluster-credentials", "critical", "cannot be used"
    cases = {
        "token": [cluster.kubeconfig],
        "certificate": [
            write({"client-certificate": admin.certificate, "client-key": admin.key})
        ],
        "missing": [lab.dir / "missing", unusable],
        "damaged": [lab.write("damaged", "users: [\n"), unusable],
        "revoked": [write({"token": "revoked"}), refused],
        "anonymous": [write({}), refused],
        "helper": [
            write({"exec": {**helper, "interactiveMode": "Never"}}),
            ("cluster-credentials", "critical", "credential plugin"),
        ],
        "stranger": [
            write(cluster={"certificate-authority": Authority(lab).certificate}),
            ("cluster-connection", "critical", "No trusted connection"),
        ],
        "down": [write(cluster=nowhere), down],
    }
    for name, days, *dated in (
        ("expired", (-365, -1), ("cluster-certificate", "critical", "has expired")),
        ("expiring", (-355, 10), ("cluster-certificate", "warning", "expires soon")),
        ("early", (2, 365), ("cluster-certificate", "critical", "not valid yet")),
        ("short-lived", (-1, 1)),
    ):
        cases[name] = [write(certificate_user(lab, *days), nowhere), *dated, down]
    entries = [{"name": name, "kubeconfig": case[0]} for name, case in cases.items()]
    doctor.configure(STORAGE, {"clusters": entries})

    def each_is_right():
        doctor.verdicts("")
        for name, (_, *expected) in cases.items():
            own = [f for f in doctor.findings if f["subject"] == f"cluster {name}"]
            known = sorted(
                (f for f in own if not f["unknown"]), key=lambda f: f["check"]
            )
            assert len(known) == len(expected), own
            for found, (check, severity, words) in zip(known, expected):
                assert (found["check"], found["severity"]) == (check, severity), found
                assert words in found["message"], found
            unknown = {f["check"] for f in own if f["unknown"]}
            asked_in_vain = expected and unusable not in expected
            wanted = {"cluster-crds", "cluster-permissions"} if asked_in_vain else set()
            assert unknown == wanted, own
        return True

    # The server's OpenAPI document follows its CRDs a moment later.
    lab.wait_for(each_is_right, "the findings of each cluster")
    assert cluster.tokens["admin"] not in json.dumps(doctor.findings)
    assert doctor.verdicts("", "--kubeconfig", cluster.kubeconfig) == {}


def test_crds_are_judged_with_no_right_to_read_them(lab, cluster, doctor):
    doctor.configure(using(as_guest(cluster)))

    def expect(words):
        def said():
            assert doctor.verdicts("cluster") == {"cluster-crds": "critical"}
            return words in doctor["cluster-crds"]["evidence"]

        lab.wait_for(said, words)

    def edit(change):
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        crd = cluster.get("customresourcedefinitions", "fabricnodes.unifabric.io")
        change(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"])
        cluster.request("PUT", f"{path}/fabricnodes.unifabric.io", crd)

    def age(schema):
        status = schema["status"]["properties"]
        del status["storageNics"]["items"]["properties"]["lldpNeighbor"]
        status["findings"]["items"]["properties"]["severity"]["enum"] = ["info"]

    lab.expect(doctor.verdicts, {}, "cluster")
    cluster.delete("customresourcedefinitions", "devicegroups.unifabric.io")
    lab.expect(doctor.verdicts, {"cluster-crds": "warning"}, "cluster")
    assert doctor["cluster-crds"]["evidence"] == "It has none for DeviceGroup."
    edit(age)
    expect(".severity=warning, FabricNode.status.storageNics.lldpNeighbor.")
    cluster.delete("customresourcedefinitions", "fabrics.unifabric.io")
    expect("It has none for Fabric.")
    theirs = {"spec": {"names": {"categories": ["fabricnode"]}}}
    cluster.patch("customresourcedefinitions", "fabricnodes.unifabric.io", theirs)
    expect("DaoCloud")
    assert "kubectl apply" not in doctor["cluster-crds"]["remedy"]


def rights_of(lab, role):
    text = (lab.product.crds.parent / "rbac.yaml").read_text()
    return {
        f"{verb} {resource}"
        for document in yaml.safe_load_all(text)
        if document["metadata"]["name"] == f"unifabric-{role}"
        for rule in document.get("rules", [])
        for verb in rule["verbs"]
        for resource in rule["resources"]
    }


def test_rights_are_those_of_the_roles_and_the_remedy_grants_them(lab, cluster, doctor):
    guest = as_guest(cluster)
    hook = [STORAGE, using(guest)]
    publisher = [{"infiniband": {"kubeconfig": guest}, "leader": {"eligible": False}}]
    leader = [using(guest), {"leader": {"eligible": True}}]
    leader.append({"rdmaNeighbor": {"enabled": False}})

    def verdict(*config):
        verdicts = doctor.configure(*config).verdicts("cluster-permissions")
        return verdicts.get("cluster-permissions")

    def denial(*config):
        assert (severity := verdict(*config))
        user, rights = doctor["cluster-permissions"]["evidence"].split(" may not: ")
        return severity, user, set(rights.rstrip(".").split(", "))

    remedies = {}
    for role, config, severity in (
        ("hook", hook, "critical"),
        ("publisher", publisher, "critical"),
        ("leader", leader, "warning"),
    ):
        lab.expect(denial, (severity, "guest", rights_of(lab, role)), *config)
        remedies[role] = doctor["cluster-permissions"]["remedy"]

    def mend(role):
        lab.run(["sh", "-ec", remedies[role]], env={"KUBECONFIG": cluster.kubeconfig})

    mend("publisher")
    lab.expect(verdict, None, *publisher)
    # A host that has only InfiniBand may run an import in place of a hook.
    doctor.sysfs.add_infiniband("mlx5_0", 0x10, 0x11, None)
    assert verdict(using(guest)) is None
    assert verdict(*hook) == "critical"
    assert doctor["cluster-permissions"]["evidence"] == "guest may not: patch leases."
    mend("hook")
    mend("leader")
    lab.expect(verdict, None, *hook, {"leader": {"eligible": True}})
    opened = [*hook, {"metrics": {"secretName": "unifabric-endpoint"}}]
    assert denial(*opened) == ("warning", "guest", rights_of(lab, "endpoint"))
    remedies["endpoint"] = doctor["cluster-permissions"]["remedy"]
    mend("endpoint")
    lab.expect(verdict, None, *opened)
    elsewhere = {"kubernetes": {"namespace": "elsewhere"}}
    assert verdict(*hook, elsewhere) == "critical"


def test_a_confined_identity_must_fit_its_host(cluster, doctor):
    def verdict(name, **more):
        identity = using(cluster.identity("storage", "store-1"))
        doctor.configure(STORAGE, identity, {"nodeName": name, **more})
        return doctor.verdicts("cluster-permissions").get("cluster-permissions")

    assert verdict("Store_1") is None
    assert cluster.names("leases") == []
    assert verdict("store-2") == "critical"
    assert "only the Leases of store-1" in doctor["cluster-permissions"]["evidence"]
    assert verdict("store-1", leader={"eligible": True}) == "warning"
    assert "--role leader --name store-1" in doctor["cluster-permissions"]["remedy"]


def test_a_hook_beside_opensm_needs_its_own_identity(lab, cluster, doctor):
    flags = "--opensm-conf", lab.write("opensm.conf", "")
    hook, plugin = (cluster.identity(role, "sm-1") for role in ("storage", "opensm"))

    def verdicts(*config):
        doctor.configure(STORAGE, {"nodeName": "sm-1"}, *config)
        return doctor.verdicts("cluster-permissions", *flags)

    for shared in plugin, hook:
        assert verdicts(using(shared)) == {"cluster-permissions": "critical"}
        assert "infiniband.kubeconfig" in doctor["cluster-permissions"]["remedy"]
    assert verdicts(using(hook), {"infiniband": {"kubeconfig": plugin}}) == {}


# OpenSM


def with_version(lab, path, version):
    """Return a copy of OpenSM or the plugin that claims another version."""
    said = lab.run(["opensm", "--version"]).stdout
    old = next(line for line in said.splitlines() if line.startswith("OpenSM "))
    new = f"OpenSM {version}".ljust(len(old), "\0")
    copy = lab.mkdir("build") / path.name
    copy.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    return copy


def test_a_running_opensm(lab, doctor):
    doctor.configure({"rdmaNeighbor": {"enabled": False}})
    opensm = InfiniBand(lab, FatTree(hosts=2, rails=1)).opensm(config=doctor.config)
    conf = opensm.dir / "opensm.conf"
    binary = Path(f"/proc/{opensm.process.pid}/exe").resolve()

    assert doctor.verdicts("opensm") == {}
    assert "Checked: the config, OpenSM.\n" in doctor.run().stdout
    assert doctor.verdicts("opensm", "--opensm", binary) == {}
    for version, remedy in ("9.9.9", "--with-opensm-headers"), ("5.21.0", "--scan"):
        newer = with_version(lab, binary, version)
        assert doctor.verdicts("opensm", "--opensm", newer) == {
            "opensm-version": "critical"
        }
        assert version in doctor["opensm-version"]["evidence"]
        assert remedy in doctor["opensm-version"]["remedy"]

    # It is no concern of another config, unless it is pointed out.
    other = Doctor(lab)
    other.config = lab.write_config(other.base)
    assert other.verdicts("opensm") == {}
    assert other.verdicts("opensm", "--opensm-conf", conf) == {"opensm-conf": "unknown"}

    # A plugin that OpenSM refuses stays mapped.
    opensm.stop()
    opensm.plugin = with_version(lab, lab.product.plugin, "1.0.0")
    opensm.start()
    assert "version mismatch" in opensm.log()
    refused = {"opensm-version": "critical", "opensm-loaded": "critical"}
    assert doctor.verdicts("opensm") == refused
    assert str(opensm.plugin) in doctor["opensm-version"]["evidence"]

    opensm.stop()
    opensm.plugin.write_bytes(lab.product.plugin.read_bytes())
    opensm.start()
    opensm.plugin.unlink()
    opensm.plugin.write_bytes(lab.product.plugin.read_bytes())
    assert doctor.verdicts("opensm") == {"opensm-loaded": "info"}


def test_what_is_closed_to_an_ordinary_user_is_unknown(lab, doctor):
    kubeconfig = lab.write("kubeconfig", "")
    kubeconfig.chmod(0o600)
    doctor.configure(using(kubeconfig), {"rdmaNeighbor": {"enabled": False}})
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    options = {"through": nobody, "runner": Namespace(lab)}
    opensm = InfiniBand(lab, FatTree(hosts=2, rails=1)).opensm(config=doctor.config)
    doctor.cli = shutil.copy(doctor.cli, lab.dir)
    for path in lab.dir, doctor.config, opensm.dir, opensm.dir / "opensm.conf":
        path.chmod(0o755)

    verdicts = doctor.verdicts(("cluster", "opensm"), **options)
    assert set(verdicts.values()) == {"unknown"} and "opensm-loaded" not in verdicts
    assert "cannot read" in doctor["cluster-credentials"]["message"]
    assert ", OpenSM.\nNot checked" in doctor.run(**options).stdout


def test_the_loader_is_asked_for_the_plugin(lab, doctor):
    conf = lab.write("opensm.conf", "")
    folder = lab.product.plugin.parent

    def verdicts(*folders):
        """With a cache of its own, which has those and the standard folders."""
        script = (
            "mount -t tmpfs none /var/cache; ldconfig -X -f /dev/null -C cache "
            f'{shlex.join(folders)}; mount --bind cache /etc/ld.so.cache; exec "$@"'
        )
        through = ["unshare", "--mount", "sh", "-ec", script, "sh"]
        options = {"through": through, "runner": Namespace(lab)}
        return doctor.verdicts("opensm-plugin", "--opensm-conf", conf, **options)

    assert verdicts(str(folder)) == {}
    assert verdicts() == {"opensm-plugin-file": "warning"}
    assert str(folder) in doctor["opensm-plugin-file"]["remedy"]


def test_opensm_conf_is_read_as_opensm_reads_it(lab, doctor):
    env = {"LD_LIBRARY_PATH": lab.product.plugin.parent}
    name = "event_plugin_name osmunifabric"
    options = f"event_plugin_options --unifabric-config={doctor.config}"

    def verdict(text):
        conf = lab.write("opensm.conf", text)
        verdicts = doctor.verdicts("opensm", "--opensm-conf", conf, env=env)
        found = verdicts.pop("opensm-conf", None)
        assert verdicts == ({} if found == "warning" else {"opensm-loaded": "unknown"})
        return found

    for text, expected in (
        (f"event_plugin_name (null)\r\n\r\n\t{name} # ours\r\n{options}\r\n", None),
        (f"event_plugin_name\t'a,osmunifabric b'\n{options} --other", None),
        ("event_plugin_name a,b,osmunifabric\n", "warning"),
        (f"{name}\nevent_plugin_name (null)\n", "warning"),
        (f"#{name}\n", "warning"),
        (f"{name}\n{options}.lost\n", "critical"),
        (f"{name}\nevent_plugin_options --unifabric-confg=x\n", "critical"),
        (f"{name}\n", "unknown"),
    ):
        assert verdict(text) == expected, text
    for text in f"\ufeff{name}\n", f"# Ours\r{name}\r", name.upper():
        assert verdict(text) == "warning"
        assert "OpenSM ignores the key" in doctor["opensm-conf"]["evidence"]

    doctor.configure({"infiniband": {"hostMap": lab.dir / "lost"}})
    flags = "--opensm-conf", lab.dir / "opensm.conf"
    assert doctor.verdicts("config", *flags) == {"config": "critical"}
    for flag, path in (
        ("--opensm-conf", lab.dir / "lost"),
        ("--opensm", lab.dir),
        ("--opensm", doctor.config),
    ):
        refusal = doctor.run(flag, path)
        assert refusal.returncode == 2 and str(path) in refusal.stderr
