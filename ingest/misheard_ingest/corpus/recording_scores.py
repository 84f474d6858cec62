"""Scores the models that give whole recordings, leaving the same row for a turn as a clip has."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.recordings.outputs import WholeOutput, voice_column
from misheard_ingest.corpus.recordings.timeline import Timeline
from misheard_ingest.corpus.utterances import as_list
from misheard_ingest.debris import without_debris
from misheard_ingest.errors import InputError
from misheard_ingest.readers.source import Source
from misheard_ingest.runtime.progress import progress
from misheard_ingest.scoring.batch import Settings
from misheard_ingest.scoring.languages.codes import language_code
from misheard_ingest.scoring.limits import TranscriptError
from misheard_ingest.scoring.recordings.scorer import Recording, ScoredRecording, score_recording
from misheard_ingest.scoring.recordings.speech import Heard
from misheard_ingest.scoring.scorer import usual_of
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers

MAX_CHARACTERS = 2_000_000  # about forty hours of speech
_HEAVY_CHARACTERS = 8_000_000

Times = list[tuple[float, float]]


def score_recordings(
    study: Study, corpus: Corpus, normalizer: str, references: pa.Table, workers: Workers
) -> dict[str, pa.Table]:
    """Each model's scores, a row an utterance. `references` are as scoring gave them, turn by turn."""
    outputs = {name: output.whole for name, output in corpus.outputs.items() if output.whole}
    timeline, source = corpus.timeline, corpus.files.utterances
    usual = usual_of(corpus.utterances["reference"], normalizer, study.language)
    settings = Settings(normalizer, usual, source.has_alternatives, study.replace)
    try:
        scored = _scored(study, timeline, outputs, _unscored_times(source), settings, workers)
    except TranscriptError as error:
        raise InputError(f"{source.place(error.row)}: the transcript {error.problem}") from None
    order = np.argsort(np.concatenate(list(timeline.recordings.values())))[corpus.kept]
    first_readings = pa.chunked_array([each.normalized_references for each in scored], pa.string()).take(
        order
    )
    tables = {}
    for model, name in enumerate(outputs):
        table = pa.Table.from_batches([each.models[model] for each in scored]).take(order)
        # A turn takes its recording's language, which may not be the one that it seems to have alone.
        used = pc.coalesce(table["scored_reference"], first_readings)
        differing = pc.if_else(pc.equal(used, references["normalized_reference"]), None, used)
        tables[name] = table.drop_columns("scored_reference").append_column("scored_reference", differing)
    return tables


def _scored(
    study: Study,
    timeline: Timeline,
    outputs: Mapping[str, WholeOutput],
    unscored: Mapping[str, Times],
    settings: Settings,
    workers: Workers,
) -> list[ScoredRecording]:
    languages = as_list(timeline.utterances, "language")
    counts_speaker_errors = any(metric.needs == "speakers" for metric in study.metrics)

    def recordings() -> Iterator[Recording]:
        for name, rows in timeline.recordings.items():
            turns = [timeline.turns[row] for row in rows]
            heard = [
                _heard(_outside(output.of_turn(rows[0]), unscored.get(name, [])))
                for output in outputs.values()
            ]
            _check_length(study.name, name, sum(len(turn.references[0]) for turn in turns))
            for output, each in zip(outputs.values(), heard, strict=True):
                _check_length(output.joined.source.name, name, len(each.text))
            commonest, _ = Counter(languages[row] for row in rows).most_common(1)[0]
            language = language_code(commonest) or language_code(study.language)
            yield Recording(rows, turns, language, heard, settings, counts_speaker_errors)

    size = sum(output.pieces["text"].nbytes for output in outputs.values())
    scored = []
    with progress("Aligning recordings", len(timeline.recordings)) as advance:
        for each in workers.map(
            score_recording, recordings(), "heavy" if size > _HEAVY_CHARACTERS else "light"
        ):
            scored.append(each)
            advance(1)
    return scored


def _unscored_times(source: Source) -> dict[str, Times]:
    """By recording, the time that an stm file marks as not scored."""
    times: dict[str, Times] = {}
    if source.spans is not None:
        for span in source.spans.filter(source.spans["id"].is_null()).to_pylist():
            times.setdefault(span["recording"], []).append((span["start"], span["end"]))
    return times


def _outside(pieces: pa.Table, times: Times) -> pa.Table:
    if not times or not {"start", "end"} <= set(pieces.column_names):
        return pieces
    middles = (pieces["start"].to_numpy() + pieces["end"].to_numpy()) / 2
    return pieces.filter(~np.any([(start <= middles) & (middles < end) for start, end in times], axis=0))


def _check_length(file: str, recording: str, n_characters: int) -> None:
    if n_characters > MAX_CHARACTERS:
        raise InputError(
            f"{file}: the recording {recording!r} has {n_characters:,} characters; the limit is "
            f"{MAX_CHARACTERS:,}. Split it into several."
        )


def _heard(pieces: pa.Table) -> Heard:
    texts = pc.utf8_trim_whitespace(without_debris(pieces["text"]))
    sizes = pc.utf8_length(texts).to_numpy().astype(np.int64) + 1
    starts = speakers = None
    if "start" in pieces.column_names and pieces["start"].null_count < len(pieces):
        starts = pc.fill_null_forward(pieces["start"]).fill_null(0).to_numpy()
    if voices := voice_column(pieces):
        labels = pc.fill_null_backward(pc.fill_null_forward(pieces[voices]))
        speakers = pc.index_in(labels, pc.unique(labels)).to_numpy().astype(np.int64)
    return Heard(" ".join(texts.to_pylist()), np.cumsum(sizes) - sizes, starts, speakers)
