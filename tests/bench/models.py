"""The built-in models beside CmdStan, nutpie and NumPyro."""

# PyPI: numpy scipy pandas nutpie==0.16.11 numpyro
# conda-forge: cmdstan python=3.12

from harness import print_table
from samplers.built_in import BESIDE_ALL, BESIDE_CMDSTAN
from samplers.compare import compare
from samplers.engines import ENGINES
from samplers.results import named, per_second

PLAN = {
    **{name: named("bayescat", "cmdstan") for name in BESIDE_CMDSTAN},
    **{name: list(ENGINES) for name in BESIDE_ALL},
}
PLAN["geometric_rows"] = PLAN["poisson_rows"] = ["bayescat", "cmdstan-diag"]
# A dense metric would take a gigabyte.
PLAN["imputation"] = [name for name in ENGINES if not name.endswith("dense")]

if __name__ == "__main__":
    results = compare(__doc__, PLAN)
    ratios = ([name, results.ratio(per_second, name, named("cmdstan"))] for name in PLAN)
    print_table(["problem", "per second, CmdStan"], ratios)
    results.print_ratios(BESIDE_ALL)
    results.print_details(list(PLAN))
