"""What models output, against transformers' own way of running them."""

import csv
import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.errors import InputError
from misheard_ingest.inference import infer
from misheard_ingest.inference.checkpoint import resolve
from misheard_ingest.inference.loading import load_model
from misheard_ingest.inference.transcription import is_runaway
from misheard_ingest.inference.windows import windows
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers
from tiny_models import ACTIONS, LOCATIONS, OBJECTS, RATE, clip_of, sound

SOUNDS = [sound(0.4 + 0.3 * seed, seed) for seed in range(6)]
CLIPS = [clip_of(samples) for samples in SOUNDS]
FAMILIES = ["ctc", "whisper", "moonshine", "classifier", "intent", "tdt", "rnnt", "speech2text", "lasr"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return {
        "ctc": tiny_models.ctc(folder / "ctc"),
        "whisper": tiny_models.whisper(folder / "whisper"),
        "whisper.en": tiny_models.whisper(folder / "whisper.en", multilingual=False),
        "moonshine": tiny_models.moonshine(folder / "moonshine"),
        "tdt": tiny_models.parakeet(folder / "tdt", "TDT"),
        "rnnt": tiny_models.parakeet(folder / "rnnt", "RNNT"),
        "lasr": tiny_models.lasr(folder / "lasr"),
        "speech2text": tiny_models.speech2text(folder / "speech2text"),
        "seamless": tiny_models.seamless(folder / "seamless"),
        "mms": tiny_models.mms(folder / "mms"),
        "classifier": tiny_models.classifier(folder / "classifier", [f"class {n}" for n in range(24)]),
        "intent": tiny_models.intent_classifier(folder / "intent"),
    }


@pytest.fixture
def run(tmp_path):
    """Runs a model with an empty cache each time."""
    numbers = itertools.count()

    def rows(hub, clips, **options):
        with Cache(tmp_path / f"cache-{next(numbers)}") as cache:
            return infer(hub, clips, cache, Workers(), **options).table.to_pylist()

    return rows


def column(rows, name):
    return [row[name] for row in rows]


def test_ctc_agrees_with_the_pipeline(models, run):
    pipeline = transformers.pipeline("automatic-speech-recognition", models["ctc"])
    markers = ("<s>", "</s>")
    heard = column(run(models["ctc"], CLIPS), "hypothesis")
    for samples, ours in zip(SOUNDS, heard, strict=True):
        theirs = pipeline(samples)["text"]
        for marker in markers:
            theirs = theirs.replace(marker, "")
        assert ours == theirs.strip()
    assert len(set(heard)) == len(CLIPS)


def generated(folder, kind="SpeechSeq2Seq", **options):
    """What a checkpoint's owner gets from `generate`."""
    network = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(folder)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    texts = []
    for samples in SOUNDS:
        output = network.generate(**extractor(samples, sampling_rate=RATE, return_tensors="pt"), **options)
        if kind == "SpeechSeq2Seq":
            texts.append(tokenizer.decode(output[0], skip_special_tokens=True).strip())
        else:
            text = tokenizer.decode(output.sequences[0], skip_special_tokens=True, group_tokens=False)
            texts.append(" ".join(text.replace("<blank>", "").split()))
    return texts


@pytest.mark.parametrize(
    ("name", "language", "options"),
    [
        ("whisper", None, {"task": "transcribe"}),
        ("whisper", "de", {"language": "de"}),
        ("whisper.en", None, {}),
        ("moonshine", None, {"max_length": 20}),
        ("speech2text", None, {}),
        ("seamless", "de", {"tgt_lang": "deu"}),
        ("seamless", "zh-CN", {"tgt_lang": "cmn"}),
        ("tdt", None, {"kind": "TDT"}),
        ("rnnt", None, {"kind": "RNNT"}),
    ],
)
def test_decoders_agree_with_generate(models, run, name, language, options):
    expected = generated(models[name], **options)
    assert column(run(models[name], CLIPS, language=language), "hypothesis") == expected
    assert len(set(expected)) > 1


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        ("generation_config.json", {"language": "de", "task": "translate"}),
        ("generation_config.json", {"forced_decoder_ids": [[1, 31], [2, 32]]}),
        ("config.json", {"forced_decoder_ids": [[1, 31], [2, 32]]}),
        ("generation_config.json", {"language": "en", "repetition_penalty": 5.0}),
        ("generation_config.json", {"language": "en", "no_repeat_ngram_size": 1}),
        ("generation_config.json", {"language": "en", "num_beams": 3}),
        ("generation_config.json", {"language": "en", "max_new_tokens": 3}),
    ],
)
def test_whisper_follows_its_checkpoint_before_the_study(models, run, tmp_path, file, changes):
    folder = str(shutil.copytree(models["whisper"], tmp_path / "tuned"))
    tiny_models.edit(folder, file, **changes)
    heard = column(run(folder, CLIPS, spoken=["zh"] * len(CLIPS)), "hypothesis")
    assert heard == generated(folder) != generated(models["whisper"], language="en")


def test_whisper_runs_without_a_generation_config(models, run, tmp_path):
    folder = str(shutil.copytree(models["whisper.en"], tmp_path / "old"))
    Path(folder, "generation_config.json").unlink()
    assert all(column(run(folder, CLIPS), "hypothesis"))


