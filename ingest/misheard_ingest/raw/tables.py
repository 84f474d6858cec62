"""Creates and fills the `raw` schema."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

_ROW_GROUP = 122_880  # DuckDB's


class RawTables:
    """Values reach DuckDB as Arrow data, so that no user's text is ever part of a statement."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        connection.execute(_script("schema.sql"))

    def add_rows(self, table: str, rows: Sequence[Mapping[str, Any]], numbered_as: str | None = None) -> None:
        if numbered_as:
            rows = [{numbered_as: number, **row} for number, row in enumerate(rows, 1)]
        if rows:
            self.add_table(table, pa.Table.from_pylist(list(rows)))

    def add_table(self, table: str, data: pa.Table) -> None:
        self._run(f"insert into raw.{table} by name from incoming", data)

    def set_table(self, table: str, parts: Sequence[pa.Table]) -> None:
        """All of a table's rows at once. A column that none of them fills is not stored.

        DuckDB takes about as long to write a null as a value, and most studies fill few of the columns.
        """
        if not parts:
            return
        data = pa.concat_tables(parts, promote_options="permissive")
        filled = [name for name in data.column_names if data[name].null_count < len(data)]
        declared = self._connection.table(f"raw.{table}")
        columns = [
            f"{name} {kind}" if name in filled else f"{name} {kind} generated always as (null)"
            for name, kind in zip(declared.columns, declared.types, strict=True)
        ]
        self._connection.execute(f"create or replace table raw.{table} ({', '.join(columns)})")
        self.add_table(table, data.select(filled))

    def add_attribute_values(self, columns: Sequence[pa.ChunkedArray], n_utterances: int) -> None:
        named = {f"attribute_{number}": values for number, values in enumerate(columns, 1)}
        table = pa.table({"utterance_index": np.arange(n_utterances, dtype=np.int32), **named})
        self._run("create table raw.utterance_attributes as from incoming", table)

    def remove_outputs(self, model_id: int, rows: np.ndarray) -> None:
        """Whatever any table holds of a model's output for the utterances of this mask."""
        for table, columns in re.findall(r"create table raw\.(\w+) \(([^;]*)", _script("schema.sql")):
            if "model_id" in columns and "utterance_index" in columns:
                self._run(
                    f"delete from raw.{table} where model_id = {model_id} "
                    "and utterance_index in (from incoming)",
                    pa.table({"utterance_index": np.flatnonzero(rows)}),
                )

    def _run(self, statement: str, data: pa.Table) -> None:
        # DuckDB gives each batch to a thread, but leaves those that fill no row group to one, at the end.
        groups = (data.slice(start, _ROW_GROUP) for start in range(0, len(data), _ROW_GROUP))
        batches = (batch for group in groups for batch in group.combine_chunks().to_batches())
        self._connection.register("incoming", pa.RecordBatchReader.from_batches(data.schema, batches))
        self._connection.execute(statement)
        self._connection.unregister("incoming")


def per_utterance(columns: Mapping[str, pa.ChunkedArray], **ids: int) -> pa.Table:
    """Rows from columns that hold a value for each utterance in turn, and ids that are the same for all."""
    n = len(next(iter(columns.values())))
    constants = {name: np.full(n, value, np.min_scalar_type(value)) for name, value in ids.items()}
    return pa.table({"utterance_index": np.arange(n, dtype=np.int32), **constants, **columns})


def create_estimator_tables(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(_script("estimator_schema.sql"))


def raw_table_names() -> set[str]:
    return {"utterance_attributes", *re.findall(r"create table raw\.(\w+)", _script("schema.sql"))}


def _script(name: str) -> str:
    return files("misheard_ingest.raw").joinpath(name).read_text(encoding="utf-8")
