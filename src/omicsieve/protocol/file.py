"""Protocols as TOML files."""

from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from omicsieve.errors import InputError, suggestion
from omicsieve.protocol.spec import FORMAT_VERSION, Protocol
from omicsieve.readers.bytes.original_names import label_of
from omicsieve.runtime.inputs import reading_input
from omicsieve.runtime.stored import parse_toml, read_versioned

SHIPPED = Path(__file__).with_name("shipped")
MAX_BYTES = 1 << 20


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_protocol(protocol: str | Path | Protocol) -> Protocol:
    """Open a protocol.

    Args:
        protocol: The name of a shipped protocol, or a TOML file.

    Returns:
        The protocol, which `discover`, `plan`, `audit` and `benchmark` take.

    Examples:
        >>> sv.load_protocol("quick").name
        'quick'
    """
    if isinstance(protocol, Protocol):
        return protocol
    if str(protocol).lower() in shipped_names():
        return _shipped(str(protocol).lower())
    if not Path(protocol).exists():
        raise InputError(
            f"{str(protocol)!r} is neither a protocol file nor a shipped protocol. "
            + suggestion(str(protocol), shipped_names())
        )
    reading_input(Path(protocol))
    return _read(Path(protocol))


def _read(path: Path) -> Protocol:
    name = Path(label_of(path) or path).stem
    return read_versioned(
        path,
        "protocol",
        version=FORMAT_VERSION,
        max_bytes=MAX_BYTES,
        parse=parse_toml,
        build=lambda data: protocol_from({"name": name, **data}, path.parent),
    )


def protocol_from(data: dict[str, Any], folder: Path) -> Protocol:
    """A file of splits is looked for in the `folder` of the file that names it. With
    `extends`, a shipped protocol's settings are the defaults, and its candidates come first."""
    if "extends" in data:
        if (name := str(data["extends"]).lower()) not in shipped_names():
            raise ValueError(f"it extends {name!r}. {suggestion(name, shipped_names())}")
        base = _shipped(name).model_dump(exclude_unset=True)
        own = {key: value for key, value in data.items() if key != "extends"}
        search, candidates = own.get("search", {}), own.get("candidates", [])
        if isinstance(search, dict) and isinstance(candidates, list):
            own |= {
                "search": base["search"] | search,
                "candidates": [*base["candidates"], *candidates],
            }
        if candidates:
            # A weighted sum would miss a signal that only a non-linear candidate finds.
            base["permutation_statistic"] = "search"
        data = base | own
    estimator = data.get("estimator")
    if isinstance(estimator, dict) and isinstance(estimator.get("path"), str):
        data = {
            **data,
            "estimator": {**estimator, "path": str(folder.resolve() / estimator["path"])},
        }
    return Protocol.model_validate(data)


@cache
def _shipped(name: str) -> Protocol:
    return _read(SHIPPED / f"{name}.toml")


def protocol_text(protocol: Protocol) -> str:
    data = protocol.model_dump(mode="json", exclude_none=True)
    return tomli_w.dumps(data | {"format_version": FORMAT_VERSION})
