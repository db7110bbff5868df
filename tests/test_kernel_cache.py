"""Compiled code is reused between processes, and never outlives an edit to anything that it was compiled from."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import nbformat
import numba
import numpy as np
import pytest
from nbclient import NotebookClient
from numba.core.dispatcher import Dispatcher

import cancerhet
from cancerhet.stats import kernels
from cancerhet.stats.fingerprints import fingerprint

PACKAGE = Path(cancerhet.__file__).parent
LESSONS = Path(__file__).resolve().parent.parent / "nbs"
IMPORTS = "import numpy as np\nfrom cancerhet.stats.kernels import njit\n"
INNER = "STEP = 1\n@njit()\ndef inner(x):\n    return np.abs(x) + STEP\n"
OUTER = "@njit()\ndef outer(x):\n    return 2 * inner(x)\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "cancerhet-kernels"


def notebook(*cells):
    namespace = {"__name__": "__main__"}
    for cell in cells:
        exec(cell, namespace)
    return namespace


def was_loaded(kernel):
    return bool(kernel.stats.cache_hits) and not kernel.stats.cache_misses


def test_an_edit_to_a_kernel_in_another_module_takes_effect_and_can_be_undone(tmp_path, cache, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "calling.py").write_text(f"{IMPORTS}from called import inner\n{OUTER}")

    def answer(source):
        (tmp_path / "called.py").write_text(IMPORTS + source)
        program = "from calling import outer; print(outer(3), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", program], cwd=tmp_path, text=True).split()

    assert answer(INNER) == ["8", "0"]
    assert answer(INNER.replace("+ STEP", "- STEP")) == ["4", "0"]
    assert answer(INNER) == ["8", "1"]
    lesson = notebook(IMPORTS, INNER, OUTER)
    assert lesson["outer"](3) == 8 and was_loaded(lesson["outer"]), "a lesson shares the package's compiled code"


FITS = """
import numpy as np
from cancerhet.copynumber.svm import fit_svms
from cancerhet.stats.mixture import refit

generator = np.random.default_rng(0)
values = generator.normal(size=(500, 60))
is_case = generator.random(500) < 0.4
weights, _ = fit_svms(values.astype(np.float32), is_case, np.float32([0.01, 1, 100]))
print(weights.tolist())
print(refit(values[:3], generator.random((3, 60))).tolist())
"""


def test_kernels_round_alike_when_freshly_compiled_and_when_loaded(cache):
    compiled = subprocess.check_output([sys.executable, "-c", FITS], text=True)
    assert any(cache.iterdir())
    loaded = subprocess.check_output([sys.executable, "-c", FITS], text=True)
    assert compiled.splitlines() == loaded.splitlines()


def test_running_only_the_edited_cell_is_enough(cache):
    lesson = notebook(IMPORTS, INNER, OUTER)
    edits = {INNER: 8, "STEP = 5": 16, INNER.replace("+ STEP", "- STEP"): 4, "STEP = 0.5": 5}
    for cell, expected in [*edits.items(), *edits.items()]:
        exec(cell, lesson)
        assert lesson["outer"](3) == expected
    assert sum(lesson["outer"].stats.cache_hits.values()) == len(edits)


def test_an_edit_to_a_copy_of_the_gap_lesson_changes_its_result_and_changes_it_back(tmp_path):
    cells = nbformat.read(LESSONS / "stats" / "gap.ipynb", 4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code" and cell.source.startswith("#| export")]
    [original] = [source for source in sources if "def _evidence(" in source]
    header_end = original.index(":\n", original.index("def _evidence("))
    edited = f"{original[:header_end]}:\n    return 7.0\n{original[header_end + 2 :]}"
    result = "print(gap_test(np.r_[np.linspace(0, 1, 40), np.linspace(3, 4, 10)]).statistic)"

    def statistics(*steps):
        lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in steps])
        NotebookClient(lesson, resources={"metadata": {"path": tmp_path}}).execute()
        return [float(cell.outputs[0].text) for cell in lesson.cells if cell.source == result]

    before, after, undone = statistics(*sources, result, edited, result, original, result)
    assert before == undone != after
    restarted = [edited if source == original else source for source in sources]
    assert statistics(*restarted, result, original, result) == [after, before]


@pytest.mark.parametrize(
    "edit", [("STEP = 1", "STEP = 1.0"), ("np.abs", "np.sign"), ("njit()", "njit(fastmath=True)"), ("(x):", "(x=2):")]
)
def test_each_kind_of_edit_changes_the_fingerprint(edit):
    before, after = (notebook(IMPORTS, source, OUTER)["outer"] for source in (INNER, INNER.replace(*edit)))
    assert fingerprint(before) != fingerprint(after)


def test_an_array_counts_by_its_values():
    lesson = notebook(IMPORTS, INNER)
    seen = set()
    for last in (0, 1e-12, 0):
        lesson["STEP"] = np.r_[np.zeros(2000), last, np.zeros(2000)]
        seen.add(fingerprint(lesson["inner"]))
    assert len(seen) == 2


def test_a_kernel_that_reads_what_cannot_be_fingerprinted_is_not_cached(cache):
    plain = "from numba.extending import register_jitable\n@register_jitable\ndef inner(x):\n    return x\n"
    assert notebook(IMPORTS, plain, OUTER)["outer"](3) == 6
    assert not cache.exists()


def test_a_damaged_file_is_compiled_again_and_an_old_one_removed(cache):
    notebook(IMPORTS, INNER)["inner"](3)
    [file] = cache.iterdir()
    content = file.read_bytes()
    file.write_bytes(content[:-500] + bytes(500))
    (cache / "old.kernel").touch()
    os.utime(cache / "old.kernel", (0, 0))
    assert notebook(IMPORTS, INNER)["inner"](3) == 4
    again = notebook(IMPORTS, INNER)["inner"]
    assert again(3) == 4 and was_loaded(again) and list(cache.iterdir()) == [file]


def test_kernels_run_where_nothing_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(kernels, "_folders", lambda: [tmp_path / "file" / "cache"])
    assert notebook(IMPORTS, INNER)["inner"](3) == 4


def test_every_kernel_of_the_package_can_be_cached():
    sources = [path for path in PACKAGE.rglob("*.py") if "@njit" in path.read_text(encoding="utf-8")]
    modules = [import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)) for path in sources]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    assert found and [kernel for kernel in found if fingerprint(kernel) is None] == []
