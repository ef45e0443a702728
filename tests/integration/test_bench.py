"""That the benchmarks still run, and print a table. Their figures are not judged."""

import os
import re
import sys
from pathlib import Path

import unifabric_lab

BENCH = Path(__file__).parents[1] / "bench"


def test_the_table_has_a_line_for_each_measure(lab, build):
    env = {
        "PYTHONPATH": str(Path(unifabric_lab.__file__).parents[1]),
        "UNIFABRIC_BUILD": str(build),
        "UNIFABRIC_PREFIX": os.environ["UNIFABRIC_PREFIX"],
    }
    flags = "leaf", "cli", "--sizes=16", "--scan-ports=16", "--trials=1"
    result = lab.run([sys.executable, "-B", BENCH, *flags], env=env, timeout=240)

    headings, rule, *lines = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in result.stdout.splitlines()
    )
    assert {len(line) for line in (rule, *lines)} == {len(headings)}
    leaf, real, time, memory = (dict(zip(headings, line)) for line in lines)
    assert re.match(r"\d bare writes \S+ ms", leaf["Baseline"])
    assert leaf["Size"] == "16 ports"
    assert leaf["Result"] in ("met", "**MISSED**")
    for line, unit in (leaf, "ms"), (time, "ms"), (memory, "MB"):
        assert line["Trials"] == "1"
        assert re.fullmatch(rf"[\d.,]+ {unit}", line["Median"])
    assert real["Result"] == "left out: UNIFABRIC_CORPUS is unset"
