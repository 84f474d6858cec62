"""Tables as teams bring them: `misheard init` gets each right, or says what it doubts."""

import csv
import json
import random

import duckdb
import jiwer
import pyarrow as pa
import pytest
import xlsxwriter

from misheard_ingest.study.loading import load_study
from raw_studies import Raw, command

_random = random.Random(0)
_WORDS = ["open", "the", "door", "play", "some", "music", "call", "home", "light", "today", "near", "window"]
ROWS = range(120)
IDS = [f"u{row}" for row in ROWS]
PEOPLE = [f"7f{row % 20:02}c" for row in ROWS]
SEXES = ["f" if row % 20 < 9 else "m" for row in ROWS]
SAID = [" ".join(_random.choices(_WORDS, k=_random.randint(6, 12))) for _ in ROWS]
NOISE = [_random.random() for _ in ROWS]
INTENTS = _random.choices(["play", "stop", "call"], k=len(ROWS))
GUESSED = [intent if row % 5 else "stop" for row, intent in enumerate(INTENTS)]


def misheard(share):
    return [" ".join("bread" if _random.random() < share else word for word in text.split()) for text in SAID]


GOOD, POOR, SAID_AGAIN = misheard(0.1), misheard(0.3), misheard(0.02)
RATES = [jiwer.wer(*pair) for pair in zip(SAID, GOOD, strict=True)]


def shuffled(**columns):
    order = random.Random(1).sample(ROWS, len(ROWS))
    return {name: [values[row] for row in order] for name, values in columns.items()}


def capitals(texts):
    return [f"{text.upper()}." for text in texts]


class Proposed:
    def __init__(self, out, *paths):
        result = command("init", *paths, "--out", out)
        assert result.exit_code == 0, result.output
        self.path, self.study = out, load_study(out)
        self.checks = result.output.partition("\nCheck ")[2]
        assert self.checks.count("\n") - 2 * bool(self.checks) == out.read_text().count("# Check: ")

    def assert_scores(self, **transcripts):
        rates = {name: errors / words for name, (errors, words) in Raw(self.study).word_errors.items()}
        assert rates == pytest.approx({name: jiwer.wer(SAID, heard) for name, heard in transcripts.items()})


@pytest.fixture
def proposed(tmp_path):
    """Takes each file's columns by its name."""

    def proposed(**files):
        for name, columns in files.items():
            with (tmp_path / f"{name}.csv").open("w", newline="", encoding="utf-8") as stream:
                csv.writer(stream).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return Proposed(tmp_path / "study.yml", *(tmp_path / f"{name}.csv" for name in files))

    return proposed


OF_CONTENT = {
    "artie": ["rare_words", "numbers"],
    "edacc": ["rare_words", "numbers", "fillers", "repetitions"],
    "checkpoints": ["rare_words", "numbers"],
}


@pytest.mark.parametrize("folder", ["afrispeech", "artie", "edacc", "checkpoints"])
def test_real_data_gets_the_study_that_was_written_by_hand(real_data, tmp_path, folder):
    found, right = (
        Proposed(tmp_path / "s.yml", real_data / folder),
        load_study(real_data / folder / "study.yml"),
    )
    for role in ("id", "speaker", "reference", "duration"):
        assert getattr(found.study.utterances, role) == getattr(right.utterances, role)
    assert set(found.study.attributes) - {"origin"} == {*right.attributes, *OF_CONTENT.get(folder, ())}
    outputs = [{(m.path.name, m.hypothesis) for m in study.models.values()} for study in (found.study, right)]
    assert outputs[0] == outputs[1]
    assert not found.checks


@pytest.mark.parametrize(
    ("reference", "output", "is_sure"),
    [
        ("Referenz", "Hypothese", True),
        ("Human Transcript", "Deepgram Transcript", True),
        ("expected_output", "output", True),
        ("corrected_asr", "asr", True),
        ("标注", "识别结果", True),
        ("corrected_transcript", "transcript", False),
        ("edited", "original", False),
        ("sentence", "acme", False),
    ],
)
def test_the_reference_is_told_from_the_output(proposed, reference, output, is_sure):
    found = proposed(t={"id": IDS, "speaker": PEOPLE, output: GOOD, reference: SAID})
    assert found.study.utterances.reference == [reference]
    assert [model.hypothesis for model in found.study.models.values()] == [output]
    assert bool(found.checks) != is_sure


