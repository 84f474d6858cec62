"""A study's inputs, joined: one row for each utterance that every model has an answer for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.clips import Clip
from misheard_ingest.corpus.derived_attributes import DERIVED, PREDICTED_PREFIX
from misheard_ingest.corpus.joins import Files
from misheard_ingest.corpus.labels import as_lists, unknown_classes
from misheard_ingest.corpus.outputs import Output, read_output, run_model
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note, counted
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers


@dataclass(frozen=True)
class Corpus:
    """`utterances` has `utterance_id`, and those of `speaker`, `split`, `labels`, `reference`,
    `audio_path`, `audio_data`, `audio_start` and `audio_end` that the study gives."""

    utterances: pa.Table
    outputs: dict[str, Output]
    left_out: pa.Table
    notes: list[Note]
    files: Files
    kept: np.ndarray

    def has(self, column: str) -> bool:
        return column in self.utterances.column_names

    def values(self, column: str, *, as_numbers: bool = False) -> pa.ChunkedArray:
        """One of the user's columns, as numbers where it holds numbers."""
        return self._kept(self.files.holding(column).values(column, as_numbers=as_numbers))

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
    truth = [files.categories(column) for column in study.utterances.label]
    utterances = _utterances(files, truth)
    # Files first, so that a mistake in one is reported before hours of inference.
    outputs = {name: read_output(study, name, files, truth) for name, m in study.models.items() if not m.hub}
    for attribute in study.attributes or []:
        _check_attribute(attribute, files)
    for name in study.models:
        if name not in outputs:
            if "audio_path" not in utterances.column_names:
                raise InputError(f"{study.name}: running {name!r} needs utterances.audio, the audio column.")
            outputs[name] = run_model(study, name, files, truth, _clips(utterances), cache, workers)

    kept, left_out = _choose_utterances(study, files, outputs, truth, notes)
    outputs = {name: outputs[name] for name in study.models}
    if left_out.num_rows:
        utterances = utterances.filter(kept)
        outputs = {name: output.filter(kept) for name, output in outputs.items()}
    _note_unknown_classes(outputs, truth, notes)
    return Corpus(utterances, outputs, left_out, notes, files, kept)


def _note_unknown_classes(
    outputs: dict[str, Output], truth: list[pa.ChunkedArray], notes: list[Note]
) -> None:
    """They are errors of the model, unless it only names a class another way."""
    for name, output in outputs.items():
        predicted = output.columns.get("predicted_labels")
        if predicted is not None and (n := len(unknown := unknown_classes(truth, predicted))):
            text = f"{counted(n, 'prediction')} of a class that no utterance has: {some(pc.unique(unknown))}"
            notes.append(Note("scoring", name, n, text, True))


def _check_attribute(attribute: str, files: Files) -> None:
    if not (files.find(attribute) or attribute in DERIVED or attribute.startswith(PREDICTED_PREFIX)):
        raise files.missing_column(attribute, list(DERIVED))


def _utterances(files: Files, truth: list[pa.ChunkedArray]) -> pa.Table:
    columns = {"utterance_id": files.ids}
    for role in ("speaker", "recording", "prompt", "language", "split"):
        if column := files.role(role):
            columns[role] = files.categories(column)
    if truth:
        columns["labels"] = as_lists(truth)
    if column := files.role("reference"):
        file = files.holding(column)
        columns["reference"] = file.aligned(file.source.text(column))
    if column := files.role("audio"):
        file = files.holding(column)
        audio = file.source.audio(column)
        columns |= {"audio_path": file.aligned(audio["path"]), "audio_data": file.aligned(audio["data"])}
    for role in ("start", "end"):
        if column := files.role(role):
            columns[f"audio_{role}"] = files.holding(column).values(column, as_numbers=True)
    return pa.table(columns)


def _clips(utterances: pa.Table) -> list[Clip]:
    fields = [
        utterances[name].to_pylist() if name in utterances.column_names else [None] * utterances.num_rows
        for name in ("audio_path", "audio_data", "audio_start", "audio_end")
    ]
    return [Clip(*clip) for clip in zip(*fields, strict=True)]


def _choose_utterances(
    study: Study, files: Files, outputs: dict[str, Output], truth: list[pa.ChunkedArray], notes: list[Note]
) -> tuple[np.ndarray, pa.Table]:
    """Which utterances stay, and the id and reason of each one that goes."""
    kept = np.ones(len(files.ids), bool)
    left_out = [pa.table({"utterance_id": pa.array([], files.ids.type), "reason": pa.array([], pa.string())})]

    def leave_out(rows: np.ndarray, reason: str, details: pa.ChunkedArray | None = None) -> None:
        rows = rows & kept
        if n := int(rows.sum()):
            kept[rows] = False
            ids = files.ids.filter(rows)
            reasons = pa.repeat(reason, n) if details is None else details.filter(rows).cast(pa.string())
            left_out.append(pa.table({"utterance_id": ids, "reason": reasons}))
            text = f"{counted(n, 'utterance')} left out, such as {ids[0].as_py()!r}: {reason}"
            notes.append(Note("left out", "utterances", n, text, True))

    for output in outputs.values():
        if (errors := output.columns.get("audio_error")) is not None:
            leave_out(errors.is_valid().to_numpy(), "the audio could not be read", errors)
    if any("predicted_labels" in output.columns for output in outputs.values()):
        leave_out(np.all([slot.is_null().to_numpy() for slot in truth], axis=0), "there is no true label")
    leave_out(~np.any([output.is_present for output in outputs.values()], axis=0), "no model covers it")

    for name, output in outputs.items():
        absent = kept & ~output.is_present
        if not (n := int(absent.sum())):
            continue
        if study.missing_predictions == "error":
            raise InputError(
                f"{output.source}: {name!r} has no prediction for {counted(n, 'utterance')} that other "
                f"models cover: {some(files.ids.filter(absent))}. Add them, or put `missing_predictions: "
                "drop` (leave them out) or `wrong` (count them as errors) in the study."
            )
        if study.missing_predictions == "drop":
            leave_out(absent, f"{name} has no prediction for it")
        else:
            notes.append(
                Note("missing", name, n, f"{counted(n, 'absent prediction')} counted as wrong", True)
            )
    if not kept.any():
        raise InputError(f"{study.name}: no utterance is left to study. {notes[-1].note}.")
    return kept, pa.concat_tables(left_out)
