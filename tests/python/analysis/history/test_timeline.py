"""Statuses and regressions, on generated series whose truth is known."""

import numpy as np
import pytest

from misheard_analysis.history.followed import Followed, distinct_weaknesses
from misheard_analysis.history.measuring import Measurer
from misheard_analysis.history.timeline import timeline
from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.covers import Scores
from misheard_analysis.statistics.sample import Utterances
from misheard_analysis.statistics.series import Series

N = 2000
ROWS = np.arange(N)
GROUP = ROWS // 20 % 5 == 0


def followed(rates, confirmed=(), seed=0):
    """Rows for the whole set and for GROUP. A release has each row's error rate, NaN outside its cover."""
    random, measures, series, covers = np.random.default_rng(seed), [], [], {}
    for number, rate in enumerate(np.broadcast_to(each, N) for each in rates):
        series.append(Series(number, 1, "sentence_error_rate", -1, 2 * number, 2 * number + 1))
        covers[series[-1]] = ~np.isnan(rate)
        measures += [(random.random(N) < rate).astype(np.uint8), covers[series[-1]].astype(np.uint8)]
    measurer = Measurer(
        Utterances([], Conditions([]), measures, ROWS // 20, ROWS), Scores(series, measures, covers, [])
    )
    weakness = Followed("weakness", "g", "g", GROUP, confirmed=dict.fromkeys(confirmed, 0.001))
    rows = list(timeline(measurer, series, [Followed("overall", "", "(all)", ROWS >= 0), weakness]))
    return rows[::2], rows[1::2]


def statuses(*arguments, **options):
    return [row["status"] for row in followed(*arguments, **options)[1]]


def test_a_weakness_appears_persists_is_fixed_and_comes_back():
    rates = [0.1 + gap * GROUP for gap in (0, 0.3, 0.3, 0, 0, 0.3)]
    assert statuses(rates, [1, 2, 5]) == [None, "appeared", "persists", "fixed", None, "appeared"]


def test_a_gradual_fix_is_seen_against_the_widest_gap():
    assert "fixed" in statuses([0.1 + gap * GROUP for gap in np.linspace(0.2, 0, 11)], range(7))


@pytest.mark.parametrize(
    "later",
    [
        pytest.param(0.1 + 0.15 * GROUP, id="significance is lost"),
        pytest.param(0.25, id="everyone else gets worse"),
        pytest.param(np.where(ROWS < 600, 0.1 + 0.15 * GROUP, 0.1), id="easy utterances join the group"),
    ],
)
def test_nothing_is_fixed_without_improvement(later):
    first = np.where(ROWS < 600, 0.1 + 0.15 * GROUP, np.nan)
    assert sum("fixed" in statuses([first, later, later], [0], seed) for seed in range(40)) <= 3


def test_a_partial_improvement_persists():
    assert statuses([0.1 + 0.5 * GROUP, 0.1 + 0.3 * GROUP], [0]) == ["appeared", "persists"]


def test_harder_new_utterances_are_no_regression():
    rates = [np.where(n > ROWS, 0.1 + 0.5 * (ROWS >= 1000), np.nan) for n in (1000, 1500, 2000)]
    series = [followed(rates, seed=seed)[0] for seed in range(40)]
    assert all(rows[2]["metric_value"] > rows[0]["metric_value"] + 0.2 for rows in series)
    assert (
        sum(row["is_regression"] or row["is_below_best"] for rows in series for row in rows[1:]) <= 0.05 * 80
    )


def test_slow_decay_is_caught_though_no_step_shows():
    overall, _ = followed(np.linspace(0.1, 0.16, 20))
    assert overall[-1]["is_below_best"] and overall[-1]["best_series_id"] < 8
    assert sum(row["is_regression"] for row in overall) <= 2


def test_a_lucky_best_does_not_make_a_flat_series_decay():
    assert sum(followed([0.2] * 20, seed=seed)[0][-1]["is_below_best"] for seed in range(20)) <= 1


def test_a_lone_narrow_confirmation_in_a_long_series_is_not_followed():
    group = Followed(
        "weakness", "g", "g", GROUP, confirmed={3: 0.04, 10: 0.04, 11: 0.04, 20: 0.001, 49: 0.04}
    )
    assert [place for place in range(50) if group.is_established(place, 50)] == [10, 20, 49]


def test_near_duplicates_are_one_weakness_unless_a_release_lists_both():
    def described(label, members, *places):
        return Followed("weakness", label, label, members, frozenset(label[:2]), dict.fromkeys(places, 0.01))

    found = [
        described("t>1500", ROWS > 1500, 0, 1),
        described("t>1600", ROWS > 1600, 2),
        described("t>1950", ROWS > 1950, 3),
        described("t>1500, g", (ROWS > 1500) & (ROWS % 2 == 0), 1),
        described("g", GROUP, 4),
    ]
    merged = {each.subgroup: sorted(each.confirmed) for each in distinct_weaknesses(found, set())}
    assert merged == {"t>1500": [0, 1, 2, 3], "t>1500, g": [1], "g": [4]}
