"""Valid inputs that have broken other tools, from the user's files to the tables."""

import json

import numpy as np
import pandas as pd
import pytest

import signals
from factories import query, write_study
from raw_studies import as_csv, ingested, run, saved

ASR = "utterances: {path: t.csv, reference: text}\nmodels: {asr: {hypothesis: hyp}}\n"


def scored(folder, reference, hypothesis):
    return ingested(folder, ASR, {"t.csv": as_csv(["id", "text", "hyp"], ["u1", reference, hypothesis])})


# reference, hypothesis, errors, words
TRANSCRIPTS = [
    ("", "thanks for watching", 3, 0),
    ("Hmm.", "thanks for watching", 3, 0),
    ("turn it off", "", 3, 3),
    *[(word, word, 0, 1) for word in ("null", "NA", "nan")],
    ("call my mother now", "call my mother now" + " again" * 196, 196, 4),
    ("wait fifty minutes", "wait 50 minutes", 0, 3),
    ("मेरी किताब कहाँ है", "मेरा किताब कहाँ है", 1, 4),
    ("กินข้าว", "กนข้าว", 1, 5),
    ("我想打电话", "我要打电话", 1, 5),
    ("turn it off", "\x1b[38;5;71mturn\x1b[0m \x1b[32mit off\x1b[0m", 0, 3),
    ("turn it off\0\0", "turn it off", 0, 3),
    ("the cat sat down " * 2500, "the dog sat down " * 2500, 2500, 10_000),
]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "words"), TRANSCRIPTS, ids=lambda value: ascii(value)[:20]
)
def test_transcripts_under_default_settings(tmp_path, reference, hypothesis, errors, words):
    raw = scored(tmp_path, reference, hypothesis)
    assert raw.word_errors == {"asr": (errors, words)}
    flags = raw.rows("select is_empty, is_runaway, hypothesis from raw.transcripts")
    assert flags == [(not hypothesis, errors == 196, hypothesis or None)]


def test_the_summary_tells_of_what_changes_a_rate(tmp_path):
    assert "Scored by character" in scored(tmp_path, "我想打电话", "我").notes


def test_a_curly_apostrophe_is_no_error(tmp_path):
    assert scored(tmp_path, "don’t you", "don't you").word_errors["asr"][0] == 0


def test_labels_are_respelled_where_there_is_no_doubt_and_strange_ones_are_counted(tmp_path):
    rows = [("turn on", "TURN_ON"), ("True", "1"), ("3", "3.0"), ("stop", "halt")]
    files = {"t.csv": as_csv(["id", "label", "guess"], *((id, *row) for id, row in enumerate(rows)))}
    raw = ingested(
        tmp_path, "utterances: {path: t.csv, label: label}\nmodels: {m: {predicted_label: guess}}", files
    )
    assert raw.column("select predicted_labels[1] from raw.predictions") == ["turn on", "True", "3", "halt"]
    assert "1 prediction of a class that no utterance has: 'halt'" in raw.notes


def test_values_that_look_alike_are_pointed_out(tmp_path):
    files = {"t.csv": "id,text,hyp,gender\na,go,go,male\nb,go,go,male.\n"}
    assert "'male', 'male.' look alike" in ingested(tmp_path, ASR + "attributes: [gender]", files).notes


def test_lhotse_cuts_may_be_one_json_array(tmp_path):
    supervision = {"id": "u1", "start": 0, "duration": 1, "text": "go on", "custom": {"hyp": "go"}}
    files = {"cuts.json": json.dumps([{"id": "c", "start": 0, "supervisions": [supervision]}], indent=2)}
    raw = ingested(tmp_path, "utterances: {path: cuts.json}\nmodels: {asr: {hypothesis: hyp}}", files)
    assert raw.word_errors == {"asr": (1, 2)}


def sound(rate, channels=1, **options):
    return signals.encoded(np.tile(signals.two_words(rate)[:, None], channels), rate, **options)


ENCODINGS = {
    "plain": sound(16_000),
    "stereo": sound(44_100, 2),
    "phone": sound(8_000),
    "mp3": sound(16_000, format="MP3"),
    "opus": sound(16_000, format="OGG", subtype="OPUS"),
    "deep": sound(16_000, subtype="PCM_24"),
}
AUDIO = ENCODINGS | {"zeros": signals.encoded(signals.gap(2)), "empty": b"", "cut": ENCODINGS["plain"][:9000]}
QUOTED = {"007": '"go on', "7": "stop", "8": 'go "now'}


