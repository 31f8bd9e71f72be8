"""What the contract tests run: every registered method, on every outcome that it supports.

A method needs no entry unless it needs special data or settings. A module of this package then
lists its own `CASES`, and a method that those use gets no default case for that outcome.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import chain

from omicsieve.assays.base import assay_of
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import OUTCOMES
from omicsieve.learners.base import LEARNERS
from omicsieve.selectors.base import SELECTORS
from omicsieve.steps.base import STEPS
from tests import support


@dataclass(frozen=True)
class Case:
    """`make(kind, seed=, effect=)` returns a cohort of one shape and design for every seed.
    With `effect=0` its outcome is unrelated to its blocks. `settings` go to `support.protocol`."""

    name: str
    kind: str = "binary"
    settings: dict = field(default_factory=dict)
    make: Callable[..., Cohort] = support.cohort

    def cohort(self, seed=0, effect=1.0):
        return self.make(self.kind, seed=seed, effect=effect)

    def protocol(self):
        return support.protocol(**self.settings)


def _methods_used(case):
    protocol = case.protocol()
    entry = protocol.candidates[0]
    methods = [*entry.selector_methods, *entry.learner_methods]
    for block in case.cohort().blocks:
        key = block.name, assay_of(block)
        methods += chain(*entry.chains(*key), protocol.search.derived(*key))
    return {(type(method), case.kind) for method in methods}


@cache
def all_cases():
    modules = (import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__))
    cases = [case for module in modules for case in module.CASES]
    covered = set().union(*map(_methods_used, cases))
    for role, registry in (("steps", STEPS), ("selector", SELECTORS), ("learner", LEARNERS)):
        for name, method in registry.classes().items():
            settings = {role: ["assay", name] if role == "steps" else name}
            kinds = [kind for kind in method.outcomes or OUTCOMES if (method, kind) not in covered]
            cases += [Case(name, kind, settings) for kind in kinds if name != "assay"]
    return cases
