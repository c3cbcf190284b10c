"""bayescat alone: whole processes from the file to a summary, and fits on one and two threads."""

# PyPI: numpy scipy pandas

import time
from ctypes import c_void_p
from statistics import median

from harness import BUILD, CACHE, PROGRAMS, figures_of, output_of, print_table, reference_file
from samplers.built_in import BESIDE_ALL, GEOMETRIC, IMPUTATION, POISSON
from samplers.engines import new_nuts
from samplers.library import create, get

REPEATS = 5
SURVIVAL = "survival --time days_to_event --event out_event=Adoption --by color=Black"
DRIVERS = {
    "cats": "cats",
    "survival": SURVIVAL,
    "survival, regression": f"{SURVIVAL} --x intake_age --x in_event",
    "survival, pooled breeds": f"{SURVIVAL} --x intake_age --x in_event --vary breed",
}


def whole_process(coding: int) -> list[float]:
    runs = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        figures = figures_of(PROGRAMS / "fit", reference_file("austin_cats.csv"), coding)
        runs.append((time.perf_counter() - start, figures["cpu"], figures["megabytes"]))
    return [median(column) for column in zip(*runs, strict=True)]


def driver_seconds(command: str) -> float:
    name, *flags = command.split()
    path, times = reference_file("austin_cats.csv"), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        output_of(BUILD / "examples" / name, path, "--out", CACHE / "results", *flags)
        times.append(time.perf_counter() - start)
    return median(times)


def sampling_seconds(density: c_void_p, seed: int, threads: int) -> float:
    nuts, start = new_nuts(density, seed, threads), time.perf_counter()
    get(None, "bcat_draws_free", create("bcat_nuts_run", nuts))
    return time.perf_counter() - start


def scaling(name: str) -> list[float]:
    open_density = BESIDE_ALL[name]().open_density
    assert open_density
    density = c_void_p(open_density())
    pairs = [[sampling_seconds(density, seed, n) for n in (1, 2)] for seed in range(1, 1 + REPEATS)]
    return [*map(median, zip(*pairs, strict=True)), median(one / two for one, two in pairs)]


if __name__ == "__main__":
    codings = {"geometric": GEOMETRIC, "poisson": POISSON, "imputation": IMPUTATION}
    print_table(
        ["model", "wall seconds", "CPU seconds", "peak MB"],
        ([name, *whole_process(coding)] for name, coding in codings.items()),
    )
    print_table(
        ["driver", "wall seconds"], ([name, driver_seconds(line)] for name, line in DRIVERS.items())
    )
    print_table(
        ["problem", "one thread, s", "two threads, s", "gain"],
        ([name, *scaling(name)] for name in BESIDE_ALL),
    )
