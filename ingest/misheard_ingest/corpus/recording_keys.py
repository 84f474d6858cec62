"""Matches a source that has a row for each recording to the turns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.joins import Joined
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note
from misheard_ingest.readers.ids import Rows, matching_rows, unique_ids
from misheard_ingest.readers.source import Source, fold


def names_recordings(
    source: Source, key: str, ids: pa.ChunkedArray, column: str, recordings: pa.ChunkedArray
) -> bool:
    """Whether more of a source's keys are among the `recordings`, from `column`, than among the `ids`."""
    keys, distinct = _distinct(source.categories(key)), _distinct(recordings)
    if not len(keys) or len(distinct) in (0, len(ids)):
        return False
    is_lone = source.pieces is not None and len(keys) == len(distinct) == 1
    n_recordings = is_lone or int((matching_rows(keys, distinct) >= 0).sum())
    if not n_recordings:
        return False
    n_ids = int((matching_rows(keys, ids) >= 0).sum())
    return n_recordings > n_ids or (n_recordings == n_ids and fold(key) == fold(column))


def match_recordings(
    recordings: pa.ChunkedArray, own: Source, source: Source, key: str, subject: str, noun: str = "recording"
) -> tuple[Rows, Note]:
    """Each turn's row of the source or -1, and the data summary's line on that."""
    distinct, listed = _distinct(recordings), unique_ids(source, key)
    rows = matching_rows(distinct, listed)
    if not (rows >= 0).any():
        raise InputError(
            f"{own.name} and {source.name} have no {noun} in common. The first has "
            f"{some(distinct[:3].to_pylist())}; the second has {some(listed[:3].to_pylist())}. "
            "Check that `recording` names the right column of each."
        )
    positions = pc.index_in(recordings, distinct.chunk(0)).fill_null(-1).to_numpy()
    return np.append(rows, -1)[positions], Joined(source, rows).note(subject, key, noun)


def paired(recordings: pa.ChunkedArray, speakers: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(recordings, speakers, " ")


def _distinct(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([pc.unique(values).drop_null()])
