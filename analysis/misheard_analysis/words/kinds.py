"""Gives each error one kind: the first that fits, in the order of `Kind`."""

from collections import Counter
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_analysis.words.errors import Errors, groups
from misheard_analysis.words.languages import in_other_language, in_other_script
from misheard_analysis.words.punctuation import dictated
from misheard_analysis.words.reading import Output
from misheard_analysis.words.vocabulary import Vocabulary


class Kind(IntEnum):
    RUNAWAY = 0
    NON_SPEECH = 1
    EMPTY = 2
    LANGUAGE = 3
    CUT_OFF = 4
    PUNCTUATION = 5
    NUMBERS = 6
    SPELLING = 7
    ORDINARY = 8


_LONG_STRETCH = 10  # words added or left out in a row
_CUT_END = 5
_CUT_HALF = 3
_LOOP_REPEATS = 3
_SHORT_STRETCH = 6


def kinds_of(output: Output, vocabulary: Vocabulary) -> tuple[np.ndarray, Counter[str]]:
    """Each error's kind, and the errors that each name of a punctuation mark makes."""
    errors = output.errors
    is_runaway, is_non_speech = _runaway(errors, output.is_runaway), _over_non_speech(errors, vocabulary)
    gross = [
        is_runaway,
        is_non_speech,
        output.is_empty[errors.utterance],
        in_other_script(errors, vocabulary) | in_other_language(errors, ~is_runaway, vocabulary),
        _cut_off(errors),
    ]
    is_dictated, names = dictated(errors, ~np.logical_or.reduce(gross), vocabulary)
    fine = [is_dictated, _numbers(errors, vocabulary), _spelling(errors, vocabulary)]
    return np.select(
        gross + fine, list(np.arange(Kind.ORDINARY, dtype=np.int8)), np.int8(Kind.ORDINARY)
    ), names


def _runaway(errors: Errors, is_flagged: np.ndarray) -> np.ndarray:
    """All of an output that is mostly runaway. In a longer one, only the stretches that run away."""
    is_long = errors.in_stretch(errors.is_insertion) >= _LONG_STRETCH
    added = errors.per_utterance(errors.is_insertion) - errors.per_utterance(errors.is_deletion)
    is_whole = (2 * added > errors.reference.lengths) | (errors.per_utterance(is_long) == 0)
    found = is_flagged[errors.utterance] & (is_long | is_whole[errors.utterance])
    others = np.flatnonzero(is_long & ~found)
    for group in groups(errors.stretch[others]):
        stretch = others[group]
        found[stretch] = len(stretch) >= _LOOP_REPEATS * len(set(errors.heard[stretch]))
    return np.asarray(found)


def _over_non_speech(errors: Errors, vocabulary: Vocabulary) -> np.ndarray:
    """Some normalisers keep fillers, which are then no more speech than where they are dropped."""
    reference = errors.reference
    fillers = np.flatnonzero(vocabulary.is_filler[reference.words])
    is_speechless = np.diff(fillers.searchsorted(reference.starts)) == reference.lengths
    is_word = ~errors.is_deletion & ~vocabulary.is_filler[errors.heard]
    return np.asarray(is_speechless[errors.utterance] & is_word)


def _cut_off(errors: Errors) -> np.ndarray:
    starts, utterance = errors.reference.starts, errors.utterance
    is_outermost = (errors.said_at == starts[utterance]) | (errors.said_at == starts[utterance + 1] - 1)
    needed = np.where(errors.in_stretch(is_outermost) > 0, _CUT_END, _LONG_STRETCH)
    lost = errors.per_utterance(errors.is_deletion)
    is_halved = (lost >= _CUT_HALF) & (2 * lost >= errors.reference.lengths)
    is_cut = (errors.in_stretch(errors.is_deletion) >= needed) | is_halved[utterance]
    return np.asarray(errors.is_deletion & is_cut)


def _numbers(errors: Errors, vocabulary: Vocabulary) -> np.ndarray:
    """With the rest of a short stretch whose one side is all numbers: 250 for "two hundred fifty"."""
    said, heard = vocabulary.is_number[errors.said], vocabulary.is_number[errors.heard]
    found = said | heard
    for is_number, is_absent in ((said, errors.is_insertion), (heard, errors.is_deletion)):
        if is_number.any():
            n_numbers, n_gaps = errors.in_stretch(is_number), errors.in_stretch(is_absent)
            is_all = errors.in_stretch(~is_number & ~is_absent) == 0
            found |= is_all & (n_numbers > 0) & (n_numbers + n_gaps <= _SHORT_STRETCH)
    return np.asarray(found)


def _spelling(errors: Errors, vocabulary: Vocabulary) -> np.ndarray:
    """Another spelling of the word, or the same letters with other spaces."""
    found = vocabulary.sounds[errors.said] == vocabulary.sounds[errors.heard]
    n_letters = np.asarray(pc.utf8_length(vocabulary.letters))
    is_even = errors.in_stretch(n_letters[errors.said] - n_letters[errors.heard]) == 0
    even = np.flatnonzero(is_even & (errors.in_stretch(errors.is_insertion | errors.is_deletion) > 0))
    sizes = np.unique(errors.stretch[even], return_counts=True)[1]
    offsets = pa.array(np.concatenate([[0], np.cumsum(sizes)]), pa.int32())
    said, heard = (
        pc.binary_join(pa.ListArray.from_arrays(offsets, vocabulary.letters.take(words[even])), "")
        for words in (errors.said, errors.heard)
    )
    found[even] |= np.repeat(np.asarray(pc.equal(said, heard)), sizes)
    return np.asarray(found)
