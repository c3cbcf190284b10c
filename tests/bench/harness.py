"""What the benchmarks share: where things are, timing, and Markdown tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

HERE = Path(__file__).parent
CACHE = Path(os.environ["BAYESCAT_BENCH_CACHE"])
BUILD = Path(os.environ["BAYESCAT_BUILD"])
PROGRAMS = BUILD / "tests" / "bench"


def reference_file(name: str) -> Path:
    """A file of the reference data, which the project does not ship."""
    path = Path(os.environ.get("BAYESCAT_DATA", ""), name)
    if not path.is_file():
        sys.exit(f"set BAYESCAT_DATA to a folder that holds {name}")
    return path


def output_of(*command: object) -> str:
    """What a command prints. Its failure ends the benchmark, with its complaints."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{result.stderr}")
    return result.stdout


def figures_of(*command: object) -> dict[str, float]:
    """The figures that a command prints as `name value` lines, as harness.h does."""
    lines = (line.rsplit(maxsplit=1) for line in output_of(*command).splitlines())
    return {name: float(value) for name, value in lines}


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def format_cell(value: object) -> str:
    """Floats get three significant digits and no exponent; None is a dash."""
    if not isinstance(value, float):
        return "-" if value is None else str(value)
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:#.3g}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints an aligned Markdown table, ready for the docs."""
    cells = [list(header), *([format_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)
