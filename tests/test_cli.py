"""The commands, end to end. A run costs seconds, so the tests share one and compare the others with it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from bs4 import BeautifulSoup
from joblib import parallel_config

import cancerhet as ch
from cancerhet.cli import main
from cancerhet.reporting.catalogue import report_notebook
from cancerhet.stats.cluster import ClusterError, DaskBackend
from cancerhet.stats.resampling import resample

IDS = ["<script>alert(1)</script>", "=1+1", "../x", "$x$", r"$\bad{$"]
SMALL = {"power_repeats": 0, "pages": 1, "max_subgroups": 2}
COMMAND = [sys.executable, "-c", "from cancerhet.cli import main; main()"]
PAIRS = [str(word) for pair in SMALL.items() for word in ("-p", *pair)]


def run(*words):
    with pytest.raises(SystemExit) as ended:
        main([str(word) for word in words])
    return ended.value.code


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


@contextmanager
def started(*words, **options):
    process = psutil.Popen([str(word) for word in words], **{"stderr": subprocess.PIPE, "text": True} | options)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.communicate()


def kernels(*parents):
    with suppress(psutil.Error):
        return [child for p in parents for child in p.children(recursive=True) if "ipykernel" in child.cmdline()]


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A simulated cohort, some of whose samples, marker genes and classes have awkward names."""
    folder = tmp_path_factory.mktemp("data")
    cohort = ch.simulate.staged(shift=4, sizes=(10, 10, 10, 10), n_genes=300, rng=1).cohort
    samples = dict(zip(cohort.expression.index, IDS, strict=False))
    genes = {gene: f"{IDS[i % len(IDS)]}{i}" for i, gene in enumerate(cohort.expression.columns[:100])}
    cohort.expression.rename(index=samples, columns=genes).T.to_csv(folder / "small.tsv", sep="\t")
    classes = cohort.clinical[["stage"]].astype(str).replace(["B", "C", "D", "METS"], [*IDS[:3], IDS[4]])
    classes.rename(index=samples).to_csv(folder / "clinical.csv")
    cohort.clinical.set_axis([f"P{900 + i}" for i in range(40)]).to_csv(folder / "others.csv")
    return folder


@pytest.fixture(scope="module")
def first(data, tmp_path_factory):
    """A report made on one core, in a folder with the user's files, by a user whose own kernel settings are broken."""
    out, jupyter = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("jupyter")
    (out / "notes.txt").write_text("mine")
    (jupyter / "kernels/python3").mkdir(parents=True)
    spec = {"argv": [sys.executable, "-c", "raise SystemExit(1)"], "language": "python", "display_name": "Mine"}
    (jupyter / "kernels/python3/kernel.json").write_text(json.dumps(spec))
    (jupyter / "profile_default/startup").mkdir(parents=True)
    (jupyter / "profile_default/startup/mine.py").write_text("import os; os._exit(1)")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(jupyter))
        patch.setenv("JUPYTER_PATH", str(jupyter))
        files = ["--expression", data / "small.tsv", "--clinical", data / "clinical.csv"]
        assert run("report", *files, *PAIRS, "--jobs", 1, "--out", out) == 0
    return out


def studies(path, data, rows):
    given = {"expression": os.path.relpath(data / "small.tsv", path.parent), "clinical": data / "clinical.csv"} | SMALL
    pd.DataFrame([given | row for row in rows]).to_csv(path, index=False)
    return path


def index(out):
    return pd.read_csv(out / "index.tsv", sep="\t", index_col="study")


def test_help_imports_nothing_heavy():
    program = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); " + COMMAND[-1]
    words = subprocess.check_output([sys.executable, "-c", program, "--help"], text=True).split()
    assert {"report", "check", "predict", "batch", "notebooks", "typer"} <= set(words)
    assert not {"numpy", "pandas", "matplotlib", "papermill", "numba", "joblib"} & set(words)


def test_a_run_writes_what_its_record_lists_beside_the_users_files(first, data):
    record, files = json.loads((first / "run.json").read_text()), contents(first)
    assert files["notes.txt"] == b"mine"
    assert set(files) == {*record["outputs"], "run.json", "notes.txt"}
    assert {"report.html", "report.ipynb", "rules.json", "figures/subgroup_01.pdf"} <= set(files)
    assert set(record["inputs"]) == {str(data / "small.tsv"), str(data / "clinical.csv")}


