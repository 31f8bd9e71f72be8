"""The steps that treat each spectrum on its own, from its range to its peaks."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from omicsieve.data.factor import Factor
from omicsieve.data.training import Training
from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.runtime.kernels import kernel
from omicsieve.steps.base import STEPS, FittedStep
from omicsieve.steps.spectra.trace import (
    PeakFinder,
    SpectrumStep,
    Stage,
    Trace,
    are_centroided,
    each_trace,
    training_traces,
)

HalfWindow = Annotated[int, Field(ge=1, le=10_000)]
Degree = Annotated[int, Field(ge=0, le=6)]
Transform = Literal["sqrt", "log"]
Shape = Literal["snip", "top_hat"]
Level = Literal["total", "median", "highest"]


@dataclass(frozen=True)
class Restricted(FittedStep, kind="mz_range"):
    low: float
    high: float
    covered: tuple[float, float]  # the part of it that the training spectra had

    def apply(self, values: Array, batches: Factor | None) -> Array:
        return each_trace(values, self._restrict)

    def _restrict(self, trace: Trace) -> Trace:
        mz = trace.unpicked().mz
        start, stop = mz.searchsorted(self.low), mz.searchsorted(self.high, "right")
        return replace(trace, start=trace.start + int(start), stop=trace.start + int(stop))


@STEPS.register
class MzRange(SpectrumStep):
    """A limit that is not set is that of the training spectra, rounded outwards, so that a new
    spectrum over a wider range is normalised as they were."""

    name = "mz_range"
    title = "restriction of the m/z range"

    low: NonNegativeFloat | None = None
    high: PositiveFloat | None = None

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.high is not None and (self.low or 0) >= self.high:
            raise ValueError("low must be below high")
        return self

    def fit(self, training: Training) -> Restricted:
        traces = training_traces(training)
        low, high = usual_range(traces)
        first = _rounded(low, -1) if self.low is None else self.low
        last = _rounded(high, 1) if self.high is None else self.high
        if first > high or last < low:
            raise InputError(
                f'The spectra reach from m/z {low:g} to {high:g}, outside the range of "mz_range". '
                "Change its low and high."
            )
        return Restricted(first, last, (max(first, low), min(last, high)))


def usual_range(traces: list[Trace]) -> tuple[float, float]:
    """What nearly all profile spectra cover, or where any list of peaks has one."""
    ends = np.array([(trace.mz[0], trace.mz[-1]) for trace in traces if len(trace.mz)])
    if len(ends) == 0:
        raise InputError("The spectra have no points. Check the files, and the m/z range.")
    if are_centroided(traces):
        return float(ends[:, 0].min()), float(ends[:, 1].max())
    # Were the range to differ with the class, so would every normalised intensity.
    spare = (len(ends) + 5) // 10
    low, high = np.sort(ends[:, 0])[-1 - spare], np.sort(ends[:, 1])[spare]
    if low >= high:
        raise InputError("The spectra share no m/z range. Give each range as a block of its own.")
    return float(low), float(high)


def _rounded(value: float, direction: int) -> float:
    """To two significant digits, up or down."""
    unit = 10.0 ** (math.floor(math.log10(max(value, 10))) - 1)
    return direction * math.ceil(direction * value / unit) * unit


@dataclass(frozen=True)
class Stabilised(Stage, kind="stabilised"):
    transform: Transform

    def run(self, mz: Floats, intensity: Floats, centroided: bool) -> Floats:
        positive = np.maximum(intensity, 0)
        return np.asarray(np.sqrt(positive) if self.transform == "sqrt" else np.log1p(positive))

    def undo(self, intensity: Floats) -> Floats:
        return np.asarray(intensity**2 if self.transform == "sqrt" else np.expm1(intensity))


@STEPS.register
class Stabilise(SpectrumStep):
    name = "stabilise"
    title = "variance stabilisation"

    transform: Transform = "sqrt"

    def fit(self, training: Training) -> Stabilised:
        return Stabilised(self.transform)


@dataclass(frozen=True)
class Smoothed(Stage, kind="smoothed"):
    half_window: HalfWindow
    degree: Degree

    def run(self, mz: Floats, intensity: Floats, centroided: bool) -> Floats:
        half = min(self.half_window, (len(mz) - 1) // 2)
        if centroided or 2 * half < self.degree:
            return intensity
        powers, fit = _polynomial_fit(half, self.degree)
        width = 2 * half + 1
        # The constant term is the fit's value at the centre. The ends take their window's fit.
        smooth = np.empty(len(mz))
        _convolve(intensity, fit[0], smooth[half : len(mz) - half])
        smooth[:half] = powers[:half] @ (fit @ intensity[:width])
        smooth[len(mz) - half :] = powers[half + 1 :] @ (fit @ intensity[-width:])
        return np.maximum(smooth, 0, out=smooth)


@cache
def _polynomial_fit(half: int, degree: int) -> tuple[Floats, Floats]:
    powers = np.vander(np.arange(-half, half + 1) / max(half, 1), degree + 1, increasing=True)
    return powers, np.ascontiguousarray(np.linalg.pinv(powers))


@kernel
def _convolve(values: Floats, weights: Floats, sums: Floats) -> None:
    for i in range(len(sums)):
        sums[i] = 0.0
    for k in range(len(weights)):
        weight, shifted = weights[k], values[k:]
        for i in range(len(sums)):
            sums[i] += weight * shifted[i]


@STEPS.register
class Smooth(SpectrumStep):
    """`half_window` is in points. Degree 0 is a moving average."""

    name = "smooth"
    title = "Savitzky-Golay smoothing"
    source = "Savitzky A, Golay MJE (1964). Anal Chem 36:1627-1639."

    half_window: HalfWindow = 10
    degree: Degree = 3

    def fit(self, training: Training) -> Smoothed:
        return Smoothed(self.half_window, self.degree)


@dataclass(frozen=True)
class BaselineRemoved(Stage, kind="baseline_removed"):
    shape: Shape
    half_window: HalfWindow

    def run(self, mz: Floats, intensity: Floats, centroided: bool) -> Floats:
        if centroided:
            return intensity
        if self.shape == "top_hat":
            from scipy.ndimage import grey_opening

            baseline = grey_opening(intensity, 2 * self.half_window + 1, mode="nearest")
        else:
            baseline = intensity.copy()
            _clip_peaks(baseline, min(self.half_window, (len(mz) - 1) // 2))
        return np.asarray(intensity - baseline)


@kernel
def _clip_peaks(baseline: Floats, half_window: int) -> None:
    """SNIP, with a window that shrinks by one point in each pass."""
    means = np.empty(len(baseline))
    for gap in range(half_window, 0, -1):
        middle, right = baseline[gap:], baseline[2 * gap :]
        for i in range(len(right)):
            means[i] = (baseline[i] + right[i]) / 2
        for i in range(len(right)):
            own, mean = middle[i], means[i]
            middle[i] = mean if mean < own else own


@STEPS.register
class Baseline(SpectrumStep):
    """`half_window` is in points, and should exceed the width of the widest peak."""

    name = "baseline"
    title = "baseline subtraction"
    source = "Ryan CG et al. (1988). Nucl Instrum Methods Phys Res B 34:396-402."

    shape: Shape = "snip"
    half_window: HalfWindow = 100

    def fit(self, training: Training) -> BaselineRemoved:
        return BaselineRemoved(self.shape, self.half_window)


@dataclass(frozen=True)
class Rescaled(Stage, kind="ion_current"):
    level: Level

    def run(self, mz: Floats, intensity: Floats, centroided: bool) -> Floats:
        if self.level == "total":
            level = intensity.sum() if centroided else np.trapezoid(intensity, mz)
        elif self.level == "median" and (intensity > 0).any():
            level = np.median(intensity[intensity > 0])
        else:
            level = intensity.max()
        return intensity / level if level > 0 else intensity


@STEPS.register
class IonCurrent(SpectrumStep):
    """Divides by the area under the spectrum, its median positive intensity, or its highest."""

    name = "ion_current"
    title = "normalisation of each spectrum's ion current"

    level: Level = "total"

    def fit(self, training: Training) -> Rescaled:
        return Rescaled(self.level)


@STEPS.register
class DetectPeaks(SpectrumStep):
    """A peak is the highest point within `half_window` points, above `snr` times the noise: the
    spectrum's median absolute deviation. Every point of a centroided spectrum is a peak."""

    name = "detect_peaks"
    title = "peak detection"
    source = "Gibb S, Strimmer K (2012). Bioinformatics 28:2270-2271."

    half_window: HalfWindow = 20
    snr: NonNegativeFloat = 2.0

    def fit(self, training: Training) -> PeakFinder:
        return PeakFinder(self.half_window, self.snr)
