"""Has files read in another process, so that none of them can bring the page down."""

import json
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from omicsieve.app import processes
from omicsieve.app.arguments import Inputs
from omicsieve.app.file_roles import Role
from omicsieve.app.survey import Survey
from omicsieve.app.uploads import Uploads

_REMEMBERED = 32
_KILLED = "The system stopped the reading, most likely for lack of memory. Give a smaller table."
_CRASHED = "Reading failed unexpectedly; omicsieve's terminal says where. Try the table as CSV."


class Surveyor:
    """The process stays, since importing the readers takes longer than most tables do."""

    def __init__(self, root: Path, uploads: Uploads) -> None:
        self._root, self._uploads = root, uploads
        self._busy = threading.Lock()
        self._known: dict[str, Survey] = {}
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return processes.start(Survey.__module__, [], self._root, None, **pipes)

    def _key(self, inputs: Inputs) -> str:
        # A PLINK upload grows until it has its three files.
        sizes = [len(upload.labels) for upload in map(self._uploads.get, inputs.paths) if upload]
        return f"{inputs.model_dump_json()}{sizes}"

    def known(self, inputs: Inputs) -> Survey | None:
        return self._known.get(self._key(inputs)) if inputs.paths else Survey()

    def _ask(self, question: str) -> bytes:
        """Nothing, if the process died of it."""
        if self._process.poll() is not None:
            self._process.communicate()  # This closes its pipes.
            self._process = self._start()
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        with suppress(BrokenPipeError):
            self._process.stdin.write(question.encode() + b"\n")
            self._process.stdin.flush()
        if not (answer := self._process.stdout.readline()):
            self._process.wait()
        return answer

    def roles(self, files: Sequence[Path]) -> list[Role]:
        """If a file cannot even be looked at, all are data, and reading them will say why."""
        with self._busy:
            answer = self._ask(json.dumps([str(file) for file in files]))
        roles: list[Role] = json.loads(answer) if answer else ["data"] * len(files)
        return roles

    def read(self, inputs: Inputs) -> Survey:
        with self._busy:
            if known := self.known(inputs):
                return known
            key = self._key(inputs)
            if not (answer := self._ask(inputs.model_dump_json())):
                return Survey(problems={"data": _KILLED if self._process.wait() < 0 else _CRASHED})
            survey, labelled = Survey.model_validate_json(answer), self._uploads.with_labels
            survey.account = [labelled(line) for line in survey.account]
            survey.problems = {field: labelled(text) for field, text in survey.problems.items()}
            self._known = dict([*self._known.items(), (key, survey)][-_REMEMBERED:])
            return survey

    def close(self) -> None:
        if self._process.poll() is None:
            processes.kill(self._process.pid)
        with self._busy:
            self._process.communicate()
