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
