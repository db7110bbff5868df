"""The enumeration against brute force, and the linking on planted and shuffled data."""

from itertools import pairwise
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.stats import hypergeom

import cancerhet as ch
from cancerhet.genesets.families import find_cores
from cancerhet.genesets.grid import enumerate_instances, grid_sizes, tolerance_bound
from cancerhet.genesets.overlaps import STRIP, close_to, rows_to_add, strip_tables
from cancerhet.genesets.partitions import Ranks, spanning_forests
from cancerhet.genesets.stability import compare_stability
from cancerhet.genesets.tables import core_table


def distances(values, size):
    """From the definition: a sample is in a partition if it is above every sample that is left out."""
    picked = (values > np.sort(values, axis=0)[-size - 1]).astype(int)
    return size - picked.T @ picked


def components(linked, least):
    labels = connected_components(linked, directed=False)[1]
    return {frozenset(np.flatnonzero(labels == k)) for k in np.flatnonzero(np.bincount(labels) >= least)}


def collapsed(groups, apart, tolerance, chance):
    largest = [sorted(group) for group in groups if len(group) == max(map(len, groups))]
    means = [apart[np.ix_(group, group)][np.triu_indices(len(group), 1)].mean() for group in largest]
    return bool(means) and 1 - min(means) / chance < (1 - tolerance / chance) / 4 - 1e-12


def brute_force(values, stop, least, sentinels=frozenset()):
    n, p = values.shape
    sizes, found = np.arange(3, n - 2), set()
    for size, bound in zip(sizes, tolerance_bound(sizes, n, p, min_features=least), strict=True):
        apart, before = distances(values, size), set()
        for tolerance in range(bound + 1):
            groups = components(apart <= tolerance, least)
            guarded = [group for group in groups if sentinels and 2 * len(group & sentinels) >= len(sentinels)]
            if any(old <= group and not old & sentinels for group in guarded for old in before):
                break
            if stop == "collapse" and collapsed(groups, apart, tolerance, size * (n - size) / n):
                break
            found |= {(size, tolerance, group) for group in groups}
            before = groups
    return found


def listed(grid, columns):
    rows = grid.instances
    return {(rows.at[k, "size"], rows.at[k, "tolerance"], frozenset(columns[grid.features(k)])) for k in rows.index}


def tangled(seed, n, p, ties):
    """Genes around a ring of programmes, so that neighbours match and the whole is a chain."""
    generator = np.random.default_rng(seed)
    k = 3 + p // 12
    factors, place = generator.normal(size=(n, k)), generator.uniform(0, k, p)
    weights = np.maximum(0, 1 - np.abs((place - np.arange(k)[:, None] + k / 2) % k - k / 2))
    values = factors @ weights + generator.normal(size=(n, p)) * generator.uniform(0, 0.3, p)
    return {"none": values, "rounded": values.round(1), "floored": values.round(1).clip(-0.3, 1)}[ties]


matrices = st.builds(
    tangled,
    st.integers(0, 10**6),
    st.integers(16, 44),
    st.integers(8, 60),
    st.sampled_from(["none", "rounded", "floored"]),
)


@given(matrices, st.sampled_from(["collapse", "bound", "sentinel"]), st.integers(3, 6), st.integers(0, 99))
def test_the_grid_equals_brute_force_in_any_order(values, stop, least, seed):
    generator = np.random.default_rng(seed)
    rows, columns = (generator.permutation(length) for length in values.shape)
    sentinels = np.argsort(-np.corrcoef(values.T)[0])[: 3 * (stop == "sentinel")]
    moved = np.flatnonzero(np.isin(columns, sentinels))
    grid = enumerate_instances(values[rows][:, columns], stop=stop, sentinels=moved, min_features=least, min_size=3)
    assert listed(grid, columns) == brute_force(values, stop, least, frozenset(sentinels))


@pytest.mark.parametrize(("n", "ties"), [(70, "none"), (130, "floored"), (270, "rounded")])
def test_many_words_blocks_and_second_searches_equal_brute_force(n, ties):
    values = tangled(n, n, 80, ties)
    grid = enumerate_instances(values, min_size=3)
    assert (grid.limits["last"] < grid.limits["bound"]).any()
    assert listed(grid, np.arange(80)) == brute_force(values, "collapse", 6) != set()


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_forests_are_exact_at_every_tolerance_on_heavily_tied_noise(seed, levels):
    generator = np.random.default_rng(seed)
    values, sizes = generator.integers(levels, size=(12, 40)).astype(float), np.arange(3, 9)
    caps = generator.integers(sizes + 1)
    for size, cap, forest in zip(sizes, caps, spanning_forests(Ranks.of(values), sizes, caps), strict=True):
        short = np.full((40, 40), 99)
        short[forest[:, 0], forest[:, 1]] = forest[:, 2]
        for tolerance in range(cap + 1):
            assert components(short <= tolerance, 2) == components(distances(values, size) <= tolerance, 2)


