"""From a study's arrays to the table of its statistics."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from misheard_analysis.blas import one_blas_thread
from misheard_analysis.statistics.analysis import Rows, analyse, every_contrast
from misheard_analysis.statistics.covers import analyse_by_cover, worth_asking
from misheard_analysis.statistics.reading import Study, padded_items, read_watched
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.search import Search

_NUMBERS = {
    pa.int32(): """series_id baseline_id subgroup_index item_id watch_id top_utterance_index n_units
        n_models n_models_affected""",
    pa.int64(): """n_utterances n_speakers top_speaker_utterances further_speakers
        n_fixed n_broken n_better n_worse""",
    pa.bool_(): "is_significant is_lead",
    pa.float64(): """metric_value baseline_value effect potential ci_low ci_high p_adjusted
        safe_low safe_high sure_low sure_high likely_low likely_high
        error_share baseline_error_share top_utterance_share top_unit_share""",
}
_EDGE = pa.struct({"attribute_id": pa.int32(), "operator": pa.string(), "edge": pa.float64()})
_OBJECTS = {
    "unit": pa.string(),
    "edges": pa.list_(_EDGE),
    **dict.fromkeys(("item_ids", "covered_item_ids", "top_unit_utterances"), pa.list_(pa.int32())),
}


def statistics_table(
    study: Study, *, subgroups: DuckDBPyRelation, watched: DuckDBPyRelation, min_count: int
) -> pa.Table:
    """The rows of `int_statistics`, from the models of these names."""
    given, scored, numerics = study
    mined, members = padded_items(subgroups), read_watched(watched, len(given.speaker_keys))
    asked = worth_asking(scored, every_contrast(scored.series))
    with one_blas_thread():
        if scored.covers:
            return as_table(analyse_by_cover(given, scored, asked, mined, numerics, min_count, members))
        sample = Sample.arrange(given, scored.search_size(len(mined)))
        return as_table(analyse(Search(sample, mined, numerics, min_count), asked, members))


def as_table(parts: Iterable[Rows]) -> pa.Table:
    parts = list(parts)
    sizes = [len(part["effect"]) for part in parts]
    spans = [slice(*ends) for ends in pairwise([0, *np.cumsum(sizes).tolist()])]
    columns = {"role": pa.array([part["role"] for part in parts]).take(np.repeat(range(len(parts)), sizes))}

    def filled(name: str, values: Any) -> Any:
        for part, span in zip(parts, spans, strict=True):
            if name in part:
                values[span] = part[name]
        return values

    for kind, names in _NUMBERS.items():
        for name in names.split():
            values = filled(name, np.full(sum(sizes), np.nan))
            columns[name] = pa.array(values, mask=~np.isfinite(values)).cast(kind)
    return pa.table(
        columns | {name: pa.array(filled(name, [None] * sum(sizes)), kind) for name, kind in _OBJECTS.items()}
    )
