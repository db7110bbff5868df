"""The main job on plain DataFrames, and the limits of what its results and sentences claim."""

import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.reporting.subgroups_text import answer
from cancerhet.stats.conditions import Condition
from cancerhet.stats.rules import Rule

pytestmark = pytest.mark.filterwarnings("ignore:No gene set has enough genes")
TRUTH = pd.Series(np.arange(80) < 24)


def planted(clinical=None, **columns):
    values = np.random.default_rng(0).normal(size=(80, 200)) + 2.5 * np.outer(TRUTH, np.arange(200) < 30)
    return ch.Cohort(pd.DataFrame(values), clinical, **columns)


@pytest.mark.parametrize("kind", [bool, int, "category"])
def test_labels_are_judged_under_integer_sample_ids(kind):
    found = ch.judge_subgroups(planted(), TRUTH.astype(kind)[::-1], rng=0)
    assert set(found.table["verdict"]) == {"discrete"} and any(
        found.members[name].equals(TRUTH) for name in found.members
    )


def test_a_rule_whose_refit_came_from_numpy_can_be_saved(tmp_path):
    cohort = planted()
    condition = Condition.on_values(cohort, cohort.expression.columns[:2], [1, 1], 2.5, refit=np.False_)
    rules = ch.Rules.learned(cohort, [Rule("rare", "gradient", [condition])])
    rules.save(tmp_path / "rules.json")
    assert ch.Rules.load(tmp_path / "rules.json") == rules


def test_a_subgroup_that_is_a_covariate_has_no_effect_beyond_it():
    time = np.random.default_rng(1).exponential(1 + 9 * TRUTH)
    cohort = planted(pd.DataFrame({"time": time, "event": True, "sex": TRUTH}), time="time", event="event")
    fit = ch.find_subgroups(cohort, covariates=["sex"], max_subgroups=1, rng=0).survival.iloc[0]
    assert fit["p_logrank"] < 1e-4 and fit["p_adjusted"] == 1 and np.isnan(fit["hazard_ratio"])


@pytest.mark.parametrize(("every", "words"), [(4, "explains only part of it"), (40, "probably not new")])
def test_only_a_close_match_makes_a_subgroup_old(every, words):
    cohort = planted(pd.DataFrame({"grade": TRUTH ^ (TRUTH.index % every == 0)}))
    assert words in answer(ch.find_subgroups(cohort, max_subgroups=1, rng=0), None, None)[0]


def test_judging_poor_clusters_does_not_deny_a_subgroup():
    found = ch.judge_subgroups(planted(), pd.Series(np.arange(80) % 2), rng=0)
    assert answer(found, None, None)[0].startswith("None of the 2 given clusters")
