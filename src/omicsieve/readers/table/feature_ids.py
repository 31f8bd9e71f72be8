"""Gives each feature an id of its own."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from omicsieve.data.features import Features
from omicsieve.errors import listing
from omicsieve.readers.cells.grid import missing_as_none
from omicsieve.runtime.arrays import Objects

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec)"
_DATE = re.compile(
    rf"^(\d\d?[-. ]{_MONTH}(-\d+)?|{_MONTH}-\d\d"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d{4})$",
    re.IGNORECASE | re.MULTILINE,
)


def name_features(ids: Objects, symbols: Objects | None, notes: list[str]) -> Features:
    """Features under distinct ids. A repeat gets .1, .2 and so on, and its name as its symbol."""
    if dates := [found.group() for found in _DATE.finditer("\n".join(ids))]:
        notes.append(
            f"These feature ids look like gene symbols that a spreadsheet turned into dates: "
            f"{listing(dates)}. Each is kept as written; restore them from the original file."
        )
    written = np.where(ids == "", "unnamed", ids)
    index = pd.Index(written, dtype=object)
    if not index.is_unique:
        ids, taken, seen = written.copy(), set(written), Counter[str]()
        for j in np.flatnonzero(index.duplicated()):
            while ids[j] in taken:
                seen[written[j]] += 1
                ids[j] = f"{written[j]}.{seen[written[j]]}"
            taken.add(ids[j])
        notes.append(
            f"Several features are named {listing(seen)}. All are kept, the later ones as "
            f"{listing(ids[ids != written], 2)}."
        )
        symbols = np.full(len(ids), "", object) if symbols is None else symbols
        symbols, written = np.where((symbols == "") & (ids != written), written, symbols), ids
    if symbols is None:
        return Features(written)
    return Features(written, {"symbol": missing_as_none(symbols)})
