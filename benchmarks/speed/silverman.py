"""Silverman's test with 500 resamples, against R's multimode. Our time includes the excess-mass test."""

from functools import partial

import numpy as np

from benchmarks.peers import compare, r_peer, timed
from cancerhet.stats.silverman import silverman

PEER = """library(multimode)
job <- function() { test <- modetest(x, method="SI", B=500); unname(c(test$statistic, test$p.value)) }"""


def agreement(ours, peer):
    return f"bandwidth {ours.bandwidth:.4f} and {peer[0]:.4f}; published p {ours.p_published:.3f} and {peer[1]:.3f}"


def run():
    for n, target in [(100, 50), (1000, None)]:
        x = np.random.default_rng(0).normal(size=n) + 2.5 * (np.arange(n) < 0.4 * n)
        ours, peer = timed(partial(silverman, x, resamples=500, rng=0)), r_peer(["r-multimode"], PEER, x=x)
        yield compare(f"Silverman, n {n}", ours, "R multimode", peer, target=target, agreement=agreement)
