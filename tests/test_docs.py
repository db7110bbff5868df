"""Every sample in the README and docs/ is run or checked, and every link resolves.

A page's samples run in order, in a folder of small simulated files. A report runs up to and including its input checks,
and its kernel is stubbed: other tests run the kernels. GEO and the cluster are on loopback. A command that installs,
downloads or runs for minutes is checked against what it names. A command that this file does not know fails.
"""

import gzip
import json
import re
import shlex
import shutil
import sys
from configparser import ConfigParser
from contextlib import nullcontext
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import anndata
import nbformat
import numpy as np
import pytest
from distributed import LocalCluster
from markdown_it import MarkdownIt
from papermill.cli import papermill

import cancerhet as ch
from cancerhet.cli import main
from cancerhet.data.annotation import coding_genes
from cancerhet.data.simulate_segments import simulate_segments
from cancerhet.reporting import batch, runner
from cancerhet.reporting.catalogue import read_parameters, report_notebook, resolve_parameters
from cancerhet.stats.conditions import Condition
from cancerhet.stats.rules import Rule

ROOT = Path(__file__).resolve().parent.parent
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]
FOLLOWED_ELSEWHERE = "docs/own-reports.md"  # by test_own_reports.py, with a real kernel
ADDRESS = re.compile(r"(tcp|tls)://[\w.]+:\d+")
MARKERS = ["ERBB2", "GRB7", "STARD3", "PGAP3", "MIEN1", "PNMT", "TCAP", "MED1", "CDK12", "PSMD3"]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks(page):
    """The language and text of each block. An indented one counts as shell."""
    found = [token for token in tokens(page) if token.type in ("fence", "code_block")]
    return [(token.info if token.type == "fence" else "sh", token.content) for token in found]


# The reader's files


def tumours(rng):
    """A staged cohort whose subgroup is marked by the ERBB2 amplicon, with every clinical column that a page names."""
    others = [gene for gene in sorted(coding_genes())[::80] if gene not in MARKERS]
    symbols = [*others[:40], "ESR1", "GATA3", *others[40:]]
    for place, gene in enumerate(MARKERS):
        symbols[4 * place] = gene
    simulation = ch.simulate.staged(shift=4, sizes=(20, 20, 20, 20), symbols=symbols, rng=rng)
    clinical, members = simulation.cohort.clinical.copy(), simulation.truth["subgroup"]
    clinical["group"], clinical["patient"] = clinical["stage"], clinical.index
    clinical["stage"] = clinical["stage"].astype(str).map({"B": "I", "C": "II", "D": "III", "METS": "IV"})
    clinical["cluster"], clinical["er"] = (
        members.map({True: "A", False: "B"}),
        np.where(members, "negative", "positive"),
    )
    clinical[["months", "dmfs_months"]] = clinical[["time_months"] * 2].to_numpy()
    clinical[["status", "dmfs_event"]] = clinical[["event"] * 2].to_numpy()
    return simulation.cohort.expression.round(3), clinical.assign(sample_type="primary")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, (values, clinical) = tmp_path_factory.mktemp("reader"), tumours(0)
    for name in ("expression.tsv", "expression.tsv.gz", "values.tsv"):
        values.T.to_csv(folder / name, sep="\t")
    for name in ("clinical.csv", "patients.csv"):
        clinical.to_csv(folder / name)
    tumours(1)[0].T.to_csv(folder / "new_tumours.tsv", sep="\t")
    for seed, name in enumerate(["second_cohort", "colon", "breast", "nki", "uppsala", "lyon", "oslo", "kyoto"], 2):
        (folder / name).mkdir()
        other, table = tumours(seed)
        if name in ("lyon", "oslo", "kyoto"):
            table["stage"] = np.where(table["cluster"] == "A", "invasive", "superficial")
        other.T.to_csv(folder / name / "expression.tsv.gz", sep="\t")
        table.to_csv(folder / name / "clinical.csv")
    segments = simulate_segments({"II": 6, "III": 6, "IV": 6}, rng=0)
    ids = dict(zip(segments.clinical.index, clinical.groupby("stage").head(6).index[6:], strict=True))
    table = segments.segments.assign(sample=segments.segments["sample"].map(ids))
    table = table[["sample", "chromosome", "start", "end", "value"]].rename(columns={"value": "seg.mean"})
    for name in ("segments.seg", "tumours.seg", "new.seg"):
        table.to_csv(folder / name, sep="\t", index=False)
    (folder / "reactome.gmt").write_text("\t".join(["amplicon", "", *MARKERS]) + "\n")
    stanza = "[Term]\nid: GO:{}\nname: term {}\nnamespace: cellular_component\n{}\n\n"
    (folder / "go-basic.obo").write_text(
        "ontology: go\n\n" + stanza.format(1, 1, "") + stanza.format(2, 2, "is_a: GO:1")
    )
    rows = "".join(f"db\tP1\t{gene}\t\tGO:2\tref\tIDA\n" for gene in MARKERS)
    (folder / "goa_human.gaf.gz").write_bytes(gzip.compress(rows.encode()))
    [studies] = [text for _, text in blocks("docs/batches.md") if text.startswith("study,")]
    (folder / "studies.csv").write_text(studies)
    shutil.copytree(ROOT / "reports", folder / "reports")
    return SimpleNamespace(folder=folder, values=values, clinical=clinical)


