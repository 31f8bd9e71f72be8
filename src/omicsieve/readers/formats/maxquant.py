"""MaxQuant's proteinGroups: label-free, with isobaric tags such as TMT, or with SILAC."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, read_grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.intensities import first_text, without_flagged, zeros_as_missing
from omicsieve.readers.table import families, ids
from omicsieve.readers.table.by_columns import read_family
from omicsieve.readers.table.families import Family
from omicsieve.readers.table.feature_names import Naming
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Objects

# The best first, each with the labels that start like it. R turns spaces and slashes into dots.
_QUANTITIES = (
    r"ratio.[hm].[lm].normalized",
    r"lfq.intensity",
    r"reporter.intensity.corrected",
    r"reporter.intensity(?!.(?:corrected|count)\b)",
    r"intensity",
    r"ibaq(?!.peptides$)",
    r"ratio.[hm].[lm](?!.(?:normalized|variability|count|iso.count|type)\b)",
)
_COLUMN = re.compile(f"(?:{'|'.join(f'({label})' for label in _QUANTITIES)})[ .](?=.)", re.I)
_CHANNEL = re.compile(r"(\d+|[LMH])(?:[ .](.+))?")
_FLAGS = ("reverse", "decoy", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")
_GENE = re.compile(r"GN=([^\s;]+)")


def _claims(source: Source, options: ReadOptions) -> bool:
    header = source.header.names
    leading = set(map(names.fold, header[:2]))
    return bool({"proteinids", "majorityproteinids"} & leading) and any(map(_COLUMN.match, header))


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    grid = read_grid(source, ragged=True)
    if (row_ids := first_text(grid, "id")) is not None and (cut := row_ids == "").any():
        raise InputError(
            f"In {grid.name}, the row of {grid.text(0)[cut][0][:40]!r} ends before its 'id'. "
            "The file is cut short or damaged: copy it again."
        )
    flags = np.flatnonzero([names.fold(name) in _FLAGS for name in grid.header])
    grid, rows = without_flagged(
        grid,
        (grid.texts(flags) == "+").any(axis=1),
        "reverse hits, contaminants or only identified by site",
    )
    found = _families(grid.header)
    family = _choose(found, options, grid.name)
    grid = replace(grid, notes=(*grid.notes, families.account(family, found)))
    proteins = first_text(grid, "majorityproteinids", "proteinids")
    naming = Naming(grid.text(0) if proteins is None else proteins, _symbols(grid))
    table = read_family(grid, family, naming, options, rows)
    table = replace(table, format=f"MaxQuant proteinGroups, from its {family.label!r} columns")
    if _is_ratio(family):  # Ratios lie near 1, so their values would pass for logarithms.
        is_logged = (table.block.storage < 0).any()
        return replace(table, block=replace(table.block, assay="log" if is_logged else "intensity"))
    sets = [own[2] if (own := _CHANNEL.fullmatch(name)) else None for name in family.sample_ids]
    if family.label.lower().startswith("reporter") and len(set(sets)) > 1:
        table = table.with_samples(pd.DataFrame({"batch": sets}))
    return zeros_as_missing(table)


def _families(header: Objects) -> list[Family]:
    groups: defaultdict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    for j, name in enumerate(header):
        if found := _COLUMN.match(name):
            groups[found.lastindex or 0, found[0]][name[found.end() :]] = j
    return [Family(key[1], "", _without_totals(groups[key], key[1])) for key in sorted(groups)]


def _without_totals(columns: dict[str, int], prefix: str) -> dict[str, int]:
    """Beside "H a", "H" is the sum over all experiments and "a" the sum over all channels."""
    pairs = [found.groups() for name in columns if (found := _CHANNEL.fullmatch(name)) and found[2]]
    if not prefix.lower().startswith("reporter"):
        pairs = [(channel, name) for channel, name in pairs if not channel.isdecimal()]
        if not {"L", "H"} <= {channel for channel, _ in pairs}:
            return columns
    totals = {channel for channel, _ in pairs}
    totals |= {name for channel, name in pairs if not channel.isdecimal()}
    return {name: j for name, j in columns.items() if name not in totals}


def _is_ratio(family: Family) -> bool:
    return family.label.lower().startswith("ratio")


def _choose(found: list[Family], options: ReadOptions, name: str) -> Family:
    """With SILAC the sample sheet shows whether samples are experiments or their channels."""
    if options.quantity is not None:
        return families.choose(found, (), options.quantity, name)
    if known := options.known_samples:
        whole = (objects(family.prefix + stem for stem in family.columns) for family in found)
        listed = [ids.overlap(own, known, True) for own in whole]
        listed = listed if any(listed) else [ids.overlap(f.sample_ids, known, True) for f in found]
        found = [family for family, count in zip(found, listed, strict=True) if count] or found
    ratios = [family for family in found if family.label.lower().endswith("normalized")]
    return families.choose(ratios, (), None, name) if len(ratios) > 1 else found[0]


def _symbols(grid: Grid) -> Objects | None:
    if (genes := first_text(grid, "genenames")) is not None:
        return genes
    if (fasta := first_text(grid, "fastaheaders")) is None:
        return None
    return objects(";".join(dict.fromkeys(_GENE.findall(text))) for text in fasta)


FORMAT = Format(_claims, _read, by_content=True)
