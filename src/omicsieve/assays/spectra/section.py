"""The report's section on raw spectra."""

from functools import partial

from omicsieve.assays.spectra.figures import (
    draw_centroids,
    draw_marker,
    draw_overlay,
    draw_profile,
    middle_part,
)
from omicsieve.assays.spectra.summary import BlockSpectra
from omicsieve.document.page import Bullets, Figure, Section

_SMALL = (4.6, 2.8)


def spectra_section(block: BlockSpectra, stem: str) -> Section:
    draw, example = draw_centroids if block.centroided else draw_profile, block.example
    figures = [
        Figure(
            f"{stem}_example",
            f"A typical spectrum, {block.example_name}",
            "Each line is one peak. The figures below draw each as a narrow bell."
            if block.centroided
            else "The baseline should run under the peaks without rising into them.",
            example,
            draw,
            _SMALL,
        ),
        Figure(
            f"{stem}_detail",
            "A part of it, enlarged",
            "Around its middle peaks."
            if block.centroided
            else "The dots should mark the peaks that you would, and leave the noise alone.",
            middle_part(example),
            draw,
            _SMALL,
        ),
    ]
    if block.alignment is not None:
        readings = {
            "before": "Each line is one spectrum, around the tallest reference peak (dashed).",
            "after": "The same spectra. Their tops should now lie closer to the dashed line.",
        }
        figures += [
            Figure(
                f"{stem}_{when}_alignment",
                f"{when.capitalize()} alignment",
                reading,
                block.alignment[["sample", "mz", when]],
                partial(draw_overlay, when),
                _SMALL,
            )
            for when, reading in readings.items()
        ]
    markers = [
        Figure(f"{stem}_marker_{number}", marker, "Its bin is shaded.", data, draw_marker, _SMALL)
        for number, (marker, data) in enumerate(block.markers.items(), 1)
    ]
    advice = (
        "Below are the mean spectra around each marker. A sound marker is a peak of its own, not "
        "the flank of a neighbour or a shift of the whole line. These samples chose the markers, "
        "so the gaps look wider than they will in new ones."
    )
    notes = Bullets([*block.notes, *block.warnings])
    return Section("The spectra", [notes, *figures, *[advice] * bool(markers), *markers])
