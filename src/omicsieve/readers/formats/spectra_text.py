"""Text spectra that are recognised without being named as the assay."""

from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.spectra import data_files, read
from omicsieve.readers.formats.spectra_tables import Likeness, likeness


def _claims(source: Source, options: ReadOptions) -> bool:
    if options.assay is not None:
        return False
    if not source.path.is_dir():
        return likeness(source) == Likeness.SURE and not options.variables
    return any(likeness(file) >= Likeness.LIKELY for file in data_files(source, options)[:3])


FORMAT = Format(_claims, read, by_content=True, takes_folders=True, is_vague=True)
