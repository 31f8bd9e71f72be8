"""The two forms: analysing a cohort, and applying a model."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool

from omicsieve.api.read import DEMO
from omicsieve.app.arguments import inputs_of, present_files, refused_values
from omicsieve.app.attaching import attach_files
from omicsieve.app.choices import Choices, FileField, Text, UploadId
from omicsieve.app.form_options import (
    NEED_AN_OUTCOME,
    OFFERED,
    STUDIES,
    FormName,
    as_label,
    options_of,
)
from omicsieve.app.forms import blank
from omicsieve.app.guard import UPLOAD_PATH
from omicsieve.app.pages import Space, Tab, render
from omicsieve.app.survey import Survey
from omicsieve.app.workspace import Workspace
from omicsieve.assays.base import ASSAYS
from omicsieve.errors import InputError, worded
from omicsieve.ontology.cache import SPECIES
from omicsieve.runtime.output import explained_write_errors
from omicsieve.selectors.base import SELECTORS
from omicsieve.studies.compare.lineup import COMBINATIONS

router = APIRouter()

_DEMO_FILES: dict[FileField, str] = {
    "data": "expression.csv.gz",
    "samples": "samples.csv",
    "annotation": "probes.tsv",
}
_DEMO = (
    "The demo cohort is 79 adults with B-cell acute lymphoblastic leukaemia, measured on 2,000 "
    "microarray probes. Its classes are BCR/ABL, the 37 with that fusion gene, and NEG, the 42 "
    "without a known rearrangement."
)


@router.get("/")
def home() -> RedirectResponse:
    return RedirectResponse("/forms/analyse", 303)


@router.get("/forms/{form}")
def show(
    space: Space, form: FormName, tab: Tab = None, wait: bool = False, check: bool = False
) -> HTMLResponse:
    """Without `wait` it answers at once, and the page asks again if the files are still unread."""
    with space.lock:
        choices = space.forms.get(form, tab)
    inputs = inputs_of(choices, space.uploads)
    known = space.surveyor.read(inputs) if wait or check else space.surveyor.known(inputs)
    survey = known or Survey()
    by_study = {study: options_of(study) for study in STUDIES[form]}
    return render(
        f"{form}.html",
        page=form,
        choices=choices,
        filled=choices.filled,
        files=present_files(choices, space.uploads),
        survey=survey,
        unread=known is None,
        problems=_problems(space, choices) if check else survey.problems,
        tried=space.runs.tried(survey.identity) if survey.identity else 0,
        with_models=space.runs.with_models(),
        offered=options_of(*by_study),
        by_study=by_study,
        studies={name: [one for one in by_study if name in by_study[one]] for name in OFFERED},
        placed=set(),
        assays={name: assay.title for name, assay in ASSAYS.classes().items()},
        methods={
            name: method.title
            for name, method in SELECTORS.classes().items()
            if name not in COMBINATIONS
        },
        species=SPECIES,
        demo=_DEMO,
    )


def _problems(space: Workspace, choices: Choices) -> dict[str, str]:
    """What keeps the run from starting: a fault in a file, something left unanswered, or else a
    setting that the study refuses."""
    files, survey = present_files(choices, space.uploads), space.survey(choices)
    for field in (field for field, ids in choices.files.items() if len(files[field]) < len(ids)):
        return {field: "A file that stood here is no longer in the page's folder. Add it again."}
    if problems := survey.problems | worded(as_label, refused_values, choices):
        return problems
    if choices.form == "apply" and not files.get("model"):
        return {"model": "Choose a model."}
    if not files.get("data"):
        return {"data": "Add a data file."}
    if choices.study in NEED_AN_OUTCOME and not survey.outcome:
        return {"outcome": "Choose the outcome's column."}
    return space.survey(choices, checked=True).problems


@router.post("/forms/{form}")
def save(space: Space, form: FormName, controls: list[tuple[str, str]], tab: Tab = None) -> None:
    choices = Choices.from_controls(controls)
    if choices.form != form:
        raise InputError(f"This form cannot run {choices.study}. Reload the page.")
    space.save_form(choices, tab)


@router.post(UPLOAD_PATH)
async def receive(space: Space, request: Request, name: str) -> str:
    """Stream one file to disk, and return the ticket by which a field claims it."""
    incoming = space.uploads.expect(name, int(request.headers.get("content-length", 0)))
    try:
        with explained_write_errors(space.root), incoming.path.open("wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
    except BaseException:
        incoming.path.unlink(missing_ok=True)
        raise
    return incoming.path.name


@router.post("/forms/{form}/files/{field}")
def attach(
    space: Space,
    form: FormName,
    field: FileField,
    tickets: Annotated[list[str], Body()],
    as_set: bool = False,
    tab: Tab = None,
) -> None:
    files = space.uploads.claim(tickets)
    try:
        attach_files(space, form, tab, field, files, as_set)
    finally:
        space.uploads.discard(files)


def _without(choices: Choices, field: FileField, upload: str) -> Choices:
    return choices.with_files(field, [one for one in choices.files.get(field, []) if one != upload])


@router.post("/forms/{form}/files/{field}/{upload}/remove")
def detach(space: Space, form: FormName, field: FileField, upload: str, tab: Tab = None) -> None:
    with space.lock:
        choices = _without(space.forms.get(form, tab), field, upload)
        if field in ("data", "samples") and not (
            choices.files.get("data") or choices.files.get("samples")
        ):
            # The columns and corrections that were chosen went with their files.
            choices = Choices(study=choices.study, files=choices.files, protocol=choices.protocol)
        space.save_form(choices, tab)


@router.post("/forms/{form}/files/{field}/{upload}/to/{other}")
def move(
    space: Space,
    form: FormName,
    field: FileField,
    upload: UploadId,
    other: Literal["data", "samples"],
    tab: Tab = None,
) -> None:
    with space.lock:
        choices = _without(space.forms.get(form, tab), field, upload)
        space.save_form(choices.with_files(other, [*choices.files.get(other, []), upload]), tab)


@router.post("/forms/{form}/sheet")
def sheet_from_data(
    space: Space, form: FormName, chosen: Annotated[Text, Body()], tab: Tab = None
) -> None:
    """Take the sample sheet from a worksheet of the data's workbook, given as UPLOAD#NAME."""
    upload, _, worksheet = chosen.partition("#")
    others = space.survey(space.forms.get(form, tab)).worksheets.get(upload, [])
    others = [name for name in others if name != worksheet]
    with space.lock:
        choices = space.forms.get(form, tab)
        if not others or (book := space.uploads.get(upload)) is None:
            raise InputError("That workbook is no longer here. Reload the page.")
        copy = space.uploads.copy(space.root / book.path, book.title)
        worksheets = {**choices.worksheet, copy: worksheet}
        if worksheets.get(upload) not in others:
            # Of a lone workbook, the reader finds the worksheet of measurements by its content.
            worksheets[upload] = others[0] if len(choices.files["data"]) > 1 else ""
        space.save_form(choices.changed(worksheet=worksheets).with_files("samples", [copy]), tab)


