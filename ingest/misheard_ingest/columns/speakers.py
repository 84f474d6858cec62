"""Which column says who is speaking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, key, subject, words

_NAME_WORDS = vocabulary.ID_WORDS | {
    "name",
    "label",
    "tag",
    "anon",
    "anonymous",
    "unique",
    "global",
    "hashed",
}
_SPEAKER_CODE = re.compile(r"(spk|spkr|speaker|talker)[-_ ]?\w+", re.I)
_CODE = re.compile(r"\S*\d\S*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}.*")
_TURN_LABEL = re.compile(r"((spk|speaker|channel|ch|s)[-_ ]?)?(0?\d|[a-f])", re.I)
_FEWEST_UNNAMED_SPEAKERS = 8


@dataclass(frozen=True)
class SpeakerGuess:
    column: Column
    doubt: str | None = None


def guess_speaker(columns: Sequence[Column]) -> SpeakerGuess | None:
    """By name where the values bear it out, and else by values alone."""
    columns = [column for column in columns if not (column.is_nested or column.is_blank)]
    traits = [column for column in columns if _is_trait(column)]
    for column in ids_of(columns, vocabulary.SPEAKER):
        recording = _recording_that_numbers(column, columns)
        if recording:
            doubt = f"{column.name} starts afresh in each {recording.name}, so that stands for the speaker."
            return SpeakerGuess(recording, doubt)
        if not names_parties(column):
            return SpeakerGuess(column)
    for column in ids_of(columns, vocabulary.PERSON):
        fits = [column.determines(trait) for trait in traits]
        is_coded = has_word(column.name, _NAME_WORDS) or column.mostly_matches(_CODE)
        if (
            column.n_values == 1
            or column.is_flags
            or names_parties(column)
            or (False in fits and True not in fits)
        ):
            continue
        if is_coded or True in fits:
            return SpeakerGuess(column)
        if key(column.name) not in ("subject", "client", "customer"):  # as likely a topic or a company
            return SpeakerGuess(column, f"{column.name} was taken for the speaker, by its name alone.")
    return _by_values(columns, traits)


def ids_of(columns: Sequence[Column], things: Sequence[str]) -> list[Column]:
    """The filled columns that name one of these things, the likeliest first: `call`, `call_id`, `CallNo`."""

    def thing(column: Column) -> str:
        return subject(column.name.rpartition(".")[2] or column.name, _NAME_WORDS)  # JSON nests: meta.speaker

    found = [column for column in columns if thing(column) in things and column.counts]
    return sorted(found, key=lambda column: (things.index(thing(column)), "id" not in words(column.name)))


def names_parties(column: Column) -> bool:
    """Agent and customer are parts that many people play."""
    return all(key(value) in vocabulary.PARTIES for value in column.counts)


def is_dates(column: Column) -> bool:
    return column.mostly_matches(_DATE)


def _is_trait(column: Column) -> bool:
    """Something that a person has one of."""
    return has_word(column.name, vocabulary.TRAIT_WORDS) or all(
        key(value) in vocabulary.SEXES for value in column.counts
    )


def _recording_that_numbers(speaker: Column, columns: Sequence[Column]) -> Column | None:
    """The recordings within which these are A and B, or agent and customer."""
    if not (names_parties(speaker) or speaker.mostly_matches(_TURN_LABEL)):
        return None
    return next(
        (
            recording
            for recording in ids_of(columns, vocabulary.RECORDING)
            if len(recording.counts) > len(speaker.counts) and recording.determines(speaker) is False
        ),
        None,
    )


def _by_values(columns: Sequence[Column], traits: Sequence[Column]) -> SpeakerGuess | None:
    """Codes that recur, each with one gender, age or accent. Sessions do too, but there are more of them."""
    others = [
        column
        for column in columns
        if not has_word(column.name, vocabulary.ATTRIBUTE_WORDS)
        and 1 < len(column.counts) < column.counts.total()
    ]
    for column in others:
        if column.mostly_matches(_SPEAKER_CODE) and column.mostly_matches(re.compile(r".*\d.*")):
            return SpeakerGuess(column, f"{column.name} was taken for the speaker, by its values.")
    for column in sorted(others, key=lambda column: len(column.counts)):
        if (
            len(column.counts) < _FEWEST_UNNAMED_SPEAKERS
            or not (column.mostly_matches(_CODE) or key(column.name) in vocabulary.FULL_NAME)
            or is_dates(column)
        ):
            continue
        if column.is_numeric and not (column.is_whole_numbers and has_word(column.name, vocabulary.ID_WORDS)):
            continue  # a height or a year of birth also goes with the speaker
        fits = {trait.name: column.determines(trait) for trait in traits}
        if True in fits.values() and False not in fits.values():
            trait = next(name for name, fit in fits.items() if fit)
            doubt = f"{column.name} was taken for the speaker, as each of its values has one {trait}."
            return SpeakerGuess(column, doubt)
    return None