def test_columns_with_no_telling_names_are_judged_by_their_values(proposed):
    found = proposed(t={"c0": IDS, "c1": PEOPLE, "c2": SEXES, "c3": SAID, "c4": GOOD, "c5": RATES})
    found.assert_scores(c4=GOOD)
    assert (found.study.utterances.speaker, found.study.attributes) == (
        "c1",
        ["c2", "n_words", "repetitions"],
    )
    assert all(name in found.checks for name in ("c1", "c3", "c4"))


def test_copies_and_figures_are_neither_models_nor_attributes(proposed):
    figures = dict.fromkeys(["wer", "confidence", "latency_ms", "acme_seconds", "S", "D", "I"], NOISE)
    copies = {"ref_clean": capitals(SAID), "shown": capitals(SAID), "hyp_acme_norm": capitals(GOOD)}
    found = proposed(t={"id": IDS, "ref": SAID, "hyp_acme": GOOD, "x": RATES, **copies, **figures})
    found.assert_scores(acme=GOOD)
    assert found.study.attributes == ["n_words", "repetitions"]


@pytest.mark.parametrize("names", [("ref", "ref2"), ("transcript_a", "transcript_b"), ("human_1", "human_2")])
def test_numbered_references_are_all_used(proposed, names):
    found = proposed(t={"id": IDS, names[0]: SAID, names[1]: SAID_AGAIN}, m={"id": IDS, "text": SAID_AGAIN})
    assert found.study.utterances.reference == list(names)
    assert Raw(found.study).word_errors["m"][0] == 0


@pytest.mark.parametrize("name", ["second_opinion", "transcript2", "human_transcript", "prompt"])
def test_another_reference_is_no_model(proposed, name):
    found = proposed(t={"id": IDS, "reference": SAID, name: SAID_AGAIN, "hyp": GOOD})
    found.assert_scores(t=GOOD)
    assert name in found.checks


def test_every_file_is_used_or_is_a_check_line(proposed):
    found = proposed(
        test={"id": IDS, "speaker": PEOPLE, "text": SAID},
        perfect={"id": IDS, "text": SAID, "score": NOISE},
        opaque=shuffled(k=IDS, v=POOR),
        stuck={"id": IDS, "out": ["bread"] * len(ROWS)},
        people={"code": PEOPLE[:20], "sex": SEXES[:20]},
        ref2={"id": IDS, "text": SAID_AGAIN},
        elsewhere={"id": [f"z{row}" for row in ROWS], "hyp": GOOD},
        timings={"id": IDS, "latency": NOISE},
    )
    found.assert_scores(perfect=SAID, opaque=POOR, stuck=["bread"] * len(ROWS))
    assert found.study.attributes == ["sex", "n_words", "repetitions"]
    assert all(f"{name}.csv" in found.checks for name in ("ref2", "elsewhere", "timings"))


@pytest.mark.parametrize(
    ("test_set", "model"),
    [
        ({"idx": [7 * row for row in ROWS]}, shuffled(idx=[7 * row for row in ROWS], hyp=GOOD)),
        ({"id": ROWS, "path": IDS}, {"id": ROWS, **shuffled(file=IDS, hyp=GOOD)}),
        ({"id": [f"{row:04}" for row in ROWS]}, shuffled(id=ROWS, hyp=GOOD)),
        ({"id": IDS}, {"id": IDS, **shuffled(reference=SAID, hyp=GOOD)}),
        ({}, shuffled(reference=SAID, hyp=GOOD)),
        ({}, {"hyp": GOOD, "confidence": NOISE}),
    ],
)
def test_files_are_joined_by_what_makes_their_texts_agree(proposed, test_set, model):
    proposed(test={**test_set, "speaker": PEOPLE, "reference": SAID}, m=model).assert_scores(m=GOOD)


def test_a_join_that_the_texts_contradict_is_a_check_line(proposed):
    found = proposed(test={"id": IDS, "text": SAID}, m={"id": IDS, "hyp": GOOD[::-1]})
    assert "look unrelated" in found.checks


