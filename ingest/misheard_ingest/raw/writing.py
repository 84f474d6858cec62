"""Scores and measures a corpus, and writes it all to the raw tables."""

import json
import math
from dataclasses import asdict
from datetime import UTC, datetime
from fractions import Fraction
from importlib.metadata import version

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.acoustics import ACOUSTIC_ATTRIBUTES, measure
from misheard_ingest.audio.clips import NO_AUDIO
from misheard_ingest.audio.features import SOUND_PRINT
from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES, NEEDED_MEASURES, VOICE_PRINT
from misheard_ingest.content.names import CONTENT_ATTRIBUTES
from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.attribute_choice import derived_names
from misheard_ingest.corpus.attributes import collect_attributes, given_duration
from misheard_ingest.corpus.derived_attributes import PREDICTED_PREFIX, RATE_ATTRIBUTES, TEXT_ATTRIBUTES
from misheard_ingest.corpus.metric_choice import choose_metrics, metric_row
from misheard_ingest.corpus.reference_sampling import referenced_share
from misheard_ingest.corpus.transcripts import Transcripts, score_transcripts
from misheard_ingest.errors import InputError
from misheard_ingest.inference.run import voice_prints
from misheard_ingest.notes import Note, counted
from misheard_ingest.raw.format_version import SCHEMA_VERSION
from misheard_ingest.raw.ratio_terms import write_ratio_terms
from misheard_ingest.raw.tables import RawTables, per_utterance
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers

LIBRARIES = (
    "duckdb",
    "dbt-core",
    "dbt-duckdb",
    "numpy",
    "pyarrow",
    "rapidfuzz",
    "scipy",
    "soundfile",
    "av",
    "librosa",
)
_UNSTORED = ("audio_error", "predicted_entities")
_UTTERANCE_COLUMNS = (
    "utterance_id",
    "speaker",
    "recording",
    "prompt",
    "split",
    "labels",
    "reference",
    "audio_path",
    "audio_start",
    "audio_end",
    "audio_channel",
)


def needs_estimates(study: Study, corpus: Corpus) -> bool:
    uses_metric = any(metric.needs == "estimates" for metric in choose_metrics(study, corpus))
    return uses_metric or any(name.startswith(PREDICTED_PREFIX) for name in derived_names(study, corpus))


def write_raw_tables(
    connection: duckdb.DuckDBPyConnection, study: Study, corpus: Corpus, cache: Cache, workers: Workers
) -> None:
    notes: list[Note] = []
    metrics = choose_metrics(study, corpus)
    is_estimated = any(metric.needs == "estimates" for metric in metrics)
    derived = derived_names(study, corpus)
    raw = RawTables(connection)
    raw.add_rows("metrics", [metric_row(study, corpus, metric) for metric in metrics], "metric_id")

    needs_counts = bool(derived & {*TEXT_ATTRIBUTES, *RATE_ATTRIBUTES, "voice"})
    transcripts = score_transcripts(
        study, corpus, cache, workers, needs_counts, blank_is_unknown=is_estimated
    )
    notes += transcripts.notes
    measured = transcripts.counts | _measure_audio(raw, study, corpus, derived, cache, workers, notes)
    if derived & CONTENT_ATTRIBUTES.keys() and corpus.has("reference"):
        measured |= _read_content(study, corpus, blank_is_unknown=is_estimated)
    attributes = collect_attributes(study, corpus, measured, connection, notes)
    raw.add_rows(
        "attributes",
        [{"attribute": a.name, "origin": a.origin, "n_bins": a.n_bins, "edges": a.edges} for a in attributes],
        "attribute_id",
    )
    raw.add_rows("watch", [group.model_dump() for group in study.watch], "watch_id")
    raw.add_attribute_values([attribute.values for attribute in attributes], corpus.utterances.num_rows)

    given = {name: corpus.utterances[name] for name in _UTTERANCE_COLUMNS if corpus.has(name)}
    raw.set_table("utterances", [per_utterance(given | transcripts.references)])
    raw.add_table("left_out", corpus.left_out)
    _write_outputs(raw, study, corpus, transcripts, [metric.name for metric in metrics])
    notes += write_ratio_terms(raw, study, corpus, metrics, transcripts)
    for model_id, output in enumerate(corpus.outputs.values(), 1):
        if output.covers is not None and not output.covers.all():
            raw.remove_outputs(model_id, ~output.covers)
    share = referenced_share(study, corpus, attributes, connection, notes) if is_estimated else None
    raw.add_rows("notes", [asdict(note) for note in corpus.notes + notes], "note_id")
    raw.add_rows("study", [_study_row(study, corpus, transcripts, share)])


