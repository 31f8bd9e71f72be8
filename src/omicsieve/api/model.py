"""A trained model, as users apply it."""

from collections.abc import Mapping, Sized
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from omicsieve.api.command import LoadedFromFile, with_options
from omicsieve.api.read import is_paths
from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, option
from omicsieve.options.groups import only
from omicsieve.options.reading import ReadOptions
from omicsieve.options.shared import Applying, Reading
from omicsieve.protocol.matching import input_ids, match
from omicsieve.protocol.model_file import ModelFile
from omicsieve.readers.cohort.assemble import read_cohort
from omicsieve.readers.cohort.published import Signature, is_signature, read_signature
from omicsieve.runtime.inputs import FileId, file_ids
from omicsieve.runtime.progress import note

type Weights = Mapping[str, float] | pd.Series


class SignatureModel(LoadedFromFile):
    """A trained panel, with all its preprocessing. `discover` and `load_model` give one."""

    def __init__(self, stored: ModelFile, source: frozenset[FileId] = frozenset()) -> None:
        self.stored, self.source = stored, source

    def __repr__(self) -> str:
        markers = f"Model of {', '.join(self.signature) or 'no marker'}."
        return f"<{' '.join([self.stored.warning, markers, *self.stored.about]).lstrip()}>"

    @property
    def signature(self) -> list[str]:
        """The ids of the panel's features, in order of rank."""
        return self.stored.signature

    def save(self, path: str | Path) -> None:
        """Write a model file. It may replace an unedited model, and no other file."""
        target = Path(path).expanduser().resolve()
        if target.exists() and not _is_replaceable(target):
            raise InputError(
                f"{path} exists and is not a model as omicsieve wrote it, so it is not replaced. "
                "Name another file."
            )
        self.stored.write(target)

    def read(self, *data: Any, **options: Unpack[Reading]) -> Cohort:
        """Like `omicsieve.read`, but finds a table's orientation from the model's features."""
        if len(data) == 1 and isinstance(data[0], Cohort):
            return data[0]
        if len(data) == 1 and isinstance(data[0], pd.Series):
            data = (data[0].to_frame().T.infer_objects(),)
        elif len(data) == 1 and hasattr(data[0], "__array_interface__"):
            return Cohort(data[0].reshape(-1, data[0].shape[-1]))
        elif len(data) == 1 and isinstance(data[0], list) and _are_numbers(data[0]):
            return Cohort(data[0] if isinstance(data[0][0], Sized) else [data[0]])
        return read_cohort(
            data, ReadOptions(**options, known_features=input_ids(self.stored.model))
        )

    @with_options
    def predict(self, *data: Any, **options: Unpack[Applying]) -> pd.DataFrame:
        """Predict new samples.

        Args:
            data: A Cohort, an array, or whatever `omicsieve.read` takes.

        Returns:
            The table that `omicsieve.predict` gives.
        """
        if warning := self.stored.warning:
            note(warning)
        cohort = self.read(*data, **only(Reading, options))
        matched = match(self.stored.at(options["horizon"]), cohort, options["standardise"])
        matched.require_scale()
        cohort, declined = matched.cohort, matched.declined
        for line in cohort.notes:
            note(line)
        link, predictions = matched.model.link, matched.predict()
        table = link.table(predictions)
        called = table[declined == ""]
        for line in link.remarks(predictions.take(np.flatnonzero(declined == ""))):
            note(line)
        notes = [f"{warning} {reason}".strip() for reason in declined]
        table = called.reindex(table.index).assign(note=notes)
        table.insert(0, "sample", cohort.sample_ids)
        return table


def _is_replaceable(path: Path) -> bool:
    """Whether it is an empty file, or a model whose checksum holds."""
    try:
        return path.is_file() and (path.stat().st_size == 0 or bool(ModelFile.read(path)))
    except InputError:
        return False


def _are_numbers(items: list[Any]) -> bool:
    """A list of one sample's values, or of samples, and not one of paths."""
    return bool(items) and not isinstance(items[0], str | PathLike)


@with_options
def predict(
    model: SignatureModel | str | Path | Weights, cohort: Any, **options: Unpack[Applying]
) -> pd.DataFrame:
    """Apply a model to new samples.

    Args:
        model: A model, its file, or the result folder that has one. A published signature (a
            file, dict or Series of features with their weights) gives sample and score alone.
        cohort: A Cohort, an array, or the data to read with the options of `read`.

    Returns:
        The columns sample, prediction and score, p_<class> for each class or risk_by_<time> for
        each horizon, and note. A sample that gets no call has an empty prediction and score, and
        the reason in `note`. If the model's discovery found no signal, every `note` starts with
        that warning.

    Examples:
        >>> list(sv.predict(sv.demo("quick").model, "expression.csv.gz"))[:3]
        ['sample', 'prediction', 'score']
    """
    data = cohort if isinstance(cohort, list | tuple) and is_paths(cohort) else [cohort]
    if is_signature(model):
        return _signature_scores(read_signature(model), data, options)
    return load_model(model).predict(*data, **options)  # type: ignore[arg-type]


def read_for_signature(signature: Signature, *data: Any, **options: Any) -> Cohort:
    if len(data) == 1 and isinstance(data[0], Cohort):
        return data[0]
    return read_cohort(data, ReadOptions(**options, known_features=frozenset(signature.weights)))


def _signature_scores(signature: Signature, data: Any, options: Mapping[str, Any]) -> pd.DataFrame:
    from omicsieve.studies.validate.signature_score import score_signature

    if options["horizon"]:
        raise InputError(
            f"A signature gives no probabilities. Leave {option('horizon')} out.", about="horizon"
        )
    cohort = read_for_signature(signature, *data, **only(Reading, options))
    scored = score_signature(signature, cohort)
    for line in (*cohort.notes, *scored.notes):
        note(line)
    return pd.DataFrame({"sample": cohort.sample_ids, "score": scored.scores[:, 0]})


def load_model(path: str | Path | SignatureModel) -> SignatureModel:
    """Open a saved model.

    Args:
        path: A model.json, or the result folder that has one.

    Returns:
        The model, with its `signature` and `predict`.

    Examples:
        >>> result = sv.demo("quick", out="result")
        >>> sv.load_model("result").signature == result.signature
        True
    """
    if isinstance(path, SignatureModel):
        return path
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"A {type(path).__name__} is no model. Give a model.json, a result's `model`, or a "
            "fitted estimator's `model_`."
        )
    file = Path(path) / "model.json" if Path(path).is_dir() else Path(path)
    return SignatureModel(ModelFile.read(file), frozenset(file_ids([file])))
