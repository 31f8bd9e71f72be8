"""Decorators that make a function a Numba kernel at its first call.

Importing and starting Numba takes a third of a short command, so one that calls no kernel, such as
`predict`, does without it.

Numba's cache does not notice a change to a kernel in another file, so a kernel calls only
kernels of its own file. Each form of `np.full`, `np.ones` or array expression in a kernel adds
tenths of a second to a first run, so those of the default protocol fill `np.empty` instead.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, cast


class Kernel:
    def __init__(self, function: Callable[..., Any], **settings: Any) -> None:
        update_wrapper(self, function)
        self._function, self._settings = function, settings

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        from omicsieve.runtime.compiler import dispatcher

        return dispatcher(self._function, self._settings)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.compiled(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._function.__qualname__


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with strict floating-point arithmetic."""
    return cast(Function, Kernel(function))


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with the fast-math flags that vectorise sums. NaN is still handled."""
    return cast(Function, Kernel(function, fastmath={"reassoc", "contract"}))
