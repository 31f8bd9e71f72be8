"""The runs, each a folder of plain files."""

import json
import shlex
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from omicsieve.app.choices import Choices
from omicsieve.app.form_options import QUESTIONS
from omicsieve.app.identity import Identity
from omicsieve.errors import InputError
from omicsieve.runtime.manifest import remove_result
from omicsieve.runtime.output import replacing
from omicsieve.runtime.result_folder import discard_unfinished
from omicsieve.runtime.stored import read_versioned

FORMAT_VERSION = 2
_MAX_BYTES = 64 << 20
FAILURE = "failure.json"
_WORKING_FILES = (FAILURE, "log.txt", "stdout.txt", "progress.jsonl", "process")

State = Literal["waiting", "running", "done", "failed", "cancelled", "interrupted", "deleted"]


def read_record[Record: BaseModel](path: Path, kind: type[Record]) -> Record:
    return read_versioned(
        path,
        kind.__name__.lower(),
        version=FORMAT_VERSION,
        max_bytes=_MAX_BYTES,
        parse=json.loads,
        build=kind.model_validate,
    )


def write_record(path: Path, record: BaseModel) -> None:
    with replacing(path) as scratch:
        scratch.write_text(record.model_dump_json(indent=2) + "\n", "utf-8")


class Run(BaseModel):
    format_version: Literal[1, 2] = 2
    number: int
    created: datetime
    state: State = "waiting"
    name: str = ""  # the user's own
    about: str = ""  # what the cohort is, for the demo
    title: str = ""  # the data's names
    outcome: str = ""
    choices: Choices = Choices()
    arguments: list[str] = []
    identity: Identity | None = None
    tries: int | None = None  # the analyses of this cohort and outcome, up to this one
    message: str = ""  # the verdict, or why it failed
    finding: str = ""  # the result in a few figures
    is_doubtful: bool = False  # It found no signal, its model had none, or the model did not hold.

    @property
    def question(self) -> str:
        return QUESTIONS[self.choices.study][0]

    @property
    def filters(self) -> str:
        chosen = ((column, kept) for column, kept in self.choices.where.items() if kept)
        return " · ".join(f"only {column}: {', '.join(kept)}" for column, kept in chosen)

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")

    def command(self, out: str) -> list[str]:
        counted = [f"--runs-on-cohort={self.tries}"] * (self.choices.study == "discover")
        return [*self.arguments, *counted, *[f"--out={out}"] * (self.choices.study != "predict")]


class Runs:
    def __init__(self, root: Path) -> None:
        self.root, self._folder = root, root / "runs"
        self._folder.mkdir(exist_ok=True)
        self._runs: dict[int, Run] = {}
        self.unreadable: list[str] = []
        for number in self._numbers():
            try:
                self._runs[number] = read_record(self.folder(number) / "run.json", Run)
            except InputError as error:
                self.unreadable.append(str(error))

    def _numbers(self) -> list[int]:
        return sorted(int(path.name) for path in self._folder.iterdir() if path.name.isdecimal())

    def folder(self, number: int) -> Path:
        return self._folder / str(number)

    def all(self) -> list[Run]:
        """Oldest first."""
        return [run for run in list(self._runs.values()) if run.state != "deleted"]

    def get(self, number: int) -> Run | None:
        return next((run for run in self.all() if run.number == number), None)

    def next_number(self) -> int:
        return max(self._numbers(), default=0) + 1

    def save(self, run: Run) -> None:
        self.folder(run.number).mkdir(exist_ok=True)
        self._runs[run.number], run.format_version = run, 2
        write_record(self.folder(run.number) / "run.json", run)

    def tried(self, identity: Identity) -> int:
        """How many runs on this cohort and outcome gave a result, deleted ones included."""
        seen = (run for run in list(self._runs.values()) if run.state in ("done", "deleted"))
        return sum(run.identity is not None and identity.matches(run.identity) for run in seen)

    def delete(self, run: Run) -> None:
        """A result that was seen still counts as a try, so its digests stay."""
        identity = run.identity if run.state == "done" else None
        self.save(Run(number=run.number, created=run.created, state="deleted", identity=identity))
        folder = self.folder(run.number)
        remove_result(folder / "result")
        discard_unfinished(folder / "result")
        for name in _WORKING_FILES:
            (folder / name).unlink(missing_ok=True)

    def left_over(self) -> list[Path]:
        """The folders of deleted runs that still hold files which may be the user's."""
        deleted = (run for run in list(self._runs.values()) if run.state == "deleted")
        folders = (self.folder(run.number) for run in deleted)
        return [one for one in folders if any(path.name != "run.json" for path in one.glob("*"))]

    def result_files(self, run: Run) -> dict[str, Path]:
        result = self.folder(run.number) / "result"
        named = {path.relative_to(result).as_posix(): path for path in sorted(result.rglob("*"))}
        return {name: path for name, path in named.items() if path.is_file() and name[0] != "."}

    def with_models(self) -> list[Run]:
        """Newest first."""
        done = (run for run in self.all()[::-1] if run.state == "done")
        return [run for run in done if (self.folder(run.number) / "result/model.json").exists()]

    def log(self, run: Run) -> str:
        path = self.folder(run.number) / "log.txt"
        return path.read_text("utf-8", errors="replace") if path.exists() else ""

    def progress(self, run: Run) -> dict[str, tuple[int, int]]:
        """The steps done and due in each stage so far."""
        path = self.folder(run.number) / "progress.jsonl"
        lines = path.read_text("utf-8").split("\n")[:-1] if path.exists() else []
        return {label: (done, total) for label, done, total in map(json.loads, lines) if total}

    def shown_command(self, run: Run) -> str:
        """For a POSIX shell. It writes beside the runs, and never over one."""
        out = f"repeat-of-run-{run.number}"
        study, *arguments = map(shlex.quote, run.command(out))
        line = " \\\n  ".join([f"omicsieve {study}", *arguments])
        ending = f" > {out}.csv" if run.choices.study == "predict" else ""
        return f"cd {shlex.quote(str(self.root))}\n{line}{ending}"
