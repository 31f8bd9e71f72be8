"""Which way a plain table lies: from evidence, never from its shape."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from omicsieve.errors import InputError, listing, suggestion
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.options import ReadOptions
from omicsieve.readers.table import ids
from omicsieve.readers.table.id_columns import SEEN, Evidence, are_ids, id_candidates, row_names
from omicsieve.readers.table.measurements import (
    written_words,
)
from omicsieve.runtime.arrays import Bools, Objects


def has_samples_in_rows(
    grid: Grid, labels: Bools, options: ReadOptions, evidence: Evidence
) -> bool:
    if options.in_rows is not None:
        return options.in_rows
    for verdict in _verdicts(grid, labels, options, evidence):
        if verdict is not None:
            return verdict
    raise InputError(_undecided(grid, options, evidence))


def _verdicts(
    grid: Grid, labels: Bools, options: ReadOptions, evidence: Evidence
) -> Iterator[bool | None]:
    """Whether samples are in rows, by each kind of evidence in turn, the strongest first."""
    down, across, corner = row_names(grid), grid.header, _corner(grid)
    sides = [down, *grid.texts(id_candidates(grid, labels)).T]
    for loosely in (False, True) if evidence.samples else ():
        yield _by_sample_ids(sides, across, evidence.samples, loosely)
    if features := options.known_features | evidence.features:
        yield _lean(
            len(features.intersection(across)), max(len(features.intersection(s)) for s in sides)
        )
    yield _lean(
        *(
            sum(bool(names.spelt(role, found)) for role in options.roles)
            for found in (side[names.about_samples(side, options.roles)] for side in (across, down))
        )
    )
    unnamed_rows = grid.index is None and not are_ids(grid, 0, labels, options)
    if unnamed_rows and options.variables:
        yield True
    rest = slice(grid.index is None, None)
    words = written_words(grid)
    second_row = (words.rows == 0).sum() >= max(0.9 * len(across[rest]), 2) > labels[rest].sum()
    if second_row and names.is_named(down[0], names.OUTCOME):
        yield False  # MetaboAnalyst's layout keeps "Sample" in the corner either way.
    if names.is_named(corner, names.FEATURE):
        yield False
    yield _lean(
        _share(down, names.SAMPLE_SHAPE) + _share(across, names.FEATURE_SHAPE),
        _share(across, names.SAMPLE_SHAPE) + _share(down, names.FEATURE_SHAPE),
    )
    if names.is_named(corner, names.SAMPLE, names.PATIENT):
        yield True
    edges = [*across[rest][:20], *across[-3:]]
    yield _lean(
        sum(names.is_named(name, names.OUTCOME, names.SAMPLE, names.PATIENT) for name in edges),
        sum(names.is_named(name, names.FEATURE, names.DESCRIPTION) for name in edges)
        + sum(names.is_named(name, names.OUTCOME) for name in (*down[:3], *down[-3:])),
    )
    if grid.in_memory or options.variables or unnamed_rows:
        yield True  # Features have names, so rows without any are samples.


def _corner(grid: Grid) -> str:
    return str(grid.header[0] if grid.index is None else grid.index_name)


def _lean(for_rows: float, for_columns: float) -> bool | None:
    return True if for_rows > 2 * for_columns else False if for_columns > 2 * for_rows else None


def _by_sample_ids(
    sides: Sequence[Objects], across: Objects, known: Sequence[Objects], loosely: bool
) -> bool | None:
    """Numbered features share ids with numbered samples, so a match alone proves nothing."""
    down = max(sides, key=lambda side: ids.overlap(side, known, loosely)) if sides[1:] else sides[0]
    counts = [ids.overlap(side, known, loosely) for side in (down, across)]
    shares = [counts[0] / len(down), counts[1] / len(across)]
    for own, other, side in ((0, 1, down), (1, 0, across)):
        numbered = sum(name.isdigit() for name in side[:SEEN]) > len(side[:SEEN]) / 2
        more = counts[own] > 2 * counts[other]
        if more and not numbered:
            return own == 0
        fuller = counts[own] >= counts[other] and shares[own] > 1.5 * shares[other]
        whole = more and counts[own] == len(known[0]) and shares[own] >= shares[other]
        if (fuller or whole) and shares[own] > 0.5:
            return own == 0
    return None


def _share(side: Objects, shape: re.Pattern[str]) -> float:
    share = float(np.mean([shape.match(name) is not None for name in side[:SEEN]]))
    return share if share > 0.5 else 0


def _undecided(grid: Grid, options: ReadOptions, evidence: Evidence) -> str:
    down = row_names(grid)
    seen = f"its rows are {listing(down, 3)} and its columns {listing(grid.header[1:], 3)}"
    layout = "--layout samples-in-rows or --layout samples-in-columns"
    if options.samples is not None and evidence.samples:
        return (
            f"The sample sheet's ids ({listing(evidence.samples[0], 3)}) do not show which way "
            f"{grid.name} lies: {seen}. Use the same ids in both; if they are, add {layout}."
        )
    if options.outcome is not None and options.samples is None:
        advice = suggestion(options.outcome, [*grid.header, *down])
        advice = advice if advice.startswith("Did") else "Give a sample sheet with --samples."
        return (
            f"{grid.name} has no column or row {options.outcome!r}, and nothing else shows which "
            f"way it lies ({layout}). {advice}"
        )
    return f"Nothing shows which way {grid.name} lies: {seen}. Add --samples, or {layout}."
