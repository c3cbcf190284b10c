"""The built-in models as problems, with the data collapsed alike for the peers."""

from collections.abc import Callable
from ctypes import c_char_p, c_size_t, c_void_p
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import reference_file
from scipy.special import log_ndtr

from .library import Array, call, create, get, numbers
from .problem import Catalogue, Problem

GEOMETRIC, POISSON, IMPUTATION = 0, 1, 2
BCAT_PRIOR_RATE = 0


def new_model(table: c_void_p, roles: c_void_p, coding: int, options: c_void_p | None) -> c_void_p:
    return create("bcat_model_new", create("bcat_dataset_new", table, roles), coding, options)


def opener(make_model: Callable[[], c_void_p]) -> Callable[[], int]:
    return lambda: get(c_void_p, "target_from_density", create("bcat_model_density", make_model()))


def austin() -> tuple[c_void_p, c_void_p, Any]:
    """Our table and roles, and the same cats as a data frame."""
    path = reference_file("austin_cats.csv")
    cats = pd.read_csv(path, sep=";").rename(columns={"days_to_event": "days"})
    cats["event"] = (cats["out_event"] == "Adoption").astype(int)
    roles = create("bcat_roles_new", "days_to_event", "out_event", "Adoption")
    return create("bcat_table_read_csv", str(path)), roles, cats


def waits_of(censored: Any, parameters: Array) -> Array:
    p, z = parameters[:2], parameters[2:]
    beyond = log_ndtr(-z) / np.log1p(-p)[censored["group"] - 1]
    return np.concatenate([p, censored["days"].to_numpy()[:, None, None] + beyond])


def by_colour(program: str, coding: int) -> Problem:
    """Black cats and others, under the chapter's priors."""
    table, roles, cats = austin()
    call("bcat_roles_set_group", roles, "color", "Black")
    options = create("bcat_model_options_new")
    call("bcat_model_options_set_prior", options, BCAT_PRIOR_RATE, None, 1.0, 10.0)
    cats["group"] = np.where(cats["color"] == "Black", 1, 2)
    totals, censored = cats.groupby("group")[["event", "days"]].sum(), cats[cats["event"] == 0]
    data = {"events": totals["event"].to_numpy(), "exposure": totals["days"].to_numpy()}
    if program.endswith("_rows"):
        data = {"rows": len(cats), **{name: cats[name] for name in ("days", "event", "group")}}
    data |= {"groups": 2, "latents": len(censored)}
    make_model = partial(new_model, table, roles, coding, options)
    problem = Problem(program, data, opener(make_model), built_in=True)
    if coding == IMPUTATION:
        problem.variables_of = partial(waits_of, censored)
    return problem


def collapse(rows: Any, x: Array, level: Array, edges: Array) -> dict[str, Any]:
    """Totals by covariates, level and piece."""
    days, event = rows["days"].to_numpy()[:, None], rows["event"].to_numpy()[:, None]
    patterns, pattern = np.unique(np.column_stack([level, x]), axis=0, return_inverse=True)
    events, exposure = np.zeros((2, len(patterns), len(edges) - 1))
    np.add.at(events, pattern, event * ((edges[:-1] < days) & (days <= edges[1:])))
    np.add.at(exposure, pattern, np.clip(days, edges[:-1], edges[1:]) - edges[:-1])
    pattern, piece = np.nonzero(exposure)
    return {
        "cells": len(piece),
        "x": patterns[pattern, 1:],
        "level": patterns[pattern, 0].astype(int) + 1,
        "piece": piece + 1,
        "events": events[pattern, piece].astype(int),
        "exposure": exposure[pattern, piece].astype(int),
    }


def baseline_prior(pieces: c_void_p, daily: bool) -> dict[str, Any]:
    start, end, events, days = (numbers(pieces, c) for c in ("from", "to", "events", "exposure"))
    middles = np.append((start + end)[:-1] / 2, 1.5 * start[-1])
    return {
        "pieces": len(start),
        "crude_level": np.log((events.sum() + 0.5) / (days.sum() - daily * (events.sum() - 0.5))),
        "piece_weights": (events + 1) / (events + 1).sum(),
        "step_scales": 0.8 * np.sqrt(np.log(middles[1:] / middles[:-1])),
    }


