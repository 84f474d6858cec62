"""Spreads NumPy's work over the cores. Its long calls run without the interpreter's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import loky

# More would mostly wait for that lock, and each holds a part in memory.
N_THREADS = min(loky.cpu_count(), 16)  # unlike Python's own count, it minds a container's quota
_pool = ThreadPoolExecutor(N_THREADS)  # one for all the models that dbt runs side by side


def in_parallel[Part, Result](
    work: Callable[[Part], Result], parts: Iterable[Part], most_ahead: int = N_THREADS + 1
) -> Iterator[Result]:
    """As `map`, but a few parts ahead of whoever reads the results. `work` must not call this itself."""
    if N_THREADS == 1 or most_ahead < 2:
        return map(work, parts)
    return _pool.map(work, parts, buffersize=min(most_ahead, N_THREADS + 1))
