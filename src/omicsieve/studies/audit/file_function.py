"""A user's function, named on the command line."""

import inspect
import sys
from annotationlib import Format
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from omicsieve.errors import InputError, option, suggestion
from omicsieve.studies.audit.analyses import users_code


@dataclass(frozen=True)
class FileFunction:
    """`FILE.py:FUNCTION`. It carries its source, so a worker elsewhere can run it, and an edit
    to the file never resumes an older run."""

    path: Path
    name: str
    source: bytes

    @staticmethod
    def load(reference: str) -> FileFunction:
        file, _, name = reference.rpartition(":")
        if not file.endswith(".py"):
            raise InputError(
                f"{option('analysis')} {reference!r} is not of the form FILE.py:FUNCTION.",
                about="analysis",
            )
        try:
            loaded = FileFunction(Path(file).resolve(), name, Path(file).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from None
        names = [
            key
            for key, value in vars(_module(loaded)).items()
            if callable(value) or hasattr(value, "fit")
        ]
        if name not in names:
            raise InputError(f"{file} defines no function {name!r}. {suggestion(name, names)}")
        return loaded

    @property
    def target(self) -> Any:
        return getattr(_module(self), self.name)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.target, annotation_format=Format.FORWARDREF)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.target(*arguments, **keywords)


@cache
def _module(function: FileFunction) -> ModuleType:
    module = ModuleType(f"audited_{function.path.stem}")
    module.__file__, sys.modules[module.__name__] = str(function.path), module
    sys.path.append(str(function.path.parent))
    with users_code(str(function.path)):
        exec(compile(function.source, function.path, "exec"), vars(module))
    return module
