"""Writes a file whole or not at all, and marks a folder as in use by a process."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from omicsieve.errors import InputError


def mark_owner(mark: Path, pid: int) -> None:
    mark.write_text(_identity(pid))


def living_owner(mark: Path) -> int | None:
    """The process that a mark names, unless it has ended. Its number alone may be reused."""
    owner = mark.read_text() if mark.exists() else ""
    pid = owner.partition(" ")[0]
    return int(pid) if pid.isdigit() and _identity(int(pid)) == owner else None


def _identity(pid: int) -> str:
    import psutil

    try:
        process = psutil.Process(pid)
        return "" if process.status() == psutil.STATUS_ZOMBIE else f"{pid} {process.create_time()}"
    except psutil.Error:
        return ""


@contextmanager
def explained_write_errors(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.strerror is None:
            raise
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Free some space or choose another place, "
            "then run the same command again. Earlier results are untouched."
        ) from None


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch name, which becomes `path` once it is written whole."""
    path = Path(path)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    with explained_write_errors(path):
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def file_stem(label: str) -> str:
    """A short name, safe on every system, made from a user's text."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", label).strip("_-")[:60] or "unnamed"
