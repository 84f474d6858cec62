"""The Arrow UDFs. A row is a whole job, as lists: a level of the search, or a lattice and its values."""

from collections.abc import Callable, Iterator

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import PythonUDFType

from misheard_analysis.mining.counting import Index, candidate_sizes, item_index
from misheard_analysis.mining.search_size import estimated_subgroups
from misheard_analysis.shapley import values as shapley


def register(connection: duckdb.DuckDBPyConnection) -> None:
    def add(name: str, function: Callable[..., pa.Array], parameters: list[str], result: str) -> None:
        types = map(duckdb.sqltype, parameters)
        connection.create_function(name, function, [*types], duckdb.sqltype(result), type=PythonUDFType.ARROW)

    indexes, values = "integer[]", "double[]"
    add("local_shapley", _local, [indexes] * 3 + [values], values)
    add("global_shapley", _global, [indexes] * 5 + [values], "struct(item_id integer, shapley double)[]")
    add("estimated_subgroups", _estimate, ["integer[][]", "double", "integer"], "double")
    index = "struct(bits blob[], starts bigint[], weights bigint[], shape bigint[], slots bigint[])"
    add("item_index", _index, ["bigint[][]", indexes, "integer"], index)
    add("candidate_sizes", _sizes, [index, "integer[][]", indexes, indexes, indexes], "uinteger[]")


def _index(keys: pa.Array, item_counts: pa.Array, widths: pa.Array) -> pa.Array:
    found = map(item_index, map(_matrix, keys), item_counts.to_pylist(), widths.to_pylist(), strict=True)
    rows = [(_as_blobs(bits), *map(pa.array, others)) for bits, *others in found]
    return pa.StructArray.from_arrays(
        [_as_lists([*field]) for field in zip(*rows, strict=True)], Index._fields
    )


def _as_blobs(bits: np.ndarray) -> pa.Array:
    offsets = np.arange(len(bits) + 1) * bits[0].nbytes
    return pa.Array.from_buffers(pa.large_binary(), len(bits), [None, *map(pa.py_buffer, (offsets, bits))])


def _sizes(
    stores: pa.Array, levels: pa.Array, indexes: pa.Array, parents: pa.Array, added: pa.Array
) -> pa.Array:
    sizes = []
    for stored, level, *lists in zip(stores, levels, indexes, parents, added, strict=True):
        blobs, *others = (field.values for field in stored.values())
        bits = np.array([np.frombuffer(blob.as_buffer(), np.uint64) for blob in blobs])
        index = Index(bits, *(each.to_numpy() for each in others))
        sizes.append(candidate_sizes(index, _matrix(level), *(each.values.to_numpy() for each in lists)))
    return _as_lists([*map(pa.array, sizes)])


def _matrix(rows: pa.ListScalar) -> np.ndarray:
    return np.asarray(rows.values.flatten().to_numpy()).reshape(len(rows), -1)


def _estimate(samples: pa.Array, min_counts: pa.Array, max_lengths: pa.Array) -> pa.Array:
    tables = map(_matrix, samples)
    return pa.array(
        map(estimated_subgroups, tables, min_counts.to_pylist(), max_lengths.to_pylist(), strict=True)
    )


def _local(subgroups: pa.Array, parents: pa.Array, indexes: pa.Array, values: pa.Array) -> pa.Array:
    games = _games(subgroups, parents, indexes, values)
    return _as_lists([_nullable(shapley.local_shapley(*game)) for game in games])


def _global(
    subgroups: pa.Array,
    parents: pa.Array,
    items: pa.Array,
    attributes: pa.Array,
    indexes: pa.Array,
    values: pa.Array,
) -> pa.Array:
    results = (
        shapley.global_shapley(*game)
        for game in _games(subgroups, parents, items, attributes, indexes, values)
    )
    return _as_lists(
        [
            pa.StructArray.from_arrays([ids, _nullable(totals)], ["item_id", "shapley"])
            for ids, totals in results
        ]
    )


def _games(*columns: pa.Array) -> Iterator[tuple[np.ndarray, ...]]:
    """Each row's lists. The last two, subgroup indexes and their values, become one array by index."""
    for row in zip(*columns, strict=True):
        *lattice, indexes, values = (cell.values.to_numpy(zero_copy_only=False) for cell in row)
        by_index = np.empty(len(values))
        by_index[indexes] = values
        yield *lattice, by_index


def _nullable(values: np.ndarray) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))


def _as_lists(rows: list[pa.Array]) -> pa.Array:
    offsets = np.cumsum([0, *map(len, rows)])
    return pa.LargeListArray.from_arrays(offsets, pa.concat_arrays(rows))
