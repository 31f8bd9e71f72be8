"""The two forms: analysing a cohort, and applying a model."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool

from omicsieve.api.read import DEMO
from omicsieve.app.arguments import inputs_of, present_files, refused_values
from omicsieve.app.choices import Choices, FileField, Text, UploadId
from omicsieve.app.form_options import OFFERED, STUDIES, FormName, as_label, options_of
from omicsieve.app.guard import UPLOAD_PATH
from omicsieve.app.pages import Space, render
from omicsieve.app.survey import Survey
from omicsieve.app.uploads import sheet_among
from omicsieve.app.workspace import Workspace, blank
from omicsieve.assays.base import ASSAYS
from omicsieve.errors import InputError, worded
from omicsieve.runtime.output import explained_write_errors

router = APIRouter()

_DEMO_FILES: dict[FileField, str] = {
    "data": "expression.csv.gz",
    "samples": "samples.csv",
    "annotation": "probes.tsv",
}


@router.get("/")
def home() -> RedirectResponse:
    return RedirectResponse("/forms/analyse", 303)


@router.get("/forms/{form}")
def show(space: Space, form: FormName, wait: bool = False, check: bool = False) -> HTMLResponse:
    """Without `wait` it answers at once, and the page asks again if the files are still unread."""
    choices = space.forms[form]
    inputs = inputs_of(choices, space.uploads)
    known = space.surveyor.read(inputs) if wait or check else space.surveyor.known(inputs)
    survey = known or Survey()
    return render(
        f"{form}.html",
        page=form,
        choices=choices,
        filled=choices.filled,
        files=present_files(choices, space.uploads),
        survey=survey,
        unread=known is None,
        problems=_problems(space, choices, survey) if check else survey.problems,
        tried=space.runs.tried(survey.identity) if survey.identity else 0,
        runs=space.runs.all()[::-1],
        offered=options_of(*STUDIES[form]),
        studies={
            name: " ".join(study for study in STUDIES[form] if name in options_of(study))
            for name in OFFERED
        },
        placed=set(),
        assays={name: assay.title for name, assay in ASSAYS.classes().items()},
    )


def _problems(space: Workspace, choices: Choices, survey: Survey) -> dict[str, str]:
    """What keeps the run from starting: a fault in a file, or else something left unanswered."""
    files = present_files(choices, space.uploads)
    if problems := survey.problems | worded(as_label, refused_values, choices):
        return problems
    if choices.form == "apply" and not files.get("model"):
        return {"model": "Choose a model."}
    if not files.get("data"):
        return {"data": "Add a data file."}
    if choices.study in ("discover", "compare") and not survey.outcome:
        return {"outcome": "Choose the column to predict."}
    return {}


@router.post("/forms/{form}")
def save(space: Space, form: FormName, controls: list[tuple[str, str]]) -> None:
    choices = Choices.from_controls(controls)
    if choices.form != form:
        raise InputError(f"This form cannot run {choices.study}. Reload the page.")
    space.save_form(choices)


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
) -> None:
    with space.lock:
        choices, files = space.forms[form], space.uploads.claim(tickets)
        if field == "data":
            if not choices.files.get("samples") and (sheet := sheet_among(files)):
                files.remove(sheet)
                choices = choices.with_files("samples", [space.uploads.store(sheet)])
            uploads = space.uploads.store_blocks(files, choices.files.get(field, []), as_set)
        else:
            uploads = [space.uploads.store(files[0])]
        space.save_form(choices.with_files(field, uploads))


@router.post("/forms/{form}/files/{field}/{upload}/remove")
def detach(space: Space, form: FormName, field: FileField, upload: str) -> None:
    with space.lock:
        choices = space.forms[form]
        kept = [other for other in choices.files.get(field, []) if other != upload]
        choices = choices.with_files(field, kept)
        if not (choices.files.get("data") or choices.files.get("samples")):
            # The columns and corrections that were chosen went with their files.
            choices = Choices(study=choices.study, files=choices.files, protocol=choices.protocol)
        space.save_form(choices)


@router.post("/forms/{form}/files/data/{upload}/to-sheet")
def move_to_sheet(space: Space, form: FormName, upload: UploadId) -> None:
    with space.lock:
        choices = space.forms[form]
        others = [other for other in choices.files.get("data", []) if other != upload]
        space.save_form(choices.with_files("data", others).with_files("samples", [upload]))


@router.post("/forms/{form}/sheet")
def sheet_from_data(space: Space, form: FormName, upload: UploadId, worksheet: Text) -> None:
    """Take the sample sheet from another worksheet of the data's workbook."""
    with space.lock:
        if (book := space.uploads.get(upload)) is None or book.is_set:
            raise InputError("That workbook is no longer here. Reload the page.")
        copy, choices = space.uploads.copy(space.root / book.path, book.title), space.forms[form]
        choices = choices.changed(worksheet={**choices.worksheet, copy: worksheet})
        space.save_form(choices.with_files("samples", [copy]))


@router.post("/forms/{form}/clear")
def clear(space: Space, form: FormName) -> RedirectResponse:
    space.save_form(blank(form))
    return RedirectResponse(f"/forms/{form}", 303)


@router.post("/forms/{form}/start")
def start(space: Space, form: FormName) -> RedirectResponse:
    choices = space.forms[form]
    survey = space.survey(choices)
    if _problems(space, choices, survey):
        return RedirectResponse(f"/forms/{form}?check=true", 303)
    return RedirectResponse(f"/runs/{space.start(choices, survey).number}", 303)


@router.post("/demo")
def demo(space: Space) -> RedirectResponse:
    """It leaves the form as it is."""
    with space.lock:
        files = {
            field: [space.uploads.copy(DEMO / name, name)] for field, name in _DEMO_FILES.items()
        }
        choices = Choices(files=files).changed(outcome="class")
        run = space.start(choices, space.survey(choices))
    return RedirectResponse(f"/runs/{run.number}", 303)
