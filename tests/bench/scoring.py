"""The scorer beside a plain loop, lifelines and R's predict. An argument gives the seed."""

# PyPI: numpy pandas lifelines
# Debian: r-cran-survival time

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import BUILD, CACHE, HERE, PROGRAMS, best_seconds, figures_of, output_of, print_table
from lifelines import CoxPHFitter, WeibullAFTFitter

MILLION = 1_000_000
COVARIATES = [f"x{i}" for i in range(20)]
# Training rows, baseline, question, and new rows.
CASES = [
    (5000, "weibull", "plain", MILLION),
    (5000, "pieces", "plain", MILLION),
    (300, "pieces", "plain", MILLION // 10),
    (5000, "weibull", "median", MILLION // 10),
    (5000, "pieces", "median", MILLION // 20),
    (5000, "pieces", "waited", MILLION // 20),
    (5000, "pieces", "competing", MILLION // 20),
]


def file_of(rows: int, seed: int) -> Path:
    """Weibull waits, whose log hazards have an sd near 1, with a competing cause and censoring."""
    path = CACHE / f"scoring_{rows}_{seed}.csv"
    if not path.exists():
        effects = np.random.default_rng(seed).normal(0, 0.22, len(COVARIATES))
        random = np.random.default_rng([seed, rows])
        table = pd.DataFrame(random.normal(size=(rows, len(COVARIATES))), columns=COVARIATES)
        event = 40 * (random.exponential(size=rows) / np.exp(table.to_numpy() @ effects)) ** 0.75
        ends = np.stack([random.uniform(20, 200, rows), event, random.exponential(200, rows)])
        table["time"], table["outcome"] = ends.min(axis=0) + 1e-3, ends.argmin(axis=0)
        table["waited"] = random.exponential(15, rows)
        table.to_csv(path, index=False, float_format="%.4f")
    return path


def lifelines_seconds(fitter: type, seed: int) -> float:
    training = pd.read_csv(file_of(5000, seed)).drop(columns="waited")
    fit = fitter().fit(training.assign(outcome=training.outcome == 1), "time", "outcome")
    new = pd.read_csv(file_of(MILLION, seed), usecols=COVARIATES)
    return best_seconds(lambda: fit.predict_survival_function(new, times=[30.0])) / MILLION


def fit_of(case: tuple[object, ...]) -> Path:
    return CACHE / f"scoring_{'_'.join(map(str, case[:3]))}.bcat"


def predict_cost(times: int, seed: int) -> list[object]:
    """The driver's answers, seconds and peak memory, on 100,000 rows."""
    record = CACHE / "scoring_cost"
    at = ",".join(str(90 * (i + 1) / times) for i in range(times))
    predict = [BUILD / "examples" / "predict", fit_of(CASES[1]), file_of(MILLION // 10, seed)]
    output_of("time", "-o", record, "-f", "%e %M", *predict, "--at", at, "--out", "/dev/null")
    seconds, kibibytes = map(float, record.read_text().split())
    return [f"{times * MILLION // 10:,}", seconds, kibibytes * 1024 / 1e6]


def main(seed: int) -> None:
    ours = [
        figures_of(
            PROGRAMS / "scoring",
            file_of(size, seed),
            file_of(max(rows, MILLION // 10), seed),
            *case,
            rows,
            fit_of((size, *case)),
        )
        for size, *case, rows in CASES
    ]
    header = ["rows", "baseline", "question", "prepare, ms", "one row, µs", "plain loop / that"]
    header += ["in a batch, µs", "intervals, µs", "worst mean", "rms other", "worst other"]
    lines = []
    for case, f in zip(CASES, ours, strict=True):
        one = [1e3 * f["prepare"], 1e6 * f["one"], f["plain"] / f["one"]]
        errors = [f["worst_mean"], f["rms_cell"], f["worst_cell"]]
        lines.append([*case[:3], *one, 1e6 * f["wall"], 1e6 * f["intervals"], *errors])
    print_table(header, lines)
    in_r = figures_of("Rscript", HERE / "scoring.R", file_of(5000, seed), MILLION)
    peers = [
        ("lifelines WeibullAFTFitter", lifelines_seconds(WeibullAFTFitter, seed), ours[0]),
        ("R survreg", in_r["weibull"], ours[0]),
        ("lifelines CoxPHFitter", lifelines_seconds(CoxPHFitter, seed), ours[1]),
        ("R coxph", in_r["cox"], ours[1]),
    ]
    print_table(
        ["a million rows", "theirs, ms", "bayescat, ms", "ratio"],
        [[name, 1e9 * theirs, 1e9 * f["wall"], theirs / f["wall"]] for name, theirs, f in peers],
    )
    print_table(["answers", "seconds", "peak MB"], [predict_cost(n, seed) for n in (1, 30)])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
