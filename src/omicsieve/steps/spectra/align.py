"""Warps each spectrum's m/z axis onto the peaks that most training spectra share."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from omicsieve.data.factor import Factor
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.steps.base import STEPS, FittedStep
from omicsieve.steps.spectra.clusters import Frequency, Tolerance, common_peaks, nearest
from omicsieve.steps.spectra.trace import SpectrumStep, Trace, each_trace, training_traces

Warp = Literal["lowess", "linear", "quadratic"]

LEAST_MATCHES = 5
# Errors of calibration that are tried, in tolerances.
_DRIFTS = np.linspace(-5, 5, 41)
_LANDMARKS = 30
_LOWESS_SPAN, _LOWESS_PASSES, _LOWESS_KNOTS = 2 / 3, 4, 25


@dataclass(frozen=True)
class Aligned(FittedStep, kind="aligned"):
    """A spectrum with too few of the `reference` peaks stays as it was measured."""

    reference: Floats
    tolerance: Tolerance
    warp: Warp

    def apply(self, values: Array, batches: Factor | None) -> Array:
        return each_trace(values, self._align)

    def matches(self, trace: Trace) -> tuple[Floats, Floats]:
        """The measured m/z of the peaks that match a reference peak, and their distance to it."""
        mz = trace.peaks.mz
        if len(mz) == 0 or len(self.reference) == 0:
            return np.empty(0), np.empty(0)
        pairs = self._pairs(mz, self.reference)
        if len(pairs[0]) >= 0.9 * len(self.reference):
            return pairs
        # A spectrum that is off by over the tolerance as a whole would match the wrong peaks.
        drift = np.nan_to_num(_drift(mz, self.reference, self.tolerance))
        return max(pairs, self._pairs(mz, self.reference * (1 + drift)), key=lambda p: len(p[0]))

    def _pairs(self, mz: Floats, expected: Floats) -> tuple[Floats, Floats]:
        found = mz[nearest(mz, expected)]
        mutual = nearest(expected, found) == np.arange(len(found))
        close = mutual & (np.abs(expected - found) <= self.tolerance * expected)
        return found[close], (self.reference - found)[close]

    def _align(self, trace: Trace) -> Trace:
        places, shifts = self.matches(trace)
        if len(places) < LEAST_MATCHES:
            return trace
        if self.warp == "lowess":
            return replace(trace, warp=_lowess(places, shifts))
        curve = np.polynomial.Polynomial.fit(places, shifts, 1 if self.warp == "linear" else 2)
        return replace(trace, warp=(places, curve(places)))


def _drift(mz: Floats, expected: Floats, tolerance: float) -> float:
    """The relative m/z offset of these peaks from the reference. NaN if none fits most of them."""
    if len(mz) == 0:
        return np.nan
    drifted = expected * (1 + tolerance * _DRIFTS[:, None])
    errors = np.minimum(np.abs(mz[nearest(mz, drifted)] / drifted - 1), tolerance).mean(axis=1)
    if errors.min() >= tolerance / 2:
        return np.nan
    # Where peaks lie as close as isotopes, every drift fits about as well as none.
    is_clear = errors.min() < errors[len(errors) // 2] - tolerance / 4
    return tolerance * float(_DRIFTS[errors.argmin()]) if is_clear else 0.0


def _roughly_aligned(traces: list[Trace], tolerance: float) -> list[Trace]:
    """Spectra of runs that were calibrated differently would share peaks only by chance."""
    typical = sorted((t.peaks for t in traces), key=lambda peaks: len(peaks.mz))[len(traces) // 2]
    landmarks = np.sort(typical.mz[np.argsort(typical.height)[-_LANDMARKS:]])
    if len(landmarks) < LEAST_MATCHES:
        return traces
    drifts = np.array([_drift(trace.peaks.mz, landmarks, tolerance) for trace in traces])
    traces, scales = list(traces), (1 + np.nanmedian(drifts)) / (1 + drifts)
    for i in np.flatnonzero(np.abs(scales - 1) > 0.6 * tolerance):
        ends = traces[i].mz[[0, -1]]
        traces[i] = replace(traces[i], warp=(ends, ends * (scales[i] - 1)))
    return traces


def _lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Cleveland's (1979) robust local lines, at some of the ascending `x`."""
    count = min(len(x), _LOWESS_KNOTS)
    knots = x[np.arange(count) * (len(x) - 1) // (count - 1)]
    trust, fitted = np.ones(len(x)), np.zeros(count)
    for _ in range(_LOWESS_PASSES):
        _local_lines(x, y, trust, max(int(_LOWESS_SPAN * len(x)), 4), knots, fitted)
        errors = np.abs(y - np.interp(x, knots, fitted))
        limit = 6 * np.sort(errors)[len(x) // 2] + 1e-9
        trust = np.maximum(1 - (errors / limit) ** 2, 0) ** 2
    return knots, fitted


@summing_kernel
def _local_lines(x: Floats, y: Floats, trust: Floats, span: int, at: Floats, fit: Floats) -> None:
    first = 0
    for k in range(len(at)):
        while first + span < len(x) and at[k] - x[first] > x[first + span] - at[k]:
            first += 1
        reach = max(at[k] - x[first], x[first + span - 1] - at[k])
        total = sx = sy = sxx = sxy = 0.0
        for i in range(first, first + span):
            offset = (x[i] - at[k]) / reach
            weight = trust[i] * (1 - abs(offset) ** 3) ** 3
            total += weight
            sx += weight * offset
            sy += weight * y[i]
            sxx += weight * offset * offset
            sxy += weight * offset * y[i]
        spread = total * sxx - sx * sx
        if spread > 1e-6 * total * total:
            fit[k] = (sy * sxx - sx * sxy) / spread
        elif total > 0:
            fit[k] = sy / total


@STEPS.register
class Align(SpectrumStep):
    """Reference peaks are those found in `frequency` of the training spectra."""

    name = "align"
    title = "alignment to reference peaks"
    source = "Gibb S, Strimmer K (2012). Bioinformatics 28:2270-2271."

    tolerance: Tolerance = 0.002
    frequency: Frequency = 0.9
    warp: Warp = "lowess"

    def fit(self, training: Training) -> Aligned:
        traces = _roughly_aligned(training_traces(training), self.tolerance)
        reference = common_peaks(traces, self.tolerance, self.frequency)
        return Aligned(reference, self.tolerance, self.warp)
