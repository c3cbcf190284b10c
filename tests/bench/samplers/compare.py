"""The command line of the sampler benchmarks, and the processes that they start."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from harness import CACHE, HERE

from . import stan_build
from .engines import ENGINES
from .measure import PROBLEMS
from .results import Results


def measure_all(jobs: Iterable[list[str]], cores: int, limit: str) -> None:
    """Runs each job alone on a core, for at most `limit` seconds."""
    free: SimpleQueue[int] = SimpleQueue()
    for core in sorted(os.sched_getaffinity(0))[-cores:]:
        free.put(core)

    def measure(job: list[str]) -> None:
        core = free.get()
        print(*job[1:3], file=sys.stderr)
        command = ["taskset", "-c", str(core), sys.executable, "-m", "samplers.measure", *job]
        subprocess.run(["timeout", limit, *command], cwd=HERE, stdout=subprocess.DEVNULL)
        free.put(core)

    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(measure, jobs))


def compare(description: str, plan: dict[str, list[str]], seeds: int = 5) -> Results:
    """Runs the samplers that `plan` lists for each problem, as the command line narrows it."""
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--problems", nargs="*", choices=plan, default=list(plan), help="none: only report")
    add("--samplers", nargs="+", choices=ENGINES, default=list(ENGINES))
    add("--seeds", type=int, default=seeds, help=f"how many (default {seeds})")
    add("--limit", default="900", help="seconds for a sampler's seeds on a problem (default 900)")
    add("--cores", type=int, default=1, help="samplers to run side by side (default 1)")
    add("--results", type=Path, help="a file of earlier runs, to complete and report with")
    options = parser.parse_args()

    path = (options.results or CACHE / "results.jsonl").resolve()
    if not options.results:
        path.unlink(missing_ok=True)
    earlier, jobs = Results(path), []
    for problem in options.problems:
        if program := PROBLEMS[problem]().program:
            stan_build.build(program)
        for sampler in (name for name in plan[problem] if name in options.samplers):
            missing = range(len(earlier.runs(problem, sampler)) + 1, options.seeds + 1)
            if missing:
                jobs.append([str(path), problem, sampler, *map(str, missing)])
    measure_all(jobs, options.cores, options.limit)
    return Results(path)
