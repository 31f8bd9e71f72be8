"""Matches the ids of two files, even where R or a spreadsheet changed their spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from unicodedata import normalize

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing
from omicsieve.readers.limits import MAX_SAMPLES
from omicsieve.readers.table import barcodes
from omicsieve.runtime.arrays import Ints, Objects

_EXTENSIONS = re.compile(
    r"(\.(gz|bam|sam|cram|sorted|cel|raw|d|dia|wiff|htrms|rcc|mzml|mzxml|txt|tsv|csv|counts?|htseq|fastq))+$",
    re.IGNORECASE,
)
_MOST_RESPELT = 2 * MAX_SAMPLES + 1000  # beyond which only exact matches are sought
_SEPARATOR = re.compile(r"[\W_]")
# R puts an X before a leading digit, and a spreadsheet drops leading zeros.
_PADDING = re.compile(r"^x(?=[\d.])0*(?=.)|^0+(?=\d)")


def file_sample(path: str) -> str:
    """The sample that a file is named for: "WT_1" for "runs/WT_1.sorted.bam"."""
    return _EXTENSIONS.sub("", re.split(r"[/\\]", path)[-1]) or path


def _respelt(name: str) -> str:
    return _PADDING.sub("", _SEPARATOR.sub(".", normalize("NFKC", name).casefold()))


def _normalised(name: str) -> str:
    return _respelt(file_sample(name) if _EXTENSIONS.search(name) else name)


def _ways(left: Objects, right: Objects) -> Iterator[tuple[Iterable[str], Iterable[str], bool]]:
    """Keys that could pair the ids, the closest first, and whether a clash among them is a fault.
    What looks like a file's extension may be part of an id, so it is first left on."""
    yield map(_respelt, left), map(_respelt, right), False
    yield map(_normalised, left), map(_normalised, right), True
    if (own := barcodes.depth(left)) is not None and (theirs := barcodes.depth(right)) is not None:
        for depth in range(min(own, theirs), min(own, theirs, barcodes.SAMPLE) - 1, -1):
            yield barcodes.shortened(left, depth), barcodes.shortened(right, depth), False


def _differ_in_sign(one: str, other: str) -> bool:
    """CD4+ and CD4- are not two spellings of one thing."""
    return any({a, b} == {"+", "-"} for a, b in zip(one[::-1], other[::-1], strict=False))


def overlap(names: Objects, columns: Sequence[Objects], loosely: bool) -> int:
    """How many distinct names are found in the column that has most of them."""
    exact = max(len(set(column).intersection(names) - {""}) for column in columns)
    if not loosely or len(names) > _MOST_RESPELT or exact == len(set(names) - {""}):
        return exact
    ways = (way for column in columns for way in _ways(names, column))
    return max(exact, *(len(set(ours).intersection(theirs) - {""}) for ours, theirs, _ in ways))


def matches(left: Objects, right: Objects) -> tuple[Ints, list[tuple[Objects, Objects]]]:
    """The place of each of `left` among the distinct ids `right`, or -1, and any that clash.

    Ids that differ only as R, a spreadsheet or a file name respells them pair if one to one.
    """
    places = np.asarray(pd.Index(right, dtype=object).get_indexer(pd.Index(left, dtype=object)))
    unpaired = np.flatnonzero(places < 0)
    free = np.setdiff1d(np.arange(len(right)), places)
    if not len(unpaired) or not len(free) or len(unpaired) + len(free) > _MOST_RESPELT:
        return places, []
    clashes = []
    for own_keys, their_keys, must_pair in _ways(left[unpaired], right[free]):
        sides: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        still = (places[unpaired] < 0, ~np.isin(free, places))
        if not all(side.any() for side in still):
            break
        for side, (keys, rows) in enumerate(((own_keys, unpaired), (their_keys, free))):
            for key, row in compress(zip(keys, rows.tolist(), strict=True), still[side]):
                sides[key][side].append(row)
        for own, theirs in sides.values():
            if len(own) == len(theirs) == 1:
                opposed = _differ_in_sign(left[own[0]], right[theirs[0]])
                places[own[0]] = -1 if opposed else theirs[0]
            elif own and theirs and must_pair:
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
