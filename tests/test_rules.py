import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import cancerhet as ch
from cancerhet.stats.conditions import Condition
from cancerhet.stats.rules import Rule

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def learned():
    return ch.simulate.staged(rng=21)


@pytest.fixture(scope="module")
def rules(learned):
    return ch.find_subgroups(learned.cohort, label="stage", max_subgroups=1, rng=0).rules


def test_saving_and_loading_changes_nothing(rules, tmp_path):
    rules.save(tmp_path / "rules.json")
    assert ch.Rules.load(tmp_path / "rules.json") == rules


def test_format_1_opens_whole(tmp_path):
    stored = ch.Rules.load(STORED / "rules_v1.json")
    stored.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads((STORED / "rules_v1.json").read_text())
    values = pd.DataFrame({"A": [9, 9, 7, 9], "B": [7, 7, 9, 7], "C": [9, 7, 9, 9]}, list("wxyz"))
    cohort = ch.Cohort(values, pd.DataFrame({"stage": ["II", "II", "II", "IV"]}, values.index))
    assert list(stored.predict(cohort)["SG01"]) == [True, False, False, False]


@pytest.mark.parametrize(
    ("text", "message"), [("", "not a rules.json"), ("[1]", "not a rules.json"), ('{"format_version": 99}', "later")]
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "rules.json").write_text(text)
    with pytest.raises(ch.InputError, match=message):
        ch.Rules.load(tmp_path / "rules.json")


@pytest.mark.parametrize("share", [0.15, 0.5, 0.85])
@pytest.mark.parametrize("platform", ["same", "per gene", "all genes up", "centred"])
def test_a_discrete_rule_survives_another_platform_and_share(rules, share, platform):
    new, generator = ch.simulate.staged(share=share, rng=22), np.random.default_rng(0)
    x = new.cohort.expression
    moved = {
        "same": x,
        "per gene": x * generator.uniform(0.5, 2, 1500) + generator.normal(0, 2, 1500),
        "all genes up": x + 2,
        "centred": x - x.mean() + 8,
    }[platform]
    calls = rules.predict(ch.Cohort(moved.iloc[::-1, ::-2]))["SG01"].astype(bool)
    assert balanced_accuracy_score(new.truth["subgroup"], calls[new.truth.index]) >= 0.95


def test_one_sample_on_the_same_scale_is_called_and_on_another_is_not(rules):
    new = ch.simulate.staged(rng=23)
    for sample, member in new.truth["subgroup"].head(6).items():
        assert rules.predict(new.cohort.subset([sample])).iloc[0, 0] == member
    other = rules.apply(ch.Cohort(new.cohort.expression.head(5) + 3))
    assert other.members["SG01"].isna().all() and "scale differs" in other.table.loc["SG01", "note"]


def test_low_coverage_gives_na_with_the_reason(learned, rules):
    prediction = rules.apply(ch.Cohort(learned.cohort.expression.iloc[:, 35:]))
    assert prediction.members["SG01"].isna().all()
    assert "genes were measured" in prediction.table.loc["SG01", "note"]
    assert prediction.table.loc["SG01", "coverage"] < 0.2


def test_an_id_that_now_names_another_gene_is_not_trusted():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["1", "2"])
    first = ch.Cohort(values, features=pd.DataFrame({"symbol": ["ESR1", "ERBB2"]}, ["1", "2"]))
    second = ch.Cohort(
        values.set_axis(["2", "1"], axis=1), features=pd.DataFrame({"symbol": ["ESR1", "ERBB2"]}, ["2", "1"])
    )
    rules = ch.Rules.learned(first, [Rule("high", "untested", [Condition.of_split(first, "1", ">=", 0.0)])])
    assert list(rules.predict(second)["high"]) == list(values["1"] > 0)


def test_the_oestrogen_rule_crosses_platforms():
    found = ch.find_subgroups(ch.datasets.load("breast_unc"), max_subgroups=4, rng=0)
    name = found.matches.query("column == 'er'")["subgroup"].iloc[0]
    for target, least in {"breast_duke": 0.8, "breast_stanford": 0.7}.items():
        cohort = ch.datasets.load(target)
        negative = cohort.clinical["er"].dropna() == "negative"
        calls = found.rules.predict(cohort)[name].astype(bool)
        assert balanced_accuracy_score(negative, calls[negative.index]) >= least
