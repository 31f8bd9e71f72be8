"""BIOM tables, as JSON (1.0) or HDF5 (2.x), and the QIIME 2 artifacts that hold one."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from omicsieve.data.block import as_block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import objects
from omicsieve.errors import InputError, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.bytes.text import explained_read_errors, open_bytes
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.hdf5 import lacking_library
from omicsieve.readers.table.feature_ids import name_features
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import mark_missing
from omicsieve.runtime.arrays import Array, Objects

_OF_TAXA = ("", "otu table", "taxon table")  # QIIME 2 states no type.
_PIECE = 64 << 20
_JSON_GROWTH = 20  # Python's lists take this many times the text's size.


class _Biom(NamedTuple):
    values: Array  # samples by observations
    samples: Objects
    observations: Objects
    about_samples: dict[str, Objects]
    about_observations: dict[str, Objects]
    kind: str


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    content = _content(source, "feature-table.biom")
    try:
        is_json = content.lstrip(b"\xef\xbb\xbf \r\n\t")[:1] == b"{"
        biom = (_from_json if is_json else _from_hdf5)(content, source.name)
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(
            f"{source.name} is not a whole BIOM table ({error}). Write it again; if it is plain "
            "text, name it .tsv."
        ) from None
    notes: list[str] = []
    about = biom.about_observations
    symbols = next((about[key] for key in about if names.is_named(key, names.SYMBOL)), None)
    of_taxa = biom.kind.lower() in _OF_TAXA and not (biom.values < 0).any()
    block = as_block(biom.values, DEFAULT_BLOCK, "microbiome" if of_taxa else None)
    features = name_features(biom.observations, symbols, notes)
    return ParsedTable(
        replace(block, features=features),
        biom.samples,
        "a QIIME 2 feature table" if source.suffix == ".qza" else "a BIOM table",
        mark_missing(pd.DataFrame(biom.about_samples)) if biom.about_samples else None,
        notes=tuple(notes),
    )


def _content(source: Source, member: str) -> bytes:
    """The file's bytes or, of an artifact, those of the member in its data folder."""
    if source.suffix != ".qza":
        with explained_read_errors(source.path), open_bytes(source.path) as file:
            pieces = []
            while piece := file.read(_PIECE):
                pieces.append(piece)
                limits.check_memory(source.name, sum(map(len, pieces)))
        return b"".join(pieces)
    try:
        with zipfile.ZipFile(source.path) as archive:
            paths = ((PurePosixPath(info.filename).parts, info) for info in archive.infolist())
            data = {parts[2]: info for parts, info in paths if parts[1:-1] == ("data",)}
            if member not in data:
                raise InputError(
                    f"{source.name} holds {listing(data) or 'no data'}, not {member}. Give a "
                    f"FeatureTable as the data, and its taxonomy as {option('annotation')}."
                )
            limits.check_memory(source.name, 2 * data[member].file_size)
            return archive.read(data[member])
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise InputError(f"{source.name} is damaged ({error}). Copy it again.") from None


def _check_shape(name: str, samples: int, observations: int) -> None:
    if not samples or not observations:
        raise InputError(f"{name} is an empty table. Give one with samples and features.")
    limits.check_shape(name, samples, observations)
    limits.check_memory(name, 8 * samples * observations)


def _as_text(value: Any) -> str:
    """A list, such as a lineage, has semicolons between its parts."""
    if isinstance(value, list | np.ndarray):
        return ";".join(filter(None, map(_as_text, value)))
    return "" if value is None else value.decode() if isinstance(value, bytes) else str(value)


def _from_json(content: bytes, name: str) -> _Biom:
    limits.check_memory(name, _JSON_GROWTH * len(content))
    table = json.loads(content)
    columns, rows = table["columns"], table["rows"]
    _check_shape(name, len(columns), len(rows))
    cells = np.array(table["data"], np.float64)
    if table["matrix_type"] == "dense":
        values = cells.reshape(len(rows), len(columns)).T
    else:
        row, column, count = cells.reshape(-1, 3).T
        places = (column.astype(np.int64), row.astype(np.int64))
        values = scipy.sparse.coo_array((count, places), (len(columns), len(rows))).toarray()

    def metadata(entries: list[Any]) -> dict[str, Objects]:
        own = [one if isinstance(one := entry.get("metadata"), dict) else {} for entry in entries]
        keys = dict.fromkeys(key for one in own for key in one)
        return {key: objects(_as_text(one.get(key)) for one in own) for key in keys}

    samples, observations = (as_text(objects(e["id"] for e in side)) for side in (columns, rows))
    kind = table.get("type") or ""
    return _Biom(values, samples, observations, metadata(columns), metadata(rows), kind)


def _from_hdf5(content: bytes, name: str) -> _Biom:
    try:
        import h5py
    except ImportError:
        advice = "write it as JSON with biom convert (after qiime tools export, for a .qza)"
        raise lacking_library(name, "h5py", "microbiome", advice) from None

    def metadata(side: Any, count: int) -> dict[str, Objects]:
        group = side.get("metadata")
        columns = group.items() if isinstance(group, h5py.Group) else ()
        # A key's slashes are written like this, since they would nest it.
        return {
            key.replace("@@SLASH@@", "/"): objects(map(_as_text, column[:]))
            for key, column in columns
            if len(column) == count
        }

    with h5py.File(io.BytesIO(content)) as file:
        sides = [file["sample"], file["observation"]]
        shape = [len(side["ids"]) for side in sides]
        _check_shape(name, *shape)
        parts = tuple(file["sample/matrix"][part][:] for part in ("data", "indices", "indptr"))
        matrix = scipy.sparse.csr_array(parts, tuple(shape), np.float64)
        matrix.check_format()
        samples, observations = (objects(map(_as_text, side["ids"][:])) for side in sides)
        about = [metadata(side, count) for side, count in zip(sides, shape, strict=True)]
        kind = _as_text(file.attrs.get("type"))
    return _Biom(matrix.toarray(), samples, observations, about[0], about[1], kind)


def _read_small_table(source: Source) -> pd.DataFrame:
    """An artifact's taxonomy, or what a BIOM table says about its samples."""
    if source.suffix == ".qza":
        content = io.BytesIO(_content(source, "taxonomy.tsv"))
        return pd.read_csv(content, sep="\t", dtype=object, keep_default_na=False)
    table = _read(source, ReadOptions())
    return pd.concat([pd.DataFrame({"sample": table.sample_ids}), table.samples], axis=1)


FORMAT = Format(
    lambda source, _: source.suffix in (".biom", ".qza"), _read, read_samples=_read_small_table
)
