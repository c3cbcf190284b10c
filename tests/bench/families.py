"""Each baseline beside CmdStan and flexsurv (gbsg, simulated), the spline beside pieces, and
how often intervals and checks err (weights, proportionality)."""

# PyPI: numpy scipy pandas
# conda-forge: cmdstan python=3.12 r-flexsurv r-kmsurv

import resource
import sys
import tempfile
import time
from ctypes import POINTER, byref, c_bool, c_double, c_size_t, c_void_p
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from harness import HERE, figures_of, output_of, print_table, reference_file
from samplers import stan_build
from samplers.library import Array, call, create, get, numbers, summarise
from samplers.problem import Problem
from scipy.interpolate import BSpline

BASELINES = ["pieces", "spline", "exponential", "weibull", "lognormal", "loglogistic", "gompertz"]
BCAT_CODING_AUTO, BCAT_QUANTITY_SURVIVAL = 6, 0
CHOSEN = [name for name in sys.argv if name in BASELINES] or BASELINES
EFFECTS = np.array([0.5, -0.3, 0.2, 0, -0.1])
RUNS = 300
RSCRIPT = stan_build.PREFIX / "bin" / "Rscript"


def one_thread() -> c_void_p:
    control = create("bcat_control_new")
    call("bcat_control_set_threads", control, 1)
    return control


def table_of(rows: Any) -> c_void_p:
    table = create("bcat_table_new", len(rows))
    for name, column in rows.items():
        call("bcat_table_add_numbers", table, name, np.ascontiguousarray(column, dtype=float))
    return table


def fit(
    rows: Any, baseline: str, seed: int, length: int = 1000, exact: bool = False
) -> tuple[c_void_p, c_void_p, float]:
    """The model, its fit, and the CPU seconds from a table to that. Time and event come first."""
    table, start = table_of(rows), time.process_time()
    roles, options = (
        create("bcat_roles_new", "time", "event", None),
        create("bcat_model_options_new"),
    )
    for name in rows.columns[2:]:
        if name == "weight":
            call("bcat_roles_set_weight", roles, name)
        else:
            call("bcat_roles_add_covariate", roles, name, None)
    call("bcat_model_options_set_length", options, length)
    call("bcat_model_options_set_exact", options, exact)
    call("bcat_model_options_set_baseline", options, baseline)
    data = create("bcat_dataset_new", table, roles)
    model = create("bcat_model_new", data, BCAT_CODING_AUTO, options)
    fitted = create("bcat_fit_sample", model, seed, one_thread())
    return model, fitted, time.process_time() - start


def draws_of(fitted: c_void_p) -> Array:
    draws = c_void_p(get(c_void_p, "bcat_fit_draws", fitted))
    count = get(c_size_t, "bcat_draws_variables", draws)
    size = 4 * get(c_size_t, "bcat_draws_length", draws)
    values = [get(POINTER(c_double), "bcat_draws_values", draws, i)[:size] for i in range(count)]
    return np.reshape(values, (count, 4, -1))


def least_ess(values: Array) -> float:
    summary = summarise(values)
    return float(min(numbers(summary, "ess_bulk").min(), numbers(summary, "ess_tail").min()))


def stan_data(rows: Any, baseline: str, model: c_void_p) -> dict[str, Any]:
    """Takes the breaks from our model, and follows its priors."""
    rows = rows.sort_values("event", ascending=False)
    events, x = int(rows["event"].sum()), rows.iloc[:, 2:].to_numpy(float)
    typical = np.exp(np.log(rows["time"][:events]).mean())
    times, pieces = rows["time"].to_numpy() / typical, create("bcat_model_pieces", model)
    edges, counts = numbers(pieces, "from") / typical, numbers(pieces, "events")
    middles = np.append((edges[:-1] + edges[1:]) / 2, 1.5 * edges[-1])
    data: dict[str, Any] = {name: [] for name in ("piece", "into", "widths", "heights", "areas")}
    if baseline == "pieces":
        piece = np.searchsorted(edges, times)
        data |= {"piece": piece, "into": times - edges[piece - 1], "widths": np.diff(edges)}
    if baseline == "spline":
        knots = np.concatenate([[0] * 3, edges, [edges[-1]] * 3])
        basis = BSpline(knots, np.eye(len(edges) + 2), 3)
        data |= {"heights": basis(times[:events]), "areas": basis.antiderivative()(times)}
        middles = np.convolve(knots, np.ones(5) / 5, "valid")
        counts = np.convolve(counts[:-1], np.ones(4) / 4)
    return data | {
        "family": BASELINES.index(baseline) + 1,
        "rows": len(rows),
        "events": events,
        "terms": x.shape[1],
        "weights": len(counts),
        "x": (x - x.mean(0)) / x.std(0),
        "time": times,
        "crude_level": np.log(events / times.sum()),
        "shares": (counts + 1) / (counts + 1).sum(),
        "step_scales": 0.8 * np.sqrt(np.log(middles[1:] / middles[:-1])),
    }


