import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.bumps.published import published_hunt
from cancerhet.reporting import bump_hunting_pages as pages
from cancerhet.reporting.bump_hunting import Study, analyse, load
from cancerhet.reporting.bump_hunting_text import answer, closing_table
from cancerhet.reporting.page import Page


def apart(n=40, p=60):
    """Two stages far apart, with no subgroup, no gene symbols and no outcome."""
    values = np.random.default_rng(0).normal(size=(n, p))
    values[n // 2 :, :5] += 10
    expression = pd.DataFrame(values).add_prefix("probe").rename(index="s{}".format)
    return ch.Cohort(expression, pd.DataFrame({"stage": np.repeat(["I", "II"], n // 2)}, expression.index))


def show_all(cohort):
    analysis = analyse(Study(cohort, "stage", [], [], None), genes=100, sparsity="medium", shuffles=5, twins=2, rng=0)
    page, names = Page(jobs=1), []
    page.figure = lambda figure, name, caption="": names.append(name)
    for show in (pages.show_partition, pages.show_shrinkage, pages.show_modes, pages.show_validation):
        show(page, analysis)
    for show in (pages.show_gap, pages.show_survival, pages.show_ontology):
        show(page, analysis)
    for show in (pages.show_boxes, pages.show_stages, pages.show_pathways, pages.show_risk):
        show(page, analysis, rng=0)
    return analysis, names


def test_a_cohort_with_no_bump_says_so_and_completes():
    analysis, figures = show_all(apart())
    assert figures == ["figure_1", "figure_2", "figure_3"]
    assert all("no bump" in sentence for sentence in answer(analysis))
    assert set(closing_table(analysis)["Ours, calibrated"]) == {"–"}


def test_a_planted_bump_gets_every_figure_without_gene_symbols():
    simulation = ch.simulate.staged(shift=3, n_genes=1200, rng=3)
    analysis, figures = show_all(simulation.cohort)
    assert {"gap", "figure_4_calibrated", "figure_5", "figure_6_published", "figure_7_calibrated"} <= set(figures)
    assert ch.simulate.recovery(simulation.truth, analysis.followed["calibrated"].bump.members.to_frame()) > 0.9
    assert "its patients fare worse" in answer(analysis)[0]  # the planted hazard ratio is 2


def test_the_stage_of_interest_is_found_whatever_its_case():
    assert load(case="mets").case == "METS"


def test_the_published_box_holds_the_samples_within_its_limits():
    hunt = published_hunt(ch.simulate.staged(rng=0).cohort, "stage", rng=0)
    scores, box = hunt.rotation.scores, hunt.bump.box
    assert (((scores >= box.lower) & (scores <= box.upper)).all(axis=1) == hunt.bump.members).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"expression": "x.tsv"}, "--label"),
        ({"sparsity": "some"}, "sparsity"),
        ({"covariate": ["height"]}, "height"),
        ({"case": "E"}, "no class"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(ch.InputError, match=cause):
        load(**options)
