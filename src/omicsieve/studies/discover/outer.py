"""One outer split: the unit of parallel work, of which a permutation runs several."""

from dataclasses import dataclass, field

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.protocol.model import Model
from omicsieve.protocol.search import ScoredRecipe, Search
from omicsieve.protocol.spec import Protocol
from omicsieve.resampling.splitters import Split
from omicsieve.resampling.tested import Tested
from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.stability import nogueira
from omicsieve.studies.discover.reference import all_features

ALL_FEATURES = "all features"
COVARIATES_ALONE = "covariates alone"
MARKERS_ALONE = "markers alone"
BATCH_ALONE = "batch alone"
ACROSS_BATCHES = "across batches"
INTEGRATIONS = {"together": "one panel over the blocks", "vote": "vote", "stack": "stacking"}

Panel = list[tuple[str, str]]  # each marker's block and id


@dataclass(frozen=True)
class Job:
    cohort: Cohort
    protocol: Protocol
    seed: int
    explore: bool = True  # also test the alternatives that the report compares
    every_recipe: bool = False
    adjusted: bool = False  # the final model has covariates, so a gain over them is wanted


@dataclass(frozen=True)
class SplitResult:
    tested: Tested
    markers: Panel
    # Other analyses of the same training rows, by panel size or by name.
    alternatives: dict[int | str, Predictions] = field(default_factory=dict)
    # Every recipe's raw scores, for an estimator that corrects for the choice among them.
    recipe_scores: dict[str, Floats] = field(default_factory=dict)


def block_alone(block: str) -> str:
    """The name of the alternative that has one block, unlike that of any other."""
    name = f"{block} alone"
    return f"the block {name}" if name in (MARKERS_ALONE, BATCH_ALONE) else name


def search_split(job: Job, split: Split) -> Search:
    """The only way into fitting: it is handed the training rows, and nothing else."""
    seed = spawn(job.seed, "split", split.repeat, split.fold)
    return Search(job.cohort.take(split.train), job.protocol, seed)


def run_split(job: Job, split: Split) -> SplitResult:
    search, test = search_split(job, split), job.cohort.take(split.test)
    model = search.model()
    predictions = model.predict(test)
    rivals = search.choices if job.every_recipe else []
    scores = {recipe_key(one): search.model(one).members[0].scores(test) for one in rivals}
    alternatives = {
        name: predictions if other is model else other.predict(test)
        for name, other in alternative_models(job, search).items()
    }
    if job.explore:
        search.free_pools()
        alternatives[ALL_FEATURES] = all_features(search, test)
    return SplitResult(Tested(split, predictions), panel_of(model), alternatives, scores)


def recipe_key(choice: ScoredRecipe) -> str:
    return repr(choice.recipes[0].spec())


def alternative_models(job: Job, search: Search) -> dict[int | str, Model]:
    choices: dict[int | str, ScoredRecipe] = {}
    if job.adjusted:
        choices[COVARIATES_ALONE] = search.covariates_alone()
    if job.explore:
        single = [choice for choice in search.choices if choice.blend is None]
        for size in np.unique([choice.size for choice in single]).tolist():
            choices[size] = search.pick([choice for choice in single if choice.size == size])
    if job.explore and len(job.cohort.blocks) > 1:
        for name in search.learnable:
            choices[block_alone(name)] = search.pick(search.on_blocks((name,)))
        for way in job.protocol.search.integration:
            if integrated := search.integrated(way):
                choices[INTEGRATIONS[way]] = search.pick(integrated)
    models = {name: search.model(choice) for name, choice in choices.items()}
    if job.explore and job.adjusted:
        bare = search.cohort.replace(covariates=None)
        models[MARKERS_ALONE] = Search(bare, job.protocol, search.seed, False).model()
    return models


def panel_of(model: Model) -> Panel:
    return list(zip(model.markers.detail("block"), model.markers.ids, strict=True))


def panel_stability(panels: list[Panel], n_features: int) -> float | None:
    """Nogueira's index, where it is defined."""
    if len(panels) < 2:
        return None
    sets = [np.array([":".join(key) for key in panel], str) for panel in panels]
    index = nogueira(sets, max(n_features, len(np.unique(np.concatenate(sets))))).estimate
    return index if np.isfinite(index) else None
