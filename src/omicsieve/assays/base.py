"""The contract of an assay, and how a block finds its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.censoring import are_censored
from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import Distribution, sampled_cells
from omicsieve.document.page import Section
from omicsieve.errors import InputError, suggestion
from omicsieve.runtime.arrays import Bools, Floats, Objects
from omicsieve.runtime.methods import Method, Registry, Spec
from omicsieve.steps.assay import AssayDefaults
from omicsieve.steps.base import STEPS, Chain, FittedStep, Prepared, Step
from omicsieve.steps.level import Scale


@dataclass(frozen=True)
class FittedBlock:
    """One block as the final model of `discover` saw it."""

    name: str
    cohort: Cohort
    chain: Chain
    prepare: Callable[[Chain], Prepared]  # the block after those steps, fitted on the cohort
    markers: list[str]
    covariates: Floats | None  # all that are in the model
    n_derived: int  # how many of them this block gave
    suffix: str  # tells its figures from those of another block of the same assay


class Findings(NamedTuple):
    """An assay's own part of the report."""

    section: Section
    warnings: Sequence[str] = ()


class Assay(Method):
    # The default steps. "normalise" among them runs only where a protocol asks for it.
    steps: ClassVar[tuple[Spec, ...]]
    # Steps whose output is always in the model, such as ancestry components.
    covariate_steps: ClassVar[tuple[Spec, ...]] = ()
    # The steps before `differential` tests: by default all but the last, which imputes.
    testing_steps: ClassVar[tuple[Spec, ...] | None] = None
    difference: ClassVar[str] = "difference"  # what one between its prepared values is called
    has_count_noise: ClassVar[bool] = False  # a value's precision follows from its size
    shares_variance: ClassVar[bool] = True  # its features are alike enough for moderated tests
    # Assays are asked in this order whether they recognise a table, and the first that does wins.
    precedence: ClassVar[int] = 0
    is_raw: ClassVar[bool] = False  # its values multiply, so they are compared on a log scale
    # Loading and units move all its log values alike, so a panel should hold ratios of them.
    has_level: ClassVar[bool] = False
    is_compositional: ClassVar[bool] = False  # only shares count, and an absent feature is zero
    is_used_as_given: ClassVar[bool] = False
    is_table: ClassVar[bool] = True  # it has features before any step
    missing_means_low: ClassVar[bool] = False
    depends_on_depth: ClassVar[bool] = False  # so all its features count towards library sizes

    leading_steps: tuple[str, ...] = ()  # what the block in hand needs before the default steps

    def recognises(self, values: Distribution, block: Block) -> bool:
        """Whether a table that states no assay is of this one."""
        return False

    def scale_of(self, block: Block) -> Scale:
        return "raw" if self.is_raw else "log"

    def steps_before(self, block: Block) -> tuple[str, ...]:
        """The steps that the readers' findings call for."""
        needed = {"qc_spread": "drop_irreproducible", "censored": "fill_censored"}
        return tuple(step for detail, step in needed.items() if detail in block.features.details)

    def with_limits_marked(self, block: Block) -> Block:
        """With the numbers that stand for "not detected" marked as censored."""
        return block

    def check_samples(
        self, block: Block, markers: Objects, steps: Sequence[FittedStep], sample_ids: Objects
    ) -> tuple[Bools, list[str]]:
        """For new samples: which `markers` have a value in each, and notes on their quality."""
        columns = block.features.positions(markers)
        values = block.numbers(columns[columns >= 0])
        return ~np.isnan(values) | are_censored(values), []

    def findings(self, block: FittedBlock) -> Findings | None:
        return None

    def marker_names(self, block: FittedBlock) -> Callable[[str], str]:
        """Gives a marker of another training set the name that it has in this one."""
        return str

    @property
    def default_chain(self) -> Chain:
        return self.resolve([AssayDefaults()])

    @property
    def testing_chain(self) -> Chain:
        if self.testing_steps is None:
            return self.default_chain[:-1]
        return tuple(map(STEPS.create, self.testing_steps))

    def resolve(self, steps: Iterable[Step]) -> Chain:
        """With the step "assay" replaced by the steps that it stands for."""
        parts = (
            _default_chain(self, step.normalise) if isinstance(step, AssayDefaults) else (step,)
            for step in steps
        )
        return tuple(step for part in parts for step in part)


ASSAYS: Registry[Assay] = Registry("assay", "omicsieve.assays")


@cache
def _default_chain(assay: Assay, normalise: bool | str) -> Chain:
    own = "remove_level" if normalise == "level" else "normalise"
    specs = (
        spec for spec in (*assay.leading_steps, *assay.steps) if normalise or spec != "normalise"
    )
    return tuple(STEPS.create(own if spec == "normalise" else spec) for spec in specs)


def assay_named(name: str) -> Assay:
    if name not in (known := ASSAYS.classes()):
        raise InputError(f"There is no assay {name!r}. {suggestion(name, known)}")
    return known[name]()


def assay_of(block: Block) -> Assay:
    """The block's stated assay, or else the one that its rows show."""
    assay = _shown_by(block) if block.assay is None else assay_named(block.assay)
    return type(assay)(leading_steps=assay.steps_before(block))


def _shown_by(block: Block) -> Assay:
    values = Distribution(sampled_cells(block.storage, block.row_numbers[block.measured]))
    assays = (kind() for kind in sorted(ASSAYS.classes().values(), key=lambda a: a.precedence))
    return next(assay for assay in assays if assay.recognises(values, block))
