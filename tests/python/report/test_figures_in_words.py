"""Figures in words, where a plain number would mislead."""

from misheard.queries import wording
from misheard.queries.marts import Metric

WER = Metric("wer", higher_is_better=False, is_rate=True, is_estimate=False)


def test_an_absent_interval_blames_the_speakers_only_where_they_are_few():
    few, many = ({"ci_low": None, "ci_high": None, "n_speakers": n} for n in (2, 51))
    assert [wording.interval(row, WER) for row in (few, many)] == ["too few speakers", "too wide to tell"]
    assert "speakers" in wording.change_range(few, WER) and "speakers" not in wording.change_range(many, WER)


def test_a_tiny_difference_is_not_called_zero():
    assert wording.size_and_direction(0.0004, WER) == "under 0.1 points worse"
    assert wording.size_and_direction(-0.1, WER) == "10.0 points better"
