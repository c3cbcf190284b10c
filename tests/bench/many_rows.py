"""Large data beside R's coxph and survreg. Arguments choose among the parts."""

# Debian: r-cran-survival gnuplot-nox

import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, CACHE, HERE, PROGRAMS, figures_of, print_table

SEED = 7
COVARIATES = 20
MILLION = 1_000_000
FAMILIES = ["exponential", "weibull", "lognormal", "loglogistic"]
HARD_COHORTS, HARD_ROWS, HARD_LENGTH = 8, 24_000, 5000


class Cohort(NamedTuple):
    """The arguments of many_rows.c."""

    rows: int
    kind: str = ""
    covariates: int = COVARIATES

    def run(self, *words: str) -> dict[str, float]:
        program = PROGRAMS / "many_rows"
        return figures_of(program, self.rows, self.covariates, SEED, *self.kind.split(), *words)

    def file(self) -> Path:
        path = CACHE / f"many_rows_{self.rows}_{self.covariates}_{self.kind}.csv"
        if not path.exists():
            self.run(f"csv={path}")
        return path

    def label(self) -> list[object]:
        return [f"{self.rows:,}", self.kind or "plain"]

    def table_megabytes(self) -> float:
        """At 8 bytes a number and 4 a label."""
        return 1e-6 * self.rows * (8 * (self.covariates + 1) + 4 * (1 + bool(self.kind)))


@cache
def in_r(cohort: Cohort, *models: str) -> dict[str, float]:
    return figures_of("Rscript", HERE / "many_rows.R", cohort.file(), *models)


def seconds_of(ours: dict[str, float]) -> float:
    return ours["dataset"] + ours["model"] + ours["fit"]


def fits() -> None:
    rows = []
    for cohort in [Cohort(size, kind) for size in (100_000, MILLION) for kind in ("", "awkward")]:
        ours, theirs = cohort.run(), in_r(cohort, "coxph")
        seconds = seconds_of(ours)
        gap = abs(ours["x1"] - theirs["coxph_x1"]) / theirs["coxph_x1_sd"]
        times = [seconds, theirs["coxph"], seconds / theirs["coxph"]]
        check = [ours["sampled_rows"], ours["error_sd"], gap]
        rows.append([*cohort.label(), *times, ours["least_ess"], *check])
    header = ["rows", "covariates", "bayescat, s", "coxph, s", "ratio", "least ESS"]
    print_table([*header, "sampled rows", "error sd", "gap in x1"], rows)


def baselines() -> None:
    cohort, rows = Cohort(MILLION), []
    theirs = in_r(cohort, *FAMILIES)
    for name in [*FAMILIES, "gompertz", "spline"]:
        ours, peer = cohort.run(name), theirs.get(name)
        times = [seconds_of(ours), peer, seconds_of(ours) / peer if peer else None]
        rows.append([name, *times, ours["least_ess"], ours["sampled_rows"], ours["error_sd"]])
    header = ["baseline", "bayescat, s", "survreg, s", "ratio", "least ESS"]
    print_table([*header, "sampled rows", "error sd"], rows)


def accuracy() -> None:
    rows = []
    for index in range(HARD_COHORTS):
        found = figures_of(PROGRAMS / "many_rows", "hard", index, HARD_ROWS, HARD_LENGTH)
        gaps = [found["mean_errors"], found["sd_errors"], 100 * found["sd_share"]]
        rows.append([next(iter(found)), int(found["variables"]), found["sampled_rows"], *gaps])
    header = ["data", "variables", "sampled rows", "means, errors", "sds, errors", "sds, %"]
    print_table(header, rows)


class Run(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    written: float


@cache
def run_survival(cohort: Cohort, *flags: str) -> Run:
    """From the CSV file to the report. gnuplot's time counts."""
    folder = CACHE / "many_rows_results"
    shutil.rmtree(folder, ignore_errors=True)
    command = [str(BUILD / "examples" / "survival"), str(cohort.file()), "--out", str(folder)]
    command += ["--time=time", "--event=outcome=ended", *flags]
    command += [f"--x=x{i + 1}" for i in range(cohort.covariates)]
    command += ["--x=kind"] if cohort.kind == "awkward" else []
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(command)} failed")
    written = sum(path.stat().st_size for path in folder.rglob("*"))
    return Run(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024e-6, written * 1e-6)


RUN_HEADER = ["CPU, s", "wall, s", "memory, MB", "files, MB"]


def whole() -> None:
    rows = []
    for cohort in (Cohort(MILLION), Cohort(MILLION, "awkward")):
        run, peer = run_survival(cohort), in_r(cohort, "coxph")["coxph"]
        rows.append([*cohort.label(), *run, peer, run.megabytes / cohort.table_megabytes()])
    print_table(["rows", "covariates", *RUN_HEADER, "coxph, s", "memory / table"], rows)


def ten_million() -> None:
    runs = {size: run_survival(Cohort(size)) for size in (MILLION, 10 * MILLION)}
    print_table(["rows", *RUN_HEADER], [[f"{size:,}", *run] for size, run in runs.items()])


def pooled() -> None:
    cohorts = [Cohort(size, "sites=10000", 2) for size in (30_000, 100_000)]
    rows = [[f"{cohort.rows:,}", *run_survival(cohort, "--vary=site")] for cohort in cohorts]
    print_table(["rows", *RUN_HEADER], rows)


if __name__ == "__main__":
    usual = [fits, whole, baselines, pooled, accuracy]
    parts = {part.__name__: part for part in [*usual, ten_million]}
    for part in [parts[name] for name in sys.argv[1:]] or usual:
        part()
