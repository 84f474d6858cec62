"""Finds output in a script or a language that the reference is not in."""

import numpy as np

from misheard_analysis.words.errors import Errors, groups
from misheard_analysis.words.vocabulary import Vocabulary

_MIN_WORDS = 4
_LONG_STRETCH = 10
_MOST = 0.75
_SAMPLE_TEXTS, _SAMPLE_WORDS = 100, 50


def in_other_script(errors: Errors, vocabulary: Vocabulary) -> np.ndarray:
    """Such words, with the rest of a stretch in which they are most of what was written."""
    scripts, reference = vocabulary.scripts, errors.reference
    if scripts.max() <= 1:
        return np.zeros(len(errors), bool)
    has_words = reference.lengths > 0
    spoken = np.zeros(len(has_words), np.int64)
    spoken[has_words] = np.bitwise_or.reduceat(scripts[reference.words], reference.starts[:-1][has_words])
    heard, said = scripts[errors.heard], scripts[errors.said]
    expected = np.where(said > 0, said, spoken[errors.utterance])
    is_other = (heard > 0) & (expected > 0) & (heard & expected == 0)
    return np.asarray(is_other | (2 * errors.in_stretch(is_other) > errors.in_stretch(~errors.is_deletion)))


def in_other_language(errors: Errors, among: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """Stretches that are judged to be in another language than the words that they replace.

    Judging is slow, so it is kept for those that are long or most of an utterance, and that hint at it.
    """
    # Here, so that a study without transcripts never loads the scorer.
    from misheard_ingest.scoring.languages.codes import UNKNOWN
    from misheard_ingest.scoring.languages.common_words import ENGLISH_WORDS, FOREIGN_WORDS
    from misheard_ingest.scoring.languages.detection import Usual, language_of, usual_in

    reference, found = errors.reference, np.zeros(len(errors), bool)
    n_said, n_heard = errors.in_stretch(~errors.is_insertion), errors.in_stretch(~errors.is_deletion)
    is_large = (n_said >= _MOST * reference.lengths[errors.utterance]) | (n_said >= _LONG_STRETCH)
    # The hints: words that no reference has, or the common words of one language for those of another.
    is_unknown = reference.word_counts(len(vocabulary)) == 0
    has_hint = errors.in_stretch(is_unknown[errors.heard] & ~errors.is_deletion) >= _MOST * n_heard
    is_english, is_foreign = (_among(words, vocabulary) for words in (ENGLISH_WORDS, FOREIGN_WORDS))
    for one, other in ((errors.said, errors.heard), (errors.heard, errors.said)):
        has_hint |= (errors.in_stretch(is_foreign[one]) > 1) & (errors.in_stretch(is_english[other]) > 0)
    chosen = np.flatnonzero(among & is_large & has_hint & (n_heard >= _MIN_WORDS))
    if not len(chosen):
        return found
    sample = np.linspace(0, len(reference.lengths) - 1, _SAMPLE_TEXTS, dtype=int)
    usual = usual_in([vocabulary.text(reference.words_of(each)[:_SAMPLE_WORDS]) for each in sample])
    for group in groups(errors.stretch[chosen]):
        stretch = chosen[group]
        spoken = language_of(vocabulary.text(errors.said[stretch]), usual)
        written = language_of(vocabulary.text(errors.heard[stretch]), Usual(spoken, is_mixed=True))
        found[stretch] = written != spoken and (written != UNKNOWN or spoken == "en")
    return found


def _among(words: frozenset[str], vocabulary: Vocabulary) -> np.ndarray:
    is_listed = np.zeros(len(vocabulary), bool)
    is_listed[[vocabulary.ids[word] for word in words if word in vocabulary.ids]] = True
    return is_listed