@pytest.mark.parametrize(("model", "is_sure"), [("system", True), ("variant", False)])
def test_a_long_table_is_the_test_set_and_the_predictions(proposed, model, is_sure):
    shared = {"id": IDS * 2, "speaker": PEOPLE * 2, "sex": SEXES * 2, "reference": SAID * 2}
    names = ["a"] * len(ROWS) + ["b"] * len(ROWS)
    found = proposed(t={**shared, model: names, "text": GOOD + POOR, "x": NOISE + NOISE[::-1]})
    found.assert_scores(a=GOOD, b=POOR)
    assert found.study.attributes == ["sex", "n_words", "repetitions"]
    assert bool(found.checks) != is_sure


def test_a_duckdb_file_gives_its_tables(tmp_path):
    tables = {
        "speech.test_set": {"id": IDS, "speaker": PEOPLE, "text": SAID},
        "speech.outputs": {
            "id": IDS * 2,
            "model": ["a"] * len(ROWS) + ["b"] * len(ROWS),
            "text": GOOD + POOR,
        },
        "v3": {"id": IDS, "hyp": SAID},
        "invoices": {"total": [3, 4]},
    }
    with duckdb.connect(tmp_path / "team.duckdb") as connection:
        connection.execute("create schema speech")
        for name, columns in tables.items():
            connection.from_arrow(pa.table(columns)).create(name)
    found = Proposed(tmp_path / "study.yml", tmp_path / "team.duckdb")
    found.assert_scores(a=GOOD, b=POOR, v3=SAID)
    assert "invoices" in found.checks


def test_choices_that_a_run_needs_are_asked_and_ready_to_uncomment(proposed):
    references = [text if row % 4 else "" for row, text in enumerate(SAID)]
    found = proposed(t={"id": IDS, "text": references}, m={"id": IDS[:60], "hyp": GOOD[:60]})
    text = found.path.read_text()
    for key, answer in (("missing_predictions", "drop"), ("blank_references", "untranscribed")):
        assert key in found.checks
        text = text.replace(f"# {key}: {answer}", f"{key}: {answer}")
    found.path.write_text(text)
    kept = [row for row in range(60) if row % 4]
    assert Raw(load_study(found.path)).word_errors["m"][1] == sum(len(SAID[row].split()) for row in kept)


def test_recording_prompt_and_language(proposed):
    columns = {"call_id": [row // 6 for row in ROWS], "sentence_id": [row % 30 for row in ROWS]}
    found = proposed(t={"id": IDS, **columns, "locale": ["en-GB", "en-IN"] * 60, "text": SAID, "hyp": GOOD})
    own = found.study.utterances
    assert (own.recording, own.prompt, own.language, own.speaker) == (
        "call_id",
        "sentence_id",
        "locale",
        "call_id",
    )
    assert found.study.attributes == ["locale", "n_words", "repetitions"]


def test_a_first_language_is_not_the_language_of_the_text(proposed):
    found = proposed(t={"id": IDS, "lang": ["yo", "de"] * 60, "text": SAID, "hyp": GOOD})
    assert found.study.utterances.language is None
    assert "lang" in found.study.attributes


def test_milliseconds_are_not_taken_for_seconds(proposed):
    found = proposed(t={"id": IDS, "duration": [3000 + row for row in ROWS], "text": SAID, "hyp": GOOD})
    assert found.study.utterances.duration is None
    assert "seconds" in found.checks


@pytest.mark.parametrize(("name", "is_sure"), [("y_hat", True), ("predicted_intent", True), ("acme", False)])
def test_predicted_labels(proposed, name, is_sure):
    found = proposed(t={"id": IDS, "speaker": PEOPLE, "intent": INTENTS, name: GUESSED, "prob": NOISE})
    assert [model.predicted_label for model in found.study.models.values()] == [[name]]
    assert (found.study.utterances.label, found.study.attributes) == (["intent"], [])
    assert bool(found.checks) != is_sure


def test_lists_of_references_and_of_hypotheses(tmp_path):
    records = zip(IDS, SAID, GOOD, POOR, strict=True)
    lines = [
        {"id": id, "refs": [said], "hyp": best, "nbest": [best, worse]} for id, said, best, worse in records
    ]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, lines)))
    Proposed(tmp_path / "study.yml", tmp_path / "t.jsonl").assert_scores(t=GOOD)


