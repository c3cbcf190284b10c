"""The problems that are not built-in models."""

from ctypes import c_void_p
from functools import partial
from typing import Any

import numpy as np
from harness import reference_file

from .library import Array, get
from .problem import Catalogue, Problem

# For each regression: the intercept, the normal priors of the intercept and the slopes as
# (mean, sd), and sigma's prior as (degrees of freedom, scale).
REGRESSIONS: dict[str, tuple[str, list[tuple[float, float]], tuple[float, float]]] = {
    "kidiq": ("first", [], (1, 2.5)),
    "earnings": ("first", [], (0, 0)),
    "kilpisjarvi": ("first", [(9.31290322580645, 100), (0, 1 / 30)], (0, 0)),
    "sblrc": ("none", [(0, 10)] * 5, (0, 10)),
    "ark": ("first", [(0, 10)] * 6, (1, 2.5)),
    "diamonds": ("last", [(0, 1)] * 24, (3, 10)),
}


def regression_data(name: str, y: Array, x: Array) -> dict[str, Any]:
    intercept, priors, (freedom, scale) = REGRESSIONS[name]
    ones = np.ones((len(y), 1))
    design = np.hstack({"none": [x], "first": [ones, x], "last": [x - x.mean(0), ones]}[intercept])
    rotation, root = np.linalg.qr(design)
    return {
        "rows": len(y),
        "terms": len(root),
        "root": root,
        "rotated_y": rotation.T @ y,
        "fit_squares": np.sum((y - rotation @ (rotation.T @ y)) ** 2),
        "normal_terms": len(priors),
        "prior_mean": np.array([mean for mean, _ in priors], dtype=float),
        "prior_sd": np.array([sd for _, sd in priors], dtype=float),
        "student_intercept": int(intercept == "last"),
        "sigma_freedom": freedom,
        "sigma_scale": scale,
    }


def school_effects(parameters: Array) -> Array:
    z, mu, tau = parameters[:8], parameters[8], parameters[9]
    return np.concatenate([mu + tau * z, parameters[8:]])


def reference(name: str) -> Problem:
    table = np.loadtxt(
        reference_file(f"posteriordb/{name}.csv"), delimiter=",", skiprows=1, ndmin=2
    )
    y, x = table[:, 0], table[:, 1:]
    open_density = partial(get, c_void_p, "target_from_posterior", name)
    if name in REGRESSIONS:
        return Problem("regression", regression_data(name, y, x), open_density)
    if name == "eight_schools":
        return Problem(name, {"y": y, "sigma": x[:, 0]}, open_density, school_effects)
    return Problem(name, {"rows": len(y), "y": y}, open_density)


def logistic(rows: int = 500, terms: int = 30) -> Problem:
    """Predictors on unequal scales, which share three factors."""
    random = np.random.default_rng(1)
    factors = random.normal(size=(rows, 3)) @ random.normal(size=(3, terms))
    scales = random.lognormal(size=terms)
    x = (1 + factors + random.normal(size=(rows, terms))) * scales
    y = random.logistic(size=rows) < x @ (random.normal(0, 0.2, terms) / scales)
    return Problem("logistic", {"rows": rows, "terms": terms, "x": x, "y": y.astype(int)})


def multilevel(rows: int = 600, groups: int = 60) -> Problem:
    """Groups of very unequal sizes."""
    random = np.random.default_rng(2)
    group = random.choice(groups, rows, p=random.dirichlet(np.ones(groups)))
    x = random.normal(1, 1, rows)
    intercept, slope = random.normal(1.5, 0.4, groups), random.normal(-0.7, 0.2, groups)
    y = random.normal(intercept[group] + slope[group] * x, 0.7)
    data = {"rows": rows, "groups": groups, "group": group + 1, "x": x, "y": y}
    return Problem("multilevel", data)


def volatility(rows: int = 300) -> Problem:
    random = np.random.default_rng(3)
    level = np.convolve(random.normal(0, 0.3, rows), 0.93 ** np.arange(rows))[:rows]
    return Problem("volatility", {"rows": rows, "y": random.normal(0, np.exp((level - 1) / 2))})


REFERENCE: Catalogue = {
    name: partial(reference, name) for name in [*REGRESSIONS, "eight_schools", "garch", "mixture"]
}
FURTHER: Catalogue = {"logistic": logistic, "multilevel": multilevel, "volatility": volatility}
TROUBLED: Catalogue = {
    "funnel": partial(Problem, "trouble", {"dimension": 10, "funnel": 1}),
    "two_modes": partial(Problem, "trouble", {"dimension": 2, "funnel": 0}),
}
APPLIED_KINDS = (
    "multilevel",
    "item_response",
    "horseshoe",
    "hidden_markov",
    "dynamics",
    "frailty",
    "gaussian_process",
    "negative_binomial",
)
APPLIED: Catalogue = {
    name: partial(Problem, "", {}, partial(get, c_void_p, "target_from_applied", name))
    for name in (f"{kind}_{number}" for kind in APPLIED_KINDS for number in range(1, 5))
}
