"""The turns of each recording in the order spoken, and the attributes that a turn's place gives."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.recordings.speakers import across_recordings
from misheard_ingest.corpus.turn_rows import LAYOUT
from misheard_ingest.corpus.utterances import as_list
from misheard_ingest.readers.timed.tables import order_of
from misheard_ingest.turns import Turn, overlapping


class Timeline:
    """Of all the utterances, for one that the study leaves out was still spoken."""

    def __init__(self, utterances: pa.Table, *, is_whole: bool) -> None:
        self.utterances = utterances
        self._is_whole = is_whole  # and not some clips that were cut from recordings

    @cached_property
    def recordings(self) -> dict[str, list[int]]:
        """Each recording's rows. Without times, they are in the file's order."""
        table = self.utterances
        starts = table["audio_start"] if "audio_start" in table.column_names else None
        names = table["recording"].to_pylist()
        rows: dict[str, list[int]] = {}
        for row in order_of(table["recording"].fill_null(""), starts).to_pylist():
            if names[row] is not None:
                rows.setdefault(names[row], []).append(row)
        return rows

    @cached_property
    def turns(self) -> list[Turn]:
        """A turn for each row."""
        first, others, *rest = (
            as_list(self.utterances, name)
            for name in ("reference", "other_references", "speaker", "audio_start", "audio_end")
        )
        texts = ([text or "", *filter(None, more or ())] for text, more in zip(first, others, strict=True))
        return list(map(Turn, texts, *rest, strict=True))

    @cached_property
    def attributes(self) -> dict[str, pa.ChunkedArray]:
        """`overlapped` needs times and speakers, and `speaker_change` speakers."""
        if "recording" not in self.utterances.column_names:
            return {}
        n = len(self.utterances)
        position, is_overlapped, is_change = np.full(n, np.nan), np.zeros(n, bool), np.zeros(n, bool)
        for rows, turns in self._each():
            sizes = np.array([len(turn.references[0]) + 1 for turn in turns])
            position[rows] = np.round((np.cumsum(sizes) - sizes / 2) / sizes.sum(), 3)
            is_overlapped[[rows[turn] for pair in overlapping(turns) for turn in pair]] = True
            speakers = [turn.speaker for turn in turns]
            is_change[rows[1:]] = [a != b for a, b in pairwise(speakers)]
        columns = {"position_in_recording": pa.chunked_array([pa.array(position, from_pandas=True)])}
        given = set(self.utterances.column_names)
        if "speaker" in given:
            columns["speaker_change"] = _yes_or_no(is_change)
        if {"speaker", "audio_start", "audio_end"} <= given:
            columns["overlapped"] = _yes_or_no(is_overlapped)
        return columns

    def telling_attributes(self) -> list[str]:
        """Those that differ between turns, apart from each recording's first."""
        if not self._is_whole:
            return []
        later = pa.array([row for rows in self.recordings.values() for row in rows[1:]], pa.int64())
        if len(later) < len(self.recordings):
            return []
        return [name for name, values in self.attributes.items() if len(pc.unique(values.take(later))) > 1]

    def _each(self) -> Iterator[tuple[list[int], list[Turn]]]:
        return ((rows, [self.turns[row] for row in rows]) for rows in self.recordings.values())


def timeline_of(files: Files, utterances: pa.Table, *, is_aligned: bool) -> Timeline:
    """`is_aligned` if some model gives whole recordings."""
    if not (is_aligned or files.utterances.layout == LAYOUT):
        return Timeline(utterances, is_whole=False)
    columns = dict(zip(utterances.column_names, utterances.columns, strict=True))
    if "recording" in columns:
        columns["speaker"] = across_recordings(files.recordings, columns.get("speaker"))
    return Timeline(pa.table(columns | {"recording": files.recordings}), is_whole=True)


def _yes_or_no(flags: np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pc.if_else(flags, "yes", "no")])
