"""Plain data that can be written to, and read from, a versioned file."""

import json
import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from pydantic import TypeAdapter, ValidationError

from omicsieve.errors import InputError
from omicsieve.runtime.decoding import decodings

MAX_NESTING = 32

_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY}[ \t]*+){{{MAX_NESTING}}}")


class Stored:
    """Base of the fitted parts of a model: frozen dataclasses, tagged with a `kind` in JSON."""

    kind: ClassVar[str]
    _kinds: ClassVar[dict[str, type[Stored]]] = {}

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls.kind = kind
            Stored._kinds[kind] = cls

    def dump(self) -> dict[str, Any]:
        return {"kind": self.kind, **adapter(type(self)).dump_python(self, mode="json")}

    @staticmethod
    def is_known(data: object) -> bool:
        """Whether the class that `data` names has been imported."""
        return isinstance(data, dict) and str(data.get("kind")) in Stored._kinds

    @classmethod
    def load(cls, data: object) -> Any:
        if isinstance(data, cls):
            return data
        if not isinstance(data, dict):
            raise ValueError("expected an object with a 'kind'")
        found = Stored._kinds.get(str(data.get("kind")))
        if found is None or not issubclass(found, cls):
            raise ValueError(f"unknown kind {data.get('kind')!r}")
        return adapter(found).validate_python(data)


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def readable_json(data: Any, indent: str = "") -> str:
    """JSON with a line per key, and each list of plain values on one line."""
    inner = indent + "  "
    if isinstance(data, dict) and data:
        lines = [f"{inner}{json.dumps(key)}: {readable_json(data[key], inner)}" for key in data]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(data, list) and data and isinstance(data[0], dict):
        lines = [inner + readable_json(item, inner) for item in data]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return json.dumps(data, ensure_ascii=False, allow_nan=False)


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):  # tomllib's time and memory grow with the square of a key's depth.
        raise RecursionError
    return tomllib.loads(text)


def read_versioned[Loaded](
    path: str | Path,
    what: str,
    *,
    version: int,
    max_bytes: int,
    parse: Callable[[str], Any],
    build: Callable[[dict[str, Any]], Loaded],
) -> Loaded:
    """Read a model, protocol or result file. Every fault in it becomes one InputError."""
    path = Path(path)
    broken = f"{path} is not a valid {what} file"
    remedy = "Correct it, or restore it from a copy."
    try:
        with path.open("rb") as file:
            if path.stat().st_size > max_bytes:
                raise InputError(f"{broken}: it is over the limit of {max_bytes >> 20:,} MiB.")
            text = decodings(file.read(max_bytes)).best()
        if text is None:
            raise ValueError("it is not text")
        data = parse(str(text))
        if not isinstance(data, dict):
            raise ValueError("it does not hold named entries")
        _check_nesting(data, MAX_NESTING)
        found = data.get("format_version")
        if isinstance(found, int) and found > version:
            raise InputError(
                f"{path} has {what} format version {found}, and this omicsieve reads up to "
                f"version {version}. Upgrade omicsieve."
            )
        return build(data)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the {what} file {path}: {error.strerror}.") from None
    except RecursionError:
        raise InputError(f"{broken}: it nests deeper than {MAX_NESTING} levels.") from None
    except ValidationError as error:
        raise InputError(f"{broken}: {first_problem(error)}. {remedy}") from None
    except ValueError as error:
        raise InputError(f"{broken}: {error}. {remedy}") from None


def _check_nesting(data: Any, allowed: int) -> None:
    if allowed == 0:
        raise RecursionError
    for item in data.values() if isinstance(data, dict) else data:
        if isinstance(item, dict | list):
            _check_nesting(item, allowed - 1)


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "extra_forbidden":
        message = "there is no such setting"
    return f"at {place!r}, {message}" if place else message
