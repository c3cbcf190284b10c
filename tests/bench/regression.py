"""The regression's gradient beside the memory's bandwidth, and how each step grows with rows."""

import sys

from harness import PROGRAMS, figures_of, print_table


def gradient_row(coding: str, pieces: str) -> list[object]:
    figures = figures_of(PROGRAMS / "regression", "gradient", 1_000_000, coding, pieces)
    speed = figures["bytes"] / figures["gradient"]
    return [
        coding,
        int(figures["pieces"]),
        1000 * figures["gradient"],
        speed / 1e9,
        figures["bandwidth"] / 1e9,
        speed / figures["bandwidth"],
        figures["memory_ratio"],
    ]


def gradient() -> None:
    header = ["coding", "pieces", "ms", "GB/s", "bandwidth", "share", "peak memory / data"]
    codings, baselines = ("poisson", "geometric"), ("one", "default")
    print_table(header, [gradient_row(c, pieces) for c in codings for pieces in baselines])


def answers() -> None:
    sizes = (1_000, 10_000, 100_000, 1_000_000)
    program = PROGRAMS / "regression"
    runs = [figures_of(program, "answers", rows, "geometric", "default") for rows in sizes]
    header = ["CPU seconds", *(f"{rows:,} rows" for rows in sizes)]
    print_table(header, [[step, *(run[step] for run in runs)] for step in runs[0]])


if __name__ == "__main__":
    for name in sys.argv[1:] or ["gradient", "answers"]:
        {"gradient": gradient, "answers": answers}[name]()
