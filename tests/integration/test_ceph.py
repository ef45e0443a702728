"""Our reading of ceph.conf beside Ceph's own, and "unifabric ceph"."""

import json
import shutil
import socket

import pytest

from unifabric_lab.ethernet import Ethernet

KEY = "ms_async_ucx_device"
REFUSED = object()

# Each has what osd.1 gets for the key.
QUIRKS = [
    ("[global]\nms async  ucx\tdevice = x\n", "x"),
    ("[global]\nms-async-ucx-device = x\nMS_ASYNC_UCX_DEVICE = y\n", None),
    ("[global]\nKEY = x;y\n", "x"),
    ("[global]\nKEY = x\\#y # c\n", "x#y"),
    ('[global]\nKEY = "x y"\n', "x y"),
    ("[global]\nKEY = x\\\n  y\n", "x  y"),
    ("[osd]\nKEY = a\nKEY = b\n[mon]\n[osd]\nKEY = c\n", "c"),
    ("[osd.1]\nKEY = a\n[osd]\nKEY = b\n[global]\nKEY = c\n[osd.10]\nKEY = d\n", "a"),
    ("[global]\nKEY = $cluster-$id ${name} $other\n", "ceph-1 osd.1 $other"),
    ("[global]\r\n\t KEY = [x]\r\n", "[x]"),
    ("KEY = x\n", "x"),
    ("[global]\nKEY = x\n# c", "x"),
    ("[global]\nKEY = x", REFUSED),
    ("KEY = x\nother = y\n", REFUSED),
    ("[global]\n [osd]\nKEY = x\n", REFUSED),
    ('[global]\nKEY = "x#y"\n', REFUSED),
]


def theirs(lab, path, key=KEY):
    argv = ["ceph-conf", "-c", path, "--name", "osd.1", "--lookup", key]
    result = lab.run(argv, status=None)
    if "parse error" in result.stderr:
        return REFUSED
    return result.stdout[:-1] if result.stdout else None


def ours(lab, build, path, key=KEY):
    answer = json.loads(lab.run([build / "tests/unit/ceph/lookup", key, path]).stdout)
    return REFUSED if isinstance(answer, dict) else answer


def test_each_quirk_is_read_as_ceph_reads_it(lab, build):
    path = lab.mkdir("etc") / "ceph.conf"
    for text, value in QUIRKS:
        path.write_bytes(text.replace("KEY", KEY).encode())
        assert theirs(lab, path) == value, text
        assert ours(lab, build, path) == value, text


def test_a_real_file_is_read_as_ceph_reads_it(lab, build, corpus):
    real = corpus / "ceph/rdma-commented.conf"
    in_force = lab.write("ceph.conf", real.read_text().replace("\n#", "\n"))
    for key in "ms_public_type", "ms_async_rdma_local_gid":
        assert ours(lab, build, real, key) is theirs(lab, real, key) is None
        value = theirs(lab, in_force, key)
        assert isinstance(value, str)
        assert ours(lab, build, in_force, key) == value


def test_the_doctor_weighs_a_file_against_the_dump(lab):
    config = lab.write_config({"ceph": {"hostRoot": lab.mkdir("root")}})
    conf = lab.write("ceph.conf", "[osd.3]\nms type = async+posix ; for now\n")
    dump = json.dumps([{"section": "global", "name": "ms_type", "value": "async+ucx"}])
    flags = "--config", config, "--ceph-conf", conf, "--ceph-dump", "-"
    result = lab.cli("doctor", *flags, "-o", "json", input=dump, status=1)
    (found,) = [f for f in result.json()["findings"] if f["check"] == "ceph-messenger"]
    assert f"{conf}:2" in found["evidence"] and "standard input" in found["evidence"]


def test_a_real_file_that_names_no_device_of_a_real_host_earns_a_warning(lab, corpus):
    real = (corpus / "ceph/rdma-commented.conf").read_text()
    conf = lab.write("ceph.conf", real.replace("\n#", "\n").replace("mlx5_2", "bond0"))
    host = Ethernet(lab).host("gpu-1", lldpd=False)
    config = lab.write_config(
        {"sysfsRoot": corpus / "sysfs/h100-host", "ceph": {"hostRoot": host.root}}
    )
    argv = [lab.product.cli, "doctor", "--config", config, "--ceph-conf", conf]
    report = host.namespace.run([*argv, "-o", "json"], product=True, status=1).json()
    (found,) = [f for f in report["findings"] if f["check"] == "ceph-device"]
    assert found["severity"] == "warning"
    assert "ms_async_rdma_device_name names bond0" in found["message"]


