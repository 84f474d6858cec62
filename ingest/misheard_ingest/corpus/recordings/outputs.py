"""A model's output by recording, lined up with the turns."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.joins import Joined
from misheard_ingest.corpus.recording_keys import match_recordings
from misheard_ingest.corpus.turn_rows import as_one_recording
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column
from misheard_ingest.readers.timed import core, tables
from misheard_ingest.study.sources import OutputColumns


@dataclass(frozen=True)
class WholeOutput:
    pieces: pa.Table
    """Its words or segments, by recording and in order, with columns of `core.SCHEMA`."""
    edges: np.ndarray
    """The row at which each recording starts, and the end."""
    joined: Joined
    """A row for each recording."""

    def of_turn(self, row: int) -> pa.Table:
        """The pieces of that turn's recording: none if the model has no output for it."""
        at = -1 if self.joined.rows is None else self.joined.rows[row]
        return self.pieces[self.edges[at] : self.edges[at + 1]] if at >= 0 else self.pieces[:0]


def is_by_recording(columns: OutputColumns, source: Source, files: Files) -> bool:
    """The study says so, or the model's rows name recordings and no utterance."""
    if columns.recording:
        return True
    if source is files.utterances or columns.correct or columns.predicted_label or columns.ranked_labels:
        return False
    key = columns.id or source.roles.get("id") or source.first_of(files.id_column, "id")
    key = key or source.find(files.role("recording") or "recording")
    return bool(key and files.names_recordings(source, key))


def join_by_recording(
    name: str, section: str, columns: OutputColumns, source: Source, files: Files, notes: list[Note]
) -> WholeOutput:
    pieces = _pieces(section, columns, source, files)
    whole = core.whole_recordings(pieces.table)
    named = replace(source, table=whole)
    own = pc.unique(files.recordings)
    if len(own) == len(whole) == 1 and (theirs := whole["recording"][0].as_py()) != own[0].as_py():
        # A lone transcript's file is as often named after its maker as after its recording.
        named = with_column(named, "recording", own)
        notes.append(
            Note("scoring", name, None, f"its one recording, {some([theirs])}, is taken for {some(own)}")
        )
    rows, note = match_recordings(files.recordings, files.utterances, named, "recording", name)
    notes.append(note)
    # Where the source has a row a recording, its other columns may be a metric's.
    described = source if len(source.table) == len(whole) else named
    return WholeOutput(
        pieces.table, np.append(whole["row"].to_numpy(), len(pieces.table)), Joined(described, rows)
    )


def _pieces(section: str, columns: OutputColumns, source: Source, files: Files) -> Source:
    lacks_key = columns.recording and not (source.pieces or source.find(columns.recording))
    if lacks_key and columns.path and len(pc.unique(files.recordings)) == 1:
        source, columns = (
            as_one_recording(source, columns.path),
            columns.model_copy(update={"recording": "recording"}),
        )
    text = columns.hypothesis or source.roles.get("hypothesis")
    if text and not source.pieces and Joined(source).lists(text) is not None:
        source = with_column(source, text, Joined(source).transcripts(text)[0])
    key = columns.recording or columns.id or source.roles.get("id")
    key = key or source.first_of(files.role("recording") or "recording", "id")
    pieces = tables.pieces_of(
        source, recording=key, text=text, start=columns.start, end=columns.end, speaker=columns.speaker
    )
    if pieces is None:
        raise InputError(
            f"{section} needs `hypothesis`, the column of {source.name} that holds the words. "
            f"Its columns are {some([*source.table.column_names, *source.unread_columns], 20)}."
        )
    return pieces


def voice_column(pieces: pa.Table) -> str | None:
    """The column that says who spoke each piece."""
    names = (name for name in ("speaker", "channel") if name in pieces.column_names)
    return next((name for name in names if pieces[name].null_count < len(pieces)), None)
