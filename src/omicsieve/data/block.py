"""One kind of measurement on a cohort's samples."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from omicsieve.data.features import Features
from omicsieve.data.peaks import named_like_peaks
from omicsieve.errors import InputError, listing
from omicsieve.runtime.arrays import Array, Bools, Ints
from omicsieve.stats.columns import column_chunks

COVARIATES = "covariates"


class Storage(StrEnum):
    """What an array of measurements holds. Steps turn the other two into numbers."""

    NUMBERS = "a table of numbers"
    CALLS = "allele counts"
    SPECTRA = "raw spectra"

    @staticmethod
    def of(values: Array) -> Storage:
        return {"f": Storage.NUMBERS, "i": Storage.CALLS, "O": Storage.SPECTRA}[values.dtype.kind]


@dataclass(frozen=True, eq=False)
class Block:
    """Samples in rows. NaN is a missing value, and a categorical column holds level numbers.

    `assay` is None until it is inferred from training rows. `present` marks the rows of `storage`
    that were measured at all. Subclasses hold other storage, such as one-byte genotypes.
    """

    name: str
    storage: Array
    features: Features
    assay: str | None = None
    present: Bools | None = None
    rows: Ints | None = None

    holds_numbers: ClassVar[bool] = True  # `storage` is a floating-point matrix
    is_table: ClassVar[bool] = True  # it has features before any step, which `numbers` gives

    def __post_init__(self) -> None:
        object.__setattr__(self, "storage", np.ascontiguousarray(self.storage))

    def __len__(self) -> int:
        return len(self.storage if self.rows is None else self.rows)

    def take(self, rows: Ints) -> Self:
        """Some samples, without a copy of their values."""
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def narrowed(self, columns: Ints) -> Self:
        """Some features, with a copy of their values."""
        storage, features = self.storage.take(columns, axis=1), self.features.take(columns)
        return replace(self, storage=storage, features=features)

    def listed(self) -> Self:
        """Without the genes that only count towards library sizes."""
        unlisted = self.features.unlisted
        return self.narrowed(np.flatnonzero(~unlisted)) if unlisted.any() else self

    @property
    def row_numbers(self) -> Ints:
        return np.arange(len(self.storage)) if self.rows is None else self.rows

    @property
    def measured(self) -> Bools:
        if self.present is None:
            return np.ones(len(self), np.bool_)
        return self.present.take(self.row_numbers)

    def copy_values(self, columns: Ints | None = None) -> Array:
        """A private copy of the values as stored, which a step may overwrite."""
        if columns is None:
            return self.storage.take(self.row_numbers, axis=0)
        return np.asarray(self.storage[np.ix_(self.row_numbers, columns)])

    def numbers(self, columns: Ints | None = None) -> Array:
        """A private copy in floating point, with NaN for a missing value."""
        return self.copy_values(columns)

    def sample_keys(self, columns: Ints) -> list[bytes]:
        """Bytes that are equal for equal samples, in whichever precision they were stored."""
        cells = self.numbers(columns).astype(np.float32)
        cells = np.ascontiguousarray(np.where(np.isnan(cells), np.inf, cells + 0))
        return list(cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel().tolist())

    def conform(self, wanted: Features, columns: Ints) -> Array:
        """The values of a model's `wanted` inputs, found at `columns` (-1 where absent)."""
        values = self.copy_values(np.maximum(columns, 0))
        values[:, columns < 0] = np.nan
        if "levels" in wanted.details or "levels" in self.features.details:
            own_levels, wanted_levels = self.features.detail("levels"), wanted.detail("levels")
            for j, column in enumerate(columns):
                if column >= 0 and (own_levels[column] or wanted_levels[j]):
                    recoded = _recode(
                        values[:, j], own_levels[column], wanted_levels[j], wanted.ids[j]
                    )
                    values[:, j] = recoded
        return values

    def named_like(self, wanted: Features) -> Self:
        """The block, with features renamed to a model's ids where they are the same feature."""
        features = named_like_peaks(self.features, wanted)
        return self if features is self.features else replace(self, features=features)

    def to_frame(self, sample_ids: Array | pd.Index, columns: Ints | None = None) -> pd.DataFrame:
        features = self.features if columns is None else self.features.take(columns)
        frame = pd.DataFrame(self.numbers(columns), sample_ids, features.ids, copy=False)
        for j in np.flatnonzero(features.categorical):
            codes = frame.iloc[:, j].fillna(-1).to_numpy(np.int64)
            frame.isetitem(j, pd.Categorical.from_codes(codes, features.details["levels"][j]))
        return frame


