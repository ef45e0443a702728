"""Where the programs of other projects are."""

import os
import shutil
from pathlib import Path

from .errors import LabError


def search_path() -> str:
    """Return PATH, the daemons' directories, and where install-deps downloads."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    downloads = cache / "unifabric" / "kubernetes" / "bin"
    return os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin", str(downloads)])


def find_program(name: str) -> str:
    """Return the path of an executable, or say how to get it."""
    path = shutil.which(name, path=search_path())
    if path is None:
        raise LabError(f"cannot find {name}: run contrib/install-deps")
    return path