class Server:
    """A storage host whose bond goes to two switches."""

    def __init__(self, lab):
        ethernet = Ethernet(lab)
        self.lab = lab
        self.host = host = ethernet.host("ceph-1")
        leaves = [ethernet.switch(name) for name in ("Leaf 2", "leaf-1.example.net")]
        self.nics = [host.roce(f"ens{i}", leaf) for i, leaf in enumerate(leaves)]
        host.bond("bond0", self.nics, address="10.1.0.5/24")
        host.wait_for_neighbors()
        self.state = lab.mkdir("state") / "unifabric"
        self.config = lab.write_config(
            {
                "inStorageNode": True,
                "sysfsRoot": host.sysfs.root,
                "stateDir": self.state,
                "ceph": {"hostRoot": host.root},
                "rdmaNeighbor": {"lldpd": {"socket": host.lldpd.socket}},
            }
        )

    def run(self, *argv, **options):
        argv = [*argv, "--config", self.config]
        return self.host.namespace.run(argv, product=True, **options)

    def unifabric(self, *words, **options):
        return self.run(self.lab.product.cli, *words, **options)

    def examine(self, text):
        """Return what the doctor says of Ceph, given this ceph.conf and no more."""
        conf = self.lab.write("ceph.conf", text)
        flags = "--ceph-conf", conf, "--ceph-dump", self.lab.write("dump.json", "[]")
        report = self.unifabric("doctor", *flags, "-o", "json", status=None).json()
        return [f for f in report["findings"] if f["check"].startswith("ceph-")]

    def locate(self, kind="osd", **options):
        hook = self.lab.product.cli.with_name("unifabric-crush-location")
        words = f"--cluster ceph --id 0 --type {kind}".split()
        return self.run(hook, *words, **options)


@pytest.fixture
def server(lab):
    return Server(lab)


def test_the_location_suits_crush_and_holds_steady(lab, server):
    location = server.locate().stdout
    pairs = dict(pair.split("=") for pair in location.split())
    assert pairs["rack"].startswith("leaf-1_leaf-2-")
    assert pairs["host"] == socket.gethostname().split(".")[0]

    crush = lab.mkdir("crush") / "map"
    build = "--build --num_osds 1 host straw2 0 rack straw2 0 root straw2 0"
    lab.run(["crushtool", "-o", crush, *build.split()])
    add = ["--add-item", "1", "1", "osd.1"]
    add += [word for pair in pairs.items() for word in ("--loc", *pair)]
    lab.run(["crushtool", "-i", crush, "-o", crush, *add])
    assert f"rack {pairs['rack']}" in lab.run(["crushtool", "-d", crush]).stdout

    server.nics[0].pull()
    assert server.locate().stdout == location
    server.host.lldpd.stop()
    assert server.locate().stdout == location

    (server.state / "ceph/rack.json").write_text("{")
    refused = server.locate(status=3)
    assert not refused.stdout and "damaged" in refused.stderr
    assert server.locate("mon").stdout == f"root=default host={pairs['host']}\n"


def test_root_stores_the_rack_as_the_owner_of_its_folder(lab, server):
    rack, elsewhere = server.state / "ceph/rack.json", lab.mkdir("roots") / "file"
    for folder in lab.dir, server.state.parent:
        folder.chmod(0o755)
    server.state.mkdir()
    shutil.chown(server.state, "nobody")
    location = server.locate().stdout
    assert rack.owner() == "nobody"

    rack.unlink()
    rack.symlink_to(elsewhere)
    refused = server.locate()
    assert refused.stdout == location and "Permission denied" in refused.stderr
    assert not elsewhere.exists()


def test_the_doctor_takes_our_settings_and_no_interface_for_a_device(server):
    root = server.host.root
    (root / "var/lib/ceph/osd/ceph-1").mkdir(parents=True)
    unit = root / "etc/systemd/system/ceph-osd@.service"
    unit.parent.mkdir(parents=True)
    unit.write_text(
        "[Unit]\nStartLimitIntervalSec=0\n"
        "[Service]\nRestart=on-failure\nLimitMEMLOCK=infinity\n"
    )
    for stack, key in ("ucx", KEY), ("rdma", "ms_async_rdma_device_name"):
        text = server.unifabric("ceph", "config", stack).stdout
        text += "public network = 10.1.0.0/24\n[osd.1]\n"
        assert f"{key} = mlx5_bond_0" in text
        assert server.examine(text) == []

        (found,) = server.examine(
            text + f"{key.replace('_', ' ')} = bond0 ; the bond\n"
        )
        assert (found["check"], found["severity"]) == ("ceph-device", "warning")
        assert f"{key} names bond0" in found["message"]
        assert "mlx5_bond_0" in found["remedy"]

    host = socket.gethostname().split(".")[0]
    commands = server.unifabric("ceph", "config", "--commands").stdout.splitlines()
    assert "ceph config set global ms_type async+ucx" in commands
    assert f"ceph config set global/host:{host} {KEY} mlx5_bond_0:1" in commands
