"""The default estimator, without a warehouse."""

import json
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch

import generated_speech
import tiny_models
from first_release import run_first_release
from generated_speech import examples, speech
from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Speech, Truth
from misheard_analysis.estimator.default.calibration import Calibration
from misheard_analysis.estimator.default.depth import Depth, echoes
from misheard_analysis.estimator.default.features import Evidence
from misheard_analysis.estimator.default.listening import Heard
from misheard_analysis.estimator.default.model import DefaultEstimator
from misheard_analysis.estimator.pretrained import recognisers
from misheard_analysis.estimator.pretrained.checkpoints import Pretrained
from misheard_analysis.estimator.splits import choose_splits, folds_of, speaker_codes
from misheard_ingest.audio.clips import ABSENT, Clip
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("estimator")


@pytest.fixture(scope="module")
def table(folder):
    return generated_speech.corpus(folder / "audio")


@pytest.fixture(scope="module")
def listeners(folder):
    return generated_speech.listeners(folder)


@pytest.fixture(scope="module")
def tools(folder):
    with Cache(folder / "cache") as cache:
        yield {"cache": cache, "workers": Workers()}


@pytest.fixture(scope="module")
def train(listeners, tools):
    def trained(table):
        with pytest.MonkeyPatch.context() as patch:
            generated_speech.hurry(patch)
            pretrained = Pretrained.named(**listeners)
            return DefaultEstimator.train(
                *examples(table, ["channel"]), normalizer="basic", pretrained=pretrained, **tools
            )

    return trained


@pytest.fixture(scope="module")
def estimator(train, table, folder):
    estimator = train(table)
    estimator.save(folder / "saved")
    return estimator


@pytest.fixture
def saved(estimator, folder, tmp_path):
    return shutil.copytree(folder / "saved", tmp_path / "saved")


def test_it_learns_wer_and_tags_for_speakers_it_never_met(estimator, table, tools):
    test = table[table.split == "test"]
    estimates, wer = estimator.predict(speech(test), **tools), examples(test)[1].capped_wer
    assert np.abs(estimates.wer - wer).mean() < 0.4 * np.abs(np.median(wer) - wer).mean()
    assert ((estimates.low <= estimates.wer) & (estimates.wer <= estimates.high)).all()
    assert np.mean([tags[0] for tags in estimates.tags["channel"]] == test.channel) > 0.9


def test_references_outside_train_and_dev_leave_no_trace_in_it(train, table, saved, tmp_path):
    others = table.assign(reference=table.reference.where(table.split != "test", "other words"))
    train(others).save(tmp_path / "again")
    assert (tmp_path / "again" / "default.json").read_text() == (saved / "default.json").read_text()


def test_a_training_clip_is_answered_by_heads_that_never_met_its_speaker(estimator, train, table, tools):
    own = table.speaker == "s0"
    misled = train(table.assign(reference=table.reference.where(~own, "ace")))
    fold = next(iter(misled.folds.values()))  # of the first clip, which is this speaker's
    for before, after in zip(estimator.ensembles, misled.ensembles, strict=True):
        pairs = zip(before.heads, after.heads, strict=True)
        same = [torch.equal(one[0].word.weight, other[0].word.weight) for one, other in pairs]
        assert same == [index == fold for index in range(len(same))]
    # Only the calibration, one factor for all, has seen those references.
    ratios = np.divide(*(each.predict(speech(table[own]), **tools).errors for each in (estimator, misled)))
    np.testing.assert_allclose(ratios, np.broadcast_to(ratios[0], ratios.shape), rtol=1e-5)


def test_it_takes_any_hypothesis_and_any_length_of_audio(estimator, table, tools):
    long, short = (tiny_models.clip_of(tiny_models.sound(seconds)) for seconds in (65, 0.01))
    usual = Clip(table.audio[0])
    clips = [long, short, usual, usual, usual, Clip("absent.wav")]
    texts = ["bad cab " * 400, "bed", "", "fad " * 300, "你好 42 — 🙂", "bad"]
    estimates = estimator.predict(Speech(clips, {"another model": texts}), **tools)
    assert estimates.audio_errors == [None] * 5 + [ABSENT]
    for values in (estimates.wer, estimates.errors, estimates.words, estimates.low, estimates.high):
        assert (values[:5] >= 0).all() and np.isfinite(values[:5]).all() and np.isnan(values[5]).all()
    assert estimates.errors[3, 0] > 250  # a runaway's errors are not capped
    assert np.isfinite(estimator.predict(Speech([usual], {"silent": [""]}), **tools).wer).all()


