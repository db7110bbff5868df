"""The inner loop of the copy-number search against the same machines in scikit-learn, and KL against SciPy."""

from itertools import combinations

import numpy as np
from scipy.special import rel_entr
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.peers import compare, timed
from cancerhet.copynumber.candidates import CANDIDATES, COSTS, make_task
from cancerhet.copynumber.dissimilarities import dissimilarity
from cancerhet.copynumber.nested import FOLDS, deal_folds, inner_aucs, placements
from cancerhet.data.simulate_segments import simulate_segments


def with_scikit_learn(task, is_case, folds):
    """`inner_aucs` with only the scaling and the SVM replaced."""
    total = np.zeros((FOLDS, len(CANDIDATES), len(COSTS)))
    for pair in combinations(range(FOLDS), 2):
        hidden = np.isin(folds, pair)
        train = np.flatnonzero(~hidden)
        balance = compute_sample_weight("balanced", is_case[train])
        for i, candidate in enumerate(CANDIDATES):
            prototypes = task.choose_prototypes(candidate, train, is_case[train])
            features = task.features(candidate, np.arange(task.size), prototypes)
            z = StandardScaler().fit(features[train], sample_weight=balance).transform(features)
            z /= np.sqrt(z.shape[1])
            for j, cost in enumerate(COSTS):
                scores = LinearSVC(C=cost, class_weight="balanced").fit(z[train], is_case[train]).decision_function(z)
                places = placements(scores[hidden, None].astype(np.float32), is_case[hidden], folds[hidden])
                for outer, inner in (pair, pair[::-1]):
                    total[outer, i, j] += places[(is_case & (folds == inner))[hidden]].mean()
    return total / (FOLDS - 1)


def gap(ours, theirs):
    return f"differ by {np.abs(ours - theirs).mean():.1g} on average"


def rows(controls, cases):
    task = make_task(simulate_segments({"II": controls, "IV": cases}, rng=0))
    is_case = np.arange(task.size) >= controls
    folds = deal_folds(is_case, task.patients, np.random.default_rng(0))
    ours, peer = (
        timed(lambda: inner_aucs(task, is_case, folds)),
        timed(lambda: with_scikit_learn(task, is_case, folds), 1),
    )
    yield compare(f"870 SVMs, {task.size} patients", ours, "scikit-learn LinearSVC", peer, target=None, agreement=gap)

    f = 0.95 * task.profiles["segment_counts"] + 0.05 / 21
    ours = timed(lambda: dissimilarity(f, smoothing=0))
    peer = timed(lambda: (one_way := rel_entr(f[:, None], f).sum(axis=2)) + one_way.T)
    yield compare(f"KL of all pairs, {task.size} patients", ours, "SciPy rel_entr", peer, target=None, agreement=gap)


def run():
    yield from rows(10, 23)
    yield from rows(250, 250)
