"""Lists of names as one line of text. As in CSV, double quotes keep a name whole."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from omicsieve.errors import InputError, option

_QUOTED_COLUMN = re.compile(r'\s*"((?:[^"]|"")*)"\s*=(.*)', re.DOTALL)


def is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def as_list(value: Any) -> list[Any]:
    """One name, or any other single value, stands for a list of one."""
    return list(value) if is_several(value) else [value]


def quoted(name: str, always: bool = False) -> str:
    is_plain = not (always or re.search(r'[,="\n]|[!<>]$', name))
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def split_cells(text: str) -> list[str]:
    rows = csv.reader(text.splitlines(keepends=True), skipinitialspace=True)
    return [cell.strip() for row in rows for cell in row]


def _plain(name: str) -> str:
    return re.sub(r"\s*,\s*", ",", name).strip().casefold()


def split_names(text: str, known: Iterable[str] = ()) -> list[str]:
    """Parts that are not all `known` names, but together spell one, need no quotes."""
    parts, names = [cell for cell in split_cells(text) if cell], []
    spellings = {_plain(name): name for name in known}
    while parts:
        length = next(
            (
                length
                for length in range(len(parts), 1, -1)
                if _plain(",".join(parts[:length])) in spellings
                and not all(_plain(part) in spellings for part in parts[:length])
            ),
            1,
        )
        names.append(parts[0] if length == 1 else spellings[_plain(",".join(parts[:length]))])
        parts = parts[length:]
    return names


def split_condition(condition: str) -> list[tuple[str, str]]:
    """Each way to part COLUMN=A,B into a column and its values, since either may hold a "="."""
    if whole := _QUOTED_COLUMN.fullmatch(condition):
        return [(whole[1].replace('""', '"'), whole[2])]
    found = [
        (column, condition[sign.end() :])
        for sign in re.finditer("(?<![!<>])=", condition)
        if (column := condition[: sign.start()].strip())
    ]
    if not found:
        raise InputError(
            f"{option('where')} {condition!r} is not of the form COLUMN=A,B.", about="where"
        )
    return found
