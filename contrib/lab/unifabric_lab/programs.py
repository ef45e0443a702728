"""Where the programs of other projects are."""

import os
import shutil
from pathlib import Path

from .errors import LabError


def downloads() -> Path:
    """Return where install-deps keeps what it downloads."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "unifabric"


def search_path() -> str:
    """Return PATH, the daemons' directories, and where install-deps downloads."""
    directories = [*os.get_exec_path(), "/usr/sbin", "/sbin"]
    # A downloaded API server goes with its own kubectl, not an older one on PATH.
    position = len(directories) if shutil.which("kube-apiserver") else 0
    directories.insert(position, str(downloads() / "kubernetes" / "bin"))
    return os.pathsep.join([*directories, str(downloads() / "helm" / "bin")])


def find_program(name: str) -> str:
    """Return the path of an executable, or say how to get it."""
    path = shutil.which(name, path=search_path())
    if path is None:
        raise LabError(f"cannot find {name}: run contrib/install-deps")
    return path
