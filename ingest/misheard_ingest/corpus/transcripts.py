"""Scores every model's transcripts against the corpus's references."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.kept_scores import KeptScores
from misheard_ingest.corpus.outputs import Columns
from misheard_ingest.errors import InputError
from misheard_ingest.notes import Note, counted
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers


@dataclass(frozen=True)
class Transcripts:
    normalizer: str | None = None
    normalizer_version: str | None = None
    references: Columns = field(default_factory=dict)
    counts: Columns = field(default_factory=dict)
    models: dict[str, Columns] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def score_transcripts(
    study: Study,
    corpus: Corpus,
    cache: Cache,
    workers: Workers,
    needs_counts: bool,
    *,
    blank_is_unknown: bool,
) -> Transcripts:
    """A blank reference is an empty one, unless `blank_is_unknown`: then its utterance has no scores."""
    hypotheses = {
        name: o.columns["hypothesis"]
        for name, o in corpus.outputs.items()
        if "hypothesis" in o.columns and not o.whole
    }
    has_whole = any(output.whole for output in corpus.outputs.values())
    if not corpus.has("reference") or not (hypotheses or has_whole or needs_counts):
        return Transcripts()
    from misheard_ingest import scoring
    from misheard_ingest.corpus.recording_scores import score_recordings
    from misheard_ingest.corpus.skips import skip_notes

    references = corpus.utterances["reference"]
    source = corpus.files.utterances
    languages, others = (
        corpus.utterances[name] if corpus.has(name) else None for name in ("language", "other_references")
    )
    try:
        # Only `english` suits every language that a column may name.
        normalizer = scoring.choose_normalizer(
            references, study.normalizer or (None if languages is None else "english"), study.language
        )
        settings: dict[str, Any] = {
            "normalizer": normalizer,
            "alternatives": source.has_alternatives,
            "language": study.language,
            "languages": languages,
            "other_references": others,
            "replace": study.replace,
        }
        kept = KeptScores(cache, study.name, references, hypotheses, settings)
        known = kept.get()
        unscored = [name for name in hypotheses if name not in known]
        scores = scoring.score(
            references, [hypotheses[name] for name in unscored], workers=workers, **settings
        )
    except scoring.TranscriptError as error:
        file = source.name if error.model is None else corpus.outputs[unscored[error.model]].source
        utterance_id = corpus.utterances["utterance_id"][error.row].as_py()
        raise InputError(f"{file}: the transcript of {utterance_id!r} {error.problem}") from None
    except InputError as error:
        raise InputError(f"{study.name}: {error}") from None

    kept.put(fresh := dict(zip(unscored, scores.models, strict=True)))
    models = {name: (known | fresh)[name] for name in hypotheses}
    notes = [Note("scoring", "transcripts", None, note) for note in scores.notes]
    if has_whole:
        n = len(pc.unique(corpus.utterances["recording"]))
        text = f"{n:,} aligned whole, with the errors shared out to {counted(len(references), 'turn')}"
        notes.append(Note("scoring", "some recordings" if hypotheses else "recordings", n, text))
        models |= score_recordings(study, corpus, normalizer, scores.references, workers)
    has_unknown = blank_is_unknown and references.null_count > 0

    def columns(table: pa.Table) -> Columns:
        return {
            name: pc.if_else(references.is_valid(), values, None) if has_unknown else values
            for name, values in zip(table.column_names, table.columns, strict=True)
        }

    counts = columns(scores.references)
    normalized = {"normalized_reference": counts.pop("normalized_reference")}
    return Transcripts(
        normalizer,
        scoring.normalizer_version(normalizer),
        normalized,
        {} if has_unknown else counts,
        {name: columns(table) for name, table in models.items()},
        notes + skip_notes(corpus, models),
    )
