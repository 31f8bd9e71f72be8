"""Turns a form's choices into the command line's arguments."""

from typing import Any

from pydantic import BaseModel

from omicsieve.app.choices import Choices, FileField
from omicsieve.app.form_options import OFFERED, options_of
from omicsieve.app.uploads import Upload, Uploads
from omicsieve.data.block import COVARIATES
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.errors import InputError
from omicsieve.options.commands import as_flag
from omicsieve.options.groups import only
from omicsieve.options.shared import Reading
from omicsieve.runtime.output import file_stem


class Inputs(BaseModel):
    """What a command reads. Paths start from the workspace."""

    study: str
    model: str | None
    data: list[str]
    reading: dict[str, Any]  # by the names of ReadOptions
    standardise: bool
    paths: dict[str, str]  # by upload
    options: dict[str, Any] | None = None  # all of them, once the study's own are to be checked


def present_files(choices: Choices, uploads: Uploads) -> dict[FileField, list[Upload]]:
    return {
        field: [upload for upload in map(uploads.get, ids) if upload]
        for field, ids in choices.files.items()
    }


def _path(upload: Upload, choices: Choices) -> str:
    worksheet = choices.worksheet.get(upload.id)
    return f"{upload.path}#{worksheet}" if worksheet else upload.path


def _paths(uploads: list[Upload], choices: Choices) -> str | list[str]:
    first, *others = (_path(upload, choices) for upload in uploads)
    return [first, *others] if others else first


def _values(choices: Choices, files: dict[FileField, list[Upload]]) -> dict[str, Any]:
    """The study's options that the form sets. Lists stay lists, and numbers are still text."""
    blocks = _named(files.get("data", []), choices)
    assays = {name: assay for name, one in blocks.items() if (assay := choices.assay.get(one.id))}
    filled, options = choices.filled, options_of(choices.study)
    values = {
        **{name: choices[name] for name in options if name in filled},
        **{name: _paths(found, choices) for name, found in files.items() if found},
        "where": {column: kept for column, kept in choices.where.items() if kept},
        "assay": ",".join(
            f"{name}={kind}" if len(blocks) > 1 else kind for name, kind in assays.items()
        ),
    }
    return {name: values[name] for name in options if values.get(name, "") not in ("", [], {})}


def refused_values(choices: Choices) -> dict[str, str]:
    """By field, the message for each value that its option does not allow."""
    problems, options = {}, options_of(choices.study)
    for name, value in _values(choices, {}).items():
        try:
            options[name].check(name, options[name].from_text(value))
        except InputError as error:
            problems[name] = str(error)
    return problems


def inputs_of(choices: Choices, uploads: Uploads, checked: bool = False) -> Inputs:
    files = present_files(choices, uploads)
    blocks, values = _named(files.get("data", []), choices), _values(choices, files)
    return Inputs(
        study=choices.study,
        model=next((upload.path for upload in files.get("model", [])), None),
        data=[
            f"{name}=" * (len(blocks) > 1) + _path(upload, choices)
            for name, upload in blocks.items()
        ],
        reading=only(Reading, values),
        standardise=bool(values.get("standardise")),
        paths={upload.id: upload.path for found in files.values() for upload in found},
        options=values if checked else None,
    )


def _named(uploads: list[Upload], choices: Choices) -> dict[str, Upload]:
    """Blocks by a name that is safe in NAME=FILE, and in the list of assays."""
    if len(uploads) == 1:
        return {DEFAULT_BLOCK: uploads[0]}
    blocks: dict[str, Upload] = {}
    for upload in uploads:
        name = file_stem(choices.worksheet.get(upload.id) or upload.stem)
        while name in blocks or name == COVARIATES:
            name += f"_{len(blocks) + 1}"
        blocks[name] = upload
    return blocks


def arguments_of(choices: Choices, uploads: Uploads) -> list[str]:
    """All but the options that depend on the run's place among the others."""
    inputs = inputs_of(choices, uploads)
    arguments = [choices.study, *([inputs.model] if inputs.model else []), *inputs.data]
    for name, value in _values(choices, present_files(choices, uploads)).items():
        if isinstance(value, bool):
            arguments.append(as_flag(name, value))
        else:
            # Joined by "=", a value that starts with a dash is still a value.
            arguments += [f"{as_flag(name)}={text}" for text in OFFERED[name].to_texts(value)]
    return arguments
