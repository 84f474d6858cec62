import pytest

from misheard_analysis import threads


@pytest.mark.parametrize("n_threads", [1, 4])
def test_results_come_in_order_and_few_parts_are_taken_ahead(monkeypatch, n_threads):
    monkeypatch.setattr(threads, "N_THREADS", n_threads)
    parts = iter(range(100))
    squares = threads.in_parallel(lambda part: part**2, parts)
    assert [next(squares) for _ in range(10)] == [part**2 for part in range(10)]
    assert next(parts) <= 11 + n_threads


def test_an_error_reaches_the_reader():
    with pytest.raises(ZeroDivisionError):
        list(threads.in_parallel(lambda part: 1 / part, [2, 1, 0]))
