"""Between the dbt relations and the regression's arrays."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from misheard_analysis.blas import one_blas_thread
from misheard_analysis.statistics.reading import Study
from misheard_analysis.statistics.regression.estimates import Doubt, ItemEstimates, Regression
from misheard_analysis.statistics.sample import Sample

_FIGURES = ("adjusted_divergence", "ci_low", "ci_high", "shrunk_value")
_SCHEMA = pa.schema(
    [
        *((name, pa.int32()) for name in ("series_id", "item_id", "closest_attribute_id")),
        *((name, pa.float64()) for name in _FIGURES),
        ("doubt", pa.string()),
    ]
)
_DOUBTS = pa.array([doubt.name.lower() if doubt else None for doubt in Doubt])


def regression_table(study: Study, *, items: DuckDBPyRelation) -> pa.Table:
    """The rows of `int_regression`, with `items` from `int_items`."""
    of_items = items.select("item_id, attribute_id").order("attribute_id, item_id").fetchnumpy()
    item_ids, attribute_ids = np.asarray(of_items["item_id"]), np.unique(np.asarray(of_items["attribute_id"]))
    if not len(item_ids):
        return _SCHEMA.empty_table()
    given, scored, numerics = study
    with one_blas_thread():
        estimates = Regression(Sample.arrange(given, 1), numerics).estimates(scored.series)
        parts = [_as_table(each.series_id, item_ids, attribute_ids, found) for each, found in estimates]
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
