"""`misheard init` on whole recordings, with no edit before the run."""

import csv
import json
import random

import numpy as np
import pytest

from misheard_ingest.study.loading import load_study
from raw_studies import Raw, as_csv, command, saved

_chance = random.Random(0)
_WORDS = "open the door play some music call home light today near window".split()  # noqa: SIM905
CALLS = {f"call{n}": [("AB"[turn % 2], _chance.choices(_WORDS, k=8)) for turn in range(6)] for n in range(8)}
ONE = "call0"


def timed_words(name, wrong=None):
    """Each word with its time and speaker. `wrong` stands for the fourth word of every turn."""
    said = [
        (who, wrong if wrong and at == 3 else word)
        for who, words in CALLS[name]
        for at, word in enumerate(words)
    ]
    return [(at, at + 1, who, word) for at, (who, word) in enumerate(said)]


def turns(name):
    return [(8 * at, 8 * at + 8, who, " ".join(words)) for at, (who, words) in enumerate(CALLS[name])]


def text(name, wrong=None):
    return " ".join(word for *_, word in timed_words(name, wrong))


def vtt(name):
    cues = (f"00:{a:02}.000 --> 00:{b:02}.000\n<v {who}>{said}\n" for a, b, who, said in turns(name))
    return "WEBVTT\n\n" + "\n".join(cues)


def aws(name):
    items = [
        {"type": "pronunciation", "start_time": f"{a}", "end_time": f"{b}", "speaker_label": f"spk_{who}"}
        | {"alternatives": [{"content": word}]}
        for a, b, who, word in timed_words(name, "bread")
    ]
    return json.dumps({"results": {"transcripts": [{"transcript": text(name, "bread")}], "items": items}})


def google(name):
    words = [
        {"word": w, "startTime": f"{a}s", "endTime": f"{b}s"} for a, b, _, w in timed_words(name, "salt")
    ]
    return json.dumps({"results": [{"alternatives": [{"transcript": text(name, "salt"), "words": words}]}]})


def each(pattern, content):
    return {pattern.format(name): content(name) for name in CALLS}


def table(header, rows):
    return as_csv(header.split(), *((name, *row) for name in CALLS for row in rows(name)))


def seglst(rows):
    keys = ("session_id", "start_time", "end_time", "speaker", "words")
    return json.dumps([dict(zip(keys, (name, *row), strict=True)) for name in CALLS for row in rows(name)])


SEGMENTS = table("call_id start end speaker text", turns)
NUMBERED = table(
    "call_id id speaker text", lambda name: [(f"{name}_{a}", who, said) for a, _, who, said in turns(name)]
)
UNTIMED = table("call_id speaker reference", lambda name: [turn[2:] for turn in turns(name)])
WHOLE = table("call_id transcript", lambda name: [(text(name, "bread"),)])
WORDS = table("call_id start end speaker word", lambda name: timed_words(name, "bread"))
LONG = table(
    "call_id model hypothesis", lambda name: [(each, text(name, each)) for each in ("bread", "salt")]
)
FORMS = {
    "folders": (each("ref/{}.vtt", vtt) | each("aws/{}.json", aws) | each("google/{}.json", google), 2, 48),
    "one call": ({"ref.vtt": vtt(ONE), "google.json": google(ONE), "aws.json": aws(ONE)}, 2, 6),
    "one call by name": ({"call0.vtt": vtt(ONE), "google.json": google(ONE), "aws.json": aws(ONE)}, 2, 6),
    "one call as text": (
        {"reference.txt": text(ONE), "google.json": google(ONE), "aws.json": aws(ONE)},
        2,
        1,
    ),
    "one call in lines": ({"ref.txt": "\n".join(turn[3] for turn in turns(ONE)), "aws.json": aws(ONE)}, 1, 6),
    "one call in rows": (
        {"turns.csv": as_csv(("speaker", "text"), *(turn[2:] for turn in turns(ONE))), "aws.json": aws(ONE)},
        1,
        6,
    ),
    "one call heard as text": ({"ref.vtt": vtt(ONE), "whisper.txt": text(ONE, "salt")}, 1, 6),
    "segments": ({"segments.csv": SEGMENTS, "vendor.csv": WHOLE}, 1, 48),
    "segments and words": ({"segments.csv": SEGMENTS, "vendor.csv": WORDS}, 1, 48),
    "turns with ids": ({"turns.csv": NUMBERED, "vendor.csv": WHOLE}, 1, 48),
    "turns and a folder": ({"turns.csv": NUMBERED} | each("aws/{}.json", aws), 1, 48),
    "turns and texts": ({"turns.csv": UNTIMED} | each("out/{}.txt", lambda name: text(name, "bread")), 1, 48),
    "a long table": ({"turns.csv": NUMBERED, "outputs.csv": LONG}, 2, 48),
    "SegLST": (
        {"ref.json": seglst(turns), "hyp.json": seglst(lambda name: timed_words(name, "bread"))},
        1,
        48,
    ),
    "a reference a call": (
        {"test.csv": table("call_id reference", lambda n: [(text(n),)]), "vendor.csv": WORDS},
        1,
        8,
    ),
    "stm": (
        {"ref.stm": "".join(f"{n} 1 {n}{w} {a} {b} {s}\n" for n in CALLS for a, b, w, s in turns(n))}
        | each("aws/{}.json", aws),
        1,
        48,
    ),
}


