"""Finished units of work, kept on disk so that a killed run resumes."""

import copyreg
import hashlib
import linecache
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from omicsieve import __version__

_LENGTH_BYTES = 8
_DIGEST_BYTES = hashlib.sha256().digest_size
_PLAIN = {str, int, float, complex, bool, type(None)}


class Journal:
    """An append-only file of results, named by a hash of everything that they depend on."""

    def __init__(self, folder: Path, work: object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{_digest((__version__, work))}.journal"

    def read(self) -> dict[int, Any]:
        """Results by task number. A record that a kill cut short is dropped."""
        if not self._path.exists():
            return {}
        results = {}
        with self._path.open("r+b") as file:
            size, intact = self._path.stat().st_size, 0
            while header := file.read(_LENGTH_BYTES + _DIGEST_BYTES):
                record = file.read(min(int.from_bytes(header[:_LENGTH_BYTES]), size))
                if hashlib.sha256(record).digest() != header[_LENGTH_BYTES:]:
                    break
                number, result = pickle.loads(record)
                results[number] = result
                intact = file.tell()
            file.truncate(intact)
        return results

    def append(self, number: int, result: object) -> None:
        record = pickle.dumps((number, result), protocol=5)
        header = len(record).to_bytes(_LENGTH_BYTES) + hashlib.sha256(record).digest()
        with self._path.open("ab") as file:
            file.write(header + record)


def _digest(work: object) -> str:
    digest = hashlib.sha256()
    _describe(work, digest.update, ())
    return digest.hexdigest()


def _describe(part: Any, write: Callable[[Any], None], within: tuple[int, ...]) -> None:
    """Write the same bytes for equal work in any process, and other bytes for edited code.

    A pickle would not do, because it also records which equal objects are the same object.
    """
    kind = type(part)
    if kind in _PLAIN or (kind in (list, tuple) and set(map(type, part)) <= _PLAIN):
        write(f"{part!a};".encode())
    elif kind in (bytes, bytearray, pickle.PickleBuffer):
        content = pickle.PickleBuffer(part).raw()
        write(f"{len(content)} bytes;".encode())
        write(content)
    elif id(part) in within:
        write(f"cycle {within.index(id(part))};".encode())
    else:
        write(f"{kind.__module__}.{kind.__qualname__}(".encode())
        for piece in _pieces(part):
            _describe(piece, write, (*within, id(part)))
        write(b")")


def _pieces(part: Any) -> Iterable[Any]:
    kind = type(part)
    if kind in (list, tuple):
        return list(part)
    if kind is dict:
        return list(part), list(part.values())
    if kind in (set, frozenset):
        return sorted(map(_digest, part))
    if isinstance(part, FunctionType | type):
        if _is_fixed(part):
            return part.__module__, part.__qualname__
        file = getattr(sys.modules.get(part.__module__), "__file__", None) or ""
        return cloudpickle.dumps(part), linecache.getlines(file)
    ours = kind.__module__.startswith("omicsieve.") and hasattr(part, "__dict__")
    if ours and "__reduce__" not in vars(kind):
        cached = {k for k in vars(part) if isinstance(getattr(kind, k, None), cached_property)}
        return [item for item in vars(part).items() if item[0] not in cached]
    reducer = copyreg.dispatch_table.get(kind)
    reduced = reducer(part) if reducer else part.__reduce_ex__(5)
    if isinstance(reduced, str):
        return getattr(part, "__module__", None), reduced
    return [list(piece) if isinstance(piece, Iterator) else piece for piece in reduced]


def _is_fixed(code: Any) -> bool:
    """Whether its name says all about it: ours, or that of the libraries that hold the data."""
    package = str(code.__module__).partition(".")[0]
    fixed = package in {"omicsieve", "numpy", "pandas", *sys.stdlib_module_names}
    return fixed and "<" not in code.__qualname__
