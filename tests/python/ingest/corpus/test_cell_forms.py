"""One value spelled several ways, and cells that hold lists."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factories import query
from misheard_ingest.corpus.spellings import in_one_spelling
from raw_studies import as_csv, as_jsonl, ingested, refusal, run, saved

LABELS = "utterances: {path: %s, label: label}\nmodels: {m: {predicted_label: guess}}\n"
ASR = "utterances: {path: %s, reference: ref}\nmodels: {m: {hypothesis: hyp}}\n"


def table(name, columns, rows):
    rows = [(n, *row) for n, row in enumerate(rows)]
    if name.endswith(".csv"):
        return {name: as_csv(["id", *columns], *rows)}
    return {name: as_jsonl(dict(zip(["id", *columns], row, strict=True)) for row in rows)}


def outcomes(folder, rows, name="t.csv"):
    raw = ingested(folder, LABELS % name, table(name, ["label", "guess"], rows))
    return raw.column(
        "select predicted_labels is not distinct from labels from raw.predictions natural join "
        "raw.utterances order by utterance_index"
    )


@given(st.lists(st.none() | st.text("aAbB ", min_size=1, max_size=3), min_size=1))
def test_each_value_takes_the_commonest_of_its_spellings(values):
    def commonest(value):
        alike = [v for v in values if v and v.lower().replace(" ", "") == value.lower().replace(" ", "")]
        return max(alike, key=alike.count)

    column = pa.chunked_array([values], pa.string())
    for form in (column, column.dictionary_encode()):
        assert in_one_spelling(form)[0].to_pylist() == [value and commonest(value) for value in values]


def test_attributes_and_speakers_are_one_group_across_case_and_spacing(tmp_path):
    rows = [("Ann", "New York", "18-25"), ("ann", "new  york", "18 - 25"), ("Ann", "New York", "1 23")]
    rows += [("Bo", "ＮＥＷ ＹＯＲＫ", "12 3"), ("Bo", "Évry", "18-25"), ("BO", "éVRY", "18-25")]
    files = table("t.csv", ["who", "city", "age", "ok"], [(*row, 1) for row in rows])
    study = """
        utterances: {path: t.csv, speaker: who}
        metadata: {path: s.csv, speaker: name}
        models: {m: {correct: ok}}
        attributes: [age, city, sex]
    """
    raw = ingested(tmp_path, study, files | {"s.csv": "name,sex\nANN,f\nbo,m\n"})
    assert raw.column("select speaker from raw.utterances") == ["Ann"] * 3 + ["Bo"] * 3
    _, ages, cities, sexes = map(list, zip(*raw.rows("from raw.utterance_attributes"), strict=True))
    assert ages == ["18-25", "18-25", "1 23", "12 3", "18-25", "18-25"]
    assert (cities, sexes) == (["New York"] * 4 + ["Évry"] * 2, ["f"] * 3 + ["m"] * 3)
    assert "differ only by case or spacing are one" in raw.notes


def test_a_number_is_one_label_however_it_is_written(tmp_path):
    rows = [("1", "1.00"), ("0", "0.000000000000000000e+00"), ("10", "1e1"), ("1.0", "1"), ("0", "-0.0")]
    assert outcomes(tmp_path, [*rows, ("10", "1.0")]) == [True] * 5 + [False]


def test_case_parts_no_labels_but_letters(tmp_path):
    assert outcomes(tmp_path, [("Yes", "yes"), ("yes", "Yes"), ("NO", "no"), ("no", "yes")]) == [1, 1, 1, 0]
    assert outcomes(tmp_path, [("s", "S"), ("S", "S"), ("z", "z"), ("Z", "z"), ("t", "T")]) == [0, 1, 1, 0, 1]


SETS = [(["a1", "b1"], ["b1", "a1"]), (["a1"], ["A1", "a1"]), (["b1"], ["a1", "b1"]), (["b1", "c1"], ["b1"])]


@pytest.mark.parametrize(
    ("name", "written"),
    [("t.jsonl", list), ("t.csv", repr), *(("t.csv", separator.join) for separator in ("|", "; ", ","))],
)
def test_the_order_of_a_label_set_does_not_matter(tmp_path, name, written):
    assert outcomes(tmp_path, [map(written, row) for row in SETS], name) == [True, True, False, False]


def test_a_label_with_a_bar_in_it_is_no_set(tmp_path):
    assert outcomes(tmp_path, [("en|de", "de|en"), ("de|en", "de|en")]) == [False, True]


def test_class_metrics_count_the_members_of_sets(tmp_path):
    study = LABELS % "t.jsonl" + "metrics: [accuracy, {precision: a1}, {recall: B1}, {recall: c1}]"
    rows = [*SETS, ([], []), (["b1"], [])]
    db = run(saved(tmp_path, study, table("t.jsonl", ["label", "guess"], rows)))
    values = dict(query(db, "select metric, metric_value from model_performance").values)
    assert values == pytest.approx(
        {"accuracy": 3 / 6, "precision(a1)": 2 / 3, "recall(B1)": 3 / 4, "recall(c1)": 0}
    )


@pytest.mark.parametrize("name", ["t.jsonl", "t.csv"])
@pytest.mark.parametrize(
    "said",
    [
        ["open the door", "open a drawer"],
        [{"text": "open the door", "score": -1}, {"text": "open a drawer", "score": -2}],
        [{"Transcript": "open the door"}],
        ["open", "the", "door"],
        [{"word": "open", "start": 0}, {"word": "the", "start": 1}, {"word": "door", "start": 2}],
        [{"text": " open the", "start": 0, "end": 1}, {"text": " door", "start": 1, "end": 2}],
    ],
    ids=["n-best", "scored", "one", "words", "timed words", "segments"],
)
def test_a_list_is_an_n_best_list_or_the_pieces_of_one_transcript(tmp_path, name, said):
    files = table(name, ["ref", "hyp"], [("open the door", said), ("shut it", [])])
    assert ingested(tmp_path, ASR % name, files).word_errors == {"m": (2, 5)}


def test_objects_without_a_text_are_refused(tmp_path):
    files = table("t.jsonl", ["ref", "hyp"], [("go", [{"guess": "go"}])])
    assert "objects with the keys 'guess'" in refusal(tmp_path, ASR % "t.jsonl", files)


def test_brackets_around_a_noise_make_no_list(tmp_path):
    raw = ingested(tmp_path, ASR % "t.csv", table("t.csv", ["ref", "hyp"], [("[noise]", "[music]")]))
    assert raw.column("select hypothesis from raw.transcripts") == ["[music]"]


def test_the_closest_of_several_references_counts(tmp_path):
    rows = [("ring bob now", "ring rob now", "ring rob now"), ("", "go on", "go on"), ("stop it", "", "stop")]
    in_columns = ingested(
        tmp_path, (ASR % "t.csv").replace("ref}", "[a, b]}"), table("t.csv", ["a", "b", "hyp"], rows)
    )
    in_lists = ingested(
        tmp_path, ASR % "t.jsonl", table("t.jsonl", ["ref", "hyp"], [(row[:2], row[2]) for row in rows])
    )
    assert in_columns.word_errors == in_lists.word_errors == {"m": (1, 7)}


@pytest.mark.parametrize(
    ("reference", "said", "counts"),
    [
        (["open", "the", "door"], "open the drawer", (1, 3)),
        (["OPEN", "THE", "DOOR"], ["OPEN", "A", "DOOR"], (1, 3)),
        ("please open the door for me", ["please open the", "door for you"], (1, 6)),
        ("我想打电话", ["我", "要", "打", "电话"], (1, 5)),
        ("我想打电话", ["我要打电话", "我想打电话"], (1, 5)),
        ("stop", ["stop", "go", "left"], (0, 1)),
        ("stop", ["go", "stop", "left"], (1, 1)),
        (["yeah", "aye"], "aye", (0, 1)),
        (["ring bob", "ring rob"], ["ring rob", "sing rob"], (0, 2)),
    ],
)
def test_pieces_are_told_from_choices_on_either_side(tmp_path, reference, said, counts):
    files = table("t.jsonl", ["ref", "hyp"], [(reference, said)])
    assert ingested(tmp_path, ASR % "t.jsonl", files).word_errors == {"m": counts}


def test_channels_are_numbers_or_names(tmp_path):
    study = "utterances: {path: t.csv, channel: side}\nmodels: {m: {correct: ok}}"
    files = table("t.csv", ["side", "ok"], [(side, 1) for side in ("0", "B", "left", "", "2.0")])
    assert ingested(tmp_path, study, files).column("select audio_channel from raw.utterances") == [
        0,
        1,
        0,
        None,
        2,
    ]
    assert "holds '-1'" in refusal(tmp_path, study, table("t.csv", ["side", "ok"], [(-1, 1)]))
