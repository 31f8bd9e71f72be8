"""Raw MALDI and SELDI spectra, whose features are the peaks that training rows show.

Every command imports every assay, so what only spectra need is imported when it is used.
"""

from collections.abc import Callable, Sequence

import numpy as np

from omicsieve.assays.base import ASSAYS, Assay, Findings, FittedBlock
from omicsieve.data.block import Block
from omicsieve.runtime.arrays import Bools, Objects
from omicsieve.steps.base import FittedStep


@ASSAYS.register
class Spectra(Assay):
    name = "spectra"
    title = "mass spectra"
    steps = (
        *("mz_range", "stabilise", "smooth", "baseline", "ion_current"),
        *("detect_peaks", "align", "bin_peaks", "impute"),
    )
    is_table = False

    def check_samples(
        self, block: Block, markers: Objects, steps: Sequence[FittedStep], sample_ids: Objects
    ) -> tuple[Bools, list[str]]:
        from omicsieve.steps.spectra import quality

        values = block.copy_values()
        faults = quality.faults(steps, quality.before_binning(steps, values))
        # A marker beyond a spectrum's range has no value until it is imputed.
        for step in steps:
            values = values if step.fills_gaps else step.apply(np.ascontiguousarray(values), None)
        return ~np.isnan(values), quality.named(faults, sample_ids)

    def findings(self, block: FittedBlock) -> Findings:
        from omicsieve.assays.spectra.section import spectra_section
        from omicsieve.assays.spectra.summary import summarise_spectra

        summary = summarise_spectra(block)
        return Findings(spectra_section(summary, f"spectra{block.suffix}"), summary.warnings)

    def marker_names(self, block: FittedBlock) -> Callable[[str], str]:
        """Each training set finds a peak at a slightly different m/z, so it goes by its bin."""
        from omicsieve.assays.spectra.summary import binned
        from omicsieve.steps.spectra.bins import mz_of
        from omicsieve.steps.spectra.clusters import nearest

        _, bins, ids = binned(block)

        def name(marker: str) -> str:
            if (mz := mz_of(marker)) is None:
                return marker
            j = nearest(bins.centres, np.array([mz]))[0]
            return str(ids[j]) if bins.lows[j] <= mz <= bins.highs[j] else marker

        return name
