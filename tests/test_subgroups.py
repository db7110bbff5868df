from typing import get_args

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.cluster import KMeans

import cancerhet as ch
from cancerhet.data.nulls import tail_probability
from cancerhet.data.simulate import agreement, recovery
from cancerhet.data.values import unit_rows
from cancerhet.stats.holm import holm
from cancerhet.subgroups.neighbours import KnownNeighbours, nearest_genes
from cancerhet.subgroups.power import power_map
from cancerhet.subgroups.search import search


@pytest.fixture(scope="module")
def staged():
    return ch.simulate.staged(rng=11)


@pytest.fixture(scope="module")
def found(staged):
    return ch.find_subgroups(staged.cohort, label="stage", covariates=["age"], max_subgroups=9, rng=0)


def verdicts(cohort, label=None):
    return {row.verdict for row in search(cohort, label=label).rows}


def test_the_staged_subgroup_is_the_one_discrete_row(staged, found):
    assert list(found.table["verdict"][:7]) == ["discrete"] + ["gradient"] * 6
    assert recovery(staged.truth, found.members[["SG01"]]) == 1
    assert list(found.members) == list(found.scores) == list(found.table.index)
    assert (found.members.sum() == found.table["size"]).all()
    assert ((found.scores > found.table["cut"]) & found.in_partition).equals(found.members)


def test_rules_reproduce_the_members(staged, found):
    """Rules read ranks within one tumour, so a tumour that lies on a gradient's arbitrary cut may change sides."""
    changed = (found.rules.predict(staged.cohort).astype(bool) != found.members).sum()
    assert changed.groupby(found.table["verdict"]).max()["discrete"] == 0
    assert changed.groupby(found.table["verdict"]).max()["gradient"] <= 1


def test_workers_do_not_change_the_result(staged, found):
    with parallel_config(n_jobs=2):
        again = ch.find_subgroups(staged.cohort, label="stage", covariates=["age"], max_subgroups=9, rng=0)
    pd.testing.assert_frame_equal(again.table, found.table)


def test_a_subgroup_of_one_partition():
    simulation = ch.simulate.staged(within="METS", shift=3, rng=12)
    result = ch.find_subgroups(simulation.cohort, label="stage", max_subgroups=2, rng=0)
    assert result.table["verdict"].iloc[0] == "discrete"
    assert recovery(simulation.truth, result.members[["SG01"]]) == 1
    assert result.rules.predict(simulation.cohort).astype(bool).equals(result.members)


def test_overlapping_subgroups_are_all_discrete():
    simulation = ch.simulate.overlapping(n_genes=2000, rng=13)
    result = ch.find_subgroups(simulation.cohort, max_subgroups=5, rng=0)
    assert list(result.table["verdict"]) == ["discrete"] * 4 + ["gradient"]
    assert result.subtypes["subtype"].nunique() == 2  # the other three cut across the tree
    assert recovery(simulation.truth, result.members) == 1


def test_cohorts_without_a_subgroup(holds_size):
    kinds = [kind for kind in get_args(ch.simulate.NullKind) if kind != "independent"] * 3
    cohorts = [ch.simulate.no_subgroup(kind, n_samples=80, n_genes=300, rng=i).cohort for i, kind in enumerate(kinds)]
    seen = [verdicts(cohort) for cohort in cohorts]
    assert holds_size(["discrete" in one for one in seen])
    assert holds_size([bool({"discrete", "probable"} & one) for one in seen], 0.2)
    assert all("gradient" in one for one in seen)


def test_the_whole_search_is_paid_for(holds_size, monkeypatch):
    """The same cohorts hold the error rate with the search's null, and break it with that of one fixed score."""
    cohorts = [ch.simulate.no_subgroup("flat", n_samples=50, n_genes=300, rng=seed).cohort for seed in range(25)]
    assert holds_size(["discrete" in verdicts(cohort) for cohort in cohorts])
    monkeypatch.setattr(
        "cancerhet.stats.splits.tail_probability", lambda _, *rest: tail_probability("one score", *rest)
    )
    assert not holds_size(["discrete" in verdicts(cohort) for cohort in cohorts])


