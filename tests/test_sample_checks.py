"""Copies, failed arrays, thin libraries and contradicted labels. The long study is in benchmarks/evidence."""

import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.data.arrays import failed_arrays
from cancerhet.data.check import describe
from cancerhet.data.components import leading_components
from cancerhet.data.copies import find_copies
from cancerhet.data.segments import Segments
from cancerhet.data.sex import sex_from_genes
from cancerhet.data.simulate_segments import simulate_segments
from cancerhet.reporting.page import Page


def frame(values):
    return pd.DataFrame(values).rename(index="S{:03d}".format, columns="gene{}".format)


def tumours(seed, n=60, genes=800):
    """Genes with levels of their own, and three programmes."""
    generator = np.random.default_rng(seed)
    programmes = generator.normal(size=(n, 3)) @ generator.normal(0, 0.4, (3, genes))
    return frame(generator.normal(8, 1.5, genes) + programmes + generator.normal(0, 0.6, (n, genes)))


def flagged(cohort, **options):
    flags = ch.check_samples(cohort, **options)["flag"]
    return flags[flags != ""].to_dict()


FAULTS = {
    "scrambled": lambda row, generator: generator.permutation(row),
    "shifted": lambda row, generator: row - 3,
    "noisy": lambda row, generator: row + generator.normal(0, 1.2, len(row)),
    "squeezed": lambda row, generator: 8 + 0.3 * (row - 8),
    "blank": lambda row, generator: 0 * row,
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("n", [20, 120])
def test_a_failed_array_is_flagged_and_no_other(fault, n):
    values = tumours(n, n)
    values.loc["S007"] = FAULTS[fault](values.loc["S007"], np.random.default_rng(0))
    found = flagged(ch.Cohort(values))
    assert list(found) == ["S007"] and "failed" in found["S007"]


def test_a_copy_does_not_vouch_for_a_failed_array():
    values = tumours(0)
    values.loc["S000"] = values.loc["S001"] = np.random.default_rng(0).permutation(values.loc["S000"])
    assert flagged(ch.Cohort(values)) == {"S000": "copy, failed", "S001": "copy, failed"}


@pytest.mark.parametrize("shift", [1, 3, 8])
def test_a_subtype_of_five_is_neither_failed_nor_one_patient(shift):
    values = tumours(shift)
    values.iloc[:5, :160] += shift
    cohort = ch.Cohort(values)
    assert flagged(cohort) == {} and cohort.patients.is_unique


def test_a_shifted_batch_is_left_to_the_search():
    values = tumours(0)
    values.iloc[:15] += 3
    assert not failed_arrays(ch.Cohort(values)).any()


def test_few_clean_samples_are_flagged():
    kinds = ["normal", "skewed", "flat", "heavy-tailed", "rounded", "floored", "independent"] * 2
    cohorts = [ch.simulate.no_subgroup(kind, n_samples=80, rng=seed).cohort for seed, kind in enumerate(kinds)]
    assert sum(len(flagged(cohort)) for cohort in cohorts) <= 0.02 * 80 * len(kinds)


def test_copies_are_found_in_any_order_and_count_as_one_patient():
    values = tumours(1)
    values.loc["again"] = 0.9 * values.loc["S003"] + np.random.default_rng(0).normal(1, 0.2, values.shape[1])
    values.loc["rounded"] = values.loc["S003"].round(1)
    expected = dict.fromkeys(["S003", "again", "rounded"], "S003")
    assert find_copies(values).to_dict() == find_copies(values.iloc[::-1, ::-1]).to_dict() == expected
    cohort = ch.Cohort(values)
    assert flagged(cohort) == dict.fromkeys(expected, "copy")
    assert cohort.patients.nunique() == 60 and cohort.subset(["again", "rounded"]).patients.nunique() == 1


@pytest.mark.parametrize("times", [2, 8])
def test_a_table_pasted_under_itself_gives_no_subgroup(times):
    values = frame(np.random.default_rng(0).normal(8, 1, (30, 400)))
    cohort = ch.Cohort(pd.concat([values.add_suffix(f".{i}", axis=0) for i in range(times)]))
    assert cohort.patients.nunique() == 30
    assert set(ch.find_subgroups(cohort, rng=0).table["verdict"]) <= {"unsupported"}


def test_copied_segments_are_flagged_and_count_as_one_patient():
    table = simulate_segments({"II": 4, "IV": 4}, rng=0).segments
    first = table["sample"].iloc[0]
    cohort = Segments(pd.concat([table, table[table["sample"] == first].assign(sample="again")]))
    assert flagged(cohort) == {first: "copy", "again": "copy"} and cohort.patients.nunique() == 8


def test_a_shallow_library_is_flagged():
    means = 2 ** (tumours(2) - 4)
    means.loc["S005"] /= 50
    checks = ch.check_samples(ch.Cohort(frame(np.random.default_rng(0).poisson(means))))
    assert list(checks.index[checks["flag"] != ""]) == ["S005"]
    assert {"depth", "detection"} <= set(checks.at["S005", "flag"].split(", "))


def two_sexes():
    values = tumours(3).rename(columns={"gene0": "RPS4Y1", "gene1": "JARID1D", "gene2": "XIST"})
    values.iloc[:30, :2] += 6
    values.iloc[30:, 2] += 6
    return values


@pytest.mark.parametrize(
    ("column", "male", "female"), [("sex", "male", "female"), ("Gender", "M", "F"), ("SEX", 2, 1), ("sex", 0, 1)]
)
def test_a_contradicted_sex_is_flagged_however_it_is_written(column, male, female):
    values = two_sexes()
    clinical = pd.DataFrame({column: [female] + [male] * 29 + [female] * 29 + [None]}, values.index)
    assert flagged(ch.Cohort(values, clinical)) == {"S000": "sex"}


def test_one_sex_or_no_markers_give_no_calls():
    assert sex_from_genes(ch.Cohort(two_sexes().iloc[30:])) is None
    assert sex_from_genes(ch.Cohort(tumours(0))) is None


def test_the_women_with_y_genes_in_the_colon_cohort_are_listed(real_cohort):
    cohort = real_cohort("colon_gse17536")
    y_genes = cohort.by_symbol()[["RPS4Y1", "DDX3Y", "KDM5D"]].mean(axis=1)
    contradicted = (y_genes > 7.6) != (cohort.labels("sex") == "male")  # the values leave a gap from 7.1 to 8.0
    listed = {sample for sample, flag in flagged(cohort).items() if "sex" in flag}
    assert listed == set(y_genes.index[contradicted]) and len(listed) == 7


def two_tissues():
    values = tumours(4)
    values.iloc[:30, :100] += 2
    columns = {"tissue": ["$b$"] + ["_a"] * 29 + ["$b$"] * 30, "ward": ["east", "west"] * 30, "age": range(60)}
    return ch.Cohort(values, pd.DataFrame(columns, values.index))


def test_a_wrong_label_is_flagged_only_where_the_classes_lie_apart():
    cohort = two_tissues()
    assert flagged(cohort) == flagged(cohort, label="TISSUE") == {"S000": "label"}
    assert flagged(cohort, label="ward") == {}
    assert "ward" not in set(leading_components(cohort).explained["column"])


def test_the_command_and_the_page_show_the_checks(tmp_path, monkeypatch):
    cohort = two_tissues()
    shown = []
    monkeypatch.setattr("cancerhet.reporting.page.display", lambda output: shown.append(str(output.data)))
    Page(tmp_path).what_was_read(cohort)
    for text in (describe(cohort), " ".join(shown)):
        assert "Flagged 1 of 60 samples" in text and "its genes are typical of" in text and "follows" in text
    assert {"audit.tsv", "samples.tsv", "samples.png"} <= {path.name for path in tmp_path.glob("*/*")}


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (2, 300), (3, 2), (12, 3), (12, 60)])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_tiny_or_constant_cohort_passes(shape, spread):
    values = pd.DataFrame(np.random.default_rng(0).normal(8.5, spread, shape))
    cohort = ch.Cohort(values, pd.DataFrame({"sex": "male", "empty": np.nan}, values.index))
    assert "None of the" in describe(cohort)


def test_one_enormous_feature_does_not_stop_the_checks():
    values = np.random.default_rng(0).normal(8, 1, (60, 300))
    values[:, 0] += 1e12
    cohort = ch.Cohort(pd.DataFrame(values).add_prefix("gene"), scale="log")
    assert len(ch.check_samples(cohort)) == 60
