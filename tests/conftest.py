import json
import os
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from hypothesis import settings
from scipy.stats import binomtest

import cancerhet as ch

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def reference():
    """Loads a file of tests/reference: the cases of a JSON file, or a CSV table."""

    def load(name):
        path = Path(__file__).parent / "reference" / name
        return json.loads(path.read_text())["cases"] if path.suffix == ".json" else pd.read_csv(path)

    return load


@pytest.fixture(scope="session")
def shared():
    """The folder of real cohorts and files that may not be redistributed."""
    if "CANCERHET_SHARED" not in os.environ:
        pytest.skip("set CANCERHET_SHARED to the folder of real cohorts")
    return Path(os.environ["CANCERHET_SHARED"])


@pytest.fixture(scope="session")
def real_cohort(shared):
    def load(name, **options):
        folder = shared / "data" / "cohorts" / name
        return ch.read_cohort(folder / "expression.tsv.gz", folder / "clinical.csv", **options)

    return load


@pytest.fixture(scope="session")
def holds_size():
    """Whether a one-sided binomial test at 0.01 accepts that these rejections have a rate of at most 5%."""

    def holds(rejections):
        return binomtest(int(sum(rejections)), len(rejections), 0.05, alternative="greater").pvalue >= 0.01

    return holds
