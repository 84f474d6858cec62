"""A study's inputs, joined: one row for each utterance, with every model's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.clips import Clip
from misheard_ingest.corpus.derived_attributes import DERIVED, PREDICTED_PREFIX
from misheard_ingest.corpus.entities import with_true_entities
from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.labels import Slot, read_slot, unknown_classes
from misheard_ingest.corpus.left_out import Selection
from misheard_ingest.corpus.model_files import join_model_files
from misheard_ingest.corpus.outputs import Output, read_output, run_model, with_measurements
from misheard_ingest.corpus.recordings.timeline import Timeline, timeline_of
from misheard_ingest.corpus.references import (
    check_blanks_are_silence,
    estimates_blanks,
    read_references,
    with_settled_references,
)
from misheard_ingest.corpus.releases import coverage_notes, with_coverage
from misheard_ingest.corpus.utterances import as_list, clips_of, utterance_columns
from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.source import Source
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers


@dataclass(frozen=True)
class Corpus:
    """`utterances` has `utterance_id`, and those of `speaker`, `recording`, `prompt`, `language`, `split`,
    `labels`, `entities`, `reference`, `other_references`, `audio_path`, `audio_data`, `audio_start`,
    `audio_end` and `audio_channel` that the study gives."""

    utterances: pa.Table
    outputs: dict[str, Output]
    left_out: pa.Table
    notes: list[Note]
    files: Files
    kept: np.ndarray
    slots: list[Slot]
    estimates_blanks: bool
    timeline: Timeline

    def has(self, column: str) -> bool:
        return column in self.utterances.column_names

    def values(self, column: str, *, as_numbers: bool = False) -> pa.ChunkedArray:
        """One of the user's columns, as numbers where it holds numbers."""
        for label, slot in zip(self.files.role_columns("label"), self.slots, strict=False):
            if label == column and slot.holds_sets:
                return self._kept(slot.values)
        values = self.files.holding(column).values(column, as_numbers=as_numbers)
        is_numeric = pa.types.is_floating(values.type)
        return self._kept(values if is_numeric else self.files.in_one_spelling(column, values))

    def categories(self, column: str) -> pa.ChunkedArray:
        return self._kept(self.files.categories(column))

    def _kept(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        return values.filter(self.kept) if self.left_out.num_rows else values

    @cached_property
    def clips(self) -> Sequence[Clip]:
        return clips_of(self.utterances)


def read_corpus(study: Study, cache: Cache, workers: Workers) -> Corpus:
    notes: list[Note] = []
    files = Files(study, notes)
    slots = [read_slot(files, column) for column in study.utterances.label]
    utterances = pa.table(utterance_columns(files, slots) | read_references(files))
    outputs = with_coverage(study, _outputs(study, files, slots, utterances, cache, workers, notes))
    hypotheses = [each.columns["hypothesis"] for each in outputs.values() if "hypothesis" in each.columns]
    utterances = with_settled_references(study, files, utterances, hypotheses)
    utterances = with_true_entities(files, utterances)
    timeline = timeline_of(files, utterances, is_aligned=any(each.whole for each in outputs.values()))
    utterances = timeline.utterances
    is_estimated = estimates_blanks(study, utterances)

    selection = Selection(files.ids, notes)
    selection.leave_out_unscorable(outputs, slots)
    is_blank = np.zeros(len(utterances), bool)
    if "reference" in utterances.column_names and hypotheses and not is_estimated:
        is_blank = utterances["reference"].is_null().to_numpy()
    if study.blank_references == "untranscribed":
        selection.leave_out(is_blank, "it is not transcribed")
    selection.settle_missing_predictions(study, outputs)
    kept, left_out = selection.kept, selection.left_out
    if not kept.any():
        raise InputError(f"{study.name}: no utterance is left to study. {notes[-1].note}.")
    check_blanks_are_silence(files, is_blank & kept, hypotheses)

    if left_out.num_rows:
        utterances = utterances.filter(kept)
        outputs = {name: output.filter(kept) for name, output in outputs.items()}
    _note_unknown_classes(outputs, slots, notes)
    notes += coverage_notes(study, outputs)
    return Corpus(utterances, outputs, left_out, notes, files, kept, slots, is_estimated, timeline)


def _outputs(
    study: Study,
    files: Files,
    slots: list[Slot],
    utterances: pa.Table,
    cache: Cache,
    workers: Workers,
    notes: list[Note],
) -> dict[str, Output]:
    # Files first, so that a mistake in one is reported before hours of inference.
    model_files = join_model_files(study, files, notes)
    references = [utterances["reference"]] if "reference" in utterances.column_names else []
    outputs = {
        name: read_output(study, name, file, files, slots, references) for name, file in model_files.items()
    }
    for attribute in (*(study.attributes or []), *study.watched_attributes):
        _check_attribute(study, attribute, files, [file.joined.source for file in model_files.values()])
    for name, model in study.models.items():
        if model.hub:
            if "audio_path" not in utterances.column_names:
                raise InputError(f"{study.name}: running {name!r} needs utterances.audio, the audio column.")
            languages = [language or study.language for language in as_list(utterances, "language")]
            outputs[name] = run_model(study, name, slots, clips_of(utterances), languages, cache, workers)
    names = dict.fromkeys([*study.models, *outputs])
    return {name: with_measurements(study, name, outputs[name], files, model_files) for name in names}


def _note_unknown_classes(outputs: dict[str, Output], slots: list[Slot], notes: list[Note]) -> None:
    """They are errors of the model, unless it only names a class another way."""
    for name, output in outputs.items():
        predicted = output.columns.get("predicted_labels")
        if predicted is not None and (n := len(unknown := unknown_classes(slots, predicted))):
            text = f"{counted(n, 'prediction')} of a class that no utterance has: {some(pc.unique(unknown))}"
            notes.append(Note("scoring", name, n, text, True))


def _check_attribute(study: Study, name: str, files: Files, model_sources: list[Source]) -> None:
    if files.column_for(name) or name in DERIVED or name.startswith(PREDICTED_PREFIX):
        return
    if holder := next((source for source in model_sources if source.names(name)), None):
        raise InputError(
            f"{study.name}: {name!r} is a column of {holder.name}, which gives no attributes. "
            "List that file under `metadata` too."
        )
    sources = [table.source for table in files.tables]
    columns = [
        column for source in sources for column in (*source.table.column_names, *source.unread_columns)
    ]
    raise InputError(
        f"{study.name}: {name!r} is not a column of {' or '.join(source.name for source in sources)}. "
        + suggest(name, [*columns, *DERIVED])
    )
