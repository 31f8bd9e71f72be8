"""Writes results so that a folder or file appears whole, or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from omicsieve.errors import InputError, option

_STAGE_MARK = ".omicsieve"


@contextmanager
def staging(out: str | Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty folder inside `OUT.partial`, and rename it to `OUT` on success.

    Journals go beside the yielded folder. They alone outlive a failure, for the rerun.
    """
    out = Path(out).resolve()
    _check_replaceable(out, overwrite)
    partial = out.with_name(f"{out.name}.partial")
    if partial.exists() and not (partial / _STAGE_MARK).exists():
        raise InputError(
            f"{partial} is in the way and is not ours. Move it, or change {option('out')}.",
            about="out",
        )
    stage, replaced = partial / "result", partial / "replaced"
    with explained_write_errors(out):
        partial.mkdir(parents=True, exist_ok=True)
        _claim(partial / _STAGE_MARK, out)
        try:
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir()
            yield stage
            _check_replaceable(out, overwrite)
            if out.exists():
                shutil.rmtree(replaced, ignore_errors=True)
                out.rename(replaced)
            stage.rename(out)
        except BaseException:
            if replaced.exists() and not out.exists():
                replaced.rename(out)
            (partial / _STAGE_MARK).write_text("")
            shutil.rmtree(stage if any(partial.glob("*.journal")) else partial, ignore_errors=True)
            raise
        shutil.rmtree(partial)


def _check_replaceable(out: Path, overwrite: bool) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not overwrite:
        raise InputError(
            f"{out} exists. Name another {option('out')}, or add {option('overwrite')} to replace "
            "it.",
            about="out",
        )
    if not (out / "result.json").is_file():
        raise InputError(
            f"{out} is not an omicsieve result (it has no result.json), so {option('overwrite')} "
            f"will not delete it. Name another {option('out')}.",
            about="overwrite",
        )


def _claim(mark: Path, out: Path) -> None:
    """Refuse to share the staging folder with a run that is still alive."""
    if pid := living_owner(mark):
        raise InputError(
            f"Process {pid} is writing {out}. Wait for it, or name another {option('out')}.",
            about="out",
        )
    mark_owner(mark, os.getpid())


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
