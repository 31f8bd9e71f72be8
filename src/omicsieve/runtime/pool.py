"""Worker processes that help this one through its tasks.

Each is a fresh interpreter: a fork is unsafe beside threads, and `multiprocessing` would run a
user's script again. Starting takes a second or two, so this process never waits for a worker,
and workers are kept from one map to the next.
"""

import atexit
import json
import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Pipe
from multiprocessing.reduction import send_handle
from queue import Empty, SimpleQueue
from typing import Any

from omicsieve.errors import InputError, option
from omicsieve.runtime.parcels import Parcel
from omicsieve.runtime.progress import note

_IDLE_SECONDS = 120
# A worker's first task also loads its kernels, which takes about this long.
_WARMING_SECONDS = 0.5
_START = (
    "import json, sys; sys.path[:], *given = json.loads(sys.argv[1]); "
    "from omicsieve.runtime.worker_process import serve; serve(*given)"
)

_lock = threading.Lock()
_idle: list[_Worker] = []


class _Map:
    """The tasks of one map, which this process and its workers take one at a time."""

    def __init__(self, function: Callable[..., Any], shared: Any, tasks: dict[int, Any]) -> None:
        self.parcel = Parcel((function, shared, tasks))
        self.setting = os.getcwd(), list(sys.path), dict(os.environ)
        self.waiting = deque(tasks)
        self.first_tasks: list[int] = []
        # A task's number and its answer. The answer None means that a worker died.
        self.answers: SimpleQueue[tuple[int | None, Any]] = SimpleQueue()

    def take(self) -> int | None:
        with suppress(IndexError):
            return self.waiting.popleft()
        return None


class _Worker:
    """A process, and the thread that feeds it."""

    def __init__(self, modules: Sequence[str]) -> None:
        self._connection, theirs = Pipe()
        lifeline, self._lifeline = Pipe(duplex=False)
        with theirs, lifeline:
            ends = theirs.fileno(), lifeline.fileno()
            given = json.dumps([list(map(str, sys.path)), *ends, modules])
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _START, given],
                stdin=subprocess.DEVNULL,
                pass_fds=ends,
                process_group=0,  # Ctrl-C is for this process to handle.
            )
        self.maps: SimpleQueue[_Map | None] = SimpleQueue()
        self._is_ready = False
        threading.Thread(target=self._feed, daemon=True).start()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.maps.put(None)

    def disown(self) -> None:
        self._connection.close()
        self._lifeline.close()

    def _feed(self) -> None:
        while self._next_map():
            pass
        self.disown()

    def _next_map(self) -> bool:
        try:
            work = self.maps.get(timeout=_IDLE_SECONDS)
        except Empty:
            with _lock:
                if self in _idle and self.maps.empty():
                    _idle.remove(self)
                    self.stop()
            return True
        if work is None:
            return False
        try:
            self._help(work)
        except EOFError, OSError:
            self.process.kill()
            could_not_start = self.process.wait() > 0 and not self._is_ready
            work.answers.put((None, "a worker did not start" if could_not_start else None))
        return True

    def _help(self, work: _Map) -> None:
        if not self._is_ready:
            self._connection.recv()
            self._is_ready = True
        if not work.waiting:
            return
        try:
            descriptor, layout = work.parcel.share()
        except OSError as error:
            work.answers.put((None, repr(error)))
            return
        try:
            send_handle(self._connection, descriptor, self.process.pid)
        finally:
            os.close(descriptor)
        self._connection.send((layout, *work.setting))
        if failure := self._connection.recv():
            work.answers.put((None, failure))
            return
        if (number := work.take()) is not None:
            work.first_tasks.append(number)
        while number is not None:
            self._connection.send(number)
            work.answers.put((number, answer := self._answer()))
            number = None if isinstance(answer, str) else work.take()
        self._connection.send(None)

    def _answer(self) -> Any:
        content = self._connection.recv_bytes()
        try:
            return pickle.loads(content)
        except Exception as error:
            return repr(error)


def start_workers(count: int, modules: Sequence[str] = ()) -> None:
    """Have that many waiting. New ones import `modules`, and what we have of omicsieve."""
    with _lock:
        _top_up(count, modules)


def _top_up(count: int, modules: Sequence[str] = ()) -> None:
    for worker in [worker for worker in _idle if worker.process.poll() is not None]:
        _idle.remove(worker)
        worker.stop()
    loaded = [name for name in list(sys.modules) if name.startswith("omicsieve.api.")]
    # If the system allows no more processes, the ones that there are do the work.
    with suppress(OSError):
        while len(_idle) < count:
            _idle.append(_Worker([*loaded, *modules]))


@atexit.register
def stop_workers() -> None:
    with _lock:
        while _idle:
            _idle.pop().stop()


def _leave_to_parent() -> None:
    """In a fork that a user's program makes."""
    global _lock
    _lock = threading.Lock()
    while _idle:
        _idle.pop().disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_to_parent)


def run_with_workers(
    function: Callable[[Any, Any], Any], shared: Any, tasks: dict[int, Any], count: int
) -> Generator[tuple[int, Any]]:
    """Yield each task's number and result, from this process and `count` workers."""
    try:
        work = _Map(function, shared, tasks)
    except Exception as error:
        _note_alone(repr(error))
        yield from ((number, function(shared, task)) for number, task in tasks.items())
        return
    with _lock:
        _top_up(count)
        workers, _idle[:] = _idle[:count], _idle[count:]
    try:
        for worker in workers:
            worker.maps.put(work)
        yield from _work_through(work, lambda number: function(shared, tasks[number]), set(tasks))
    except BaseException:
        work.waiting.clear()
        for worker in workers:
            worker.stop()
        raise
    else:
        with _lock:
            _idle[:0] = workers
    finally:
        work.parcel.close()


def _work_through(
    work: _Map, run: Callable[[int], Any], unfinished: set[int]
) -> Generator[tuple[int, Any]]:
    seconds = float("inf")  # of the last task that ran here
    shown: dict[Any, Any] = {}
    while unfinished:
        number = work.take() if work.answers.empty() else None
        if number is None and work.answers.empty() and seconds < _WARMING_SECONDS:
            # To do a short task again is quicker than to wait for a worker that is warming up.
            number = min(unfinished.intersection(work.first_tasks), default=None)
        if number is not None:
            started = time.monotonic()
            result = run(number)
            seconds = time.monotonic() - started
        else:
            number, answer = work.answers.get()
            if answer is None:
                raise InputError(
                    "A worker process was killed, most likely for lack of memory. "
                    f"Run the command again with {option('jobs', 1)}.",
                    about="jobs",
                )
            if number is None:
                _note_alone(answer)
            if number is None or number not in unfinished:
                continue
            if isinstance(answer, str):
                # A fault of the task itself is raised here, as it is without workers.
                result = run(number)
                _note_alone(answer)
            else:
                result, raised = answer
                for text, category, file, line in raised:
                    warnings.warn_explicit(text, category, file, line, registry=shown)
        unfinished.remove(number)
        yield number, result


def _note_alone(cause: str) -> None:
    note(f"A worker process cannot take this work, so it runs on fewer cores: {cause}")
