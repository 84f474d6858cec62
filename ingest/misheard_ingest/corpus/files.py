"""The sources that describe the utterances: their own and the metadata, and each column's role."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.columns import attribute_columns, speaker_column
from misheard_ingest.corpus import long_tables, recording_keys
from misheard_ingest.corpus.growth import with_other_releases
from misheard_ingest.corpus.joins import Joined, join_by_id, no_id
from misheard_ingest.corpus.sources import Sources
from misheard_ingest.corpus.spellings import in_one_spelling
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note
from misheard_ingest.readers.ids import match_ids, unique_ids
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column
from misheard_ingest.study.settings import Study
from misheard_ingest.study.sources import Metadata, SourceSection, Utterances

_ROLES = Utterances.model_fields.keys() - SourceSection.model_fields.keys()


class Files:
    def __init__(self, study: Study, notes: list[Note]) -> None:
        self._study = study
        self.releases = study.releases
        self._notes = notes
        self.sources = Sources(study, notes)
        self._speaker_guess: str | None = None
        whole = self.sources.of(study.utterances)
        if not (id_column := study.utterances.id or whole.roles.get("id") or whole.find("id")):
            raise no_id(f"{study.name}: utterances", whole)
        self.id_column = id_column
        own = self._one_row_each(study.utterances, id_column)
        self.utterances = with_other_releases(study, self.sources, own, id_column, notes)
        self.has_grown = self.utterances is not own
        self.ids = unique_ids(self.utterances, self.id_column)
        self.tables = [Joined(self.utterances)]
        """The utterances' source, then those of the metadata."""
        # By id first: the speaker may be one of the columns that they bring.
        for metadata in study.metadata:
            if key := self._recording_key(metadata):
                self.tables.append(self._join_by_recording(metadata, key))
            elif metadata.id:
                source = self._one_row_each(metadata, metadata.id)
                self.tables.append(join_by_id(self.ids, self.utterances, source, metadata.id))
                notes.append(self.tables[-1].note(source.name, metadata.id))
        if not self.role("speaker"):
            self._speaker_guess = self._guess_speaker()
        for each in study.metadata:
            if each.speaker and not each.recording:
                self.tables.append(self._join_by_speaker(each, each.speaker))

    def role(self, name: str) -> str | None:
        """The column that the study, or else the layout, gives a role such as `speaker`."""
        return next(iter(self.role_columns(name)), None)

    def role_columns(self, name: str) -> list[str]:
        named = getattr(self._study.utterances, name) or self.utterances.roles.get(name)
        named = named or (self._speaker_guess if name == "speaker" else None)
        return [named] if isinstance(named, str) else named or []

    @cached_property
    def obvious_attributes(self) -> list[str]:
        return attribute_columns(self._side_by_side(), self._columns_in_use())

    @cached_property
    def recordings(self) -> pa.ChunkedArray:
        """Each utterance's. Where the study names none, an utterance is a whole recording."""
        if not (column := self.role("recording")):
            return self.ids
        recordings = self.categories(column)
        if recordings.null_count:
            place = self.utterances.place(pc.index(recordings.is_null(), True).as_py())
            raise InputError(f"{place}: column {column!r} is empty. Name the utterance's recording.")
        return recordings

    def names_recordings(self, source: Source, key: str) -> bool:
        """Whether a source's column names recordings, and not utterances."""
        column = self.role("recording")
        return bool(
            column and recording_keys.names_recordings(source, key, self.ids, column, self.categories(column))
        )

    def find(self, column: str) -> Joined | None:
        """The first of the utterances' file and the metadata files that has the column."""
        return next((table for table in self.tables if table.source.find(column)), None)

    def column_for(self, attribute: str) -> str | None:
        """The column of that name. `speaker` is also the speakers' column, whatever that is called."""
        return attribute if self.find(attribute) else self.role("speaker") if attribute == "speaker" else None

    def holding(self, column: str) -> Joined:
        """Like `find`, but reading an absent column from the result names the nearest one."""
        return self.find(column) or self.tables[0]

    def categories(self, column: str) -> pa.ChunkedArray:
        return self.in_one_spelling(column, self.holding(column).categories(column))

    def in_one_spelling(self, column: str, values: pa.ChunkedArray) -> pa.ChunkedArray:
        values, respelled = in_one_spelling(values)
        self.note_respelled(column, respelled)
        return values

    def note_respelled(self, column: str, respelled: dict[str, str]) -> None:
        if respelled:
            old, new = next(iter(respelled.items()))
            text = (
                f"values that differ only by case or spacing are one, such as {some([old])} and {some([new])}"
            )
            if (note := Note("attribute", column, len(respelled), text)) not in self._notes:
                self._notes.append(note)

    def _one_row_each(self, section: SourceSection, id_column: str) -> Source:
        """The long table of predictions may describe the utterances too."""
        source = self.sources.of(section)
        is_long = self.sources.are_one(section, self._study.predictions)
        return long_tables.by_utterance(source, id_column) if is_long else source

    def _recording_key(self, metadata: Metadata) -> str | None:
        if metadata.id and self.names_recordings(self.sources.of(metadata), metadata.id):
            return metadata.id
        return metadata.recording

    def _join_by_recording(self, metadata: Metadata, key: str) -> Joined:
        source, own, listed = self.sources.of(metadata), self.recordings, key
        if metadata.speaker:  # a label that holds within one recording
            speaker = self.role("speaker") or metadata.speaker
            own, listed = (
                recording_keys.paired(own, self.categories(speaker)),
                f"{key} and {metadata.speaker}",
            )
            source = with_column(
                source, listed, recording_keys.paired(*map(source.categories, (key, metadata.speaker)))
            )
        rows, note = recording_keys.match_recordings(
            own, self.utterances, source, listed, source.name, "speaker" if metadata.speaker else "recording"
        )
        self._notes.append(note)
        return Joined(self.sources.of(metadata), rows)

    def _join_by_speaker(self, metadata: Metadata, key: str) -> Joined:
        source, speaker = self.sources.of(metadata), self.role("speaker")
        if not speaker:
            raise InputError(
                f"{self._study.name}: {source.name} is joined by speaker. Add utterances.speaker."
            )
        listed = unique_ids(source, key)
        speakers = self.categories(speaker)
        distinct = pa.chunked_array([pc.unique(speakers.drop_null())])
        rows = match_ids(distinct, self.utterances, listed, source)
        self._notes.append(Joined(source, rows).note(source.name, key, "speaker"))
        position = pc.index_in(speakers, distinct.chunk(0)).fill_null(-1).to_numpy()
        # A file that lists both `ab` and `AB` describes two people.
        exact = pc.index_in(self.holding(speaker).categories(speaker), listed).fill_null(-1).to_numpy()
        return Joined(source, np.where(exact >= 0, exact, np.append(rows, -1)[position]))

    def _guess_speaker(self) -> str | None:
        joined_on = [each.speaker for each in self._study.metadata if each.speaker]
        column = next((key for key in joined_on if self.find(key)), None)
        if column := column or speaker_column(self._side_by_side(), self._columns_in_use()):
            text = (
                f"the study names none, so the column {column!r} was taken; utterances.speaker changes that"
            )
            self._notes.append(Note("speakers", "speakers", None, text))
        return column

    def _side_by_side(self) -> Source:
        """The utterances' columns and the metadata's, as one table to guess from."""
        table = self.utterances.table
        for file in self.tables[1:]:
            for name, values in zip(file.source.table.column_names, file.source.table.columns, strict=True):
                if self.find(name) is file:
                    table = table.append_column(name, file.aligned(values))
        return replace(self.utterances, table=table)

    def _columns_in_use(self) -> list[str]:
        """Those that have a role or describe a model's output."""
        study = self._study
        names = [self.id_column, *(column for role in _ROLES for column in self.role_columns(role))]
        table, ids = self.utterances.table, self.utterances.column(self.id_column)
        names += [
            name for name, values in zip(table.column_names, table.columns, strict=True) if values.equals(ids)
        ]
        names += [metric.column for metric in study.metrics if metric.column]
        names += [key for each in study.metadata for key in (each.id, each.recording) if key]
        names += [each.speaker for each in study.metadata if each.speaker and self.role("speaker")]
        for section in (study.utterances, *study.metadata):
            source = self.sources.of(section)
            names += self.sources.outputs_in(section)
            names += [column for role, column in source.roles.items() if role != "speaker"]
            if self.sources.are_one(section, study.predictions):
                names += long_tables.columns_that_vary(source, section.id or self.id_column)
        # An object's keys are columns of their own, such as `slots.date`.
        every = (name for file in self.tables for name in file.source.table.column_names)
        return names + [name for name in every if "." in name and name.partition(".")[0] in names]
