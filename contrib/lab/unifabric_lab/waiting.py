"""Waiting on conditions."""

import time
from collections.abc import Callable
from typing import TypeVar

from .errors import Timeout

T = TypeVar("T")

TIMEOUT = 30.0
FIRST_PAUSE = 0.005
LONGEST_PAUSE = 0.1
LONGEST_REST = 0.5


def wait_for(
    condition: Callable[[], T | None], what: str, timeout: float = TIMEOUT
) -> T:
    """Poll 'condition' until it returns something true, and return that.

    A LookupError means "not yet", so a condition may index into an object or a
    field that is still to be written. So does an AssertionError, so it may say
    what it saw instead. The last of these is reported if time runs out.
    """
    deadline = time.monotonic() + timeout
    pause = FIRST_PAUSE
    while True:
        began = time.monotonic()
        try:
            if result := condition():
                return result
            last = repr(result)
        except (LookupError, AssertionError) as error:
            last = f"{type(error).__name__}: {error}"
        if time.monotonic() >= deadline:
            raise Timeout(f"waited {timeout:g} s for {what}; last saw {last}")
        # A costly condition must not take the CPU from what it waits for.
        time.sleep(max(pause, min(2 * (time.monotonic() - began), LONGEST_REST)))
        pause = min(pause * 1.5, LONGEST_PAUSE)
