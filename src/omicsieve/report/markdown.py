"""The form of methods.md."""

import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from platform import python_version

from omicsieve import __version__
from omicsieve.errors import joined


def software(seed: int | None) -> str:
    libraries = joined(
        f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba", "scikit-learn")
    )
    return (
        f"The analysis used omicsieve {__version__} with seed {seed}, on Python "
        f"{python_version()} with {libraries}."
    )


def sections_markdown(parts: Mapping[str, Sequence[str]]) -> str:
    """Each heading with its paragraphs of plain text."""
    sections = (
        f"# {title}\n\n" + "\n\n".join(map(_plain, texts)) for title, texts in parts.items()
    )
    return "\n\n".join(sections) + "\n"


def _plain(text: str) -> str:
    """Users' names must not become links, emphasis or HTML."""
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\`*$~]|(?<!\w)_|_(?!\w)|(?<=\])[(\[:]", r"\\\g<0>", text)
