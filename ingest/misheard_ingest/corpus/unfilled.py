"""Cells that were never filled in, though they look like an empty transcript or like a word."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.joins import Joined
from misheard_ingest.gaps import GAPS

_STAND_INS = (*GAPS, "??", "???", "todo", "tbd", "untranscribed", "not transcribed")
_LONGEST_STAND_IN = 20
# More than a model that ran leaves empty.
_MANY_ROWS, _MANY_SHARE = 20, 0.25


def unanswered(
    file: Joined, column: str, truth: pa.ChunkedArray, *, is_shared: bool, is_label: bool = False
) -> np.ndarray:
    """Where a model may not have been run. Its own text file would lack the row, so a blank there is output.

    A file that `is_shared` with the test set has no way but a blank to say so.
    """
    is_due = truth.is_valid().to_numpy() & file.has_record([column])
    cells = file.aligned(file.source.column(column))
    is_empty = cells.is_null(nan_is_null=True).to_numpy() & (is_shared or file.source.has_true_nulls)
    if file.lists(column) is None:
        texts = file.aligned(file.source.text(column))
        is_empty |= texts.is_null().to_numpy() & is_shared
        is_empty |= _stand_ins(texts, [] if is_label else [truth])  # `unknown` may be a class
    n, n_due = int((is_empty & is_due).sum()), int(is_due.sum())
    return np.asarray(is_empty & is_due & (_MANY_ROWS <= n < n_due and n > _MANY_SHARE * n_due))


def without_stand_ins(references: pa.ChunkedArray, hypotheses: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """`N/A` or `TODO` is a blank reference."""
    is_stand_in = _stand_ins(references, hypotheses)
    return pc.if_else(is_stand_in, None, references) if is_stand_in.any() else references


def _stand_ins(texts: pa.ChunkedArray, counterparts: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """Someone may really say `none`. The other side then says much the same each time."""
    found = np.zeros(len(texts), bool)
    is_short = pc.less_equal(pc.binary_length(texts), _LONGEST_STAND_IN)
    spellings = pc.unique(texts.filter(is_short))
    bare, listed = pc.utf8_lower(pc.utf8_trim_whitespace(spellings)), pa.array(_STAND_INS)
    is_listed = pc.or_(pc.is_in(bare, listed), pc.is_in(pc.utf8_trim(bare, "[]()<>"), listed))
    for spelling in spellings.filter(is_listed) if counterparts else []:
        rows = pc.equal(texts, spelling).fill_null(False).to_numpy()
        if all(_vary(other.filter(rows).drop_null()) for other in counterparts):
            found |= rows
    return found


def _vary(texts: pa.ChunkedArray) -> bool:
    """Whether none of them makes up half, and most are more than a word."""
    if len(texts) < 3:
        return False
    commonest = pc.max(pc.value_counts(texts).field("counts")).as_py()
    n_phrases = pc.sum(pc.match_substring_regex(texts, r"\S\s+\S|[^\x00-\x7f]{4}")).as_py()
    return bool(2 * commonest < len(texts) < 2 * n_phrases)
