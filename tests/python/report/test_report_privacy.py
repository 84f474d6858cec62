"""What `--no-utterances` hides of people, and what it keeps."""

import numpy as np
import pandas as pd
import pytest

from factories import write_study
from misheard.queries.marts import Marts
from misheard.report import write_report
from misheard.report.privacy.masking import Masks
from misheard.report.privacy.personal_values import personal
from misheard.report.privacy.scrubber import Scrubber
from report_studies import data_in

N_SPEAKERS = 40


def people(folder):
    """Two speakers share each name, and the model fails the first two and a range of badges."""
    row = np.arange(N_SPEAKERS * 20)
    speaker = row % N_SPEAKERS
    columns = {
        "signed": [f"Quill Vane{n // 2}" for n in speaker],
        "accent": np.select([speaker == 2, speaker % 2 == 0], ["north", "northern"], "southern"),
        "handledBy": [f"wren{n}@example.invalid" for n in row // N_SPEAKERS % 3],
        "agent_name": np.where(row // N_SPEAKERS % 2, "Teasel", "Yarrow"),
        "badge": 7301 + 7 * speaker,
        "age": np.where(speaker == 0, 97.25, 20 + speaker),
    }
    is_wrong = np.random.default_rng(0).random(len(row)) < np.where(
        (speaker < 2) | ((speaker > 16) & (speaker < 26)), 0.9, 0.1
    )
    table = pd.DataFrame(
        {"id": [f"take-{n}" for n in row], "speaker": [f"plover{n}" for n in speaker], **columns}
    )
    return write_study(
        folder,
        table.assign(
            reference="yes",
            caller=np.where(speaker < 20, "Sorrel", "Tansy"),
            heard=np.where(is_wrong, "no", "yes"),
        ),
        utterances={"path": "utterances.csv", "id": "id", "speaker": "speaker", "reference": "reference"},
        models={"m": {"hypothesis": "heard"}},
        attributes=list(columns),
        watch=["caller=Sorrel"],
        min_support=0.03,
    )


@pytest.fixture(scope="module")
def marts(shared_db):
    with Marts(shared_db("people", people)) as opened:
        yield opened


def test_no_value_of_a_few_people_is_anywhere_in_the_file(marts, tmp_path):
    write_report(marts, tmp_path / "full.html")
    contents = write_report(marts, tmp_path / "plain.html", with_utterances=False)
    full, plain = ((tmp_path / name).read_text(encoding="utf-8") for name in ("full.html", "plain.html"))
    for secret in ("Vane", "plover", "wren0", "Teasel", 'accent=north"', "low: 7301", "–7574", "–97.2"):
        assert secret in full and secret not in plain
    assert "accent=northern" in plain and "accent=southern" in plain and "low: under" in plain
    assert contents.n_masked == 20 + 1 + 3 + 2 + 1 and f"<p>{contents}</p>" in plain
    masked, named = (data_in(tmp_path / name)["catalogue"] for name in ("plain.html", "full.html"))
    assert masked["series"] == named["series"] and len(set(masked["labels"])) == len(named["labels"])


@pytest.mark.parametrize(
    ("note", "masked"),
    [
        ("No words for 'a1', \"o'b\".", "No words for …, …."),
        ("merged QUILL VANE3 with quill vane3", "merged … with …"),
        ("plover12_notes.csv: take-77 is from jo@example.invalid", "…_notes.csv: … is from …"),
        ("800 rows read, 12 of them northern", "800 rows read, 12 of them northern"),
    ],
)
def test_notes_lose_their_examples(marts, note, masked):
    assert Masks(marts).notes([note]) == {note: masked}


def test_a_watched_group_is_masked_though_its_column_was_not_searched(marts):
    assert "Sorrel" not in Scrubber(marts, Masks(marts))("It hurts caller=Sorrel.")


def test_a_learned_range_has_its_speakers_and_shapley_values(marts, tmp_path):
    write_report(marts, tmp_path / "a.html")
    finding = data_in(tmp_path / "a.html")["views"]["0/0/"]["findings"][0]
    assert ">" in finding["label"] and finding["subgroup"] is None
    assert finding["speakers"]["n_speakers"] == finding["speakers"]["n_worse"] == 9
    assert {int(row["speaker"].removeprefix("plover")) for row in finding["examples"]} <= set(range(17, 26))
    *shares, total = (row["amount"] for row in finding["shapley"])
    assert sum(shares) == pytest.approx(total) == pytest.approx(finding["difference"])


def test_a_range_of_personal_numbers_loses_its_edges(marts):
    scrub = Scrubber(marts, Masks(marts))
    assert scrub("badge>7420.5, age<=31, badge<=7350.") == "badge>…, age<=31, badge<=…."


@pytest.mark.parametrize(
    ("column", "n_people", "has_speakers", "masked"),
    [
        ("accent", {"a": 40, "b": 5, "c": 4}, True, "c"),
        ("called", {"common": 6, **dict.fromkeys("abcdefg", 1)}, True, "common a b c d e f g"),
        ("line", {"+44 (20) 7946-0018": 30, "2026-01-31": 30, "16000": 30}, True, "+44 (20) 7946-0018"),
        ("Annotator ID", {"a": 50, "b": 50}, True, "a b"),
        ("device_name", {"a": 50, "b": 50}, True, ""),
        ("speaker_gender", {"a": 50, "b": 50}, True, ""),
        ("column7", dict.fromkeys("abcde", 100), False, "a b c d e"),
        ("column7", {"Quill Vane": 100, "other": 100}, False, "Quill Vane"),
        ("accent", dict.fromkeys("abcde", 100), False, ""),
    ],
)
def test_which_values_are_personal(column, n_people, has_speakers, masked):
    flags = {"is_speaker": False, "is_reference": False}
    values = [{"value": value, "n_people": n, **flags} for value, n in n_people.items()]
    found = personal(column, values, has_speakers=has_speakers)
    assert " ".join(value for value in n_people if value in found) == masked
