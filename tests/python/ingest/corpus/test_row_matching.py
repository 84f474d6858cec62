"""Every row meets its own utterance, or the run stops."""

import random

import pytest

from raw_studies import as_csv, as_jsonl, ingested, refusal

STUDY = "utterances: {path: t.csv, reference: text}\nmodels: {m: {path: m.csv, hypothesis: hyp}}\n"
WORDS = [
    "amber",
    "brook",
    "cedar",
    "dune",
    "ember",
    "fjord",
    "grove",
    "heath",
    "inlet",
    "jetty",
    "knoll",
    "lagoon",
    "marsh",
    "north",
    "orchid",
]


def sentences(n, seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.sample(WORDS, 6)) for _ in range(n)]


def files_of(texts, own_texts, name="text"):
    """A perfect model whose file numbers its rows, whatever their order."""
    return {
        "t.csv": as_csv(["id", "text"], *enumerate(texts)),
        "m.csv": as_csv(["id", name, "hyp"], *((n, text, text) for n, text in enumerate(own_texts))),
    }


def test_a_lone_model_that_skips_rows_stops_the_run_until_the_study_chooses(tmp_path):
    files = {"t.csv": "id,text\na,go on\nb,stop it\n", "m.csv": "id,hyp\na,go on\n"}
    assert "no prediction for 1 utterance of 2: 'b'" in refusal(tmp_path, STUDY, files)
    assert ingested(tmp_path, STUDY + "missing_predictions: wrong", files).word_errors == {"m": (2, 4)}
    assert ingested(tmp_path, STUDY + "missing_predictions: drop", files).word_errors == {"m": (0, 2)}


@pytest.mark.parametrize("name", ["text", "Reference", "target"])
@pytest.mark.parametrize("n_moved", [2, 5, 20, 40])
def test_rows_out_of_place_are_matched_by_their_references(tmp_path, n_moved, name):
    texts = sentences(40)
    moved = [text.upper() + "." for text in texts[1:n_moved] + texts[:1] + texts[n_moved:]]
    raw = ingested(tmp_path, STUDY, files_of(texts, moved, name))
    assert raw.word_errors == {"m": (0, 240)}
    assert f"{n_moved} rows matched by reference" in raw.notes


def test_a_row_that_was_skipped_before_numbering_is_missing_and_shifts_nothing(tmp_path):
    texts = sentences(40)
    files = files_of(texts, texts[:35] + texts[36:])
    assert "no prediction for 1 utterance of 40: '35'" in refusal(tmp_path, STUDY, files)


def test_durations_tell_equal_references_apart(tmp_path):
    rows = [("yes", 1, "yes"), ("yes", 2, "yet"), ("no thanks", 3, "no"), ("go on", 4, "go"), ("yes", 5, "")]

    def manifest(rows):
        return as_jsonl(
            {"audio_filepath": f"sample_{n}", "text": text, "duration": seconds, "pred_text": said}
            for n, (text, seconds, said) in enumerate(rows)
        )

    study = "utterances: {path: a.jsonl}\nmodels: {a: {path: a.jsonl}, b: {path: b.jsonl}}"
    raw = ingested(tmp_path, study, {"a.jsonl": manifest(rows), "b.jsonl": manifest(rows[3:] + rows[2::-1])})
    a, b = (raw.column(f"select hypothesis from raw.transcripts where model_id = {n}") for n in (1, 2))
    assert a == b


def test_references_that_cannot_mend_a_wrong_join_stop_the_run(tmp_path):
    commands = ["lights on", "play jazz"] * 10
    assert "repeat too much" in refusal(tmp_path, STUDY, files_of(commands, commands[::-1]))
    others = [f"it was {word} that we bought" for word in WORDS]
    assert "may be another test set" in refusal(tmp_path, STUDY, files_of(sentences(15), others))


def test_references_written_another_way_change_nothing(tmp_path):
    texts = ["ten", "twenty two", "the colour grey", "mister smith is in"]
    raw = ingested(tmp_path, STUDY, files_of(texts, ["10", "22", "the color gray", "Mr. Smith is in"]))
    assert raw.rows("from raw.notes where is_caveat") == []


def test_another_text_of_a_models_file_is_not_taken_for_references(tmp_path):
    files = files_of(sentences(10), sentences(10, seed=1), "transcript")
    assert "reference" not in ingested(tmp_path, STUDY, files).notes


def test_a_file_without_ids_is_matched_by_its_references(tmp_path):
    texts = sentences(10)
    files = files_of(texts, []) | {"m.csv": as_csv(["ref", "hyp"], *((t, t) for t in reversed(texts)))}
    assert ingested(tmp_path, STUDY, files).word_errors == {"m": (0, 60)}


def test_true_labels_in_a_models_file_expose_a_wrong_join(tmp_path):
    study = "utterances: {path: t.csv, label: intent}\nmodels: {m: {path: m.csv, predicted_label: guess}}"
    files = {
        "t.csv": "id,intent\n0,on\n1,off\n2,up\n",
        "m.csv": "id,intent,guess\n0,up,up\n1,on,on\n2,off,off",
    }
    assert "'intent' contradicts the true labels of t.csv for 3 ids" in refusal(tmp_path, study, files)


def with_blanks(n_blank, said="go on", blank=""):
    rows = [(n, blank, said) if n < n_blank else (n, "go on", "go on") for n in range(100)]
    return {"t.csv": as_csv(["id", "text", "hyp"], *rows)}


ONE_FILE = "utterances: {path: t.csv, reference: text}\nmodels: {m: {hypothesis: hyp}}\n"


@pytest.mark.parametrize(("n_blank", "blank"), [(6, ""), (30, "  "), (80, "")])
def test_many_blank_references_stop_the_run_until_the_study_chooses(tmp_path, n_blank, blank):
    files, words = with_blanks(n_blank, blank=blank), 2 * (100 - n_blank)
    assert f"blank for {n_blank} of 100 utterances" in refusal(tmp_path, ONE_FILE, files)
    silent = ingested(tmp_path, ONE_FILE + "blank_references: silent", files)
    assert silent.word_errors == {"m": (2 * n_blank, words)}
    untranscribed = ingested(tmp_path, ONE_FILE + "blank_references: untranscribed", files)
    assert untranscribed.word_errors == {"m": (0, words)}
    assert untranscribed.column("select reason from raw.left_out") == ["it is not transcribed"] * n_blank


def test_blank_references_are_silence_when_they_are_few_or_no_model_hears_words(tmp_path):
    assert ingested(tmp_path, ONE_FILE, with_blanks(3)).word_errors == {"m": (6, 194)}
    assert ingested(tmp_path, ONE_FILE, with_blanks(30, said="")).word_errors == {"m": (0, 140)}
