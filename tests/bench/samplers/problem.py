"""A posterior, in the form that each sampler needs."""

import json
from collections.abc import Callable
from ctypes import CDLL, byref, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import stan_build
from .library import Array, get


def unchanged(parameters: Array) -> Array:
    return parameters


@dataclass
class Problem:
    program: str  # The name of the Stan program and of the NumPyro model, if there are any.
    data: dict[str, Any]  # For both of them.
    # Makes our C density the target and returns it. With none, we sample Stan's.
    open_density: Callable[[], int] | None = None
    # From the peers' parameters to our variables, along the first axis. It is not timed.
    variables_of: Callable[[Array], Array] = unchanged
    # If so, our time includes making the model from its table.
    built_in: bool = False

    def write_data(self, folder: Path) -> Path:
        path = folder / "data.json"
        path.write_text(json.dumps(self.data, default=lambda value: np.asarray(value).tolist()))
        return path

    def open_stan_density(self, folder: Path) -> int:
        stan = CDLL(str(stan_build.OUT / f"{self.program}.so"))
        stan.stan_open.restype = c_void_p
        dimension = c_size_t()
        model = c_void_p(stan.stan_open(bytes(self.write_data(folder)), byref(dimension)))
        callbacks = stan.stan_log_density, stan.stan_constrain
        return int(get(c_void_p, "target_from_callbacks", dimension, *callbacks, model))


Catalogue = dict[str, Callable[[], Problem]]
