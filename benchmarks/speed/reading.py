"""`read_cohort`, with all its checks, beside a bare `pandas.read_csv` of the same text matrix.

Each runs in a new process, on one thread, after reading a small file.
"""

import gzip
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.peers import compare
from benchmarks.released import TODAY, time_snippet


def write_matrix(path, features, samples, turned=False):
    probes = [f"{at}_at" for at in range(features)]
    ids = [f"S{at}" for at in range(samples)]
    corner, down, across = ("sample_id", ids, probes) if turned else ("probe", probes, ids)
    rng = np.random.default_rng(0)
    rows = ["\t".join(map("{:.3f}".format, rng.normal(8, 2, len(across)))) for _ in range(200)]
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w") as file:
        print(corner, *across, sep="\t", file=file)
        file.writelines(f"{name}\t{rows[at % 200]}\n" for at, name in enumerate(down))


OURS = "import cancerhet as ch\ndef read(path): return ch.read_cohort(path).expression"
BARE = "import pandas as pd\ndef read(path): return pd.read_csv(path, sep='\\t', index_col=0)"
JOB = """
read({small!r})
def job():
    return float(read({large!r}).iloc[::7, ::7].to_numpy().sum())
"""
SHAPES = [(22_283, 300, ""), (22_283, 300, ", gzipped"), (22_283, 300, ", samples in rows"), (22_283, 3_000, "")]
REPEATS = 5  # the first reads of a process pay for fresh pages of memory, by up to half of the time


def agreement(ours, theirs):
    if np.isclose(ours, theirs, rtol=1e-12):
        return "equal"
    return "different"


def run():
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, "small.tsv")
        write_matrix(small, 500, 30)
        for features, samples, form in SHAPES:
            path = Path(folder, "expression.tsv")
            if "gzipped" in form:
                path = path.with_suffix(".tsv.gz")
            write_matrix(path, features, samples, turned="rows" in form)
            job = JOB.format(small=str(small), large=str(path))
            ours, bare = (time_snippet(reader + job, TODAY, repeats=REPEATS) for reader in (OURS, BARE))
            name = f"Read {features:,} x {samples:,}{form}"
            yield compare(name, ours, "pandas.read_csv", bare, target=2, agreement=agreement)
