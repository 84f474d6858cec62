"""Each series' sums in each frequent subgroup."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from misheard_analysis.blas import one_blas_thread
from misheard_analysis.statistics.covers import Scores
from misheard_analysis.statistics.reading import Study, padded_items
from misheard_analysis.statistics.series import Measures, Series
from misheard_analysis.statistics.summing.blocks import Blocks
from misheard_analysis.statistics.summing.choice import block_sums

_SUMS = ("n_utterances", "numerator", "denominator", "numerator_square", "product", "denominator_square")
_SUBGROUPS_AT_ONCE = 32_768


def subgroup_sums_table(study: Study, *, subgroups: DuckDBPyRelation) -> pa.Table:
    """The rows of `int_subgroup_sums`, with `subgroups` from the miner."""
    given, scored, measures = study.given, study.scored, Measures()
    positions = [list(map(measures.position, _terms(scored, each))) for each in scored.series]
    # The miner has counted each subgroup, so of terms that are mostly 1 only the few zeros are left to count.
    is_flipped = [*map(_is_mostly_one, measures.columns)]
    others = [each ^ 1 if flip else each for each, flip in zip(measures.columns, is_flipped, strict=True)]
    blocks = Blocks(given.item_columns, given.conditions, others, np.array([0, len(given.speaker_keys)]))
    mined = padded_items(subgroups)
    sums = np.empty((len(others), len(mined)))
    with one_blas_thread():
        for indexes, by_block in block_sums(blocks, mined, _SUBGROUPS_AT_ONCE):
            sums[:, indexes] = by_block[:, 0]
    [sizes] = subgroups.order("subgroup_index").select("n_utterances").to_arrow_table().columns
    sums[is_flipped] = sizes.to_numpy() - sums[is_flipped]
    indexes = np.arange(len(mined), dtype=np.int32)
    return pa.concat_tables(
        pa.table(
            {"series_id": np.full(len(mined), each.series_id, np.int32), "subgroup_index": indexes}
            | {name: sums[position] for name, position in zip(_SUMS, own, strict=True)}
        )
        for each, own in zip(scored.series, positions, strict=True)
    )


def _is_mostly_one(column: np.ndarray) -> bool:
    return bool(column.dtype.kind == "u" and column.max() == 1 and 2 * np.count_nonzero(column) > len(column))


def _terms(scored: Scores, series: Series) -> Iterator[np.ndarray]:
    """In the order of `_SUMS`. The products are for Welch's t."""
    top, bottom = scored.measures[series.numerator], scored.measures[series.denominator]
    yield from (scored.shared(series).view(np.uint8), top, bottom)
    for left, right in ((top, top), (top, bottom), (bottom, bottom)):
        kind = np.result_type(left, right)
        yield np.multiply(left, right, dtype=f"u{2 * kind.itemsize}" if kind.kind == "u" else kind)
