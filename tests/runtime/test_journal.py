import os
import subprocess
import sys

import numpy as np

from omicsieve.runtime.journal import Journal, _digest
from omicsieve.runtime.progress import PROGRESS_FILE
from omicsieve.runtime.workers import Workers


def test_a_journal_drops_a_torn_record_and_ignores_other_work(tmp_path):
    journal = Journal(tmp_path, "work")
    for number in range(3):
        journal.append(number, [number] * 50)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-5])
    assert journal.read() == {0: [0] * 50, 1: [1] * 50}
    journal.append(2, "again")
    assert journal.read()[2] == "again"
    assert Journal(tmp_path, "other work").read() == {}


def test_the_digest_follows_values_and_not_identity():
    row, loop = [np.arange(3), "a"], []
    assert _digest([row, row]) == _digest([row, [np.arange(3), "a"]])
    loop.append(loop)
    different = [1, 1.0, True, "1", b"1", [1], (1,), {1}, {1: 1}, [[1], 2], [[1, 2]], loop]
    different += [np.zeros(2), np.zeros(2, int), np.zeros((1, 2)), np.array(["a"], object)]
    assert len(set(map(_digest, different))) == len(different)


def test_the_digest_is_the_same_in_another_process():
    code = (
        "import omicsieve as sv; from omicsieve.runtime.journal import _digest\n"
        "print(_digest((sv.Cohort([[1, 2], [3, 5], [4, 4], [0, 1]], list('abab')), "
        "sv.load_protocol('quick'), set('abcdefgh'), sv.load_protocol)))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert first == second


def test_progress_goes_on_from_the_finished_tasks(tmp_path, monkeypatch):
    monkeypatch.setenv(PROGRESS_FILE, str(steps := tmp_path / "steps.jsonl"))
    tasks, workers = [1, 2, 3], Workers(1, journal=tmp_path)
    Journal(tmp_path, (pow, 2, tasks)).append(0, 2)
    assert workers.map(pow, 2, tasks, "Powers") == [2, 4, 8]
    assert steps.read_text().splitlines() == [f'["Powers", {done}, 3]' for done in (1, 2, 3)]
