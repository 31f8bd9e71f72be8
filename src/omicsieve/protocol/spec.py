"""A protocol: candidate recipes, the rule that picks one, and the resampling that judges it."""

import itertools
import math
from functools import cached_property
from typing import Annotated, Literal, Self, Unpack

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from omicsieve.assays.base import Assay
from omicsieve.data.outcomes import OUTCOMES, Purpose
from omicsieve.errors import InputError, option, suggestion
from omicsieve.learners.base import LEARNERS, Learner
from omicsieve.options.commands import Integration, ProtocolChanges
from omicsieve.options.groups import changed, checked
from omicsieve.options.shared import TimeUnits
from omicsieve.resampling.splitters import SPLITTERS, Splitter
from omicsieve.runtime.methods import MAX_COMBINATIONS, Spec
from omicsieve.selectors.base import SELECTORS, Selector
from omicsieve.steps.base import STEPS, Chain

FORMAT_VERSION = 2

type PermutationStatistic = Literal["search", "weighted_sum"]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Candidates(_Section):
    """Every combination of these is a recipe. `block_steps`, by block name or assay, replace
    `steps`. `outcomes` limits the entry to some kinds of outcome.

    On few samples a recipe often wins by luck, so a method can be made to win by a margin:
    its handicap, in standard errors of a correlation (one over the root of the sample count).
    """

    outcomes: tuple[str, ...] | None = None
    steps: tuple[Spec, ...] = ("assay",)
    block_steps: dict[str, tuple[Spec, ...]] = {}
    selectors: tuple[Spec, ...] = Field(min_length=1)
    sizes: tuple[PositiveInt, ...] = Field(min_length=1)
    learners: tuple[Spec, ...] = Field(min_length=1)
    handicap: float = 0.0  # of all its recipes
    handicaps: dict[str, float] = {}

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        for kind in self.outcomes or ():
            if kind not in OUTCOMES:
                raise ValueError(f"there is no outcome {kind!r}. {suggestion(kind, OUTCOMES)}")
        for name in self.handicaps:
            if not any(registry.has(name) for registry in (SELECTORS, LEARNERS, STEPS)):
                raise ValueError(f"the handicap of {name!r} names no step, selector or learner")
        chains = max(map(len, self._chains.values()))
        count = chains * len(self.selector_methods) * len(self.sizes) * len(self.learner_methods)
        if count > MAX_COMBINATIONS:
            raise ValueError(f"it gives {count:,} recipes, and the limit is {MAX_COMBINATIONS:,}")
        return self

    @cached_property
    def selector_methods(self) -> list[Selector]:
        return [method for spec in self.selectors for method in SELECTORS.expand(spec)]

    @cached_property
    def learner_methods(self) -> list[Learner]:
        return [method for spec in self.learners for method in LEARNERS.expand(spec)]

    @cached_property
    def _chains(self) -> dict[str | None, list[Chain]]:
        chains: dict[str | None, list[Chain]] = {}
        for key, specs in [(None, self.steps), *self.block_steps.items()]:
            choices = [STEPS.expand(spec) for spec in specs]
            if math.prod(map(len, choices)) > MAX_COMBINATIONS:
                raise ValueError(f"its steps give over {MAX_COMBINATIONS:,} combinations")
            chains[key] = list(itertools.product(*choices))
        return chains

    def chains(self, block: str, assay: Assay) -> list[Chain]:
        """The alternative chains of steps for one block."""
        key = next((key for key in (block, assay.name) if key in self._chains), None)
        return [assay.resolve(chain) for chain in self._chains[key]]


class Rule(_Section):
    """How the inner cross-validation picks a recipe. Its merit is charged `size_penalty` for
    each doubling of the panel."""

    folds: int = Field(5, ge=2, le=100)
    repeats: int = Field(1, ge=1, le=100)
    criterion: Literal["smooth", "metric"] = "smooth"
    size_penalty: float = Field(0.0, ge=0)
    clip: float = Field(2.5, gt=0)
    integration: tuple[Integration, ...] = Field(("together", "vote", "stack"), min_length=1)
    max_size: PositiveInt | None = None
    # None asks for a model that needs its panel alone wherever the assay and the steps allow one.
    panel_only: bool | None = None
    keep_level: bool = False  # never hold markers as ratios
    least_weight: float = Field(0.0, ge=0, lt=1)  # that keeps a marker, as a share of the largest
    # By block name or assay, the steps whose output is always in the model. Empty for none.
    covariate_steps: dict[str, tuple[Spec, ...]] = {}

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        for spec in itertools.chain(*self.covariate_steps.values()):
            if STEPS.create(spec).uses_outcome:
                raise ValueError("covariate_steps may not use the outcome")
        return self

    def derived(self, block: str, assay: Assay) -> Chain:
        """The steps that derive covariates, such as ancestry, from a block."""
        specs = self.covariate_steps.get(assay.name, assay.covariate_steps)
        chain = assay.resolve(map(STEPS.create, self.covariate_steps.get(block, specs)))
        return () if self.panel_only and any(step.needs_whole_sample for step in chain) else chain


class Protocol(_Section):
    format_version: Literal[1, 2] = 2
    name: str = "custom"
    estimator: Spec = "nested"
    # "auto" goes on only while the p-value may yet be small.
    permutations: Annotated[int, Field(ge=0, le=1_000_000)] | Literal["auto"] = 99
    permutation_statistic: PermutationStatistic = "search"
    prevalence: float | None = Field(None, gt=0, lt=1)  # at which to state predictive values
    sensitivity: float | None = Field(None, gt=0, lt=1)  # that the threshold is locked for
    specificity: float | None = Field(None, gt=0, lt=1)
    horizon: tuple[PositiveFloat, ...] | None = None  # times by which to predict the event
    time_unit: TimeUnits | None = None
    search: Rule = Rule()
    candidates: tuple[Candidates, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_estimator(self) -> Self:
        SPLITTERS.create(self.estimator)
        return self

    @property
    def resampling(self) -> Splitter:
        return SPLITTERS.create(self.estimator)

    @property
    def purpose(self) -> Purpose:
        return Purpose(self.sensitivity, self.specificity, self.horizon or (), self.time_unit)

    def candidates_for(self, outcome_kind: str) -> list[Candidates]:
        """The entries that serve this kind of outcome. A wrong pairing is refused."""
        entries = [
            entry for entry in self.candidates if outcome_kind in (entry.outcomes or [outcome_kind])
        ]
        if not entries:
            raise InputError(
                f"The protocol {self.name!r} has no candidates for a {outcome_kind} outcome. "
                f"Choose another {option('protocol')}.",
                about="protocol",
            )
        for entry in entries:
            for method in (*entry.selector_methods, *entry.learner_methods):
                method.require(outcome_kind)
        return entries

    def adjusted(self, **options: Unpack[ProtocolChanges]) -> Protocol:
        """A copy with the options that are given written in."""
        values = checked(ProtocolChanges, options)
        changes = {name: values[name] for name in changed(ProtocolChanges, values)}
        search = {
            name: changes.pop(name) for name in [*changes] if name in type(self.search).model_fields
        }
        return self.model_copy(update=changes | {"search": self.search.model_copy(update=search)})
