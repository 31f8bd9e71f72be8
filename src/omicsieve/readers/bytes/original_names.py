"""A file that is stored under a generated name keeps its original name in a hidden file.

The label stands for the name in messages, formats and sample ids. It never locates a file.
"""

from pathlib import Path


def label_file(path: Path) -> Path:
    return path.parent / f".{path.name}.omicsieve-label"


def label_of(path: Path) -> str | None:
    try:
        return label_file(path).read_text("utf-8")
    except OSError:
        return None
