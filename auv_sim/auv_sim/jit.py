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

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",  # dividing by zero gives inf or NaN, with no check for it
    "_nrt": False,  # kernels never allocate, so they need no reference counts, which would dominate their time
    "fastmath": {"contract", "arcp"},  # fused multiply-adds and reciprocals; the other flags assume there is no NaN
}
_registered: set[Callable[..., Any]] = set()


def _source_files(function: Callable[..., Any]) -> set[str]:
    """The file of `function` and of every jitable helper that its module can reach."""
    paths: set[str] = set()
    pending = [function]
    while pending:
        current = pending.pop()
        path = inspect.getfile(current)
        if path not in paths:
            paths.add(path)
            pending += [helper for helper in JITABLE if _can_reach(current, helper)]
    return paths


def _can_reach(function: Callable[..., Any], helper: Callable[..., Any]) -> bool:
    """Whether the module of `function` has imported `helper`, or the module of `helper`."""
    module = inspect.getmodule(helper)
    return any(value is helper or value is module for value in function.__globals__.values())


def _cache_folder(function: Callable[..., Any]) -> Path:
    """numba's cache notices edits to the kernel's own file only. This folder's name follows its helpers too."""
    source = b"".join(Path(path).read_bytes() for path in sorted(_source_files(function)))
    return platformdirs.user_cache_path("auv") / "kernels" / hashlib.sha256(source).hexdigest()[:16]


def _compile(function: Callable[..., None]) -> Callable[..., None]:
    for helper in set(JITABLE) - _registered:
        register_jitable(forceinline=True, **_OPTIONS)(helper)
        _registered.add(helper)
    config: Any = numba.config
    previous_folder = config.CACHE_DIR
    config.CACHE_DIR = str(_cache_folder(function))
    try:
        compiled: Callable[..., None] = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
        return compiled
    finally:
        config.CACHE_DIR = previous_folder


Kernel.compiler = _compile
