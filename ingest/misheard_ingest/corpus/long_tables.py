"""A table with a row for each model and utterance, taken apart."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers.source import Source
from misheard_ingest.study.settings import MAX_MODELS


def by_model(source: Source, column: str) -> dict[str, Source]:
    """Each model's rows, in the order in which the models first appear."""
    names = source.categories(column)
    if names.null_count:
        place = source.place(pc.index(names.is_null(), True).as_py())
        raise InputError(f"{place}: the model in column {column!r} is empty. Fill it in or remove the row.")
    coded = names.combine_chunks().dictionary_encode()
    models = coded.dictionary.to_pylist()
    if len(models) > MAX_MODELS:
        raise InputError(
            f"{source.name}: column {column!r} names {len(models):,} models ({some(models)}), and the limit "
            f"is {MAX_MODELS}. Check that predictions.model is the column of models' names."
        )
    codes = coded.indices.to_numpy()
    order = np.argsort(codes, kind="stable")
    grouped = source.table.take(order)
    ends = np.cumsum(np.bincount(codes))
    return {
        model: _part(source, order[start:end], grouped[start:end])
        for model, start, end in zip(models, [0, *ends[:-1]], ends, strict=True)
    }


def by_utterance(source: Source, id_column: str) -> Source:
    """The first row of each utterance."""
    rows = np.unique(_first_rows(source, id_column))
    return _part(source, rows, source.table.take(rows))


def columns_that_vary(source: Source, id_column: str) -> list[str]:
    """Those that differ between an utterance's rows, and so describe a model's output."""
    table = source.table
    firsts = table.take(_first_rows(source, id_column))
    pairs = zip(table.column_names, table.columns, firsts.columns, strict=True)
    return [name for name, values, first in pairs if not values.equals(first)]


def _first_rows(source: Source, id_column: str) -> np.ndarray:
    ids = source.categories(id_column)
    return np.asarray(pc.index_in(ids, ids).to_numpy())


def _part(source: Source, rows: np.ndarray, table: pa.Table) -> Source:
    return replace(source, table=table, parts=(), locate=lambda row: source.place(int(rows[row])))
