"""What to measure, and how often: the command line."""

import argparse

# In the order of the table.
ROWS = {
    "cable": "InfiniBand cable pulled, until the label goes",
    "carrier": "RoCE carrier lost, until the label goes",
    "leaf": "A leaf dies, until the last label goes",
    "sweep": "Our time on OpenSM's threads in a heavy sweep",
    "idle": "Writes, MADs and CPU while nothing changes",
    "restart": "Writes after a restart",
    "sync": "First sync",
    "memory": "Memory",
    "change": "The leader's CPU for one host's change",
    "recovery": "A successor works, and OpenSM stops while the API server hangs",
    "gnmi": "A hook that follows 256 switches: a port's change, and memory",
    "scrape": "A scrape of the plugin",
    "detail": "A scrape with each `metrics.detail`",
    "scraped": "InfiniBand cable pulled while being scraped, until the label goes",
    "counters": "Memory that the counters add",
    "cli": "`unifabric groups --from`, whole process",
    "check": "`unifabric check --from`, whole process",
    "draw": "The web view's map is drawn",
    "click": "The map answers a click",
    "shown": "InfiniBand cable pulled, until the map shows it",
}
LABS = "cli", "roce", "infiniband", "telemetry", "leader", "recovery", "gnmi", "web"
RAILS = 8
TRIALS = 10

EPILOG = """rows:
{rows}

A missed target is no error. The exit status is 1 if a row could not be measured.
After Ctrl-C the table is printed as far as it goes. Set UNIFABRIC_CORPUS to time
the CLI and the map on a real scan. docs/performance.md gives the method of each row.

examples:
  tests/bench/run cable sweep --sizes 256,2048
  make bench BENCH_FLAGS='--trials sync=1 --trials restart=2'
"""


class Plan(argparse.Namespace):
    def wanted(self, *rows):
        """Return those of 'rows' that are to be measured."""
        return [row for row in rows if row in (self.rows or ROWS)]

    def count(self, row):
        """Return the number of trials."""
        asked = dict(self.trials)
        return asked.get(row, asked.get("", TRIALS))


def _one_of(names):
    def check(text):
        if text not in names:
            raise argparse.ArgumentTypeError(f"{text!r} is none of {', '.join(names)}")
        return text

    return check


def _number(text, step=1):
    if not text.isdecimal() or int(text) == 0 or int(text) % step:
        kind = "number" if step == 1 else f"multiple of {step}"
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive {kind}")
    return int(text)


def _list_of(read):
    return lambda text: [read(word) for word in text.split(",")]


def _trials(text):
    row, _, count = text.rpartition("=")
    return row and _one_of(ROWS)(row), _number(count)


def read_plan():
    rows = "\n".join(f"  {row:9}{measure}" for row, measure in ROWS.items())
    parser = argparse.ArgumentParser(
        prog="tests/bench/run",
        description="Builds in build/bench, and measures Unifabric against its targets."
        "\nEach line goes to standard error as it is measured, and the whole table,"
        "\nin Markdown, to standard output at the end.",
        epilog=EPILOG.format(rows=rows),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", type=_one_of(ROWS), metavar="ROW", help="default: all")
    add(
        "--labs",
        type=_list_of(_one_of(LABS)),
        default=",".join(LABS),
        metavar="LAB,...",
        help="run only these, in this order (default: %(default)s)",
    )
    add(
        "--sizes",
        type=_list_of(lambda text: _number(text, RAILS)),
        default="256,2048,8192",
        metavar="PORTS,...",
        help="HCA ports of each subnet; sync uses the largest (default: %(default)s)",
    )
    add(
        "--hosts",
        type=_list_of(_number),
        default="500,5000",
        metavar="HOSTS,...",
        help="what the leader's cluster grows to (default: %(default)s)",
    )
    add(
        "--scan-ports",
        type=lambda text: _number(text, RAILS),
        default=45056,
        metavar="PORTS",
        help="HCA ports of the CLI's largest scan (default: %(default)s, which "
        "makes 48,896 nodes)",
    )
    add(
        "--trials",
        type=_trials,
        action="append",
        default=[],
        metavar="[ROW=]N",
        help=f"for one row or for all; can be repeated (default: {TRIALS})",
    )
    return parser.parse_intermixed_args(namespace=Plan())
