"""Creates and fills the `raw` schema."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa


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

    def add_per_utterance(self, table: str, columns: Mapping[str, pa.ChunkedArray], **ids: int) -> None:
        """Columns that hold a value for each utterance in turn, with ids that are the same for all."""
        constants = "".join(f", {value} as {name}" for name, value in ids.items())
        self._run(f"insert into raw.{table} by name select *{constants} from incoming", _indexed(columns))

    def add_attribute_values(self, columns: Sequence[pa.ChunkedArray], n_utterances: int) -> None:
        named = {f"attribute_{number}": values for number, values in enumerate(columns, 1)}
        table = _indexed(named, n_utterances).combine_chunks()  # cheap for codes, and gives whole batches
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
        # DuckDB gives each batch to a thread, and writes batches of a row group's size the fastest.
        batches = data.to_reader(max_chunksize=122_880)
        self._connection.register("incoming", batches)
        self._connection.execute(statement)
        self._connection.unregister("incoming")


def create_estimator_tables(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(_script("estimator_schema.sql"))


def raw_table_names() -> set[str]:
    return {"utterance_attributes", *re.findall(r"create table raw\.(\w+)", _script("schema.sql"))}


def _script(name: str) -> str:
    return files("misheard_ingest.raw").joinpath(name).read_text(encoding="utf-8")


def _indexed(columns: Mapping[str, pa.ChunkedArray], n: int | None = None) -> pa.Table:
    n = len(next(iter(columns.values()))) if n is None else n
    return pa.table({"utterance_index": np.arange(n, dtype="int32"), **columns})
