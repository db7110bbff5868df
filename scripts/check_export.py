"""Fails unless cancerhet/ is exactly what the notebooks export. The checkout is left untouched."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def modules(root: Path) -> dict[Path, bytes]:
    files = (root / "cancerhet").rglob("*.py")
    return {file.relative_to(root): file.read_bytes() for file in files if file.name != "_modidx.py"}


with tempfile.TemporaryDirectory() as scratch:
    shutil.copytree(ROOT / "nbs", Path(scratch, "nbs"))
    shutil.copy(ROOT / "pyproject.toml", scratch)
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=scratch, check=True)
    exported, committed = modules(Path(scratch)), modules(ROOT)

stale = sorted(str(path) for path in exported | committed if exported.get(path) != committed.get(path))
if stale:
    sys.exit("These modules differ from their notebooks, or have none. Run `make export`:\n  " + "\n  ".join(stale))
print(f"All {len(exported)} modules match their notebooks.")
