"""A process for each usable core of this machine.

loky starts fresh interpreters and does not import `__main__` in them, so it is safe in a notebook,
in a script with no guard, and in a process with threads.
"""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import loky

from misheard_ingest.errors import InputError
from misheard_ingest.runtime.start_up import spare_arrow_pandas

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_PARENT_CHECK_SECONDS = 0.25


class Pool:
    def __init__(self) -> None:
        self._cores: int = loky.cpu_count()  # minds affinity, container quotas and LOKY_MAX_CPU_COUNT
        self._executor = loky.ProcessPoolExecutor(
            self._cores, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )

    def slots(self) -> int:
        return self._cores

    def submit(self, function: Callable[[Any], Any], batch: Any, load: str) -> Any:
        with _explaining_deaths():
            return self._executor.submit(function, batch)

    def result(self, future: Any) -> Any:
        with _explaining_deaths():
            return future.result()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _explaining_deaths() -> Iterator[None]:
    try:
        yield
    except loky.process_executor.TerminatedWorkerError:
        raise InputError(
            "A worker process was killed, most likely for lack of memory. Set LOKY_MAX_CPU_COUNT to use "
            "fewer processes, or cut long recordings into segments. The next run resumes from here."
        ) from None


def _start_worker(parent: int) -> None:
    _follow_parent(parent)
    spare_arrow_pandas()
    gc.set_threshold(50_000)  # imports and scoring make many objects and little garbage


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_SECONDS)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()