def put_transbig(geo, values, clinical):
    """A simulated series with the accession and the column names of TRANSBIG."""
    columns = {"t.dmfs": "time_months", "e.dmfs": "event", "er": "er"}
    rows = [["!Series_title", "Simulated"], ["!Sample_platform_id", *["GPL96"] * len(values)]]
    rows += [
        ["!Sample_characteristics_ch1", *(f"{key}: {cell}" for cell in clinical[column])]
        for key, column in columns.items()
    ]
    table = values.set_axis([f"GSM{i}" for i in range(len(values))]).add_suffix("_at", axis=1).T.rename_axis("ID_REF")
    head, body = "".join("\t".join(row) + "\n" for row in rows), table.to_csv(sep="\t")
    series = f"{head}!series_matrix_table_begin\n{body}!series_matrix_table_end\n"
    geo.put("series/GSE7nnn/GSE7390/matrix/GSE7390_series_matrix.txt.gz", series)
    probes = "".join(f"{gene}_at\t{gene}\n" for gene in values)
    platform = f"!platform_table_begin\nID\tGene symbol\n{probes}!platform_table_end\n"
    geo.put("platforms/GPLnnn/GPL96/annot/GPL96.annot.gz", platform)


@pytest.fixture
def reader(files, geo, tmp_path, monkeypatch):
    """Moves into a copy of the files, beside one earlier report. Returns what a page may take the reader to have."""
    monkeypatch.chdir(shutil.copytree(files.folder, tmp_path / "reader"))
    put_transbig(geo, files.values, files.clinical)
    cohort = ch.Cohort(files.values, files.clinical, time="time_months", event="event")
    amplified = Condition.on_values(cohort, MARKERS, np.ones(10), files.values[MARKERS].sum(axis=1).mean())

    def kernel(name, parameters, *_):
        staging = runner.staging_path(Path(parameters["out"]))
        ch.Rules.learned(cohort, [Rule("SG01", "discrete", [amplified])]).save(staging / "rules.json")
        return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(f"# {name}")])

    def in_this_process(name, parameters, *_):
        runner.run_report(name, parameters)

    monkeypatch.setattr(runner, "_execute", kernel)
    monkeypatch.setattr(runner.Kernel, "start", lambda self: None)
    monkeypatch.setattr(batch, "run_isolated", in_this_process)
    runner.run_report("subgroups", {"expression": "expression.tsv"})
    objects = {"expression": files.values, "clinical": files.clinical, "adata": anndata.AnnData(files.values)}
    return {"ch": ch, "cohort": cohort, "signature": MARKERS, **objects}


@pytest.fixture
def scheduler(monkeypatch):
    """The address of a loopback cluster, which also stands in for SLURM's."""
    quiet = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "scheduler_kwargs": quiet}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
        slurm = SimpleNamespace(scale=lambda jobs: None, scheduler_address=cluster.scheduler_address)
        monkeypatch.setitem(sys.modules, "dask_jobqueue", SimpleNamespace(SLURMCluster=lambda **_: nullcontext(slurm)))
        yield cluster.scheduler_address


# The commands


def check_make(words):
    makefile = (ROOT / "Makefile").read_text()
    for word in words:
        pattern = rf"\$\({word.split('=')[0]}\)" if "=" in word else rf"^{re.escape(word)}:"
        assert re.search(pattern, makefile, re.MULTILINE), f"The Makefile has no {word}."


def check_extras(words):
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini")
    assert any(re.match(r"\.|cancerhet|git\+", word) for word in words), "This does not install cancerhet."
    assert set(re.findall(r"\w+", " ".join(re.findall(r"\[(.*?)\]", " ".join(words))))) <= set(settings["extras"])


