"""Worker processes, in maps that cannot end until a worker has taken part."""

import os
import signal
import subprocess
import sys
import threading
import time
import warnings

import numpy as np
import psutil
import pytest

from omicsieve.errors import InputError
from omicsieve.runtime.workers import Workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere workers are threads")

FACTOR = 1


def in_a_worker(action, folder, shared=None):
    """The results of `action(shared)` in workers. This process is too slow to take their tasks."""
    parent, flag = os.getpid(), folder / "a worker came"

    def task(shared, _):
        if os.getpid() != parent:
            flag.touch()
            return action(shared)
        while not flag.exists():
            time.sleep(0.01)
        time.sleep(0.6)

    results = Workers(2).map(task, shared, range(2), "Test")
    flag.unlink()
    return [result for result in results if result is not None]


def test_a_worker_is_kept_and_sees_the_users_code_as_it_is_now(tmp_path, monkeypatch):
    ((first, factor),) = in_a_worker(lambda _: (os.getpid(), FACTOR), tmp_path)
    monkeypatch.setitem(globals(), "FACTOR", 2)
    monkeypatch.chdir(tmp_path)
    second = in_a_worker(lambda _: (os.getpid(), FACTOR, os.getcwd()), tmp_path)
    assert (factor, second) == (1, [(first, 2, str(tmp_path))])


def test_a_worker_is_no_fork_of_this_process_whose_threads_may_hold_locks(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "inherited", True, raising=False)
    assert in_a_worker(lambda _: hasattr(os, "inherited"), tmp_path) == [False]


def test_a_worker_maps_the_matrix_and_does_not_copy_it(tmp_path):
    def look(matrix):
        total = matrix.sum()
        for mapping in psutil.Process().memory_maps(grouped=False):
            start, end = (int(address, 16) for address in mapping.addr.split("-"))
            if start <= matrix.ctypes.data < end:
                break
        return total, mapping.anonymous < 1 << 20, matrix.flags.writeable

    assert in_a_worker(look, tmp_path, np.ones(1 << 22)) == [(1 << 22, True, True)]


def test_a_workers_warning_is_raised_here(tmp_path):
    with pytest.warns(UserWarning, match="careful"):
        in_a_worker(lambda _: warnings.warn("careful", stacklevel=1), tmp_path)


def test_a_killed_worker_gives_one_message_and_the_next_map_works(tmp_path):
    with pytest.raises(InputError, match="worker process was killed"):
        in_a_worker(lambda _: os.kill(os.getpid(), signal.SIGKILL), tmp_path)
    (tmp_path / "a worker came").unlink()
    assert in_a_worker(lambda _: 7, tmp_path) == [7]


def test_a_task_that_fails_only_in_a_worker_is_done_here(tmp_path, caplog):
    with caplog.at_level("INFO", "omicsieve"):
        assert in_a_worker(lambda _: 1 / 0, tmp_path) == []
    assert "ZeroDivisionError" in caplog.text


def test_work_that_cannot_be_pickled_is_done_here():
    assert Workers(2).map(lambda _, n: n * n, threading.Lock(), range(3), "Test") == [0, 1, 4]


SCRIPT = """
import os, time
from omicsieve.runtime.workers import Workers

print("started", flush=True)

def task(parent, _):
    if os.getpid() != parent:
        print(os.getpid(), flush=True)
    time.sleep(200)

Workers(2).map(task, os.getpid(), range(2), "Test")
"""


def test_a_script_needs_no_main_guard_and_its_worker_dies_with_it(write):
    command = [sys.executable, "-W", "error", write(SCRIPT, "script.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
        try:
            assert script.stdout.readline() == "started\n"
            assert int(script.stdout.readline()) != script.pid
        finally:
            script.kill()
        # The pipe ends only once the worker, which shares it, has ended too.
        assert script.communicate(timeout=30)[0] == ""
