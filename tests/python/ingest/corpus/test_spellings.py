import pyarrow as pa
import pytest

from misheard_ingest.corpus.spellings import in_one_spelling


@pytest.mark.parametrize(
    ("values", "n_groups"),
    [
        (["South Africa", "south  africa", "South Africa\u200b", "\ufeffSouth Africa"], 1),
        (["Straße", "STRASSE"], 1),
        (["7", "7.0"], 1),
        (["1.1", "1.10", "1 23", "12 3", "70"], 5),
    ],
)
def test_values_that_look_alike_are_one_group(values, n_groups):
    assert len(set(in_one_spelling(pa.chunked_array([values]))[0].to_pylist())) == n_groups
