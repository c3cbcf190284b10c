"""Predictive comparisons beside NumPy, a fused loop and SciPy's k-d tree.

Usage: tests/bench/run apc [all] [local] [million]
"""

# PyPI: numpy scipy

import math
import os
import sys
import time
from functools import partial

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from harness import CACHE, PROGRAMS, best_seconds, figures_of, output_of, print_table
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

Array = NDArray[np.float64]


def ours(mode: str, rows: int) -> dict[str, float]:
    return figures_of(PROGRAMS / "apc", mode, rows)


def inputs(rows: int) -> Array:
    """The table that apc.c uses."""
    path = CACHE / f"apc-{rows}.csv"
    if not path.exists():
        output_of(PROGRAMS / "apc", "write", rows, path)
    return np.loadtxt(path, delimiter=",", skiprows=1)


def whiten(v: Array) -> Array:
    factor = np.linalg.cholesky(np.cov(v, rowvar=False))
    return np.ascontiguousarray(np.linalg.solve(factor, (v - v.mean(axis=0)).T).T)


def model(u: Array, v: Array) -> Array:
    prediction: Array = u * (v[0] + v[1] * v[2]) + (v[3] - v[4])
    return prediction


def numpy_tiled(x: Array, tile: int) -> Array:
    """The per-unit values, signed and absolute, from the formulas, a tile of rows at a time."""
    u, v, z = x[:, 0].copy(), x[:, 1:].T[:, :, None], whiten(x[:, 1:])
    own, sums = model(u[:, None], v), np.zeros(3)
    for first in range(0, len(x), tile):
        part = slice(first, first + tile)
        weight = 1 / (1 + cdist(z[part], z, "sqeuclidean"))
        scale = 1 / (weight.sum(axis=1) - 1)
        du, df = u - u[part, None], model(u, v[:, part]) - own[part]
        for k, term in enumerate([df * np.sign(du), np.abs(df), np.abs(du)]):
            sums[k] += np.vecdot(weight, term) @ scale
    return np.array([sums[0] / sums[2], sums[1] / sums[2]])


def numpy_tuned(x: Array, tile: int) -> Array:
    """The same with the model inlined, distances by BLAS and no temporaries."""
    rows = len(x)
    u, z = x[:, 0].copy(), whiten(x[:, 1:])
    norms = (z * z).sum(axis=1)
    left = np.column_stack([-2 * z, norms + 1, np.ones(rows)])
    right = np.vstack([z.T, np.ones(rows), norms])
    slope, offset = x[:, 1:2] + x[:, 2:3] * x[:, 3:4], x[:, 4:5] - x[:, 5:6]
    own = u[:, None] * slope + offset
    weight, du, df = (np.empty((tile, rows)) for _ in range(3))
    sums = np.empty((4, rows))
    for first in range(0, rows, tile):
        part = slice(first, first + tile)
        np.reciprocal(np.matmul(left[part], right, out=weight), out=weight)
        np.multiply(u, slope[part], out=df)
        df += offset[part] - own[part]
        np.subtract(u, u[part, None], out=du)
        sums[0, part] = weight.sum(axis=1) - 1
        np.copysign(weight, du, out=weight)
        sums[1, part] = np.vecdot(weight, df)
        sums[2, part] = np.vecdot(weight, du)
        sums[3, part] = np.vecdot(np.abs(weight, out=weight), np.abs(df, out=df))
    signed, span, absolute = (sums[1:] / sums[0]).sum(axis=1)
    return np.array([signed / span, absolute / span])


def all_pairs() -> None:
    rows = 20_000
    x, figures = inputs(rows), ours("all", rows)
    seconds = {
        "bayescat, one thread": figures["one_thread"],
        "bayescat, two threads": figures["two_threads"],
        "fused vector loop": figures["fused"],
    }
    values = [figures["fused_value"]]
    for name, method in ("NumPy, tiled", numpy_tiled), ("NumPy, tiled and tuned", numpy_tuned):
        seconds[name] = math.inf
        for tile in 1, 2, 8:
            start = time.perf_counter()
            values.append(method(x, tile)[1])
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    if not np.allclose(values, figures["value"], rtol=1e-8, atol=0):
        sys.exit(f"the peers give {values}, and bayescat {figures['value']}")
    print_table(
        ["program", "ns a pair", "against one thread"],
        ([name, 1e9 * t / rows**2, t / figures["one_thread"]] for name, t in seconds.items()),
    )


def local() -> None:
    table = []
    for rows in 20_000, 200_000:
        z, figures = whiten(inputs(rows)[:, 1:]), ours("local", rows)
        queries, nearest = z[:5000], math.ceil(math.sqrt(rows)) + 1
        query = min(
            best_seconds(partial(KDTree(z, leaf).query, queries, nearest), 1) for leaf in (16, 64)
        )
        builds = 1e3 * figures["build"], 1e3 * best_seconds(partial(KDTree, z, 64))
        searches = 1e6 * figures["query"], 1e6 * query / len(queries)
        table.append([f"{rows:,}", figures["run"], *builds, *searches])
    header = ["rows", "whole run, s", "set-up, ms", "SciPy, ms", "search, µs", "SciPy, µs"]
    print_table(header, table)


def million() -> None:
    """A pilot run says how many start rows give a 1% error."""
    sample = partial(figures_of, PROGRAMS / "apc", "sampled", 1_000_000)
    pilot = sample(1000)
    starts = math.ceil(1.1 * 1000 * (pilot["error"] / 0.01) ** 2)
    table = [
        [rows, 100 * run["error"], run["seconds"], run["megabytes"]]
        for rows, run in [(1000, pilot), (starts, sample(starts))]
    ]
    print_table(["start rows", "error, %", "CPU seconds", "peak MB"], table)


if __name__ == "__main__":
    parts = {"all": all_pairs, "local": local, "million": million}
    for part_name in sys.argv[1:] or parts:
        parts[part_name]()
