"""Per-vehicle arithmetic, written once for one vehicle on board and for thousands in training.

A kernel is a plain loop over rows. On board it runs as Python on lists, which for one vehicle is
quicker than NumPy and needs no compiler. `auv_sim.compiled` gives the same function to numba.
"""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np

Row = Any  # a list of floats on board, a 1-D array when compiled
Rows = Any

F = TypeVar("F", bound=Callable[..., Any])

JITABLE: list[Callable[..., Any]] = []


def jitable(function: F) -> F:
    """Mark a function that kernels call."""
    JITABLE.append(function)
    return function


class Kernel:
    """A loop over vehicles that writes into its first `outputs` arguments."""

    compiler: ClassVar[Callable[[Callable[..., None]], Callable[..., None]] | None] = None

    def __init__(self, function: Callable[..., None], outputs: int, on_board: bool) -> None:
        self._function = function
        self._outputs = outputs
        self._on_board = on_board
        self._compiled: Callable[..., None] | None = None

    def __call__(self, *args: Any) -> None:
        if Kernel.compiler is not None and not (self._on_board and len(args[0]) == 1):
            if self._compiled is None:
                self._compiled = Kernel.compiler(self._function)
            self._compiled(*args)
            return
        plain = [arg.tolist() if type(arg) is np.ndarray else arg for arg in args]
        self._function(*plain)
        for index in range(self._outputs):
            args[index][:] = plain[index]


def kernel(outputs: int, on_board: bool = True) -> Callable[[Callable[..., None]], Kernel]:
    """Make a kernel. One that is `on_board` stays Python for a single vehicle, in simulation too."""
    return lambda function: Kernel(function, outputs, on_board)
