"""Populations whose true predictive comparison can be simulated, by drawing u twice for one v.

The matching was tuned on TUNING alone. HELD_OUT was fixed beforehand, and is only ever reported.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy import abs, cos, exp, log, maximum, sin, sqrt, tanh
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
OfV = Callable[[Array], Any]
DrawV = Callable[[Generator, int], Array]
Predictor = Callable[[Array, Array], Any]


@dataclass(frozen=True)
class Case:
    """v has a row for each column. Text is held as level numbers."""

    draw_v: DrawV
    draw_u: Callable[[Generator, Array], Any]
    f: Predictor
    text_v: tuple[int, ...] = ()
    text_u: bool = False
    independent: bool = False


def logistic(x: Any) -> Any:
    return 0.5 + 0.5 * tanh(x / 2)


def m(v: Array) -> Any:
    """The sum of the columns, scaled to the variance of one."""
    return v.sum(axis=0) / sqrt(len(v))


def effect(levels: Array, phase: float = 0) -> Any:
    """An arbitrary number for each level, of variance about 1."""
    return sqrt(2) * sin(2.4 * levels * (levels + 1) + 2 * levels + phase)


def normal(p: int) -> DrawV:
    return lambda rng, n: rng.standard_normal((p, n))


def mapped(draw: DrawV, function: OfV) -> DrawV:
    return lambda rng, n: function(draw(rng, n))


def chain(p: int, rho: float) -> DrawV:
    """Each column is correlated with the one before it."""
    factor = np.linalg.cholesky(rho ** abs(np.subtract.outer(np.arange(p), np.arange(p))))
    return mapped(normal(p), lambda v: factor @ v)


def uniform(p: int) -> DrawV:
    return lambda rng, n: rng.uniform(-sqrt(3), sqrt(3), (p, n))


def student(p: int, df: int) -> DrawV:
    return lambda rng, n: rng.standard_t(df, (p, n))


def levels(count: int, p: int = 1, decay: float = 0) -> DrawV:
    """Level k has a chance in proportion to (k + 1) ** -decay."""
    chances = np.arange(1.0, count + 1) ** -decay
    return lambda rng, n: rng.choice(count, (p, n), p=chances / chances.sum()).astype(float)


def beside(*draws: DrawV) -> DrawV:
    return lambda rng, n: np.vstack([draw(rng, n) for draw in draws])


def with_outliers(draw: DrawV) -> DrawV:
    """One cell in 500 holds a code for a missing value."""

    def spoilt(rng: Generator, n: int) -> Array:
        v = draw(rng, n)
        return np.where(rng.random(v.shape) < 0.002, 9999, v)

    return spoilt


NOISES: dict[str, Callable[[Generator, int], Any]] = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "skewed": lambda rng, n: rng.exponential(1, n) - 1,
    "uniform": lambda rng, n: rng.uniform(-sqrt(3), sqrt(3), n),
    "heavy": lambda rng, n: rng.standard_t(4, n) / sqrt(2),
    "bimodal": lambda rng, n: 0.9 * rng.choice([-1, 1], n) + 0.4 * rng.standard_normal(n),
}


def around(
    draw_v: DrawV,
    centre: OfV,
    spread: float | OfV = 0.5,
    *,
    noise: str = "normal",
    f: Predictor | None = None,
    text: tuple[int, ...] = (),
) -> Case:
    """u = centre + spread * noise. Unless given, f rises sharply where u passes its centre."""
    sd = spread if callable(spread) else lambda _: spread
    return Case(
        draw_v,
        lambda rng, v: centre(v) + sd(v) * NOISES[noise](rng, v.shape[1]),
        f or (lambda u, v: logistic(2 * (u - centre(v)) / sd(v))),
        text,
    )


def through(case: Case, function: OfV, f: Predictor) -> Case:
    """The case with its u transformed."""
    return replace(case, draw_u=lambda rng, v: function(case.draw_u(rng, v)), f=f)


def apart(draw_v: DrawV, f: Predictor, noise: str = "normal", text: tuple[int, ...] = ()) -> Case:
    return replace(around(draw_v, lambda _: 0, 1, noise=noise, f=f, text=text), independent=True)


def binary(draw_v: DrawV, logit: OfV, gain: OfV, text: tuple[int, ...] = ()) -> Case:
    return Case(
        draw_v,
        lambda rng, v: 1.0 * (rng.random(v.shape[1]) < logistic(logit(v))),
        lambda u, v: u * gain(v),
        text,
    )


def choice(draw_v: DrawV, utilities: OfV, f: Predictor, text: tuple[int, ...] = ()) -> Case:
    """A text u, by a multinomial logit."""

    def draw_u(rng: Generator, v: Array) -> Any:
        utility = np.array(utilities(v))
        return 1.0 * (utility + rng.gumbel(size=utility.shape)).argmax(axis=0)

    return Case(draw_v, draw_u, f, text, text_u=True)


def count(draw_v: DrawV, log_mean: OfV, f: Predictor) -> Case:
    return Case(draw_v, lambda rng, v: 1.0 * rng.poisson(exp(log_mean(v))), f)


def network(p: int, units: int, seed: int) -> OfV:
    """A random layer of tanh units."""
    weights = np.random.default_rng(seed).standard_normal((units, p + 1))
    return lambda v: 1.5 * m(tanh(1.5 * weights[:, 1:] @ v / sqrt(p) + weights[:, :1] / 2))


TUNING = {
    "sum of 1": around(normal(1), m, 0.25),
    "sum of 3": around(normal(3), m),
    "sum of 8": around(normal(8), m),
    "sum of 29": around(normal(29), m),
    "sum of 11, tight": around(normal(11), m, 0.1),
    "sum of 12 correlated": around(chain(12, 0.8), lambda v: m(v) / 2),
    "one of 29": around(normal(29), lambda v: v[0]),
    "square": around(normal(6), lambda v: v[0] ** 2),
    "product": around(normal(6), lambda v: v[0] * v[1]),
    "square and line, of 20": around(normal(20), lambda v: v[7] ** 2 + v[15]),
    "sine and line": around(normal(6), lambda v: sin(2 * v[0]) + v[1]),
    "two kinks": around(normal(10), lambda v: abs(v[0]) + abs(v[1])),
    "square of a sum of 6": around(normal(6), lambda v: m(v) ** 2),
    "greater of two": around(normal(8), lambda v: maximum(v[0], v[1]), 0.3),
    "network of 6": around(normal(6), network(6, 4, 1)),
    "step in three": around(normal(6), lambda v: 3.0 * (v[:3] > 0).all(axis=0)),
    "ripples, of 2": around(normal(2), lambda v: sin(8 * v[0])),
    "ripples, of 6": around(normal(6), lambda v: sin(6 * v[0])),
    "wave across two": around(normal(3), lambda v: sin(2 * v[0] + 2 * v[1]), 0.3),
    "log-normal u": through(around(normal(6), m), exp, lambda u, v: tanh(u / exp(m(v)))),
    "skewed noise": around(normal(8), m, noise="skewed"),
    "bimodal noise": around(uniform(5), m, noise="bimodal"),
    "logs of log-normal v": around(mapped(normal(6), exp), lambda v: m(log(v))),
    "sum of log-normal v": around(mapped(normal(6), exp), lambda v: m(v) / 2),
    "heavy-tailed v": around(student(8, 3), lambda v: m(v) / 2, noise="heavy"),
    "outliers in v": around(with_outliers(normal(5)), lambda v: m(np.where(v > 99, 0, v))),
    "spread": around(
        normal(6), lambda _: 0, lambda v: exp(0.6 * v[0]), f=lambda u, v: u * exp(0.6 * v[0])
    ),
    "spread in a sum of 10": around(normal(10), lambda _: 0, lambda v: exp(0.5 * m(v))),
    "centre and spread": around(normal(8), lambda v: v[0] + v[1], lambda v: 0.2 + abs(v[2]) / 2),
    "skew alone": Case(
        normal(4),
        lambda rng, v: np.sign(v[0]) * NOISES["skewed"](rng, v.shape[1]),
        lambda u, v: np.sign(v[0]) * logistic(4 * u * np.sign(v[0]) - 6),
    ),
    "count": count(normal(6), lambda v: 1 + m(v) / 2, lambda u, v: tanh(u - exp(1 + m(v) / 2))),
    "often zero": through(
        around(normal(6), m, 0.7), lambda u: maximum(u, 0), lambda u, v: logistic(3 * (u - m(v)))
    ),
    "binary": binary(normal(4), lambda v: 2 * m(v), lambda v: m(v) ** 2),
    "binary, of 20": binary(normal(20), lambda v: 2 * v[0] - v[1], lambda v: 1 + v[0] ** 2),
    "binary, curved": binary(normal(6), lambda v: 2 * v[0] * v[1], lambda v: 1 + abs(v[0] * v[1])),
    "three levels": choice(
        normal(6), lambda v: [2 * v[0], 2 * v[1], 0 * v[0]], lambda u, v: u * (1 + v[0] ** 2)
    ),
    "six ordered levels": choice(
        normal(8), lambda v: [2 * k * m(v) - k * k / 2 for k in range(-3, 3)], lambda u, v: u + v[0]
    ),
    "8 levels in v": around(beside(levels(8), normal(5)), lambda v: effect(v[0]) + v[1], text=(0,)),
    "100 levels in v": around(
        beside(levels(100, decay=1), normal(4)), lambda v: effect(v[0]) + v[1] / 2, text=(0,)
    ),
    "slope by level": around(
        beside(levels(4), normal(5)), lambda v: effect(v[0], 1) * v[1], text=(0,)
    ),
    "two texts interact": around(
        beside(levels(4, 3), normal(3)), lambda v: effect(4 * v[0] + v[1]), text=(0, 1, 2)
    ),
    "twelve binary v": around(mapped(levels(2, 12), lambda v: 2 * v - 1), m),
    "faint line, of 6": around(normal(6), lambda v: v[0] / 8, 1),
    "faint sum of 25": around(normal(25), lambda v: m(v) / 5, 1, f=lambda u, v: u * u * m(v) + u),
    "sine of a sum of 12": around(normal(12), lambda v: sin(1.5 * m(v))),
    "line and square of sums": around(normal(16), lambda v: m(v[:10]) + m(v[6:]) ** 2 / 2),
    "independent, of 3": apart(normal(3), lambda u, v: logistic(u + m(v))),
    "independent, of 20": apart(normal(20), lambda u, v: logistic(2 * u + v[0])),
    "independent, slope in v": apart(normal(6), lambda u, v: u * exp(v[0] / 2), "skewed"),
}

HELD_OUT = {
    "sum of 2": around(uniform(2), m, 0.3),
    "sum of 12, threshold": around(normal(12), m, 0.3, f=lambda u, v: 1.0 * (u > m(v))),
    "fading sum of 25": around(normal(25), lambda v: 0.8 ** np.arange(25) @ v),
    "differences of 20 correlated": around(chain(20, 0.9), lambda v: v[3] - v[9] + v[16]),
    "three of 29, bump": around(
        normal(29), lambda v: m(v[5:8]), f=lambda u, v: exp(-((u - m(v[5:8]) - 0.7) ** 2))
    ),
    "weak sum of 15": around(normal(15), lambda v: 0.3 * m(v), 1),
    "cube": around(normal(5), lambda v: v[0] ** 3 / 3),
    "exponential and square": around(normal(12), lambda v: exp(v[2] / 2) - v[4] ** 2 / 2),
    "two products, of 15": around(normal(15), lambda v: v[0] * v[1] + v[2] * v[9]),
    "product of three": around(normal(6), lambda v: v[0] * v[1] * v[2]),
    "Friedman's first": around(
        lambda rng, n: rng.random((10, n)),
        lambda v: 10 * sin(np.pi * v[0] * v[1]) + 20 * (v[2] - 0.5) ** 2 + 10 * v[3] + 5 * v[4],
        1,
    ),
    "radius of three": around(normal(9), lambda v: sqrt((v[:3] ** 2).sum(axis=0)), 0.3),
    "saturating sum of 10": around(normal(10), lambda v: 2 * tanh(2 * m(v))),
    "kink in a sum of 4": around(normal(10), lambda v: abs(m(v[:4])), 0.3),
    "ratio": around(uniform(7), lambda v: v[0] / (2.5 + v[1]), 0.3),
    "network of 10": around(normal(10), network(10, 6, 2)),
    "two steps": around(normal(12), lambda v: 2.0 * (v[0] > 0.5) - 1.5 * (v[1] > -0.3)),
    "checkerboard": around(normal(5), lambda v: np.sign(v[0] * v[1])),
    "season": around(uniform(4), lambda v: cos(7 * v[0]) + v[0] / 2),
    "log-normal u, curved": through(
        around(normal(8), lambda v: v[0] / 2 + abs(v[1]) / 2, 0.4),
        exp,
        lambda u, v: logistic(5 * (log(u) - v[0] / 2 - abs(v[1]) / 2)),
    ),
    "gamma u": Case(
        normal(10),
        lambda rng, v: rng.gamma(3, exp(m(v) / 2) / 3),
        lambda u, v: log(u) + v[0],
    ),
    "share": through(around(normal(7), lambda v: 1.5 * m(v)), logistic, lambda u, v: u * u),
    "heavy noise": around(chain(10, 0.5), lambda v: v[0] + v[5], noise="heavy"),
    "incomes": around(
        mapped(chain(8, 0.4), lambda v: exp(1.2 * v)), lambda v: log(v[0] + v[1]), 0.3
    ),
    "rounded": through(
        around(mapped(normal(8), lambda v: np.round(2 * v)), m, 1),
        np.round,
        lambda u, v: logistic(2 * (u - m(v))),
    ),
    "spread by a step": around(normal(10), lambda v: v[1], lambda v: np.where(v[0] > 0, 1, 0.25)),
    "spread with centre": around(normal(12), m, lambda v: 0.5 * exp(0.4 * m(v)), noise="uniform"),
    "spread in a square": around(normal(5), lambda _: 0, lambda v: sqrt(0.2 + v[0] ** 2)),
    "spread by level": around(
        beside(levels(5), normal(6)), lambda v: v[1], lambda v: exp(effect(v[0]) / 2), text=(0,)
    ),
    "small count": count(normal(10), lambda v: 0.7 * v[0] - 0.5, lambda u, v: sqrt(u + 1) + v[1]),
    "binary, of 12": binary(normal(12), lambda v: 3 * m(v), lambda v: exp(-abs(m(v)))),
    "binary, one in ten": binary(normal(8), lambda v: 1.5 * v[0] - 3, lambda v: logistic(v[0])),
    "binary by level": binary(
        beside(levels(6), normal(4)),
        lambda v: 2 * effect(v[0]) + v[1],
        lambda v: 1 + effect(v[0]) ** 2,
        text=(0,),
    ),
    "four levels": choice(
        normal(10),
        lambda v: [2 * v[0], -2 * v[0], 2 * v[1], v[2] ** 2],
        lambda u, v: effect(u) * exp(v[0] / 3),
    ),
    "twelve levels": choice(
        normal(5),
        lambda v: [2 * (cos(k * np.pi / 6) * v[0] + sin(k * np.pi / 6) * v[1]) for k in range(12)],
        lambda u, v: cos(u * np.pi / 6) * (2 + tanh(v[1])),
    ),
    "levels follow levels": choice(
        beside(levels(5), normal(5)),
        lambda v: [3.0 * (v[0] == k) + k * v[1] / 3 for k in range(5)],
        lambda u, v: logistic(2 * (u - v[0])),
        text=(0,),
    ),
    "three texts and numbers": around(
        beside(levels(3), levels(7), levels(20, decay=0.7), normal(6)),
        lambda v: (effect(v[0]) + effect(v[1], 1) + effect(v[2], 2) + v[3]) / 2,
        text=(0, 1, 2),
    ),
    "curve by level": around(
        beside(levels(3), normal(6)),
        lambda v: np.choose(v[0].astype(int), [v[1], -v[1], v[2] ** 2 - 1]),
        text=(0,),
    ),
    "irrelevant texts": around(
        beside(levels(30), levels(10, 2), normal(4)), lambda v: m(v[3:]), text=(0, 1, 2)
    ),
    "discrete v": around(levels(3, 5), lambda v: v[0] * v[1] / 2 - v[2]),
    "independent, of 1": apart(normal(1), lambda u, v: tanh(u) * (2 + v[0])),
    "independent, of 12": apart(normal(12), lambda u, v: sin(u + m(v) / 2), "uniform"),
    "independent, with text": apart(
        beside(levels(10), normal(5)), lambda u, v: logistic(3 * u + effect(v[0])), text=(0,)
    ),
}

# Made to defeat the fit, and used to tune the test that finds that out.
BEYOND_THE_FIT = {
    "fast ripples, of 1": around(uniform(1), lambda v: sin(25 * v[0])),
    "fast ripples, of 2": around(uniform(2), lambda v: sin(18 * v[0])),
    "rings, of 2": around(normal(2), lambda v: sin(8 * np.hypot(v[0], v[1]))),
    "rings, of 10": around(normal(10), lambda v: sin(5 * np.hypot(v[0], v[1])) + v[2]),
    "wave across three": around(normal(3), lambda v: sin(5 * m(v))),
    "signs of four, of 5": around(normal(5), lambda v: np.sign(v[:4].prod(axis=0))),
    "cells of two texts": around(
        beside(levels(15, 2), normal(2)), lambda v: effect(15 * v[0] + v[1]), text=(0, 1)
    ),
    "square of a sum of 20": around(normal(20), lambda v: m(v) ** 2),
    "nearly determined": around(normal(5), m, 0.005),
}


MEASURES = "per_unit_signed", "per_unit_absolute", "impact_signed", "impact_absolute"


def truths(case: Case, rounds: int = 10, size: int = 200_000) -> Array:
    """Of each measure; NaN for the signed ones of text."""
    rng = np.random.default_rng(0)
    sums = np.zeros(3)
    for _ in range(rounds):
        v = case.draw_v(rng, size)
        a, b = case.draw_u(rng, v), case.draw_u(rng, v)
        change = case.f(b, v) - case.f(a, v)
        if case.text_u:
            sums += np.nan, (change**2).sum(), (a != b).sum()
        else:
            sums += (change * np.sign(b - a)).sum(), abs(change).sum(), abs(b - a).sum()
    values = np.hstack([sums[:2] / sums[2], sums[:2] / (rounds * size)])
    return sqrt(values) if case.text_u else values