def test_lines_without_ids_go_by_order_and_never_by_their_numbers(tmp_path):
    rows = [f"{row},{text}" for row, text in enumerate(SAID)]
    (tmp_path / "test.csv").write_text("\n".join(["id,text", *rows]))
    (tmp_path / "acme.txt").write_text("\n".join(GOOD))
    found = Proposed(tmp_path / "study.yml", tmp_path / "acme.txt", tmp_path / "test.csv")
    found.assert_scores(acme=GOOD)
    assert "order" in found.checks
    assert found.study.attributes == ["n_words", "repetitions"]


def test_numbered_people_are_not_joined_to_numbered_utterances(proposed):
    found = proposed(
        t={"id": ROWS, "speaker": [row // 6 for row in ROWS], "text": SAID, "hyp": GOOD},
        people={"id": range(20), "sex": SEXES[:20]},
    )
    assert [(each.id, each.speaker) for each in found.study.metadata] == [(None, "id")]


def test_classes_may_be_phrases_and_a_classifier_may_be_perfect(proposed):
    intents, guessed = ([f"ask to {each} something" for each in column] for column in (INTENTS, GUESSED))
    found = proposed(
        t={"id": IDS, "speaker": PEOPLE, "intent": intents, "output_device": SEXES, "phone_model": SEXES},
        good={"id": IDS, "intent": intents},
        poor={"id": IDS, "predicted": guessed},
    )
    outputs = {name: model.predicted_label for name, model in found.study.models.items()}
    assert outputs == {"good": ["intent"], "poor": ["predicted"]}
    assert not found.checks


def test_a_model_that_skipped_clips_does_not_become_the_test_set(proposed):
    found = proposed(
        test={"id": IDS, "text": SAID},
        one={"id": IDS[:60], "text": GOOD[:60]},
        two={"id": IDS[:60], "hyp": POOR[:60]},
    )
    assert list(found.study.models) == ["one", "two"]
    assert "missing_predictions" in found.checks


def test_an_id_that_matches_most_rows_beats_a_row_counter_that_matches_all(proposed):
    found = proposed(
        test={"index": ROWS, "id": IDS, "label": INTENTS},
        m={"index": ROWS, **shuffled(id=["stray", *IDS[1:]], pred=GUESSED)},
    )
    assert found.study.models["m"].id == "id"


def test_a_workbook_gives_each_of_its_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "results.xlsx") as workbook:
        for name, texts in {"acme": GOOD, "Ground truth": SAID, "ours": POOR}.items():
            sheet = workbook.add_worksheet(name)
            sheet.write_column(0, 0, ["id", *IDS])
            sheet.write_column(0, 1, ["text", *texts])
    Proposed(tmp_path / "study.yml", tmp_path / "results.xlsx").assert_scores(acme=GOOD, ours=POOR)


@pytest.mark.parametrize(("stem", "is_doubted"), [("hyp_", True), ("hyp_v", False)])
def test_numbered_hypotheses_may_be_one_models_ranking(proposed, stem, is_doubted):
    found = proposed(t={"id": IDS, "text": SAID, f"{stem}1": GOOD, f"{stem}2": POOR})
    assert ("n-best list" in found.checks) == is_doubted


def test_a_flag_that_says_whether_the_model_was_right_is_no_attribute(proposed):
    flags = {"flawless": [rate == 0 for rate in RATES], "outdoors": [noise < 0.4 for noise in NOISE]}
    attributes = proposed(t={"id": IDS, "text": SAID, "hyp": GOOD, **flags}).study.attributes
    assert "outdoors" in attributes
    assert "flawless" not in attributes


def test_timestamps_do_not_make_transcripts_look_unrelated(proposed):
    timed = [f"[00:00:00.000 --> 00:00:01.000] {text[:15]}" for text in SAID]
    found = proposed(t={"id": IDS, "reference": [text[:15] for text in SAID]}, m={"id": IDS, "hyp": timed})
    assert "unrelated" not in found.checks
