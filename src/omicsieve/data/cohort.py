"""Everything that is known about a study's samples."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.data.block import COVARIATES, Block, as_block
from omicsieve.data.duplicates import check_distinct, duplicate_rows, merge_units
from omicsieve.data.factor import Factor
from omicsieve.data.features import objects
from omicsieve.data.outcomes import Outcome, as_outcome
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.runtime.arrays import Ints, Objects

DEFAULT_BLOCK = "data"


class MethodsNote(str):
    """A note on the reading that changes the analysis, so that the methods text repeats it."""


class Cohort:
    """One or more tables of measurements on the same samples, with their outcome and design.

    A cohort is immutable. pandas objects that list the same samples in another order than `X` are
    joined by their index. Everything else is matched by position.

    Args:
        X: An array or a DataFrame with samples in rows, or a dict of them by block name.
        y: Labels, numbers, or two columns for survival (time, event).
        groups: Each sample's patient. Samples of one group are never split.
        batches: Each sample's batch or site.
        covariates: Columns that are always in the model.
        positive: The positive class, or the status that marks the event.
        assay: The kind of measurement. By default the values show it.
        samples: Other columns about the samples.
        sample_ids: By default the index of `X`.
        notes: Sentences on how the data was read, which reports repeat.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(20, 5))
        >>> len(sv.Cohort(X, ["case", "control"] * 10))
        20
    """

    blocks: tuple[Block, ...]
    sample_ids: Objects
    groups: Factor | None
    batches: Factor | None
    covariates: Block | None
    units: Ints  # samples of one unit are never split: a group, joined with its exact copies
    notes: tuple[str, ...]
    _outcome: Outcome | None
    _sheet: pd.DataFrame | None
    _sheet_rows: Ints

    def __init__(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        batches: Any = None,
        covariates: Any = None,
        positive: Any = None,
        assay: str | None = None,
        samples: pd.DataFrame | None = None,
        sample_ids: Sequence[str] | Objects | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        tables = dict(X) if isinstance(X, Mapping) else {getattr(X, "name", None): X}
        index = next((t.index for t in tables.values() if isinstance(t, pd.DataFrame)), None)
        blocks = tuple(
            as_block(aligned(table, index), name if isinstance(name, str) else DEFAULT_BLOCK, assay)
            for name, table in tables.items()
        )
        if not blocks or COVARIATES in tables:
            raise InputError(f"Give at least one block, and name none of them {COVARIATES!r}.")
        n = len(blocks[0])
        if sample_ids is None:
            sample_ids = range(n) if index is None else index  # type: ignore[assignment]
        y, groups, batches, covariates, samples = (
            aligned(column, index) for column in (y, groups, batches, covariates, samples)
        )
        if covariates is not None:
            table = covariates if isinstance(covariates, Block) else pd.DataFrame(covariates)
            covariates = as_block(table, COVARIATES, "clinical")
        parts: dict[str, Any] = {
            "sample_ids": objects(map(str, sample_ids)),  # type: ignore[arg-type]
            "_outcome": None if y is None else as_outcome(y, positive),
            "groups": None if groups is None else Factor.of(groups, "group"),
            "batches": None if batches is None else Factor.of(batches, "batch"),
            "covariates": covariates,
            "_sheet": samples,
        }
        for name, part in [*parts.items(), *((block.name, block) for block in blocks)]:
            if part is not None and len(part) != n:
                raise InputError(
                    f"The data has {n} samples, but {name.strip('_')} has {len(part)}. Give one "
                    "entry per sample, with samples in rows."
                )
        check_distinct(blocks)
        copies = duplicate_rows(blocks)
        units = merge_units(np.arange(n) if groups is None else parts["groups"].codes, copies)
        if copies:
            names = (" = ".join(parts["sample_ids"][list(pair)]) for pair in copies)
            notes = [*notes, f"Exact duplicate samples are kept in one fold: {listing(names)}."]
        vars(self).update(
            parts, blocks=blocks, units=units, notes=tuple(notes), _sheet_rows=np.arange(n)
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Cohort is immutable. Make a new one.")

    def __len__(self) -> int:
        return len(self.sample_ids)

    def __repr__(self) -> str:
        sizes = ", ".join(
            f"{block.name}: {len(block.features):,} features" for block in self.blocks
        )
        outcome = self._outcome.describe() if self._outcome is not None else "No outcome."
        return f"<Cohort of {counted(len(self), 'sample')}; {sizes}. {outcome}>"

    @property
    def has_outcome(self) -> bool:
        return self._outcome is not None

    @property
    def outcome(self) -> Outcome:
        if self._outcome is None:
            raise InputError(
                f"This needs an outcome. Name its column with {option('outcome')}.", about="outcome"
            )
        return self._outcome

    @property
    def samples(self) -> pd.DataFrame:
        """The sample sheet, indexed by sample id."""
        index = pd.Index(self.sample_ids, name="sample")
        if self._sheet is None:
            return pd.DataFrame(index=index)
        return self._sheet.iloc[self._sheet_rows].set_axis(index)

    def block(self, name: str) -> Block:
        if name == COVARIATES and self.covariates is not None:
            return self.covariates
        return next(block for block in self.blocks if block.name == name)

    def labelled(self, table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
        """A table about `rows`, with their sample ids in front and their outcome behind."""
        observed = self.outcome.take(rows).table()
        taken = {"sample", *table}
        observed.columns = [f"observed_{name}" if name in taken else name for name in observed]
        return pd.concat([pd.DataFrame({"sample": self.sample_ids[rows]}), table, observed], axis=1)

    def take(self, rows: Ints) -> Cohort:
        """Some samples, without a copy of their measurements."""
        parts = ("_outcome", "groups", "batches", "covariates")
        taken = {name: part.take(rows) for name in parts if (part := vars(self)[name]) is not None}
        return self.replace(
            blocks=tuple(block.take(rows) for block in self.blocks),
            sample_ids=self.sample_ids[rows],
            units=self.units[rows],
            _sheet_rows=self._sheet_rows[rows],
            **taken,
        )

    def replace(self, **parts: object) -> Cohort:
        """A copy with other attributes, such as `outcome` or `blocks`, on the same samples."""
        if "outcome" in parts:
            parts["_outcome"] = parts.pop("outcome")
        changed = copy.copy(self)
        vars(changed).update(parts)
        return changed


def aligned(part: Any, index: pd.Index | None) -> Any:
    if index is None or not isinstance(part, pd.Series | pd.DataFrame) or part.index.equals(index):
        return part
    if part.index.is_unique and index.isin(part.index).all():
        return part.loc[index]
    if isinstance(part.index, pd.RangeIndex) or isinstance(index, pd.RangeIndex):
        return part
    raise InputError(
        f"The tables index different samples: {listing(index[~index.isin(part.index)])} "
        "have no partner, or ids repeat. Give them one index, or use omicsieve.read."
    )
