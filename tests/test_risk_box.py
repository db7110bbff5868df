import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.bumps.survival import expected_events, hunt_risk
from cancerhet.stats.logrank import logrank, logrank_z


def simulate(seed, ratio, n=300, p=200):
    generator = np.random.default_rng(seed)
    genes = pd.DataFrame(generator.normal(8, 2, size=(n, p))).add_prefix("g").rename(index="s{}".format)
    truth = (genes["g0"] > 8) & (genes["g1"] < 8)
    death, censoring = generator.exponential(np.where(truth, 60 / ratio, 60)), generator.uniform(30, 120, size=n)
    clinical = pd.DataFrame({"time": np.minimum(death, censoring), "event": 1 * (death < censoring), "stage": truth})
    return ch.Cohort(genes, clinical, time="time", event="event"), truth


def test_expected_events_are_the_logranks():
    generator = np.random.default_rng(0)
    time, event = generator.integers(1, 9, size=60) * 1.0, generator.random(60) < 0.6
    groups, strata = generator.integers(2, size=(2, 60))
    expected = np.bincount(groups, expected_events(time, event, strata))
    np.testing.assert_allclose(expected, logrank(time, event, groups, strata).expected)


@pytest.mark.parametrize("criterion", ["logrank", "hazard"])
def test_a_planted_box_is_recovered(criterion):
    cohort, truth = simulate(1, ratio=6)
    box = hunt_risk(cohort, criterion=criterion, permutations=39, rng=0)
    assert box.p_value == 1 / 40 and (box.members == truth).mean() > 0.9
    assert box.weights.loc["g0"].sum() > 0 > box.weights.loc["g1"].sum()


def test_noise_separates_the_fitted_box_but_not_the_held_out_one(holds_size):
    rejected, fitted, held_out = [], [], []
    for seed in range(60):
        cohort, _ = simulate(seed, ratio=1, n=60, p=100)
        box, outcome = hunt_risk(cohort, permutations=19, rng=seed), cohort.survival
        rejected.append(box.p_value <= 0.05)
        fitted.append(logrank_z(outcome["time"], outcome["event"], box.members.to_numpy()[:, None])[0])
        held_out.append(box.profile.loc[0.5, "z"])
    assert holds_size(rejected) and np.mean(fitted) > 2.5 and abs(np.mean(held_out)) < 0.5


def test_risk_that_the_label_explains_is_not_found_again():
    assert hunt_risk(simulate(1, ratio=6)[0], label="stage", permutations=39, rng=0).p_value > 0.05


def test_a_second_sample_of_a_patient_adds_no_evidence():
    cohort, _ = simulate(2, ratio=4, n=100)
    clinical = cohort.clinical.assign(patient=cohort.clinical.index)
    doubled = (pd.concat([table, table.rename(index="{}b".format)]) for table in (cohort.expression, clinical))
    twice = hunt_risk(ch.Cohort(*doubled, time="time", event="event", patient="patient"), permutations=9, rng=0)
    pd.testing.assert_frame_equal(twice.profile, hunt_risk(cohort, permutations=9, rng=0).profile)
    assert len(twice.members) == 200


def test_no_outcome():
    with pytest.raises(ch.InputError, match="time= and event="):
        hunt_risk(ch.Cohort(simulate(0, 1, n=30)[0].expression))


def test_nki295(real_cohort):
    box = hunt_risk(real_cohort("breast_nki295", time="time_months", event="event"), permutations=99, rng=0)
    assert box.p_value <= 0.05 and box.profile.loc[box.share, "hazard_ratio"] > 1.5


def test_hunt_bumps_gives_the_box_as_a_rule_that_can_be_saved(tmp_path):
    (cohort, truth), (other, other_truth) = simulate(1, ratio=6), simulate(2, ratio=6)
    bumps = ch.hunt_bumps(cohort, target="survival", rng=0)
    assert (bumps.members["bump 1"] == bumps.risk.members).all() and (bumps.members["bump 1"] == truth).mean() > 0.9
    assert bumps.table.loc["bump 1", "verdict"] == "prognostic"
    bumps.rules.save(tmp_path / "rules.json")
    assert (ch.Rules.load(tmp_path / "rules.json").predict(other)["bump 1"] == other_truth).mean() > 0.85