def test_independent_genes_are_unsupported(holds_size):
    cohorts = [ch.simulate.no_subgroup("independent", n_samples=40, n_genes=300, rng=i).cohort for i in range(10)]
    assert holds_size([verdicts(cohort) != {"unsupported"} for cohort in cohorts])


def test_the_label_is_not_rediscovered():
    cohort = ch.simulate.staged(shift=0, rng=14).cohort
    assert "discrete" in verdicts(cohort) and "discrete" not in verdicts(cohort, "stage")


def test_repeated_samples_of_a_patient_are_not_evidence():
    once = ch.simulate.no_subgroup("independent", n_samples=14, n_genes=200, rng=0).cohort.expression
    copies = pd.concat({i: once + np.random.default_rng(i).normal(0, 0.02, once.shape) for i in range(6)})
    patients = copies.index.get_level_values(1)
    copies.index = [f"{patient}.{i}" for i, patient in copies.index]
    clinical = pd.DataFrame({"patient": patients}, copies.index)
    assert verdicts(ch.Cohort(copies, clinical, patient="patient")) == {"unsupported"}
    assert "discrete" in verdicts(ch.Cohort(copies))


@pytest.mark.parametrize("shape", [(10, 3), (12, 40), (40, 4)])
def test_tiny_cohorts_with_constant_genes(shape):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=shape)).add_prefix("g").assign(constant=1.0)
    result = ch.find_subgroups(ch.Cohort(values), rng=0, gene_sets={"set": ["g0", "g1"]})
    assert "discrete" not in set(result.table["verdict"])
    assert "constant" not in set(result.signatures["feature"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "Stadium"}, "Stadium"),
        ({"label": "time_months"}, "not a set of classes"),
        ({"min_size": 90}, "min_size"),
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"k": 30}, "from 1 to 20"),
        ({"adjust": "plate"}, "plate"),
        ({"label": "stage", "adjust": ["stage"]}, "confounded"),
    ],
)
def test_bad_options_are_refused(staged, options, message):
    with pytest.raises(ch.InputError, match=message):
        ch.find_subgroups(staged.cohort, **options)


def test_holms_method():
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_k_means_on_a_cloud_is_not_discrete_and_planted_groups_are():
    generator = np.random.default_rng(0)
    cloud = pd.DataFrame(generator.normal(size=(120, 1000))).add_prefix("gene").rename(index=str)
    clusters = pd.Series(KMeans(3, random_state=0).fit_predict(cloud), cloud.index)
    assert "discrete" not in set(ch.judge_subgroups(ch.Cohort(cloud, simulated=True), clusters, rng=0).table["verdict"])
    position = pd.Series(np.repeat([0, 1, 2], 40), cloud.index)  # the middle group lies between the other two
    cloud.iloc[:, :40] += 2 * position.to_numpy()[:, None]
    judged = ch.judge_subgroups(ch.Cohort(cloud, simulated=True), position.sample(frac=1, random_state=0), rng=0)
    assert list(judged.table["verdict"]) == ["discrete"] * 3
    assert judged.members["1"].equals(position == 1)


def test_a_wrong_split_of_a_true_subgroup_is_not_discrete(staged):
    noisy = staged.truth["subgroup"] ^ (np.arange(104) % 5 == 0)
    assert "discrete" not in set(ch.judge_subgroups(staged.cohort, noisy, rng=0).table["verdict"])
    with pytest.raises(ch.InputError, match="No sample id is shared"):
        ch.judge_subgroups(staged.cohort, noisy.reset_index(drop=True))


def test_power_rises_with_the_shift():
    cohort = ch.simulate.no_subgroup(n_samples=80, n_genes=400, rng=0).cohort
    before = cohort.expression.copy()
    power = power_map(cohort, shares=[0.4], shifts=[0.1, 3], n_repeats=3, rng=0)
    assert list(power["discrete"]) == [0, 1]
    assert cohort.expression.equals(before)


def test_sex_is_discrete_in_the_colon_cohort(real_cohort):
    cohort = real_cohort("colon_gse17536")
    result = ch.find_subgroups(cohort, max_subgroups=12, rng=0)
    indices = agreement((cohort.clinical["sex"] == "male").to_frame(), result.members).iloc[0]
    assert indices.max() >= 0.8
    assert tuple(result.table.loc[indices.idxmax(), ["verdict", "matches", "cause"]]) == ("discrete", "sex", "sex")


