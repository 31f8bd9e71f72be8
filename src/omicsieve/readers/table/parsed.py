"""What every format is read into."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.features import objects
from omicsieve.readers.table.ids import file_sample
from omicsieve.runtime.arrays import Ints, Objects


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """One block with the ids of its samples, before any sample sheet is joined to it."""

    block: Block
    sample_ids: Objects
    format: str  # completes "FILE was read as ..."
    # What the file says about its samples: a row for each, in order, with None or NaN for a gap.
    samples: pd.DataFrame | None = None
    outcome: str | None = None  # the column of `samples` to use if the user names none
    aliases: tuple[Objects, ...] = ()  # other names that a sheet may know the samples by
    notes: tuple[str, ...] = ()
    blank: object = np.nan  # fills the storage of a sample that lacks this block
    numbered: bool = False  # the source has no ids, so `sample_ids` are row numbers
    studies: Objects | None = None  # each sample's table, if several studies were joined

    def with_samples(self, samples: pd.DataFrame) -> ParsedTable:
        """With more columns about the samples, which replace any of the same name."""
        columns = {} if self.samples is None else dict(self.samples.reset_index(drop=True).items())
        columns |= {str(name): column for name, column in samples.reset_index(drop=True).items()}
        return replace(self, samples=pd.DataFrame(columns, range(len(self.sample_ids))))

    def take(self, rows: Ints) -> ParsedTable:
        """Some of the samples."""
        return replace(
            self,
            block=self.block.take(rows),
            sample_ids=self.sample_ids[rows],
            samples=None if self.samples is None else self.samples.iloc[rows],
            aliases=tuple(alias[rows] for alias in self.aliases),
            studies=None if self.studies is None else self.studies[rows],
        )

    def named_by_files(self) -> ParsedTable:
        """Where the ids are paths: the files' names, or else their folders', if those differ."""
        paths = self.sample_ids
        folders = objects(["", *path.replace("\\", "/").split("/")][-2] for path in paths)
        for short in (objects(map(file_sample, paths)), folders):
            if len(set(short) - {""}) == len(paths):
                return replace(self, sample_ids=short, aliases=(paths, folders, *self.aliases))
        return self
