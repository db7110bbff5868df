"""A user's own notebook runs as our reports do, and a report behaves in JupyterLab."""

import json
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from joblib import effective_n_jobs
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from threadpoolctl import threadpool_info

import cancerhet as ch
from cancerhet.cli import main
from cancerhet.data.errors import option
from cancerhet.reporting import runner
from cancerhet.reporting.catalogue import declared_parameters, report_names, report_notebook
from cancerhet.reporting.studies import read_studies

MANUAL = Path(__file__).resolve().parent.parent / "docs/own-reports.md"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def status(command):
    with pytest.raises(SystemExit) as ended:
        main(shlex.split(command)[1:])
    return ended.value.code


def write(parameters, reading="", *others):
    tagged = [
        new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        new_code_cell(reading, metadata={"tags": ["reading"]}),
    ]
    nbformat.write(new_notebook(cells=[*tagged, *map(new_code_cell, others)]), "My Report.ipynb")


def test_the_manuals_recipe():
    blocks = [token.content for token in MarkdownIt().parse(MANUAL.read_text()) if token.type == "fence"]
    copy, figure, section, report, studies, batch = blocks
    assert status(copy) == 0
    path = "mine/reports/copy-number.ipynb"
    notebook = nbformat.read(path, 4)
    [cell] = [cell for cell in notebook.cells if "ch.pl.distributions" in cell.source]
    cell.source = figure
    notebook.cells += [new_markdown_cell("## Segments by stage"), new_code_cell(section)]
    nbformat.write(notebook, path)
    Path("studies.csv").write_text(studies)
    assert status(report) == 0 and status(batch) == 0

    [study] = read_studies("studies.csv")
    for out in (Path("results/mine"), Path("results/batch", study.folder)):
        html = (out / "report.html").read_text()
        assert "each level of loss" in html and ">Segments by stage</a>" in html
        record = json.loads((out / "run.json").read_text())
        assert record["report"] == path and path in record["inputs"]
        assert "tables/segment_counts.tsv" in record["outputs"]
    assert study.is_current(Path("results/batch"))
    nbformat.write(nbformat.read(report_notebook("copy-number"), 4), path)
    assert not study.is_current(Path("results/batch"))


def test_a_notebook_of_ones_own_takes_its_own_parameters_and_repeats():
    write("Level = 0.05", "%matplotlib inline", "print('twice', 2 * Level, seed)")
    assert status("cancerhet report 'My Report.ipynb' -p Level 0.2 --seed 3") == 0
    assert status("cancerhet report --parameters 'results/My Report/run.json' --out again") == 0
    assert "twice 0.4 3" in Path("again/report.html").read_text()
    Path("studies.csv").write_text("study,report,Level\nA,My Report.ipynb,0.3\n")
    assert read_studies("studies.csv")[0].parameters()["Level"] == 0.3


@pytest.mark.parametrize(
    ("parameters", "options", "message"),
    [
        ("expression = None", "--expression absent.tsv", "absent.tsv"),
        ("expression = None", "-p expresion x", "no parameter"),
        ("expression = open('x')", "", "plain default"),
    ],
)
def test_bad_input_exits_2_before_the_notebook_runs(parameters, options, message, monkeypatch, capsys):
    monkeypatch.delattr(runner, "_execute")
    write(parameters, "%load_ext autoreload\nimport cancerhet as ch\nch.read_cohort(expression)")
    assert status(f"cancerhet report 'My Report.ipynb' {options}") == 2
    assert message in capsys.readouterr().err and not Path("results").exists()


@pytest.mark.parametrize("content", [None, "", "[]", '{"cells": []}', '{"cells": [1]}'])
def test_a_file_that_is_no_report_is_named(content, capsys):
    if content is not None:
        Path("mine.ipynb").write_text(content)
    assert status("cancerhet report mine.ipynb") == 2
    assert "mine.ipynb" in capsys.readouterr().err


def test_a_users_mistake_is_not_called_a_fault_of_ours():
    write("x = 1", "x / 0")
    message = status("cancerhet report 'My Report.ipynb'")
    assert 'A cell of "My Report.ipynb" failed' in message and "ZeroDivisionError" in message


def test_a_page_changes_no_setting_and_claims_no_file(monkeypatch):
    shown = []
    monkeypatch.setattr("cancerhet.reporting.page.display", lambda output: shown.append(output.data))
    before = (dict(plt.rcParams), threadpool_info(), effective_n_jobs(None))
    page = ch.Page()
    page.say(f"Give {option('scale', 'log')}.", page.if_saved("See tables/."))
    assert (dict(plt.rcParams), threadpool_info(), effective_n_jobs(None)) == before
    assert "scale=" in shown[0] and "--" not in shown[0] and "tables" not in shown[0]


@pytest.mark.parametrize("name", report_names())
def test_the_prose_of_a_report_names_no_flag_or_file(name):
    cells = nbformat.read(report_notebook(name), 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.findall(r"\W(?:--[a-z]+|-p )|tables/|figures/|rules\.json|run\.json", prose)
    assert {"out", "seed", "jobs"} <= declared_parameters(name).keys()


def test_a_plot_that_ends_a_cell_is_shown_once():
    start = "%matplotlib inline\nimport cancerhet as ch, pandas as pd\nsizes = pd.Series([20, 30], name='samples')"
    panels = "ch.pl.cohort_sizes_by_cancer(sizes.to_frame().assign(cancer='lung'))"
    sources = [start, panels, f"figure = {panels}", "ch.pl.cohort_sizes(sizes)"]
    notebook = NotebookClient(new_notebook(cells=list(map(new_code_cell, sources)))).execute()
    pictures = [sum("image/png" in output.get("data", {}) for output in cell.outputs) for cell in notebook.cells]
    assert pictures == [0, 1, 1, 1]


def test_every_public_name_loads():
    assert {"itan", "pl", "power_map", "Prim", "replicate"} <= set(dir(ch))
    assert all(getattr(ch, name).__name__.endswith(name) for name in dir(ch))
