"""Files of turns, segments or words, seen as a row for each recording so that they join like any other."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.names import named
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.columns.speakers import ids_of
from misheard_ingest.corpus.turn_rows import as_one_recording
from misheard_ingest.errors import InputError
from misheard_ingest.init.id_columns import id_candidates, named_ids
from misheard_ingest.init.joins import texts_agree
from misheard_ingest.init.proposal import Input, Joined
from misheard_ingest.readers.ids import matching_rows
from misheard_ingest.readers.stack import with_column
from misheard_ingest.readers.timed import core, tables


def by_recording(inputs: Sequence[Input]) -> dict[Input, Input]:
    """Each file's view, with the file itself. Most are their own view."""
    as_read = dict(zip(_with_recordings(inputs), inputs, strict=True))
    grouped = {file: columns for file in as_read if (columns := piece_columns(file))}
    if len(inputs) < 2 or any(_is_joined_by_id(file, inputs) for file in grouped):
        return {file: file for file in inputs}
    views = {(_view(file, grouped[file]) if file in grouped else file): own for file, own in as_read.items()}
    lone = [view for view in views if len(view.source.table) == 1 and "id" in view.source.roles]
    if len(lone) < len([view for view in views if "id" in view.source.roles]):
        return views
    # One recording: each file is named after its maker.
    return {(_renamed(view, lone[0]) if view in lone else view): file for view, file in views.items()}


def _with_recordings(inputs: Sequence[Input]) -> Sequence[Input]:
    """Beside the transcripts of one recording, a file of lines is about that one too."""
    if any(map(_is_lone, inputs)) and all(_is_lone(file) or _lacks_keys(file) for file in inputs):
        return [file if _is_lone(file) else of_one_recording(file) for file in inputs]
    return inputs


def of_one_recording(file: Input) -> Input:
    return replace(file, source=as_one_recording(file.source, file.path))


def _is_lone(file: Input) -> bool:
    return file.source.pieces is not None and len(file.source.table) == 1


def _lacks_keys(file: Input) -> bool:
    """Whether it has speech, but names neither utterances nor recordings."""
    usual = tables.roles_among(file.columns)
    return "text" in usual and "recording" not in usual and not named_ids(file)


def piece_columns(file: Input) -> dict[str, str]:
    """A table's columns for `tables.pieces_of`, if it has several rows a recording."""
    source, columns = file.source, file.columns
    if (
        source.pieces
        or file.long_form
        or any(columns[name].n_values > 1 for name in named(columns, vocabulary.MODEL))
    ):
        return {}
    usual = tables.roles_among(columns)
    recordings = [
        source.roles.get("recording"),
        *(c.name for c in ids_of(list(columns.values()), vocabulary.RECORDING)),
    ]
    recordings += [usual.get("recording")] if "start" in usual else []
    texts = [source.roles.get("reference"), usual.get("text"), *named(columns, vocabulary.REFERENCE)]
    texts += [name for name in columns if is_output(name) and columns[name].is_prose]
    recording = next((name for name in recordings if name and not columns[name].is_nested), None)
    text = next((name for name in texts if name and not columns[name].is_nested), None)
    if not (recording and text) or 1 < len(source.categories(recording).unique()) == len(source.table):
        return {}
    return {"recording": recording, "text": text}


def _is_joined_by_id(file: Input, inputs: Sequence[Input]) -> bool:
    """Whether another file has a text for each of its rows, which makes them clips."""
    for key in id_candidates(file)[:1]:
        ids = file.source.categories(key)
        own = Joined(file, key, matching_rows(ids, ids))
        for other in (each for each in inputs if each is not file):
            for name in id_candidates(other):
                joined = Joined(other, name, matching_rows(ids, other.source.categories(name)))
                if 2 * joined.n_matched > len(ids) and texts_agree(own, joined):
                    return True
    return False


def _view(file: Input, columns: dict[str, str]) -> Input:
    try:
        pieces = tables.pieces_of(file.source, **columns)
    except InputError:  # such as times that are dates
        return file
    if pieces is None:
        return file
    whole = core.whole_recordings(pieces.table)
    table = pa.table({columns[role]: whole[role] for role in ("recording", "text")})
    roles = {"id": columns["recording"]}
    return replace(file, source=replace(file.source, table=table, roles=roles, pieces=pieces, parts=()))


def _renamed(view: Input, other: Input) -> Input:
    name = other.source.categories(other.source.roles["id"])
    return replace(view, source=with_column(view.source, view.source.roles["id"], name))
