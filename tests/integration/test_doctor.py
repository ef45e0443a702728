"""unifabric doctor, on a host with no cluster."""

import json


def test_config(lab, tmp_path):
    config = tmp_path / "unifabric.yaml"

    def findings(status):
        result = lab.cli("doctor", "--config", str(config), "-o", "json", status=status)
        return json.loads(result.stdout)["findings"]

    config.write_text(f"ceph:\n  hostRoot: {tmp_path}\n")
    assert findings(0) == []

    config.write_text("metrics: [\n")
    (found,) = [each for each in findings(1) if each["check"] == "config"]
    assert found["severity"] == "critical"
    assert str(config) in found["evidence"]


def test_what_cannot_be_told_of_ceph_is_unknown_and_no_failure(lab, tmp_path):
    (tmp_path / "etc/ceph").mkdir(parents=True)
    (tmp_path / "etc/ceph/ceph.conf").write_text("[global]\nms_type = async+posix\n")
    config = lab.write("unifabric.yaml", f"ceph:\n  hostRoot: {tmp_path}\n")

    assert "unknown: monitors: " in lab.cli("doctor", "--config", config).stdout
