"""What the readers of HDF5 files share."""

import sys

from omicsieve.errors import InputError


def lacking_library(name: str, libraries: str, extra: str, otherwise: str) -> InputError:
    command = f'pip install "omicsieve[{extra}]"'
    if sys.version_info < (3, 15):
        return InputError(f"Reading {name} needs {libraries}: {command}.")
    return InputError(
        f"Reading {name} needs {libraries}, and h5py has no build for Python 3.15 yet. Under "
        f"Python 3.14, run {command}. Or {otherwise}."
    )
