"""The man pages, and completion in real shells."""

import os
import pty
import re
import select
import subprocess

import pytest

pytestmark = pytest.mark.once

EDITOR_READY = b"\x1b[?2004h"  # Both shells turn bracketed paste on for each line.
SETUP = {
    "bash": "source {0}/bash-completion/completions/unifabric",
    "zsh": "fpath+=({0}/zsh/site-functions); autoload compinit; compinit -uD",
}


def share(lab):
    return lab.product.cli.parents[1] / "share"


def page(lab, name):
    path = share(lab) / f"man/man{name[-1]}/{name}"
    result = lab.run(["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=200n", path])
    assert result.stderr == ""
    return result.stdout


def test_the_pages_have_every_command_flag_and_key(lab):
    overview = lab.cli("--help").stdout
    commands = re.findall(r"^  (\S+) ", overview.split("\n\n")[2], re.M)
    assert {"nodes", "uninstall"} < set(commands)
    text = page(lab, "unifabric.1")
    for command in commands:
        for line in lab.cli(command, "--help").stdout.splitlines():
            assert not line.startswith(" ") or line.strip() in text

    text = page(lab, "unifabric-lldpd-hook.8")
    flags = re.findall(r"--\w+", lab.run([lab.product.hook, "--help"]).stdout)
    assert flags and all(flag in text for flag in flags)
    assert "--unifabric-config=file" in page(lab, "osmunifabric.8")
    assert 'storageRdmaNicFilter: ""' in page(lab, "unifabric.yaml.5")


@pytest.mark.parametrize("shell", SETUP)
def test_completion(lab, shell):
    """Each line is typed with a tab, and then made into an echo of itself."""
    lab.write("scan-of-today.txt", "")
    completions = {
        "unifabric unin": "uninstall",
        "unifabric export slurm-y": "slurm-yaml",
        "unifabric env nc": "nccl",
        "unifabric ceph cr": "crush-location",
        "unifabric doctor --ceph-d": "--ceph-dump",
        "unifabric -o json uninstall --y": "--yes",
        "unifabric nodes --y": "--y",
        "unifabric nodes -o wi": "wide",
        "unifabric nodes --from scan-": "scan-of-today.txt",
    }
    ours, theirs = pty.openpty()
    path = f"{lab.product.cli.parent}:{os.environ['PATH']}"
    process = subprocess.Popen(
        ["setsid", "--ctty", shell, "-f" if shell == "zsh" else "--norc"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=lab.dir,
        env={"PATH": path, "TERM": "xterm", "HOME": str(lab.dir)},
    )
    shown = bytearray()

    def prompted():
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 4096))
        return EDITOR_READY in shown

    def enter(line):
        lab.wait_for(prompted, "a prompt")
        shown.clear()
        os.write(ours, f"{line}\n".encode())

    with process:
        try:
            enter(SETUP[shell].format(share(lab)))
            for typed in completions:
                enter(f"{typed}\t >>lines\x01echo ")
            enter("exit")
            process.wait(30)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    lines = (lab.dir / "lines").read_text().splitlines()
    assert [line.split()[-1] for line in lines] == list(completions.values())
