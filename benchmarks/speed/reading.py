"""`read_cohort`, with all its checks, beside a bare `pandas.read_csv` of the same text matrix."""

import gzip
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import cancerhet as ch
from benchmarks.peers import compare, timed


def write_matrix(path, features, samples, turned=False):
    probes, ids = [f"{at}_at" for at in range(features)], [f"S{at}" for at in range(samples)]
    corner, down, across = ("sample_id", ids, probes) if turned else ("probe", probes, ids)
    rng = np.random.default_rng(0)
    rows = ["\t".join(map("{:.3f}".format, rng.normal(8, 2, len(across)))) for _ in range(200)]
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w") as file:
        print(corner, *across, sep="\t", file=file)
        file.writelines(f"{name}\t{rows[at % 200]}\n" for at, name in enumerate(down))


def ours(path):
    with suppress(ch.InputError):
        return ch.read_cohort(path).expression.to_numpy().sum()


def bare(path):
    return pd.read_csv(path, sep="\t", index_col=0).to_numpy().sum()


def agreement(ours, theirs):
    return "refused" if ours is None else "equal" if np.isclose(ours, theirs) else "different"


def run():
    with tempfile.TemporaryDirectory() as folder:
        shapes = [(22_283, 300, ""), (22_283, 300, ", gzipped"), (22_283, 300, ", samples in rows")]
        for features, samples, form in [*shapes, (22_283, 3_000, ""), (450_000, 100, "")]:
            path = Path(folder) / ("expression.tsv.gz" if "gzipped" in form else "expression.tsv")
            write_matrix(path, features, samples, turned="rows" in form)
            timings = [timed(partial(read, path), repeats=1) for read in (ours, bare)]
            job = f"Read {features:,} x {samples:,}{form}"
            yield compare(job, timings[0], "pandas.read_csv", timings[1], target=None, agreement=agreement)
