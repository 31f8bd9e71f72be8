"""The table that describes a block's columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from omicsieve.runtime.arrays import Bools, Ints, Objects

# GENCODE marks a gene's copy on the Y chromosome after the version.
_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,})\.\d+(_PAR_Y)?$")


def objects(items: Iterable[object]) -> Objects:
    """A one-dimensional array, even of items that are sequences themselves."""
    return np.fromiter(items, dtype=object)


def unversioned(ids: Iterable[str]) -> Objects:
    """Ensembl ids without their versions, which change between releases. Others stay."""
    return objects(
        found[1] + (found[2] or "") if (found := _VERSIONED.match(name)) else name for name in ids
    )


@dataclass(frozen=True, eq=False)
class Features:
    """Distinct text ids, and columns of plain values about them (None where one does not apply).

    Known details: `symbol`; `levels`, the names behind a categorical column's codes; `listed`,
    false for a gene that --keep rules out but whose reads still count towards library sizes;
    `isomer_gap`, how near a peak is to another of its mass;
    `censored`, true where a value is beyond the assay's range; `qc_spread`, the standard deviation
    of a feature's log2 values in QC samples, if that is high.
    """

    ids: Objects
    details: dict[str, Objects] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if any(len(column) != len(self.ids) for column in self.details.values()):
            raise ValueError("feature ids and details differ in length")

    def __len__(self) -> int:
        return len(self.ids)

    def __getstate__(self) -> dict[str, object]:
        return {"ids": self.ids, "details": self.details}

    @staticmethod
    @lru_cache(maxsize=2)
    def numbered(count: int) -> Features:
        return Unnamed(objects(f"x{number}" for number in range(count)))

    @staticmethod
    def join(tables: Sequence[Features]) -> Features:
        if len(tables) == 1:
            return tables[0]
        names = dict.fromkeys(name for table in tables for name in table.details)
        details = {name: np.concatenate([table.detail(name) for table in tables]) for name in names}
        return Features(np.concatenate([table.ids for table in tables]), details)

    def take(self, columns: Ints) -> Features:
        details = {name: values[columns] for name, values in self.details.items()}
        return Features(self.ids[columns], details)

    def detail(self, name: str) -> Objects:
        return self.details[name] if name in self.details else np.full(len(self), None)

    def with_detail(self, name: str, values: Objects) -> Features:
        return Features(self.ids, {**self.details, name: values})

    def prefixed(self, block: str) -> Features:
        """Ids that stay distinct beside those of other blocks."""
        return Features(f"{block}:" + self.ids, {**self.details, "symbol": self.labels})

    def positions(self, ids: Objects) -> Ints:
        """The column of each id, or -1. An Ensembl id may have another version, or none."""
        columns = np.array(self._index.get_indexer(pd.Index(ids, dtype=object)), dtype=np.int64)
        absent = [j for j in np.flatnonzero(columns < 0) if str(ids[j]).startswith("ENS")]
        if absent:
            free = np.setdiff1d(np.arange(len(self)), columns)
            own = pd.Series(free, unversioned(self.ids[free]))
            own = own[~own.index.duplicated(keep=False)]
            columns[absent] = own.reindex(unversioned(ids[j] for j in absent), fill_value=-1)
        return columns

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.ids, dtype=object)

    @property
    def labels(self) -> Objects:
        """What a reader should see: the symbol, or else the id."""
        symbols = self.detail("symbol")
        return np.where(symbols.astype(bool), symbols, self.ids)

    @property
    def unlisted(self) -> Bools:
        if "listed" not in self.details:
            return np.zeros(len(self), np.bool_)
        return ~self.details["listed"].astype(bool)

    @property
    def categorical(self) -> Bools:
        if "levels" not in self.details:
            return np.zeros(len(self), np.bool_)
        return self.details["levels"].astype(bool)


class Unnamed(Features):
    """An array's columns, which only their positions tell apart."""
