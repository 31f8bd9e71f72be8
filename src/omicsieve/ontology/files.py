"""Parses an OBO file of terms and a GAF file of annotations into arrays."""

import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import IO

import numpy as np

from omicsieve.errors import InputError, counted, option
from omicsieve.readers.bytes.text import open_bytes
from omicsieve.runtime.arrays import Ints

ASPECTS = ("molecular_function", "biological_process", "cellular_component")
MAX_OBO_CHARACTERS = 1 << 29

_OBO_LINE = re.compile(
    r"\n(\[|(?:id|name|namespace|alt_id|is_a|relationship|is_obsolete|replaced_by):)[ \t]*(.*)"
)
_GAF_DATE = re.compile(r"!\s*(?:date[- ])?generated:\s*([\d/-]+)", re.IGNORECASE)
# A name ends at a comment or at trailing modifiers, unless a backslash escapes the sign.
_AFTER_NAME = re.compile(r'\s+(!.*|\{\w+=".*\}\s*(!.*)?)$')


@dataclass(frozen=True)
class Release:
    """The live terms, and the annotations to them. Numbers index the lists."""

    versions: list[str]  # of the ontology, and of the annotations
    notes: list[str]
    terms: list[str]
    names: list[str]
    aspects: Ints
    edges: Ints  # rows of child, parent, and 1 for part_of or 0 for is_a; by child
    genes: list[str]
    accessions: list[str]
    accession_genes: Ints
    synonyms: list[str]
    synonym_genes: Ints
    evidence_codes: list[str]
    annotations: Ints  # rows of gene, term and evidence code


@dataclass
class _Term:
    name: str = ""
    namespace: str = ""
    obsolete: bool = False
    parents: list[tuple[str, int]] = field(default_factory=list)
    replacements: list[str] = field(default_factory=list)


@contextmanager
def _open(path: Path) -> Iterator[IO[str]]:
    with open_bytes(path) as content, io.TextIOWrapper(content, "utf-8-sig", "replace") as file:
        yield file


def _read_obo(path: Path) -> tuple[str, dict[str, _Term], dict[str, str]]:
    """The release, the terms by id, and the primary id of each alternative id."""
    with _open(path) as file:
        text = "\n" + file.read(MAX_OBO_CHARACTERS)
    if len(text) > MAX_OBO_CHARACTERS:
        raise InputError(f"{path} is over the limit of 512 MiB for an ontology. Give go-basic.obo.")
    terms, primary, term, own_id = {}, {}, None, ""
    for line in _OBO_LINE.finditer(text):
        tag, value = line.groups()
        if tag == "[":
            term = _Term() if value.startswith("Term]") else None
        elif term is None or not (words := value.split(None, 2)):
            continue
        elif tag == "is_a:":
            term.parents.append((words[0], 0))
        elif tag == "id:":
            terms[own_id := words[0]] = term
        elif tag == "name:":
            term.name = value
        elif tag == "namespace:":
            term.namespace = words[0]
        elif tag == "relationship:":
            term.parents += [(parent, 1) for parent in words[1:2] if words[0] == "part_of"]
        elif tag == "alt_id:":
            primary[words[0]] = own_id
        elif tag == "is_obsolete:":
            term.obsolete = words[0] == "true"
        else:
            term.replacements.append(words[0])
    version = re.search(r"\ndata-version:[ \t]*(\S+)", text[:10_000])
    return version[1].removeprefix("releases/") if version else "unknown", terms, primary


def _plain_name(name: str) -> str:
    if "!" in name or "{" in name or "\\" in name:
        name = re.sub(r"\\(.)", r"\1", _AFTER_NAME.sub("", name))
    return name.strip()


def _live_terms(term_id: str, terms: dict[str, _Term], primary: dict[str, str]) -> list[str]:
    """The terms that stand for an id today: itself, its primary id, its replacements, or none."""
    live, queue = [], [term_id]
    for current in queue:
        term = terms.get(current)
        if term is not None and not term.obsolete:
            live.append(current)
            continue
        successors = [primary[current]] if current in primary else term.replacements if term else []
        queue += [successor for successor in successors if successor not in queue]
    return live


