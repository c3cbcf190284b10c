"""Writes the simulated files beside it, which the README and the guides analyse."""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

Row = tuple[object, ...]


def weibull_wait(rng: random.Random, scale: float, shape: float, log_ratio: float) -> float:
    """A wait whose cumulative hazard is (t / scale) ** shape * exp(log_ratio)."""
    return scale * math.pow(rng.expovariate(math.exp(log_ratio)), 1 / shape)


def customer(rng: random.Random) -> tuple[str, int, int]:
    """A plan, an age and the number of calls to support in the first month."""
    return rng.choice(["monthly", "monthly", "annual"]), rng.randint(18, 75), rng.randint(0, 3)


def churn(rng: random.Random) -> Iterator[Row]:
    """Hazard ratios: 0.5 for the annual plan, 0.98 a year of age and 1.3 a call."""
    yield "id", "months", "status", "plan", "age", "calls"
    for index in range(1, 1001):
        plan, age, calls = customer(rng)
        ratio = (0.5 if plan == "annual" else 1) * 0.98 ** (age - 45) * 1.3**calls
        wait, seen = math.ceil(weibull_wait(rng, 30, 0.7, math.log(ratio))), rng.randint(1, 48)
        yield f"c{index}", min(wait, seen), "left" if wait <= seen else "active", plan, age, calls


def customers(rng: random.Random) -> Iterator[Row]:
    """Customers who are still there, to be scored."""
    yield "id", "months", "plan", "age", "calls"
    for index in range(1001, 1006):
        yield (f"c{index}", rng.randint(0, 24), *customer(rng))


def trial(rng: random.Random) -> Iterator[Row]:
    """Hazard ratios: 0.65 for the drug, 1.03 a year of age, and 1.8 for stage III."""
    yield "days", "died", "arm", "age", "stage", "site"
    for _ in range(500):
        arm, stage = rng.choice(["drug", "placebo"]), rng.choice(["II", "II", "III"])
        age, site = round(rng.gauss(62, 9)), rng.choice(["north", "south"])
        ratio = (0.65 if arm == "drug" else 1) * 1.03 ** (age - 62) * (1.8 if stage == "III" else 1)
        wait = math.ceil(weibull_wait(rng, 1100, 1.4 if site == "north" else 1, math.log(ratio)))
        seen = rng.randint(600, 1800)
        yield min(wait, seen), int(wait <= seen), arm, age, stage, site


def life_test(rng: random.Random) -> Iterator[Row]:
    """Weibull lives of shape 2. The scale is 4,000 hours at a load of 2, and goes as 1 / load^3."""
    yield "hours", "failed", "load", "log_load"
    for load in (2, 2.5, 3):
        for _ in range(30):
            life = round(weibull_wait(rng, 4000 * (2 / load) ** 3, 2, 0))
            yield min(life, 3000), int(life <= 3000), load, round(math.log(load), 4)


def write(name: str, rows: Iterable[Row]) -> None:
    lines = (",".join(map(str, row)) + "\n" for row in rows)
    Path(__file__).with_name(f"{name}.csv").write_text("".join(lines))


if __name__ == "__main__":
    for make in (churn, customers, trial, life_test):
        write(make.__name__, make(random.Random(1)))
