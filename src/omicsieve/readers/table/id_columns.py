"""Which column of a plain table holds the ids of its samples or features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.table import ids
from omicsieve.readers.table.feature_names import peak_columns
from omicsieve.runtime.arrays import Bools, Objects

LEADING = 200  # how many leading names or cells are looked at
# What R, readr and pandas call a column of row numbers, once a table has been through them.
ROW_NUMBER_NAMES = ("X", "...1", "Unnamed: 0", "index", "#", "No.", "Row")


@dataclass(frozen=True)
class KnownIds:
    """The sample and feature ids in the sample sheet, the annotation and earlier blocks."""

    samples: Sequence[Objects] = ()
    features: frozenset[str] = frozenset()


def row_names(grid: Grid) -> Objects:
    return grid.text(0) if grid.index is None else grid.index


def id_candidates(grid: Grid, is_text: Bools) -> list[int]:
    leading = np.flatnonzero(is_text)[:20].tolist()
    named = np.flatnonzero(names.about_samples(grid.header[:LEADING], ())).tolist()
    return sorted({*leading, *named, *([0] if grid.index is None else [])})


def are_ids(grid: Grid, column: int, is_text: Bools, options: ReadOptions) -> bool:
    name, texts = grid.header[column], grid.text(column)
    if name in options.known_features or (name and names.spelt(options.outcome or "", [name])):
        return False
    distinct = len(set(texts))
    if not name or names.is_named(name, names.SAMPLE, names.ANY_ID, names.FEATURE):
        return not options.variables or distinct == len(texts)
    if names.about_samples([name], options.roles)[0]:
        return distinct == len(texts) and names.is_named(name, names.PATIENT)
    if is_text[column]:
        return distinct == len(texts) or (distinct > max(0.5 * len(texts), 10))
    numbers = grid.values[:, column]
    if distinct < len(texts) or not (numbers == numbers.round()).all():
        return False
    if names.is_id(name) or any(len(text) > 1 and text[0] == "0" for text in texts):
        return True
    if options.variables or grid.typed:
        return False
    # Distinct whole numbers would make a marker of the order of recruitment.
    about = names.about_samples(grid.header[:LEADING], options.roles) | is_text[:LEADING]
    others = grid.values[:LEADING, :LEADING][:, ~about][:, 1:]
    fractional = others.size > 0 and (others % 1 > 0).any(axis=0).mean() > 0.5
    ahead_of_labels = about[1:2].any() and others.size > 0
    counting = (np.diff(numbers) > 0).all()
    return bool(len(texts) > 4 and (counting or fractional or ahead_of_labels))


def sample_id_column(
    grid: Grid, is_text: Bools, options: ReadOptions, known_ids: KnownIds
) -> int | None:
    candidates = id_candidates(grid, is_text)
    texts = dict(zip(candidates, grid.texts(candidates).T, strict=True))
    if known_ids.samples and candidates:
        shared = {j: ids.overlap(texts[j], known_ids.samples, True) for j in candidates}
        shared = {j: count for j, count in shared.items() if 2 * len(set(texts[j])) > len(grid)}
        own = 0 if grid.index is None else ids.overlap(grid.index, known_ids.samples, True)
        if max(shared.values(), default=0) > own:
            return max(shared, key=lambda j: (shared[j], bool(grid.header[j])))
        if own:
            return None
    if grid.index is not None and not all(name.isdigit() for name in grid.index):
        return None
    # Calibrators and the like repeat their ids, so only rows of the usual type must differ.
    types = [texts[j] for j in candidates if names.fold(grid.header[j]) == "sampletype"]
    usual = types[0] == Counter(types[0]).most_common(1)[0][0] if types else slice(None)
    for j in candidates:
        own_ids = texts[j][usual]
        if names.is_named(grid.header[j], names.SAMPLE) and len(set(own_ids)) == len(own_ids):
            return j
    return 0 if grid.index is None and are_ids(grid, 0, is_text, options) else None


def feature_id_column(grid: Grid, is_text: Bools, is_sample: Bools) -> int:
    header, first = grid.header, grid.values[:, 0]
    kinds = (names.FEATURE, names.ANY_ID)
    if header[0] in ("", *ROW_NUMBER_NAMES) and len(header) > 1 and (np.diff(first) == 1).all():
        return int(names.is_named(header[1], *kinds))  # The first holds row numbers.
    named = not header[0] or names.is_named(header[0], *kinds, names.ANNOTATION, names.SAMPLE)
    measured = is_sample[0] or (not named and (first % 1 > 0).mean() > 0.5)
    if not measured and (is_text[0] or any(grid.text(0))):
        return 0
    others = [j for j in range(1, len(header)) if names.is_named(header[j], *kinds)]
    others = others or np.flatnonzero(is_text & ~is_sample).tolist()
    if others := others or list(peak_columns(header).values()):
        return others[0]
    if grid.in_memory:
        raise InputError(f"{grid.name} has no names for its features. Give them as its index.")
    raise InputError(f"{grid.name} has no names for its features. Give them as the first column.")