def proposed(folder, *paths):
    result = command("init", *paths, "--out", folder / "proposed.yml")
    assert result.exit_code == 0, result.output
    assert "will not run" not in result.output, result.output
    return load_study(folder / "proposed.yml")


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_calls_runs_as_proposed(tmp_path, form):
    files, n_models, n_turns = FORMS[form]
    saved(tmp_path, "", files)
    raw = Raw(proposed(tmp_path, *dict.fromkeys(tmp_path / name.partition("/")[0] for name in files)))
    n_words = 48 if form.startswith("one call") else 48 * len(CALLS)
    assert list(raw.word_errors.values()) == [(n_words // 8, n_words)] * n_models
    n_speakers = {"a reference a call": 0, "one call as text": 1, "one call in lines": 1}.get(
        form, n_words // 24
    )
    assert raw.rows("select count(*), count(distinct speaker) from raw.utterances") == [(n_turns, n_speakers)]


def test_turns_that_a_model_has_one_by_one_stay_clips(tmp_path):
    saved(tmp_path, "", {"test.csv": NUMBERED, "hyp.csv": NUMBERED.replace("door", "bread")})
    [model] = proposed(tmp_path, tmp_path / "test.csv", tmp_path / "hyp.csv").models.values()
    assert (model.id, model.recording) == ("id", None)


def test_a_folder_of_many_clips_is_one_model(tmp_path):
    said = {f"clip{n}": " ".join(_chance.choices(_WORDS, k=6)) for n in range(30)}
    files = {f"whisper/{name}.txt": words for name, words in said.items()}
    saved(tmp_path, "", files | {"test.csv": as_csv(("id", "reference"), *said.items())})
    [model] = proposed(tmp_path, tmp_path / "test.csv", tmp_path / "whisper").models.values()
    assert model.path.name == "whisper"


def test_cpwer_is_proposed_only_where_every_model_tells_speakers_apart(tmp_path):
    saved(tmp_path, "", FORMS["folders"][0])
    study = proposed(tmp_path, tmp_path / "ref", tmp_path / "aws")
    assert [metric.name for metric in study.metrics] == ["wer", "cpwer"]
    (tmp_path / "proposed.yml").unlink()
    assert not proposed(tmp_path, tmp_path / "ref", tmp_path / "aws", tmp_path / "google").metrics


def test_earnings_calls(tmp_path, real_data):
    study = proposed(tmp_path, real_data / "earnings21")
    assert study.terms.name == "terms.txt"
    assert {"sector", "sample_rate"} <= set(study.attributes)
    raw = Raw(study)
    with (real_data / "earnings21/calls.csv").open() as file:
        listed = {row["file_id"]: int(row["utterances"]) for row in csv.DictReader(file)}
    assert dict(raw.rows("select recording, count(*) from raw.utterances group by 1")) == listed
    rates = raw.rows(
        "select model, 100 * sum(measurement) / sum(weight) from raw.measurements natural join raw.models "
        "natural join raw.metrics where metric = 'entity_wer(PERSON)' group by 1"
    )
    plain = {"google": 49.9, "amazon": 47.5, "microsoft": 46.3, "speechmatics": 53.4}
    assert dict(rates) == pytest.approx(plain, abs=3)
    assert "stops early in 1 recording, counted as deletions: '4366522'" in raw.notes


def test_poetry_readings_agree_with_sclite(tmp_path, real_data):
    study = proposed(tmp_path, real_data / "pennsound")
    assert [each.path.name for each in study.metadata] == ["recordings.tsv"]
    rates = dict(
        Raw(study).rows(
            "select (model, recording), "
            "100 * sum(substitutions + deletions + insertions) / sum(reference_words)"
            " "
            "from raw.transcripts natural join raw.models natural join raw.utterances group by 1"
        )
    )
    with (real_data / "pennsound/sclite-wer.tsv").open() as file:
        published = list(csv.DictReader(file, delimiter="\t"))
    for model in ("aws", "azure", "whisper"):
        ours, theirs = np.array([(rates[model, row["file"]], float(row[model])) for row in published]).T
        assert np.corrcoef(ours, theirs)[0, 1] >= 0.99
        assert ours.mean() == pytest.approx(theirs.mean(), abs=1)
