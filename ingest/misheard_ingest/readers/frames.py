"""pandas DataFrames. The index can be named as a column is."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from misheard_ingest.readers.header import kept_columns
from misheard_ingest.readers.records import flattened
from misheard_ingest.readers.source import Source

INDEX = "(index)"
"""The whole index, named or not. The levels of a MultiIndex are joined by slashes."""


@dataclass(frozen=True)
class _Frame(Source):
    categoricals: frozenset[str] = frozenset()

    def is_numeric(self, name: str) -> bool:
        """Numbers that the user made categorical are not binned."""
        return self.find(name) not in self.categoricals and super().is_numeric(name)


def read(name: str, frame: pd.DataFrame, wanted: Collection[str]) -> Source:
    names = column_names(frame)
    kept = {position: _column(frame, position) for position in kept_columns(names, wanted)}
    table = pa.table([_array(column) for column in kept.values()], names=[names[n] for n in kept])
    return _Frame(
        name,
        flattened(table),
        locate=lambda row: f"{name}, at index {frame.index[row : row + 1].tolist()[0]!r} (position {row})",
        unread_columns=tuple(column for n, column in enumerate(names) if n not in kept),
        audio_folders=(Path(),),
        categoricals=frozenset(names[n] for n, column in kept.items() if column.dtype == "category"),
        has_true_nulls=True,
    )


def column_names(frame: pd.DataFrame) -> list[str]:
    """The columns, the index's levels that have a name of their own, and the whole index."""
    return [*map(_label, [*frame.columns, *_levels(frame)]), INDEX]


def _levels(frame: pd.DataFrame) -> list[Hashable]:
    return [
        name for name in dict.fromkeys(frame.index.names) if name is not None and name not in frame.columns
    ]


def _label(name: Hashable) -> str:
    """("meta", "accent") is meta.accent, as in nested JSON."""
    return ".".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)


def _column(frame: pd.DataFrame, position: int) -> pd.Series:
    if position < frame.shape[1]:
        return frame.iloc[:, position]
    if levels := _levels(frame)[position - frame.shape[1] :]:
        return pd.Series(frame.index.get_level_values(frame.index.names.index(levels[0])))
    if frame.index.nlevels > 1:
        return pd.Series(["/".join(map(str, key)) for key in frame.index])
    return pd.Series(frame.index)


def _array(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    """NaN, None, NaT and NA are all an empty cell."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _array(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    if isinstance(column.dtype, pd.SparseDtype):
        return _array(column.sparse.to_dense())
    if column.dtype.kind == "m":
        return _array(column.dt.total_seconds())
    if column.dtype.kind != "M" and not isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            array = pa.array(column, from_pandas=True)
            if not isinstance(array.type, pa.BaseExtensionType):
                return array.cast(pa.string()) if pa.types.is_large_string(array.type) else array
        except pa.ArrowException, OverflowError, TypeError, UnicodeError:
            pass  # a mix of types, or objects such as paths
    texts = column.astype(str) if column.dtype.kind == "M" else column.astype(object).map(_text)
    return pa.array(texts.to_numpy(object), pa.string(), mask=column.isna().to_numpy())


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()  # Python can hold half a surrogate pair; Arrow cannot
