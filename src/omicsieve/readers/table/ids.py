"""Matches the ids of two files, even where R or a spreadsheet changed their spelling."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing
from omicsieve.readers.limits import MAX_SAMPLES
from omicsieve.runtime.arrays import Ints, Objects

_EXTENSIONS = re.compile(
    r"(\.(gz|bam|sam|cram|sorted|cel|raw|d|dia|wiff|mzml|mzxml|txt|tsv|csv|counts?|htseq|fastq))+$",
    re.IGNORECASE,
)
_MOST_RESPELT = 2 * MAX_SAMPLES + 1000  # beyond which only exact matches are sought
_SEPARATOR = re.compile(r"[\W_]")
# R puts an X before a leading digit, and a spreadsheet drops leading zeros.
_PADDING = re.compile(r"^x(?=[\d.])0*(?=.)|^0+(?=\d)")


def file_sample(path: str) -> str:
    """The sample that a file is named for: "WT_1" for "runs/WT_1.sorted.bam"."""
    return _EXTENSIONS.sub("", re.split(r"[/\\]", path)[-1]) or path


def _normalised(name: str) -> str:
    name = file_sample(name) if _EXTENSIONS.search(name) else name
    return _PADDING.sub("", _SEPARATOR.sub(".", normalize("NFKC", name).casefold()))


def _differ_in_sign(one: str, other: str) -> bool:
    """CD4+ and CD4- are not two spellings of one thing."""
    return any({a, b} == {"+", "-"} for a, b in zip(one[::-1], other[::-1], strict=False))


def overlap(names: Objects, columns: Sequence[Objects], loosely: bool) -> int:
    """How many distinct names are found in the column that has most of them."""
    exact = max(len(set(column).intersection(names) - {""}) for column in columns)
    if not loosely or len(names) > _MOST_RESPELT or exact == len(own := set(names) - {""}):
        return exact
    keys = set(map(_normalised, own))
    return max(exact, *(len(keys.intersection(map(_normalised, column))) for column in columns))


def matches(left: Objects, right: Objects) -> tuple[Ints, list[tuple[Objects, Objects]]]:
    """The place of each of `left` among the distinct ids `right`, or -1, and any that clash.

    Ids that differ only as R, a spreadsheet or a file name respells them pair if one to one.
    """
    places = np.asarray(pd.Index(right, dtype=object).get_indexer(pd.Index(left, dtype=object)))
    unpaired = np.flatnonzero(places < 0)
    free = np.setdiff1d(np.arange(len(right)), places)
    if not len(unpaired) or not len(free) or len(unpaired) + len(free) > _MOST_RESPELT:
        return places, []
    sides: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (names, rows) in enumerate(((left, unpaired), (right, free))):
        for row in rows.tolist():
            sides[_normalised(names[row])][side].append(row)
    clashes = []
    for own, theirs in sides.values():
        if len(own) == len(theirs) == 1:
            places[own[0]] = -1 if _differ_in_sign(left[own[0]], right[theirs[0]]) else theirs[0]
        elif own and theirs:
            clashes.append((left[own], right[theirs]))
    return places, clashes


def pair(left: Objects, right: Objects, left_name: str, right_name: str) -> Ints:
    """The places that `matches` finds, for samples, where a clash is a fault."""
    places, clashes = matches(left, right)
    if clashes:
        raise InputError(
            f"{listing(clashes[0][0])} in {left_name} and {listing(clashes[0][1])} in "
            f"{right_name} differ only in spelling, and do not pair one to one. Spell the ids "
            "the same in both."
        )
    return places


def spelling_notes(left: Objects, right: Objects, places: Ints) -> list[str]:
    """A note on the pairs that are not spelt the same, if there are any."""
    rows = np.flatnonzero((places >= 0) & (left != right[places]))
    if not len(rows):
        return []
    return [
        f"Ids spelt differently in two files were paired one to one: {len(rows):,}, such as "
        f"{left[rows[0]]!r} with {right[places[rows[0]]]!r}."
    ]
