"""Infers a table's orientation from its ids and names, never from its shape."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from omicsieve.data.features import unversioned
from omicsieve.errors import InputError, listing, option, suggestion
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.limits import MAX_SAMPLES
from omicsieve.readers.table import families, ids
from omicsieve.readers.table.feature_names import peak_columns
from omicsieve.readers.table.id_columns import LEADING, KnownIds, are_ids, id_candidates, row_names
from omicsieve.runtime.arrays import Bools, Objects


def has_samples_in_rows(
    grid: Grid, is_text: Bools, options: ReadOptions, known_ids: KnownIds
) -> bool:
    if options.in_rows is not None:
        return options.in_rows
    for verdict in _verdicts(grid, is_text, options, known_ids):
        if verdict is not None:
            return verdict
    raise _unknown_orientation(grid, options, known_ids)


def _verdicts(
    grid: Grid, is_text: Bools, options: ReadOptions, known_ids: KnownIds
) -> Iterator[bool | None]:
    """Whether samples are in rows, by each kind of evidence in turn, the strongest first."""
    down, across, corner = row_names(grid), grid.header, _corner(grid)
    sides = [down, *grid.texts(id_candidates(grid, is_text)).T]
    for loosely in (False, True) if known_ids.samples else ():
        yield _by_sample_ids(sides, across, known_ids.samples, loosely)
    if features := set(unversioned(options.known_features | known_ids.features)):
        found = [len(features.intersection(unversioned(side))) for side in (across, *sides)]
        yield _clear_majority(found[0], max(found[1:]))
    if len(peak_columns(across)) > 1 or _has_families(across, is_text, known_ids):
        yield False
    yield _clear_majority(
        *(
            sum(bool(names.spelt(role, found)) for role in options.roles)
            for found in (side[names.about_samples(side, options.roles)] for side in (across, down))
        )
    )
    unnamed_rows = grid.index is None and not are_ids(grid, 0, is_text, options)
    if unnamed_rows and options.variables:
        yield True
    rest = slice(grid.index is None, None)
    text_cells = grid.non_numeric_cells()
    second_row = (
        (text_cells.rows == 0).sum() >= max(0.9 * len(across[rest]), 2) > is_text[rest].sum()
    )
    if second_row and names.is_named(down[0], names.OUTCOME):
        yield False  # MetaboAnalyst's layout keeps "Sample" in the corner either way.
    if names.is_named(corner, names.FEATURE):
        yield False
    yield _clear_majority(
        _share(down, names.SAMPLE_SHAPE) + _share(across, names.FEATURE_SHAPE),
        _share(across, names.SAMPLE_SHAPE) + _share(down, names.FEATURE_SHAPE),
    )
    if names.is_named(corner, names.SAMPLE, names.PATIENT):
        yield True
    edges = [*across[rest][:20], *across[-3:]]
    yield _clear_majority(
        sum(names.is_named(name, names.OUTCOME, names.SAMPLE, names.PATIENT) for name in edges),
        sum(names.is_named(name, names.FEATURE, names.DESCRIPTION) for name in edges)
        + sum(names.is_named(name, names.OUTCOME) for name in (*down[:3], *down[-3:])),
    )
    if unnamed_rows and any(names.fold(name) == "accession" for name in edges):
        yield False  # The ids of its features follow flags or categories.
    if grid.in_memory or options.variables or unnamed_rows:
        yield True  # Features have names, so rows without any are samples.


def _has_families(header: Objects, is_text: Bools, known_ids: KnownIds) -> bool:
    """Whether the columns hold the samples' ids, among other text. Numbers would by chance."""
    worded = [own for own in known_ids.samples if not all(map(str.isdecimal, own[:LEADING]))]
    if not worded or len(header) > MAX_SAMPLES:
        return False
    columns = {header[j]: j for j in np.flatnonzero(~is_text).tolist()}
    return bool(families.by_ids(columns, worded))


def _corner(grid: Grid) -> str:
    return str(grid.header[0] if grid.index is None else grid.index_name)


def _clear_majority(for_rows: float, for_columns: float) -> bool | None:
    """Whether samples are in rows, if one side has over twice the support of the other."""
    return True if for_rows > 2 * for_columns else False if for_columns > 2 * for_rows else None


def _by_sample_ids(
    sides: Sequence[Objects], across: Objects, known: Sequence[Objects], loosely: bool
) -> bool | None:
    """Numbered features share ids with numbered samples, so a match alone proves nothing."""
    down = max(sides, key=lambda side: ids.overlap(side, known, loosely)) if sides[1:] else sides[0]
    counts = [ids.overlap(side, known, loosely) for side in (down, across)]
    shares = [counts[0] / len(down), counts[1] / len(across)]
    for own, other, side in ((0, 1, down), (1, 0, across)):
        numbered = sum(name.isdigit() for name in side[:LEADING]) > len(side[:LEADING]) / 2
        more = counts[own] > 2 * counts[other]
        if more and not numbered:
            return own == 0
        fuller = counts[own] >= counts[other] and shares[own] > 1.5 * shares[other]
        whole = more and counts[own] == len(known[0]) and shares[own] >= shares[other]
        if (fuller or whole) and shares[own] > 0.5:
            return own == 0
    return None


def _share(side: Objects, shape: re.Pattern[str]) -> float:
    share = float(np.mean([shape.match(name) is not None for name in side[:LEADING]]))
    return share if share > 0.5 else 0


def _unknown_orientation(grid: Grid, options: ReadOptions, known_ids: KnownIds) -> InputError:
    down = row_names(grid)
    seen = f"its rows are {listing(down, 3)} and its columns {listing(grid.header[1:], 3)}"
    layout = " or ".join(option("layout", f"samples-in-{side}") for side in ("rows", "columns"))
    if options.samples is not None and known_ids.samples:
        return InputError(
            f"The sample sheet's ids ({listing(known_ids.samples[0], 3)}) do not show the "
            f"orientation of {grid.name}: {seen}. Use the same ids in both; if they are, add "
            f"{layout}.",
            about="samples",
        )
    if options.outcome is not None and options.samples is None:
        advice = suggestion(options.outcome, [*grid.header, *down])
        if not advice.startswith("Did"):
            advice = f"Give a sample sheet as {option('samples')}."
        return InputError(
            f"{grid.name} has no column or row {options.outcome!r}, and nothing else shows its "
            f"orientation ({layout}). {advice}",
            about="outcome",
        )
    return InputError(
        f"Nothing shows the orientation of {grid.name}: {seen}. Add {option('samples')}, or "
        f"{layout}.",
        about="layout",
    )
