import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cancerhet as ch
from cancerhet.stats.covariation import covariation, normal_scores
from cancerhet.stats.cut import find_cut
from cancerhet.stats.gap import gap_test
from cancerhet.stats.resampling import resample
from cancerhet.stats.separation import grain_of, separate

ONE_MODE = {
    "flat": lambda g: g.uniform(size=150),
    "skewed": lambda g: g.lognormal(size=150),
    "cauchy": lambda g: g.standard_cauchy(150),
    "peak with a shoulder": lambda g: g.uniform(size=150) * np.where(g.random(150) < 0.5, 0.02, 1),
    "rounded": lambda g: g.uniform(0, 6, 150).round(),
    "floored": lambda g: np.maximum(g.normal(size=150), -0.7),
    "four outliers": lambda g: g.normal(size=150) + 30 * (np.arange(150) < 4),
}


@pytest.mark.parametrize("shape", ONE_MODE)
def test_one_mode_is_rejected_at_most_5_percent(holds_size, shape):
    assert holds_size(resample(lambda g: gap_test(ONE_MODE[shape](g)).p_value <= 0.05, 200, rng=0))


@pytest.mark.parametrize(("size", "shift"), [(10, 20), (20, 10), (100, 6)])
def test_planted_gaps_are_found_and_cut(size, shift):
    members = np.arange(200) < size
    score = np.random.default_rng(0).normal(size=200) + shift * members
    gap = gap_test(score)
    assert gap.p_value < 0.001
    assert ((score > find_cut(score, within=(gap.low, gap.high)).value) != members).sum() <= 1


@given(st.integers(0, 1000), st.sampled_from([-1000.0, -1.0, 0.001, 7.0]))
def test_order_sign_and_units_do_not_matter(seed, factor):
    generator = np.random.default_rng(seed)
    score = generator.normal(size=60) + 4 * (np.arange(60) < 25)
    assert gap_test(generator.permutation(score) * factor + 3).statistic == pytest.approx(gap_test(score).statistic)


def test_degenerate_scores():
    assert gap_test(np.ones(50)).p_value == gap_test([1, 2, 3]).p_value == gap_test([0] * 30 + [1] * 30).p_value == 1
    with pytest.raises(ch.InputError, match="finite"):
        gap_test([np.nan] * 20)


@pytest.mark.parametrize("floor", [-1.0, 0.0, 0.8])
@pytest.mark.parametrize("mixed_signs", [False, True])
def test_a_floored_programme_has_no_gap(holds_size, floor, mixed_signs):
    signs = np.where(mixed_signs & (np.arange(20) % 2 == 0), -1.0, 1.0)

    def rejects(generator):
        values = np.maximum(np.outer(generator.normal(size=400), signs) + generator.normal(0, 0.15, (400, 20)), floor)
        return separate(values @ signs, grain_of(values, signs)).p_value <= 0.05

    assert holds_size(resample(rejects, 60, rng=0))


def test_genes_that_are_truly_off_show_a_gap_but_one_gene_does_not():
    values = np.random.default_rng(0).normal(6, 0.7, (100, 5)) * (np.arange(100) < 50)[:, None]
    assert separate(values.sum(axis=1), grain_of(values, np.ones(5))).p_value < 0.001
    assert separate(values[:, 0], grain_of(values[:, :1], np.ones(1))).p_value > 0.05


def test_classes_of_different_shapes_are_not_a_gap(holds_size):
    classes = np.repeat([0, 1], 250)

    def rejects(generator):
        score = (generator.exponential(size=500) - 1) * np.where(classes, 0.2, 3)
        return separate(score, grain_of(score[:, None], np.ones(1)), classes).p_value <= 0.05

    assert holds_size(resample(rejects, 100, rng=0))


def test_one_cut_serves_classes_with_opposite_shares():
    generator, classes = np.random.default_rng(0), np.repeat([0, 1], 80)
    members = generator.random(160) < np.where(classes, 0.8, 0.2)
    score = generator.normal(size=160) + 12 * members + 5 * classes
    found = separate(score, grain_of(score[:, None], np.ones(1)), classes)
    assert found.p_value < 0.001
    assert ((score - found.offsets[classes] > found.cut) == members).all()


def test_covariation_of_fixed_floored_genes_holds_its_level(holds_size):
    def rejects(generator):
        scores = normal_scores(np.maximum(generator.normal(size=(25, 6)), 1), rng=generator)
        return covariation(scores, np.ones(6), searched=None) >= -np.log(0.05)

    assert holds_size(resample(rejects, 400, rng=0))


def test_copies_of_a_gene_that_was_rounded_before_the_logarithm(holds_size):
    def rejects(generator):
        values = np.tile(np.log2(generator.gamma(5, 4, 300).round() + 1), (4, 1)).T
        return separate(values.sum(axis=1), grain_of(values, np.ones(4))).p_value <= 0.05

    assert holds_size(resample(rejects, 100, rng=0))
