"""Stan's tools read the draws that `survival` writes: stan_peers.py FOLDER STANSUMMARY RSCRIPT."""

import io
import subprocess
import sys
from pathlib import Path

import arviz
import cmdstanpy
import numpy as np
import pandas as pd

folder, stansummary, rscript = sys.argv[1:]
files = [str(Path(folder, f"draws_{chain}.csv")) for chain in range(1, 5)]
labels = pd.read_csv(Path(folder, "labels.csv")).set_index("stan_name")
ours = pd.read_csv(Path(folder, "summary.csv")).set_index("variable").loc[labels["variable"]]


def check(reader: str, summary: pd.DataFrame, *columns: str) -> None:
    """A reader's mean and R-hat of each variable are those of summary.csv."""
    theirs = summary.loc[labels.index, list(columns)]
    np.testing.assert_allclose(theirs, ours[["mean", "rhat"][: len(columns)]], rtol=1e-3)
    print(f"{reader} reads {len(theirs)} variables")


def table_from(*command: str) -> pd.DataFrame:
    text = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    return pd.read_csv(io.StringIO(text), comment="#", index_col=0)


if cmdstanpy.__version__.startswith("1."):
    fit = cmdstanpy.from_csv(files)
else:
    fit = cmdstanpy.from_output_files([*files, *sorted(Path(folder).glob("draws_*_config.json"))])
check(f"cmdstanpy {cmdstanpy.__version__}", fit.draws_pd().mean().to_frame("mean"), "mean")

# ArviZ counts from 0.
summary = arviz.summary(arviz.from_cmdstanpy(fit), round_to="none")
parts = summary.index.str.extract(r"(\w+)(?:\[(\d+)\])?").itertuples(index=False)
summary.index = pd.Index(name if pd.isna(i) else f"{name}[{int(i) + 1}]" for name, i in parts)
check(f"ArviZ {arviz.__version__}", summary, "mean", "r_hat")

table = Path(folder, "stansummary.csv")
table.unlink(missing_ok=True)
arguments = [stansummary, "--sig_figs=8", f"--csv_filename={table}", *files]
subprocess.run(arguments, stdout=subprocess.DEVNULL, check=True, timeout=60)
check("stansummary", pd.read_csv(table, comment="#", index_col=0), "Mean", "R_hat")

script = """chains <- lapply(commandArgs(TRUE), read.csv, comment.char = "#")
    draws <- posterior::as_draws_array(posterior::as_draws_list(chains))
    names <- posterior::variables(draws)
    ends <- ifelse(grepl("[.]", names), "]", "")
    posterior::variables(draws) <- paste0(sub("[.]", "[", names), ends)
    write.csv(posterior::summarise_draws(draws, "mean", "rhat"), row.names = FALSE)"""
check("R's posterior", table_from(rscript, "-e", script.replace("\n", ";"), *files), "mean", "rhat")
