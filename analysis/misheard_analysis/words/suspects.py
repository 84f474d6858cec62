"""Ranks references by the evidence that they, and not the models, are wrong.

A correction is one word to change, add or drop, on which two or more models agree.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy.special import expit

from misheard_analysis.words.errors import Texts
from misheard_analysis.words.phrases import places_in
from misheard_analysis.words.reading import Output, Transcripts
from misheard_analysis.words.vocabulary import NO_WORD, Vocabulary

SUSPECT_ABOVE = 0.25
_SUGGEST_ABOVE = 0.02
# Log odds, from a logistic regression on real sets in which one reference in twenty had a word changed.
_BASE, _SUPPORT, _DISSENT, _REFERENCE_HEARD, _UNLIKENESS, _HABIT = -4.7, 1.8, -2.1, -3.2, 3.3, -0.8
_DELETION = -2.0  # set by hand: models drop the same repeats and false starts
_PRIOR_WORDS = 6
_TRUST_BESIDE_AN_ERROR = 0.7
_HABIT_SAMPLE = 5000  # references; in more of them, any edit recurs
_WORD_BITS = 0xFFFFFFFF
_SCHEMA = pa.schema(
    {
        "utterance_index": pa.int32(),
        "suspicion": pa.float64(),
        "is_suspect": pa.bool_(),
        "suggestion": pa.string(),
        "n_models_agreeing": pa.int32(),
    }
)


@dataclass(frozen=True)
class Votes:
    """One model's edits, as sorted keys: a place, and in the low bits the word to put there.

    Place 2i + 1 is the references' word i, and 2i the gap before it. Each utterance is counted as one word
    longer, so that its last gap is its own.
    """

    edits: np.ndarray
    n_missed: np.ndarray
    has_say: np.ndarray

    @classmethod
    def of(cls, output: Output, references: Texts) -> Votes:
        has_say = output.is_of_first_reference & ~output.is_empty & ~output.is_runaway
        errors, utterance = output.errors, output.errors.utterance
        at = errors.said_at + (references.starts - errors.reference.starts)[utterance]
        keys = np.sort(
            ((2 * (at + utterance) + ~errors.is_insertion) << 32 | errors.heard)[has_say[utterance]]
        )
        return cls(keys[np.diff(keys, prepend=-1) != 0], errors.per_utterance(~errors.is_insertion), has_say)


class Corrections:
    """The edits that two or more models make, in the order of the text. `makes` has a row for each model."""

    def __init__(self, votes: list[Votes], references: Texts) -> None:
        keys, n_models = np.unique(np.concatenate([each.edits for each in votes]), return_counts=True)
        keys = keys[n_models > 1]
        self.references, self.place, self.heard = references, keys >> 32, keys & _WORD_BITS
        self.makes = np.array([places_in(each.edits, keys) >= 0 for each in votes])
        self.padded_starts = references.starts + np.arange(len(references.starts))
        self.n_places = 2 * int(self.padded_starts[-1])
        self.utterance = self.padded_starts.searchsorted(self.place // 2, "right") - 1
        self.is_word = self.place % 2 == 1
        self.said = np.full(len(keys), NO_WORD)
        self.said[self.is_word] = references.words[(self.place // 2 - self.utterance)[self.is_word]]


def suspects_table(study: Transcripts, releases: Collection[int] = ()) -> pa.Table:
    """The rows of `int_suspects`. `releases` are the ids of models that are versions of one system."""
    if len(study.outputs) < 2:
        return _SCHEMA.empty_table()
    votes = [Votes.of(output, study.references) for output in study.outputs.values()]
    corrections = Corrections(votes, study.references)
    weights = _independence(votes, corrections, np.isin(list(study.outputs), list(releases)))
    odds = _BASE + _from_models(votes, weights, corrections) + _from_words(corrections, study)
    table = _by_utterance(corrections, expit(odds), study.vocabulary)
    return table.filter(np.asarray(study.of_utterances("normalized_reference is not null")[0]))


def _independence(votes: list[Votes], corrections: Corrections, is_release: np.ndarray) -> np.ndarray:
    """Weights: 1 for a model that shares no wrong word, and 1/n for each of n copies or releases."""
    writes = corrections.makes[:, corrections.heard != NO_WORD].astype(np.float32)
    n_written = [np.count_nonzero(each.edits & _WORD_BITS) for each in votes]
    overlap = writes @ writes.T / np.sqrt(np.outer(n_written, n_written)).clip(1)
    np.fill_diagonal(overlap, 1)
    overlap[np.outer(is_release, is_release)] = 1
    return np.asarray(1 / (overlap**2).sum(axis=1))


def _from_models(votes: list[Votes], weights: np.ndarray, corrections: Corrections) -> np.ndarray:
    """A model's voice is its weight, times how surprising an error of its own would be just there."""
    support, dissent, present = np.full((3, len(corrections.place)), 1e-9)
    is_reference_heard = np.zeros(len(corrections.place), bool)
    lengths, utterance, is_word = corrections.references.lengths, corrections.utterance, corrections.is_word
    for own, makes, weight in zip(votes, corrections.makes, weights, strict=True):
        is_edited = np.zeros(corrections.n_places + 2, bool)
        is_edited[own.edits >> 32] = True
        errs, has_say = is_edited[corrections.place], own.has_say[utterance]
        overall = (own.n_missed[own.has_say].sum() + 1) / (lengths[own.has_say].sum() + 2)
        elsewhere = own.n_missed[utterance] - (errs & is_word)
        trust = 1 - (elsewhere + _PRIOR_WORDS * overall) / (lengths[utterance] - is_word + _PRIOR_WORDS)
        for step in (-2, -1, 1, 2):
            trust[is_edited[corrections.place + step]] *= _TRUST_BESIDE_AN_ERROR
        voice = -weight * np.log1p(-trust.clip(0.01, 0.99))
        support += voice * makes
        dissent += voice * (errs & ~makes)
        present += weight * has_say
        is_reference_heard |= has_say & ~errs
    return np.asarray(
        _SUPPORT * np.log(support) + _DISSENT * dissent / present + _REFERENCE_HEARD * is_reference_heard
    )


