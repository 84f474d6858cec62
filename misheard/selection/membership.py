"""Which rows of a pool are in a weak group, and which belong to the test set's speakers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard.queries.marts import Row
from misheard_ingest.corpus.pool import Pool
from misheard_ingest.corpus.spellings import without_case_or_spacing

_NUMBER = r"^([+-]?)0*(\d+)(\.0*)?$"


def meets(pool: Pool, condition: Row) -> np.ndarray | None:
    """None where the pool lacks the attribute."""
    attribute, category = condition["attribute"], condition["category"]
    if category is None:
        if (numbers := pool.numbers(attribute)) is None:
            return None
        values = numbers.cast(pa.float64()).to_numpy()
        return np.asarray((values > condition["above"]) & (values <= condition["at_most"]))
    if (categories := pool.categories(attribute)) is None:
        return None
    return (
        np.asarray(categories.is_null().to_numpy())
        if category == "(missing)"
        else among(categories, [category])
    )


def summed_gaps(pool: Pool, gaps: dict[str, dict[str, float]]) -> np.ndarray:
    """For each row, over those of these attributes that are columns of the pool."""
    total = np.zeros(len(pool.source.table))
    for attribute, by_value in gaps.items():
        if pool.source.find(attribute):
            total += np.array([*by_value.values(), 0])[
                _places(pool.source.categories(attribute), list(by_value))
            ]
    return total


def among(values: pa.ChunkedArray, known: list[str]) -> np.ndarray:
    return _places(values, known) >= 0


def _places(values: pa.ChunkedArray, known: list[str]) -> np.ndarray:
    """Each value's place in `known`, or -1. In any case or spacing, and with 7, 007 and 7.0 as one."""

    def plain(texts: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(without_case_or_spacing(texts.cast(pa.string())), _NUMBER, r"\1\2")

    distinct = pc.unique(values).drop_null()
    places = pc.index_in(plain(distinct), plain(pa.array(known, pa.string())))
    return np.asarray(places.take(pc.index_in(values, distinct)).fill_null(-1).to_numpy())
