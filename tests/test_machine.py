"""Full disks, kills, read-only installations, legacy code pages, and files that are inputs and outputs at once."""

import errno
import json
import os
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

import cancerhet as ch
from cancerhet.cli import main
from cancerhet.reporting import runner
from cancerhet.reporting.catalogue import read_parameters, report_names, resolve_parameters
from cancerhet.reporting.page import Page
from cancerhet.reporting.record import read_run
from cancerhet.reporting.studies import read_studies
from cancerhet.stats.logrank import RiskSets
from cancerhet.stats.resampling import progress_bar
from cancerhet.stats.signatures import random_signature_z

COMMAND = [sys.executable, "-c", "from cancerhet.cli import main; main()"]


def run(*words):
    with pytest.raises(SystemExit) as ended:
        main([str(word) for word in words])
    return ended.value.code


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def planted():
    values = np.random.default_rng(0).normal(8, 1, (40, 60))
    values[:15, :10] += 4
    values = pd.DataFrame(values).rename(index="S≥{}".format, columns="gene{}".format)
    return values, ch.find_subgroups(ch.Cohort(values), rng=0).rules


@pytest.fixture
def tables(planted, tmp_path, monkeypatch):
    """Moves to a folder with mine.tsv and rules.json. In place of a kernel, a report writes the tables listed here."""
    values, rules = planted
    monkeypatch.chdir(tmp_path)
    values.T.to_csv("mine.tsv", sep="\t")
    rules.save("rules.json")
    names = ["scores"]

    def kernel(name, parameters, *_):
        staging = runner.staging_path(Path(parameters["out"]))
        (staging / "tables").mkdir()
        for table in names:
            values.T.add(len(names)).to_csv(staging / f"tables/{table}.tsv", sep="\t")
        return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(f"# {name} {names}")])

    monkeypatch.setattr(runner, "_execute", kernel)
    monkeypatch.setattr(runner.Kernel, "start", lambda self: None)
    return names


@pytest.mark.parametrize("out", ["mine.tsv", "./link.tsv", "rules.json"])
def test_predict_keeps_its_inputs_under_any_name(tables, out):
    os.link("mine.tsv", "link.tsv")
    before = Path(out).read_bytes()
    assert run("predict", "rules.json", "--expression", "mine.tsv", "--out", out) == 2
    assert Path(out).read_bytes() == before


def test_a_report_keeps_an_earlier_table_that_is_its_input(tables, capsys):
    assert run("report", "--expression", "mine.tsv", "--out", "out") == 0
    before = Path("out/tables/scores.tsv").read_bytes()
    tables[:] = ["other"]
    assert run("report", "--expression", "out/tables/scores.tsv", "--out", "out") == 2
    assert "is an input" in capsys.readouterr().err and Path("out/tables/scores.tsv").read_bytes() == before


def test_a_batch_keeps_a_table_that_is_named_like_its_index(tables):
    Path("index.tsv").write_text("study\treport\na\tnone\n")
    assert run("batch", "index.tsv", "--out", ".") == 2
    assert Path("index.tsv").read_text().startswith("study\treport\na")


@pytest.mark.parametrize("moves", range(6))
def test_the_run_after_a_kill_knows_its_own_files(tables, monkeypatch, moves):
    given = {"expression": "mine.tsv", "out": "out"}
    runner.run_report("subgroups", given)
    Path("out/tables/notes.tsv").write_text("mine")
    replace = os.replace
    allowed = iter(range(moves))

    def until_killed(source, target):
        if next(allowed, None) is None:
            raise SystemExit
        replace(source, target)

    tables[:] = ["scores", "killed"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "replace", until_killed)
        runner.run_report("subgroups", given)
    tables[:] = ["last"]
    runner.run_report("subgroups", given)
    assert files(Path("out")) == {"report.html", "report.ipynb", "run.json", "tables/last.tsv", "tables/notes.tsv"}


def test_a_disk_that_fills_in_the_kernel_is_one_line(tmp_path, monkeypatch):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(f"raise OSError({errno.ENOSPC}, 'Full')")])
    notebook.metadata["kernelspec"] = {"name": "python3", "language": "python", "display_name": "Python"}
    nbformat.write(notebook, tmp_path / "full.ipynb")
    monkeypatch.setattr(runner, "report_notebook", lambda name: tmp_path / "full.ipynb")
    [line] = run("report", "--out", tmp_path / "out").splitlines()
    assert os.strerror(errno.ENOSPC) in line and not (tmp_path / "out").exists()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["check"], ["predict", "rules.json"]])
