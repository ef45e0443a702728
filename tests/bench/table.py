"""The table of results, in Markdown."""

import contextlib
import math
import statistics
import sys
import time
import traceback

from plan import ROWS
from unifabric_lab import NeedsRoot

HEADINGS = "Measure", "Size", "Trials", "Median", "95th", "Baseline", "Target", "Result"


def figure(value):
    """Spell a number with three significant digits, or all that precede the point."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


class Samples:
    """One value for each trial."""

    def __init__(self, unit, values):
        self.unit = unit
        self.values = sorted(values)
        self.median = statistics.median(self.values)
        # By nearest rank, so of fewer than 20 it is the worst.
        self.p95 = self.values[math.ceil(0.95 * len(self.values)) - 1]
        self.worst = self.values[-1]

    def spell(self, value):
        return f"{figure(value)} {self.unit}".strip()

    def __str__(self):
        if len(self.values) == 1:
            return self.spell(self.median)
        spread = f"95th {figure(self.p95)}, {len(self.values)} trials"
        return f"{self.spell(self.median)} ({spread})"


def milliseconds(seconds):
    return Samples("ms", [1000 * each for each in seconds])


def _line(cells):
    return "| " + " | ".join(cell.replace("|", "/") for cell in cells) + " |"


class Table:
    """Shows each line on standard error at once, and keeps it for markdown()."""

    def __init__(self):
        self.failed = False
        self._lines = {row: {} for row in ROWS}
        self._began = time.monotonic()

    def add(self, row, measure, size, samples, baseline="", target="", met=None):
        """Add a result. 'met' is None where there is no target."""
        cells = [str(len(samples.values))]
        cells += [samples.spell(samples.median), samples.spell(samples.p95)]
        result = {True: "met", False: "**MISSED**", None: ""}[met]
        self._add(row, measure, size, *cells, baseline, target, result)

    def leave_out(self, row, measure, size, why):
        self._add(row, measure, size, "0", "", "", "", "", why)

    @contextlib.contextmanager
    def attempt(self, rows, size):
        """Turn an error into a line for each of 'rows' that the block did not fill."""
        before = {row: self._count(row) for row in rows}
        try:
            yield
        except Exception as error:
            cause = str(error).partition("\n")[0][:160] or type(error).__name__
            if isinstance(error, NeedsRoot):
                why = f"left out: {cause}"
            else:
                traceback.print_exc()
                self.failed = True
                why = f"**FAILED**: {cause}"
            for row in [row for row in rows if self._count(row) == before[row]] or rows:
                self.leave_out(row, ROWS[row], size, why)

    def progress(self, text):
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        print(f"[{minutes:2}:{seconds:02}] {text}", file=sys.stderr, flush=True)

    def markdown(self):
        lines = [_line(HEADINGS), "|---|---|--:|--:|--:|---|---|---|"]
        for measures in self._lines.values():
            for sizes in measures.values():
                lines += sizes
        return "\n".join(lines)

    def _count(self, row):
        return sum(map(len, self._lines[row].values()))

    def _add(self, row, measure, *cells):
        line = _line([measure, *cells])
        self._lines[row].setdefault(measure, []).append(line)
        self.progress(line)
