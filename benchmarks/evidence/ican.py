"""Ican on real and simulated cohorts, and the size and power of its tests for pairs and meta-genes."""

from functools import partial

import numpy as np
import pandas as pd

import cancerhet as ch
from benchmarks.studies import holds_size, rate, real_cohort, shared_folder
from cancerhet.data.simulate_cohorts import marker_cohorts, subclass_cohorts
from cancerhet.intercohort.metagenes import cosegregation, metagene_correlation
from cancerhet.stats.resampling import resample

BLADDER = ("blaveri_gse1827", "dyrskjot_gse89", "smith_gse37317", "stransky_u95a", "stransky_u95av2")
INVASIVE = {"label": "label", "case": "invasive"}


def shuffled(cohort, generator):
    mixed = cohort.subset()
    mixed.clinical = cohort.clinical.assign(label=generator.permutation(cohort.column("label")))
    return mixed


def row(study, result):
    return {"study": study, "result": result}


def size(study, rejections):
    return row(study, f"{rate(rejections)}; holds: {holds_size(rejections)}")


def bladder():
    cohorts = {name: real_cohort(f"bladder_{name}") for name in BLADDER}
    found = ch.ican(cohorts, **INVASIVE)
    yield row(
        "bladder: genes in 3 of 5; in all 5", f"{len(found.genes)}; {(found.table['p_adjusted_all'] <= 0.05).sum()}"
    )
    yield row("bladder: adjusted p", found.table.loc[["POSTN", "NNMT"], "p_adjusted"].map("{:.1g}".format).to_dict())
    agrees = []
    for name in cohorts:
        table = ch.ican({key: each for key, each in cohorts.items() if key != name}, **INVASIVE).table.query("kept")
        auc = found.by_cohort["auc", name][table.index].dropna()
        agrees += list(np.sign(auc - 0.5) == table.loc[auc.index, "direction"].map({"up": 1, "down": -1}))
    yield row("bladder: same direction in the fifth cohort", rate(agrees))

    def any_gene(generator):
        mixed = {name: shuffled(each, generator) for name, each in cohorts.items()}
        return bool(ch.ican(mixed, **INVASIVE).genes)

    yield size("bladder: any gene, all labels shuffled", resample(any_gene, 200, rng=1))


def planted(generator, test, failure):
    cohorts, lines = marker_cohorts(failure=failure, rng=generator)
    options = {"label": "label", "case": "metastatic", "test": test}
    plain, filtered = (ch.ican(cohorts, cell_lines=each, **options).genes for each in (None, lines))
    return {
        "marker kept": "MARKER" in filtered,
        "artefact kept": "ARTEFACT" in filtered,
        "stromal gene kept without the filter": "STROMAL" in plain,
        "stromal gene kept with the filter": "STROMAL" in filtered,
        "any other gene kept": bool(set(filtered) - {"MARKER", "STROMAL"}),
    }


def pairs_and_sets(generator):
    cohorts, _ = marker_cohorts(n_genes=50, rng=generator)
    p = cosegregation(cohorts, [("LIGAND", "RECEPTOR"), ("LIGAND", "MARKER")])["p_value"]
    found = {"planted pair": p["LIGAND", "RECEPTOR"], "independent pair": p["LIGAND", "MARKER"]}
    cohorts = subclass_cohorts([27] * 3, k=1, gradient=0.3, n_genes=1000, rng=generator)
    genes = list(cohorts["cohort1"].expression.columns)
    for name, sets in {"planted": (genes[-20:], genes[-40:-20]), "independent": (genes[:20], genes[20:40])}.items():
        result = metagene_correlation(cohorts, *sets, n_resamples=99, rng=generator)
        found |= {f"{name} meta-genes": result.p_value, f"{name} meta-genes, against random genes": result.p_random}
    return found


def run():
    if shared_folder():
        yield from bladder()
    breast = ch.ican(
        [ch.datasets.load(f"breast_{name}") for name in ("unc", "duke", "stanford")], label="er", case="positive"
    )
    ranks = {gene: breast.genes.index(gene) + 1 for gene in ("GATA3", "NAT1", "TFF1")}
    yield row("breast, ER: genes; ranks", f"{len(breast.genes)}; {ranks}")
    for test, failure in (("rank", 0), ("rank", 0.1), ("fraction", 0.1)):
        for name, outcomes in pd.DataFrame(resample(partial(planted, test=test, failure=failure), 100, rng=2)).items():
            yield row(f"simulated, {test} test, {failure:.0%} failure: {name}", rate(outcomes))
    for name, p in pd.DataFrame(resample(pairs_and_sets, 200, rng=3)).items():
        yield row(f"simulated, p <= 0.05: {name}", rate(p <= 0.05))
