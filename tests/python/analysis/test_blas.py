"""The limit on BLAS's threads, when models overlap."""

import numpy  # noqa: F401 (it loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from misheard_analysis.blas import one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_has_left():
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() <= {1}
        assert blas_threads() == before
