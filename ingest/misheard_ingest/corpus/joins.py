"""The study's files, each read once and lined up with the utterances."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers import read_source
from misheard_ingest.readers.ids import match_ids, unique_ids
from misheard_ingest.readers.source import Source
from misheard_ingest.study.settings import Metadata, Model, Study


@dataclass(frozen=True)
class Joined:
    """A file and, for each utterance, its row there or -1. No rows means the utterances' own order."""

    source: Source
    rows: np.ndarray | None = None

    def aligned(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        return values if self.rows is None else values.take(pa.array(self.rows, mask=self.rows < 0))

    def has_record(self, columns: list[str]) -> np.ndarray:
        """For each utterance, whether it has a row here, and not a JSON record that omits all these keys."""
        is_there = np.ones(len(self.source.table), bool)
        if columns:
            is_there = ~np.all([self.source.is_absent(column) for column in columns], axis=0)
        return is_there if self.rows is None else np.append(is_there, False)[self.rows]

    def values(self, column: str, *, as_numbers: bool = False) -> pa.ChunkedArray:
        """A column as numbers where it holds numbers, and as coded categories otherwise."""
        is_numeric = as_numbers or self.source.is_numeric(column)
        return self.aligned((self.source.numbers if is_numeric else self.source.coded_categories)(column))


class Files:
    def __init__(self, study: Study, notes: list[Note]) -> None:
        self._study = study
        self._notes = notes
        self.utterances = self._read(study.utterances.path, None)
        self._sources = {study.utterances.path: self.utterances}
        self._id_column = self._required(self.utterances, study.utterances.id, "utterances")
        self.ids = unique_ids(self.utterances, self._id_column)
        self._note_read(self.utterances)
        self._tables = [Joined(self.utterances)]
        # By id first: the speaker may be one of the columns that they bring.
        for metadata in sorted(study.metadata, key=lambda metadata: metadata.id is None):
            self._tables.append(self._join_metadata(metadata))

    def role(self, name: str) -> str | None:
        """The column that the study, or else the layout, gives a role such as `speaker`."""
        named: str | None = getattr(self._study.utterances, name)
        return named or self.utterances.roles.get(name)

    def find(self, column: str) -> Joined | None:
        """The first of the utterances' file and the metadata files that has the column."""
        return next((table for table in self._tables if table.source.find(column)), None)

    def holding(self, column: str) -> Joined:
        """Like `find`, but reading an absent column from the result names the nearest one."""
        return self.find(column) or self._tables[0]

    def categories(self, column: str) -> pa.ChunkedArray:
        table = self.holding(column)
        return table.aligned(table.source.categories(column))

    def model_file_with(self, column: str) -> Source | None:
        paths = (
            model.path or self._study.utterances.path
            for model in self._study.models.values()
            if not model.hub
        )
        return next((source for source in map(self._source, paths) if source.names(column)), None)

    def missing_column(self, column: str, others: list[str]) -> InputError:
        if holder := self.model_file_with(column):
            return InputError(
                f"{self._study.name}: {column!r} is a column of {holder.name}, which gives no attributes. "
                "List that file under `metadata` too."
            )
        sources = [table.source for table in self._tables]
        names = [name for source in sources for name in (*source.table.column_names, *source.unread_columns)]
        files = " or ".join(source.name for source in sources)
        return InputError(
            f"{self._study.name}: {column!r} is not a column of {files}. {suggest(column, names + others)}"
        )

    def of_model(self, name: str, model: Model) -> Joined:
        source = self._source(model.path or self._study.utterances.path)
        shared_name = source.find(self._id_column)
        id_column = self._required(
            source, model.id or source.roles.get("id") or shared_name, f"models.{name}"
        )
        if source is self.utterances and id_column == shared_name:
            return Joined(source)
        return self._join(name, source, id_column)

    def _join_metadata(self, metadata: Metadata) -> Joined:
        source = self._source(metadata.path)
        if metadata.id:
            return self._join(source.name, source, metadata.id)
        speaker = self.role("speaker")
        if not speaker or not metadata.speaker:
            raise InputError(
                f"{self._study.name}: {source.name} is joined by speaker. Add utterances.speaker."
            )
        speakers = self.categories(speaker)
        distinct = pa.chunked_array([pc.unique(speakers.drop_null())])
        rows = match_ids(distinct, self.utterances, unique_ids(source, metadata.speaker), source)
        self._note_matched(source.name, source, metadata.speaker, rows, "speaker")
        position = pc.index_in(speakers, distinct.chunk(0)).fill_null(-1).to_numpy()
        return Joined(source, np.append(rows, -1)[position])

    def _join(self, subject: str, source: Source, id_column: str) -> Joined:
        if source.categories(id_column).equals(self.ids):
            self._note_matched(subject, source, id_column, np.arange(len(self.ids)), "utterance")
            return Joined(source)
        rows = match_ids(self.ids, self.utterances, unique_ids(source, id_column), source)
        self._note_matched(subject, source, id_column, rows, "utterance")
        return Joined(source, rows)

    def _source(self, path: Path) -> Source:
        if path not in self._sources:
            self._sources[path] = self._read(path, self.utterances)
            self._note_read(self._sources[path])
        return self._sources[path]

    def _read(self, path: Path, segments: Source | None) -> Source:
        wanted, frame = _columns_used(self._study, path), self._study.frames.get(path)
        return read_source(path, wanted=wanted, segments=segments, frame=frame)

    def _required(self, source: Source, id_column: str | None, section: str) -> str:
        found = id_column or source.roles.get("id") or source.find("id")
        if not found:
            columns = some([*source.table.column_names, *source.unread_columns], 20)
            raise InputError(
                f"{self._study.name}: {section} needs `id`, the id column of {source.name}. "
                f"Its columns are {columns}."
            )
        return found

    def _note_read(self, source: Source) -> None:
        n = source.table.num_rows
        self._notes.append(Note("read", source.name, n, f"{counted(n, 'row')} read"))
        self._notes.extend(Note("read", source.name, None, note, True) for note in source.notes)

    def _note_matched(self, subject: str, source: Source, key: str, rows: np.ndarray, noun: str) -> None:
        matched = int((rows >= 0).sum())
        text = f"{matched:,} of {counted(len(rows), noun)} matched"
        if unused := source.table.num_rows - matched:
            first = np.flatnonzero(np.bincount(rows + 1, minlength=len(source.table) + 1)[1:] == 0)[0]
            example = some([source.categories(key)[first].as_py()])
            text += f"; {counted(unused, 'row')} of {source.name}, such as {example}, matched no {noun}"
        self._notes.append(Note("matched", subject, matched, text, matched < len(rows) or unused > 0))


def _columns_used(study: Study, path: Path) -> set[str]:
    """Every column name that the study may look for in one file."""
    own = study.utterances
    names: list[str | None] = ["id", own.id, *(metric.column for metric in study.metrics)]
    if path in (own.path, *(metadata.path for metadata in study.metadata)):
        names += [own.speaker, own.reference, own.audio, own.start, own.end, own.duration, own.split]
        names += [own.recording, own.prompt, own.language]
        names += [*own.label, *(study.attributes or []), *(study.estimator.tasks if study.estimator else [])]
        names += [key for metadata in study.metadata for key in (metadata.id, metadata.speaker)]
    for model in study.models.values():
        if path == (model.path or own.path):
            names += [model.id, model.correct, model.hypothesis, model.confidence]
            names += [*model.predicted_label, *model.ranked_labels]
    return {name for name in names if name}
