"""Genotypes as allele counts, one byte each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from omicsieve.data.block import Block, Storage
from omicsieve.data.features import Features, objects
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.runtime.arrays import Array, Bools, Ints, Objects
from omicsieve.stats.genetics import MISSING

Column = Sequence[Any] | Array

_PLINK_CODES = {"23": "X", "24": "Y", "25": "XY", "26": "MT", "M": "MT"}
_NOT_AUTOSOMES = ("X", "Y", "Z", "W", "M", "MT")
# Of people, sheep, cattle, horses and dogs, with the highest numbers that point to each.
_AUTOSOMES = {22: range(23, 27), 26: (27, 28), 29: range(30, 34), 31: (34, 35), 38: range(39, 43)}
_UNKNOWN_ALLELES = ("0", ".", "")


def snp_features(
    ids: Column, chromosomes: Column, positions: Column, counted: Column, other: Column
) -> Features:
    """Details: `chromosome`, `position`, the `counted_allele` and the `other_allele` (None where
    a file does not know it). A SNP without an id is named by its place, and SNPs that share a
    name by their alleles too, in a form that a swap of the alleles leaves alone."""
    names, places = np.array(ids, object), np.asarray(positions, np.int64).astype(object)
    contigs = _interned(chromosomes, lambda text: text[3:] if text[:3].lower() == "chr" else text)
    first, second = (
        _interned(alleles, lambda text: None if text in _UNKNOWN_ALLELES else text.upper())
        for alleles in (counted, other)
    )
    for j in np.flatnonzero(pd.isna(names) | (names == ".")):
        names[j] = f"{contigs[j]}:{places[j]}"
    if len(set(names.tolist())) < len(names):
        for j in np.flatnonzero(pd.Index(names).duplicated(keep=False)):
            names[j] = ":".join([names[j], *sorted((first[j] or "0", second[j] or "0"))])
        for number, j in enumerate(np.flatnonzero(pd.Index(names).duplicated()), 2):
            names[j] = f"{names[j]}#{number}"
    details = {"chromosome": contigs, "position": places}
    return Features(names, {**details, "counted_allele": first, "other_allele": second})


def _interned(texts: Column, tidy: Any) -> Objects:
    """Equal texts share one object, which spares memory."""
    codes, distinct = pd.factorize(np.asarray(texts, object))
    return np.asarray(objects(tidy(str(text)) for text in distinct)[codes])


def loci(features: Features) -> tuple[Ints, Ints, list[str]]:
    """Each SNP's chromosome number and position, and the chromosomes' names in natural order.
    A plain table of counts is one nameless chromosome, in the order of its columns."""
    if "chromosome" not in features.details:
        return np.zeros(len(features), np.int64), np.arange(len(features)), [""]
    codes, names = pd.factorize(features.details["chromosome"])
    ordered = sorted(names, key=lambda name: (not name.isdigit(), name.zfill(12)))
    numbers = pd.Index(ordered).get_indexer(names)[codes]
    return numbers, features.details["position"].astype(np.int64), ordered


def autosomal(features: Features) -> Bools:
    """PLINK numbers X, Y, XY and MT after the autosomes, whose count the highest number shows.
    Where it fits two species, the one with fewer is taken: an autosome is then merely not tested.
    """
    numbers, _, names = loci(features)
    numbered = {int(name) for name in names if name.isdigit()}
    last = highest = max(numbered, default=0)
    if not any(name.upper() in ("X", "Z") for name in names):
        last = next((count for count, ends in _AUTOSOMES.items() if highest in ends), highest)
        if highest in (20, 21) and numbered >= set(range(1, 21)):
            last = 19  # the mouse
    kept = [int(n) <= last if n.isdigit() else n.upper() not in _NOT_AUTOSOMES for n in names]
    pseudo = [name == "25" and last == 22 for name in names]  # XY, which both sexes have twice
    return (np.array(kept, np.bool_) | pseudo)[numbers]


def as_calls(values: Array) -> Array:
    """Counts in one byte each, also from a table of numbers with NaN for a missing call."""
    if Storage.of(values) is Storage.CALLS:
        return values
    gaps = np.isnan(values)
    if (wrong := ~(gaps | (values == 0) | (values == 1) | (values == 2))).any():
        raise InputError(
            f"Genotypes are allele counts, 0, 1 or 2, but the table holds {values[wrong][0]:g}. "
            f"Leave missing calls empty. For imputed dosages, use {option('assay', 'as-is')}.",
            about="assay",
        )
    return np.where(gaps, MISSING, values).astype(np.int8)


class GenotypeBlock(Block):
    """int8 copies of each SNP's counted allele, or `MISSING`, with `snp_features`."""

    holds_numbers = False

    def copy_values(self, columns: Ints | None = None) -> Array:
        if columns is None:
            return super().copy_values()
        calls = np.empty((len(self), len(columns)), np.int8)
        for place, row in enumerate(self.row_numbers):
            self.storage[row].take(columns, out=calls[place], mode="clip")
        return calls

    def numbers(self, columns: Ints | None = None) -> Array:
        calls = self.copy_values(columns)
        return np.where(calls < 0, np.float32(np.nan), calls)

    def sample_keys(self, columns: Ints) -> list[bytes]:
        """Keys count the alphabetically later allele, so an allele swap changes none."""
        first, second = (alleles.astype(str) for alleles in _alleles(self.features.take(columns)))
        return [row.tobytes() for row in _flipped(self.copy_values(columns), first < second)]

    def conform(self, wanted: Features, columns: Ints) -> Array:
        found = np.maximum(columns, 0)
        calls = self.copy_values(found)
        calls[:, columns < 0] = MISSING
        if wanted is self.features or "counted_allele" not in wanted.details:
            return calls
        own, usual = [alleles[found] for alleles in _alleles(self.features)], _alleles(wanted)
        same, swapped = _agree(own, usual), _agree(own[::-1], usual)
        if len(wrong := np.flatnonzero(~same & ~swapped & (columns >= 0))):
            j = wrong[0]
            raise InputError(
                f"The alleles of {counted(len(wrong), 'SNP')} differ from the model's: "
                f"{listing(wanted.ids[wrong])}. The first is {own[0][j] or '.'}/{own[1][j] or '.'} "
                f"here and {usual[0][j]}/{usual[1][j]} in the model. Put the genotypes on the "
                "strand and genome build of the training data."
            )
        return _flipped(calls, swapped & ~same)

    def named_like(self, wanted: Features) -> Self:
        """SNPs that `wanted` has under another id, at the same place with the same alleles, take
        that id: one file may use rs numbers, and another none."""
        absent = wanted.take(np.flatnonzero(self.features.positions(wanted.ids) < 0))
        if len(absent) == 0 or "position" not in absent.details:
            return self
        ids, free = self.features.ids.copy(), wanted.positions(self.features.ids) < 0
        pairs = _places(absent).merge(_places(self.features)[free], on=["chromosome", "position"])
        own = _alleles(self.features.take(pairs["column_y"].to_numpy()))
        usual = _alleles(absent.take(pairs["column_x"].to_numpy()))
        pairs = pairs[_agree(own, usual) | _agree(own[::-1], usual)]
        pairs = pairs.drop_duplicates("column_x").drop_duplicates("column_y")
        ids[pairs["column_y"]] = absent.ids[pairs["column_x"]]
        return replace(self, features=Features(ids, self.features.details))


def _places(features: Features) -> pd.DataFrame:
    numbers, positions, names = loci(features)
    usual = objects(_PLINK_CODES.get(name, name) for name in names)
    table = pd.DataFrame({"chromosome": usual[numbers], "position": positions})
    # Position 0 stands for an unknown place, which matches no other.
    table.loc[positions <= 0, "chromosome"] = features.ids[positions <= 0]
    return table.assign(column=np.arange(len(features)))


def _alleles(features: Features) -> list[Objects]:
    return [features.detail("counted_allele"), features.detail("other_allele")]


def _agree(own: list[Objects], usual: list[Objects]) -> Bools:
    """A file of few samples does not know an allele that none of them carries."""
    pairs = zip(own, usual, strict=True)
    return np.asarray(np.all([(a == b) | pd.isna(a) | pd.isna(b) for a, b in pairs], axis=0))


def _flipped(calls: Array, flip: Bools) -> Array:
    if flip.any():
        np.subtract(2, calls, out=calls, where=flip & (calls >= 0))
    return calls
