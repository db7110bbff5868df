"""CPU seconds and peak memory of each public function, at ten times the samples and ten times the features.

All cohorts are simulated. Each function is warmed up on the smallest, then called once at each size on one thread.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import cancerhet as ch
from benchmarks.peers import MemoryWatch
from benchmarks.speed.reading import write_matrix
from cancerhet.data.annotation import coding_genes
from cancerhet.intercohort.itan import itan

SHAPES = [(20, 500), (200, 6000), (2000, 6000), (200, 60_000)]


def staged(n, p, seed):
    symbols = [*coding_genes(), *(f"FEATURE{j}" for j in range(p))][:p]
    return ch.simulate.staged(sizes=[n // 4] * 4, symbols=symbols, rng=seed)


def jobs(n, p):
    simulation, other = staged(n, p, 1), staged(n, p, 2).cohort
    cohort, found = simulation.cohort, []
    symbols = list(cohort.features["symbol"])
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(path := Path(folder) / "expression.tsv", p, n)
        yield "read_cohort", lambda: ch.read_cohort(path)
    yield "simulate.staged", lambda: staged(n, p, 3)
    yield "Cohort", lambda: ch.Cohort(cohort.expression, cohort.clinical)
    yield "find_subgroups", lambda: found.append(ch.find_subgroups(cohort, label="stage", rng=0))
    yield "Rules.predict", lambda: found[0].rules.predict(other)
    yield "judge_subgroups", lambda: ch.judge_subgroups(cohort, simulation.truth["subgroup"], rng=0)
    yield "hunt_bumps", lambda: ch.hunt_bumps(cohort, label="stage", rng=0)
    yield "enumerate_gene_sets", lambda: ch.enumerate_gene_sets(cohort, rng=0)
    yield "enrich", lambda: ch.enrich(symbols[:100], universe=symbols)
    yield "ican", lambda: ch.ican([cohort, other], label="stage", case="METS")
    yield "submap", lambda: ch.submap(cohort, other, label="stage", rng=0)
    yield "itan", lambda: itan([cohort, other], rng=0)


def once(job):
    with MemoryWatch() as memory:
        start = time.process_time()
        job()
        seconds = time.process_time() - start
    return f"{np.format_float_positional(seconds, 2, fractional=False, trim='-')} s, {memory.megabytes:.0f} MB"


def run():
    table = {}
    with threadpool_limits(1):
        for _, job in jobs(*SHAPES[0]):
            job()
        for n, p in SHAPES:
            for name, job in jobs(n, p):
                table.setdefault(name, {"function": name})[f"{n:,} x {p:,}"] = once(job)
    yield from table.values()
