"""Per-vehicle arithmetic, written once for one vehicle on board and for thousands in training.

A kernel is a plain loop over rows, one row for each vehicle. On board it runs as Python on lists, which for one
vehicle is quicker than NumPy and needs no compiler. In simulation, `auv_sim.jit` gives the same function to numba.
So that both work, a kernel and the functions that it calls use only numbers, tuples and indexing, and never allocate.
"""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np

Row = Any  # a list of floats on board, a 1-D array when compiled
Rows = Any  # a list of rows on board, a 2-D array when compiled

KernelFunction = Callable[..., None]
Function = TypeVar("Function", bound=Callable[..., Any])

JITABLE: list[Callable[..., Any]] = []


def jitable(function: Function) -> Function:
    """Mark a function that kernels call, so that it is compiled with them. It stays an ordinary function."""
    JITABLE.append(function)
    return function


class Kernel:
    """A loop over vehicles that writes into its first `outputs` arguments, which are NumPy arrays."""

    # `auv_sim.jit` sets this when it is imported. Without a compiler, every kernel runs as Python.
    compiler: ClassVar[Callable[[KernelFunction], KernelFunction] | None] = None

    def __init__(self, function: KernelFunction, outputs: int, on_board: bool) -> None:
        self._function = function
        self._outputs = outputs
        self._on_board = on_board
        self._compiled: KernelFunction | None = None

    def __call__(self, *args: Any) -> None:
        if Kernel.compiler is None or (self._on_board and len(args[0]) == 1):
            self._run_on_lists(args)
            return
        if self._compiled is None:
            self._compiled = Kernel.compiler(self._function)
        self._compiled(*args)

    def _run_on_lists(self, args: tuple[Any, ...]) -> None:
        lists = [arg.tolist() if type(arg) is np.ndarray else arg for arg in args]
        self._function(*lists)
        for index in range(self._outputs):
            args[index][:] = lists[index]


def kernel(outputs: int, on_board: bool = True) -> Callable[[KernelFunction], Kernel]:
    """Make a function a `Kernel`.

    One that is `on_board` stays Python for a single vehicle in simulation too, so that a simulated node runs what a
    real one does.
    """
    return lambda function: Kernel(function, outputs, on_board)
