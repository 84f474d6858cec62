"""Whether a column comes from a model: its output, or a figure on how it did."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np
from rapidfuzz.distance import Levenshtein

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, key, without_words

_TIMING = re.compile(
    r"(^|_)(transcription|transcribe|response|compute|run|wall|exec|execution|gpu|cpu)_?time|time_(taken|spent)"
)
_COMPARED_ROWS = 300
_TRACKS_ERRORS = 0.9  # a correlation that no property of the speech comes near


def is_outcome(name: str) -> bool:
    """`correct_base`, `hit` or `whisper_ok`, but not `right_handed`."""
    rest = without_words(name, vocabulary.CORRECT_WORDS | {"is", "exact"})
    is_plain = not rest or has_word(rest, vocabulary.MODEL_WORDS)
    return has_word(name, vocabulary.CORRECT_WORDS if is_plain else {"correct", "accuracy", "acc"})


def is_output(name: str) -> bool:
    return has_word(name, vocabulary.PREDICTION_WORDS) or is_outcome(name)


def is_about_a_model(name: str) -> bool:
    """`wer`, `pred_lang` or `whisper_time`, but not `fluency_score` or `phone_model`."""
    if has_word(name, vocabulary.FIGURE_WORDS | {"pred", "predicted", "prediction", "detected", "hyp"}):
        return True
    if has_word(name, vocabulary.MODEL_WORDS - {"model", "system"}) or _TIMING.search(key(name)):
        return True
    if has_word(name, vocabulary.ATTRIBUTE_WORDS):
        return False
    is_models = key(name) in vocabulary.MODEL or key(name).startswith("model_")
    return is_models or is_outcome(name) or has_word(name, vocabulary.VAGUE_FIGURE_WORDS)


def edit_counts(columns: Sequence[Column]) -> list[Column]:
    """sclite's C, S, D and I. A single letter says nothing, but these three together do."""
    lettered = [
        column for column in columns if key(column.name) in ("c", "h", "s", "d", "i") and column.is_numeric
    ]
    return lettered if {"s", "d", "i"} <= {key(column.name) for column in lettered} else []


def error_figures(in_use: Sequence[Column]) -> list[np.ndarray]:
    """Rough error counts and rates between each two transcripts, to know a figure under any name."""
    texts = [
        [re.findall(r"\w+", (cell or "")[:2000].casefold()) for cell in column.cells[:_COMPARED_ROWS]]
        for column in in_use
        if column.is_prose
    ]
    figures = []
    for said, heard in list(permutations(texts, 2))[:24]:
        errors = np.array([Levenshtein.distance(*pair) for pair in zip(said, heard, strict=True)])
        rates = errors / np.maximum(1, [len(each) for each in said])
        figures += [errors, rates] if errors.min() == 0 else [rates]  # or they may only count the words
    return figures


def tracks_errors(column: Column, figures: Sequence[np.ndarray]) -> bool:
    """A number that follows a count or a rate, or a flag that says whether there is any error."""
    if not figures or has_word(column.name, vocabulary.ATTRIBUTE_WORDS):
        return False
    cells = column.cells[:_COMPARED_ROWS]
    if column.is_flags:
        values = np.array([cell == next(iter(column.counts)) if cell else np.nan for cell in cells], float)
        figures, fewest_values = [figure > 0 for figure in figures], 2
    elif column.is_numeric:
        values, fewest_values = np.array([_number(cell) for cell in cells]), 3
    else:
        return False
    known = np.isfinite(values)
    if known.sum() < 20 or len(set(values[known])) < fewest_values:
        return False
    return any(
        len(set(figure[known])) >= fewest_values
        and abs(np.corrcoef(values[known], figure[known])[0, 1]) >= _TRACKS_ERRORS
        for figure in figures
    )


def _number(cell: str | None) -> float:
    try:
        return float((cell or "").replace(",", "."))
    except ValueError:
        return np.nan
