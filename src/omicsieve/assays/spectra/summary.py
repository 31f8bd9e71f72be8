"""What the steps did to a cohort's spectra, and what the markers look like in them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.assays.base import FittedBlock
from omicsieve.assays.spectra.replicates import replicate_warnings
from omicsieve.data.sampling import evenly
from omicsieve.errors import InputError, counted
from omicsieve.runtime.arrays import Bools, Floats, Objects
from omicsieve.steps.base import Prepared
from omicsieve.steps.spectra import quality
from omicsieve.steps.spectra.align import LEAST_MATCHES, Aligned
from omicsieve.steps.spectra.bins import Bins, PeakBins
from omicsieve.steps.spectra.clusters import nearest
from omicsieve.steps.spectra.signal import BaselineRemoved, Rescaled, Stabilised
from omicsieve.steps.spectra.trace import Trace

_MOST_OVERLAID = 24
_WINDOW_POINTS = 161


@dataclass(frozen=True)
class BlockSpectra:
    centroided: bool
    notes: list[str]
    warnings: list[str]  # these name the empty and poor spectra
    example_name: str
    example: pd.DataFrame  # mz, intensity, baseline, peak
    alignment: pd.DataFrame | None  # sample, mz, before, after
    markers: dict[str, pd.DataFrame]  # group, mz, intensity, in_bin


class _Binned(NamedTuple):
    part: Prepared
    bins: Bins
    ids: Objects


def binned(block: FittedBlock) -> _Binned:
    part = block.prepare(block.chain)
    bins = next(step for step in part.steps if isinstance(step, Bins))
    return _Binned(part, bins, bins.features(part.block.features).ids)


def summarise_spectra(block: FittedBlock) -> BlockSpectra:
    name, (part, bins, ids) = block.name, binned(block)
    if len(ids) == 0:
        raise InputError(
            f"The spectra of {name!r} have no peak in common. Check that they are not empty, or "
            'lower the snr of "detect_peaks" or the frequency of "bin_peaks" in a protocol.'
        )
    cohort = block.cohort.take(part.rows)
    traces = quality.before_binning(part.steps, cohort.block(name).copy_values())
    detected = traces[0].finder is not None
    counts = np.array([len(t.peaks.mz) if detected else int(t.intensity.any()) for t in traces])
    example = int(np.argsort(counts, kind="stable")[len(counts) // 2])
    notes, alignment = [_account(traces, counts if detected else None, bins)], None
    if aligned := next((s for s in reversed(part.steps) if isinstance(s, Aligned)), None):
        notes.append(_alignment_note(traces, aligned))
        alignment = _alignment(traces, cohort.sample_ids, aligned)
    faults = quality.faults(part.steps, traces) | (_weak(traces, counts) if detected else {})
    bands, places = cohort.outcome.bands, {marker: j for j, marker in enumerate(ids)}
    return BlockSpectra(
        centroided=bins.centroided,
        notes=notes,
        warnings=replicate_warnings(cohort, part.values) + quality.named(faults, cohort.sample_ids),
        example_name=cohort.sample_ids[example],
        example=_example(traces[example]),
        alignment=alignment,
        # A later step may have made other features of the bins, such as components.
        markers={m: _around(traces, bands, bins, places[m]) for m in block.markers if m in places},
    )


def _account(traces: list[Trace], counts: Floats | None, bins: Bins) -> str:
    kind = "centroided" if bins.centroided else "profile"
    text = counted(len(traces), f"{kind} spectrum", f"{kind} spectra")
    if counts is not None:
        text += f", with a median of {np.median(counts):,.0f} peaks each,"
    features = "binned peak" if isinstance(bins, PeakBins) else "fixed-width bin"
    text += f" gave {counted(len(bins.centres), features)}."
    return text + " Centroids need no smoothing or baseline subtraction." * bins.centroided


def _weak(traces: list[Trace], counts: Floats) -> dict[str, Bools]:
    """Faults that show beside the other spectra."""
    clarity = np.array([_highest_over_noise(trace) for trace in traces])
    noisy = (clarity > 0) & (clarity < np.median(clarity) / 10)
    return {
        "under a third of the usual number of peaks": counts < np.median(counts) / 3,
        "under a tenth of the usual signal-to-noise ratio": noisy,
    }


def _highest_over_noise(trace: Trace) -> float:
    peaks = trace.peaks
    return float(peaks.height.max(initial=0.0) / peaks.noise) if peaks.noise > 0 else 0.0


def _example(trace: Trace) -> pd.DataFrame:
    shown, baseline = replace(trace, stages=()).compute(), np.full(len(trace.mz), np.nan)
    place = next((i for i, s in enumerate(trace.stages) if isinstance(s, BaselineRemoved)), None)
    if place is not None and not trace.spectrum.centroided:
        earlier = trace.stages[:place]
        before = replace(trace, stages=earlier).compute()
        baseline = before - replace(trace, stages=trace.stages[: place + 1]).compute()
        if any(isinstance(stage, Rescaled) for stage in earlier):
            shown = before
        else:
            for stage in reversed(earlier):
                baseline = stage.undo(baseline) if isinstance(stage, Stabilised) else baseline
    peak = np.isin(trace.mz, trace.peaks.mz if trace.finder else [])
    return pd.DataFrame({"mz": trace.mz, "intensity": shown, "baseline": baseline, "peak": peak})


def _alignment_note(traces: list[Trace], aligned: Aligned) -> str:
    before, after = [], []
    for trace in traces:
        if trace.warp is not None:
            places, shifts = aligned.matches(trace)
            before.append(np.abs(shifts) / places)
            after.append(np.abs(places + shifts - trace.aligned(places)) / places)
    if not before:
        return (
            f"The spectra were not aligned: each needs {LEAST_MATCHES} reference peaks, and "
            f"they share {len(aligned.reference)}. To find more, lower the frequency of the step "
            '"align", or raise its tolerance.'
        )
    was, now = (1e6 * np.median(np.concatenate(part)) for part in (before, after))
    if was < 0.5:
        return "The spectra were aligned already."
    return (
        f"Alignment to {len(aligned.reference):,} reference peaks brought their median error from "
        f"{was:,.0f} to {now:,.0f} ppm."
    )


def _alignment(traces: list[Trace], samples: Objects, aligned: Aligned) -> pd.DataFrame | None:
    """Some spectra around the tallest reference peak."""
    rows = np.flatnonzero([trace.warp is not None for trace in traces])
    if len(rows) == 0:
        return None
    rows = rows[evenly(len(rows), _MOST_OVERLAID)]
    heights = [traces[i].peaks.height[nearest(traces[i].peaks.mz, aligned.reference)] for i in rows]
    centre = aligned.reference[np.median(heights, axis=0).argmax()]
    moved = max(abs(traces[i].measured(centre) - centre) for i in rows)
    grid = centre + (aligned.tolerance * centre + moved) * np.linspace(-1, 1, _WINDOW_POINTS)
    tables = [
        pd.DataFrame(
            {
                "sample": samples[i],
                "mz": grid,
                "before": _on_grid(replace(traces[i], warp=None), grid),
                "after": _on_grid(traces[i], grid),
            }
        )
        for i in rows
    ]
    return pd.concat(tables, ignore_index=True)


def _on_grid(trace: Trace, grid: Floats) -> Floats:
    """Intensities on an even grid of aligned m/z. A centroid is drawn as a narrow bell."""
    if len(trace.mz) == 0:
        return np.zeros(len(grid))
    if not trace.spectrum.centroided:
        return np.asarray(np.interp(trace.measured(grid), trace.mz, trace.intensity))
    places = trace.aligned(trace.mz)
    near = slice(*places.searchsorted(grid[[0, -1]]))
    distances = (grid[:, None] - places[near]) / (4 * (grid[1] - grid[0]))
    return np.asarray(np.exp(-(distances**2) / 2) @ trace.intensity[near])


def _around(traces: list[Trace], bands: pd.Categorical, bins: Bins, j: int) -> pd.DataFrame:
    reach = 2 * (bins.highs[j] - bins.lows[j])
    grid = bins.centres[j] + reach * np.linspace(-1, 1, _WINDOW_POINTS)
    heights = np.array([_on_grid(trace, grid) for trace in traces])
    inside = (grid >= bins.lows[j]) & (grid <= bins.highs[j])
    tables = [
        pd.DataFrame({"group": name, "mz": grid, "intensity": heights[bands == name].mean(axis=0)})
        for name in bands.remove_unused_categories().categories
    ]
    return pd.concat([table.assign(in_bin=inside) for table in tables], ignore_index=True)
