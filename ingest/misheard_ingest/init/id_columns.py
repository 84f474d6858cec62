"""Which of a file's columns can name its rows."""

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.attributes import is_row_index
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, named, words
from misheard_ingest.columns.outputs import is_about_a_model, is_output
from misheard_ingest.columns.speakers import ids_of
from misheard_ingest.init.proposal import Input
from misheard_ingest.readers import lines
from misheard_ingest.readers.ids import unique_ids

_MOST_CANDIDATES = 5
_MEASURE_WORDS = vocabulary.PLACE_WORDS | {"duration", "length", "samples", "frames", "size", "time", "age"}


def id_candidates(file: Input) -> list[str]:
    """Columns that tell the rows apart, the likeliest first."""
    if file.source.layout == lines.LAYOUT:
        return []  # their numbers would match any ids that count
    likely = named_ids(file)
    texts = named(file.columns, vocabulary.REFERENCE)
    others = [
        name
        for name in file.columns
        if not (is_output(name) or is_about_a_model(name) or name in texts or name in likely)
        and not has_word(name, _MEASURE_WORDS)
    ]
    others.sort(
        key=lambda name: (
            is_speaker(file, name),
            is_row_index(name),
            not has_word(name, vocabulary.ID_WORDS),
        )
    )
    found: list[str] = []
    for name in (*likely, *others):
        if len(found) < _MOST_CANDIDATES and is_key(file.columns[name], is_likely=name in likely):
            found.append(name)
    return found


def is_speaker(file: Input, name: str) -> bool:
    return bool(ids_of([file.columns[name]], vocabulary.SPEAKER))


def named_ids(file: Input) -> list[str]:
    if file.source.layout == lines.LAYOUT:
        return []
    fixed = file.long_form.id_column if file.long_form else file.source.roles.get("id")
    names = dict.fromkeys([*([fixed] if fixed else []), *named(file.columns, vocabulary.ID)])
    return [name for name in names if name in file.columns and not file.columns[name].is_nested]


def is_key(column: Column, *, is_likely: bool) -> bool:
    if column.is_nested or len(column.counts) < len(column.cells):
        return False
    if not is_likely and (column.mean_words > 1.5 or (column.is_numeric and not column.is_whole_numbers)):
        return False
    return column.names_each_row


def check_named_id(file: Input) -> None:
    """A repeat or a gap in the column that is meant as the id is a mistake, not a reason to take another."""
    likely = [file.columns[name] for name in named_ids(file)]
    if not likely or any(is_key(column, is_likely=True) for column in likely):
        return
    first = likely[0]
    is_called_id = "id" in words(first.name) and not ids_of([first], (*vocabulary.RECORDING, "file", "audio"))
    if is_called_id or first.distinct_share > 0.9:
        unique_ids(file.source, first.name)


def counts_rows(column: Column) -> bool:
    """Whether the column only numbers its file's rows, from 0 or from 1."""
    return is_row_index(column.name) and any(
        column.cells == [str(row + first) for row in column.rows] for first in (0, 1)
    )
