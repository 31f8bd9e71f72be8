"""The ids of TCGA, TARGET and GTEx, which name a patient, then a sample, then its portions."""

import re

from omicsieve.data.features import objects
from omicsieve.runtime.arrays import Objects

PATIENT, SAMPLE, VIAL, WHOLE = range(4)

_BARCODE = re.compile(
    r"(?P<patient>(?:TCGA|TARGET)-\w\w-[A-Z0-9]{4,6})(?:(-\d\d)([A-Z])?(-.+)?)?$"
    r"|(?P<donor>GTEX-[A-Z0-9]{4,5})(?:(-\d{4})(-.+)?)?$"
)
_SEPARATOR = re.compile(r"[._]")


def _parts(name: str) -> list[str]:
    found = name[:1] in "TGtg" and _BARCODE.match(_SEPARATOR.sub("-", name.upper()))
    return [part for part in found.groups() if part] if found else []


def depth(ids: Objects) -> int | None:
    """How far the shortest barcode goes, if most ids are barcodes."""
    depths = [len(parts) - 1 for name in ids if (parts := _parts(name))]
    return min(depths) if 2 * len(depths) > (ids != "").sum() else None


def shortened(ids: Objects, to: int) -> Objects:
    return objects("".join(_parts(name)[: to + 1]) or name for name in ids)


def tissues(ids: Objects) -> Objects:
    """TCGA's and TARGET's codes are 01 to 09 for tumours and 10 to 19 for normal tissue."""
    codes = (parts[1] if len(parts := _parts(name)) > 1 else "" for name in ids)
    return objects({"-0": "tumour", "-1": "normal"}.get(code[:-1]) for code in codes)
