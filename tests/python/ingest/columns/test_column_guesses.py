"""The speaker and the attributes, by name and by values."""

import hashlib
import random

import pyarrow as pa
import pytest

from misheard_ingest.columns import attribute_columns, holds_codes, speaker_column
from misheard_ingest.readers.source import Source

ROWS = range(400)
PEOPLE = [row % 40 for row in ROWS]
HASHES = [hashlib.sha256(bytes([person])).hexdigest()[:32] for person in PEOPLE]
GENDERS = ["female" if person < 22 else "male" for person in PEOPLE]
_random = random.Random(0)
_WORDS = ["open", "the", "door", "play", "some", "music", "call", "home", "light", "today"]
SAID = [" ".join(_random.choices(_WORDS, k=_random.randint(4, 12))) for _ in ROWS]
ERRORS = [_random.choice([0, 0, 1, 2, 3]) for _ in ROWS]
HEARD = [" ".join(["um"] * n + text.split()[n:]) for text, n in zip(SAID, ERRORS, strict=True)]


def source(**columns):
    return Source("t.csv", pa.table(columns))


def drawn(values):
    return random.Random(len(values)).choices(values, k=len(ROWS))


@pytest.mark.parametrize(
    "name",
    ["speaker", "Speaker ID", "speakerid", "SpkID", "user_ids", "client_id", "Sprecher", "id_locuteur",
     "说话人", "participant_code", "speaker_hash", "col_7"],
)  # fmt: skip
def test_the_speaker_is_found_under_any_name(name):
    table = source(session=[f"s{row % 80}" for row in ROWS], gender=GENDERS, **{name: HASHES})
    assert speaker_column(table, []) == name
    assert attribute_columns(table, [name]) == ["gender"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("speaker_gender", GENDERS),
        ("num_speakers", drawn([1, 2, 3])),
        ("speaker", drawn(["Agent", "Customer"])),
        ("subject", drawn(["maths", "history", "art"])),
        ("height", [150 + person for person in PEOPLE]),
        ("town", [f"town{'abcdefghij'[person // 4]}" for person in PEOPLE]),
    ],
)
def test_an_attribute_is_not_taken_for_the_speaker(name, values):
    table = source(**{name: values, "age": drawn(["young", "old", "middle", "teen", "child"])})
    assert speaker_column(table, []) is None
    assert name in attribute_columns(table, [])


def test_speakers_that_are_lettered_within_each_call_give_way_to_the_call():
    assert speaker_column(source(call_id=PEOPLE, speaker=drawn("AB")), []) == "call_id"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("accent", [f"accent {row % 100}" for row in ROWS]),
        ("village", [f"v{row % 100}" for row in ROWS]),
        ("accent_id", drawn(range(12))),
        ("site_id", drawn(range(12))),
        ("phone_model", drawn(["a1", "b2"])),
        ("fluency_score", drawn(range(10))),
        ("first language", drawn(["English (United States)", "Spanish (Latin America)"])),
        ("n_words", [len(text.split()) for text in SAID]),
        ("x", [row / 7 for row in ROWS]),
    ],
)
def test_attributes_are_kept(name, values):
    assert attribute_columns(source(ref=SAID, hyp=HEARD, **{name: values}), ["ref", "hyp"]) == [name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("WER (%)", drawn(range(50))),
        ("avg_logprob", drawn(range(50))),
        ("language_confidence", drawn(range(50))),
        ("transcription_time_s", drawn(range(50))),
        ("detected_language", drawn(["en", "cy"])),
        ("m1", [n / len(text.split()) for text, n in zip(SAID, ERRORS, strict=True)]),
        ("m2", ERRORS),
        ("second", [text.upper() for text in SAID]),
        ("sentence_id", drawn(range(30))),
        ("blob", HASHES),
        ("contact", [f"p{person}@example.org" for person in PEOPLE]),
        ("when", [f"2020-01-{1 + row % 28:02}" for row in ROWS]),
        ("start_time", [row * 1.5 for row in ROWS]),
    ],
)
def test_other_columns_are_not(name, values):
    assert attribute_columns(source(ref=SAID, hyp=HEARD, **{name: values}), ["ref", "hyp"]) == []


def test_a_group_too_small_for_the_sample_still_makes_an_attribute():
    assert attribute_columns(source(accent=["us"] * 99_999 + ["uk"], site=["a"] * 100_000), []) == ["accent"]


def test_codes_are_told_from_measurements():
    table = source(**dict.fromkeys(["accent_id", "Region", "age", "snr"], PEOPLE))
    assert [name for name in table.table.column_names if holds_codes(table, name)] == ["accent_id", "Region"]
