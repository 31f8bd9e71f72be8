"""Numba with the project's settings. Only the first call of a kernel imports this."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event
from numba.extending import typeof_impl

from omicsieve.runtime.kernels import Kernel
from omicsieve.runtime.progress import note

_SETTINGS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def dispatcher(function: Callable[..., Any], settings: dict[str, Any]) -> Callable[..., Any]:
    try:
        compiled = numba.njit(cache=True, **_SETTINGS, **settings)(function)
    except RuntimeError:
        # Numba found no folder to write in. A shared one such as /tmp would not do, because
        # whoever can write the cache can run code.
        compiled = numba.njit(**_SETTINGS, **settings)(function)
    return cast(Callable[..., Any], compiled)


@typeof_impl.register(Kernel)
def _type_of_kernel(kernel: Kernel, context: Any) -> Any:
    """Lets one kernel call another."""
    return typeof_impl(kernel.compiled, context)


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
