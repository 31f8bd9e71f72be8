"""Quality control: finds spectra that are not comparable with the training spectra."""

from collections.abc import Sequence

import numpy as np

from omicsieve.errors import listing
from omicsieve.runtime.arrays import Array, Bools, Objects
from omicsieve.steps.base import FittedStep
from omicsieve.steps.spectra.align import LEAST_MATCHES, Aligned
from omicsieve.steps.spectra.bins import Bins
from omicsieve.steps.spectra.signal import Restricted
from omicsieve.steps.spectra.trace import Trace, as_traces

EMPTY = "no peak, and stays empty"


def before_binning(steps: Sequence[FittedStep], values: Array) -> list[Trace]:
    for step in steps:
        if isinstance(step, Bins):
            break
        values = step.apply(values, None)
    return as_traces(values)


def faults(steps: Sequence[FittedStep], traces: list[Trace]) -> dict[str, Bools]:
    """By description, the spectra that have a fault. Each is judged on its own."""
    found = {EMPTY: [not (len(t.peaks.mz) if t.finder else t.intensity.any()) for t in traces]}
    for step in steps:
        if isinstance(step, Restricted):
            short = [_falls_short(trace, step) for trace in traces]
            found["a shorter m/z range than usual, which distorts its normalisation"] = short
        elif isinstance(step, Aligned) and len(step.reference) >= LEAST_MATCHES:
            least = max(len(step.reference) / 2, LEAST_MATCHES)
            fault = (
                "few of the reference peaks, so it may be poor, miscalibrated or of another kind"
            )
            found[fault] = [len(step.matches(trace)[0]) < least for trace in traces]
    return {fault: np.array(own, np.bool_) for fault, own in found.items()}


def _falls_short(trace: Trace, wanted: Restricted) -> bool:
    mz, usual = trace.spectrum.mz, wanted.covered
    if trace.spectrum.centroided or len(mz) == 0:
        return False
    return bool(min(mz[-1], usual[1]) - max(mz[0], usual[0]) < 0.97 * (usual[1] - usual[0]))


def named(found: dict[str, Bools], samples: Objects) -> list[str]:
    """A sentence for each fault. An empty spectrum is named once."""
    lines = []
    for fault, own in found.items():
        if len(names := samples[own if fault == EMPTY else own & ~found[EMPTY]]):
            each = "1 spectrum has" if len(names) == 1 else f"Each of {len(names):,} spectra has"
            lines.append(f"{each} {fault}: {listing(names, 30)}.")
    return lines
