"""Each sampler, at its defaults, as a function from a seed to 4 chains of 1000 draws."""

import ctypes
import os
import resource
import time
from collections.abc import Callable
from ctypes import POINTER, byref, c_double, c_size_t, c_void_p
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import output_of

from . import stan_build
from .library import Array, call, create, get, native
from .problem import Problem, unchanged

CHAINS, LENGTH = 4, 1000
BCAT_STAT_DIVERGENT = 5


@dataclass
class Fit:
    values: Array  # By variable, chain and draw.
    seconds: float  # CPU time, with warm-up.
    gradients: int  # With warm-up.
    divergences: int
    # The verdict of the sampler's own diagnosis, if it has one.
    flagged: Callable[[], bool] | None = None


Sampler = Callable[[int], Fit]


def take_gradients() -> int:
    counter = ctypes.c_uint64.in_dll(native, "target_gradients")
    count, counter.value = counter.value, 0
    return count


def open_target(
    problem: Problem, folder: Path, stan_density: bool
) -> tuple[c_void_p, Callable[[Array], Array]]:
    """The density, and the map from its draws to the problem's variables."""
    if problem.open_density and not stan_density:
        return c_void_p(problem.open_density()), unchanged
    return c_void_p(problem.open_stan_density(folder)), problem.variables_of


def new_nuts(density: c_void_p, seed: int, threads: int) -> c_void_p:
    control, nuts = create("bcat_control_new"), create("bcat_nuts_new", density)
    call("bcat_control_set_threads", control, threads)
    call("bcat_nuts_set_control", nuts, control)
    call("bcat_nuts_set_seed", nuts, seed)
    return nuts


def untrusted(draws: c_void_p) -> bool:
    trusted = ctypes.c_bool()
    call("bcat_draws_diagnose", draws, byref(trusted), None)
    return not trusted.value


def bayescat(problem: Problem, folder: Path) -> Sampler:
    density, variables_of = open_target(problem, folder, stan_density=False)
    variables = get(c_size_t, "bcat_density_variables", density)

    def sample(seed: int) -> Fit:
        values = np.ones((variables, CHAINS, LENGTH))
        start = time.process_time()
        fresh = open_target(problem, folder, False)[0] if problem.built_in else density
        get(None, "target_count_gradients")
        nuts = new_nuts(fresh, seed, threads=1)
        call("bcat_nuts_set_variables", nuts, variables, None)
        draws = create("bcat_nuts_run", nuts)
        get(None, "target_copy_draws", draws, values)
        seconds = time.process_time() - start
        divergent = get(POINTER(c_double), "bcat_draws_statistic", draws, BCAT_STAT_DIVERGENT)
        divergences = int(sum(divergent[: CHAINS * LENGTH]))
        flagged = partial(untrusted, draws)
        return Fit(variables_of(values), seconds, take_gradients(), divergences, flagged)

    return sample


def nutpie_model(density: c_void_p) -> Any:
    """The target, behind the C interface that nutpie gives to compiled PyMC models."""
    from nutpie import _lib

    dimension = get(c_size_t, "bcat_density_dimension", density)
    variables = get(c_size_t, "bcat_density_variables", density)
    centre, scale = np.empty(dimension), np.empty(dimension)
    get(None, "target_guess", centre, scale)
    evaluate, expand = (
        ctypes.cast(function, c_void_p).value
        for function in (native.target_nutpie_eval, native.target_nutpie_expand)
    )
    sizes: dict[str, int] = {}
    return _lib.PyMcModel(
        _lib.LogpFunc(evaluate, 0, None),
        _lib.ExpandFunc(dimension, variables, expand, 0, None),
        _lib.PyVariable.new_variables(["values"], ["float64"], [[variables]], sizes, {}),
        dimension,
        sizes,
        {},
        lambda seed: centre + scale * np.random.default_rng(seed).uniform(-2, 2, dimension),
        None,
    )


def nutpie(
    metric: str, stan_density: bool, problem: Problem, folder: Path, **options: bool
) -> Sampler:
    import pyarrow
    from nutpie import _lib

    density, variables_of = open_target(problem, folder, stan_density)
    model = nutpie_model(density)

    def sample(seed: int) -> Fit:
        settings = getattr(_lib.PyNutsSettings, metric)(seed)
        settings.update({"num_chains": CHAINS, "num_draws": LENGTH, **options})
        silent, store = _lib.ProgressType.none(), _lib.PyStorage.arrow()
        start = time.process_time()
        sampler = _lib.PySampler.from_pymc(settings, 1, model, silent, None, 100, store)
        sampler.wait(None)
        trace = sampler.take_results()
        seconds = time.process_time() - start
        draws, statistics = (
            [pyarrow.record_batch(chain)[-LENGTH:] for chain in part]
            for part in trace.get_arrow_trace()
        )
        values = np.array([chain["values"].flatten().to_numpy() for chain in draws])
        values = values.reshape(CHAINS, LENGTH, -1).transpose(2, 0, 1)
        divergences = sum(chain["diverging"].true_count for chain in statistics)
        return Fit(variables_of(values), seconds, take_gradients(), divergences)

    return sample


def cmdstan(metric: str, problem: Problem, folder: Path) -> Sampler:
    data = problem.write_data(folder)
    files = [folder / f"draws_{chain + 1}.csv" for chain in range(CHAINS)]

    def child_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def flagged() -> bool:
        return "no problems detected" not in output_of(stan_build.CMDSTAN / "bin/diagnose", *files)

    def sample(seed: int) -> Fit:
        arguments = (
            f"sample num_chains={CHAINS} algorithm=hmc metric={metric} random seed={seed} "
            f"data file={data} output file=draws.csv sig_figs=8 refresh=0"
        )
        os.chdir(folder)
        start = child_seconds()
        log = output_of(stan_build.OUT / problem.program, *arguments.split())
        seconds = child_seconds() - start
        chains = [pd.read_csv(file, comment="#") for file in files]
        values = np.array([chain.filter(regex="[^_]$") for chain in chains]).transpose(2, 0, 1)
        divergences = int(sum(chain["divergent__"].sum() for chain in chains))
        gradients = int(log.split()[-1])  # From counter.hpp.
        return Fit(problem.variables_of(values), seconds, gradients, divergences, flagged)

    return sample


def numpyro(dense: bool, problem: Problem, _folder: Path) -> Sampler:
    from .numpyro_models import compile_chain

    run_chain = compile_chain(problem, dense, LENGTH)

    def sample(seed: int) -> Fit:
        start = time.process_time()
        chains = [run_chain(seed * CHAINS + chain) for chain in range(CHAINS)]
        seconds = time.process_time() - start
        values, gradients, divergences = map(np.array, zip(*chains, strict=True))
        values = problem.variables_of(values.transpose(2, 0, 1))
        return Fit(values, seconds, int(gradients.sum()), int(divergences.sum()))

    return sample


ENGINES: dict[str, Callable[[Problem, Path], Sampler]] = {
    "bayescat": bayescat,
    "nutpie-c-diag": partial(nutpie, "Diag", False),
    "nutpie-c-lowrank": partial(nutpie, "LowRank", False),
    "nutpie-c-split": partial(nutpie, "Diag", False, exact_normal_trajectory=True),
    "nutpie-stan-diag": partial(nutpie, "Diag", True),
    "nutpie-stan-lowrank": partial(nutpie, "LowRank", True),
    "cmdstan-diag": partial(cmdstan, "diag_e"),
    "cmdstan-dense": partial(cmdstan, "dense_e"),
    "numpyro-diag": partial(numpyro, False),
    "numpyro-dense": partial(numpyro, True),
}
