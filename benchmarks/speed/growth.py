"""CPU seconds and peak memory of each method's entry points, at ten times the samples and ten times the features.

All cohorts are simulated. Each function is warmed up on a small one, then called once at each size on one thread, with
its default number of resamples. Copy number has a study of its own.
"""

import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import cancerhet as ch
from benchmarks.peers import MemoryWatch
from benchmarks.speed.reading import write_matrix
from cancerhet.bumps.checks import check_bump
from cancerhet.bumps.followup.demographics import demographic_models
from cancerhet.bumps.followup.survival import survival_by_stage
from cancerhet.bumps.partition import PrunedTree, eligibility
from cancerhet.bumps.prim import Prim
from cancerhet.bumps.published import published_hunt
from cancerhet.bumps.selection import select_genes
from cancerhet.bumps.sparse_pca import SparsePCA
from cancerhet.bumps.validation import validate_bump
from cancerhet.data.annotation import coding_genes
from cancerhet.genesets.stability import compare_stability
from cancerhet.genesets.survival import set_survival
from cancerhet.genesets.survival_tree import survival_tree
from cancerhet.intercohort.consensus import consensus_cluster, for_clustering, level_samples
from cancerhet.intercohort.itan import itan
from cancerhet.intercohort.templates import NearestTemplate
from cancerhet.stats.cox import cox
from cancerhet.stats.cramer import cramer
from cancerhet.stats.gap import _uniform_null, gap_test
from cancerhet.stats.logrank import logrank
from cancerhet.stats.silverman import silverman

SHAPES = [(20, 500), (200, 6000), (2000, 6000), (200, 60_000)]


def staged(n, p, seed):
    symbols = [*coding_genes(), *(f"FEATURE{j}" for j in range(p))][:p]
    return ch.simulate.staged(sizes=[n // 4] * 4, symbols=symbols, rng=seed)


def jobs(n, p, folder):
    """By name, a function to time. One that needs an earlier one's result finds it cached."""
    simulation = staged(n, p, 1)
    other = staged(n, p, 2).cohort
    cohort = simulation.cohort
    truth = simulation.truth["subgroup"]
    symbols = list(cohort.features["symbol"])
    x = cohort.expression
    stage = cohort.clinical["stage"]
    score = x.iloc[:, 0].to_numpy()
    few = x.iloc[:, :11]
    survival = cohort.survival
    path = Path(folder, "expression.tsv")
    write_matrix(path, p, n)
    found = cache(lambda: ch.find_subgroups(cohort, label="stage", rng=0))
    selected = cache(lambda: cohort.subset(features=select_genes(cohort, "stage").features))
    tree = cache(lambda: PrunedTree().fit(selected().expression, stage))
    hunt = cache(lambda: published_hunt(selected(), "stage", rng=0))
    sets = cache(lambda: ch.enumerate_gene_sets(cohort, rng=0))
    differences = cache(lambda: ch.differential(cohort, "stage"))

    def ranking():
        return differences().query("group == 'METS'").set_index("symbol")["t"]

    def validated():
        if hunt().bump is None:
            raise ch.InputError("There is no bump to validate.")
        return validate_bump(selected(), "stage", hunt().bump, hunt().tuning, rng=0)

    return {
        "read_cohort": lambda: ch.read_cohort(path),
        "simulate.staged": lambda: staged(n, p, 3),
        "Cohort": lambda: ch.Cohort(x, cohort.clinical),
        "find_subgroups": found,
        "found.rules": lambda: found().rules,
        "Rules.predict": lambda: found().rules.predict(other),
        "Rules.classify": lambda: found().rules.classify(other),
        "replicate": lambda: ch.replicate(found(), other, rng=0),
        "check_samples": lambda: ch.check_samples(cohort, label="stage"),
        "differential": differences,
        "gsea, Gene Ontology": lambda: ch.gsea(ranking(), gene_sets="go"),
        "pathways, Hallmark": lambda: ch.pathways(cohort, "stage", gene_sets="hallmark", rng=0),
        "characteristics": lambda: ch.characteristics(cohort, "stage", rng=0),
        "cox_model": lambda: ch.cox_model(cohort, "stage", covariates=["age"]),
        "judge_subgroups": lambda: ch.judge_subgroups(cohort, truth, rng=0),
        "power_map": lambda: ch.power_map(cohort, label="stage", rng=0),
        "hunt_bumps": lambda: ch.hunt_bumps(cohort, label="stage", rng=0),
        "hunt_bumps, survival": lambda: ch.hunt_bumps(cohort, target="survival", rng=0),
        "select_genes": selected,
        "PrunedTree, selected genes": tree,
        "eligibility": lambda: eligibility(tree(), selected().expression, stage, rng=0),
        "SparsePCA": lambda: SparsePCA(10).fit(x),
        "Prim, 11 columns": lambda: Prim().fit(few, truth),
        "published_hunt": hunt,
        "validate_bump": validated,
        "check_bump": lambda: check_bump(selected(), truth, "stage", rng=0),
        "survival_by_stage": lambda: survival_by_stage(cohort, truth, "stage"),
        "demographic_models": lambda: demographic_models(cohort, truth, "stage", rng=0),
        "enumerate_gene_sets": sets,
        "set_survival": lambda: set_survival(sets(), cohort, rng=0),
        "survival_tree": lambda: survival_tree(sets().members, cohort, rng=0),
        "compare_stability": lambda: compare_stability(cohort, rng=0),
        "ican": lambda: ch.ican([cohort, other], label="stage", case="METS"),
        "submap": lambda: ch.submap(cohort, other, label="stage", rng=0),
        "itan": lambda: itan([cohort, other], rng=0),
        "consensus_cluster": lambda: consensus_cluster(for_clustering(level_samples(x)), rng=0),
        "NearestTemplate": lambda: NearestTemplate().fit(x, stage).predict(other.expression),
        "enrich": lambda: ch.enrich(symbols[:100], universe=symbols),
        "gap_test, with its calibration": lambda: _uniform_null.cache_clear() or gap_test(score),
        "silverman": lambda: silverman(score, rng=0),
        "cramer, 11 columns": lambda: cramer(few[::2], few[1::2], rng=0),
        "logrank": lambda: logrank(survival["time"], survival["event"], stage),
        "cox": lambda: cox(survival, cohort.clinical[["stage"]].assign(subgroup=truth)),
    }


def once(job):
    try:
        with MemoryWatch() as memory:
            start = time.process_time()
            job()
            seconds = time.process_time() - start
    except ch.InputError:
        return "refused"
    return f"{np.format_float_positional(seconds, 2, fractional=False, trim='-')} s, {memory.megabytes:.0f} MB"


def run():
    table = {}
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        for job in jobs(64, 400, folder).values():
            once(job)
        for n, p in SHAPES:
            for name, job in jobs(n, p, folder).items():
                table.setdefault(name, {"function": name})[f"{n:,} x {p:,}"] = once(job)
    yield from table.values()
