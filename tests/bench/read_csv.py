"""Times the CSV reader beside pandas, on one core. Arguments choose among the files."""

# PyPI: numpy pandas pyarrow

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from harness import CACHE, PROGRAMS, figures_of, print_table

RANDOM = np.random.default_rng(1)


def waits(rows: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "days": RANDOM.geometric(0.02, rows),
            "event": RANDOM.integers(0, 2, rows),
            "colour": RANDOM.choice(["Black", "Brown Tabby", "Calico", "White"], rows),
            "weight": RANDOM.normal(4, 1, rows).round(2),
        }
    )


def shelter(rows: int) -> pd.DataFrame:
    """A shelter's export: an identifier on each row, two dates with times, and many breeds."""
    table = waits(rows)
    table["id"] = [f"A{number}" for number in RANDOM.permutation(rows)]
    table["breed"] = [f"Domestic Shorthair Mix {n}" for n in RANDOM.geometric(0.05, rows)]
    for name in ("date_in", "date_out"):
        table[name] = pd.to_datetime(RANDOM.integers(14 * 10**8, 15 * 10**8, rows), unit="s")
    return table


def integers(rows: int) -> pd.DataFrame:
    return pd.DataFrame(RANDOM.integers(0, 1000, (rows, 20))).add_prefix("x")


def doubles(rows: int) -> pd.DataFrame:
    return pd.DataFrame(RANDOM.normal(size=(rows, 20))).add_prefix("x")


def decimals(rows: int) -> pd.DataFrame:
    return doubles(rows).round(4)


FILES: dict[str, tuple[Callable[[int], pd.DataFrame], int]] = {
    "waits-1e5": (waits, 10**5),
    "waits-1e6": (waits, 10**6),
    "waits-1e7": (waits, 10**7),
    "shelter-2e4": (shelter, 20_000),
    "shelter-1e6": (shelter, 10**6),
    "integers": (integers, 200_000),
    "decimals": (decimals, 200_000),
    "doubles": (doubles, 200_000),
}


def file_for(name: str) -> Path:
    path = CACHE / f"read-{name}.csv"
    if not path.exists():
        make, rows = FILES[name]
        make(rows).to_csv(path, index=False)
    return path


def pandas_seconds(path: Path, types: dict[str, str], dates: list[str]) -> float:
    start = time.process_time()
    table = pd.read_csv(path, dtype=types or None, parse_dates=dates)
    seconds = time.process_time() - start
    del table
    return seconds


def compare(name: str) -> list[object]:
    """pandas runs with its defaults, and again to give our result: dates and sorted levels."""
    path, rows = file_for(name), FILES[name][1]
    repeats = 2 if rows >= 10**6 else 3
    ours = figures_of(PROGRAMS / "read_csv", path, repeats)
    columns = pd.read_csv(path, nrows=0).columns
    dates = [column for column in columns if column.startswith("date")]
    types = {column: "category" for column in columns if column in ("id", "colour", "breed")}
    plain = min(pandas_seconds(path, {}, []) for _ in range(repeats))
    alike = min(pandas_seconds(path, types, dates) for _ in range(repeats)) if types else plain
    seconds, size = ours["seconds"], path.stat().st_size / 1e6
    ratios = [plain / seconds, alike / seconds]
    return [name, size, seconds, 1e9 * seconds / rows, ours["megabytes"], *ratios]


if __name__ == "__main__":
    print_table(
        ["file", "MB", "seconds", "ns a row", "peak MB", "pandas / ours", "same result / ours"],
        map(compare, sys.argv[1:] or FILES),
    )
