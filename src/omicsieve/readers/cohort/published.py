"""A published signature: a list of features, with signs or weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing
from omicsieve.readers.cells.source import Source
from omicsieve.runtime.spreadsheet import unescape

_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".gmt", ".grp", ".rnk"}
_NAMES = re.compile(
    r"(?i)(gene|feature|marker|protein|probe(set)?|symbol|name|id)s?([\W_]?(symbol|name|id)s?)?"
)
_WEIGHTS = re.compile(
    r"(?i)(weight|coef|beta|effect|sign(?![a-z])|direction|regulat|log.?2?.?(fc|fold|hr|or))"
)
_RATIOS = re.compile(r"(?i)(hr|or|fc|(hazard|odds).?ratio|fold.?change)")
_UP = re.compile(r"(?i)\+|↑|(up|high|increas|pos)[a-z\- ]*")
_DOWN = re.compile(r"(?i)-|↓|(down|dn|low|decreas|neg)[a-z\- ]*")
_FORM = "Give a feature on each line, and beside it a weight, or up or down."


@dataclass(frozen=True)
class Signature:
    name: str
    weights: dict[str, float]  # a positive one raises the score


def is_signature(given: object) -> bool:
    """As opposed to a model, or to several models by name."""
    if isinstance(given, Mapping):
        return bool(given) and all(isinstance(weight, Real) for weight in given.values())
    if not isinstance(given, str | PathLike):
        return isinstance(given, pd.Series | pd.DataFrame)
    path = Path(given)
    if not (path.is_file() and _SUFFIXES.intersection(s.lower() for s in path.suffixes[-2:])):
        return False
    with path.open("rb") as file:
        return not file.read(64).lstrip().startswith(b"{")


def read_signature(given: Any) -> Signature:
    name = "the signature"
    if isinstance(given, pd.DataFrame):
        frame = given.reset_index(drop=given.index.dtype.kind == "i")
        pairs = _pairs(
            [[str(cell) for cell in row] for row in (frame.columns, *frame.to_numpy())], name
        )
    elif isinstance(given, Mapping | pd.Series):
        pairs = [(str(key), _weight(str(value))) for key, value in given.items()]
    else:
        source = Source(given)
        name = source.title
        if source.suffix == ".gmt":
            pairs = _of_gene_sets(
                [line.split("\t") for line in source.lines() if line.strip()], name
            )
        else:
            rows = [list(map(unescape, record.cells)) for record in source.records()]
            pairs = _pairs([row for row in rows if not row[0].startswith("#")], name)
    if wrong := [feature for feature, weight in pairs if not np.isfinite(weight)]:
        raise InputError(f"In {name}, {listing(wrong)} has no usable weight. {_FORM}")
    weights = dict(pairs)
    if twice := [feature for feature, weight in pairs if weights[feature] != weight]:
        raise InputError(f"In {name}, {listing(twice)} has two weights. Keep one of them.")
    if not any(weights.values()):
        raise InputError(f"In {name}, no feature has a weight other than zero. {_FORM}")
    return Signature(name, {feature: weight for feature, weight in weights.items() if weight})


def _weight(cell: str) -> float:
    """NaN for a cell that is neither a number nor a direction."""
    cell = cell.strip().replace("−", "-").replace("–", "-")
    if _UP.fullmatch(cell) or _DOWN.fullmatch(cell):
        return 1.0 if _UP.fullmatch(cell) else -1.0
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def _pairs(rows: list[list[str]], name: str) -> list[tuple[str, float]]:
    if not rows:
        return []
    header, width = rows[0], max(map(len, rows))
    if len(rows) == 1 and np.isnan([_weight(cell) for cell in header]).all():
        rows, width = [[cell] for cell in header if cell], 1
    if width == 1:
        entries = [row[0].replace("−", "-") for row in rows if not _NAMES.fullmatch(row[0])]
        return [(entry.lstrip("+- "), -1.0 if entry[0] == "-" else 1.0) for entry in entries]
    if width == 2 and np.isfinite(_weight(header[-1])):
        header = ["", "weight"]
    else:
        rows = rows[1:]
    key = next((j for j, cell in enumerate(header) if _NAMES.fullmatch(cell)), 0)
    columns = [
        j for j, cell in enumerate(header) if _WEIGHTS.match(cell) or _RATIOS.fullmatch(cell)
    ]
    if not columns and width > 2:
        raise InputError(
            f"{name} has the columns {listing(header, 10)}. If it is a signature, name the one "
            "with the weights or signs 'weight'. If it is the data, give the model before it."
        )
    # A direction in words yields to a number.
    column = min(
        columns, key=lambda j: header[j].lower().startswith(("dir", "reg", "sign")), default=1 - key
    )
    rows = [row + [""] * (width - len(row)) for row in rows]
    weights = np.array([_weight(row[column]) for row in rows])
    if _RATIOS.fullmatch(header[column]) and (weights > 0).all():
        weights = np.log(weights)
    return [(row[key], float(w)) for row, w in zip(rows, weights, strict=True) if row[key]]


def _of_gene_sets(rows: list[list[str]], name: str) -> list[tuple[str, float]]:
    signs = [-1.0 if re.search(r"(?i)[\W_](dn|down)$", row[0]) else 1.0 for row in rows]
    if len(set(signs)) < len(signs):
        raise InputError(f"{name} has {len(rows)} gene sets. Give one, or one _UP and one _DN.")
    return [
        (gene.strip(), sign)
        for row, sign in zip(rows, signs, strict=True)
        for gene in row[2:]
        if gene.strip()
    ]
