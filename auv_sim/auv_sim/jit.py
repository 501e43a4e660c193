"""Compiles kernels with numba. Importing this module makes every batched kernel fast."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.extending import register_jitable

from auv_core.kernel import JITABLE, Kernel

# Kernels never allocate, so they can do without reference counts, which would dominate their time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "fastmath": {"contract", "arcp"}}
_registered: set[Callable[..., Any]] = set()


def _sources(function: Callable[..., Any]) -> set[str]:
    """The file of `function` and of every helper that its module can reach."""
    found, waiting = set(), [function]
    while waiting:
        each = waiting.pop()
        if (path := inspect.getfile(each)) not in found:
            found.add(path)
            names = list(each.__globals__.values())
            waiting += [h for h in JITABLE if any(n is h or n is inspect.getmodule(h) for n in names)]
    return found


def _compile(function: Callable[..., None]) -> Callable[..., None]:
    for each in set(JITABLE) - _registered:
        register_jitable(forceinline=True, **_OPTIONS)(each)
        _registered.add(each)
    # numba's cache notices edits to the kernel's own file only; this folder follows its helpers too.
    source = b"".join(Path(path).read_bytes() for path in sorted(_sources(function)))
    folder = platformdirs.user_cache_path("auv") / "kernels" / hashlib.sha256(source).hexdigest()[:16]
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
    try:
        compiled: Callable[..., None] = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
        return compiled
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


Kernel.compiler = _compile
