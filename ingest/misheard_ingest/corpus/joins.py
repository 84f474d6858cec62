"""A source lined up with the utterances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from misheard_ingest.corpus.lists import are_pieces, as_columns, joined, read_lists
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.ids import match_ids, unique_ids
from misheard_ingest.readers.source import Source


@dataclass(frozen=True)
class Joined:
    """A source and, for each utterance, its row there or -1. No rows means the utterances' own order."""

    source: Source
    rows: np.ndarray | None = None

    def aligned(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        return values if self.rows is None else values.take(pa.array(self.rows, mask=self.rows < 0))

    def has_record(self, columns: list[str]) -> np.ndarray:
        """For each utterance, whether it has a row here, and not a JSON record that omits all these keys."""
        is_there = np.ones(len(self.source.table), bool)
        if columns:
            is_there = ~np.all([self.source.is_absent(column) for column in columns], axis=0)
        return is_there if self.rows is None else np.append(is_there, False)[self.rows]

    def values(self, column: str, *, as_numbers: bool = False) -> pa.ChunkedArray:
        """A column as numbers where it holds numbers, and as coded categories otherwise."""
        is_numeric = as_numbers or self.source.is_numeric(column)
        return self.aligned((self.source.numbers if is_numeric else self.source.coded_categories)(column))

    def categories(self, column: str) -> pa.ChunkedArray:
        return self.aligned(self.source.categories(column))

    def lists(self, column: str) -> pa.ChunkedArray | None:
        """None where the column holds one value a row."""
        lists = read_lists(self.source, column)
        return None if lists is None else self.aligned(lists)

    def transcripts(self, column: str, counterparts: Sequence[pa.ChunkedArray] = ()) -> list[pa.ChunkedArray]:
        """Each utterance's first transcript, then its second, and so on. See `are_pieces`."""
        lists = self.lists(column)
        if lists is None:
            return [self.aligned(self.source.text(column))]
        return [joined(lists)] if are_pieces(lists, counterparts) else as_columns(lists)

    @property
    def n_unused(self) -> int:
        return 0 if self.rows is None else len(self.source.table) - int((self.rows >= 0).sum())

    def note(self, subject: str, key: str, noun: str = "utterance") -> Note:
        """How many were matched, and which rows of the source were not."""
        source = self.source
        rows = np.arange(len(source.table)) if self.rows is None else self.rows
        matched = int((rows >= 0).sum())
        text = f"{matched:,} of {counted(len(rows), noun)} matched"
        if unused := self.n_unused:
            first = np.flatnonzero(np.bincount(rows + 1, minlength=len(source.table) + 1)[1:] == 0)[0]
            example = some([source.column(key)[first].as_py()])
            text += f"; {counted(unused, 'row')} of {source.name}, such as {example}, matched no {noun}"
        return Note("matched", subject, matched, text, matched < len(rows) or unused > 0)


def join_by_id(ids: pa.ChunkedArray, utterances: Source, source: Source, id_column: str) -> Joined:
    if source.categories(id_column).equals(ids):
        return Joined(source)
    return Joined(source, match_ids(ids, utterances, unique_ids(source, id_column), source))


def no_id(section: str, source: Source) -> InputError:
    columns = some([*source.table.column_names, *source.unread_columns], 20)
    return InputError(f"{section} needs `id`, the id column of {source.name}. Its columns are {columns}.")
