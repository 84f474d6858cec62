"""Tables with a row for each word or segment, SegLST and faster-whisper's segments among them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers import cells
from misheard_ingest.readers.channels import channel_number
from misheard_ingest.readers.header import TIMED_NAMES
from misheard_ingest.readers.source import Source, fold
from misheard_ingest.readers.stack import with_rows
from misheard_ingest.readers.timed import core

LAYOUT = "timed table"
DECODER_NAMES = ("seek", "tokens", "temperature", "avg_logprob", "compression_ratio", "no_speech_prob")


def roles_among(names: Iterable[str]) -> dict[str, str]:
    """The columns that have the usual names of a piece's parts."""
    folded = {fold(name): name for name in names}
    found = {
        role: next((folded[fold(name)] for name in usual if fold(name) in folded), None)
        for role, usual in TIMED_NAMES.items()
    }
    return {role: name for role, name in found.items() if name}


def pieces_of(source: Source, **columns: str | None) -> Source | None:
    """A source's words or segments, by recording and in order, or None if it has none.

    `columns` names any of a table's `recording`, `text`, `start`, `end`, `speaker`, `channel`,
    `confidence` and `entities` that do not have a usual name. Without times, the rows keep their order.
    """
    if source.pieces:
        return source.pieces
    if not (roles := piece_roles(source, columns)):
        return None
    values = piece_columns(source, roles)
    order = spoken_order(source, roles, values)
    ordered = {role: column.take(order) for role, column in values.items()}
    return core.pieces_source(source.name, LAYOUT, ordered, lambda row: source.place(order[row].as_py()))


def piece_roles(source: Source, columns: Mapping[str, str | None]) -> dict[str, str]:
    """The column of each part of a piece, named or usual. Empty unless the rows are pieces of recordings."""
    named = {role: column for role, column in columns.items() if column}
    roles = roles_among(source.table.column_names) | named
    is_timed = "start" in roles or "recording" in named or fold(roles.get("recording", "")) == "session id"
    return roles if is_timed and "recording" in roles and "text" in roles else {}


def spoken_order(source: Source, roles: dict[str, str], values: dict[str, pa.ChunkedArray]) -> pa.Array:
    if (recordings := values["recording"]).null_count:
        place = source.place(pc.index(recordings.is_null(), True).as_py())
        raise InputError(f"{place}: column {roles['recording']!r} is empty. Name the row's recording.")
    return order_of(recordings, values.get("start"))


def order_of(recordings: pa.ChunkedArray, starts: pa.ChunkedArray | None) -> pa.Array:
    """The rows by recording, as they first appear, and then by time."""
    keys = pa.table({"recording": pc.index_in(recordings, pc.unique(recordings))})
    if starts is not None:  # an aligner leaves some words untimed: they stay after the word before
        keys = keys.append_column("start", _starts(keys["recording"], starts))
    return pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names])


def _starts(recordings: pa.ChunkedArray, starts: pa.ChunkedArray) -> pa.ChunkedArray:
    grouped = pc.sort_indices(recordings)
    own, times = recordings.take(grouped).to_numpy(), starts.take(grouped)
    is_first = pa.array([True, *(own[1:] != own[:-1]).tolist()]) if times.null_count else False
    times = pc.fill_null_forward(pc.if_else(pc.and_(times.is_null(), is_first), 0.0, times))
    return times.take(pc.sort_indices(grouped))


def piece_columns(source: Source, roles: dict[str, str]) -> dict[str, pa.ChunkedArray]:
    """The columns that have these roles, in the types of `core.SCHEMA`."""
    values: dict[str, pa.ChunkedArray] = {
        role: source.categories(roles[role]) for role in ("recording", "speaker") if role in roles
    }
    values["text"] = source.categories(roles["text"]).fill_null("")
    values |= {role: _seconds(source, roles[role]) for role in ("start", "end") if role in roles}
    if "start" in roles and "end" not in roles and "duration" in roles:
        values["end"] = pc.add(values["start"], _seconds(source, roles["duration"]))
    if "confidence" in roles:
        values["confidence"] = source.numbers(roles["confidence"])
    if "channel" in roles:
        names = source.categories(roles["channel"]).to_pylist()
        numbers = {name: channel_number(name, first=0 if "0" in names else 1) for name in set(names)}
        values["channel"] = pa.chunked_array([list(map(numbers.get, names))], pa.int64())
    if "entities" in roles:
        column = source.column(roles["entities"])
        if not pa.types.is_list(column.type):
            column = pc.split_pattern_regex(source.categories(roles["entities"]), r"\s*[,;|]\s*")
        if pa.types.is_string(column.type.value_type):
            values["entities"] = column.cast(core.SCHEMA.field("entities").type)
    return values


def _seconds(source: Source, column: str) -> pa.ChunkedArray:
    texts = source.text(column)
    if not pc.any(pc.match_substring_regex(texts, r":|\ds$")).as_py():
        return pc.divide(source.numbers(column), 1000 if fold(column).endswith(" ms") else 1)
    seconds = []
    for row, text in enumerate(cells.trimmed(texts).to_pylist()):
        try:
            seconds.append(core.number(text))
        except ValueError:
            raise InputError(
                f"{source.place(row)}: column {column!r} holds {some([text])}. Give seconds, or 0:01:02.5."
            ) from None
    return pa.chunked_array([seconds], pa.float64())


def as_output(source: Source, wanted: Collection[str]) -> Source:
    """A model's timed words as a row for each recording, unless the study tells the rows apart itself."""
    roles = roles_among(source.table.column_names)
    used = {source.find(name) for name in wanted} - {None}
    if source.layout != "table" or "recording" not in roles or source.find("id") or used - {*roles.values()}:
        return source
    if not (pieces := pieces_of(source)):
        return source
    named = {"id": roles["recording"], "hypothesis": roles["text"]}
    keys = [key for key in ("recording", "start") if key in pieces.roles]
    n_starts = len(pieces.table.group_by(keys).aggregate([]) if "start" in keys else pieces.table)
    if n_starts == len(pc.unique(pieces.table["recording"])):  # a row each: a repeat is a slip, not a word
        return replace(source, roles=named)
    whole = core.whole_recordings(pieces.table)
    table = whole.drop_columns("row")
    return replace(
        with_rows(pieces, whole["row"].to_pylist()),
        table=table.rename_columns([roles[role] for role in table.column_names]),
        roles=named,
        notes=source.notes,
        pieces=pieces,
    )
