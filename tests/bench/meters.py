"""What the kernel has counted for a process."""

import contextlib
import re
import time
from pathlib import Path


def _field(pid, file, name):
    text = Path(f"/proc/{pid}/{file}").read_text()
    return int(re.search(rf"^{name}:\s*(\d+)", text, re.MULTILINE)[1])


def children(pid):
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if _field(path.name, "status", "PPid") == pid:
                found.append(int(path.name))
    return found


def cpu_seconds(pid, threads=""):
    """Return the run time of all, or of living threads whose names start so."""
    if not threads:  # This clock keeps the time of threads that have ended.
        return time.clock_gettime(~pid << 3 | 2)
    times = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if (task / "comm").read_text().startswith(threads):
                times.append(int((task / "schedstat").read_text().split()[0]))
    if not any(times):
        raise RuntimeError(f"/proc has no run time for threads {threads}* of {pid}")
    return sum(times) / 1e9


def megabytes(kibibytes):
    return kibibytes * 1024 / 1e6


def resident_mb(pid):
    return megabytes(_field(pid, "status", "VmRSS"))


def peak_mb(pid):
    return megabytes(_field(pid, "status", "VmHWM"))
