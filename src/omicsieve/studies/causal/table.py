"""From a cohort to the variables of a network, and from users' names to their numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.causal.variables import MAX_LEVELS, Variables
from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.data.features import Features, objects
from omicsieve.data.outcomes import Continuous
from omicsieve.errors import InputError, counted, listing, option, suggestion
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.runtime.arrays import Bools, Floats, Ints, Objects
from omicsieve.studies.rank import as_given

LEAST_SAMPLES = 10
# A block with fewer columns than this, and than rows, holds assorted variables and no one assay.
_ASSAY_WIDTH = 500
# Whole numbers with at most this many values may be codes, if a pair's table can be filled.
_MOST_CODES, _SAMPLES_PER_CELL = 12, 20


@dataclass(frozen=True)
class VariableTable:
    """`features` describes the variables, of which the outcome is the last."""

    cohort: Cohort
    variables: Variables
    features: Features
    blocks: dict[str, range]
    decisions: list[str]
    warnings: list[str]

    @cached_property
    def labels(self) -> Objects:
        return self.features.labels

    @cached_property
    def _label_uses(self) -> Counter[str]:
        return Counter(self.labels)

    def names(self, variables: Iterable[int]) -> list[str]:
        """Symbols, with the id where two variables share one."""
        pairs = ((self.labels[j], self.features.ids[j]) for j in variables)
        uses = self._label_uses
        return [label if uses[label] == 1 else f"{label} ({name})" for label, name in pairs]

    def find(self, name: object, asker: str) -> list[int]:
        """The variables with this id, or else with this symbol; in any case, if none has it."""
        text = str(name).strip()
        for wanted in (str(name), text):
            for names in (self.features.ids, self.labels):
                if found := np.flatnonzero(names == wanted).tolist():
                    return [int(j) for j in found]
        pairs = enumerate(zip(self.features.ids, self.labels, strict=True))
        if found := [j for j, both in pairs if text.casefold() in map(str.casefold, both)]:
            return found
        if any(text in block.features.ids for block in self.cohort.blocks):
            advice = f"The assay's steps dropped it; {option('assay', 'as-is')} keeps every column."
        elif text in self.cohort.samples:
            advice = (
                f"It describes the samples, and becomes a variable only as {option('outcome')}."
            )
        else:
            advice = suggestion(text, dict.fromkeys([*self.labels, *self.features.ids]))
        raise InputError(f"{asker} names {text!r}, which is not a variable. {advice}")

    def is_block(self, name: object) -> bool:
        return name in self.blocks and name not in self.features.ids

    def find_all(self, name: object, asker: str) -> Sequence[int]:
        """Like `find`, but a block's name stands for all its variables."""
        return self.blocks[str(name)] if self.is_block(name) else self.find(name, asker)

    def find_one(self, name: object, asker: str) -> int:
        if len(found := self.find(name, asker)) > 1:
            raise InputError(
                f"{asker} names {name!r}, which stands for {listing(self.features.ids[found])}. "
                "Give one of those ids."
            )
        return found[0]


def make_table(
    cohort: Cohort, categorical: Sequence[object] = (), ranks: bool = False, seed: int = 0
) -> VariableTable:
    """Omics blocks get their assay's usual steps, and other tables are used as they are."""
    decisions: list[str] = []
    blocks = tuple(
        replace(block, assay="as-is") if _assorted(block) and block.assay is None else block
        for block in cohort.blocks
    )
    cohort = _with_enough_values(cohort.replace(blocks=blocks), decisions)
    if all(map(_assorted, blocks)):
        cohort = _without_copies_joined(cohort, decisions)
    if (count := len(np.unique(cohort.units))) < LEAST_SAMPLES:
        raise InputError(
            f"There is only {counted(count, 'sample')} or group to test with. At least "
            f"{LEAST_SAMPLES} are needed, with samples in rows."
        )
    require_design(cohort, 1)
    # Steps ask for an outcome, though the usual ones never read it.
    blank = Continuous("", np.zeros(len(cohort)))
    labelled = cohort if cohort.has_outcome else cohort.replace(outcome=blank)
    preprocessor = Preprocessor(labelled, seed)
    blocks = tuple(_prepared(block, preprocessor, decisions) for block in cohort.blocks)
    training = as_given(labelled.replace(blocks=blocks, covariates=None))
    training = replace(training, covariates=_adjusted_for(preprocessor, decisions))
    features = training.features
    if cohort.has_outcome:
        name = cohort.outcome.name
        name += " (outcome)" if (features.ids == name).any() else ""
        features = Features.join([features, Features(objects([name]))])
    ends = np.cumsum([0, *(len(block.features) for block in blocks)])
    spans = {block.name: range(ends[j], ends[j + 1]) for j, block in enumerate(blocks)}
    variables = Variables.of(training, cohort.has_outcome)
    table = VariableTable(cohort, variables, features, spans, decisions, _filled_gaps(cohort))
    if len(variables) < 2:
        raise InputError("A network needs at least two variables that vary. Give more columns.")
    variables = _with_categories(table, categorical, ranks)
    if len(unused := features.ids[variables.levels > MAX_LEVELS]):
        decisions.append(f"Not tested, with over {MAX_LEVELS} categories: {listing(unused)}.")
    return replace(table, variables=variables.ranked() if ranks else variables)


