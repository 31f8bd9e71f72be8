"""Mass spectra: mzML, mzXML and text files, one by one or in a folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from omicsieve.data.features import objects
from omicsieve.data.spectra import SPECTRUM, SpectraBlock, Spectrum
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.bytes.text import explained_read_errors, open_bytes
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.mass_xml import scans
from omicsieve.readers.formats.spectra_tables import likeness, table_spectra
from omicsieve.readers.table import ids
from omicsieve.readers.table.parsed import ParsedTable

_XML = (".mzml", ".mzxml")
# More scans than this in one file, with no place on a plate, are a chromatographic run.
MOST_SCANS = 10


def wants_spectra(options: ReadOptions) -> bool:
    return options.assay == "spectra" if options.assay else options.known_features == {SPECTRUM}


def _claims(source: Source, options: ReadOptions) -> bool:
    files = source, *source.files, *_in_subfolders(source)
    return wants_spectra(options) or any(file.suffix in _XML for file in files)


def _in_subfolders(folder: Source) -> list[Source]:
    paths = sorted(path for path in folder.path.glob("[!.]*") if path.is_dir())
    return [file for path in paths for file in Source(path).files]


def data_files(folder: Source, options: ReadOptions) -> list[Source]:
    """Without the sample sheet. A folder without spectra may have them in one for each class."""
    sheet = Source(options.samples).path if isinstance(options.samples, str | Path) else None
    own, below = (
        [file for file in files if sheet is None or not file.path.samefile(sheet)]
        for files in (folder.files, _in_subfolders(folder))
    )
    return own if any(file.suffix in _XML or likeness(file) for file in own) else below + own


def read(source: Source, options: ReadOptions) -> ParsedTable:
    if options.assay not in (None, "spectra"):
        raise InputError(
            f"{source.name} holds mass spectra. Leave {option('assay', options.assay)} out.",
            about="assay",
        )
    files, notes, in_folder = [source], [], source.path.is_dir()
    if in_folder:
        everything = data_files(source, options)
        files = [file for file in everything if file.suffix in _XML]
        files = files or [file for file in everything if likeness(file)]
        if skipped := [file.file_name for file in everything if file not in files]:
            notes.append(f"Not read as spectra: {listing(skipped)}.")
    spectra: list[Spectrum] = []
    for file in files:
        is_xml = file.suffix in _XML
        own = _xml_spectra(file, notes) if is_xml else table_spectra(file, options, in_folder)
        for spectrum in own:
            if spectra and np.array_equal(spectrum.mz, spectra[-1].mz):
                spectrum = replace(spectrum, mz=spectra[-1].mz)
            spectra.append(spectrum)
        if file is files[0]:  # Processed intensities take as much again.
            size = sum(spectrum.intensity.nbytes for spectrum in own)
            limits.check_memory(source.name, 2 * len(files) * size)
    if not spectra:
        raise InputError(
            f"{source.name} holds no spectrum. Give mzML, mzXML or two-column text files of single "
            "MS spectra, or a table of intensities by m/z."
        )
    return spectra_table(spectra, notes)


def spectra_table(spectra: Sequence[Spectrum], notes: Sequence[str] = ()) -> ParsedTable:
    notes, kinds = list(notes), []
    if empty := [spectrum.name for spectrum in spectra if spectrum.is_empty]:
        notes.append(f"Empty spectra, whose every feature is 0: {listing(empty, 30)}.")
    for centroided, kind in ((False, "profile"), (True, "centroided")):
        if count := sum(spectrum.centroided == centroided for spectrum in spectra):
            kinds.append(counted(count, f"{kind} spectrum", f"{kind} spectra"))
    samples = objects(spectrum.name for spectrum in spectra)
    block = SpectraBlock.of(spectra)
    return ParsedTable(block, samples, " and ".join(kinds), notes=tuple(notes), blank=None)


def _xml_spectra(source: Source, notes: list[str]) -> list[Spectrum]:
    kept, unplaced, others = [], 0, 0
    with explained_read_errors(source.path), open_bytes(source.path) as file:
        for scan in scans(file, source.name):
            if (unplaced := unplaced + (scan.spot is None)) > MOST_SCANS:
                raise InputError(
                    f"{source.name} has over {MOST_SCANS} scans, as an LC-MS run has. omicsieve "
                    "takes one spectrum per sample. Bring the runs' feature table instead, from "
                    "XCMS, MZmine, MaxQuant or DIA-NN. If the scans are separate samples, export "
                    "a file for each."
                )
            kept += [scan] * (scan.level == 1)
            others += scan.level != 1
    if not kept:
        raise InputError(f"{source.name} holds no MS1 spectrum. Export it again, or remove it.")
    if others:
        notes.append(f"{source.name}: {counted(others, 'scan')} not of MS level 1 left out.")
    labels = [ids.file_sample(source.stem)]
    if len(kept) > 1:
        spots = [scan.spot for scan in kept]
        distinct = None not in spots and len(set(spots)) == len(spots)
        labels = [f"{labels[0]}:{scan.spot if distinct else scan.name}" for scan in kept]
    pairs = zip(labels, kept, strict=True)
    return [Spectrum.of(name, scan.mz, scan.intensity, scan.centroided) for name, scan in pairs]


FORMAT = Format(_claims, read, takes_folders=True)
