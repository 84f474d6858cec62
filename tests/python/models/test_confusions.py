"""`subgroup_confusions`, against a count in Python of every aligned word."""

from collections import Counter

import pandas as pd
import pytest

from factories import classified, query, write_study

TEXTS = [
    ("a b c d", "a b c d"),
    ("a b c d", "x a y c"),
    ("a a b a", "a y y b a z"),
    ("b c d e", "c e x"),
    ("é 日本 a", "e 日本 y"),
    ("a b", ""),
    ("", "x y"),
    ("", ""),
]


@pytest.fixture(scope="module")
def table():
    table = classified(200)
    table[["said", "heard"]] = [TEXTS[row % len(TEXTS)] for row in range(len(table))]
    table["intent"] = table.noise + " room"
    table["guess"] = table.intent.where(table.old == 1, table.gender + " voice")
    return table


def aligned(db):
    """Each step's utterance, operation and two words."""
    for row in query(db, "from utterance_transcripts").itertuples():
        said, heard = iter(row.normalized_reference.split()), iter(row.normalized_hypothesis.split())
        for letter in row.alignment:
            operation = {"C": "correct", "S": "substitution", "D": "deletion", "I": "insertion"}[letter]
            words = None if letter == "I" else next(said), None if letter == "D" else next(heard)
            yield row.utterance_id, operation, *words


def check(db, steps, members):
    errors = Counter((name in members, *step) for name, *step in steps if step[0] != "correct")
    chances = Counter((name in members, key) for name, _, word, _ in steps if word for key in (word, None))
    expected = {
        tuple(step): [n, errors[False, *step]]
        + [errors[side, *step] / (chances[side, step[1]] or float("nan")) for side in (True, False)]
        for (is_member, *step), n in errors.items()
        if is_member
    }
    found = query(db, "from subgroup_confusions('m', 'channel=call', top := 100)")
    rows = {tuple(None if pd.isna(cell) else cell for cell in row[:3]): row[3:] for row in found.values}
    assert len(found) == len(expected) > 1 and found.n_in_subgroup.is_monotonic_decreasing
    for step, figures in expected.items():
        assert list(rows[step]) == pytest.approx(figures, nan_ok=True), step


def test_words(shared_db, table):
    settings = {
        "utterances": {"path": "utterances.csv", "id": "id", "speaker": "speaker", "reference": "said"},
        "models": {"m": {"hypothesis": "heard"}},
        "normalizer": "none",
        "blank_references": "silent",
        "missing_predictions": "wrong",
    }
    db = shared_db("confused_words", lambda folder: write_study(folder, table, **settings))
    steps = list(aligned(db))
    assert {step[1] for step in steps} == {"correct", "substitution", "deletion", "insertion"}
    check(db, steps, set(table.id[table.channel == "call"]))


def test_a_label_is_one_word(shared_db, table):
    settings = {
        "utterances": {"path": "utterances.csv", "id": "id", "speaker": "speaker", "label": "intent"},
        "models": {"m": {"predicted_label": "guess"}},
    }
    db = shared_db("confused_labels", lambda folder: write_study(folder, table, **settings))
    steps = [
        (row.id, "correct" if row.intent == row.guess else "substitution", row.intent, row.guess)
        for row in table.itertuples()
    ]
    check(db, steps, set(table.id[table.channel == "call"]))
