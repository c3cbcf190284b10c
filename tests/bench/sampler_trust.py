"""How often a default run is trusted and wrong, beside nutpie, on targets with known moments."""

# PyPI: numpy pandas nutpie==0.16.11
# conda-forge: cmdstan python=3.12

import argparse
import ctypes
from collections import Counter
from ctypes import c_char_p, c_void_p
from functools import partial
from pathlib import Path

import numpy as np
from harness import print_table
from samplers.engines import ENGINES, Fit, untrusted
from samplers.library import create, get
from samplers.problem import Problem

KINDS, FORMS = 8, 5
SAMPLERS = ["bayescat", "nutpie-c-diag"]


def verdict(fit: Fit) -> str:
    """Draws from either sampler go through bcat_draws_diagnose, and must have no divergence."""
    variables, chains, length = fit.values.shape
    values = np.ascontiguousarray(fit.values)
    draws = create("bcat_draws_new", chains, length, variables, None, values)
    flagged = fit.flagged() if fit.flagged else fit.divergences or untrusted(draws)
    wrong = get(ctypes.c_bool, "target_is_missed", draws)
    get(None, "bcat_draws_free", draws)
    return "flagged" if flagged else "wrong" if wrong else "right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40, help="for each target (default 40)")
    parser.add_argument("--samplers", nargs="+", choices=SAMPLERS, default=SAMPLERS)
    options = parser.parse_args()
    columns = [(sampler, outcome) for outcome in ("wrong", "right") for sampler in options.samplers]
    rows: list[list[object]] = []
    for kind in range(KINDS):
        totals: Counter[tuple[str, str]] = Counter()
        for form in range(FORMS):
            names = (c_char_p * 2)()
            problem = Problem(
                "", {}, partial(get, c_void_p, "target_from_deceptive", kind, form, names)
            )
            counts: Counter[tuple[str, str]] = Counter()
            for sampler in options.samplers:
                sample = ENGINES[sampler](problem, Path())
                counts.update((sampler, verdict(sample(seed + 1))) for seed in range(options.seeds))
            rows.append(
                [*((name or b"").decode() for name in names), *(counts[c] for c in columns)]
            )
            totals += counts
        rows.append([rows[-1][0], "all", *(totals[c] for c in columns)])
    print_table(["target", "form", *(f"trusted and {o}, {s}" for s, o in columns)], rows)


if __name__ == "__main__":
    main()
