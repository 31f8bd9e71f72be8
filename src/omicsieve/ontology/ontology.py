"""One aspect of a release, under one choice of evidence codes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Unpack

import numpy as np
from pydantic import BaseModel
from scipy.sparse import csr_array

from omicsieve.errors import InputError, option, suggestion
from omicsieve.ontology.cache import cached_release, downloaded_release
from omicsieve.ontology.files import ASPECTS, Release
from omicsieve.options.keywords import with_keywords
from omicsieve.options.shared import GoSelection, Names
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import kernel

# What an is_a and a part_of edge pass on (Wang et al. 2007).
_EDGE_WEIGHTS = np.array([0.8, 0.6])
_ASPECT_NAMES = {
    name: aspect
    for aspect in ASPECTS
    for name in (aspect, aspect.partition("_")[2], aspect[0] + aspect.partition("_")[2][0])
}
_EXPERIMENTAL = ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP")
_OTHER_EVIDENCE = (
    "IBA", "IBD", "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "TAS", "NAS", "IC", "ND",
    "IEA",
)  # fmt: skip


class Source(BaseModel):
    """What a result records about the ontology."""

    ontology_release: str
    annotation_release: str
    aspect: str
    evidence: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Ontology:
    release: Release
    source: Source
    gene_terms: csr_array  # genes by terms: the direct annotations

    def __repr__(self) -> str:
        return f"<Ontology: {self.account()[0]}>"

    @property
    def aspect(self) -> str:
        return self.source.aspect.replace("_", " ")

    def account(self) -> list[str]:
        source = self.source
        dropped = sorted(set(self.release.evidence_codes) - set(source.evidence))
        if len(dropped) < len(source.evidence):
            evidence = f"all evidence codes{' but ' if dropped else ''}{', '.join(dropped)}"
        else:
            evidence = f"evidence codes {', '.join(source.evidence)}"
        return [
            f"Gene Ontology release {source.ontology_release}, annotations of "
            f"{source.annotation_release}: {self.aspect}, {evidence}.",
            *self.release.notes,
        ]

    def terms_of(self, genes: Ints) -> Ints:
        """The distinct terms that the genes are directly annotated with."""
        return np.unique(self.gene_terms[genes].indices)

    def ancestry(self, terms: Ints) -> csr_array:
        """A row per term, with Wang's S-value for itself and for each of its ancestors."""
        parts = _ancestry(terms.astype(np.int64), *self._parents)
        return csr_array(parts, shape=(len(terms), len(self.release.terms)))

    @cached_property
    def _parents(self) -> tuple[Ints, Ints, Floats]:
        children, parents, is_part = self.release.edges.T
        starts = children.searchsorted(np.arange(len(self.release.terms) + 1))
        return starts, parents.astype(np.int64), _EDGE_WEIGHTS[is_part]


@with_keywords
def load_ontology(
    ontology: str | Path | Ontology | None = None,
    go_annotations: str | Path | None = None,
    **options: Unpack[GoSelection],
) -> Ontology | None:
    """Load the Gene Ontology, from an OBO and a GAF file or for the species `go`.

    Args:
        ontology: The terms, as go-basic.obo, or an ontology to restrict further.
        go_annotations: The genes' terms, as a GAF file.

    Returns:
        What `discover` and `compare` take as `ontology`, or None if nothing is named.

    Examples:
        >>> terms = sv.load_ontology("go-basic.obo", "goa_human.gaf", go_drop_evidence="IEA")
        >>> terms.aspect
        'molecular function'
    """
    go, go_aspect = options["go"], options["go_aspect"]
    if not (any(options.values()) or go_annotations) and not isinstance(ontology, str | Path):
        return ontology
    aspect = (go_aspect or ASPECTS[0]).strip().lower().replace("-", "_").replace(" ", "_")
    if aspect not in _ASPECT_NAMES:
        raise InputError(
            f"{option('go_aspect')} is {go_aspect!r}. Give function, process or component.",
            about="go_aspect",
        )
    if go and not (ontology or go_annotations):
        release = downloaded_release(go, options["go_refresh"])
    elif isinstance(ontology, Ontology) and not (go or go_annotations):
        release = ontology.release
    elif isinstance(ontology, str | Path) and go_annotations and not go:
        release = cached_release(Path(ontology).expanduser(), Path(go_annotations).expanduser())
    else:
        lacking = "go_annotations" if ontology else "ontology" if go_annotations else "go"
        raise InputError(
            f"Give either a species as {option('go')}, or both {option('ontology')} and "
            f"{option('go_annotations')}.",
            about="go" if go else lacking,
        )
    present = release.evidence_codes
    kept = set(_codes(options["go_evidence"], present) or present)
    kept -= set(_codes(options["go_drop_evidence"], present))
    kept.discard("ND")  # "No data" records that nothing is known about the gene.
    return _restricted(release, _ASPECT_NAMES[aspect], sorted(kept.intersection(present)))


def _codes(given: Names | None, present: list[str]) -> list[str]:
    words = given.replace(",", " ").split() if isinstance(given, str) else given or ()
    known, codes = [*_EXPERIMENTAL, *_OTHER_EVIDENCE, *present], list[str]()
    for word in words:
        if word.lower() != "experimental" and word.upper() not in known:
            advice = suggestion(word, ["experimental", *known])
            raise InputError(f"There is no evidence code {word!r}. {advice}")
        codes += _EXPERIMENTAL if word.lower() == "experimental" else [word.upper()]
    return codes


def _restricted(release: Release, aspect: str, evidence: list[str]) -> Ontology:
    genes, terms, codes = release.annotations.T
    wanted = np.isin(release.evidence_codes, evidence)[codes]
    wanted &= release.aspects[terms] == ASPECTS.index(aspect)
    wanted &= ~np.isin(release.names, ASPECTS)[terms]  # Nor does a root term say anything.
    if not wanted.any():
        raise InputError(
            f"No annotation to a {aspect.replace('_', ' ')} is left. Check {option('go_aspect')} "
            "and the evidence codes.",
            about="go_aspect",
        )
    shape = len(release.genes), len(release.terms)
    gene_terms = csr_array((np.ones(wanted.sum(), np.bool_), (genes[wanted], terms[wanted])), shape)
    ontology_release, annotation_release = release.versions
    source = Source(
        ontology_release=ontology_release,
        annotation_release=annotation_release,
        aspect=aspect,
        evidence=evidence,
    )
    return Ontology(release, source, gene_terms)


@kernel
def _ancestry(
    terms: Ints, starts: Ints, parents: Ints, weights: Floats
) -> tuple[Floats, Ints, Ints]:
    """Walks up from each term, and revisits an ancestor when a stronger path reaches it."""
    strength, ends = np.zeros(len(starts)), np.zeros(len(terms) + 1, np.int64)
    ancestors, values, waiting = [0][:0], [0.0][:0], [0][:0]
    for row, term in enumerate(terms):
        strength[term] = 1.0
        ancestors.append(term)
        waiting.append(term)
        while waiting:
            child = waiting.pop()
            for edge in range(starts[child], starts[child + 1]):
                parent, passed = parents[edge], strength[child] * weights[edge]
                if strength[parent] == 0:
                    ancestors.append(parent)
                if passed > strength[parent]:
                    strength[parent] = passed
                    waiting.append(parent)
        ends[row + 1] = len(ancestors)
        for place in range(ends[row], ends[row + 1]):
            values.append(strength[ancestors[place]])
            strength[ancestors[place]] = 0.0
    return np.array(values), np.array(ancestors), ends
