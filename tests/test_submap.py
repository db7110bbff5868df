import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.data.simulate_cohorts import subclass_cohorts
from cancerhet.intercohort.submap import match_classes, signal_to_noise
from cancerhet.intercohort.summary import describe_submaps
from cancerhet.stats.resampling import resample

ORIGINAL_SCORES = [[0.579, -0.483, -0.357, -0.169], [0.725, -0.504, 0.581, -0.697], [-0.591, 0.552, -0.420, 0.553]]


@pytest.fixture(scope="module")
def pair():
    return list(subclass_cohorts([30, 27], n_genes=400, rng=0).values())


def test_signal_to_noise_uses_sample_deviations(pair):
    values, labels = pair[0].expression, pair[0].column("subclass")
    inside, outside = values[labels == "type 2"], values[labels != "type 2"]
    expected = (inside.mean() - outside.mean()) / (inside.std() + outside.std())
    np.testing.assert_allclose(signal_to_noise(values, labels[::-1])["type 2"], expected, atol=1e-4)


def test_scores_match_the_original_code_and_a2_is_b1(real_cohort):
    found = ch.submap(real_cohort("submap_breast_a"), real_cohort("submap_breast_b"), label="label", rng=0)
    np.testing.assert_allclose(found.scores, ORIGINAL_SCORES, atol=0.002)
    assert found.p_adjusted.loc["A2", "B1"] <= 0.05


def test_each_tissue_is_closest_to_its_own(real_cohort):
    found = ch.submap(real_cohort("submap_multi_a"), real_cohort("submap_multi_b"), n_resamples=99, rng=0)
    assert set(found.table.query("closest").index) == {(tissue, tissue) for tissue in ("Br", "Co", "Lu", "Pr")}


def test_only_the_default_holds_its_rate_on_shuffled_labels(pair, holds_size):
    tables, (a, b) = tuple(each.expression for each in pair), (each.column("subclass") for each in pair)

    def run(generator):
        found = match_classes(tables, (a, pd.Series(generator.permutation(b), b.index)), n_resamples=39, rng=generator)
        return found.p_adjusted.min(axis=None) <= 0.05, found.p_published.min(axis=None) <= 0.05

    default, published = np.array(resample(run, 100, rng=0)).T
    assert holds_size(default) and not holds_size(published)


def test_real_but_unrelated_classes_do_not_match(holds_size):
    def run(generator):
        cohorts = subclass_cohorts([60, 60], shared=False, rng=generator).values()
        return ch.submap(*cohorts, label="subclass", n_resamples=39, rng=generator).p_adjusted.min(axis=None) <= 0.05

    assert holds_size(resample(run, 40, rng=0))


def test_swapping_the_cohorts_transposes_and_order_is_ignored(pair):
    a, b = pair
    forward = ch.submap(a, b, label="subclass", n_resamples=19, rng=0)
    turned = b.subset(b.expression.index[::-1], b.expression.columns[::-1])
    backward = ch.submap(turned, a, label=(b.column("subclass"), "subclass"), n_resamples=19, rng=0)
    np.testing.assert_allclose(forward.scores, backward.reverse_scores.T, atol=1e-3)
    assert forward.p_adjusted.min(axis=None) == 1 / 20


def test_repeated_samples_of_a_patient_are_no_extra_evidence(pair, holds_size):
    a, b = pair
    copies = pd.concat([a.expression.iloc[:12]] * 4, ignore_index=True).rename(index=str)

    def run(generator):
        clinical = pd.DataFrame(
            {"who": np.tile(range(12), 4), "subclass": np.tile(generator.permutation(12) % 2, 4)}, copies.index
        )
        found = ch.submap(
            ch.Cohort(copies, clinical, patient="who"), b, label="subclass", n_resamples=39, rng=generator
        )
        return found.p_adjusted.min(axis=None) <= 0.05

    assert holds_size(resample(run, 40, rng=0))


def test_unusable_input_is_named(pair):
    a, b = pair
    labels = a.column("subclass")
    with pytest.raises(ch.InputError, match="two classes"):
        ch.submap(a, b, label=(labels[labels == "type 1"], "subclass"))
    with pytest.raises(ch.InputError, match='fewer than 3 patients have the label "odd"'):
        ch.submap(a, b, label=(labels.mask(labels.index == labels.index[0], "odd"), "subclass"))
    with pytest.raises(ch.InputError, match="share 0 gene symbols"):
        ch.submap(a, ch.Cohort(b.expression.add_suffix("_at"), b.clinical), label="subclass")


