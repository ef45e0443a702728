"""Our reading of ceph.conf beside Ceph's own, and "unifabric ceph"."""

import json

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
