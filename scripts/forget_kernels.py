"""Empties numba's cache in a package if any module with a kernel has changed since the last call.

numba checks only a kernel's own file, so one that calls a kernel of another module would keep running the old callee.
"""

import hashlib
import sys
from pathlib import Path

package = Path(sys.argv[1])
sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
digest = hashlib.sha256(b"".join(source for source in sources if b"@njit" in source)).hexdigest()
stamp = package / "__pycache__" / "kernels.sha256"
if not stamp.exists() or stamp.read_text() != digest:
    for cached in package.rglob("*.nb[ic]"):
        cached.unlink()
    stamp.parent.mkdir(exist_ok=True)
    stamp.write_text(digest)
