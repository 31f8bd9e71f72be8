"""What the final search decided, in sentences."""

from omicsieve.assays.base import assay_named
from omicsieve.errors import counted
from omicsieve.protocol.model import Branch, Model
from omicsieve.protocol.model_file import needs
from omicsieve.protocol.search import Search
from omicsieve.resampling.splitters import Split
from omicsieve.selectors.univariate import as_run
from omicsieve.studies.discover.signature import prepared_block

_OUTDONE = (
    "not every sample has it, and one panel over the complete blocks did better than a vote or a "
    "stack with it"
)
_TOO_FEW = "too few samples of some outcome have it, so its presence would give the outcome away"
_BATCHES = (
    "Markers were ranked and weighted on differences within batches. Those whose effect came from "
    "one batch alone were held back, and weights were shrunk where batch effects would reach the "
    "score. A new sample needs no batch label."
)
_HELD_OUT = " The inner search held out whole batches."


def decisions(search: Search, model: Model, splits: list[Split]) -> list[str]:
    lines = []
    for recipe in search.best.recipes:
        for name, chain in recipe.preparation:
            part, assay = prepared_block(search, name), search.preprocessor.assays[name]
            steps = "; ".join(
                step.describe() + fitted.describe()
                for step, fitted in zip(chain, part.steps, strict=True)
            )
            lines.append(
                f"The block {name!r} was taken as {assay.title}. Its steps: {steps or 'none'}. "
                f"They leave {counted(len(part.features), 'feature')} to select from."
            )
        assert recipe.selector is not None
        selector, _ = as_run(recipe.selector, search.cohort.outcome)
        lines.append(
            f"For {' and '.join(map(repr, recipe.blocks))}, the inner search chose "
            f"{selector}, up to {counted(recipe.size, 'marker')}, and "
            f"{recipe.learner.describe()}."
        )
    lines += [
        _level_line(branch)
        for branch in model.branches
        if assay_named(branch.assay).has_level and not branch.whole_sample
    ]
    if search.preprocessor.batches is not None:
        lines.append(_BATCHES + _HELD_OUT * search.holds_batches_out)
    if model.blend is not None:
        shares = zip(search.best.recipes, model.blend.weights, strict=True)
        lines.append(
            f"The blocks' models are combined by {model.blend.rule}, with weights "
            + ", ".join(f"{recipe.blocks[0]} {weight:.2f}" for recipe, weight in shares)
            + ". A sample that lacks a block is predicted from the others."
        )
    for name in (block.name for block in search.cohort.blocks):
        if name not in search.best.chains:
            reason = _OUTDONE if name in search.learnable else _TOO_FEW
            lines.append(f"The block {name!r} is not in the final model: {reason}.")
    folds = max(split.fold for split in splits) + 1
    wanted = getattr(search.protocol.resampling, "folds", 0)
    if folds < wanted:
        lines.append(
            f"The outer loop has {folds} folds, not {wanted}, as the cohort is too small for more."
        )
    return [*lines, *needs(model)]


def _level_line(branch: Branch) -> str:
    if branch.level is None:
        return (
            f"The markers of {branch.block!r} keep their absolute level, so new samples must be "
            "measured on the training scale."
        )
    return (
        f"The markers of {branch.block!r} are ratios to their own weighted mean level in each "
        "sample, so the model needs no other feature, and loading and units cancel. Steps on "
        "whole samples served only to select them."
    )
