"""The attribute columns: the user's own, those derived from text and audio, and predicted tags."""

from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES
from misheard_ingest.columns import holds_codes
from misheard_ingest.content.names import CONTENT_ATTRIBUTES
from misheard_ingest.corpus.added_attributes import added_notes, splits
from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.attribute_choice import (
    added_names,
    derived_names,
    searched_names,
    watched_only_names,
)
from misheard_ingest.corpus.derived_attributes import (
    PREDICTED_PREFIX,
    RATE_ATTRIBUTES,
    TEXT_ATTRIBUTES,
    TURN_ATTRIBUTES,
)
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note
from misheard_ingest.readers.cells import stray_words
from misheard_ingest.study.settings import Study

DEFAULT_BINS = 3
MAX_NUMERIC_CATEGORIES = 5


@dataclass(frozen=True)
class Attribute:
    """Numeric values come with `n_bins` or `edges`; text values are categories."""

    name: str
    origin: str
    values: pa.ChunkedArray
    n_bins: int | None = None
    edges: list[float] | None = None


def given_duration(study: Study, corpus: Corpus) -> pa.ChunkedArray | None:
    """Seconds for each utterance, where the files tell them without the audio."""
    if study.utterances.audio and not study.utterances.duration:
        return None
    if column := corpus.files.role("duration"):
        return corpus.values(column, as_numbers=True)
    if (
        corpus.has("audio_start")
        and corpus.has("audio_end")
        and not corpus.utterances["audio_end"].null_count
    ):
        return pc.subtract(corpus.utterances["audio_end"], corpus.utterances["audio_start"].fill_null(0))
    return None


def collect_attributes(
    study: Study,
    corpus: Corpus,
    measured: dict[str, pa.ChunkedArray],
    connection: duckdb.DuckDBPyConnection,
    notes: list[Note],
) -> list[Attribute]:
    """`measured` holds the text counts and acoustic measures that are available."""
    derived = derived_names(study, corpus)
    if study.attributes is None and (guessed := corpus.files.obvious_attributes):
        text = f"the study lists none, so these columns were taken: {some(guessed, len(guessed))}"
        notes.append(Note("attribute", "attributes", len(guessed), text))
    attributes, watched_only = [], watched_only_names(study, corpus)
    added = added_names(study, corpus)
    for name in searched_names(study, corpus) + watched_only:
        if name not in derived:
            origin, values = "given", _given(study, corpus, name, name in watched_only)
        elif name.startswith(PREDICTED_PREFIX):
            origin, values = "predicted", _predicted_tags(study, corpus, name, connection)
        elif name in COHORT_ATTRIBUTES:
            origin, values = "derived", _cohorts(study, corpus, name, measured)
        elif name in TURN_ATTRIBUTES:
            origin, values = "derived", _of_turns(study, corpus, name)
        else:
            origin, values = "derived", _derive(study, name, measured)
        if name in added and not splits(values, float(study.min_support)):
            added.remove(name)
            if name not in map(str.casefold, study.watched_attributes):
                continue
            origin = "watched"
        attributes.append(
            _with_bins(study, name, "watched" if name in watched_only else origin, values, notes)
        )
    notes += added_notes(study, added)
    return attributes


def _given(study: Study, corpus: Corpus, name: str, is_watched_only: bool) -> pa.ChunkedArray:
    column = corpus.files.column_for(name) or name
    values = corpus.values(column, as_numbers=name in study.bins)
    if not pa.types.is_floating(values.type) or name in study.bins:
        return values
    items = [item for group in study.watch for item in group.items if item.attribute == name]
    is_named_by_number = is_watched_only and all(item.is_one_number for item in items)
    is_codes = is_named_by_number or holds_codes(corpus.files.holding(column).source, column)
    return _as_categories(values) if is_codes else values


def _of_turns(study: Study, corpus: Corpus, name: str) -> pa.ChunkedArray:
    if name not in corpus.timeline.attributes:
        needs = TURN_ATTRIBUTES[name].needs
        raise InputError(
            f"{study.name}: the attribute {name!r} needs utterances.{needs}. Add that, or remove it."
        )
    return corpus.timeline.attributes[name].filter(corpus.kept)


