"""Tells from its content what a file is for, when it comes together with the data."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from omicsieve.errors import InputError
from omicsieve.readers.cells import names
from omicsieve.readers.cells.numbers import looks_numeric
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import format_of
from omicsieve.readers.table import annotation_names

# A field of the form, or: one sample's measurements; numbers about the samples, which serve as
# the sheet if there is no better one; and a file of no known use.
type Role = Literal[
    "data",
    "samples",
    "annotation",
    "gene_map",
    "gene_sets",
    "ontology",
    "go_annotations",
    "model",
    "one sample",
    "spare sheet",
    "unknown",
]

BY_SUFFIX: dict[str, Role] = {
    ".cls": "samples",
    ".gtf": "gene_map",
    ".gmt": "gene_sets",
    ".obo": "ontology",
    ".gaf": "go_annotations",
    ".json": "model",
}
SHEET_NAME = re.compile(r"(?i)sample|pheno|meta.?data|clinical|design|coldata")

_DOCUMENT = re.compile(
    r"(?i)readme|licen[cs]e|\.(md|pdf|docx?|pptx?|html?|png|jpe?g|svg|r|rmd|py|ipynb|sh|log|toml)$"
)
_MOST_OTHER_NUMBERS = 10  # columns of a sheet that have no clinical or technical name
_MOST_CODES = 12
_MOST_EXAMINED = 20  # of files with one suffix
_MISSING = {"", "na", "n/a", "nan", "null", "-", "."}


def roles_of(paths: Sequence[str]) -> list[Role]:
    """Of many files with one suffix, one of middling size stands for all but the odd ones."""
    sources = {path: Source(path) for path in paths}
    alike = defaultdict(list)
    for path in sorted(paths, key=lambda path: sources[path].path.stat().st_size):
        alike[sources[path].suffix].append(path)
    roles: dict[str, Role] = {}
    for group in alike.values():
        examined = group
        if len(group) > _MOST_EXAMINED:
            roles |= dict.fromkeys(group, _role(sources[group[len(group) // 2]]))
            named = [path for path in group if SHEET_NAME.search(sources[path].file_name)]
            examined = [*group[:3], *group[-3:], *named[:_MOST_EXAMINED]]
        roles |= {path: _role(sources[path]) for path in examined}
    return [roles[path] for path in paths]


def _role(source: Source) -> Role:
    if source.suffix in BY_SUFFIX:
        return BY_SUFFIX[source.suffix]
    if _DOCUMENT.search(source.file_name):
        return "unknown"
    try:
        if (format := format_of(source)) is not None:
            return "one sample" if format.takes_folders else "data"
        shown = source.worksheet.shown if source.worksheet else ()
        later = (Source(f"{source.path}#{name}") for name in shown[1:])
        role = _table_role(source)
        return "data" if any(_holds_data(worksheet) for worksheet in later) else role
    except InputError:
        return "data"  # There it gets the reader's message.


def _holds_data(worksheet: Source) -> bool:
    try:
        return _table_role(worksheet) == "data"
    except InputError:  # an empty one
        return False


def _table_role(table: Source) -> Role:
    header = table.header
    rows = [cells for line, cells in table.head if line > header.line]
    columns = [
        (name, [row[j] for row in rows if j < len(row) and row[j].casefold() not in _MISSING])
        for j, name in enumerate(header.names)
    ]
    (id_name, ids), *rest = columns[header.first_column :]
    if not rest or not ids:
        return "unknown"
    numeric = [
        (name, cells) for name, cells in rest if 2 * sum(map(looks_numeric, cells)) > len(cells)
    ]
    has_text = any(cells for _, cells in rest if cells and not looks_numeric(cells[0]))
    of_samples = any(names.is_named(name, names.SAMPLE, names.PATIENT) for name in header.names)
    if not of_samples and _lists_features(id_name, ids, [name for name, _ in rest]):
        if has_text and all(annotation_names.is_about_features(name) for name, _ in numeric):
            return "annotation"
        return "one sample" if len(rest) == 1 else "data"
    others = [cells for name, cells in numeric if not _describes_samples(name)]
    coded = sum(len(set(cells)) <= min(_MOST_CODES, len(cells) / 2) for cells in others)
    # An assay's columns are alike: all quantities, or all codes.
    if max(coded, len(others) - coded) >= max(_MOST_OTHER_NUMBERS, len(rest) / 3):
        return "data"
    if len(rest) <= 2 and looks_numeric(header.names[-1]):  # It has no header.
        return "one sample"
    if has_text or len(others) < len(numeric):
        return "samples"
    return "spare sheet" if len(others) in (1, coded) else "data"


def _lists_features(id_name: str, ids: list[str], others: list[str]) -> bool:
    return (
        names.is_named(id_name, names.FEATURE)
        or bool(names.FEATURE_SHAPE.match(ids[0]))
        or any(names.is_named(name, names.SYMBOL) for name in others)
    )


def _describes_samples(name: str) -> bool:
    return (
        annotation_names.is_clinical(name)
        or annotation_names.is_technical(name)
        or names.is_sample_annotation(name)
    )
