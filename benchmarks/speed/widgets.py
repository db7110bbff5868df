"""CPU seconds from moving a widget's slider to its new PNG, on a small and a large input. The budget is 0.3."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

import cancerhet as ch
from cancerhet.bumps.sparse_pca import SparsePCA
from cancerhet.data.simulate_cohorts import marker_cohorts
from cancerhet.data.simulate_segments import simulate_segments


def widgets(cohort):
    """Each widget on this cohort, or on simulated data of its size, with the slider to move."""
    n = len(cohort.expression)
    found = ch.find_subgroups(cohort, rng=0)
    scores = SparsePCA(8).set_output(transform="pandas").fit_transform(cohort.expression.iloc[:, :2000])
    segments = simulate_segments({"II": n // 2, "IV": n // 2}, rng=0)
    markers = ch.ican(marker_cohorts(size=n, rng=0)[0], label="label", case="metastatic")
    yield "subgroups", ch.explore.subgroups(found, cohort), "cut"
    yield "subtypes", ch.explore.subtypes(found), "k"
    yield "sparsity", ch.explore.sparsity(cohort), "kept"
    yield "peeling", ch.explore.peeling(scores, found.members.iloc[:, 0]), "support"
    yield "bandwidth", ch.explore.bandwidth(found.scores.iloc[:, 0]), "width"
    yield "gene_sets", ch.explore.gene_sets(ch.enumerate_gene_sets(cohort, max_sizes=30), cohort), "tolerance"
    yield "prototypes", ch.explore.prototypes(segments, label="stage"), "bins"
    yield "cutoff", ch.explore.cutoff(markers), "percentile"


def run():
    for cohort in (ch.datasets.load("breast_unc"), ch.simulate.staged(sizes=(250,) * 4, n_genes=2000, rng=1).cohort):
        for name, widget, control in widgets(cohort):
            slider = widget.controls[control]
            seconds = []
            step = slider.value * 0.1 if name == "bandwidth" else slider.step
            with threadpool_limits(1):
                for move in (1, 1, -1, -1, -1, -1, 1):
                    before = slider.value
                    start = time.process_time()
                    slider.value += move * step
                    if slider.value != before:  # a slider at its end draws nothing
                        seconds.append(time.process_time() - start)
            median = float(np.median(seconds))
            yield {
                "widget": name,
                "samples": len(cohort.expression),
                "median (s)": median,
                "slowest (s)": max(seconds),
                "budget": "met" if median <= 0.3 else "missed",
            }
