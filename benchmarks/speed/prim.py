"""PRIM's first box, with alpha and beta at 0.05, against the PyPI and R packages called prim."""

import numpy as np

from benchmarks.peers import compare, python_peer, r_peer, timed
from cancerhet.bumps.prim import Prim

PYPI = """
import pandas as pd, prim
table = pd.DataFrame(X).add_prefix("x")
def job():
    box = prim.Prim(table, y, threshold=0.5, peel_alpha=0.05, paste_alpha=0.05, mass_min=0.05).find_box()
    return float(box.peeling_trajectory["mean"].iloc[-1])
"""
R = """
job <- function() {
  box <- apply(X, 2, range)
  box <- box + c(-0.1, 0.1) %o% (box[2, ] - box[1, ])
  step <- list(x = X, y = y, box = box)
  while (!is.null(step)) {
    last <- step
    step <- prim:::peel.one(step$x, step$y, step$box, 0.05, 0.05, -Inf, ncol(X), nrow(X), verbose = FALSE)
  }
  mean(last$y)
}
invisible(loadNamespace("prim"))
"""


def run():
    for n, q in ((1000, 10), (100_000, 20)):
        generator = np.random.default_rng(0)
        X = generator.random((n, q))
        y = 1.0 * (generator.random(n) < np.where((X[:, 0] > 0.6) & (X[:, 1] < 0.4), 0.8, 0.1))
        small = n == 1000
        model = Prim(max_boxes=1, paste=0.05) if small else Prim(max_boxes=1, paste=None, simplify=False)
        yield compare(
            f"First box, {n:,} x {q}, {'peeled and pasted' if small else 'peeled'}",
            timed(lambda model=model, X=X, y=y: model.fit(X, y).means_[0]),
            "PyPI prim" if small else "R prim",
            python_peer(["prim"], PYPI, repeats=3, X=X, y=y) if small else r_peer(["r-prim"], R, X=X, y=y),
            target=20,
            agreement=lambda ours, peer: f"box mean {ours:.3f} and {peer:.3f}",
        )
