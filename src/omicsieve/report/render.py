"""Writes a Page as one HTML file that works offline, and each figure as SVG, PDF and CSV."""

import base64
import hashlib
import itertools
import re
from functools import cache
from pathlib import Path

import jinja2

from omicsieve import __version__
from omicsieve.document.page import Page
from omicsieve.report.drawing import figure_files
from omicsieve.report.tables import TableLayout, has_long_word
from omicsieve.runtime.output import file_stem
from omicsieve.runtime.spreadsheet import write_csv
from omicsieve.runtime.workers import Workers


def write_report(page: Page, folder: Path, jobs: int | None = None) -> None:
    import matplotlib

    figures = list(page.figures.values())
    # A worker does not have the settings that the user made in this process.
    settings = {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}
    drawn = Workers(jobs, processes_only=True).map(figure_files, settings, figures, "Figures")
    (folder / "figures").mkdir()
    images = {}
    for figure, files in zip(figures, drawn, strict=True):
        stem = folder / "figures" / file_stem(figure.name)
        write_csv(figure.data, stem.with_suffix(".csv"))
        for suffix, content in files.items():
            stem.with_suffix(f".{suffix}").write_bytes(content)
        images[figure.name] = base64.b64encode(files["svg"]).decode()
    html = _templates().get_template("report.html").render(page=page, images=images)
    (folder / "report.html").write_text(html, encoding="utf-8")


def summary_html(page: Page) -> str:
    """The top of the page, for a notebook."""
    return _templates().get_template("summary.html").render(page=page)


def script_hash(text: str) -> str:
    """By which a content security policy admits an inline script."""
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _with_whole_intervals(text: str) -> str:
    return re.sub(r"(?<=[\d%]) to (?=[-+]?\d)", "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}", text)


def template_environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals["version"] = __version__
    return environment


@cache
def _templates() -> jinja2.Environment:
    environment = template_environment("omicsieve.report")
    script = Path(__file__).with_name("templates") / "search.js"
    environment.globals["search_script"] = script.read_text("utf-8")
    environment.filters.update(
        layout=TableLayout.of,
        has_long_word=has_long_word,
        with_whole_intervals=_with_whole_intervals,
        first_sentence_and_rest=lambda text: re.split(r"(?<=\.) (?![a-z])", text, maxsplit=1),
        sha256=script_hash,
        anchor=lambda title: file_stem(title).lower(),
        runs=lambda items: itertools.groupby(items, lambda item: type(item).__name__),
    )
    return environment
