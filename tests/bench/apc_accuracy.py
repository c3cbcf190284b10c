"""The errors of predictive comparisons against simulated truths, and whether they know them.

Usage: tests/bench/run apc_accuracy [held_out] [tuning] [beyond] [--samples N] [--match TEXT]
"""

# PyPI: numpy

import argparse
import os
import zlib
from dataclasses import dataclass

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from apc_cases import BEYOND_THE_FIT, HELD_OUT, MEASURES, TUNING, Array, Case, truths
from apc_library import LOCAL, MATCHED, Library
from harness import BUILD, print_table

SETS = {"held_out": HELD_OUT, "tuning": TUNING, "beyond": BEYOND_THE_FIT}
SIZES = 500, 5000


@dataclass
class Trials:
    """One entry for each sample. Errors are relative to the truth.

    They are those of the value per unit, signed where there is a sign, but for `every` and
    `every_se`, which have a column for each measure.
    """

    matched: Array
    local: Array
    se: Array
    warned: Array
    every: Array
    every_se: Array


def rms(errors: Array) -> float:
    return 100 * float(np.sqrt(np.mean(errors**2)))


def percent(flags: Array) -> float:
    return 100 * float(np.mean(flags))


def covered(trials: Trials) -> Array:
    return np.abs(trials.matched) <= 1.96 * trials.se


def try_case(library: Library, name: str, case: Case, samples: int) -> list[Trials]:
    exact, main, results = truths(case), int(case.text_u), []
    for rows in SIZES:
        records = []
        for sample in range(samples):
            rng = np.random.default_rng([zlib.crc32(name.encode()), rows, sample])
            v = case.draw_v(rng, rows)
            compare = library.comparer(case, case.draw_u(rng, v), v, rng.permutation(len(v)))
            ours, local = compare(pairing=MATCHED), compare(pairing=LOCAL)
            errors = np.array([ours[measure] for measure in MEASURES]) / exact - 1
            se = np.array([ours[f"{measure}_se"] for measure in MEASURES]) / abs(exact)
            local_error = local[MEASURES[main]] / exact[main] - 1
            warned = "matched badly" in ours["note"]
            records.append((errors[main], local_error, se[main], warned, errors, se))
        results.append(Trials(*map(np.array, zip(*records, strict=True))))
    return results


def summarise(cases: dict[str, Case], results: list[Trials]) -> dict[str, float | None]:
    """Of one size."""
    matched, local = np.array([[rms(each.matched), rms(each.local)] for each in results]).T
    apart = np.array([case.independent for case in cases.values()])
    pooled = Trials(
        *(np.concatenate([vars(each)[key] for each in results]) for key in vars(results[0]))
    )
    quiet, far = ~pooled.warned, np.abs(pooled.matched) > np.maximum(0.1, 3 * pooled.se)
    figures = {
        "mean error, matched": matched.mean(),
        "mean error, local": local.mean(),
        "cases within 5%, matched": percent(matched <= 5),
        "cases within 5%, local": percent(local <= 5),
        "u independent of v, matched": matched[apart].mean() if apart.any() else None,
        "u independent of v, local": local[apart].mean() if apart.any() else None,
        "noted as matched badly": percent(pooled.warned),
        "off by 10% and 3 se, without a note": percent(far & quiet),
    }
    for k, measure in enumerate(MEASURES):
        errors, se = pooled.every[:, k], pooled.every_se[:, k]
        each_case = np.array([rms(each.every[:, k]) for each in results])
        figures[f"{measure}: mean error"] = float(np.nanmean(each_case))
        figures[f"{measure}: within 1.96 se"] = percent(
            (abs(errors) <= 1.96 * se)[~np.isnan(errors)]
        )
    return figures


def report(library: Library, cases: dict[str, Case], samples: int) -> None:
    results = {name: try_case(library, name, case, samples) for name, case in cases.items()}
    columns = ["local", "matched", "bias", "covered", "noted"]
    print_table(
        ["case, in %", *(f"{column} {rows:,}" for rows in SIZES for column in columns)],
        (
            [name]
            + [
                f"{figure:.1f}"
                for t in sizes
                for figure in (
                    rms(t.local),
                    rms(t.matched),
                    percent(t.matched),
                    percent(covered(t)),
                    percent(t.warned),
                )
            ]
            for name, sizes in results.items()
        ),
    )
    summaries = [summarise(cases, list(size)) for size in zip(*results.values(), strict=True)]
    print_table(
        [f"{len(cases)} cases, in %", *(f"{rows:,} rows" for rows in SIZES)],
        ([key, *(summary[key] for summary in summaries)] for key in summaries[0]),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["held_out"], help=", ".join(SETS))
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--match", default="", help="only the cases whose names hold this")
    arguments = parser.parse_args()
    for chosen in arguments.sets:
        report(
            Library(BUILD / "lib" / "libbayescat.so.0"),
            {name: case for name, case in SETS[chosen].items() if arguments.match in name},
            arguments.samples,
        )
