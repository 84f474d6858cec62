"""A test set that is read from one release's file takes in the utterances that only other releases have."""

from dataclasses import replace

import numpy as np

from misheard_ingest.corpus.sources import Sources
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.ids import match_ids, unique_ids
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import stacked, with_rows
from misheard_ingest.study.settings import Study


def with_other_releases(
    study: Study, sources: Sources, own: Source, id_column: str, notes: list[Note]
) -> Source:
    """Only from files that describe their utterances with the same columns."""
    if not sources.is_a_release(study.utterances):
        return own
    needed = [name for name in own.table.column_names if name not in sources.outputs_in(study.utterances)]
    grown = own
    for model in (study.models.get(name) for name in study.releases):
        if model is None or model.hub or (other := sources.of(model)) is own:
            continue
        if other.layout == own.layout and all(map(other.find, needed)):
            known = match_ids(unique_ids(other, id_column), other, unique_ids(grown, id_column), grown)
            if len(added := np.flatnonzero(known < 0)):
                rows = with_rows(other, added.tolist())
                rows = replace(rows, table=rows.table.select([other.find(name) for name in needed]))
                grown = stacked(own.name, [grown, rows], ())
    if n := len(grown.table) - len(own.table):
        notes.append(
            Note("read", own.name, n, f"{counted(n, 'more utterance')} read from other releases' files")
        )
    return grown