@pytest.mark.parametrize("size", [1, 7, 8, 9, 63, 64, 65, 511, 512, 530])
def test_close_pairs_equal_a_matrix_product_where_the_counter_gains_a_digit(size):
    n = size + size // 2 + 3
    picks = np.random.default_rng(size).random((600, n)).argsort(axis=1)[:, :size]
    picks[-1] = picks[5]
    members = np.zeros((600, n), "f4")
    np.put_along_axis(members, picks, 1, axis=1)
    shared = members @ members.T
    rows = rows_to_add(picks, n)
    edges = np.array([0, 512, 513, 600])
    found = np.empty(STRIP, np.int64)
    for need in {-1, 0, 1, int(np.median(shared)) + 1, size, size + 1, 8 * size}:
        for table, (start, end) in zip(strip_tables(rows, size, n, edges), pairwise(edges), strict=True):
            for gene in range(4, 600, 7):
                places = found[: close_to(table, rows, gene, size, need, found)]
                assert np.array_equal(places[places < end - start], np.flatnonzero(shared[gene, start:end] >= need))


@pytest.mark.parametrize("sizes", [np.arange(20, 27), np.array([48, 51, 55])])
def test_forests_are_exact_in_knots_that_fill_strips_of_their_own(sizes):
    generator = np.random.default_rng(1)
    values = generator.normal(size=(70, 3))[:, generator.choice(3, 1900, p=[0.6, 0.35, 0.05])]
    values = (values + generator.normal(size=values.shape) * generator.uniform(0.25, 1.2, 1900)).round(1)
    for size, forest in zip(sizes, spanning_forests(Ranks.of(values), sizes, np.full(len(sizes), 8)), strict=True):
        apart = distances(values, size)
        assert np.array_equal(apart[forest[:, 0], forest[:, 1]], forest[:, 2])
        peer = minimum_spanning_tree(np.triu(np.where(apart <= 8, apart + 1, 0), 1))
        assert np.array_equal(forest[:, 2], np.sort(peer.data) - 1)


def test_forests_are_exact_among_several_large_knots():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(70, 4))[:, generator.integers(4, size=600)]
    values = (values + generator.normal(size=values.shape) * generator.uniform(0.2, 0.9, 600)).round(1)
    sizes, caps = np.arange(30, 40), np.full(10, 12)
    for size, forest in zip(sizes, spanning_forests(Ranks.of(values), sizes, caps), strict=True):
        short, apart = np.full((600, 600), 99), distances(values, size)
        short[forest[:, 0], forest[:, 1]] = forest[:, 2]
        assert all(components(short <= t, 2) == components(apart <= t, 2) for t in range(1, 13))


def test_the_bound_is_the_last_tolerance_that_the_tree_count_allows():
    sizes = grid_sizes(100)
    bounds = tolerance_bound(sizes, 100, 5000)
    expected = [
        len(sizes) * float(comb(5000, 6) * 6**4) * hypergeom.sf(sizes - t - 1, 100, sizes, sizes) ** 5
        for t in (bounds, bounds + 1)
    ]
    assert (expected[0] <= 0.001).all() and (expected[1] > 0.001).all()


def cohort_of(values, **options):
    return ch.Cohort(pd.DataFrame(values).add_prefix("g").add_prefix("s", axis=0), scale="log", **options)


@given(matrices, st.integers(0, 99))
def test_sets_do_not_depend_on_row_or_column_order(values, seed):
    frame = cohort_of(values).expression
    mixed = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    one, other = (ch.enumerate_gene_sets(ch.Cohort(table, scale="log"), min_features=3) for table in (frame, mixed))
    assert list(one.cores.items()) == list(other.cores.items())
    pd.testing.assert_frame_equal(one.members, other.members.loc[frame.index])


def planted(seed, n=150):
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(n, 1200))
    values[:, :400] += generator.normal(size=(n, 1)) * generator.uniform(1, 2.5, 400)
    values[:12, 400:408] += 4
    values[:, 408:420] += 1.7 * generator.normal(size=(n, 1))
    values[-20:, 420:430] -= 3.5
    return values


@pytest.mark.parametrize("max_sizes", [None, 24])
@pytest.mark.parametrize("seed", range(3))
def test_a_dominant_programme_is_one_set_and_hides_no_other(seed, max_sizes):
    origins = [
        np.searchsorted([400, 408, 420, 430], core, "right") for core in find_cores(planted(seed), max_sizes=max_sizes)
    ]
    assert sorted(tuple(set(origin)) for origin in origins) == [(0,), (1,), (2,), (3,)]


def test_scores_are_column_sums_and_members_are_the_planted_samples():
    cohort = cohort_of(planted(0))
    found = ch.enumerate_gene_sets(cohort, rng=0)
    for gene, high in (("g400", np.arange(150) < 12), ("g420", np.arange(150) < 130)):
        (name,) = (name for name, core in found.cores.items() if gene in core)
        assert (found.members[name] == high).all()
        np.testing.assert_allclose(found.scores[name], cohort.expression[found.cores[name]].sum(axis=1))
        own = found.instances(name).query("alone")
        counts = pd.Series([feature for k in own.index for feature in found.features(k)]).value_counts()
        assert set(found.cores[name]) == set(counts.index[counts >= len(own) / 2])
        assert [name] in list(found.cell(*own.iloc[0][["size", "tolerance"]])["sets"])


