"""Signals of arrays and mass spectrometers, raw or logged."""

import numpy as np

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.block import Block
from omicsieve.data.sampling import Distribution, looks_logged, sampled_cells
from omicsieve.steps.level import Scale


@ASSAYS.register
class Logged(Assay):
    name = "log"
    title = "values already on a log or similar scale"
    difference = "log fold change"
    steps = ("drop_uninformative", "normalise", "impute")
    precedence = 40
    has_level = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        return not values.lies_between(0, 1) and values.is_logged


@ASSAYS.register
class Abundance(Assay):
    name = "abundance"
    title = "protein or metabolite abundances, missing where low"
    difference = "log2 fold change"
    # A marker may be detected in one class alone. Zeros are still values when the filter runs.
    steps = (
        {"method": "drop_uninformative", "most_missing": 0.8},
        "log_abundance",
        "normalise",
        "impute_low",
    )
    precedence = 60
    is_raw = has_level = missing_means_low = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        if "censored" in block.features.details and 0 not in values.values:
            return False  # The table says what is low, so its other gaps are not.
        detected = np.count_nonzero(values.values) / np.prod(values.shape)
        return values.lies_between(0) and bool(detected < 0.99)

    def scale_of(self, block: Block) -> Scale:
        cells = sampled_cells(block.storage, block.row_numbers[block.measured])
        return "log with zeros" if looks_logged(cells) else "raw"


@ASSAYS.register
class Intensity(Assay):
    name = "intensity"
    title = "raw intensities"
    difference = "log2 fold change"
    steps = ("log", "drop_uninformative", "normalise", "impute")
    precedence = 100
    is_raw = has_level = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        return True
