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


def with_gaps(rules, share, platform):
    """A new cohort whose first 40 samples lack the planted genes, but for `1 - share` of those in the signature."""
    new, signature = ch.simulate.staged(rng=24), rules.rules[0].conditions[0].panel.features
    x = new.cohort.expression * 2 + 1 if platform == "other" else new.cohort.expression.copy()
    kept = signature[:: round(1 / (1 - share))] if share < 1 else []
    x.loc[x.index[:40], list({*new.markers["subgroup"], *signature} - set(kept))] = np.nan
    return ch.Cohort(x), new.truth["subgroup"]


@pytest.mark.parametrize("platform", ["same", "other"])
@pytest.mark.parametrize("share", [0.8, 1])
def test_a_sample_whose_signature_is_imputed_is_not_called(rules, share, platform):
    cohort, truth = with_gaps(rules, share, platform)
    prediction = rules.apply(cohort)
    calls, row = prediction.members["SG01"], prediction.table.loc["SG01"]
    assert calls[:40].isna().all() and list(calls[40:]) == list(truth[40:])
    assert (row["scale"], row["note"]) == (platform, "40 samples cannot be called for missing values")
    assert rules.predict(cohort.subset(truth.index[:3]))["SG01"].isna().all()


@pytest.mark.parametrize("platform", ["same", "other"])
def test_half_a_signature_is_enough(rules, platform):
    cohort, truth = with_gaps(rules, 0.5, platform)
    assert list(rules.predict(cohort)["SG01"]) == list(truth)


def test_scattered_gaps_leave_the_calls_as_they_were_found(learned):
    x = learned.cohort.expression
    cohort = ch.Cohort(x.mask(np.random.default_rng(0).random(x.shape) < 0.02), features=learned.cohort.features)
    found = ch.find_subgroups(cohort, max_subgroups=2, rng=0)
    assert found.rules.predict(cohort).astype(bool).equals(found.members)


def test_a_gap_is_seen_in_the_probe_that_stands_for_a_gene():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["ESR1", "ERBB2"])
    first = ch.Cohort(values)
    probes = pd.DataFrame({"faint": values["ESR1"] / 9, "clear": values["ESR1"], "other": values["ERBB2"]})
    probes.loc[0, "faint"] = probes.loc[1, "clear"] = np.nan
    second = ch.Cohort(probes, features=pd.DataFrame({"symbol": ["ESR1", "ESR1", "ERBB2"]}, probes.columns))
    rules = ch.Rules.learned(first, [Rule("high", "untested", [Condition.of_split(first, "ESR1", ">=", 0.0)])])
    assert list(np.flatnonzero(rules.predict(second)["high"].isna())) == [1]
