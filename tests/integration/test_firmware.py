"""The doctor's questions to an adapter's firmware. Unit tests have the answers."""

from unifabric_lab.sysfs import Sysfs


def diagnose(lab, sysfs, **options):
    config = lab.write_config(
        {"sysfsRoot": sysfs, "ceph": {"hostRoot": lab.mkdir("r")}}
    )
    result = lab.cli("doctor", "--config", config, "-o", "json", status=None, **options)
    return [f for f in result.json()["findings"] if f["subject"].startswith("mlx5_")]


def test_the_doctor_asks_the_library_that_is_installed(lab, build):
    sysfs = Sysfs(lab.mkdir("sys"))
    sysfs.add_infiniband("mlx5_0", 0x10, 0x11, None)
    stand_in = {"LD_LIBRARY_PATH": str(build / "tests/unit/doctor/.libs")}
    (answer,) = diagnose(lab, sysfs.root, env=stand_in)
    assert "service level 1 has adaptive routing" in answer["message"]


def test_the_real_library_has_all_that_is_called(lab):
    sysfs = Sysfs(lab.mkdir("sys"))
    sysfs.add_infiniband("mlx5_absent", 0x10, 0x11, None)
    (answer,) = diagnose(lab, sysfs.root)
    assert answer["unknown"] and "ConnectX-6" in answer["message"]
    assert any(why in answer["evidence"] for why in ("no devices", "No such device"))


def test_a_partial_sysfs_of_a_healthy_host_raises_no_alarm(lab, corpus):
    findings = diagnose(lab, corpus / "sysfs/h100-host")
    assert {f["severity"] for f in findings} == {"info"}
    (gpus,) = (f for f in findings if f["check"] == "gpu-distance")
    assert gpus["unknown"] and len(gpus["subject"].split(", ")) == 9
