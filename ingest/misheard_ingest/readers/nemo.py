"""NeMo manifests, and the Open ASR Leaderboard's results, which extend them."""

from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_roles


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    if not source.find("audio_filepath"):
        return None
    is_chunked = source.find("parent_id") and source.find("chunk_index")
    if is_chunked:
        source = _whole_recordings(source)
    if not source.find("id"):
        source = with_column(source, "id", _ids(source))
    has_offsets = source.find("offset") is not None
    if has_offsets:
        source = with_column(source, "offset", source.numbers("offset").fill_null(0.0))
    if has_offsets and source.find("duration"):
        source = with_column(
            source, "offset_end", pc.add(source.numbers("offset"), source.numbers("duration"))
        )
    return with_roles(
        source,
        "NeMo manifest",
        id="id",
        speaker=source.find("speaker") or "speaker_id",
        reference="text",
        hypothesis="pred_text",
        audio=None if is_chunked else "audio_filepath",
        start="offset",
        end="offset_end",
        duration="duration",
        recording="audio_filepath" if has_offsets and not is_chunked else None,
        language=source.first_of("lang", "language", "target_lang"),
        channel="channel_selector" if _is_whole_numbers(source, "channel_selector") else None,
    )


def _is_whole_numbers(source: Source, name: str) -> bool:
    return bool(source.find(name) and pa.types.is_integer(source.column(name).type))


def _ids(source: Source) -> pa.ChunkedArray:
    """The path, with `@offset` for a segment that starts later than its file."""
    paths = source.categories("audio_filepath")
    if not source.find("offset"):
        return paths
    offsets = pc.round(source.numbers("offset").fill_null(0.0), 3)
    return pc.if_else(
        pc.equal(offsets, 0), paths, pc.binary_join_element_wise(paths, offsets.cast(pa.string()), "@")
    )


def _whole_recordings(source: Source) -> Source:
    """One row for the chunks of a recording, each of which repeats its whole reference."""
    parents = pc.coalesce(source.categories("parent_id"), _ids(source)).to_pylist()
    chunks: dict[str, dict[float | None, int]] = {}
    for row, (parent, index) in enumerate(
        zip(parents, source.numbers("chunk_index").to_pylist(), strict=True)
    ):
        if chunks.setdefault(parent, {}).setdefault(index, row) != row:
            raise InputError(f"{source.place(row)}: this chunk of {parent!r} occurs twice. Remove one.")
    groups = [
        [rows[index] for index in sorted(rows, key=lambda index: index or 0)] for rows in chunks.values()
    ]
    firsts = [rows[0] for rows in groups]
    merged = replace(
        source,
        table=source.table.take(firsts).drop_columns([source.find("chunk_index")]),
        notes=(
            *source.notes,
            f"Joined {counted(len(parents), 'chunk')} into {counted(len(groups), 'recording')}.",
        ),
        locate=lambda row: source.place(firsts[row]),
    )
    merged = with_column(merged, "id", pa.array(list(chunks), pa.string()))
    for name in filter(source.find, ("text", "pred_text")):
        texts = source.text(name).to_pylist()
        pieces = [[texts[row] for row in rows if texts[row]] for rows in groups]
        joined = [each[0] if name == "text" and len(set(each)) == 1 else " ".join(each) for each in pieces]
        merged = with_column(merged, name, pa.array(joined, pa.string()))
    for name in filter(source.find, ("duration", "time")):
        seconds = source.numbers(name).to_pylist()
        totals = [sum(seconds[row] or 0 for row in rows) or None for rows in groups]
        merged = with_column(merged, name, pa.array(totals, pa.float64()))
    return merged
