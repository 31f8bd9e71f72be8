"""Testing a locked model on an independent cohort."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from omicsieve.api.model import SignatureModel, load_model
from omicsieve.api.results import Result
from omicsieve.data.cohort import Cohort, require_cohort
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.protocol.spec import checked_prevalence
from omicsieve.report.validate import validation_page
from omicsieve.studies import validate as study

Given = SignatureModel | str | Path


class ValidateResult(Result):
    """Beside the keys of result.json: `predictions`."""

    def __init__(self, validation: study.Validation, models: Iterable[SignatureModel]) -> None:
        super().__init__(validation.summary, {"predictions": validation.predictions})
        self._validation = validation
        self._inputs = frozenset(file for model in models for file in model.source)

    def page(self) -> Page:
        return validation_page(self._validation)


def validate(
    model: Given | Sequence[Given] | Mapping[str, Given],
    cohort: Cohort,
    *,
    standardise: bool = False,
    prevalence: float | None = None,
    seed: int = 0,
) -> ValidateResult:
    """Apply a model, unchanged, to a cohort with known outcomes.

    Given several, it reports the best and corrects its score for the choice. `standardise`
    rescales each marker within this cohort, for one that was measured on another scale.
    """
    require_cohort(cohort)
    if not isinstance(model, Mapping):
        given = model if isinstance(model, Iterable) and not isinstance(model, str) else [model]
        model = {
            f"model {n}" if isinstance(one, SignatureModel) else str(one): one
            for n, one in enumerate(given, 1)
        }
    if not model:
        raise InputError("Give at least one model to validate.")
    loaded = {name: load_model(one) for name, one in model.items()}
    stored = {name: one.stored for name, one in loaded.items()}
    return ValidateResult(
        study.validate(stored, cohort, standardise, checked_prevalence(prevalence), seed),
        loaded.values(),
    )
