"""The predictive checks and calibration. Arguments choose among errors, speed and calibration."""

import sys

from harness import PROGRAMS, figures_of, print_table, reference_file

PROGRAM = PROGRAMS / "checks"
SIZES = (30, 150, 600)
RUNS = 100


def errors() -> None:
    """How often the verdict flags a model."""
    true = [figures_of(PROGRAM, "true", cats, RUNS) for cats in SIZES]
    wrong = [figures_of(PROGRAM, "wrong", cats, RUNS) for cats in SIZES]
    rows = [["true", *(f"{sum(size.values()):.0f} of {RUNS * len(size):,}" for size in true)]]
    rows += [[name, *(f"{size[name]:.0f} of {RUNS}" for size in wrong)] for name in wrong[0]]
    print_table(["model", *(f"{cats:,} cats" for cats in SIZES)], rows)


def speed() -> None:
    austin = reference_file("austin_cats.csv")
    rows: list[list[object]] = []
    for model in ("geometric", "poisson", "regression"):
        run = figures_of(PROGRAM, "austin", austin, model)
        rows.append(
            [f"Austin, {model}", run["bands"], run["verdict"], "yes" if run["flagged"] else "no"]
        )
    for model in ("geometric", "beta-geometric", "pieces", "competing-pieces"):
        run = figures_of(PROGRAM, "time", 1_000_000, model)
        rows.append([f"a million cats, {model}", run["bands"], run["verdict"], None])
    print_table(["data and model", "bands, s", "verdict, s", "flagged"], rows)


def calibration() -> None:
    print_table(["model", "p"], figures_of(PROGRAM, "calibrate", 60, 400).items())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (errors, speed, calibration)}
    for name in sys.argv[1:] or parts:
        parts[name]()
