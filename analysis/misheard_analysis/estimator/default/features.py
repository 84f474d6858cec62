"""Turns the listeners' guesses, and a hypothesis, into numbers. It never sees a reference."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from misheard_analysis.estimator.data import Floats
from misheard_analysis.estimator.default.guesses import Guesses, Ranked
from misheard_analysis.estimator.pretrained.language_model import WordLosses


@dataclass(frozen=True)
class Evidence:
    """About one hypothesis. `context` needs the study's other models or this one's own confidence."""

    text: str
    whole: NDArray[np.float32]
    words: NDArray[np.float32]
    context: NDArray[np.float32]
    word_context: NDArray[np.float32]
    likely_words: float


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


class Opinions:
    """What the listeners make of one clip, and so of any hypothesis for it."""

    def __init__(self, guesses: Guesses, text_losses: dict[str, WordLosses]) -> None:
        self.guesses, self.text_losses = guesses, text_losses
        self.ranked = ranked = Ranked(guesses, text_losses)
        ctc, seconds, best, weights = guesses.ctc, guesses.seconds, ranked.best, ranked.weights
        self.likely_words = n = float(ranked.lengths[best])
        ctc_words, n_letters = guesses.ctc_text.split(), max(1, len(guesses.texts[best]))
        self.whole = [
            *np.log([seconds, n, n / seconds, n_letters / n, (len(ctc_words) + 0.5) / n]),
            *np.log([(len(ctc.text) + 1) / n_letters, *(weights[[0, 3]] @ ranked.lengths / n)]),
            *np.minimum(weights[[0, 1, 3]] @ ranked.distances[best] / n, 1.5),
            *np.log1p(ranked.costs[best].clip(0) / n),
            *self._whispers_confidence(),
            *_mean_and_quartiles(ctc.confidences),
            math.log(0.01 + guesses.entropy),
            min(Levenshtein.distance(ctc_words, ranked.words[best]) / n, 1.5),
            Levenshtein.normalized_distance(guesses.ctc_text, guesses.texts[best]),
            float(np.mean(1 / ranked.repeats)),
            float(np.mean([word.isdigit() or len(word) == 1 for word in ranked.words[best]] or [False])),
        ]

    def _whispers_confidence(self) -> list[float]:
        whisper = self.guesses.whisper
        if whisper is None:
            return []
        own = int(self.ranked.risks[: self.guesses.n_whispers].argmin())
        return [
            *map(_signed_log, _mean_and_quartiles(whisper["log_probabilities"][own])),
            *_mean_and_quartiles(whisper["entropies"][own]),
        ]

    def on(self, text: str, loss: float, peers: list[str], confidence: float | None) -> Evidence:
        """About a normalised hypothesis, and its CTC `loss`. `peers` are the study's other models'."""
        guesses, ranked, n = self.guesses, self.ranked, self.likely_words
        words, best, weights = text.split(), guesses.texts[ranked.best], ranked.weights
        compared = [_compare(guess, words) for guess in ranked.words]
        matches = np.array([each[0] for each in compared])
        edits = np.array([each[1] for each in compared]) / ranked.lengths[:, None]
        rates = np.minimum(edits.sum(1), 1.5)
        letters = np.array([_compare(guess, text)[0] for guess in guesses.texts])
        ctc_matches, ctc_edits = _compare(guesses.ctc_text.split(), words)
        nats, n_tokens = np.array(self.text_losses[text], float).T
        whole = [
            *self.whole,
            *np.log([(len(words) + 0.5) / n, len(words) + 0.5, (len(text) + 1) / (len(best) + 1)]),
            *weights @ rates,
            *weights[[0, 3]] @ (rates == 0),
            *np.minimum(weights[3] @ edits, 1.5),
            *(rates[0], rates[ranked.best], rates.min(), np.median(rates), rates.max()),
            Levenshtein.normalized_distance(text, best),
            Levenshtein.normalized_distance(text, guesses.ctc_text),
            min(sum(ctc_edits) / n, 1.5),
            text == guesses.ctc_text,
            _signed_log(loss / n),
            _signed_log((loss - ranked.costs[ranked.best, 1]) / n),
            _signed_log((nats.sum() - ranked.costs[ranked.best, 2]) / n),
            *(nats.mean(), nats.max(), nats[-1], 1 / max(1, n_tokens.mean())),
            len(set(words)) / max(1, len(words)),
        ]
        by_word = [
            *weights @ matches,
            *(matches[0], matches[ranked.best], matches.max(0), ctc_matches),
            _by_word(weights[3] @ letters, words),
            _by_word(_compare(guesses.ctc_text, text)[0], words),
            *self._ctc_confidence(text, words),
            *np.log1p([nats[:-1], nats[1:], n_tokens[:-1], [len(word) for word in words]]),
            [any(map(str.isdigit, word)) for word in words],
        ]
        if guesses.ctc_draws:
            more_whole, more_by_word = self._against_ctc_draws(text, words, loss, nats)
            whole, by_word = whole + more_whole, by_word + more_by_word
        others = [peer.split() for peer in peers]
        peer_rates = [min(Levenshtein.distance(peer, words) / n, 1.5) for peer in others] or [0]
        peer_matches = np.mean([_compare(peer, words)[0] for peer in others] or [np.zeros(len(words))], 0)
        has_confidence = confidence is not None and math.isfinite(confidence)
        context = [
            np.mean(peer_rates),
            min(peer_rates),
            _signed_log(confidence or 0) if has_confidence else np.nan,
        ]
        return Evidence(
            text,
            np.array(whole, np.float32),
            np.array(by_word, np.float32).T,
            np.array(context, np.float32),
            peer_matches[:, None].astype(np.float32),
            n,
        )

    def _against_ctc_draws(
        self, text: str, words: list[str], loss: float, nats: Floats
    ) -> tuple[list[float], list[Floats]]:
        """The draws show where the CTC model is unsure, and so where a hypothesis may know better."""
        ranked, n, draws = self.ranked, self.likely_words, self.guesses.ctc_draws
        shares = np.array(list(draws.values())) / draws.total()
        compared = [_compare(draw.split(), words) for draw in draws]
        matches = shares @ np.array([each[0] for each in compared])
        rates = np.minimum([sum(each[1]) / n for each in compared], 1.5)
        letters = shares @ np.array([_compare(draw, text)[0] for draw in draws])
        # How the hypothesis would rank among the guesses.
        margins = [(ranked.costs[:, 1:] @ [1, by]).min() - loss - by * nats.sum() for by in (0.4, 1)]
        whole = [shares @ rates, rates.min(), shares.max(), *map(_signed_log, [*margins, loss])]
        gained = nats.sum() - ranked.costs[ranked.best, 2]
        n_disputed = max(1, Levenshtein.distance(ranked.words[ranked.best], words))
        whole += [_signed_log(loss / n_disputed), _signed_log(gained / n_disputed)]
        return whole, [matches, np.log(matches + 0.02), np.log(1.02 - matches), _by_word(letters, words)]

    def _ctc_confidence(self, text: str, words: list[str]) -> list[Floats]:
        """How sure the CTC model was of the letters that it shares with each word, and of the others."""
        values = np.zeros(len(text))
        for block in Levenshtein.opcodes(self.guesses.ctc.text, text):
            if block.tag in ("equal", "replace"):
                sure = self.guesses.ctc.confidences[block.src_start : block.src_end]
                values[block.dest_start : block.dest_end] = sure if block.tag == "equal" else 1 - sure
        return [_by_word(values, words), np.log(_by_word(1 - values, words).clip(0) + 1e-3)]
