"""The inputs and the sections of the gene-sets report, without a kernel."""

import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.genesets.conserved import conserved_sets
from cancerhet.reporting import gene_sets as report
from cancerhet.reporting.catalogue import resolve_parameters
from cancerhet.reporting.page import Page
from cancerhet.reporting.runner import check_report


def write(folder, n, *, survival):
    generator = np.random.default_rng(n)
    factor, ids = generator.normal(size=n), pd.Index([f"s{k}" for k in range(n)], name="sample_id")
    values = generator.normal(size=(60, n)) + 3 * np.outer(np.arange(60) < 8, factor)
    folder.mkdir(parents=True)
    pd.DataFrame(values, [f"gene{k}" for k in range(60)], ids).to_csv(folder / "expression.csv", index_label="gene")
    times = generator.exponential(4.0**-factor)
    clinical = pd.DataFrame({"months": times.clip(max=1), "died": (times < 1).astype(int), "age": np.arange(n)}, ids)
    clinical.iloc[:, 0 if survival else 2 :].assign(ER=np.arange(n) % 3 > 0).to_csv(folder / "clinical.csv")
    return str(folder)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("cohorts")
    return [write(home / name, n, survival=n != 70) for name, n in (("a/x", 80), ("b/x", 70), ("tiny", 7))]


def test_unlike_cohorts_pass_through_every_section(folders, tmp_path):
    study = report.load(cohort=folders, time="months", event="died")
    assert study.stratifiers == {"x_1": "ER", "x_2": "ER", "tiny": "ER"}
    found = study.enumerate()
    tested = study.survival(found, rng=0)
    first, second, third, shared = report.answer(found, tested, conserved_sets(found))
    assert "Adverse: gene0/gene1" in first and "not tested" in second and "could be luck" in third
    assert "two cohorts or more: 1." in shared
    page = Page(tmp_path, jobs=1)
    for name in found:
        report.show_cohort(page, study, name, found[name], tested.get(name))
    report.show_example(page, study, found)
    report.show_survival_example(page, study, found, tested)
    report.show_published(page, study, found, tested)
    report.show_trees(page, study, found, tested, 0)
    report.show_clustering(page, study, found, 0)
    report.show_methods(page, study)
    cores = pd.read_csv(tmp_path / "tables" / "cores_2_x_2.tsv", sep="\t")
    assert list(cores["feature"]) == [f"gene{k}" for k in range(8)]
    assert {"figure_1", "figure_2", "grid", "instances", "stability"} <= {
        p.stem for p in tmp_path.glob("figures/*.png")
    }


def test_the_strongest_links_are_shown_and_the_full_tables_folded(folders, monkeypatch):
    shown = []
    monkeypatch.setattr("cancerhet.reporting.page.display", lambda html: shown.append(html.data))
    study = report.load(cohort=folders[:1], time="months", event="died")
    found = study.enumerate()
    report.show_cohort(Page(jobs=1), study, "x", found["x"], study.survival(found, rng=0)["x"])
    _, lead, tests, cores = shown
    assert "<details>" not in lead and "adjusted p" in lead and "gene0, gene1" in lead
    assert tests.startswith("<details>") and "all, quartiles" in tests and cores.startswith("<details>")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "months"}, "both --time and --event"),
        ({"time": "days", "event": "died"}, "No cohort has"),
        ({"label": "stage"}, "No cohort has"),
        ({"label": "age"}, "over ten values"),
        ({"stop": "early"}, "no stop rule"),
        ({"stop": "sentinel", "sentinel": ["MX1"]}, "None of the sentinel"),
        ({"max_sizes": 0}, "max_sizes"),
        ({"clinical": "clinical.csv"}, "goes with --expression"),
    ],
)
def test_bad_input_is_refused_before_the_run(folders, options, message):
    with pytest.raises(ch.InputError, match=message):
        check_report("gene-sets", resolve_parameters("gene-sets", {"cohort": folders} | options))


def test_a_cohort_given_twice_is_refused(folders):
    with pytest.raises(ch.InputError, match="twice"):
        report.load(cohort=[folders[0], folders[0] + "/"])
