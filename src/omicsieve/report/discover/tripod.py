"""Where the report answers the items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378)."""

import pandas as pd

from omicsieve.data.outcomes import Outcome
from omicsieve.document.page import Table
from omicsieve.errors import option
from omicsieve.studies.comparisons.questions import Comparisons

_AUTHORS = "Authors only"
_READ = "What was read, dropped and decided"
_BY_GROUP = "the authors add any differences between demographic groups"
_VALIDATION = "For a validation study: see omicsieve validate"


def tripod_table(has_batches: bool, found: Comparisons, outcome: Outcome) -> Table:
    measures = "Performance" + (f"; Against {found.versus.column}" if found.versus else "")
    subgroups = "Subgroups" if found.subgroups else f"for subgroups, give {option('subgroups')}"
    fairness = "Subgroups; the authors add the rest" if found.subgroups else _AUTHORS
    horizon = "Methods, with its time horizon" if outcome.purpose.horizons else "Methods"
    threshold = "; the authors add why that rate was chosen" * bool(outcome.purpose.targets)
    clusters = (
        "Batches"
        if has_batches
        else f"{_AUTHORS}; name a site with {option('batch')} to estimate it"
    )
    items = [
        ("1, 2", "Title and abstract", _AUTHORS),
        ("3a-c, 4", "Setting, intended use, inequalities and aims", _AUTHORS),
        ("5a-b, 6a-c", "Where and when the data arose; who took part; treatments", _AUTHORS),
        ("7", "Preprocessing and quality checks", f"Methods; {_READ}; {_BY_GROUP}"),
        ("8a", "The outcome", f"{horizon}; the authors add why, how and when it was assessed"),
        ("8b-c", "Who assessed the outcome, and blinding", _AUTHORS),
        ("9a", "Candidate predictors", "Methods; the authors add any earlier filtering"),
        ("9b-c", "How, when and by whom predictors were measured, and blinding", _AUTHORS),
        ("10", "Why this many samples", f"{_AUTHORS}; omicsieve plan helps"),
        ("11", "Missing values", _READ),
        ("12a-c", "Splits, transformations, model building and internal validation", "Methods"),
        ("12d, 23b", "Differences between sites or batches", clusters),
        ("12e", "Measures and plots of performance", measures),
        ("12f, 24", "Any updating of the model after validation", _AUTHORS),
        ("12g", "How predictions were made for other data", _VALIDATION),
        ("13", "Unequal classes", "Methods: splits are stratified, and no class is resampled"),
        ("14", "Fairness", fairness),
        ("15", "The model's output and threshold", f"The model; Methods{threshold}"),
        ("16, 20c", "How the validation data differ from the development data", _AUTHORS),
        (
            "17, 18a-b, 18d-e, 19",
            "Ethics, funding, interests, registration, data access, patient involvement",
            _AUTHORS,
        ),
        (
            "18c, 18f",
            "Protocol and code",
            "Methods and protocol.toml; the authors say where to find them",
        ),
        (
            "20a",
            "Flow of participants, outcomes and follow-up",
            f"{_READ}; The cohort; the authors add earlier exclusions",
        ),
        ("20b", "Characteristics of participants", f"The cohort; {_BY_GROUP}"),
        (
            "21",
            "Numbers of participants and events in each analysis",
            "The cohort; Methods gives the splits",
        ),
        ("22", "The full model", "The model, and model.json; the authors add any limits on reuse"),
        ("23a", "Performance with intervals", f"{measures}; {subgroups}"),
        (
            "25, 26",
            "Interpretation and limits",
            f"{_AUTHORS}; start from the verdict and its warnings",
        ),
        (
            "27a-c",
            "Poor or missing inputs in use, skills that users need, and next steps",
            _AUTHORS,
        ),
    ]
    caption = (
        "Item numbers are those of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378); the "
        "wording is our own summary."
    )
    return Table(pd.DataFrame(items, columns=["Items", "Subject", "Where it is answered"]), caption)
