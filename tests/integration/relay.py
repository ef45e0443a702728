"""A relay to the real API server that can answer in its place."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EXPIRED = {"type": "ERROR", "object": {"code": 410, "message": "too old"}}


class Relay(ThreadingHTTPServer):
    """Serves plain HTTP on loopback, as "kubectl proxy" does."""

    daemon_threads = True

    def __init__(self, lab, cluster):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = cluster.client("opensm")
        self.refusal = None  # A status for everything but Leases
        self.watches = set()
        server = {"server": f"http://127.0.0.1:{self.server_port}"}
        self.kubeconfig = cluster.write_kubeconfig({}, server)
        threading.Thread(target=self.serve_forever, args=(0.05,)).start()
        lab.defer(self.server_close)
        lab.defer(self.shutdown)

    def expire_watches(self):
        """End every watch with 410, as the server does, and lose what follows."""
        for watch in list(self.watches):
            with contextlib.suppress(OSError, ValueError):
                watch.wfile.write(json.dumps(EXPIRED).encode() + b"\n")
            self.watches.discard(watch)

    def handle_error(self, request, client_address):
        """Clients hang up when they please."""


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        relay = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if relay.refusal and "/leases" not in self.path:
            self.send_response(relay.refusal)
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(b"not now")
            return

        upstream = relay.upstream.send(
            self.command,
            self.path,
            json.loads(body) if body else None,
            self.headers.get("Content-Type", "application/json"),
        )
        with contextlib.closing(upstream):
            upstream.sock.settimeout(None)
            reply = upstream.getresponse()
            self.send_response(reply.status)
            self.end_headers()
            if "watch=true" not in self.path:
                self.wfile.write(reply.read())
                return
            relay.watches.add(self)
            for line in reply:
                if self not in relay.watches:
                    return
                self.wfile.write(line)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *args):
        pass
