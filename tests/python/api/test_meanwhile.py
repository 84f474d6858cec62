"""Work that reads the marts in a second thread."""

import pytest

from misheard import InputError
from misheard.queries.marts import Marts


def test_its_answer_or_its_error_reaches_the_caller(small_db):
    with Marts(small_db) as marts:
        with marts.meanwhile(lambda own: own.rows("from model_performance")) as awaited:
            assert marts.rows("from model_performance") == awaited()
        with pytest.raises(InputError), marts.meanwhile(lambda own: own.subgroup("absent")) as awaited:
            awaited()


def test_ctrl_c_does_not_wait_for_it(small_db):
    endless = "select sum(hash(range)) from range(1_000_000_000_000_000)"
    with Marts(small_db) as marts:
        with pytest.raises(KeyboardInterrupt), marts.meanwhile(lambda own: own.rows(endless)):
            raise KeyboardInterrupt
        assert marts.rows("from models")