@router.post("/forms/apply/model")
def model_from_run(space: Space, number: Annotated[int, Body()], tab: Tab = None) -> None:
    with space.lock:
        if (run := space.runs.get(number)) is None or run not in space.runs.with_models():
            raise InputError(f"Run {number} no longer has a model. Reload the page.")
        choices = space.forms.get("apply", tab)
        space.save_form(choices.with_files("model", [space.model_of(run)]), tab)


@router.post("/forms/apply/validate")
def ask_to_validate(space: Space, tab: Tab = None) -> RedirectResponse:
    with space.lock:
        space.save_form(space.forms.get("apply", tab).changed(study="validate"), tab)
    return RedirectResponse("/forms/apply", 303)


@router.post("/forms/{form}/clear")
def clear(space: Space, form: FormName, tab: Tab = None) -> RedirectResponse:
    space.save_form(blank(form), tab)
    return RedirectResponse(f"/forms/{form}", 303)


@router.post("/forms/{form}/start")
def start(space: Space, form: FormName, tab: Tab = None) -> RedirectResponse:
    choices = space.forms.get(form, tab)
    if _problems(space, choices):
        return RedirectResponse(f"/forms/{form}?check=true", 303)
    return RedirectResponse(f"/runs/{space.start(choices, space.survey(choices)).number}", 303)


@router.post("/demo")
def demo(space: Space) -> RedirectResponse:
    """It leaves the form as it is."""
    with space.lock:
        files = {
            field: [space.uploads.copy(DEMO / name, name)] for field, name in _DEMO_FILES.items()
        }
        choices = Choices(files=files).changed(outcome="class")
        name = "Demo: leukaemia with or without BCR/ABL"
        run = space.start(choices, space.survey(choices), name, _DEMO)
    return RedirectResponse(f"/runs/{run.number}", 303)
