"""Kaplan-Meier and Aalen-Johansen beside R's survival. Arguments choose among the cases."""

# PyPI: numpy
# Debian: r-cran-survival

import math
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import CACHE, HERE, PROGRAMS, figures_of, print_table


class Case(NamedTuple):
    kind: str
    rows: int
    decimals: int


CASES = {
    "days": Case("plain", 1_000_000, 0),
    "continuous": Case("plain", 1_000_000, 5),
    "entry": Case("entry", 1_000_000, 5),
    "competing": Case("competing", 100_000, 0),
}


def file_for(name: str, case: Case) -> Path:
    """Exponential waits in two groups, a third of them censored."""
    path = CACHE / f"kaplan_meier_{name}.csv"
    if not path.exists():
        random = np.random.default_rng(1)
        group = random.integers(2, size=case.rows)
        wait, limit = random.exponential(40 + 10 * group), random.exponential(90, case.rows)
        entry = random.uniform(-20, 20, case.rows).clip(0) * (case.kind == "entry")
        time = entry + np.minimum(wait, limit) + 2 * 10.0**-case.decimals
        cause = random.integers(1, 3, case.rows) if case.kind == "competing" else 1
        columns = np.column_stack([entry, time, cause * (wait <= limit), group])
        layout = f"%.{case.decimals}f,%.{case.decimals}f,%d,%d"
        np.savetxt(path, columns, layout, header="entry,time,outcome,group", comments="")
    return path


def compare(name: str) -> list[object]:
    case = CASES[name]
    path = file_for(name, case)
    ours = figures_of(PROGRAMS / "kaplan_meier", path, case.kind)
    theirs = figures_of("Rscript", HERE / "kaplan_meier.R", path, case.kind)
    for figure in ("value", "se"):
        if not math.isclose(ours[figure], theirs[figure], rel_tol=1e-8):
            sys.exit(f"{name}: our {figure} is {ours[figure]}, and R's {theirs[figure]}")
    ratio = theirs["seconds"] / ours["seconds"]
    return [name, f"{case.rows:,}", 1000 * ours["seconds"], 1000 * theirs["seconds"], ratio]


if __name__ == "__main__":
    header = ["case", "rows", "bayescat, ms", "survival, ms", "ratio"]
    print_table(header, [compare(name) for name in sys.argv[1:] or CASES])
