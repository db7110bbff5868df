import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from cancerhet import InputError
from cancerhet.bumps.partition import PrunedTree, eligibility, held_out_deviance
from cancerhet.stats.trees import Grower, deviance


@pytest.fixture(scope="module")
def data(reference):
    table = reference("tree_104x50.csv")
    return table.drop(columns="y"), table["y"]


def r_numbers(tree):
    """R calls the root 1, and the children of node i 2i and 2i + 1."""
    paths = tree.conditions().items()
    return {node: int("1" + "".join("0" if sign == "<" else "1" for _, sign, _ in path), 2) for node, path in paths}


@pytest.mark.parametrize(("case", "leaves"), [("frame", 99), ("pruned_best3", 3)])
def test_every_node_is_rs(reference, data, case, leaves):
    X, y = data
    expected, model = reference("tree.json")[case], PrunedTree(n_leaves=leaves).fit(X, y)
    tree, numbers = model.tree_, r_numbers(model.tree_)
    table = tree.table()
    assert list(numbers.values()) == expected["node"]
    assert ["<leaf>" if tree.left[node] < 0 else X.columns[tree.column[node]] for node in numbers] == expected["var"]
    assert list(table["size"]) == expected["n"]
    np.testing.assert_allclose(table["deviance"], expected["dev"], atol=1e-9)
    cuts = [float(text[1:]) for text in expected["cutleft"] if text]
    np.testing.assert_allclose(tree.cut[table.index[~table["leaf"]]], cuts)
    assert [numbers[leaf] for leaf in model.apply(X)] == expected["leaf_of_row"]


def test_pruning_and_leave_one_out_are_rs(reference, data):
    cases, model = reference("tree.json"), PrunedTree().fit(*data)
    profile = model.profile_[::-1]
    assert list(profile.index) == cases["prune_deviance"]["size"]
    np.testing.assert_allclose(profile["penalty"], np.array(cases["prune_deviance"]["k"], dtype=float))
    np.testing.assert_allclose(profile["deviance"], cases["prune_deviance"]["dev"])
    np.testing.assert_allclose(profile["held_out_deviance"], cases["loo_deviance"]["dev"])
    assert (model.n_folds_, len(model.conditions())) == (104, 2)


def test_each_fold_is_rs(reference, data):
    X, codes = data[0].to_numpy(), pd.factorize(data[1], sort=True)[0]
    grower = Grower(X, codes)
    penalties = grower.grow().sequence()[0]
    rows = [held_out_deviance(grower.grow(~out), penalties, X[out], codes[out])[0] for out in np.eye(104, dtype=bool)]
    np.testing.assert_allclose(rows, reference("tree.json")["loo_deviance_per_row"]["value"], atol=1e-9)


@given(st.integers(0, 10**6))
def test_the_first_split_is_the_best_of_all_with_ties_and_weights(seed):
    generator = np.random.default_rng(seed)
    X, codes, weights = generator.integers(5, size=(30, 4)), np.arange(30) % 3, generator.integers(1, 4, size=30)

    def left_over(below):
        sides = [np.bincount(codes[side], weights[side], 3) for side in (below, ~below)]
        return deviance(sides).sum() if min(map(sum, sides)) >= 5 else np.inf

    tree = Grower(X, codes, min_gain=0).grow(weights)
    best = min(left_over(column < cut) for column in X.T for cut in range(1, 5))
    assert deviance(tree.counts[1:3]).sum() == pytest.approx(best)


def test_conditions_describe_the_leaves(data):
    X, y = data
    model = PrunedTree(n_leaves=6).fit(X, y)
    for leaf, conditions in model.conditions().items():
        inside = X.eval(" and ".join(f"{name} {sign} {cut}" for name, sign, cut in conditions))
        assert (inside == (model.apply(X) == leaf)).all()


def test_twins_leave_together():
    generator = np.random.default_rng(0)
    X, y, patients = generator.normal(size=(30, 100)), generator.integers(2, size=30), np.repeat(np.arange(30), 4)
    assert len(PrunedTree().fit(X[patients], y[patients]).conditions()) > 1
    assert len(PrunedTree().fit(X[patients], y[patients], patients).conditions()) == 1


def test_folds_ignore_the_order_of_rows(data):
    X, y = data
    forwards, backwards = PrunedTree(folds=5).fit(X, y), PrunedTree(folds=5).fit(X[::-1], y[::-1])
    pd.testing.assert_frame_equal(forwards.profile_, backwards.profile_)


def test_eligibility_tells_a_pure_leaf_from_a_mixed_one():
    y = np.repeat(["a", "b", "c"], 20)
    X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y == "c", [20, 0, 0])
    assert list(eligibility(PrunedTree(n_leaves=2).fit(X, y), X, y, n_resamples=50, rng=0)) == [1, 0]


@pytest.mark.parametrize(("options", "patients"), [({"folds": 1}, None), ({}, [1, 2]), ({}, [7] * 104)])
def test_bad_input(data, options, patients):
    with pytest.raises(InputError):
        PrunedTree(**options).fit(*data, patients)


def test_scikit_learn_conventions():
    check_estimator(PrunedTree(folds=3), on_skip=None)