def test_awkward_ids_stay_text(first):
    page = BeautifulSoup((first / "report.html").read_text(encoding="utf-8"), "html.parser")
    assert not page.find_all("script")
    assert all(name in page.text for name in IDS)
    members = pd.read_csv(first / "tables/members.tsv", sep="\t", index_col=0)
    assert {name.replace("=", "'=") for name in IDS} <= set(members.index)
    assert not any(b"\t=" in text or b"\n=" in text for text in contents(first / "tables").values())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--expression", "absent.tsv"], "absent.tsv"),
        (["--label", "stge"], "stge"),
        (["--clinical", "others.csv"], "P900"),
        (["-p", "lable", "stage"], "lable"),
        (["-p", "seed"], "seed"),
        (["--segments", "small.tsv"], "segments"),
        (["subgroup"], "subgroups"),
        (["--scheduler", "tcp://127.0.0.1:port"], "scheduler"),
        (["--out", "small.tsv"], "Cannot write"),
    ],
)
def test_bad_input_is_one_line_before_the_notebook_runs(first, data, words, cause, capsys, monkeypatch):
    monkeypatch.chdir(data)
    monkeypatch.setattr("papermill.execute_notebook", lambda *_, **__: pytest.fail("the notebook was run"))
    before = contents(first)
    capsys.readouterr()
    assert run("report", "--parameters", first / "run.json", *words) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert contents(first) == before


def test_the_record_repeats_the_run_on_two_cores(first, tmp_path):
    assert run("report", "--parameters", first / "run.json", "--jobs", 2, "--out", tmp_path) == 0
    assert contents(tmp_path / "tables") == contents(first / "tables")
    assert contents(tmp_path / "figures") == contents(first / "figures")
    assert (tmp_path / "report.html").read_bytes() == (first / "report.html").read_bytes()


def test_a_record_names_its_report_and_the_inputs_that_changed(first, data, tmp_path, capsys, monkeypatch):
    record = json.loads((first / "run.json").read_text()) | {"report": "gene-sets"}
    record["inputs"][str(data / "small.tsv")] = {"sha256": "0"}
    (tmp_path / "run.json").write_text(json.dumps(record))
    monkeypatch.setattr("cancerhet.reporting.runner.run_report", lambda name, *_, **__: name)
    assert run("report", "--parameters", tmp_path / "run.json") == 0
    printed = capsys.readouterr()
    assert printed.out == "gene-sets\n" and "Changed since" in printed.err


def test_plain_papermill_gives_the_same_tables(first, data, tmp_path):
    given = {"expression": data / "small.tsv", "clinical": data / "clinical.csv", "out": tmp_path}
    words = [word for pair in given.items() for word in ("-p", *pair)]
    command = [sys.executable, "-m", "papermill", report_notebook("subgroups"), tmp_path / "out.ipynb", *words, *PAIRS]
    subprocess.run(command, check=True)
    assert contents(tmp_path / "tables") == contents(first / "tables")


def test_predict_finds_the_reports_own_members(first, data, tmp_path, capsys):
    words = ["predict", first / "rules.json", "--expression", data / "small.tsv"]
    assert run(*words, "--out", tmp_path / "calls.tsv") == 0
    calls, members = (
        pd.read_csv(p, sep="\t", index_col=0) for p in (tmp_path / "calls.tsv", first / "tables/members.tsv")
    )
    pd.testing.assert_frame_equal(calls[members.columns], members)
    assert run(*words, "--out", tmp_path / "absent/calls.tsv") == 2
    assert run("predict", first / "run.json", *words[2:]) == 2


def test_notebooks_are_copied_and_edits_kept(tmp_path, capsys):
    assert run("notebooks", tmp_path) == 0
    assert (tmp_path / "reports/subgroups.ipynb").read_bytes() == report_notebook("subgroups").read_bytes()
    assert any(tmp_path.glob("reports/parameters/*.yaml"))
    (mine := tmp_path / "lessons/stats/resampling.ipynb").write_text("mine")
    (tmp_path / "reports/subgroups.ipynb").unlink()
    capsys.readouterr()
    assert run("notebooks", tmp_path) == 0
    printed = capsys.readouterr()
    assert mine.read_text() == "mine" and str(mine) in printed.err and "Copied 1 file." in printed.out


def test_ctrl_c_leaves_no_kernel_and_the_earlier_report(first):
    before = contents(first)
    with started(*COMMAND, "report", "--parameters", first / "run.json", "-p", "power_repeats", 500) as process:
        until(lambda: "[1/" in process.stderr.readline())
        [kernel] = kernels(process)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=15)[1]
    assert process.returncode == 130 and "Traceback" not in said
    assert not alive(kernel)
    assert contents(first) == before and not (first / ".unfinished").exists()


