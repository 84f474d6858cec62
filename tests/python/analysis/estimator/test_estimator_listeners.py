"""What the pre-trained models tell the default estimator."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
import transformers

import tiny_models
from misheard_analysis.estimator.pretrained import recognisers, whisper_sampling
from misheard_analysis.estimator.pretrained.checkpoints import LanguageModel, Pretrained
from misheard_analysis.estimator.pretrained.ctc_posteriors import Posteriors, Vocabulary, vocabulary
from misheard_ingest.inference.checkpoint import resolve
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers


def test_whisper_is_encoded_and_decoded_as_transformers_does(tmp_path):
    model = transformers.WhisperForConditionalGeneration.from_pretrained(
        tiny_models.whisper(tmp_path, encoder_layers=1)
    ).double()
    extractor, samples = transformers.WhisperFeatureExtractor(), tiny_models.sound(1)
    prompt = [model.config.decoder_start_token_id]
    with torch.no_grad():
        mel = extractor(samples, sampling_rate=16000, return_tensors="pt").input_features.double()
        frames = model.model.encoder(mel).last_hidden_state
        encoded = whisper_sampling.encode(model, extractor, samples, stride=1)
        assert (encoded.frames - frames).abs().mean() < 0.01 * frames.abs().mean()
        frames = encoded.frames
        [draws] = whisper_sampling.decode(model, [encoded], prompt, [], n_draws=3, temperature=5)
        assert len({tuple(draw.tokens) for draw in draws}) > 1
        for draw in draws:
            tokens = torch.tensor([prompt + draw.tokens])
            scores = model(encoder_outputs=(frames,), decoder_input_ids=tokens).logits[0, :-1].log_softmax(1)
            expected = scores[range(len(draw.tokens)), draw.tokens].tolist()
            assert draw.log_probabilities[: len(expected)] == pytest.approx(expected, abs=1e-2)
            assert draw is not draws[0] or draw.tokens == scores.argmax(1).tolist()


def test_a_texts_likelihood_sums_over_its_ctc_paths():
    log = np.log([[0.5, 0.25, 0.25], [0.125, 0.75, 0.125]]).astype(np.float16)  # blank, a, space
    heard = Posteriors({"log_posteriors": log.tobytes(), "n_frames": 2}, Vocabulary(["", "a", " "], 0))
    assert heard.text == "a"
    expected = [0.5 * 0.75 + 0.25 * 0.75 + 0.25 * 0.125, 0.5 * 0.125]
    assert np.exp(-heard.losses(["A!", ""])) == pytest.approx(expected, rel=1e-2)


@pytest.fixture(scope="module")
def parakeet(tmp_path_factory):
    return resolve(tiny_models.parakeet_ctc(tmp_path_factory.mktemp("parakeet")), None)


def test_word_pieces_are_scored_and_drawn_by_their_probabilities(parakeet):
    pieces = vocabulary(parakeet, None)
    kept = [pieces.blank, pieces.ids[" ba"], pieces.ids["d"]]
    chances = np.array([[0.25, 0.625, 0.125], [0.5, 0.25, 0.25], [0.25, 0.125, 0.625]])
    result = {"log_posteriors": np.log(chances).astype(np.float16).tobytes(), "n_frames": 3}
    heard, expected = Posteriors(result | {"tokens": np.int32([kept] * 3).tobytes()}, pieces), Counter()
    for path in product(range(3), repeat=3):
        tokens = [kept[each] for at, each in enumerate(path) if each and (at == 0 or each != path[at - 1])]
        expected["".join(pieces.tokens[token] for token in tokens)] += chances[range(3), path].prod()
    assert heard.text == " bad" and heard.frames.tolist() == [0, 0, 0, 2]
    likelihoods = np.exp(-heard.losses(["Bad.", "ba ba", ""]))
    assert likelihoods == pytest.approx([expected[text] for text in (" bad", " ba ba", "")], rel=1e-2)
    drawn = Counter(heard.draws(20_000))
    assert {text: n / 20_000 for text, n in drawn.items()} == pytest.approx(expected, abs=0.01)


def test_a_large_alphabet_is_kept_whole(tmp_path):
    letters = "abcdefghijklmnopqrstuvwxyzäöüßéèàç"
    checkpoint = resolve(tiny_models.ctc(tmp_path / "ctc", letters=letters), None)
    pretrained = Pretrained(checkpoint, None, LanguageModel("unused", ""), "de")
    with Cache(tmp_path / "cache") as cache:
        [result] = recognisers.recognise(
            [tiny_models.clip_of(tiny_models.sound(1))], pretrained, cache, Workers()
        )
    kept = Posteriors(result["ctc"], vocabulary(checkpoint, None)).kept
    assert kept.shape[1] > len(letters) > recognisers.PIECES_KEPT
    np.testing.assert_allclose(np.exp(kept).sum(1), 1, atol=0.01)


def test_a_tie_goes_to_the_first_token_as_in_the_models_own_decoding(parakeet):
    pieces = vocabulary(parakeet, None)
    tied, tokens = np.log([0.5, 0.5]).astype(np.float16), np.int32([pieces.blank, pieces.ids[" ba"]])
    heard = Posteriors({"log_posteriors": tied.tobytes(), "tokens": tokens.tobytes(), "n_frames": 1}, pieces)
    assert heard.text == " ba"


def test_parakeet_hears_a_clip_among_others_as_transformers_hears_it_alone(parakeet, tmp_path, monkeypatch):
    monkeypatch.setattr(recognisers, "fastest_precision", lambda: "float32")
    sounds = [tiny_models.sound(seconds, seed) for seed, seconds in enumerate([0.7, 3, 1.3])]
    pretrained = Pretrained(parakeet, None, LanguageModel("unused", ""), "en")
    with Cache(tmp_path) as cache:
        results = recognisers.recognise(list(map(tiny_models.clip_of, sounds)), pretrained, cache, Workers())
    model = transformers.ParakeetForCTC.from_pretrained(parakeet.folder()).requires_grad_(False)
    for samples, result in zip(sounds, results, strict=True):
        inputs = transformers.ParakeetFeatureExtractor()(samples, sampling_rate=16000, return_tensors="pt")
        expected = model(**inputs).logits[0].softmax(1).numpy()
        heard = Posteriors(result["ctc"], vocabulary(parakeet, None))
        own = np.take_along_axis(expected[: len(heard.kept)], heard.kept_tokens, 1)
        assert len(expected) - len(heard.kept) in (0, 1)  # transformers masks a last frame of padding
        np.testing.assert_allclose(np.exp(heard.kept), own, atol=0.01)
