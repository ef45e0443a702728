"""Turning the signals that end a run into an orderly exit."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in ENDING:
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


def interruptible() -> contextlib.AbstractContextManager[None]:
    """Raise KeyboardInterrupt for SIGTERM and SIGHUP as for Ctrl-C."""
    return _handled_by(signal.default_int_handler)


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off those signals until the block is over."""
    received: list[int] = []
    with _handled_by(lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])
