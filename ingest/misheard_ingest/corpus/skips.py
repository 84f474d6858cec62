"""The data summary's lines on outputs that stop early, or skip a long stretch."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pyarrow as pa

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.errors import some
from misheard_ingest.notes import Note, counted
from misheard_ingest.scoring.recordings.skips import MANY_WORDS, Skip, longest_skip

_MOST_NAMES = 3


def skip_notes(corpus: Corpus, scores: Mapping[str, pa.Table]) -> list[Note]:
    """`scores` are each model's, a row an utterance."""
    return [
        note for model, table in scores.items() for note in _notes(model, _alignments(corpus, model, table))
    ]


def _alignments(corpus: Corpus, model: str, scores: pa.Table) -> Iterator[tuple[str, str]]:
    """Of the recordings that have output, by name. A long utterance is a recording too."""
    output = corpus.outputs[model]
    if not output.whole:
        rows = output.is_present & (scores["deletions"].to_numpy() >= MANY_WORDS)
        ids, alignments = corpus.utterances["utterance_id"].filter(rows), scores["alignment"].filter(rows)
        yield from zip(ids.to_pylist(), alignments.to_pylist(), strict=True)
        return
    steps = np.full(len(corpus.kept), "", object)
    steps[corpus.kept] = np.where(output.is_present, scores["alignment"].to_numpy(), "")
    yield from ((name, "".join(steps[rows])) for name, rows in corpus.timeline.recordings.items())


def _notes(model: str, alignments: Iterable[tuple[str, str]]) -> Iterator[Note]:
    stops: list[tuple[int, str]] = []
    skips: list[tuple[int, str]] = []
    for name, alignment in alignments:
        if skip := longest_skip(alignment):
            place = _place(skip, len(alignment) - alignment.count("I"))
            (stops if skip.is_to_the_end else skips).append((-skip.n_words, f"{some([name])} ({place})"))
    for fault, found in (("stops early", stops), ("skips a long stretch", skips)):
        if found:
            names = ", ".join(text for _, text in sorted(found)[:_MOST_NAMES])
            more = f" and {len(found) - _MOST_NAMES:,} more" if len(found) > _MOST_NAMES else ""
            text = f"{fault} in {counted(len(found), 'recording')}, counted as deletions: {names}{more}"
            yield Note("scoring", model, len(found), text, True)


def _place(skip: Skip, n_words: int) -> str:
    if skip.is_to_the_end:
        return f"the last {skip.n_words:,} of {n_words:,} words"
    return f"{skip.n_words:,} words from word {skip.start + 1:,}"