@pytest.mark.parametrize("name", ["whisper", "seamless", "mms"])
def test_each_clip_is_heard_in_its_own_language_unless_the_model_is_given_one(models, run, name):
    english, german = (run(models[name], CLIPS, language=code) for code in ("en", "de"))
    mixed = [(english, german)[row % 2][row] for row in range(len(CLIPS))]
    assert english != mixed != german
    assert run(models[name], CLIPS, spoken=["en", "de"] * 3) == but_for_rounding(mixed)
    assert run(models[name], CLIPS, spoken=["en", "de"] * 3, language="de") == german


def test_a_long_clip_keeps_the_language_of_its_start(models, run, monkeypatch):
    guesses = iter([[31, 29]])  # German, then English
    monkeypatch.setattr(
        transformers.WhisperForConditionalGeneration,
        "detect_language",
        lambda *_, **__: torch.tensor(next(guesses, [29])),
    )
    clips = [clip_of(sound(40))]
    assert run(models["whisper"], clips) == run(models["whisper"], clips, language="de")


def test_mms_runs_the_adapter_of_the_language(models, run):
    pipeline = transformers.pipeline("automatic-speech-recognition", models["mms"])
    pipeline.tokenizer.set_target_lang("deu")
    pipeline.model.load_adapter("deu")
    expected = [pipeline(each)["text"].replace("<s>", "").replace("</s>", "").strip() for each in SOUNDS]
    assert column(run(models["mms"], CLIPS, language="German"), "hypothesis") == expected
    assert set("".join(expected)) & set("äöüßxyz")


@pytest.mark.parametrize("name", ["seamless", "mms"])
def test_a_model_that_cannot_guess_the_language_asks_for_it(models, run, name):
    with pytest.raises(InputError, match="must be told the language"):
        run(models[name], CLIPS)
    with pytest.raises(InputError, match="no language 'fr'"):
        run(models[name], CLIPS, spoken=["fr"] * len(CLIPS))


def test_mms_that_was_saved_for_one_language_runs_as_it_is(models, run, tmp_path):
    folder = str(shutil.copytree(models["mms"], tmp_path / "one", ignore=shutil.ignore_patterns("adapter.*")))
    assert run(folder, CLIPS) == run(folder, CLIPS, language="en") == run(models["mms"], CLIPS, language="en")
    with pytest.raises(InputError, match=r"lacks adapter\.deu"):
        run(folder, CLIPS, language="de")


def test_a_loop_is_stopped(run, tmp_path):
    folder = tiny_models.whisper(tmp_path / "model", multilingual=False, positions=200)
    tiny_models.edit(folder, "generation_config.json", suppress_tokens=list(range(1, 35)))
    assert column(run(folder, [clip_of(sound(1)), clip_of(sound(2))]), "hypothesis") == ["a" * 44, "a" * 56]


def test_a_classifier_agrees_with_the_pipeline(models, run):
    pipeline = transformers.pipeline("audio-classification", models["classifier"])
    for samples, row in zip(SOUNDS, run(models["classifier"], CLIPS), strict=True):
        expected = pipeline(samples)[:10]
        assert row["ranked_labels"] == column(expected, "label")
        assert row["labels"] == [expected[0]["label"]]
        assert row["confidence"] == pytest.approx(expected[0]["score"], abs=1e-4)


def test_each_intent_slot_takes_its_own_best_label(models, run, tmp_path):
    network = transformers.AutoModelForAudioClassification.from_pretrained(models["intent"])
    network.classifier.weight.data.zero_()
    names = ACTIONS + OBJECTS + LOCATIONS
    # The first and last label of each head, so that a boundary that is off by one shows.
    for best, expected in [
        ([0, 6, 20], ["change language", "none", "none"]),
        ([5, 19, 23], ["bring", "object 12", "washroom"]),
    ]:
        odds = torch.ones(len(names))
        odds[best] = torch.tensor([5.0, 13.0, 3.0])  # as much as the rest of its head together
        network.classifier.bias.data = odds.log()
        folder = tiny_models.intent_classifier(tmp_path / str(best[0]))
        network.save_pretrained(folder)
        (row,) = run(folder, CLIPS[:1])
        assert (row["labels"], row["ranked_labels"], row["hypothesis"]) == (expected, None, None)
        assert row["confidence"] == pytest.approx(0.5**3)


def but_for_rounding(rows):
    """Threads share a product's sums out by its size, which moves a confidence's last digits."""
    return [row | {"confidence": pytest.approx(row["confidence"], abs=1e-4)} for row in rows]


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("name", ["ctc", "whisper", "classifier"])
def test_neighbours_in_a_batch_change_nothing(models, run, name, precision):
    together = but_for_rounding(run(models[name], CLIPS, precision=precision))
    assert run(models[name], CLIPS[::-1], precision=precision) == together[::-1]
    assert [run(models[name], [clip], precision=precision)[0] for clip in CLIPS[:3]] == together[:3]


