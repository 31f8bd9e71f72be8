"""The model file: versioned JSON that says what a model is, and holds no sample's values."""

import json
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from omicsieve import __version__
from omicsieve.assays.base import assay_named
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome
from omicsieve.errors import listing, option
from omicsieve.protocol.fingerprints import Fingerprints, fingerprints
from omicsieve.protocol.model import Branch, Model
from omicsieve.protocol.profiles import Level, PanelProfile, levels, panel_profile
from omicsieve.resampling.performance import Performance
from omicsieve.runtime.output import replacing
from omicsieve.runtime.stored import read_versioned, readable_json

FORMAT_VERSION = 2
MAX_BYTES = 1 << 30
DO_NOT_RELY = "Do not rely on this model."
NO_SIGNAL_AT_DISCOVERY = "This model's discovery found no reliable signal."


class ModelFile(BaseModel):
    format_version: Literal[1, 2]
    kind: Literal["model"]
    omicsieve_version: str
    about: list[str]
    outcome: list[str]  # its column, or the two of a survival outcome
    signature: list[str]
    performance: Performance | None
    doubt: str | None  # the discovery's verdict, if it found no signal
    model: Model
    widths: dict[str, int]  # by block, the number of features in training
    levels: list[Level]
    training_samples: list[Fingerprints]
    profiles: list[PanelProfile | None] = []  # for each member
    parent: str | None = None  # the checksum of the model that this one was recalibrated from
    covariates_alone: Model | None = None  # fitted on the same samples, for `validate`'s gain
    _read_checksum: str | None = None

    @staticmethod
    def of(
        model: Model,
        cohort: Cohort,
        performance: Performance | None = None,
        doubt: str | None = None,
        covariates_alone: Model | None = None,
    ) -> ModelFile:
        """For a model that was fitted on `cohort`."""
        return ModelFile(
            format_version=2,
            kind="model",
            omicsieve_version=__version__,
            about=[f"Trained on {len(cohort)} samples.", cohort.outcome.describe(), *needs(model)],
            outcome=list(cohort.outcome.table().columns),
            signature=list(model.markers.ids),
            performance=performance,
            doubt=doubt,
            covariates_alone=covariates_alone,
            model=model,
            widths={block.name: len(block.features) for block in cohort.blocks},
            levels=levels(model, cohort),
            training_samples=fingerprints(model, cohort),
            profiles=[panel_profile(member, cohort) for member in model.members],
        )

    def facing(self, outcome: Outcome) -> ModelFile:
        """The same model, with its scores for the positive class that the user stated."""
        models = {"model": self.model, "covariates_alone": self.covariates_alone}
        turned = {key: replace(m, link=m.link.facing(outcome)) for key, m in models.items() if m}
        return self.model_copy(update=turned)

    def at(self, horizons: Any) -> ModelFile:
        """The same model, for other horizons if the option `horizon` gives any."""
        if not horizons:
            return self
        model = replace(self.model, link=self.model.link.at(horizons))
        return self.model_copy(update={"model": model})

    @property
    def warning(self) -> str:
        """What must come first wherever the model is used. Empty if discovery found a signal."""
        return "" if self.doubt is None else f"{DO_NOT_RELY} At its discovery: {self.doubt}"

    def with_doubt(self, verdict: str) -> str:
        """The verdict of a later study of this model, led by the doubt if there is one."""
        return verdict if self.doubt is None else f"{NO_SIGNAL_AT_DISCOVERY} {verdict}"

    @property
    def checksum(self) -> str:
        """The one in its file."""
        return self._read_checksum or _checksum(self.model_dump(mode="json"))

    def write(self, path: str | Path) -> None:
        data = self.model_dump(mode="json")
        text = readable_json({**data, "checksum": _checksum(data)})
        with replacing(path) as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")

    @staticmethod
    def read(path: str | Path) -> ModelFile:
        return read_versioned(
            path,
            "model",
            version=FORMAT_VERSION,
            max_bytes=MAX_BYTES,
            parse=json.loads,
            build=_build,
        )


def _checksum(data: dict[str, Any]) -> str:
    """Of the content alone, so that a file may be indented or sorted anew, or have 1 for 1.0."""
    content = json.loads(json.dumps(data), parse_int=float)
    return blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=8).hexdigest()


def _build(data: dict[str, Any]) -> ModelFile:
    # One changed digit would still be a valid model, and give wrong predictions.
    checksum = data.pop("checksum", None)
    if data.get("kind") == "model" and checksum != _checksum(data):
        raise ValueError("it was damaged or changed after it was written")
    stored = ModelFile.model_validate(data)
    stored._read_checksum = checksum
    return stored


def needs(model: Model) -> list[str]:
    """What a user must know before they apply or share the model."""
    lines = [_whole_sample(branch) for branch in model.branches if branch.whole_sample]
    lines += dict.fromkeys(
        "Ancestry is part of the model, so a new sample also needs as many as possible, and at "
        f"least half, of {len(branch.inputs):,} SNPs of {branch.block!r}. {option('panel_only')} "
        "leaves ancestry out."
        for member in model.members
        for branch in member.covariates
        if branch.whole_sample
    )
    blocks = dict.fromkeys(branch.block for branch in model.branches)
    if model.blend is None and len(blocks) > 1:
        lines.append(
            f"One panel spans the blocks {listing(blocks, 10)}, so new samples need each. With "
            f"{option('integration', 'vote,stack')}, a model can predict without a block."
        )
    if model.holds_samples:
        lines.append(
            "This learner stores training samples' marker values in the model file. "
            "Share the file only as you would share the data."
        )
    return lines


def _whole_sample(branch: Branch) -> str:
    assay = assay_named(branch.assay)
    if assay.is_compositional:
        return (
            f"The markers are shares of each sample's total, so a new sample needs its whole "
            f"profile of {branch.block!r}. A taxon that it lacks counts as absent."
        )
    if not assay.is_table:
        return f"The markers are found in {assay.title}, so a new sample needs its whole one."
    return (
        "The recipe works on each sample as a whole, so a new sample needs not only the markers "
        f"but as many as possible, and at least half, of {len(branch.inputs):,} features of "
        f"{branch.block!r}. {option('panel_only')} admits only recipes that need nothing but the "
        "markers."
    )