def test_labels_are_escaped(pair):
    a, b = pair
    found = ch.submap(a, b, label=("<b>" + a.column("subclass"), "subclass"), n_resamples=19, rng=0)
    assert "&lt;b&gt;type 1" in found._repr_html_()


def walk(markers_from, ranked_by, n_markers):
    ranked = ranked_by.sort_values(ascending=False, kind="stable")
    hit = ranked.index.isin(markers_from.sort_values(ascending=False, kind="stable").index[:n_markers])
    heights = np.cumsum(np.where(hit, ranked.abs() / ranked[hit].abs().sum(), -1 / (~hit).sum()))
    return heights[np.abs(heights).argmax()]


@pytest.mark.parametrize("n_genes", [50, 128, 301])
def test_scores_follow_the_whole_walk_with_tied_genes_and_unlabelled_samples(n_genes):
    generator = np.random.default_rng(n_genes)
    tables = [pd.DataFrame(generator.normal(size=(n, 12))[:, generator.integers(12, size=n_genes)]) for n in (17, 22)]
    labels = [pd.Series(np.arange(len(table) - 2) % k) for table, k in zip(tables, (2, 3), strict=True)]
    a, b = map(signal_to_noise, tables, labels)
    inside = tables[1].index.isin(labels[1].index[labels[1] == 2])
    own, rest = tables[1][inside], tables[1][~inside]
    np.testing.assert_allclose(b[2], (own.mean() - rest.mean()) / (own.std() + rest.std()), atol=1e-5)
    found = match_classes(tables, labels, n_markers=11, n_resamples=1, rng=0)
    np.testing.assert_allclose(found.scores, [[walk(a[i], b[j], 11) for j in b] for i in a], atol=1e-5)
    np.testing.assert_allclose(found.reverse_scores, [[walk(b[j], a[i], 11) for j in b] for i in a], atol=1e-5)


def test_tables_with_gaps_are_refused(pair):
    tables = [each.expression.mask(each.expression > 12) for each in pair]
    with pytest.raises(ch.InputError, match="missing"):
        match_classes(tables, [each.column("subclass") for each in pair])


def relabelled(cohort, names):
    return ch.Cohort(cohort.expression, cohort.clinical.replace(names), name=cohort.name)


@pytest.mark.parametrize(
    ("names", "agreement", "crossed"),
    [
        ({"type 1": "TYPE 1"}, "in 1 of 1 pair of cohorts.", False),
        ({"type 1": "type 2", "type 2": "type 3", "type 3": "type 1"}, "in 0 of 1 pair of cohorts. In 1 pair", True),
        ({"type 1": "type 2", "type 2": "type 1"}, "in 0 of 1 pair of cohorts, and only some do in 1 more", True),
    ],
)
def test_classes_agree_only_when_each_matches_its_namesake(pair, names, agreement, crossed):
    maps, _ = ch.submap_pairs([pair[0], relabelled(pair[1], names)], label="subclass", n_resamples=99, rng=0)
    said = describe_submaps(maps, "subclass")
    assert agreement in said and ("another name" in said) == crossed


def test_unlabelled_samples_are_named(pair):
    blank = relabelled(pair[1], {"type 3": None})
    assert (
        ch.submap(pair[0], blank, label="subclass", n_resamples=1).notes[0].startswith("Left out 9 samples of cohort2")
    )
    [remark] = ch.submap_pairs([pair[0], blank], label="subclass", n_resamples=1)[1]
    assert remark.startswith('cohort2: Left out 9 samples with no value in "subclass"')


@pytest.mark.parametrize("n", [512, 513, 1100])
def test_signal_to_noise_is_exact_across_bands_of_samples(n):
    generator = np.random.default_rng(n)
    values = pd.DataFrame(generator.normal(size=(n, 130)))
    labels = pd.Series(generator.choice(["a", "b", "c", None], n, p=[0.5, 0.3, 0.02, 0.18]))
    for name, found in signal_to_noise(values, labels).items():
        inside = values[labels == name]
        outside = values[labels != name]
        expected = (inside.mean() - outside.mean()) / (inside.std() + outside.std())
        np.testing.assert_allclose(found, expected, atol=1e-4)
