"""Between the dbt relations and the regression's arrays."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from misheard_analysis.blas import one_blas_thread
from misheard_analysis.statistics.regression.estimates import Doubt, ItemEstimates, Regression
from misheard_analysis.statistics.regression.inputs import Attribute, Outcome
from misheard_analysis.statistics.series import SHARES_OF_FAILURES

_FIGURES = ("adjusted_divergence", "ci_low", "ci_high", "shrunk_value")
_SCHEMA = pa.schema(
    [
        *((name, pa.int32()) for name in ("series_id", "item_id", "closest_attribute_id")),
        *((name, pa.float64()) for name in _FIGURES),
        ("doubt", pa.string()),
    ]
)
_DOUBTS = pa.array([doubt.name.lower() if doubt else None for doubt in Doubt])
# Hashes of names, so that the order of the rows has no effect. Without a speaker, an utterance stands alone.
_SPEAKER = "if(speaker is null, ~hash(utterance_id), hash(speaker))"
_RECORDING = f"if(recording is null, ~{_SPEAKER}, hash(recording))"


def regression_table(
    *,
    series: DuckDBPyRelation,
    scores: DuckDBPyRelation,
    items: DuckDBPyRelation,
    utterance_items: DuckDBPyRelation,
    utterance_attributes: DuckDBPyRelation,
    utterances: DuckDBPyRelation,
) -> pa.Table:
    """The rows of `int_regression`, from the models of these names."""
    profile = "attribute_id, min(item_id), count(*), count(upper_edge) > 0"
    profiles = items.aggregate(profile, "attribute_id").order("attribute_id").fetchall()
    if not profiles:
        return _SCHEMA.empty_table()
    attribute_ids = np.array([attribute_id for attribute_id, *_ in profiles])
    item_ids = np.concatenate([first + np.arange(n_items) for _, first, n_items, _ in profiles])
    (n_utterances, n_recorded), *_ = utterances.aggregate("count(*), count(recording)").fetchall()
    reader = _Reader(n_utterances)
    regression = Regression(
        reader.attributes(profiles, utterance_items, utterance_attributes),
        *reader.columns(utterances, [_SPEAKER, _RECORDING] if n_recorded else [_SPEAKER]),
    )
    parts = []
    by_denominators = series.order("denominator_series_id, series_id").to_arrow_table().to_pylist()
    with one_blas_thread():
        for _, sharing in groupby(by_denominators, itemgetter("denominator_series_id")):
            rows = list(sharing)
            denominators = reader.terms(scores, rows[0], "denominator")
            found = regression.estimates(denominators, reader.outcomes(scores, rows))
            for row, estimates in zip(rows, found, strict=True):
                parts.append(_as_table(row["series_id"], item_ids, attribute_ids, estimates))
    return pa.concat_tables([_SCHEMA.empty_table(), *parts])


def _as_table(
    series_id: int, item_ids: np.ndarray, attribute_ids: np.ndarray, found: ItemEstimates
) -> pa.Table:
    columns = {
        "series_id": np.full(len(item_ids), series_id),
        "item_id": item_ids,
        "closest_attribute_id": attribute_ids[found.closest_attribute],
        **{name: pa.array(getattr(found, name), from_pandas=True) for name in _FIGURES},
        "doubt": _DOUBTS.take(found.doubt),
    }
    return pa.table(columns, _SCHEMA)


class _Reader:
    """Gives columns in the order of `utterance_index`."""

    def __init__(self, n_utterances: int) -> None:
        self._indexes = np.arange(n_utterances, dtype=np.int32)

    def attributes(
        self, profiles: list[tuple[Any, ...]], utterance_items: DuckDBPyRelation, values: DuckDBPyRelation
    ) -> list[Attribute]:
        codes = [
            f"cast(item_{attribute_id} - {first} as {'utinyint' if n_items <= 2**8 else 'integer'})"
            for attribute_id, first, n_items, _ in profiles
        ]
        numeric = [attribute_id for attribute_id, *_, is_numeric in profiles if is_numeric]
        # Single precision is enough to slice a bin by.
        numbers = [
            f"coalesce(try_cast(attribute_{attribute_id} as float), 'nan')" for attribute_id in numeric
        ]
        measures = dict(zip(numeric, self.columns(values, numbers) if numeric else [], strict=True))
        columns = zip(profiles, self.columns(utterance_items, codes), strict=True)
        return [Attribute(items, measures.get(attribute_id)) for (attribute_id, *_), items in columns]

    def outcomes(self, scores: DuckDBPyRelation, series: list[dict[str, Any]]) -> Iterator[Outcome]:
        for row in series:
            numerators = self.terms(scores, row, "numerator")
            if row["kind"] == "mean":
                yield Outcome(numerators, (-np.inf, np.inf), counts_errors=False)
            else:
                is_share = row["higher_is_better"] or row["kind"] in SHARES_OF_FAILURES
                yield Outcome(numerators, (0, 1 if is_share else np.inf), row["kind"] != "estimated_wer")

    def terms(self, scores: DuckDBPyRelation, series: dict[str, Any], name: str) -> np.ndarray:
        own = scores.filter(f"model_id = {series['model_id']} and metric_id = {series['metric_id']}")
        return self.columns(own, [name])[0]

    def columns(self, relation: DuckDBPyRelation, expressions: list[str]) -> list[np.ndarray]:
        named = [f"{expression} as column_{position}" for position, expression in enumerate(expressions)]
        indexes, *columns = map(
            np.asarray, relation.select(", ".join(["utterance_index", *named])).fetchnumpy().values()
        )
        if np.array_equal(indexes, self._indexes):
            return columns
        ordered = [np.zeros(len(self._indexes), column.dtype) for column in columns]
        for target, column in zip(ordered, columns, strict=True):
            target[indexes] = column
        return ordered
