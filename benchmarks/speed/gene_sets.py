"""The full enumeration against one average-linkage tree, on simulated arrays with a real cohort's co-expression."""

import hashlib
import json
import os
import platform
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd

import cancerhet as ch
from benchmarks.peers import ONE_THREAD, MemoryWatch, Timing, compare, python_peer

TREE = """
import fastcluster
def job():
    z = (x - x.mean(axis=0)).T.astype(np.float32)
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    p, at = len(z), 0
    distances = np.empty(p * (p - 1) // 2)
    for start in range(0, p, 512):
        for k, row in enumerate(1 - z[start : start + 512] @ z[start:].T):
            distances[at : at + len(row) - k - 1] = row[k + 1 :]
            at += len(row) - k - 1
    return len(fastcluster.linkage(distances, "average", preserve_input=False))
"""


def simulated(n, p):
    """Each feature takes a random Duke gene's loadings on 60 principal components, and noise for the rest."""
    generator, real = np.random.default_rng(0), ch.datasets.load("breast_duke").expression
    _, roots, axes = np.linalg.svd(((real - real.mean()) / real.std(ddof=0)).fillna(0), full_matrices=False)
    genes = generator.integers(real.shape[1], size=p)
    loadings = (roots[:60, None] * axes[:60] / np.sqrt(len(real)))[:, genes]
    values = generator.normal(size=(n, 60)) @ loadings
    values += generator.normal(size=(n, p)) * np.sqrt(1 - (loadings**2).sum(axis=0))
    frame = pd.DataFrame(values).add_prefix("probe")
    return ch.Cohort(frame, features=pd.DataFrame({"symbol": real.columns[genes]}, frame.columns), simulated=True)


def measure(n, p):
    ch.enumerate_gene_sets(simulated(80, 2000))
    cohort, start = simulated(n, p), time.process_time()
    with MemoryWatch() as memory:
        cores = ch.enumerate_gene_sets(cohort).cores
    seconds = time.process_time() - start
    digest = hashlib.sha256(repr(cores).encode()).hexdigest()[:8]
    return seconds, memory.peak / 2**20, f"{len(cores)} sets, checksum {digest}"


def ours(n, p, processor=None):
    """Runs in a process of its own, so the memory is that process's whole peak, with the interpreter and the data."""
    with tempfile.TemporaryDirectory() as cache:
        older = {
            "NUMBA_CPU_NAME": processor,
            "NUMBA_CPU_FEATURES": "",
            "NUMBA_CACHE_DIR": cache,
            "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        }
        command = [sys.executable, "-m", __name__, str(n), str(p)]
        output = subprocess.check_output(command, env=os.environ | ONE_THREAD | (older if processor else {}))
    return Timing(*json.loads(output))


def run():
    def row(job, timing, peer, target):
        return compare(job, timing, "BLAS + fastcluster", peer, target=target, agreement=lambda answer, _: answer)

    tree = python_peer(["fastcluster"], TREE, x=simulated(251, 22_283).expression.to_numpy())
    yield row("Gene sets, 22,283 x 251, full grid", ours(251, 22_283), tree, 2)
    if platform.machine() == "x86_64":
        yield row("The same, compiled for AVX2", ours(251, 22_283, "haswell"), tree, None)
        yield row("The same, compiled for any x86-64", ours(251, 22_283, "generic"), tree, None)
    tree = python_peer(["fastcluster"], TREE, x=simulated(1000, 20_000).expression.to_numpy())
    yield row("Gene sets, 20,000 x 1,000, full grid", ours(1000, 20_000), tree, None)


if __name__ == "__main__":
    print(json.dumps(measure(*map(int, sys.argv[1:]))))
