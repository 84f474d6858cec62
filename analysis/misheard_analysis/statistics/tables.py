"""Between the dbt relations and the arrays that the evidence is weighed on."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation
from threadpoolctl import threadpool_limits

from misheard_analysis.statistics.analysis import Rows, analyse
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Measures, Series

_TYPES = {
    pa.int32(): "series_id baseline_id subgroup_index item_id rank top_utterance_index",
    pa.int64(): """n_utterances n_speakers top_speaker_utterances further_speakers
        n_fixed n_broken n_better n_worse""",
    pa.bool_(): "is_significant is_lead",
    pa.float64(): """metric_value baseline_value effect ci_low ci_high adjusted_low adjusted_high p_adjusted
        error_share baseline_error_share top_utterance_share""",
}
# Hashes of names, so that the order of the rows has no effect. Without a speaker, an utterance stands alone.
_KEYS = """utterance_index,
    if(speaker is null, ~hash(utterance_id), hash(speaker)) as speaker_key,
    cast(hash(utterance_id) >> 32 as uinteger) as utterance_key"""


def evidence_table(
    *,
    series: DuckDBPyRelation,
    scores: DuckDBPyRelation,
    items: DuckDBPyRelation,
    utterance_items: DuckDBPyRelation,
    utterances: DuckDBPyRelation,
    subgroups: DuckDBPyRelation,
    min_count: int,
) -> pa.Table:
    """The rows of `int_statistics`, from the models of these names."""
    padded = _padded_items(subgroups)
    keys = _by_utterance(utterances.select(_KEYS))
    all_series, measures = _read_series(series, scores, len(keys[0]))
    sample = Sample.arrange(_read_items(utterance_items, len(items)), measures, keys[0], keys[1], len(padded))
    del keys, measures
    with threadpool_limits(1, "blas"):  # the products are small, and idle BLAS threads spin on DuckDB's cores
        return as_table(analyse(sample, all_series, padded, min_count))


def as_table(parts: Iterable[Rows]) -> pa.Table:
    parts = list(parts)
    sizes = [len(part["effect"]) for part in parts]
    ends = np.cumsum(sizes).tolist()
    columns = {"role": pa.array([part["role"] for part in parts]).take(np.repeat(range(len(parts)), sizes))}
    for kind, names in _TYPES.items():
        for name in names.split():
            values = np.full(ends[-1], np.nan)
            for part, size, end in zip(parts, sizes, ends, strict=True):
                if name in part:
                    values[end - size : end] = part[name]
            columns[name] = pa.array(values, mask=~np.isfinite(values)).cast(kind)
    return pa.table(columns)


def _read_series(
    series: DuckDBPyRelation, scores: DuckDBPyRelation, n: int
) -> tuple[list[Series], list[np.ndarray]]:
    measures, all_series = Measures(), []
    denominators = {0: measures.position(np.ones(n, np.uint8))}
    for row in series.order("series_id").to_arrow_table().to_pylist():
        own = scores.filter(f"model_id = {row['model_id']} and metric_id = {row['metric_id']}")
        owner = row["denominator_series_id"]
        terms = ["numerator"] if owner in denominators else ["numerator", "denominator"]
        numerator, *denominator = map(measures.position, _by_utterance(own.select("utterance_index", *terms)))
        if denominator:
            denominators[owner] = denominator[0]
        described = {name: row[name] for name in ("series_id", "metric_id", "kind", "better_sign")}
        all_series.append(Series(**described, numerator=numerator, denominator=denominators[owner]))
    return all_series, measures.columns


def _read_items(utterance_items: DuckDBPyRelation, n_items: int) -> list[np.ndarray]:
    kind = "utinyint" if n_items < 2**8 else "usmallint" if n_items < 2**16 else "integer"
    names = [name for name in utterance_items.columns if name != "utterance_index"]
    narrowed = [f"cast({name} as {kind}) as {name}" for name in names]
    return _by_utterance(utterance_items.select(", ".join(["utterance_index", *narrowed])))


def _by_utterance(relation: DuckDBPyRelation) -> list[np.ndarray]:
    """The relation's other columns, in order of `utterance_index`."""
    columns = relation.fetchnumpy()
    indexes = np.asarray(columns.pop("utterance_index"))
    values = [np.asarray(column) for column in columns.values()]
    if (indexes[1:] > indexes[:-1]).all():
        return values
    order = np.empty(len(indexes), np.intp)
    order[indexes] = np.arange(len(indexes))
    return [column.take(order) for column in values]


def _padded_items(subgroups: DuckDBPyRelation) -> np.ndarray:
    table = subgroups.select("subgroup_index", "item_ids").to_arrow_table()
    lengths = pc.list_value_length(table["item_ids"]).to_numpy()
    padded = np.zeros((len(lengths), max(1, lengths.max())), np.int32)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = pc.list_flatten(table["item_ids"]).to_numpy()
    return padded[np.argsort(table["subgroup_index"].to_numpy())]
