"""Fits chains of steps on a training cohort, sharing the work that chains have in common."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.batches import comparable_batches
from omicsieve.data.block import COVARIATES, Storage
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.data.presence import learnable_blocks
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.protocol.spec import Rule
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.steps.base import Chain, FittedStep, Prepared, Step
from omicsieve.steps.level import Scale

# The chain of steps of each block that a recipe uses.
Preparation = tuple[tuple[str, Chain], ...]

# Of larger results only a block's last is kept, so that one copy of the block is alive.
KEPT_BYTES = 32 << 20


class Preprocessor:
    def __init__(
        self, cohort: Cohort, seed: int, derive_covariates: bool = True, rule: Rule | None = None
    ) -> None:
        self.cohort, self._seed, self._derive_covariates = cohort, seed, derive_covariates
        self._rule = rule or Rule()
        self.assays = {block.name: assay_of(block) for block in cohort.blocks}
        self.batches = comparable_batches(cohort) if cohort.has_outcome else None
        self._scales: dict[str, Scale] = {}
        self._fitted: dict[tuple[str, Chain], FittedStep] = {}
        self._kept: dict[tuple[str, Chain], Prepared] = {}
        self._large: dict[str, tuple[Chain, Prepared]] = {}

    def scale_of(self, name: str) -> Scale:
        if name not in self._scales:
            self._scales[name] = self.assays[name].scale_of(self.cohort.block(name))
        return self._scales[name]

    def prepare(self, name: str, chain: Chain, learn_from: Ints | None = None) -> Prepared:
        """Steps that read the outcome, and those after them, are fitted on `learn_from` alone."""
        shared = len(chain)  # how many leading steps are fitted on all rows, and kept
        if learn_from is not None:
            shared = next((i for i, step in enumerate(chain) if step.uses_outcome), shared)
        if shared == len(chain) and name in self._large and self._large[name][0] == chain:
            return self._large[name][1]
        self._large.pop(name, None)
        done = next((i for i in range(shared, 0, -1) if (name, chain[:i]) in self._kept), 0)
        state = self._kept[name, chain[:done]] if done else self._unprepared(name)
        for stop in range(done + 1, len(chain) + 1):
            key = name, chain[:stop]
            fitted = self._fitted.get(key) if stop <= shared else None
            if fitted is None:
                _check_storage(chain[stop - 1], state)
                training = self._block_training(state, learn_from if stop > shared else None)
                fitted = chain[stop - 1].fit(training)
            state = self._applied(state, fitted)
            if stop <= shared:
                self._fitted[key] = fitted
                is_table = Storage.of(state.values) is not Storage.SPECTRA
                if is_table and state.values.nbytes <= KEPT_BYTES:
                    self._kept[key] = state
                elif is_table and stop == len(chain):
                    self._large[name] = chain, state
        return state

    def free_memory(self) -> None:
        self._large = {}

    def _unprepared(self, name: str) -> Prepared:
        block = self.cohort.block(name)
        rows = np.flatnonzero(block.measured)
        return Prepared(block, rows, block.take(rows).copy_values(), block.features)

    def _block_training(self, state: Prepared, learn_from: Ints | None) -> Training:
        training = self._training(state.values, state.features, state.rows)
        if learn_from is None:
            return training
        return training.take(np.flatnonzero(np.isin(state.rows, learn_from)))

    def writable(self, values: Array) -> Array:
        """Prepared values, to overwrite. Small ones are copied, and a large one is given up."""
        self._large = {
            name: one for name, one in self._large.items() if one[1].values is not values
        }
        is_kept = any(kept.values is values for kept in self._kept.values())
        return values.copy() if is_kept else values

    def _applied(self, state: Prepared, step: FittedStep) -> Prepared:
        values = state.values
        if step.changes(values):
            values = self.writable(values)
            batches = self.cohort.batches
            values = step.apply(values, None if batches is None else batches.take(state.rows))
        features, steps = step.features(state.features), (*state.steps, step)
        return replace(state, values=np.ascontiguousarray(values), features=features, steps=steps)

    def _training(self, values: Array, features: Features, rows: Ints) -> Training:
        cohort = self.cohort if len(rows) == len(self.cohort) else self.cohort.take(rows)
        return Training(
            values,
            np.arange(len(rows)),
            features,
            cohort.outcome,
            cohort.units,
            batches=cohort.batches,
            seed=spawn(self._seed, "methods"),
        )

    @cached_property
    def covariates(self) -> list[Prepared]:
        """What is always in the model: clinical columns, and what an assay derives (ancestry)."""
        chains = []
        if self.cohort.covariates is not None:
            chains.append((COVARIATES, assay_of(self.cohort.covariates).default_chain))
        if self._derive_covariates:
            derived = {name: self._rule.derived(name, own) for name, own in self.assays.items()}
            if any(derived.values()):
                chains += [(name, derived[name]) for name in learnable_blocks(self.cohort)]
        prepared = [self.prepare(name, chain) for name, chain in chains if chain]
        return [part for part in prepared if len(part.features)]

    def covariate_values(self) -> Floats | None:
        if not self.covariates:
            return None
        columns = []
        for part in self.covariates:
            means = part.values.mean(axis=0, dtype=np.float64)
            filled = np.tile(means, (len(self.cohort), 1))
            filled[part.rows] = part.values
            columns.append(filled)
        return np.hstack(columns)

    def training(self, parts: list[Prepared]) -> tuple[Training, Ints]:
        """The parts side by side, with the covariates; and the cohort's rows that this holds."""
        rows = parts[0].rows if parts else np.arange(len(self.cohort))
        for part in parts:
            if _has_gaps(part):
                last = self.assays[part.block.name].default_chain[-1].name
                raise InputError(
                    f"The steps for the block {part.block.name!r} leave missing or non-numeric "
                    f'values. Start them with "assay", or end them with "{last}".'
                )
            if part.features.unlisted.any():
                raise InputError(
                    f"{option('keep')} acts on read counts after their library sizes are taken, "
                    f'but the steps for {part.block.name!r} take none. Add "tmm" or "log_cpm" '
                    "to them.",
                    about="keep",
                )
        if len(parts) == 1:
            values, features = parts[0].values, parts[0].features
        else:
            values = np.hstack([np.empty((len(rows), 0), np.float32), *(p.values for p in parts)])
            features = Features.join([Features.numbered(0), *(part.features for part in parts)])
        covariates = self.covariate_values()
        training = self._training(values, features, rows)
        return replace(training, covariates=None if covariates is None else covariates[rows]), rows


def _check_storage(step: Step, state: Prepared) -> None:
    if (kind := Storage.of(state.values)) not in step.takes:
        raise InputError(
            f"The step {step.name!r} works on {step.takes[0]}, but at that point the "
            f"block {state.block.name!r} holds {kind}. Check {option('assay')}, or give "
            "the block its own steps under block_steps in the protocol.",
            about="assay",
        )


def _has_gaps(part: Prepared) -> bool:
    if Storage.of(part.values) is not Storage.NUMBERS:
        # A later sample's missing call would pass for a count.
        return not any(step.fills_gaps for step in part.steps)
    filled = bool(part.steps) and part.steps[-1].fills_gaps
    return not filled and bool(np.isnan(part.values.sum()))
