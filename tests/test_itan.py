import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cancerhet as ch
from cancerhet.data.simulate_cohorts import subclass_cohorts
from cancerhet.intercohort.consensus import ALGORITHMS, consensus_cluster, variable_genes
from cancerhet.intercohort.itan import itan
from cancerhet.intercohort.subclass_plots import plot_subclasses
from cancerhet.intercohort.templates import NearestTemplate, nearest_template

QUICK = {"n_resamples": 20, "n_permutations": 99, "rng": 0}


@pytest.fixture(scope="module")
def cohorts():
    return subclass_cohorts([45, 42, 30], n_genes=500, rng=3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_consensus_finds_planted_clusters_with_any_number_of_workers(cohorts, algorithm):
    data = variable_genes(cohorts["cohort1"].expression)
    found = consensus_cluster(data, algorithm=algorithm, n_resamples=30, rng=0)
    assert found.pac.idxmin() == 3 and adjusted_rand_score(cohorts["cohort1"].column("subclass"), found.labels[3]) == 1
    with parallel_config(n_jobs=2):
        again = consensus_cluster(data, algorithm=algorithm, n_resamples=30, rng=0)
    pd.testing.assert_frame_equal(found.matrices[5], again.matrices[5])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_consensus_copes_with_identical_rows(algorithm):
    values = np.repeat(np.random.default_rng(0).normal(size=(2, 20)), 8, axis=0)
    found = consensus_cluster(values, algorithm=algorithm, k=[2, 4], n_resamples=20, rng=0)
    assert adjusted_rand_score(np.arange(16) // 8, found.labels[2]) == 1 and found.matrices[4].notna().all(axis=None)


def test_kmeans_fits_as_well_as_scikit_learn():
    values = np.random.default_rng(0).normal(size=(80, 30))
    labels = ALGORITHMS["kmeans"](values)(np.arange(80), [4], np.random.default_rng(0))[0]
    inertia = ((values - pd.DataFrame(values).groupby(labels).transform("mean")) ** 2).to_numpy().sum()
    assert inertia <= KMeans(4, n_init=5, random_state=0).fit(values).inertia_


def test_consensus_refuses_what_it_cannot_do():
    for values, options, message in [
        (np.eye(6), {}, "between 2 and 4"),
        (np.eye(20), {"algorithm": "pam"}, "Choose from"),
        (np.full((20, 3), np.nan), {}, "missing"),
    ]:
        with pytest.raises(ch.InputError, match=message):
            consensus_cluster(values, **options)


def test_template_distances_are_cosines_and_noise_is_rarely_confident(holds_size):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 200))).add_prefix("SIM")
    markers = {name: list(values.columns[i * 10 : i * 10 + 10]) for i, name in enumerate("abcd")}
    calls = nearest_template(values, markers, n_resamples=199, rng=0)
    distances = cdist(StandardScaler().fit_transform(values)[:, :40], np.repeat(np.eye(4), 10, axis=1), "cosine")
    np.testing.assert_allclose(calls["distance"], distances.min(axis=1))
    assert holds_size(calls["p_value"] <= 0.05)
    with pytest.raises(ch.InputError, match='No marker of "e"'):
        nearest_template(values, markers | {"e": ["ABSENT"]})


def test_the_classifier_works_in_scikit_learn_and_across_platforms(cohorts):
    x, y = cohorts["cohort1"].expression, cohorts["cohort1"].column("subclass")
    assert cross_val_score(make_pipeline(StandardScaler(), clone(NearestTemplate(20))), x.to_numpy(), y).mean() > 0.95
    assert cross_val_score(NearestTemplate(scale="training"), x[:20], y[:20], cv=LeaveOneOut()).mean() > 0.9
    model, other = NearestTemplate().fit(x, y[::-1]), cohorts["cohort3"]
    assert model.score(10 * other.expression.iloc[:, ::-2], other.column("subclass")) == 1
    with pytest.raises(ch.InputError, match='scale="training"'):
        model.predict(x[:1])


@pytest.mark.parametrize("k", [2, 3, 5])
def test_itan_recovers_planted_subclasses_and_their_number(k):
    cohorts = subclass_cohorts(k=k, rng=k)
    found = itan(cohorts, **QUICK)
    assert len(found.markers) == len(found.table) == k and found.training == ["cohort1", "cohort2"]
    assert adjusted_rand_score(cohorts["cohort3"].column("subclass"), found.calls.loc["cohort3", "subclass"]) == 1


@pytest.mark.parametrize("options", [{"k": 1}, {"k": 3, "shared": False}])
def test_itan_reports_nothing_without_shared_structure(options):
    cohorts = subclass_cohorts(rng=0, **options)
    found = itan(cohorts, **QUICK)
    assert not found.markers and found.table.empty and found.calls.empty and "none recurred" in found._repr_html_()
    with pytest.raises(ch.InputError, match="nothing to draw"):
        plot_subclasses(found, cohorts)


def test_the_test_cohort_has_no_say(cohorts):
    noise = subclass_cohorts([30], k=1, n_genes=400, rng=9)["cohort1"]
    real, swapped = (itan(each, k=3, **QUICK) for each in (cohorts, cohorts | {"cohort3": noise}))
    assert real.markers == swapped.markers
    assert real.calls.loc["cohort3", "confident"].mean() > 0.9 > 0.2 > swapped.calls.loc["cohort3", "confident"].mean()


def test_itan_refuses_what_it_cannot_do(cohorts):
    with pytest.raises(ch.InputError, match='no cohort "other"'):
        itan(cohorts, test="other")
    with pytest.raises(ch.InputError, match="two training cohorts"):
        itan(cohorts, test=["cohort1", "cohort2"])
    with pytest.raises(ch.InputError, match="12 patients"):
        itan(subclass_cohorts([30, 8], rng=0))


def test_leukaemia_subtypes_are_found_without_their_labels(real_cohort):
    cohorts = {name: real_cohort(f"aml_{name}") for name in ("balgobind", "kohlmann", "verhaak")}
    calls = {name: itan(cohorts, k=3, test=name, rng=0).calls.loc[name, "subclass"] for name in cohorts}
    assert np.mean([adjusted_rand_score(cohorts[name].column("label"), calls[name]) for name in cohorts]) >= 0.65
