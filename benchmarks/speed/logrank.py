"""Log-rank statistics of 1,000 splits, against the fitting function inside R's survdiff."""

from functools import partial

import numpy as np

from benchmarks.peers import compare, r_peer, timed
from cancerhet.stats.logrank import logrank_z

PEER = """library(survival); y <- Surv(time, event)
job <- function() apply(splits, 2, function(members) {
    fit <- survival:::survdiff.fit(y, members)
    i <- match(1, unique(members))  # groups are numbered as they first appear
    (fit$observed[i] - fit$expected[i]) / sqrt(fit$var[i, i]) })"""


def agreement(ours, peer):
    return f"z differs by at most {np.abs(ours - peer).max():.0e}"


def run():
    generator = np.random.default_rng(0)
    for n, target in [(295, 10), (40, None), (3000, None)]:
        time, event = generator.exponential(60, n).round(1), generator.random(n) < 0.35
        splits = generator.random((n, 1000)) < 0.4
        ours = timed(partial(logrank_z, time, event, splits))
        peer = r_peer(["r-survival"], PEER, repeats=3, time=time, event=event, splits=splits)
        yield compare(
            f"Log-rank, 1,000 splits of {n}", ours, "R survdiff.fit", peer, target=target, agreement=agreement
        )
