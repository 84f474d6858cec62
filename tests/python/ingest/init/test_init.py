"""`misheard init`: its study must run unedited and give the right figures."""

import csv

import duckdb
import pytest

import layouts
from layouts import write
from misheard_ingest.corpus.assembly import read_corpus
from misheard_ingest.raw.writing import write_raw_tables
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.loading import load_study
from misheard_ingest.workers import Workers
from raw_studies import command


@pytest.fixture
def init(tmp_path):
    """Gives the study that was written, and what was printed."""

    def init(*files):
        out = tmp_path / "studies" / "study.yml"
        result = command("init", *files, "--out", out, "--force")
        assert result.exit_code == 0, result.output
        return load_study(out), result.output

    return init


@pytest.fixture
def table(tmp_path):
    def table(name, **columns):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return tmp_path / name

    return table


def ingested(study, tmp_path):
    connection, cache, workers = duckdb.connect(), Cache(tmp_path / "cache"), Workers()
    write_raw_tables(connection, study, read_corpus(study, cache, workers), cache, workers)
    return connection


def word_errors(connection):
    query = """select model, (sum(substitutions + deletions + insertions), sum(reference_words))
               from raw.transcripts join raw.models using (model_id) group by model"""
    return dict(connection.execute(query).fetchall())


IDS = [f"u{row}" for row in range(4)]
SAID = [row[3] for row in layouts.ROWS]
HEARD = [row[4] for row in layouts.ROWS]


@pytest.mark.parametrize("layout", layouts.LAYOUTS)
@pytest.mark.parametrize("as_folder", [False, True])
def test_each_layout_goes_from_its_files_to_the_right_wer(tmp_path, init, layout, as_folder):
    paths = layout(tmp_path / "files")
    study, _ = init(*([tmp_path / "files"] if as_folder else paths))
    connection = ingested(study, tmp_path)
    assert list(word_errors(connection).values()) == [(layouts.ERRORS, layouts.WORDS)]
    assert connection.execute("select count(distinct speaker) from raw.utterances").fetchall() == [(2,)]
    assert {"gender", "n_words"} <= set(study.attributes)


def test_what_a_shell_makes_of_a_folder_is_put_together_again(tmp_path, init):
    _, folder = layouts.kaldi(tmp_path)
    study, _ = init(*folder.iterdir(), *layouts.whisper_folder(tmp_path, ".txt").iterdir())
    assert word_errors(ingested(study, tmp_path)) == {"whisper": (layouts.ERRORS, layouts.WORDS)}


def test_transcripts_among_other_files_are_named_by_a_pattern(table, init, tmp_path):
    folder = layouts.whisper_folder(tmp_path, ".json")
    for number in range(9):
        write(folder / f"job{number}.log", [])
    test_set = table("test.csv", id=[row[0] for row in layouts.ROWS], text=SAID)
    study, _ = init(test_set, *folder.glob("*.json"))
    assert word_errors(ingested(study, tmp_path)) == {"whisper": (layouts.ERRORS, layouts.WORDS)}


def test_fluent_speech_commands_as_a_folder(real_data, init):
    study, printed = init(real_data / "fsc")
    assert set(study.attributes) == set(load_study(real_data / "fsc/study.yml").attributes)
    assert "First Language spoken" in printed


def test_speech(real_data, init, tmp_path):
    study, _ = init(*sorted((real_data / "speech").glob("*.csv")))
    assert (study.utterances.audio, study.utterances.split) == ("audio", "split")
    assert "total_silence" in study.attributes
    # Decoding hours of audio is other tests' business.
    utterances = study.utterances.model_copy(update={"audio": None})
    quick = study.model_copy(
        update={"utterances": utterances, "attributes": ["gender"], "normalizer": "whisper"}
    )
    rates = {name: round(100 * e / n, 2) for name, (e, n) in word_errors(ingested(quick, tmp_path)).items()}
    assert rates == {"wav2vec2-base-960h": 48.05, "whisper-tiny": 45.53}


def test_one_file_without_ids_may_hold_several_models(table, init, tmp_path):
    upper = [text.upper() + "!" for text in SAID]
    file = table("all.csv", Truth=SAID, raw_text=upper, hyp_base=HEARD, ours=[f"{text} now" for text in SAID])
    study, _ = init(file)
    assert word_errors(ingested(study, tmp_path)) == {"base": (5, 15), "ours": (4, 15)}


def test_slots_are_paired_with_their_true_columns(table, init):
    truth = {"action": ["on", "off", "on", "off"], "object": ["lamp", "lamp", "fan", "fan"]}
    study, _ = init(
        table("a.csv", id=IDS, pred_object=["lamp"] * 4, pred_action=["on"] * 4, correct=[1, 0, 0, 0]),
        table("b.csv", id=IDS, action=["off"] * 4, object=truth["object"]),
        table("test.csv", id=IDS, speaker=list("xxyy"), **truth),
    )
    assert study.utterances.label == ["action", "object"]
    assert study.models["a"].predicted_label == ["pred_action", "pred_object"]
    assert study.models["b"].predicted_label == ["action", "object"]


def test_a_binary_prediction_is_a_label_where_there_is_a_binary_truth(table, init):
    study, _ = init(
        table("wake.csv", id=IDS, label=[1, 0, 1, 0], prediction=[1, 1, 0, 0], right_handed=[1, 1, 0, 1])
    )
    assert [(model.predicted_label, model.correct) for model in study.models.values()] == [
        (["prediction"], None)
    ]
    assert "right_handed" in study.attributes


