"""The list of runs, and each run's page, files and buttons."""

import csv
import io
import re
import zipfile
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

from omicsieve.app.arguments import present_files
from omicsieve.app.pages import Space, render
from omicsieve.app.runner import PREDICTIONS
from omicsieve.app.runs import Run
from omicsieve.runtime.spreadsheet import unescape

router = APIRouter(prefix="/runs")

_SHOWN_PREDICTIONS = 200
_LONG_DECIMAL = re.compile(r"-?\d+\.\d{5,}(e[-+]\d+)?")
# The report styles itself and embeds its figures. It has no script, and may run none.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'; "
    "sandbox allow-same-origin allow-modals"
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
            predictions = [_shown(row) for row in islice(rows, 1 + _SHOWN_PREDICTIONS)]
            count = len(predictions) - 1 + sum(1 for _ in rows)
    return render(
        "run.html",
        page="run",
        run=run,
        files=files,
        progress=space.runs.progress(run) if run.state == "running" else {},
        notes=space.uploads.with_labels(space.runs.log(run)).splitlines(),
        command=space.runs.shown_command(run),
        inputs=present_files(run.choices, space.uploads),
        tried=space.runs.tried(run.identity) if run.identity else 0,
        predictions=predictions,
        predicted=count,
    )


def _shown(row: list[str]) -> list[str]:
    """Rounded: a prediction or score, of any scale, to four digits, and a probability to 0.001."""
    cells = [unescape(cell) for cell in row]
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


@router.post("/{number}/edit")
def edit(space: Space, run: TheRun) -> RedirectResponse:
    space.save_form(run.choices)
    return RedirectResponse(f"/forms/{run.choices.form}", 303)


@router.post("/{number}/apply")
def apply(space: Space, run: TheRun) -> RedirectResponse:
    """The model is copied, so that deleting its run breaks no later one."""
    with space.lock:
        model = _file(space, run, "model.json")
        upload = space.uploads.copy(model, f"model of run {run.number}.json")
        space.save_form(space.forms["apply"].with_files("model", [upload]))
    return RedirectResponse("/forms/apply", 303)
