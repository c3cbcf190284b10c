"""Runs one sampler on one problem in a process of its own, and appends a JSON line per seed."""

import json
import sys
import tempfile
from pathlib import Path

from .built_in import BESIDE_ALL, BESIDE_CMDSTAN
from .engines import ENGINES, Fit
from .library import numbers, summarise
from .posteriors import APPLIED, FURTHER, REFERENCE, TROUBLED

PROBLEMS = APPLIED | REFERENCE | FURTHER | TROUBLED | BESIDE_CMDSTAN | BESIDE_ALL
COMPARED_VARIABLES = 30


def figures(fit: Fit) -> dict[str, object]:
    summary = summarise(fit.values)
    return {
        "seconds": fit.seconds,
        "gradients": fit.gradients,
        "divergences": fit.divergences,
        "ess": min(numbers(summary, "ess_bulk").min(), numbers(summary, "ess_tail").min()),
        "rhat": numbers(summary, "rhat").max(),
        "mean": list(numbers(summary, "mean")[:COMPARED_VARIABLES]),
        "mcse": list(numbers(summary, "mcse_mean")[:COMPARED_VARIABLES]),
    }


def measure(results: Path, problem: str, sampler: str, seeds: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sample = ENGINES[sampler](PROBLEMS[problem](), Path(folder))
        for seed in seeds:
            fit = sample(seed)
            record = {"problem": problem, "sampler": sampler, "seed": seed, **figures(fit)}
            if problem in TROUBLED and fit.flagged:
                record["flagged"] = fit.flagged()
            with results.open("a") as file:
                file.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    path, problem, sampler, *seeds = sys.argv[1:]
    measure(Path(path), problem, sampler, [int(seed) for seed in seeds])
