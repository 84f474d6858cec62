"""What one model said about each utterance, from its file or by running it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.clips import Clip
from misheard_ingest.corpus.entities import read_entities
from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.join_check import check_outputs
from misheard_ingest.corpus.joins import Joined
from misheard_ingest.corpus.labels import SET_SEPARATOR, Slot, check_comparable
from misheard_ingest.corpus.lists import as_columns, as_lists
from misheard_ingest.corpus.model_files import ModelFile
from misheard_ingest.corpus.recordings.outputs import WholeOutput
from misheard_ingest.corpus.unfilled import unanswered
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.settings import Study
from misheard_ingest.study.sources import OutputColumns
from misheard_ingest.workers import Workers

Columns = dict[str, pa.ChunkedArray]


@dataclass(frozen=True)
class Output:
    """A model's output, a row for each utterance.

    `columns` has those of `is_correct`, `predicted_labels`, `ranked_labels`, `predicted_entities`,
    `hypothesis`, `confidence` and `audio_error` that apply. `measurements` has the column of each mean
    metric, by metric name.
    A release `covers` the test set of its day. `is_a_column` if it stands in the utterances' own table.
    """

    source: str
    columns: Columns
    is_present: np.ndarray
    revision: str | None = None
    measurements: Columns = field(default_factory=dict)
    covers: np.ndarray | None = None
    is_a_column: bool = False
    whole: WholeOutput | None = None
    """Transcripts of whole recordings. `hypothesis` is then blank, until scoring shares them out."""

    def filter(self, keep: np.ndarray) -> Output:
        return replace(
            self,
            columns={name: values.filter(keep) for name, values in self.columns.items()},
            measurements={name: values.filter(keep) for name, values in self.measurements.items()},
            is_present=self.is_present[keep],
            covers=None if self.covers is None else self.covers[keep],
        )


def read_output(
    study: Study,
    name: str,
    model_file: ModelFile,
    files: Files,
    truth: list[Slot],
    references: list[pa.ChunkedArray],
) -> Output:
    model, file = model_file.columns, model_file.joined
    source = file.source
    hypothesis = model.hypothesis or source.roles.get("hypothesis")
    is_present = file.has_record([])
    is_a_column = source is files.utterances
    is_shared = is_a_column and name not in study.releases  # a release's blanks show the test set growing
    columns: Columns = {}
    if model_file.whole:
        columns["hypothesis"] = pa.chunked_array([pa.nulls(len(is_present), pa.string())])
    elif model.correct:
        columns["is_correct"] = file.aligned(source.flags(model.correct))
        is_present = columns["is_correct"].is_valid().to_numpy()
    elif answers := model.predicted_label or model.ranked_labels[:1]:
        columns |= _label_columns(study, name, truth, *_read_labels(model, file, truth))
        is_present = file.has_record(answers)
        if len(truth) == 1 and not truth[0].holds_sets:
            is_present &= ~unanswered(file, answers[0], truth[0].values, is_shared=is_shared, is_label=True)
    elif hypothesis:
        if not (model.path or model.table or model.hypothesis) and hypothesis == files.role("reference"):
            raise InputError(f"{study.name}: models.{name} needs `path`, the file of its transcripts.")
        columns["hypothesis"] = file.transcripts(hypothesis, references)[0]
        is_present = file.has_record([hypothesis])
        if references and (lacking := unanswered(file, hypothesis, references[0], is_shared=is_shared)).any():
            is_present &= ~lacking
            columns["hypothesis"] = pc.if_else(lacking, None, columns["hypothesis"])
        if references and not is_a_column:
            check_outputs(source.name, columns["hypothesis"], files.utterances.name, references[0], files.ids)
    if model.predicted_entities:
        if not files.role("entities"):
            raise InputError(
                f"{study.name}: {name!r} predicts slots. Name the true ones: utterances.entities."
            )
        # Spans and tags count in the model's own words, where it has any.
        texts = columns.get("hypothesis", next(iter(references), None))
        columns["predicted_entities"] = read_entities(file, model.predicted_entities, texts)
    if model.confidence:
        columns["confidence"] = file.values(model.confidence, as_numbers=True)
    return Output(source.name, columns, is_present, is_a_column=is_a_column, whole=model_file.whole)


def run_model(
    study: Study,
    name: str,
    truth: list[Slot],
    clips: Sequence[Clip],
    languages: list[str | None],
    cache: Cache,
    workers: Workers,
) -> Output:
    from misheard_ingest.inference import infer

    model = study.models[name]
    hub = str(model.hub)
    inference = infer(
        hub,
        clips,
        cache,
        workers,
        revision=model.revision,
        language=model.language,
        precision=model.precision,
        spoken=languages if any(languages) else None,
    )
    table = inference.table
    if not table["error"].null_count:
        raise InputError(
            f"{study.name}: {name!r} could read none of the audio (the first clip: {table['error'][0]}). "
            "Check the paths in the audio column."
        )
    columns = {"confidence": table["confidence"], "audio_error": table["error"]}
    if inference.task == "asr":
        columns["hypothesis"] = table["hypothesis"]
    else:
        ranked = as_columns(table["ranked_labels"]) if len(truth) == 1 else []
        columns |= _label_columns(study, name, truth, as_columns(table["labels"]), ranked)
    is_present = table["error"].is_null().to_numpy()
    return Output(hub, columns, is_present, inference.revision)


def _read_labels(
    model: OutputColumns, file: Joined, truth: list[Slot]
) -> tuple[list[pa.ChunkedArray], list[pa.ChunkedArray]]:
    """The label of each slot, and the guesses from best to worst."""
    plain = Slot(pa.chunked_array([], pa.string()))
    ranked = [guess for column in model.ranked_labels for guess in plain.read_predicted(file, column)]
    slots = truth if len(truth) == len(model.predicted_label) else [plain] * len(model.predicted_label)
    predicted = [
        slot.read_predicted(file, name) for slot, name in zip(slots, model.predicted_label, strict=True)
    ]
    if len(predicted) == 1 and not ranked and len(predicted[0]) > 1:
        # One column of lists holds the slots when there are several, and a ranking otherwise.
        return (predicted[0], []) if len(truth) > 1 else (predicted[0][:1], predicted[0])
    return [guesses[0] for guesses in predicted] or ranked[:1], ranked


def _label_columns(
    study: Study,
    name: str,
    truth: list[Slot],
    slots: list[pa.ChunkedArray],
    ranked: list[pa.ChunkedArray],
) -> Columns:
    whose = f"{study.name}: {name!r}"
    if len(slots) != len(truth) or (ranked and len(truth) > 1):
        raise InputError(
            f"{whose} predicts {1 if ranked else len(slots)} label(s) for each utterance, "
            f"but utterances.label names {len(truth)}. Name one true column for each predicted one."
        )
    if ranked and truth[0].holds_sets and pc.any(pc.match_substring(truth[0].values, SET_SEPARATOR)).as_py():
        raise InputError(
            f"{whose} ranks labels, but the true labels are sets. Give its `predicted_label` alone."
        )
    slots = [true.in_own_spelling(slot) for true, slot in zip(truth, slots, strict=True)]
    for true, slot in zip(truth, slots, strict=True):
        check_comparable(true, slot, whose)
    columns = {"predicted_labels": as_lists(slots)}
    if ranked:
        ranked = [truth[0].in_own_spelling(guess) for guess in ranked]
        is_runner_up_list = not pc.all(pc.equal(ranked[0], slots[0])).as_py()
        columns["ranked_labels"] = as_lists(slots + ranked if is_runner_up_list else ranked)
    return columns


def with_measurements(
    study: Study, name: str, output: Output, files: Files, model_files: dict[str, ModelFile]
) -> Output:
    """A mean reads the model's own file or, where no model's file has the column, the utterances'."""
    own_file = model_files[name].joined if name in model_files else None
    measurements = {}
    for metric in study.metrics:
        if column := metric.column:
            is_per_model = own_file and any(each.joined.source.names(column) for each in model_files.values())
            file = own_file if is_per_model else files.find(column) or own_file
            measurements[metric.name] = (file or files.tables[0]).values(column, as_numbers=True)
    return replace(output, measurements=measurements)
