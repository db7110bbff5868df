"""`differential` against limma, and `gsea` against GSEApy.

limma is not on conda-forge, so it is taken from the system's R, such as Debian's r-bioc-limma and r-cran-jsonlite.

fgsea is on neither. GSEApy runs fgsea's algorithm as its "multilevel" method, which is about ten times faster than its
default. It is told to stop at p = 0.001, where our 1,000 random sets stop too. It takes about 4 GB.
"""

import numpy as np
import pandas as pd

import cancerhet as ch
from benchmarks.peers import compare, python_peer, r_peer, timed
from cancerhet.data.annotation import go_sets
from cancerhet.stats import catalogue

LIMMA = """library(limma)
rownames(x) <- paste0("gene", seq_len(nrow(x)))
job <- function() {
    table <- topTable(eBayes(lmFit(x, cbind(1, inside))), 2, number=Inf, confint=TRUE, sort.by="t")
    sort(table$t)
}"""
GSEAPY = """import gseapy, pandas
sets = dict(zip(names.tolist(), (part.tolist() for part in np.split(members, ends[:-1]))))
ranking = pandas.Series(scores, symbols.tolist())
def job():
    table = gseapy.prerank(ranking, sets, permutation_num=1000, method="multilevel", eps=1e-3, threads=1).res2d
    return table.set_index("Term")[["ES", "NES", "NOM p-val"]].astype(float).to_dict()
"""


def differential_row():
    generator = np.random.default_rng(0)
    inside = np.arange(300) < 100
    values = generator.normal(size=(300, 20_000)) * generator.gamma(5, 0.2, 20_000)
    values[inside, :2000] += 0.5
    cohort = ch.Cohort(pd.DataFrame(values).add_prefix("gene"), scale="log")

    def agreement(table, theirs):
        return f"t differs by at most {np.abs(np.sort(table['t'][table['group']]) - theirs).max():.0e}"

    ours = timed(lambda: ch.differential(cohort, pd.Series(inside)), repeats=5)
    peer = r_peer(None, LIMMA, repeats=5, x=values.T, inside=inside)
    return compare("Differential expression, 20,000 x 300", ours, "limma", peer, target=5, agreement=agreement)


def gsea_row():
    expression = ch.datasets.load("breast_unc")
    table = ch.differential(expression, "er").query("group == 'negative'").set_index("feature")
    features = expression.representatives()
    ranking = pd.Series(table["t"][features].to_numpy(), features.index, name="t")
    go = go_sets()
    measured = set(ranking.index)
    sets = {name: [gene for gene in go[name] if gene in measured] for name in go}
    sets = dict([(name, genes) for name, genes in sets.items() if 15 <= len(genes) <= 500][:5000])

    def first_call():
        catalogue._catalogue.cache_clear()
        catalogue._collections.cache_clear()
        return ch.gsea(ranking, gene_sets=sets)

    def agreement(table, theirs):
        both = table.join(pd.DataFrame(theirs), on="term", how="inner")
        es = (both["es"] - both["ES"]).abs().max()
        nes = (both["nes"] / both["NES"] - 1).abs().median()
        p = (both["p_independent"] - both["NOM p-val"]).abs().median()
        return f"in {len(both):,} sets ES differs by at most {es:.0e}; at the median NES by {nes:.1%} and p by {p:.3f}"

    peer = python_peer(
        ["gseapy"],
        GSEAPY,
        names=list(sets),
        members=np.concatenate(list(sets.values())),
        ends=np.cumsum([len(genes) for genes in sets.values()]),
        symbols=list(ranking.index),
        scores=ranking.to_numpy(),
    )
    job = f"GSEA, {len(sets):,} sets, 1,000 permutations"
    return compare(job, timed(first_call), "GSEApy, multilevel", peer, target=2, agreement=agreement)


def run():
    yield differential_row()
    yield gsea_row()
