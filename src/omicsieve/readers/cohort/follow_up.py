"""Survival times in two columns, as TCGA has them: to death, and to the last follow-up."""

import re
from collections.abc import Iterable

import pandas as pd

from omicsieve.data.cohort import MethodsNote
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.table.sample_columns import as_numeric

_DEATH = re.compile(r"death")
_LAST_SEEN = re.compile(r"(last(known)?)?followup|last(contact|(known)?alive|seen|visit)")
_UNIT = re.compile(r"day|week|month|year|time")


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
