"""True and predicted labels, as a list of slots for each utterance."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some


def as_lists(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Row by row, a list of the columns' values."""
    n, width = len(columns[0]), len(columns)
    stacked = pa.concat_arrays([column.cast(pa.string()).combine_chunks() for column in columns])
    interleaved = stacked.take(np.arange(n * width).reshape(width, n).T.ravel())
    return pa.chunked_array([pa.ListArray.from_arrays(np.arange(n + 1, dtype="int32") * width, interleaved)])


def as_columns(lists: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """The reverse of `as_lists`; short lists are padded with nulls."""
    width = pc.max(pc.list_value_length(lists)).as_py() or 1
    padded = pc.list_slice(lists.cast(pa.list_(pa.string())), 0, width, return_fixed_size_list=True)
    return [pc.list_element(padded, position) for position in range(width)]


def in_spelling_of(truth: pa.ChunkedArray, predicted: pa.ChunkedArray) -> pa.ChunkedArray:
    """Respell `LIGHTS_ON` as `lights on`, or `3.0` as `3`, where the true labels leave no doubt."""
    known = set(pc.unique(truth.drop_null()).to_pylist())
    spellings = Counter(map(_plain, known))
    by_plain = {_plain(label): label for label in known if spellings[_plain(label)] == 1}
    given = pc.unique(predicted.drop_null())
    respelled = [
        label if label in known else by_plain.get(_plain(label), label) for label in given.to_pylist()
    ]
    return pa.chunked_array([pa.array(respelled, pa.string())]).take(pc.index_in(predicted, given))


def check_comparable(truth: pa.ChunkedArray, predicted: pa.ChunkedArray, whose: str) -> None:
    """Class numbers against class names would otherwise read as 0% accuracy."""
    known, given = pc.unique(truth.drop_null()), pc.unique(predicted.drop_null())
    if len(given) and not pc.any(pc.is_in(given, known)).as_py():
        raise InputError(
            f"{whose} predicts {some(given.to_pylist())}, but the true labels are {some(known.to_pylist())}. "
            "None is in common: name the classes the same way in both."
        )


def unknown_classes(truth: Sequence[pa.ChunkedArray], predicted: pa.ChunkedArray) -> pa.ChunkedArray:
    """Each predicted label that no utterance has as its true one."""
    labels = pc.list_flatten(predicted).drop_null()
    known = pa.concat_arrays([pc.unique(slot) for slot in truth])
    return labels.filter(pc.invert(pc.is_in(labels, known)))


def _plain(label: str) -> str:
    plain = label.casefold().removesuffix(".0").replace("_", " ")
    return {"true": "1", "false": "0"}.get(plain, plain)
