"""Testing a locked model on an independent cohort."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from omicsieve.api.command import with_options
from omicsieve.api.model import SignatureModel, Weights, load_model, read_for_signature
from omicsieve.api.read import Data, as_cohort, check_data, note_account
from omicsieve.api.results import KeysOf, Result
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Purpose
from omicsieve.document.page import Page
from omicsieve.errors import InputError, option
from omicsieve.options.commands import Validate
from omicsieve.options.lists import as_list
from omicsieve.readers.cohort.published import is_signature, read_signature
from omicsieve.report.published import signature_methods, signature_page
from omicsieve.report.validate import validation_methods, validation_page
from omicsieve.runtime.inputs import FileId, file_ids
from omicsieve.studies.comparisons.questions import Questions
from omicsieve.studies.validate import study
from omicsieve.studies.validate.published import SignatureValidation, validate_signature

Given = SignatureModel | str | Path


class ValidateResult(Result, KeysOf[study.ValidationSummary]):
    """The result of `validate`. Its table `predictions` has a row for each sample."""

    predictions: pd.DataFrame

    def __init__(
        self, validation: study.Validation | SignatureValidation, inputs: Iterable[FileId]
    ) -> None:
        super().__init__(validation.summary, {"predictions": validation.predictions})
        self._validation = validation
        self._inputs = frozenset(inputs)

    def page(self) -> Page:
        if isinstance(self._validation, SignatureValidation):
            return signature_page(self._validation)
        return validation_page(self._validation)

    @property
    def methods(self) -> str:
        """The text of methods.md."""
        if isinstance(self._validation, SignatureValidation):
            return signature_methods(self._validation)
        return validation_methods(self._validation)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        super().write(folder, jobs)
        (folder / "methods.md").write_text(self.methods, "utf-8")


@with_options
def validate(
    model: Given | Sequence[Given] | Mapping[str, Given] | Weights,
    cohort: Data,
    **options: Unpack[Validate],
) -> ValidateResult:
    """Apply a model, unchanged, to a cohort with known outcomes.

    Args:
        model: A model, or its file. Given several, it reports the best, and corrects its score
            for that choice. You can also give a published signature: a file, dict or Series of
            features with their weights.
        cohort: A Cohort, or the data to read with the options of `read`. The outcome's column
            is by default the one that the model names.

    Returns:
        The `performance`, its `agreement` with the discovery's, and the `predictions`.

    Examples:
        >>> cohort = sv.demo_cohort()
        >>> model = sv.discover(cohort.take(np.arange(0, 79, 2)), "quick").model
        >>> sv.validate(model, cohort.take(np.arange(1, 79, 2))).samples
        39
    """
    check_data(cohort, options)
    listed = model if isinstance(model, list | tuple) else [model]
    if any(map(is_signature, listed)):
        return _of_signature(listed, cohort, options)
    if not isinstance(model, Mapping):
        model = {
            f"model {n}" if isinstance(one, SignatureModel) else str(one): one
            for n, one in enumerate(as_list(model), 1)
        }
    if not model:
        raise InputError("Give at least one model to validate.")
    loaded = {str(name): load_model(one) for name, one in model.items()}  # type: ignore[arg-type]
    if not isinstance(cohort, Cohort):
        cohort = read_with_outcome(next(iter(loaded.values())), cohort, dict(options))
    stored = {name: one.stored for name, one in loaded.items()}
    cohort = cohort.replace(
        outcome=cohort.outcome.with_purpose(Purpose(time_unit=options["time_unit"]))
    )
    validation = study.validate(
        stored,
        cohort,
        options["standardise"],
        options["prevalence"],
        options["seed"],
        options["horizon"],
        Questions.of(options),
    )
    return ValidateResult(validation, (file for one in loaded.values() for file in one.source))


def _of_signature(given: Sequence[Any], data: Data, options: Mapping[str, Any]) -> ValidateResult:
    if len(given) > 1:
        raise InputError("A signature is validated alone. Give it without other models.")
    if options["prevalence"] is not None:
        raise InputError(
            f"A signature has no threshold, so it has no predictive values. Leave "
            f"{option('prevalence')} out.",
            about="prevalence",
        )
    signature = read_signature(given[0])
    cohort = as_cohort(data, options, partial(read_for_signature, signature))
    purpose = Purpose(horizons=options["horizon"] or (), time_unit=options["time_unit"])
    cohort = cohort.replace(outcome=cohort.outcome.with_purpose(purpose))
    note_account(cohort)
    validation = validate_signature(signature, cohort, Questions.of(options), options["seed"])
    return ValidateResult(validation, file_ids(Path(f) for f in given if isinstance(f, str | Path)))


def read_with_outcome(model: SignatureModel, data: Data, options: dict[str, Any]) -> Cohort:
    if options["outcome"] is None:
        outcome, *event = model.stored.outcome
        options |= {"outcome": outcome, "event": options["event"] or next(iter(event), None)}
    cohort = as_cohort(data, options, model.read)
    # Unless it is stated, the positive class is the model's, whichever is the rarer here.
    link = model.stored.model.link.facing(cohort.outcome)
    note_account(cohort.replace(outcome=link.match(cohort.outcome)))
    return cohort
