"""Survival tests and trees of gene sets, given covariates."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index

import cancerhet as ch
from cancerhet.genesets.outcome import Outcome
from cancerhet.genesets.survival import across_instances, logrank_tests, set_survival
from cancerhet.genesets.survival_tree import survival_tree


def confounded(seed, n=150):
    """Survival follows `grade` and the first ten genes. The next ten only follow the grade."""
    generator = np.random.default_rng(seed)
    driver, grade = generator.normal(size=(2, n))
    values = generator.normal(size=(n, 100))
    values[:, :10] += 3 * driver[:, None]
    values[:, 10:20] += 3 * (grade + 0.5 * generator.normal(size=n))[:, None]
    frame = pd.DataFrame(values).add_prefix("gene").add_prefix("s", axis=0)
    times = generator.exponential(np.exp(-driver - grade))
    clinical = pd.DataFrame({"time": times.clip(max=1), "event": times < 1, "grade": grade}, frame.index)
    clinical["site"] = generator.choice(["a", "b", "c"], n)
    return ch.Cohort(frame, clinical, time="time", event="event", scale="log")


@pytest.fixture(scope="module")
def cohort():
    return confounded(0)


@pytest.fixture(scope="module")
def found(cohort):
    return ch.enumerate_gene_sets(cohort)


def score_test(outcome, score, strata):
    """The textbook score test, an event at a time, with the covariates' part regressed out."""
    columns = np.column_stack([outcome.terms, score])
    sums = np.zeros(columns.shape[1])
    information = np.zeros((len(sums), len(sums)))
    for patient in np.flatnonzero(outcome.event):
        at_risk = (outcome.time >= outcome.time[patient]) & (strata == strata[patient])
        sums += columns[patient] - np.average(columns[at_risk], axis=0, weights=outcome.hazard[at_risk])
        information += np.cov(columns[at_risk].T, aweights=outcome.hazard[at_risk], bias=True)
    inverse = np.linalg.inv(information)
    return inverse[-1] @ sums / np.sqrt(inverse[-1, -1])


@pytest.mark.parametrize("n_strata", [1, 3])
def test_the_adjusted_z_is_the_cox_score_test_with_tied_times(cohort, n_strata):
    clinical = cohort.clinical.assign(time=cohort.clinical["time"].round(1) + 0.1)
    outcome = Outcome.of(ch.Cohort(cohort.expression, clinical, time="time", event="event"), ["grade", "site"])
    scores = cohort.expression.loc[outcome.patients, ["gene0", "gene10", "gene50"]].to_numpy()
    strata = np.arange(150) % n_strata
    assert outcome.z(scores, strata) == pytest.approx([score_test(outcome, score, strata) for score in scores.T])


def test_the_hazards_and_the_hazard_ratios_are_those_of_lifelines(cohort, found):
    table = cohort.clinical[["time", "event", "grade"]].sort_index()
    peer = CoxPHFitter().fit(table, "time", "event")
    assert Outcome.of(cohort, ["grade"]).hazard == pytest.approx(
        peer.predict_partial_hazard(table).to_numpy(), rel=1e-4
    )
    score = found.scores["gene0/gene1"]
    peer = CoxPHFitter().fit(table.assign(score=score / score.std()), "time", "event")
    ours = set_survival(found, cohort, covariates=["grade"], n_resamples=19, rng=0).table
    assert ours.at["gene0/gene1", "hazard_ratio"] == pytest.approx(peer.hazard_ratios_["score"], rel=1e-4)


