"""Tests the phrases that a model misses or invents, and keeps one row for each thing found."""

from dataclasses import dataclass, replace

import numpy as np

from misheard_analysis.words.errors import Errors
from misheard_analysis.words.expectations import Expected, Inventions, Misses
from misheard_analysis.words.phrases import SIDES, Side, WrongWords, covered, frequent_phrases
from misheard_analysis.words.units import Units

LEVEL = 0.05
_LEAD_LEVEL = 0.001  # before allowing for the search
_MAX_LEADS = 10


@dataclass(frozen=True)
class Finding:
    phrase: tuple[int, ...]
    times: int
    expected_times: float
    p_adjusted: float

    @property
    def is_significant(self) -> bool:
        return self.p_adjusted < LEVEL


@dataclass(frozen=True)
class _Candidate:
    finding: Finding
    expected: Expected
    row: int
    n_tests: float


class Search:
    """Among one model's missed words, or its invented ones. The level is shared by all `n_models`."""

    def __init__(
        self, errors: Errors, wrong: WrongWords, side: Side, units: Units, n_words: int, n_models: int
    ) -> None:
        self._errors, self._wrong, self._units, self._n_words = errors, wrong, units, n_words
        self._n_searches = n_models * len(SIDES)
        self._usual = (
            Misses(errors, wrong, units.speakers, n_words)
            if side == "missed"
            else Inventions(errors, wrong, units.readings_per_word, n_words)
        )

    def findings(self) -> list[Finding]:
        """The phrase with the most errors goes first, and the rest must stand without its errors."""
        is_taken = np.zeros(len(self._wrong.words), bool)
        kept, n_leads = [], 0
        for candidate in sorted(self._candidates(), key=_order):
            finding = candidate.finding
            starts = self._wrong.starts_of(finding.phrase)
            free = starts[~is_taken[covered(starts, len(finding.phrase))].any(axis=1)]
            if 2 * len(free) <= len(starts):
                continue
            if len(free) < len(starts):
                p_value = self._p_value(candidate.expected, candidate.row, free)
                finding = replace(finding, p_adjusted=min(p_value * candidate.n_tests, 1))
            if finding.is_significant or (n_leads := n_leads + 1) <= _MAX_LEADS:
                is_taken[covered(free, len(finding.phrase))] = True
                kept.append(finding)
        return kept

    def _candidates(self) -> list[_Candidate]:
        found = []
        word_times, word_p = np.bincount(self._wrong.words, minlength=self._n_words), np.ones(self._n_words)
        for phrases in frequent_phrases(self._wrong, self._errors.reference, self._n_words):
            expected, rows = self._usual.expected(phrases), np.arange(len(phrases.times))
            # Half the level goes to single words, a quarter to pairs, and so on.
            n_tests = expected.n_searched * 2.0**phrases.length * self._n_searches
            # A phrase that holds most of a word's errors is the better name for that word's finding.
            holds_most = 2 * phrases.times[:, None] > word_times[phrases.words]
            inherited = np.where(holds_most, word_p[phrases.words], 1).min(axis=1)
            at_best = expected.p_values(rows, phrases.times)
            is_promising = np.minimum(at_best * n_tests, inherited) < LEVEL
            is_promising[np.argsort(at_best)[:_MAX_LEADS]] = True
            for row in rows[is_promising]:
                phrase = tuple(phrases.words[row].tolist())
                p_value = self._p_value(expected, row, self._wrong.starts_of(phrase))
                p_adjusted = min(p_value * n_tests, inherited[row])
                if phrases.length == 1:
                    word_p[phrase[0]] = p_adjusted
                if p_value < _LEAD_LEVEL or p_adjusted < LEVEL:
                    finding = Finding(phrase, int(phrases.times[row]), expected.times[row], p_adjusted)
                    found.append(_Candidate(finding, expected, row, n_tests))
        return found

    def _p_value(self, expected: Expected, row: int, starts: np.ndarray) -> float:
        clumping = self._units.clumping(self._errors.utterance[self._wrong.error[starts]])
        return float(expected.p_values(np.array(row), np.array(len(starts)), clumping))


def _order(candidate: _Candidate) -> tuple[bool, int, float]:
    finding = candidate.finding
    return not finding.is_significant, -finding.times * len(finding.phrase), finding.p_adjusted
