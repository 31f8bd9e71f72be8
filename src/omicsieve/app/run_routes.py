"""The list of runs, and each run's page, files and buttons."""

import csv
import io
import re
import zipfile
from importlib.resources import files as package_files
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

from omicsieve.app.arguments import present_files
from omicsieve.app.choices import Text
from omicsieve.app.form_options import with_field_labels
from omicsieve.app.next_steps import clean_form, keeps_the_files, next_steps
from omicsieve.app.pages import Space, Tab, render
from omicsieve.app.runner import PREDICTIONS
from omicsieve.app.runs import Run
from omicsieve.protocol.model_file import DO_NOT_RELY
from omicsieve.report.render import script_hash
from omicsieve.runtime.spreadsheet import unescape

router = APIRouter(prefix="/runs")

_SHOWN_PREDICTIONS = 200
_LONG_DECIMAL = re.compile(r"-?\d+\.\d{5,}(e[-+]\d+)?")
_SEARCH_SCRIPT = (package_files("omicsieve.report") / "templates/search.js").read_text("utf-8")
_SEARCH_HASH = script_hash(_SEARCH_SCRIPT)
# The report styles itself and embeds its figures. It may run no script but the tables' search.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'; "
    f"script-src 'sha256-{_SEARCH_HASH}'; sandbox allow-same-origin allow-modals allow-scripts"
)


def _run(space: Space, number: int) -> Run:
    if (run := space.runs.get(number)) is None:
        raise HTTPException(404, f"There is no run {number}.")
    return run


TheRun = Annotated[Run, Depends(_run)]


def _file(space: Space, run: TheRun, name: str) -> Path:
    if (path := space.runs.result_files(run).get(name)) is None:
        raise HTTPException(404, f"Run {run.number} has no such file.")
    return path


@router.get("")
def listing(space: Space) -> HTMLResponse:
    runs = space.runs
    return render(
        "runs.html",
        page="runs",
        runs=runs.all()[::-1],
        unreadable=runs.unreadable,
        left_over=runs.left_over(),
        root=space.root,
    )


@router.get("/{number}")
def show(space: Space, run: TheRun) -> HTMLResponse:
    run = run.model_copy()  # It may finish meanwhile.
    files = space.runs.result_files(run) if run.state == "done" else {}
    predictions, count = [], 0
    if run.choices.study == "predict" and files:
        with files[PREDICTIONS].open(encoding="utf-8", newline="") as file:
            rows = csv.reader(file)
            predictions = [_shown(row, run.message) for row in islice(rows, 1 + _SHOWN_PREDICTIONS)]
            count = len(predictions) - 1 + sum(1 for _ in rows)
    return render(
        "run.html",
        page="run",
        run=run,
        files=files,
        steps=next_steps(run, files),
        progress={} if files else space.runs.progress(run),
        notes=space.uploads.with_labels(with_field_labels(space.runs.log(run))).splitlines(),
        command=space.runs.shown_command(run),
        inputs=present_files(run.choices, space.uploads),
        tried=space.runs.tried(run.identity) if run.identity else 0,
        predictions=predictions,
        predicted=count,
    )


def _shown(row: list[str], warning: str) -> list[str]:
    """Rounded: a prediction or score, of any scale, to four digits, and a probability to 0.001.
    A note has the warning's first sentence alone, since all of it stands above the table."""
    cells = [unescape(cell) for cell in row]
    if warning:
        cells[-1] = cells[-1].replace(warning, DO_NOT_RELY)
    for place, cell in enumerate(row[1:], 1):
        if _LONG_DECIMAL.fullmatch(cell):
            cells[place] = format(float(cell), ".3f" if place > 2 else ".4g")
    return cells


@router.get("/{number}/report")
def report(space: Space, run: TheRun) -> FileResponse:
    headers = {"Content-Security-Policy": _REPORT_POLICY}
    return FileResponse(_file(space, run, "report.html"), headers=headers)


@router.get("/{number}/files/{name:path}")
def download(path: Annotated[Path, Depends(_file)]) -> FileResponse:
    return FileResponse(path, filename=path.name)


@router.get("/{number}/zip")
def archive(space: Space, run: TheRun) -> Response:
    """Without the data, since people pass this file on."""
    name = f"omicsieve-run-{run.number}"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as bundle:
        for inner, path in space.runs.result_files(run).items():
            bundle.write(path, f"{name}/{inner}")
        bundle.writestr(f"{name}/command.txt", space.runs.shown_command(run) + "\n")
        bundle.writestr(f"{name}/notes.txt", space.uploads.with_labels(space.runs.log(run)))
    headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return Response(buffer.getvalue(), media_type="application/zip", headers=headers)


@router.post("/{number}/cancel")
def cancel(space: Space, run: TheRun) -> RedirectResponse:
    space.runner.cancel(run)
    return RedirectResponse(f"/runs/{run.number}", 303)


@router.post("/{number}/resume")
def resume(space: Space, run: TheRun) -> RedirectResponse:
    with space.lock:
        if run.state in ("cancelled", "interrupted", "failed"):
            space.runner.submit(run)
    return RedirectResponse(f"/runs/{run.number}", 303)


@router.post("/{number}/delete")
def delete(space: Space, run: TheRun) -> RedirectResponse:
    space.delete(run)
    return RedirectResponse("/runs", 303)


@router.post("/{number}/name")
def rename(space: Space, run: TheRun, name: Annotated[Text, Body()]) -> None:
    with space.lock:
        run.name = " ".join(name.split())
        space.runs.save(run)


@router.post("/{number}/edit")
def edit(space: Space, run: TheRun, tab: Tab = None) -> RedirectResponse:
    space.save_form(run.choices, tab)
    return RedirectResponse(f"/forms/{run.choices.form}", 303)


@router.post("/{number}/next/{study}")
def follow_up(space: Space, run: TheRun, study: str, tab: Tab = None) -> RedirectResponse:
    with space.lock:
        if study not in next_steps(run, files := space.runs.result_files(run)):
            raise HTTPException(404, f"Run {run.number} has no such next step.")
        if keeps_the_files(run, study):
            choices = run.choices.changed(study=study)
        else:
            own = "model.json" in files
            choices = clean_form(
                study, [space.model_of(run)] if own else run.choices.files["model"]
            )
        space.save_form(choices, tab)
    return RedirectResponse(f"/forms/{choices.form}", 303)