def check_papermill(words):
    given = papermill.make_context("papermill", words).params
    notebook = Path(given["notebook_path"])
    assert notebook.read_bytes() == report_notebook(notebook.stem).read_bytes()
    stored = {key: value for file in given["parameters_file"] for key, value in read_parameters(file)[0].items()}
    runner.check_report(notebook.stem, resolve_parameters(notebook.stem, stored | dict(given["parameters"])))


def run_command(words):
    match words:
        case ["cancerhet" | ".venv/bin/cancerhet", *rest]:
            with pytest.raises(SystemExit) as ended:
                main(rest)
            assert ended.value.code == 0, shlex.join(words)
        case ["papermill", *rest]:
            check_papermill(rest)
        case ["dask", "scheduler" | "worker" as role, *rest]:
            parsed = import_module(f"distributed.cli.dask_{role}").main.make_context(role, [*rest])  # starts nothing
            known = {
                option for parameter in parsed.command.params for option in parameter.opts + parameter.secondary_opts
            }
            assert {word for word in rest if word.startswith("--")} <= known  # Dask itself lets others pass
        case ["make", *rest]:
            check_make(rest)
        case ["pip", "install", *rest]:
            check_extras(rest)
        case ["pip" | "apt-get", "download", *_] | [
            "python",
            "scripts/build_cohorts.py" | "scripts/build_annotation.py",
            *_,
        ]:
            assert any(" ".join(words) in script.read_text() for script in ROOT.glob("scripts/build_*.py")), words
        case ["python", "-m", "benchmarks", "speed" | "evidence" as kind, *names]:
            assert all((ROOT / "benchmarks" / kind / f"{name}.py").is_file() for name in names), names
        case ["pytest", *paths]:
            assert all((ROOT / path).exists() for path in paths if not path.startswith("-")), paths
        case _:
            pytest.fail(f"Teach tests/test_docs.py to run or check: {shlex.join(words)}")


def run_shell(text):
    for line in text.replace("\\\n", " ").splitlines():
        for command in line.split(" && "):
            if words := shlex.split(command, comments=True):
                run_command(words)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page) and page != FOLLOWED_ELSEWHERE])
def test_the_samples_of_a_page(page, reader, request):
    names = {} if page == "README.md" else reader
    for language, text in blocks(page):
        if ADDRESS.search(text) or "dask_jobqueue" in text:
            text = ADDRESS.sub(request.getfixturevalue("scheduler"), text)
        if language == "python":
            exec(compile(text, f"a sample of {page}", "exec"), names)
        elif language == "sh":
            run_shell(text)
        else:
            assert language == "text", "Mark a block as python, sh or text."
            assert not re.search(r"^(cancerhet|make|import|python) ", text, re.MULTILINE), "This text is code."


@pytest.mark.parametrize(
    "line",
    [
        "cancerhet report --expression absent.tsv",
        "cancerhet report -p no_such 1",
        "papermill reports/subgroups.ipynb out.ipynb -p label absent",
        "dask worker --no-such",
        "make absent",
        'pip install "cancerhet[absent]"',
        "python -m benchmarks speed absent",
        "unknown",
    ],
)
def test_a_wrong_sample_fails(line, files, monkeypatch):
    monkeypatch.chdir(files.folder)
    with pytest.raises((AssertionError, ch.InputError, pytest.fail.Exception)):
        run_shell(line)


# The prose


def anchors(page):
    headings = [text.content for start, text in pairwise(tokens(page)) if start.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page(page):
    parts = [child for token in tokens(page) for child in token.children or [] if child.type in ("link_open", "image")]
    for link in (part.attrGet("href") or part.attrGet("src") for part in parts):
        if not re.match(r"https?://", link):
            path, _, anchor = link.partition("#")
            target = (ROOT / page).parent / path if path else ROOT / page
            assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_table_of_the_papers_names_real_sections_and_files():
    text = (ROOT / "docs/papers.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w-]+)` \| (?:Figure|Table) \w+ \| .+? \| (.+?) \|", text, re.MULTILINE)
    assert len(rows) == 25
    for report, section in rows:
        cells = json.loads(report_notebook(report).read_bytes())["cells"]
        assert f"## {section}" in [line.rstrip() for cell in cells for line in cell["source"]], section
    assert all((ROOT / "reports/parameters" / name).is_file() for name in re.findall(r"[\w-]+\.yaml", text))