def test_a_set_that_only_follows_a_covariate_is_dropped_by_every_analysis(cohort, found):
    plain = set_survival(found, cohort, n_resamples=199, rng=0).table
    adjusted = set_survival(found, cohort, covariates=["grade"], n_resamples=199, rng=0).table
    tests = ["p_adjusted", "p_cox"]
    assert (plain.loc["gene10/gene11", tests] <= 0.05).all() and (adjusted.loc["gene10/gene11", tests] > 0.05).all()
    assert (adjusted.loc["gene0/gene1", tests] <= 0.05).all() and adjusted.at["gene10/gene11", "p_random"] > 0.2
    assert across_instances(found, cohort, "gene10/gene11")["z"].min() > 3
    assert across_instances(found, cohort, "gene10/gene11", covariates=["grade"])["z"].abs().median() < 1.96
    follower = found.members[["gene10/gene11"]]
    assert survival_tree(follower, cohort, n_resamples=39, rng=0).holds_up
    idle = survival_tree(follower, cohort, covariates=["grade"], n_resamples=39, rng=0)
    useful = survival_tree(found.members, cohort, covariates=["grade"], n_resamples=39, rng=0)
    assert not idle.holds_up and useful.holds_up and useful.concordance > useful.baseline + 0.03
    by_grade = concordance_index(cohort.clinical["time"], -cohort.clinical["grade"], cohort.clinical["event"])
    assert useful.baseline == pytest.approx(by_grade, abs=0.03)


def test_the_adjusted_tests_hold_their_size_for_scores_that_follow_the_covariate(holds_size):
    rejections = []
    for seed in range(10):
        cohort = confounded(seed)
        noise = np.random.default_rng(100 + seed).normal(size=(150, 20))
        scores = pd.DataFrame(noise, cohort.clinical.index).add(cohort.clinical["grade"], axis=0)
        tested = logrank_tests(scores, cohort, covariates=["grade"], n_resamples=99, rng=seed)
        rejections += list(tested.table["p_best"] <= 0.05)
    assert holds_size(rejections)


def test_a_covariate_that_is_the_stratifier_and_a_score_that_is_the_covariate(cohort):
    scores = cohort.clinical[["grade"]].assign(site=cohort.clinical["site"] == "a")
    tested = logrank_tests(scores.astype(float), cohort, stratifier="site", covariates=["site"], n_resamples=19, rng=0)
    z = tested.tests.set_index("set")["z"]
    assert (z["site"] == 0).all() and (z["grade"] > 0).all()


def test_patients_without_a_covariate_are_left_out_and_useless_covariates_refused(cohort, found):
    clinical = cohort.clinical.assign(
        age=np.r_[np.full(30, np.nan), np.arange(120)],
        rare=np.r_[np.full(145, np.nan), np.arange(5)],
        ward=[f"ward {k % 35}" for k in range(150)],
    )
    gappy = ch.Cohort(cohort.expression, clinical, time="time", event="event", scale="log")
    assert logrank_tests(found.scores, gappy, covariates="age", n_resamples=19).tests["n"].max() == 120
    tree = survival_tree(found.members, gappy, covariates=["age"], n_resamples=3)
    assert tree.table["patients"].sum() == 120 and ch.pl.survival_tree(tree, gappy).lines
    for name, message in [("rare", "only 5 patients"), ("ward", "34 terms"), ("time", "outcome"), ("x", "no column")]:
        with pytest.raises(ch.InputError, match=message):
            Outcome.of(gappy, [name])


@pytest.mark.parametrize("covariates", [[], ["grade"]])
def test_each_column_is_tested_among_its_own_patients(cohort, covariates):
    clinical = cohort.clinical.assign(time=cohort.clinical["time"].round(1) + 0.1)
    outcome = Outcome.of(ch.Cohort(cohort.expression, clinical, time="time", event="event"), covariates)
    generator = np.random.default_rng(0)
    high = generator.random((150, 300)) < 0.5
    tested = generator.random((150, 300)) < np.linspace(0.1, 1, 300)
    high[:, 0] = True
    tested[:, 1] = ~outcome.event
    one_by_one = [outcome.subset(rows).z(high[rows, column, None])[0] for column, rows in enumerate(tested.T)]
    assert outcome.z_among(high, tested) == pytest.approx(one_by_one, abs=1e-9)
