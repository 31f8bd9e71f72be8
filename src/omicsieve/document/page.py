"""What a report is made of. Every study describes its page with these, so all look alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd

from omicsieve.document.style import styled

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COHORT_COLUMNS = 6


@dataclass(frozen=True)
class Figure:
    """Call it to draw on your own axes, or on new ones. `reading` says how to read it."""

    name: str  # the stem of its files
    title: str
    reading: str
    data: pd.DataFrame
    draw: Callable[[pd.DataFrame, Axes], object]
    size: tuple[float, float] = (4.6, 3.6)  # inches; one wider than 6 takes a whole row

    def __call__(self, ax: Axes | None = None) -> Axes:
        with styled():
            if ax is None:
                from matplotlib import pyplot

                ax = pyplot.subplots(figsize=self.size, layout="constrained")[1]
            self.draw(self.data, ax)
        return ax


@dataclass(frozen=True)
class Table:
    data: pd.DataFrame
    caption: str = ""
    dense: bool = False  # for short cells under long headings, which turn sideways if they must
    first: int | None = None  # show this many rows, and a box that searches them all


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


Item = str | Figure | Table | Bullets | Code


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Item]


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Page:
    """All text is plain, and is escaped when the page is written."""

    title: str
    verdict: str
    sections: Sequence[Section]
    facts: Sequence[Fact] = ()
    warnings: Sequence[str] = ()
    tone: Literal["good", "caution", "neutral"] = "neutral"

    @property
    def has_search(self) -> bool:
        items = (item for section in self.sections for item in section.items)
        return any(isinstance(item, Table) and item.first is not None for item in items)

    @property
    def figures(self) -> dict[str, Figure]:
        items = (item for section in self.sections for item in section.items)
        return {item.name: item for item in items if isinstance(item, Figure)}


def account_section(account: Sequence[str], decisions: Sequence[str] = ()) -> Section:
    return Section("What was read, dropped and decided", [Bullets([*account, *decisions])])


def cohort_section(table: pd.DataFrame) -> Section:
    """Many classes continue in further tables, which fit the page."""
    starts = range(1, table.shape[1], _COHORT_COLUMNS)
    parts = (table.iloc[:, [0, *range(table.shape[1])[i : i + _COHORT_COLUMNS]]] for i in starts)
    return Section("The cohort", [Table(part) for part in parts])
