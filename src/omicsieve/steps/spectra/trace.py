"""A spectrum on its way through the steps.

Steps are lazy. The work happens when intensities or peaks are asked for, and
the spectrum caches the result, so that every split and permutation shares it.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from omicsieve.data.block import Storage
from omicsieve.data.factor import Factor
from omicsieve.data.features import objects
from omicsieve.data.spectra import Spectrum
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.steps.base import FittedStep, Step

# Settings remembered per spectrum. Intensities are as large as the spectrum; peaks are small.
_MOST_INTENSITIES, _MOST_PEAK_LISTS = 8, 256
_MAD_TO_SD = 1.4826


class SpectrumStep(Step):
    takes = (Storage.SPECTRA,)
    needs_whole_sample = True


class Peaks(NamedTuple):
    mz: Floats
    height: Floats
    noise: float


class Stage(FittedStep):
    """A change of intensities that needs one spectrum only. Equal stages give equal results."""

    @abstractmethod
    def run(self, mz: Floats, intensity: Floats, centroided: bool) -> Floats:
        """New intensities for at least one point. Never writes to its arguments."""

    def apply(self, values: Array, batches: Factor | None) -> Array:
        return each_trace(values, lambda t: replace(t.unpicked(), stages=(*t.stages, self)))


@dataclass(frozen=True)
class PeakFinder(FittedStep, kind="peak_finder"):
    half_window: PositiveInt
    snr: NonNegativeFloat

    def apply(self, values: Array, batches: Factor | None) -> Array:
        return each_trace(values, lambda trace: replace(trace, finder=self))

    def find(self, mz: Floats, intensity: Floats, centroided: bool) -> Peaks:
        if centroided or len(mz) == 0:
            return Peaks(mz, intensity, 0.0)
        noise = _MAD_TO_SD * float(np.median(np.abs(intensity - np.median(intensity))))
        tops = _local_maxima(intensity, self.half_window, self.snr * noise)
        return Peaks(mz[tops], intensity[tops], noise)


@kernel
def _local_maxima(intensity: Floats, half_window: int, floor: float) -> Ints:
    """Points above `floor` that are the highest of their window. Of equals, the last counts."""
    tops, count, n = np.empty(len(intensity), np.int64), 0, len(intensity)
    for i in range(n):
        height = intensity[i]
        if height <= floor:
            continue
        for gap in range(1, min(half_window, n) + 1):
            if i >= gap and intensity[i - gap] > height:
                break
            if i + gap < n and intensity[i + gap] >= height:
                break
        else:
            tops[count] = i
            count += 1
    return tops[:count]


@dataclass(frozen=True, slots=True)
class Trace:
    """Points `start` to `stop` of a spectrum after `stages`. `warp` pairs places on the measured
    axis with the shifts that align them."""

    spectrum: Spectrum
    start: int
    stop: int
    stages: tuple[Stage, ...] = ()
    finder: PeakFinder | None = None
    warp: tuple[Floats, Floats] | None = None

    @staticmethod
    def of(item: Spectrum | Trace) -> Trace:
        return item if isinstance(item, Trace) else Trace(item, 0, len(item.mz))

    @property
    def mz(self) -> Floats:
        """As measured."""
        return self.spectrum.mz[self.start : self.stop]

    @property
    def intensity(self) -> Floats:
        key = self.start, self.stop, self.stages
        return self.spectrum.remembered("intensity", _MOST_INTENSITIES, key, self.compute)

    def compute(self) -> Floats:
        intensity = self.spectrum.intensity[self.start : self.stop]
        # Rounding errors in a flat line must not be scaled up into peaks.
        if len(intensity) == 0 or self.spectrum.is_empty:
            return np.zeros(len(intensity))
        for stage in self.stages:
            intensity = stage.run(self.mz, intensity, self.spectrum.centroided)
        return intensity

    @property
    def peaks(self) -> Peaks:
        """On the measured axis."""
        if (finder := self.finder) is None:
            raise InputError('Aligning and binning peaks need the step "detect_peaks" before them.')
        return self.spectrum.remembered(
            "peaks",
            _MOST_PEAK_LISTS,
            (self.start, self.stop, self.stages, finder),
            lambda: finder.find(self.mz, self.intensity, self.spectrum.centroided),
        )

    def aligned(self, measured: Floats) -> Floats:
        return measured if self.warp is None else measured + np.interp(measured, *self.warp)

    def measured(self, aligned: Floats) -> Floats:
        if self.warp is None:
            return aligned
        places, shifts = self.warp
        return np.asarray(aligned - np.interp(aligned, places + shifts, shifts))

    def unpicked(self) -> Trace:
        if self.finder is not None:
            raise InputError(
                'Steps that change the range or the intensities go before "detect_peaks". '
                "Reorder the protocol's steps."
            )
        return self


def as_traces(values: Array) -> list[Trace]:
    if Storage.of(values) is not Storage.SPECTRA:
        raise InputError(
            "This needs raw spectra, and the data is a table of features. Give mzML, mzXML or "
            f"text spectra, or add {option('assay', 'spectra')} for a table of intensities by m/z.",
            about="assay",
        )
    return [Trace.of(item) for item in values[:, 0]]


def training_traces(training: Training) -> list[Trace]:
    return as_traces(training.storage[training.rows])


def each_trace(values: Array, change: Callable[[Trace], Trace]) -> Array:
    return objects(map(change, as_traces(values)))[:, None]


def are_centroided(traces: Iterable[Trace]) -> bool:
    """Profile and centroided intensities are on different scales, so a mixture is refused."""
    spectra = (trace.spectrum for trace in traces if len(trace.spectrum.mz))
    examples = {spectrum.centroided: spectrum.name for spectrum in spectra}
    if len(examples) > 1:
        raise InputError(
            f"{examples[True]!r} is a list of peaks, but {examples[False]!r} is a profile "
            "spectrum, and their intensities cannot be compared. Export all in one mode."
        )
    return True in examples