@pytest.fixture(scope="module")
def utterances_db(tmp_path_factory):
    """One study of every awkward transcript, id and clip, among plain English ones."""
    plain = "call my mother now"
    rows = [
        *((f"t{n}", text, hyp, "plain") for n, (text, hyp, *_) in enumerate(TRANSCRIPTS)),
        *((id, text, text, "plain") for id, text in QUOTED.items()),
        *((id, plain, plain, id) for id in [*AUDIO, "absent"]),
        *((f"p{n}", plain, plain, "plain") for n in range(400)),
    ]
    in_car = {"t6", *(f"p{n}" for n in range(30))}  # the runaway, and no other error
    lines = [f"{id}\t{text}\t{clip}\t{'car' if id in in_car else 'home'}\n" for id, text, _, clip in rows]
    files = {
        "t.tsv": "id\ttext\tclip\tplace\n" + "".join(lines),
        "h.csv": as_csv(["id", "hyp"], *((id, hyp) for id, _, hyp, _ in reversed(rows))),
    }
    study = """
        utterances: {path: t.tsv, reference: text, audio: clip}
        models: {asr: {path: h.csv, hypothesis: hyp}}
        attributes: [place, speaking_rate_trimmed]
    """
    return run(saved(tmp_path_factory.mktemp("utterances"), study, AUDIO | files))


def by_id(db, mart):
    return query(db, f"from {mart}").set_index("utterance_id")


def test_awkward_transcripts_reach_the_marts(utterances_db):
    rows = by_id(utterances_db, "utterance_transcripts").loc[[f"t{n}" for n in range(len(TRANSCRIPTS))]]
    assert rows[["word_errors", "reference_words"]].values.tolist() == [[*row[2:]] for row in TRANSCRIPTS]
    assert rows.index[rows.wer.isna()].tolist() == ["t0", "t1"]
    assert rows.wer[rows.is_runaway].tolist() == [49]


def test_a_subgroup_that_one_runaway_drives_says_so(utterances_db):
    [finding] = query(utterances_db, "from findings where subgroup = 'place=car'").itertuples()
    assert not finding.is_significant and "runaway" in finding.reason


def test_padded_ids_and_open_quotes_keep_their_rows(utterances_db):
    rows = by_id(utterances_db, "utterance_transcripts").loc[list(QUOTED)]
    assert rows.reference.to_dict() == rows.hypothesis.to_dict() == QUOTED


def test_every_encoding_gives_the_same_seconds(utterances_db):
    rows = by_id(utterances_db, "utterance_acoustics")
    seconds = rows[["total_duration", "total_silence", "trimmed_duration"]]
    assert np.allclose(seconds.loc[list(ENCODINGS)], seconds.loc["plain"], atol=0.01)
    assert seconds.total_duration["plain"] == 3
    assert rows.loc[["stereo", "phone"], ["sample_rate", "channels"]].values.tolist() == [
        [44_100, 2],
        [8_000, 1],
    ]
    assert seconds.loc["zeros"].tolist() == [2, 2, 0]


def test_broken_audio_has_its_reason_and_silence_has_no_rate(utterances_db):
    assert by_id(utterances_db, "utterance_acoustics").audio_error.dropna().to_dict() == {
        "empty": "the audio is empty",
        "cut": "the file is truncated",
        "absent": "the file is absent",
    }
    assert query(utterances_db, "from data_summary where topic = 'audio'").n.tolist() == [3]
    missing = by_id(utterances_db, "utterance_items where attribute_value = '(missing)'")
    assert set(missing.index) == {"zeros", "empty", "cut", "absent"}


NAME = "select {{ x }}, '<script>' \"=1+1\""
VALUES = ["a, b=c", "=1+1", "{{ x }}", "'; drop"]


def awkward_attributes(folder):
    row = np.arange(300)
    table = pd.DataFrame(
        {
            "id": row,
            "accent": np.array(["", "us", "NA"])[row % 3],
            "pauses": np.where(row % 5, 0, row + 1),
            "constant": "x",
            "blank": "",
            "remark": [f"remark number {number}" for number in row],
            NAME: np.array(VALUES)[row % 4],
            "text": "call my mother now",
            "hyp": np.where(row % 3, "call my mother now", "tall my brother now"),
        }
    )
    return write_study(
        folder,
        table,
        utterances={"path": "utterances.csv", "reference": "text"},
        models={NAME: {"hypothesis": "hyp"}},
        attributes=["accent", "pauses", "constant", "blank", "remark", NAME],
    )


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return run(awkward_attributes(tmp_path_factory.mktemp("attributes")))


def test_blank_cells_are_a_group_that_is_found(db):
    found = query(
        db, "select subgroup, divergence from findings where is_significant order by divergence desc"
    )
    assert found.iloc[0].tolist() == ["accent=(missing)", pytest.approx(1 / 2 - 1 / 6)]
    assert set(query(db, "from items where attribute = 'accent'").attribute_value) == {
        "(missing)",
        "us",
        "NA",
    }


def test_ties_share_a_bin(db):
    bins = query(db, "select attribute_value, upper_edge, n_utterances from items where attribute = 'pauses'")
    assert sorted(bins.values.tolist()) == [["high", 296, 60], ["low", 0, 240]]


def test_useless_attributes_are_left_out_with_a_note(db):
    assert set(query(db, "from data_summary where topic = 'left out'").subject) == {
        "constant",
        "blank",
        "remark",
    }
    assert set(query(db, "from items").attribute) == {"accent", "pauses", NAME}


def test_names_and_values_stay_text(db):
    assert query(db, "from model_performance").model.tolist() == [NAME]
    assert set(query(db, "from items where attribute = ?", NAME).attribute_value) == set(VALUES)
    assert query(db, "from subgroups").subgroup_id.is_unique
