"""A doctor or an agent is one person, however many speakers they dealt with."""

import pytest

from misheard.report.privacy.personal_values import personal


@pytest.mark.parametrize(
    ("column", "values", "n_masked"),
    [
        ("handled_by", ["gvan", "hwin"], 2),
        ("Behandler", ["Greta Vanderbilt", "Horace Winterbottom"], 2),
        ("seen_at", ["Dr. Ashdown", "reception", "ward"], 1),
        ("country", ["South Africa", "New Zealand"], 0),
        ("sector", ["Consumer Goods", "Technology", "Utilities"], 0),
    ],
)
def test_their_names_are_masked_and_ordinary_categories_are_not(column, values, n_masked):
    rows = [{"value": value, "n_people": 40, "is_speaker": False, "is_reference": False} for value in values]
    assert len(personal(column, rows, has_speakers=True)) == n_masked
