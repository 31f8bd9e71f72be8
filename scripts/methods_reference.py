"""Writes docs/methods.md from the registered methods: `python scripts/methods_reference.py`."""

import inspect
import json
from pathlib import Path
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from omicsieve.learners.base import LEARNERS
from omicsieve.resampling.splitters import SPLITTERS
from omicsieve.runtime.methods import Method, Spec
from omicsieve.selectors.base import SELECTORS
from omicsieve.steps.base import STEPS

PAGE = Path(__file__).parents[1] / "docs" / "methods.md"

INTRODUCTION = """\
# Methods

This page lists every [step](#steps), [selector](#selectors), [learner](#learners) and
[estimator](#estimators) that a [protocol file](protocols.md) can name.
`rank --method` and `compare --methods` take the selectors.
`python scripts/methods_reference.py` writes this page from the methods themselves.

Each source's authors, year, journal, volume, pages and subject were checked against citations of it
in public package documentation and reference lists, not against the publisher's record or the full
text. A source describes the general method: the variant here, or its use for another kind of
outcome, may not be in it.

Give a method by its name, or as a table with `method` and some settings. A list in place of one
value gives a candidate for each value. Some methods take other methods as settings.

```toml
[[candidates]]
outcomes = ["binary"]
steps = ["assay", "quantile"]
selectors = ["wilcoxon", { method = "forward_wrapper", learner = "naive_bayes" }]
sizes = [3, 10]
learners = [
  { method = "svm", kernel = "linear", c = [0.1, 1.0] },
  { method = "vote", learners = ["lda", { method = "random_forest", trees = 100 }] },
]
```

A method that *needs the whole sample* makes a marker depend on the sample's other features, so
`--panel-only` excludes it. One that *stores samples* puts training samples' marker values in the
model file, and the file and the run say so.

A `screen` setting limits a selector to that many features with the best per-feature test, found
anew in each training set. With `taper`, a linear learner's fit is the mean of its fits on the first
1, 2, 3, ... markers, so weights fall off down the ranking. Learners without a survival loss of
their own fit martingale residuals.
"""

SECTIONS = {
    "Steps": (STEPS, "A step is fitted on training rows, then applied to one sample at a time."),
    "Selectors": (SELECTORS, "A selector puts the features in order, best first."),
    "Learners": (LEARNERS, "A learner is fitted on standard scores of the covariates and markers."),
    "Estimators": (
        SPLITTERS,
        "An estimator is a way to split the samples. The whole search runs in every split.",
    ),
}

FLAGS = {
    "needs_whole_sample": "needs the whole sample",
    "uses_outcome": "uses the outcome",
    "picks_size": "picks its own size",
    "holds_samples": "stores samples by default",
}

BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}
KINDS = {
    "bool": "`true`, `false`",
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "Learner": "a learner",
    "Selector": "a selector",
}


def toml_value(value):
    if isinstance(value, Method):
        return toml_value(value.spec())
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(v)}" for key, v in value.items()) + " }"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value)


def allowed(kind, rules=()):
    origin, parts = get_origin(kind), get_args(kind)
    if kind == Spec:
        return "a method"
    if origin is Literal:
        return ", ".join(f"`{toml_value(choice)}`" for choice in parts)
    if origin is Annotated:
        rules = [*rules, *(rule for p in parts[1:] for rule in getattr(p, "metadata", [p]))]
        return allowed(parts[0], rules)
    if origin in (Union, UnionType):
        return " or ".join(filter(None, (allowed(p, rules) for p in parts if p is not type(None))))
    if origin is tuple:
        return f"a list, each {allowed(parts[0])}"
    limits = [
        f"{sign} {getattr(rule, name):g}"
        for rule in rules
        for name, sign in BOUNDS.items()
        if hasattr(rule, name)
    ]
    return ", ".join(limits) or KINDS[kind.__name__]


def outcomes(method):
    return ", ".join(method.outcomes) or "all"


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def overview(methods):
    rows = [
        (
            f"[`{name}`](#{name})",
            method.title,
            outcomes(method),
            "; ".join(
                text
                for flag, text in FLAGS.items()
                if getattr(method.model_construct(), flag, False)
            ),
        )
        for name, method in methods.items()
    ]
    return table(("Name", "Method", "Outcomes", "Notes"), rows)


def entry(method):
    settings = [
        (
            f"`{name}`",
            "unset" if f.default is None else f"`{toml_value(f.default)}`",
            allowed(f.annotation, f.metadata),
        )
        for name, f in method.model_fields.items()
    ]
    parts = [
        f"### {method.name}",
        f"Method: {method.title}. Outcomes: {outcomes(method)}.",
        inspect.cleandoc(method.__doc__ or ""),
        table(("Setting", "Default", "Allowed"), settings) if settings else "",
        f"Source: {method.source}" if method.source else "",
    ]
    return "\n\n".join(part for part in parts if part)


def page():
    parts = [INTRODUCTION.rstrip()]
    for title, (registry, summary) in SECTIONS.items():
        methods = registry.classes()
        parts += [f"## {title}", summary, overview(methods), *map(entry, methods.values())]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
