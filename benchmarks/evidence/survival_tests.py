"""False positives and power of the log-rank test, the score test and Cox regression, on simulated patients."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks.studies import holds_size, rate
from cancerhet.stats.cox import cox
from cancerhet.stats.logrank import logrank, score_z


def outcome(hazard, generator):
    """Exponential times under uniform censoring. At hazard 1, 37% of patients have the event."""
    death, visit = generator.exponential(1 / hazard), generator.random(len(hazard))
    return np.minimum(death, visit), death <= visit


def run():
    generator = np.random.default_rng(0)
    for size, n, ratio in [
        (3, 200, 1),
        (5, 200, 1),
        (10, 200, 1),
        (35, 200, 1),
        (100, 200, 1),
        (10, 20, 1),
        (10, 200, 3),
        (35, 200, 2),
    ]:
        group = np.arange(n) < size
        tests = [logrank(*outcome(np.where(group, ratio, 1.0), generator), group, rng=generator) for _ in range(500)]
        chi_square, default = np.array([(test.p_chi_square, test.p_value) for test in tests]).T <= 0.05
        row = {"log-rank": f"{size} of {n}", "hazard ratio": ratio, "chi-square": rate(chi_square)}
        yield row | {"default": rate(default), "holds 5%": holds_size(default) if ratio == 1 else ""}
    for size in (3, 5, 10, 35, 100):
        draws = (score_z(*outcome(np.ones(200), generator), np.arange(200) < size) for _ in range(20_000))
        p = 2 * norm.sf(np.abs(list(draws)))
        yield {"chi-square, no effect": f"{size} of 200"} | {f"at {level}": rate(p <= level) for level in (0.05, 0.001)}
    for ratio in (1, 1.5):
        scores = generator.normal(size=(2000, 200))
        rejected = np.abs([score_z(*outcome(ratio**x, generator), x) for x in scores]) > norm.isf(0.025)
        yield {"score test, hazard ratio per SD": ratio, "rejected": rate(rejected)}
    for size, ratio in [(5, 1), (35, 1), (35, 2), (20, 1e-9)]:
        rejected = []
        for _ in range(300):
            covariates = pd.DataFrame({"age": generator.normal(size=200), "group": np.arange(200) < size})
            time, event = outcome(np.where(covariates["group"], ratio, 1) * 1.3 ** covariates["age"], generator)
            rejected.append(cox(pd.DataFrame({"time": time, "event": event}), covariates)["p_value"]["group"] <= 0.05)
        row = {"Cox, adjusted for age": f"{size} of 200", "hazard ratio": round(ratio, 3), "rejected": rate(rejected)}
        yield row | {"holds 5%": holds_size(rejected) if ratio == 1 else ""}
