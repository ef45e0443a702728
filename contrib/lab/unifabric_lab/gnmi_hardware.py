"""A gNMI switch's counters, modules and sensors. A test may set them at any time."""

import time
from collections import Counter
from dataclasses import dataclass, field


class Counters:
    """A port's. Those that were never set are 0.

    rx_ and tx_ go before bytes, unicasts, multicasts, errors and discards. A priority
    follows rx_pfc_, tx_pfc_ and paused_us_. 'downs' counts the falls of the link.
    """

    def __init__(self) -> None:
        # Each is a value, its growth in a second, and when it had that value.
        self._counters: dict[str, tuple[int, float, float]] = {}

    def read(self) -> Counter[str]:
        now = time.monotonic()
        return Counter(
            {
                name: value + int(rate * (now - since))
                for name, (value, rate, since) in self._counters.items()
            }
        )

    def set(self, **values: int) -> None:
        """These stand still afterwards."""
        self._counters = self._counters | {
            name: (value, 0, 0) for name, value in values.items()
        }

    def flow(self, **rates: float) -> None:
        """From now on these grow by so much in a second."""
        values, now = self.read(), time.monotonic()
        self._counters = self._counters | {
            name: (values[name], rate, now) for name, rate in rates.items()
        }


@dataclass
class Module:
    celsius: float = 40.0
    rx_dbm: list[float] = field(default_factory=lambda: [0.0] * 4)
    tx_dbm: list[float] = field(default_factory=lambda: [0.0] * 4)


@dataclass
class Part:
    """A power supply, a fan or a thermometer. Only the last has 'celsius'."""

    present: bool = True
    faulty: bool = False
    celsius: float = 35.0


@dataclass
class Chassis:
    """The parts of each kind are numbered from 1."""

    supplies: list[Part] = field(default_factory=lambda: [Part(), Part()])
    fans: list[Part] = field(default_factory=lambda: [Part(), Part()])
    thermometers: list[Part] = field(default_factory=lambda: [Part()])
