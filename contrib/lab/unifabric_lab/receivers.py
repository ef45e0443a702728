"""What receives events: a webhook, syslog's socket, and a real snmptrapd."""

import contextlib
import json
import socket
import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .lab import Lab
from .pki import KeyPair
from .process import Process

# The MIB imports from three of the IETF's modules, which Debian does not ship.
BASE_MIBS = Path(__file__).with_name("mibs")
DEFAULT_ENGINE_ID = "0x80001f8804" + b"unifabric".hex()


@dataclass(frozen=True)
class Post:
    path: str
    headers: dict[str, str]
    body: Any
    status: int


class Webhook:
    """Records each POST, and answers it with 'status', or with None not at all.

    Like many servers, it repeats the path in the body of an error.
    """

    def __init__(self, lab: Lab, tls: KeyPair | None = None) -> None:
        self.status: int | None = 200
        self.headers: dict[str, str] = {}
        self.posts: list[Post] = []
        webhook, closing = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = webhook.status
                post = Post(self.path, dict(self.headers), body, status or 0)
                webhook.posts.append(post)
                if status is None:
                    closing.wait()
                    return
                answer = b"" if status == 200 else f"Cannot POST {self.path}".encode()
                self.send_response(status)
                for name, value in webhook.headers.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer)

            def log_message(self, format: str, *args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls.certificate, tls.key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        lab.defer(server.server_close)
        lab.defer(server.shutdown)
        lab.defer(closing.set)

    def events(self) -> list[Any]:
        """Return the bodies that it has accepted."""
        return [post.body for post in self.posts if post.status == 200]


class Syslog:
    """A socket such as /dev/log. It is read only when lines() is called."""

    def __init__(self, lab: Lab) -> None:
        self.path = lab.dir / lab.unique("syslog")
        self._lines: list[str] = []
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        lab.defer(self._socket.close)
        self._socket.bind(str(self.path))
        self._socket.setblocking(False)

    def lines(self) -> list[str]:
        with contextlib.suppress(BlockingIOError):
            while True:
                self._lines.append(self._socket.recv(65536).decode())
        return self._lines


class Snmptrapd:
    """Runs with the product's MIB, and these lines of snmptrapd.conf."""

    process: Process

    def __init__(self, lab: Lab, *lines: str) -> None:
        home = lab.mkdir("snmptrapd")
        lines = lines or ("authCommunity log public",)
        formats = ["format2 TRAP\\t%v\\n"]
        (home / "snmptrapd.conf").write_text("\n".join([*lines, *formats, ""]))
        self.target = f"127.0.0.1:{lab.free_port()}"
        mibs = f"{BASE_MIBS}:{lab.product.prefix}/share/snmp/mibs"
        self.process = lab.spawn(
            "snmptrapd",
            [
                *("snmptrapd", "-f", "-n", "-X", "-C", "-c", home / "snmptrapd.conf"),
                *("-Le", "-OQs", "-M", mibs, "-m", "UNIFABRIC-MIB"),
                f"udp:{self.target}",
            ],
            env={"SNMP_PERSISTENT_DIR": str(home)},
        )
        self.process.wait_for_log("NET-SNMP version")

    def traps(self) -> list[dict[str, str]]:
        """Return each trap's objects by their names less the prefix, and its "Type"."""
        traps = []
        for line in self.process.log().split("\n")[:-1]:
            if line.startswith("TRAP\t"):
                pairs = [part.partition(" = ") for part in line.split("\t")[2:]]
                trap = {"Type": pairs[0][2]}
                for name, _, value in pairs[1:]:
                    trap[name.removeprefix("unifabricEvent").removesuffix(".0")] = value
                traps.append(trap)
        return traps
