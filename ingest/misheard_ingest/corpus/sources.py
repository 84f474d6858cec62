"""The study's sources, each read once however many sections name it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.names import has_word
from misheard_ingest.corpus.turn_rows import in_turns
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers import ROW_NUMBER, read_source
from misheard_ingest.readers.source import Source
from misheard_ingest.study.settings import Study
from misheard_ingest.study.sources import OutputColumns, SourceSection

REFERENCE_NAMES = ("reference", "ref", "ground_truth")
# A model's file may keep either its output or the references under these.
TEXT_NAMES = ("text", "sentence", "transcript", "transcription", "target", "truth", "gold", "references",
              "ref_text", "reference_text", "target_text")  # fmt: skip


def may_name_references(column: str) -> bool:
    return has_word(column, vocabulary.TRUTH_WORDS | {"human", "label"})


class Location(NamedTuple):
    path: Path
    table: str | None


class Sources:
    def __init__(self, study: Study, notes: list[Note]) -> None:
        self._study = study
        self._notes = notes
        self._describing: list[SourceSection] = [study.utterances, *study.metadata]
        self._predicting: list[OutputColumns] = [model for model in study.models.values() if not model.hub]
        self._predicting += [study.predictions] if study.predictions else []
        self._read: dict[Location, Source] = {}

    def of(self, section: SourceSection) -> Source:
        location = self._location(section)
        if location not in self._read:
            source = self._read[location] = self._open(location)
            n = source.table.num_rows
            self._notes.append(Note("read", source.name, n, f"{counted(n, 'row')} read"))
            self._notes.extend(Note("read", source.name, None, note, True) for note in source.notes)
        return self._read[location]

    def are_one(self, section: SourceSection, other: SourceSection | None) -> bool:
        return other is not None and self._location(section) == self._location(other)

    def is_a_release(self, section: SourceSection) -> bool:
        """Whether a source holds the output of one release, and no more."""
        return sum(self.are_one(section, self._study.models.get(name)) for name in self._study.releases) == 1

    def outputs_in(self, section: SourceSection) -> list[str]:
        """The columns of a section's source that hold some model's output."""
        return [name for each in self._predicting if self.are_one(section, each) for name in each.outputs]

    def _location(self, section: SourceSection) -> Location:
        own = self._study.utterances
        if section.path is None:
            return Location(own.path, section.table or own.table)
        return Location(section.path, section.table)

    def _open(self, location: Location) -> Source:
        study, own = self._study, self._study.utterances
        sections = [each for each in self._describing + self._predicting if self._location(each) == location]
        segments = None if location == self._location(own) else self.of(own)

        if segments and any(isinstance(each, OutputColumns) and each.recording for each in sections):
            # Alignment places the words, and not their times or their lines.
            segments = None if location.path.suffix == ".txt" else replace(segments, spans=None)

        def read(wanted: set[str]) -> Source:
            return read_source(
                location.path,
                wanted=wanted,
                segments=segments,
                frame=next((each.data for each in sections if each.data is not None), None),
                table=location.table,
                delimiter=next((each.delimiter for each in sections if each.delimiter), None),
                encoding=next((each.encoding for each in sections if each.encoding), None),
            )

        wanted = self._columns_used(location)
        if segments and self.is_a_release(own) and self.is_a_release(sections[0]):
            wanted |= set(segments.table.column_names)  # it may bring utterances of its own
        source = read(wanted)
        has_speaker = own.speaker or "speaker" in (segments or source).roles
        is_guessed_from = not isinstance(sections[0], OutputColumns)
        telling = set(filter(may_name_references, source.unread_columns))
        if is_guessed_from and source.unread_columns and (study.attributes is None or not has_speaker):
            source = read(wanted | set(source.unread_columns))
        elif telling and not is_guessed_from and (own.reference or "reference" in (segments or source).roles):
            source = read(wanted | telling)
        return in_turns(study, source) if location == self._location(own) else source

    def _columns_used(self, location: Location) -> set[str]:
        """Every column name that the study may look for in one source."""
        study, own = self._study, self._study.utterances
        names: list[str | None] = ["id", own.id, *(metric.column for metric in study.metrics)]
        if location in map(self._location, self._describing):
            names += [own.speaker, own.audio, own.start, own.end, own.channel, own.duration, own.split]
            names += [own.recording, own.prompt, own.language, own.entities, *own.reference, *own.label]
            names += [*(study.attributes or []), *(study.estimator.tasks if study.estimator else [])]
            names += [*study.watched_attributes, *study.bins]
            names += [key for metadata in study.metadata for key in (metadata.id, metadata.speaker)]
            names += [metadata.recording for metadata in study.metadata]
        for section in self._predicting:
            if location == self._location(section):
                names += [section.id, getattr(section, "model", None), *section.outputs]
                names += [section.recording, section.start, section.end, section.speaker]
                if location != self._location(own):  # what the join is checked against
                    names += [*own.reference[:1], *own.label, own.duration, *REFERENCE_NAMES]
                    names += TEXT_NAMES if "reference" in self.of(own).roles or own.reference else ()
        is_by_recording = any(
            each.recording and location == self._location(each) for each in self._predicting
        )
        return {name for name in names if name and not (is_by_recording and name == ROW_NUMBER)}
