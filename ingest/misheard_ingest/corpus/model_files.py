"""The sources that hold the models' output, and how their rows meet the utterances."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from misheard_ingest.corpus import long_tables
from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.join_check import (
    Side,
    are_same_sentences,
    check_labels,
    checked_rows,
    rows_by_reference,
)
from misheard_ingest.corpus.joins import Joined, join_by_id, no_id
from misheard_ingest.corpus.recordings.outputs import WholeOutput, is_by_recording, join_by_recording
from misheard_ingest.corpus.sources import REFERENCE_NAMES, TEXT_NAMES, may_name_references
from misheard_ingest.errors import InputError
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.source import Source, fold
from misheard_ingest.readers.timed import tables
from misheard_ingest.study.settings import Study
from misheard_ingest.study.sources import OutputColumns


@dataclass(frozen=True)
class ModelFile:
    """One model's output: the study's names for its columns, and its rows lined up with the utterances."""

    columns: OutputColumns
    joined: Joined
    whole: WholeOutput | None = None


def join_model_files(study: Study, files: Files, notes: list[Note]) -> dict[str, ModelFile]:
    """Every model that is read and not run, those of `models` first."""
    found: dict[str, tuple[str, OutputColumns, Source]] = {}
    for name, model in study.models.items():
        if not model.hub:
            is_own = files.sources.are_one(model, study.utterances) and not files.has_grown
            found[name] = f"models.{name}", model, files.utterances if is_own else files.sources.of(model)
    if long := study.predictions:
        for name, source in long_tables.by_model(files.sources.of(long), long.model).items():
            if name in study.models:
                raise InputError(f"{study.name}: {source.name} has a model {name!r} too. Rename one.")
            found[name] = "predictions", long, source
    return {
        name: _model_file(name, f"{study.name}: {section}", columns, source, files, notes)
        for name, (section, columns, source) in found.items()
    }


def _model_file(
    name: str, section: str, columns: OutputColumns, source: Source, files: Files, notes: list[Note]
) -> ModelFile:
    if is_by_recording(columns, source, files):
        whole = join_by_recording(name, section, columns, source, files, notes)
        return ModelFile(columns, whole.joined, whole)
    return ModelFile(columns, _join(name, section, columns, source, files, notes))


def _join(
    name: str, section: str, columns: OutputColumns, source: Source, files: Files, notes: list[Note]
) -> Joined:
    shared_name = source.find(files.id_column)
    id_column = columns.id or source.roles.get("id") or shared_name or source.find("id")
    if source is files.utterances and id_column == shared_name:
        return Joined(source)
    outputs = {*map(fold, files.sources.outputs_in(columns)), fold(source.roles.get("hypothesis", ""))}
    own_reference = _reference_column(source, files, outputs)
    if not id_column:
        rows = rows_by_reference(*_sides(source, own_reference, files)) if own_reference else None
        if rows is None or not own_reference:
            raise no_id(section, source)
        notes.append(Note("matched", name, None, f"{source.name} has no id, so its references were matched"))
        notes.append(Joined(source, rows).note(name, own_reference))
        return Joined(source, rows)

    joined = join_by_id(files.ids, files.utterances, source, id_column)
    if own_reference:
        by_id = np.arange(len(files.ids)) if joined.rows is None else joined.rows
        rows, caveats = checked_rows(name, by_id, files.ids, *_sides(source, own_reference, files))
        notes += caveats
        joined = joined if rows is by_id else Joined(source, rows)
    for label in files.role_columns("label") if columns.predicted_label or columns.ranked_labels else []:
        if source.find(label) and fold(label) not in outputs:
            check_labels(files.ids, files.holding(label), joined, label)
    if (
        source.pieces
        and source.layout == tables.LAYOUT
        and (n := len(source.pieces.table)) > len(source.table)
    ):
        text = f"Joined {counted(n, 'row')} into {counted(len(source.table), 'recording')}."
        notes.append(Note("read", source.name, None, text, True))
    if name not in files.releases or joined.n_unused:  # a release has a note on what it covers
        notes.append(joined.note(name, id_column))
    return joined


def _reference_column(source: Source, files: Files, outputs: set[str]) -> str | None:
    """The column in which a model's file repeats the references."""
    reference = files.role("reference")
    if not reference or source is files.utterances:
        return None
    sure = (source.roles.get("reference") or reference, reference, *REFERENCE_NAMES)
    texts = [field.name for field in source.table.schema if field.type in (pa.string(), pa.large_string())]
    for name in (*sure, *TEXT_NAMES, *filter(may_name_references, texts)):
        is_free = source.find(name) and fold(name) not in outputs
        if is_free and (name in sure or are_same_sentences(*_sides(source, name, files))):
            return str(name)
    return None


def _sides(source: Source, own_reference: str, files: Files) -> tuple[Side, Side]:
    def side(reference: str, texts: Joined, times: Joined) -> Side:
        seconds = times.values(duration, as_numbers=True) if duration and source.find(duration) else None
        return Side(texts.source.name, texts.transcripts(reference)[0], seconds)

    reference, duration = str(files.role("reference")), files.role("duration")
    return (
        side(reference, files.holding(reference), files.holding(duration or reference)),
        side(own_reference, Joined(source), Joined(source)),
    )
