"""The benchmarks. tests/bench/run starts this; docs/performance.md has the method."""

import importlib
import sys

from plan import read_plan
from table import Table


def main():
    plan, table = read_plan(), Table()
    try:
        for lab in plan.labs:
            importlib.import_module(lab).measure(plan, table)
    except KeyboardInterrupt:
        return 130
    finally:
        table.progress("done")
        print(table.markdown())
    return int(table.failed)


sys.exit(main())
