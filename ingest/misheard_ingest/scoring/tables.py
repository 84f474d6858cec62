"""The tables that scoring gives, built a column at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from misheard_ingest.scoring.alignment import Tokens, character_errors
from misheard_ingest.scoring.reference import Comparison

REFERENCE_SCHEMA = pa.schema(
    {"normalized_reference": pa.string(), "n_words": pa.int32(), "n_characters": pa.int32()}
)
MODEL_SCHEMA = pa.schema(
    {
        "scored_reference": pa.string(),
        "normalized_hypothesis": pa.string(),
        "reference_words": pa.int32(),
        "hypothesis_words": pa.int32(),
        "substitutions": pa.int32(),
        "deletions": pa.int32(),
        "insertions": pa.int32(),
        "reference_characters": pa.int32(),
        "character_errors": pa.int32(),
        "alignment": pa.string(),
        "is_empty": pa.bool_(),
        "is_runaway": pa.bool_(),
    }
)

_RUNAWAY_EXTRA_WORDS = 10
_RUNAWAY_EXTRA_CHARACTERS = 100
_RUNAWAY_STRETCH = "I" * 50

_Counts = NDArray[np.int32]


class ReferenceRows:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._counts: list[int] = []

    def add(self, reference: Tokens) -> None:
        self._texts.append(reference.text)
        self._counts += (len(reference.words), len(reference.characters))

    def table(self) -> pa.RecordBatch:
        return pa.record_batch([self._texts, self._counts[::2], self._counts[1::2]], schema=REFERENCE_SCHEMA)


class ModelRows:
    def __init__(self) -> None:
        self._texts: list[str | None] = []
        self._counts: list[int] = []

    def add(self, first_reference: Tokens, comparison: Comparison) -> None:
        said, heard, alignment = comparison
        self._texts += (None if said.text == first_reference.text else said.text, heard.text, alignment)
        errors = 0 if said is heard else character_errors(said, heard, alignment)
        self._counts += (len(said.characters), len(heard.characters), errors)

    def table(self) -> pa.RecordBatch:
        scored, hypotheses, alignments = (pa.array(self._texts[at::3], pa.string()) for at in range(3))
        said_characters, heard_characters, errors = np.array(self._counts, np.int32).reshape(-1, 3).T
        correct, substitutions, deletions, insertions = (
            pc.count_substring(alignments, step).to_numpy() for step in "CSDI"
        )
        said, heard = correct + substitutions + deletions, correct + substitutions + insertions
        is_runaway = (
            _is_far_more(heard, said, _RUNAWAY_EXTRA_WORDS)
            | _is_far_more(heard_characters, said_characters, _RUNAWAY_EXTRA_CHARACTERS)
            | pc.match_substring(alignments, _RUNAWAY_STRETCH).to_numpy(zero_copy_only=False)
        )
        is_empty = [not any(map(str.isalnum, text or "")) for text in self._texts[1::3]]  # Whisper leaves "."
        words = [said, heard, substitutions, deletions, insertions]
        return pa.record_batch(
            [scored, hypotheses, *words, said_characters, errors, alignments, is_empty, is_runaway],
            schema=MODEL_SCHEMA,
        )


def _is_far_more(written: _Counts, said: _Counts, extra: int) -> NDArray[np.bool_]:
    """As when a model loops or hallucinates."""
    return (written > 2 * said) & (written - said >= extra)
