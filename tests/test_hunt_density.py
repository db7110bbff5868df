import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import cancerhet as ch
from cancerhet.bumps.leaves import split_cohort
from cancerhet.bumps.partition import PrunedTree
from cancerhet.data.simulate import recovery


def test_the_staged_subgroup_is_recovered():
    for seed in (31, 32, 33):
        simulation = ch.simulate.staged(rng=seed)
        bumps = ch.hunt_bumps(simulation.cohort, label="stage", rng=0)
        assert recovery(simulation.truth, bumps.members[["bump 1"]]) >= 0.9
        assert bumps.rules.predict(simulation.cohort).astype(bool).equals(bumps.members)


def test_no_subgroup_gives_an_empty_result(holds_size):
    hunts = [ch.hunt_bumps(ch.simulate.no_subgroup("flat", n_genes=300, rng=seed).cohort) for seed in range(20)]
    assert holds_size([not hunt.table.empty for hunt in hunts])
    assert min(hunt.members.shape for hunt in hunts) == (150, 0)


def test_three_modes_on_one_component_give_two_bumps():
    position = np.repeat([0, 1, 2], [70, 40, 30])
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(140, 200))).add_prefix("g").rename(index=str)
    values.iloc[:, :30] += 3 * position[:, None]
    truth = pd.DataFrame({"middle": position == 1, "far": position == 2}, values.index)
    members = ch.hunt_bumps(ch.Cohort(values)).members
    assert members.shape[1] == 2 and recovery(truth, members) == 1


def test_another_partitioner():
    simulation = ch.simulate.staged(rng=34)
    bumps = ch.hunt_bumps(simulation.cohort, label="stage", partitioner=DecisionTreeClassifier(max_leaf_nodes=3), rng=0)
    assert len(bumps.leaves) == 3 and recovery(simulation.truth, bumps.members) == 1


def test_a_clear_stage_always_gets_its_leaf():
    for seed in range(6):
        leaves = split_cohort(ch.simulate.staged(n_genes=600, rng=seed).cohort, "stage")[1].values()
        assert any("METS" in leaf.name and leaf.samples[-23:].sum() >= 21 for leaf in leaves)


def test_the_prototype_target_boxes_prototypes_only_where_they_gather():
    generator = np.random.default_rng(0)
    values = pd.DataFrame(generator.normal(size=(120, 60))).add_prefix("g").rename(index=str)
    gathered = np.arange(120) < 30
    values.iloc[gathered, :20] += 3
    for minority, expected in ((gathered, 1), (generator.permutation(gathered), 0)):
        cohort = ch.Cohort(values, pd.DataFrame({"stage": np.where(minority, "D", "METS")}, values.index))
        one_leaf = PrunedTree(n_leaves=1)
        bumps = ch.hunt_bumps(cohort, label="stage", target="prototype", n_components=3, partitioner=one_leaf, rng=0)
        assert len(bumps.table) == expected
        assert all(gathered[members].mean() > 0.9 for _, members in bumps.members.items())
