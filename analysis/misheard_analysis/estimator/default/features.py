"""Turns what the pre-trained models heard, and a hypothesis, into numbers. It never sees a reference."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from misheard_analysis.estimator.data import Floats, Speech
from misheard_analysis.estimator.pretrained.checkpoints import Pretrained
from misheard_analysis.estimator.pretrained.ctc_posteriors import Alphabet, Posteriors, alphabet
from misheard_analysis.estimator.pretrained.language_model import WordLosses, word_losses
from misheard_analysis.estimator.pretrained.recognisers import recognise
from misheard_ingest.audio.cached import Result
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.scoring import normalize
from misheard_ingest.workers import Workers

CLIPS_PER_CHUNK = 4096
# Ways to rank Whisper's transcripts: the weights of its own loss, the CTC model's and the language model's.
RANKINGS = np.array([[1, 0, 0], [0.5, 0, 0.25], [0.3, 0.1, 0.3], [0.1, 0.2, 0.4], [0, 0.3, 0], [0, 0, 0.5]])


@dataclass(frozen=True)
class Evidence:
    """About one hypothesis. `context` needs the study's other models or this one's own confidence."""

    whole: NDArray[np.float32]
    words: NDArray[np.float32]
    context: NDArray[np.float32]
    word_context: NDArray[np.float32]
    likely_words: float


@dataclass(frozen=True)
class Heard:
    """About one clip: the speech models' layers, and evidence on each model's hypothesis."""

    embedding: NDArray[np.float16]
    evidence: list[Evidence]


def gather(
    speech: Speech, pretrained: Pretrained, normalizer: str, store: Cache, workers: Workers
) -> Iterator[Heard | str]:
    """For each clip in turn, what is known of it, or the reason why its audio is unusable."""
    letters = alphabet(pretrained.ctc)
    for first in range(0, len(speech.clips), CLIPS_PER_CHUNK):
        chunk = speech.take(np.arange(first, min(len(speech.clips), first + CLIPS_PER_CHUNK)))
        results = recognise(chunk.clips, pretrained, store, workers)
        tidy = cache(partial(normalize, normalizer=normalizer))
        texts = {
            tidy(text) for result in results if "whisper" in result for text in result["whisper"]["texts"]
        }
        texts |= {tidy(text) for column in chunk.hypotheses.values() for text in column}
        text_losses = word_losses(texts, pretrained.language_model, store, workers)
        for row, result in enumerate(results):
            if "error" in result:
                yield result["error"]
                continue
            hypotheses = [column[row] for column in chunk.hypotheses.values()]
            confidences = [
                chunk.confidences[m][row] if m in chunk.confidences else None for m in chunk.hypotheses
            ]
            opinions = _Opinions(result, hypotheses, letters, tidy, text_losses)
            embedding = np.frombuffer(result["ctc"]["embedding"] + result["whisper"]["embedding"], np.float16)
            yield Heard(embedding, [opinions.on(*each) for each in enumerate(confidences)])


def _compare(likely: list[str] | str, hypothesis: list[str] | str) -> tuple[Floats, list[int]]:
    """Which parts of the hypothesis match, and how many are replaced, lacking and extra."""
    matches, counts = np.ones(len(hypothesis)), {"replace": 0, "delete": 0, "insert": 0}
    for edit in Levenshtein.editops(likely, hypothesis):
        counts[edit.tag] += 1
        if edit.tag != "delete":
            matches[edit.dest_pos] = 0
    return matches, list(counts.values())


def _by_word(letters: Floats, words: list[str]) -> Floats:
    """The mean of each word's letters, from a value for each letter of the words joined by spaces."""
    lengths = np.array([len(word) for word in words], int)
    ends, sums = np.cumsum(lengths + 1) - 1, np.concatenate([[0], np.cumsum(letters)])
    means: Floats = (sums[ends] - sums[ends - lengths]) / lengths
    return means


def _mean_and_quartiles(values: Floats | NDArray[np.float32] | list[float]) -> list[float]:
    ordered = np.sort(values) if len(values) else np.zeros(1)
    return [float(ordered.mean()), *ordered[(np.array([0, 0.25, 0.75, 1]) * (len(ordered) - 1)).astype(int)]]


def _signed_log(value: float) -> float:
    return math.copysign(math.log1p(abs(value)), value)


