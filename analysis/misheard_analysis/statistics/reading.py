"""From the dbt relations to the arrays that the statistics are worked out on."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from dbt_common.invocation import get_invocation_id
from duckdb import DuckDBPyRelation

from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.covers import Scores
from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.sample import Utterances
from misheard_analysis.statistics.series import Measures, Series, compact

_Row = dict[str, Any]
_TERMS_AT_ONCE = 4_000_000
# Hashes of names, so that the order of the rows has no effect. What has no name stands alone.
_KEY = "if({0} is null, ~hash(utterance_id), hash({0}))"
_UNITS = {
    "recording": "recording",
    "prompt": "coalesce(prompt, nullif(coalesce(normalized_reference, reference), ''))",
}


class Study(NamedTuple):
    given: Utterances
    scored: Scores
    numerics: list[Numeric]


_reading, _by_invocation = Lock(), dict[str, Study]()


def shared_study(**relations: DuckDBPyRelation) -> Study:
    """As `read_study`, but the models of one dbt command read it once. They must not change its arrays."""
    with _reading:
        if (invocation := get_invocation_id()) not in _by_invocation:
            _by_invocation.clear()
            _by_invocation[invocation] = read_study(**relations)
        return _by_invocation[invocation]


def read_study(
    *,
    series: DuckDBPyRelation,
    scores: DuckDBPyRelation,
    items: DuckDBPyRelation,
    utterance_items: DuckDBPyRelation,
    utterance_attributes: DuckDBPyRelation,
    utterances: DuckDBPyRelation,
) -> Study:
    """From the models of these names."""
    speaker_keys, utterance_keys, unit_keys = _read_keys(utterances)
    scored = _read_series(series, scores, len(speaker_keys))
    columns, conditions, numerics = _read_attributes(items, utterance_items, utterance_attributes)
    given = Utterances(columns, conditions, scored.measures, speaker_keys, utterance_keys, unit_keys)
    return Study(given, scored, numerics)


def _read_keys(utterances: DuckDBPyRelation) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    [counts] = utterances.aggregate(", ".join(f"count({unit})" for unit in _UNITS.values())).fetchall()
    units = [name for name, count in zip(_UNITS, counts, strict=True) if count]
    keys = [_KEY.format("speaker"), "cast(hash(utterance_id) >> 32 as uinteger)"]
    keys += [_KEY.format(_UNITS[name]) for name in units]
    speaker_keys, utterance_keys, *unit_keys = _by_utterance(
        utterances.select(", ".join(["utterance_index", *keys]))
    )
    return speaker_keys, utterance_keys, dict(zip(units, unit_keys, strict=True))


def _read_items(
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
    columns, conditions = _read_items(items, utterance_items)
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


def _read_series(series: DuckDBPyRelation, scores: DuckDBPyRelation, n: int) -> Scores:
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
