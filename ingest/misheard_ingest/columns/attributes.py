"""Which columns are worth splitting the utterances by, and why the others are not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from misheard_ingest.columns import outputs, vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, key, named, subject, words
from misheard_ingest.columns.speakers import ids_of, is_dates, names_parties
from misheard_ingest.errors import InputError

MOST_ATTRIBUTES = 12  # the search grows quickly with each one more
FEW_VALUES = 5
MANY_VALUES = 20
FROM_A_MODEL = "about a model's output, not the speech"
_ENOUGH_TO_COMPARE = 50  # in a handful of rows, columns coincide by chance
_HASH = re.compile(r"(?=.*[a-f])[0-9a-f-]{16,}", re.I)
_PATH = re.compile(rf"\w+://.*|.*\.ark:\d+|.*\||{vocabulary.AUDIO_FILE.pattern}", re.I)
_EMAIL = re.compile(r"\S+@\S+\.\w+")
_PEOPLE = (*vocabulary.SPEAKER, *vocabulary.PERSON)
_UNITS = (*_PEOPLE, *vocabulary.RECORDING, *vocabulary.PROMPT, *vocabulary.BOOKKEEPING)


@dataclass
class AttributeChoice:
    kept: list[Column] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each column's name, with the reason."""


def choose_attributes(
    columns: Sequence[Column], in_use: Sequence[Column], most: int = MOST_ATTRIBUTES
) -> AttributeChoice:
    """`in_use` are the columns that have a role, the models' outputs among them."""
    choice = AttributeChoice()
    figures = outputs.error_figures(in_use)
    edit_counts = outputs.edit_counts(columns)
    likeliest_first = sorted(
        columns,
        key=lambda column: (
            not has_word(column.name, vocabulary.TRAIT_WORDS),
            not has_word(column.name, vocabulary.ATTRIBUTE_WORDS),
            is_measurement(column),
            column.is_whole_numbers,  # names read better than their codes
        ),
    )
    for column in likeliest_first:
        reason = _version(column, in_use) or _why_not(column)
        reason = reason or _repeats(column, choice.kept, in_use) or _grouped(column, columns)
        if not reason and (column in edit_counts or outputs.tracks_errors(column, figures)):
            reason = FROM_A_MODEL
        if not reason and len(choice.kept) >= most:
            reason = f"usable, but more than {MOST_ATTRIBUTES} attributes make the search slow"
        if reason:
            choice.left_out[column.name] = reason
        else:
            choice.kept.append(column)
    choice.kept.sort(key=columns.index)
    choice.left_out = {each.name: choice.left_out[each.name] for each in columns if each not in choice.kept}
    return choice


def is_row_index(name: str) -> bool:
    """A data frame's index. Two files that both have one need not be in the same order."""
    return (
        re.fullmatch(r"column_\d+|unnamed_\d+|index|index_level_\d+|idx|row|row_number", key(name))
        is not None
    )


def is_codes(column: Column) -> bool:
    """Whole numbers that stand for kinds, as in `accent_id`: they have no order to cut into bins."""
    name = words(column.name)
    is_kind = bool(name) and (name[-1] in ("id", "code") or subject(column.name, ()) in vocabulary.KIND_WORDS)
    return is_kind and column.is_whole_numbers


def is_measurement(column: Column) -> bool:
    return len(column.counts) > FEW_VALUES and column.is_numeric and not is_codes(column)