def _recode(values: Array, own: list[str] | None, wanted: list[str] | None, name: str) -> Array:
    """Recode a categorical column to another table's level numbers."""
    known = ~np.isnan(values)
    if own is not None and list(own) == list(wanted or ()):
        return values
    texts = [f"{value:g}" if own is None else own[int(value)] for value in values[known]]
    if wanted is None:
        raise InputError(
            f"{name!r} was numeric when the model was trained, but here it holds "
            f"{listing(dict.fromkeys(texts))}. Give numbers."
        )
    numbers = {level.casefold(): number for number, level in enumerate(wanted)}
    if unknown := {text: None for text in texts if text.casefold() not in numbers}:
        raise InputError(
            f"{name!r} holds {listing(unknown)}, which the model does not know. Use one of "
            f"{listing(wanted, 20)}, or leave the cell empty."
        )
    values[known] = [numbers[text.casefold()] for text in texts]
    return values


def with_distinct_ids(blocks: list[Block]) -> list[Block]:
    """If two blocks share a feature's id, every id gets its block's name in front."""
    if len(blocks) == 1 or pd.Index(np.concatenate([b.features.ids for b in blocks])).is_unique:
        return blocks
    return [replace(block, features=block.features.prefixed(block.name)) for block in blocks]


def as_block(table: object, name: str, assay: str | None = None) -> Block:
    """Wrap an array or a DataFrame. Columns of text become categorical features."""
    if isinstance(table, Block):
        return replace(table, name=name, assay=assay or table.assay)
    if isinstance(table, pd.DataFrame):
        values, features = _from_frame(table)
    else:
        values = _as_floats(table)
        if values.ndim != 2:
            raise InputError(f"The data has shape {values.shape}. Give samples by features.")
        features = Features.numbered(values.shape[1])
    if 0 in values.shape:
        raise InputError(
            f"The data has shape {values.shape}. Give at least one sample and feature."
        )
    for rows in column_chunks(*values.shape[::-1]):
        if (infinite := np.isinf(values[rows[0] : rows[-1] + 1])).any():
            row, column = np.argwhere(infinite)[0]
            raise InputError(
                f"Feature {features.ids[column]!r} is infinite in sample number {rows[row] + 1}. "
                "Replace it with a number, or with NaN for a missing value."
            )
    return Block(name, values, features, assay)


def _as_floats(table: object) -> Array:
    single = getattr(table, "dtype", None) == np.float32
    try:
        return np.asarray(table, dtype=np.float32 if single else np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data is not a dense table of numbers: {error}.") from None


def _from_frame(frame: pd.DataFrame) -> tuple[Array, Features]:
    ids = frame.columns.astype(str)
    if not ids.is_unique:
        raise InputError(
            f"Features share a name: {listing(ids[ids.duplicated()].unique())}. Rename them, or "
            "load the table with omicsieve.read, which keeps each under an id of its own."
        )
    features, dtypes = Features(ids.to_numpy(object)), frame.dtypes.to_numpy()
    if all(dtype.kind in "biuf" for dtype in set(dtypes)):
        single = set(dtypes) == {np.dtype(np.float32)}
        return frame.to_numpy(np.float32 if single else np.float64, na_value=np.nan), features
    numeric = np.array([dtype.kind in "biuf" for dtype in dtypes])
    values, levels = np.empty(frame.shape), np.full(len(ids), None)
    values[:, numeric] = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    for j in np.flatnonzero(~numeric):
        values[:, j], levels[j] = _numbers_or_levels(frame.iloc[:, j], ids[j])
    return values, features.with_detail("levels", levels)


def _numbers_or_levels(column: pd.Series, name: str) -> tuple[Array, list[str] | None]:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        parsed = pd.to_numeric(column, errors="coerce")
        stray = parsed.isna() & column.notna()
        if not stray.any():
            return parsed.to_numpy(np.float64, na_value=np.nan), None
        if parsed.nunique() > max(stray.sum(), 5):
            raise InputError(
                f"{name!r} holds numbers, but {column[stray].iloc[0]!r} in sample "
                f"{str(column[stray].index[0])!r}. Give a number there, or empty the cell."
            )
    coded = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
    texts, codes = [str(level) for level in coded.categories.tolist()], coded.codes.astype(np.int64)
    levels = sorted({texts[code] for code in np.flatnonzero(np.bincount(codes + 1)[1:])})
    numbers = {level: number for number, level in enumerate(levels)}
    return np.array([*(numbers.get(text, np.nan) for text in texts), np.nan])[codes], levels
