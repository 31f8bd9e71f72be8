"""What runs in a worker process. `runtime.pool` is the other end of its connection."""

import gc
import os
import pickle
import sys
import threading
import warnings
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from omicsieve.runtime.parcels import open_parcel

is_worker = False


def serve(channel: int, lifeline: int, modules: list[str]) -> None:
    global is_worker
    is_worker = True
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    gc.set_threshold(500_000)
    # A worker is sure to need what a short command puts off.
    for module in (*modules, "omicsieve.runtime.compiler", "scipy.special"):
        with suppress(ImportError):
            import_module(module)
    from omicsieve.runtime.workers import one_thread

    one_thread()
    gc.freeze()
    connection = Connection(channel)
    with suppress(EOFError, OSError):
        connection.send(None)
        while True:
            _serve_one_map(connection)
            gc.collect()  # Nothing may keep the last cohort mapped while the worker waits.


def _exit_with_parent(lifeline: int) -> None:
    """Nothing is ever written to this pipe, so the read ends when the parent does."""
    os.read(lifeline, 1)
    os._exit(1)


def _serve_one_map(connection: Connection[Any, Any]) -> None:
    """Each answer is a value, or a text that says what failed."""
    descriptor = recv_handle(connection)
    layout, folder, path, environment = connection.recv()
    try:
        os.chdir(folder)
        sys.path[:] = path
        os.environ.clear()
        os.environ.update(environment)
        function, shared, tasks = open_parcel(descriptor, layout)
        threadpool_limits(1)
    except Exception as error:
        connection.send(repr(error))
        return
    finally:
        os.close(descriptor)
    connection.send(None)
    while (number := connection.recv()) is not None:
        try:
            with warnings.catch_warnings(record=True, action="default") as caught:
                result = function(shared, tasks[number])
            raised = [(str(one.message), one.category, one.filename, one.lineno) for one in caught]
            answer = cloudpickle.dumps((result, raised))
        except BaseException as error:
            answer = pickle.dumps(repr(error))
        connection.send_bytes(answer)