def test_it_learns_from_a_hypothesis_in_another_script_than_its_reference(listeners, table, tools):
    table = table.assign(old=["bad就是一般, cab", *table.old[1:]])
    seen, truth, speakers, splits = examples(table, normalizer="english")
    with pytest.MonkeyPatch.context() as patch:
        generated_speech.hurry(patch, steps=10)
        pretrained = Pretrained.named(**listeners)
        trained = DefaultEstimator.train(
            seen, truth, speakers, splits, normalizer="english", pretrained=pretrained, **tools
        )
    assert np.isfinite(trained.predict(speech(table[:1]), **tools).wer).all()


def test_an_estimate_does_not_depend_on_the_other_utterances(estimator, table, tools, tmp_path):
    together = estimator.predict(speech(table), **tools)
    with Cache(tmp_path) as empty:
        alone = estimator.predict(speech(table[-1:]), empty, Workers())
    np.testing.assert_allclose(alone.errors[0], together.errors[-1], rtol=0.05)


def test_it_is_saved_as_json_and_safetensors_and_loads_the_same(estimator, saved, table, tools):
    assert sorted(path.suffix for path in saved.glob("[!.]*")) == [".json", ".safetensors"]
    loaded = DefaultEstimator.load(saved)
    np.testing.assert_equal(
        *(asdict(each.predict(speech(table[:9]), **tools)) for each in (estimator, loaded))
    )


FIRST_RELEASE = """
import pathlib, sys, numpy, pandas, pytest, generated_speech
from misheard_analysis.estimator.default import DefaultEstimator
from misheard_analysis.estimator.pretrained import Pretrained
from misheard_ingest.cache import Cache
from misheard_ingest.workers import Workers

table, pretrained = pandas.read_pickle("table.pickle"), Pretrained.named(*sys.argv[1:])
tools = {"cache": Cache(pathlib.Path("cache")), "workers": Workers()}
generated_speech.hurry(pytest.MonkeyPatch(), steps=15)
examples = generated_speech.examples(table, ["channel"])
estimator = DefaultEstimator.train(*examples, normalizer="basic", pretrained=pretrained, **tools)
estimator.save(pathlib.Path("saved"))
estimates = estimator.predict(examples[0], **tools)
numpy.save("answers.npy", [estimates.low, estimates.high, estimates.errors, estimates.words])
"""


def test_one_saved_by_the_first_release_gives_the_answers_that_it_gave(table, listeners, tmp_path):
    table.to_pickle(tmp_path / "table.pickle")
    run_first_release(tmp_path, FIRST_RELEASE, *listeners.values())
    with Cache(tmp_path / "cache") as its_cache:
        estimates = DefaultEstimator.load(tmp_path / "saved").predict(speech(table), its_cache, Workers())
    answers = [estimates.low, estimates.high, estimates.errors, estimates.words]
    np.testing.assert_allclose(answers, np.load(tmp_path / "answers.npy"), atol=1e-4)
    assert not estimates.doubts


def test_a_ctc_model_of_word_pieces_can_listen_alone(listeners, table, tools, tmp_path, monkeypatch):
    monkeypatch.setattr(recognisers, "STAND_IN", listeners["whisper"])
    generated_speech.hurry(monkeypatch)
    named = Pretrained.named(**listeners | {"ctc": tiny_models.parakeet_ctc(tmp_path / "parakeet")})
    pretrained, test = replace(named, whisper=None), table[table.split == "test"]
    DefaultEstimator.train(*examples(table), normalizer="basic", pretrained=pretrained, **tools).save(
        tmp_path
    )
    estimates, wer = (
        DefaultEstimator.load(tmp_path).predict(speech(test), **tools),
        examples(test)[1].capped_wer,
    )
    assert np.abs(estimates.wer - wer).mean() < 0.4 * np.abs(np.median(wer) - wer).mean()


def test_a_newer_format_is_refused(saved):
    path = saved / "default.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": storage.FORMAT_VERSION + 1}))
    for use in (lambda: DefaultEstimator.load(saved), lambda: storage.check_replaceable(path)):
        with pytest.raises(InputError, match="saved by a newer Misheard"):
            use()


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
def test_a_truncated_file_is_refused(saved, pattern):
    [path] = saved.glob(pattern)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="unreadable or damaged"):
        DefaultEstimator.load(saved)


def heard(n, ctc_text="bad", is_unsure=True, entropy=0.1):
    return [Heard(None, [], [], ctc_text, is_unsure, entropy)] * n


def said(n, *texts):
    return [[Evidence(text, None, None, None, None, 1) for text in texts]] * n


