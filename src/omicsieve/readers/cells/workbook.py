"""A worksheet as rows of text, so that it reads like the CSV that it would be saved as."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omicsieve.data.outcomes.classes import label_text
from omicsieve.errors import InputError, listing, suggestion
from omicsieve.readers import limits
from omicsieve.readers.bytes.original_names import label_of
from omicsieve.readers.cells.delimited import Record

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_BYTES_PER_CELL = 48
_COLUMN, _ROW = re.compile(rb' r="([A-Z]+)\d'), re.compile(rb'<(?:\w+:)?row [^>]*?r="(\d+)"')


@dataclass(frozen=True)
class Worksheet:
    sheet: Any
    notes: tuple[str, ...]
    shown: tuple[str, ...]  # the names of the workbook's visible worksheets

    @staticmethod
    def open(path: Path, name: str | None) -> Worksheet:
        """The worksheet of that name, or else the first visible one that holds a table."""
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        try:
            if zipfile.is_zipfile(path):
                _check_archive(path)
            with CalamineWorkbook.from_path(path) as book:
                names = book.sheet_names
                if name is not None and name not in names:
                    raise InputError(f"{path} has no worksheet {name!r}. {suggestion(name, names)}")
                shown = [
                    s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible
                ]
                for candidate in shown if name is None else [name]:
                    sheet = book.get_sheet_by_name(candidate, load_merged_cells=False)
                    if sheet.height > 1 and (sheet.width > 1 or len(shown) == 1 or name):
                        break
                else:
                    raise InputError(f"{path} holds no table. Give one with a header and rows.")
        except (CalamineError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"{path} is not a workbook that can be read ({error}). Save it again as .xlsx, "
                "without a password; if it is text, rename it to .csv."
            ) from None
        if name is not None or len(shown) == 1:
            return Worksheet(sheet, (), tuple(shown))
        note = (
            f"Of the worksheets {listing(shown)}, {sheet.name!r} was read. "
            f"Name another as {label_of(path) or path.name}#NAME."
        )
        return Worksheet(sheet, (note,), tuple(shown))

    @property
    def height(self) -> int:
        return int(self.sheet.end[0]) + 1

    def records(self) -> Iterator[Record]:
        for line, row in enumerate(self.sheet.iter_rows(), 1):
            yield Record(line, [_as_shown(cell) for cell in row])


def _as_shown(cell: object) -> str:
    if isinstance(cell, str) and "." in cell and cell.lstrip("+-")[:1].isdigit():
        return f" {cell}"  # Not a true number, so its point may mark thousands.
    return str(cell).upper() if isinstance(cell, bool) else label_text(cell)


def _check_archive(path: Path) -> None:
    """The library holds every cell between a worksheet's corners, even the empty ones."""
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_size(str(path), size)
        limits.check_memory(str(path), 3 * size)
        for part in (name for name in archive.namelist() if "worksheets/sheet" in name):
            letters, height = {b"A"}, 1
            with archive.open(part) as file:
                while block := file.read(1 << 22):
                    letters.update(_COLUMN.findall(block))
                    height = max([height, *map(int, _ROW.findall(block))])
            last = max(letters, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            limits.check_memory(str(path), _BYTES_PER_CELL * height * width)
