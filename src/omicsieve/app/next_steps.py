"""What a user would do after each kind of run, and the form that starts it."""

from collections.abc import Collection

from omicsieve.app.choices import Choices
from omicsieve.app.runs import Run

_PREDICT = {"predict": "Use on new samples"}
_WITH_NEW_MODEL = {
    "discover": {"validate": "Test it in another cohort", **_PREDICT},
    "subtypes": _PREDICT,
    "recalibrate": {"validate": "Test it on other samples", **_PREDICT},
}
_PANEL = {"discover": "Find a panel"}
_WITH_SAME_FILES = {
    "discover": {"differential": "See which features differ"},
    "differential": _PANEL,
    "compare": _PANEL,
    "causal": _PANEL,
    "validate": {"recalibrate": "Adapt it to this lab"},
    "predict": {"validate": "Compare with known outcomes"},
}


def next_steps(run: Run, files: Collection[str]) -> dict[str, str]:
    """By study, the words of its button. The most natural one comes first."""
    study = run.choices.study
    with_model = _WITH_NEW_MODEL.get(study, {}) if "model.json" in files else {}
    with_files = _WITH_SAME_FILES.get(study, {})
    if study == "validate":
        is_signature = not run.arguments[1].endswith(".json")  # It has no scale to adapt.
        with_model, with_files = _PREDICT, {} if is_signature else with_files
    return with_files | with_model if run.is_doubtful else with_model | with_files


def keeps_the_files(run: Run, study: str) -> bool:
    return study in _WITH_SAME_FILES.get(run.choices.study, {})


def clean_form(study: str, model: list[str]) -> Choices:
    """Nothing of an earlier cohort stays, since its files and settings would change the calls."""
    return Choices(study=study, files={"model": model})
