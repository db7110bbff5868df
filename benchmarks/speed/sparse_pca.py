"""Sparse PCA beside three peers, each with its penalty bisected, untimed, to our number of non-zero loadings."""

import numpy as np
from scipy.optimize import bisect
from sklearn.decomposition import MiniBatchSparsePCA

import cancerhet as ch
from benchmarks.peers import compare, r_peer, timed
from cancerhet.bumps.sparse_pca import SparsePCA, adjusted_variance


def quality(x, loadings):
    loadings = np.asarray(loadings).reshape(-1, x.shape[1])
    unit = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-300)
    return f"CPEV {adjusted_variance(x @ unit.T).sum() / (x**2).sum():.3f} on {np.count_nonzero(loadings)}"


def rows(n, p, q):
    x = (
        ch.datasets.load("breast_duke").expression
        if n < 100
        else ch.simulate.no_subgroup(n_samples=n, n_genes=p, rng=0).cohort.expression
    )
    x = x.iloc[:n][x.var().nlargest(p).index].to_numpy()
    x = x - x.mean(axis=0)
    penalties = np.full(q, np.median(SparsePCA(q, sparsity="heavy").fit(x).penalties_))
    ours = timed(lambda: SparsePCA(penalties=penalties).fit(x).components_)
    nonzero = np.count_nonzero(ours.answer)

    def mini_batch(alpha):
        return MiniBatchSparsePCA(q, alpha=alpha, random_state=0).fit(x).components_

    alpha = 2 ** bisect(lambda power: np.count_nonzero(mini_batch(2**power)) - nonzero, -3, 7, xtol=0.005)
    pma = f"""spc <- function(bound) t(PMA::SPC(x, sumabsv=bound, K={q}, trace=FALSE, compute.pve=FALSE)$v)
bound <- uniroot(function(bound) sum(spc(bound) != 0) - {nonzero}, c(1.5, sqrt({p}) / 2), tol=0.005)$root
job <- function() spc(bound)"""
    zou = f"job <- function() t(unname(elasticnet::arrayspc(x, K={q}, para=penalties)$loadings))"
    peers = {
        "R PMA": r_peer(["r-pma"], pma, x=x, repeats=3),
        "R elasticnet": r_peer(["r-elasticnet"], zou, x=x, penalties=penalties, repeats=3),
        "MiniBatchSparsePCA": timed(lambda: mini_batch(alpha)),
    }
    for name, peer in peers.items():
        yield compare(
            f"Sparse PCA, {n} x {p:,}, q {q}",
            ours,
            name,
            peer,
            target=5,
            agreement=lambda a, b: f"ours {quality(x, a)}; peer {quality(x, b)}",
        )


def run():
    yield from rows(22, 1500, 11)
    yield from rows(300, 5000, 10)