def _cohorts(
    study: Study, corpus: Corpus, name: str, measured: dict[str, pa.ChunkedArray]
) -> pa.ChunkedArray:
    from misheard_ingest.cohorts import finding  # loads SciPy

    if "snr_db" not in measured:
        raise InputError(
            f"{study.name}: the attribute {name!r} needs utterances.audio. Add that, or remove it."
        )
    if name == "conditions":
        return finding.conditions(measured)
    rates = {rate: _derive(study, rate, measured) for rate in RATE_ATTRIBUTES if "n_words" in measured}
    return finding.voices(measured | rates, corpus.utterances["speaker"] if corpus.has("speaker") else None)


def _derive(study: Study, name: str, measured: dict[str, pa.ChunkedArray]) -> pa.ChunkedArray:
    parts = ["n_words", RATE_ATTRIBUTES[name]] if name in RATE_ATTRIBUTES else [name]
    for part in parts:
        if part not in measured:
            is_of_text = part in TEXT_ATTRIBUTES or part in CONTENT_ATTRIBUTES
            needs = "a reference for every utterance" if is_of_text else "utterances.audio"
            if part == "total_duration":
                needs += " or utterances.duration"
            raise InputError(f"{study.name}: the attribute {name!r} needs {needs}. Add that, or remove it.")
    if name in CONTENT_ATTRIBUTES:
        return measured[name]
    values = [measured[part].cast(pa.float64()) for part in parts]
    if name not in RATE_ATTRIBUTES:
        return values[0]
    words, seconds = values
    return pc.divide(words, pc.if_else(pc.greater(seconds, 0), seconds, None))


def _predicted_tags(
    study: Study, corpus: Corpus, name: str, connection: duckdb.DuckDBPyConnection
) -> pa.ChunkedArray:
    task = name.removeprefix(PREDICTED_PREFIX)
    tags = connection.sql("select utterance_id, tag from estimator.tags where task = ?", params=[task])
    table = tags.to_arrow_table()
    if not table.num_rows:
        raise InputError(
            f"{study.name}: {name!r} is not a column, and the estimator predicts no {task!r}. "
            "Train it with that column under estimator.tasks."
        )
    ids = corpus.utterances["utterance_id"].cast(pa.string())
    return table["tag"].take(pc.index_in(ids, table["utterance_id"].cast(pa.string()).combine_chunks()))


def _with_bins(study: Study, name: str, origin: str, values: pa.ChunkedArray, notes: list[Note]) -> Attribute:
    bins = study.bins.get(name)
    if not pa.types.is_floating(values.type):
        _note_doubtful_categories(name, values, notes)
        return Attribute(name, origin, values)
    if isinstance(bins, list):
        return Attribute(name, origin, values, edges=bins)
    # The first rows usually settle it, which spares a pass over them all.
    if bins or any(
        pc.count_distinct(part).as_py() > MAX_NUMERIC_CATEGORIES for part in (values[:999], values)
    ):
        return Attribute(name, origin, values, n_bins=bins or DEFAULT_BINS)
    return Attribute(name, origin, _as_categories(values))


def _as_categories(values: pa.ChunkedArray) -> pa.ChunkedArray:
    distinct = pc.unique(values.drop_null())
    texts = [repr(value + 0.0).removesuffix(".0") for value in distinct.to_pylist()]
    return pa.chunked_array([texts], pa.string()).take(pc.index_in(values, distinct))


def _note_doubtful_categories(name: str, values: pa.ChunkedArray, notes: list[Note]) -> None:
    distinct = pc.unique(values).cast(pa.string()).drop_null()
    if words := stray_words(distinct):
        text = f"each number is a category, because of {some(words)}. Empty those cells to have it binned"
        notes.append(Note("attribute", name, len(words), text, True))
    plain = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(distinct, "NFKC")), ".")
    folded = pc.value_counts(plain)
    repeated = folded.field("values").filter(pc.greater(folded.field("counts"), 1))
    if len(repeated):
        variants = distinct.filter(pc.equal(plain, repeated[0])).to_pylist()
        text = f"{some(variants)} look alike, but are separate groups"
        notes.append(Note("attribute", name, len(repeated), text, True))
