"""The spectra of an mzML or mzXML file. Nothing that a file links to is opened."""

import base64
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Array

MOST_ARRAY_BYTES = 1 << 28

# Terms of the PSI-MS vocabulary.
_MS_LEVEL, _CENTROID, _PROFILE = "MS:1000511", "MS:1000127", "MS:1000128"
_MZ, _INTENSITY, _ZLIB, _PLAIN = "MS:1000514", "MS:1000515", "MS:1000574", "MS:1000576"
_NUMBER_TYPES = {"MS:1000521": "<f4", "MS:1000523": "<f8", "MS:1000519": "<i4", "MS:1000522": "<i8"}


class Scan(NamedTuple):
    name: str
    level: int
    spot: str | None  # its place on a MALDI plate
    centroided: bool | None
    mz: Array
    intensity: Array


def scans(file: IO[bytes], name: str) -> Iterator[Scan]:
    try:
        from lxml import etree
    except ImportError:
        raise InputError(
            'Reading mzML and mzXML needs lxml: pip install "omicsieve[spectra]".'
        ) from None

    tags = "{*}spectrum", "{*}referenceableParamGroup", "{*}peaks", "{*}dataProcessing"
    elements = etree.iterparse(
        file, tag=tags, resolve_entities=False, no_network=True, huge_tree=True
    )
    groups: dict[str, dict[str, Any]] = {}
    centroided = None
    try:
        for _, element in elements:
            tag = etree.QName(element).localname
            if tag == "referenceableParamGroup":
                groups[element.get("id")] = _terms(element, {})
            elif tag == "dataProcessing":
                centroided = element.get("centroided", centroided)
            elif tag == "spectrum":
                yield _mzml_scan(element, groups)
            else:
                yield _mzxml_scan(element, centroided)
            element.clear()
    except (etree.XMLSyntaxError, ValueError, zlib.error) as error:
        raise InputError(
            f"{name} cannot be read as mzML or mzXML: {str(error).rstrip('.')}. Export it again, "
            "with zlib compression or none."
        ) from None


def _terms(element: Any, groups: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """An element's terms by accession, with those of the groups that it refers to."""
    terms = {term.get("accession"): dict(term.attrib) for term in element.iterfind("{*}cvParam")}
    for reference in element.iterfind("{*}referenceableParamGroupRef"):
        terms = groups.get(reference.get("ref"), {}) | terms
    return terms


def _mzml_scan(spectrum: Any, groups: dict[str, dict[str, Any]]) -> Scan:
    terms, arrays = _terms(spectrum, groups), {}
    for array in spectrum.iterfind("{*}binaryDataArrayList/{*}binaryDataArray"):
        own = _terms(array, groups)
        for role in own.keys() & {_MZ, _INTENSITY}:
            for accession, term in own.items():
                if "compression" in term.get("name", "") and accession not in (_ZLIB, _PLAIN):
                    raise ValueError(f"it uses {term['name']}")
            dtype = next((_NUMBER_TYPES[key] for key in own if key in _NUMBER_TYPES), None)
            arrays[role] = _decode(array.findtext("{*}binary"), _ZLIB in own, dtype)
    return Scan(
        name=spectrum.get("id", ""),
        # A spectrum without a level or an m/z axis comes from another detector, such as UV.
        level=int(terms.get(_MS_LEVEL, {}).get("value", _MZ in arrays)),
        spot=spectrum.get("spotID"),
        centroided=True if _CENTROID in terms else False if _PROFILE in terms else None,
        mz=arrays.get(_MZ, np.empty(0)),
        intensity=arrays.get(_INTENSITY, np.empty(0)),
    )


def _mzxml_scan(peaks: Any, centroided: str | None) -> Scan:
    scan = peaks.getparent()
    if scan is None or peaks.get("contentType", "m/z-int") != "m/z-int":
        raise ValueError("its peaks are not pairs of m/z and intensity within a scan")
    dtype = {"32": ">f4", "64": ">f8"}.get(peaks.get("precision", "32"))
    pairs = _decode(peaks.text, peaks.get("compressionType") == "zlib", dtype)
    pairs = pairs[: 0 if scan.get("peaksCount") == "0" else None]
    centroided, plate = scan.get("centroided", centroided), scan.find("{*}maldi")
    return Scan(
        name=f"scan {scan.get('num')}",
        level=int(scan.get("msLevel", 1)),
        spot=None if plate is None else plate.get("spotID"),
        centroided=None if centroided is None else centroided in ("1", "true"),
        mz=pairs[0::2],
        intensity=pairs[1::2],
    )


def _decode(text: str | None, compressed: bool, dtype: str | None) -> Array:
    if dtype is None:
        raise ValueError("an array has no known number type")
    data = base64.b64decode(text or "")
    if compressed and data:
        stream = zlib.decompressobj()
        data = stream.decompress(data, MOST_ARRAY_BYTES)
        if not stream.eof:
            raise ValueError(f"an array is cut short, or over {MOST_ARRAY_BYTES >> 20} MiB")
    return np.frombuffer(data, dtype)
