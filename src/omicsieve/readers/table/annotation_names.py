"""Names of numeric columns that describe samples or features, and are no measurements.

Each must fit a whole name: "sex hormone-binding globulin" and the gene BMI1 are measurements.
"""

import re

from omicsieve.readers.cells import names

_NUMBER = r"(id|no|nr|num|number|position|pos|index)?"
_TECHNICAL = re.compile(
    rf"(slide|scanner|well|cartridge|chip|lane|sentrix|subarray|flowcell|tube|plate){_NUMBER}"
    r"|(run|injection|acquisition|analysis|analytical|sample)(order|number|no|index)|order"
    r"|.*(normscale|(scale|scaling|size|norm|normali[sz]ation|dilution)factor|fractionused).*"
    r"|(library|lib)size|(total|mapped|n|num)(reads|counts)|(read|sequencing|seq)depth|dilution"
    r"|(sample|injection)(volume|amount|weight)|(collection|sampl(e|ing)|run|scan|birth)?date"
    r"|dateof.*|(technical|biological)?replicate|bindingdensity|fovcount(ed)?|rin(score|value)?"
)
_CLINICAL = re.compile(
    r"(patient|maternal|gestational|diagnosis|baseline)?age((at|in).+|y|yrs?|years?|months|group)?"
    r"|sex|gender|male|female|race|ethnicity|bmi|bodymassindex|(body|birth)?(weight|height)(kg|c?m)?"
    r"|smok(er|ing)(status|history)?|packyears|alcohol(use|intake)|(years(of)?)?education(years)?"
    r"|mmse|moca|ecog(ps)?|karnofsky|gleason|.*score|(systolic|diastolic).*|diabetes"
    r"|(tumou?r|ajcc|clinical|pathologic(al)?|histologic(al)?|figo|braak|[tnm])?(stage|grade)"
    r"|tumou?r(size|purity)|purity|hypertension|treatment|treated|response|responder|relapse"
    r"|recurrence|metastasis|disease(duration|status)?|severity|visit|timepoint|year(of.*)?"
    r"|daysto.+|(grand)?total|sum"
)
_GENES = ("efs", "fu")  # and not only endpoints
_MARKED = re.compile(r"(clin|clinical|metadata|pheno|attribute)[_.:]", re.IGNORECASE)
_ENDS_IN_ID = re.compile(r"(?i:[ _.]id)$|[a-z]{3}I[Dd]$")
_UNIT = re.compile(r"\s*(\(.*\)|\[.*\])$")

_STATISTIC = re.compile(
    r"(?<![a-z])(mean|average|avg|median|stdev|stddev|variance|p\W?val(ue)?|q\W?val(ue)?|padj|fdr"
    r"|log2?\W?fc|(log2\W?)?fold\W?change|basemean|peptides?|psms?|coverage|probability|score"
    r"|length|sequences|(mol\w*\W+)weight|range)(?![a-z])"
)
_ABOUT_FEATURES = re.compile(
    r"(n|no|nr|num|number)?(of)?(unique|razor|total)?(peptides?|psms?|spectra|aas|peaks|samples)"
    r"|(min|max|total|sum)(count|intensity|area|mz|rt)?|sd|cv|rsd|se|sem|fc|mw|pi|calcpi|charge"
    r"|(mz|rt)(med|min|max)|ccs|mass(error)?|(neutral|exact|monoisotopic)mass|aveexpr|lfcse|stat"
    r"|logcpm|maxpepprob|referenceintensity|fill|sn|snr|(ncbi)?tax(on|onomy)?id|rank|ri|lod|loq"
    r"|(retention|chromatographic).*|msmscount|samplesabovethreshold|cas|comp(ound)?id|chemid"
)


def _bare(name: str) -> str:
    return names.fold(_UNIT.sub("", name) or name)


def is_technical(name: str) -> bool:
    """Whether it tells how a sample was run."""
    return bool(_TECHNICAL.fullmatch(_bare(name)) or _ENDS_IN_ID.search(name))


def is_clinical(name: str) -> bool:
    """Whether it tells of the patient, or has a prefix that marks such columns."""
    bare = _bare(name)
    endpoint = bare not in _GENES and names.is_named(bare, names.FOLLOW_UP, names.EVENT)
    return bool(endpoint or _CLINICAL.fullmatch(bare) or _MARKED.match(name))


def is_about_features(name: str) -> bool:
    """Whether it is a feature's property, or a statistic over samples."""
    spaced = name.lower().replace("_", " ")
    named = _ABOUT_FEATURES.fullmatch(_bare(name)) or _STATISTIC.search(spaced)
    return bool(named or _ENDS_IN_ID.search(name) or names.is_named(_bare(name), names.ANNOTATION))
