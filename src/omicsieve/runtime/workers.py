"""Runs one pure function over many tasks: here, on local cores, or on a Dask cluster."""

import multiprocessing
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

from threadpoolctl import ThreadpoolController

from omicsieve.errors import WORDING, InputError, option, worded
from omicsieve.runtime.progress import note, progress

_Work = Callable[[Any, Any], Any]
_Finished = Generator[tuple[int, Any]]

_USES_PROCESSES = sys.platform == "linux"
_EARLY_CORES = 8  # Further workers start only once there are tasks for them.


@dataclass(frozen=True)
class Workers:
    """Where work runs. Results never depend on it.

    `jobs` of None or -1 means every core that the process may use. `scheduler` is a Dask client
    or the address of a scheduler. Finished tasks are kept in `journal`, and not run again.
    """

    jobs: int | None = None
    scheduler: Any = None
    journal: str | Path | None = None
    processes_only: bool = False  # for work that is not safe on threads

    def start(self, *modules: str) -> None:
        """Let workers start, and import `modules`, while this process prepares their work."""
        if _USES_PROCESSES and self.scheduler is None:
            from omicsieve.runtime.pool import start_workers

            start_workers(min(self._cores(), _EARLY_CORES) - 1, modules)

    def map[Shared, Task, Result](
        self,
        function: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Sequence[Task],
        label: str,
    ) -> list[Result]:
        """`[function(shared, task) for task in tasks]`, with one copy of `shared` per machine."""
        from omicsieve.runtime.journal import Journal

        journal = Journal(Path(self.journal), (function, shared, tasks)) if self.journal else None
        results = journal.read() if journal else {}
        if results:
            note(f"{label}: resuming, {len(results)} of {len(tasks)} were finished earlier.")
        pending = {number: task for number, task in enumerate(tasks) if number not in results}
        function = partial(worded, WORDING.get(), function)
        if self.scheduler is None:
            finished = _run_locally(function, shared, pending, self._cores())
        else:
            finished = _run_on_dask(function, shared, pending, self.scheduler)
        with one_thread(), progress(label, len(tasks), len(results)) as advance, closing(finished):
            for number, result in finished:
                results[number] = result
                if journal:
                    journal.append(number, result)
                advance()
        return [results[number] for number in range(len(tasks))]

    def on_threads[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """`map` on this machine's cores, for short tasks that release the interpreter's lock."""
        if (cores := self._cores()) == 1:
            yield from map(function, tasks)
            return
        with futures.ThreadPoolExecutor(cores) as threads:
            yield from threads.map(function, tasks, buffersize=2 * cores)

    def _cores(self) -> int:
        from omicsieve.runtime import worker_process

        nested = worker_process.is_worker or multiprocessing.parent_process() is not None
        if nested or (self.processes_only and not _USES_PROCESSES):
            return 1
        if self.jobs is not None and self.jobs > 0:
            return self.jobs
        from joblib import cpu_count

        return int(cpu_count())


_loaded_pools = cache(ThreadpoolController)


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that it is limited too)

    _keep_freed_memory()
    return ThreadpoolController()


def _keep_freed_memory() -> None:
    """glibc keeps twice the largest block that was ever freed, up to 32 MiB, and returns the rest.
    Without this one, every search would have the system clear its working memory anew."""
    import numpy as np

    np.empty(31 << 20, np.uint8)


def one_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread: its sums then run in one order, and cores are not overbooked."""
    return cast(AbstractContextManager[object], _thread_pools().limit(limits=1))


def one_numpy_thread() -> AbstractContextManager[object]:
    """Like `one_thread`, for work that calls no BLAS but NumPy's. It spares SciPy's import."""
    return cast(AbstractContextManager[object], _loaded_pools().limit(limits=1))


def _run_locally(function: _Work, shared: Any, tasks: dict[int, Any], cores: int) -> _Finished:
    cores = min(cores, len(tasks))
    if cores <= 1:
        yield from ((number, function(shared, task)) for number, task in tasks.items())
    elif _USES_PROCESSES:
        from omicsieve.runtime.pool import run_with_workers

        yield from run_with_workers(function, shared, tasks, cores - 1)
    else:
        threads = futures.ThreadPoolExecutor(cores)
        numbers = {threads.submit(function, shared, task): number for number, task in tasks.items()}
        try:
            for future in futures.as_completed(numbers):
                yield numbers[future], future.result()
        finally:
            threads.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Opaque:
    """Hides a value from Dask, which would search lists and dicts for tasks and keys."""

    open: Callable[[], Any]


def _run_opaque(work: _Opaque, task: _Opaque) -> Any:
    function, shared = work.open()
    # Never restored: a worker's other threads may be in the middle of their own tasks.
    one_thread()
    return function(shared, task.open())


def _run_on_dask(function: _Work, shared: Any, tasks: dict[int, Any], scheduler: Any) -> _Finished:
    try:
        import distributed
    except ImportError:
        raise InputError(
            f'{option("scheduler")} needs Dask: pip install "omicsieve[cluster]".',
            about="scheduler",
        ) from None

    with ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = stack.enter_context(distributed.Client(scheduler, timeout=15))
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask scheduler answers at {scheduler!r} ({error}). Check the address, or "
                    f"leave {option('scheduler')} out to run on this machine.",
                    about="scheduler",
                ) from None
        # The result of a task, unlike scattered data, is made again when its worker dies.
        work = client.submit(_Opaque, lambda: (function, shared), pure=False)
        hidden = [_Opaque(lambda task=task: task) for task in tasks.values()]  # type: ignore[misc]
        submitted = [client.submit(_run_opaque, work, one, pure=False) for one in hidden]
        stack.callback(client.cancel, [work, *submitted])
        numbers = dict(zip(submitted, tasks, strict=True))
        for future, result in distributed.as_completed(submitted, with_results=True):
            yield numbers[future], result
