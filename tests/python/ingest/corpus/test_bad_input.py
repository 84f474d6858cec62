"""Each refusal names the file, the place and the fix."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import signals
from misheard_ingest.audio.decoding import MAX_HOURS
from misheard_ingest.runtime.cache import FORMAT_VERSION
from misheard_ingest.scoring import MAX_CHARACTERS
from misheard_ingest.study.settings import MAX_ATTRIBUTES, MAX_BINS, MAX_MODELS
from raw_studies import command, ingested, refusal, saved

FILES = {
    "test.csv": "id,gender,age,text,intent\na,f,20,turn it on,on\nb,f,30,turn it off,off\n"
    "c,m,40,play jazz,play\n",
    "asr.csv": "id,hyp,guess,ok\na,turn it on,on,1\nb,turn it of,on,0\nc,play jazz,play,1\n",
}
STUDY = """\
utterances: {path: test.csv, id: id, reference: text, label: intent}
models:
  asr: {path: asr.csv, hypothesis: hyp}
"""
WITH_AUDIO = STUDY.replace("id: id", "id: id, audio: id")


def assert_says(message, parts):
    assert [part for part in parts if part not in message] == [], message
    assert "\n" not in message and len(message) < 400


def many(entry, count):
    return ", ".join(entry.format(number) for number in range(count))


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("min_suport: 0.1", ["unknown key 'min_suport'", "Did you mean 'min_support'?"]),
        ("  two: {hypotesis: hyp}", ["models.two: unknown key", "Did you mean 'hypothesis'?"]),
        ("  two: other.csv", ["models.two", "such as `path: FILE`"]),
        ("  asr: {hypothesis: hyp}", ["'asr' is given twice", "rename one"]),
        ("  '': {hypothesis: hyp}", ["no name", "Give it one"]),
        ('  "\\ud800": {hypothesis: hyp}', ["backslash", "Use single quotes"]),
        ("  two: {hypothesis: hyp, correct: ok}", ["Keep one of correct and hypothesis"]),
        ("  two: {hypothesis: hyp, ranked_labels: guess}", ["Keep one of hypothesis and ranked_labels"]),
        ("  two: {hypothesis: hyp, language: en}", ["language is for a model that is run", "Remove it"]),
        ("\tmetrics: wer", ["not valid YAML", "Indent with spaces"]),
        *[
            (f"min_support: {bad}", [f"{bad} is not a share", "0.03 is 3%"])
            for bad in (3, 0, -1, "3%", "nan")
        ],
        ("max_length: 99999999999", ["max_length", f"less than or equal to {MAX_ATTRIBUTES}"]),
        ("missing_predictions: skip", ["'error', 'drop' or 'wrong'"]),
        ("metrics: [werr]", ["no metric 'werr'", "Did you mean 'wer'?"]),
        ("metrics: wer, cer", ["Write a list in brackets: [wer, cer]"]),
        ("metrics: [{kind: any}]", ["no metric 'kind'", "Choose from"]),
        ("metrics: [{wer: 3}]", ["write this metric as wer."]),
        ("metrics: [recall]", ["{recall: CLASS}"]),
        ("metrics: [{mean: age}]", ["{mean: age, higher_is_better: false}"]),
        ("metrics: [{wer: , higher_is_better: true}]", ["wer takes no 'higher_is_better'"]),
        ("attributes: [age, age]", ["'age' is listed twice", "Remove one"]),
        ("watch: [female]", ["'female' names no group", "accent=indian"]),
        ("watch: [{subgroup: gender=f, tolerance: -1}]", ["watch.tolerance", "0 or more"]),
        ("watch: [gender=f, {subgroup: gender=f}]", ["'gender=f' is listed twice"]),
        ("bins: {age: [3, 1]}", ["'age' must rise"]),
        (f"bins: {{age: {MAX_BINS + 1}}}", [f"from 2 to {MAX_BINS} bins"]),
        (f"attributes: [{many('a{}', MAX_ATTRIBUTES + 1)}]", [f"limit is {MAX_ATTRIBUTES}", "List fewer"]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_line_of_the_study(tmp_path, line, parts):
    place = "line 2" if "no name" in parts else "line 4"
    assert_says(refusal(tmp_path, STUDY + line, FILES), [f"study.yml, {place}", *parts])


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("reference: text", "reference: txt", ["test.csv has no column 'txt'", "Did you mean 'text'?"]),
        ("hypothesis: hyp", "hypothesis: x", ["asr.csv has no column 'x'", "Choose from 'id', 'hyp'"]),
        ("asr.csv", "ast.csv", ["ast.csv does not exist", "Did you mean 'asr.csv'?"]),
        ("asr.csv", "~no-such-user/asr.csv", ["does not exist"]),
        ("path: test.csv, ", "", ["study.yml, line 1: utterances", "'path' is missing"]),
        (", reference: text", "", ["study.yml", "needs utterances.reference"]),
        ("hypothesis: hyp", "correct: guess", ["asr.csv, line 2", "'guess' holds 'on'", "0 or 1"]),
        ("hypothesis: hyp", "predicted_label: ok", ["study.yml", "'asr' predicts '1'", "same way in both"]),
        ("models:", "attributes: [gendre]\nmodels:", ["study.yml", "test.csv", "Did you mean 'gender'?"]),
        ("models:", "watch: [gendre=f]\nmodels:", ["study.yml", "test.csv", "Did you mean 'gender'?"]),
        ("models:", "attributes: [guess]\nmodels:", ["a column of asr.csv", "under `metadata`"]),
        ("models:", "attributes: [snr_db]\nmodels:", ["'snr_db' needs utterances.audio"]),
        ("models:", "attributes: [gender]\nbins: {gender: 2}\nmodels:", ["test.csv, line 2", "not a number"]),
        ("models:", "metrics: [accuracy]\nmodels:", ["'asr' needs `correct` or `predicted_label`"]),
        ("{path: asr.csv, hypothesis: hyp}", "{hub: model}", ["'asr' needs utterances.audio"]),
    ],
)
def test_a_study_that_does_not_fit_its_files(tmp_path, old, new, parts):
    assert_says(refusal(tmp_path, STUDY.replace(old, new), FILES), parts)


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        (
            "id,hyp\na,x\nb,x\na,y\n",
            ["line 4: the id 'a' is already at asr.csv, line 2", "Remove the repeats"],
        ),
        ("id,hyp\nx,on\ny,off\n", ["test.csv and", "no id in common", "'a', 'b', 'c'", "'x', 'y'", "`id`"]),
        ("id,hyp\na,x\n,y\n", ["line 3", "Fill it in"]),
        ("clip,hyp\na,x\n", ["models.asr needs `id`", "'clip'", "'hyp'"]),
        ("id,hyp\n", ["no rows", "the right file"]),
        ("id,hyp\na,café\n".encode("cp1252"), ["near 'id,hyp\\na,caf", "`encoding`"]),
        (
            f"id,hyp\na,x\nc,x\nb,{'x' * (MAX_CHARACTERS + 1)}\n",
            ["of 'b'", f"{MAX_CHARACTERS:,}", "Split it"],
        ),
    ],
    ids=["repeated id", "no id in common", "empty id", "no id", "no rows", "encoding", "long transcript"],
)
def test_a_bad_file_of_predictions(tmp_path, content, parts):
    assert_says(refusal(tmp_path, STUDY, FILES | {"asr.csv": content}), ["asr.csv", *parts])


def test_too_many_models(tmp_path):
    study = f"utterances: {{path: test.csv}}\nmodels: {{{many('m{}: {{correct: ok}}', MAX_MODELS + 1)}}}"
    assert_says(refusal(tmp_path, study, FILES), ["study.yml, line 2", f"from 1 to {MAX_MODELS} models"])


def test_a_folder_that_cannot_be_listed(tmp_path, monkeypatch):
    def refuse(folder, pattern):
        raise PermissionError(13, "Permission denied", str(folder))

    monkeypatch.setattr(Path, "glob", refuse)
    message = refusal(tmp_path, STUDY.replace("asr.csv", "out"), FILES | {"out/a.txt": "on"})
    assert message == "out cannot be read: Permission denied. Name a readable file."


# `asr` lacks b, by row or by key. No model has c.
GAPS = {
    "asr.csv": "id,hyp\na,turn it\n",
    "asr.jsonl": '{"id": "a", "hyp": "turn it"}\n{"id": "b"}\n',
    "other.csv": "id,hyp\na,turn it on\nb,\n",
}


@pytest.fixture(params=["asr.csv", "asr.jsonl"])
def gappy(request):
    return STUDY.replace("asr.csv", request.param) + "  other: {path: other.csv, hypothesis: hyp}\n"


def test_a_missing_prediction_stops_the_run(tmp_path, gappy):
    parts = [
        "asr.",
        "'asr' has no prediction for 2 utterances of 3",
        "'b', 'c'",
        "`missing_predictions: drop`",
        "`wrong`",
    ]
    assert_says(refusal(tmp_path, gappy, FILES | GAPS), parts)


def test_a_missing_prediction_is_dropped_for_every_model(tmp_path, gappy):
    raw = ingested(tmp_path, gappy + "missing_predictions: drop", FILES | GAPS)
    assert raw.word_errors == {"asr": (1, 3), "other": (0, 3)}
    assert dict(raw.rows("from raw.left_out")) == {
        "b": "asr has no prediction for it",
        "c": "no model covers it",
    }
    assert "1 utterance left out, such as 'b'" in raw.notes


def test_a_missing_prediction_is_counted_as_wrong(tmp_path, gappy):
    raw = ingested(tmp_path, gappy + "missing_predictions: wrong", FILES | GAPS)
    assert raw.word_errors == {"asr": (6, 8), "other": (5, 8)}
    assert "2 absent predictions counted as wrong" in raw.notes


def test_an_empty_outcome_is_a_missing_prediction(tmp_path):
    study = "utterances: {path: t.csv}\nmodels: {old: {correct: old}, new: {correct: new}}\n"
    files = {"t.csv": "id,old,new\na,1,1\nb,,1\n"}
    assert "'old' has no prediction for 1 utterance" in refusal(tmp_path, study, files)
    raw = ingested(tmp_path, study + "missing_predictions: wrong", files)
    assert raw.column("select is_correct from raw.predictions where model_id = 1") == [True, False]


def test_a_record_without_its_reference_is_not_scored_as_silence(tmp_path):
    files = {"t.jsonl": '{"id": "a", "text": "on", "hyp": "on"}\n{"id": "b", "hyp": "off"}\n'}
    study = "utterances: {path: t.jsonl, reference: text}\nmodels: {asr: {hypothesis: hyp}}"
    assert_says(
        refusal(tmp_path, study, files), ["t.jsonl has no 'text' for 'b'", "blank_references: silent"]
    )


def test_a_model_without_a_file_is_not_given_the_references(tmp_path):
    message = refusal(tmp_path, "utterances: {path: text}\nmodels: {asr: {}}", {"text": "u1 turn it on\n"})
    assert_says(message, ["study.yml: models.asr needs `path`"])


def test_a_mean_takes_no_other_models_column_and_no_huge_number(tmp_path):
    study = (
        "utterances: {path: t.csv}\nmodels: {old: {}, new: {path: new.csv}}\n"
        "metrics: [{mean: lag, higher_is_better: false}]"
    )
    files = {"t.csv": "id,lag\na,1\nb,2\n", "new.csv": "id,lags\na,3\nb,1e308\n"}
    assert_says(refusal(tmp_path, study, files), ["new.csv has no column 'lag'", "Did you mean 'lags'?"])
    files["new.csv"] = files["new.csv"].replace("lags", "lag")
    assert_says(refusal(tmp_path, study, files), ["new.csv, line 3", "'1e308'", "empty the cell"])


def test_audio_that_is_all_absent_or_past_the_limit(tmp_path):
    study = WITH_AUDIO + "attributes: [total_silence]"
    assert_says(
        refusal(tmp_path, study, FILES), ["test.csv", "a: the file is absent", "Check the audio paths"]
    )
    hours = signals.encoded(signals.gap(MAX_HOURS * 3600 + 1, 1000), 1000, "FLAC")
    assert_says(refusal(tmp_path, study, FILES | {"a": hours}), ["a: the clip is over 3 hours", "segments"])


def refused_by_the_command(name, folder, study, files):
    result = command(name, saved(folder, study, files), "--db", folder / "out.duckdb")
    assert (result.exit_code, result.stdout) == (2, "")
    assert not (folder / "out.duckdb").exists()
    return result.stderr.replace(f"{folder}/", "").strip()


def test_a_cache_of_a_newer_format(tmp_path, monkeypatch):
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path))
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as cache:
        cache.execute(f"pragma user_version = {FORMAT_VERSION + 1}")
    parts = ["cache.sqlite", "newer Misheard", "Upgrade", "MISHEARD_CACHE"]
    assert_says(refused_by_the_command("run", tmp_path, WITH_AUDIO, FILES), parts)


@pytest.mark.parametrize(
    ("name", "setting", "predictions", "parts"),
    [
        ("ingest", "", "id,hyp\na,x\na,y\n", ["asr.csv, line 3: the id 'a' is already at"]),
        ("run", "", "id,hyp\na,x\na,y\n", ["asr.csv, line 3: the id 'a' is already at"]),
        ("run", "", "id,hyp\nx,on\ny,off\n", ["no id in common", "'a', 'b', 'c'", "'x', 'y'"]),
        ("run", "min_support: 3", FILES["asr.csv"], ["study.yml, line 4", "0.03 is 3%"]),
    ],
)
def test_the_command_exits_with_2_and_writes_nothing(tmp_path, name, setting, predictions, parts):
    files = FILES | {"asr.csv": predictions}
    assert_says(refused_by_the_command(name, tmp_path, STUDY + setting, files), parts)
