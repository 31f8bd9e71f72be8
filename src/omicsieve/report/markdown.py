"""The form of methods.md."""

import re
from collections.abc import Mapping, Sequence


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
