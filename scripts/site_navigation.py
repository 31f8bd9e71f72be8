"""A Sphinx extension that takes the site's navigation from the README's table of pages.

The pages then hold plain Markdown alone, and a new page is listed in one place.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
GENERATED = "generated"  # the folder of docs/ for the pages that a build writes


def navigation():
    """The title of each part of the manual, with its pages as (title, path from the root)."""
    table = (ROOT / "README.md").read_text("utf-8").partition("\n## Manual\n")[2]
    rows = re.findall(r"^\| ([^|\[]+) \| (\[.*) \|$", table, re.M)
    return {part: re.findall(r"\[(.*?)\]\((.*?)\)", links) for part, links in rows}


def toctree(entries, caption=""):
    settings = [":hidden:", f":caption: {caption}"] if caption else [":hidden:"]
    return "\n".join(["", "```{toctree}", *settings, "", *entries, "```", ""])


def write_generated(app, name, text):
    """An unchanged page is left alone, so that Sphinx need not read it again."""
    file = Path(app.srcdir, GENERATED, name)
    if not file.exists() or file.read_text("utf-8") != text:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")


def _document(path):
    if path == "docs/index.md":
        return "self"
    return path.removeprefix("docs/") if path.startswith("docs/") else f"{GENERATED}/{path}"


def _copy_outside_pages(app):
    """Sphinx reads only docs/, so pages such as the changelog are copied in."""
    paths = [path for pages in navigation().values() for _, path in pages]
    for path in (path for path in paths if not path.startswith("docs/")):
        write_generated(app, path, (ROOT / path).read_text("utf-8").replace("](docs/", "](../"))


def _add_navigation(app, document, source):
    if document == app.config.root_doc:
        for part, pages in navigation().items():
            source[0] += toctree([f"{title} <{_document(path)}>" for title, path in pages], part)


def setup(app):
    app.connect("builder-inited", _copy_outside_pages)
    app.connect("source-read", _add_navigation)
    return {"parallel_read_safe": True}
