"""The inner loop of the copy-number search against the same machines in scikit-learn, and KL against SciPy.

Then the growth of reading and of a default analysis with the number of simulated patients, half of them cases.
"""

import tempfile
import time
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import rel_entr
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

import cancerhet as ch
from benchmarks.peers import MemoryWatch, compare, timed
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


def once(name, job):
    with threadpool_limits(1), MemoryWatch() as memory:
        start = time.process_time()
        job()
        seconds = time.process_time() - start
    return {"job": name, "ours (s)": seconds, "ours (MB)": round(memory.megabytes)}


def growth(patients, folder):
    cohort = simulate_segments({"II": patients // 2, "IV": patients // 2}, rng=0)
    cohort.segments.to_csv(folder / "tumours.seg", sep="\t", index=False)
    cohort.clinical.to_csv(folder / "clinical.csv", index_label="sample_id")
    yield once(
        f"read_segments, {patients:,} patients",
        partial(ch.read_segments, folder / "tumours.seg", folder / "clinical.csv"),
    )
    yield once(f"classify_progression, {patients:,} patients", partial(ch.classify_progression, cohort, rng=0))


def run():
    yield from rows(10, 23)
    yield from rows(250, 250)
    with tempfile.TemporaryDirectory() as folder:
        list(growth(10, Path(folder)))  # imports and compiles
        for patients in (20, 200, 2000):
            yield from growth(patients, Path(folder))
