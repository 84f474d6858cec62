"""A study's inputs, joined: one row for each utterance, with every model's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.clips import Clip
from misheard_ingest.corpus.derived_attributes import DERIVED, PREDICTED_PREFIX
from misheard_ingest.corpus.joins import Files
from misheard_ingest.corpus.labels import Slot, read_slot, unknown_classes
from misheard_ingest.corpus.left_out import Selection
from misheard_ingest.corpus.lists import as_lists
from misheard_ingest.corpus.outputs import Output, read_output, run_model
from misheard_ingest.corpus.references import check_blanks_are_silence, estimates_blanks, read_references
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note, counted
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers

_CHANNEL_NAMES = {"a": 0, "b": 1, "l": 0, "r": 1, "left": 0, "right": 1}


@dataclass(frozen=True)
class Corpus:
    """`utterances` has `utterance_id`, and those of `speaker`, `recording`, `prompt`, `language`, `split`,
    `labels`, `reference`, `other_references`, `audio_path`, `audio_data`, `audio_start`, `audio_end` and
    `audio_channel` that the study gives."""

    utterances: pa.Table
    outputs: dict[str, Output]
    left_out: pa.Table
    notes: list[Note]
    files: Files
    kept: np.ndarray
    slots: list[Slot]
    estimates_blanks: bool

    def has(self, column: str) -> bool:
        return column in self.utterances.column_names

    def values(self, column: str, *, as_numbers: bool = False) -> pa.ChunkedArray:
        """One of the user's columns, as numbers where it holds numbers."""
        file = self.files.holding(column)
        if pa.types.is_nested(file.source.column(column).type) and column in (
            labels := self.files.role_columns("label")
        ):
            return self._kept(self.slots[labels.index(column)].values)
        values = file.values(column, as_numbers=as_numbers)
        is_numeric = pa.types.is_floating(values.type)
        return self._kept(values if is_numeric else self.files.in_one_spelling(column, values))

    def categories(self, column: str) -> pa.ChunkedArray:
        return self._kept(self.files.categories(column))

    def _kept(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        return values.filter(self.kept) if self.left_out.num_rows else values

    @cached_property
    def clips(self) -> Sequence[Clip]:
        return _clips(self.utterances)


def read_corpus(study: Study, cache: Cache, workers: Workers) -> Corpus:
    notes: list[Note] = []
    files = Files(study, notes)
    slots = [read_slot(files, column) for column in study.utterances.label]
    columns = _utterance_columns(files, slots)
    references = read_references(files)
    # Files first, so that a mistake in one is reported before hours of inference.
    outputs = {
        name: read_output(study, name, files, slots, references.get("reference")) for name in files.models
    }
    for attribute in study.attributes or []:
        _check_attribute(attribute, files)
    for name, model in study.models.items():
        if model.hub:
            if "audio_path" not in columns:
                raise InputError(f"{study.name}: running {name!r} needs utterances.audio, the audio column.")
            outputs[name] = run_model(study, name, files, slots, _clips(pa.table(columns)), cache, workers)
    outputs = {name: outputs[name] for name in sorted(outputs, key=[*study.models, *outputs].index)}

    hypotheses = [each.columns["hypothesis"] for each in outputs.values() if "hypothesis" in each.columns]
    if "other_references" in references:
        references = read_references(files, hypotheses)
    if references and study.blank_references == "silent":
        references["reference"] = references["reference"].fill_null("")
    utterances = pa.table(columns | references)
    is_estimated = estimates_blanks(study, utterances)

    selection = Selection(files.ids, notes)
    for output in outputs.values():
        if (errors := output.columns.get("audio_error")) is not None:
            selection.leave_out(errors.is_valid().to_numpy(), "the audio could not be read", errors)
    if any("predicted_labels" in output.columns for output in outputs.values()):
        is_unlabelled = np.all([slot.values.is_null().to_numpy() for slot in slots], axis=0)
        selection.leave_out(is_unlabelled, "there is no true label")
    is_blank = np.zeros(len(utterances), bool)
    if references and hypotheses and not is_estimated:
        is_blank = references["reference"].is_null().to_numpy()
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
    return Corpus(utterances, outputs, left_out, notes, files, kept, slots, is_estimated)


def _note_unknown_classes(outputs: dict[str, Output], slots: list[Slot], notes: list[Note]) -> None:
    """They are errors of the model, unless it only names a class another way."""
    for name, output in outputs.items():
        predicted = output.columns.get("predicted_labels")
        if predicted is not None and (n := len(unknown := unknown_classes(slots, predicted))):
            text = f"{counted(n, 'prediction')} of a class that no utterance has: {some(pc.unique(unknown))}"
            notes.append(Note("scoring", name, n, text, True))


def _check_attribute(attribute: str, files: Files) -> None:
    if not (files.find(attribute) or attribute in DERIVED or attribute.startswith(PREDICTED_PREFIX)):
        raise files.missing_column(attribute, list(DERIVED))


def _utterance_columns(files: Files, slots: list[Slot]) -> dict[str, pa.ChunkedArray]:
    columns = {"utterance_id": files.ids}
    for role in ("speaker", "recording", "prompt", "language", "split"):
        if column := files.role(role):
            columns[role] = files.categories(column)
    if slots:
        columns["labels"] = as_lists([slot.values for slot in slots])
    if column := files.role("audio"):
        file = files.holding(column)
        audio = file.source.audio(column)
        columns |= {"audio_path": file.aligned(audio["path"]), "audio_data": file.aligned(audio["data"])}
    for role in ("start", "end"):
        if column := files.role(role):
            columns[f"audio_{role}"] = files.holding(column).values(column, as_numbers=True)
    if column := files.role("channel"):
        columns["audio_channel"] = _channels(files, column)
    return columns


def _channels(files: Files, column: str) -> pa.ChunkedArray:
    file = files.holding(column)
    given = file.categories(column)
    names = pc.unique(given).drop_null()
    numbers = []
    for name in names.to_pylist():
        digits = name.removesuffix(".0")
        numbers.append(
            int(digits) if digits.isdecimal() and len(digits) < 5 else _CHANNEL_NAMES.get(name.lower())
        )
        if numbers[-1] is None:
            raise InputError(
                f"{file.source.name}: column {column!r} holds {some([name])}. A channel is a number from 0, "
                "A or B, or left or right. Leave the cell empty to mix the channels."
            )
    return pa.array(numbers, pa.int32()).take(pc.index_in(given, names))


def _clips(utterances: pa.Table) -> list[Clip]:
    fields = [
        utterances[name].to_pylist() if name in utterances.column_names else [None] * utterances.num_rows
        for name in ("audio_path", "audio_data", "audio_start", "audio_end", "audio_channel")
    ]
    return [Clip(*clip) for clip in zip(*fields, strict=True)]
