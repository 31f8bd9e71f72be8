"""The prepared features of a training cohort, and the panels that can be drawn from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.block import COVARIATES, Storage
from omicsieve.data.training import Training
from omicsieve.protocol.model import Branch
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.selectors.base import Selector
from omicsieve.stats.batches import centre_batches
from omicsieve.stats.columns import centre_and_scale, gather, top_columns
from omicsieve.steps.base import FittedStep, Pick, Prepared
from omicsieve.steps.level import PanelLevel, log_values

# A reference must raise the signal that a panel of ratios keeps by this factor.
_LEAST_GAIN = 1.02
# The squared z score that selection lends to a feature without any effect.
_NOISE = 9
_REFERENCE_CANDIDATES = 50
# Features of one gene that correlate above this say the same thing.
_SAME_GENE = 0.7


class Panel(NamedTuple):
    """Columns of the pool: the markers in order of rank, then the references."""

    columns: Ints
    n_references: int = 0


class PanelValues(NamedTuple):
    """Covariates and then the panel, as a model computes them but with batches at one mean."""

    cells: Floats
    batch_offsets: Floats | None


@dataclass(frozen=True, eq=False)
class FeaturePool:
    """Blocks side by side. Those named in `ratios` enter a model as ratios to the panel's level."""

    preprocessor: Preprocessor
    parts: list[Prepared]
    ratios: tuple[str, ...]
    training: Training
    rows: Ints  # of the cohort
    covariate_offsets: Floats | None

    @staticmethod
    def of(
        preprocessor: Preprocessor, parts: list[Prepared], ratios: tuple[str, ...]
    ) -> FeaturePool:
        training, rows = preprocessor.training(parts)
        # Ratios need steps that can be cut down to a few features.
        none = np.empty(0, np.int64)
        whole = [part.block.name for part in parts if narrowed(part, none, True)[1] is None]
        ratios = tuple(name for name in ratios if name not in whole)
        numbers = [n if part.block.name in ratios else -1 for n, part in enumerate(parts)]
        widths = [len(part.features) for part in parts]
        training = replace(training, ratio_blocks=np.repeat(np.array(numbers, np.int64), widths))
        covariate_offsets, batches = None, preprocessor.batches
        if batches is not None and Storage.of(training.storage) is Storage.NUMBERS:
            values = preprocessor.writable(training.storage)
            offsets = centre_batches(values, batches[rows])
            covariates = training.covariates
            if covariates is not None:
                covariate_offsets = centre_batches(covariates := covariates.copy(), batches[rows])
            training = replace(
                training, storage=values, covariates=covariates, batch_offsets=offsets
            )
        return FeaturePool(preprocessor, parts, ratios, training, rows, covariate_offsets)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *(len(part.features) for part in self.parts)])

    def owners(self, columns: Ints) -> Ints:
        """The part that each column comes from."""
        return self._starts.searchsorted(columns, "right") - 1

    def ranking(self, training: Training, selector: Selector | None, size: int) -> Ints:
        """The best columns that vary, without the features that repeat a gene."""
        if selector is None or training.n_features == 0:
            return np.empty(0, np.int64)
        named = "symbol" in training.features.details
        order = selector.rank(
            training, min(size + named * min(size, 10), training.n_features)
        ).order
        order = order[~training.constant[order]]
        return _one_of_each_gene(training, order)[:size] if named else order

    def panel(self, training: Training, ranking: Ints, size: int) -> Panel:
        """The best markers, and references for the blocks in which they mostly move one way.

        Cancelling the level costs such markers much of their signal. References are added, if need
        be in place of the last markers, while each wins back enough of it.
        """
        markers = ranking[:size]
        taken = set(markers.tolist())
        spare = {
            number: [column for column in candidates if column not in taken]
            for number, candidates in self._reference_candidates.items()
        }
        if not spare or len(markers) == 0 or size == 1:
            return Panel(markers)
        cells, owners = training.columns(markers), self.owners(markers)
        precisions = 1 / centre_and_scale(cells)[1] ** 2
        effects = training.residuals.T @ cells
        # Noise that was picked for its sign only seems to balance the markers.
        noise = (training.residuals**2).sum(axis=0)[:, None] / precisions
        effects *= np.maximum(1 - _NOISE * noise / (effects**2 + 1e-300), 0.1)
        members = {number: owners == number for number in spare}

        def signal(count: int, references: list[int]) -> float:
            """What independent markers would keep of their squared effect."""
            kept = float((effects[:, :count] ** 2 * precisions[:count]).sum())
            for number, own in members.items():
                weights = precisions[:count] * own[:count]
                more = [c for c in references if c in spare[number]]
                level = weights.sum() + (1 / self._variances[more]).sum()
                kept -= float(((effects[:, :count] @ weights) ** 2).sum() / (level or 1))
            return kept

        count, references = len(markers), list[int]()
        while True:
            fewer = count - (count + len(references) == size)
            nexts = (next((c for c in own if c not in references), None) for own in spare.values())
            options = {signal(fewer, [*references, c]): c for c in nexts if c is not None and fewer}
            if not options or max(options) <= _LEAST_GAIN * signal(count, references):
                break
            count, references = fewer, [*references, options[max(options)]]
        return self._without_lone_columns(markers[:count], references)

    def _without_lone_columns(self, markers: Ints, references: list[int]) -> Panel:
        """A block's only column could not be a ratio. It stays only if it is the whole panel."""
        columns = np.append(markers, references).astype(np.int64)
        owners = self.owners(columns)
        counts = np.bincount(owners)
        lone = np.array([counts[n] == 1 and n in self._reference_candidates for n in owners])
        kept = ~lone if not lone[: len(markers)].all() else np.arange(len(columns)) < len(markers)
        return Panel(columns[kept], int(kept[len(markers) :].sum()))

    @cached_property
    def _variances(self) -> Floats:
        """Of each column, with the differences between batches."""
        offsets, variances = self.training.batch_offsets, self.training.summary.variance
        return np.maximum(variances + (0 if offsets is None else (offsets**2).mean(axis=0)), 1e-12)

    @cached_property
    def _reference_candidates(self) -> dict[int, list[int]]:
        """By part, the steadiest of the features that lie well within the measurable range."""
        found = {}
        for number, part in enumerate(self.parts):
            if part.block.name not in self.ratios or len(part.features) == 0:
                continue
            span = slice(*self._starts[number : number + 2])
            means, variances = self.training.summary.mean[span], self._variances[span]
            unsteady = variances + (means < np.median(means)) * variances.max()
            best = top_columns(-unsteady, _REFERENCE_CANDIDATES)
            scale = self.preprocessor.scale_of(part.block.name)
            logs = log_values(self._inputs(part, narrowed(part, best, True)[1]), scale)
            # Values that are missing or at a ceiling do not follow the level.
            faults = (np.isnan(logs) | (logs == np.fmax.reduce(logs))).mean(axis=0)
            order = np.argsort(np.maximum(faults, 0.1), kind="stable")
            found[number] = (best[order] + span.start).tolist()
        return found

    def _inputs(self, part: Prepared, needed: Ints | None) -> Array:
        assert needed is not None
        return gather(part.block.storage, part.block.row_numbers[part.rows], needed)

    def _ratio_steps(
        self, number: int, own: Ints
    ) -> tuple[tuple[FittedStep, ...], Ints | None, Array]:
        """The steps that give these columns of a part from their own inputs, which inputs those
        are, and their values."""
        part = self.parts[number]
        steps, needed = narrowed(part, own - self._starts[number], True)
        variances = np.maximum(self.training.summary.variance[own], 1e-12)
        inputs, scale = self._inputs(part, needed), self.preprocessor.scale_of(part.block.name)
        return (PanelLevel.fit(inputs, scale, variances), *steps), needed, inputs

    def _as_ratios(self, number: int, own: Ints) -> bool:
        return len(own) > 1 and self.parts[number].block.name in self.ratios

    def values(self, columns: Ints) -> PanelValues:
        training, owners = self.training, self.owners(columns)
        cells = gather(training.storage, training.rows, columns)
        offsets = None if training.batch_offsets is None else training.batch_offsets[:, columns]
        for number in np.unique(owners):
            if not self._as_ratios(number, own := columns[owners == number]):
                continue
            steps, _, ratios = self._ratio_steps(number, own)
            for step in steps:
                ratios = step.apply(np.ascontiguousarray(ratios), None)
            if offsets is not None and training.batches is not None:
                offsets[:, owners == number] = centre_batches(ratios, training.batches.codes)
            cells[:, owners == number] = ratios
        if training.covariates is not None:
            cells = np.hstack((training.covariates, cells))
        if offsets is not None and self.covariate_offsets is not None:
            offsets = np.hstack((self.covariate_offsets, offsets))
        return PanelValues(cells, offsets)

    def branches(self, columns: Ints) -> tuple[Branch, ...]:
        found, owners = [], self.owners(columns)
        for number in np.unique(owners):
            own, part = columns[owners == number], self.parts[number]
            outputs = own - self._starts[number]
            as_ratios = self._as_ratios(number, own)
            path = self._ratio_steps(number, own)[:2] if as_ratios else narrowed(part, outputs)
            found.append(_branch(part, outputs, *path, self.preprocessor))
        return tuple(found)


