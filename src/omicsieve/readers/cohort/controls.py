"""Which samples are no patients: pooled QC samples, blanks and calibrators."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.data.cohort import MethodsNote
from omicsieve.data.features import objects
from omicsieve.errors import counted, joined, listing, option
from omicsieve.options.lists import split_cells
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import where_text
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Bools, Objects

_POOL = re.compile(
    r"((pool|pooled|study|sample|total)?(qc|qualitycontrol)(pool|sample|injection)?s?|[pst]qc"
    r"|pool(ed)?(sample|plasma|serum|urine)?)\d*$"
)
_NO_SAMPLE = re.compile(
    r"((process|procedur(e|al)|solvent|extraction|method|reagent|system)?(blank|blk)s?"
    r"|calibra(tor|nt|tion)s?|ntc|notemplatecontrol|platecontrol|(conditioning|dilution)qc)\d*$"
)
# These may also name an arm of a study, so they count only in a column for the kind of sample.
_TECHNICAL = re.compile(
    r"(buffer|standard|std|cal|solvent|water|(negative|positive|sample)control)s?\d*$"
)
_KIND = re.compile(r"(sample|file|injection|run|well)?(type|role|kind|category)$")
_GROUPING = re.compile(r"(sample)?(class|group|label)$")
_POOL_ID = re.compile(r"(?i)(^|[\W_])(pool(ed)?[\W_]?)?[pst]?qc(pool)?($|[\W_\d])")
_NO_SAMPLE_ID = re.compile(r"(?i)(^|[\W_])(blank|blk|calibrator|ntc)($|[\W_\d])")


class Controls(NamedTuple):
    pools: Bools  # repeated runs of one pooled sample
    others: Bools


def find_controls(sheet: pd.DataFrame, options: ReadOptions, notes: list[str]) -> Controls:
    """By the outcome, a column for the kind of sample, or the id of one that has no outcome.
    `sheet` is indexed by sample id. A label that the user asks for is a class like any other."""
    pools, others = np.zeros((2, len(sheet)), np.bool_)
    if options.qc == "keep" or options.variables:
        return Controls(pools, others)
    outcome = names.spelt(options.outcome or "", sheet)[:1]
    asked = {names.fold(options.positive or "")}
    for _, values in options.conditions(sheet):
        asked.update(map(names.fold, split_cells(values) if isinstance(values, str) else values))
    for name in sheet:
        is_kind = name not in outcome and names.is_named(name, _KIND)
        if not (is_kind or name in outcome or names.is_named(name, _GROUPING)):
            continue
        labels = as_text(sheet[name])
        free = ~where_text(labels, lambda text: names.fold(text) in asked)
        own, rest = free & _are(labels, _POOL), free & _are(labels, _NO_SAMPLE)
        remaining = set(labels[~own & ~rest]) - {""}
        if is_kind and (own.any() or rest.any() or "sample" in map(names.fold, remaining)):
            rest |= free & _are(labels, _TECHNICAL)
        if name not in outcome or len(remaining) > 1:
            pools, others = pools | own, others | rest
    ids = sheet.index.to_numpy(object)
    unlabelled = as_text(sheet[outcome[0]]) == "" if outcome else np.ones(len(sheet), np.bool_)
    named = [
        unlabelled & np.array([bool(kind.search(text)) for text in ids])
        for kind in (_POOL_ID, _NO_SAMPLE_ID)
    ]
    if 2 * (named[0] | named[1]).sum() < len(sheet):
        pools, others = pools | (named[0] & ~others), others | named[1]
    if (aside := pools | others).all() or not aside.any():
        return Controls(*np.zeros((2, len(sheet)), np.bool_))
    pools &= ~others
    kinds = (
        (pools, "QC sample", "QC samples"),
        (others, "blank or calibrator", "blanks or calibrators"),
    )
    found = joined(counted(int(own.sum()), one, many) for own, one, many in kinds if own.any())
    notes += [
        MethodsNote(f"Controls were set aside: {found}."),
        f"They are {listing(ids[aside])}; {option('qc', 'keep')} keeps them as samples.",
    ]
    return Controls(pools, others)


def with_numbered_controls(table: ParsedTable) -> ParsedTable:
    """A calibrator or a pool is run many times under one id. Each run gets a number."""
    index = pd.Index(table.sample_ids, dtype=object)
    if index.is_unique:
        return table
    sheet = pd.DataFrame(index=index) if table.samples is None else table.samples.set_axis(index)
    controls = find_controls(sheet, ReadOptions(), [])
    repeats = (controls.pools | controls.others) & index.duplicated(keep=False)
    runs = index.to_series().groupby(level=0).cumcount().to_numpy() + 1
    numbered = objects(f"{name} ({run})" for name, run in zip(index, runs, strict=True))
    return replace(table, sample_ids=np.where(repeats, numbered, table.sample_ids))


def are_named_as_controls(ids: Objects) -> Bools:
    return where_text(ids, lambda text: bool(_POOL_ID.search(text) or _NO_SAMPLE_ID.search(text)))


def _are(labels: Objects, kind: re.Pattern[str]) -> Bools:
    return where_text(labels, lambda text: names.is_named(text, kind))
