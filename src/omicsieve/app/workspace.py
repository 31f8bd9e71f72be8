"""The folder in which the page keeps its forms, files and runs."""

import os
import threading
from datetime import datetime
from pathlib import Path

from omicsieve.app.arguments import arguments_of, inputs_of, present_files
from omicsieve.app.choices import Choices
from omicsieve.app.forms import Forms
from omicsieve.app.runner import Runner
from omicsieve.app.runs import Run, Runs
from omicsieve.app.survey import Survey
from omicsieve.app.surveyor import Surveyor
from omicsieve.app.uploads import Uploads
from omicsieve.errors import InputError, option
from omicsieve.runtime.output import explained_write_errors, living_owner, mark_owner

_MARK = ".omicsieve-app"


class Workspace:
    """Whoever changes anything in it holds `lock`."""

    def __init__(self, folder: Path, jobs: int | None = None) -> None:
        self.root, self.lock = folder.expanduser().resolve(), threading.RLock()
        with explained_write_errors(self.root):
            self._claim()
            self.forms = Forms(self.root)
            self.uploads, self.runs = Uploads(self.root), Runs(self.root)
            self.runner = Runner(self.runs, self.uploads, jobs, self.lock)
        self.surveyor = Surveyor(self.root, self.uploads)

    def _claim(self) -> None:
        mark = self.root / _MARK
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not mark.exists() and any(self.root.glob("[!.]*")):
            raise InputError(
                f"{self.root} holds other files. Give a new or empty one as {option('folder')}.",
                about="folder",
            )
        if pid := living_owner(mark):
            raise InputError(
                f"The page is already open on {self.root}, in process {pid}. Use the link that it "
                f"printed, stop it, or give another {option('folder')}.",
                about="folder",
            )
        mark_owner(mark, os.getpid())

    def close(self) -> None:
        self.runner.close()
        self.surveyor.close()
        with self.lock:
            self.forms.forget_tabs()
            self._drop_unused_uploads()
        (self.root / _MARK).write_text("")

    def save_form(self, choices: Choices, tab: str | None = None) -> None:
        with self.lock:
            self.forms.save(choices, tab)
            self._drop_unused_uploads()

    def delete(self, run: Run) -> None:
        with self.lock:
            self.runner.cancel(run)
            self.runs.delete(run)
            self._drop_unused_uploads()

    def _drop_unused_uploads(self) -> None:
        if not self.runs.unreadable:  # Such a run may need any of them.
            users = [*self.forms.all(), *(run.choices for run in self.runs.all())]
            self.uploads.keep_only(upload for choices in users for upload in choices.upload_ids)

    def model_of(self, run: Run) -> str:
        """An upload of the run's model. It is a copy, so deleting the run breaks no later one."""
        model = self.runs.result_files(run)["model.json"]
        return self.uploads.copy(model, f"model of run {run.number}.json")

    def survey(self, choices: Choices, checked: bool = False) -> Survey:
        return self.surveyor.read(inputs_of(choices, self.uploads, checked))

    def start(self, choices: Choices, survey: Survey, name: str = "", about: str = "") -> Run:
        choices = choices.changed(notice="", event=choices["event"] or survey.status)
        with self.lock:
            files = present_files(choices, self.uploads)
            title = ", ".join(upload.title for upload in files["data"])
            target = choices["target"] if choices.study == "causal" else ""
            run = Run(
                number=self.runs.next_number(),
                created=datetime.now().astimezone(),
                name=name,
                about=about,
                title=" · ".join([title, *(model.title for model in files.get("model", []))]),
                outcome=target or ", ".join(survey.outcome) * (choices.study != "predict"),
                choices=choices,
                arguments=arguments_of(choices, self.uploads),
                identity=survey.identity,
            )
            self.runner.submit(run)
            return run
