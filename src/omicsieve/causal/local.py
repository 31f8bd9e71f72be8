"""The neighbours and Markov blanket of one variable: HITON-PC, HITON-MB and MMPC.

HITON is that of Aliferis, Tsamardinos and Statnikov (2003), and MMPC that of Tsamardinos,
Aliferis and Statnikov (2003), both with the corrections of Peña and others (2007).
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from omicsieve.causal.knowledge import NO_KNOWLEDGE, Knowledge
from omicsieve.causal.queries import (
    ConditioningSet,
    Separation,
    Tests,
    discovery_limit,
    log_p_value,
    separate,
)
from omicsieve.causal.settings import Settings
from omicsieve.runtime.arrays import Floats, Ints


@dataclass
class Candidates:
    """One variable's own search, before the symmetry check."""

    associated: Ints  # the variables that pass the marginal test, strongest first
    marginal: Floats  # and their log p-values
    members: dict[int, float] = field(default_factory=dict)  # with their largest log p-values
    # Variables, their places in a Separation, and that Separation.
    dropped: list[tuple[Ints, Ints, Separation]] = field(default_factory=list)

    def separator(self, variable: int) -> ConditioningSet:
        for variables, places, tried in reversed(self.dropped):
            for place in places[variables == variable].tolist():
                return tried.given(place)
        return ()

    def drop(self, variable: int, tried: Separation, place: int) -> None:
        del self.members[variable]
        self.dropped.append((np.array([variable]), np.array([place]), tried))


