"""Input past the limits of docs/limits.md, from a pipe and in bounded memory."""

import pytest

from unifabric_lab import FatTree, format_scan
from unifabric_lab.product import sanitizer_runtime

SCAN = "--from -"
MAP = "--from scan.txt --node-name-map /dev/stdin"
CONFIG = "--from scan.txt --config /dev/stdin"
KUBECONFIG = "--kubeconfig /dev/stdin"
PADDING = "#" * 200


def repeat(text, count):
    return f"yes '{text}' | head -n {count} | tr -d '\\n'"


def setting(section, key, *commands):
    value = "; ".join(commands)
    return f"printf '{section}: {{{key}: \"'; {value}; echo '\"}}'"


def gpu_filter(*commands):
    return setting("rdmaNeighbor", "gpuRdmaNicFilter", "printf device=", *commands)


# What writes the input, the flags that read it, and what the error says.
CASES = {
    "scan size": (f"yes '{PADDING}'", SCAN, "limit of 65536 KiB"),
    "scan in one line": ("tr '\\0' x </dev/zero", SCAN, "limit of"),
    "scan lines": ("yes '#'", SCAN, "limit of 4194304 lines"),
    "scan ports": ("yes \"SW 1 2 0xa0 4x SDR 'a'\"", SCAN, "limit of 524288 ports"),
    "snapshot size": (f"echo {{; yes '{PADDING}'", SCAN, "limit of 196608 KiB"),
    "snapshot items": (
        """echo '{"formatVersion": 1, "devices": ['; yes {}, | head -n 200000""",
        SCAN,
        "limit of 131072 items",
    ),
    "map size": (f"yes '{PADDING}'", MAP, "limit of 16384 KiB"),
    "map lines": ("yes '0x1 a' | head -n 2000000", MAP, "limit of 524288 lines"),
    "config size": ("yes '#'", CONFIG, "limit of 4096 KiB"),
    "config directives": (
        "seq -f '%%TAG !a%g! b' 200000",
        CONFIG,
        "limit of 100 %TAG directives",
    ),
    "clusters": (
        "echo clusters:; seq -f '- {name: a%g}' 33",
        CONFIG,
        "limit of 32 clusters",
    ),
    "filter size": (gpu_filter(repeat("a", 65536)), CONFIG, "limit of 64 KiB"),
    "filter values": (gpu_filter(repeat("a,", 1025)), CONFIG, "limit of 1024 globs"),
    "hosts size": (
        setting("infiniband", "hosts", repeat("a", 65537)),
        CONFIG,
        "limit of 64 KiB",
    ),
    "pattern length": (
        setting("infiniband", "hostPattern", repeat("(a)", 86)),
        CONFIG,
        "limit of 255 characters",
    ),
    "kubeconfig size": ("yes '#'", KUBECONFIG, "limit of 4096 KiB"),
    "kubeconfig depth": (repeat("[", 1000000), KUBECONFIG, "limit of 32 levels"),
}


@pytest.mark.twice
@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused(lab, case):
    source, flags, message = CASES[case]
    lab.write("scan.txt", format_scan(FatTree(hosts=2, rails=1, hosts_per_leaf=2)))
    cli = lab.product.cli
    # A sanitizer maps terabytes.
    bound = "" if sanitizer_runtime(cli) else "ulimit -d 250000; "
    script = f'({source}) | ({bound}exec "$0" groups {flags})'

    result = lab.run(["sh", "-c", script, cli], cwd=lab.dir, product=True, status=2)

    assert message in result.stderr


def test_a_long_line_of_a_node_name_map_is_skipped(lab):
    lab.write("scan.txt", format_scan(FatTree(hosts=2, rails=1, hosts_per_leaf=2)))
    result = lab.cli("groups", *MAP.split(), input="0x1 " + "a" * 1024)
    assert ":1: the line is longer than 1023 bytes" in result.stderr
