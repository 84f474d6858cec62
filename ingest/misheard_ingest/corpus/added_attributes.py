"""The attributes that a study gets unasked when it has few of its own, if they split the utterances."""

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES
from misheard_ingest.content.names import CONTENT_ATTRIBUTES
from misheard_ingest.notes import Note
from misheard_ingest.study.settings import Study

FEW_COLUMNS = 3
SUGGESTED_VOICE_MODEL = "openai/whisper-tiny"

_SMALLEST_GROUP = 20
_FEWEST_CLIPS = 100


def candidates(n_columns: int, n_utterances: int, *, has_text: bool, has_audio: bool) -> list[str]:
    """`n_columns` counts the user's own attributes."""
    if n_columns > FEW_COLUMNS:
        return []
    return [
        *(CONTENT_ATTRIBUTES if has_text and n_utterances >= 2 * _SMALLEST_GROUP else ()),
        *(COHORT_ATTRIBUTES if has_audio and n_utterances >= _FEWEST_CLIPS else ()),
    ]


def splits(values: pa.ChunkedArray, min_support: float) -> bool:
    """Whether two of its values are common enough to be searched."""
    counts: list[int] = pc.value_counts(values.drop_null()).field("counts").to_pylist()
    return sum(count >= max(_SMALLEST_GROUP, min_support * len(values)) for count in counts) > 1


def added_notes(study: Study, names: list[str]) -> list[Note]:
    notes = []
    if content := [name for name in CONTENT_ATTRIBUTES if name in names]:
        text = f"added from the references: {', '.join(content)}"
        notes.append(Note("attribute", "attributes", len(content), text))
    if cohorts := [name for name in COHORT_ATTRIBUTES if name in names]:
        text = f"added, as cohorts of clips that sound alike: {', '.join(cohorts)}"
        if "voice" in cohorts and not study.voice_model:
            text += f"; `voice_model: {SUGGESTED_VOICE_MODEL}` (a download) sorts voices better"
        notes.append(Note("attribute", "attributes", len(cohorts), text))
    return notes
