"""Normalises transcripts and counts their errors against references."""

from misheard_ingest.scoring.alignment import alignment_over
from misheard_ingest.scoring.limits import MAX_CHARACTERS, TranscriptError, TranscriptTooLongError
from misheard_ingest.scoring.scorer import Scores, choose_normalizer, score
from misheard_ingest.scoring.text.normalizers import NORMALIZERS, normalize, normalizer_version

__all__ = [
    "MAX_CHARACTERS",
    "NORMALIZERS",
    "Scores",
    "TranscriptError",
    "TranscriptTooLongError",
    "alignment_over",
    "choose_normalizer",
    "normalize",
    "normalizer_version",
    "score",
]
