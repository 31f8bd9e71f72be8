"""The command line. Nothing here imports a numerical library until a command runs."""

import atexit
import gc
import json
import logging
import os
import signal
import sys
from pathlib import Path

from omicsieve.cli.commands import command_line
from omicsieve.cli.stdout import checked_stdout
from omicsieve.errors import WORDING, InputError
from omicsieve.options.commands import as_flag
from omicsieve.runtime.progress import FAILURE_FILE, LOGGER


def program() -> None:
    """The whole process, without the fixed costs that a short command would feel."""
    # Studies hold BLAS to one thread, and the threads that it would start spin while they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Nearly all objects are libraries' and live to the end, so searching them for garbage, during
    # the imports and again at exit, would find little.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    main()


def main(arguments: list[str] | None = None) -> None:
    wanted = next(iter(sys.argv[1:] if arguments is None else arguments), None)
    handler = logging.StreamHandler(sys.stderr)
    LOGGER.addHandler(handler)
    LOGGER.setLevel(logging.INFO)
    terminated = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with WORDING.set(as_flag), checked_stdout():
            command_line(wanted)(arguments, prog_name="omicsieve")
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
