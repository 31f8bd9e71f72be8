"""Runs the command line, one run at a time, since each uses every core."""

import json
import subprocess
import threading
from contextlib import suppress

from omicsieve.app import processes
from omicsieve.app.findings import note_findings
from omicsieve.app.form_options import as_label, options_of, with_field_labels
from omicsieve.app.runs import FAILURE, Run, Runs, State
from omicsieve.app.uploads import Uploads
from omicsieve.errors import InputError
from omicsieve.runtime.output import living_owner, mark_owner
from omicsieve.runtime.progress import FAILURE_FILE, PROGRESS_FILE
from omicsieve.runtime.result_folder import staging

PREDICTIONS = "predictions.csv"


class Runner:
    def __init__(
        self, runs: Runs, uploads: Uploads, jobs: int | None, lock: threading.RLock
    ) -> None:
        self._runs, self._uploads, self._lock = runs, uploads, lock
        self._cores = [] if jobs is None else [f"--jobs={jobs}"]
        self._current: tuple[Run, subprocess.Popen[bytes]] | None = None
        for run in (run for run in runs.all() if run.is_active):
            # If the page was killed, its run went on alone, and may have finished.
            if orphan := living_owner(runs.folder(run.number) / "process"):
                processes.kill(orphan)
            self._settle(run, "interrupted")
        for run in (run for run in runs.all() if run.format_version == 1 and run.state == "done"):
            note_findings(run, runs.result_files(run), runs.log(run))  # Version 1 kept none.

    def submit(self, run: Run) -> None:
        """Queue a new run, or one that stopped: the command takes up its finished work."""
        with self._lock:
            run.state, run.message = "waiting", ""
            self._count(run)
            self._start_next()

    def cancel(self, run: Run, state: State = "cancelled") -> None:
        with self._lock:
            if self._current is not None and self._current[0] is run:
                process, self._current = self._current[1], None
                processes.kill(process.pid)
                process.wait()
            if run.is_active:
                self._settle(run, state)
            self._start_next()

    def close(self) -> None:
        with self._lock:
            for run in sorted(self._runs.all(), key=lambda run: run.state == "running"):
                self.cancel(run, "interrupted")

    def _count(self, run: Run) -> None:
        run.tries = None if run.identity is None else self._runs.tried(run.identity) + 1
        self._runs.save(run)

    def _start_next(self) -> None:
        run = next((run for run in self._runs.all() if run.state == "waiting"), None)
        if run is None or self._current is not None:
            return
        folder = self._runs.folder(run.number)
        progress = folder / "progress.jsonl"  # A resumed run adds to it.
        (failure := folder / FAILURE).unlink(missing_ok=True)
        with (folder / "stdout.txt").open("wb") as out, (folder / "log.txt").open("wb") as log:
            run.state = "running"
            self._count(run)
            process = processes.start(
                "omicsieve",
                [*run.command(f"runs/{run.number}/result"), *self._cores],
                self._runs.root,
                {PROGRESS_FILE: str(progress), FAILURE_FILE: str(failure)},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
            )
        self._current = run, process
        threading.Thread(target=self._await, args=self._current, daemon=True).start()
        mark_owner(folder / "process", process.pid)

    def _await(self, run: Run, process: subprocess.Popen[bytes]) -> None:
        code, folder = process.wait(), self._runs.folder(run.number)
        with self._lock:
            if self._current != (run, process):
                return
            self._current, failure = None, self._failure(run, code)
            if code == 0 and run.choices.study == "predict":
                try:
                    with staging(folder / "result", names=[PREDICTIONS]) as stage:
                        (folder / "stdout.txt").replace(stage / PREDICTIONS)
                except InputError as error:
                    failure = str(error)
            self._settle(run, "failed", failure)
            self._start_next()

    def _settle(self, run: Run, otherwise: State, message: str = "") -> None:
        """A result appears whole or not at all, so it alone shows that a run is done."""
        files = self._runs.result_files(run)
        run.state, run.message = ("done", "") if files else (otherwise, message)
        if files:
            note_findings(run, files, self._runs.log(run))
        self._runs.save(run)

    def _failure(self, run: Run, code: int) -> str:
        with suppress(OSError, ValueError):
            stated = json.loads((self._runs.folder(run.number) / FAILURE).read_text("utf-8"))
            message = self._uploads.with_labels(with_field_labels(stated["message"]))
            about = stated["about"]
            if about in options_of(run.choices.study) and as_label(about) not in message:
                return f"{message} The field is {as_label(about)}."
            return message
        if code < 0:
            return "The system stopped the run, most likely for lack of memory. Try fewer features."
        return "The run stopped unexpectedly. The notes below say where."