def _why_not(column: Column) -> str | None:
    name = column.name
    if column.is_nested:
        return "holds more than one value a row"
    if column.n_values == 1:
        return "the same in every row" if column.counts else "empty"
    if outputs.is_about_a_model(name):
        return FROM_A_MODEL
    if is_row_index(name):
        return "numbers the rows"
    is_names = key(name) in vocabulary.FULL_NAME and len(column.counts) > FEW_VALUES
    if is_names or has_word(name, vocabulary.PRIVATE_WORDS) or column.mostly_matches(_EMAIL):
        return "names people"
    if has_word(name, {"votes"}):
        return "about the review of the clip"
    if _is_place(column):
        return "says where or when, not who or what"
    if column.mostly_matches(_PATH):
        return "says where the audio is"
    if _is_id(column):
        return "an id"
    if column.is_numeric:
        try:
            column.source.numbers(name)
        except InputError as error:
            return f"numbers, but {error}"
        return None
    is_known = has_word(name, vocabulary.ATTRIBUTE_WORDS)
    if not is_known and column.is_prose and _is_free_text(column):
        return "free text"
    if len(column.counts) > (MANY_VALUES if is_known else FEW_VALUES) and column.distinct_share > 0.9:
        return "different in nearly every row"
    return None


def _is_place(column: Column) -> bool:
    if column.source.layout != "table" and column.name in ("time", "recording", "chapter"):
        return True
    is_time = column.is_numeric and has_word(column.name, vocabulary.PLACE_WORDS)
    is_silence = has_word(column.name, {"silence", "pause"})
    return (is_time and not is_silence) or (len(column.counts) > FEW_VALUES and is_dates(column))


def _is_id(column: Column) -> bool:
    """`session_id` is one, and so is a hash. `accent_id` and `site_id` are categories."""
    n_values = len(column.counts)
    if has_word(column.name, vocabulary.ATTRIBUTE_WORDS) or n_values <= FEW_VALUES:
        return bool(ids_of([column], vocabulary.SPEAKER)) and not names_parties(column)
    if column.mostly_matches(_HASH) or ids_of([column], vocabulary.SPEAKER):
        return True
    name = words(column.name)
    is_called_id = bool(name) and name[-1] in ("id", "uuid", "guid", "uid", "key", "hash", "idx")
    if ids_of([column], _UNITS) and not column.is_prose:
        return is_called_id or n_values > MANY_VALUES
    return is_called_id and column.distinct_share > 0.2


def _is_free_text(column: Column) -> bool:
    is_called_text = has_word(
        column.name, vocabulary.TEXT_WORDS | vocabulary.TRUTH_WORDS | vocabulary.OTHER_TEXT_WORDS
    )
    if is_called_text and not has_word(column.name, {"type", "kind", "class", "status"}):
        return True
    return len(column.counts) > MANY_VALUES and (column.distinct_share > 0.5 or column.mean_words >= 5)


def _version(column: Column, in_use: Sequence[Column]) -> str | None:
    """The reason, if it is a transcript over again."""
    if has_word(column.name, vocabulary.ATTRIBUTE_WORDS):
        return None
    nearest = max(filter(column.resembles, in_use), key=column.likeness, default=None)
    return f"another version of {nearest.name}" if nearest else None


def _repeats(column: Column, kept: Sequence[Column], in_use: Sequence[Column]) -> str | None:
    """The reason, if another column already says the same."""
    is_known = has_word(column.name, vocabulary.ATTRIBUTE_WORDS)
    if len(column.rows) < _ENOUGH_TO_COMPARE or len(set(column.cells)) == 1:
        return None
    for other in (*kept, *in_use):
        if other in in_use and (is_known or not (column.is_flags or len(column.counts) > MANY_VALUES)):
            continue  # a few speakers may each have their own accent
        is_alike = (
            column.cells == other.cells if is_measurement(column) else column.partition == other.partition
        )
        # A blank is in no group, so a column that fills the other's blanks says more.
        if is_alike and not (is_known and column.counts.total() > other.counts.total()):
            return f"splits the utterances just as {other.name} does"
    return None


def _grouped(column: Column, columns: Sequence[Column]) -> str | None:
    groupings = [f"{key(column.name)}_{word}" for word in ("group", "range", "band", "bucket")]
    grouped = named([other.name for other in columns if other.n_values > 1], groupings)
    return f"{grouped[0]} already groups it" if grouped and is_measurement(column) else None
