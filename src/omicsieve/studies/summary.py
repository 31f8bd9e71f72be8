"""What every result.json holds."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from omicsieve import __version__

FORMAT_VERSION = 1


class Summary(BaseModel):
    """Each study's subclass names its `kind` and adds its figures. NaN is stored as null."""

    model_config = ConfigDict(extra="allow")

    format_version: Literal[1] = 1
    kind: str
    omicsieve_version: str = __version__
    verdict: str
    # What would change a reader's mind, as the clauses with which the verdict starts out.
    caveats: list[str] = []
    seed: int | None = None
    # What was read and dropped, from `studies.inspect.account`.
    account: list[str] = []


def doubt_caveats(doubt: str | None) -> list[str]:
    """Of a later study of a model, whose verdict `ModelFile.with_doubt` leads with the same."""
    return ["discovery found no reliable signal"] * (doubt is not None)


def headline(claim: str, caveats: Sequence[str], evidence: str = "") -> str:
    """The start of a verdict. Its first sentence may be all that is read, so the caveats stand
    there, and then the evidence waits for the second."""
    if not caveats:
        return f"{claim}: {evidence}." if evidence else f"{claim}."
    *others, last = caveats
    first = f"{claim}, but {'; '.join(others)}{'; and ' * bool(others)}{last}."
    return f"{first} {evidence[0].upper()}{evidence[1:]}." if evidence else first
