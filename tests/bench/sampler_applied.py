"""The sampler beside nutpie, on applied posteriors that its defaults were not tuned on."""

# PyPI: numpy scipy pandas nutpie==0.16.11
# conda-forge: cmdstan python=3.12

from statistics import geometric_mean, mean, median

from harness import print_table
from samplers.compare import compare
from samplers.posteriors import APPLIED
from samplers.results import Figure, Results, per_second, per_thousand_gradients

PEERS = ["nutpie-c-diag", "nutpie-c-lowrank"]
PLAN = {name: ["bayescat", *PEERS] for name in APPLIED if name[-1] in "34"}


def ratios(results: Results, figure: Figure, problem: str) -> list[float]:
    """Each of our seeds over the better peer's median, which its stuck seeds do not lower."""
    peers = filter(None, (results.runs(problem, peer) for peer in PEERS))
    best = max(median(map(figure, runs)) for runs in peers)
    return [figure(run) / best for run in results.runs(problem, "bayescat")]


def main() -> None:
    results = compare(__doc__, PLAN, seeds=12)
    means, rows = [], []
    for problem in (name for name in PLAN if results.runs(name, "bayescat")):
        by_gradient, by_time = (
            ratios(results, f, problem) for f in (per_thousand_gradients, per_second)
        )
        means.append([geometric_mean(by_gradient), geometric_mean(by_time)])
        divergences = (
            f"{mean(run['divergences'] for run in results.runs(problem, sampler)):.1f}"
            for sampler in ("bayescat", PEERS[0])
        )
        seeds = len(results.runs(problem, PEERS[1]))
        rows.append([problem, *means[-1], min(by_gradient), ", ".join(divergences), seeds])
    rows.append(
        ["geometric mean", *map(geometric_mean, zip(*means, strict=True)), None, None, None]
    )
    header = ["per gradient", "per second", "worst seed, per gradient", "divergences: ours, nutpie"]
    print_table(["posterior", *header, "low-rank seeds"], rows)


if __name__ == "__main__":
    main()