def test_a_killed_batch_leaves_nothing_running_and_resumes(first, data, tmp_path):
    rows = [{"study": "bad", "report": "none"}, {"study": "../a"}, {"study": "long", "power_repeats": 500}]
    words = ["batch", studies(tmp_path / "studies.csv", data, rows), "--out", out := tmp_path / "out"]
    with started(*COMMAND, *words, "--jobs", 1) as process:
        until(lambda: "[2/3]" in process.stderr.readline())
        children = until(process.children)
        process.kill()
    until(lambda: not any(map(alive, children)), 15)
    assert list(index(out)["status"]) == ["failed", "finished", "unfinished"]
    done = out / index(out).at["../a", "folder"]
    assert contents(done / "tables") == contents(first / "tables")

    before = contents(done)
    studies(words[1], data, [{"study": "../a"}, {"study": "long", "expression": "absent.tsv"}])
    assert "1 of 2 studies failed" in run(*words)
    assert contents(done) == before
    assert index(out).at["long", "result"] == 'There is no file "absent.tsv".'
    links = BeautifulSoup((out / "index.html").read_text(encoding="utf-8"), "html.parser").find_all("a")
    assert [out / link["href"] for link in links] == [done / "report.html"]


def test_sigterm_stops_a_batch_while_its_kernels_start(data, tmp_path):
    table = studies(tmp_path / "studies.csv", data, [{"study": name, "power_repeats": 500} for name in "abc"])
    with started(*COMMAND, "batch", table, "--out", tmp_path / "out", "--jobs", 2) as process:
        until(lambda: kernels(process))
        assert len(process.children()) == 2
        everyone = process.children(recursive=True)
        process.terminate()
        said = process.communicate(timeout=15)[1]
    assert process.returncode == 130 and "Traceback" not in said
    assert not any(map(alive, everyone))
    assert sorted(os.listdir(tmp_path / "out")) == ["index.html", "index.tsv"]


@contextmanager
def dask(role, folder):
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    own = ["--port", 0] if role == "scheduler" else ["--nthreads", 1, "--no-nanny", "--local-directory", folder]
    command = [sys.executable, "-m", "dask", role, *quiet, *own, "--scheduler-file", folder / "scheduler.json"]
    with started(*command, stderr=subprocess.DEVNULL) as process:
        yield process


def test_a_real_cluster(first, data, tmp_path):
    """One story, because each step costs the cluster a process."""
    pytest.importorskip("distributed")
    with dask("scheduler", tmp_path) as scheduler, dask("worker", tmp_path) as one, dask("worker", tmp_path) as two:
        file = tmp_path / "scheduler.json"
        address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        backend = DaskBackend(address)
        backend.client.wait_for_workers(2, timeout=120)

        def blocks_done():
            return backend.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

        # A report's resampling.
        again = ["--parameters", first / "run.json", "--out", tmp_path / "report"]
        assert run("report", *again, "--scheduler", address) == 0
        assert contents(tmp_path / "report/tables") == contents(first / "tables")
        assert blocks_done() > 0

        # A batch: stopping it stops the kernel on the worker.
        table = studies(tmp_path / "studies.csv", data, [{"study": "a"}])
        words = ["batch", table, "--out", out := tmp_path / "batch", "--scheduler", address]
        with started(*COMMAND, *words) as process:
            [kernel] = until(lambda: kernels(one, two))
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=15)[1]
        until(lambda: not (alive(kernel) or one.children() or two.children()), 15)
        assert sorted(os.listdir(out)) == ["index.html", "index.tsv"]

        # The worker that runs a study is killed, and the other takes over.
        with started(*COMMAND, *words) as process:
            until(lambda: one.children() or two.children())
            (one if one.children() else two).kill()
            assert process.wait(180) == 0
        assert contents(out / index(out).at["a", "folder"] / "tables") == contents(first / "tables")

        # A worker dies in the middle of a loop, whose closure holds a large array.
        matrix, home, mark = np.random.default_rng(0).normal(size=(400, 4000)), os.getpid(), tmp_path / "died"

        def replicate(generator):
            draw = generator.normal(size=400)
            if os.getpid() != home and draw[0] > 1 and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return (draw @ matrix).max()

        expected = resample(replicate, 31, rng=0)
        with dask("worker", tmp_path), parallel_config(backend):
            backend.client.wait_for_workers(2, timeout=120)
            assert resample(replicate, 31, rng=0) == expected and mark.exists()
            with pytest.raises(ZeroDivisionError):
                resample(lambda _: 1 / 0, 4)

            # Without its scheduler, a loop ends with a message instead of waiting for ever.
            victim = scheduler.pid
            with pytest.raises(ClusterError, match="was lost"):
                resample(lambda _: os.kill(victim, signal.SIGKILL), 4)
        backend.client.close()
