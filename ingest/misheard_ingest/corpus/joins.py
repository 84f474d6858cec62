"""The study's sources, lined up with the utterances."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus import long_tables
from misheard_ingest.corpus.join_check import Side, checked_rows
from misheard_ingest.corpus.lists import as_columns, read_lists
from misheard_ingest.corpus.sources import USUAL_REFERENCE_NAMES, Sources
from misheard_ingest.corpus.spellings import in_one_spelling
from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.ids import Rows, match_ids, unique_ids
from misheard_ingest.readers.source import Source, fold
from misheard_ingest.study.settings import Metadata, OutputColumns, Stored, Study, Utterances


@dataclass(frozen=True)
class Joined:
    """A source and, for each utterance, its row there or -1. No rows means the utterances' own order."""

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

    def categories(self, column: str) -> pa.ChunkedArray:
        return self.aligned(self.source.categories(column))

    def lists(self, column: str) -> pa.ChunkedArray | None:
        """None where the column holds one value a row."""
        lists = read_lists(self.source, column)
        return None if lists is None else self.aligned(lists)

    def first_text(self, column: str) -> pa.ChunkedArray:
        lists = self.lists(column)
        return self.aligned(self.source.text(column)) if lists is None else as_columns(lists, 1)[0]


@dataclass(frozen=True)
class ModelFile:
    """The rows that hold one model's output, and the section of the study that names their columns."""

    section: str
    columns: OutputColumns
    source: Source


