"""The pruned tree against rpart, and its bootstrap against scikit-learn, on the staged scenario."""

from dataclasses import replace

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.peers import compare, r_peer, timed
from cancerhet import simulate
from cancerhet.bumps.partition import PrunedTree
from cancerhet.stats.resampling import bootstrap_counts, resample
from cancerhet.stats.trees import Grower, deviance

RPART = """
library(rpart)
d <- data.frame(y = factor(y), X)
control <- rpart.control(minsplit = 10, minbucket = 5, xval = nrow(d), maxcompete = 0, maxsurrogate = 0)
job <- function() {
  fit <- rpart(y ~ ., d, parms = list(split = "information"), control = control)
  fit$frame$yval2[match(c("2", "3"), rownames(fit$frame)), 2:5]
}
"""


def run():
    cohort = simulate.staged(rng=1).cohort
    X, y = cohort.expression.to_numpy(), cohort.labels("stage").cat.codes.to_numpy()
    yield compare(
        "Leave-one-out pruning, 104 x 1,500",
        timed(lambda: PrunedTree(folds="loo").fit(X, y).full_tree_.counts[1:3]),
        "rpart",
        r_peer(["r-rpart"], RPART, X=X, y=y),
        target=20,
        agreement=lambda ours, peer: f"first split leaves {deviance(ours).sum():.1f} and {deviance(peer).sum():.1f}",
    )

    draws = resample(lambda generator: bootstrap_counts(np.arange(len(y)), generator), 1024, rng=0)

    def ours():
        grower = Grower(X, y)
        return [deviance(tree.counts[tree.left < 0]).sum() for tree in map(grower.grow, draws)]

    def peers():
        left_over = []
        for counts in draws[:128]:
            rows = np.repeat(np.arange(len(y)), counts)
            tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=5, min_samples_split=10, random_state=0)
            share = tree.fit(X[rows], y[rows]).predict_proba(X[rows])[np.arange(len(rows)), y[rows]]
            left_over.append(-2 * np.log(share).sum())
        return left_over

    an_eighth = timed(peers, repeats=1)
    yield compare(
        "1,024 bootstrap trees, 104 x 1,500",
        timed(ours, repeats=1),
        "scikit-learn (128 trees, times 8)",
        replace(an_eighth, seconds=8 * an_eighth.seconds),
        target=20,
        agreement=lambda ours, peer: f"mean deviance {np.mean(ours[:128]):.1f} and {np.mean(peer):.1f}",
    )
