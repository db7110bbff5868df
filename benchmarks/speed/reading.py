"""`read_cohort`, with all its checks, beside a bare `pandas.read_csv` of the same text matrix."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import cancerhet as ch
from benchmarks.peers import compare, timed


def write_matrix(path, features, samples):
    rng = np.random.default_rng(0)
    rows = ["\t".join(map("{:.3f}".format, rng.normal(8, 2, samples))) for _ in range(200)]
    with path.open("w") as file:
        print("probe", *(f"S{at}" for at in range(samples)), sep="\t", file=file)
        file.writelines(f"{at}_at\t{rows[at % 200]}\n" for at in range(features))


def ours(path):
    with suppress(ch.InputError):
        return ch.read_cohort(path).expression.to_numpy().sum()


def bare(path):
    return pd.read_csv(path, sep="\t", index_col=0).to_numpy().sum()


def agreement(ours, theirs):
    return "refused" if ours is None else "equal" if np.isclose(ours, theirs) else "different"


def run():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "expression.tsv"
        for features, samples in [(22_283, 300), (22_283, 3_000), (450_000, 100)]:
            write_matrix(path, features, samples)
            timings = [timed(partial(read, path), repeats=1) for read in (ours, bare)]
            job = f"Read {features:,} x {samples:,}"
            yield compare(job, timings[0], "pandas.read_csv", timings[1], target=None, agreement=agreement)
