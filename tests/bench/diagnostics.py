"""Summaries and PSIS-LOO beside R's posterior and loo, and ArviZ.

Also checks the results against R's.
Usage: tests/bench/run diagnostics [summary] [loo] [large]
"""

# PyPI: numpy pandas arviz==1.4.0
# conda-forge: r-loo r-posterior python=3.13

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import arviz
import numpy as np
import pandas as pd
from harness import CACHE, HERE, PROGRAMS, best_seconds, figures_of, print_table
from numpy.typing import NDArray

# Indexed by column, chain and draw.
Chains = NDArray[np.float64]

INPUT, OURS, THEIRS = (CACHE / f"diagnostics.{end}" for end in ("bin", "ours", "theirs"))
PROGRAM = PROGRAMS / "diagnostics"
RSCRIPT = Path(sys.executable).with_name("Rscript")
HEADER = ["input", "bayescat ms", "all cores ms", "R ms", "ArviZ ms", "R / ours", "ArviZ / ours"]


def autoregressive(columns: int, rho: float, length: int = 1000) -> Chains:
    values = np.random.default_rng(1).standard_normal((columns, 4, length))
    for draw in range(1, length):
        values[..., draw] = rho * values[..., draw - 1] + np.sqrt(1 - rho**2) * values[..., draw]
    return values


def log_likelihoods(rows: int) -> Chains:
    """Of a Poisson regression on five covariates, with a wide posterior. No two rows are alike."""
    random = np.random.default_rng(2)
    covariates = random.standard_normal((rows, 5))
    log_rate = np.tensordot(covariates, 0.1 * autoregressive(5, 0.3), 1)
    return np.asarray(random.poisson(1, (rows, 1, 1)) * log_rate - np.exp(log_rate))


def arguments(task: str, values: Chains) -> list[object]:
    values.tofile(INPUT)
    columns, chains, length = values.shape
    return [task, INPUT, chains, length, columns]


def arviz_summary(values: Chains) -> Callable[[], object]:
    """Only the statistics that we compute, which is less than arviz.summary() does."""
    data = arviz.convert_to_dataset(values.transpose(1, 2, 0))
    pooled = ("chain", "draw")
    return lambda: (
        data.mean(pooled),
        data.std(pooled),
        data.quantile([0.05, 0.5, 0.95], pooled),
        arviz.mcse(data),
        arviz.ess(data, method="bulk"),
        arviz.ess(data, method="tail"),
        arviz.rhat(data),
    )


def arviz_loo(values: Chains) -> Callable[[], object]:
    """Spared the relative efficiencies, which ArviZ does not estimate by observation."""
    data = arviz.from_dict({"log_likelihood": {"y": values.transpose(1, 2, 0)}})
    return partial(arviz.loo, data, pointwise=True, reff=0.54)


def largest_difference() -> float:
    ours, theirs = (pd.read_csv(path).select_dtypes("number") for path in (OURS, THEIRS))
    return float(((ours[theirs.columns] - theirs).abs() / (1 + theirs.abs())).to_numpy().max())


def compare(task: str, inputs: dict[str, Chains]) -> None:
    rows = []
    for name, values in inputs.items():
        words = arguments(task, values)
        ours = figures_of(PROGRAM, *words, OURS)
        r = figures_of(RSCRIPT, HERE / "diagnostics.R", *words, THEIRS)["one_thread"]
        python = best_seconds((arviz_loo if task == "loo" else arviz_summary)(values), 2)
        one, difference = ours["one_thread"], largest_difference()
        if not difference < 1e-8:
            sys.exit(f"{name}: the results differ from R's by {difference}")
        times = [1e3 * seconds for seconds in (one, ours["all_threads"], r, python)]
        rows.append([name, *times, r / one, python / one, f"{difference:.0e}"])
    print_table([*HEADER, "difference from R"], rows)


def time_summaries() -> None:
    inputs = {
        "2 variables": autoregressive(2, 0.3),
        "200 variables": autoregressive(200, 0.3),
        "50, heavy-tailed": np.exp(3 * autoregressive(50, 0.3)),
        "50, barely mixing": autoregressive(50, 0.999),
        "2, of 4 x 50,001": autoregressive(2, 0.9, 50001),
    }
    compare("summary", inputs)


def time_loo() -> None:
    compare("loo", {f"{rows:,} rows": log_likelihoods(rows) for rows in (10, 1000)})


def time_large_inputs() -> None:
    """Sizes that would take the peers minutes."""
    rows = []
    for task, make in ("summary", partial(autoregressive, rho=0.3)), ("loo", log_likelihoods):
        ours = figures_of(PROGRAM, *arguments(task, make(10000)), OURS)
        rows.append([f"{task} of 10,000", 1e3 * ours["one_thread"], 1e3 * ours["all_threads"]])
    print_table(HEADER[:3], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {
        "summary": time_summaries,
        "loo": time_loo,
        "large": time_large_inputs,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
    INPUT.unlink()
