"""How often a phrase would be missed or invented if there were nothing special about it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, gammainc

from misheard_analysis.words.errors import Errors
from misheard_analysis.words.phrases import MIN_TIMES, Phrases, WrongWords, covered

# Words always differ somewhat, so each is tested against a multiple of what is expected.
_MISS_ODDS, _INVENTION_RATE = 1.5, 2
_PRIOR_WORDS = 2
_SPEAKER_PRIOR_WORDS = 20
_CLASS_PRIOR = 1  # words
_UNSEEN_TIMES = 2


@dataclass(frozen=True)
class Expected:
    """For each phrase: the times it should be wrong, of how many chances, and the size of the search."""

    times: np.ndarray
    chances: np.ndarray | None
    n_searched: int

    def p_values(self, rows: np.ndarray, times: np.ndarray, clumping: np.ndarray | float = 1) -> np.ndarray:
        """Binomial where there are chances, and else Poisson. Errors that come in clumps count as fewer."""
        expected, clumps = self.times[rows], times / clumping
        if self.chances is None:
            return np.asarray(gammainc(clumps, np.maximum(_INVENTION_RATE * expected / clumping, 1)))
        chances = self.chances[rows]
        rate = _MISS_ODDS * expected / (chances + (_MISS_ODDS - 1) * expected)
        return np.asarray(betainc(clumps, (chances - times) / clumping + 1, rate))


class Misses:
    """A word is missed as often as the others in its utterance, and more so if words as rare as it are."""

    def __init__(self, errors: Errors, wrong: WrongWords, speakers: np.ndarray, n_words: int) -> None:
        reference = errors.reference
        lengths = reference.lengths
        missed = np.bincount(errors.utterance[wrong.error], minlength=len(lengths))
        overall = (missed.sum() + 0.5) / (lengths.sum() + 1)
        usual = np.maximum(*(_rates(by, missed, lengths, overall) for by in (speakers, _classes(lengths))))
        per_word = 1 / (np.maximum(lengths - 1, 0) + _PRIOR_WORDS)
        self._difficulty = reference.spread(((missed + _PRIOR_WORDS * usual) * per_word).astype(np.float32))
        self._difficulty[errors.said_at[wrong.error]] -= per_word[errors.utterance[wrong.error]]

        said = reference.word_counts(n_words)
        self._said, self._due = said, np.bincount(reference.words, self._difficulty, n_words)
        seen, due, chances = (
            _of_others(_classes(said), values) + prior
            for values, prior in (
                (np.bincount(wrong.words, minlength=n_words), MIN_TIMES),
                (self._due, MIN_TIMES),
                (said, 2 * MIN_TIMES),
            )
        )
        self._rarity = np.maximum(seen / (chances - seen) * (chances - due) / due, 1)
        self._n_searched = int((said >= MIN_TIMES).sum()), len(reference.words) // MIN_TIMES

    def expected(self, phrases: Phrases) -> Expected:
        """Errors come in runs, so a phrase may be missed whole as often as its easiest word is missed."""
        if phrases.length == 1:
            chances, due = self._said[phrases.words[:, 0]], self._due[phrases.words]
        else:
            places = covered(phrases.reference_at, phrases.length).T
            chances = phrases.in_references()
            due = np.column_stack([phrases.in_references(self._difficulty[at]) for at in places])
        rate, rarity = (due / chances[:, None]).clip(1e-9, 1), self._rarity[phrases.words]
        rate = (rate * rarity / (1 - rate + rate * rarity)).min(axis=1)
        return Expected(chances * rate, chances, self._n_searched[phrases.length > 1])


class Inventions:
    """A model's wrong words are shared among all words, by how common each is in the references."""

    def __init__(self, errors: Errors, wrong: WrongWords, readings_per_word: float, n_words: int) -> None:
        # A few sentences, read many times, leave out even common words.
        self._unseen = _UNSEEN_TIMES * readings_per_word
        said = errors.reference.word_counts(n_words)
        written = np.bincount(wrong.words, minlength=n_words)
        is_used, classes = said + written > 0, _classes(said)
        self._n_said, self._n_used = max(len(errors.reference.words), 1), int(is_used.sum())
        self._shares = written / max(len(wrong.words), 1)
        of_class = _of_others(classes, written) / (_of_others(classes, is_used) + _CLASS_PRIOR)
        by_frequency = (said + self._unseen) * len(wrong.words) / self._n_said
        self._of_word = np.maximum.reduce([of_class, by_frequency, np.ones(n_words)])

    def expected(self, phrases: Phrases) -> Expected:
        if phrases.length == 1:
            return Expected(self._of_word[phrases.words[:, 0]], None, self._n_used)
        share = np.maximum(
            (phrases.in_references() + self._unseen) / self._n_said, self._shares[phrases.words].prod(axis=1)
        )
        return Expected(np.maximum(share * phrases.n_wrong, 1), None, phrases.n_wrong)


def _classes(counts: np.ndarray) -> np.ndarray:
    """0, 1, 2 to 3, 4 to 7 and so on."""
    return np.asarray(np.frexp(counts)[1])


def _of_others(classes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.asarray(np.bincount(classes, values)[classes] - values)


def _rates(by: np.ndarray, missed: np.ndarray, lengths: np.ndarray, overall: float) -> np.ndarray:
    prior = _SPEAKER_PRIOR_WORDS
    return np.asarray(((np.bincount(by, missed) + prior * overall) / (np.bincount(by, lengths) + prior))[by])