def in_user_units(data: dict[str, Any], centre: Array, scale: Array, parameters: Array) -> Array:
    alpha, beta, tau, z = np.split(parameters, np.cumsum([data["pieces"], data["terms"], 1]))
    beta = beta / scale[:, None, None]
    alpha = alpha - np.tensordot(centre, beta, 1)
    if not data["levels"]:
        return np.concatenate([alpha, beta])
    events = data["level_events"][:, None, None]
    shrinkage = 1 / (1 + events * tau**2)
    y = tau * np.sqrt(shrinkage) * z
    r, mean_y = ((events * values).sum(0) / events.sum() for values in (shrinkage, y))
    slack, loose = 1 / np.sqrt(1 + (tau / 2.5) ** 2 / len(z)), mean_y / np.sqrt(r)
    u = y + (1 - shrinkage) * mean_y / (r + np.sqrt(r)) + (slack - 1) * loose
    return np.concatenate([alpha - slack * loose, beta, tau, u])


def regression(make_model: Callable[[], c_void_p], coding: int, rows: Any) -> Problem:
    """Takes the terms, levels and breaks from our model, and the rest from the rows."""
    model = make_model()
    count = get(c_size_t, "bcat_model_parameters", model)
    names = [get(c_char_p, "bcat_model_name", model, i).decode() for i in range(count)]
    terms = [name[5:-1].partition("=") for name in names if name.startswith("beta[")]
    levels = [name[8:-1] for name in names if name.startswith("u[breed=")]
    x = np.column_stack([rows[name] == value if value else rows[name] for name, _, value in terms])
    centre, scale = x.mean(0), np.where([bool(value) for *_, value in terms], 1, x.std(0))
    level = pd.Index(levels).get_indexer(rows["breed"]) if levels else np.zeros(len(rows), int)
    pieces = create("bcat_model_pieces", model)
    data = {
        "daily": int(coding == GEOMETRIC),
        "terms": len(terms),
        "levels": len(levels),
        "level_events": np.bincount(level, rows["event"])[: len(levels)] + 0.01,
        **baseline_prior(pieces, coding == GEOMETRIC),
        **collapse(rows, (x - centre) / scale, level, np.append(numbers(pieces, "from"), np.inf)),
    }
    variables_of = partial(in_user_units, data, centre, scale)
    return Problem("hazards", data, opener(make_model), variables_of, built_in=True)


def austin_regression(coding: int, pooled: bool = False) -> Problem:
    table, roles, cats = austin()
    for column, value in ("intake_age", None), ("in_event", None), ("color", "Black"):
        call("bcat_roles_add_covariate", roles, column, value)
    if pooled:
        call("bcat_roles_add_pooled", roles, "breed")
    return regression(partial(new_model, table, roles, coding, None), coding, cats)


def simulated_regression(count: int = 100_000, terms: int = 20) -> Problem:
    """Continuous covariates with a correlation of 0.2, and one piece, so that a row is a cell."""
    random = np.random.default_rng(4)
    x = random.normal(size=(count, terms)) + 0.5 * random.normal(size=(count, 1))
    wait = random.geometric(1 / (1 + np.exp(3.5 - x @ random.normal(0, 0.1, terms))))
    limit = random.integers(1, 120, count)
    rows = pd.DataFrame(x).add_prefix("x").assign(days=np.minimum(wait, limit), event=wait <= limit)
    table, roles = create("bcat_table_new", count), create("bcat_roles_new", "days", "event", None)
    for name, column in rows.items():
        call("bcat_table_add_numbers", table, name, np.ascontiguousarray(column, dtype=float))
    for name in rows.columns[:terms]:
        call("bcat_roles_add_covariate", roles, name, None)
    options = create("bcat_model_options_new")
    call("bcat_model_options_set_breaks", options, 0, None)
    return regression(partial(new_model, table, roles, POISSON, options), POISSON, rows)


BESIDE_CMDSTAN: Catalogue = {
    "geometric_rows": partial(by_colour, "geometric_rows", GEOMETRIC),
    "poisson_rows": partial(by_colour, "poisson_rows", POISSON),
    "geometric": partial(by_colour, "geometric", GEOMETRIC),
    "poisson": partial(by_colour, "poisson", POISSON),
    "austin_geometric": partial(austin_regression, GEOMETRIC),
}
BESIDE_ALL: Catalogue = {
    "imputation": partial(by_colour, "imputation", IMPUTATION),
    "austin": partial(austin_regression, POISSON),
    "austin_breeds": partial(austin_regression, POISSON, pooled=True),
    "100000_rows": simulated_regression,
}
