"""Between the dbt relations and the arrays that the statistics are worked out on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation

from misheard_analysis.blas import one_blas_thread
from misheard_analysis.statistics.analysis import Rows, analyse, every_contrast
from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.covers import Scores, analyse_by_cover, worth_asking
from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.sample import Sample, Utterances
from misheard_analysis.statistics.search import Search
from misheard_analysis.statistics.series import Measures, Series, compact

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
_Row = dict[str, Any]
_TERMS_AT_ONCE = 4_000_000
# Hashes of names, so that the order of the rows has no effect. What has no name stands alone.
_KEY = "if({0} is null, ~hash(utterance_id), hash({0}))"
_UNITS = {
    "recording": "recording",
    "prompt": "coalesce(prompt, nullif(coalesce(normalized_reference, reference), ''))",
}


def statistics_table(
    *,
    series: DuckDBPyRelation,
    scores: DuckDBPyRelation,
    items: DuckDBPyRelation,
    utterance_items: DuckDBPyRelation,
    utterance_attributes: DuckDBPyRelation,
    utterances: DuckDBPyRelation,
    subgroups: DuckDBPyRelation,
    watched: DuckDBPyRelation,
    min_count: int,
) -> pa.Table:
    """The rows of `int_statistics`, from the models of these names."""
    mined = padded_items(subgroups)
    given, scored, numerics = read_study(
        series, scores, items, utterance_items, utterance_attributes, utterances
    )
    members = read_watched(watched, len(given.speaker_keys))
    asked = worth_asking(scored, every_contrast(scored.series))
    with one_blas_thread():
        if scored.covers:
            return as_table(analyse_by_cover(given, scored, asked, mined, numerics, min_count, members))
        sample = Sample.arrange(given, scored.search_size(len(mined)))
        del given, scored
        return as_table(analyse(Search(sample, mined, numerics, min_count), asked, members))


def read_study(
    series: DuckDBPyRelation,
    scores: DuckDBPyRelation,
    items: DuckDBPyRelation,
    utterance_items: DuckDBPyRelation,
    utterance_attributes: DuckDBPyRelation,
    utterances: DuckDBPyRelation,
) -> tuple[Utterances, Scores, list[Numeric]]:
    speaker_keys, utterance_keys, unit_keys = _read_keys(utterances)
    scored = read_series(series, scores, len(speaker_keys))
    columns, conditions, numerics = _read_attributes(items, utterance_items, utterance_attributes)
    given = Utterances(columns, conditions, scored.measures, speaker_keys, utterance_keys, unit_keys)
    return given, scored, numerics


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


def _read_keys(utterances: DuckDBPyRelation) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    [counts] = utterances.aggregate(", ".join(f"count({unit})" for unit in _UNITS.values())).fetchall()
    units = [name for name, count in zip(_UNITS, counts, strict=True) if count]
    keys = [_KEY.format("speaker"), "cast(hash(utterance_id) >> 32 as uinteger)"]
    keys += [_KEY.format(_UNITS[name]) for name in units]
    speaker_keys, utterance_keys, *unit_keys = _by_utterance(
        utterances.select(", ".join(["utterance_index", *keys]))
    )
    return speaker_keys, utterance_keys, dict(zip(units, unit_keys, strict=True))


def read_items(
    items: DuckDBPyRelation, utterance_items: DuckDBPyRelation
) -> tuple[list[np.ndarray], Conditions]:
    """A column of item ids for each attribute, and which column each item is in."""
    of_items = items.order("item_id").select("attribute_id").fetchnumpy()["attribute_id"]
    attribute_ids, column_of_item = np.unique(np.asarray(of_items), return_inverse=True)
    kind = "utinyint" if len(of_items) < 2**8 else "usmallint" if len(of_items) < 2**16 else "integer"
    narrowed = [f"cast(item_{number} as {kind})" for number in attribute_ids]
    columns = _by_utterance(utterance_items.select(", ".join(["utterance_index", *narrowed])))
    absences = [item_id for (item_id,) in items.filter("is_absence").select("item_id").fetchall()]
    return columns, Conditions(column_of_item.tolist(), absences)


def _read_attributes(
    items: DuckDBPyRelation, utterance_items: DuckDBPyRelation, utterance_attributes: DuckDBPyRelation
) -> tuple[list[np.ndarray], Conditions, list[Numeric]]:
    columns, conditions = read_items(items, utterance_items)
    bins = items.filter("upper_edge is not null").aggregate(
        "attribute_id, list(item_id order by upper_edge), list(upper_edge order by upper_edge)"
    )
    numerics = []
    for attribute_id, item_ids, edges in sorted(bins.fetchall()):
        ranges = dict(zip(item_ids, pairwise([-np.inf, *edges[:-1], np.inf]), strict=True))
        numerics.append(Numeric(attribute_id, len(columns), conditions[item_ids[0]].column, ranges))
        [values] = _by_utterance(
            utterance_attributes.select(f"utterance_index, coalesce(attribute_{attribute_id}, 'nan')")
        )
        columns.append(compact(values))
    return columns, conditions, numerics


def read_watched(watched: DuckDBPyRelation, n: int) -> dict[int, np.ndarray]:
    table = watched.select("watch_id", "utterance_indexes").order("watch_id").to_arrow_table()
    masks = {watch_id: np.zeros(n, bool) for watch_id in table[0].to_pylist()}
    for mask, indexes in zip(masks.values(), table[1], strict=True):
        mask[indexes.values.to_numpy()] = True
    return masks


def read_series(series: DuckDBPyRelation, scores: DuckDBPyRelation, n: int) -> Scores:
    measures, all_series, covers = Measures(), [], {}
    releases: dict[int, dict[int, Series]] = defaultdict(dict)
    denominators = {0: measures.position(np.ones(n, np.uint8))}
    rows = series.order("series_id").to_arrow_table().to_pylist()
    for row, terms in zip(rows, _terms(rows, scores, n), strict=True):
        owner, numerator = row["denominator_series_id"], measures.position(terms["numerator"])
        if owner not in denominators:
            denominators[owner] = measures.position(terms["denominator"])
        described = {name: row[name] for name in ("series_id", "metric_id", "kind", "better_sign")}
        all_series.append(Series(**described, numerator=numerator, denominator=denominators[owner]))
        if row.get("cover_series_id"):
            covers[all_series[-1]] = terms["covers"]
        if place := row.get("release_order"):
            releases[row["metric_id"]][place] = all_series[-1]
    in_order = [[by_place[place] for place in sorted(by_place)] for by_place in releases.values()]
    return Scores(all_series, measures.columns, covers, in_order)


def _terms(series: list[_Row], scores: DuckDBPyRelation, n: int) -> Iterator[dict[str, np.ndarray]]:
    """Each series' columns. A query takes long to plan, so it reads several models, end to end."""
    step = max(1, _TERMS_AT_ONCE // n)
    for (metric_id, _), run in groupby(series, lambda row: (row["metric_id"], (row["model_id"] - 1) // step)):
        rows = list(run)
        first, last = rows[0]["model_id"], rows[-1]["model_id"]
        kind = "utinyint" if all(row.get("is_binary") for row in rows) else "double"
        terms = {"numerator": f"cast(numerator as {kind})"}
        if any(row["denominator_series_id"] == row["series_id"] for row in rows):
            terms["denominator"] = f"cast(denominator as {kind})"
        if any(row.get("cover_series_id") for row in rows):
            terms["covers"] = "true"
        own = scores.filter(f"metric_id = {metric_id} and model_id between {first} and {last}")
        index = f"utterance_index + (model_id - {first}) * {n} as utterance_index"
        columns = _by_utterance(own.select(", ".join([index, *terms.values()])), (last - first + 1) * n)
        for start in ((row["model_id"] - first) * n for row in rows):
            yield {name: column[start : start + n] for name, column in zip(terms, columns, strict=True)}


def _by_utterance(relation: DuckDBPyRelation, n: int = 0) -> list[np.ndarray]:
    """The relation's other columns, in order of `utterance_index`. Any of `n` without a row has 0."""
    indexes, *values = (column.to_numpy() for column in relation.to_arrow_table().columns)
    if len(indexes) >= n and (indexes[1:] > indexes[:-1]).all():
        return values
    ordered = [np.zeros(max(n, len(indexes)), column.dtype) for column in values]
    indexes = indexes.astype(np.intp)  # or NumPy would, for each column
    for target, column in zip(ordered, values, strict=True):
        target[indexes] = column
    return ordered


def padded_items(subgroups: DuckDBPyRelation) -> np.ndarray:
    table = subgroups.select("subgroup_index", "item_ids").to_arrow_table()
    lengths = pc.list_value_length(table["item_ids"]).to_numpy()
    padded = np.zeros((len(lengths), max(1, lengths.max())), np.int32)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = pc.list_flatten(table["item_ids"]).to_numpy()
    return np.asarray(padded[np.argsort(table["subgroup_index"].to_numpy())])