class _Opinions:
    """The recognisers' transcripts of one clip, each a guess at its reference."""

    def __init__(
        self,
        heard: Result,
        hypotheses: list[str],
        letters: Alphabet,
        tidy: Callable[[str], str],
        text_losses: dict[str, WordLosses],
    ) -> None:
        whisper, ctc = heard["whisper"], Posteriors(heard["ctc"], letters)
        self.text_losses, self.ctc, self.seconds = text_losses, ctc, max(heard["ctc"]["seconds"], 0.1)
        self.hypotheses = [tidy(text) for text in hypotheses]
        self.draws = [tidy(text) for text in whisper["texts"]]
        self.ctc_text = tidy(ctc.text)
        losses = ctc.losses([ctc.text, *whisper["texts"], *hypotheses])
        draw_losses, self.losses = np.split(losses[1:] - losses[0], [len(self.draws)])
        own_losses = [-sum(draw) for draw in whisper["log_probabilities"]]
        language_losses = [sum(nats for nats, _ in text_losses[draw]) for draw in self.draws]
        self.costs = np.column_stack([own_losses, draw_losses, language_losses])

        words = [draw.split() for draw in self.draws]
        self.lengths = np.array([max(1, len(draw)) for draw in words])
        distances = np.array([[Levenshtein.distance(one, other) for one in words] for other in words])
        repeats = (distances == 0).sum(1)
        scores = -RANKINGS @ self.costs.T / max(1, np.median(self.lengths) / 10)
        weights = np.vstack([np.ones(len(words)), np.exp(scores - scores.max(1, keepdims=True)) / repeats])
        self.weights = weights / weights.sum(1, keepdims=True)
        self.best = int((distances @ self.weights.mean(0)).argmin())
        self.likely_words = n = float(self.lengths[self.best])
        ctc_words, n_letters = self.ctc_text.split(), max(1, len(self.draws[self.best]))
        self.whole = [
            *np.log([self.seconds, n, n / self.seconds, n_letters / n, (len(ctc_words) + 0.5) / n]),
            *np.log([(len(ctc.text) + 1) / n_letters, *(self.weights[[0, 3]] @ self.lengths / n)]),
            *np.minimum(self.weights[[0, 1, 3]] @ distances[self.best] / n, 1.5),
            *np.log1p(self.costs[self.best].clip(0) / n),
            *(_signed_log(value) for value in _mean_and_quartiles(whisper["log_probabilities"][self.best])),
            *_mean_and_quartiles(whisper["entropies"][self.best]),
            *_mean_and_quartiles(ctc.confidences),
            math.log(0.01 + float(ctc.entropies.sum()) / (len(ctc.text) + 1)),
            min(Levenshtein.distance(ctc_words, words[self.best]) / n, 1.5),
            Levenshtein.normalized_distance(self.ctc_text, self.draws[self.best]),
            float(np.mean(1 / repeats)),
            float(np.mean([draw.isdigit() or len(draw) == 1 for draw in words[self.best]] or [False])),
        ]

    def on(self, model: int, confidence: float | None) -> Evidence:
        text, n = self.hypotheses[model], self.likely_words
        words, best = text.split(), self.draws[self.best]
        compared = [_compare(draw.split(), words) for draw in self.draws]
        matches = np.array([each[0] for each in compared])
        edits = np.array([each[1] for each in compared]) / self.lengths[:, None]
        rates = np.minimum(edits.sum(1), 1.5)
        letters = np.array([_compare(draw, text)[0] for draw in self.draws])
        ctc_matches, ctc_edits = _compare(self.ctc_text.split(), words)
        nats, n_tokens = np.array(self.text_losses[text], float).T
        whole = [
            *self.whole,
            *np.log([(len(words) + 0.5) / n, len(words) + 0.5, (len(text) + 1) / (len(best) + 1)]),
            *self.weights @ rates,
            *self.weights[[0, 3]] @ (rates == 0),
            *np.minimum(self.weights[3] @ edits, 1.5),
            *(rates[0], rates[self.best], rates.min(), np.median(rates), rates.max()),
            Levenshtein.normalized_distance(text, best),
            Levenshtein.normalized_distance(text, self.ctc_text),
            min(sum(ctc_edits) / n, 1.5),
            text == self.ctc_text,
            _signed_log(self.losses[model] / n),
            _signed_log((self.losses[model] - self.costs[self.best, 1]) / n),
            _signed_log((nats.sum() - self.costs[self.best, 2]) / n),
            *(nats.mean(), nats.max(), nats[-1], 1 / max(1, n_tokens.mean())),
            len(set(words)) / max(1, len(words)),
        ]
        by_word = [
            *self.weights @ matches,
            *(matches[0], matches[self.best], matches.max(0), ctc_matches),
            _by_word(self.weights[3] @ letters, words),
            _by_word(_compare(self.ctc_text, text)[0], words),
            *self._ctc_confidence(text, words),
            *np.log1p([nats[:-1], nats[1:], n_tokens[:-1], [len(word) for word in words]]),
            [any(map(str.isdigit, word)) for word in words],
        ]
        peers = [other.split() for index, other in enumerate(self.hypotheses) if index != model]
        peer_rates = [min(Levenshtein.distance(peer, words) / n, 1.5) for peer in peers] or [0]
        peer_matches = np.mean([_compare(peer, words)[0] for peer in peers] or [np.zeros(len(words))], 0)
        has_confidence = confidence is not None and math.isfinite(confidence)
        context = [
            np.mean(peer_rates),
            min(peer_rates),
            _signed_log(confidence or 0) if has_confidence else np.nan,
        ]
        return Evidence(
            np.array(whole, np.float32),
            np.array(by_word, np.float32).T,
            np.array(context, np.float32),
            peer_matches[:, None].astype(np.float32),
            n,
        )

    def _ctc_confidence(self, text: str, words: list[str]) -> list[Floats]:
        """How sure the CTC model was of the letters that it shares with each word, and of the others."""
        values = np.zeros(len(text))
        for block in Levenshtein.opcodes(self.ctc.text, text):
            if block.tag in ("equal", "replace"):
                sure = self.ctc.confidences[block.src_start : block.src_end]
                values[block.dest_start : block.dest_end] = sure if block.tag == "equal" else 1 - sure
        return [_by_word(values, words), np.log(_by_word(1 - values, words).clip(0) + 1e-3)]