def _assorted(block: Block) -> bool:
    return block.holds_numbers and len(block.features) < min(len(block), _ASSAY_WIDTH)


def _without_copies_joined(cohort: Cohort, decisions: list[str]) -> Cohort:
    """Among a few rounded or categorical variables, equal rows are a coincidence."""
    units = np.arange(len(cohort)) if cohort.groups is None else cohort.groups.codes
    if np.array_equal(units, cohort.units):
        return cohort
    decisions.append(
        f"Equal rows count as different samples. If they are repeats, give {option('group')}."
    )
    return cohort.replace(units=units)


def _with_enough_values(cohort: Cohort, decisions: list[str]) -> Cohort:
    """A filled value cannot separate what the true one would, so gaps make false edges. Samples
    go for their gaps in the fullest columns first, as long as half of the samples stay."""
    kept = np.all([block.measured for block in cohort.blocks], axis=0)
    if not kept.all():
        decisions.append(f"{counted(int((~kept).sum()), 'sample')} left out for lack of a block.")
    gapped = [block for block in cohort.blocks if _assorted(block) and _gapped(block).any()]
    if gapped and kept.any():
        gaps = np.hstack([np.isnan(block.numbers()) for block in gapped])[kept]
        lost = np.logical_or.accumulate(gaps[:, gaps.sum(axis=0).argsort(kind="stable")], axis=1)
        if (dropped := lost[:, lost.mean(axis=0) <= 0.5].any(axis=1)).any():
            decisions.append(f"{counted(int(dropped.sum()), 'sample')} with gaps left out.")
            kept[kept] = ~dropped
    return cohort if kept.all() else cohort.take(np.flatnonzero(kept))


def _gapped(block: Block) -> Bools:
    """The features that lack some of their numbers, but not all."""
    gapped = np.zeros(len(block.features), np.bool_)
    if block.holds_numbers:
        columns = np.flatnonzero(np.isnan(block.storage.sum(axis=0)))
        gaps = np.isnan(block.numbers(columns))
        gapped[columns] = gaps.any(axis=0) & ~gaps.all(axis=0)
    return gapped


def _filled_gaps(cohort: Cohort) -> list[str]:
    if not (names := [name for b in cohort.blocks for name in b.features.ids[_gapped(b)]]):
        return []
    return [
        f"Missing values in {listing(names)} were filled in. A variable with many gaps explains "
        "less than it should, which can leave false edges."
    ]


def _prepared(block: Block, preprocessor: Preprocessor, decisions: list[str]) -> Block:
    if (assay := assay_of(block)).is_used_as_given:
        return block
    chain = assay.default_chain
    decisions.append(f"Steps for {block.name}: {'; '.join(step.describe() for step in chain)}.")
    done = preprocessor.prepare(block.name, chain)
    return Block(block.name, done.values, done.features, "as-is")


def _adjusted_for(preprocessor: Preprocessor, decisions: list[str]) -> Floats | None:
    names = [name for part in preprocessor.covariates for name in part.features.ids]
    columns = [] if (values := preprocessor.covariate_values()) is None else [values]
    if (batches := preprocessor.cohort.batches) is not None:
        names.append(batches.name)
        columns.append(1.0 * (batches.codes[:, None] == np.unique(batches.codes)))
    if names:
        decisions.append(f"Every test is given {listing(names, 12)}.")
    return np.hstack(columns) if columns else None


def _with_categories(table: VariableTable, named: Sequence[object], ranks: bool) -> Variables:
    """The named columns of numbers become categorical. So do those that look like codes, if that
    leaves the table without a quantity and `ranks` does not say that they have an order."""
    variables, ids = table.variables, table.features.ids
    storage, numeric = variables.storage, variables.levels[: variables.n_features] == 0
    chosen = [j for name in named for j in table.find_all(name, option("categorical"))]
    chosen = [j for j in chosen if j < len(numeric) and numeric[j]]
    numeric[chosen] = False
    rest, counts = np.flatnonzero(numeric), np.empty(0, np.int64)
    if not ranks and all(map(_assorted, table.cohort.blocks)):
        counts = _code_counts(storage, rest)
    most = max(2, np.sqrt(len(storage) / _SAMPLES_PER_CELL))
    if len(counts) and ((counts > 0) & (counts <= most)).all():
        chosen += rest.tolist()
        table.decisions.append(f"Tested as categories, with few values: {listing(ids[rest])}.")
    elif len(doubtful := ids[rest[np.flatnonzero(counts > 2)]]):
        table.decisions.append(
            f"Tested as quantities, though they have few values: {listing(doubtful)}. If the "
            f"numbers are codes, name the columns with {option('categorical')}."
        )
    if not chosen:
        return variables
    storage, levels = storage.copy(), variables.levels.copy()
    for j in chosen:
        distinct, storage[:, j] = np.unique(storage[:, j], return_inverse=True)
        levels[j] = len(distinct)
    return replace(variables, storage=storage, levels=levels)


def _code_counts(storage: Floats, columns: Ints) -> Ints:
    """How many values each column has, or 0 unless they are a few whole numbers."""
    counts = np.zeros(len(columns), np.int64)
    for place in np.flatnonzero(storage[0, columns] % 1 == 0):
        distinct = np.unique(storage[:, columns[place]])
        counts[place] = len(distinct) * (len(distinct) <= _MOST_CODES and not (distinct % 1).any())
    return counts
