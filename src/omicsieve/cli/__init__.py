"""The command line. Nothing here imports a numerical library until a command runs."""

import atexit
import gc
import logging
import pkgutil
import signal
import sys
from importlib import import_module

from omicsieve.cli import commands
from omicsieve.cli.options import app
from omicsieve.cli.stdout import checked_stdout
from omicsieve.errors import WORDING, InputError, as_flag
from omicsieve.runtime.progress import LOGGER

for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")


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
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory. Try --jobs 1, fewer features, or a larger machine.")
    finally:
        signal.signal(signal.SIGTERM, terminated)
        LOGGER.removeHandler(handler)


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
