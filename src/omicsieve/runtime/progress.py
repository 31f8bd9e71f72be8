"""Notes and progress bars. Both go to stderr, so that stdout holds results alone."""

import json
import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

LOGGER = logging.getLogger("omicsieve")
LOGGER.addHandler(logging.NullHandler())

# Names a file that gets, in place of the bars, a JSON line [label, done, total] for each step.
PROGRESS_FILE = "OMICSIEVE_PROGRESS_FILE"
# Names a file that gets a fault in the input as JSON: its `message`, and the option it is `about`.
FAILURE_FILE = "OMICSIEVE_FAILURE_FILE"

_QUIET_SECONDS = 0.5
_LOG_INTERVAL_SECONDS = 2.0


def note(message: str) -> None:
    LOGGER.info(message)


@contextmanager
def progress(label: str, total: int, earlier: int = 0) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each unit of work. `earlier` of them are done already.

    A terminal or notebook gets a bar; a log gets a "label: done/total" note now and then.
    """
    if path := os.environ.get(PROGRESS_FILE):
        with open(path, "a", buffering=1, encoding="utf-8") as file:
            done = count(earlier)

            def record() -> None:
                file.write(json.dumps([label, next(done), total]) + "\n")

            record()
            yield record
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(file=None if "ipykernel" in sys.modules else sys.stderr)
    live = console.is_terminal or console.is_jupyter
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task(label, total=total, completed=earlier)
    due = time.monotonic() + _QUIET_SECONDS

    def advance() -> None:
        nonlocal due
        bar.advance(task)
        if time.monotonic() < due:
            return
        if live:
            bar.start()
            bar.refresh()
        else:
            note(f"{label}: {bar.tasks[0].completed:.0f}/{total}")
        due = time.monotonic() + (0.1 if live else _LOG_INTERVAL_SECONDS)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