def _read_content(study: Study, corpus: Corpus, *, blank_is_unknown: bool) -> dict[str, pa.ChunkedArray]:
    if blank_is_unknown and corpus.utterances["reference"].null_count:
        return {}
    from misheard_ingest.content.flags import content_flags

    languages = corpus.utterances["language"] if corpus.has("language") else None
    return content_flags(corpus.utterances["reference"], languages, study.language)


def _measure_audio(
    raw: RawTables,
    study: Study,
    corpus: Corpus,
    derived: set[str],
    cache: Cache,
    workers: Workers,
    notes: list[Note],
) -> dict[str, pa.ChunkedArray]:
    duration = given_duration(study, corpus)
    known = {} if duration is None else {"total_duration": duration}
    wanted = {RATE_ATTRIBUTES.get(name, name) for name in derived} & ACOUSTIC_ATTRIBUTES.keys() - known.keys()
    cohorts = derived & COHORT_ATTRIBUTES.keys()
    wanted |= cohorts
    # A layout's own audio column is opened only when an attribute needs it: people often lack the clips.
    if corpus.has("audio_path") and (wanted or study.utterances.audio):
        table = measure(corpus.clips, wanted.union(NEEDED_MEASURES if cohorts else ()), cache, workers)
        errors = table["audio_error"].drop_null()
        if wanted and len(errors) == table.num_rows:
            raise InputError(
                f"{corpus.files.utterances.name}: none of the audio could be read (the first clip, "
                f"{corpus.clips[0].path}: {errors[0]}). Check the audio paths, or remove {min(wanted)!r}."
            )
        if n_unnamed := pc.sum(pc.equal(errors, NO_AUDIO)).as_py() or 0:
            text = f"none is named for {counted(n_unnamed, 'utterance')}"
            notes.append(Note("audio", "audio", n_unnamed, text, bool(wanted)))
        if n_unread := len(errors) - n_unnamed:
            text = f"{counted(n_unread, 'clip')} could not be read; utterance_acoustics.audio_error says why"
            notes.append(Note("audio", "audio", n_unread, text, True))
        known = dict(zip(table.column_names, table.columns, strict=True)) | known
    if known:
        stored = {name: known[name] for name in known if name != SOUND_PRINT}
        raw.set_table("acoustics", [per_utterance(stored)])
    if "voice" in derived and study.voice_model and SOUND_PRINT in known:
        known[VOICE_PRINT] = voice_prints(study.voice_model, corpus.clips, cache, workers)
    return known


def _write_outputs(
    raw: RawTables, study: Study, corpus: Corpus, transcripts: Transcripts, metric_names: list[str]
) -> None:
    places = {name: place for place, name in enumerate(study.releases, 1)}
    models = [
        {"model": name, "source": o.source, "revision": o.revision, "release_order": places.get(name)}
        for name, o in corpus.outputs.items()
    ]
    raw.add_rows("models", models, "model_id")
    transcribed, predicted = [], []
    for model_id, (name, output) in enumerate(corpus.outputs.items(), 1):
        columns = {key: values for key, values in output.columns.items() if key not in _UNSTORED}
        measured = {}
        if "hypothesis" in columns:
            columns |= transcripts.models.get(name, {})
            if (errors := columns.pop("speaker_errors", None)) is not None:
                measured["cpwer"] = {"measurement": errors, "weight": columns["reference_words"]}
            transcribed.append(per_utterance(columns, model_id=model_id))
        elif columns:
            if "is_correct" in columns:
                columns["is_correct"] = pc.fill_null(columns["is_correct"], False)
            predicted.append(per_utterance(columns, model_id=model_id))
        measured |= {metric: {"measurement": values} for metric, values in output.measurements.items()}
        for metric, terms in measured.items():
            metric_id = metric_names.index(metric) + 1
            raw.add_table("measurements", per_utterance(terms, model_id=model_id, metric_id=metric_id))
    raw.set_table("transcripts", transcribed)
    raw.set_table("predictions", predicted)


def _study_row(
    study: Study, corpus: Corpus, transcripts: Transcripts, share: float | None
) -> dict[str, object]:
    n = corpus.utterances.num_rows
    return {
        "schema_version": SCHEMA_VERSION,
        "study_file": study.name,
        "ingested_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "min_support": float(study.min_support),
        "min_count": math.ceil(Fraction(study.min_support) * n),
        "max_length": study.max_length,
        "redundancy_threshold": study.redundancy_threshold,
        "missing_predictions": study.missing_predictions,
        "normalizer": transcripts.normalizer,
        "normalizer_version": transcripts.normalizer_version,
        "has_speakers": corpus.has("speaker") and corpus.utterances["speaker"].null_count < n,
        "referenced_share": share,
        "misheard_version": version("misheard"),
        "library_versions": json.dumps({library: version(library) for library in LIBRARIES}),
        "settings": study.model_dump_json(exclude_defaults=True),
    }
