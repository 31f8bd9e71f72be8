"""Numba decorators with the project's settings.

Numba's cache does not notice a change to a kernel in another file, so a kernel calls only
kernels of its own file.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event

from omicsieve.runtime.progress import note

_SETTINGS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with strict floating-point arithmetic."""
    return cast(Function, numba.njit(**_SETTINGS)(function))


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with leave to reorder sums, which vectorises them. NaN keeps its meaning."""
    return cast(Function, numba.njit(fastmath={"reassoc", "contract"}, **_SETTINGS)(function))


def inlined_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """For a few steps inside another kernel's loop, which may read arrays but not make them.

    It counts no references to its arrays, which would take longer than its work.
    """
    settings = {**_SETTINGS, "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**settings)(function))


class _CompileNotice(event.Listener):
    """Explains the wait. Numba sends no event for a kernel that it loads from its cache."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("omicsieve."):
            self.given = True
            note("Compiling numerical kernels. Each is compiled once, at its first use.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
