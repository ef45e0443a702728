"""Debian's kernel, as install-deps unpacks it, and an initramfs for it."""

import lzma
import shutil
from collections.abc import Mapping
from pathlib import Path

from .errors import LabError
from .lab import Lab
from .programs import downloads, find_program

# Soft-RoCE asks the crypto API for crc32, which no module's dependencies show.
MODULES = """virtio_pci virtio_net 9pnet_virtio 9p crc32_generic ib_uverbs rdma_ucm
    rdma_rxe bonding 8021q veth""".split()


class Kernel:
    def __init__(self) -> None:
        self.root = downloads() / "kernel"
        images = sorted(self.root.glob("boot/vmlinuz-*"))
        if not images:
            raise LabError(
                f"there is no kernel in {self.root}: run contrib/install-deps"
            )
        self.image = images[-1]
        self.version = self.image.name.removeprefix("vmlinuz-")

    def initramfs(self, lab: Lab, files: Mapping[str, bytes]) -> Path:
        """Pack guest-init, busybox, the modules in their order, and 'files'."""
        tree = lab.mkdir("initramfs")
        tree.chmod(0o755)
        contents = dict(files)
        for number, module in enumerate(self._modules(lab)):
            code = module.read_bytes()
            code = lzma.decompress(code) if module.suffix == ".xz" else code
            contents[f"modules/{number:02}-{module.name.partition('.')[0]}.ko"] = code
        for name, content in contents.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_bytes(content)
        shutil.copy(find_program("busybox"), tree)
        shutil.copyfile(Path(__file__).with_name("guest-init"), tree / "init")
        (tree / "init").chmod(0o755)

        archive = lab.dir / f"{tree.name}.cpio"
        names = [
            ".",
            *(str(path.relative_to(tree)) for path in sorted(tree.rglob("*"))),
        ]
        argv = ["cpio", "--create", "--format=newc", "--owner=0:0", f"--file={archive}"]
        lab.run(argv, cwd=tree, input="\n".join(names) + "\n")
        return archive

    def _modules(self, lab: Lab) -> list[Path]:
        argv = [
            "modprobe",
            "--config=/dev/null",
            f"--dirname={self.root}",
            f"--set-version={self.version}",
            "--show-depends",
            "--all",
            *MODULES,
        ]
        steps = [line.split() for line in lab.run(argv).stdout.splitlines()]
        return list(dict.fromkeys(Path(s[1]) for s in steps if s[0] == "insmod"))
