"""Parses lineages such as k__Bacteria|p__Firmicutes, and gives them short names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

SPECIES, STRAIN = 6, 7  # places in TAXON_RANKS

_LETTERS = {"d": 0, "k": 0, "sk": 0, "p": 1, "c": 2, "o": 3, "f": 4, "g": 5, "s": 6, "t": 7}
_PREFIX = r"(?:(sk|[dkpcofgst])|D_([0-7]))__"
_PART = re.compile(rf"{_PREFIX}(.*)", re.DOTALL)
# R turns the separators into full stops.
_SEPARATOR = re.compile(r"\s*[;|]\s*|\.+(?=(?:[dkpcofgst]|D_\d)?__)")
_START = re.compile(rf"{_PREFIX}|(Root;\s*)?(Bacteria|Archaea|Eukaryota|Fungi)(\(\d+\))?;")
_CONFIDENCE = re.compile(r"\(\d+\)$")  # mothur's
_NO_NAME = re.compile(
    r"(?i)_*$|(other|na|unclassified|unknown|unidentified)$|uncultured|.*metagenome$"
)


class Taxon(NamedTuple):
    rank: int
    written: str
    name: str  # empty if the classifier gave none


type Lineage = tuple[Taxon, ...]


def is_lineage(text: str) -> bool:
    return _START.match(text) is not None


def parse_lineage(text: str) -> Lineage:
    """Empty for other text. A part without a prefix is one rank below the part before it."""
    if not is_lineage(text):
        return ()
    taxa: list[Taxon] = []
    for part in _SEPARATOR.split(text):
        if part in ("", "Root"):
            continue
        rank, name = taxa[-1].rank + 1 if taxa else 0, (part := _CONFIDENCE.sub("", part))
        if found := _PART.match(part):
            rank, name = _LETTERS[found[1]] if found[1] else int(found[2]), found[3]
        name = "" if _NO_NAME.match(name) else name.replace("_", " ").strip()
        taxa.append(Taxon(min(rank, STRAIN), part, name))
    return tuple(taxa)


def short_name(lineage: Sequence[Taxon]) -> str | None:
    """Such as "Akkermansia muciniphila", or "Lachnospiraceae (unclassified)" for a genus."""
    if not (named := [taxon for taxon in lineage if taxon.name]):
        return None
    last = named[-1]
    # Greengenes writes a species without its genus, and a strain's code says little alone.
    partial = last.rank == STRAIN or (last.rank == SPECIES and last.name[0].islower())
    name = f"{short_name(named[:-1])} {last.name}" if partial and named[:-1] else last.name
    return name if last is lineage[-1] else f"{name} (unclassified)"
