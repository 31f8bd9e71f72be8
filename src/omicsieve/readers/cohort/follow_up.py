"""Finds a survival time's status, and joins TCGA's two times: to death and to the last visit."""

import re
from collections.abc import Iterable

import pandas as pd

from omicsieve.data.cohort import MethodsNote
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cohort.selection import outcome_labels
from omicsieve.readers.table.sample_columns import as_numeric

_DEATH = re.compile(r"death")
_LAST_SEEN = re.compile(r"(last(known)?)?followup|last(contact|(known)?alive|seen|visit)")
_UNIT = re.compile(r"day|week|month|year|time")
# A unit or a coding after the name: "OS (mo)", "PFS, yrs", "Status [1=dead]".
_REMARK = re.compile(
    r"(?i)\s*(\(.*\)|\[.*\])$|[\W_]+(in[\W_]+)?(d|days?|wks?|weeks?|m|mos?|mths?|months?|y|yrs?|years?)\.?$"
)
_SETBACK = re.compile(r"(relapse|recurrence|progression)(status|event)?$")
_NOT_THE_ENDPOINT = re.compile(
    r"(in)?(day|week|month|year)s?|time|status|event$|cens(or|ored|oring)?$"
)
_OVERALL = re.compile(r"os|surv|(overall)?survival|vital|dead|(to)?death|died|deceased")


def status_columns(samples: pd.DataFrame, outcome: str) -> list[str]:
    """If the outcome looks like a survival time, the columns that look like a status."""
    times = as_numeric(samples[outcome])
    is_quantity = times.dtype.kind in "iuf" and times.nunique() > 10
    if not (is_quantity and names.is_named(_bare(outcome), names.FOLLOW_UP)):
        return []
    named = (name for name in samples if names.is_named(_bare(name), names.EVENT, _SETBACK))
    return [name for name in named if outcome_labels(samples[name]).nunique() == 2]


def own_status(outcome: str, statuses: list[str]) -> str | None:
    """The one status whose name states the same endpoint as the time's, if there is one."""
    same = [name for name in statuses if _endpoint(name) == _endpoint(outcome)]
    return same[0] if len(same) == 1 else None


def _bare(name: str) -> str:
    return _REMARK.sub("", name) or name


def _endpoint(name: str) -> str:
    rest = _NOT_THE_ENDPOINT.sub("", names.fold(_bare(name)))
    return "os" if _OVERALL.fullmatch(rest) else rest.removeprefix("to")


def time_columns(columns: Iterable[str], options: ReadOptions) -> tuple[str, str] | None:
    """The columns of death and of the last follow-up, if the outcome is one of such a pair."""
    columns = list(columns)
    outcome = names.spelt(options.outcome or "", columns)
    if not outcome or options.event is None or not (unit := _unit(outcome[0])):
        return None
    death, last_seen = (
        [name for name in columns if kind.search(names.fold(name)) and _unit(name) == unit]
        for kind in (_DEATH, _LAST_SEEN)
    )
    if outcome[0] in death and last_seen and outcome[0] not in last_seen:
        return outcome[0], max(last_seen, key=lambda name: "followup" in names.fold(name))
    if outcome[0] in last_seen and death and outcome[0] not in death:
        return death[0], outcome[0]
    return None


def _unit(name: str) -> str | None:
    return min(_UNIT.findall(names.fold(name)), key="time".__eq__, default=None)


def with_one_time(sheet: pd.DataFrame, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """The outcome's column holds the time to death for the dead, and else the last follow-up."""
    pair, event = time_columns(sheet, options), names.spelt(options.event or "", sheet)
    if pair is None or not event:
        return sheet
    death, last_seen = (as_numeric(sheet[name].astype(object)) for name in pair)
    status = pd.Series(as_text(sheet[event[0]]), sheet.index).str.casefold()
    timed = death.notna().groupby(status).mean().drop("", errors="ignore")
    # Only if the status is death, and not a relapse, do its levels tell who has a time of death.
    if len(timed) < 2 or timed.max() <= 0.5 or timed.drop(timed.idxmax()).max() > 0:
        return sheet
    dead = status == timed.idxmax()
    notes.append(
        MethodsNote(f"The survival time is {pair[0]!r} for the dead, and {pair[1]!r} for the rest.")
    )
    return sheet.assign(**{names.spelt(options.outcome, sheet)[0]: death.where(dead, last_seen)})
