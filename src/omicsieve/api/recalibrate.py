"""Adapting a locked model to a new lab."""

from pathlib import Path
from typing import Any, Unpack

from omicsieve.api.command import with_options
from omicsieve.api.model import SignatureModel, load_model
from omicsieve.api.read import Data, as_cohort, note_account
from omicsieve.api.results import KeysOf, Result
from omicsieve.api.validate import read_with_outcome
from omicsieve.data.cohort import Cohort
from omicsieve.document.page import Page
from omicsieve.options.commands import Recalibrate
from omicsieve.options.groups import only
from omicsieve.options.shared import Reading
from omicsieve.report.recalibrate import recalibration_methods, recalibration_page
from omicsieve.runtime.progress import note
from omicsieve.studies import recalibrate as study


class RecalibrateResult(Result, KeysOf[study.RecalibrationSummary]):
    """The result of `recalibrate`. `tables["shifts"]` has the change to each marker.

    Attributes:
        model: The model for the new lab.
    """

    def __init__(self, recalibration: study.Recalibration, parent: SignatureModel) -> None:
        super().__init__(recalibration.summary, {"shifts": recalibration.shifts})
        self._recalibration, self._inputs = recalibration, parent.source
        self.model = SignatureModel(recalibration.model)

    def page(self) -> Page:
        return recalibration_page(self._recalibration)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        super().write(folder, jobs)
        self.model.save(folder / "model.json")
        (folder / "methods.md").write_text(recalibration_methods(self._recalibration), "utf-8")


@with_options
def recalibrate(
    model: SignatureModel | str | Path, cohort: Data, **options: Unpack[Recalibrate]
) -> RecalibrateResult:
    """Adapt a model to another lab's scale, so that it can predict that lab's single samples.

    Args:
        model: A model, its file, or the result folder that has one.
        cohort: A few of the lab's samples: a Cohort, or the data to read with the options of
            `read`. Their outcome is used if the model's column is there, or another is named.

    Returns:
        The new `model`, with the same panel, weights and threshold.

    Examples:
        >>> cohort = sv.demo_cohort()
        >>> model = sv.discover(cohort.take(np.arange(0, 79, 2)), "quick").model
        >>> adapted = sv.recalibrate(model, cohort.take(np.arange(1, 40, 2))).model
        >>> adapted.signature == model.signature
        True
    """
    parent = load_model(model)
    samples = (
        as_cohort(cohort, options)
        if isinstance(cohort, Cohort)
        else _read(parent, cohort, dict(options))
    )
    result = RecalibrateResult(study.recalibrate(parent.stored, samples), parent)
    for line in result.warnings:
        note(line)
    return result


def _read(model: SignatureModel, data: Any, options: dict[str, Any]) -> Cohort:
    if options["outcome"] is None:
        tables = data if isinstance(data, list | tuple) else [data]
        cohort = model.read(*tables, **only(Reading, options))
        features = (name for block in cohort.blocks for name in block.features.ids)
        if not {*cohort.samples, *features}.issuperset(model.stored.outcome):
            note_account(cohort)
            return cohort
    return read_with_outcome(model, data, options)
