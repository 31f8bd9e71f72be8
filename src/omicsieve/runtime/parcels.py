"""Carries a value to other processes, with one copy of its arrays for all of them."""

import mmap
import os
import pickle
import sys
import sysconfig
import tempfile
import threading
from contextlib import ExitStack
from types import ModuleType
from typing import IO, Any

import cloudpickle

type Layout = list[tuple[int, int]]  # the start and end of the pickle, then of each array

_ALIGNMENT = 64
_PICKLING = threading.Lock()


def pickled(value: object, buffers: list[pickle.PickleBuffer] | None = None) -> bytes:
    """Users' own code goes by value: their file may have changed since they imported it."""
    with _PICKLING, ExitStack() as stack:
        registered = cloudpickle.list_registry_pickle_by_value()
        for module in _users_modules():
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(value, 5, None if buffers is None else buffers.append))


def _users_modules() -> list[ModuleType]:
    standard = sysconfig.get_path("stdlib")
    return [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and name == module.__name__
        and name.partition(".")[0] != "omicsieve"
        and (file := vars(module).get("__file__") or "").endswith(".py")
        and not file.startswith(standard)
        and "site-packages" not in file
        and "dist-packages" not in file
    ]


class Parcel:
    """A value, pickled now. Its arrays are written only when a process first asks for them.

    The file has no name, so not even a kill leaves a cohort in the temporary folder.
    """

    def __init__(self, value: object) -> None:
        buffers: list[pickle.PickleBuffer] = []
        self._parts = [memoryview(pickled(value, buffers)), *(one.raw() for one in buffers)]
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None
        self._layout: Layout = []

    def share(self) -> tuple[int, Layout]:
        """A new descriptor of the file, for the caller to close, and where its parts lie."""
        with self._lock:
            if not self._parts:
                raise OSError("the parcel is closed")
            if self._file is None:
                self._write()
            assert self._file is not None
            return os.dup(self._file.fileno()), self._layout

    def _write(self) -> None:
        with ExitStack() as on_failure:
            file, layout = on_failure.enter_context(tempfile.TemporaryFile()), []
            for part in self._parts:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                layout.append((file.tell(), file.tell() + len(part)))
                file.write(part)
            file.flush()
            on_failure.pop_all()
        self._file, self._layout = file, layout

    def close(self) -> None:
        with self._lock:
            self._parts = []
            if self._file is not None:
                self._file.close()


def open_parcel(descriptor: int, layout: Layout) -> Any:
    """The arrays are mapped copy-on-write: shared, yet writable, as the kernels were compiled."""
    memory = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY))
    value, *buffers = (memory[start:end] for start, end in layout)
    return pickle.loads(value, buffers=buffers)