class LocalSearch:
    """Searches around any variables of one table, each at most once.

    HITON admits candidates in order of their marginal association. With `max_min`, as in MMPC,
    the next is the one whose weakest association so far is the strongest.
    """

    def __init__(
        self,
        tests: Tests,
        settings: Settings,
        max_min: bool = False,
        knowledge: Knowledge = NO_KNOWLEDGE,
    ) -> None:
        self.tests, self.settings, self.knowledge = tests, settings, knowledge
        self._max_min, self._log_alpha = max_min, math.log(settings.alpha)
        self._largest = settings.largest_set(tests.size)
        self._searched: dict[int, Candidates] = {}
        self._checked: dict[int, dict[int, ConditioningSet]] = {}

    def neighbours(self, target: int) -> dict[int, float]:
        """With their largest log p-values, the surest first."""
        members, refuted = self.candidates(target).members, self._refuted(target)
        kept = [other for other in members if other not in refuted]
        return {other: members[other] for other in sorted(kept, key=members.__getitem__)}

    def spouses(self, target: int) -> dict[int, float]:
        """The other causes of the target's effects, with their log p-values, the surest first."""
        neighbours = self.neighbours(target)
        found: dict[int, float] = {}
        allows = self.knowledge.allows
        for other, child, log_p in self._colliders(target, neighbours, self._refuted(target)):
            if other not in self._refuted(child) and allows(target, child) and allows(other, child):
                found[other] = min(found.get(other, 0.0), log_p)
        return dict(sorted(found.items(), key=lambda item: item[1]))

    def blanket(self, target: int) -> dict[int, float]:
        """Neighbours, then spouses, with their log p-values."""
        return self.neighbours(target) | self.spouses(target)

    def separator(self, target: int, other: int) -> ConditioningSet:
        """The set that took a variable out of the target's neighbours."""
        refuted = self._refuted(target)
        return refuted[other] if other in refuted else self.candidates(target).separator(other)

    def _colliders(
        self, target: int, adjacent: Collection[int], refuted: dict[int, ConditioningSet]
    ) -> list[tuple[int, int, float]]:
        """Each variable that depends on the target again once a shared neighbour is given."""
        own, tried = self.candidates(target), []
        for child in adjacent:
            for other in self.candidates(child).members:
                if other != target and other not in adjacent:
                    given = refuted[other] if other in refuted else own.separator(other)
                    if child not in given:
                        log_p = log_p_value(self.tests, target, other, (*given, child))
                        tried.append((other, child, given, log_p if log_p > -np.inf else 0.0))
        limit = self._limit(np.array([log_p for *_, log_p in tried]), len(tried))
        return [
            (other, child, log_p)
            for other, child, given, log_p in tried
            if log_p <= limit and log_p < log_p_value(self.tests, target, other, given)
        ]

    def _limit(self, log_p: Floats, tested: int) -> float:
        return min(discovery_limit(log_p, tested, self.settings.fdr), self._log_alpha)

    def _refuted(self, target: int) -> dict[int, ConditioningSet]:
        """The symmetry check. A member whose own search drops the target is in doubt.

        Without sampling error that happens only to a descendant, which it takes a spouse to
        separate. So the member goes only if a set with a spouse does separate it, and not
        when its own close correlates merely drown the target.
        """
        if target not in self._checked:
            members = self.candidates(target).members if self.settings.symmetry else {}
            doubted = [other for other in members if target not in self.candidates(other).members]
            colliders = self._colliders(target, members, {}) if doubted else []
            pool = [*members, *sorted({other for other, *_ in colliders})]
            sizes = range(1, self._largest + 1 if colliders else 0)
            tried = separate(self.tests, target, doubted, pool, sizes, alpha=self.settings.alpha)
            gone = np.flatnonzero(tried.log_p > self._log_alpha).tolist()
            self._checked[target] = {doubted[place]: tried.given(place) for place in gone}
        return self._checked[target]

    def candidates(self, target: int) -> Candidates:
        if target not in self._searched:
            self._searched[target] = self._search(target)
        return self._searched[target]

    def _search(self, target: int) -> Candidates:
        found = self._screen(target)
        required = self.knowledge.joined(target)
        waiting, largest_p = found.associated, found.marginal
        for turn in range(len(waiting) + len(required)):
            if turn < len(required):
                newcomer, log_p = required[turn], -np.inf
            elif len(waiting):
                place = int(largest_p.argmin()) if self._max_min else 0
                newcomer, log_p = int(waiting[place]), float(largest_p[place])
            else:
                break
            self._challenge(target, found, newcomer, required)
            others = waiting != newcomer
            waiting, largest_p = waiting[others], largest_p[others]
            tried = self._given_newcomer(target, waiting, found, newcomer)
            found.members[newcomer] = log_p
            stay = tried.log_p <= self._log_alpha
            gone = (~stay).nonzero()[0]
            found.dropped.append((waiting[gone], gone, tried))
            waiting, largest_p = waiting[stay], np.maximum(largest_p, tried.log_p)[stay]
        self._replace_proxies(target, found, required)
        self._control_discoveries(target, found, required)
        return found

    def _screen(self, target: int) -> Candidates:
        others = np.delete(np.arange(self.tests.size), [target, *self.knowledge.apart(target)])
        log_p = separate(self.tests, target, others).log_p
        log_p[log_p == -np.inf] = 0.0
        passed = np.flatnonzero(log_p <= self._limit(log_p, len(others)))
        # Rounded, so that of two copies the first comes first.
        passed = passed[np.argsort(log_p[passed].astype(np.float32), kind="stable")]
        return Candidates(others[passed], log_p[passed])

    def _given_newcomer(
        self, target: int, ys: Ints | list[int], found: Candidates, newcomer: int
    ) -> Separation:
        """Sets without the newcomer were tried in earlier turns."""
        sizes, alpha = range(self._largest), self.settings.alpha
        return separate(
            self.tests, target, ys, found.members, sizes, always=(newcomer,), alpha=alpha
        )

    def _challenge(self, target: int, found: Candidates, newcomer: int, fixed: list[int]) -> None:
        """Drop the members that the newcomer explains away. One goes at a time, since two may
        each be separated by a set that holds the other."""
        doubted = [member for member in found.members if member not in fixed]
        while doubted:
            tried = self._given_newcomer(target, doubted, found, newcomer)
            if tried.log_p[worst := int(tried.log_p.argmax())] <= self._log_alpha:
                break
            found.drop(doubted[worst], tried, worst)
            separated = np.flatnonzero(tried.log_p > self._log_alpha)
            doubted = [doubted[place] for place in separated if place != worst]

    def _replace_proxies(self, target: int, found: Candidates, fixed: list[int]) -> None:
        """Given a few variables, a noisy copy of a neighbour can look stronger than the neighbour
        and explain it away. Given all the members, less noise is left and the two can be told
        apart. A member gives way to a variable that it explained away if, given the rest, that
        variable adds to it and it adds nothing to that variable."""
        if not 0 < self._largest < len(found.members):
            return
        rivals = found.associated[~np.isin(found.associated, list(found.members))]
        log_p = separate(self.tests, target, rivals, always=list(found.members)).log_p
        adding = np.flatnonzero((log_p > -np.inf) & (log_p <= self._limit(log_p, len(rivals))))
        for rival in rivals[adding[log_p[adding].argsort()]].tolist():
            blockers = [v for v in found.separator(rival) if v in found.members and v not in fixed]
            for member in blockers:
                rest = [other for other in found.members if other != member]
                tried = separate(self.tests, target, [member], always=[rival, *rest])
                if tried.log_p[0] > self._log_alpha:
                    found.drop(member, tried, 0)
                    found.members[rival] = 0.0
                    break

    def _control_discoveries(self, target: int, found: Candidates, fixed: list[int]) -> None:
        """A member's largest p-value bounds that of its edge (Tsamardinos and Brown 2008). The
        weakest goes until all pass the Benjamini-Hochberg threshold over all candidates."""
        while free := [member for member in found.members if member not in fixed]:
            tried = separate(self.tests, target, free, found.members, range(self._largest + 1))
            found.members.update(zip(free, tried.log_p.tolist(), strict=True))
            worst = int(tried.log_p.argmax())
            if tried.log_p[worst] <= self._limit(tried.log_p, self.tests.size - 1):
                break
            found.drop(free[worst], tried, worst)
