"""Weka's ARFF, dense and sparse: declared attributes, then a row for each sample."""

import copy
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from omicsieve.errors import InputError, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.delimited import Record, in_chunks
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.id_columns import KnownIds
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.plain import parse_grid

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^\s,{{}}%]+|%.*")
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
_NUMERIC = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    levels: list[str]  # of a nominal one

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving it out."""
        return self.levels[0] if self.levels else "0" if self.is_numeric else "?"


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "'\"" else value


def _values(text: str) -> list[str]:
    if not any(sign in text for sign in "'\"% \t{"):
        return text.split(",")
    return [_unquoted(value) for value in _VALUE.findall(text) if value[0] != "%"]


def _attributes(lines: Iterator[tuple[int, str]], name: str) -> tuple[list[_Attribute], int]:
    """The declarations, and the line of @data."""
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes, number
        if line.lower().startswith("@relation"):
            continue
        found = _ATTRIBUTE.fullmatch(line)
        kind = found[2].split()[0].lower() if found else ""
        if not found or not (kind[0] == "{" or kind in (*_NUMERIC, "string", "date")):
            raise InputError(
                f"In {name}, line {number:,} ({line[:40]!r}) is not a numeric, nominal, string "
                "or date @attribute. Correct it; nested (relational) attributes are not read."
            )
        levels = _values(found[2]) if kind[0] == "{" else []
        attributes.append(_Attribute(_unquoted(found[1]), kind in _NUMERIC, levels))
    raise InputError(f"{name} has no @data section. Copy it again if it was cut short.")


def _rows(
    lines: Iterator[tuple[int, str]], attributes: list[_Attribute], name: str
) -> Iterator[Record]:
    omitted = [attribute.omitted for attribute in attributes]
    nominal = [(j, {*each.levels, "?"}) for j, each in enumerate(attributes) if each.levels]
    for number, line in lines:
        if _WEIGHT.search(line[-40:]):
            raise InputError(f"In {name}, line {number:,} weights its sample. Remove the weights.")
        cells = _values(line)
        if line[0] == "{":
            places, values, cells = cells[::2], cells[1::2], omitted.copy()
            valid = all(p.isdecimal() and len(p) < 19 and int(p) < len(cells) for p in places)
            if not valid or len(places) != len(values) or "}" not in line:
                raise InputError(
                    f"In {name}, line {number:,} is not of the form {{index value, ...}}, with "
                    f"indices below {len(cells):,}. Correct it."
                )
            for place, value in zip(places, values, strict=True):
                cells[int(place)] = value
        for j, levels in nominal if len(cells) == len(attributes) else ():
            if cells[j] not in levels:
                raise InputError(
                    f"In {name}, line {number:,} gives {attributes[j].name!r} the value "
                    f"{cells[j]!r}, which is not among {listing(attributes[j].levels)}. Correct it."
                )
        yield Record(number, cells)


def _class_name(attributes: list[_Attribute]) -> str | None:
    """The attribute named so; else the last, as in Weka, or the first, as sparse files have it."""
    nominal = [each.name for each in attributes if each.levels]
    named = [each.name for each in attributes if names.fold(each.name) == "class"]
    if named or attributes[-1].levels:
        return named[0] if named else attributes[-1].name
    return nominal[0] if nominal == [attributes[0].name] else None


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    stripped = enumerate(map(str.strip, source.lines()), 1)
    lines = ((number, line) for number, line in stripped if line and line[0] != "%")
    attributes, line = _attributes(lines, source.name)
    text = np.array([not attribute.is_numeric for attribute in attributes])
    source.delimiter = ","
    grid = read_grid(
        source,
        Header([attribute.name for attribute in attributes], line),
        columns=lambda _: text,
        chunks=in_chunks(_rows(lines, attributes, source.name)),
    )
    grid = replace(grid, typed=True, categorical=frozenset(np.flatnonzero(text).tolist()))
    outcome = _class_name(attributes)
    if text[0] and outcome == attributes[0].name and len(set(grid.text(0))) == len(grid):
        outcome = None
    # As "clinical", nominal attributes are features, however few they are.
    own = copy.replace(options, layout="samples-in-rows", assay="clinical")
    if not options.variables:
        own = copy.replace(own, outcome=options.outcome or outcome)
    return replace(parse_grid(grid, own, KnownIds()), format="ARFF", outcome=outcome)


FORMAT = Format(lambda source, _: source.suffix == ".arff", _read)
