"""A text file of any size, compressed or not, as lines."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from omicsieve.errors import InputError
from omicsieve.readers import limits
from omicsieve.runtime.decoding import decodings
from omicsieve.runtime.inputs import reading_input

COMPRESSED_SUFFIXES = (".gz", ".bgz", ".bz2", ".xz")

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_BLOCK = 1 << 20
# A compressed file up to this size is inflated once, not for every pass.
_KEPT_BYTES = 64 << 20


@contextmanager
def explained_read_errors(path: Path) -> Iterator[None]:
    reading_input(path)
    try:
        yield
    except UnicodeError:
        raise InputError(f"{path} mixes text encodings. Save it again as UTF-8.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}.") from None
        raise InputError(
            f"{path} is damaged or cut short ({error}). Copy or download it again."
        ) from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's content, inflated if it is compressed."""
    with path.open("rb") as file:
        start = file.peek(8)
        opener = next((o for magic, o in _OPENERS.items() if start.startswith(magic)), None)
        yield file if opener is None else opener(file)


class TextFile:
    """Opening one takes a quick pass over the bytes, which enforces the limits on size."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.most_lines = 1
        self._kept: bytes | None = None
        with explained_read_errors(path), self._bytes() as file:
            match = decodings(self._survey(file)).best()
        if match is None or "\0" in str(match):
            raise InputError(
                f"{path} is neither text nor a format that omicsieve reads. Unpack it if it is an "
                "archive; otherwise save the table as CSV in UTF-8, or as .xlsx."
            )
        self._encoding = match.encoding

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        if self._kept is not None:
            yield io.BytesIO(self._kept)
            return
        with open_bytes(self.path) as file:
            yield file

    def _survey(self, file: IO[bytes]) -> bytes:
        """Count the lines, and return the first block that is more than ASCII."""
        name, is_pipe = str(self.path), not self.path.is_file()
        keep = is_pipe or not isinstance(file, io.BufferedReader)
        limits.check_size(name, self.path.stat().st_size)
        kept, evidence, size, unbroken, ended = [], b"", 0, 0, False
        while block := file.read(_BLOCK):
            if not size or (evidence.isascii() and not block.isascii()):
                evidence = block = _with_whole_characters(block, file)
            size, ended = size + len(block), block.endswith(b"\n")
            breaks = _line_breaks(block)
            self.most_lines += breaks
            unbroken = 0 if breaks else unbroken + len(block)
            if unbroken > limits.MAX_LINE or self.most_lines > limits.MAX_LINES:
                raise InputError(
                    f"{name} is over the limit of {limits.MAX_LINES:,} lines, or of "
                    f"{limits.MAX_LINE >> 20} MiB in one line. Give a part of the table."
                )
            limits.check_size(name, size)
            if size // _BLOCK % 64 == 0:
                limits.check_memory(name, 2 * size if is_pipe else size // 2)
            keep = is_pipe or (keep and size <= _KEPT_BYTES)
            kept += [block] if keep else []
        self.most_lines -= ended
        self._kept = b"".join(kept) if keep else None
        return evidence

    def lines(self) -> Iterator[str]:
        """Each ends in a plain newline, except perhaps the last."""
        with explained_read_errors(self.path), self._bytes() as file:
            text = io.TextIOWrapper(file, self._encoding)
            yield text.readline().lstrip("\ufeff")
            yield from text


def _with_whole_characters(block: bytes, file: IO[bytes]) -> bytes:
    longer = bytearray(block)
    while longer[-1] >= 0x80 and len(longer) < 2 * _BLOCK and (pair := file.read(2)):
        longer += pair
    return bytes(longer)


def _line_breaks(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    breaks = codes == ord("\n")
    if b"\r" in block:
        breaks |= (codes == ord("\r")) & ~np.append(breaks[1:], False)
    return int(np.count_nonzero(breaks))
