"""Puts a result into its folder, and never at the cost of a user's file."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from omicsieve.errors import InputError, listing, option
from omicsieve.runtime.inputs import ON_READ, FileId, file_ids, is_input
from omicsieve.runtime.manifest import (
    MANIFEST,
    entries_of,
    manifest_text,
    read_manifest,
    remove_files,
    unchanged,
)
from omicsieve.runtime.output import explained_write_errors, living_owner, mark_owner, replacing

_OWNER = ".omicsieve"
_SUMMARY = "result.json"


@contextmanager
def staging(
    out: str | Path,
    overwrite: bool = False,
    *,
    names: Sequence[str] = (),
    inputs: Iterable[FileId] = (),
    rescue: bool = False,
) -> Iterator[Path]:
    """Yield an empty folder, whose files go to `out` on success.

    Journals go beside the yielded folder. They alone outlive a failure, for the rerun.

    Args:
        names: Glob patterns of the files to come, so that a clash is found before the work.
        inputs: Files to protect, beside those that `runtime.inputs` knows of.
        rescue: If `out` cannot take the finished files, keep them in a new folder.
    """
    with explained_write_errors(Path(out)):
        target = _Target(Path(out).expanduser().resolve(), overwrite, frozenset(inputs))
        earlier = target.check(names)
        with _working_folder(target.folder) as partial:
            (stage := partial / "result").mkdir()
            with ON_READ.set(lambda: target.refuse_inputs(earlier)):
                yield stage
            (stage / MANIFEST).write_text(manifest_text(entries_of(stage)), "utf-8")
            try:
                target.take(stage)
            except InputError as error:
                if not rescue:
                    raise
                free = (partial.with_name(f"{target.folder.name}-new-{n}") for n in count(1))
                kept = stage.rename(next(path for path in free if not os.path.lexists(path)))
                _remove_journals(partial)
                raise InputError(
                    f"The finished result is in {kept}, because: {error}", about="out"
                ) from None
            _remove_journals(partial)


@dataclass(frozen=True)
class _Target:
    folder: Path
    overwrite: bool
    inputs: frozenset[FileId]

    def check(self, names: Sequence[str]) -> list[str]:
        """Return the files of the earlier result, if it is safe to replace them with `names`."""
        if not os.path.lexists(self.folder):
            return []
        if not self.folder.is_dir():
            raise InputError(
                f"{self.folder} exists, and is not a folder. Name another {option('out')}.",
                about="out",
            )
        earlier = sorted(name for name, _ in unchanged(self.folder))
        self.refuse_inputs(earlier)
        self._refuse_clashes(names, earlier)
        if earlier and not self.overwrite:
            raise InputError(
                f"{self.folder} exists, and holds an earlier result. Name another {option('out')}, "
                f"or add {option('overwrite')} to replace that result"
                f"{' and its model' * ('model.json' in earlier)}.",
                about="out",
            )
        for inner in {Path(name).parent for name in (*names, *earlier)}:
            if (self.folder / inner).is_dir():
                tempfile.TemporaryFile(dir=self.folder / inner).close()
        return earlier

    def refuse_inputs(self, earlier: Sequence[str]) -> None:
        for name in earlier:
            path = self.folder / name
            if is_input(path) or self.inputs & file_ids([path]):
                raise InputError(
                    f"{path} is an input of this run, so the result that it belongs to is not "
                    f"replaced. Name another {option('out')}.",
                    about="out",
                )

    def _refuse_clashes(self, names: Sequence[str], earlier: Sequence[str]) -> None:
        recorded = read_manifest(self.folder)
        wanted = [*names, *[MANIFEST] * (recorded is None)]
        if names and recorded:
            # Some figures are named after the data, so no pattern foretells them.
            wanted += [glob.escape(name) for name, _ in recorded if _is_figure(name)]
        found = {path for name in wanted for path in self.folder.glob(name)}
        for inner in {parent for name in names for parent in Path(name).parents[:-1]}:
            path = self.folder / inner
            if path.is_symlink() or path.is_junction() or (path.exists() and not path.is_dir()):
                found.add(path)
        clashes = sorted({path.relative_to(self.folder).as_posix() for path in found} - {*earlier})
        if not clashes:
            return
        cause = (
            "omicsieve has no record of writing (version 0.1.0 kept none)"
            if recorded is None
            else "you changed or added"
        )
        raise InputError(
            f"{self.folder} has files that {cause}, under names that this run needs: "
            f"{listing(clashes)}. They are never replaced. Move them, or name another "
            f"{option('out')}.",
            about="out",
        )

    def take(self, stage: Path) -> None:
        """Move the staged files in. The folder itself stays, as it may be a mount point."""
        if not os.path.lexists(self.folder):
            stage.rename(self.folder)
            return
        new = read_manifest(stage) or set()
        names = sorted((name for name, _ in new), key=lambda name: name == _SUMMARY)
        earlier = self.check([glob.escape(name) for name in names])
        # Wherever a kill falls, each file is on record, and only a whole result has a summary.
        with replacing(self.folder / MANIFEST) as scratch:
            scratch.write_text(manifest_text(new | (read_manifest(self.folder) or set())), "utf-8")
        remove_files(self.folder, sorted(earlier, key=lambda name: name != _SUMMARY))
        for name in (*names, MANIFEST):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(stage / name, self.folder / name)


def discard_unfinished(out: Path) -> None:
    """Remove the work that a stopped run saved."""
    with suppress(InputError, OSError), _working_folder(out) as partial:
        _remove_journals(partial)


@contextmanager
def _working_folder(out: Path) -> Iterator[Path]:
    """Inside a folder that exists, whose parent may be read-only or on another disk."""
    inside = out / ".omicsieve.partial"
    partial = inside if out.exists() else out.with_name(f"{out.name}.partial")
    mark, stage = partial / _OWNER, partial / "result"
    if os.path.lexists(partial) and not (
        partial.is_dir() and (mark.is_file() or not any(partial.iterdir()))
    ):
        raise InputError(
            f"{partial} is in the way and is not ours. Move it, or change {option('out')}.",
            about="out",
        )
    partial.mkdir(parents=True, exist_ok=True)
    if pid := living_owner(mark):
        raise InputError(
            f"Process {pid} is writing {out}. Wait for it, or name another {option('out')}.",
            about="out",
        )
    try:
        mark_owner(mark, os.getpid())
        shutil.rmtree(stage, ignore_errors=True)
        yield partial
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        with suppress(OSError):
            mark.write_text("")
            if list(partial.iterdir()) == [mark]:
                mark.unlink()
                partial.rmdir()


def _is_figure(name: str) -> bool:
    return Path(name).parent == Path("figures")


def _remove_journals(partial: Path) -> None:
    for journal in partial.glob(f"{'[0-9a-f]' * 64}.journal"):
        journal.unlink()
