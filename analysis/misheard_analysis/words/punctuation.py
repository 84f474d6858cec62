"""Finds punctuation that was spoken aloud, and that only one of the two texts has as words."""

from collections import Counter

import numpy as np

from misheard_analysis.words.errors import Errors
from misheard_analysis.words.phrases import SIDES, WrongWords
from misheard_analysis.words.vocabulary import NO_WORD, Vocabulary

_NAMES = """
    full stop, question mark, exclamation mark, exclamation point, semi colon, new line, next line,
    new paragraph, next paragraph, open bracket, close bracket, open parenthesis, close parenthesis,
    bracket open, bracket close, open quote, close quote, end quote, quotation mark, forward slash,
    fullstop, period, comma, coma, colon, semicolon, hyphen, dash, slash, bracket, parenthesis, unquote,
    neue zeile, neuer absatz, punkt, komma, doppelpunkt, fragezeichen, ausrufezeichen, bindestrich,
    à la ligne, deux points, point d'interrogation, point d'exclamation, virgule, point,
    punto y coma, punto y aparte, dos puntos, nueva línea, punto, virgola, ponto final, ponto, vírgula,
    запятая, точка, 句 号, 逗 号, 问 号
"""
_MIN_TIMES = 3


def dictated(errors: Errors, among: np.ndarray, vocabulary: Vocabulary) -> tuple[np.ndarray, Counter[str]]:
    """Which errors are names of marks, and how many each name makes."""
    names = [[vocabulary.ids.get(word, NO_WORD) for word in name.split()] for name in _NAMES.split(",")]
    names = sorted((name for name in names if NO_WORD not in name), key=len, reverse=True)
    is_part = np.zeros(len(vocabulary), bool)
    is_part[[word for name in names for word in name]] = True
    times_right = errors.reference.word_counts(len(vocabulary))
    times_right -= np.bincount(errors.said, minlength=len(vocabulary))
    is_dictated, counts = np.zeros(len(errors), bool), Counter[str]()
    for side in SIDES:
        words, is_unpaired = (
            (errors.said, errors.is_deletion) if side == "missed" else (errors.heard, errors.is_insertion)
        )
        n_spare = errors.in_stretch(is_unpaired)
        wrong = WrongWords.of(errors, side, among & is_part[words] & (n_spare > 0))
        is_name = np.zeros(len(errors), bool)
        for name in names:
            found = wrong.errors_of(name)
            found = found[~is_name[found]]
            # "period" and "colon" are ordinary words too, and then they are mostly right.
            if len(found) >= (1 if len(name) > 1 else max(_MIN_TIMES, times_right[name[0]])):
                is_name[found] = True
                counts[vocabulary.text(name)] += len(found)
        # Without the names, a stretch would lose only as many errors as it has words to spare.
        found = np.flatnonzero(is_name)
        rank = np.arange(len(found)) - errors.stretch[found].searchsorted(errors.stretch[found])
        is_dictated[found[rank < n_spare[found]]] = True
    return is_dictated, counts
