"""The files that analyses have read, so that no result is written over one of them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

# The same under any name or link, and another once the file is written anew.
type FileId = tuple[int, int, int]

_read: set[FileId] = set()
# Called whenever a file is read.
ON_READ: ContextVar[Callable[[], object] | None] = ContextVar("on_read", default=None)


def file_ids(paths: Iterable[Path]) -> set[FileId]:
    """Of those that exist."""
    found = set()
    for path in paths:
        with suppress(OSError, ValueError):
            status = path.stat()
            found.add((status.st_dev, status.st_ino, status.st_mtime_ns))
    return found


def remember_inputs(*paths: Path) -> None:
    _read.update(file_ids(paths))


def reading_input(path: Path) -> None:
    """Remember a file, and stop a run that is about to replace it."""
    remember_inputs(path)
    if check := ON_READ.get():
        check()


def forget_inputs() -> None:
    _read.clear()


def is_input(path: Path) -> bool:
    return not _read.isdisjoint(file_ids([path]))
