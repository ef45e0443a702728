"""A way out of a namespace, to one port of the lab's loopback address."""

import contextlib
import socket
import threading
from collections.abc import Callable

from .netns import Namespace


class Relay:
    """Listens on the same address and port inside, so one kubeconfig suits all."""

    def __init__(self, namespace: Namespace, port: int) -> None:
        self._address = ("127.0.0.1", port)
        self._listener = namespace.call(lambda: socket.create_server(self._address))
        self._open: set[socket.socket] = set()
        self._sessions: list[threading.Thread] = []
        self._acceptor = _start(self._accept)

    def close(self) -> None:
        _shut(self._listener)
        self._acceptor.join()
        self._listener.close()
        for connection in list(self._open):
            _shut(connection)
        for session in self._sessions:
            session.join()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                inner, _ = self._listener.accept()
                self._open.add(inner)
                self._sessions = [each for each in self._sessions if each.is_alive()]
                self._sessions.append(_start(self._serve, inner))

    def _serve(self, inner: socket.socket) -> None:
        with inner, contextlib.suppress(OSError):
            with socket.create_connection(self._address) as outer:
                replies = _start(_copy, outer, inner)
                _copy(inner, outer)
                replies.join()
        self._open.discard(inner)


def _start(target: Callable[..., None], *args: socket.socket) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            sink.sendall(data)
    _shut(source)
    _shut(sink)


def _shut(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