def test_repeated_patients_make_no_false_sets():
    generator = np.random.default_rng(0)
    values = np.repeat(generator.normal(size=(25, 1500)), 3, axis=0) + 0.1 * generator.normal(size=(75, 1500))
    clinical = pd.DataFrame({"who": np.repeat(np.arange(25), 3)}).add_prefix("s", axis=0)
    assert find_cores(values)
    found = ch.enumerate_gene_sets(cohort_of(values, clinical=clinical, patient="who"))
    assert found.cores == {} and found.members.shape == (75, 0)


def test_copies_of_one_probe_are_no_set_and_change_no_other():
    plain = cohort_of(planted(0)).expression
    noise = {f"noise{k}": k + 2.0 * plain["g1000"] for k in range(7)}
    copied = plain.assign(**noise, repeat=plain["g400"])
    copied.iloc[:5, copied.columns.get_indexer(["g1000", *noise])] = np.nan
    found = ch.enumerate_gene_sets(ch.Cohort(copied.iloc[:, ::-1], scale="log"), max_sizes=24)
    assert found.copies.to_dict() == dict.fromkeys(noise, "g1000") | {"repeat": "g400"}
    assert found.cores == ch.enumerate_gene_sets(ch.Cohort(plain, scale="log"), max_sizes=24).cores
    assert core_table(found).query("copies != ''")[["feature", "copies"]].to_numpy().tolist() == [["g400", "repeat"]]
    guarded = ch.enumerate_gene_sets(ch.Cohort(copied, scale="log"), stop="sentinel", sentinels=["repeat"], max_sizes=4)
    assert guarded.cores


def test_dukes_copies_make_no_set():
    duke = ch.datasets.load("breast_duke")
    found = ch.enumerate_gene_sets(duke)
    assert len(found.copies) == duke.expression.T.duplicated().sum() == 166
    assert len(found.cores) == 35 and "NBPF family" not in found.cores
    compared = compare_stability(duke, n_resamples=1, rng=0).expression
    assert not compared.T.duplicated().any()


def test_one_genes_probes_are_flagged_and_text_is_escaped():
    features = pd.DataFrame({"symbol": ["<b>X"] * 408 + [None] * 792}).add_prefix("g", axis=0)
    found = ch.enumerate_gene_sets(cohort_of(planted(0), features=features))
    assert list(found.table.index[found.table["artefact"]]) == ["<b>X probes", "<b>X probes (2)"]
    assert len(found.cores) == 4 and "<b>X" not in found._repr_html_()


@pytest.mark.parametrize("shape", [(3, 50), (11, 50), (12, 50), (40, 1), (40, 5)])
def test_too_little_data_gives_an_empty_result(shape):
    assert find_cores(np.random.default_rng(0).normal(size=shape)) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop": "never"}, "no stop rule"),
        ({"stop": "sentinel"}, "go together"),
        ({"sentinels": ["g1"]}, "go together"),
        ({"stop": "sentinel", "sentinels": ["MX1"]}, "None of the sentinel"),
        ({"min_features": 1}, "min_features"),
        ({"max_sizes": 2.5}, "max_sizes"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ch.InputError, match=message):
        ch.enumerate_gene_sets(cohort_of(tangled(0, 20, 10, "none")), **options)


@pytest.mark.parametrize("name", ["breast_nki295", "submap_dlbcl_d"])
def test_shuffled_genes_give_no_set(real_cohort, name):
    values, generator = real_cohort(name).expression.to_numpy(), np.random.default_rng(0)
    assert all(find_cores(generator.permuted(values, axis=0)) == [] for _ in range(2))


def test_a_floor_gives_no_set():
    assert find_cores(np.random.default_rng(0).normal(size=(100, 3000)).clip(min=1.3)) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("breast_vantveer78", {"estrogen", "proliferation", "ERBB2", "interferon"}),
        ("colon_gse17536", {"Y chromosome", "proliferation", "stromal collagen", "interferon"}),
    ],
)
def test_whole_arrays_run_unfiltered(real_cohort, name, expected):
    assert expected <= set(ch.enumerate_gene_sets(real_cohort(name)).cores)


@pytest.mark.parametrize("digits", [0, 3])
def test_forests_are_exact_between_checkpoints_and_across_hubs(digits):
    generator = np.random.default_rng(digits)
    programmes = generator.normal(size=(130, 5)) + generator.normal(size=(130, 1))
    values = programmes[:, generator.integers(5, size=400)]
    values = (2 * values + generator.normal(size=values.shape) * generator.uniform(0.3, 2, 400)).round(digits)
    sizes = np.arange(25, 89)
    caps = generator.integers(8, 25, len(sizes))
    for size, cap, forest in zip(sizes, caps, spanning_forests(Ranks.of(values), sizes, caps), strict=True):
        apart = distances(values, size)
        peer = minimum_spanning_tree(np.triu(np.where(apart <= cap, apart + 1, 0), 1))
        assert np.array_equal(forest[:, 2], np.sort(peer.data) - 1)
