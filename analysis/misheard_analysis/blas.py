"""Keeps BLAS to one thread: our products are small, and its idle threads spin on DuckDB's cores."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from threadpoolctl import threadpool_limits


class _SharedLimit:
    """The limit is the whole process's, and dbt runs models side by side. So the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._limit, self._n_inside = Lock(), ExitStack(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._n_inside:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._n_inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_inside -= 1
                if not self._n_inside:
                    self._limit.close()


one_blas_thread = _SharedLimit()
