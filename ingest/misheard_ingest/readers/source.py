"""A user's file as a table, whatever its format, with cells read as text, numbers, flags or audio."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from os.path import isfile  # unlike Path.is_file, it takes any text without raising
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.readers import cells

ROW_NUMBER = "row_number"
"""A column that any source has on request. It is never an id by default: files may differ in order."""

SPANS = pa.schema(
    dict.fromkeys(("id", "recording", "channel"), pa.string()) | dict.fromkeys(("start", "end"), pa.float64())
)
_SAMPLE_PATHS = 50


@lru_cache(4096)
def fold(name: str) -> str:
    """A column name without the differences that people do not see."""
    return " ".join(normalize("NFKC", name).replace("_", " ").split()).casefold()


@dataclass(frozen=True)
class Source:
    name: str
    table: pa.Table
    layout: str = "table"
    roles: Mapping[str, str] = field(default_factory=dict)
    """Role to column, for the roles that the layout itself fixes."""
    notes: tuple[str, ...] = ()
    has_alternatives: bool = False
    """Transcripts hold sclite's `{ a / b / @ }` or `(optional)` words."""
    locate: Callable[[int], str] | None = None
    unread_columns: tuple[str, ...] = ()
    audio_folders: tuple[Path, ...] = ()
    """Where relative audio paths may start, the likeliest first."""
    spans: pa.Table | None = None
    """Where utterances lie in recordings: id (null for time not scored), recording, channel, start, end.

    An utterance is listed under each name that its recording goes by.
    """
    parts: tuple[Source, ...] = ()
    """The sources that were stacked to make this one, where their audio paths start in different folders."""
    omits: Callable[[str], bool] | None = None
    """Whether a column's nulls are keys that JSON records left out."""
    has_true_nulls: bool = False
    """Whether its format tells a null from an empty text, as CSV does not."""
    pieces: Source | None = None
    """The words or segments that were joined to make the rows."""

    def place(self, row: int) -> str:
        return self.locate(row) if self.locate else f"{self.name}, row {row + 1}"

    def find(self, column: str) -> str | None:
        names: list[str] = self.table.column_names
        if column in names:
            return column
        alike = {name for name in names if fold(name) == fold(column)}
        return alike.pop() if len(alike) == 1 else None

    def first_of(self, *columns: str) -> str | None:
        return next(filter(None, map(self.find, columns)), None)

    def names(self, column: str) -> bool:
        """Whether the file has this column, read or not."""
        return fold(column) in map(fold, (*self.table.column_names, *self.unread_columns))

    def column(self, name: str) -> pa.ChunkedArray:
        found = self.find(name)
        names = self.table.column_names
        if found is not None and names.count(found) == 1:
            return self.table[found]
        if alike := [other for other in names if fold(other) == fold(name)]:
            raise InputError(
                f"{self.name} has more than one column named {name!r} ({some(alike)}). Rename one."
            )
        raise InputError(
            f"{self.name} has no column {name!r}. {suggest(name, [*names, *self.unread_columns])}"
        )

    def text(self, name: str) -> pa.ChunkedArray:
        """Strings; null only for an empty cell."""
        return self._read(name, cells.text)

    def categories(self, name: str) -> pa.ChunkedArray:
        """Strings without surrounding space; null for a blank cell."""
        return self._read(name, cells.categories)

    def coded_categories(self, name: str) -> pa.ChunkedArray:
        """The same, dictionary-encoded."""
        return self._read(name, cells.coded_categories)

    def numbers(self, name: str) -> pa.ChunkedArray:
        """Finite float64 values; null for a gap."""
        return self._read(name, cells.numbers)

    def flags(self, name: str) -> pa.ChunkedArray:
        """Booleans; null for an empty cell."""
        return self._read(name, cells.flags)

    def is_absent(self, name: str) -> np.ndarray:
        """For each row, whether its record lacks the key, which is not the same as an empty value."""
        column = self.column(name)
        if column.null_count and self.omits and self.omits(self.find(name) or name):
            return np.asarray(column.is_null().to_numpy())
        return np.zeros(len(column), dtype=bool)

    def is_numeric(self, name: str) -> bool:
        return cells.is_numeric(self.column(name))

    def audio(self, name: str) -> pa.Table:
        """A row's absolute `path`, or its `data` where the file itself holds the audio."""
        if self.parts:
            return pa.concat_tables(part.audio(name) for part in self.parts)
        column = self.column(name)
        paths = pa.chunked_array([pa.nulls(len(column), pa.string())])
        data = pa.chunked_array([pa.nulls(len(column), pa.large_binary())])
        if pa.types.is_struct(column.type):
            if "bytes" in column.type.names:
                data = pc.struct_field(column, "bytes").cast(pa.large_binary())
            if "path" in column.type.names:
                paths = pc.if_else(data.is_valid(), paths, cells.trimmed(pc.struct_field(column, "path")))
        elif pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
            data = column.cast(pa.large_binary())
        else:
            paths = self._read(name, cells.trimmed)
        return pa.table({"path": self._absolute(paths), "data": data})

    def has_audio(self, name: str) -> bool:
        """Whether a few rows of this column lead to any audio."""
        if self.parts:
            return any(part.find(name) and part.has_audio(name) for part in self.parts)
        column = self.column(name)
        sample = [
            column[row : row + 1] for row in range(0, len(column), max(1, len(column) // _SAMPLE_PATHS))
        ]
        chunks = pa.chunked_array([chunk for cell in sample for chunk in cell.chunks], column.type)
        audio = replace(self, table=pa.table({name: chunks})).audio(name)
        return audio["data"].null_count < len(audio) or any(
            map(isfile, audio["path"].drop_null().to_pylist())
        )

    def _absolute(self, paths: pa.ChunkedArray) -> pa.ChunkedArray:
        if os.sep == "/":
            paths = pc.replace_substring(paths, "\\", "/")  # lists made on Windows
        is_absolute = pc.match_substring_regex(paths, r"^([/\\]|[A-Za-z]:[/\\]|[a-z0-9]+://)")
        relative = paths.filter(pc.invert(is_absolute))
        sample = relative[:: max(1, len(relative) // _SAMPLE_PATHS)].to_pylist()
        folder = max(
            self.audio_folders or (Path(),),
            key=lambda folder: sum(map(isfile, (folder / path for path in sample))),
        )
        return pc.if_else(
            is_absolute, paths, pc.binary_join_element_wise(str(folder.resolve()), paths, os.sep)
        )

    def _read(self, name: str, convert: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> pa.ChunkedArray:
        try:
            return convert(self.column(name))
        except cells.CellError as error:
            place = self.name if error.row is None else self.place(error.row)
            raise InputError(f"{place}: column {name!r} {error}") from None
