"""Bootstrap bias correction of the choice among recipes (Tsamardinos and others, 2018)."""

from dataclasses import replace

import numpy as np

from omicsieve.protocol.search import Search
from omicsieve.resampling.splitters import BiasCorrected, Split, bootstrap
from omicsieve.resampling.tested import Tested
from omicsieve.runtime.seeds import spawn
from omicsieve.studies.discover.outer import SplitResult, recipe_key


def bias_corrected(search: Search, results: list[SplitResult], rule: BiasCorrected) -> list[Tested]:
    """Draw samples; pick and calibrate a recipe on their out-of-fold scores; test on the rest.

    `search` lends its list of recipes and its rule. Its own scores are not used.
    """
    # A recipe that keeps the level is tried only in the training sets that call for it.
    common = set.intersection(*(set(result.recipe_scores) for result in results))
    cohort, choices = search.cohort, [c for c in search.choices if recipe_key(c) in common]
    held_out = np.zeros((len(choices), rule.repeats, *cohort.outcome.targets.shape))
    folds = np.zeros((rule.repeats, len(cohort)), np.int64)
    for result in results:
        split = result.tested.split
        folds[split.repeat, split.test] = split.fold
        held_out[:, split.repeat, split.test] = [
            result.recipe_scores[recipe_key(c)] for c in choices
        ]
    rng, tested = np.random.default_rng(spawn(search.seed, "bias correction")), []
    for draw in range(rule.bootstraps):
        drawn, rest = bootstrap(cohort, rng)
        merits = search.merits(held_out, list(folds), drawn)
        rivals = [
            replace(c, held_out=s, merit=m)
            for c, s, m in zip(choices, held_out, merits, strict=True)
        ]
        scores = search.pick(rivals).held_out[draw % rule.repeats]
        outcome, own = cohort.outcome.take(drawn), scores[drawn]
        link = outcome.lock(outcome.calibrate(own), own, cohort.units[drawn], outcome.purpose)
        tested.append(Tested(Split(drawn, rest, draw, 0), link.apply(scores[rest])))
    return tested
