"""How often the main job calls a subgroup discrete, or genes a gradient, where there is none."""

import numpy as np
import pandas as pd
from joblib import parallel_config

import cancerhet as ch
from benchmarks.studies import holds_size, rate, real_cohort, shared_folder
from cancerhet.stats.resampling import resample
from cancerhet.subgroups.candidates import find_candidates
from cancerhet.subgroups.verdicts import judge

RUNS = 200


def verdicts(cohort, label, generator):
    """The verdicts of find_subgroups, without the follow-up that cannot change them."""
    rows = judge(cohort.expression.to_numpy(), find_candidates(cohort, label=label), rng=generator)
    return {row.verdict for row in rows}


def simulated(kind):
    return lambda g: ch.simulate.no_subgroup(kind, n_samples=int(g.choice([30, 100, 250])), n_genes=800, rng=g).cohort


def twins_of(cohort):
    return lambda g: ch.simulate.twin(cohort.subset(features=g.choice(cohort.features.index, 1500, False)), rng=g)


def shuffled(cohort):
    def make(g):
        part = cohort.subset(features=g.choice(cohort.features.index, 800, False))
        part.expression = part.expression.apply(g.permutation)
        return part

    return make


def dense_factors(g):
    loadings = np.vstack([np.full(800, 0.8), g.normal(0, 0.7, (3, 800))])
    return ch.Cohort(pd.DataFrame(g.normal(size=(100, 800)) + g.exponential(size=(100, 4)) @ loadings), scale="log")


def scenarios():
    for kind in ("normal", "skewed", "flat", "heavy-tailed", "rounded", "floored"):
        yield f"simulated, {kind}", simulated(kind), None, "discrete"
    yield "simulated, skewed factors on every gene", dense_factors, None, "discrete"
    yield "simulated, staged", lambda g: ch.simulate.staged(shift=0, rng=g).cohort, "stage", "discrete"
    yield "simulated, independent genes", simulated("independent"), None, "gradient"
    if shared_folder():
        yield "Gaussian twins of breast_nki295", twins_of(real_cohort("breast_nki295")), None, "discrete"
        yield "submap_dlbcl_d (floored), genes shuffled", shuffled(real_cohort("submap_dlbcl_d")), None, "gradient"


def run():
    with parallel_config(backend="loky", n_jobs=-1):
        for name, make, label, false in scenarios():
            found = resample(lambda g, make=make, label=label: verdicts(make(g), label, g), RUNS, rng=2027)
            wrong = np.array([bool({false, "discrete"} & seen) for seen in found])
            counted = "discrete" if false == "discrete" else "gradient or discrete"
            yield {"cohort": name, "any row is": counted, "rate": rate(wrong), "at most 5%": holds_size(wrong)}
