"""The record, in a result's folder, of the files that omicsieve wrote there.

A file is ours only while its content is what we wrote. Nothing else is ever removed.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

MANIFEST = ".omicsieve-files.json"
_MAX_BYTES = 16 << 20

# A name within the folder, with forward slashes, and the SHA-256 of the content.
type Entries = set[tuple[str, str]]


def entries_of(folder: Path) -> Entries:
    """Of every file in a folder that was just written."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {(path.relative_to(folder).as_posix(), _digest(path)) for path in files}


def manifest_text(entries: Entries) -> str:
    files = [{"name": name, "sha256": digest} for name, digest in sorted(entries)]
    return json.dumps({"format_version": 1, "files": files}, indent=2) + "\n"


def read_manifest(folder: Path) -> Entries | None:
    """None if there is none, or the file of that name is something else."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if _is_plain_file(folder, MANIFEST) and (folder / MANIFEST).stat().st_size <= _MAX_BYTES:
            record = json.loads((folder / MANIFEST).read_bytes())
            if record["format_version"] == 1:
                return {(str(file["name"]), str(file["sha256"])) for file in record["files"]}
    return None


def unchanged(folder: Path) -> Entries:
    """The recorded files that are still as they were written."""
    found = set()
    for name, digest in read_manifest(folder) or ():
        with suppress(OSError, ValueError):
            if _is_plain_file(folder, name) and _digest(folder / name) == digest:
                found.add((name, digest))
    return found


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """With the subfolders that this leaves empty."""
    for name in names:
        (folder / name).unlink()
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def remove_result(folder: Path) -> None:
    """Remove what is ours, and the folder if it held nothing else."""
    if not folder.is_symlink() and read_manifest(folder) is not None:
        remove_files(folder, [*(name for name, _ in unchanged(folder)), MANIFEST])
    with suppress(OSError):
        folder.rmdir()


def _is_plain_file(folder: Path, name: str) -> bool:
    """Whether it is a regular file inside the folder, reached through no link and no ".."."""
    root = folder.resolve()
    path = root / name
    return path.is_relative_to(root) and path.resolve() == path and path.is_file()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
