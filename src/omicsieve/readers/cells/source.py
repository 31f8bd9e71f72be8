"""An input path, and the rows of its text file or worksheet."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath

from omicsieve.errors import InputError, suggestion
from omicsieve.readers.bytes.original_names import label_of
from omicsieve.readers.bytes.text import COMPRESSED_SUFFIXES, TextFile, explained_read_errors
from omicsieve.readers.cells import delimited
from omicsieve.readers.cells.delimited import Chunk, Record
from omicsieve.readers.cells.header import Header, find_header
from omicsieve.readers.cells.workbook import WORKBOOK_SUFFIXES, Worksheet

_HEAD_ROWS, _HEAD_BYTES = 100, 1 << 17
_WORKSHEET = re.compile(rf"(?is)(.*?(?:{'|'.join(map(re.escape, WORKBOOK_SUFFIXES))}))#(.*)")


class Source:
    """Nothing is read until it is asked for. `book.xlsx#Name` is one worksheet."""

    def __init__(self, given: str | Path) -> None:
        self.name, self.worksheet_name = str(given), None
        self.path = Path(given).expanduser()
        with explained_read_errors(self.path):
            if not self.path.exists() and (parts := _WORKSHEET.fullmatch(str(self.path))):
                self.path, self.worksheet_name = Path(parts[1]), parts[2]
            if not self.path.exists():
                beside = [path.name for path in islice(self.path.parent.glob("*"), 1000)]
                advice = suggestion(self.path.name, beside) if beside else ""
                advice = advice if advice.startswith("Did") else "Check the path."
                raise InputError(f"There is no file {str(self.path)!r}. {advice}")
        label = label_of(self.path)
        self.file_name = label or self.path.name
        if label:
            self.name = f"{label}#{self.worksheet_name}" if self.worksheet_name else label

    @property
    def title(self) -> str:
        """For notes, which go into reports: without the folders of the user's machine."""
        return Path(self.name).name or self.name

    @property
    def _plain_name(self) -> PurePath:
        name = PurePath(self.file_name)
        return PurePath(name.stem) if name.suffix.lower() in COMPRESSED_SUFFIXES else name

    @property
    def suffix(self) -> str:
        """In lower case, without that of compression: ".csv" for "a.CSV.gz"."""
        return self._plain_name.suffix.lower()

    @property
    def stem(self) -> str:
        return self.worksheet_name or self._plain_name.stem

    @cached_property
    def files(self) -> list[Source]:
        """A folder's files by name, without hidden ones. A file has none."""
        with explained_read_errors(self.path):
            paths = list(self.path.iterdir()) if self.path.is_dir() else []
        files = (Source(path) for path in paths if path.is_file() and path.name[0] not in ".~")
        return sorted(files, key=lambda file: file.file_name)

    @cached_property
    def folders(self) -> list[Source]:
        with explained_read_errors(self.path):
            return [Source(path) for path in sorted(self.path.glob("[!.]*/"))]

    @cached_property
    def worksheet(self) -> Worksheet | None:
        is_workbook = self.path.suffix.lower() in WORKBOOK_SUFFIXES
        return Worksheet.open(self.path, self.worksheet_name) if is_workbook else None

    @cached_property
    def _text(self) -> TextFile:
        return TextFile(self.path)

    @property
    def max_rows(self) -> int:
        return self._text.line_count if self.worksheet is None else self.worksheet.height

    def lines(self) -> Iterator[str]:
        if self.worksheet is None:
            return self._text.lines()
        return ("\t".join(record.cells) + "\n" for record in self.worksheet.records())

    @cached_property
    def delimiter(self) -> str | None:
        """None for a worksheet. A format that knows better may assign it before reading."""
        if self.worksheet is not None:
            return None
        return delimited.find_delimiter(_leading(filter(str.strip, self.lines()), len))

    def records(self) -> Iterator[Record]:
        """The rows that hold anything, one by one, with the spaces round each cell removed."""
        if self.worksheet is not None:
            rows = self.worksheet.records()
        else:
            rows = delimited.records(self.lines(), str(self.delimiter), self.name)
        stripped = (Record(line, list(map(str.strip, row))) for line, row in rows)
        return (record for record in stripped if any(record.cells))

    @cached_property
    def head(self) -> list[Record]:
        """The first records: enough to recognise a format and find a header. None of a folder."""
        if self.path.is_dir():
            return []
        head = _leading(self.records(), lambda record: 8 * len(record.cells))
        if not head:
            raise InputError(f"{self.name} is empty. Give a table with a header and rows.")
        return head

    @cached_property
    def header(self) -> Header:
        return find_header(self.head)

    def chunks(self, after_line: int) -> Iterator[Chunk]:
        if self.worksheet is not None:
            rows = (record for record in self.worksheet.records() if record.line > after_line)
            return delimited.in_chunks(rows)
        lines = islice(self.lines(), after_line, None)
        return delimited.chunks(lines, str(self.delimiter), self.name, after_line)


def _leading[Row](rows: Iterator[Row], size_of: Callable[[Row], int]) -> list[Row]:
    """The first rows: fewer if they are long, but at least three."""
    taken, size, beyond = [], 0, 0
    for row in islice(rows, _HEAD_ROWS):
        taken.append(row)
        size += size_of(row)
        beyond += size > _HEAD_BYTES
        if beyond == 3:
            break
    return taken
