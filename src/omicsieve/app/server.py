"""Serves the page on this machine alone."""

import mimetypes
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from omicsieve import report
from omicsieve.app import form_routes, run_routes
from omicsieve.app.guard import LOOPBACK, Access, Guard
from omicsieve.app.pages import render
from omicsieve.app.workspace import Workspace
from omicsieve.errors import InputError, option
from omicsieve.runtime.progress import note
from omicsieve.runtime.stored import first_problem

# A browser ignores a script or style of another type, and the system's table can be wrong:
# Windows' registry often calls .js plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(workspace: Workspace, access: Access) -> Guard:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # Otherwise an environment variable could have FastAPI send traces of the requests away.
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})
    app.state.workspace = workspace
    app.include_router(form_routes.router)
    app.include_router(run_routes.router)
    app.mount("/static", StaticFiles(packages=[("omicsieve.app", "static")]))

    @app.get("/report.css")
    def report_style() -> FileResponse:
        return FileResponse(Path(report.__file__).with_name("templates") / "style.css")

    refused = (HTTPException, InputError, ValidationError, RequestValidationError, ClientDisconnect)
    for kind in refused:
        app.add_exception_handler(kind, _refusal)
    return Guard(app, access)


def _refusal(request: Request, error: Exception) -> Response:
    status, message = 400, "The request was not understood. Reload the page."
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, InputError):
        message = str(error)
    elif isinstance(error, ValidationError):
        message = f"The form was not saved: {first_problem(error)}."
    return render("refusal.html", status, page="", message=message)


@contextmanager
def prepared(
    folder: Path, port: int, jobs: int | None
) -> Iterator[tuple[uvicorn.Server, socket.socket, Access]]:
    """A server and its listening socket. On the way out, every child process is stopped."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(
            f"Cannot listen on port {port}: {reason}. Give another {option('port')}.", about="port"
        ) from None
    with listener, closing(Workspace(folder, jobs)) as workspace:
        access = Access(listener.getsockname()[1])
        config = uvicorn.Config(
            create_app(workspace, access),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        yield uvicorn.Server(config), listener, access


def serve(folder: Path, port: int, jobs: int | None, browser: bool) -> None:
    with suppress(KeyboardInterrupt), prepared(folder, port, jobs) as (server, listener, access):
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, server.handle_exit)  # The terminal was closed.
        note(f"Files and runs are kept in {folder}. Keep this window open; Ctrl+C stops the page.")
        print(access.link, flush=True)
        if browser:
            link = access.single_use_link()
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        server.run([listener])
