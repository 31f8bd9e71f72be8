"""A subsample's values as methods see them: as given, or after the assay's default steps.

Both are learnt from the training rows alone, and then applied to the rows left out.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.data.training import Training
from omicsieve.learners.base import Learner
from omicsieve.protocol.pool import PanelValues
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.protocol.recipe import Selection
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.selectors.base import Ranking
from omicsieve.steps.base import Prepared
from omicsieve.steps.encode import Encode
from omicsieve.steps.missing import Impute
from omicsieve.studies.rank import as_given

# Standard scores are held within this distance of zero.
_CLIP = 3.0


@dataclass(frozen=True)
class View:
    """Numbers without gaps. Column j stands for the cohort's feature `owners[j]`; owners ascend."""

    training: Training
    held_out: Training
    owners: Ints

    def of_features(self, ranking: Ranking) -> Ranking:
        """From a ranking of columns. A categorical feature ranks where its best indicator does."""
        features = self.owners[ranking.order]
        firsts = np.sort(np.unique(features, return_index=True)[1])
        return Ranking(features[firsts], ranking.scores[firsts])

    def predict(self, learner: Learner, features: Ints, sizes: Ints) -> Floats:
        """Held-out scores from the first `size` features, for each size."""
        starts = self.owners.searchsorted(features)
        counts = self.owners.searchsorted(features, "right") - starts
        ends = np.concatenate(([0], counts.cumsum()))
        columns = np.arange(ends[-1]) + np.repeat(starts - ends[:-1], counts)
        selection = Selection.of(
            self.training,
            PanelValues(self.training.beside_covariates(columns), None),
            0 * columns,
            _CLIP,
        )
        panel, held_out = (
            selection.panel,
            selection.standardised(self.held_out.beside_covariates(columns)),
        )
        widths = panel.n_covariates + ends[np.minimum(sizes, len(features))]
        widths, places = np.unique(widths, return_inverse=True)
        fitter = selection.learner_or_intercept(learner)
        return fitter.try_widths(panel, self.training.outcome, widths, held_out)[places]


class Views:
    def __init__(self, cohort: Cohort, train: Ints, test: Ints, seed: int) -> None:
        self._train = cohort if len(train) == len(cohort) else cohort.take(train)
        self._test, self._seed = cohort.take(test), seed
        # What the eight rankers score: categorical features are still level numbers.
        self.untouched = as_given(self._train, seed)

    @cached_property
    def given(self) -> View:
        training = self.untouched
        held_out = np.hstack([block.listed().numbers() for block in self._test.blocks])
        owners = np.arange(training.n_features)
        if training.features.categorical.any():
            coding = Encode().fit(training)
            held_out, owners = coding.apply(held_out, None), coding.sources
            values = coding.apply(training.storage, None)
            features = coding.features(training.features)
            training = replace(training, storage=values, features=features)
        if np.isnan(held_out.sum()):
            held_out = Impute().fit(training).apply(held_out, None)
        return self._view(training, held_out, owners)

    @cached_property
    def prepared(self) -> View:
        blocks, preprocessor = self._train.blocks, self._preparer
        chains = {name: assay.default_chain for name, assay in preprocessor.assays.items()}
        parts = [preprocessor.prepare(block.name, chains[block.name]) for block in blocks]
        starts = np.cumsum([0, *(len(block.listed().features) for block in blocks)])
        owners = [start + _owners(part) for start, part in zip(starts, parts, strict=False)]
        values = [_spread(part, part.values, part.rows, len(self._train)) for part in parts]
        training = replace(
            self.untouched,
            storage=values[0] if len(values) == 1 else np.hstack(values),
            features=Features.join([part.features for part in parts]),
        )
        return self._view(training, self._held_out(parts), np.concatenate(owners))

    @cached_property
    def _preparer(self) -> Preprocessor:
        return Preprocessor(self._train, self._seed, derive_covariates=False)

    def _view(self, training: Training, values: Array, owners: Ints) -> View:
        test, adjusted = self._test, training.covariates is not None
        covariates = self._held_out(self._preparer.covariates) if adjusted else None
        rows = np.arange(len(test))
        held_out = Training(values, rows, training.features, test.outcome, test.units, covariates)
        return View(training, held_out, owners)

    def _held_out(self, parts: list[Prepared]) -> Array:
        """The rows left out, through the steps that each part's training rows went through."""
        tables = []
        for part in parts:
            block, batches = self._test.block(part.block.name), self._test.batches
            rows = np.flatnonzero(block.measured)
            values = block.take(rows).copy_values() if len(rows) else part.values[:0]
            for step in part.steps if len(rows) else ():
                values = step.apply(values, None if batches is None else batches.take(rows))
            tables.append(_spread(part, values, rows, len(block)))
        return np.hstack(tables)


def _spread(part: Prepared, values: Array, rows: Ints, n_samples: int) -> Array:
    """A sample that lacks the block gets the training means."""
    if len(rows) == n_samples:
        return np.ascontiguousarray(values)
    spread = np.tile(part.values.mean(axis=0, dtype=np.float64), (n_samples, 1))
    spread[rows] = values
    return spread


def _owners(part: Prepared) -> Ints:
    """Default steps keep a feature's id, or append "=level" to it."""
    inputs = part.block.listed().features
    owners = inputs.positions(part.features.ids)
    indicators = {
        f"{inputs.ids[j]}={level}": j
        for j in np.flatnonzero(inputs.categorical)
        for level in inputs.details["levels"][j]
    }
    owners[owners < 0] = [indicators[name] for name in part.features.ids[owners < 0]]
    return owners
