"""MetaPhlAn's profile of one sample, or a folder of them. A merged table is a plain one."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import Features, objects
from omicsieve.errors import InputError, counted
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells.numbers import is_plain_number
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.parsed import ParsedTable

_SHARE = "relative_abundance"
_ROLE = re.compile(r"(?i)[._-](metaphlan\d?|profiled?|profiled_metagenome|metaphlan_bugs_list)$")


def _is_profile(source: Source) -> bool:
    lines = (line.split() for line in islice(source.lines(), 10) if line.startswith("#clade_name"))
    return any(_SHARE in cells for cells in lines)


def _profiles(source: Source) -> list[Source]:
    texts = [file for file in source.files if file.suffix in ("", ".txt", ".tsv", ".profile")]
    return [file for file in (texts if source.path.is_dir() else [source]) if _is_profile(file)]


def _shares(source: Source) -> dict[str, float]:
    shares, column = {}, 0
    for number, line in enumerate(source.lines(), 1):
        cells = line.rstrip("\r\n").split("\t")
        if cells[0] == "#clade_name":
            column = cells.index(_SHARE)
        elif cells[0] and not cells[0].startswith("#"):
            if len(cells) <= column or not is_plain_number(cells[column]):
                raise InputError(
                    f"In {source.name}, line {number:,} has no relative abundance. Copy the file "
                    "again."
                )
            shares[cells[0]] = float(cells[column])
    return shares


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    files = _profiles(source)
    profiles = [_shares(file) for file in files]
    clades = pd.Index(list(dict.fromkeys(clade for one in profiles for clade in one)), dtype=object)
    if clades.empty:
        raise InputError(f"{source.name} lists no taxon. Give profiles with some.")
    limits.check_cells(source.name, len(files) * len(clades))
    values = np.zeros((len(files), len(clades)))
    for row, profile in zip(values, profiles, strict=True):
        row[clades.get_indexer(pd.Index(list(profile), dtype=object))] = list(profile.values())
    stems = objects(file.stem for file in files)
    return ParsedTable(
        Block(DEFAULT_BLOCK, values, Features(objects(clades)), "microbiome"),
        objects(_ROLE.sub("", _ROLE.sub("", stem)) for stem in stems),
        counted(len(files), "MetaPhlAn profile"),
        aliases=(stems,),
    )


FORMAT = Format(
    lambda source, _: bool(_profiles(source)), _read, by_content=True, takes_folders=True
)
