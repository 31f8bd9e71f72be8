"""The words with which exports label a sample's columns, and which label is the best quantity."""

import re
from functools import cache

from omicsieve.readers.cells import names

# The best first. Counts rank below any intensity, and above what is derived from counts.
_QUANTITIES = (
    r"(max|direct)?lfq",
    r"reporter",
    r"beta",
    r"(ms[12])?quantity|quant|npx|conc|concentration|c[tq]",
    r"areas?",
    r"abundances?|intensity|intensities|signal|expression",
    r"heights?",
    r"ibaq",
    r"(raw|read|expected|est)?counts?|(num)?reads",
    r"tpm",
    r"cpm|[fr]pkm",
    r"ratio|mean|avg|average|values?",
)
_COUNTS, _LAST = 8, len(_QUANTITIES) - 1
_ADJUSTED = r"norm|normali[sz]ed|corrected"
_QUALIFIERS = (
    r"peak|pg|eg|fg|pep|raw|read|expected|est|estimated|total|unique|razor|spectral|scaled|log2?"
    r"|log10|filtered|relative|protein|gene|settings|totalquantity"
)
_NO_QUANTITY = (
    r"[pq]|[pq]?val|[pq]value|padj|fdr|detection|sd|stdev|stderr|se|cv|error|variability|range"
    r"|min|max|peptides|psms?|coverage|score|flag|call|background|grouped|length|lod|rt|mz"
)
_WORD = "|".join((*_QUANTITIES, _ADJUSTED, _QUALIFIERS, _NO_QUANTITY))
# Samples are named for these too: beta cells, a brain's area 17, Ct for controls.
_EVERYDAY = re.compile(rf"beta|areas?|c[tq]|conc|signal|heights?|{_QUANTITIES[_LAST]}")
_BETWEEN = r"[\W_]+"


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.lower())


def _has(words: list[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words)


def is_known(label: str) -> bool:
    return all(re.fullmatch(_WORD, word) for word in _words(label))


def is_everyday(label: str) -> bool:
    return _EVERYDAY.fullmatch(names.fold(label)) is not None


@cache
def rank(label: str) -> tuple[int, bool] | None:
    """Lower is better, and None is no quantity."""
    words = _words(label)
    places = [place for place, pattern in enumerate(_QUANTITIES) if _has(words, pattern)]
    if not places or _has(words, _NO_QUANTITY):
        return None
    # The number of spectra behind an intensity, or the ratio of two classes' abundances.
    if (_COUNTS in places or "ratio" in words) and places[0] < _COUNTS:
        return None
    return places[0], _has(words, _ADJUSTED) == (places[0] == _COUNTS)


def affixes(name: str, wanted: str | None = None) -> list[tuple[str, str]]:
    """The label that starts or ends a column's name, as the text before and after the sample."""
    before, after = _label_patterns(wanted or "")
    found = [(start[0], "")] if (start := before.match(name)) else []
    found += [("", end[0])] if (end := after.search(name)) else []
    return [pair for pair in found if len("".join(pair)) < len(name)]


@cache
def _label_patterns(wanted: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    word = f"(?:{'|'.join([_WORD, *_words(wanted)])})"
    label = f"{word}(?:{_BETWEEN}{word})*"
    return (
        re.compile(rf"{label}[\s._:,|)\]-]+", re.IGNORECASE),
        re.compile(rf"[\s._:,|(\[-]+{label}[)\]]?$", re.IGNORECASE),
    )