@pytest.mark.parametrize("name", FAMILIES)
def test_odd_audio_gets_a_result_or_a_reason(models, run, name, tmp_path):
    usable = [
        clip_of(np.zeros(RATE)),
        clip_of(np.array([0.5])),
        clip_of(sound(0.08)),
        clip_of(sound(0.5), rate=44_100),
        CLIPS[0],
    ]
    rows = run(models[name], [Clip(data=b"not audio"), *usable, Clip(str(tmp_path / "absent.wav"))])
    assert [row["error"] is None for row in rows] == [False, *[True] * 5, False]
    assert all(0 <= row["confidence"] <= 1 for row in rows[1:-1])
    assert [rows[-2]] == but_for_rounding(run(models[name], CLIPS[:1]))
    assert rows[0]["hypothesis"] is rows[0]["labels"] is None


@pytest.mark.parametrize("name", FAMILIES)
def test_the_end_of_a_long_clip_is_heard(models, run, name):
    start = sound(35)
    first, second = run(models[name], [clip_of(np.concatenate([start, sound(5, end)])) for end in (1, 2)])
    assert first != second


def test_a_window_that_fills_whispers_decoder_is_heard_in_parts(run, tmp_path):
    folder = tiny_models.whisper(tmp_path / "model", positions=6)
    short, long = column(run(folder, [clip_of(sound(9)), clip_of(sound(25))]), "hypothesis")
    assert len(short) <= 2
    assert len(long.replace(" ", "")) > 2


@given(st.integers(1, 20_000), st.integers(0, 99))
def test_windows_cover_the_audio_and_none_is_too_long_or_a_sliver(length, seed):
    samples = np.random.default_rng(seed).normal(size=length).astype(np.float32)
    parts = list(windows(samples, 100, 30))
    assert np.array_equal(np.concatenate(parts), samples)
    assert all(min(length, 750) <= len(part) <= 3000 for part in parts)


def test_windows_end_in_a_pause():
    samples = sound(50)
    samples[22 * RATE : round(22.3 * RATE)] = 0
    first, _ = windows(samples, RATE, 30)
    assert 22 < len(first) / RATE < 22.3


def test_only_output_that_is_both_long_and_looping_is_a_runaway():
    assert is_runaway([1, 2, 3] * 30, seconds=3)
    assert not is_runaway([1, 2, 3] * 30, seconds=20)
    assert not is_runaway(list(range(400)), seconds=3)


def test_a_language_may_be_a_code_or_a_name(models, run):
    german = run(models["whisper"], CLIPS[:2], language="de")
    assert run(models["whisper"], CLIPS[:2], language="German") == german
    assert run(models["whisper"], CLIPS[:2], language="de-AT") == german
    assert run(models["whisper"], CLIPS[:2], language="en") != german
    with pytest.raises(InputError, match=r"no language 'germn'\. Did you mean 'german'"):
        run(models["whisper"], CLIPS[:1], language="germn")
    with pytest.raises(InputError, match="no language 'de'"):
        run(models["whisper.en"], CLIPS[:1], language="de")


@pytest.mark.parametrize("hub", ["facebook/wav2vec2-base-960h", "openai/whisper-tiny"])
def test_real_models_give_the_published_transcripts(real_data, run, hub):
    speech = real_data / "speech"
    with (speech / "utterances.csv").open() as file:
        paths = {row["id"]: str(speech / row["audio"]) for row in csv.DictReader(file)}
    with (speech / f"{hub.partition('/')[2]}.csv").open() as file:
        published = list(csv.DictReader(file))[:3000:1000]
    rows = run(hub, [Clip(paths[row["id"]]) for row in published], language="en")
    assert column(rows, "hypothesis") == [row["hypothesis"].strip() for row in published]
    if "confidence" in published[0]:
        expected = [float(row["confidence"]) for row in published]
        assert column(rows, "confidence") == pytest.approx(expected, abs=1e-3)


def test_real_whisper_follows_a_checkpoint_that_asks_for_timestamps(real_data, run, tmp_path):
    folder = str(shutil.copytree(resolve("openai/whisper-tiny", None).folder(), tmp_path / "timed"))
    tiny_models.edit(folder, "generation_config.json", return_timestamps=True, language="en")
    clip = Clip(str(min((real_data / "speech" / "audio").rglob("*.opus"))))
    pipeline = transformers.pipeline("automatic-speech-recognition", folder)
    expected = pipeline(load(clip).resampled(RATE), generate_kwargs={"num_beams": 1})["text"]
    assert column(run(folder, [clip]), "hypothesis") == [expected.strip()]


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("bfloat16", 0.1)])
def test_whispers_encoder_gives_what_it_gives_in_transformers(tmp_path, precision, tolerance):
    folder = tiny_models.whisper(tmp_path, encoder_layers=1)
    model = load_model(resolve(folder, None), precision)
    plain = transformers.WhisperForConditionalGeneration.from_pretrained(folder, dtype=model.network.dtype)
    features = model.inputs(sound(1), sound(2, seed=1))["input_features"]
    ours, theirs = (each.get_encoder()(features)[0].float() for each in (model.network, plain))
    assert (ours - theirs).abs().mean() < tolerance * theirs.abs().mean()
