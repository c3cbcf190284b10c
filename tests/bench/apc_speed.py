"""The default comparison of every input, beside that of version 0.1, and beside a fit.

Usage: tests/bench/run apc_speed [released] [fit] [forest]
"""

# PyPI: numpy scikit-learn
# Debian: git

import ctypes as c
import math
import sys
import time
from pathlib import Path

import numpy as np
from apc_cases import Array, apart, chain
from apc_library import LOCAL, MATCHED, Library
from harness import BUILD, CACHE, HERE, PROGRAMS, figures_of, format_cell, output_of, print_table
from sklearn.ensemble import RandomForestRegressor

RELEASE = "93110b1"
LIBRARY = Path("lib", "libbayescat.so.0")
WIDTHS = {"normal": (2, 4, 10, 30), "curved": (3, 10), "mixed": (4, 12), "outlier": (2,)}
ROWS = 100, 500, 5000
LARGE = (100, 1000), (10, 20_000), (4, 100_000), (4, 1_000_000)


def released_library() -> Path:
    source, build = CACHE / RELEASE, CACHE / f"build-{RELEASE}"
    if not (build / LIBRARY).exists():
        source.mkdir(exist_ok=True)
        output_of("git", "-C", HERE.parents[1], "archive", "-o", f"{source}.tar", RELEASE)
        output_of("tar", "-xf", f"{source}.tar", "-C", source)
        output_of("meson", "setup", "-Dtests=disabled", "-Dexamples=false", build, source)
        output_of("ninja", "-C", build)
    return build / LIBRARY


def columns_of(kind: str, rows: int, width: int) -> tuple[Array, set[int]]:
    """Correlated columns, and which of them are text."""
    x = chain(width, 0.5)(np.random.default_rng(rows + width), rows)
    if kind == "curved":
        x[1::3] += x[0:-1:3] ** 2
    if kind == "outlier":
        x[1, 0] = 1e9
    if kind == "mixed":
        x[1::4], x[2::4], x[3::4] = x[1::4] > 0, np.round(10 * x[2::4]), np.abs(x[3::4]) // 0.5
    return x, set(range(3, width, 4)) if kind == "mixed" else set()


def cpu_seconds(library: Library, table: c.c_void_p, predictor: object) -> float:
    start = time.process_time()
    apc = library.new("apc_new", table, predictor, None)
    library.lib.bcat_table_free(library.new("apc_run", apc))
    library.lib.bcat_apc_free(apc)
    return time.process_time() - start


def time_both(libraries: list[Library], columns: Array, text: set[int]) -> list[float]:
    """The best of several turns each, so that both meet the same noise."""
    predictor = c.CDLL(str(PROGRAMS / "libapc_predictor.so")).predict
    tables = [library.table(columns, text) for library in libraries]
    best, start = [math.inf] * len(libraries), time.process_time()
    while time.process_time() - start < 0.5:
        for k, library in enumerate(libraries):
            best[k] = min(best[k], cpu_seconds(library, tables[k], predictor))
    for library, table in zip(libraries, tables, strict=True):
        library.lib.bcat_table_free(table)
    return best


def released() -> None:
    libraries = [Library(released_library()), Library(BUILD / LIBRARY)]

    def cell(kind: str, rows: int, width: int) -> str:
        old, new = time_both(libraries, *columns_of(kind, rows, width))
        return f"{format_cell(1e3 * new)} ms, {old / new:.1f}x"

    print_table(
        ["columns", "inputs", *(f"{rows:,} rows" for rows in ROWS)],
        (
            [kind, width, *(cell(kind, rows, width) for rows in ROWS)]
            for kind, widths in WIDTHS.items()
            for width in widths
        ),
    )
    print_table(
        ["normal inputs", "rows", "time"],
        ([width, f"{rows:,}", cell("normal", rows, width)] for width, rows in LARGE),
    )


def fit() -> None:
    table = []
    for rows, width in (1000, 100), (3000, 100), (10_000, 100), (100_000, 100), (1_000_000, 20):
        run = figures_of(PROGRAMS / "apc_fit", rows, width)
        errors = 100 * run["mcse"], 100 * run["sd"]
        table.append([f"{rows:,}", width, run["fit"], run["apc"], round(run["starts"]), *errors])
    print_table(["rows", "inputs", "fit, s", "APCs, s", "starts", "mcse, %", "sd, %"], table)


def forest() -> None:
    """One input of ten, on 5,000 rows."""
    rng = np.random.default_rng(1)
    x = chain(10, 0.5)(rng, 5000)
    model = RandomForestRegressor(min_samples_leaf=5, random_state=1)
    model.fit(x.T, x[0] * x[1] + x[2] + rng.standard_normal(5000))
    case = apart(chain(9, 0.5), lambda u, v: model.predict(np.vstack([u, v]).T))
    compare, table = Library(BUILD / LIBRARY).comparer(case, x[0], x[1:], np.arange(9)), []
    for name, pairing, batch in (
        ("local", LOCAL, 512),
        ("matched", MATCHED, 512),
        ("matched", MATCHED, 65536),
    ):
        start = time.process_time()
        compare(pairing=pairing, batch_size=batch)
        table.append([name, f"{batch:,}", time.process_time() - start])
    print_table(["pairing", "batch", "seconds"], table)


if __name__ == "__main__":
    parts = {"released": released, "fit": fit, "forest": forest}
    for part_name in sys.argv[1:] or parts:
        parts[part_name]()
