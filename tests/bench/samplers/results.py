"""The saved runs, and the tables made of them."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

import numpy as np
from harness import print_table

from .engines import ENGINES

Run = dict[str, Any]
Figure = Callable[[Run], float]


def per_second(run: Run) -> float:
    return float(run["ess"] / run["seconds"])


def per_thousand_gradients(run: Run) -> float:
    return float(1000 * run["ess"] / run["gradients"])


def named(*prefixes: str) -> list[str]:
    return [name for name in ENGINES if name.startswith(prefixes)]


class Results:
    def __init__(self, path: Path) -> None:
        lines = path.read_text().splitlines() if path.exists() else []
        self.all_runs: list[Run] = [json.loads(line) for line in lines]

    def runs(self, problem: str, sampler: str) -> list[Run]:
        return [r for r in self.all_runs if (r["problem"], r["sampler"]) == (problem, sampler)]

    def typical(self, figure: Figure, problem: str, sampler: str) -> float | None:
        runs = self.runs(problem, sampler)
        return median(map(figure, runs)) if runs else None

    def ratio(self, figure: Figure, problem: str, peers: list[str]) -> float | None:
        """Our figure over that of the best of the peers."""
        ours = self.typical(figure, problem, "bayescat")
        best = max((self.typical(figure, problem, peer) or 0 for peer in peers), default=0)
        return ours / best if ours and best else None

    def print_by_sampler(
        self, title: str, problems: Iterable[str], cell: Callable[[list[Run]], object]
    ) -> None:
        grid = {problem: [self.runs(problem, name) for name in ENGINES] for problem in problems}
        used = [i for i in range(len(ENGINES)) if any(row[i] for row in grid.values())]
        names = [name.replace("-", " ") for name in ENGINES]
        print(f"{title}:\n")
        print_table(
            ["problem", *(names[i] for i in used)],
            ([p, *(cell(row[i]) if row[i] else None for i in used)] for p, row in grid.items()),
        )

    def print_ratios(self, problems: Iterable[str]) -> None:
        columns = {
            "per second, same density": (per_second, named("nutpie-c")),
            "per second, own programs": (per_second, named("nutpie-stan", "cmdstan", "numpyro")),
            "per gradient, CmdStan": (per_thousand_gradients, named("cmdstan")),
            "per gradient, nutpie": (per_thousand_gradients, named("nutpie-c")),
        }
        grid = {p: [self.ratio(f, p, peers) for f, peers in columns.values()] for p in problems}
        known = [[r for r in column if r] for column in zip(*grid.values(), strict=True)]
        grid["geometric mean"] = [geometric_mean(ratios) if ratios else None for ratios in known]
        print_table(["problem", *columns], ([name, *row] for name, row in grid.items()))

    def disagreement(self, runs: list[Run]) -> float | None:
        """The widest gap between these runs' means and ours, in Monte Carlo errors."""
        ours = self.runs(runs[0]["problem"], "bayescat")
        if not ours or runs[0]["sampler"] == "bayescat":
            return None
        means = [np.mean([run["mean"] for run in side], axis=0) for side in (runs, ours)]
        errors = [np.array([run["mcse"] for run in side]) / len(side) for side in (runs, ours)]
        return float(np.max(abs(means[0] - means[1]) / np.linalg.norm(np.vstack(errors), axis=0)))

    def print_details(self, problems: list[str]) -> None:
        tables: dict[str, Callable[[list[Run]], object]] = {
            "Effective draws per CPU second": lambda runs: median(map(per_second, runs)),
            "Per 1000 gradients": lambda runs: median(map(per_thousand_gradients, runs)),
            "CPU seconds per fit": lambda runs: median(run["seconds"] for run in runs),
            "Divergences per fit": lambda runs: f"{mean(r['divergences'] for r in runs):.3g}",
            "Widest gap from our means, in Monte Carlo errors": self.disagreement,
            "Seeds": len,
        }
        for title, cell in tables.items():
            self.print_by_sampler(title, problems, cell)
