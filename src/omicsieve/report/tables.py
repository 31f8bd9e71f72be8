"""A table's cells as text, and the layout that lets it fit the page."""

import math
import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from omicsieve.document.page import Table

# A number, an interval or a share, such as "0.85 (0.71 to 0.93)" or "53 of 146".
_NUMBERS = re.compile(r"(?:[-+−<>\d.,%e∞() ]|to|of)*")
# The most columns that fit a phone side by side: as they are, and under headings turned sideways.
_FIT_A_PHONE, _FIT_IF_TURNED = 3, 10
_LONG_WORD = 16  # letters; such a word may be broken anywhere
_SHORT_PHRASE = 22  # letters
_LONG_TEXT = 60  # letters; two columns of such cells do not fit a phone


def cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return three_digits(value) if isinstance(value, float) else str(value)


def three_digits(value: float) -> str:
    """Zeros at the end stay, so that a column shows one precision."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:z#.3g}"


def repeats(names: pd.Series, ids: pd.Series) -> bool:
    """Whether a column of names would say nothing that the ids do not."""
    return bool((names.isna() | (names == "") | (names == ids)).all())


@dataclass(frozen=True)
class TableLayout:
    """Columns without any value are left out."""

    headings: list[str]
    rows: list[list[str]]
    kinds: list[str]  # each column's class in the style sheet
    stacks: bool  # on a phone, each row becomes a few lines of labelled values
    width: int  # in digits of the page's text, with the headings level

    @classmethod
    def of(cls, table: Table) -> Self:
        columns = [
            (str(name), [cell(value) for value in column.tolist()])
            for name, column in table.data.items()
        ]
        columns = [(name, cells) for name, cells in columns if any(cells) or not cells]
        shown = [(name, cells[: table.first]) for name, cells in columns]
        words = [
            max(_longest_word(name), min(_longest_word(" ".join(cells)), _LONG_WORD))
            for name, cells in shown
        ]
        wordy = sum(max(map(len, cells), default=0) > _LONG_TEXT for _, cells in shown)
        return cls(
            [name for name, _ in columns],
            [list(row) for row in zip(*(cells for _, cells in columns), strict=True)],
            [_kind(cells) for _, cells in shown],
            len(columns) > (_FIT_IF_TURNED if table.dense else _FIT_A_PHONE) or wordy > 1,
            # A table's text is nine tenths of the page's, and each column has its padding.
            math.ceil(sum(0.9 * letters + 1.4 for letters in words)),
        )


def _kind(cells: list[str]) -> str:
    """Numbers are always kept on one line, and short phrases if the page is wide."""
    if all(map(_NUMBERS.fullmatch, cells)):
        return "number"
    return "phrase" if max(map(len, cells)) <= _SHORT_PHRASE else "text"


def has_long_word(text: str) -> bool:
    return _longest_word(text) >= _LONG_WORD


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)
