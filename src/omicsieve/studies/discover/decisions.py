"""What the final search decided, in sentences."""

from omicsieve.errors import counted
from omicsieve.protocol.model import Model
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
