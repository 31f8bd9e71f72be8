"""Recognises column names, such as those of sample ids, patients, batches and gene symbols."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omicsieve.errors import InputError, listing, option, suggestion
from omicsieve.readers.cells.numbers import matching
from omicsieve.runtime.arrays import Bools, Objects

_NUMBERED = r"(id|ids|identifier|name|no|nr|num|number|code|barcode)?"
_SYMBOLS = (
    r"(gene|hgnc|hugo|mgi|prgene)?symbols?|(external)?genenames?|(pg)?genes|gene|featurename"
    r"|(metabolite|compound|analyte|protein)(names?)?|biochemical|taxon|taxonomy|consensuslineage"
)
_FEATURE_IDS = (
    rf"{_SYMBOLS}|(gene|feature|probe|probeset|protein|peptide|transcript|metabolite|compound|snp"
    r"|cpg|marker|mirna|otu|asv|analyte|variable)s?(id|ids|name|group)?|idref|targetid|ilmnid"
    r"|ensembl(gene)?(id)?|entrez(gene)?(id)?|compositeelementref|uniprot(id)?|refseq(id)?"
    r"|cladename"
)


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern})$")


SAMPLE = _whole(
    rf"(sample|specimen)s?{_NUMBERED}|(array|cell|library|run|spectrum)(id|name)|barcode|iid"
    r"|geoaccession|instance|filename"
)
_ROW_ID = _whole(r"id|identifier|name|index|rownames?|rowid|unnamed0")
# IDS is a gene and NO a metabolite, so these mean an id only where one is expected.
ANY_ID = _whole(rf"{_ROW_ID.pattern}|ids|names|row|no|nr|number|nummer|code|mrn")
PATIENT = _whole(
    rf"(patient|subject|participant|donor|individual|person|proband|animal|mouse)s?{_NUMBERED}"
    r"|(case|family|pat|pt|subj|usubj)id|bcrpatientbarcode"
)
BATCHES = tuple(
    _whole(f"({word}){_NUMBERED}")
    for word in (
        "(seq|sequencing|processing|run)?batch",
        "(sample)?plate",
        "(study|collection|clinical)?(site|center|centre)",
        "study",
    )
)
RUN_ORDER = _whole(
    r"(injection|inj|run|acquisition|analytical|analysis|measurement)(order|sequence|index)"
    r"|injection(no|nr|number)?|order"
)
OUTCOME = _whole(r"class|label|outcome|group|status|diagnosis|condition|phenotype|event")
_SETBACK = r"progression|disease|relapse|recurrence|(distant)?metastasis|event"
_ENDPOINT = (
    r"os|pfs|dfs|rfs|dss|efs|dmfs|pfi|dfi|surv|(overall)?survival|(last)?followup|fu"
    rf"|({_SETBACK})(free(survival|interval)?|specificsurvival)"
)
_UNIT = r"(in)?(days|weeks|months|years)"
FOLLOW_UP = _whole(
    rf"({_ENDPOINT})(time)?({_UNIT})?|(time|{_UNIT})(to(death|{_SETBACK}))?({_UNIT})?"
    rf"|(time|{_UNIT})(of)?({_ENDPOINT})"
)
EVENT = _whole(
    rf"({_ENDPOINT}|vital)?(event|status|cens(or|ored|oring)?)|{_ENDPOINT}|dead|death|died|deceased"
)
SYMBOL = _whole(_SYMBOLS)
DESCRIPTION = _whole(r"(gene|firstprotein)?(description|title)|name|label|assay")
FEATURE = _whole(_FEATURE_IDS)
ANNOTATION = _whole(
    rf"{_FEATURE_IDS}|(gene|firstprotein)?(description|title)|name|id|accession|(gene|transcript"
    r"|effective|exon)?length|width|chr|chrom|chromosome|seqnames|start|end|stop|strand|pos"
    r"|position|mapinfo|cytoband|locus(id)?|(gene)?(bio)?type|gc(content)?|(row|average)?mz|mass"
    r"|rt|(row)?retentiontime(min)?|rowid|gweight|pubchem(id|cid)?|kegg(id)?|hmdb(id)?"
    r"|(ncbi|clade)taxid"
)
TOTAL = _whole(r"(grand)?totals?|sum|mean|average")

# Ids that show by their shape what they name.
FEATURE_SHAPE = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|.+_(at|st)$|ILMN_\d|cg\d{8}|rs\d+$|(hsa|mmu)-|HMDB\d|A_\d\d_P\d|[NX]M_\d"
)
SAMPLE_SHAPE = re.compile(r"GSM\d|TCGA[-.]|[SED]RR\d|GTEX[-.]|(?i:sample|patient|subject)[ _.-]?\d")

_ENDS_IN_ID = re.compile(r"(?i:[ _.-]id)$|[a-z]I[Dd]$")  # not BID, a gene, or lipid
_OTHER = "[^a-z0-9]+"
_PUNCTUATION = re.compile(r"[\W_]+")
_SAMPLE_ANNOTATION = _whole(
    "|".join(kind.pattern for kind in (SAMPLE, _ROW_ID, PATIENT, *BATCHES, RUN_ORDER, OUTCOME))
)


def fold(name: object) -> str:
    """A name without case, spaces and punctuation."""
    return _PUNCTUATION.sub("", normalize("NFC", str(name)).lower())


def is_named(name: object, *kinds: re.Pattern[str]) -> bool:
    folded = fold(name)
    return any(kind.match(folded) for kind in kinds)


def is_id(name: str) -> bool:
    """Whether a column in a place for ids is named like one, be they of samples or of features."""
    return is_named(name, SAMPLE, FEATURE, ANY_ID, PATIENT) or bool(_ENDS_IN_ID.search(name))


def about_samples(names: Sequence[str] | Objects, roles: Sequence[str]) -> Bools:
    """Which names are among `roles`, or plainly those of an id, a design column or an outcome."""
    found = np.ones(len(names), np.bool_)
    if len(names) > 1000:
        # Arrow first rules out nearly all, on their ASCII letters alone. That pays only for many.
        lower = pc.utf8_lower(pa.array(names, pa.string()))
        letters = pc.replace_substring_regex(lower, _OTHER, "")
        wanted = "".join(f"|{re.sub(_OTHER, '', role.lower())}$" for role in roles)
        found &= matching(letters, f"^(?:{_SAMPLE_ANNOTATION.pattern}{wanted})")
    folded_roles = set(map(fold, roles))
    for j in np.flatnonzero(found).tolist():
        found[j] = is_sample_annotation(names[j]) or fold(names[j]) in folded_roles
    return found


def is_sample_annotation(name: str) -> bool:
    return is_named(name, _SAMPLE_ANNOTATION)


def spelt(name: str, columns: Iterable[str]) -> list[str]:
    """The columns of that name: exactly, or else but for case, or else but for punctuation."""
    near = [column for column in columns if fold(column) == fold(name)]
    same_letters = [column for column in near if column.casefold() == name.strip().casefold()]
    return [column for column in near if column == name] or same_letters or near


def find_column(name: str, columns: Iterable[str], keyword: str, others: Iterable[str] = ()) -> str:
    """The one column that an option names. `others` are further names worth suggesting."""
    columns = list(columns)
    found = spelt(name, columns)
    if len(found) > 1:
        raise InputError(
            f"{option(keyword, name)} could be {listing(found)}. Give one exactly.", about=keyword
        )
    if not found:
        advice = suggestion(name, [*columns, *others])
        if not columns:
            near = f" {advice}" if advice.startswith("Did") else ""
            advice = f"Give a sample sheet that has it as {option('samples')}.{near}"
        raise InputError(
            f"There is no column {name!r} for {option(keyword)}. {advice}", about=keyword
        )
    return found[0]
