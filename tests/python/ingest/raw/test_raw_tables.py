import duckdb
import pyarrow as pa
import pytest

from misheard_ingest.raw.tables import RawTables, per_utterance


@pytest.mark.parametrize("n", [1, 130_000])
def test_a_table_set_at_once_reads_as_one_inserted_in_parts(n):
    """The models fill different columns, in different types, and none fills `confidence`."""
    labels = pa.chunked_array([[["a"]] * n], pa.list_(pa.large_string()))
    parts = [
        per_utterance({"is_correct": pa.chunked_array([[True] * n])}, model_id=1),
        per_utterance({"predicted_labels": labels, "confidence": pa.nulls(n, pa.float64())}, model_id=2),
        per_utterance({"predicted_labels": labels.cast(pa.list_(pa.string()))}, model_id=300),
    ]
    at_once, in_parts = duckdb.connect(), duckdb.connect()
    RawTables(at_once).set_table("predictions", parts)
    RawTables(in_parts)
    for part in parts:
        in_parts.from_arrow(part).query("part", "insert into raw.predictions by name from part")
    found, expected = (each.table("raw.predictions").to_arrow_table() for each in (at_once, in_parts))
    assert len(found) == 3 * n and found.equals(expected)
