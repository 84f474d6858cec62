"""Cells that nobody filled in, and rows under the wrong ids, give no confident figure."""

import random

import pytest

from raw_studies import as_csv, as_jsonl, ingested, refusal

WORDS = "amber brook cedar dune ember fjord grove heath inlet jetty knoll lagoon marsh north orchid"
TEXTS = [" ".join(random.Random(seed).sample(WORDS.split(), 5)) for seed in range(60)]
SHARED = "utterances: {path: t.csv, reference: text}\nmodels: {m: {hypothesis: hyp}}\n"
APART = "utterances: {path: t.csv, reference: text}\nmodels: {m: {path: m.csv, hypothesis: hyp}}\n"


def table(**columns):
    return as_csv(["id", *columns], *zip(range(60), *columns.values(), strict=True))


def with_gaps(gap, n=30):
    return [gap] * n + TEXTS[n:]


@pytest.mark.parametrize("gap", ["", "NaN", "NULL", "#N/A"])
def test_a_column_that_is_half_unfilled_is_missing_output(tmp_path, gap):
    files = {"t.csv": table(text=TEXTS, hyp=with_gaps(gap))}
    assert "'m' has no prediction for 30 utterances of 60" in refusal(tmp_path, SHARED, files)
    assert ingested(tmp_path, SHARED + "missing_predictions: drop", files).word_errors == {"m": (0, 150)}
    wrong = ingested(tmp_path, SHARED + "missing_predictions: wrong", files)
    assert wrong.rows("select sum(deletions), sum(substitutions) from raw.transcripts") == [(150, 0)]


def test_so_is_one_of_labels(tmp_path):
    study = "utterances: {path: t.csv, label: y}\nmodels: {m: {predicted_label: p}}"
    files = {"t.csv": table(y=["go", "stop"] * 30, p=["go", "stop"] * 15 + [""] * 30)}
    assert "no prediction for 30 utterances" in refusal(tmp_path, study, files)


def test_in_a_models_own_file_null_is_missing_but_an_empty_text_is_output(tmp_path):
    def files(gap):
        records = [{"id": n, "hyp": text} for n, text in enumerate(with_gaps(gap))]
        return {
            "t.csv": table(text=TEXTS),
            "m.jsonl": as_jsonl(records),
            "m.csv": table(hyp=with_gaps(gap)),
        }

    study = APART.replace("m.csv", "m.jsonl")
    assert "no prediction for 30 utterances" in refusal(tmp_path, study, files(None))
    for each in (study, APART):
        assert ingested(tmp_path, each, files("")).word_errors == {"m": (150, 300)}


def test_a_few_blanks_or_blanks_on_silence_are_output(tmp_path):
    files = {"t.csv": table(text=TEXTS, hyp=with_gaps("", 12))}
    assert ingested(tmp_path, SHARED, files).word_errors == {"m": (60, 300)}
    files = {"t.csv": table(text=with_gaps(""), hyp=with_gaps(""))}
    assert ingested(tmp_path, SHARED, files).word_errors == {"m": (0, 150)}


@pytest.mark.parametrize("gap", ["N/A", "nan", "-", "TODO", "[untranscribed]"])
def test_a_stand_in_for_a_reference_is_a_blank_one(tmp_path, gap):
    files = {"t.csv": table(text=with_gaps(gap), hyp=TEXTS)}
    assert "Are they silent, or not transcribed?" in refusal(tmp_path, SHARED, files)
    study = SHARED + "blank_references: untranscribed"
    assert ingested(tmp_path, study, files).word_errors == {"m": (0, 150)}


def test_none_is_a_word_where_it_was_said(tmp_path):
    heard = ["none", "nun", "non"] * 10
    files = {"t.csv": table(text=with_gaps("none"), hyp=heard + TEXTS[30:])}
    assert ingested(tmp_path, SHARED, files).word_errors == {"m": (20, 180)}


@pytest.mark.parametrize("name", ["gold_transcript", "expected", "normalized_ref", "label"])
def test_references_under_any_telling_name_mend_the_join(tmp_path, name):
    files = {"t.csv": table(text=TEXTS), "m.csv": table(hyp=TEXTS[::-1], **{name: TEXTS[::-1]})}
    assert ingested(tmp_path, APART, files).word_errors == {"m": (0, 300)}


@pytest.mark.parametrize("heard", [TEXTS[::-1], TEXTS[:10] + TEXTS[11:] + ["and so on"]])
def test_transcripts_of_other_utterances_stop_the_run(tmp_path, heard):
    files = {"t.csv": table(text=TEXTS), "m.csv": table(hyp=[text.title() + "." for text in heard])}
    assert "its ids do not seem to be those of t.csv" in refusal(tmp_path, APART, files)


def test_a_model_that_mixes_up_commands_is_only_a_poor_one(tmp_path):
    commands = TEXTS[:6] * 10
    files = {"t.csv": table(text=commands), "m.csv": table(hyp=commands[::-1])}
    assert ingested(tmp_path, APART, files).word_errors["m"][0] > 200
