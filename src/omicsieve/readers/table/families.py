"""Where each sample has several columns, finds their families and picks the one to read."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from omicsieve.data.features import objects
from omicsieve.errors import InputError, listing, option
from omicsieve.readers.cells import names
from omicsieve.readers.table import ids, quantities
from omicsieve.runtime.arrays import Ints, Objects

type Columns = Mapping[str, int]  # the place of each name

_NO_SAMPLE = re.compile(r"(grand)?totals?|sum|combined|summari[sz]ed|mean|average|peptides")
# Spectronaut and Proteome Discoverer number their runs, and MZmine says that they are files.
_TAG = re.compile(r"^(\[\d+\] ?|X\.\d+\.\.|F\d+: Sample, |datafile[:.])")
_IDS_TRIED, _PROBES = 500, 5


@dataclass(frozen=True)
class Family:
    """One column for each sample, whose name stands between a shared prefix and suffix."""

    prefix: str
    suffix: str
    columns: Columns  # by sample

    @staticmethod
    def of_columns(places: Ints) -> Family:
        """Columns that are named for their samples alone."""
        return Family("", "", {str(j): j for j in places.tolist()})

    @property
    def label(self) -> str:
        parts = (part.strip(" ._:,|-") for part in (self.prefix, self.suffix))
        return " ".join(filter(None, parts))

    @property
    def places(self) -> Ints:
        return np.array(sorted(self.columns.values()), np.int64)

    @property
    def sample_ids(self) -> Objects:
        stems = sorted(self.columns, key=self.columns.__getitem__)
        short = [_TAG.sub("", stem) for stem in stems]
        return objects(short if len(set(short)) == len(stems) else stems)


def find_families(
    columns: Columns,
    known: Sequence[Objects],
    wanted: str | None,
    properties: Collection[str] = (),
    declared: bool = False,
) -> list[Family]:
    """Among numeric `columns`, by their labels or else by the `known` ids of samples.

    Samples named WT_1 and KO_1 have the same pattern, so it alone proves nothing. A format that
    has `declared` its families needs no further proof. `properties` are named as if of features.
    """
    found = _by_labels(columns, wanted)
    if found and not (declared or _are_plausible(found, columns, known, properties)):
        found = []
    if not known or _overlap(columns, known) or (found and _overlap(found[0].sample_ids, known)):
        return found
    return by_ids(columns, known) or found


def choose(
    families: Sequence[Family], known: Sequence[Objects], wanted: str | None, name: str
) -> Family:
    """The one that the user or the sample sheet names, or else the best quantity."""
    labels = [family.label or "value" for family in families]
    if wanted is not None:
        return families[labels.index(named_quantity(wanted, labels, name))]
    for family in families:
        if _overlap(_full_names(family), known) or not family.label or len(families) == 1:
            return family
    if best := _best(families):
        return best
    raise InputError(
        f"{name} has several columns for each sample: {listing(labels, 20)}. Pick one with "
        f"{option('quantity')}. If each is a sample of its own, give the sample sheet a row for "
        "each, under the column's whole name.",
        about="quantity",
    )


def named_quantity(wanted: str, labels: Sequence[str], name: str) -> str:
    """The label that the option means: in whole, or else in part."""
    partly = [label for label in labels if names.fold(wanted) in names.fold(label)]
    if len(found := names.spelt(wanted, labels) or partly) != 1:
        raise InputError(
            f"{option('quantity', wanted)} names {'several' if found else 'none'} of the "
            f"quantities in {name}. Give one of {listing(found or labels, 20)}.",
            about="quantity",
        )
    return found[0]


def account(chosen: Family, families: Sequence[Family]) -> str:
    """A note on what was read."""
    example = next(iter(_full_names(chosen)))
    note = f"Samples were read from the columns like {example!r}."
    if others := [family.label or "value" for family in families if family is not chosen]:
        note += f" Each also has {listing(others, 10)}; {option('quantity')} picks another."
    return note


def by_ids(columns: Columns, known: Sequence[Objects]) -> list[Family]:
    """The families whose columns hold the ids of a sample sheet."""
    for own in known:
        families = _sharing(columns, dict.fromkeys(filter(None, own)), fewest=2)
        claimed = {j for family in families for j in family.columns.values()}
        free = {name: j for name, j in columns.items() if j not in claimed}
        # Samples that the sheet lacks belong too, so that they are counted as left out.
        for at in np.argsort([-len(family.prefix + family.suffix) for family in families]):
            prefix, suffix = families[at].prefix, families[at].suffix
            more = _between(free, prefix, suffix)
            free = {name: j for name, j in free.items() if j not in more.values()}
            families[at] = Family(prefix, suffix, {**families[at].columns, **more})
        if families and 2 * len(free) < len(columns):
            return families
    return []


def _overlap(found: Iterable[str], known: Sequence[Objects]) -> int:
    return ids.overlap(objects(found), known, True) if known else 0


def _full_names(family: Family) -> list[str]:
    return [family.prefix + stem + family.suffix for stem in family.columns]


def _between(columns: Columns, prefix: str, suffix: str) -> dict[str, int]:
    stems = (
        (name[len(prefix) : len(name) - len(suffix)], j)
        for name, j in columns.items()
        if name.startswith(prefix) and name.endswith(suffix)
    )
    return {stem: j for stem, j in stems if stem and not _NO_SAMPLE.fullmatch(names.fold(stem))}


def _by_labels(columns: Columns, wanted: str | None) -> list[Family]:
    """The family with the best quantity, followed by the others of the same samples."""
    own = {name: quantities.affixes(name, wanted) for name in columns}
    sizes = Counter(pair for pairs in own.values() for pair in pairs)

    def merit(pair: tuple[str, str]) -> tuple[object, ...]:
        label = "".join(pair)
        return sizes[pair] == 1, quantities.rank(label) or (np.inf,), -sizes[pair], len(label)

    asked = [pair for pair in sizes if wanted and names.fold("".join(pair)) == names.fold(wanted)]
    if not (seeds := asked or [pair for pair in sizes if quantities.rank("".join(pair))]):
        return []
    prefix, suffix = min(seeds, key=merit)
    stems = _between(columns, prefix, suffix)
    longer = _with_longer_labels(stems, prefix, suffix, own)
    seed = Family(prefix, suffix, {stem: j for stem, j in stems.items() if stem not in longer})
    others = _sharing(columns, seed.columns, fewest=1)
    taken = set(seed.columns.values())
    return [seed, *(f for f in others if taken.isdisjoint(f.columns.values()))] if taken else []


def _with_longer_labels(
    stems: Columns, prefix: str, suffix: str, labels: Mapping[str, list[tuple[str, str]]]
) -> set[str]:
    """In "S1 Unique Intensity", the sample is not "S1 Unique" if there is also an S1."""
    found = set()
    for stem in stems:
        name = prefix + stem + suffix
        for start, end in labels[name]:
            shorter = name[len(start) : len(name) - len(end)]
            if shorter != stem and shorter in stems:
                found.add(stem)
    return found


def _sharing(columns: Columns, stems: Collection[str], fewest: int) -> list[Family]:
    """The families that hold many of these samples. A few of them show which to try."""
    text = "\n".join(columns)
    tried = islice(stems, 0, None, 1 + len(stems) // _IDS_TRIED)
    patterns = (rf"(?<![^\W_]){re.escape(stem)}(?![^\W_])" for stem in tried if stem in text)
    probes = islice((p for p in map(re.compile, patterns) if p.search(text)), _PROBES)
    pairs = dict.fromkeys(
        (name[: found.start()], name[found.end() :])
        for probe in probes
        for name in columns
        for found in probe.finditer(name)
    )
    families = []
    for prefix, suffix in pairs:
        whole = ((stem, prefix + stem + suffix) for stem in stems)
        families.append(Family(prefix, suffix, {s: columns[n] for s, n in whole if n in columns}))
    most = max((len(family.columns) for family in families), default=0)
    return [family for family in families if len(family.columns) >= max(fewest, most / 2)]


def _are_plausible(
    families: Sequence[Family],
    columns: Columns,
    known: Sequence[Objects],
    properties: Collection[str],
) -> bool:
    claimed = {j for family in families for j in family.columns.values()}
    rest = [name for name, j in columns.items() if j not in claimed and name not in properties]
    listed = sum(bool(_overlap(_full_names(family), known)) for family in families)
    labelled = [quantities.is_known(family.label) for family in families[1:] if family.label]
    if listed > 1 or _overlap(rest, known) or len(claimed) == 1:
        return False
    if any(labelled) or len(rest) >= len(claimed):
        return any(labelled)
    if _overlap(families[0].sample_ids, known):
        return True
    could_be_design = quantities.is_everyday(families[0].label) or all(
        map(str.isdecimal, families[0].columns)
    )
    return not (labelled and could_be_design) and not any(re.search(r"\d", name) for name in rest)


def _best(families: Sequence[Family]) -> Family | None:
    ranks = [quantities.rank(family.label) for family in families]
    best = min(filter(None, ranks), default=None)
    tied = [family for family, rank in zip(families, ranks, strict=True) if rank and rank == best]
    if len(tied) > 1:  # "Intensity" is plainer than "Unique Intensity".
        tied = [family for family in tied if quantities.is_known(family.label)]
        tied = [f for f in tied if len(f.label) == min(len(other.label) for other in tied)]
    return tied[0] if len(tied) == 1 else None
