"""Consensus clustering against the same loop on scikit-learn, and the time of SubMap."""

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score

import cancerhet as ch
from benchmarks.peers import compare, timed
from benchmarks.studies import real_cohort, shared_folder
from cancerhet.data.simulate_cohorts import subclass_cohorts
from cancerhet.intercohort.consensus import consensus_cluster

KS = range(2, 7)


def by_nmf(values, k):
    model = NMF(k, init="random", tol=1e-2, max_iter=1000, random_state=0)
    return (model.fit_transform(values) * np.linalg.norm(model.components_, axis=1)).argmax(axis=1)


# Each peer is set up to be quick: single precision, one start of k-means, and a loose tolerance for NMF.
PEERS = {"kmeans": lambda values, k: KMeans(k, n_init=1).fit_predict(values), "nmf": by_nmf}


def peer_consensus(values, cluster, k_true):
    n, generator = len(values), np.random.default_rng(0)
    together, drawn = np.zeros((len(KS), n, n)), np.zeros((n, n))
    for _ in range(100):
        rows = generator.permutation(n)[: round(0.8 * n)]
        drawn[np.ix_(rows, rows)] += 1
        for counts, k in zip(together, KS, strict=True):
            labels = cluster(values[rows], k)
            counts[np.ix_(rows, rows)] += labels == labels[:, None]
    tree = AgglomerativeClustering(k_true, metric="precomputed", linkage="average")
    return tree.fit_predict(1 - together[KS.index(k_true)] / drawn)


def consensus_row(algorithm, n, n_genes):
    cohort = subclass_cohorts([n], k=4, n_genes=n_genes, rng=0)["cohort1"]
    values = (cohort.expression - cohort.expression.min()).to_numpy()
    truth = cohort.column("subclass")
    return compare(
        f"consensus {algorithm}, {n} x {n_genes}, k 2 to 6, 100 resamples",
        timed(lambda: consensus_cluster(values, algorithm=algorithm, rng=0).labels[4], repeats=1),
        "scikit-learn",
        timed(lambda: peer_consensus(values.astype(np.float32), PEERS[algorithm], 4), repeats=1),
        target=3,
        agreement=lambda *answers: "ARI {:.2f} against {:.2f}".format(
            *(adjusted_rand_score(truth, a) for a in answers)
        ),
    )


def run():
    yield consensus_row("kmeans", 100, 2000)
    yield consensus_row("nmf", 100, 2000)
    if shared_folder():
        a, b = real_cohort("submap_multi_a"), real_cohort("submap_multi_b")
        ours = timed(lambda: ch.submap(a, b, rng=0), repeats=1)
        yield {
            "job": "SubMap, Multi pair, 1,000 permutations",
            "ours (s)": ours.seconds,
            "ours (MB)": round(ours.megabytes),
        }
