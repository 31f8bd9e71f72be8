"""Statistically equivalent markers, and strong predictors that the search left out."""

import math
from typing import NamedTuple

import numpy as np

from omicsieve.causal.local import LocalSearch
from omicsieve.causal.queries import ConditioningSet, log_p_value, separate


class LeftOut(NamedTuple):
    variable: int
    log_p_alone: float
    given: ConditioningSet
    log_p: float


def interchangeable(search: LocalSearch, target: int, member: int) -> list[int]:
    """The variables that could take a neighbour's place, strongest first.

    The other neighbours do not explain such a variable away. The member does, perhaps with some
    of them, and given the same ones it explains the member away in turn.
    """
    tests, alpha, neighbours = search.tests, search.settings.alpha, search.neighbours(target)
    largest, log_alpha = search.settings.largest_set(tests.size), math.log(alpha)
    rest = [other for other in neighbours if other != member]
    rivals = search.candidates(target).associated
    rivals = rivals[~np.isin(rivals, list(neighbours))]
    tried = separate(tests, target, rivals, rest, range(1, largest + 1), alpha=alpha)
    rivals = rivals[tried.log_p <= log_alpha]
    tried = separate(tests, target, rivals, rest, range(largest), always=(member,), alpha=alpha)
    return [
        rival
        for place, rival in enumerate(rivals.tolist())
        if tried.log_p[place] > log_alpha
        and log_p_value(tests, target, member, (rival, *tried.given(place)[1:])) > log_alpha
    ]


def left_out(search: LocalSearch, target: int, most: int) -> list[LeftOut]:
    """The strongest predictors that are no neighbours, each with the set that explains it away.

    That is a smallest set of neighbours where one will do, and else the search's own.
    """
    tests, alpha, neighbours = search.tests, search.settings.alpha, search.neighbours(target)
    own, sizes = search.candidates(target), range(1, search.settings.largest_set(tests.size) + 1)
    places = np.flatnonzero(~np.isin(own.associated, list(neighbours)))[:most]
    tried = separate(tests, target, own.associated[places], neighbours, sizes, alpha=alpha)
    found = []
    for row, place in enumerate(places):
        variable, by_neighbours = int(own.associated[place]), tried.log_p[row] > math.log(alpha)
        given = tried.given(row) if by_neighbours else search.separator(target, variable)
        log_p = log_p_value(tests, target, variable, given)
        found.append(LeftOut(variable, float(own.marginal[place]), given, log_p))
    return found
