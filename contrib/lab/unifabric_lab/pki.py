"""A throwaway certificate authority."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab
from .process import Argument


@dataclass(frozen=True)
class KeyPair:
    """PEM files."""

    certificate: Path
    key: Path


class Authority:
    """Signs certificates. Make a second one to get certificates nobody trusts."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._own = self._create(
            f"/CN=Unifabric lab {secrets.token_hex(4)}",
            ["basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"],
        )
        self.certificate = self._own.certificate

    def server(self, *names: str) -> KeyPair:
        """Sign for names such as "IP:127.0.0.1" and "DNS:localhost"."""
        return self._sign(
            "/CN=server",
            ["extendedKeyUsage=serverAuth", f"subjectAltName={','.join(names)}"],
        )

    def client(self, user: str, groups: Sequence[str] = ()) -> KeyPair:
        """Sign for a Kubernetes user."""
        subject = f"/CN={user}" + "".join(f"/O={group}" for group in groups)
        return self._sign(subject, ["extendedKeyUsage=clientAuth"])

    def _sign(self, subject: str, extensions: Sequence[str]) -> KeyPair:
        return self._create(
            subject, extensions, "-CA", self._own.certificate, "-CAkey", self._own.key
        )

    def _create(
        self, subject: str, extensions: Sequence[str], *signer: Argument
    ) -> KeyPair:
        directory = self._lab.mkdir("pki")
        pair = KeyPair(directory / "tls.crt", directory / "tls.key")
        self._lab.run(
            [
                *"openssl req -x509 -config /dev/null -days 365 -nodes".split(),
                *"-newkey ec -pkeyopt ec_paramgen_curve:P-256".split(),
                *("-subj", subject, "-out", pair.certificate, "-keyout", pair.key),
                *(word for text in extensions for word in ("-addext", text)),
                *signer,
            ]
        )
        return pair
