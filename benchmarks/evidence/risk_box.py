"""Survival-supervised bump hunting: recovery of a planted box, size under shuffled outcomes, and NKI295."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import cancerhet as ch
from benchmarks.studies import holds_size, rate, real_cohort, shared_folder
from cancerhet.bumps.survival import hunt_risk


def planted(generator, ratio, n=300, p=500):
    genes = pd.DataFrame(generator.normal(size=(n, p))).add_prefix("g").rename(index="s{}".format)
    truth = (genes["g0"] > 0) & (genes["g1"] < 0)
    death, censoring = generator.exponential(np.where(truth, 60 / ratio, 60)), generator.uniform(30, 120, size=n)
    clinical = pd.DataFrame({"time": np.minimum(death, censoring), "event": 1 * (death < censoring)}, genes.index)
    return ch.Cohort(genes, clinical, time="time", event="event", simulated=True), truth


def run():
    generator = np.random.default_rng(1000)
    for ratio in (3, 6, 10):
        cases = [planted(generator, ratio) for _ in range(40)]
        boxes = [(hunt_risk(cohort, permutations=19, rng=generator), truth) for cohort, truth in cases]
        agreement = [adjusted_rand_score(truth, box.members) for box, truth in boxes]
        yield {
            "planted hazard ratio": ratio,
            "rejected": rate([box.p_value <= 0.05 for box, _ in boxes]),
            "mean adjusted Rand": np.mean(agreement),
            "median": np.median(agreement),
        }
    nki = shared_folder() and real_cohort("breast_nki295", time="dmfs_months", event="dmfs_event")
    cohort, rejected = (nki or ch.datasets.load("breast_duke")).subset(), []
    for _ in range(200):
        cohort.expression = cohort.expression.sample(frac=1, random_state=generator).set_axis(cohort.clinical.index)
        rejected.append(hunt_risk(cohort, permutations=19, rng=generator).p_value <= 0.05)
    yield {"outcomes shuffled in": cohort.name, "rejected": rate(rejected), "at most 5%": holds_size(rejected)}
    if nki:
        box = hunt_risk(nki, rng=0)
        chosen = box.profile.loc[box.share].add_prefix("held-out ").to_dict()
        yield {"cohort": nki.name, **chosen, "p": box.p_value, "genes in the rule": len(box.weights)}
