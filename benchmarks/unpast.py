"""UnPaSt 0.1.11 with its defaults, in an environment of its own."""

from dataclasses import replace

import pandas as pd

from benchmarks.peers import python_peer

CODE = """
import pandas as pd
from unpast.run_unpast import unpast
pd.DataFrame(x.T, [f"g{j}" for j in range(x.shape[1])], [f"s{i}" for i in range(len(x))]).to_csv("x.tsv", sep="\\t")
def job():
    found = unpast("x.tsv", out_dir="out", no_binary_save=True)
    return [[int(name[1:]) for name in samples] for samples in found["samples"]] if len(found) else []
"""


def unpast(cohort):
    """A timing whose answer is the members of each bicluster, or None if UnPaSt cannot be installed."""
    timing = python_peer(["unpast==0.1.11"], CODE, x=cohort.expression.to_numpy())
    if timing is None:
        return None
    ids = cohort.expression.index
    return replace(timing, answer=pd.DataFrame({k: ids.isin(ids[rows]) for k, rows in enumerate(timing.answer)}, ids))