def test_an_echo_gives_the_listeners_transcript_even_where_that_is_a_guess():
    clips = heard(100) + heard(900, is_unsure=False)
    evidence = said(10, "bad", "bad", "bad") + said(40, "bad", "bad", "bed") + said(50, "bad", "bed", "bed")
    strengths = echoes(clips, evidence + said(900, "bad", "bad", "bad"))
    assert strengths.tolist() == pytest.approx([1, 0.5, 0], abs=0.03)


def test_it_doubts_audio_harder_than_it_learnt_from_but_not_more_of_the_same():
    random = np.random.default_rng(0)
    depth = Depth.of([heard(1, entropy=each)[0] for each in random.lognormal(size=500)], np.array([30.0]), 20)
    assert not any(depth.about_audio(random.lognormal(size=20)) for _ in range(500))
    assert "harder" in depth.about_audio(random.lognormal(2.5, size=50))


def test_it_doubts_a_recogniser_that_may_beat_its_listener():
    depth = Depth(entropy=1, ratio=1.5)
    assert "or better" in depth.about_recogniser(0.18, own_wer=0.2, n_clips=100)
    assert not depth.about_recogniser(0.3, own_wer=0.2, n_clips=100)
    assert not depth.about_recogniser(0.018, own_wer=0.02, n_clips=100)
    assert depth.about_recogniser(0.18, own_wer=0.2, n_clips=100, is_known=True)
    assert not replace(depth, ratio=1.1).about_recogniser(0.18, own_wer=0.2, n_clips=100, is_known=True)
    assert not replace(depth, ratio=0.7).about_recogniser(0.18, own_wer=0.2, n_clips=100)


def test_a_models_own_confidence_is_used_only_where_the_study_gives_it(estimator, table):
    plain = speech(table)
    confident = replace(estimator.ensembles[1], confident=["old"])
    assert estimator.ensembles[1].suits(plain) and not confident.suits(plain)
    assert confident.suits(replace(plain, confidences={"old": [0.5] * len(table)}))


def test_calibration_mends_narrow_intervals_and_biased_sums():
    random = np.random.default_rng(0)
    centre, words = random.uniform(0.3, 1, 8000), np.full(8000, 1000.0)
    wer = np.clip(centre + random.normal(0, 0.1, 8000), 0, 1.5)
    answers = np.column_stack([centre - 0.02, centre, centre + 0.02, 0.5 * centre * words, 1.1 * words])
    calibrate = Calibration.fit(answers[:4000], wer[:4000], (wer * words)[:4000], words[:4000])
    low, _, high, errors, expected_words = calibrate(answers[4000:]).T
    assert np.mean((low <= wer[4000:]) & (wer[4000:] <= high)) == pytest.approx(0.9, abs=0.02)
    assert errors.sum() / expected_words.sum() == pytest.approx(wer[4000:].mean(), abs=0.01)


def test_splits_and_folds_keep_speakers_whole_whatever_the_row_order():
    names, ids = np.array([f"s{n % 30}" for n in range(300)]), np.array([f"u{n}" for n in range(300)])
    order, known = np.random.default_rng(0).permutation(300), np.ones(300, bool)
    speakers = speaker_codes(names, ids)
    splits = choose_splits(None, speakers, known)
    assert dict(zip(*np.unique(splits, return_counts=True), strict=True)) == {
        "train": 210,
        "dev": 30,
        "test": 60,
    }
    assert len(set(zip(names, splits, folds_of(speakers, 5), strict=True))) == 30
    assert (choose_splits(None, speaker_codes(names[order], ids[order]), known) == splits[order]).all()


def test_a_channel_of_audio_that_training_heard_mixed_keeps_its_split(estimator, table, tools):
    clips = [Clip(table.audio[0], channel=0), Clip(table.audio[0], start=0.1, channel=0)]
    assert estimator.predict(Speech(clips, {"old": ["bad", "bad"]}), **tools).splits == ["train", None]


def test_each_word_of_a_hypothesis_is_marked_though_scoring_rewrote_it(table):
    said = table[:1].assign(reference="overcooked red cab", old="over cooked bad cab")
    assert examples(said, normalizer="english")[1].alignments[0][0] == "CCSC"


def test_stand_in_transcripts_are_scored_under_the_studys_replace_rules():
    no_models = np.empty((1, 0))
    truth = Truth(no_models, no_models, [[]], ["the patient slept"], replacements={"pt": "patient"})
    widened = truth.take(np.arange(1)).joined_by([["the pt slept"], ["the pet slept"]], "basic", Workers())
    assert widened.errors.tolist() == [[0, 1]]
    assert widened.alignments == [["CCC", "CSC"]]
