"""An edited kernel takes effect in the cached kernels of other modules."""

import os
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "scripts" / "forget_kernels.py"
KERNEL = "from numba import njit\n{}\n@njit(cache=True)\ndef {}():\n    return {}\n"


def test_a_caller_is_recompiled_when_its_callee_changes(tmp_path):
    def python(*words):
        env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
        return subprocess.check_output([sys.executable, "-B", *words], cwd=tmp_path, env=env, text=True).strip()

    call = "-c", "from caller import outer; print(outer())"
    (tmp_path / "caller.py").write_text(KERNEL.format("from callee import inner", "outer", "inner()"))
    (tmp_path / "callee.py").write_text(KERNEL.format("", "inner", 1))
    python(SCRIPT, ".")
    assert python(*call) == "1"
    (tmp_path / "plain.py").write_text("x = 1\n")
    python(SCRIPT, ".")
    assert list(tmp_path.rglob("*.nbi")), "Nothing with a kernel has changed, so the cache must stay."
    (tmp_path / "callee.py").write_text(KERNEL.format("", "inner", 2))
    python(SCRIPT, ".")
    assert python(*call) == "2"
