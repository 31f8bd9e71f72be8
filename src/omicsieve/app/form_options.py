"""Which of the declared options the page's forms offer, and how the page names them."""

from typing import Literal

from omicsieve.options.commands import COMMANDS, as_flag
from omicsieve.options.kinds import Option

FormName = Literal["analyse", "apply"]
STUDIES: dict[FormName, tuple[str, ...]] = {
    "analyse": ("discover", "compare", "causal"),
    "apply": ("predict", "validate"),
}

# The model settles these.
_NOT_APPLIED = ("covariates", "keep", "drop", "for_")
_LEFT_OUT = {
    "validate": _NOT_APPLIED,
    "predict": (*_NOT_APPLIED, "outcome", "event", "positive", "group"),
}


def options_of(*studies: str) -> dict[str, Option]:
    return {
        name: option
        for study in studies
        for name, option in COMMANDS[study].options.items()
        if option.on_page and option.on_command_line and name not in _LEFT_OUT.get(study, ())
    }


OFFERED = options_of(*(study for studies in STUDIES.values() for study in studies))


def as_label(name: str, value: object = None) -> str:
    """How the page names an option: by its field's label or, without a field, by its flag."""
    if name not in OFFERED:
        return as_flag(name, value)
    label = f"“{OFFERED[name].label}”"
    if value is None or value is True:
        return label
    shown = getattr(OFFERED[name], "choices", {}).get(value, "off" if value is False else value)
    return f"{label}: {shown}"
