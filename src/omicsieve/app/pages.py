"""Fills the templates."""

from functools import cache
from typing import Annotated, Any

import jinja2
from fastapi import Depends, Header, Request
from fastapi.responses import HTMLResponse

from omicsieve.app.form_options import QUESTIONS
from omicsieve.app.workspace import Workspace
from omicsieve.errors import counted
from omicsieve.options.commands import as_flag
from omicsieve.report.render import template_environment


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Space = Annotated[Workspace, Depends(_workspace)]
# The script names its tab in each request. A page that is only being loaded has none yet.
Tab = Annotated[str | None, Header(alias="Omicsieve-Tab", max_length=64)]


def render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(template).render(values), status)


@cache
def _templates() -> jinja2.Environment:
    environment = template_environment("omicsieve.app")
    environment.globals |= {"counted": counted, "as_flag": as_flag, "questions": QUESTIONS}
    return environment
