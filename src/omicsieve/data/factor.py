"""A column of labels on the samples: patients, or batches."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Ints, Objects


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    codes: Ints
    levels: Objects

    @staticmethod
    def of(labels: object, default_name: str) -> Factor:
        if isinstance(labels, Factor):
            return labels
        name = str(getattr(labels, "name", None) or default_name)
        codes, levels = pd.factorize(
            pd.Series(np.asarray(labels).ravel()).astype("string"), sort=True
        )
        if (codes < 0).any():
            raise InputError(
                f"{name!r} is empty for {(codes < 0).sum()} of the samples (the first is number "
                f"{np.argmin(codes) + 1}). Fill it in, or leave those samples out."
            )
        return Factor(name, codes.astype(np.int64), np.asarray(levels, dtype=object))

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> Factor:
        return replace(self, codes=self.codes[rows])

    @property
    def labels(self) -> Objects:
        return self.levels[self.codes]
