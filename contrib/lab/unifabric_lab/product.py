"""An installed Unifabric, and the sanitizers it may be built with."""

import functools
import os
import re
import subprocess
from pathlib import Path

from .errors import LabError

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")

# Faults in the code of other projects.
SUPPRESSIONS = {
    "ASAN": [
        "interceptor_via_lib:libumad2sim.so",
        "interceptor_via_lib:libibumad.so",
    ],
    "LSAN": [
        "leak:osm_mad_pool_get",  # MADs still under way when OpenSM exits
        "leak:osm_vendor_get",
        "leak:osm_subn_set_default_opt",
        "leak:libibnetdisc.so",  # 64 bytes for each switch port, in every scan
    ],
    "TSAN": [
        "mutex:bin/opensm$",  # It unlocks cl_atomic_spinlock without holding it.
        "race:libumad2sim.so",
        "race:libibumad.so",
        "race:libosmvendor.so",
    ],
}


class Product:
    """The files that "make install" put under a prefix."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.absolute()
        self.cli = self.prefix / "bin" / "unifabric"
        self.hook = self.prefix / "sbin" / "unifabric-lldpd-hook"
        self.plugin = self.prefix / "lib" / "libosmunifabric.so"
        self.crds = self.prefix / "share" / "unifabric" / "crds"

    @classmethod
    def from_environment(cls) -> "Product":
        prefix = os.environ.get("UNIFABRIC_PREFIX")
        if not prefix:
            raise LabError("set UNIFABRIC_PREFIX to where Unifabric is installed")
        return cls(Path(prefix))


@functools.cache
def sanitizer_runtime(binary: Path) -> str | None:
    """Return the runtime that 'binary' needs loaded before any other library."""
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True).stdout
    found = re.search(r"=> (\S*/lib(?:clang_rt\.)?[at]san\S*)", listing)
    return found[1] if found else None


def sanitizer_environment(directory: Path) -> dict[str, str]:
    """Return options that send reports to 'directory'/sanitizer.PID.

    A file also catches the report of a child whose stderr is closed.
    """
    log = f"log_path={directory / 'sanitizer'}"
    options = {"UBSAN_OPTIONS": f"{log}:print_stacktrace=1"}
    for tool, rules in SUPPRESSIONS.items():
        path = directory / f"{tool.lower()}.supp"
        path.write_text("".join(f"{rule}\n" for rule in rules))
        options[f"{tool}_OPTIONS"] = f"{log}:suppressions={path}"
    options["LSAN_OPTIONS"] += ":print_suppressions=0"
    # The symbolizer opens files, which deadlocks on a report from inside umad2sim.
    options["TSAN_OPTIONS"] += ":symbolize=0"
    return options
