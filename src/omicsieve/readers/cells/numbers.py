"""Parses cells as numbers, and recognises the spellings of a missing value."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Bools, Floats, Ints, Objects

# Missing wherever they stand, in any letter case, except as an id.
_MISSING = sorted(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "#n/a", "#na", "#nv", "null", "missing", "?"}
    | {"--", "---", "–", "—", "\\n", "[not available]", "[not applicable]", "not available"}
    | {"#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!"}
)
# Missing among numbers. Among labels, most of these could be a label.
_NOT_MEASURED = (
    r"^([-.]|none|nil|unknown|filtered|n\.?[/ ]?[adfq]\.?|not (detected|measured|done|found)|\[.*\]"
    r"|#[a-z/0]+[!?]|(<|below )\s*(l?lo[dq]|dl|[\d.,]+)|b[dq]l|bl[dq]|blo[dq]|undetermined"
    r"|undet\.?|no ?(c[tq]|amp)|undetect(ed|able))$"
)
_NOT_DETECTED = (
    r"^(n\.?[/ ]?[dfq]\.?|not (detected|found)|(<|below )\s*(l?lo[dq]|dl|[\d.,]+)|b[dq]l|bl[dq]"
    r"|blo[dq]|undet(\.?|ermined|ected|ectable)|no ?(c[tq]|amp)|oor ?<)$"
)
_TOO_HIGH = r"^((>|above )\s*(u?lo[dq]|[\d.,]+)|oor ?>|overflow|saturated)$"
# Written where a number could not be given, so neither missing nor a label.
_OUT_OF_RANGE = r"^([-+−]?(inf|infinity|∞)|oor\b.*)$"

_PLAIN = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_PLAIN_NUMBER = re.compile(_PLAIN, re.ASCII)
_WITH_UNIT = r"^[(<>~=$€£]?\s*[-+]?\d[\d.,]*\s*([)%*-]|[ ±][^\d:].*|[ ±]\d[\d.]*|)$"
_THOUSANDS = " '’\u00a0\u202f"
_STYLES = {
    ".": rf"^({_PLAIN}|[+-]?[1-9]\d{{0,2}}([,{_THOUSANDS}]\d{{3}})+(\.\d*)?)$",
    ",": rf"^[+-]?((\d+,?\d*|,\d+)([eE][+-]?\d+)?|[1-9]\d{{0,2}}([.{_THOUSANDS}]\d{{3}})+(,\d*)?)$",
}


def are_missing(texts: Objects) -> Bools:
    lower = pc.ascii_lower(pa.array(texts, pa.string()))
    return np.asarray(pc.is_in(lower, pa.array(_MISSING)).to_numpy(zero_copy_only=False))


def are_not_measured(texts: Objects) -> Bools:
    lower = pc.ascii_lower(pa.array(texts, pa.string()))
    return np.asarray(are_missing(texts) | matching(lower, _NOT_MEASURED))


def are_out_of_range(texts: Objects) -> Bools:
    return matching(pc.ascii_lower(pa.array(texts, pa.string())), f"{_OUT_OF_RANGE}|{_TOO_HIGH}")


def censored_ends(texts: Objects) -> tuple[Bools, Bools]:
    """Which cells say that nothing was detected, and which that there was too much to measure."""
    lower = pc.ascii_lower(pa.array(texts, pa.string()))
    return matching(lower, _NOT_DETECTED), matching(lower, _TOO_HIGH)


def are_numbers_with_units(texts: Objects) -> bool:
    """Whether these are quantities such as 12%, (3.5) or 61 y, and not a few labels."""
    distinct = pa.array(texts[:: 1 + len(texts) // 1000], pa.string()).unique()
    many = len(distinct) > min(max(len(texts) // 2, 3), 10)
    return many and bool(matching(distinct, _WITH_UNIT).mean() > 0.5)


def is_plain_number(cell: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(cell) is not None


def looks_numeric(cell: str) -> bool:
    return is_plain_number(cell.replace(",", "."))


class NumberReader:
    """Reads one table's cells, all with the decimal mark that the first unambiguous ones have.

    Without a `delimiter` the table is not text. Its true numbers come with points, so the mark
    is only that of the numbers that were stored as text, which come with a space before them.
    """

    def __init__(self, name: str, delimiter: str | None) -> None:
        self._name, self._delimiter = name, delimiter
        self.mark: str | None = None

    def read(self, cells: Any, labels: Ints) -> Floats:
        """NaN for all that is no number. The cells at `labels` are most likely ids."""
        informative = np.ones(len(cells), np.bool_)
        informative[labels] = False
        if self.mark is None and self._delimiter == ";":
            self._choose_mark(cells.filter(informative))
        values = _plain_numbers(cells, (self._delimiter and self.mark) or ".")
        rest = np.flatnonzero(np.isnan(values))
        others = _tidy(cells.take(rest))
        if self.mark is None and pc.any(pc.match_substring(others, ",")).as_py():
            self._choose_mark(
                cells.filter(informative if self._delimiter else informative & np.isnan(values))
            )
            if self.mark == ",":
                return self.read(cells, labels)
        mark = self.mark or "."
        if (valid := matching(others, _STYLES[mark])).any():
            digits = pc.replace_substring_regex(others.filter(valid), rf"[^\deE+\-{mark}]", "")
            values[rest[valid]] = _cast(digits, mark)
        return values

    def _choose_mark(self, cells: Any) -> None:
        cells = _tidy(cells)
        point, comma = matching(cells, _STYLES["."]), matching(cells, _STYLES[","])
        if (point != comma).any():
            self.mark = "," if comma.sum() > point.sum() else "."
            return
        # All that is left is the like of 1,234 and 1.234: a fraction, or over a thousand.
        numbers = cells.filter(point)
        commas, points = matching(numbers, ","), matching(numbers, r"\.")
        if not (marked := commas if commas.any() else points).any():
            return
        # Three fixed decimals put a mark in every number; thousands only in the larger ones.
        thousands = self._delimiter == "," and commas.mean() < 0.9
        fractions = not commas.any() and (self._delimiter != ";" or points.mean() > 0.5)
        if self._delimiter == ";" and commas.any():
            self.mark = ","
        elif thousands or fractions:
            self.mark = "."
        else:
            raise InputError(
                f"In {self._name}, {numbers.filter(marked)[0].as_py()!r} could be a fraction or a "
                "number over a thousand, and no other cell shows which. Save the table with "
                "decimal points and commas between cells, without thousands separators."
            )


def _plain_numbers(cells: Any, mark: str) -> Floats:
    """The values of plainly written numbers, and NaN for all other cells."""
    if mark != ".":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), mark, ".")
    # Arrow's cast fails on any other text. A pattern rules that out, but takes thrice as long as
    # the cast, so a cheaper test comes first.
    try:
        return _cast_where(cells, _has_numeric_ends(cells))
    except pa.ArrowInvalid:
        return _cast_where(cells, matching(cells, f"^{_PLAIN}$"))


def _has_numeric_ends(cells: Any) -> Bools:
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)
    codes = np.frombuffer(cells.buffers()[2] or b" ", np.uint8)
    places = offsets.astype(np.intp)
    # Bytes wrap round in a subtraction, so one comparison tests both ends of a range.
    found = codes.take(places[:-1], mode="clip") - ord("+") <= ord("9") - ord("+")
    places -= 1
    found &= codes.take(places[1:], mode="clip") - ord("0") <= 9
    return np.asarray(found & (offsets[1:] > offsets[:-1]))


def _cast_where(cells: Any, chosen: Bools) -> Floats:
    validity = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    masked = pa.Array.from_buffers(pa.string(), len(cells), [validity, *cells.buffers()[1:]])
    return np.asarray(masked.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True))


def _cast(cells: Any, mark: str) -> Floats:
    cells = cells if mark == "." else pc.replace_substring(cells, mark, ".")
    return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _tidy(cells: Any) -> Any:
    return pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")


def matching(cells: Any, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False))
