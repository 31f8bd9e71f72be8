"""Which of the declared options the page's forms offer, and how the page names them."""

import re
from typing import Literal

from omicsieve.options.commands import COMMANDS, as_flag
from omicsieve.options.kinds import Option

FormName = Literal["analyse", "apply"]
STUDIES: dict[FormName, tuple[str, ...]] = {
    "analyse": ("discover", "differential", "subtypes", "compare", "causal"),
    "apply": ("predict", "validate", "recalibrate"),
}

# Each study as the user's question, with what it gives.
QUESTIONS = {
    "discover": ("Find a panel", "A few markers that predict the outcome, and their accuracy."),
    "differential": ("Which features differ?", "An effect and a false discovery rate for each."),
    "subtypes": ("Are there subtypes?", "Groups within the cohort. No outcome is needed."),
    "compare": ("Do selection methods agree?", "Their overlap, stability and accuracy."),
    "causal": ("What is directly linked?", "A variable's neighbours, or a whole network."),
    "validate": ("Does my panel hold elsewhere?", "Its accuracy in a cohort with known outcomes."),
    "predict": ("Predict new samples", "A prediction and a score for each sample."),
    "recalibrate": ("Adapt it to another lab", "A new model, from a few of that lab's samples."),
}

NEED_AN_OUTCOME = ("discover", "differential", "compare", "validate")

# The model settles these.
_NOT_APPLIED = ("keep", "drop", "for_")
_LEFT_OUT = {
    "validate": _NOT_APPLIED,
    "recalibrate": (*_NOT_APPLIED, "covariates"),
    "predict": (*_NOT_APPLIED, "covariates", "outcome", "event", "positive", "group"),
}


def options_of(*studies: str) -> dict[str, Option]:
    return {
        name: option
        for study in studies
        for name, option in COMMANDS[study].options.items()
        if option.on_page and option.on_command_line and name not in _LEFT_OUT.get(study, ())
    }


def form_of(study: str) -> FormName:
    return next(form for form, studies in STUDIES.items() if study in studies)


OFFERED = options_of(*QUESTIONS)

_BY_FLAG = {as_flag(name, off): (name, off) for name in OFFERED for off in (None, False)}
_QUOTED_OR_FLAG = re.compile(
    r"""(?<!\w)('.*?'|".*?")(?!\w)|(?<!\S)(\(?)(--[-a-z]+)(?![-\w]|\.\w)( [-\w]+(?:\.\d+)?)?"""
)


def as_label(name: str, value: object = None) -> str:
    """How the page names an option: by its field's label or, without a field, by its flag."""
    if name not in OFFERED:
        return as_flag(name, value)
    label = f"“{OFFERED[name].label}”"
    if value is None or value is True:
        return label
    shown = getattr(OFFERED[name], "choices", {}).get(value, "off" if value is False else value)
    return f"{label}: {shown}"


def with_field_labels(message: str) -> str:
    """A command's message as the page words it. Names in quotes are the user's, and stay."""

    def label(found: re.Match[str]) -> str:
        if found[3] not in _BY_FLAG:
            return found[0]
        (name, off), word = _BY_FLAG[found[3]], (found[4] or "").strip()
        choices = getattr(OFFERED[name], "choices", ())
        if word and (found[2] or word in ("none", *choices) or word[0].isdigit()):
            return found[2] + as_label(name, word)
        return found[2] + as_label(name, off) + (found[4] or "")

    return _QUOTED_OR_FLAG.sub(label, message)
