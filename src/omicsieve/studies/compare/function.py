"""Functional (GO semantic) similarity of the methods' top lists, against random lists."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.ontology.enrichment import Background, Enrichment, SharedFunction
from omicsieve.ontology.genes import Coverage, MeasuredGenes
from omicsieve.ontology.ontology import Source
from omicsieve.ontology.similarity import chance_similarity, list_similarity
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.p_values import monte_carlo_p
from omicsieve.stats.stability import pair_mean

_SHARED_TERMS = 10


class Functional(BaseModel):
    """Means over the pairs of lists. `distinct_mean` leaves out the genes that a pair shares."""

    mean: float
    chance: float
    p_value: float
    distinct_mean: float
    distinct_chance: float
    distinct_p_value: float
    unannotated: list[str]  # the methods whose list has no similarity to any other
    coverage: Coverage
    source: Source


@dataclass(frozen=True)
class Functions:
    summary: Functional
    matrix: Floats
    pairs: pd.DataFrame
    shared: pd.DataFrame
    enrichment: Enrichment


def compare_functions(
    measured: MeasuredGenes, lists: dict[str, Ints], panel: Ints, seed: int
) -> Functions:
    labels, background = list(lists), Background(measured)

    @cache
    def by_chance(*sizes: int) -> Floats:
        rng = np.random.default_rng(spawn(seed, "random lists", *sizes))
        return chance_similarity(measured, sizes, rng)

    matrix = list_similarity(measured, list(lists.values()))
    draws = np.where(np.isnan(matrix), np.nan, by_chance(*map(len, lists.values())))
    rows, shared, unshared_draws = [], [], []
    for (i, first), (j, second) in combinations(enumerate(lists.values()), 2):
        own = [_without(measured, first, second), _without(measured, second, first)]
        distinct = list_similarity(measured, own)[0, 1]
        own_draws = by_chance(*sorted(map(len, own)))[:, 0, 1] if distinct >= 0 else np.empty(0)
        unshared_draws.append(own_draws[np.isfinite(own_draws)])
        pair = labels[i], labels[j]
        rows.append(
            (
                *pair,
                *_against_chance(matrix[i, j], draws[:, i, j]),
                *_against_chance(distinct, own_draws),
            )
        )
        terms = background.shared_functions(first, second, _SHARED_TERMS)
        shared += [(*pair, *term) for term in terms]
    judged = ["similarity", "chance", "p_value"]
    pairs = pd.DataFrame(
        rows, columns=["first", "second", *judged, *(f"distinct_{c}" for c in judged)]
    )
    mean, chance, p_value = _against_chance(float(pair_mean(matrix)), pair_mean(draws))
    unshared = pairs.dropna(subset="distinct_chance")
    distinct_mean = unshared["distinct_similarity"].mean()
    summary = Functional(
        mean=mean,
        chance=chance,
        p_value=p_value,
        distinct_mean=distinct_mean,
        distinct_chance=unshared["distinct_chance"].mean(),
        distinct_p_value=_against_chance(distinct_mean, _widest_mean(unshared_draws))[2],
        unannotated=[label for i, label in enumerate(labels) if np.isnan(matrix[i, i])],
        coverage=measured.coverage,
        source=measured.ontology.source,
    )
    shared_table = pd.DataFrame(shared, columns=["first", "second", *SharedFunction._fields])
    return Functions(summary, matrix, pairs, shared_table, background.enrichment(panel))


def _without(measured: MeasuredGenes, ours: Ints, theirs: Ints) -> Ints:
    """Our features that are not theirs, nor another probe of one of their genes."""
    same_gene = measured.feature_genes[ours][:, measured.genes(theirs)].sum(axis=1) > 0
    return np.asarray(ours[~same_gene & ~np.isin(ours, theirs)])


def _widest_mean(draws: list[Floats]) -> Floats:
    """Draws of the mean over pairs, were the pairs to rise and fall together. They share lists,
    and no other dependence spreads their mean more."""
    if not (draws := [own for own in draws if len(own)]):
        return np.empty(0)
    levels = np.linspace(0, 1, min(map(len, draws)))
    return np.asarray(np.mean([np.quantile(own, levels, method="nearest") for own in draws], 0))


def _against_chance(value: float, draws: Floats) -> tuple[float, float, float]:
    """The value, its chance level, and its one-sided p-value."""
    draws = draws[np.isfinite(draws)]
    if np.isnan(value) or not len(draws):
        return value, np.nan, np.nan
    return value, float(draws.mean()), monte_carlo_p(value, draws)
