"""numba renews a cached kernel only when its own file changes, even across an upgrade of the package.

So a module whose kernels call those of another carries a digest of them, which makes its file change when they do.
"""

import hashlib
import inspect
from importlib import import_module
from pathlib import Path

from numba.core.dispatcher import Dispatcher

import cancerhet

PACKAGE = Path(cancerhet.__file__).parent


def kernels(module):
    return [one.py_func for one in vars(module).values() if isinstance(one, Dispatcher)]


def callees(module):
    """The other modules whose kernels this one's call, directly or not."""
    names = {name for own in kernels(module) if own.__module__ == module.__name__ for name in own.__code__.co_names}
    direct = {inspect.getmodule(one) for one in kernels(module) if one.__name__ in names} - {module}
    return direct.union(*map(callees, direct))


def test_a_module_changes_when_the_kernels_that_it_calls_do():
    wanted = {}
    for path in PACKAGE.rglob("*.py"):
        if "@njit" in path.read_text(encoding="utf-8"):
            module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            if sources := sorted(inspect.getsource(one) for other in callees(module) for one in kernels(other)):
                wanted[module] = hashlib.sha256("".join(sources).encode()).hexdigest()[:8]
    stale = [
        f'In the notebook of {module.__name__}, set _CALLED_KERNELS = "{digest}"'
        for module, digest in wanted.items()
        if getattr(module, "_CALLED_KERNELS", None) != digest
    ]
    assert wanted and not stale, "\n".join(stale)
