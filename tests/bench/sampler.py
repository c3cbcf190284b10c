"""NUTS beside CmdStan, nutpie and NumPyro, on posteriors that are not built in."""

# PyPI: numpy scipy pandas nutpie==0.16.11 numpyro
# conda-forge: cmdstan python=3.12

from samplers.compare import compare
from samplers.engines import ENGINES
from samplers.posteriors import FURTHER, REFERENCE, TROUBLED
from samplers.results import Run, named

PLAN = {
    **{name: list(ENGINES) for name in REFERENCE},
    # These have no C density: bayescat and "nutpie-c" sample Stan's.
    **{name: named("bayescat", "nutpie-c", "cmdstan", "numpyro") for name in FURTHER},
    **{name: named("bayescat", "cmdstan-diag") for name in TROUBLED},
}
# Here a dense or low-rank metric takes the peers over 20 times as long as a diagonal one.
PLAN["volatility"] = [name for name in PLAN["volatility"] if not name.endswith(("dense", "rank"))]


def times_flagged(runs: list[Run]) -> str:
    return f"{sum(run['flagged'] for run in runs)} of {len(runs)}"


if __name__ == "__main__":
    results = compare(__doc__, PLAN)
    results.print_ratios(REFERENCE)
    results.print_ratios(FURTHER)
    results.print_details([*REFERENCE, *FURTHER])
    results.print_by_sampler("Fits flagged as untrustworthy", TROUBLED, times_flagged)
