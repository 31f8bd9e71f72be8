"""Standard output as every command uses it: UTF-8, with one message if it cannot be written."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast

from omicsieve.errors import InputError


@contextmanager
def checked_stdout() -> Iterator[None]:
    if sys.stdout is None:
        raise InputError("Cannot write to stdout, which is closed. Send it to a file instead.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    checked = _Checked(sys.stdout)
    with redirect_stdout(cast(TextIO, checked)):
        try:
            yield
        finally:
            checked.flush()


class _Checked:
    """Tells a failure of this stream from the other causes of an OSError."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._explained():
            return self._stream.write(text)

    def flush(self) -> None:
        if not self._stream.closed:
            with self._explained():
                self._stream.flush()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Otherwise Python would try to write the rest at exit, and report that too.
            with suppress(OSError):
                self._stream.close()
            if isinstance(error, BrokenPipeError):
                sys.exit(1)  # The reader, such as `head`, has all that it wants.
            raise InputError(
                f"Cannot write to stdout: {error.strerror}. The output is incomplete. "
                "Make room, or send it elsewhere."
            ) from None
