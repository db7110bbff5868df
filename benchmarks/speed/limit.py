"""The main report at the limit of 5,000 tumours, from files, with its defaults and on every core.

The cohort is simulated. It has 20,000 genes, survival, and eight subtypes for the tree to find.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.metrics import adjusted_rand_score

from benchmarks.released import TODAY, time_command
from benchmarks.speed.growth import staged

N_SAMPLES = 5_000
N_GENES = 20_000
SHARES = [0.3, 0.2, 0.15, 0.12, 0.1, 0.07, 0.04, 0.02]
N_MARKERS = 300
MOST_SECONDS = 600
MOST_MEGABYTES = 8e9 / 2**20


def write_cohort(folder):
    """Returns each tumour's true subtype."""
    cohort = staged(N_SAMPLES, N_GENES, 1).cohort
    generator = np.random.default_rng(0)
    values = cohort.expression.to_numpy().copy()
    subtypes = generator.choice(len(SHARES), N_SAMPLES, p=SHARES)
    for subtype in range(len(SHARES)):
        markers = generator.choice(N_GENES, N_MARKERS, replace=False)
        values[np.ix_(subtypes == subtype, markers)] += generator.normal(0, 3, N_MARKERS)
    columns = dict(zip(cohort.expression.index, values.round(3), strict=True))
    csv.write_csv(pa.table({"gene": cohort.features["symbol"].tolist()} | columns), folder / "expression.csv")
    cohort.clinical.to_csv(folder / "clinical.csv")
    return pd.Series(subtypes, cohort.expression.index)


def run():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        truth = write_cohort(folder)
        files = ["--expression", folder / "expression.csv", "--clinical", folder / "clinical.csv"]
        known = ["--label", "stage", "--time", "time_months", "--event", "event"]
        used = time_command(["report", *files, *known, "--out", folder / "out"], TODAY)
        found = pd.read_csv(folder / "out" / "tables" / "subtypes.tsv", sep="\t", index_col=0)["subtype"]
    yield {
        "job": f"report, {N_SAMPLES:,} x {N_GENES:,}",
        "seconds": round(used.wall_seconds),
        "CPU (s)": round(used.cpu_seconds),
        "peak (MB)": round(used.megabytes),
        "10 minutes, 8 GB": "met"
        if used.wall_seconds <= MOST_SECONDS and used.megabytes <= MOST_MEGABYTES
        else "missed",
        "subtypes": found.nunique(),
        "index with the truth": adjusted_rand_score(truth, found[truth.index].astype(str)),
    }
