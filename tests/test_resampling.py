import numpy as np
from joblib import parallel_config

from cancerhet.stats.resampling import bootstrap_counts, label_shuffler, p_value, resample


def test_nested_resampling_does_not_depend_on_the_workers():
    def outer(generator):
        return sum(resample(lambda inner: inner.random(), 5, rng=generator))

    with parallel_config(n_jobs=2):
        together = resample(outer, 70, rng=1)
    assert together == resample(outer, 70, rng=1)
    assert len(set(together)) == 70
    assert together != resample(outer, 70, rng=2)


def test_p_value_counts_rounding_ties_and_failed_replicates_against_the_finding():
    assert p_value(0.1 + 0.2, [0.3, 0.0, np.nan]) == 3 / 4
    assert p_value(np.nan, [1.0, 2.0]) == 1


def test_bootstrap_takes_whole_patients():
    patients = np.repeat(np.arange(30), 2)
    counts = bootstrap_counts(patients, np.random.default_rng(0))
    assert counts.sum() == 60
    assert (counts[::2] == counts[1::2]).all()


def test_shuffle_keeps_patients_together():
    shuffle = label_shuffler(list("aabbcxy"), [1, 1, 2, 2, 3, 4, 4])
    drawn = {"".join(labels) for labels in resample(shuffle, 200, rng=0)}
    assert len(drawn) == 3 * 2 * 2
    assert all(s[0] == s[1] and s[2] == s[3] and set(s[5:]) == {"x", "y"} for s in drawn)