def test_output_to_a_full_disk_ends_in_one_line(tables, words):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *words, "--expression", "mine.tsv"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode in (1, 2) and b"Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith(b"Error:") and os.strerror(errno.ENOSPC).encode() in done.stderr


def test_a_legacy_code_page_loses_nothing(tables):
    Path("clinical.csv").write_text("id,age\n" + "".join(f"S≥{i},≥{i % 2}\n" for i in range(40)), encoding="utf-8")
    options = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "capture_output": True, "check": True}
    data = ["--expression", "mine.tsv", "--clinical", "clinical.csv"]
    assert rb"\u2265" in subprocess.run([*COMMAND, "check", *data], **options).stdout
    assert "S≥7\t" in subprocess.run([*COMMAND, "predict", "rules.json", *data], **options).stdout.decode("utf-8")


def test_a_study_reads_neither_standard_input_nor_before_numpy_has_loaded():
    program = """if True:
        import os, stat, sys
        from cancerhet.reporting import isolation

        def thread(target, args, daemon):
            sys.exit(f"{'numpy' in sys.modules} {stat.S_ISFIFO(os.fstat(0).st_mode)} {args != [0]}")

        isolation.Thread = thread
        isolation._child()
    """
    assert subprocess.run([sys.executable, "-c", program], input=b"", capture_output=True).stderr.split() == [
        b"True",
        b"False",
        b"True",
    ]


@pytest.mark.parametrize("terminal", [False, True])
def test_a_progress_bar_needs_a_terminal(terminal, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress_bar(3, "Work") as bar:
        assert bar.disable != terminal


@pytest.mark.parametrize("report", report_names())
def test_a_number_from_plain_papermill_can_name_a_file(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"copy-number": {"segments": 2027}, "intercohort": {"geo_summary": 2027}}.get(report, {"expression": 2027})
    if report in ("copy-number", "bump-hunting"):
        given |= {"clinical": 2027, "label": 1}
    with pytest.raises(ch.InputError, match="2027"):
        runner.check_report(report, resolve_parameters(report, {}) | given)
    assert Page(2027).path("a", ".tsv") == Path("2027/a.tsv")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
DEEP = '{"format_version": 1, "report": ' + "[" * 100_000


@pytest.mark.parametrize(
    "text", [BOMB, "label: " + "[" * 5000, "a: &a [*a]", "#" * 2**19, DEEP], ids=["bomb", "deep", "loop", "long", "run"]
)
def test_a_parameter_file_has_limits(tmp_path, text):
    (tmp_path / "given").write_text(text)
    with pytest.raises(ch.InputError, match=r"list of lists|limit|recursion"):
        read_parameters(tmp_path / "given")


def test_the_other_limits_and_a_plain_alias(tmp_path):
    (tmp_path / "given").write_text("signal: &genes [A, B]\ntargets: *genes\n")
    assert read_parameters(tmp_path / "given")[0]["targets"] == ["A", "B"]
    with pytest.raises(ch.InputError, match="covariate"):
        resolve_parameters("subgroups", {"covariate": "[" * 5000 + "]" * 5000})
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 1, "report": "x" * 2**24}))
    with pytest.raises(ch.InputError, match="limit"):
        read_run(tmp_path / "run.json")
    (tmp_path / "studies.csv").write_text("study,seed\n" + "".join(f"s{i},0\n" for i in range(10_001)))
    with pytest.raises(ch.InputError, match="10,000"):
        read_studies(tmp_path / "studies.csv")


@pytest.mark.parametrize("combine", ["component", "sum"])
def test_constant_genes_are_never_drawn(combine):
    generator = np.random.default_rng(0)
    values = generator.normal(size=(50, 40))
    risk = RiskSets(generator.exponential(size=50), generator.random(50) < 0.7)
    padded = np.hstack([np.full((50, 30), 0.99), values])
    clean, found = (random_signature_z(each, 5, risk, combine=combine, rng=0) for each in (values, padded))
    np.testing.assert_allclose(found, clean)


def test_adjust_and_k_reach_the_report(monkeypatch):
    given = []
    monkeypatch.setattr(runner, "run_report", lambda name, parameters, **_: given.append(parameters))
    assert run("report", "--adjust", "batch", "--adjust", "purity", "--k", 4) == 0
    assert list(given[0]["adjust"]) == ["batch", "purity"] and given[0]["k"] == 4


def test_every_dependency_has_a_minimum():
    settings = ConfigParser()
    settings.read(Path(__file__).parent.parent / "settings.ini")
    assert [wanted for wanted in settings["requirements"]["install"].split() if ">=" not in wanted] == []
