"""Compiles kernels with numba. Importing this module makes every batched kernel fast."""

import hashlib
import inspect
import logging
import pickle
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event
from numba.extending import register_jitable

from auv_core.kernel import JITABLE, Kernel

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",  # dividing by zero gives inf or NaN, with no check for it
    "_nrt": False,  # kernels never allocate, so they need no reference counts, which would dominate their time
    "fastmath": {"contract", "arcp"},  # fused multiply-adds and reciprocals; the other flags assume there is no NaN
}
_registered: set[Callable[..., Any]] = set()


def _reachable(function: Callable[..., Any]) -> dict[str, dict[str, Any]]:
    """The globals, by file, of the module of `function` and of each jitable helper that it can reach."""
    reachable = {}
    pending = [function]
    while pending:
        current = pending.pop()
        path = inspect.getfile(current)
        if path not in reachable:
            reachable[path] = current.__globals__
            pending += [helper for helper in JITABLE if _can_reach(current, helper)]
    return reachable


def _constants(module_globals: dict[str, Any]) -> bytes:
    """numba compiles the values of constants in, and they may be imported from a file that has no helper."""
    constants = {name: value for name, value in module_globals.items() if isinstance(value, int | float)}
    return repr(constants).encode()


def _can_reach(function: Callable[..., Any], helper: Callable[..., Any]) -> bool:
    """Whether the module of `function` has imported `helper`, or the module of `helper`."""
    module = inspect.getmodule(helper)
    return any(value is helper or value is module for value in function.__globals__.values())


def _cache_folder(function: Callable[..., Any]) -> Path:
    """numba's cache notices edits to the kernel's own file only. This folder's name follows all that it uses."""
    reachable = _reachable(function)
    source = b"".join(Path(path).read_bytes() + _constants(reachable[path]) for path in sorted(reachable))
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


def _compile_or_recompile(function: Callable[..., None]) -> Callable[..., None]:
    """numba reads its cache at the first call, and fails for good if that was cut short, as by a loss of power."""
    compiled = _compile(function)

    def call(*args: Any) -> None:
        nonlocal compiled
        try:
            compiled(*args)
        except (EOFError, pickle.UnpicklingError):
            shutil.rmtree(_cache_folder(function))
            compiled = _compile(function)
            compiled(*args)

    return call


class _CompilingNotice(event.Listener):
    """Explains the wait, once. numba sends no event for a kernel that it finds in its cache."""

    has_spoken = False

    def on_start(self, _: event.Event) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            logging.getLogger(__name__).warning("Compiling the simulator. This takes some seconds, and is done once.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompilingNotice())
Kernel.compiler = _compile_or_recompile
