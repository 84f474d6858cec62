"""What a column is, judged by its name and its values, for `misheard init` and a study's defaults."""

from collections.abc import Collection

from misheard_ingest.columns.attributes import choose_attributes, is_codes
from misheard_ingest.columns.column import Column, sampled_columns
from misheard_ingest.columns.speakers import guess_speaker
from misheard_ingest.readers.source import Source, fold

__all__ = ["attribute_columns", "holds_codes", "speaker_column"]


def speaker_column(source: Source, taken: Collection[str]) -> str | None:
    """The column that says who is speaking. `taken` names the columns that already have a role."""
    guess = guess_speaker(_free_and_taken(source, taken)[0])
    return guess.column.name if guess else None


def attribute_columns(source: Source, taken: Collection[str]) -> list[str]:
    """The columns worth splitting the utterances by, in the file's order."""
    return [column.name for column in choose_attributes(*_free_and_taken(source, taken)).kept]


def holds_codes(source: Source, column: str) -> bool:
    """Whether its numbers stand for kinds, as in `accent_id`, and so must not be cut into bins."""
    found = sampled_columns(source).get(source.find(column) or column)
    return found is not None and is_codes(found)


def _free_and_taken(source: Source, taken: Collection[str]) -> tuple[list[Column], list[Column]]:
    folded = set(map(fold, taken))
    columns = sampled_columns(source).values()
    return (
        [column for column in columns if fold(column.name) not in folded],
        [column for column in columns if fold(column.name) in folded],
    )
