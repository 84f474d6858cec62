"""Which columns are worth splitting the utterances by, and why the others are not."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.init import vocabulary
from misheard_ingest.init.linking import is_outcome, is_row_index
from misheard_ingest.init.plan import Linked, Proposal
from misheard_ingest.init.vocabulary import has_word
from misheard_ingest.readers.source import fold

MOST_ATTRIBUTES = 12  # the search grows quickly with each one more
MIN_SUPPORT = 0.03
_FEW_VALUES = 5
_LEAKS = "describes a model's output, so it would only find the errors again"
_BOOKKEEPING = ("time", "recording", "chapter", "start", "end", "offset", "offset_end")


def choose_attributes(proposal: Proposal, tables: Sequence[Linked], used: Collection[str]) -> None:
    """Fill in the proposal's attributes and the columns left out. `used` are the columns that have a role."""
    left_out = proposal.columns_left_out
    found: dict[str, str] = {}
    partitions: dict[tuple[int, ...], str] = {}
    seen = set(map(fold, used))
    for table in tables:
        for column in table.file.columns:
            if column == table.key or fold(column) in seen:
                continue
            seen.add(fold(column))
            if reason := _why_not(proposal, table, column):
                left_out[column] = reason
                continue
            description = _describe(table, column)
            twin = partitions.setdefault(_partition(table, column), column)
            if twin != column and len(table.rows) >= 50:  # in a handful of rows, columns coincide by chance
                left_out[column] = f"splits the utterances just as {twin} does"
            else:
                found[column] = description
    for column in list(found):
        groupings = [f"{vocabulary.key(column)}_{word}" for word in ("group", "range", "band", "bucket")]
        if grouped := vocabulary.named(found, groupings):
            left_out[column] = f"{grouped[0]} already groups it"
            del found[column]

    derived = {name: text for name, text in _derived(proposal) if fold(name) not in seen}
    ranked = sorted(
        found, key=lambda name: (not has_word(name, vocabulary.PEOPLE_WORDS), found[name] == "numbers")
    )
    for column in ranked[MOST_ATTRIBUTES - len(derived) :]:
        left_out[column] = f"usable, but more than {MOST_ATTRIBUTES} attributes make the search slow"
        del found[column]
    proposal.attributes = found | derived


def _derived(proposal: Proposal) -> Iterator[tuple[str, str]]:
    roles = proposal.roles
    has_duration = "audio" in roles or "duration" in roles or _has_segment_times(proposal)
    if "reference" in roles:
        yield "n_words", "counted in the reference"
    if has_duration:
        yield "total_duration", "seconds"
    if has_duration and "reference" in roles:
        yield "speaking_rate", "words a second"
    if "audio" in roles:
        yield "total_silence", "seconds, measured in the audio"


def _has_segment_times(proposal: Proposal) -> bool:
    source, end = proposal.utterances.source, proposal.roles.get("end")
    return bool("start" in proposal.roles and end and source.find(end) and not source.numbers(end).null_count)


def _why_not(proposal: Proposal, table: Linked, column: str) -> str | None:
    source = table.file.source
    if pa.types.is_nested(source.column(column).type) or "binary" in str(source.column(column).type):
        return "holds more than one value a row"
    is_about_speech = has_word(column, vocabulary.PEOPLE_WORDS | {"mos", "quality"})
    if is_outcome(column) or (has_word(column, vocabulary.OUTCOME_WORDS) and not is_about_speech):
        return _LEAKS
    tags = [vocabulary.key(guess.tag) for guess in proposal.models.values() if len(guess.tag) > 1]
    if any(f"_{tag}_" in f"_{vocabulary.key(column)}_" for tag in tags):
        return _LEAKS
    if is_row_index(column):
        return "numbers the rows"
    values = _values(table, column)
    n_values = len(pc.unique(values))
    if values.null_count == len(values):
        return "empty"
    if n_values == 1:
        return "the same in every row"
    if _varies_by_model(proposal, table, column):
        return _LEAKS
    if source.layout != "table" and column in _BOOKKEEPING:
        return "says where or when, not who or what"
    if vocabulary.words(column)[-1:] in (["id"], ["key"], ["uuid"]) and n_values > _FEW_VALUES:
        return "an id"
    if source.is_numeric(column):
        try:
            source.numbers(column)
        except InputError as error:
            return f"numbers, but {error}"
        return None
    texts = [text for text in table.sample(column) if text]
    if n_values > _FEW_VALUES * 4 or n_values == len(values) > _FEW_VALUES:
        if texts and fmean(len(text.split()) for text in texts) >= 3 and len(set(texts)) > 0.1 * len(texts):
            return "free text"
        if n_values > 0.9 * len(values):
            return "an id, or different in nearly every row"
    commonest = pc.max(pc.value_counts(values.drop_null()).field("counts")).as_py()
    if commonest < MIN_SUPPORT * len(values):
        return f"none of its {n_values:,} values reaches {MIN_SUPPORT:.0%} of the utterances"
    return None


def _varies_by_model(proposal: Proposal, table: Linked, column: str) -> bool:
    """Whether each model's file has its own values in this column, which therefore come from the model."""
    files = {guess.linked for guess in proposal.models.values()}
    if table not in files:
        return False
    own = table.sample(column)
    others = [file.sample(column) for file in files if file is not table and column in file.file.columns]
    return any(
        fmean(bool(a and b and a != b) for a, b in zip(own, other, strict=True)) > 0.02 for other in others
    )


def _values(table: Linked, column: str) -> pa.ChunkedArray:
    return table.file.source.categories(column).take(pa.array(table.rows, mask=table.rows < 0))


def _partition(table: Linked, column: str) -> tuple[int, ...]:
    """Equal for two columns that group the sampled utterances alike. Binned numbers must be the same."""
    sample = table.sample(column)
    codes: dict[str | None, int] = {}
    pattern = tuple(codes.setdefault(value, len(codes)) for value in sample)
    return (
        tuple(map(hash, sample))
        if len(codes) > _FEW_VALUES and table.file.source.is_numeric(column)
        else pattern
    )


def _describe(table: Linked, column: str) -> str:
    counts = Counter(value for value in table.sample(column) if value)
    if len(counts) > _FEW_VALUES and table.file.source.is_numeric(column):
        return "numbers"
    return ", ".join(value[:30] for value, _ in counts.most_common(3)) + (", ..." if len(counts) > 3 else "")
