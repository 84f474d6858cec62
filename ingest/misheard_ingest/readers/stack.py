"""Several sources as one, and columns added to a source."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.ids import unique_ids
from misheard_ingest.readers.source import Source, fold


def stacked(name: str, sources: Sequence[Source], wanted: Collection[str]) -> Source:
    """The rows of each source in turn."""
    sources = [source for source in sources if source.table.num_rows] or sources[:1]
    first = sources[0]
    if len(sources) == 1:
        return first
    for source in sources:
        if source.layout != first.layout:
            raise InputError(f"{name} matches files of two kinds, {first.name} and {source.name}. Narrow it.")
    names = list(
        {fold(column): column for each in sources[::-1] for column in each.table.column_names}.values()
    )
    notes = [f"{source.name}: {note}" for source in sources for note in source.notes]
    columns = {}
    for column in names:
        lacking = [source.name for source in sources if source.find(column) is None]
        # In a plain table the cells would pass for empty transcripts. Manifests leave out keys freely.
        if lacking and first.layout == "table" and fold(column) in map(fold, wanted):
            raise InputError(
                f"{name}: column {column!r} is missing from {some(lacking)}. Add it, or narrow the pattern."
            )
        columns[column] = _stacked_column(sources, column)

    starts = [0, *accumulate(source.table.num_rows for source in sources)]

    def locate(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return sources[index].place(row - starts[index])

    spans = [source.spans for source in sources if source.spans is not None]
    return replace(
        first,
        name=name,
        table=pa.table(columns),
        roles={role: column for source in sources[::-1] for role, column in source.roles.items()},
        notes=tuple(
            notes if len(notes) <= 6 else [*notes[:5], f"And {counted(len(notes) - 5, 'more note')}."]
        ),
        has_alternatives=any(source.has_alternatives for source in sources),
        locate=locate,
        omits=lambda key: all(source.omits and source.omits(key) for source in sources),
        spans=pa.concat_tables(spans) if spans else None,
        parts=tuple(sources)
        if any(each.parts or each.audio_folders != first.audio_folders for each in sources)
        else (),
    )


def _stacked_column(sources: Sequence[Source], name: str) -> pa.ChunkedArray:
    parts = [source.column(name) if source.find(name) else pa.nulls(len(source.table)) for source in sources]
    try:
        return pa.concat_tables([pa.table({name: part}) for part in parts], promote_options="default")[name]
    except pa.ArrowException:  # numbers in one file, text in another
        texts = [
            source.text(name) if source.find(name) else pa.nulls(len(source.table)) for source in sources
        ]
        return pa.concat_tables([pa.table({name: part}) for part in texts], promote_options="default")[name]


def with_column(source: Source, name: str, values: pa.Array | pa.ChunkedArray) -> Source:
    """The source with this column added, or replaced."""
    if found := source.find(name):
        return replace(
            source, table=source.table.set_column(source.table.column_names.index(found), found, values)
        )
    return replace(source, table=source.table.append_column(name, values))


def with_rows(source: Source, rows: Sequence[int]) -> Source:
    """Only these rows, each still traced to its place in the file."""
    return replace(
        source,
        table=source.table.take(pa.array(rows, pa.int64())),
        locate=lambda row: source.place(rows[row]),
    )


def with_lookup(source: Source, column: str, lookup: Source, key: str) -> Source:
    """Add the lookup's columns that the source lacks, matching the source's `column` to its `key`."""
    rows = pc.index_in(source.categories(column), unique_ids(lookup, key))
    for name in lookup.table.column_names:
        if name != lookup.find(key) and source.find(name) is None:
            source = with_column(source, name, lookup.column(name).take(rows))
    notes = (
        [f"{lookup.name} lacks the {column} of {counted(rows.null_count, 'utterance')}."]
        if rows.null_count
        else []
    )
    return replace(source, notes=(*source.notes, *lookup.notes, *notes))


def with_roles(source: Source, layout: str, **columns: str | None) -> Source:
    """The source in this layout, with the roles whose columns it has."""
    roles = {role: found for role, column in columns.items() if column and (found := source.find(column))}
    return replace(source, layout=layout, roles=roles)