def _one_of_each_gene(training: Training, order: Ints) -> Ints:
    first: dict[object, int] = {}
    kept = []
    for column, symbol in zip(order, training.features.details["symbol"][order], strict=True):
        if symbol and (earlier := first.setdefault(symbol, column)) != column:
            cells = gather(training.storage, training.rows, np.array([earlier, column]))
            if np.corrcoef(cells.T)[0, 1] > _SAME_GENE:
                continue
        kept.append(column)
    return np.array(kept, np.int64)


def narrowed(
    part: Prepared, columns: Ints | None, as_ratios: bool = False
) -> tuple[tuple[FittedStep, ...], Ints | None]:
    """A block's steps, cut down to these columns of their output, and the input columns that
    they then take. None stands for all."""
    fitted = [s for step in part.steps for s in step.for_ratios()] if as_ratios else part.steps
    steps: tuple[FittedStep, ...] = ()
    for step in reversed(fitted):
        own, columns = step.narrow(columns)
        steps = own + steps
    return steps, columns


def whole_branch(part: Prepared, preprocessor: Preprocessor) -> Branch:
    return _branch(part, None, *narrowed(part, None), preprocessor)


def _branch(
    part: Prepared,
    outputs: Ints | None,
    steps: tuple[FittedStep, ...],
    needed: Ints | None,
    preprocessor: Preprocessor,
) -> Branch:
    whole = outputs is None or needed is None or any(isinstance(step, Pick) for step in steps)
    return Branch(
        block=part.block.name,
        assay=(preprocessor.assays.get(part.block.name) or assay_of(part.block)).name,
        outputs=part.features if outputs is None else part.features.take(outputs),
        whole_sample=whole and part.block.name != COVARIATES,
        steps=steps,
        inputs=part.block.features if needed is None else part.block.features.take(needed),
    )