class Files:
    def __init__(self, study: Study, notes: list[Note]) -> None:
        self._study = study
        self._notes = notes
        self._sources = Sources(study, notes)
        self._speaker_guess: str | None = None
        whole = self._sources.of(study.utterances)
        self._id_column = self._required(whole, study.utterances.id, "utterances")
        self.utterances = self._one_row_each(study.utterances, self._id_column)
        self.ids = unique_ids(self.utterances, self._id_column)
        self.models = self._model_files()
        self.tables = [Joined(self.utterances)]
        """The utterances' source, then those of the metadata."""
        # By id first: the speaker may be one of the columns that they bring.
        for metadata in study.metadata:
            if metadata.id:
                source = self._one_row_each(metadata, metadata.id)
                rows = self._rows_by_id(source, metadata.id)
                self._note_matched(source.name, source, metadata.id, rows, "utterance")
                self.tables.append(Joined(source, rows))
        self._guess_speaker()
        self.tables += [self._join_by_speaker(each, each.speaker) for each in study.metadata if each.speaker]

    def role(self, name: str) -> str | None:
        """The column that the study, or else the layout, gives a role such as `speaker`."""
        return next(iter(self.role_columns(name)), None)

    def role_columns(self, name: str) -> list[str]:
        named = getattr(self._study.utterances, name) or self.utterances.roles.get(name)
        named = named or (self._speaker_guess if name == "speaker" else None)
        return [named] if isinstance(named, str) else named or []

    def columns_in_use(self) -> list[str]:
        """The columns of `tables` that have a role or describe a model's output."""
        study = self._study
        roles = Utterances.model_fields.keys() - Stored.model_fields.keys()
        names = [self._id_column, *(column for role in roles for column in self.role_columns(role))]
        names += [key for each in study.metadata for key in (each.id, each.speaker) if key]
        names += [metric.column for metric in study.metrics if metric.column]
        for section in (study.utterances, *study.metadata):
            source = self._sources.of(section)
            names += [*self._sources.outputs_in(section), *source.roles.values()]
            if self._sources.are_one(section, study.predictions):
                names += long_tables.columns_that_vary(source, section.id or self._id_column)
        return names

    def find(self, column: str) -> Joined | None:
        """The first of the utterances' file and the metadata files that has the column."""
        return next((table for table in self.tables if table.source.find(column)), None)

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

    def model_file_with(self, column: str) -> Source | None:
        return next((file.source for file in self.models.values() if file.source.names(column)), None)

    def missing_column(self, column: str, others: list[str]) -> InputError:
        if holder := self.model_file_with(column):
            return InputError(
                f"{self._study.name}: {column!r} is a column of {holder.name}, which gives no attributes. "
                "List that file under `metadata` too."
            )
        sources = [table.source for table in self.tables]
        names = [name for source in sources for name in (*source.table.column_names, *source.unread_columns)]
        files = " or ".join(source.name for source in sources)
        return InputError(
            f"{self._study.name}: {column!r} is not a column of {files}. {suggest(column, names + others)}"
        )

    def of_model(self, name: str) -> Joined:
        file = self.models[name]
        source, shared_name = file.source, file.source.find(self._id_column)
        id_column = self._required(
            source, file.columns.id or source.roles.get("id") or shared_name, file.section
        )
        if source is self.utterances and id_column == shared_name:
            return Joined(source)
        rows = self._rows_by_id(source, id_column)
        if sides := self._references_of_both(file):
            by_id = np.arange(len(self.ids)) if rows is None else rows
            mended, notes = checked_rows(name, by_id, self.ids, *sides)
            self._notes += notes
            rows = rows if mended is by_id else mended
        self._note_matched(name, source, id_column, rows, "utterance")
        return Joined(source, rows)

    def _model_files(self) -> dict[str, ModelFile]:
        study, files = self._study, {}
        if long := study.predictions:
            for name, source in long_tables.by_model(self._sources.of(long), long.model).items():
                if name in study.models:
                    raise InputError(f"{study.name}: {source.name} has a model {name!r} too. Rename one.")
                files[name] = ModelFile("predictions", long, source)
        for name, model in study.models.items():
            if not model.hub:
                is_own = self._sources.are_one(model, study.utterances)
                source = self.utterances if is_own else self._sources.of(model)
                files[name] = ModelFile(f"models.{name}", model, source)
        return files

    def _one_row_each(self, section: Stored, id_column: str) -> Source:
        """The long table of predictions may describe the utterances too."""
        source = self._sources.of(section)
        is_long = self._sources.are_one(section, self._study.predictions)
        return long_tables.by_utterance(source, id_column) if is_long else source

    def _guess_speaker(self) -> None:
        pass

    def _references_of_both(self, file: ModelFile) -> tuple[Side, Side] | None:
        source, reference = file.source, self.role("reference")
        if not reference or source is self.utterances:
            return None
        outputs = [*self._sources.outputs_in(file.columns), source.roles.get("hypothesis") or ""]
        names = (source.roles.get("reference") or reference, reference, *USUAL_REFERENCE_NAMES)
        column = next(
            (name for name in names if source.find(name) and fold(name) not in map(fold, outputs)), None
        )
        if column is None:
            return None
        duration = self.role("duration")
        own_seconds = seconds = None
        if duration and source.find(duration):
            own_seconds, seconds = (
                self.holding(duration).values(duration, as_numbers=True),
                source.numbers(duration),
            )
        return (
            Side(self.utterances.name, self.holding(reference).first_text(reference), own_seconds),
            Side(source.name, Joined(source).first_text(column), seconds),
        )

    def _rows_by_id(self, source: Source, id_column: str) -> Rows | None:
        if source.categories(id_column).equals(self.ids):
            return None
        return match_ids(self.ids, self.utterances, unique_ids(source, id_column), source)

    def _join_by_speaker(self, metadata: Metadata, key: str) -> Joined:
        source, speaker = self._sources.of(metadata), self.role("speaker")
        if not speaker:
            raise InputError(
                f"{self._study.name}: {source.name} is joined by speaker. Add utterances.speaker."
            )
        listed = unique_ids(source, key)
        speakers = self.categories(speaker)
        distinct = pa.chunked_array([pc.unique(speakers.drop_null())])
        rows = match_ids(distinct, self.utterances, listed, source)
        self._note_matched(source.name, source, key, rows, "speaker")
        position = pc.index_in(speakers, distinct.chunk(0)).fill_null(-1).to_numpy()
        # A file that lists both `ab` and `AB` describes two people.
        exact = pc.index_in(self.holding(speaker).categories(speaker), listed).fill_null(-1).to_numpy()
        return Joined(source, np.where(exact >= 0, exact, np.append(rows, -1)[position]))

    def _required(self, source: Source, id_column: str | None, section: str) -> str:
        found = id_column or source.roles.get("id") or source.find("id")
        if not found:
            columns = some([*source.table.column_names, *source.unread_columns], 20)
            raise InputError(
                f"{self._study.name}: {section} needs `id`, the id column of {source.name}. "
                f"Its columns are {columns}."
            )
        return found

    def _note_matched(self, subject: str, source: Source, key: str, rows: Rows | None, noun: str) -> None:
        rows = np.arange(len(self.ids)) if rows is None else rows
        matched = int((rows >= 0).sum())
        text = f"{matched:,} of {counted(len(rows), noun)} matched"
        if unused := source.table.num_rows - matched:
            first = np.flatnonzero(np.bincount(rows + 1, minlength=len(source.table) + 1)[1:] == 0)[0]
            example = some([source.categories(key)[first].as_py()])
            text += f"; {counted(unused, 'row')} of {source.name}, such as {example}, matched no {noun}"
        self._notes.append(Note("matched", subject, matched, text, matched < len(rows) or unused > 0))
