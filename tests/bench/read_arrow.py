"""Times passing a million rows from and to pyarrow and polars, beside work within Arrow."""

# PyPI: numpy polars pyarrow

import ctypes
import importlib
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
from harness import BUILD, HERE, print_table

ROWS = 10**6
RANDOM = np.random.default_rng(1)

ctypes.CDLL(str(BUILD / "lib" / "libbayescat.so.0"))
sys.path.append(str(HERE.parent.parent / "examples" / "python"))
glue = importlib.import_module("fit_frame")


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def labels(count: int, pattern: str) -> pa.Array:
    names = pa.array([pattern.format(level) for level in range(count)])
    return names.take(RANDOM.integers(0, count, ROWS) if count < ROWS else RANDOM.permutation(ROWS))


def compare(name: str, cells: pa.Array) -> list[object]:
    """Arrow's own work is to encode the same strings as a dictionary, which it leaves unsorted."""
    plain = pa.table({"x": cells})
    frames = [plain, pl.DataFrame(plain), pa.table({"x": cells.dictionary_encode()})]
    ours = [cpu_seconds(partial(glue.table_of, frame)) for frame in frames]
    table, arrow = glue.table_of(plain), cpu_seconds(cells.dictionary_encode)
    back = cpu_seconds(lambda: pa.table(table))
    return [name, *(1e3 * seconds for seconds in (*ours, back, arrow)), max(ours) / arrow]


if __name__ == "__main__":
    columns = {
        "10 short labels": labels(10, "c{}"),
        "1,000 long labels": labels(1000, "Domestic Shorthair Mix {}"),
        "100,000 labels": labels(100_000, "site-{}"),
        "a million identifiers": labels(ROWS, "A{}"),
    }
    print_table(
        ["ms", "pyarrow", "polars", "dictionary", "back", "within Arrow", "slowest / Arrow"],
        (compare(name, cells) for name, cells in columns.items()),
    )
