"""Reads a text file of any size, compressed or not, as lines."""

import io
import lzma
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from xopen import xopen

from omicsieve.errors import InputError
from omicsieve.readers import limits
from omicsieve.runtime.decoding import decodings
from omicsieve.runtime.inputs import reading_input

try:  # xopen inflates with ISA-L, on the processors that it is built for.
    from isal.isal_zlib import error as GzipError
except ImportError:
    from zlib import error as GzipError  # type: ignore[assignment]

COMPRESSED_SUFFIXES = (".gz", ".bgz", ".bz2", ".xz", ".zst")

_BLOCK = 1 << 20
_HEAD = 64 << 20  # The encoding is detected from this many bytes.


@contextmanager
def explained_read_errors(path: Path) -> Iterator[None]:
    reading_input(path)
    try:
        yield
    except UnicodeError:
        raise InputError(f"{path} mixes text encodings. Save it again as UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError, zstd.ZstdError, GzipError) as error:  # type: ignore[misc]
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}.") from None
        raise InputError(
            f"{path} is damaged or cut short ({error}). Copy or download it again."
        ) from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's decompressed content."""
    # Given no name, xopen goes by the content: browsers unpack a .gz and keep its name.
    with (
        explained_read_errors(path),
        path.open("rb", buffering=0) as raw,
        xopen(open(raw.fileno(), "rb", closefd=False), "rb", threads=0) as file,
    ):
        yield file


class TextFile:
    """Opening one counts its lines, which enforces the limits on size."""

    def __init__(self, path: Path) -> None:
        self.path, self.line_count = path, 1
        with open_bytes(path) as file:
            limits.check_size(str(path), size_on_disk := path.stat().st_size)
            head, is_whole = self._count_lines(file)
        match = decodings(head if is_whole else head[: head.rfind(b"\n")]).best()
        if match is None or "\0" in str(match):
            raise InputError(
                f"{path} is neither text nor a format that omicsieve reads. Unpack it if it is an "
                "archive; otherwise save the table as CSV in UTF-8, or as .xlsx."
            )
        self._encoding = match.encoding
        # A pipe can be read only once, and a small file is worth decompressing only once.
        self._content = head if is_whole and len(head) != size_on_disk else None

    def _count_lines(self, file: IO[bytes]) -> tuple[bytes, bool]:
        """Returns the file's head, or all of a pipe, and whether that is the whole content."""
        name, is_pipe = str(self.path), not self.path.is_file()
        head, size, unbroken, ends_in_newline = io.BytesIO(), 0, 0, False
        while block := file.read(_BLOCK):
            size, ends_in_newline = size + len(block), block.endswith(b"\n")
            self.line_count += (breaks := _line_breaks(block))
            unbroken = 0 if breaks else unbroken + len(block)
            if unbroken > limits.MAX_LINE or self.line_count > limits.MAX_LINES:
                raise InputError(
                    f"{name} is over the limit of {limits.MAX_LINES:,} lines, or of "
                    f"{limits.MAX_LINE >> 20} MiB in one line. Give a part of the table."
                )
            limits.check_size(name, size)
            if size % _HEAD == 0:
                limits.check_memory(name, 2 * size if is_pipe else size // 2)
            if is_pipe or size <= _HEAD:
                head.write(block)
        self.line_count -= ends_in_newline
        return head.getvalue(), head.tell() == size

    def lines(self) -> Iterator[str]:
        """Each ends in a plain newline, except perhaps the last."""
        content = open_bytes(self.path) if self._content is None else io.BytesIO(self._content)
        with explained_read_errors(self.path), content as file:
            text = io.TextIOWrapper(file, self._encoding)
            yield text.readline().lstrip("\ufeff")
            yield from text


def _line_breaks(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    breaks = codes == ord("\n")
    if b"\r" in block:
        breaks |= (codes == ord("\r")) & ~np.append(breaks[1:], False)
    return int(np.count_nonzero(breaks))