def cmdstan(data: dict[str, Any], chains: int, length: int, folder: Path) -> tuple[Array, float]:
    """The draws, and the CPU seconds of warm-up and sampling."""

    def seconds(arguments: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        common = f"init=0.1 random seed=1 data file={path} output file={folder}/draws.csv refresh=0"
        output_of(stan_build.OUT / "families", "sample", *arguments.split(), *common.split())
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    path = Problem("families", data).write_data(folder)
    reading = seconds("num_warmup=0 num_samples=1 algorithm=fixed_param")
    whole = seconds(f"num_chains={chains} num_warmup={length} num_samples={length}")
    names = ["draws.csv"] if chains == 1 else [f"draws_{i + 1}.csv" for i in range(chains)]
    draws = [pd.read_csv(folder / name, comment="#").filter(regex="[^_]$") for name in names]
    return np.array(draws).transpose(2, 0, 1), whole - reading


def beside_cmdstan(
    rows: Any, baseline: str, seeds: int, run: tuple[int, int], folder: Path
) -> list[object]:
    fits = [fit(rows, baseline, seed + 1) for seed in range(seeds)]
    rate = median(least_ess(draws_of(fitted)) / seconds for _, fitted, seconds in fits)
    theirs, seconds = cmdstan(stan_data(rows, baseline, fits[0][0]), *run, folder)
    terms = rows.shape[1] - 2
    ours = draws_of(fits[0][1])[-terms:].reshape(terms, -1)
    effects = theirs[-terms:].mean((1, 2)) / rows.iloc[:, 2:].to_numpy().std(0)
    gap = float(np.abs((effects - ours.mean(1)) / ours.std(1)).max())
    their_rate = least_ess(theirs) / seconds
    return [baseline, median(own for *_, own in fits), rate, their_rate, rate / their_rate, gap]


HEADER = ["baseline", "seconds", "ESS/s", "CmdStan's", "ratio", "largest gap, sds"]


def curve_seconds(rows: Any, baseline: str, seed: int) -> float:
    """From a table to a summary, and to intervals of the curve at mean covariates."""
    _, fitted, seconds = fit(rows, baseline, seed)
    means, start = table_of(rows.mean().to_frame().T), time.process_time()
    create("bcat_draws_summary", c_void_p(get(c_void_p, "bcat_fit_draws", fitted)))
    waits = create("bcat_waits_new", fitted)
    call("bcat_waits_set_rows", waits, means, None)
    create("bcat_waits_run", waits, BCAT_QUANTITY_SURVIVAL, 5, 365.25 * np.arange(1, 6))
    return seconds + time.process_time() - start


def gbsg(folder: Path) -> None:
    rows = pd.read_csv(reference_file("survival/gbsg.csv"))
    rows = rows.rename(columns={"rfstime": "time", "status": "event"})
    rows = rows[["time", "event", "hormon", "age", "nodes"]]
    rows.to_csv(folder / "gbsg.csv", index=False)
    stan_build.build("families")
    print_table(HEADER, (beside_cmdstan(rows, name, 5, (4, 1000), folder) for name in CHOSEN))
    table = []
    for name in (name for name in CHOSEN if name != "pieces"):
        ours = median(curve_seconds(rows, name, seed + 1) for seed in range(5))
        theirs = figures_of(RSCRIPT, HERE / "families.R", "fit", folder / "gbsg.csv", name)
        table.append([name, ours, theirs["seconds"]])
    print_table(["baseline", "seconds", "flexsurv's"], table)


def weibull_waits(count: int, longest: float, random: np.random.Generator) -> Any:
    """With five correlated covariates, whose log hazard ratios are EFFECTS."""
    x = random.normal(size=(count, 5)) + 0.5 * random.normal(size=(count, 1))
    wait = random.weibull(1.3, count) * np.exp(x @ EFFECTS / -1.3)
    limit = random.uniform(0, longest, count)
    rows = pd.DataFrame({"time": np.minimum(wait, limit), "event": 1.0 * (wait <= limit)})
    return rows.join(pd.DataFrame(x).add_prefix("x"))


def simulated(folder: Path) -> None:
    """CmdStan runs one short chain."""
    rows = weibull_waits(100_000, 3, np.random.default_rng(1))
    stan_build.build("families")
    print_table(HEADER, (beside_cmdstan(rows, name, 1, (1, 150), folder) for name in CHOSEN))


def exact(_: Path) -> None:
    """The same rows, with every one in every gradient, in chains of 250 draws."""
    rows, table = weibull_waits(100_000, 3, np.random.default_rng(1)), []
    for name in CHOSEN:
        _model, fitted, seconds = fit(rows, name, 1, 250, exact=True)
        table.append([name, seconds, least_ess(draws_of(fitted)) / seconds])
    print_table(["baseline", "seconds", "ESS/s"], table)


def weights(folder: Path) -> None:
    """Case-cohort samples: all of about 190 events in 2,000 rows, and 15% of the others."""
    random, samples, ours = np.random.default_rng(2), [], []
    for seed in range(RUNS):
        rows = weibull_waits(2000, 0.3, random)
        rows["weight"] = np.where(rows["event"], 1, 1 / 0.15)
        samples.append(rows[random.uniform(size=len(rows)) * rows["weight"] < 1])
        effects = create("bcat_fit_effects", fit(samples[-1], "pieces", seed, 250)[1])
        ours.append([numbers(effects, name) for name in ("log_mean", "log_sd")])
    pd.concat(samples, keys=range(RUNS), names=["run"]).to_csv(folder / "samples.csv")
    theirs = output_of(RSCRIPT, HERE / "families.R", "robust", folder / "samples.csv")
    table = []
    for name, runs in (("bayescat", ours), ("coxph, robust", theirs.split())):
        means, sds = np.array(runs, float).reshape(RUNS, 2, -1).transpose(1, 0, 2)
        covered = np.abs(means - EFFECTS) < 1.645 * sds
        table.append([name, 100 * covered.mean(), sds.mean(), (means - EFFECTS).std()])
    print_table(["", "90% intervals cover, %", "mean sd", "error"], table)


def proportionality(_: Path) -> None:
    """How often the verdict finds fault with a true model."""
    random, table = np.random.default_rng(3), []
    for count, step in ((60, 0), (600, 0), (600, 0.2)):
        drifts = faults = 0
        for seed in range(RUNS):
            rows = weibull_waits(count, 1e12 if step else 3, random)
            if step:
                steps, limit = np.ceil(rows["time"] / step), random.integers(1, 15, count)
                rows["time"], rows["event"] = np.minimum(steps, limit), 1.0 * (steps <= limit)
            fits = c_bool()
            details = create(
                "bcat_predictive_verdict",
                fit(rows, "pieces", seed, 250)[1],
                seed,
                one_thread(),
                byref(fits),
            )
            drifts += bool(numbers(details, "misfit")[2:].any())
            faults += not fits.value
        table.append(
            [count, "steps" if step else "exact", 100 * drifts / RUNS, 100 * faults / RUNS]
        )
    print_table(["rows", "times", "a drift, %", "any misfit, %"], table)


def flexible(folder: Path) -> None:
    """The spline beside pieces, on real data."""
    output_of(RSCRIPT, HERE / "families.R", "export", folder)
    table = []
    for path in sorted(folder.glob("*.csv")):
        fits = [fit(pd.read_csv(path), name, 1) for name in ("pieces", "spline")]
        loos = [create("bcat_loo_from_fit", fitted, None) for _, fitted, _ in fits]
        pieces, own = (numbers(create("bcat_loo_pointwise", loo), "elpd_loo") for loo in loos)
        se = float(np.std(own - pieces) * np.sqrt(len(own)))
        table.append([path.stem, float((own - pieces).sum()), se, fits[0][2], fits[1][2]])
    print_table(["data", "spline's gain in elpd", "se", "pieces, s", "spline, s"], table)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (gbsg, simulated, exact, flexible, weights, proportionality)
    }
    for name in [name for name in sys.argv[1:] if name not in BASELINES] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[name](Path(temporary))
