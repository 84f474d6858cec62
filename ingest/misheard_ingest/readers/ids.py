"""Utterance ids: checking them, and matching one file's to another's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers.source import Source

AUDIO_EXTENSIONS = ("wav", "flac", "mp3", "ogg", "oga", "opus", "m4a", "mp4", "aac", "sph", "aif",
                    "aiff", "webm", "wma", "amr", "au", "caf", "pcm")  # fmt: skip
AUDIO_ENDING = rf"(?i)\.({'|'.join(AUDIO_EXTENSIONS)})$"
_FOLDER = r"^.*[/\\]"

Rows = NDArray[np.int64]


def unique_ids(source: Source, column: str) -> pa.ChunkedArray:
    """The column as text, checked to name each row once."""
    ids = source.categories(column)
    if ids.null_count:
        row = pc.index(ids.is_null(), True).as_py()
        raise InputError(
            f"{source.place(row)}: the id in column {column!r} is empty. Fill it in or remove the row."
        )
    given = source.column(column)
    if not are_distinct(given if pa.types.is_integer(given.type) else ids):
        first_rows = _rows_in(ids, ids)
        repeats = np.flatnonzero(first_rows != np.arange(len(ids)))
        row = int(repeats[0])
        more = f" ({len(repeats):,} rows repeat an id)" if len(repeats) > 1 else ""
        raise InputError(
            f"{source.place(row)}: the id {some([ids[row].as_py()])} is already at "
            f"{source.place(int(first_rows[row]))}{more}. Remove the repeats, or name a column that tells "
            f"the rows apart in place of {column!r}."
        )
    return ids


def are_distinct(ids: pa.ChunkedArray) -> bool:
    is_ascending = pc.all(pc.less(ids[:-1], ids[1:])).as_py()  # far cheaper than hashing
    return bool(is_ascending or len(pc.unique(ids)) == len(ids))


def match_ids(ids: pa.ChunkedArray, source: Source, other_ids: pa.ChunkedArray, other_source: Source) -> Rows:
    """For each of `ids`, its row among `other_ids`, or -1. Neither may hold a repeat."""
    rows = matching_rows(ids, other_ids)
    if not (rows >= 0).any():
        raise InputError(
            f"{source.name} and {other_source.name} have no id in common. "
            f"The first has {some(ids[:3].to_pylist())}; the second has {some(other_ids[:3].to_pylist())}. "
            "Check that `id` names the right column of each."
        )
    return rows


def matching_rows(ids: pa.ChunkedArray, other_ids: pa.ChunkedArray) -> Rows:
    """`match_ids` without the complaint."""
    rows = _rows_in(ids, other_ids, distinct=True)
    n_matched = int((rows >= 0).sum())
    if n_matched in (len(ids), len(other_ids)):
        return rows
    stems, other_stems = _without_extension(ids), _without_extension(other_ids)
    if stems is not ids or other_stems is not other_ids:
        rows = np.where(rows >= 0, rows, unambiguous_rows(stems, other_stems))
    if (rows >= 0).sum() in (len(ids), len(other_ids)):
        return rows
    plain, other_plain = _without_case_or_padding(stems), _without_case_or_padding(other_stems)
    rows = np.where(rows >= 0, rows, unambiguous_rows(plain, other_plain))
    if not (rows >= 0).any() and (_has_folders(ids) or _has_folders(other_ids)):
        rows = _rows_by_file_name(stems, other_stems)
        return np.where(rows >= 0, rows, _rows_by_file_name(plain, other_plain))
    return rows


def _rows_by_file_name(paths: pa.ChunkedArray, other_paths: pa.ChunkedArray) -> Rows:
    """Tools give a clip by its whole path, a relative one or its name. Two different folders never match."""
    rows = unambiguous_rows(*(pc.replace_substring_regex(side, _FOLDER, "") for side in (paths, other_paths)))
    found = np.flatnonzero(rows >= 0)
    for row, *pair in zip(
        found, _rooted(paths.take(found)), _rooted(other_paths.take(rows[found])), strict=True
    ):
        shorter, longer = sorted(pair, key=len)
        if not longer.endswith(shorter):
            rows[row] = -1
    return rows


def _rooted(paths: pa.ChunkedArray) -> list[str]:
    return ["/" + path.replace("\\", "/").removeprefix("./") for path in paths.to_pylist()]


def _rows_in(keys: pa.ChunkedArray, other_keys: pa.ChunkedArray, *, distinct: bool = False) -> Rows:
    if distinct and keys.equals(other_keys):
        return np.arange(len(keys), dtype=np.int64)
    return np.asarray(pc.index_in(keys, other_keys).fill_null(-1).to_numpy(), dtype=np.int64)


def unambiguous_rows(keys: pa.ChunkedArray, other_keys: pa.ChunkedArray) -> Rows:
    """Rows for the keys that occur exactly once on each side."""
    if keys.equals(other_keys) and are_distinct(keys):
        return np.arange(len(keys), dtype=np.int64)
    both = pa.chunked_array([*keys.chunks, *other_keys.chunks], keys.type).dictionary_encode("encode")
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in both.chunks])
    own, other = codes[: len(keys)], codes[len(keys) :]
    row_of_code = np.full(codes.max() + 1, -1, dtype=np.int64)
    row_of_code[other] = np.arange(len(other))
    for side in (own, other):
        row_of_code[np.bincount(side, minlength=len(row_of_code)) > 1] = -1
    return np.asarray(row_of_code[own])


def _without_extension(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    extension = ids[0].as_py().rpartition(".")[2]
    if extension.lower() in AUDIO_EXTENSIONS and pc.all(pc.ends_with(ids, f".{extension}")).as_py():
        return pc.binary_replace_slice(ids, -len(extension) - 1, 2**31 - 1, "")
    if not pc.any(pc.match_substring(ids, ".")).as_py():
        return ids
    return pc.replace_substring_regex(ids, AUDIO_ENDING, "")


def _without_case_or_padding(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spreadsheets turn 007 into 7, and pandas into 7.0. The zero of 1.05 is no padding."""
    whole = pc.replace_substring_regex(pc.utf8_lower(ids), r"^(\d+)\.0+$", r"\1")
    return pc.replace_substring_regex(whole, r"(^|[^\d.]|\D\.)0+(\d)", r"\1\2")


def _has_folders(ids: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(ids, _FOLDER)).as_py())
