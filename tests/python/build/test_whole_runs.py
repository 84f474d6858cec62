"""From the user's files to the marts, through `misheard run`."""

import time
from functools import cache

import jiwer
import pandas as pd
import pytest
import transformers

import signals
import tiny_models
from benchmarks.scoring import artie
from factories import query, write_study
from loopback_cluster import LoopbackCluster
from misheard_ingest.runtime.cluster import Cluster
from misheard_ingest.study.loading import load_study
from published_rules import published_normalizer
from raw_studies import command, run

SOUNDS = [tiny_models.sound(0.3 + 0.01 * seed, seed) for seed in range(80)]


@pytest.fixture(scope="module")
def audio_study(tmp_path_factory):
    """Audio, references and a model's folder: no predictions, metadata or settings."""
    folder = tmp_path_factory.mktemp("audio")
    tiny_models.ctc(folder / "model")
    for number, samples in enumerate(SOUNDS):
        (folder / f"{number}.wav").write_bytes(signals.encoded(samples, subtype="FLOAT"))
    files = [f"{number}.wav" for number in range(len(SOUNDS) + 1)]  # the last is absent
    return write_study(
        folder,
        pd.DataFrame({"file": files, "text": ["a bad cab", "a face", "bead"] * 27}),
        utterances={"path": "utterances.csv", "id": "file", "audio": "file", "reference": "text"},
        models={"tiny": {"hub": "model"}},
        attributes=None,
    )


@pytest.fixture(scope="module")
def audio_db(audio_study):
    return run(audio_study)


def test_audio_and_a_model_are_enough(audio_study, audio_db):
    pipeline = transformers.pipeline("automatic-speech-recognition", str(audio_study.with_name("model")))
    heard = [pipeline(samples)["text"].replace("<s>", "").replace("</s>", "").strip() for samples in SOUNDS]
    rows = query(audio_db, "from utterance_transcripts order by replace(utterance_id, '.wav', '')::int")
    assert rows.hypothesis.tolist() == heard
    assert rows.confidence.between(0, 1).all()
    assert {"n_words", "total_duration", "speaking_rate"} <= set(query(audio_db, "from items").attribute)
    assert query(audio_db, "from left_out_utterances").values.tolist() == [["80.wav", "the file is absent"]]


def test_a_cluster_that_loses_a_worker_builds_the_same_warehouse(
    audio_study, audio_db, tmp_path, monkeypatch
):
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / "cold"))
    result, batches_lost = Cluster.result, []

    def kill_a_busy_worker(self, future):
        while future.key.startswith("misheard_model") and not batches_lost and not future.done():
            victim = cluster.workers[0]
            batches_lost.extend(self._client.processing()[victim.address])
            victim.kill() if batches_lost else time.sleep(0.01)
        return result(self, future)

    monkeypatch.setattr(Cluster, "result", kill_a_busy_worker)
    with LoopbackCluster() as cluster:
        cluster.add_workers(2)
        db = run(audio_study, "--scheduler", cluster.address, db=tmp_path / "cluster.duckdb")
        assert batches_lost and [worker.poll() is None for worker in cluster.workers] == [False, True]

    marts = query(db, "from information_schema.tables where table_schema = 'main'").table_name
    assert {"utterance_acoustics", "findings", "subgroup_shapley"} <= set(marts)
    for mart in marts:
        rows = f"select columns(lambda name: name != 'ingested_at') from {mart} order by all"
        there, here = query(db, rows), query(audio_db, rows)
        if "confidence" in here:  # its last digits depend on the number of threads
            pd.testing.assert_series_equal(there.pop("confidence"), here.pop("confidence"), atol=1e-4)
        pd.testing.assert_frame_equal(there, here, rtol=1e-9, obj=mart)


def init_and_run(folder, files, settings=""):
    result = command("init", *files, "--out", folder / "study.yml")
    assert result.exit_code == 0, result.output
    with (folder / "study.yml").open("a", encoding="utf-8") as study:
        study.write(settings)
    return run(folder / "study.yml")


def overall(db):
    return dict(query(db, "select model, round(100 * metric_value, 2) from model_performance").values)


def test_init_then_run_on_fluent_speech_commands(real_data, tmp_path):
    db = init_and_run(tmp_path, (real_data / "fsc").glob("*.csv"))
    assert overall(db) == {
        "wav2vec2-base": 91.72,
        "wav2vec2-large": 93.17,
        "hubert-base": 98.42,
        "hubert-large": 98.50,
    }
    assert set(query(db, "from items").attribute) == set(load_study(real_data / "fsc/study.yml").attributes)


@pytest.fixture(scope="module")
def artie_by_init(real_data, tmp_path_factory):
    files = sorted((real_data / "artie").iterdir())
    # The expected figures add this rule to OpenAI's.
    settings = "normalizer: whisper\nreplace: {cause: because}\n"
    return init_and_run(tmp_path_factory.mktemp("artie"), files, settings)


def test_init_then_run_on_artie(artie_by_init):
    rates = [rate for _, rate in sorted(overall(artie_by_init).items())]
    assert rates == [23.84, 33.54, 24.52, 48.65, 42.22, 40.91, 32.64, 59.07, 25.05]
    assert query(artie_by_init, "from utterances").speaker.nunique() == 969
    assert {"gender", "age", "accent"} <= set(query(artie_by_init, "from items").attribute)


def test_every_utterance_of_artie_has_jiwers_errors(artie_by_init, real_data):
    rows = query(artie_by_init, "from utterance_transcripts").fillna({"hypothesis": ""})
    references, models = artie(real_data)
    pairs = [pair for texts in models.values() for pair in zip(references, texts, strict=True)]
    assert sorted(zip(rows.reference, rows.hypothesis, strict=True)) == sorted(pairs)
    normalize = cache(published_normalizer())
    for row in rows.itertuples():
        peer = jiwer.process_words(normalize(row.reference), normalize(row.hypothesis))
        assert (row.substitutions, row.deletions, row.insertions) == (
            peer.substitutions,
            peer.deletions,
            peer.insertions,
        )
