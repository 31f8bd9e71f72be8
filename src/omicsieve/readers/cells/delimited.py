"""Lines of delimited text as cells, a chunk at a time, whatever the table's shape."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Ints

_CHUNK = 1 << 22
_LONGEST_CELL = 16 << 20
_QUOTED = re.compile(r'(?<![^\n\t,;| ])"[^"]*(?:""[^"]*)*"')


class Record(NamedTuple):
    line: int  # on which it ends, from 1
    cells: list[str]


class Chunk(NamedTuple):
    """Some rows' cells, end to end in one Arrow array."""

    cells: Any
    widths: Ints
    lines: Ints

    @staticmethod
    def of(records: Sequence[Record]) -> Chunk:
        cells = pa.array(list(chain.from_iterable(cells for _, cells in records)), pa.string())
        widths = np.array([len(cells) for _, cells in records])
        return Chunk(cells, widths, np.array([line for line, _ in records]))


def in_chunks(records: Iterable[Record]) -> Iterator[Chunk]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        if (size := size + len(record.cells)) >= _CHUNK // 32:
            yield Chunk.of(batch)
            batch, size = [], 0
    if batch:
        yield Chunk.of(batch)


def find_delimiter(lines: Sequence[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    text = "".join(lines)
    bare = (_QUOTED.sub("x", text) if '"' in text else text).split("\n")
    bare = [line for line in bare if line.strip()]
    bare = [line for line in bare if line[0] not in "#!"] or bare
    agreeing = {}
    for delimiter in "\t;,|":
        counts = [count for line in bare if (count := line.count(delimiter))]
        if 2 * len(counts) > len(bare) or (counts and delimiter in bare[-1]):
            if delimiter == "\t" and 2 * len(counts) > len(bare):
                return delimiter
            usual = Counter(reversed(counts)).most_common(1)[0][0]
            agreeing[delimiter] = counts.count(usual) + (counts[0] == usual - 1)
    if agreeing:
        return max(agreeing, key=agreeing.__getitem__)
    return " " if bare and all(" " in line.strip() for line in bare[-3:]) else "\t"


def records(lines: Iterable[str], delimiter: str, name: str, before: int = 0) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    # Only a quote that never closes makes the reader take in this last line.
    reader = csv.reader(chain(lines, ["\0"]), delimiter=delimiter, skipinitialspace=True)
    line = before
    try:
        for cells in reader:
            if cells == ["\0"] and before + reader.line_num == line + 1:
                return
            if cells and cells[-1].endswith("\0"):
                raise csv.Error
            line = before + reader.line_num
            yield Record(line, cells or [""])
    except csv.Error:
        raise InputError(
            f"In {name}, line {line + 1:,} opens a quotation mark that is never closed. "
            "Close it or remove it."
        ) from None


def chunks(lines: Iterator[str], delimiter: str, name: str, before: int) -> Iterator[Chunk]:
    """`before` lines of the file have been read already."""
    while batch := _next_batch(lines):
        plain = None if delimiter == " " else _without_quotes(batch, delimiter)
        if plain is None:
            rows = []
            for record in records(chain(batch, lines), delimiter, name, before):
                rows.append(record)
                if record.line >= before + len(batch):
                    break
            chunk = Chunk.of(rows)
        else:
            chunk = _split(plain, delimiter, before)
        before = int(chunk.lines[-1])
        yield chunk


def _split(lines: list[str], delimiter: str, before: int) -> Chunk:
    """Cuts lines that have no quotes."""
    rows = pc.split_pattern(pc.ascii_rtrim(pa.array(lines, pa.string()), "\n"), delimiter)
    return Chunk(rows.flatten(), rows.value_lengths().to_numpy(), before + 1 + np.arange(len(rows)))


def _next_batch(lines: Iterator[str]) -> list[str]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        if (size := size + len(line)) >= _CHUNK:
            break
    return batch


def _without_quotes(lines: list[str], delimiter: str) -> list[str] | None:
    """None unless quotes only wrap whole cells that need none, as R writes them."""
    if not any('"' in line for line in lines):
        return lines
    text = "".join(lines).removesuffix("\n")
    parts = f"\n{text}\n".split('"')
    inside, between = "".join(parts[1::2]), parts[::2]
    edges = {part[:1] for part in between} | {part[-1:] for part in between}
    if len(parts) % 2 == 0 or delimiter in inside or "\n" in inside or edges - {delimiter, "\n"}:
        return None
    return "".join(parts).split("\n")[1:-1]
