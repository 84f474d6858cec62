"""Spreads NumPy's work over the cores. Its long calls run without the interpreter's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

# More would mostly wait for that lock, and each holds a part in memory.
N_THREADS = min(os.process_cpu_count() or 1, 16)


def in_parallel[Part, Result](work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """As `map`, but a few parts ahead of whoever reads the results."""
    if N_THREADS == 1:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(N_THREADS) as pool:
        yield from pool.map(work, parts, buffersize=N_THREADS + 1)
