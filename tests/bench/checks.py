"""The predictive checks and calibration. Arguments choose among errors, speed and calibration."""

import sys

from harness import PROGRAMS, figures_of, print_table, reference_file

PROGRAM = PROGRAMS / "checks"
SIZES = (30, 200, 1000)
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
    runs = {
        f"Austin, {model}": figures_of(PROGRAM, "austin", austin, model)
        for model in ("geometric", "poisson", "regression")
    }
    for model in ("geometric", "poisson", "competing"):
        runs[f"a million rows, {model}"] = figures_of(PROGRAM, "time", 1_000_000, model)
    rows = [
        [name, run["bands"], run["verdict"], "yes" if run["flagged"] else "no"]
        for name, run in runs.items()
    ]
    print_table(["data and model", "bands, s", "verdict, s", "flagged"], rows)


def calibration() -> None:
    print_table(["model", "p"], figures_of(PROGRAM, "calibrate", 100, 1000).items())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (errors, speed, calibration)}
    for name in sys.argv[1:] or parts:
        parts[name]()