def test_known_classes_of_real_cohorts(real_cohort):
    nki, aml = real_cohort("breast_nki295"), real_cohort("aml_verhaak")
    truth = pd.DataFrame({"er": nki.clinical["er"] == 1, "erbb2": nki.by_symbol()["ERBB2"].rank(ascending=False) <= 52})
    assert (agreement(truth, ch.find_subgroups(nki, rng=0).members).max(axis=1) >= [0.8, 0.7]).all()
    classes = pd.get_dummies(aml.clinical["label"])
    assert agreement(classes, ch.find_subgroups(aml, rng=0).members).max(axis=1).mean() >= 0.8


@pytest.mark.parametrize("shift", [2, 3])
@pytest.mark.parametrize("nuisance", ["brightness", "three dense factors"])
def test_a_subgroup_beneath_factors_on_every_gene(nuisance, shift):
    generator, members = np.random.default_rng(5), np.arange(120) < 40
    loadings = np.full((1, 1000), 0.8) if nuisance == "brightness" else generator.normal(0, 1.2, (3, 1000))
    values = generator.normal(size=(120, 1000)) + generator.normal(size=(120, len(loadings))) @ loadings
    values[members, :40] += shift
    cohort = ch.Cohort(pd.DataFrame(values).add_prefix("G"), simulated=True)
    result = ch.find_subgroups(cohort, max_subgroups=2, rng=0)
    assert list(result.table["verdict"] == "discrete") == [True, False]
    assert list(result.members["SG01"]) == list(result.rules.predict(cohort)["SG01"]) == list(members)
    assert result.markers("SG01")["feature"].isin(cohort.expression.columns[:40]).mean() > 0.8


def test_copies_of_one_probe_are_not_a_signature():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 200))).add_prefix("g")
    assert verdicts(ch.Cohort(values.assign(a=values["g0"], b=values["g0"], c=values["g0"]))) == {"unsupported"}


@pytest.mark.parametrize("p", [3, 513, 1100])
def test_neighbours_equal_those_of_the_whole_matrix(p):
    z = unit_rows(np.random.default_rng(p).standard_normal((p, 30), np.float32))
    strengths, partners = nearest_genes(z)
    r = np.abs(z @ z.T) - 2 * np.eye(p)
    assert np.allclose(strengths, -np.sort(-r, axis=1)[:, : min(8, p - 1)], atol=1e-5)
    assert np.allclose(strengths, np.take_along_axis(r, partners, axis=1), atol=1e-5)


def test_an_earlier_search_changes_no_power_map():
    cohort, other = (ch.simulate.staged(n_genes=1200, rng=seed).cohort for seed in (0, 1))
    options = {"label": "stage", "shares": [0.1, 0.3], "shifts": [1.5, 2], "n_repeats": 3, "rng": 0}
    alone = power_map(cohort, **options)
    assert 0 < alone["discrete"].mean() < 1
    for searched in (cohort, other):
        found = ch.find_subgroups(searched, label="stage", max_subgroups=1, rng=0)
        pd.testing.assert_frame_equal(power_map(cohort, found=found, **options), alone)


@pytest.mark.parametrize(("p", "changed"), [(3, 0.4), (12, 0.2), (1500, 0), (1500, 0.05), (1500, 0.4), (1500, 1)])
def test_renewed_neighbours_equal_those_found_afresh(p, changed):
    generator = np.random.default_rng(p)
    values = generator.standard_normal((p + 1, 30), np.float32)
    known = KnownNeighbours.of(unit_rows(values[:-1]), np.arange(p))
    moved = generator.random(p + 1) < changed
    values[moved] += 2 * generator.normal(size=30)
    columns = generator.permutation(np.arange(1, p + 1))  # one gene has gone, and one is new
    z = unit_rows(values[columns])
    strengths, partners = known.renewed(z, columns)
    assert np.allclose(strengths, nearest_genes(z).strengths, atol=1e-5)
    assert np.allclose(strengths, np.take_along_axis(np.abs(z @ z.T), partners, axis=1), atol=1e-5)
    assert all(len({gene, *row}) == len(row) + 1 for gene, row in enumerate(partners))
