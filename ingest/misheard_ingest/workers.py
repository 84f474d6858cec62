"""Runs per-utterance work in batches: in this process, on every core, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, Literal, Protocol, Self

Load = Literal["light", "heavy", "model"]

_SECONDS_BEFORE_POOL = 0.5  # about what it costs to start one
_BATCHES_PER_SLOT = 3


class Backend(Protocol):
    """Other processes that run batches."""

    def slots(self) -> int: ...
    def submit(self, function: Callable[[Any], Any], batch: Any, load: Load) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def close(self) -> None: ...


class Workers:
    """Where batches run: on this machine, or on the cluster of the Dask scheduler at an address."""

    def __init__(self, scheduler: str | None = None) -> None:
        self.scheduler = scheduler
        self._backend: Backend | None = None

    def __enter__(self) -> Self:
        if self.scheduler is not None:
            self._started()  # a wrong address should fail before any work is done
        return self

    def __exit__(self, *exception: object) -> None:
        backend, self._backend = self._backend, None
        if backend is not None:
            backend.close()

    def map[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterable[Batch], load: Load = "light"
    ) -> Iterator[Result]:
        """Yield each batch's result, in order. The function and the batches must be picklable.

        On one machine, `light` work stays in this process, `heavy` work is worth a process per core,
        and `model` work stays here because torch already uses every core. A cluster takes all three.
        Only a few batches are drawn ahead of the results.
        """
        if self.scheduler is not None:
            return _in_order(self._started(), function, batches, load)
        if load == "heavy":
            return self._here_then_on_pool(function, iter(batches))
        return map(function, batches)

    def _here_then_on_pool[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterator[Batch]
    ) -> Iterator[Result]:
        spent = 0.0
        for batch in batches:
            started = time.perf_counter()
            result = function(batch)
            spent += time.perf_counter() - started
            yield result
            if spent >= _SECONDS_BEFORE_POOL:
                break
        ahead = list(islice(batches, 2))
        if len(ahead) == 2 and self._started().slots() > 1:
            yield from _in_order(self._started(), function, chain(ahead, batches), "heavy")
        else:
            yield from map(function, chain(ahead, batches))

    def _started(self) -> Backend:
        if self._backend is None:
            if self.scheduler is None:
                from misheard_ingest.runtime.pool import Pool

                self._backend = Pool()
            else:
                from misheard_ingest.runtime.cluster import Cluster

                self._backend = Cluster(self.scheduler)
        return self._backend


def _in_order[Batch, Result](
    backend: Backend, function: Callable[[Batch], Result], batches: Iterable[Batch], load: Load
) -> Iterator[Result]:
    in_flight: deque[Any] = deque()
    for batch in batches:
        in_flight.append(backend.submit(function, batch, load))
        while len(in_flight) >= _BATCHES_PER_SLOT * backend.slots():
            yield backend.result(in_flight.popleft())
    while in_flight:
        yield backend.result(in_flight.popleft())
