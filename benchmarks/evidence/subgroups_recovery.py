"""Recovery of planted subgroups by the main job, beside k-means, a Gaussian mixture and UnPaSt."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

import cancerhet as ch
from benchmarks.unpast import unpast
from cancerhet.data.simulate import agreement, recovery

SEEDS = range(100, 120)
SCENARIOS = {
    "staged, 2 SD, all stages": lambda seed: ch.simulate.staged(rng=seed),
    "staged, 2 SD, METS only": lambda seed: ch.simulate.staged(within="METS", rng=seed),
    "overlapping, 50 markers, 4 SD": lambda seed: ch.simulate.overlapping(rng=seed),
    "overlapping, 20 markers, 2 SD": lambda seed: ch.simulate.overlapping(shift=2, n_markers=20, rng=seed),
}


def clusters(cohort, make):
    """Every cluster for k = 2 to 6. The truth then picks the best, which favours these methods."""
    x = PCA(20, random_state=0).fit_transform(cohort.expression)
    return pd.concat([pd.get_dummies(make(k).fit_predict(x)) for k in range(2, 7)], axis=1).set_axis(
        cohort.clinical.index
    )


def one_run(name, simulation):
    cohort, truth = simulation.cohort, simulation.truth
    label = "stage" if "staged" in name else None
    if "METS only" in name:
        truth = truth[cohort.clinical["stage"] == "METS"]
    found, peer = ch.find_subgroups(cohort, label=label, rng=0), unpast(cohort)
    discrete = found.members.loc[:, found.table["verdict"] == "discrete"]
    return {
        "find_subgroups": recovery(truth, found.members),
        "all discrete": (agreement(truth, discrete).max(axis=1) >= 0.8).all(),
        "hunt_bumps": recovery(truth, ch.hunt_bumps(cohort, label=label, rng=0).members),
        "k-means": recovery(truth, clusters(cohort, lambda k: KMeans(k, n_init=10, random_state=0))),
        "Gaussian mixture": recovery(
            truth, clusters(cohort, lambda k: GaussianMixture(k, covariance_type="diag", n_init=3, random_state=0))
        ),
        "UnPaSt": np.nan if peer is None else recovery(truth, peer.answer),
    }


def run():
    for name, make in SCENARIOS.items():
        means = pd.DataFrame([one_run(name, make(seed)) for seed in SEEDS]).mean()
        yield {"simulated scenario": name} | {key: "missing" if np.isnan(x) else f"{x:.3f}" for key, x in means.items()}
