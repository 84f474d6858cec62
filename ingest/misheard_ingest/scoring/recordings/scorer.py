"""Scores recordings, each for every model. A worker runs `score_recording`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from misheard_ingest.scoring.alignment import tokens
from misheard_ingest.scoring.alternatives import MarkupError
from misheard_ingest.scoring.batch import Settings
from misheard_ingest.scoring.limits import TranscriptError
from misheard_ingest.scoring.recordings.overlaps import untangle
from misheard_ingest.scoring.recordings.sharing import share_out
from misheard_ingest.scoring.recordings.speakers import speaker_errors
from misheard_ingest.scoring.recordings.speech import Heard, Words
from misheard_ingest.scoring.reference import Comparison, Reference
from misheard_ingest.scoring.tables import ModelRows
from misheard_ingest.scoring.text.normalizers import judged_language
from misheard_ingest.scoring.text.replacing import replacer
from misheard_ingest.turns import Turn

_SAMPLE_CHARACTERS = 5_000


@dataclass(frozen=True)
class Recording:
    rows: list[int]
    """Each turn's row of the test set."""
    turns: list[Turn]
    """In the order spoken."""
    language: str | None
    outputs: Sequence[Heard]
    settings: Settings
    counts_speaker_errors: bool = False


@dataclass(frozen=True)
class ScoredRecording:
    normalized_references: list[str]
    models: list[pa.RecordBatch]
    """A row a turn, with a clip's columns, its `hypothesis` and, on request, its `speaker_errors`."""


def score_recording(recording: Recording) -> ScoredRecording:
    scorer = _Scorer(recording)
    normalized = [reference.first.text for reference in scorer.references]
    return ScoredRecording(normalized, list(map(scorer.score, recording.outputs)))


class _Scorer:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._settings = settings = recording.settings
        self._replaced = replacer(settings.replace)
        sample = " ".join(turn.references[0] for turn in recording.turns)[:_SAMPLE_CHARACTERS]
        self._language = recording.language or judged_language(sample, settings.normalizer, settings.usual)
        self.references = list(map(self._reference, recording.rows, recording.turns, strict=True))
        self._said = [reference.first.words for reference in self.references]
        self._whole = self.references[0].with_words(list(chain.from_iterable(self._said)))

    def _reference(self, row: int, turn: Turn) -> Reference:
        texts, settings = list(map(self._replaced, turn.references)), self._settings
        try:
            return Reference(texts, settings.normalizer, self._language, settings.alternatives)
        except MarkupError as error:
            raise TranscriptError(row, None, str(error)) from None

    def score(self, heard: Heard) -> pa.RecordBatch:
        turns, said = self._recording.turns, self._said
        whole = self._whole.compare(self._replaced(heard.text))
        words = Words(heard, whole.hypothesis.words, self._settings.normalizer, self._language)
        steps, turn_of = share_out(whole.alignment, turns, said, words)
        edges = np.searchsorted(turn_of, np.arange(len(turns) + 1)).tolist()
        owned = [list(range(*edges[turn : turn + 2])) for turn in range(len(turns))]
        untangle(turns, said, words.scored, owned, steps)
        turn_of[list(chain.from_iterable(owned))] = np.repeat(np.arange(len(turns)), list(map(len, owned)))

        rows, texts, readings = ModelRows(), words.texts(turn_of, len(turns)), []
        for reference, positions, alignment, text in zip(self.references, owned, steps, texts, strict=True):
            if reference.is_plain:
                own = tokens(list(map(words.scored.__getitem__, positions)))
                comparison = Comparison(reference.first, own, alignment)
            else:  # its first reading placed the words, and its closest one scores them
                comparison = reference.compare(self._replaced(text))
            rows.add(reference.first, comparison)
            readings.append(comparison.reference.words)
        table = rows.table().append_column("hypothesis", pa.array(texts, pa.string()))
        if self._recording.counts_speaker_errors:
            speakers = np.zeros_like(turn_of) if words.speakers is None else words.speakers
            errors = speaker_errors(turns, readings, words.scored, speakers, turn_of)
            table = table.append_column("speaker_errors", pa.array(errors))
        return table