@dataclass(frozen=True)
class _Gaf:
    version: str
    negated: int
    symbols: list[str]
    term_ids: list[str]
    codes: list[str]
    rows: Ints  # of symbol, term id and evidence code
    products: dict[str, list[str]]  # the cells of each accession's first row


def _read_gaf(path: Path) -> _Gaf:
    version, negated, rows = None, 0, array("i")
    symbols, term_ids, codes = (defaultdict[str, int](count().__next__) for _ in range(3))
    products: dict[str, list[str]] = {}
    with _open(path) as file:
        for number, line in enumerate(file, 1):
            cells = line.split("\t", 11)
            if line[0] == "!" or line.isspace():
                version = version or _GAF_DATE.match(line)
            elif len(cells) < 12 or ":" not in cells[4]:
                raise InputError(
                    f"Line {number:,} of {path} is not a GAF row, which has 17 tab-separated "
                    f"columns with the GO id in the fifth. Give {option('go_annotations')} a GAF "
                    "2.1 or 2.2 file.",
                    about="go_annotations",
                )
            elif "NOT" in cells[3]:
                negated += 1
            else:
                rows.extend((symbols[cells[2] or cells[1]], term_ids[cells[4]], codes[cells[6]]))
                products.setdefault(cells[1], cells)
    names = list(symbols), list(term_ids), list(codes)
    table = np.array(rows, np.int32).reshape(-1, 3)
    return _Gaf(version[1] if version else "unknown", negated, *names, table, products)


def parse_release(obo: Path, gaf_path: Path) -> Release:
    version, terms, primary = _read_obo(obo)
    live = {key: t for key, t in terms.items() if not t.obsolete and t.namespace in ASPECTS}
    if not live:
        raise InputError(
            f"{obo} has no Gene Ontology terms. Give {option('ontology')} an OBO file, such as "
            "go-basic.obo.",
            about="ontology",
        )
    numbers = {term_id: number for number, term_id in enumerate(live)}
    # The full go.obo has part_of edges between aspects, which Wang's measure does not follow.
    edges = [
        (child, numbers[parent], is_part)
        for child, term in enumerate(live.values())
        for parent, is_part in term.parents
        if parent in live and live[parent].namespace == term.namespace
    ]
    gaf = _read_gaf(gaf_path)
    current = [
        [numbers[now] for now in _live_terms(term_id, terms, primary) if now in numbers]
        for term_id in gaf.term_ids
    ]
    # A row becomes one annotation for each of the terms that stand for its id.
    copies = np.array([len(successors) for successors in current], np.int64)[gaf.rows[:, 1]]
    annotations = gaf.rows.repeat(copies, axis=0)
    annotations[:, 1] = [term for used in gaf.rows[:, 1].tolist() for term in current[used]]
    if not len(annotations):
        raise InputError(
            f"{gaf_path} has no annotation to a term of {obo}. Give an ontology and annotations "
            "of about the same date."
        )
    genes = {symbol: gene for gene, symbol in enumerate(gaf.symbols)}
    product_genes = [genes[cells[2] or cells[1]] for cells in gaf.products.values()]
    synonyms = [
        (name, gene)
        for gene, cells in zip(product_genes, gaf.products.values(), strict=True)
        for name in cells[10].split("|")
        if name and name != cells[2]
    ]
    lost = int((copies == 0).sum())
    moved = int(np.array([key not in live for key in gaf.term_ids])[gaf.rows[:, 1]].sum()) - lost
    note = (
        f"Of the annotations, {moved:,} moved from an alternative or obsolete id to the current "
        f"term, and {lost:,} to obsolete or unknown terms were left out, as were "
        f"{counted(gaf.negated, 'row')} marked NOT."
    )
    return Release(
        versions=[version, gaf.version],
        notes=[note] if moved or lost or gaf.negated else [],
        terms=list(live),
        names=[_plain_name(term.name) for term in live.values()],
        aspects=np.array([ASPECTS.index(term.namespace) for term in live.values()], np.int8),
        edges=np.array(edges, np.int32).reshape(-1, 3),
        genes=gaf.symbols,
        accessions=list(gaf.products),
        accession_genes=np.array(product_genes, np.int32),
        synonyms=[name for name, _ in synonyms],
        synonym_genes=np.array([gene for _, gene in synonyms], np.int32),
        evidence_codes=gaf.codes,
        annotations=annotations,
    )