def test_it_says_why_each_column_is_left_out(table, init):
    rows = range(200)
    file = table(
        "t.csv",
        id=rows,
        correct=[row % 2 for row in rows],
        accent=["us" if row % 3 else "" for row in rows],
        is_us=[bool(row % 3) for row in rows],
        corpus=["one"] * 200,
        blank=[""] * 200,
        comment=[f"said this in room {row}" for row in rows],
        job_id=[row // 2 for row in rows],
        ticket=[f"t{row}" for row in rows],
        wer=[row / 200 for row in rows],
        **{f"x{column}": [row * column % 211 for row in rows] for column in range(1, 14)},
    )
    study, printed = init(file)
    assert study.attributes == ["accent", *(f"x{column}" for column in range(1, 12))]
    for line in (
        "is_us: splits the utterances just as accent does",
        "corpus: the same in every row",
        "blank: empty",
        "comment: free text",
        "job_id: an id",
        "ticket: different in nearly every row",
        "wer: about a model's output",
        "x12, x13: usable",
    ):
        assert line in printed


def test_a_column_that_differs_between_the_models_files_is_no_attribute(table, init):
    shared = {"id": IDS, "sex": list("ffmm")}
    study, _ = init(
        *(table(f"{n}.csv", **shared, correct=[1, 0, 1, 1], beam=list(n)) for n in ("aabb", "abab"))
    )
    assert study.attributes == ["sex"]


def test_metadata_joins_by_id_and_then_by_the_speaker_that_it_brings(table, init, tmp_path):
    study, _ = init(
        table("people.csv", spk=["x", "y"], accent=["us", "uk"]),
        table("clips.csv", file=[f"{id}.wav" for id in IDS], spk=list("xxyy"), mic=list("abab")),
        table("results.csv", id=IDS, reference=SAID, hypothesis=HEARD),
    )
    assert [(each.id, each.speaker) for each in study.metadata] == [("file", None), (None, "spk")]
    attributes = ingested(study, tmp_path).execute("select attribute from raw.attributes").fetchall()
    assert sorted(attributes) == [("accent",), ("mic",), ("n_words",)]


def test_numbered_files_are_shards_if_their_ids_differ_and_else_models(table, init, tmp_path):
    study, _ = init(
        table("test.csv", id=IDS, text=SAID),
        table("part.1.csv", id=IDS[:2], hyp=HEARD[:2]),
        table("part.2.csv", id=IDS[2:], hyp=HEARD[2:]),
        table("v1.csv", id=IDS, hyp=HEARD),
        table("v2.csv", id=IDS, text=SAID),
    )
    assert word_errors(ingested(study, tmp_path)) == {"part": (5, 15), "v1": (5, 15), "v2": (0, 15)}


def test_doubts_are_raised(tmp_path, init):
    first = write(tmp_path / "a.txt", (f"{id} {text}" for id, text in zip(IDS, SAID, strict=True)))
    _, printed = init(
        first,
        write(tmp_path / "b.txt", ["u0 hello", "u1 there"]),
        write(tmp_path / "c.txt", ["u0 a", "u2 b"]),
    )
    for doubt in (
        "a.txt was taken for the truth",
        "No speaker column",
        "Set `missing_predictions`",
    ):
        assert doubt in printed


def test_names_stay_text_in_the_study(table, init):
    names = [
        "no",
        "1.10",
        "a: b",
        "x #y",
        "{{ x }}",
        "two\nlines",
        "null",
        "- z",
        "ü'\"",
        "[a], b",
        "a\u2028b",
    ]
    columns = {name: ["p", "q\nmodels: {}", "p", str(index)] for index, name in enumerate(names)}
    study, _ = init(table("a: b #1/1.10.csv", id=IDS, correct=[1, 0, 1, 1], **columns))
    assert study.attributes == names
    assert list(study.models) == ["1.10"]
    assert study.utterances.path.is_file()


def test_audio_with_no_output_gets_a_model_to_run(table, init, tmp_path):
    write(tmp_path / "u0.wav", [])
    study, printed = init(table("t.csv", path=[f"{id}.wav" for id in IDS], text=SAID))
    assert [model.hub for model in study.models.values()] == ["openai/whisper-tiny"]
    assert "downloads" in printed


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([{"id": IDS, "text": SAID}], "Found no model's output"),
        ([{"id": IDS, "hypothesis": HEARD}], "no reference"),
        ([{"id": IDS, "text": SAID}, {"id": list("abcd"), "hyp": HEARD}], "no id in common"),
        ([{"id": IDS, "text": SAID}, {"id": IDS[:3] * 2, "hyp": HEARD[:3] * 2}], "the id 'u0' is already at"),
        ([{"text": SAID}, {"hyp": HEARD}], "Give both files an `id` column"),
        (
            [{"id": IDS[:2] * 2, "model": list("aabb"), "ref": SAID, "hyp": HEARD}],
            "the id 'u0' is already at",
        ),
    ],
)
def test_files_that_make_no_study_are_explained_and_nothing_is_written(table, tmp_path, files, message):
    paths = [table(f"{'ab'[index]}.csv", **columns) for index, columns in enumerate(files)]
    result = command("init", *paths, "--out", tmp_path / "study.yml")
    assert (result.exit_code, (tmp_path / "study.yml").exists()) == (2, False)
    assert message in result.output


def test_nothing_is_overwritten_silently(table, tmp_path):
    file = table("t.csv", id=IDS, correct=[1, 0, 1, 1])
    study = write(tmp_path / "study.yml", ["mine"])
    assert command("init", file, "--out", study).exit_code == 2
    assert study.read_text() == "mine\n"
    assert command("init", file, "--out", file, "--force").exit_code == 2
    assert file.read_text().startswith("id,correct")
