"""A few runs of benchmarks/calibration.py. Each bound is far enough out that a sound method passes."""

import pytest

from benchmarks.calibration import (
    Case,
    coverage,
    equal_models,
    false_alarms,
    false_alarms_with,
    power,
    verdicts,
)
from benchmarks.hazards import HAZARDS


def test_false_alarms_are_rare_where_the_papers_rule_always_raises_one():
    cases = [Case(10, 0.7), Case(40, 0.02), Case(200, unequal=True), Case(None), Case(40, 0.15, "wer")]
    rates = sum(false_alarms(case, 30) for case in cases) / len(cases)
    assert rates["t > 2"] > 0.95
    assert rates[["or strength", "gain"]].max() <= 0.07


def test_false_alarms_are_common_when_speakers_are_ignored():
    assert false_alarms(Case(40), 20, hide_speakers=True)["or strength"] > 0.25


@pytest.mark.parametrize(("speakers", "least"), [(40, 0.85), (200, 0.98)])
def test_a_planted_subgroup_is_found(speakers, least):
    found = power(Case(speakers), "gender and duration", 20)
    assert found["significant"] >= least
    assert found["findings"] <= 3
    assert speakers < 200 or found["exactly first"] >= 0.8


def test_intervals_hold_the_truth():
    covered = coverage(Case(200), 40)
    assert covered.min() >= 0.85
    assert 0.93 <= covered.filter(like="items").mean() <= 0.985


def test_harm_just_over_the_tolerance_seldom_passes():
    assert verdicts(Case(200), "1.1 in noise, else −5", 25)["pass"] <= 0.08


def test_false_alarms_stay_rare_beside_what_misleads():
    rates = sum(false_alarms_with(hazard, 10) for hazard in HAZARDS) / len(HAZARDS)
    assert rates.max() <= 0.07


def test_ten_people_among_forty_are_confirmed():
    assert power(Case(40), "ten people", 40)["significant"] >= 0.7


def test_a_cliff_is_the_first_finding():
    assert power(Case(200), "the longest 6%", 25)["first"] >= 0.8


def test_equal_models_mostly_pass_when_only_the_whole_set_is_required():
    assert equal_models(25)["pass"] >= 0.68
