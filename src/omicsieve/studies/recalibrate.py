"""Adapts a locked model to a new lab, from a few of its samples."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omicsieve import __version__
from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, counted
from omicsieve.protocol.adapt import Shift, recalibrated
from omicsieve.protocol.fingerprints import fingerprints
from omicsieve.protocol.matching import renamed
from omicsieve.protocol.model import Model
from omicsieve.protocol.model_file import FORMAT_VERSION, ModelFile
from omicsieve.protocol.profiles import PanelProfile
from omicsieve.runtime.workers import one_thread
from omicsieve.studies.inspect import account
from omicsieve.studies.summary import Summary, doubt_caveats, headline

LEAST_SAMPLES = 5
_ADVISED_SAMPLES = 20


class RecalibrationSummary(Summary):
    kind: str = "recalibrate"
    samples: int
    labelled: bool
    parent: str  # the checksum of the model that was adapted
    signature: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Recalibration:
    summary: RecalibrationSummary
    model: ModelFile
    shifts: pd.DataFrame  # feature, symbol, offset, spread


def recalibrate(stored: ModelFile, cohort: Cohort) -> Recalibration:
    if cohort.has_outcome:
        cohort = cohort.replace(outcome=stored.model.link.match(cohort.outcome))
    matched, declined = renamed(stored, cohort)
    usable = matched.take(np.flatnonzero(declined == ""))
    if (units := len(np.unique(usable.units))) < LEAST_SAMPLES:
        raise InputError(
            f"A lab's scale cannot be learnt from {counted(units, 'independent sample')}. Give at "
            f"least {LEAST_SAMPLES}, and better {_ADVISED_SAMPLES}."
        )
    with one_thread():
        model, shifts = recalibrated(stored, usable)
    source = counted(len(usable), f"{'' if cohort.has_outcome else 'un'}labelled sample")
    table = _table(model, shifts)
    child = {
        "format_version": FORMAT_VERSION,
        "omicsieve_version": __version__,
        "about": [*stored.about, f"Recalibrated to another lab on {source}."],
        "model": model,
        # What is known of other features holds for the first lab only.
        "levels": [replace(level, profile=None) for level in stored.levels],
        "training_samples": [*stored.training_samples, *fingerprints(model, usable)],
        "profiles": [_in_one_lab(profile, units) for profile in stored.profiles],
        "parent": stored.checksum,
    }
    caveats = ["it is not yet tested there"]
    if units < _ADVISED_SAMPLES:
        caveats.append("so few samples give the lab's offsets only roughly")
    if not (cohort.has_outcome and stored.profiles):
        caveats.append("it assumes that they have the training cohort's mix of outcomes")
    summary = RecalibrationSummary(
        verdict=stored.with_doubt(
            f"{headline(f'The model is adapted to this lab from {source}', caveats)} Validate it "
            f"on other samples. Its {counted(len(table), 'marker')}, weights and threshold are "
            "unchanged."
        ),
        caveats=[*doubt_caveats(stored.doubt), *caveats],
        account=account(cohort.replace(notes=matched.notes)),
        samples=len(usable),
        labelled=cohort.has_outcome,
        parent=stored.checksum,
        signature=stored.signature,
        warnings=_warnings(stored, cohort, units),
    )
    return Recalibration(summary, ModelFile(**dict(stored) | child), table)


def _in_one_lab(profile: PanelProfile | None, samples: int) -> PanelProfile | None:
    if profile is None:
        return None
    spreads = np.array([min(profile.markers.spreads[0], 0.8), max(profile.markers.spreads[1], 1)])
    markers = replace(profile.markers, batch_offsets=np.empty(0), spreads=spreads)
    return replace(profile, markers=markers, samples=min(profile.samples, samples))


def _table(model: Model, shifts: list[Shift]) -> pd.DataFrame:
    offsets, spreads = (np.concatenate(part) for part in zip(*shifts, strict=True))
    names = {"feature": model.markers.ids, "symbol": model.markers.detail("symbol")}
    return pd.DataFrame({**names, "offset": offsets, "spread": spreads})


def _warnings(stored: ModelFile, cohort: Cohort, units: int) -> list[str]:
    lines = [stored.warning] if stored.warning else []
    if units < _ADVISED_SAMPLES:
        lines.append(f"With only {units} samples, the lab's offsets are known roughly.")
    if not (cohort.has_outcome and stored.profiles):
        lines.append(
            "The samples are taken to have about the training cohort's mix of outcomes. If they "
            "are nearly all of one kind, the calls will lean the other way."
        )
    return lines
