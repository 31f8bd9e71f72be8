"""Numba decorators with the project's settings.

Numba's cache does not notice a change to a kernel in another file, so a kernel calls only
kernels of its own file.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event

from omicsieve.runtime.progress import note

_SETTINGS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with strict floating-point arithmetic."""
    return _compiled(function)


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with the fast-math flags that vectorise sums. NaN is still handled."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def _compiled[Function: Callable[..., Any]](function: Function, **settings: Any) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, **_SETTINGS, **settings)(function))
    except RuntimeError:
        # Numba found no folder to write in. A shared one such as /tmp would not do, because
        # whoever can write the cache can run code.
        return cast(Function, numba.njit(**_SETTINGS, **settings)(function))


class _CompileNotice(event.Listener):
    """Explains the wait. Numba sends no event for a kernel that it loads from its cache."""

    given = False

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if self.given or not dispatcher.__module__.startswith("omicsieve."):
            return
        self.given = True
        if dispatcher.stats.cache_path:
            note("Compiling numerical kernels. Each is compiled once, at its first use.")
        else:
            note(
                "Compiling numerical kernels. To keep them for the next run, set NUMBA_CACHE_DIR "
                "to a folder that you can write in."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