def _from_words(corrections: Corrections, study: Transcripts) -> np.ndarray:
    """Models easily agree on a word that looks like the right one, and on an edit that is their habit."""
    pairs, pair = np.unique(corrections.said << 32 | corrections.heard, return_inverse=True)
    said, heard = (
        [study.vocabulary.words[each] for each in ids.tolist()] for ids in (pairs >> 32, pairs & _WORD_BITS)
    )
    distance = cpdist(said, heard, scorer=Levenshtein.normalized_distance)[pair]
    unlikeness = np.maximum(distance - 0.5, 0) * (corrections.is_word & (corrections.heard != NO_WORD))
    # A wrong sentence is wrong for all its readers, so a habit is counted in different sentences.
    [sentences] = study.codes("hash(normalized_reference)")
    times = np.bincount(np.unique(pair << 32 | sentences[corrections.utterance]) >> 32)[pair]
    habit = np.log1p((times - 1) * min(_HABIT_SAMPLE / (sentences.max() + 1), 1))
    return np.asarray(_UNLIKENESS * unlikeness + _HABIT * habit + _DELETION * (corrections.heard == NO_WORD))


def _by_utterance(corrections: Corrections, chance: np.ndarray, vocabulary: Vocabulary) -> pa.Table:
    """The suggestion has the likeliest correction, and any other that would make the reference a suspect."""
    utterance, n = corrections.utterance, len(corrections.references.starts) - 1
    suspicion, n_agreeing = np.zeros(n), np.zeros(n, np.int32)
    np.maximum.at(suspicion, utterance, chance)
    is_best = chance == suspicion[utterance]
    np.maximum.at(n_agreeing, utterance[is_best], corrections.makes[:, is_best].sum(axis=0))
    chosen = np.flatnonzero((chance > SUSPECT_ABOVE) | (is_best & (chance > _SUGGEST_ABOVE)))
    chosen = chosen[
        np.argsort(chance[chosen], kind="stable")
    ]  # of two at one place, the likelier is set last
    references = corrections.references
    corrected = np.full(corrections.n_places, NO_WORD, np.int32)
    is_changed = np.bincount(utterance[chosen], minlength=n) > 0
    at = np.flatnonzero(references.spread(is_changed))
    changed = np.repeat(np.flatnonzero(is_changed), references.lengths[is_changed])
    corrected[2 * (at + changed) + 1] = references.words[at]
    corrected[corrections.place[chosen]] = corrections.heard[chosen]
    kept = np.flatnonzero(corrected)
    texts = vocabulary.texts(corrected[kept], kept.searchsorted(2 * corrections.padded_starts))
    suggestions = pc.if_else(is_changed, texts, None)
    return pa.table(
        [np.arange(n), suspicion, suspicion > SUSPECT_ABOVE, suggestions, n_agreeing], schema=_SCHEMA
    )
