"""The workers of a Dask scheduler."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib.metadata import version
from typing import Any

from misheard_ingest.errors import InputError, some

CONNECT_SECONDS = 5.0
FIRST_WORKER_SECONDS = 5.0
REPLACEMENT_SECONDS = 300.0  # time for a lost machine to be replaced

_POLL_SECONDS = 1.0
_RESUMES = "The next run resumes from here."
_model_lock = threading.Lock()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--scheduler needs Dask. In a clone, run: pip install ".[cluster]"') from None
        # It logs tracebacks for a lost scheduler, which `_explaining_faults` puts in one line.
        for logger in ("distributed.client", "distributed.batched"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self._address = address
        self._threads, self._counted_at = 0, -_POLL_SECONDS
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address!r} ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
            ) from None
        try:
            with self._explaining_faults():
                self._wait_for_a_worker(FIRST_WORKER_SECONDS)
                self._check_installations()
        except BaseException:
            self.close()
            raise

    def slots(self) -> int:
        return max(1, self._count_threads())

    def submit(self, function: Callable[[Any], Any], batch: Any, load: str) -> Any:
        import dask

        # Wrapped, because Dask would search a bare batch for its own kinds of task and key.
        task = partial(_run, function, batch, load == "model")
        quiet = {"distributed.admin.large-graph-warning-threshold": "1TB"}  # audio from Parquet is large
        with self._explaining_faults(), dask.config.set(quiet):
            return self._client.submit(task, key=f"misheard_{load}-{uuid.uuid4().hex}")

    def result(self, future: Any) -> Any:
        with self._explaining_faults():
            while True:
                try:
                    return future.result(timeout=_POLL_SECONDS)
                except TimeoutError:
                    if future.status == "error":  # the batch's own
                        return future.result()
                    self._wait_for_a_worker(REPLACEMENT_SECONDS)

    def close(self) -> None:
        self._client.close()

    def _count_threads(self) -> int:
        """Asked again now and then, because workers come and go."""
        if time.monotonic() - self._counted_at >= _POLL_SECONDS:
            with self._explaining_faults():
                self._threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
        return self._threads

    def _wait_for_a_worker(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._count_threads():
            if time.monotonic() > deadline:
                raise InputError(
                    f"The Dask scheduler at {self._address} has no workers. "
                    f"Start some with `dask worker {self._address}`, and run again."
                )
            time.sleep(0.1)

    def _check_installations(self) -> None:
        """Results are cached by their settings, so every process must compute them with the same code."""
        ours = version("misheard")
        theirs = self._client.run(version, "misheard", on_error="return")
        try:
            theirs[self._address] = self._client.run_on_scheduler(version, "misheard")
        except ImportError as error:
            theirs[self._address] = error
        # An OSError is a worker that has just left.
        odd = [place for place, found in theirs.items() if found != ours and not isinstance(found, OSError)]
        if odd:
            raise InputError(
                f"Misheard {ours} is not installed at {some(odd)}. "
                "Install the same version on the scheduler and on every worker."
            )

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError

        try:
            yield
        except KilledWorker:
            raise InputError(
                "One batch killed several workers in turn, most likely for lack of memory. "
                f"Give them more, or cut long recordings into segments. {_RESUMES}"
            ) from None
        except Exception as error:
            lost = isinstance(error, CancelledError | ClosedClientError | CommClosedError)
            if lost or self._client.status != "running":
                raise InputError(f"The Dask scheduler at {self._address} went away. {_RESUMES}") from None
            raise


def _run(function: Callable[[Any], Any], batch: Any, uses_model: bool) -> Any:
    """A worker's threads share one copy of a model, and take turns with it."""
    with _model_lock if uses_model else nullcontext():
        return function(batch)
