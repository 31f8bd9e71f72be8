"""The command line. Nothing here imports a numerical library until a command runs."""

import atexit
import gc
import json
import logging
import os
import signal
import sys
from pathlib import Path

from omicsieve.cli.commands import app
from omicsieve.cli.page import open_page
from omicsieve.cli.stdout import checked_stdout
from omicsieve.errors import WORDING, InputError
from omicsieve.options.commands import as_flag
from omicsieve.runtime.progress import FAILURE_FILE, LOGGER

app.command("app")(open_page)


def program() -> None:
    """The whole process. Nearly all its objects are libraries' and live to the end, so searching
    them for garbage, during the imports and again at exit, would be a third of a short command."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()


def main(arguments: list[str] | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    LOGGER.addHandler(handler)
    LOGGER.setLevel(logging.INFO)
    terminated = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with WORDING.set(as_flag), checked_stdout():
            app(arguments, prog_name="omicsieve")
    except InputError as error:
        _fail(str(error), error.about)
    except MemoryError:
        _fail("There is not enough memory. Try --jobs 1, fewer features, or a larger machine.")
    finally:
        signal.signal(signal.SIGTERM, terminated)
        LOGGER.removeHandler(handler)


def _fail(message: str, about: str | None = None) -> None:
    if path := os.environ.get(FAILURE_FILE):
        Path(path).write_text(json.dumps({"message": message, "about": about}), "utf-8")
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
